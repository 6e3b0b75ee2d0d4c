//! Interpolated strings, heredocs and backticks.

use tree_sitter::Node;

use super::{Builder, Result, children, first, last};
use crate::ast::{Expr, ExprKind};
use crate::lex::{count_lines, is_blank, newline_length, run_length};
use crate::token::TokenKind::*;
use crate::{Error, Location};

impl Builder<'_> {
    /// `node` is the array that masks the string, with one element for each expression in braces.
    pub(super) fn interpolated(&mut self, node: Node) -> Result<ExprKind> {
        let (open, close) = (first(node), last(node));
        let mut braces = children(node).into_iter();
        let mut parts = Vec::new();
        let mut index = open + 1;
        if self.tokens.kind(open) == StartHeredoc {
            let indentation = self.indentation(close);
            if indentation.iter().any(|&byte| byte != indentation[0]) {
                return Err(mixed_line(self.tokens.at(index)));
            }
            if index < close && self.tokens.kind(index) != StringContent && !indentation.is_empty() {
                return Err(shallow_line(self.tokens.at(index), indentation));
            }
        }
        while index < close {
            let part = match self.tokens.kind(index) {
                StringContent => {
                    let text = self.content(open, index, close)?;
                    self.token_expr(index, ExprKind::String(text.into()))
                }
                Variable => self.simple_variable(&mut index)?,
                CurlyOpen | DollarCurlyOpen => {
                    let element = braces.next().ok_or_else(|| self.tokens.unexpected(index))?;
                    let part = self.braced(index, self.child(self.child(element, 0)?, 0)?)?;
                    index = last(element);
                    part
                }
                _ => return Err(self.tokens.unexpected(index)),
            };
            parts.push(part);
            index += 1;
        }
        parts.retain(|part| !matches!(&part.kind, ExprKind::String(text) if text.is_empty()));
        let string = match parts.as_mut_slice() {
            [] => ExprKind::String([].into()),
            [Expr { kind: ExprKind::String(text), .. }] => ExprKind::String(std::mem::take(text)),
            _ => ExprKind::Interpolated(parts),
        };
        Ok(if self.tokens.kind(open) == Char(b'`') {
            ExprKind::Shell(Box::new(self.token_expr(open, string)))
        } else {
            string
        })
    }

    fn braced(&mut self, open: usize, node: Node) -> Result<Expr> {
        if self.tokens.kind(open) == CurlyOpen {
            return self.variable(node);
        }
        let mut value = self.expr(node)?;
        if self.tokens.kind(open + 1) != StringVarname {
            value = self.token_expr(open, ExprKind::VariableVariable(Box::new(value)));
        }
        Ok(self.token_expr(open, ExprKind::DollarBraces(Box::new(value))))
    }

    /// Leaves `index` at the last token that it takes.
    fn simple_variable(&mut self, index: &mut usize) -> Result<Expr> {
        let start = *index;
        let variable = self.token_expr(start, ExprKind::Variable(self.variable_name(start)?));
        let kind = match self.tokens.kind(start + 1) {
            arrow @ (Arrow | NullsafeArrow) => {
                *index += 2;
                let name = Box::new(self.token_expr(*index, ExprKind::String(self.identifier(*index)?)));
                ExprKind::Property { object: Box::new(variable), name, is_nullsafe: arrow == NullsafeArrow }
            }
            Char(b'[') => {
                let sign = if self.tokens.kind(start + 2) == Char(b'-') { "-" } else { "" };
                let key = start + 2 + sign.len();
                let kind = match self.tokens.kind(key) {
                    NumString => offset(format!("{sign}{}", String::from_utf8_lossy(self.tokens.text(key)))),
                    Identifier if sign.is_empty() => ExprKind::String(self.identifier(key)?),
                    Variable if sign.is_empty() => ExprKind::Variable(self.variable_name(key)?),
                    _ => return Err(self.tokens.unexpected(key)),
                };
                *index = key + 1;
                self.expect(*index, Char(b']'))?;
                ExprKind::Index { base: Box::new(variable), index: Some(Box::new(self.token_expr(key, kind))) }
            }
            _ => return Ok(variable),
        };
        Ok(self.token_expr(start, kind))
    }

    fn content(&mut self, open: usize, index: usize, close: usize) -> Result<Vec<u8>> {
        let (mut text, at) = (self.tokens.text(index), self.tokens.at(index));
        if let Char(quote) = self.tokens.kind(open) {
            return self.unescape(text, Some(quote), at);
        }
        if index + 1 == close {
            text = &text[..text.len().saturating_sub(if text.ends_with(b"\r\n") { 2 } else { 1 })];
        }
        let text = unindent(text, self.indentation(close), at, index == open + 1, index + 1 == close)?;
        if self.tokens.text(open).contains(&b'\'') { Ok(text) } else { self.unescape(&text, None, at) }
    }

    fn indentation(&self, close: usize) -> &[u8] {
        let text = self.tokens.text(close);
        &text[..run_length(text, is_blank)]
    }
}

/// Only a canonical decimal is an integer key: `"$a[01]"` reads the key `'01'`.
fn offset(text: String) -> ExprKind {
    match text.parse::<i64>() {
        Ok(value) if value.to_string() == text => ExprKind::Int(value),
        _ => ExprKind::String(text.into_bytes().into()),
    }
}

/// Removes the closing label's indentation from each line that starts within `text`.
fn unindent(text: &[u8], indentation: &[u8], at: Location, is_first: bool, is_last: bool) -> Result<Vec<u8>> {
    let mut kept = Vec::with_capacity(text.len());
    let (mut rest, mut starts_line) = (text, is_first);
    loop {
        if starts_line {
            let here = || Location { line: at.line + count_lines(&text[..text.len() - rest.len()]), ..at };
            let blanks = run_length(rest, is_blank).min(indentation.len());
            let is_empty = newline_length(&rest[blanks..]) > 0 || (is_last && blanks == rest.len());
            if rest[..blanks] != indentation[..blanks] {
                return Err(mixed_line(here()));
            }
            if blanks < indentation.len() && !is_empty {
                return Err(shallow_line(here(), indentation));
            }
            rest = &rest[blanks..];
        }
        let Some(end) = memchr::memchr2(b'\n', b'\r', rest) else {
            kept.extend_from_slice(rest);
            return Ok(kept);
        };
        let (line, after) = rest.split_at(end + newline_length(&rest[end..]));
        kept.extend_from_slice(line);
        (rest, starts_line) = (after, true);
    }
}

fn mixed_line(at: Location) -> Error {
    Error::parse(at, "Invalid indentation - tabs and spaces cannot be mixed")
}

fn shallow_line(at: Location, indentation: &[u8]) -> Error {
    let level = indentation.len();
    Error::parse(at, format!("Invalid body indentation level (expecting an indentation level of at least {level})"))
}

//! Interpolated strings, heredocs and backticks.

use tree_sitter::Node;

use super::{Builder, Result, children, first, last};
use crate::ast::{Expr, ExprKind};
use crate::heredoc;
use crate::token::TokenKind::*;

impl Builder<'_> {
    /// `node` is the array that masks the string, with one element for each expression in braces.
    pub(super) fn interpolated(&mut self, node: Node) -> Result<ExprKind> {
        let (open, close) = (first(node), last(node));
        let mut braces = children(node).into_iter();
        let mut parts = Vec::new();
        let mut index = open + 1;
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
        let (text, at) = (self.tokens.text(index), self.tokens.at(index));
        if let Char(quote) = self.tokens.kind(open) {
            return self.unescape(text, Some(quote), at);
        }
        let text = heredoc::content(self.tokens, open, index, close)?;
        if self.tokens.text(open).contains(&b'\'') { Ok(text) } else { self.unescape(&text, None, at) }
    }
}

/// Only a canonical decimal is an integer key: `"$a[01]"` reads the key `'01'`.
fn offset(text: String) -> ExprKind {
    match text.parse::<i64>() {
        Ok(value) if value.to_string() == text => ExprKind::Int(value),
        _ => ExprKind::String(text.into_bytes().into()),
    }
}

//! The tokens of quoted strings and heredocs.

use super::code::integer_length;
use super::{Lexer, Mode, is_blank, is_label_byte, is_space, label_length, newline_length, run_length, starts_label};
use crate::token::TokenKind::*;

impl<'a> Lexer<'a> {
    /// Takes a whole plain string or the opening of any other, if one starts here.
    pub(super) fn string_start(&mut self) -> bool {
        let rest = self.rest();
        let prefix = usize::from(matches!(rest[0], b'b' | b'B') && !matches!(self.previous, Arrow | NullsafeArrow));
        match &rest[prefix..] {
            [b'\'', body @ ..] => match text_length(body, |text| text[0] == b'\'') {
                length if length < body.len() => self.emit(ConstantString, prefix + length + 2),
                _ => self.emit(StringContent, rest.len()),
            },
            [b'"', body @ ..] => match quoted_length(body, b'"') {
                length if body.get(length) == Some(&b'"') => self.emit(ConstantString, prefix + length + 2),
                _ => {
                    self.mode = Mode::Quoted(b'"');
                    self.emit(Char(b'"'), prefix + 1);
                }
            },
            [b'`', ..] if prefix == 0 => {
                self.mode = Mode::Quoted(b'`');
                self.emit(Char(b'`'), 1);
            }
            [b'<', b'<', b'<', header @ ..] => {
                let Some((mode, length)) = heredoc_header(header) else { return false };
                self.mode = mode;
                self.emit(StartHeredoc, prefix + 3 + length);
            }
            _ => return false,
        }
        true
    }

    pub(super) fn quoted(&mut self, quote: u8) {
        let rest = self.rest();
        match quoted_length(rest, quote) {
            0 if rest[0] == quote => {
                self.mode = Mode::Code;
                self.emit(Char(quote), 1);
            }
            0 => self.interpolation(),
            length => self.emit(StringContent, length),
        }
    }

    pub(super) fn heredoc(&mut self, label: &[u8], interpolates: bool) {
        let (start, mut at) = (self.position, self.position);
        while at < self.source.len() {
            let text = &self.source[at..];
            if matches!(self.source[at - 1], b'\n' | b'\r')
                && let Some(length) = closing_length(text, label)
            {
                if at > start {
                    self.emit(StringContent, at - start);
                }
                self.mode = Mode::Code;
                return self.emit(EndHeredoc, length);
            }
            if interpolates && starts_interpolation(text) {
                break;
            }
            let is_escape = interpolates && matches!(text, [b'\\', next, ..] if !matches!(next, b'\n' | b'\r'));
            at += 1 + usize::from(is_escape);
        }
        if at > start { self.emit(StringContent, at - start) } else { self.interpolation() }
    }

    fn interpolation(&mut self) {
        let rest = self.rest();
        if starts_label(&rest[1..]) {
            self.emit(Variable, 1 + label_length(&rest[1..]));
            return self.simple_step();
        }
        self.outer.push(std::mem::replace(&mut self.mode, Mode::Code));
        if rest[0] == b'{' {
            return self.emit(CurlyOpen, 1);
        }
        self.emit(DollarCurlyOpen, 2);
        let length = label_length(&rest[2..]);
        if length > 0 && matches!(rest.get(2 + length), Some(b'[' | b'}')) {
            self.emit(StringVarname, length);
        }
    }

    /// The one property or index that may follow a variable without braces.
    fn simple_step(&mut self) {
        let (arrow, length, name) = match self.rest() {
            [b'[', ..] => return self.offset(),
            [b'-', b'>', name @ ..] => (Arrow, 2, name),
            [b'?', b'-', b'>', name @ ..] => (NullsafeArrow, 3, name),
            _ => return,
        };
        if starts_label(name) {
            self.emit(arrow, length);
            self.emit(Identifier, label_length(name));
        }
    }

    fn offset(&mut self) {
        while let rest @ [first, after @ ..] = self.rest() {
            match first {
                b']' => return self.emit(Char(b']'), 1),
                b'0'..=b'9' => self.emit(NumString, integer_length(rest)),
                b'$' if starts_label(after) => self.emit(Variable, 1 + label_length(after)),
                _ if starts_label(rest) => self.emit(Identifier, label_length(rest)),
                _ if is_space(*first) || b"\\'#".contains(first) => return self.emit(StringContent, 0),
                _ if first.is_ascii_punctuation() => self.emit(Char(*first), 1),
                _ => self.emit(BadCharacter, 1),
            }
        }
    }
}

/// The length up to where `stops` first holds outside a backslash pair.
fn text_length(text: &[u8], stops: impl std::ops::Fn(&[u8]) -> bool) -> usize {
    let mut at = 0;
    while at < text.len() && !stops(&text[at..]) {
        at += 1 + usize::from(text[at] == b'\\');
    }
    at.min(text.len())
}

fn quoted_length(text: &[u8], quote: u8) -> usize {
    text_length(text, |text| text[0] == quote || starts_interpolation(text))
}

fn starts_interpolation(text: &[u8]) -> bool {
    match text {
        [b'{', b'$', ..] | [b'$', b'{', ..] => true,
        [b'$', name @ ..] => starts_label(name),
        _ => false,
    }
}

fn heredoc_header(header: &[u8]) -> Option<(Mode<'_>, usize)> {
    let text = &header[run_length(header, is_blank)..];
    let (quote, text) = text.split_at(usize::from(matches!(text, [b'\'' | b'"', ..])));
    let (label, text) = text.split_at(label_length(text));
    let text = text.strip_prefix(quote)?;
    let newline = newline_length(text);
    let mode = Mode::Heredoc { label, interpolates: quote != b"'" };
    (newline > 0 && !label.is_empty()).then_some((mode, header.len() - text.len() + newline))
}

/// PHP does not see a closing label that is the very end of the source.
fn closing_length(line: &[u8], label: &[u8]) -> Option<usize> {
    let indentation = run_length(line, is_blank);
    let next = *line[indentation..].strip_prefix(label)?.first()?;
    (!is_label_byte(next)).then_some(indentation + label.len())
}

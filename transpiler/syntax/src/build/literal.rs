//! Numbers and escape sequences.

use super::{Builder, Result};
use crate::Error;
use crate::ast::{ExprKind, Notice};
use crate::lex::{count_lines, run_length};
use crate::token::{Location, TokenKind};

/// The value of an integer token, which is a float if it overflows. `None` for an octal number with an 8 or a 9.
pub(crate) fn integer(text: &[u8]) -> Option<ExprKind> {
    let (radix, digits) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', b'o' | b'O', digits @ ..] | [b'0', digits @ ..] => (8, digits),
        _ => (10, text),
    };
    let (mut exact, mut rounded) = (Some(0_i64), 0.0);
    for &byte in digits.iter().filter(|&&byte| byte != b'_') {
        let digit = char::from(byte).to_digit(radix)?;
        exact = exact.and_then(|value| value.checked_mul(radix.into())?.checked_add(digit.into()));
        rounded = rounded * f64::from(radix) + f64::from(digit);
    }
    match exact {
        Some(value) => Some(ExprKind::Int(value)),
        None if radix == 10 => float(text),
        None => Some(ExprKind::Float(rounded)),
    }
}

fn float(text: &[u8]) -> Option<ExprKind> {
    String::from_utf8_lossy(text).replace('_', "").parse().ok().map(ExprKind::Float)
}

fn digits_value(digits: &[u8], radix: u32) -> Option<u32> {
    u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

impl Builder<'_> {
    /// A number or a string without interpolation.
    pub(super) fn literal(&mut self, index: usize) -> Result<ExprKind> {
        let (text, at) = (self.tokens.text(index), self.tokens.at(index));
        let number = match self.tokens.kind(index) {
            TokenKind::Float
                if !matches!(text, [b'0', b'x' | b'X', ..]) && text.iter().any(|byte| b".eE".contains(byte)) =>
            {
                float(text)
            }
            TokenKind::Integer | TokenKind::Float => integer(text),
            TokenKind::ConstantString => {
                let text = &text[usize::from(text[0].is_ascii_alphabetic())..];
                let inner = &text[1..text.len() - 1];
                let bytes =
                    if text[0] == b'"' { self.unescape(inner, Some(b'"'), at)? } else { unescape_single(inner) };
                return Ok(ExprKind::String(bytes.into()));
            }
            _ => return Err(self.tokens.unexpected(index)),
        };
        number.ok_or_else(|| Error::parse(at, "Invalid numeric literal"))
    }

    pub(super) fn unescape(&mut self, text: &[u8], quote: Option<u8>, at: Location) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(text.len());
        let mut rest = text;
        while let Some(plain) = memchr::memchr(b'\\', rest) {
            bytes.extend_from_slice(&rest[..plain]);
            rest = &rest[plain + 1..];
            let line = || at.line + count_lines(&text[..text.len() - rest.len()]);
            let (byte, length) = match rest {
                [b'n', ..] => (b'\n', 1),
                [b'r', ..] => (b'\r', 1),
                [b't', ..] => (b'\t', 1),
                [b'v', ..] => (0x0b, 1),
                [b'e', ..] => (0x1b, 1),
                [b'f', ..] => (0x0c, 1),
                [byte, ..] if matches!(byte, b'\\' | b'$') || Some(*byte) == quote => (*byte, 1),
                [b'x' | b'X', digits @ ..] if digits.first().is_some_and(u8::is_ascii_hexdigit) => {
                    let length = run_length(&digits[..digits.len().min(2)], |byte| byte.is_ascii_hexdigit());
                    (digits_value(&digits[..length], 16).unwrap_or_default() as u8, 1 + length)
                }
                [b'0'..=b'7', ..] => {
                    let length = run_length(&rest[..rest.len().min(3)], |byte| matches!(byte, b'0'..=b'7'));
                    let value = digits_value(&rest[..length], 8).unwrap_or_default();
                    if value > 0xff {
                        let message = format!("Octal escape sequence overflow \\{value:o} is greater than \\377");
                        self.notices.push(Notice { is_deprecation: false, message, line: line() });
                    }
                    (value as u8, length)
                }
                [b'u', b'{', digits @ ..] => {
                    let length = run_length(digits, |byte| byte.is_ascii_hexdigit());
                    let invalid = |reason: &str| {
                        Error::parse(
                            Location { line: line(), ..at },
                            format!("Invalid UTF-8 codepoint escape sequence{reason}"),
                        )
                    };
                    if length == 0 || digits.get(length) != Some(&b'}') {
                        return Err(invalid(""));
                    }
                    let code = digits_value(&digits[..length], 16).filter(|&code| code <= 0x10_ffff);
                    push_utf8(&mut bytes, code.ok_or_else(|| invalid(": Codepoint too large"))?);
                    rest = &digits[length + 1..];
                    continue;
                }
                _ => (b'\\', 0),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        bytes.extend_from_slice(rest);
        Ok(bytes)
    }
}

fn push_utf8(bytes: &mut Vec<u8>, code: u32) {
    match char::from_u32(code) {
        Some(character) => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        // PHP encodes surrogates like any other code point.
        None => bytes.extend([0xed, 0x80 | ((code >> 6) & 0x3f) as u8, 0x80 | (code & 0x3f) as u8]),
    }
}

fn unescape_single(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    while let [b'\\', byte @ (b'\\' | b'\''), rest @ ..] | [byte, rest @ ..] = text {
        bytes.push(*byte);
        text = rest;
    }
    bytes
}

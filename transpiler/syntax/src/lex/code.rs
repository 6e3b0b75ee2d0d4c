//! The tokens between `<?php` and `?>`.

use super::{
    Lexer, Mode, after_word, is_blank, is_label_byte, is_space, label_length, newline_length, run_length, starts_label,
};
use crate::token::TokenKind::{self, *};

impl Lexer<'_> {
    pub(super) fn code(&mut self) {
        let rest = self.rest();
        if self.string_start() {
            return;
        }
        let (kind, length) = match rest {
            [first, ..] if is_space(*first) => (Whitespace, run_length(rest, is_space)),
            [b'#', b'[', ..] => (Attribute, 2),
            [b'/', b'*', b'*', next, ..] if is_space(*next) => (DocComment, comment_length(rest)),
            [b'#', ..] | [b'/', b'/' | b'*', ..] => (Comment, comment_length(rest)),
            [b'$', name @ ..] if starts_label(name) => (Variable, 1 + label_length(name)),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(rest),
            [b'\\', name @ ..] if starts_label(name) => (FullyQualifiedName, 1 + name_length(name)),
            _ if starts_label(rest) && matches!(self.previous, Arrow | NullsafeArrow) => {
                (Identifier, label_length(rest))
            }
            _ if starts_label(rest) => word(rest),
            [b'?', b'>', after @ ..] => {
                self.mode = Mode::Html;
                (CloseTag, 2 + newline_length(after))
            }
            [b'{', ..] => {
                self.outer.push(Mode::Code);
                (Char(b'{'), 1)
            }
            [b'}', ..] => {
                self.mode = self.outer.pop().unwrap_or(Mode::Code);
                (Char(b'}'), 1)
            }
            [b'(', ..] => cast(rest).unwrap_or((Char(b'('), 1)),
            _ => symbol(rest),
        };
        self.emit(kind, length);
    }
}

/// Zero where no comment starts.
fn comment_length(text: &[u8]) -> usize {
    match text {
        [b'#', b'[', ..] => 0,
        [b'/', b'*', inner @ ..] => memchr::memmem::find(inner, b"*/").map_or(text.len(), |end| end + 4),
        [b'#', ..] | [b'/', b'/', ..] => memchr::memchr3_iter(b'\n', b'\r', b'?', text)
            .find(|&at| text[at] != b'?' || text.get(at + 1) == Some(&b'>'))
            .unwrap_or(text.len()),
        _ => 0,
    }
}

fn skip_trivia(mut text: &[u8]) -> &[u8] {
    loop {
        match run_length(text, is_space).max(comment_length(text)) {
            0 => return text,
            length => text = &text[length..],
        }
    }
}

fn name_length(text: &[u8]) -> usize {
    let mut length = label_length(text);
    while let [b'\\', next @ ..] = &text[length..]
        && starts_label(next)
    {
        length += 1 + label_length(next);
    }
    length
}

fn word(text: &[u8]) -> (TokenKind, usize) {
    let length = label_length(text);
    let (word, after) = text.split_at(length);
    if name_length(text) > length {
        return (if word.eq_ignore_ascii_case(b"namespace") { RelativeName } else { QualifiedName }, name_length(text));
    }
    let is_set = after_word(after, b"(set)").is_some();
    match TokenKind::keyword(word) {
        Some(Public) if is_set => (PublicSet, length + 5),
        Some(Protected) if is_set => (ProtectedSet, length + 5),
        Some(Private) if is_set => (PrivateSet, length + 5),
        Some(Yield) => match after_word(skip_trivia(after), b"from") {
            Some(rest) if !rest.first().is_some_and(|&byte| is_label_byte(byte)) => {
                (YieldFrom, text.len() - rest.len())
            }
            _ => (Yield, length),
        },
        Some(Enum) => {
            let next = skip_trivia(after);
            let is_class_name = after_word(next, b"extends").or(after_word(next, b"implements")).is_some();
            (if starts_label(next) && !is_class_name { Enum } else { Identifier }, length)
        }
        keyword => (keyword.unwrap_or(Identifier), length),
    }
}

/// Digits, with single underscores between them.
fn digits_length(text: &[u8], radix: u32) -> usize {
    let is_digit = |at: usize| text.get(at).is_some_and(|&byte| char::from(byte).is_digit(radix));
    let mut length = 0;
    while is_digit(length) || (length > 0 && text.get(length) == Some(&b'_') && is_digit(length + 1)) {
        length += 1;
    }
    length
}

pub(super) fn integer_length(text: &[u8]) -> usize {
    let prefixed = match text {
        [b'0', b'x' | b'X', digits @ ..] => digits_length(digits, 16),
        [b'0', b'o' | b'O', digits @ ..] => digits_length(digits, 8),
        [b'0', b'b' | b'B', digits @ ..] => digits_length(digits, 2),
        _ => 0,
    };
    if prefixed > 0 { 2 + prefixed } else { digits_length(text, 10) }
}

fn number(text: &[u8]) -> (TokenKind, usize) {
    let integer = integer_length(text);
    let mut length = digits_length(text, 10);
    if length == integer {
        if let [b'.', fraction @ ..] = &text[length..] {
            length += 1 + digits_length(fraction, 10);
        }
        if let [b'e' | b'E', exponent @ ..] = &text[length..] {
            let sign = usize::from(matches!(exponent, [b'+' | b'-', ..]));
            let digits = digits_length(&exponent[sign..], 10);
            length += if digits > 0 { 1 + sign + digits } else { 0 };
        }
    }
    if length > integer {
        return (Float, length);
    }
    let overflows = matches!(crate::build::integer(&text[..integer]), Some(crate::ast::ExprKind::Float(_)));
    (if overflows { Float } else { Integer }, integer)
}

fn cast(text: &[u8]) -> Option<(TokenKind, usize)> {
    let start = 1 + run_length(&text[1..], is_blank);
    let end = start + label_length(&text[start..]);
    let close = end + run_length(&text[end..], is_blank);
    if text.get(close) != Some(&b')') {
        return None;
    }
    let kind = match text[start..end].to_ascii_lowercase().as_slice() {
        b"int" | b"integer" => IntCast,
        b"float" | b"double" | b"real" => DoubleCast,
        b"string" | b"binary" => StringCast,
        b"bool" | b"boolean" => BoolCast,
        b"array" => ArrayCast,
        b"object" => ObjectCast,
        b"unset" => UnsetCast,
        b"void" => VoidCast,
        _ => return None,
    };
    Some((kind, close + 1))
}

fn symbol(text: &[u8]) -> (TokenKind, usize) {
    // Longer symbols come before their prefixes.
    #[rustfmt::skip]
    const SYMBOLS: [TokenKind; 36] = [
        IsIdentical, IsNotIdentical, Spaceship, ShiftLeftEqual, ShiftRightEqual, PowEqual, CoalesceEqual, Ellipsis,
        NullsafeArrow, Arrow, DoubleArrow, DoubleColon, Inc, Dec, IsEqual, IsNotEqual, IsSmallerOrEqual,
        IsGreaterOrEqual, BooleanAnd, BooleanOr, PlusEqual, MinusEqual, MulEqual, DivEqual, ConcatEqual, ModEqual,
        AndEqual, OrEqual, XorEqual, ShiftLeft, ShiftRight, Coalesce, Pow, Pipe, NsSeparator, Ampersand,
    ];
    if b";,)[]~@$".contains(&text[0]) {
        return (Char(text[0]), 1);
    }
    let spelled =
        |kind: TokenKind| kind.spelling().filter(|it| text.starts_with(it.as_bytes())).map(|it| (kind, it.len()));
    match SYMBOLS.into_iter().find_map(spelled) {
        Some((Ampersand, _)) if matches!(skip_trivia(&text[1..]), [b'$', ..] | [b'.', b'.', b'.', ..]) => {
            (AmpersandBeforeVariable, 1)
        }
        Some(found) => found,
        None if text.starts_with(b"<>") => (IsNotEqual, 2),
        None if text[0].is_ascii_punctuation() => (Char(text[0]), 1),
        None => (BadCharacter, 1),
    }
}

//! Why a source is refused.

use crate::token::{Location, Token, TokenKind};
use crate::{MAX_NESTING, MAX_SOURCE_BYTES};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub at: Location,
}

/// The class of PHP's exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Parse,
    Compile,
}

impl Error {
    pub(crate) fn parse(at: Location, message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Parse, message: message.into(), at }
    }

    pub(crate) fn compile(at: Location, message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Compile, message: message.into(), at }
    }

    pub fn too_deep(at: Location) -> Self {
        Self::compile(at, format!("Code is nested more than {MAX_NESTING} levels deep"))
    }

    pub(crate) fn too_large(length: usize) -> Self {
        let message = format!("Source of {length} bytes is larger than the limit of {} MB", MAX_SOURCE_BYTES >> 20);
        Self::compile(Location { line: 1, start: 0, end: 0 }, message)
    }

    pub(crate) fn unexpected(token: Token, text: &[u8], expected: Option<&str>) -> Self {
        let described = match token.kind {
            TokenKind::End => "end of file".to_owned(),
            TokenKind::BadCharacter => format!("character 0x{:02X}", text[0]),
            TokenKind::Char(b'"') => "double-quote mark".to_owned(),
            TokenKind::CloseTag => "token \";\"".to_owned(),
            TokenKind::OpenTagWithEcho => "token \"echo\"".to_owned(),
            kind => match (kind.spelling(), noun(kind, text)) {
                (Some(spelling), _) => format!("token \"{spelling}\""),
                (None, noun) => format!("{noun} \"{}\"", excerpt(text)),
            },
        };
        // PHP has counted the lines of a token by the time its parser refuses it.
        let inner_lines = if token.kind == TokenKind::CloseTag { 0 } else { crate::lex::count_lines(text) };
        let at = Location { line: token.at.line + inner_lines, ..token.at };
        let expected = expected.map(|expected| format!(", expecting {expected}")).unwrap_or_default();
        Self::parse(at, format!("syntax error, unexpected {described}{expected}"))
    }
}

fn noun(kind: TokenKind, text: &[u8]) -> &'static str {
    match kind {
        TokenKind::Identifier => "identifier",
        TokenKind::QualifiedName => "namespaced name",
        TokenKind::FullyQualifiedName => "fully qualified name",
        TokenKind::RelativeName => "namespace-relative name",
        TokenKind::Variable => "variable",
        TokenKind::Integer => "integer",
        TokenKind::Float => "floating-point number",
        TokenKind::NumString => "number",
        TokenKind::ConstantString if text.starts_with(b"\"") => "double-quoted string",
        TokenKind::ConstantString if text.starts_with(b"'") => "single-quoted string",
        TokenKind::ConstantString => "quoted string",
        TokenKind::StringContent => "string content",
        TokenKind::StringVarname => "variable name",
        TokenKind::StartHeredoc => "heredoc start",
        TokenKind::EndHeredoc => "heredoc end",
        TokenKind::InlineHtml => "T_INLINE_HTML",
        _ => "token",
    }
}

/// The start of a token's first line, without its quotes.
fn excerpt(text: &[u8]) -> String {
    let is_quote = |byte: &u8| matches!(byte, b'"' | b'\'');
    let mut text = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
    if text.first().is_some_and(is_quote) {
        text = &text[1..];
    }
    if text.last().is_some_and(is_quote) {
        text = &text[..text.len() - 1];
    }
    if text.len() > 33 {
        format!("{}...", String::from_utf8_lossy(&text[..30]))
    } else {
        String::from_utf8_lossy(text).into()
    }
}

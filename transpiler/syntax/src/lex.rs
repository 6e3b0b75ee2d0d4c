//! Splits source bytes into the tokens that PHP's lexer gives. It refuses nothing.

mod code;
mod string;

use crate::Start;
use crate::token::{Location, Token, TokenKind};

/// Every byte of `source` as `token_get_all` divides it. Offsets are 32 bits wide, so `source` must be under 4 GB.
pub fn tokenize(source: &[u8]) -> Vec<Token> {
    Lexer::new(source, Mode::Html).run()
}

pub(crate) fn tokenize_from(source: &[u8], start: Start) -> Vec<Token> {
    match start {
        Start::Code => Lexer::new(source, Mode::Code).run(),
        Start::File => {
            let mut lexer = Lexer::new(source, Mode::Html);
            if let Some(end) = source.starts_with(b"#!").then(|| memchr::memchr(b'\n', source)).flatten() {
                lexer.emit(TokenKind::Comment, end + 1);
            }
            lexer.run()
        }
    }
}

/// Counts `\n`, `\r\n` and a lone `\r`.
pub fn count_lines(text: &[u8]) -> u32 {
    (0..text.len()).filter(|&at| newline_length(&text[at..]) == 1).count() as u32
}

#[derive(Clone, Copy)]
enum Mode<'a> {
    Html,
    Code,
    /// Between double quotes or backticks.
    Quoted(u8),
    Heredoc {
        label: &'a [u8],
        interpolates: bool,
    },
}

struct Lexer<'a> {
    source: &'a [u8],
    position: usize,
    line: u32,
    mode: Mode<'a>,
    /// The modes that closing braces return to.
    outer: Vec<Mode<'a>>,
    /// The last token that is not trivia.
    previous: TokenKind,
    /// How many tokens are left before the data that follows `__halt_compiler`.
    until_halt: Option<u8>,
    tokens: Vec<Token>,
}

impl<'a> Lexer<'a> {
    fn new(source: &'a [u8], mode: Mode<'a>) -> Self {
        let previous = TokenKind::End;
        Self { source, position: 0, line: 1, mode, outer: Vec::new(), previous, until_halt: None, tokens: Vec::new() }
    }

    fn run(mut self) -> Vec<Token> {
        while !self.rest().is_empty() {
            match self.mode {
                _ if self.until_halt == Some(0) => self.emit(TokenKind::InlineHtml, self.rest().len()),
                Mode::Html => self.html(),
                Mode::Code => self.code(),
                Mode::Quoted(quote) => self.quoted(quote),
                Mode::Heredoc { label, interpolates } => self.heredoc(label, interpolates),
            }
        }
        self.tokens
    }

    fn rest(&self) -> &'a [u8] {
        &self.source[self.position..]
    }

    fn emit(&mut self, kind: TokenKind, length: usize) {
        let (start, end) = (self.position, self.position + length);
        self.tokens.push(Token { kind, at: Location { line: self.line, start: start as u32, end: end as u32 } });
        self.line += count_lines(&self.source[start..end]);
        self.position = end;
        if !kind.is_trivia() {
            self.previous = kind;
            self.until_halt = match kind {
                TokenKind::HaltCompiler => Some(3),
                _ => self.until_halt.map(|left| left.saturating_sub(1)),
            };
        }
    }

    fn html(&mut self) {
        let rest = self.rest();
        match memchr::memmem::find(rest, b"<?") {
            Some(0) => self.mode = Mode::Code,
            tag => return self.emit(TokenKind::InlineHtml, tag.unwrap_or(rest.len())),
        }
        match after_word(rest, b"<?php") {
            Some([]) => self.emit(TokenKind::OpenTag, 5),
            Some(after) if is_space(after[0]) => self.emit(TokenKind::OpenTag, 5 + newline_length(after).max(1)),
            _ if rest.starts_with(b"<?=") => self.emit(TokenKind::OpenTagWithEcho, 3),
            _ => self.emit(TokenKind::OpenTag, 2),
        }
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

pub(crate) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn is_label_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

pub(crate) fn run_length(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !belongs(byte)).unwrap_or(text.len())
}

fn starts_label(text: &[u8]) -> bool {
    text.first().is_some_and(|&byte| is_label_byte(byte) && !byte.is_ascii_digit())
}

fn label_length(text: &[u8]) -> usize {
    if starts_label(text) { run_length(text, is_label_byte) } else { 0 }
}

pub(crate) fn newline_length(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

/// What follows `word`, if `text` starts with it in either case.
fn after_word<'a>(text: &'a [u8], word: &[u8]) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}

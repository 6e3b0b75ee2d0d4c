//! The indentation of heredocs. `open` and `close` are the indexes of the two labels.

use crate::lex::{count_lines, is_blank, newline_length, run_length};
use crate::token::{TokenKind, Tokens};
use crate::{Error, Location};

type Result<T> = std::result::Result<T, Error>;

/// PHP's lexer finds these faults, so they come before any syntax error that follows the heredoc.
pub(crate) fn check(tokens: &Tokens, open: usize, contents: &[usize], close: usize) -> Result<()> {
    let (indentation, start) = (indentation(tokens, close), open + 1);
    if indentation.iter().any(|&byte| byte != indentation[0]) {
        return Err(mixed_line(tokens.at(start)));
    }
    if start < close && tokens.kind(start) != TokenKind::StringContent && !indentation.is_empty() {
        return Err(shallow_line(tokens.at(start), indentation));
    }
    contents.iter().try_for_each(|&index| content(tokens, open, index, close).map(drop))
}

/// The text of token `index`, without indentation or the line break before the closing label.
pub(crate) fn content(tokens: &Tokens, open: usize, index: usize, close: usize) -> Result<Vec<u8>> {
    let mut text = tokens.text(index);
    if index + 1 == close {
        text = &text[..text.len().saturating_sub(if text.ends_with(b"\r\n") { 2 } else { 1 })];
    }
    unindent(text, indentation(tokens, close), tokens.at(index), index == open + 1, index + 1 == close)
}

fn indentation<'a>(tokens: &Tokens<'a>, close: usize) -> &'a [u8] {
    let text = tokens.text(close);
    &text[..run_length(text, is_blank)]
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

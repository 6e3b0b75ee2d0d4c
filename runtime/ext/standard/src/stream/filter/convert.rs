//! The builtin filters.

use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use php2rs::{Level, Result, Str, Value, complain, text};

use super::{Converter, Filter, Flush};
use crate::string::encoding::{decode_base64, hex_escape, hex_pair};

pub(super) const NAMES: [&str; 5] = ["string.rot13", "string.toupper", "string.tolower", "convert.*", "dechunk"];

/// Where an encoder breaks its lines.
struct Lines {
    ending: Vec<u8>,
    width: usize,
    column: usize,
}

impl Lines {
    /// Adds `piece`, on a new line after `mark` unless both fit.
    fn push(&mut self, piece: &[u8], mark: &[u8], out: &mut Vec<u8>) {
        if self.width > 0 && self.column + piece.len() + mark.len() > self.width {
            out.extend(mark.iter().chain(&self.ending));
            self.column = 0;
        }
        out.extend(piece);
        self.column += piece.len();
    }
}

fn mapping(map: fn(&u8) -> u8) -> Rc<dyn Filter> {
    Converter::filter(Level::WARNING, move |bytes, _, out| {
        out.extend(bytes.iter().map(map));
        Ok(())
    })
}

/// A filter whose `step` says how much of the pending input it has used, or `None` for bad input.
fn stepping(name: &Str, mut step: impl FnMut(&[u8], Flush, &mut Vec<u8>) -> Option<usize> + 'static) -> Rc<dyn Filter> {
    let (name, mut pending) = (name.clone(), Vec::new());
    Converter::filter(Level::WARNING, move |bytes, flush, out| {
        pending.extend_from_slice(bytes);
        let used = step(&pending, flush, out);
        pending.drain(..used.unwrap_or(pending.len()));
        used.map(drop).ok_or_else(|| text!("Stream filter ({name}): invalid byte sequence"))
    })
}

pub(super) fn create(name: &Str, params: Option<&Value>) -> Result<Option<Rc<dyn Filter>>> {
    if name.starts_with(b"convert.") && params.is_some_and(|params| params.as_array().is_none()) {
        return complain!(WARNING, "Stream filter ({name}): invalid filter parameter").map(|()| None);
    }
    let option = |key: &str| params?.as_array()?.value(&Str::from(key));
    let width = option("line-length").map_or(Ok(0), |width| width.to_int())?;
    let ending = option("line-break-chars").map(|ending| ending.to_str()).transpose()?.map(|ending| ending.to_vec());
    let is_binary = option("binary").is_some_and(|binary| binary.is_truthy());
    let width = if width < 4 { 0 } else { width as usize };
    let mut lines = Lines {
        ending: ending.unwrap_or_else(|| if width > 0 { b"\r\n".to_vec() } else { Vec::new() }),
        width,
        column: 0,
    };
    Ok(Some(match &name.to_ascii_lowercase()[..] {
        b"string.toupper" => mapping(u8::to_ascii_uppercase),
        b"string.tolower" => mapping(u8::to_ascii_lowercase),
        b"string.rot13" => mapping(|&byte| match byte | 0x20 {
            b'a'..=b'm' => byte + 13,
            b'n'..=b'z' => byte - 13,
            _ => byte,
        }),
        b"convert.base64-encode" => stepping(name, move |bytes, flush, out| {
            let used = if flush == Flush::No { bytes.len() / 3 * 3 } else { bytes.len() };
            let size = if width == 0 { usize::MAX } else { 4 };
            BASE64_STANDARD
                .encode(&bytes[..used])
                .as_bytes()
                .chunks(size)
                .for_each(|group| lines.push(group, b"", out));
            Some(used)
        }),
        b"convert.base64-decode" => {
            let (mut held, mut is_padded) = (Vec::new(), false);
            stepping(name, move |bytes, flush, out| {
                for &byte in bytes {
                    match byte {
                        b'=' if held.len() % 4 < 2 && !is_padded => return None,
                        b'=' => is_padded = true,
                        b'+' | b'/' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' if is_padded => return None,
                        b'+' | b'/' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => held.push(byte),
                        _ => {}
                    }
                }
                let whole = if is_padded || flush == Flush::Close { held.len() } else { held.len() / 4 * 4 };
                out.extend_from_slice(&decode_base64(held.drain(..whole).as_slice(), false)?);
                Some(bytes.len())
            })
        }
        b"convert.quoted-printable-encode" => {
            stepping(name, move |bytes, flush, out| Some(quote(bytes, flush, is_binary, &mut lines, out)))
        }
        b"convert.quoted-printable-decode" => stepping(name, move |bytes, _, out| unquote(bytes, &lines.ending, out)),
        b"dechunk" => dechunk(name),
        _ => return Ok(None),
    }))
}

fn quote(bytes: &[u8], flush: Flush, is_binary: bool, lines: &mut Lines, out: &mut Vec<u8>) -> usize {
    let ending = if is_binary { Vec::new() } else { lines.ending.clone() };
    let (mut at, mut blanks_end) = (0, 0);
    while let rest @ [byte, ..] = &bytes[at..] {
        if !ending.is_empty() && rest.starts_with(&ending) {
            out.extend(&ending);
            (at, lines.column) = (at + ending.len(), 0);
            continue;
        }
        if at >= blanks_end {
            blanks_end = at + rest.iter().take_while(|byte| b" \t".contains(byte)).count();
        }
        // What follows may yet turn out to be a line's end.
        if flush == Flush::No && ending.len() > bytes.len() - blanks_end && ending.starts_with(&bytes[blanks_end..]) {
            break;
        }
        let is_kept_blank =
            at < blanks_end && !is_binary && (ending.is_empty() || !bytes[blanks_end..].starts_with(&ending));
        match is_kept_blank || (byte.is_ascii_graphic() && *byte != b'=') {
            true => lines.push(&[*byte], b"=", out),
            false => lines.push(&hex_escape(b'=', *byte), b"=", out),
        }
        at += 1;
    }
    at
}

fn unquote(bytes: &[u8], ending: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let endings: &[&[u8]] = if ending.is_empty() { &[b"\r\n", b"\n", b"\r"] } else { &[ending] };
    let mut at = 0;
    while let Some(found) = memchr::memchr(b'=', &bytes[at..]) {
        out.extend(&bytes[at..at + found]);
        at += found;
        let rest = &bytes[at + 1..];
        let blanks = rest.iter().take_while(|byte| b" \t".contains(byte)).count();
        if let Some(byte) = hex_pair(rest) {
            out.push(byte);
            at += 3;
        } else if endings[0].len() > rest.len() - blanks && endings[0].starts_with(&rest[blanks..])
            || matches!(rest, [digit] if digit.is_ascii_hexdigit())
        {
            return Some(at);
        } else {
            at += 1 + blanks + endings.iter().find(|ending| rest[blanks..].starts_with(ending))?.len();
        }
    }
    out.extend(&bytes[at..]);
    Some(bytes.len())
}

/// HTTP's chunked coding. Input that is not in it passes as it is.
fn dechunk(name: &Str) -> Rc<dyn Filter> {
    enum State {
        Size,
        Body(usize),
        AfterBody,
        Trailer,
        Broken,
    }
    let mut state = State::Size;
    stepping(name, move |bytes, _, out| {
        let mut rest = bytes;
        while let [first, ..] = rest {
            let (used, next) = match state {
                State::Size if !first.is_ascii_hexdigit() => (0, State::Broken),
                State::Size => {
                    let Some(end) = memchr::memchr(b'\n', rest) else { break };
                    let digits = rest.iter().map_while(|&byte| char::from(byte).to_digit(16));
                    let size = digits.fold(0usize, |size, digit| size.wrapping_mul(16).wrapping_add(digit as usize));
                    (end + 1, if size == 0 { State::Trailer } else { State::Body(size) })
                }
                State::Body(size) => {
                    let count = size.min(rest.len());
                    out.extend(&rest[..count]);
                    (count, if count == size { State::AfterBody } else { State::Body(size - count) })
                }
                State::AfterBody if *first == b'\r' => (1, State::AfterBody),
                State::AfterBody if *first == b'\n' => (1, State::Size),
                State::Trailer => (rest.len(), State::Trailer),
                State::AfterBody | State::Broken => {
                    out.extend(rest);
                    (rest.len(), State::Broken)
                }
            };
            (rest, state) = (&rest[used..], next);
        }
        Some(bytes.len() - rest.len())
    })
}

//! The deprecated encodings that spell other text: Base64, uuencode, quoted-printable and HTML entities.

use php2rs::{Result, Str, StrBuf, Value, complain};
use php2rs_encoding::{Encoding, UTF_8};

use crate::convert::encode;
use crate::http::standard;

const ENT_COMPAT: i64 = 2;

pub(crate) fn deprecate(encoding: &Encoding) -> Result<()> {
    let (what, instead) = match encoding.name {
        "BASE64" => ("Base64", "base64_encode/base64_decode"),
        "UUENCODE" => ("Uuencode", "convert_uuencode/convert_uudecode"),
        "Quoted-Printable" => ("QPrint", "quoted_printable_encode/quoted_printable_decode"),
        _ => ("HTML entities", "htmlspecialchars, htmlentities, or mb_encode_numericentity/mb_decode_numericentity"),
    };
    complain!(DEPRECATED, "Handling {what} via mbstring is deprecated; use {instead} instead")
}

fn call(function: &str, text: impl Into<Value>) -> Result<Str> {
    standard(function, &mut [text.into()])?.to_str()
}

fn html(function: &str, text: Str) -> Result<Str> {
    standard(function, &mut [text.into(), ENT_COMPAT.into(), UTF_8.name.into()])?.to_str()
}

pub(crate) fn convert(text: &Str, from: &Encoding, to: &Encoding) -> Result<Str> {
    match (from.name, to.name) {
        (_, "BASE64") => Ok(call("base64_encode", text)?.chunks(76).collect::<Vec<_>>().join(&b"\r\n"[..])[..].into()),
        (_, "Quoted-Printable") => Ok(quote(text)),
        ("BASE64", _) => call("base64_decode", text),
        ("Quoted-Printable", _) => call("quoted_printable_decode", text),
        ("UUENCODE", _) => call("convert_uudecode", text.splitn(2, |&byte| byte == b'\n').last().unwrap_or_default()),
        ("HTML-ENTITIES", _) => Ok(encode(&decode_entities(text)?, to)),
        (_, "HTML-ENTITIES") => {
            let mut spelled = StrBuf::with_capacity(text.len());
            for char in String::from_utf8_lossy(&encode(&from.decode(text), UTF_8)).chars() {
                if char.is_ascii() {
                    spelled.push_byte(char as u8);
                    continue;
                }
                match html("htmlentities", (&*char.encode_utf8(&mut [0; 4])).into())? {
                    named if named.starts_with(b"&") => spelled.push(&named),
                    _ => write!(spelled, "&#{};", u32::from(char)),
                }
            }
            Ok(spelled.finish())
        }
        _ => Ok(text.clone()),
    }
}

/// Bytes outside entities are Latin-1.
fn decode_entities(mut text: &[u8]) -> Result<Vec<u32>> {
    let number = |digits: &[u8], radix| {
        let digits = str::from_utf8(digits).ok().filter(|digits| !digits.starts_with('+'))?;
        u32::from_str_radix(digits, radix).ok().filter(|&point| point <= char::MAX.into())
    };
    let mut points = Vec::with_capacity(text.len());
    while let Some(&first) = text.first() {
        let length = (first == b'&').then(|| text.iter().take(16).position(|&byte| byte == b';')).flatten();
        let point = match length.map(|length| &text[..=length]) {
            Some([_, b'#', b'x' | b'X', digits @ .., _]) => number(digits, 16),
            Some([_, b'#', digits @ .., _]) => number(digits, 10),
            Some(named) => match UTF_8.decode(&html("html_entity_decode", named.into())?)[..] {
                [point] => Some(point),
                _ => None,
            },
            None => None,
        };
        points.push(point.unwrap_or(first.into()));
        text = &text[point.and(length).unwrap_or(0) + 1..];
    }
    Ok(points)
}

/// Unlike `quoted_printable_encode`, it turns each line ending into CRLF.
fn quote(text: &[u8]) -> Str {
    let (mut quoted, mut column) = (StrBuf::with_capacity(text.len()), 0);
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'\r' if text.get(at + 1) == Some(&b'\n') => continue,
            b'\r' | b'\n' => {
                quoted.push(b"\r\n");
                column = 0;
                continue;
            }
            _ if column >= 72 => {
                quoted.push(b"=\r\n");
                column = 0;
            }
            _ => {}
        }
        let before = quoted.len();
        if byte == b'=' || !byte.is_ascii() {
            write!(quoted, "={byte:02X}")
        } else {
            quoted.push_byte(byte)
        }
        column += quoted.len() - before;
    }
    quoted.finish()
}

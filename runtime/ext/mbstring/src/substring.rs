//! Lengths and parts of text.

use std::ops::Range;

use php2rs::{Array, Result, Str, php_function, value_error};
use php2rs_encoding::{Encoder, Encoding, utf8};

use crate::convert::encode;
use crate::settings::encoding_of;

php2rs::export! {
    functions: [mb_strlen, mb_substr, mb_strcut, mb_str_split],
}

pub(crate) fn length(text: &[u8], encoding: &Encoding) -> usize {
    match encoding.fixed_width() {
        Some(width) => text.len() / width,
        None if encoding.is_utf8() && utf8::is_valid(text) => utf8::count(text),
        None => encoding.decode(text).len(),
    }
}

/// The characters in `range`, which may reach past the end.
pub(crate) fn part(text: &Str, range: Range<usize>, encoding: &Encoding) -> Str {
    let within = |length: usize, width: usize| {
        range.start.saturating_mul(width).min(length)..range.end.saturating_mul(width).min(length)
    };
    if let Some(width) = encoding.fixed_width() {
        return text.slice(within(text.len(), width));
    }
    if encoding.is_utf8() {
        let start = utf8::offset(text, range.start.min(text.len())).unwrap_or(text.len());
        let end = utf8::offset(&text[start..], range.len().min(text.len())).map_or(text.len(), |end| start + end);
        if utf8::is_valid(&text[..end]) {
            return text.slice(start..end);
        }
    }
    let points = encoding.decode(text);
    encode(&points[within(points.len(), 1)], encoding)
}

/// What `start` and `length` select, where negative ones count from `total`.
fn select(start: i64, length: Option<i64>, total: impl Fn() -> usize) -> Range<usize> {
    let from_end = |count: i64| total().saturating_sub(count.unsigned_abs() as usize);
    let start = usize::try_from(start).unwrap_or_else(|_| from_end(start));
    let end = length.map_or(usize::MAX, |length| {
        usize::try_from(length).map_or_else(|_| from_end(length), |length| start + length)
    });
    start..end.max(start)
}

#[php_function]
fn mb_strlen(string: &Str, #[default(null)] encoding: Option<&Str>) -> Result<usize> {
    Ok(length(string, encoding_of(encoding, 2)?))
}

#[php_function]
fn mb_substr(
    string: &Str,
    start: i64,
    #[default(null)] length: Option<i64>,
    #[default(null)] encoding: Option<&Str>,
) -> Result<Str> {
    if let Some(index) = [Some(start), length].iter().position(|&it| it == Some(i64::MIN)) {
        return Err(value_error!(index + 2, "must be between {} and {}", -i64::MAX, i64::MAX));
    }
    let encoding = encoding_of(encoding, 4)?;
    Ok(part(string, select(start, length, || self::length(string, encoding)), encoding))
}

#[php_function]
fn mb_strcut(
    string: &Str,
    start: i64,
    #[default(null)] length: Option<i64>,
    #[default(null)] encoding: Option<&Str>,
) -> Result<Str> {
    let encoding = encoding_of(encoding, 4)?;
    let range = select(start, length, || string.len());
    if range.start > string.len() {
        return Ok(Str::default());
    }
    if encoding.is_stateful() {
        let skipped =
            encoding.decode(&string[..range.start]).into_iter().filter(|&it| !php2rs_encoding::is_error(it)).count();
        let points = encoding.decode(string);
        let rest = &points[skipped.min(points.len())..];
        let size = |count: usize| {
            let mut encoder = Encoder::new(encoding, count);
            rest[..count].iter().for_each(|&point| _ = encoder.push(point) || encoder.push('?'.into()));
            encoder.finish().len()
        };
        let count = (1..=rest.len()).collect::<Vec<_>>().partition_point(|&count| size(count) <= range.len());
        return Ok(encode(&rest[..count], encoding));
    }
    // The last boundary that is not past `limit`.
    let boundary = |mut at: usize, limit: usize| {
        if encoding.is_utf8() {
            return (at..=limit).rfind(|&at| string.get(at).is_none_or(|&byte| utf8::starts_char(byte))).unwrap_or(at);
        }
        while at < limit && at + encoding.char_length(&string[at..]) <= limit {
            at += encoding.char_length(&string[at..]);
        }
        at
    };
    let start = boundary(0, range.start);
    Ok(string.slice(start..boundary(start, start.saturating_add(range.len()).min(string.len()))))
}

#[php_function]
fn mb_str_split(string: &Str, #[default(1)] length: i64, #[default(null)] encoding: Option<&Str>) -> Result<Array> {
    match length {
        ..=0 => return Err(value_error!(2, "must be greater than 0")),
        0x4000_0000.. => return Err(value_error!(2, "is too large")),
        _ => {}
    }
    let encoding = encoding_of(encoding, 3)?;
    if encoding.is_stateful() || encoding.name.starts_with("UTF-16") {
        return Ok(encoding.decode(string).chunks(length as usize).map(|chunk| encode(chunk, encoding)).collect());
    }
    let (mut parts, mut start) = (Array::new(), 0);
    while start < string.len() {
        let (mut end, mut left) = (start, length);
        while left > 0 && end < string.len() {
            (end, left) = (end + encoding.char_length(&string[end..]), left - 1);
        }
        parts.push(string.slice(start..end));
        start = end;
    }
    Ok(parts)
}

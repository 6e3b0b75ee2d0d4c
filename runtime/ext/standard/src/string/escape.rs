//! Backslash escapes.

use memchr::memchr;
use php2rs::{Result, Str, StrBuf, php_function};

use super::byte_set::ByteSet;

php2rs::export! {
    functions: [addslashes, stripslashes, addcslashes, stripcslashes, quotemeta],
}

/// Copies `string`, letting `change` write for each place that `find` gives and say how many bytes it took.
/// With no such place, the result is the string itself.
#[inline]
pub(crate) fn rewrite(
    string: &Str,
    find: impl Fn(&[u8]) -> Option<usize>,
    mut change: impl FnMut(&[u8], &mut StrBuf) -> usize,
) -> Str {
    let (mut rest, mut next) = (string.as_bytes(), find(string));
    if next.is_none() {
        return string.clone();
    }
    let mut out = StrBuf::with_capacity(string.len() + string.len() / 4 + 16);
    while let Some(found) = next {
        out.push(&rest[..found]);
        rest = &rest[found + change(&rest[found..], &mut out)..];
        next = find(rest);
    }
    out.push(rest);
    out.finish()
}

/// Like [`rewrite`], for single bytes.
#[inline]
pub(crate) fn escape_bytes(string: &Str, is_special: impl Fn(u8) -> bool, spell: impl Fn(u8, &mut StrBuf)) -> Str {
    rewrite(
        string,
        |rest| rest.iter().position(|&byte| is_special(byte)),
        |rest, out| {
            spell(rest[0], out);
            1
        },
    )
}

/// The value of up to `most` leading digits, and their count.
pub(crate) fn leading_digits(text: &[u8], radix: u32, most: usize) -> (u32, usize) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, 0), |(value, count), digit| (value.saturating_mul(radix).saturating_add(digit), count + 1))
}

#[php_function]
fn addslashes(string: &Str) -> Str {
    static SPECIAL: ByteSet = ByteSet::of(b"'\"\\\0");
    escape_bytes(string, |byte| SPECIAL.has(byte), |byte, out| out.push(&[b'\\', if byte == 0 { b'0' } else { byte }]))
}

#[php_function]
fn quotemeta(string: &Str) -> Str {
    static SPECIAL: ByteSet = ByteSet::of(b".\\+*?[^$()]");
    escape_bytes(string, |byte| SPECIAL.has(byte), |byte, out| out.push(&[b'\\', byte]))
}

#[php_function]
fn stripslashes(string: &Str) -> Str {
    rewrite(
        string,
        |rest| memchr(b'\\', rest),
        |rest, out| {
            rest.get(1).inspect(|&&byte| out.push_byte(if byte == b'0' { 0 } else { byte }));
            rest.len().min(2)
        },
    )
}

/// The letters for the bytes from 7 to 13.
const CONTROLS: &[u8] = b"abtnvfr";

#[php_function]
fn addcslashes(string: &Str, characters: &Str) -> Result<Str> {
    let special = ByteSet::with_ranges(if string.is_empty() { string } else { characters })?;
    Ok(escape_bytes(
        string,
        |byte| special.has(byte),
        |byte, out| match byte {
            7..=13 => out.push(&[b'\\', CONTROLS[usize::from(byte - 7)]]),
            b' '..=b'~' => out.push(&[b'\\', byte]),
            _ => out.push(&[b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
        },
    ))
}

#[php_function]
fn stripcslashes(string: &Str) -> Str {
    rewrite(
        string,
        |rest| memchr(b'\\', rest),
        |rest, out| {
            let (prefix, (byte, digits)) = match rest[1..] {
                [] => (1, (b'\\'.into(), 0)),
                [b'x', digit, ..] if digit.is_ascii_hexdigit() => (2, leading_digits(&rest[2..], 16, 2)),
                [b'0'..=b'7', ..] => (1, leading_digits(&rest[1..], 8, 3)),
                [other, ..] => (2, (memchr(other, CONTROLS).map_or(other.into(), |index| index as u32 + 7), 0)),
            };
            out.push_byte(byte as u8);
            prefix + digits
        },
    )
}

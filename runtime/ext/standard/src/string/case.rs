//! ASCII case, and other changes of byte for byte.

use php2rs::{Result, Str, php_function};

use super::byte_set::ByteSet;

php2rs::export! {
    functions: [strtolower, strtoupper, ucfirst, lcfirst, ucwords, str_rot13, strrev],
}

#[inline]
pub(crate) fn edited(string: &Str, change: impl FnOnce(&mut [u8])) -> Str {
    let mut copy = string.clone();
    change(copy.edit(0));
    copy
}

/// Tests whole blocks with no early exit, which vectorises.
#[inline]
pub(crate) fn has_any(string: &[u8], test: impl Fn(&u8) -> bool) -> bool {
    string.chunks(64).any(|block| block.iter().fold(false, |found, byte| found | test(byte)))
}

#[php_function]
fn strtolower(string: &Str) -> Str {
    match *string.as_bytes() {
        [byte] => Str::byte(byte.to_ascii_lowercase()),
        _ if has_any(string, u8::is_ascii_uppercase) => Str::mapped(string, |byte| byte.to_ascii_lowercase()),
        _ => string.clone(),
    }
}

#[php_function]
fn strtoupper(string: &Str) -> Str {
    match *string.as_bytes() {
        [byte] => Str::byte(byte.to_ascii_uppercase()),
        _ if has_any(string, u8::is_ascii_lowercase) => Str::mapped(string, |byte| byte.to_ascii_uppercase()),
        _ => string.clone(),
    }
}

#[php_function]
fn ucfirst(string: &Str) -> Str {
    match string.first() {
        Some(b'a'..=b'z') => edited(string, |bytes| bytes[0].make_ascii_uppercase()),
        _ => string.clone(),
    }
}

#[php_function]
fn lcfirst(string: &Str) -> Str {
    match string.first() {
        Some(b'A'..=b'Z') => edited(string, |bytes| bytes[0].make_ascii_lowercase()),
        _ => string.clone(),
    }
}

#[php_function]
fn ucwords(string: &Str, #[default(" \t\r\n\x0c\x0b")] separators: &Str) -> Result<Str> {
    if string.is_empty() {
        return Ok(string.clone());
    }
    let (separators, mut starts_word) = (ByteSet::with_ranges(separators)?, true);
    Ok(edited(string, |bytes| {
        for byte in bytes {
            if starts_word {
                byte.make_ascii_uppercase();
            }
            starts_word = separators.has(*byte);
        }
    }))
}

#[php_function]
fn str_rot13(string: &Str) -> Str {
    edited(string, |bytes| {
        for byte in bytes {
            *byte = match *byte | 0x20 {
                b'a'..=b'm' => *byte + 13,
                b'n'..=b'z' => *byte - 13,
                _ => *byte,
            };
        }
    })
}

#[php_function]
fn strrev(string: &Str) -> Str {
    edited(string, <[u8]>::reverse)
}

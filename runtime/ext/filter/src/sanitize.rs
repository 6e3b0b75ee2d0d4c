//! The filters that remove and encode bytes.

use php2rs::{Result, Str, StrBuf, Value};

use crate::constants::*;
use crate::functions::{Filter, builtin};

const ENT_QUOTES: i64 = 3;

pub(crate) fn is_url_byte(byte: u8) -> bool {
    byte.is_ascii_graphic()
}

fn keep(text: &[u8], is_kept: impl Fn(u8) -> bool) -> Value {
    let mut kept = StrBuf::with_capacity(text.len());
    text.iter().filter(|&&byte| is_kept(byte)).for_each(|&byte| kept.push_byte(byte));
    kept.into()
}

pub(crate) fn sanitize(filter: &Filter, text: Str) -> Result<Value> {
    let is_stripped = |byte: u8| match byte {
        ..32 => filter.has(FILTER_FLAG_STRIP_LOW),
        127.. => filter.has(FILTER_FLAG_STRIP_HIGH),
        _ => byte == b'`' && filter.has(FILTER_FLAG_STRIP_BACKTICK),
    };
    let is_encoded = |byte: u8| match (byte, filter.id) {
        (_, FILTER_SANITIZE_ENCODED) => !byte.is_ascii_alphanumeric() && !b"-._".contains(&byte),
        (..32 | b'\'' | b'"' | b'<' | b'>' | b'&', FILTER_SANITIZE_SPECIAL_CHARS) => true,
        (b'\'' | b'"', FILTER_SANITIZE_STRING) => !filter.has(FILTER_FLAG_NO_ENCODE_QUOTES),
        (..32, _) => filter.has(FILTER_FLAG_ENCODE_LOW),
        (127.., _) => filter.has(FILTER_FLAG_ENCODE_HIGH),
        _ => byte == b'&' && filter.has(FILTER_FLAG_ENCODE_AMP),
    };
    Ok(match filter.id {
        FILTER_SANITIZE_EMAIL => {
            keep(&text, |byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-=?^_`{|}~@.[]".contains(&byte))
        }
        FILTER_SANITIZE_URL => keep(&text, is_url_byte),
        FILTER_SANITIZE_NUMBER_INT | FILTER_SANITIZE_NUMBER_FLOAT => keep(&text, |byte| match byte {
            b'0'..=b'9' | b'+' | b'-' => true,
            _ if filter.id == FILTER_SANITIZE_NUMBER_INT => false,
            b'.' => filter.has(FILTER_FLAG_ALLOW_FRACTION),
            b',' => filter.has(FILTER_FLAG_ALLOW_THOUSAND),
            _ => b"eE".contains(&byte) && filter.has(FILTER_FLAG_ALLOW_SCIENTIFIC),
        }),
        FILTER_SANITIZE_ADD_SLASHES => builtin("addslashes", &mut [text.into()])?,
        FILTER_SANITIZE_FULL_SPECIAL_CHARS => {
            let quotes = if filter.has(FILTER_FLAG_NO_ENCODE_QUOTES) { 0 } else { ENT_QUOTES };
            builtin("htmlentities", &mut [text.into(), quotes.into(), Value::NULL, Value::FALSE])?
        }
        id => {
            let mut clean = StrBuf::with_capacity(text.len());
            for &byte in text.iter().filter(|&&byte| !is_stripped(byte)) {
                match is_encoded(byte) {
                    true if id == FILTER_SANITIZE_ENCODED => write!(clean, "%{byte:02X}"),
                    true => write!(clean, "&#{byte};"),
                    // Here a `<` opens a tag even before a space, which `strip_tags` would take for text.
                    false if id == FILTER_SANITIZE_STRING && byte.is_ascii_whitespace() && clean.ends_with(b"<") => {
                        clean.push_byte(b'x')
                    }
                    false => clean.push_byte(byte),
                }
            }
            let clean = if id == FILTER_SANITIZE_STRING {
                builtin("strip_tags", &mut [clean.into()])?.to_str()?
            } else {
                clean.finish()
            };
            let may_be_null =
                matches!(id, FILTER_SANITIZE_STRING | FILTER_UNSAFE_RAW) && filter.has(FILTER_FLAG_EMPTY_STRING_NULL);
            if may_be_null && clean.is_empty() { Value::NULL } else { clean.into() }
        }
    })
}

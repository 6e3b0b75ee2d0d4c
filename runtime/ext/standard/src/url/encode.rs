//! Percent-encoding.

use php2rs::{Str, php_function};

use crate::string::encoding::{hex_escape, hex_pair};
use crate::string::escape::{escape_bytes, rewrite};

php2rs::export! {
    functions: [urlencode, urldecode, rawurlencode, rawurldecode],
}

#[inline]
fn is_reserved(byte: u8) -> bool {
    !(byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_'))
}

#[php_function]
pub(super) fn urlencode(string: &Str) -> Str {
    escape_bytes(string, is_reserved, |byte, out| {
        if byte == b' ' { out.push_byte(b'+') } else { out.push(&hex_escape(b'%', byte)) }
    })
}

#[php_function]
pub(crate) fn rawurlencode(string: &Str) -> Str {
    escape_bytes(string, |byte| is_reserved(byte) && byte != b'~', |byte, out| out.push(&hex_escape(b'%', byte)))
}

#[php_function]
pub(crate) fn urldecode(string: &Str) -> Str {
    decode(string, b'+')
}

#[php_function]
pub(crate) fn rawurldecode(string: &Str) -> Str {
    decode(string, b' ')
}

#[inline]
fn decode(string: &Str, space: u8) -> Str {
    rewrite(
        string,
        |rest| rest.iter().position(|&byte| byte == b'%' || byte == space),
        |rest, out| {
            let (byte, length) =
                if rest[0] == space { (b' ', 1) } else { hex_pair(&rest[1..]).map_or((b'%', 1), |byte| (byte, 3)) };
            out.push_byte(byte);
            length
        },
    )
}

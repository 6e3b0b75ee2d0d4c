//! Bytes as text: hexadecimal, Base64, quoted-printable, uuencode and Latin-1.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use php2rs::convert::next_char;
use php2rs::{OrFalse, Result, Str, StrBuf, complain, php_function};

use super::escape::{escape_bytes, leading_digits, rewrite};

php2rs::export! {
    functions: [
        bin2hex, hex2bin, base64_encode, base64_decode, quoted_printable_encode, quoted_printable_decode,
        convert_uuencode, convert_uudecode, utf8_encode, utf8_decode,
    ],
}

fn zeroed(length: usize) -> StrBuf {
    let mut buffer = StrBuf::with_capacity(length);
    buffer.push_repeated(0, length);
    buffer
}

/// `%2F` or `=2F`.
#[inline]
pub(crate) fn hex_escape(mark: u8, byte: u8) -> [u8; 3] {
    let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
    [mark, digit(byte >> 4), digit(byte & 15)]
}

/// The byte that two leading hexadecimal digits spell.
#[inline]
pub(crate) fn hex_pair(text: &[u8]) -> Option<u8> {
    let (byte, digits) = leading_digits(text, 16, 2);
    (digits == 2).then_some(byte as u8)
}

#[php_function]
fn bin2hex(string: &Str) -> StrBuf {
    StrBuf::hexadecimal(string)
}

#[php_function]
fn hex2bin(string: &Str) -> Result<OrFalse<StrBuf>> {
    if string.len() % 2 == 1 {
        return complain!(WARNING, "Hexadecimal input string must have an even length").map(|()| OrFalse(None));
    } else if super::case::has_any(string, |byte| !byte.is_ascii_hexdigit()) {
        return complain!(WARNING, "Input string must be hexadecimal string").map(|()| OrFalse(None));
    }
    let (mut out, nibble) = (zeroed(string.len() / 2), |digit: u8| (digit & 15) + 9 * (digit >> 6));
    out.iter_mut().zip(string.as_chunks().0).for_each(|(byte, &[high, low])| *byte = nibble(high) << 4 | nibble(low));
    Ok(OrFalse(Some(out)))
}

static BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

#[php_function]
fn base64_encode(string: &Str) -> StrBuf {
    let mut out = zeroed(string.len().div_ceil(3) * 4);
    BASE64.encode_slice(string.as_bytes(), &mut out).expect("the buffer has the exact size");
    out
}

#[php_function]
fn base64_decode(string: &Str, #[default(false)] strict: bool) -> OrFalse<StrBuf> {
    OrFalse(decode_base64(string, strict))
}

pub(crate) fn decode_base64(string: &[u8], strict: bool) -> Option<StrBuf> {
    let decode = |text: &[u8]| {
        let mut out = zeroed(text.len().div_ceil(4) * 3);
        let length = BASE64.decode_slice(text, &mut out).ok()?;
        out.truncate(length);
        Some(out)
    };
    let is_padded_well = |text: &[u8]| text.len().is_multiple_of(4) || !text.ends_with(b"=");
    is_padded_well(string).then(|| decode(string)).flatten().or_else(|| {
        let mut text = string.to_vec();
        if strict {
            text.retain(|byte| !b" \t\r\n".contains(byte));
            return decode(&text).filter(|_| is_padded_well(&text));
        }
        text.retain(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'));
        decode(&text[..text.len() - usize::from(text.len() % 4 == 1)])
    })
}

#[php_function]
fn quoted_printable_encode(string: &Str) -> StrBuf {
    let (mut out, mut rest, mut column) = (StrBuf::with_capacity(string.len() * 2), string.as_bytes(), 0);
    while let Some(&byte) = rest.split_off_first() {
        if byte == b'\r' && rest.first() == Some(&b'\n') {
            out.push(b"\r\n");
            (rest, column) = (&rest[1..], 0);
            continue;
        }
        let is_escaped = matches!(byte, ..b' ' | b'=' | 0x7f..) || byte == b' ' && rest.first() == Some(&b'\r');
        let width = if is_escaped { 3 } else { 1 };
        // A UTF-8 sequence stays on one line.
        let reserved = match byte {
            ..0x80 => Some(0),
            0x80..0xe0 => Some(3),
            0xe0..0xf0 => Some(6),
            0xf0..0xf5 => Some(9),
            _ => None,
        };
        column += width;
        if reserved.is_some_and(|reserved| column + reserved > 75) {
            out.push(b"=\r\n");
            column = width;
        }
        if is_escaped { out.push(&hex_escape(b'=', byte)) } else { out.push_byte(byte) }
    }
    out
}

#[php_function]
fn quoted_printable_decode(string: &Str) -> Str {
    rewrite(
        &string.slice(..memchr::memchr(0, string).unwrap_or(string.len())),
        |rest| memchr::memchr(b'=', rest),
        |rest, out| {
            let blank = 1 + rest[1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            let (byte, length) = match (hex_pair(&rest[1..]), &rest[blank..]) {
                (Some(byte), _) => (byte, 3),
                (_, []) => return blank,
                (_, [b'\r', b'\n', ..]) => return blank + 2,
                (_, [b'\r' | b'\n', ..]) => return blank + 1,
                _ => (b'=', 1),
            };
            out.push_byte(byte);
            length
        },
    )
}

#[php_function]
fn convert_uuencode(string: &Str) -> StrBuf {
    let digit = |bits: u32| if bits & 63 == 0 { b'`' } else { b' ' + (bits & 63) as u8 };
    let mut out = StrBuf::with_capacity(string.len() * 3 / 2 + 8);
    for line in string.chunks(45) {
        out.push_byte(digit(line.len() as u32));
        for group in line.chunks(3) {
            let bits = (0..3).fold(0, |bits, index| bits << 8 | group.get(index).copied().map_or(0, u32::from));
            out.push(&[18, 12, 6, 0].map(|shift| digit(bits >> shift)));
        }
        out.push_byte(b'\n');
    }
    out.push(b"`\n");
    out
}

#[php_function]
fn convert_uudecode(string: &Str) -> Result<OrFalse<StrBuf>> {
    let invalid = || complain!(WARNING, "Argument #1 ($data) is not a valid uuencoded string").map(|()| OrFalse(None));
    if string.is_empty() {
        return invalid();
    }
    let value = |digit: u8| u32::from(digit.wrapping_sub(b' ') & 63);
    let (mut out, mut rest) = (StrBuf::with_capacity(string.len()), string.as_bytes());
    while let Some(length @ 1..) = rest.split_off_first().map(|&digit| value(digit) as usize) {
        let Some(line) = rest.split_off(..length.div_ceil(3) * 4) else { return invalid() };
        let end = out.len() + length;
        for group in line.chunks(4) {
            out.push(&group.iter().fold(0, |bits, &digit| bits << 6 | value(digit)).to_be_bytes()[1..]);
        }
        out.truncate(end);
        if length < 45 {
            break;
        }
        rest.split_off_first();
    }
    Ok(OrFalse(Some(out)))
}

#[php_function(since = "8.2", deprecated = "visit the php.net documentation for various alternatives")]
fn utf8_encode(string: &Str) -> Str {
    escape_bytes(string, |byte| byte >= 0x80, |byte, out| out.push(&[0xc0 | byte >> 6, byte & 0xbf]))
}

#[php_function(since = "8.2", deprecated = "visit the php.net documentation for various alternatives")]
fn utf8_decode(string: &Str) -> Str {
    rewrite(
        string,
        |rest| rest.iter().position(|byte| !byte.is_ascii()),
        |rest, out| {
            let (character, length) = next_char(rest);
            out.push_byte(character.and_then(|character| character.try_into().ok()).unwrap_or(b'?'));
            length
        },
    )
}

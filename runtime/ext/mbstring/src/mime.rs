//! Mail headers.

use php2rs::{Result, Str, StrBuf, php_function, value_error};
use php2rs_encoding::mime::{Scheme, read_word, take_word};
use php2rs_encoding::{ASCII, UTF_8};

use crate::convert::encode;
use crate::settings::{current_language, encoding_of, find, internal};

php2rs::export! {
    functions: [mb_encode_mimeheader, mb_decode_mimeheader],
}

const LINE: usize = 75;

#[php_function]
fn mb_encode_mimeheader(
    string: &Str,
    #[default(null)] charset: Option<&Str>,
    #[default(null)] transfer_encoding: Option<&Str>,
    #[default("\r\n")] newline: &Str,
    #[default(0)] indent: i64,
) -> Result<StrBuf> {
    let [usual, usual_scheme, _] = current_language().mail.map(str::as_bytes);
    let target = if charset.is_some() { encoding_of(charset, 2)? } else { find(usual).unwrap_or(UTF_8) };
    let name = target
        .mime_name
        .ok_or_else(|| value_error!(2, "\"{}\" cannot be used for MIME header encoding", target.name))?;
    let scheme = transfer_encoding.and_then(|name| Scheme::named(name));
    let scheme = scheme.or(Scheme::named(usual_scheme).filter(|_| charset.is_none())).unwrap_or(Scheme::Base64);
    let points = internal().decode(string);
    let is_plain = |point: &u32| (0x20..0x7f).contains(point) && !b"=?_".contains(&(*point as u8));
    let (mut header, mut rest) = (StrBuf::new(), &points[..]);
    let mut column = usize::try_from(indent).ok().filter(|&indent| indent < LINE - 1).unwrap_or(0);
    let separate = |header: &mut StrBuf, column: &mut usize, is_full: bool| {
        if is_full {
            header.push(&newline[..newline.len().min(8)]);
            *column = 0;
        }
        if !header.is_empty() || is_full {
            header.push_byte(b' ');
            *column += 1;
        }
    };
    // Words stay as they are until one needs encoding. All the rest is then encoded.
    while !rest.is_empty() {
        let spaces = rest.iter().take_while(|&&point| point == 0x20).count();
        let length = spaces + rest[spaces..].iter().take_while(|&&point| point != 0x20).count();
        if !rest[..length].iter().all(is_plain) || length >= LINE - 1 && length < points.len() {
            break;
        }
        let is_full = column + length + usize::from(!header.is_empty()) > LINE && length < points.len();
        separate(&mut header, &mut column, is_full);
        rest[..length].iter().for_each(|&point| header.push_byte(point as u8));
        column += length;
        if rest.len() == length + 1 {
            header.push_byte(b' ');
        }
        rest = &rest[(length + 1).min(rest.len())..];
    }
    let mut is_full = column + name.len() > 55;
    while !rest.is_empty() {
        separate(&mut header, &mut column, is_full);
        // The space that starts a folded line does not count.
        column -= usize::from(std::mem::replace(&mut is_full, true));
        let is_plain = |byte: u8| byte.is_ascii_alphabetic() || b"!*+-/".contains(&byte);
        header.push(&take_word(&mut rest, LINE.saturating_sub(column), |part| {
            scheme.word(name.as_bytes(), &encode(part, target), is_plain)
        }));
    }
    Ok(header)
}

#[php_function]
fn mb_decode_mimeheader(string: &Str) -> Str {
    let word_at = |text| read_word(text).and_then(|word| Some((find(word.charset)?, word)));
    let (mut points, mut rest) = (Vec::with_capacity(string.len()), &string[..]);
    while let [first, after @ ..] = rest {
        if let Some((encoding, word)) = word_at(rest) {
            points.extend(encoding.decode(&word.bytes));
            rest = &rest[word.length..];
            // Space between two encoded words is no part of the text.
            if word_at(rest.trim_ascii_start()).is_some() {
                rest = rest.trim_ascii_start();
            }
        } else if matches!(first, b'\r' | b'\n') {
            rest = rest.trim_ascii_start();
            points.extend((!rest.is_empty()).then_some(0x20));
        } else {
            let length = 1 + memchr::memchr3(b'=', b'\r', b'\n', after).unwrap_or(after.len());
            points.extend(ASCII.decode(&rest[..length]));
            rest = &rest[length..];
        }
    }
    encode(&points, internal())
}

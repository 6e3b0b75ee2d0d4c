//! Bytes to code points.

use crate::list::{EUC_CN, EUC_JP, EUC_KR};
use crate::table::CodePage;
use crate::{Encoding, Form, INVALID, Order, TRUNCATED, Utf7, Wide};

impl Encoding {
    /// The code points of `text`, with [`INVALID`] or [`TRUNCATED`] for each fault.
    pub fn decode(&self, text: &[u8]) -> Vec<u32> {
        let mut points = Vec::with_capacity(text.len());
        match self.form {
            Form::Utf8 => utf8(text, &mut points),
            Form::Ascii => points.extend(text.iter().map(|&byte| if byte < 0x80 { byte.into() } else { INVALID })),
            Form::Latin1 => points.extend(text.iter().map(|&byte| u32::from(byte))),
            Form::Wide(kind, order) => wide(text, kind, order, &mut points),
            Form::Page(page) => {
                let table = page.table();
                step(text, &mut points, |rest| {
                    let (point, length) = table.decode(rest);
                    (Some(point), length)
                });
            }
            Form::Utf7(kind) => utf7(text, kind, &mut points),
            Form::Jis(kind) => jis(text, kind.page(), &mut points),
            Form::Iso2022Kr => iso_2022_kr(text, &mut points),
            Form::Hz => hz(text, &mut points),
        }
        points
    }
}

/// Calls `next` for a code point, if any, and the bytes that it takes, until the text ends.
fn step(mut text: &[u8], points: &mut Vec<u32>, mut next: impl FnMut(&[u8]) -> (Option<u32>, usize)) {
    while !text.is_empty() {
        let (point, length) = next(text);
        points.extend(point);
        text = &text[length.min(text.len())..];
    }
}

fn utf8(text: &[u8], points: &mut Vec<u32>) {
    let mut chunks = text.utf8_chunks().peekable();
    while let Some(chunk) = chunks.next() {
        points.extend(chunk.valid().chars().map(u32::from));
        if let Some(first) = chunk.invalid().first() {
            points.push(if chunks.peek().is_none() && (0xc2..=0xf4).contains(first) { TRUNCATED } else { INVALID });
        }
    }
}

fn wide(text: &[u8], kind: Wide, order: Order, points: &mut Vec<u32>) {
    let read = |unit: &[u8], is_little: bool| {
        let add = |sum: u32, &byte: &u8| sum << 8 | u32::from(byte);
        if is_little { unit.iter().rev().fold(0, add) } else { unit.iter().fold(0, add) }
    };
    let marked =
        |is_little| order == Order::Marked && text.get(..kind.unit()).is_some_and(|it| read(it, is_little) == 0xfeff);
    let is_little = order == Order::Little || marked(true);
    let units = text.chunks_exact(kind.unit()).skip(marked(is_little).into()).map(|unit| read(unit, is_little));
    match kind {
        Wide::Utf16 => utf16(units.map(|unit| unit as u16), points),
        Wide::Utf32 => points.extend(units.map(|unit| char::from_u32(unit).map_or(INVALID, u32::from))),
        Wide::Ucs2 | Wide::Ucs4 => points.extend(units),
    }
    if !text.len().is_multiple_of(kind.unit()) {
        points.push(TRUNCATED);
    }
}

fn utf16(units: impl Iterator<Item = u16>, points: &mut Vec<u32>) {
    points.extend(char::decode_utf16(units).map(|it| it.map_or(INVALID, u32::from)));
}

fn utf7(mut text: &[u8], kind: Utf7, points: &mut Vec<u32>) {
    while let [first, rest @ ..] = text {
        text = rest;
        if *first != kind.shift() {
            let is_direct = (0x20..0x7f).contains(first) && (kind == Utf7::Imap || !b"\\~".contains(first));
            let is_allowed = is_direct || kind == Utf7::Plain && b"\0\t\r\n".contains(first);
            points.push(if is_allowed { (*first).into() } else { INVALID });
            continue;
        }
        let (mut units, mut bits, mut count, mut length) = (Vec::new(), 0_u32, 0, 0);
        for digit in text.iter().map_while(|byte| kind.alphabet().iter().position(|it| it == byte)) {
            (bits, count, length) = (bits << 6 | digit as u32, count + 6, length + 1);
            if count >= 16 {
                count -= 16;
                units.push((bits >> count) as u16);
            }
        }
        let is_needless = |unit: u16| kind == Utf7::Imap && (0x20..0x7f).contains(&unit) && unit != 0x26;
        utf16(units.into_iter().map(|unit| if is_needless(unit) { 0xdc00 } else { unit }), points);
        let is_closed = text.get(length) == Some(&b'-');
        if count >= 6 || bits & ((1 << count) - 1) != 0 || kind == Utf7::Imap && !is_closed {
            points.push(INVALID);
        } else if length == 0 && is_closed {
            points.push(kind.shift().into());
        }
        text = &text[length + usize::from(is_closed)..];
    }
}

/// A two-byte character of a seven-bit encoding, whose eight-bit relative is `page`.
fn shifted(page: &CodePage, prefix: &[u8], text: &[u8]) -> (Option<u32>, usize) {
    match *text {
        [row, cell @ 0x21..=0x7e, ..] => {
            (Some(page.table().decode(&[prefix, &[row | 0x80, cell | 0x80]].concat()).0), 2)
        }
        [_] => (Some(TRUNCATED), 1),
        _ => (Some(INVALID), 2),
    }
}

fn seven_bit(byte: u8) -> (Option<u32>, usize) {
    (Some(if byte < 0x80 { byte.into() } else { INVALID }), 1)
}

fn jis(text: &[u8], page: &CodePage, points: &mut Vec<u32>) {
    // The set is named by the last byte of its escape sequence, and JIS X 0208 by `@`.
    let mut set = b'B';
    step(text, points, |rest| {
        let (next, length) = match (set, rest) {
            (_, [0x1b, b'$', b'@' | b'B', ..]) => (b'@', 3),
            (_, [0x1b, b'$', b'(', b'@' | b'B', ..]) => (b'@', 4),
            (_, [0x1b, b'$', b'(', b'D', ..]) => (b'D', 4),
            (_, [0x1b, b'(', next @ (b'B' | b'H' | b'J' | b'I'), ..]) => (*next, 3),
            (_, [0x1b, ..]) => return (Some(INVALID), 1),
            (_, [0x0e, ..]) => (b'I', 1),
            (_, [0x0f, ..]) => (b'B', 1),
            (b'@', [0x21..=0x7e, ..]) => return shifted(page, &[], rest),
            (b'D', [0x21..=0x7e, ..]) => return shifted(&EUC_JP, &[0x8f], rest),
            (b'J', [b'\\', ..]) => return (Some('¥'.into()), 1),
            (b'J', [b'~', ..]) => return (Some('‾'.into()), 1),
            (b'I', [kana @ 0x21..=0x5f, ..]) | (_, [kana @ 0xa1..=0xdf, ..]) => {
                return (Some(0xff40 + u32::from(kana & 0x7f)), 1);
            }
            _ => return seven_bit(rest[0]),
        };
        set = next;
        (None, length)
    });
}

fn iso_2022_kr(text: &[u8], points: &mut Vec<u32>) {
    let mut is_shifted = false;
    step(text, points, |rest| match rest {
        [0x1b, b'$', b')', b'C', ..] => (None, 4),
        [0x1b, ..] => (Some(INVALID), 1),
        [shift @ (0x0e | 0x0f), ..] => {
            is_shifted = *shift == 0x0e;
            (None, 1)
        }
        [0x21..=0x7e, ..] if is_shifted => shifted(&EUC_KR, &[], rest),
        _ => seven_bit(rest[0]),
    });
}

fn hz(text: &[u8], points: &mut Vec<u32>) {
    let mut is_shifted = false;
    step(text, points, |rest| match rest {
        [b'~', brace @ (b'{' | b'}'), ..] => {
            is_shifted = *brace == b'{';
            (None, 2)
        }
        [b'~', b'\n', ..] => (None, 2),
        [b'~', b'~', ..] => (Some('~'.into()), 2),
        [b'~', ..] => (Some(INVALID), 2),
        [0x21..=0x7e, ..] if is_shifted => shifted(&EUC_CN, &[], rest),
        _ => seven_bit(rest[0]),
    });
}

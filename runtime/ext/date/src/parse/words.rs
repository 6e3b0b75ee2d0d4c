//! The words and numbers that dates are made of.

use crate::civil::{MONTHS, WEEKDAYS};
use crate::zone::Zone;

pub(crate) fn run(text: &[u8], belongs: impl Fn(&u8) -> bool) -> usize {
    text.iter().take_while(|byte| belongs(byte)).count()
}

pub(super) fn starts_with(text: &[u8], word: &[u8]) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

pub(super) fn value_of(digits: &[u8]) -> Option<i64> {
    digits.iter().try_fold(0_i64, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()))
}

/// The microseconds of the digits after a point.
pub(super) fn micros_of(digits: &[u8]) -> i64 {
    (0..6).fold(0, |sum, at| sum * 10 + digits.get(at).map_or(0, |digit| i64::from(digit - b'0')))
}

pub(super) fn full_year(year: i64) -> i64 {
    match year {
        0..70 => year + 2000,
        70..100 => year + 1900,
        _ => year,
    }
}

/// A length and a meaning.
pub(super) type Found = Option<(usize, i64)>;

fn longest(text: &[u8], words: &[(&str, i64)]) -> Found {
    words
        .iter()
        .filter(|(word, _)| starts_with(text, word.as_bytes()))
        .map(|&(word, meaning)| (word.len(), meaning))
        .max()
}

/// A name in full or by its first three letters, and its index.
fn name(text: &[u8], names: &[&str]) -> Found {
    let index = names.iter().position(|name| starts_with(text, &name.as_bytes()[..3]))?;
    Some((if starts_with(text, names[index].as_bytes()) { names[index].len() } else { 3 }, index as i64))
}

pub(super) fn month(text: &[u8]) -> Found {
    name(text, &MONTHS).map(|(length, index)| (length.max(if starts_with(text, b"sept") { 4 } else { 0 }), index + 1))
}

pub(super) fn roman_month(text: &[u8]) -> Found {
    text.first().filter(|first| matches!(first.to_ascii_uppercase(), b'I' | b'V' | b'X'))?;
    let numerals = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"];
    numerals
        .into_iter()
        .zip(1..)
        .filter(|(numeral, _)| starts_with(text, numeral.as_bytes()))
        .map(|(numeral, month)| (numeral.len(), month))
        .max()
}

pub(super) fn weekday(text: &[u8]) -> Found {
    let (length, day) = name(text, &WEEKDAYS)?;
    let plural = usize::from(length > 3 && starts_with(&text[length..], b"s"));
    Some((length + plural, day)).max(longest(text, &[("tues", 2), ("wednes", 3), ("thur", 4), ("thurs", 4)]))
}

/// Units are numbered after the weekdays.
pub(super) mod unit {
    pub(crate) const YEAR: i64 = 7;
    pub(crate) const MONTH: i64 = 8;
    pub(crate) const DAY: i64 = 9;
    pub(crate) const HOUR: i64 = 10;
    pub(crate) const MINUTE: i64 = 11;
    pub(crate) const SECOND: i64 = 12;
    pub(crate) const MICROSECOND: i64 = 13;
    pub(crate) const MILLISECOND: i64 = 14;
    pub(crate) const WEEK: i64 = 15;
    pub(crate) const FORTNIGHT: i64 = 16;
    pub(crate) const WORKDAY: i64 = 17;
}

/// A unit or a weekday.
pub(super) fn unit(text: &[u8]) -> Found {
    use unit::*;
    #[rustfmt::skip]
    const UNITS: &[(&str, i64)] = &[
        ("year", YEAR), ("month", MONTH), ("day", DAY), ("hour", HOUR), ("minute", MINUTE), ("min", MINUTE),
        ("second", SECOND), ("sec", SECOND), ("microsecond", MICROSECOND), ("usec", MICROSECOND),
        ("µsec", MICROSECOND), ("millisecond", MILLISECOND), ("msec", MILLISECOND), ("week", WEEK),
        ("fortnight", FORTNIGHT), ("forthnight", FORTNIGHT), ("weekday", WORKDAY),
    ];
    let plural = |(length, unit): (usize, i64)| (length + usize::from(starts_with(&text[length..], b"s")), unit);
    longest(text, UNITS)
        .map(plural)
        .or_else(|| weekday(text))
        .or_else(|| longest(text, &[("ms", MILLISECOND), ("µs", MICROSECOND)]))
}

pub(super) fn direction(text: &[u8]) -> Found {
    longest(text, &[("next", 1), ("last", -1), ("previous", -1), ("this", 0)])
}

pub(super) fn ordinal(text: &[u8]) -> Found {
    #[rustfmt::skip]
    const ORDINALS: &[(&str, i64)] = &[
        ("first", 1), ("second", 2), ("third", 3), ("fourth", 4), ("fifth", 5), ("sixth", 6), ("seventh", 7),
        ("eight", 8), ("eighth", 8), ("ninth", 9), ("tenth", 10), ("eleventh", 11), ("twelfth", 12),
    ];
    direction(text).or_else(|| longest(text, ORDINALS))
}

/// `am` or `p.m.`, and the hours that it adds.
pub(super) fn meridian(text: &[u8]) -> Found {
    let hours = [b'a', b'p'].iter().position(|it| text.first().map(u8::to_ascii_lowercase) == Some(*it))? as i64 * 12;
    longest(&text[1..], &[("m", 0), ("m.", 0), (".m", 0), (".m.", 0)]).map(|(length, _)| (length + 1, hours))
}

/// Reads a zone in any of its forms, and says how many bytes it took.
pub(crate) fn zone(text: &[u8]) -> (usize, Option<Zone>) {
    let mut start = run(text, |byte| b" \t(".contains(byte));
    if let [b'G', b'M', b'T', b'+' | b'-', ..] = text[start..] {
        start += 3;
    }
    let (length, zone) = match &text[start..] {
        [sign @ (b'+' | b'-'), rest @ ..] => {
            let digits = &rest[..run(rest, |byte| byte.is_ascii_digit() || *byte == b':')];
            (1 + digits.len(), offset(digits).map(|offset| Zone::Offset(if *sign == b'-' { -offset } else { offset })))
        }
        rest => {
            let length = run(rest, |byte| byte.is_ascii_alphanumeric() || b"/_-+".contains(byte));
            (length, Zone::named(&rest[..length]))
        }
    };
    (start + length + run(&text[start + length..], |&byte| byte == b')'), zone)
}

fn offset(text: &[u8]) -> Option<i32> {
    let parts: [&[u8]; 3] = match text {
        [_] | [_, _] => [text, b"", b""],
        [_, b':', _] | [_, b':', _, _] => [&text[..1], &text[2..], b""],
        [_, _, b':', _] | [_, _, b':', _, _] => [&text[..2], &text[3..], b""],
        [_, _, _] | [_, _, _, _] => [&text[..text.len() - 2], &text[text.len() - 2..], b""],
        [_, _, _, _, _, _] => [&text[..2], &text[2..4], &text[4..]],
        [_, _, b':', _, _, b':', _, _] => [&text[..2], &text[3..5], &text[6..]],
        _ => return None,
    };
    parts
        .into_iter()
        .try_fold(0, |sum, part| Some(sum * 60 + value_of(Some(part).filter(|it| !it.contains(&b':'))?)? as i32))
}

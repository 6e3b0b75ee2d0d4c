//! Matches the patterns of the free-form grammar, and finds the longest reading.
//!
//! | Pattern | Text |
//! |---|---|
//! | `Y`, `y`, `u`, `X` | A year of four digits, one to four, two, or with a sign |
//! | `m`, `d`, `H`, `i`, `s` | A month, day, hour, minute or second, of one or two digits |
//! | `M`, `D`, `G`, `I`, `S` | The same, of two digits |
//! | `h`, `A`, `v` | An hour up to 12, `am` or `pm`, and the digits of a fraction |
//! | `z`, `w`, `n` | A day of the year, an ISO week and its day |
//! | `f`, `b`, `F` | A month's name, its short name, and a name or a Roman numeral |
//! | `l`, `U` | A weekday, and a unit or a weekday |
//! | `N`, `K`, `r`, `R` | A count, a timestamp, a word like `next`, and that or an ordinal |
//! | `o`, `e` | An offset from UTC, and the name of a zone |
//! | `_`, `~`, `$` | Some spaces, any spaces, and the end |
//! | `'text'`, `(...)`, `[...]` | A word in either case, an optional part, and one of some bytes, or with `*` or `+` a run |

use super::words::{self, Found, full_year, micros_of, run, starts_with, value_of};

#[derive(Clone, Copy)]
pub(super) enum Field {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    Micro,
    Meridian,
    Amount,
    Unit,
    /// Where the zone starts.
    Zone,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub(super) length: usize,
    fields: [Option<i64>; Field::Zone as usize + 1],
}

impl std::ops::Index<Field> for Reading {
    type Output = Option<i64>;

    fn index(&self, field: Field) -> &Option<i64> {
        &self.fields[field as usize]
    }
}

pub(super) struct Matcher<'a> {
    text: &'a [u8],
    current: Reading,
    pub(super) best: Reading,
}

/// Spaces include the no-break ones that ICU writes.
pub(super) fn spaces(text: &[u8]) -> usize {
    let mut at = 0;
    loop {
        at += match text[at..] {
            [b' ' | b'\t', ..] => 1,
            [0xc2, 0xa0, ..] => 2,
            [0xe2, 0x80, 0xaf, ..] => 3,
            _ => return at,
        };
    }
}

impl<'a> Matcher<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { text, current: Reading::default(), best: Reading::default() }
    }

    /// Says whether `pattern` gives a longer reading than any so far.
    pub(super) fn improves(&mut self, pattern: &str) -> bool {
        let before = self.best.length;
        self.walk(pattern.as_bytes(), 0);
        self.best.length > before
    }

    fn walk(&mut self, pattern: &[u8], at: usize) {
        use Field::*;
        let [head, tail @ ..] = pattern else {
            if at > self.best.length {
                self.best = Reading { length: at, ..self.current };
            }
            return;
        };
        let text = &self.text[at..];
        let until = |end: u8| {
            let length = run(tail, |&byte| byte != end);
            (&tail[..length], &tail[length + 1..])
        };
        let digits = |most: usize| run(&text[..text.len().min(most)], u8::is_ascii_digit);
        let (field, widths, range) = match head {
            b'Y' => (Year, 4..=4, 0..=9999),
            b'y' => (Year, 1..=4, 0..=9999),
            b'u' => (Year, 2..=2, 0..=99),
            b'm' => (Month, 1..=2, 0..=12),
            b'M' => (Month, 2..=2, 0..=12),
            b'd' => (Day, 1..=2, 0..=31),
            b'D' => (Day, 2..=2, 0..=31),
            b'z' => (Day, 3..=3, 1..=366),
            b'h' => (Hour, 1..=2, 1..=12),
            b'H' => (Hour, 1..=2, 0..=24),
            b'G' => (Hour, 2..=2, 0..=24),
            b'i' => (Minute, 1..=2, 0..=59),
            b'I' => (Minute, 2..=2, 0..=59),
            b's' => (Second, 1..=2, 0..=60),
            b'S' => (Second, 2..=2, 0..=60),
            b'w' => (Amount, 2..=2, 1..=53),
            b'n' => (Day, 1..=1, 0..=7),
            b'v' => {
                return self.take(
                    Micro,
                    Some((digits(usize::MAX), micros_of(&text[..digits(6)]))).filter(|it| it.0 > 0),
                    tail,
                    at,
                );
            }
            b'X' => return self.take(Year, signed(text, 4..=19).filter(|_| digits(1) == 0), tail, at),
            b'K' => return self.take(Amount, signed(text, 1..=19).filter(|_| text[0] != b'+'), tail, at),
            b'N' => return self.take(Amount, count(text), tail, at),
            b'f' => return self.take(Month, words::month(text), tail, at),
            b'b' => {
                return self.take(
                    Month,
                    words::month(text).map(|(length, month)| (if (length, month) == (4, 9) { 4 } else { 3 }, month)),
                    tail,
                    at,
                );
            }
            b'F' => {
                return self.take(
                    Month,
                    words::month(text).or_else(|| {
                        words::roman_month(text).filter(|it| text[..it.0].iter().all(u8::is_ascii_uppercase))
                    }),
                    tail,
                    at,
                );
            }
            b'l' => return self.take(Unit, words::weekday(text), tail, at),
            b'U' => return self.take(Unit, words::unit(text), tail, at),
            b'r' => return self.take(Amount, words::direction(text), tail, at),
            b'R' => return self.take(Amount, words::ordinal(text), tail, at),
            b'A' => {
                return self.take(
                    Meridian,
                    words::meridian(text).filter(|it| matches!(text.get(it.0), None | Some(b' ' | b'\t' | 0))),
                    tail,
                    at,
                );
            }
            b'o' => return self.take(Zone, offset_length(text).map(|length| (length, at as i64)), tail, at),
            b'e' => return self.take(Zone, name_length(text).map(|length| (length, at as i64)), tail, at),
            b'_' if spaces(text) == 0 => return,
            b'_' | b'~' => return self.walk(tail, at + spaces(text)),
            b'$' if text.is_empty() => return self.walk(tail, at),
            b')' => return self.walk(tail, at),
            b'(' => {
                self.walk(tail, at);
                return self.walk(until(b')').1, at);
            }
            b'\'' => {
                let (word, tail) = until(b'\'');
                if starts_with(text, word) {
                    self.walk(tail, at + word.len());
                }
                return;
            }
            b'[' => {
                let (set, tail) = until(b']');
                let (least, most, tail) = match tail {
                    [b'*', tail @ ..] => (0, text.len(), tail),
                    [b'+', tail @ ..] => (1, text.len(), tail),
                    _ => (1, text.len().min(1), tail),
                };
                let length = run(&text[..most], |byte| set.contains(byte));
                if length >= least {
                    self.walk(tail, at + length);
                }
                return;
            }
            _ if text.first() == Some(head) && *head != b'$' => return self.walk(tail, at + 1),
            _ => return,
        };
        for width in (*widths.start()..=digits(*widths.end())).rev() {
            let Some(value) = value_of(&text[..width]).filter(|value| range.contains(value)) else { continue };
            if *head == b'd' && matches!(text.get(width..width + 2), Some(b"st" | b"nd" | b"rd" | b"th")) {
                self.take(field, Some((width + 2, value)), tail, at);
            }
            self.take(
                field,
                Some((width, if matches!(field, Year) && width < 4 { full_year(value) } else { value })),
                tail,
                at,
            );
        }
    }

    fn take(&mut self, field: Field, found: Found, tail: &[u8], at: usize) {
        if let Some((length, value)) = found {
            let before = self.current.fields[field as usize].replace(value);
            self.walk(tail, at + length);
            self.current.fields[field as usize] = before;
        }
    }
}

fn signed(text: &[u8], widths: std::ops::RangeInclusive<usize>) -> Found {
    let sign = usize::from(matches!(text, [b'+' | b'-', ..]));
    let length = sign + Some(run(&text[sign..], u8::is_ascii_digit)).filter(|width| widths.contains(width))?;
    Some((length, str::from_utf8(&text[..length]).ok()?.parse().ok()?))
}

fn count(text: &[u8]) -> Found {
    let signs = run(text, |byte| b"+-".contains(byte));
    let start = signs + run(&text[signs..], |byte| b" \t".contains(byte));
    let width = Some(run(&text[start..text.len().min(start + 13)], u8::is_ascii_digit)).filter(|&width| width > 0)?;
    let value = value_of(&text[start..start + width])?;
    Some((start + width, text[..signs].iter().fold(value, |value, &sign| if sign == b'-' { -value } else { value })))
}

fn offset_length(text: &[u8]) -> Option<usize> {
    let start = if text.starts_with(b"GMT") { 3 } else { 0 };
    let [b'+' | b'-', rest @ ..] = &text[start..] else { return None };
    let mut matcher = Matcher::new(rest);
    ["H", "Hi", "H:i", "GIS", "G:I:S"].into_iter().for_each(|pattern| _ = matcher.improves(pattern));
    (matcher.best.length > 0).then_some(start + 1 + matcher.best.length)
}

fn name_length(text: &[u8]) -> Option<usize> {
    let open = usize::from(text.starts_with(b"("));
    let letters = run(&text[open..text.len().min(open + 6)], u8::is_ascii_alphabetic);
    let short = (letters > 0).then(|| open + letters + usize::from(text[open + letters..].starts_with(b")")))?;
    let [b'A'..=b'Z', b'a'..=b'z', rest @ ..] = text else { return Some(short) };
    let area = 2 + run(rest, u8::is_ascii_lowercase);
    let [b'_' | b'/' | b'-', b'A'..=b'Z' | b'a'..=b'z', ..] = text[area..] else { return Some(short) };
    Some(area + run(&text[area..], |byte| byte.is_ascii_alphabetic() || b"_/-".contains(byte)))
}

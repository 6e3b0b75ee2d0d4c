//! Reading a date by a format, as `createFromFormat` does.

use super::words::{self, full_year, micros_of, run, starts_with, value_of};
use super::{Note, Parsed};
use crate::civil::Civil;
use crate::relative::{Relative, Seek};
use crate::zone::Zone;

struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    parsed: Parsed,
    allows_more: bool,
    resets_rest: bool,
}

type Outcome<T> = Result<T, &'static str>;

pub(crate) fn parse(format: &[u8], text: &[u8]) -> Parsed {
    let mut reader = Reader { text, at: 0, parsed: Parsed::default(), allows_more: false, resets_rest: false };
    let mut letters = format.iter().copied();
    while let Some(letter) = letters.next() {
        let start = reader.at;
        if start == text.len() && !b"!|+".contains(&letter) {
            reader.fail(start, "Not enough data available to satisfy format");
            break;
        }
        let outcome = match letter {
            b'\\' => letters
                .next()
                .ok_or("Escaped character expected")
                .and_then(|byte| reader.expect(&[byte], "The escaped character could not be found")),
            _ => reader.read(letter),
        };
        if let Err(message) = outcome {
            reader.fail(start, message);
            if letter == b'z' {
                return reader.parsed;
            }
        }
    }
    let Reader { at, mut parsed, allows_more, resets_rest, .. } = reader;
    if at < text.len() {
        if allows_more { &mut parsed.notes.warnings } else { &mut parsed.notes.errors }.push(Note::at(
            text,
            at,
            "Trailing data",
        ));
    }
    if resets_rest {
        (parsed.year, parsed.month, parsed.day) =
            (parsed.year.or(Some(1970)), parsed.month.or(Some(1)), parsed.day.or(Some(1)));
    }
    let clock = [parsed.hour, parsed.minute, parsed.second, parsed.micro];
    if resets_rest || clock.iter().any(Option::is_some) {
        let [hour, minute, second, micro] = clock.map(Option::unwrap_or_default);
        parsed.set_clock(hour, minute, second, micro);
    }
    parsed.has_date = parsed.year.and(parsed.month).and(parsed.day).is_some();
    parsed.warn_of_overflow(at);
    parsed
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    fn fail(&mut self, at: usize, message: &'static str) {
        self.parsed.notes.errors.push(Note::at(self.text, at, message));
    }

    fn expect(&mut self, bytes: &[u8], complaint: &'static str) -> Outcome<()> {
        self.rest().first().filter(|byte| bytes.contains(byte)).map(|_| self.at += 1).ok_or(complaint)
    }

    /// Up to `most` digits. What comes before them is an error, but is skipped.
    fn digits(&mut self, least: usize, most: usize, complaint: &'static str) -> Outcome<&'a [u8]> {
        let skipped = run(self.rest(), |byte| !byte.is_ascii_digit());
        if skipped > 0 {
            self.fail(self.at, "Unexpected data found.");
        }
        let rest = &self.rest()[skipped..];
        let digits = &rest[..run(&rest[..rest.len().min(most)], u8::is_ascii_digit)];
        self.at += skipped + digits.len();
        if digits.len() < least { Err(complaint) } else { Ok(digits) }
    }

    fn number(&mut self, least: usize, most: usize, complaint: &'static str) -> Outcome<i64> {
        value_of(self.digits(least, most, complaint)?).ok_or("Number out of range")
    }

    fn signed(&mut self, most: usize) -> Outcome<i64> {
        let sign = if self.rest().starts_with(b"-") { -1 } else { 1 };
        self.at += usize::from(matches!(self.rest(), [b'+' | b'-', ..]));
        Ok(sign * self.number(1, most, "Found unexpected data")?)
    }

    /// A whole word that `find` knows.
    fn word(&mut self, find: impl Fn(&[u8]) -> words::Found, complaint: &'static str) -> Outcome<i64> {
        let word = &self.rest()[..run(self.rest(), u8::is_ascii_alphabetic)];
        self.at += word.len();
        find(word).filter(|(length, _)| *length == word.len()).map(|(_, meaning)| meaning).ok_or(complaint)
    }

    fn read(&mut self, letter: u8) -> Outcome<()> {
        let rest = self.rest();
        match letter {
            b'd' | b'j' => self.parsed.day = Some(self.number(1, 2, "A two digit day could not be found")?),
            b'D' | b'l' => {
                let weekday = Some(self.word(words::weekday, "A textual day could not be found")?);
                self.parsed.relative = Some(Relative { weekday, seek: Seek::FromToday, ..Relative::default() });
            }
            b'S' if [b"st", b"nd", b"rd", b"th"].iter().any(|suffix| starts_with(rest, *suffix)) => self.at += 2,
            b'S' => return Err("A two digit suffix could not be found"),
            b'z' => {
                let year = self.parsed.year.ok_or("A 'day of year' can only come after a year has been found")?;
                let day = self.number(1, 3, "A three digit day-of-year could not be found")? + 1;
                let date = Civil { year, day, ..Civil::at(0, 0) }.normalized();
                (self.parsed.year, self.parsed.month, self.parsed.day) =
                    (Some(date.year), Some(date.month), Some(date.day));
            }
            b'm' | b'n' => self.parsed.month = Some(self.number(1, 2, "A two digit month could not be found")?),
            b'M' | b'F' => {
                self.parsed.month = Some(self.word(
                    |word| words::month(word).or_else(|| words::roman_month(word)),
                    "A textual month could not be found",
                )?)
            }
            b'y' => self.parsed.year = Some(full_year(self.number(1, 2, "A two digit year could not be found")?)),
            b'Y' => self.parsed.year = Some(self.number(1, 4, "A four digit year could not be found")?),
            b'X' | b'x' => self.parsed.year = Some(self.signed(19)?),
            b'g' | b'h' | b'G' | b'H' => {
                self.parsed.hour = Some(self.number(1, 2, "A two digit hour could not be found")?);
                if letter.is_ascii_lowercase() && self.parsed.hour > Some(12) {
                    return Err("Hour cannot be higher than 12");
                }
            }
            b'a' | b'A' => {
                let hour = self.parsed.hour.ok_or("Meridian can only come after an hour has been found");
                let found = words::meridian(rest);
                self.at += found.map_or(rest.len(), |it| it.0);
                let (hour, (_, added)) = (hour?, found.ok_or("A meridian could not be found")?);
                self.parsed.hour = Some(added + if hour == 12 { 0 } else { hour });
            }
            b'i' => self.parsed.minute = Some(self.number(2, 2, "A two digit minute could not be found")?),
            b's' => self.parsed.second = Some(self.number(2, 2, "A two digit second could not be found")?),
            b'u' => {
                self.parsed.micro = Some(micros_of(self.digits(1, 6, "A six digit microsecond could not be found")?))
            }
            b'v' => {
                self.parsed.micro =
                    Some(micros_of(self.digits(1, 3, "A three digit millisecond could not be found")?))
            }
            b'U' => {
                let timestamp = self.signed(24)?;
                self.parsed.set_civil(Civil::at(timestamp, 0));
                (self.parsed.zone, self.parsed.zones) = (Some(Zone::Offset(0)), 1);
            }
            b'e' | b'O' | b'P' | b'p' | b'T' => {
                let (length, zone) = words::zone(rest);
                (self.at, self.parsed.zones) = (self.at + length, 1);
                self.parsed.zone = Some(zone.ok_or("The timezone could not be found in the database")?);
            }
            b' ' => self.at += super::pattern::spaces(rest),
            b'#' => self.expect(b";:/.,-()", "The separation symbol ([;:/.,-]) could not be found")?,
            b';' | b':' | b'/' | b'.' | b',' | b'-' | b'(' | b')' => {
                self.expect(&[letter], "The separation symbol could not be found")?
            }
            b'!' => {
                self.parsed.set_civil(Civil::at(0, 0));
                (self.parsed.micro, self.parsed.zone) = (Some(0), None);
            }
            b'|' => self.resets_rest = true,
            b'+' => self.allows_more = true,
            b'?' => self.at += 1,
            b'*' => self.at += 1 + run(&rest[1..], |byte| !byte.is_ascii_digit() && !b" \t.,:;/-".contains(byte)),
            _ => {
                self.at += 1;
                return (rest[0] == letter).then_some(()).ok_or("The format separator does not match");
            }
        }
        Ok(())
    }
}

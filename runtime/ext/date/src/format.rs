//! Dates and intervals as text.

use php2rs::{Str, StrBuf};

use crate::civil::{Civil, DAY, MONTHS, WEEKDAYS, is_leap, month_length};
use crate::moment::Moment;
use crate::relative::Interval;
use crate::zone::push_offset;

/// Writes at least `width` digits, after any sign.
pub(crate) fn push_padded(text: &mut StrBuf, number: i64, width: u32) {
    if width == 2 && (0..100).contains(&number) {
        return text.push(&[b'0' + (number / 10) as u8, b'0' + (number % 10) as u8]);
    } else if number < 0 {
        return write!(text, "-{:01$}", number.unsigned_abs(), width as usize);
    }
    text.push_repeated(b'0', width.saturating_sub(number.checked_ilog10().unwrap_or(0) + 1) as usize);
    text.push_int(number);
}

/// The number that a letter of `date` stands for, and its least width.
pub(crate) fn number(letter: u8, moment: &Moment, civil: Civil) -> Option<(i64, u32)> {
    Some(match letter {
        b'd' => (civil.day, 2),
        b'j' => (civil.day, 1),
        b'N' => (civil.iso_weekday(), 1),
        b'w' => (civil.weekday(), 1),
        b'z' => (civil.day_of_year(), 1),
        b'W' => (civil.iso_week().1, 2),
        b'o' => (civil.iso_week().0, 1),
        b'm' => (civil.month, 2),
        b'n' => (civil.month, 1),
        b't' => (month_length(civil.year, civil.month), 1),
        b'L' => (is_leap(civil.year).into(), 1),
        b'Y' => (civil.year, 4),
        b'y' => (civil.year % 100, 2),
        b'B' => ((moment.timestamp.rem_euclid(DAY) + 3600) * 10 / 864 % 1000, 3),
        b'g' => (civil.hour_of_12(), 1),
        b'G' => (civil.hour, 1),
        b'h' => (civil.hour_of_12(), 2),
        b'H' => (civil.hour, 2),
        b'i' => (civil.minute, 2),
        b's' => (civil.second, 2),
        b'u' => (moment.micro, 6),
        b'v' => (moment.micro / 1000, 3),
        b'I' => (moment.shift.is_dst.into(), 1),
        b'Z' => (moment.shift.offset.into(), 1),
        b'U' => (moment.timestamp, 1),
        _ => return None,
    })
}

impl Moment {
    pub(crate) fn format(&self, format: &[u8]) -> Str {
        let mut text = StrBuf::with_capacity(format.len() * 3);
        self.write(&mut text, format, self.civil());
        text.finish()
    }

    pub(crate) fn write(&self, text: &mut StrBuf, format: &[u8], civil: Civil) {
        let month = MONTHS[civil.month as usize - 1].as_bytes();
        let weekday = || WEEKDAYS[civil.weekday() as usize].as_bytes();
        let mut letters = format.iter().copied();
        while let Some(letter) = letters.next() {
            match letter {
                b'\\' => text.push_byte(letters.next().unwrap_or(0)),
                b'D' => text.push(&weekday()[..3]),
                b'l' => text.push(weekday()),
                b'M' => text.push(&month[..3]),
                b'F' => text.push(month),
                b'S' => text.push(match civil.day {
                    1 | 21 | 31 => b"st",
                    2 | 22 => b"nd",
                    3 | 23 => b"rd",
                    _ => b"th",
                }),
                b'X' | b'x' => {
                    if civil.year >= if letter == b'X' { 0 } else { 10_000 } {
                        text.push_byte(b'+');
                    }
                    push_padded(text, civil.year, 4);
                }
                b'a' => text.push(if civil.hour < 12 { b"am" } else { b"pm" }),
                b'A' => text.push(if civil.hour < 12 { b"AM" } else { b"PM" }),
                b'e' => text.push(&self.zone.name()),
                b'T' => text.push(&self.zone.abbreviation_at(self.timestamp)),
                b'p' if matches!(&*self.zone.abbreviation_at(self.timestamp), b"UTC" | b"Z" | b"GMT+0000") => {
                    text.push_byte(b'Z')
                }
                b'P' | b'p' => push_offset(text, self.shift.offset, ":"),
                b'O' => push_offset(text, self.shift.offset, ""),
                b'c' | b'r' => {
                    let (before, after): (&[u8], &[u8]) =
                        if letter == b'c' { (b"", b"-m-d\\TH:i:sP") } else { (b"D, d M ", b" H:i:s O") };
                    self.write(text, before, civil);
                    // Here the sign counts toward the width.
                    push_padded(text, civil.year, 4 - u32::from(civil.year < 0));
                    self.write(text, after, civil);
                }
                _ => match number(letter, self, civil) {
                    Some((number, width)) => push_padded(text, number, width),
                    None => text.push_byte(letter),
                },
            }
        }
    }

    /// As C's `strftime` does in the C locale.
    pub(crate) fn write_like_c(&self, text: &mut StrBuf, format: &[u8]) {
        const SAME: [(u8, &str); 26] = [
            (b'a', "D"),
            (b'A', "l"),
            (b'b', "M"),
            (b'h', "M"),
            (b'B', "F"),
            (b'd', "d"),
            (b'D', "m/d/y"),
            (b'x', "m/d/y"),
            (b'F', "Y-m-d"),
            (b'H', "H"),
            (b'I', "h"),
            (b'm', "m"),
            (b'M', "i"),
            (b'n', "\n"),
            (b't', "\t"),
            (b'p', "A"),
            (b'P', "a"),
            (b'r', "h:i:s A"),
            (b'R', "H:i"),
            (b'S', "s"),
            (b'T', "H:i:s"),
            (b'X', "H:i:s"),
            (b'y', "y"),
            (b'z', "O"),
            (b'Z', "T"),
            (b'%', "%"),
        ];
        let (civil, mut rest) = (self.civil(), format);
        while let [first, after @ ..] = rest {
            let flags = after.iter().take_while(|flag| b"-_0^EO".contains(flag)).count();
            let (b'%', Some(&letter)) = (first, after.get(flags)) else {
                text.push_byte(*first);
                rest = after;
                continue;
            };
            let (whole, start) = (&rest[..flags + 2], text.len());
            rest = &rest[whole.len()..];
            match letter {
                b'c' => self.write_like_c(text, b"%a %b %e %T %Y"),
                b'C' => write!(text, "{:02}", civil.year.div_euclid(100)),
                b'e' => write!(text, "{:2}", civil.day),
                b'g' => write!(text, "{:02}", civil.iso_week().0.rem_euclid(100)),
                b'G' => text.push_int(civil.iso_week().0),
                b'j' => write!(text, "{:03}", civil.day_of_year() + 1),
                b'k' => write!(text, "{:2}", civil.hour),
                b'l' => write!(text, "{:2}", civil.hour_of_12()),
                b's' => text.push_int(self.timestamp),
                b'u' => text.push_int(civil.iso_weekday()),
                b'w' => text.push_int(civil.weekday()),
                b'U' => write!(text, "{:02}", (civil.day_of_year() + 7 - civil.weekday()) / 7),
                b'V' => write!(text, "{:02}", civil.iso_week().1),
                b'W' => write!(text, "{:02}", (civil.day_of_year() + 8 - civil.iso_weekday()) / 7),
                b'Y' => text.push_int(civil.year),
                _ => match SAME.iter().find(|(known, _)| *known == letter) {
                    Some((_, format)) => self.write(text, format.as_bytes(), civil),
                    None => text.push(whole),
                },
            }
            let field = &mut text[start..];
            let padding = field[..field.len() - 1].iter().take_while(|byte| b"0 ".contains(byte)).count();
            match after[0] {
                b'^' => field.make_ascii_uppercase(),
                b'_' => field[..padding].fill(b' '),
                b'0' => field[..padding].fill(b'0'),
                b'-' => {
                    field.rotate_left(padding);
                    text.truncate(text.len() - padding);
                }
                _ => {}
            }
        }
    }
}

impl Interval {
    pub(crate) fn format(&self, format: &[u8]) -> Str {
        let (mut text, mut letters, span) = (StrBuf::with_capacity(format.len()), format.iter().copied(), &self.span);
        while let Some(byte) = letters.next() {
            if byte != b'%' {
                text.push_byte(byte);
                continue;
            }
            let Some(letter) = letters.next() else { break };
            let amounts = [span.years, span.months, span.days, span.hours, span.minutes, span.seconds, span.micros];
            match (letter, b"ymdhisf".iter().position(|&it| it == letter.to_ascii_lowercase())) {
                (b'F', _) => write!(text, "{:06}", span.micros),
                (b'A'..=b'Z', Some(at)) => write!(text, "{:02}", amounts[at]),
                (_, Some(at)) => text.push_int(amounts[at]),
                (b'a', _) => match self.total_days {
                    Some(days) => text.push_int(days),
                    None => text.push(b"(unknown)"),
                },
                (b'r' | b'R', _) if self.is_inverted => text.push_byte(b'-'),
                (b'r', _) => {}
                (b'R', _) => text.push_byte(b'+'),
                (b'%', _) => text.push_byte(b'%'),
                _ => text.push(&[b'%', letter]),
            }
        }
        text.finish()
    }
}

//! The grammar of `strtotime`: <https://www.php.net/manual/en/datetime.formats.php>.

use std::rc::Rc;

use php2rs::recent::Recent;
use php2rs::request_local;

use super::pattern::{Field, Matcher, Reading, spaces};
use super::words::{self, unit};
use super::{Note, Parsed};
use crate::civil::{Civil, iso_day};
use crate::relative::{Edge, Relative, Seek};

#[derive(Clone, Copy)]
enum Meaning {
    Now,
    /// Midnight, some days from now.
    Day(i64),
    Noon,
    Timestamp,
    MonthEdge(Edge),
    /// Some minutes from an hour.
    Quarter(i64),
    WeekdayOfMonth,
    /// Whichever of a date, a time and a zone were read.
    Fields,
    /// A time, or after one a year.
    FourDigits,
    /// A date whose missing day or month is the first.
    StartOf,
    IsoWeek,
    Year,
    Ago,
    Weekday,
    Week,
    Ordinal,
    Count,
}

use Meaning::*;

/// The longest reading wins, and among equals the earliest rule.
#[rustfmt::skip]
const AFTER_DIGIT: &[(&str, Meaning)] = &[
    ("h([:.]I)~A", Fields), ("h[:.]i[:.]S~A", Fields), ("h:I:S[:.]vA", Fields),
    ("H[:.]i([:.]s)", Fields), ("H[:.]i[:.]s.v", Fields), ("GI", FourDigits), ("GIS", Fields),
    ("m/d(/y)", Fields), ("Y/M/D/", Fields), ("Y/m/d", Fields), ("Y-m", StartOf), ("y-m-d", Fields),
    ("d[ \t.-]*F[ .-]*y", Fields), ("d[.\t-]m[.-]Y", Fields), ("d[.\t]m.u", Fields), ("Y[ .\t-]*F", StartOf),
    ("d[ .\t-]*F", Fields), ("YMD", Fields), ("YMD't'H(:)I(:)S", Fields), ("Y-m-d't'H:i:s(.v)", Fields),
    ("Y:M:D G:I:S", Fields), ("Y([.-])z", StartOf), ("y-b-D", Fields), ("Y(-)Ww", IsoWeek), ("Y(-)Ww(-)n", IsoWeek),
    ("d/b/Y:G:I:S_o", Fields), ("Y", Year), ("N~U", Count),
];

#[rustfmt::skip]
const AFTER_LETTER: &[(&str, Meaning)] = &[
    ("'now'", Now), ("'yesterday'", Day(-1)), ("'today'", Day(0)), ("'midnight'", Day(0)), ("'tomorrow'", Day(1)),
    ("'noon'", Noon), ("'first day of'", MonthEdge(Edge::First)), ("'last day of'", MonthEdge(Edge::Last)),
    ("'back of 'H(~A)", Quarter(15)), ("'front of 'H(~A)", Quarter(-15)), ("R_l_'of'", WeekdayOfMonth),
    ("'t'H", Fields), ("'t'H[:.]i([:.]s)", Fields), ("'t'H[:.]i[:.]s.v", Fields), ("'t'GI", FourDigits),
    ("'t'GIS", Fields), ("F[ .\t-]*Y", StartOf), ("F[ .\t-]*d[,.stndrh\t ]+(y)", Fields), ("F[ .\t-]*d$", Fields),
    ("b-D-y", Fields), ("'ago'", Ago), ("l", Weekday), ("'weekday'('s')", Weekday), ("r_'week'", Week),
    ("R_U", Ordinal), ("f", Fields), ("o", Fields), ("e", Fields),
    ("F[ .\t-]*d[,.stndrh\t ]+h[:.]I([:.]S)~A", Fields), ("F[ .\t-]*d[,.stndrh\t ]+H[:.]i([:.]s)", Fields),
];

const AFTER_OTHER: &[(&str, Meaning)] =
    &[("@K(.)(v)", Timestamp), ("X-M-D", Fields), ("o", Fields), ("e", Fields), ("N~U", Count)];

request_local! {
    static MODIFIERS: Recent<Rc<Parsed>>;
}

/// [`parse`] for the text of `modify`, which a program repeats.
pub(crate) fn parse_modifier(text: &[u8]) -> Parsed {
    Parsed::clone(&MODIFIERS.with(|recent| recent.get(&text.into(), |text| parse(text).into())))
}

pub(crate) fn parse(text: &[u8]) -> Parsed {
    let mut parsed = Parsed::default();
    if text.is_empty() {
        parsed.notes.errors.push(Note::at(text, 0, "Empty string"));
    }
    let (text, mut at) = (text.trim_ascii(), 0);
    while let rest @ [first, ..] = &text[at..] {
        let rules = match first {
            b' ' | b'\t' | b'\n' | b',' | b'.' | 0 => &[],
            b'0'..=b'9' => AFTER_DIGIT,
            b'A'..=b'Z' | b'a'..=b'z' => AFTER_LETTER,
            _ => AFTER_OTHER,
        };
        let mut matcher = Matcher::new(rest);
        let mut meaning = None;
        for &(pattern, candidate) in rules {
            if matcher.improves(pattern) {
                meaning = Some(candidate);
                if matcher.best.length == rest.len() {
                    break;
                }
            }
        }
        let (token, note) = (&rest[..matcher.best.length], |message| Note::at(text, at, message));
        let outcome = match meaning {
            Some(meaning) => parsed.take(meaning, &matcher.best, token),
            None if rules.is_empty() || spaces(rest) > 0 => Ok(()),
            None => Err("Unexpected character"),
        };
        match outcome {
            Err(message @ SECOND_ZONE) if parsed.zones == 2 => parsed.notes.warnings.push(note(message)),
            Err(message) => parsed.notes.errors.push(note(message)),
            Ok(()) => {}
        }
        at += token.len().max(spaces(rest)).max(1);
    }
    parsed.warn_of_overflow(text.len() + 1);
    parsed.is_date_only = parsed.has_date && parsed.times == 0;
    parsed
}

const SECOND_ZONE: &str = "Double timezone specification";

type Outcome = Result<(), &'static str>;

impl Parsed {
    fn take(&mut self, meaning: Meaning, reading: &Reading, token: &[u8]) -> Outcome {
        let (amount, unit) = (reading[Field::Amount].unwrap_or(0), reading[Field::Unit].unwrap_or(1));
        let hour = reading[Field::Hour].map(|hour| reading[Field::Meridian].map_or(hour, |added| hour % 12 + added));
        match meaning {
            Now => {}
            Day(days) => {
                self.reset_time();
                if days != 0 {
                    self.moves().days = days;
                }
            }
            Noon | Quarter(_) => {
                let minutes = if let Quarter(minutes) = meaning { minutes } else { 0 };
                self.set_clock(hour.unwrap_or(12) + minutes.div_euclid(60), minutes.rem_euclid(60), 0, 0);
                self.times = 1;
            }
            Timestamp => {
                self.reset_time();
                self.set_civil(Civil::at(0, 0));
                (self.has_date, self.is_timestamp) = (false, true);
                self.set_zone(b"+0")?;
                self.add(amount, unit::SECOND);
                self.add(reading[Field::Micro].unwrap_or(0) * if token[1] == b'-' { -1 } else { 1 }, unit::MICROSECOND);
            }
            MonthEdge(edge) => self.moves().land_on = Some(edge),
            WeekdayOfMonth => {
                self.reset_time();
                self.add(amount, unit);
                self.moves().count_from = Some(if amount > 0 { Edge::First } else { Edge::Last });
            }
            FourDigits if self.times == 1 => {
                (self.year, self.times) = (hour.zip(reading[Field::Minute]).map(|(high, low)| high * 100 + low), 2)
            }
            Fields | FourDigits | StartOf | IsoWeek => {
                if let Some(hour) = hour {
                    if self.times > 0 {
                        return Err("Double time specification");
                    }
                    let ([minute, second, micro], before) =
                        ([Field::Minute, Field::Second, Field::Micro].map(|it| reading[it].unwrap_or(0)), self.micro);
                    self.set_clock(hour, minute, second, micro);
                    self.micro = if matches!(meaning, FourDigits) { before } else { self.micro };
                    self.times = 1;
                }
                if reading[Field::Year].or(reading[Field::Month]).is_some() {
                    if std::mem::replace(&mut self.has_date, true) {
                        return Err("Double date specification");
                    }
                    let first = matches!(meaning, StartOf | IsoWeek).then_some(1);
                    self.year = reading[Field::Year].or(self.year);
                    self.month = reading[Field::Month].or(first);
                    self.day = reading[Field::Day].or(first).or(self.day);
                }
                if let (IsoWeek, Some(year), Some(day)) = (meaning, self.year, self.day) {
                    self.day = Some(1);
                    self.moves().days = iso_day(year, amount, day) - 1;
                }
                if let Some(start) = reading[Field::Zone] {
                    self.set_zone(&token[start as usize..])?;
                }
            }
            Year => self.year = reading[Field::Year],
            Ago => {
                if let Some(relative) = &mut self.relative {
                    *relative = relative.times(-1);
                    relative.weekday = relative.weekday.map(|day| if day == 0 { -7 } else { -day });
                    relative.workdays = relative.workdays.map(i64::wrapping_neg);
                }
            }
            Weekday => {
                self.reset_time();
                let relative = self.moves();
                relative.weekday = Some(unit);
                if relative.seek != Seek::ThisWeek {
                    relative.seek = Seek::FromToday;
                }
            }
            Week => {
                self.add(amount, unit::WEEK);
                self.moves().seek = Seek::ThisWeek;
                self.moves().weekday.get_or_insert(1);
            }
            Ordinal => {
                self.add(amount, unit);
                if unit < unit::YEAR || unit == unit::WORKDAY {
                    self.reset_time();
                }
                if unit < unit::YEAR && amount != 0 {
                    self.moves().seek = Seek::AfterToday;
                }
            }
            Count => self.add(amount, unit),
        }
        Ok(())
    }

    fn moves(&mut self) -> &mut Relative {
        self.relative.get_or_insert_default()
    }

    fn reset_time(&mut self) {
        self.set_clock(0, 0, 0, 0);
        self.times = 0;
    }

    fn set_zone(&mut self, text: &[u8]) -> Outcome {
        self.zones += 1;
        if self.zones > 1 {
            return Err(SECOND_ZONE);
        }
        self.zone = Some(words::zone(text).1.ok_or("The timezone could not be found in the database")?);
        Ok(())
    }

    fn add(&mut self, amount: i64, unit: i64) {
        let relative = self.moves();
        let (unit, amount) = match unit {
            unit::WORKDAY => return relative.workdays = Some(amount),
            unit::MILLISECOND => (unit::MICROSECOND, amount * 1000),
            unit::WEEK => (unit::DAY, amount * 7),
            unit::FORTNIGHT => (unit::DAY, amount * 14),
            unit::YEAR.. => (unit, amount),
            weekday => {
                (relative.weekday, relative.seek) = (Some(weekday), Seek::FromToday);
                (unit::DAY, (amount - i64::from(amount > 0)) * 7)
            }
        };
        if let Some(sum) = relative.amounts().into_iter().nth((unit - unit::YEAR) as usize) {
            *sum = sum.wrapping_add(amount);
        }
    }
}

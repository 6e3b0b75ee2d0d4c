//! ISO 8601 durations and repeating intervals.

use super::pattern::{Field, Matcher};
use super::words::{run, value_of};
use crate::civil::Civil;
use crate::moment::Moment;
use crate::relative::{Interval, Relative};
use crate::zone::Zone;

#[derive(Default)]
pub(crate) struct Parts {
    pub(crate) start: Option<Moment>,
    pub(crate) end: Option<Moment>,
    pub(crate) interval: Option<Interval>,
    pub(crate) recurrences: Option<i64>,
}

pub(crate) fn parse(text: &[u8]) -> Option<Parts> {
    let mut parts = Parts::default();
    for part in Some(text.trim_ascii()).filter(|text| !text.is_empty())?.split(|byte| b"/ ".contains(byte)) {
        match part {
            [] => {}
            [b'R', digits @ ..] if digits.iter().all(u8::is_ascii_digit) => parts.recurrences = Some(value_of(digits)?),
            [b'P', rest @ ..] => parts.interval = Some(Interval { span: duration(rest)?, ..Interval::default() }),
            _ => {
                let moment = Moment::of_civil(fields(part, "Y(-)M(-)DTG(:)I(:)SZ")?, 0, Zone::Offset(0));
                *if parts.start.is_none() { &mut parts.start } else { &mut parts.end } = Some(moment);
            }
        }
    }
    Some(parts)
}

fn fields(text: &[u8], pattern: &str) -> Option<Civil> {
    let mut matcher = Matcher::new(text);
    let it = (matcher.improves(pattern) && matcher.best.length == text.len()).then_some(matcher.best)?;
    Some(Civil {
        year: it[Field::Year]?,
        month: it[Field::Month]?,
        day: it[Field::Day]?,
        hour: it[Field::Hour]?,
        minute: it[Field::Minute]?,
        second: it[Field::Second]?,
    })
}

fn duration(mut text: &[u8]) -> Option<Relative> {
    let mut span = Relative::default();
    if let Some(it) = fields(text, "Y-M-DTG:I:S") {
        span.amounts()
            .into_iter()
            .zip([it.year, it.month, it.day, it.hour, it.minute, it.second])
            .for_each(|(amount, value)| *amount = value);
        return Some(span);
    }
    // Each unit may come once, in this order.
    let mut units: &[u8] = b"YMWD";
    let mut is_clock = false;
    loop {
        if let ([b'T', rest @ ..], false) = (text, is_clock) {
            (text, units, is_clock) = (rest, b"HMS", true);
        }
        let width = Some(run(text, u8::is_ascii_digit)).filter(|width| (1..=12).contains(width))?;
        let (amount, unit) = (value_of(&text[..width])?, *text.get(width)?);
        units = &units[units.iter().position(|&it| it == unit)? + 1..];
        match unit {
            b'Y' => span.years = amount,
            b'M' if is_clock => span.minutes = amount,
            b'M' => span.months = amount,
            b'W' => span.days += amount * 7,
            b'D' => span.days += amount,
            b'H' => span.hours = amount,
            _ => span.seconds = amount,
        }
        text = &text[width + 1..];
        if text.is_empty() {
            return Some(span);
        }
    }
}

//! What reading a date gives, and how that becomes a moment.

pub(crate) mod by_format;
pub(crate) mod free;
pub(crate) mod iso;
mod pattern;
pub(crate) mod words;

use php2rs::{Array, Str, Value, literal};

use crate::civil::{Civil, is_valid_date};
use crate::moment::Moment;
use crate::relative::{Edge, Relative};
use crate::zone::Zone;

#[derive(Clone, Copy)]
pub(crate) struct Note {
    pub(crate) position: usize,
    pub(crate) byte: u8,
    pub(crate) message: &'static str,
}

#[derive(Clone, Default)]
pub(crate) struct Notes {
    pub(crate) warnings: Vec<Note>,
    pub(crate) errors: Vec<Note>,
}

#[derive(Clone, Default)]
pub(crate) struct Parsed {
    pub(crate) year: Option<i64>,
    pub(crate) month: Option<i64>,
    pub(crate) day: Option<i64>,
    pub(crate) hour: Option<i64>,
    pub(crate) minute: Option<i64>,
    pub(crate) second: Option<i64>,
    pub(crate) micro: Option<i64>,
    pub(crate) zone: Option<Zone>,
    pub(crate) relative: Option<Relative>,
    pub(crate) has_date: bool,
    /// How many times of day, and zones, were met.
    pub(crate) times: u32,
    pub(crate) zones: u32,
    is_timestamp: bool,
    /// A new date then starts at midnight.
    is_date_only: bool,
    pub(crate) notes: Notes,
}

impl Note {
    fn at(text: &[u8], position: usize, message: &'static str) -> Self {
        Self { position, byte: text.get(position).copied().unwrap_or(0), message }
    }

    /// `at position 3 (x)`.
    pub(crate) fn place(self) -> Str {
        php2rs::text!(
            "at position {} ({})",
            self.position,
            php2rs::Text(&[if self.byte == 0 { b' ' } else { self.byte }])
        )
    }
}

impl Notes {
    pub(crate) fn add_to(&self, report: &mut Array) {
        for (count, list, notes) in [
            (literal!("warning_count"), literal!("warnings"), &self.warnings),
            (literal!("error_count"), literal!("errors"), &self.errors),
        ] {
            let mut messages = Array::new();
            notes.iter().for_each(|note| messages.insert(note.position as i64, note.message));
            report.insert_new(count, notes.len());
            report.insert_new(list, messages);
        }
    }
}

impl Parsed {
    fn set_clock(&mut self, hour: i64, minute: i64, second: i64, micro: i64) {
        (self.hour, self.minute, self.second, self.micro) = (Some(hour), Some(minute), Some(second), Some(micro));
    }

    fn set_civil(&mut self, civil: Civil) {
        (self.year, self.month, self.day) = (Some(civil.year), Some(civil.month), Some(civil.day));
        (self.hour, self.minute, self.second) = (Some(civil.hour), Some(civil.minute), Some(civil.second));
    }

    fn warn_of_overflow(&mut self, position: usize) {
        let mut warn = |message| self.notes.warnings.push(Note::at(b"", position, message));
        if self.hour > Some(23) || self.minute > Some(59) || self.second > Some(59) {
            warn("The parsed time was invalid");
        }
        if self.has_date && !is_valid_date(self.year.unwrap_or(2000), self.month.unwrap_or(0), self.day.unwrap_or(0)) {
            warn("The parsed date was invalid");
        }
    }

    /// The fields of `base`, with those that were read in their place, and then moved.
    fn over(&self, base: Civil, micro: i64) -> (Civil, i64) {
        let civil = Civil {
            year: self.year.unwrap_or(base.year),
            month: self.month.unwrap_or(base.month),
            day: self.day.unwrap_or(base.day),
            hour: self.hour.unwrap_or(base.hour),
            minute: self.minute.unwrap_or(base.minute),
            second: self.second.unwrap_or(base.second),
        };
        let micro = self.micro.unwrap_or(micro);
        self.relative.map_or((civil, micro), |relative| (relative.apply(civil), micro.wrapping_add(relative.micros)))
    }

    /// The moment that this means at `now`.
    pub(crate) fn resolve(&self, now: &Moment) -> Moment {
        let is_bare =
            [self.year, self.month, self.day, self.hour, self.minute, self.second].iter().all(Option::is_none);
        let base = if self.is_date_only { Civil { hour: 0, minute: 0, second: 0, ..now.civil() } } else { now.civil() };
        let (civil, micro) = self.over(base, if is_bare { now.micro } else { 0 });
        match &self.zone {
            None if is_bare => now.with_civil(civil, micro),
            zone => Moment::of_civil(civil, micro, zone.as_ref().unwrap_or(&now.zone).clone()),
        }
    }

    pub(crate) fn modify(&self, moment: &Moment) -> Moment {
        let (civil, micro) = self.over(moment.civil(), moment.micro);
        if self.is_timestamp {
            Moment::of_civil(civil, micro, Zone::Offset(0))
        } else {
            moment.with_civil(civil, micro)
        }
    }

    /// What `date_parse` gives.
    pub(crate) fn report(&self) -> Array {
        let field = |field: Option<i64>| field.map_or(Value::FALSE, Value::from);
        let names = [
            literal!("year"),
            literal!("month"),
            literal!("day"),
            literal!("hour"),
            literal!("minute"),
            literal!("second"),
        ];
        let record = |values: [Value; 6]| {
            let mut record = Array::new();
            names.into_iter().zip(values).for_each(|(name, value)| record.insert_new(name, value));
            record
        };
        let mut report = record([self.year, self.month, self.day, self.hour, self.minute, self.second].map(field));
        report.insert_new(literal!("fraction"), self.micro.map_or(Value::FALSE, |micro| (micro as f64 / 1e6).into()));
        self.notes.add_to(&mut report);
        report.insert_new(literal!("is_localtime"), self.zones > 0);
        if self.zones > 0 {
            report.insert_new(literal!("zone_type"), self.zone.as_ref().map_or(0, Zone::kind));
        }
        if let Some(zone) = &self.zone {
            if zone.kind() != 3 {
                let shift = zone.shift_at(0);
                report.insert_new(literal!("zone"), i64::from(shift.offset) - 3600 * i64::from(shift.is_dst));
                report.insert_new(literal!("is_dst"), shift.is_dst);
            }
            if zone.kind() == 2 || zone.name() == *"UTC" {
                report.insert_new(literal!("tz_abbr"), zone.name());
            }
            if zone.kind() == 3 {
                report.insert_new(literal!("tz_id"), zone.name());
            }
        }
        if let Some(it) = self.relative {
            let mut relative =
                record([it.years, it.months, it.days, it.hours, it.minutes, it.seconds].map(Value::from));
            it.weekday.into_iter().for_each(|day| relative.insert_new(literal!("weekday"), day));
            it.workdays.into_iter().for_each(|count| relative.insert_new(literal!("weekdays"), count));
            if let Some(edge) = it.land_on {
                relative.insert_new(
                    if edge == Edge::First { literal!("first_day_of_month") } else { literal!("last_day_of_month") },
                    true,
                );
            }
            report.insert_new(literal!("relative"), relative);
        }
        report
    }
}

//! An instant in a time zone, and its arithmetic.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::civil::{Civil, DAY, MICROS, clock_seconds, month_length};
use crate::relative::{Interval, Relative};
use crate::zone::{Shift, Zone};

#[derive(Clone)]
pub(crate) struct Moment {
    pub(crate) timestamp: i64,
    /// From 0 to 999,999.
    pub(crate) micro: i64,
    pub(crate) zone: Zone,
    pub(crate) shift: Shift,
}

impl Moment {
    pub(crate) fn new(timestamp: i64, micro: i64, zone: Zone) -> Self {
        let timestamp = timestamp.wrapping_add(micro.div_euclid(MICROS));
        Self { timestamp, micro: micro.rem_euclid(MICROS), shift: zone.shift_at(timestamp), zone }
    }

    pub(crate) fn now(zone: Zone) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self::new(now.as_secs() as i64, now.subsec_micros().into(), zone)
    }

    /// `timestamp`, or else this second.
    pub(crate) fn or_now(timestamp: Option<i64>, zone: Zone) -> Self {
        match timestamp {
            Some(timestamp) => Self::new(timestamp, 0, zone),
            None => Self { micro: 0, ..Self::now(zone) },
        }
    }

    pub(crate) fn of_civil(civil: Civil, micro: i64, zone: Zone) -> Self {
        Self::new(zone.timestamp_of(civil.seconds(), None), micro, zone)
    }

    pub(crate) fn civil(&self) -> Civil {
        Civil::at(self.timestamp, self.shift.offset)
    }

    pub(crate) fn instant(&self) -> (i64, i64) {
        (self.timestamp, self.micro)
    }

    /// Sets the clock. In an hour that repeats, it stays on this side of the change.
    pub(crate) fn with_civil(&self, civil: Civil, micro: i64) -> Self {
        Self::new(self.zone.timestamp_of(civil.seconds(), Some(self.shift.offset)), micro, self.zone.clone())
    }

    /// Adds `interval`, or with a `sign` of -1 subtracts it.
    pub(crate) fn plus(&self, interval: &Interval, sign: i64) -> Self {
        let is_plain = !interval.span.has_anchor();
        let span = interval.span.times(if interval.is_inverted && is_plain { -sign } else { sign });
        if interval.text.is_some() || !is_plain {
            return self.with_civil(span.apply(self.civil()), self.micro.wrapping_add(span.micros));
        }
        // Days are counted on the calendar, and hours as they pass.
        let date = Relative { hours: 0, minutes: 0, seconds: 0, ..span };
        let has_date = (span.years, span.months, span.days) != (0, 0, 0);
        let start = if has_date { self.with_civil(date.apply(self.civil()), 0).timestamp } else { self.timestamp };
        let elapsed = clock_seconds(span.hours, span.minutes, span.seconds);
        Self::new(start.wrapping_add(elapsed), self.micro.wrapping_add(span.micros), self.zone.clone())
    }

    pub(crate) fn until(&self, other: &Self) -> Interval {
        let is_inverted = other.instant() < self.instant();
        let (early, late) = if is_inverted { (other, self) } else { (self, other) };
        let (from, to) = (early.civil(), late.civil());
        let is_same_region =
            matches!((&early.zone, &late.zone), (Zone::Region(one), Zone::Region(two)) if one.name == two.name);
        let change = i64::from(late.shift.offset - early.shift.offset);
        let borrow = i64::from(late.micro < early.micro);
        let clock = clock_seconds(to.hour - from.hour, to.minute - from.minute, to.second - from.second)
            - borrow
            - if is_same_region { 0 } else { change };
        let mut total = to.day_number() - from.day_number() + clock.div_euclid(DAY);
        let mut months = (to.year - from.year) * 12 + to.month - from.month;
        let (mut days, mut clock) = (to.day - from.day + clock.div_euclid(DAY), clock.rem_euclid(DAY));
        // Going forward borrows the days of the months before the end, and going back those from the start on.
        let mut lender = if is_inverted { from.year * 12 + from.month - 1 } else { to.year * 12 + to.month - 2 };
        while days < 0 && months > 0 {
            days += month_length(lender.div_euclid(12), lender.rem_euclid(12) + 1);
            (months, lender) = (months - 1, lender + if is_inverted { 1 } else { -1 });
        }
        if is_same_region && change != 0 {
            let is_repeated = late.zone.timestamp_of(to.seconds(), Some(early.shift.offset)) != late.timestamp;
            let last_day =
                late.zone.shift_at(late.zone.timestamp_of(to.seconds().wrapping_sub(clock), Some(late.shift.offset)));
            if total <= 0 {
                (total, months, days, clock) = (0, 0, 0, late.timestamp - early.timestamp - borrow);
            } else if !is_repeated {
                clock -= i64::from(late.shift.offset - last_day.offset);
            }
        }
        // A day that ends in the first run of a repeated hour is not over yet.
        if is_same_region
            && total == 1
            && clock == 0
            && late.shift.is_dst
            && late.zone.timestamp_of(to.seconds(), Some(late.shift.offset - 3600)) > late.timestamp
        {
            (months, days, clock) = (0, 0, DAY);
        }
        let span = Relative {
            years: months / 12,
            months: months % 12,
            days,
            hours: clock / 3600,
            minutes: clock / 60 % 60,
            seconds: clock % 60,
            micros: (late.micro - early.micro).rem_euclid(MICROS),
            ..Relative::default()
        };
        Interval { span, is_inverted, total_days: Some(total), text: None }
    }
}

//! Movements on the calendar, such as `+1 month` or `last friday of`.

use php2rs::Str;

use crate::civil::{Civil, weekday};

#[derive(Clone, Copy, Default)]
pub(crate) struct Relative {
    pub(crate) years: i64,
    pub(crate) months: i64,
    pub(crate) days: i64,
    pub(crate) hours: i64,
    pub(crate) minutes: i64,
    pub(crate) seconds: i64,
    pub(crate) micros: i64,
    /// From 0 for Sunday. `ago` makes it negative, with -7 for Sunday.
    pub(crate) weekday: Option<i64>,
    pub(crate) seek: Seek,
    /// Days from Monday to Friday.
    pub(crate) workdays: Option<i64>,
    /// The end of the month that the weekday is counted from.
    pub(crate) count_from: Option<Edge>,
    /// The end of the month to land on.
    pub(crate) land_on: Option<Edge>,
}

/// Which day a weekday's name means.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Seek {
    #[default]
    AfterToday,
    FromToday,
    /// In the week from Monday to Sunday.
    ThisWeek,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Edge {
    First,
    Last,
}

/// The state of a `DateInterval`.
#[derive(Clone, Default)]
pub(crate) struct Interval {
    pub(crate) span: Relative,
    pub(crate) is_inverted: bool,
    /// Known for the difference of two dates.
    pub(crate) total_days: Option<i64>,
    /// The phrase that it was made from.
    pub(crate) text: Option<Str>,
}

impl Relative {
    /// Whether it names days, and so has no plain opposite.
    pub(crate) fn has_anchor(&self) -> bool {
        self.weekday.is_some() || self.workdays.is_some()
    }

    pub(crate) fn amounts(&mut self) -> [&mut i64; 7] {
        [
            &mut self.years,
            &mut self.months,
            &mut self.days,
            &mut self.hours,
            &mut self.minutes,
            &mut self.seconds,
            &mut self.micros,
        ]
    }

    pub(crate) fn times(mut self, factor: i64) -> Self {
        self.amounts().into_iter().for_each(|amount| *amount = amount.wrapping_mul(factor));
        self
    }

    /// Moves `civil`, by all but the microseconds.
    pub(crate) fn apply(&self, mut civil: Civil) -> Civil {
        let mut months = self.months;
        if let Some(edge) = self.count_from {
            civil.day = 1;
            civil.month =
                civil.month.wrapping_add(std::mem::take(&mut months)).wrapping_add((edge == Edge::Last).into());
        }
        match self.land_on {
            // The weekday is sought from the last day, so it may carry into the next month.
            Some(Edge::Last) if self.weekday.is_some() => (civil.month, civil.day) = (civil.month.wrapping_add(1), 0),
            Some(_) => civil.day = 1,
            None => {}
        }
        if let Some(wanted) = self.weekday {
            civil = civil.normalized();
            civil.day += self.days_to(wanted, civil.weekday());
        }
        if self.weekday.is_some() || civil.day > 28 || civil.day < 1 || civil.hour > 23 {
            civil = civil.normalized();
        }
        civil = Civil {
            year: civil.year.wrapping_add(self.years),
            month: civil.month.wrapping_add(months),
            day: civil.day.wrapping_add(self.days),
            hour: civil.hour.wrapping_add(self.hours),
            minute: civil.minute.wrapping_add(self.minutes),
            second: civil.second.wrapping_add(self.seconds),
        };
        match self.land_on {
            Some(Edge::First) => civil.day = 1,
            Some(Edge::Last) => (civil.month, civil.day) = (civil.month.wrapping_add(1), 0),
            None => {}
        }
        if let Some(count) = self.workdays {
            civil = civil.normalized();
            civil.day = civil.day.wrapping_add(days_for_workdays(weekday(civil.day_number()), count));
        }
        civil
    }

    fn days_to(&self, wanted: i64, today: i64) -> i64 {
        let ahead = (wanted - today).rem_euclid(7);
        match self.seek {
            Seek::ThisWeek => (wanted + 6).rem_euclid(7) - (today + 6) % 7,
            _ if wanted < 0 => -wanted - today - 7,
            Seek::AfterToday if ahead == 0 && self.days >= 0 => 7,
            _ => ahead,
        }
    }
}

fn days_for_workdays(today: i64, count: i64) -> i64 {
    let from_monday = (today + 6) % 7;
    // From a weekend, counting forward starts at Friday, and otherwise at the coming Monday.
    let start = from_monday.min(if count > 0 { 4 } else { 5 });
    let end = start.wrapping_add(count);
    end.div_euclid(5).wrapping_mul(7).wrapping_add(end.rem_euclid(5) - from_monday)
}

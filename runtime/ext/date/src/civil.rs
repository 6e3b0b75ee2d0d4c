//! The proleptic Gregorian calendar, over all of PHP's 64-bit range. Sums beyond it wrap.

pub(crate) const DAY: i64 = 86_400;
pub(crate) const MICROS: i64 = 1_000_000;
pub(crate) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub(crate) const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// What a calendar and a clock show. A field beyond its range carries into the next when it is counted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Civil {
    pub(crate) year: i64,
    pub(crate) month: i64,
    pub(crate) day: i64,
    pub(crate) hour: i64,
    pub(crate) minute: i64,
    pub(crate) second: i64,
}

pub(crate) fn is_leap(year: i64) -> bool {
    year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
}

pub(crate) fn month_length(year: i64, month: i64) -> i64 {
    match month {
        2 => 28 + i64::from(is_leap(year)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

pub(crate) fn is_valid_date(year: i64, month: i64, day: i64) -> bool {
    (1..=12).contains(&month) && (1..=month_length(year, month)).contains(&day)
}

/// The days since 1970.
pub(crate) fn day_number(year: i64, month: i64, day: i64) -> i64 {
    // Years that start in March have their leap day last.
    let months = month.wrapping_sub(3);
    let (year, month) = (year.wrapping_add(months.div_euclid(12)), months.rem_euclid(12));
    let within = year.rem_euclid(400);
    let days = within * 365 + within / 4 - within / 100 + (153 * month + 2) / 5 - 719_469;
    year.div_euclid(400).wrapping_mul(146_097).wrapping_add(days).wrapping_add(day)
}

/// From 0 for Sunday.
pub(crate) fn weekday(day_number: i64) -> i64 {
    (day_number.rem_euclid(7) + 4) % 7
}

pub(crate) fn clock_seconds(hours: i64, minutes: i64, seconds: i64) -> i64 {
    hours.wrapping_mul(3600).wrapping_add(minutes.wrapping_mul(60)).wrapping_add(seconds)
}

/// The day of January, perhaps out of its range, that an ISO week date falls on.
pub(crate) fn iso_day(year: i64, week: i64, day: i64) -> i64 {
    let before_first_week = 3 - (weekday(day_number(year, 1, 4)) + 6) % 7;
    week.wrapping_sub(1).wrapping_mul(7).wrapping_add(day).wrapping_add(before_first_week)
}

impl Civil {
    pub(crate) fn at(timestamp: i64, offset: i32) -> Self {
        let clock = timestamp.rem_euclid(DAY) + i64::from(offset);
        let (days, clock) = (timestamp.div_euclid(DAY) + clock.div_euclid(DAY) + 719_468, clock.rem_euclid(DAY));
        let within = days.rem_euclid(146_097);
        let year = (within - within / 1460 + within / 36_524 - within / 146_096) / 365;
        let day = within - (year * 365 + year / 4 - year / 100);
        let month = (5 * day + 2) / 153;
        Self {
            year: days.div_euclid(146_097) * 400 + year + i64::from(month >= 10),
            month: (month + 2) % 12 + 1,
            day: day - (153 * month + 2) / 5 + 1,
            hour: clock / 3600,
            minute: clock / 60 % 60,
            second: clock % 60,
        }
    }

    pub(crate) fn day_number(self) -> i64 {
        day_number(self.year, self.month, self.day)
    }

    /// The timestamp at which UTC shows this.
    pub(crate) fn seconds(self) -> i64 {
        self.day_number().wrapping_mul(DAY).wrapping_add(clock_seconds(self.hour, self.minute, self.second))
    }

    pub(crate) fn normalized(self) -> Self {
        Self::at(self.seconds(), 0)
    }

    pub(crate) fn weekday(self) -> i64 {
        weekday(self.day_number())
    }

    /// From 1 for Monday.
    pub(crate) fn iso_weekday(self) -> i64 {
        (self.weekday() + 6) % 7 + 1
    }

    /// From 0.
    pub(crate) fn day_of_year(self) -> i64 {
        self.day_number() - day_number(self.year, 1, 1)
    }

    /// The ISO year and week, which are those of the week's Thursday.
    pub(crate) fn iso_week(self) -> (i64, i64) {
        let thursday = self.day_number() + 4 - self.iso_weekday();
        let year =
            (self.year..=self.year + 1).rfind(|&year| day_number(year, 1, 1) <= thursday).unwrap_or(self.year - 1);
        (year, (thursday - day_number(year, 1, 1)) / 7 + 1)
    }

    pub(crate) fn hour_of_12(self) -> i64 {
        (self.hour + 11) % 12 + 1
    }
}

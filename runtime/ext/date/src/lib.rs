//! PHP's date extension.

mod civil;
mod classes;
mod format;
mod functions;
mod moment;
mod parse;
mod relative;
mod sun;
mod zone;

use php2rs::{Extension, Module};

php2rs::modules! {
    functions,
    classes::date,
    classes::date_functions,
    classes::time_zone,
    classes::interval,
    classes::period,
    classes,
    sun,
}

/// How the default time zone's clock stands at some instant.
pub struct LocalClock {
    pub zone: php2rs::Str,
    /// Seconds east of UTC.
    pub offset: i32,
    pub is_dst: bool,
}

impl LocalClock {
    pub fn at(timestamp: i64) -> Self {
        let zone = zone::Zone::current();
        let shift = zone.shift_at(timestamp);
        Self { zone: zone.name(), offset: shift.offset, is_dst: shift.is_dst }
    }
}

pub struct Date;

impl Extension for Date {
    fn name(&self) -> &'static str {
        "date"
    }

    fn request_startup(&self) -> php2rs::Result<()> {
        functions::check_configured_zone()
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

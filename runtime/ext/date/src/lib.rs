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

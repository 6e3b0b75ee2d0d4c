//! PHP's standard extension.

mod array;
mod general;
mod variable;

use php2rs::{Extension, Module};

php2rs::modules! {
    array::count,
    general::assertion,
    general::callbacks,
    general::diagnostics,
    general::output,
    general::settings,
    variable::dump,
    variable::export,
    variable::scope,
    variable::types,
}

pub struct Standard;

impl Extension for Standard {
    fn name(&self) -> &'static str {
        "standard"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

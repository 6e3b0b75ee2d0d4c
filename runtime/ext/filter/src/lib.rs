//! PHP's filter extension.

mod constants;
mod functions;
mod sanitize;
mod validate;

use php2rs::{Extension, Module};

php2rs::modules! {
    constants,
    functions,
}

pub struct Filter;

impl Extension for Filter {
    fn name(&self) -> &'static str {
        "filter"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

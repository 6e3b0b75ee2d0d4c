//! PHP's bcmath extension.

mod decimal;
mod functions;
mod number;

use php2rs::{Extension, Module};

php2rs::modules! {
    functions,
    number,
}

pub struct Bcmath;

impl Extension for Bcmath {
    fn name(&self) -> &'static str {
        "bcmath"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

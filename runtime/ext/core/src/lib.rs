//! The functions, classes and constants of PHP's Core extension.

mod errors;
mod strings;

use php2rs::{Extension, Module};

php2rs::modules! {
    errors,
    strings,
}

pub struct Core;

impl Extension for Core {
    fn name(&self) -> &'static str {
        "Core"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

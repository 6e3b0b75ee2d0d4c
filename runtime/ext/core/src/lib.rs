//! The functions, classes and constants of PHP's Core extension.

mod calls;
mod collector;
mod errors;
mod included;
mod inventory;
mod objects;
mod platform;
mod strings;

use php2rs::{Extension, Module};

php2rs::modules! {
    calls,
    collector,
    errors,
    included,
    inventory,
    objects,
    platform,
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

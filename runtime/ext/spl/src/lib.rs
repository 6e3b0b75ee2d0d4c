//! PHP's SPL extension.

mod autoload;
pub mod exceptions;
mod functions;

use php2rs::{Extension, Module};

php2rs::modules! {
    autoload,
    exceptions,
    functions,
}

pub struct Spl;

impl Extension for Spl {
    fn name(&self) -> &'static str {
        "SPL"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

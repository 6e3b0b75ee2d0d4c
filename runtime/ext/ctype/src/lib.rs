//! PHP's ctype extension, in the C locale.

mod classes;

use php2rs::{Extension, Module};

php2rs::modules! {
    classes,
}

pub struct Ctype;

impl Extension for Ctype {
    fn name(&self) -> &'static str {
        "ctype"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

//! PHP's standard extension.

mod array;

use php2rs::{Extension, Module};

php2rs::modules! {
    array::count,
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

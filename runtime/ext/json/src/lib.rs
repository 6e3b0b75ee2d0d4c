//! PHP's json extension.

mod decode;
mod encode;
mod error;

use php2rs::{Extension, Module};

php2rs::modules! {
    encode,
    decode,
    error,
}

pub struct Json;

impl Extension for Json {
    fn name(&self) -> &'static str {
        "json"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

//! PHP's pcre extension, on PCRE2 and its JIT.

#[expect(unsafe_code, reason = "it calls PCRE2")]
pub mod engine;
mod error;
mod matching;
mod pattern;
mod replace;
mod split;

use php2rs::{Extension, Module};

php2rs::modules! {
    pattern,
    matching,
    replace,
    split,
    error,
}

pub struct Pcre;

impl Extension for Pcre {
    fn name(&self) -> &'static str {
        "pcre"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

//! The graphemes and the normalizer of PHP's intl extension.

mod grapheme;
mod normalizer;

use php2rs::{Extension, Module};

php2rs::modules! {
    grapheme,
    normalizer,
}

pub struct Intl;

impl Extension for Intl {
    fn name(&self) -> &'static str {
        "intl"
    }

    fn is_whole(&self) -> bool {
        false
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

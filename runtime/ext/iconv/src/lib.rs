//! PHP's iconv extension.

mod convert;
mod filter;
mod mime;
mod strings;

use php2rs::{Extension, Module};

php2rs::modules! {
    convert,
    mime,
    strings,
}

pub struct Iconv;

impl Extension for Iconv {
    fn name(&self) -> &'static str {
        "iconv"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }

    fn install_handlers(&self) {
        filter::install();
    }
}

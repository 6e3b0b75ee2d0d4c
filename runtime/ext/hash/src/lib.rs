//! PHP's hash extension.

mod algorithm;
mod blocks;
mod checksums;
mod context;
mod files;
mod functions;
mod haval;
mod keyed;
mod resumable;
mod snefru;
mod tiger;

use php2rs::{Extension, Module};

php2rs::modules! {
    functions,
    context,
    files,
    keyed,
}

pub struct Hash;

impl Extension for Hash {
    fn name(&self) -> &'static str {
        "hash"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

//! PHP's SPL extension.

mod array_object;
mod autoload;
pub mod exceptions;
mod files;
mod functions;
mod iterators;
mod structures;
mod support;

use php2rs::{Extension, Module};

php2rs::modules! {
    array_object::classes,
    autoload,
    exceptions,
    files::directory,
    files::info,
    files::object,
    functions,
    iterators::caching,
    iterators::filter,
    iterators::interfaces,
    iterators::multiple,
    iterators::outer,
    iterators::recursive,
    iterators::regex,
    iterators::sequence,
    iterators::tree,
    structures::fixed_array,
    structures::heap,
    structures::list,
    structures::object_storage,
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

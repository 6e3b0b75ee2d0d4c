//! PHP's standard extension.

mod array;
mod general;
mod html;
mod math;
pub mod serialize;
mod string;
mod variable;

use php2rs::{Extension, Module};

php2rs::modules! {
    array::aggregate,
    array::callbacks,
    array::count,
    array::create,
    array::edit,
    array::keys,
    array::merge,
    array::pointer,
    array::random,
    array::range,
    array::sets,
    array::slice,
    array::sort,
    array::walk,
    general::assertion,
    general::callbacks,
    general::diagnostics,
    general::environment,
    general::output,
    general::process,
    general::settings,
    general::time,
    general::version,
    math::base,
    math::functions,
    math::round,
    serialize::functions,
    html::escape,
    string::case,
    string::checksum,
    string::encoding,
    string::escape,
    string::format,
    string::layout,
    string::replace,
    string::search,
    string::split,
    string::substring,
    string::trim,
    variable::dump,
    variable::export,
    variable::scope,
    variable::types,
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

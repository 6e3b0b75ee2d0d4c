//! PHP's standard extension.

mod array;
mod general;
mod html;
mod string;
mod variable;

use php2rs::{Extension, Module};

php2rs::modules! {
    array::count,
    general::assertion,
    general::callbacks,
    general::diagnostics,
    general::output,
    general::settings,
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

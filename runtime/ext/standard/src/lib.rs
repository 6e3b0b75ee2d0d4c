//! PHP's standard extension.

mod array;
mod general;
mod html;
mod math;
mod password;
pub mod serialize;
mod string;
mod url;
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
    general::address,
    general::assertion,
    general::callbacks,
    general::diagnostics,
    general::environment,
    general::ini_format,
    general::options,
    general::output,
    general::process,
    general::settings,
    general::time,
    general::version,
    html::escape,
    html::tags,
    math::base,
    math::functions,
    math::round,
    password::crypt,
    password::hashing,
    serialize::functions,
    string::case,
    string::checksum,
    string::counting,
    string::csv,
    string::encoding,
    string::escape,
    string::format,
    string::layout,
    string::locale,
    string::number,
    string::pack,
    string::path,
    string::phonetic,
    string::replace,
    string::scan,
    string::search,
    string::similarity,
    string::split,
    string::substring,
    string::trim,
    url::encode,
    url::parse,
    url::query,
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

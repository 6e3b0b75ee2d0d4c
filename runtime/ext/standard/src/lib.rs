//! PHP's standard extension.

mod array;
pub mod file;
mod general;
mod html;
pub mod http;
mod math;
mod password;
pub mod process;
pub mod serialize;
pub mod stream;
mod string;
mod url;
mod variable;

pub use general::output::install_output_handler;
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
    file::basedir,
    file::contents,
    file::csv,
    file::directory,
    file::glob,
    file::handle,
    file::image,
    file::iptc,
    file::manage,
    file::path,
    file::status,
    general::address,
    general::assertion,
    general::c_library,
    general::callbacks,
    general::diagnostics,
    general::environment,
    general::info,
    general::ini_format,
    general::network,
    general::options,
    general::output,
    general::process,
    general::script,
    general::settings,
    general::time,
    general::version,
    html::escape,
    html::meta,
    html::tags,
    http::cookie,
    http::form,
    http::headers,
    http::uploads,
    math::base,
    math::functions,
    math::round,
    password::crypt,
    password::hashing,
    process::mail,
    process::open,
    process::shell,
    serialize::functions,
    stream::context,
    stream::control,
    stream::filter::functions,
    stream::filter::user,
    stream::php,
    stream::socket::connect,
    stream::socket::functions,
    stream::wrapper,
    string::case,
    string::checksum,
    string::counting,
    string::csv,
    string::encoding,
    string::escape,
    string::format,
    string::hebrew,
    string::highlight,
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

    fn module_startup(&self) {
        php2rs::diagnostic::install_logger(general::diagnostics::log);
        php2rs::script::install_fetcher(stream::wrapper::fetch_script);
        php2rs::output::on_start(http::headers::start_output);
    }

    fn request_startup(&self) -> php2rs::Result<()> {
        php2rs::Resource::defer(stream::php::open_standard);
        general::deprecated_settings::check_configured()
    }

    fn request_shutdown(&self) -> php2rs::Result<()> {
        php2rs::finally(stream::close_all(), http::headers::finish)
    }
}

/// [`php2rs::export!`] for a file whose integer constants are defined in the same breath.
#[macro_export]
macro_rules! constants {
    (
        functions: $functions:tt,
        $(classes: $classes:tt,)?
        $(settings: [$($setting:expr),* $(,)?],)?
        ; $($name:ident = $value:expr),* $(,)?
    ) => {
        $(#[allow(unreachable_pub, non_upper_case_globals, reason = "other extensions use some, and the names are PHP's")]
 pub const $name: i64 = $value as i64;)*

        php2rs::export! {
            functions: $functions,
            $(classes: $classes,)?
            constants: [$($name),*],
            $(settings: [$($setting),*],)?
        }
    };
}

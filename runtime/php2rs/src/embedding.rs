//! The ways into PHP for a Rust program, with the extensions that come with php2rs.

use std::fmt;

use php2rs_core::script::Block;
use php2rs_core::{Extension, lifecycle};
use php2rs_sapi::embed::{self, Binding, Error, FromPhp, ToArguments, ToPhp};

/// Module startup with further extensions or ini settings. Without it, the first request starts the defaults.
#[derive(Default)]
#[must_use = "nothing happens until `start`"]
pub struct Startup {
    extensions: Vec<&'static dyn Extension>,
    configuration: Vec<(String, String)>,
}

/// Module startup happens once in a process, and it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AlreadyStarted;

impl Startup {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an extension, which starts after those that come with php2rs.
    pub fn extension(mut self, extension: &'static dyn Extension) -> Self {
        self.extensions.push(extension);
        self
    }

    /// Sets the value that each request starts with, spelled as in `php.ini`.
    pub fn ini(mut self, name: &str, value: &str) -> Self {
        self.configuration.push((name.into(), value.into()));
        self
    }

    pub fn start(self) -> Result<(), AlreadyStarted> {
        php2rs_eval::install(false, false);
        let extensions = [crate::EXTENSIONS, &self.extensions].concat();
        lifecycle::module_startup(&extensions, self.configuration).then_some(()).ok_or(AlreadyStarted)
    }
}

impl fmt::Display for AlreadyStarted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("PHP has already started; configure it once, before the first request")
    }
}

impl std::error::Error for AlreadyStarted {}

fn start_defaults() {
    php2rs_eval::install(false, false);
    lifecycle::module_startup(crate::EXTENSIONS, Vec::new());
}

/// Runs `code` within one request, whose blocks share functions, classes and globals. If this thread has a request
/// open, `code` joins it.
pub fn request<T>(code: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    embed::request(start_defaults, code)
}

/// Calls a function's name, a `(class or object, method)` pair or a PHP closure, with a tuple of arguments.
pub fn call<T: FromPhp>(callable: impl ToPhp, arguments: impl ToArguments) -> Result<T, Error> {
    embed::call(start_defaults, callable, arguments)
}

#[doc(hidden)]
#[inline]
pub fn run_block<T: FromPhp, const N: usize>(block: &Block, bindings: [Binding<'_>; N]) -> Result<T, Error> {
    embed::run_block(start_defaults, block, bindings)
}

//! PHP's pcntl extension.

#[expect(unsafe_code, reason = "it forks, and programs pass raw numbers")]
mod process;
#[expect(unsafe_code, reason = "it installs a signal handler")]
mod signal;

use php2rs::{Extension, Module, request_local};

php2rs::modules! {
    process,
    signal,
}

pub struct Pcntl;

impl Extension for Pcntl {
    fn name(&self) -> &'static str {
        "pcntl"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

request_local! {
    /// For `pcntl_get_last_error`.
    static LAST_ERROR: i64;
}

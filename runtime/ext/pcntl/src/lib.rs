//! PHP's pcntl extension.

#[expect(unsafe_code, reason = "it forks, and programs pass raw numbers")]
mod process;
#[expect(unsafe_code, reason = "it installs a signal handler")]
mod signal;

use nix::errno::Errno;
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
    static LAST_ERROR: i64;
}

/// The value of a system call. Its error is kept for `pcntl_get_last_error`.
fn noted<T>(outcome: Result<T, Errno>) -> Option<T> {
    outcome.inspect_err(|&error| LAST_ERROR.with(|last| *last = error as i64)).ok()
}

//! PHP's posix extension.

mod files;
mod process;
#[expect(unsafe_code, reason = "programs pass raw numbers, which only the C library takes")]
mod system;
mod users;

use nix::errno::Errno;
use php2rs::{Extension, Module, request_local};

php2rs::modules! {
    files,
    process,
    system,
    users,
}

pub struct Posix;

impl Extension for Posix {
    fn name(&self) -> &'static str {
        "posix"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

request_local! {
    static LAST_ERROR: i64;
}

/// The value of a system call. Its error is kept for `posix_get_last_error`.
fn noted<T>(outcome: Result<T, Errno>) -> Option<T> {
    outcome.inspect_err(|&error| LAST_ERROR.with(|last| *last = error as i64)).ok()
}

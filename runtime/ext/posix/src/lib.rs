//! PHP's posix extension.

mod files;
mod process;
#[expect(unsafe_code, reason = "programs pass raw numbers, which only the C library takes")]
mod system;
mod users;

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
    /// For `posix_get_last_error`.
    static LAST_ERROR: i64;
}

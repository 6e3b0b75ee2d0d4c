//! What the targets that run PHP share.

use php2rs::{Error, Startup};

/// Runs a request that says whether a rule held. Bad input may also end it with an exception or a fatal error.
pub fn check(request: impl FnOnce() -> Result<bool, Error>) {
    // Only the first call starts PHP.
    let _ = Startup::new().ini("error_reporting", "0").ini("memory_limit", "32M").start();
    let mut held = true;
    let _ = php2rs::request(|| request().map(|result| held = result));
    assert!(held, "the target's rule does not hold");
}

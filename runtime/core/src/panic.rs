//! Carrying a Rust panic past code that must not unwind. Meanwhile it travels as a fatal error.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::{Result, Throw, Unwind, lifecycle};

thread_local! {
    static CAUGHT: Cell<Option<Box<dyn Any + Send>>> = const { Cell::new(None) };
}

#[inline]
pub(crate) fn catch(code: impl FnOnce() -> Result<()>) -> Result<()> {
    panic::catch_unwind(AssertUnwindSafe(code)).unwrap_or_else(|payload| {
        CAUGHT.set(Some(payload));
        lifecycle::abandon();
        Err(Throw::new(Unwind::Fatal))
    })
}

/// Goes on with the panic that a destructor or a step of shutdown has met, if there is one.
pub fn resume_panic() {
    if let Some(payload) = CAUGHT.take() {
        panic::resume_unwind(payload);
    }
}

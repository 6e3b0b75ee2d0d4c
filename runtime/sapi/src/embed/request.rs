//! Opening a request for Rust code, or joining the one that is open.

use std::panic::{self, AssertUnwindSafe};
use std::time::{SystemTime, UNIX_EPOCH};

use php2rs::classes::Fiber;
use php2rs::lifecycle::{self, Memory};
use php2rs::{Array, Here, Str, Value, literal, output, poll, request_local, symbols};

use super::Error;
use super::error::ENDED;
use crate::command_line::environment;
use crate::{on_php_stack, stack};

request_local! {
    static START_TIME: f64;
    /// The request belongs to one block or call, and so ends before its result is used.
    static IS_IMPLICIT: bool;
}

/// Runs `code` in a new request, or in the open one. A fatal error or a failing `exit` in shutdown is an `Err` too.
pub fn request<T>(start: fn(), code: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    if lifecycle::is_open() {
        return code();
    }
    let (mut code, mut value) = (Some(code), None);
    in_new_request(start, &mut || code.take().map_or(Ok(()), |code| code().map(|result| value = Some(result))))?;
    Ok(value.expect("the code has run"))
}

/// This is not generic, so that each block adds little code.
fn in_new_request(start: fn(), code: &mut dyn FnMut() -> Result<(), Error>) -> Result<(), Error> {
    start();
    let run = || {
        open();
        // Shutdown may run output handlers, which must not happen while a panic unwinds.
        let result = panic::catch_unwind(AssertUnwindSafe(code));
        if result.is_err() {
            lifecycle::abandon();
        }
        let before = lifecycle::outcome();
        (result, before, lifecycle::request_shutdown(Memory::Free))
    };
    let (result, before, after) =
        on_php_stack(run).map_err(|error| Error::fatal(format!("cannot reserve a stack: {error}")))?;
    if after.fatal.is_some() {
        stack::release();
    }
    result.unwrap_or_else(|payload| panic::resume_unwind(payload))?;
    match after.fatal {
        Some(fatal) if before.fatal.is_none() => Err(Error::Fatal(fatal)),
        _ if after.exit_code != before.exit_code => Err(Error::Exit(after.exit_code)),
        _ => Ok(()),
    }
}

fn open() {
    lifecycle::request_startup();
    START_TIME.with(|time| *time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64());
    symbols::provide_superglobals(superglobal);
}

/// Runs PHP code on behalf of Rust code.
#[inline]
pub(super) fn enter<T>(start: fn(), code: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    if lifecycle::is_open() {
        return join(code);
    }
    request(start, || {
        IS_IMPLICIT.with(|is_implicit| *is_implicit = true);
        join(code)
    })
}

fn join<T>(code: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    check_running()?;
    let (_pinned, watch) = (Fiber::pin(), PanicWatch);
    let result = code();
    // The arguments and the result have been dropped, and their destructors are due.
    let released = poll(Here).map_err(Error::from);
    std::mem::forget(watch);
    output::flush();
    released.and(result)
}

/// Fails if `exit`, a fatal error or a panic has ended the request.
#[inline]
pub(super) fn check_running() -> Result<(), Error> {
    ENDED.peek(Option::clone).flatten().map_or(Ok(()), Err)
}

/// Whether a result that goes to Rust now is used only after its request has ended.
pub(super) fn outlives_request() -> bool {
    IS_IMPLICIT.with(|is_implicit| *is_implicit) && php2rs::frame::with_top(|_| Some(())).is_none()
}

/// Ends the request when a panic passes through PHP code, in case the host catches it and goes on.
struct PanicWatch;

impl Drop for PanicWatch {
    #[cold]
    fn drop(&mut self) {
        lifecycle::abandon();
        Error::fatal("a Rust panic has ended this request".into()).end_request();
    }
}

fn superglobal(name: &Str) -> Option<Value> {
    match &**name {
        b"_GET" | b"_POST" | b"_COOKIE" | b"_FILES" | b"_REQUEST" => Some(Array::new().into()),
        b"_ENV" => Some(environment().into()),
        b"_SERVER" => {
            let (mut server, time) = (environment(), START_TIME.with(|time| *time));
            server.insert(&literal!("REQUEST_TIME"), time as i64);
            server.insert(&literal!("REQUEST_TIME_FLOAT"), time);
            Some(server.into())
        }
        _ => None,
    }
}

//! What happens when a value's last holder lets go. `Drop` never runs PHP code: it queues the object here.

use std::cell::Cell;

use crate::{Object, Result, Value, error, interrupt, local, request_local};

/// Values nested deeper than this are freed from a list, so that a long chain cannot overflow the stack.
const MAX_DEPTH: u32 = 256;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    static HAS_POSTPONED: Cell<bool> = const { Cell::new(false) };
}

request_local! {
    static POSTPONED: Vec<Value>;
    static DOOMED: Vec<Doomed>;
}

enum Doomed {
    Object(Object),
    Cleanup(Box<dyn FnOnce() -> Result<()>>),
}

/// Queues work for a `Drop` that must run PHP code. It runs when a destructor would.
#[cold]
pub fn defer(cleanup: impl FnOnce() -> Result<()> + 'static) {
    DOOMED.with(|doomed| doomed.push(Doomed::Cleanup(Box::new(cleanup))));
    interrupt::request();
}

/// Runs `free`, which drops a container's contents, or else keeps the container that `revive` gives for later.
#[inline(always)]
pub(crate) fn nested(free: impl FnOnce(), revive: impl FnOnce() -> Value) {
    let depth = DEPTH.get();
    if depth == MAX_DEPTH {
        return postpone(revive());
    }
    local::with(&DEPTH, |cell| cell.set(depth + 1));
    free();
    local::with(&DEPTH, |cell| cell.set(depth));
    if depth == 0 && HAS_POSTPONED.get() {
        free_postponed();
    }
}

#[cold]
fn postpone(value: Value) {
    HAS_POSTPONED.set(true);
    POSTPONED.with(|postponed| postponed.push(value));
}

#[cold]
fn free_postponed() {
    DEPTH.set(1);
    while let Some(value) = POSTPONED.with(Vec::pop) {
        drop(value);
    }
    HAS_POSTPONED.set(false);
    DEPTH.set(0);
}

/// Queues an object whose destructor must run.
#[cold]
pub(crate) fn doom(object: Object) {
    DOOMED.with(|doomed| doomed.push(Doomed::Object(object)));
    interrupt::request();
}

/// Runs the queued destructors. Those of what an object held run before its neighbours', as in PHP.
pub(crate) fn run_destructors() -> Result<()> {
    let mut stack = Vec::new();
    let mut outcome = Ok(());
    loop {
        DOOMED.with(|doomed| stack.extend(doomed.drain(..).rev()));
        let Some(doomed) = stack.pop() else { return outcome };
        outcome = error::finally(outcome, || match doomed {
            Doomed::Object(object) => object.destruct(),
            Doomed::Cleanup(cleanup) => cleanup(),
        });
    }
}

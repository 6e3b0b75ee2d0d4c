//! `declare(ticks=N)`.

use std::cell::Cell;
use std::rc::Rc;

use crate::{Array, At, Callable, Result, at, request_local, throw};

struct Handler {
    callable: Callable,
    arguments: Array,
    /// A handler that itself ticks is not entered again.
    is_running: Cell<bool>,
}

request_local! {
    static HANDLERS: Vec<Rc<Handler>>;
    static COUNT: u32;
}

pub fn register(callable: Callable, arguments: Array) {
    HANDLERS.with(|handlers| handlers.push(Rc::new(Handler { callable, arguments, is_running: Cell::new(false) })));
}

/// Removes the first registration of `callable`.
pub fn unregister(callable: &Callable) -> Result<()> {
    let Some(index) = HANDLERS.with(|handlers| handlers.iter().position(|handler| handler.callable.is_same(callable)))
    else {
        return Ok(());
    };
    if HANDLERS.with(|handlers| handlers[index].is_running.get()) {
        return Err(throw!(Error, "Registered tick function cannot be unregistered while it is being executed"));
    }
    HANDLERS.with(|handlers| handlers.remove(index));
    Ok(())
}

pub(crate) fn is_running() -> bool {
    HANDLERS.with(|handlers| handlers.iter().any(|handler| handler.is_running.get()))
}

/// Counts a statement, and runs the handlers on every `interval`th.
#[inline(always)]
pub fn tick(at: impl At, interval: u32) -> Result<()> {
    at!(at, count(interval))
}

fn count(interval: u32) -> Result<()> {
    let is_due = COUNT.with(|count| {
        *count = if *count + 1 >= interval { 0 } else { *count + 1 };
        *count == 0
    });
    if is_due {
        crate::signals::dispatch(crate::signals::Moment::Tick)?;
    }
    let mut next = HANDLERS.with(|handlers| handlers.first().filter(|_| is_due).cloned());
    while let Some(handler) = next {
        if !handler.is_running.replace(true) {
            let outcome = handler.callable.apply(&handler.arguments);
            handler.is_running.set(false);
            outcome?;
        }
        // The handler may have added or removed others.
        next =
            HANDLERS.with(|handlers| handlers.iter().skip_while(|other| !Rc::ptr_eq(other, &handler)).nth(1).cloned());
    }
    Ok(())
}

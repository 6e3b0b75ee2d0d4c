//! The stack that PHP code runs on.

use std::cell::Cell;
use std::io;

use corosensei::stack::{DefaultStack, Stack};

/// Only the part in use is committed.
const SIZE: usize = 512 << 20;

/// Room for what runs between two checks of the stack, and for reporting that it is full.
const RESERVE: usize = 4 << 20;

thread_local! {
    /// Mapping a stack takes longer than a whole request.
    static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
}

/// Runs `code` on a stack that is deep enough for PHP's recursion.
pub fn on_php_stack<R>(code: impl FnOnce() -> R) -> io::Result<R> {
    let mut stack = SPARE.take().map_or_else(|| DefaultStack::new(SIZE), Ok)?;
    let _outer = OuterLimit(php2rs::swap_stack_limit(stack.limit().get() + RESERVE));
    let result = corosensei::on_stack(&mut stack, code);
    SPARE.set(Some(stack));
    Ok(result)
}

/// Returns the pages of this thread's stack to the system, since runaway recursion commits them all.
pub fn release() {
    SPARE.take();
}

struct OuterLimit(usize);

impl Drop for OuterLimit {
    fn drop(&mut self) {
        php2rs::swap_stack_limit(self.0);
    }
}

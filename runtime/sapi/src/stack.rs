//! The stack that PHP code runs on.

use std::io;

use corosensei::stack::{DefaultStack, Stack};

/// Only the part in use is committed.
const SIZE: usize = 512 << 20;

/// Room for what runs between two checks of the stack, and for reporting that it is full.
const RESERVE: usize = 4 << 20;

/// Runs `code` on a stack that is deep enough for PHP's recursion.
pub fn on_php_stack<R>(code: impl FnOnce() -> R) -> io::Result<R> {
    let stack = DefaultStack::new(SIZE)?;
    let outer = php2rs::swap_stack_limit(stack.limit().get() + RESERVE);
    let result = corosensei::on_stack(stack, code);
    php2rs::swap_stack_limit(outer);
    Ok(result)
}

//! The stack of output buffers that `ob_start` builds.

use std::cell::Cell;

use crate::{Callable, Here, Result, Str, StrBuf, Tag, fatal, finally, frame, request_local};

bitflags::bitflags! {
    /// PHP's `PHP_OUTPUT_HANDLER_*` constants: why a handler runs, what a buffer allows, and what it has been through.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Mode: i64 {
        const START = 1;
        const CLEAN = 2;
        const FLUSH = 4;
        const FINAL = 8;
        const CLEANABLE = 16;
        const FLUSHABLE = 32;
        const REMOVABLE = 64;
        const STARTED = 4096;
        const DISABLED = 8192;
        const PROCESSED = 16384;
    }
}

pub struct Buffer {
    pub name: Str,
    pub handler: Option<Callable>,
    /// The size at which it flushes itself, or 0.
    pub chunk_size: usize,
    pub mode: Mode,
    pub contents: StrBuf,
}

#[derive(Default)]
struct Stack(Vec<Buffer>);

impl Drop for Stack {
    fn drop(&mut self) {
        DEPTH.set(0);
    }
}

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

request_local! {
    static STACK: Stack;
    static IS_HANDLING: bool;
}

/// How many buffers are open.
#[inline]
pub fn depth() -> usize {
    DEPTH.get()
}

/// Lends the buffers, outermost first, to an action that runs no PHP code.
pub fn inspect<R>(action: impl FnOnce(&[Buffer]) -> R) -> R {
    STACK.with(|stack| action(&stack.0))
}

fn change<R>(action: impl FnOnce(&mut Vec<Buffer>) -> R) -> R {
    STACK.with(|stack| {
        let result = action(&mut stack.0);
        DEPTH.set(stack.0.len());
        result
    })
}

fn check_not_handling() -> Result<()> {
    if !IS_HANDLING.with(std::mem::take) {
        return Ok(());
    }
    change(std::mem::take);
    let function = frame::with_top(|frame| Some(crate::call::describe(frame))).unwrap_or_default();
    Err(fatal!("{function}(): Cannot use output buffering in output buffering display handlers"))
}

pub fn start(buffer: Buffer) -> Result<()> {
    check_not_handling()?;
    change(|buffers| buffers.push(buffer));
    Ok(())
}

/// Writes into the buffer at `depth`, where 0 is the sink.
#[inline]
pub(super) fn write_at(depth: usize, bytes: &[u8]) -> Result<()> {
    if depth == 0 {
        return super::write_to_sink(bytes);
    }
    let is_full = change(|buffers| {
        let Some(buffer) = buffers.get_mut(depth - 1) else { return false };
        buffer.contents.push(bytes);
        buffer.mode.contains(Mode::DISABLED) || buffer.chunk_size > 0 && buffer.contents.len() >= buffer.chunk_size
    });
    if is_full && !IS_HANDLING.with(|is_handling| *is_handling) { pass_on(depth, Mode::empty()) } else { Ok(()) }
}

/// Empties the innermost buffer through its handler. `CLEAN` discards the result, and `FINAL` removes the buffer.
pub fn drain(reason: Mode) -> Result<()> {
    check_not_handling()?;
    pass_on(depth(), reason)
}

fn pass_on(depth: usize, reason: Mode) -> Result<()> {
    let Some((handler, contents, reason)) = change(|buffers| {
        let buffer = buffers.get_mut(depth.checked_sub(1)?)?;
        let reason = if buffer.mode.contains(Mode::STARTED) { reason } else { reason | Mode::START };
        buffer.mode |= Mode::STARTED;
        Some((
            buffer.handler.clone().filter(|_| !buffer.mode.contains(Mode::DISABLED)),
            Str::new(&buffer.contents),
            reason,
        ))
    }) else {
        return Ok(());
    };
    let handled = handler.map_or(Ok(Some(contents.clone())), |handler| {
        IS_HANDLING.with(|is_handling| *is_handling = true);
        let result = handler.call(Here, &mut [(&contents).into(), reason.bits().into()]);
        IS_HANDLING.with(|is_handling| *is_handling = false);
        result.and_then(|result| match result.tag() {
            Tag::False => Ok(None),
            Tag::True => Ok(Some(Str::default())),
            _ => result.to_str().map(Some),
        })
    });
    let result = handled.as_ref().ok().cloned().flatten();
    let _removed = change(|buffers| {
        let buffer = buffers.get_mut(depth - 1)?;
        buffer.contents.truncate(0);
        buffer.mode |= if result.is_some() { Mode::PROCESSED } else { Mode::DISABLED };
        buffers.pop_if(|_| reason.contains(Mode::FINAL))
    });
    finally(handled.map(drop), || {
        if reason.contains(Mode::CLEAN) { Ok(()) } else { write_at(depth - 1, &result.unwrap_or(contents)) }
    })
}

#[expect(clippy::manual_try_fold, reason = "every buffer is ended, whatever the one before threw")]
pub(crate) fn end_all() -> Result<()> {
    (0..depth()).fold(Ok(()), |outcome, _| finally(outcome, || pass_on(depth(), Mode::FINAL)))
}

//! Output buffering.

use std::sync::RwLock;

use php2rs::output::buffers::{self, Buffer, Mode};
use php2rs::{
    Array, Callable, Callee, FunctionDecl, OrFalse, Result, Str, StrBuf, Value, complain, literal, output, php_function,
};

use crate::variable::types::name_of_callable;

php2rs::export! {
    functions: [
        ob_start, ob_flush, ob_clean, ob_end_flush, ob_end_clean, ob_get_flush, ob_get_clean, ob_get_contents,
        ob_get_level, ob_get_length, ob_list_handlers, ob_get_status, ob_implicit_flush, flush,
    ],
    constants: [
        PHP_OUTPUT_HANDLER_START, PHP_OUTPUT_HANDLER_WRITE, PHP_OUTPUT_HANDLER_FLUSH, PHP_OUTPUT_HANDLER_CLEAN,
        PHP_OUTPUT_HANDLER_FINAL, PHP_OUTPUT_HANDLER_CONT, PHP_OUTPUT_HANDLER_END, PHP_OUTPUT_HANDLER_CLEANABLE,
        PHP_OUTPUT_HANDLER_FLUSHABLE, PHP_OUTPUT_HANDLER_REMOVABLE, PHP_OUTPUT_HANDLER_STDFLAGS,
        PHP_OUTPUT_HANDLER_STARTED, PHP_OUTPUT_HANDLER_DISABLED, PHP_OUTPUT_HANDLER_PROCESSED,
    ],
}

const PHP_OUTPUT_HANDLER_START: i64 = 1;
const PHP_OUTPUT_HANDLER_WRITE: i64 = 0;
const PHP_OUTPUT_HANDLER_FLUSH: i64 = 4;
const PHP_OUTPUT_HANDLER_CLEAN: i64 = 2;
const PHP_OUTPUT_HANDLER_FINAL: i64 = 8;
const PHP_OUTPUT_HANDLER_CONT: i64 = 0;
const PHP_OUTPUT_HANDLER_END: i64 = 8;
const PHP_OUTPUT_HANDLER_CLEANABLE: i64 = 16;
const PHP_OUTPUT_HANDLER_FLUSHABLE: i64 = 32;
const PHP_OUTPUT_HANDLER_REMOVABLE: i64 = 64;
const PHP_OUTPUT_HANDLER_STDFLAGS: i64 = 112;
const PHP_OUTPUT_HANDLER_STARTED: i64 = 4096;
const PHP_OUTPUT_HANDLER_DISABLED: i64 = 8192;
const PHP_OUTPUT_HANDLER_PROCESSED: i64 = 16384;

static HANDLERS: RwLock<Vec<&FunctionDecl>> = RwLock::new(Vec::new());

/// Adds a handler that `ob_start` knows by name, though no such function exists. Call it at module startup.
pub fn install_output_handler(handler: &'static FunctionDecl) {
    HANDLERS.write().iter_mut().for_each(|handlers| handlers.push(handler));
}

fn resolve(callback: &Value) -> Result<std::result::Result<Callable, Str>> {
    let installed = |name: &Str| HANDLERS.read().ok()?.iter().copied().find(|handler| *handler.name == *name);
    match callback.as_str().and_then(installed) {
        Some(handler) => Ok(Ok(Callable::Direct(Callee::function(handler)))),
        None => Callable::resolve(callback),
    }
}

#[php_function]
fn ob_start(
    #[ty("")]
    #[default(null)]
    callback: &Value,
    #[default(0)] chunk_size: i64,
    #[default(PHP_OUTPUT_HANDLER_STDFLAGS)] flags: i64,
) -> Result<bool> {
    let (name, handler) = match (!callback.is_null()).then(|| resolve(callback)).transpose()? {
        None => (literal!("default output handler").to_str(), None),
        Some(Ok(handler)) => (name_of_callable(callback)?, Some(handler)),
        Some(Err(reason)) => {
            complain!(WARNING, "{reason}")?;
            return complain!(NOTICE, "Failed to create buffer").map(|()| false);
        }
    };
    let mode = Mode::from_bits_retain(flags & !0xf00f);
    buffers::start(Buffer { name, handler, chunk_size: chunk_size.max(0) as usize, mode, contents: StrBuf::new() })?;
    Ok(true)
}

fn innermost<R>(read: impl FnOnce(&Buffer) -> R) -> Option<R> {
    buffers::inspect(|buffers| buffers.last().map(read))
}

/// Drains the innermost buffer if it allows that, and otherwise says what could not be done.
fn drain(needs: Mode, reason: Mode, verb: &str, without_buffer: &str) -> Result<bool> {
    match innermost(|buffer| (buffer.mode, buffer.name.clone())) {
        Some((mode, _)) if mode.contains(needs) => return buffers::drain(reason).map(|()| true),
        Some((_, name)) => complain!(NOTICE, "Failed to {verb} buffer of {name} ({})", buffers::depth() - 1)?,
        None => complain!(NOTICE, "{without_buffer}")?,
    }
    Ok(false)
}

#[php_function]
fn ob_flush() -> Result<bool> {
    drain(Mode::FLUSHABLE, Mode::FLUSH, "flush", "Failed to flush buffer. No buffer to flush")
}

#[php_function]
fn ob_clean() -> Result<bool> {
    drain(Mode::CLEANABLE, Mode::CLEAN, "delete", "Failed to delete buffer. No buffer to delete")
}

#[php_function]
fn ob_end_flush() -> Result<bool> {
    drain(Mode::REMOVABLE, Mode::FINAL, "send", "Failed to delete and flush buffer. No buffer to delete or flush")
}

#[php_function]
fn ob_end_clean() -> Result<bool> {
    drain(Mode::REMOVABLE, Mode::CLEAN | Mode::FINAL, "discard", "Failed to delete buffer. No buffer to delete")
}

fn contents_before(end: fn() -> Result<bool>) -> Result<OrFalse<Str>> {
    let contents = ob_get_contents();
    if !end()?
        && let Some(name) = innermost(|buffer| buffer.name.clone())
    {
        complain!(NOTICE, "Failed to delete buffer of {name} ({})", buffers::depth() - 1)?;
    }
    Ok(contents)
}

#[php_function]
fn ob_get_flush() -> Result<OrFalse<Str>> {
    contents_before(ob_end_flush)
}

#[php_function]
fn ob_get_clean() -> Result<OrFalse<Str>> {
    if buffers::depth() == 0 { Ok(OrFalse(None)) } else { contents_before(ob_end_clean) }
}

#[php_function]
fn ob_get_contents() -> OrFalse<Str> {
    OrFalse(innermost(|buffer| Str::new(&buffer.contents)))
}

#[php_function]
fn ob_get_level() -> usize {
    buffers::depth()
}

#[php_function]
fn ob_get_length() -> OrFalse<usize> {
    OrFalse(innermost(|buffer| buffer.contents.len()))
}

#[php_function]
fn ob_list_handlers() -> Array {
    buffers::inspect(|buffers| buffers.iter().map(|buffer| &buffer.name).collect())
}

#[php_function]
fn ob_get_status(#[default(false)] full_status: bool) -> Array {
    let status = |(level, buffer): (usize, &Buffer)| {
        let kind = i64::from(buffer.handler.is_some());
        let step = if buffer.chunk_size > 0 { buffer.chunk_size.next_multiple_of(4096) } else { 16_384 };
        Array::record([
            (literal!("name"), (&buffer.name).into()),
            (literal!("type"), kind.into()),
            (literal!("flags"), (buffer.mode.bits() | kind).into()),
            (literal!("level"), level.into()),
            (literal!("chunk_size"), buffer.chunk_size.into()),
            (literal!("buffer_size"), (buffer.contents.len() + 1).next_multiple_of(step).into()),
            (literal!("buffer_used"), buffer.contents.len().into()),
        ])
    };
    buffers::inspect(|buffers| {
        let mut all = buffers.iter().enumerate().map(status);
        if full_status { all.collect() } else { all.next_back().unwrap_or_default() }
    })
}

/// Output is flushed before anything that waits, whatever this says.
#[php_function]
fn ob_implicit_flush(#[default(true)] _enable: bool) {
    output::flush();
}

#[php_function]
fn flush() -> Result<()> {
    if crate::http::incoming().is_some() {
        crate::http::headers::send()?;
    }
    output::flush();
    Ok(())
}

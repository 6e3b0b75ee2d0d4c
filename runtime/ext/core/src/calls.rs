//! What a running function can learn of its call and its callers.

use php2rs::{
    Array, Frame, FunctionKind, Result, Symbols, Value, backtrace, call, frame, output, php_function, throw,
    value_error,
};

php2rs::export! {
    functions: [func_num_args, func_get_arg, func_get_args, get_defined_vars, debug_backtrace, debug_print_backtrace],
    constants: [DEBUG_BACKTRACE_PROVIDE_OBJECT, DEBUG_BACKTRACE_IGNORE_ARGS],
}

const DEBUG_BACKTRACE_PROVIDE_OBJECT: i64 = 1;
const DEBUG_BACKTRACE_IGNORE_ARGS: i64 = 2;

/// The positional arguments of the function that called the running builtin.
fn of_caller<R>(outside_function: &str, read: impl Fn(&Frame<'_>) -> R) -> Result<R> {
    let name = || frame::with_top(|frame| Some(call::describe(frame))).unwrap_or_default();
    match frame::with_top(|frame| frame.parent().map(|caller| (caller.decl().kind, read(caller)))) {
        Some((FunctionKind::Function | FunctionKind::Closure, answer)) => Ok(answer),
        Some((FunctionKind::Builtin, _)) | None => Err(throw!(Error, "Cannot call {}() dynamically", name())),
        Some(_) => Err(throw!(Error, "{}() {outside_function}", name())),
    }
}

fn callers_arguments(outside_function: &str) -> Result<Array> {
    let all = of_caller(outside_function, |caller| caller.arguments())?;
    Ok(if all.is_list() { all } else { all.iter().filter_map(|(key, value)| key.as_int().map(|_| value)).collect() })
}

#[php_function]
fn func_num_args() -> Result<usize> {
    of_caller("must be called from a function context", |caller| caller.argument_count())
}

#[php_function]
fn func_get_arg(position: i64) -> Result<Value> {
    if position < 0 {
        return Err(value_error!(1, "must be greater than or equal to 0"));
    }
    callers_arguments("cannot be called from the global scope")?.value(position).ok_or_else(|| {
        throw!(
            Error,
            "func_get_arg(): Argument #1 ($position) must be less than the number of the arguments passed to the currently executed function"
        )
    })
}

#[php_function]
fn func_get_args() -> Result<Array> {
    callers_arguments("cannot be called from the global scope")
}

#[php_function]
fn get_defined_vars() -> Result<Array> {
    Ok(Symbols::of_caller()?.to_array())
}

// The `Result` gives the call a frame, which the trace starts below.
#[php_function]
fn debug_backtrace(#[default(DEBUG_BACKTRACE_PROVIDE_OBJECT)] options: i64, #[default(0)] limit: i64) -> Result<Array> {
    Ok(backtrace::capture(backtrace::Options {
        skip: 1,
        limit: if limit == 0 { usize::MAX } else { limit.max(0) as usize },
        objects: options & DEBUG_BACKTRACE_PROVIDE_OBJECT != 0,
        arguments: options & DEBUG_BACKTRACE_IGNORE_ARGS == 0,
    }))
}

#[php_function]
fn debug_print_backtrace(#[default(0)] options: i64, #[default(0)] limit: i64) -> Result<()> {
    output::write(&backtrace::render_calls(&debug_backtrace(options, limit)?))
}

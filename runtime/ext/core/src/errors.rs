//! Error levels and handlers, and ending the request.

use php2rs::diagnostic::{self, ERROR_HANDLERS, EXCEPTION_HANDLERS, Handler, Handlers};
use php2rs::{
    Callable, Level, Never, Param, RequestLocal, Result, Str, Throw, Unwind, Value, diagnose, ini, lifecycle, output,
    php_function, value_error,
};

php2rs::export! {
    functions: [
        exit, die, error_reporting, trigger_error, user_error, set_error_handler, restore_error_handler,
        get_error_handler, set_exception_handler, restore_exception_handler, get_exception_handler,
    ],
    constants: [
        E_ERROR, E_WARNING, E_PARSE, E_NOTICE, E_CORE_ERROR, E_CORE_WARNING, E_COMPILE_ERROR, E_COMPILE_WARNING,
        E_USER_ERROR, E_USER_WARNING, E_USER_NOTICE, E_RECOVERABLE_ERROR, E_DEPRECATED, E_USER_DEPRECATED, E_ALL,
    ],
    deprecated: [E_STRICT = "since 8.4, the error level was removed"],
}

const E_ERROR: i64 = Level::ERROR.bits();
const E_WARNING: i64 = Level::WARNING.bits();
const E_PARSE: i64 = Level::PARSE.bits();
const E_NOTICE: i64 = Level::NOTICE.bits();
const E_CORE_ERROR: i64 = Level::CORE_ERROR.bits();
const E_CORE_WARNING: i64 = Level::CORE_WARNING.bits();
const E_COMPILE_ERROR: i64 = Level::COMPILE_ERROR.bits();
const E_COMPILE_WARNING: i64 = Level::COMPILE_WARNING.bits();
const E_USER_ERROR: i64 = Level::USER_ERROR.bits();
const E_USER_WARNING: i64 = Level::USER_WARNING.bits();
const E_USER_NOTICE: i64 = Level::USER_NOTICE.bits();
const E_RECOVERABLE_ERROR: i64 = Level::RECOVERABLE_ERROR.bits();
const E_DEPRECATED: i64 = Level::DEPRECATED.bits();
const E_USER_DEPRECATED: i64 = Level::USER_DEPRECATED.bits();
const E_STRICT: i64 = 2048;
const E_ALL: i64 = Level::all().bits();

#[php_function(alias = "die")]
fn exit(
    #[ty("string|int")]
    #[default(0)]
    status: &Value,
) -> Result<Never> {
    match status.as_str() {
        Some(message) => output::write(message)?,
        None => lifecycle::set_exit_code(status.int() as i32),
    }
    Err(Throw::new(Unwind::Exit))
}

#[php_function]
fn error_reporting(#[default(null)] error_level: Option<i64>) -> Result<i64> {
    let before = diagnostic::reporting().bits();
    if let Some(level) = error_level.filter(|&level| level != before)
        && let Some(setting) = ini::setting(b"error_reporting")
    {
        ini::set(setting, Str::from_int(level))?;
        diagnostic::set_reporting(Some(Level::from_bits_retain((level as i32).into())));
    }
    Ok(before)
}

#[php_function(alias = "user_error", returns = "true")]
fn trigger_error(message: &Str, #[default(E_USER_NOTICE)] error_level: i64) -> Result<bool> {
    match error_level {
        E_USER_ERROR => diagnose!(
            DEPRECATED,
            "Passing E_USER_ERROR to trigger_error() is deprecated since 8.4, throw an exception or call exit with a string message instead"
        )?,
        E_USER_WARNING | E_USER_NOTICE | E_USER_DEPRECATED => {}
        _ => {
            return Err(value_error!(
                2,
                "must be one of E_USER_ERROR, E_USER_WARNING, E_USER_NOTICE, or E_USER_DEPRECATED"
            ));
        }
    }
    diagnostic::raise(Level::from_bits_retain(error_level), message.clone()).map(|()| true)
}

type Stack = &'static RequestLocal<Handlers>;

fn given(handlers: &mut Handlers) -> Value {
    handlers.current.as_ref().map(|handler| handler.given.clone()).into()
}

#[inline(always)]
fn install(stack: Stack, callback: &Value, levels: Level) -> Result<Value> {
    let callable = Option::<Callable>::extract(callback, 0)?;
    Ok(stack.with(|handlers| {
        let before = given(handlers);
        handlers.previous.push(handlers.current.take());
        handlers.current = callable.map(|callable| Handler { given: callback.clone(), callable, levels });
        before
    }))
}

#[inline(always)]
fn restore(stack: Stack) -> Result<bool> {
    stack.with(|handlers| handlers.current = handlers.previous.pop().flatten());
    php2rs::poll(php2rs::Here).map(|()| true)
}

#[php_function(returns = "")]
fn set_error_handler(
    #[ty("?callable")]
    #[unchecked]
    callback: &Value,
    #[default(E_ALL)] error_levels: i64,
) -> Result<Value> {
    install(&ERROR_HANDLERS, callback, Level::from_bits_retain(error_levels))
}

#[php_function(returns = "true")]
fn restore_error_handler() -> Result<bool> {
    restore(&ERROR_HANDLERS)
}

#[php_function(returns = "?callable")]
fn get_error_handler() -> Value {
    ERROR_HANDLERS.with(given)
}

#[php_function(returns = "")]
fn set_exception_handler(
    #[ty("?callable")]
    #[unchecked]
    callback: &Value,
) -> Result<Value> {
    install(&EXCEPTION_HANDLERS, callback, Level::all())
}

#[php_function(returns = "true")]
fn restore_exception_handler() -> Result<bool> {
    restore(&EXCEPTION_HANDLERS)
}

#[php_function(returns = "?callable")]
fn get_exception_handler() -> Value {
    EXCEPTION_HANDLERS.with(given)
}

//! `assert`.

use php2rs::ini::{self, Setting};
use php2rs::{
    Callable, Given, Here, Location, Param, Result, Throw, Unwind, Value, View, complain, php_function, request_local,
    throw, value_error,
};

php2rs::export! {
    functions: [assert, assert_options],
    classes: [AssertionError],
    deprecated: [
        ASSERT_ACTIVE = DEPRECATION, ASSERT_CALLBACK = DEPRECATION, ASSERT_BAIL = DEPRECATION,
        ASSERT_WARNING = DEPRECATION, ASSERT_EXCEPTION = DEPRECATION,
    ],
    settings: [
        Setting::new("assert.active", "1"),
        Setting::new("assert.bail", "0"),
        Setting::new("assert.warning", "1"),
        Setting::unset("assert.callback"),
        Setting::new("assert.exception", "1"),
    ],
}

const ASSERT_ACTIVE: i64 = 1;
const ASSERT_CALLBACK: i64 = 2;
const ASSERT_BAIL: i64 = 3;
const ASSERT_WARNING: i64 = 4;
const ASSERT_EXCEPTION: i64 = 5;
const DEPRECATION: &str = "since 8.3, as assert_options() is deprecated";

php2rs::exceptions!(AssertionError: "Error");

request_local! {
    static CALLBACK: Option<Value>;
}

fn callback() -> Value {
    CALLBACK
        .with(|callback| callback.clone())
        .unwrap_or_else(|| ini::get("assert.callback").filter(|name| !name.is_empty()).into())
}

#[php_function(shortcut = holds)]
fn assert(
    assertion: &Value,
    #[ty("Throwable|string|null")]
    #[default(null)]
    description: &Value,
) -> Result<bool> {
    if assertion.is_truthy() || !ini::settings().assertions || !ini::flag("assert.active") {
        return Ok(true);
    } else if let View::Object(exception) = description.view() {
        return Err(exception.clone().into());
    }
    let callback = callback();
    if !callback.is_null() {
        let Location { file, line } = Location::current();
        let mut arguments = [file.into(), i64::from(line).into(), Value::NULL, description.clone()];
        Callable::extract(&callback, 0)?.call(Here, &mut arguments[..if description.is_null() { 3 } else { 4 }])?;
    }
    match (ini::flag("assert.exception"), description.as_str()) {
        (true, Some(description)) => return Err(throw!(AssertionError, "{description}")),
        (true, None) => return Err(throw!(AssertionError, "assert(false)")),
        _ if !ini::flag("assert.warning") => {}
        (false, Some(description)) => complain!(WARNING, "{description} failed")?,
        (false, None) => complain!(WARNING, "Assertion failed")?,
    }
    if ini::flag("assert.bail") { Err(Throw::new(Unwind::Exit)) } else { Ok(false) }
}

#[inline(always)]
fn holds(arguments: &[Value]) -> Option<Value> {
    let [assertion, description] = arguments else { return None };
    (assertion.bool() && description.as_str().is_some()).then_some(Value::TRUE)
}

#[php_function(since = "8.3")]
fn assert_options(option: i64, value: Given<&Value>) -> Result<Value> {
    let name = match option {
        ASSERT_ACTIVE => "assert.active",
        ASSERT_BAIL => "assert.bail",
        ASSERT_WARNING => "assert.warning",
        ASSERT_EXCEPTION => "assert.exception",
        ASSERT_CALLBACK => {
            let before = callback();
            value.0.inspect(|&value| CALLBACK.with(|callback| *callback = Some(value.clone())));
            return Ok(before);
        }
        _ => return Err(value_error!(1, "must be an ASSERT_* constant")),
    };
    let before = i64::from(ini::flag(name));
    if let Some((value, setting)) = value.0.zip(ini::setting(name.as_bytes())) {
        ini::set(setting, value.to_str()?)?;
    }
    Ok(before.into())
}

//! Environment variables. `putenv` changes only the request's view of them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use php2rs::{Array, Key, Result, Str, Value, php_function, request_local, value_error};

php2rs::export! {
    functions: [getenv, putenv],
}

request_local! {
    /// `false` says that a variable was removed.
    static CHANGES: Array;
}

/// The environment as the request sees it.
pub(crate) fn variables() -> Array {
    let mut variables = Array::new();
    for (name, value) in std::env::vars_os().filter(|(name, _)| name != "PHP2RS_ARGV0") {
        variables.insert(&Str::new(name.as_bytes()), value.as_bytes());
    }
    for (name, value) in CHANGES.with(|changes| changes.clone()).iter() {
        if value.as_str().is_some() { variables.insert(name, value) } else { drop(variables.remove(name)) }
    }
    variables
}

/// Gives a child process the request's changes.
pub(crate) fn pass_to(command: &mut std::process::Command) {
    command.env_remove("PHP2RS_ARGV0");
    for (name, value) in CHANGES.with(|changes| changes.clone()).iter() {
        let name = name.to_str();
        match value.as_str() {
            Some(value) => command.env(OsStr::from_bytes(&name), OsStr::from_bytes(value)),
            None => command.env_remove(OsStr::from_bytes(&name)),
        };
    }
}

#[php_function(returns = "array|string|false")]
pub(super) fn getenv(#[default(null)] name: Option<&Str>, #[default(false)] local_only: bool) -> Value {
    let Some(name) = name else { return variables().into() };
    (CHANGES.with(|changes| changes.value(name)))
        .or_else(|| Some(crate::http::incoming().filter(|_| !local_only)?.variables.get(&name[..])?.into()))
        .or_else(|| Some(std::env::var_os(OsStr::from_bytes(name))?.as_bytes().into()))
        .unwrap_or(Value::FALSE)
}

#[php_function]
fn putenv(assignment: &Str) -> Result<bool> {
    let (name, value) = match memchr::memchr(b'=', assignment) {
        Some(at) => (assignment.slice(..at), assignment.slice(at + 1..).into()),
        None => (assignment.clone(), Value::FALSE),
    };
    if name.is_empty() {
        return Err(value_error!(1, "must have a valid syntax"));
    }
    CHANGES.with(|changes| changes.insert(Key::from(&name), value));
    Ok(true)
}

//! The ini settings, which hold still while a session is active, and the functions that read and change one.

use php2rs::ini::{self, Setting};
use php2rs::{Location, OrFalse, Result, Str, complain, convert, php_function, text, value_error};
use php2rs_ext_standard::file::PathArg;
use php2rs_ext_standard::http::headers;

use crate::{format, session, store};

php2rs::export! {
    functions: [session_name, session_module_name, session_save_path, session_cache_limiter, session_cache_expire],
    settings: [
        Setting::new("session.auto_start", "0").system(),
        guarded("session.cache_expire", "180"),
        guarded("session.cache_limiter", "nocache"),
        guarded("session.cookie_domain", ""),
        guarded("session.cookie_httponly", "0"),
        guarded("session.cookie_lifetime", "0").on_change(check_lifetime),
        guarded("session.cookie_partitioned", "0"),
        guarded("session.cookie_path", "/"),
        guarded("session.cookie_samesite", ""),
        guarded("session.cookie_secure", "0"),
        guarded("session.gc_divisor", "100"),
        guarded("session.gc_maxlifetime", "1440"),
        guarded("session.gc_probability", "1"),
        guarded("session.lazy_write", "1"),
        guarded("session.name", "PHPSESSID").on_change(check_name),
        guarded("session.save_handler", "files").on_change(check_handler),
        guarded("session.save_path", ""),
        guarded("session.serialize_handler", "php").on_change(check_format),
        guarded("session.sid_bits_per_character", "4"),
        guarded("session.sid_length", "32"),
        guarded("session.use_cookies", "1"),
        guarded("session.use_only_cookies", "1").on_change(|value| is_kept(convert::str_to_int(value) != 0)),
        guarded("session.use_strict_mode", "0"),
        guarded("session.use_trans_sid", "0").on_change(|value| is_kept(convert::str_to_int(value) == 0)),
    ],
}

const fn guarded(name: &'static str, default: &'static str) -> Setting {
    Setting::new(name, default).on_change(|_| is_allowed(true, ""))
}

fn is_allowed(is_valid: bool, complaint: impl std::fmt::Display) -> Result<bool> {
    if !may_change("Session ini settings")? {
        return Ok(false);
    }
    if is_valid { Ok(true) } else { complain!(WARNING, "{complaint}").map(|()| false) }
}

fn is_kept(is_default: bool) -> Result<bool> {
    is_allowed(is_default, "php2rs takes a session's ID from a cookie only")
}

fn check_lifetime(value: &Str) -> Result<bool> {
    is_allowed(convert::str_to_int(value) >= 0, "CookieLifetime cannot be negative")
}

fn check_name(name: &Str) -> Result<bool> {
    let is_number = str::from_utf8(name).is_ok_and(|name| name.parse::<f64>().is_ok_and(f64::is_finite));
    is_allowed(
        !name.is_empty() && !is_number && !name.iter().any(|byte| b"=,;.[ \t\r\n\x0b\x0c\0".contains(byte)),
        format_args!(
            "session.name \"{name}\" must not be numeric, empty, contain null bytes or any of the following characters \
             \"=,;.[ \\t\\r\\n\\013\\014\""
        ),
    )
}

fn check_handler(name: &Str) -> Result<bool> {
    if *name == *"user" {
        return is_allowed(store::has_user(), "Session save handler \"user\" cannot be set by ini_set()");
    }
    is_allowed(*name == *"files", format_args!("Session save handler \"{name}\" cannot be found"))
}

fn check_format(name: &Str) -> Result<bool> {
    is_allowed(format::Format::named(name).is_some(), format_args!("Serialization handler \"{name}\" cannot be found"))
}

/// ` (started from FILE on line N)`.
pub(crate) fn since(verb: &str, location: Option<Location>) -> Str {
    location.map(|Location { file, line }| text!(" ({verb} from {file} on line {line})")).unwrap_or_default()
}

/// Warns that `action` is too late, if it is.
pub(crate) fn precedes_headers(action: impl std::fmt::Display) -> Result<bool> {
    if headers::are_sent() {
        complain!(WARNING, "{action} after headers have already been sent{}", since("sent", headers::origin()))?;
    }
    Ok(!headers::are_sent())
}

/// Warns if it is too late to change `subject`.
pub(crate) fn may_change(subject: &str) -> Result<bool> {
    if session::is_active() {
        complain!(
            WARNING,
            "{subject} cannot be changed when a session is active{}",
            since("started", session::origin())
        )?;
        return Ok(false);
    }
    precedes_headers(format_args!("{subject} cannot be changed"))
}

pub(crate) fn get(name: &str) -> Str {
    ini::get(name).unwrap_or_default()
}

/// `name` lacks its `session.`.
pub(crate) fn set(name: impl std::fmt::Display, value: Str) -> Result<bool> {
    ini::setting(&text!("session.{name}")).map_or(Ok(false), |setting| ini::set(setting, value))
}

fn exchange(name: &str, subject: &str, value: Option<&Str>) -> Result<OrFalse<Str>> {
    let before = get(&format!("session.{name}"));
    if let Some(value) = value {
        if !may_change(subject)? {
            return Ok(OrFalse(None));
        }
        set(name, value.clone())?;
    }
    Ok(OrFalse(Some(before)))
}

#[php_function]
fn session_name(#[default(null)] name: Option<&Str>) -> Result<OrFalse<Str>> {
    exchange("name", "Session name", name)
}

#[php_function]
fn session_module_name(#[default(null)] module: Option<&Str>) -> Result<OrFalse<Str>> {
    match module.map(php2rs::lowercase) {
        Some(name) if name == *"user" => Err(value_error!(1, "cannot be \"user\"")),
        Some(name) if name != *"files" => {
            complain!(WARNING, "Session handler module \"{name}\" cannot be found").map(|()| OrFalse(None))
        }
        name => exchange("save_handler", "Session save handler module", name.as_ref()),
    }
}

#[php_function]
fn session_save_path(#[default(null)] path: Option<PathArg<'_>>) -> Result<OrFalse<Str>> {
    exchange("save_path", "Session save path", path.map(|path| path.0))
}

#[php_function]
fn session_cache_limiter(#[default(null)] value: Option<&Str>) -> Result<OrFalse<Str>> {
    exchange("cache_limiter", "Session cache limiter", value)
}

#[php_function]
fn session_cache_expire(#[default(null)] value: Option<i64>) -> Result<OrFalse<i64>> {
    let before = ini::int("session.cache_expire");
    let changed = exchange("cache_expire", "Session cache expiration", value.map(Str::from_int).as_ref())?;
    Ok(OrFalse((changed.0.is_some() || session::is_active()).then_some(before)))
}

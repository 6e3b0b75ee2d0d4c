//! The headers of a session: its cookie, and those that limit caching.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use php2rs::{Array, Result, Str, Symbols, Value, complain, ini, literal, php_function, text, value_error};
use php2rs_ext_standard::http::cookie::{self, Attributes};
use php2rs_ext_standard::http::headers::{self, Earlier};

use crate::settings::{self, get};

php2rs::export! {
    functions: [session_get_cookie_params, session_set_cookie_params],
}

/// The id in `$_COOKIE`, which the script may have changed.
pub(crate) fn received() -> Option<Str> {
    let cookies = Symbols::globals().slot(&literal!("_COOKIE")).get().into_array()?;
    cookies.value(&get("session.name"))?.into_str().filter(|id| !id.is_empty() && ini::flag("session.use_cookies"))
}

pub(crate) fn send(id: &Str) -> Result<()> {
    if !ini::flag("session.use_cookies") {
        return Ok(());
    }
    let (name, lifetime) = (get("session.name"), ini::int("session.cookie_lifetime"));
    let attributes = Attributes {
        expires: if lifetime > 0 { cookie::now().saturating_add(lifetime) } else { 0 },
        path: get("session.cookie_path"),
        domain: get("session.cookie_domain"),
        is_secure: ini::flag("session.cookie_secure"),
        is_http_only: ini::flag("session.cookie_httponly"),
        same_site: get("session.cookie_samesite"),
        is_partitioned: ini::flag("session.cookie_partitioned"),
    };
    headers::withdraw(&text!("Set-Cookie: {name}="));
    cookie::set(&name, id, &attributes).map(drop)
}

pub(crate) fn limit_caching() -> Result<()> {
    const PAST: &str = "Expires: Thu, 19 Nov 1981 08:52:00 GMT";
    let seconds = ini::int("session.cache_expire").saturating_mul(60);
    let control = |audience: &str| text!("Cache-Control: {audience}, max-age={seconds}");
    let modified = || {
        let script = php2rs::script::included_files().into_iter().next()?;
        let time = std::fs::metadata(std::ffi::OsStr::from_bytes(&script)).ok()?.mtime();
        Some(text!("Last-Modified: {}", cookie::date(time)))
    };
    let lines = match &get("session.cache_limiter").to_ascii_lowercase()[..] {
        b"nocache" => {
            [PAST, "Cache-Control: no-store, no-cache, must-revalidate", "Pragma: no-cache"].map(|it| Some(it.into()))
        }
        b"private" => [Some(PAST.into()), Some(control("private")), modified()],
        b"private_no_expire" => [None, Some(control("private")), modified()],
        b"public" => {
            let expiry = cookie::date(cookie::now().saturating_add(seconds));
            [Some(text!("Expires: {expiry}")), Some(control("public")), modified()]
        }
        _ => return Ok(()),
    };
    lines.iter().flatten().try_for_each(|line| headers::add(line, Earlier::Replaced).map(drop))
}

#[php_function]
fn session_get_cookie_params() -> Array {
    Array::record([
        (literal!("lifetime"), ini::int("session.cookie_lifetime").into()),
        (literal!("path"), get("session.cookie_path").into()),
        (literal!("domain"), get("session.cookie_domain").into()),
        (literal!("secure"), ini::flag("session.cookie_secure").into()),
        (literal!("partitioned"), ini::flag("session.cookie_partitioned").into()),
        (literal!("httponly"), ini::flag("session.cookie_httponly").into()),
        (literal!("samesite"), get("session.cookie_samesite").into()),
    ])
}

#[php_function]
fn session_set_cookie_params(
    #[ty("array|int")] lifetime_or_options: &Value,
    #[default(null)] path: Option<&Str>,
    #[default(null)] domain: Option<&Str>,
    #[default(null)] secure: Option<bool>,
    #[default(null)] httponly: Option<bool>,
) -> Result<bool> {
    if !settings::may_change("Session cookie parameters")? {
        return Ok(false);
    }
    let listed: [(&str, Value); 4] =
        [("path", path.into()), ("domain", domain.into()), ("secure", secure.into()), ("httponly", httponly.into())];
    let mut changes = Vec::new();
    if let Some(options) = lifetime_or_options.as_array() {
        if let Some(index) = listed.iter().position(|(_, value)| !value.is_null()) {
            return Err(value_error!(index + 2, "must be null when argument #1 ($lifetime_or_options) is an array"));
        }
        for (key, value) in options.iter() {
            let name = php2rs::lowercase(&key.to_str());
            match ini::setting(&text!("session.cookie_{name}")) {
                Some(_) => changes.push((name, value)),
                None => complain!(
                    WARNING,
                    "Argument #1 ($lifetime_or_options) contains an unrecognized key \"{}\"",
                    key.to_str()
                )?,
            }
        }
        if changes.is_empty() {
            return Err(value_error!(1, "must contain at least 1 valid key"));
        }
    } else {
        changes.push(("lifetime".into(), lifetime_or_options.clone()));
        changes
            .extend(listed.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.into(), value)));
    }
    for (name, value) in changes {
        let is_flag = matches!(&*name, b"secure" | b"httponly" | b"partitioned");
        let value = if is_flag { Str::from_int(value.is_truthy().into()) } else { value.to_str()? };
        if !settings::set(format_args!("cookie_{name}"), value)? {
            return Ok(false);
        }
    }
    Ok(true)
}

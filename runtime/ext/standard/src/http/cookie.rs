//! `Set-Cookie`.

use jiff::Timestamp;
use php2rs::{Result, Str, StrBuf, Value, frame, php_function, throw, value_error};

use super::headers::{self, Earlier};
use crate::url::encode::rawurlencode;

php2rs::export! {
    functions: [setcookie, setrawcookie],
}

const SEPARATORS: &[u8] = b",; \t\r\n\x0b\x0c";
const SEPARATOR_NAMES: &str = r#"",", ";", " ", "\t", "\r", "\n", "\013", or "\014""#;

/// The start of the year 10000.
const TOO_LATE: i64 = 253_402_300_800;

#[derive(Default)]
pub struct Attributes {
    /// A Unix time, or 0 for the end of the browser's session.
    pub expires: i64,
    pub path: Str,
    pub domain: Str,
    pub is_secure: bool,
    pub is_http_only: bool,
    pub same_site: Str,
    pub is_partitioned: bool,
}

/// A Unix time as HTTP writes it.
pub fn date(time: i64) -> String {
    Timestamp::from_second(time).unwrap_or(Timestamp::MAX).strftime("%a, %d %b %Y %H:%M:%S GMT").to_string()
}

pub fn now() -> i64 {
    Timestamp::now().as_second()
}

/// Adds the header for a cookie whose value is not encoded yet.
pub fn set(name: &Str, value: &Str, attributes: &Attributes) -> Result<bool> {
    set_raw(name, &rawurlencode(value), attributes)
}

fn set_raw(name: &Str, value: &Str, attributes: &Attributes) -> Result<bool> {
    let (value, expires) = if value.is_empty() { (&"deleted".into(), 1) } else { (value, attributes.expires) };
    let mut line = StrBuf::new();
    write!(line, "Set-Cookie: {name}={value}");
    if expires > 0 {
        write!(line, "; expires={}; Max-Age={}", date(expires), (expires - now()).max(0));
    }
    let parts: [(&str, bool, &[u8]); 6] = [
        ("; path=", !attributes.path.is_empty(), &attributes.path),
        ("; domain=", !attributes.domain.is_empty(), &attributes.domain),
        ("; secure", attributes.is_secure, b""),
        ("; HttpOnly", attributes.is_http_only, b""),
        ("; SameSite=", !attributes.same_site.is_empty(), &attributes.same_site),
        ("; Partitioned", attributes.is_partitioned, b""),
    ];
    for (label, _, text) in parts.into_iter().filter(|(_, is_set, _)| *is_set) {
        line.push(label.as_bytes());
        line.push(text);
    }
    headers::add(&line.finish(), Earlier::Kept)
}

fn has_separator(text: &[u8]) -> bool {
    text.iter().any(|byte| SEPARATORS.contains(byte))
}

/// Checks the arguments that the two functions share. `listed` holds those after the third.
fn attributes(name: &Str, expires_or_options: &Value, listed: Attributes) -> Result<Attributes> {
    let function = || frame::with_top(|frame| Some(php2rs::call::describe(frame))).unwrap_or_default();
    let mut attributes = Attributes { expires: expires_or_options.as_int().unwrap_or(0), ..listed };
    if let Some(options) = expires_or_options.as_array() {
        if !attributes.path.is_empty()
            || !attributes.domain.is_empty()
            || attributes.is_secure
            || attributes.is_http_only
        {
            return Err(throw!(
                ArgumentCountError,
                "{}(): Expects exactly 3 arguments when argument #3 ($expires_or_options) is an array",
                function()
            ));
        }
        for (key, value) in options.iter() {
            match &key.to_str().to_ascii_lowercase()[..] {
                _ if key.as_int().is_some() => {
                    return Err(throw!(ValueError, "{}(): option array cannot have numeric keys", function()));
                }
                b"expires" => attributes.expires = value.to_int()?,
                b"path" => attributes.path = value.to_str()?,
                b"domain" => attributes.domain = value.to_str()?,
                b"secure" => attributes.is_secure = value.is_truthy(),
                b"httponly" => attributes.is_http_only = value.is_truthy(),
                b"samesite" => attributes.same_site = value.to_str()?,
                b"partitioned" => attributes.is_partitioned = value.is_truthy(),
                _ => return Err(throw!(ValueError, "{}(): option \"{}\" is invalid", function(), key.to_str())),
            }
        }
    }
    let refuse =
        |option: &str, complaint: &str| throw!(ValueError, "{}(): \"{option}\" option cannot {complaint}", function());
    if name.is_empty() {
        Err(value_error!(1, "must not be empty"))
    } else if name.contains(&b'=') || has_separator(name) {
        Err(value_error!(1, "cannot contain \"=\", {SEPARATOR_NAMES}"))
    } else if has_separator(&attributes.path) {
        Err(refuse("path", &format!("contain {SEPARATOR_NAMES}")))
    } else if has_separator(&attributes.domain) {
        Err(refuse("domain", &format!("contain {SEPARATOR_NAMES}")))
    } else if attributes.expires >= TOO_LATE {
        Err(refuse("expires", "have a year greater than 9999"))
    } else if attributes.is_partitioned && !attributes.is_secure {
        Err(refuse("partitioned", "be used without \"secure\" option"))
    } else {
        Ok(attributes)
    }
}

fn listed(path: &Str, domain: &Str, is_secure: bool, is_http_only: bool) -> Attributes {
    Attributes { path: path.clone(), domain: domain.clone(), is_secure, is_http_only, ..Attributes::default() }
}

#[php_function]
fn setcookie(
    name: &Str,
    #[default("")] value: &Str,
    #[ty("array|int")]
    #[default(0)]
    expires_or_options: &Value,
    #[default("")] path: &Str,
    #[default("")] domain: &Str,
    #[default(false)] secure: bool,
    #[default(false)] httponly: bool,
) -> Result<bool> {
    set(name, value, &attributes(name, expires_or_options, listed(path, domain, secure, httponly))?)
}

#[php_function]
fn setrawcookie(
    name: &Str,
    #[default("")] value: &Str,
    #[ty("array|int")]
    #[default(0)]
    expires_or_options: &Value,
    #[default("")] path: &Str,
    #[default("")] domain: &Str,
    #[default(false)] secure: bool,
    #[default(false)] httponly: bool,
) -> Result<bool> {
    let attributes = attributes(name, expires_or_options, listed(path, domain, secure, httponly))?;
    if has_separator(value) {
        return Err(value_error!(2, "cannot contain {SEPARATOR_NAMES}"));
    }
    set_raw(name, value, &attributes)
}

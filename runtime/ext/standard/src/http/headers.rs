//! The status and the headers of the response.

use php2rs::ini::{self, Setting};
use php2rs::{
    Array, Callable, Here, Location, Ref, Result, Str, Value, complain, constants, convert, diagnose, lifecycle,
    literal, php_function, request_local, text,
};

php2rs::export! {
    functions: [header, header_remove, headers_list, headers_sent, http_response_code, header_register_callback],
    settings: [
        Setting::new("default_mimetype", "text/html").on_change(|value| Ok(!value.iter().any(is_forbidden))),
        Setting::new("expose_php", "1").system(),
    ],
}

/// What precedes a response's body.
pub struct Head<'a> {
    pub status: i64,
    /// The script's own words for the status, if it gave any.
    pub reason: &'a [u8],
    /// None holds a line break.
    pub lines: &'a [Str],
}

#[derive(Default)]
struct Response {
    /// The command line has none, and keeps no headers.
    send: Option<fn(&Head<'_>)>,
    status: i64,
    /// What followed the status in `header('HTTP/...')`.
    reason: Option<Str>,
    lines: Vec<Str>,
    has_type: bool,
    has_seen_fatal: bool,
    callback: Option<Callable>,
    is_sent: bool,
    /// Where the output started.
    origin: Option<Location>,
}

request_local! {
    static RESPONSE: Response;
}

fn response<R>(action: impl FnOnce(&mut Response) -> R) -> R {
    RESPONSE.with(|response| {
        if response.send.is_some() && !response.has_seen_fatal && lifecycle::outcome().fatal.is_some() {
            response.has_seen_fatal = true;
            // A page that shows its error keeps its status, since browsers may hide the body of a 500.
            if !response.is_sent && response.status == 200 && !ini::flag("display_errors") {
                response.set_status(500);
            }
        }
        action(response)
    })
}

impl Response {
    fn set_status(&mut self, status: i64) {
        if self.status != status {
            (self.status, self.reason) = (status, None);
        }
    }

    fn remove(&mut self, name: &[u8]) {
        self.lines.retain(|line| !name_of(line).is_some_and(|own| own.eq_ignore_ascii_case(name)));
    }
}

fn is_forbidden(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n' | 0)
}

fn name_of(line: &[u8]) -> Option<&[u8]> {
    memchr::memchr(b':', line).map(|colon| &line[..colon])
}

pub(super) fn begin(send: fn(&Head<'_>)) {
    let version = ini::flag("expose_php").then(|| constants::get(&literal!("PHP_VERSION"), None).ok()?.into_str());
    let mut lines = Vec::with_capacity(8);
    lines.extend(version.flatten().map(|version| text!("X-Powered-By: PHP/{version}")));
    RESPONSE.with(|response| *response = Response { send: Some(send), status: 200, lines, ..Response::default() });
}

/// Runs before the request's first byte of output.
pub(crate) fn start_output() -> Result<()> {
    let origin = Some(Location::current()).filter(|origin| origin.line > 0);
    response(|response| response.origin = origin.filter(|_| !response.is_sent));
    send()
}

/// Sends the head, unless that has happened.
pub fn send() -> Result<()> {
    if RESPONSE.peek(|response| response.is_sent) == Some(true) {
        return Ok(());
    }
    let callback = response(|response| {
        if response.send.is_some() && !std::mem::replace(&mut response.has_type, true) && response.status != 304 {
            let kind = ini::get("default_mimetype").filter(|kind| !kind.is_empty());
            response.lines.extend(kind.map(|kind| match charset_for(&kind) {
                Some(charset) => text!("Content-type: {kind}; charset={charset}"),
                None => text!("Content-type: {kind}"),
            }));
        }
        response.callback.take()
    });
    let outcome = callback.map_or(Ok(()), |callback| callback.call(Here, &mut []).map(drop));
    response(|response| {
        if let Some(send) = response.send.filter(|_| !response.is_sent) {
            let reason = response.reason.as_deref().unwrap_or_default();
            send(&Head { status: response.status, reason, lines: &response.lines });
        }
        response.is_sent = true;
    });
    outcome
}

/// Sends the head of a request that has had no output.
pub(crate) fn finish() -> Result<()> {
    if RESPONSE.peek(|_| ()).is_some() { send() } else { Ok(()) }
}

fn charset_for(kind: &[u8]) -> Option<Str> {
    let is_wanted = kind.starts_with(b"text/") && memchr::memmem::find(kind, b"charset=").is_none();
    is_wanted.then(|| ini::get("default_charset")).flatten().filter(|charset| !charset.is_empty())
}

pub fn are_sent() -> bool {
    response(|response| response.is_sent)
}

/// Where the output started.
pub fn origin() -> Option<Location> {
    response(|response| response.origin.clone())
}

/// Warns if the head can no longer change.
fn is_open() -> Result<bool> {
    if !are_sent() {
        return Ok(true);
    }
    let origin = origin().map(|Location { file, line }| text!(" by (output started at {file}:{line})"));
    diagnose!(WARNING, "Cannot modify header information - headers already sent{}", origin.unwrap_or_default())?;
    Ok(false)
}

/// What becomes of the earlier headers with a new one's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Earlier {
    Replaced,
    Kept,
}

/// Adds a header, or warns why it cannot be added.
pub fn add(line: &Str, earlier: Earlier) -> Result<bool> {
    if !is_open()? {
        return Ok(false);
    }
    let mut line = line.slice(..line.trim_ascii_end().len());
    match line.iter().find(|byte| is_forbidden(byte)) {
        Some(0) => return diagnose!(WARNING, "Header may not contain NUL bytes").map(|()| false),
        Some(_) => {
            return diagnose!(WARNING, "Header may not contain more than a single header, new line detected")
                .map(|()| false);
        }
        None if line.is_empty() => return Ok(false),
        None => {}
    }
    response(|response| {
        if line.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"HTTP/")) {
            let rest = memchr::memchr(b' ', &line).map_or(&b"200"[..], |space| line[space..].trim_ascii_start());
            response.status = convert::str_to_int(rest);
            response.reason =
                Some(memchr::memchr(b' ', rest).map(|space| Str::new(&rest[space + 1..])).unwrap_or_default());
            return;
        }
        if let Some(name) = name_of(&line) {
            if earlier == Earlier::Replaced {
                response.remove(name);
            }
            if name.eq_ignore_ascii_case(b"Location") && !matches!(response.status, 201 | 300..400) {
                response.set_status(302);
            } else if name.eq_ignore_ascii_case(b"WWW-Authenticate") {
                response.set_status(401);
            } else if name.eq_ignore_ascii_case(b"Content-Type") {
                response.has_type = true;
                let kind = line[name.len() + 1..].trim_ascii_start();
                if let Some(charset) = charset_for(kind) {
                    line = text!("Content-type: {};charset={charset}", php2rs::Text(kind));
                }
            }
        }
        if response.send.is_some() {
            response.lines.push(line);
        }
    });
    Ok(true)
}

/// Drops the headers that start with `start`.
pub fn withdraw(start: &[u8]) {
    response(|response| response.lines.retain(|line| !line.starts_with(start)));
}

#[php_function]
fn header(header: &Str, #[default(true)] replace: bool, #[default(0)] response_code: i64) -> Result<()> {
    if add(header, if replace { Earlier::Replaced } else { Earlier::Kept })? && response_code != 0 {
        response(|response| response.set_status(response_code));
    }
    Ok(())
}

#[php_function]
fn header_remove(#[default(null)] name: Option<&Str>) -> Result<()> {
    match name {
        _ if !is_open()? => {}
        Some(name) if name.contains(&b':') => diagnose!(WARNING, "Header to delete may not contain colon.")?,
        Some(name) => response(|response| response.remove(name.trim_ascii_end())),
        None => response(|response| response.lines.clear()),
    }
    Ok(())
}

#[php_function]
fn headers_list() -> Array {
    response(|response| response.lines.iter().collect())
}

#[php_function]
fn headers_sent(
    #[ty("")]
    #[default(null)]
    filename: Option<&Ref>,
    #[ty("")]
    #[default(null)]
    line: Option<&Ref>,
) -> Result<bool> {
    let origin = origin().filter(|_| are_sent()).unwrap_or(Location { file: Str::default(), line: 0 });
    filename.map(|filename| filename.set(origin.file.into())).transpose()?;
    line.map(|line| line.set(i64::from(origin.line).into())).transpose()?;
    Ok(are_sent())
}

#[php_function(returns = "int|bool")]
fn http_response_code(#[default(0)] response_code: i64) -> Result<Value> {
    let (before, has_line) = response(|response| (response.status, response.reason.is_some()));
    if response_code != 0 {
        if are_sent() {
            let origin = origin().map(|Location { file, line }| text!(" (output started at {file}:{line})"));
            complain!(WARNING, "Cannot set response code - headers already sent{}", origin.unwrap_or_default())?;
            return Ok(Value::FALSE);
        }
        if has_line {
            complain!(WARNING, "Calling http_response_code() after header('HTTP/...') has no effect")?;
        } else {
            response(|response| response.status = response_code);
        }
    }
    Ok(if before == 0 { (response_code != 0).into() } else { before.into() })
}

#[php_function]
fn header_register_callback(callback: Callable) -> bool {
    response(|response| response.callback = (!response.is_sent).then_some(callback));
    true
}

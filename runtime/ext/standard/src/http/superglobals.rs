//! The superglobals of a web request.

use std::os::unix::ffi::OsStrExt;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_STANDARD, Engine};
use php2rs::{Array, Literal, Result, Str, Symbols, Value, diagnose, ini, literal, request_local, symbols};

use super::Incoming;
use super::form::{self, Form, Limits};
use crate::url::encode::rawurldecode;
use crate::url::query::{self, Repeated};

#[derive(Default)]
struct Parsed {
    query: Array,
    cookies: Array,
    form: Form,
    time: f64,
}

request_local! {
    static PARSED: Parsed;
}

/// Parses the input at once, since its warnings come before the script. The other arrays wait for their first use.
pub(super) fn provide(incoming: &Rc<Incoming>) -> Result<()> {
    let order = ini::get("variables_order").unwrap_or_default().to_ascii_uppercase();
    let given =
        |letter: u8, name: &str| incoming.variables.get(name).filter(|it| !it.is_empty() && order.contains(&letter));
    let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as f64 / 1e6;
    let (mut parsed, mut complaints) = (Parsed { time, ..Parsed::default() }, Vec::new());
    if let Some(text) = given(b'G', "QUERY_STRING") {
        let excess = query::parse(text, &mut parsed.query, &mut complaints);
        complaints.extend(excess);
    }
    if given(b'P', "REQUEST_METHOD") == Some(b"POST") && ini::flag("enable_post_data_reading") {
        parsed.form = form::parse(incoming, &Limits::configured(), &mut complaints).unwrap_or_default();
    }
    if let Some(text) = given(b'C', "HTTP_COOKIE") {
        parse_cookies(text, &mut parsed.cookies, &mut complaints);
    }
    PARSED.with(|current| *current = parsed);
    symbols::provide_superglobals(build);
    Symbols::globals().reserve(&[literal!("_GET"), literal!("_POST"), literal!("_COOKIE"), literal!("_FILES")]);
    complaints.iter().try_for_each(|complaint| diagnose!(WARNING, "PHP Request Startup: {complaint}"))
}

fn parse_cookies(text: &[u8], cookies: &mut Array, complaints: &mut Vec<Str>) {
    let (most, deepest) = (ini::int("max_input_vars"), ini::int("max_input_nesting_level") as usize);
    let pairs = text.split(|&byte| byte == b';').map(<[u8]>::trim_ascii_start).filter(|pair| !pair.is_empty());
    for (count, pair) in (1..).zip(pairs) {
        if count > most {
            return complaints.push(query::too_many(most));
        }
        let mut sides = pair.splitn(2, |&byte| byte == b'=');
        let (name, value) = (sides.next().unwrap_or_default(), sides.next().unwrap_or_default());
        // Browsers send the cookie with the longest path first.
        complaints.extend(query::register(
            cookies,
            name,
            rawurldecode(&value.into()).into(),
            deepest,
            Repeated::FirstStays,
        ));
    }
}

fn build(name: &Str) -> Option<Value> {
    let array = match &**name {
        b"_GET" => PARSED.with(|parsed| parsed.query.clone()),
        b"_POST" => PARSED.with(|parsed| parsed.form.fields.clone()),
        b"_COOKIE" => PARSED.with(|parsed| parsed.cookies.clone()),
        b"_FILES" => PARSED.with(|parsed| parsed.form.files.clone()),
        b"_REQUEST" => request(),
        b"_ENV" => environment(0),
        b"_SERVER" => server(&*super::incoming()?),
        _ => return None,
    };
    Some(array.into())
}

fn request() -> Array {
    fn merge(into: &mut Array, from: &Array) {
        for (key, value) in from.entries() {
            let slot = into.entry(key);
            match (slot.as_array_mut(), value.as_array()) {
                (Some(into), Some(from)) => merge(into, from),
                _ => *slot = value.clone(),
            }
        }
    }
    let order = ini::get("request_order").or_else(|| ini::get("variables_order")).unwrap_or_default();
    let mut merged = Array::new();
    PARSED.with(|parsed| {
        for letter in order.to_ascii_uppercase() {
            match letter {
                b'G' => merge(&mut merged, &parsed.query),
                b'P' => merge(&mut merged, &parsed.form.fields),
                b'C' => merge(&mut merged, &parsed.cookies),
                _ => {}
            }
        }
    });
    merged
}

fn environment(room: usize) -> Array {
    static VARIABLES: LazyLock<Vec<[Literal; 2]>> = LazyLock::new(|| {
        std::env::vars_os().map(|pair| <[_; 2]>::from(pair).map(|text| Literal::intern(text.as_bytes()))).collect()
    });
    let mut variables = Array::with_hash_capacity(VARIABLES.len() + room);
    VARIABLES.iter().for_each(|[name, value]| variables.insert(&name.to_str(), value.to_str()));
    variables
}

fn server(incoming: &Incoming) -> Array {
    let mut server = environment(32);
    incoming.variables.iter().for_each(|(name, value)| server.insert(&Str::new(name), value));
    let variable = |name: &str| incoming.variables.get(name).unwrap_or_default();
    server.insert(&literal!("PHP_SELF"), &[variable("SCRIPT_NAME"), variable("PATH_INFO")].concat()[..]);
    let mut words = variable("HTTP_AUTHORIZATION").splitn(2, |&byte| byte == b' ');
    let (scheme, credentials) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    if scheme.eq_ignore_ascii_case(b"Digest") {
        server.insert(&literal!("PHP_AUTH_DIGEST"), credentials);
    } else if scheme.eq_ignore_ascii_case(b"Basic")
        && let Ok(pair) = BASE64_STANDARD.decode(credentials.trim_ascii())
        && let Some(colon) = memchr::memchr(b':', &pair)
    {
        server.insert(&literal!("PHP_AUTH_USER"), &pair[..colon]);
        server.insert(&literal!("PHP_AUTH_PW"), &pair[colon + 1..]);
    }
    let time = PARSED.with(|parsed| parsed.time);
    server.insert(&literal!("REQUEST_TIME_FLOAT"), time);
    server.insert(&literal!("REQUEST_TIME"), time as i64);
    server
}

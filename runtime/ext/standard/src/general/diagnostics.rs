//! The last error, and the error log.

use std::io::Write;

use php2rs::diagnostic::LAST;
use php2rs::{Array, Result, Str, ini, literal, output, php_function, text, value_error};

use super::c_library::{LOG_NOTICE, syslog};
use crate::file::{PathArg, os};
use crate::process::mail::mail;
use crate::stream::wrapper::{self, Request};

php2rs::export! {
    functions: [error_get_last, error_clear_last, error_log],
}

#[php_function]
fn error_get_last() -> Option<Array> {
    let last = LAST.with(|last| last.clone())?;
    let mut fields = Array::record([
        (literal!("type"), last.level.bits().into()),
        (literal!("message"), last.message.into()),
        (literal!("file"), last.location.file.into()),
        (literal!("line"), i64::from(last.location.line).into()),
    ]);
    last.trace.into_iter().for_each(|trace| fields.insert_new(literal!("trace"), trace));
    Some(fields)
}

#[php_function]
fn error_clear_last() {
    LAST.with(Option::take);
}

#[php_function]
fn error_log(
    message: &Str,
    #[default(0)] message_type: i64,
    #[default(null)] destination: Option<&Str>,
    #[default(null)] additional_headers: Option<&Str>,
) -> Result<bool> {
    match message_type {
        1 => {
            let [to, headers] = [destination, additional_headers].map(|text| text.cloned().unwrap_or_default());
            let (subject, nothing) = ("PHP error_log message".into(), Str::default());
            return mail(PathArg(&to), PathArg(&subject), PathArg(message), &headers.into(), PathArg(&nothing));
        }
        2 => return Err(value_error!(2, "cannot be 2 (TCP/IP)")),
        3 => {
            let stream = wrapper::open(&destination.cloned().unwrap_or_default(), &Request::new("a", false, None))?;
            return stream.map_or(Ok(false), |stream| stream.closing(|stream| Ok(stream.write(message)?.is_some())));
        }
        4 => {}
        _ if log(message) => return Ok(true),
        _ => {}
    }
    output::flush();
    Ok(std::io::stderr().write_all(&text!("{message}\n")).is_ok())
}

/// Writes an entry where the `error_log` setting says, if that can be done.
pub(crate) fn log(message: &Str) -> bool {
    let Some(path) = ini::get("error_log") else { return false };
    if path == *"syslog" {
        return syslog(LOG_NOTICE, message);
    }
    // The path may lead where `echo` goes.
    output::flush();
    let now = jiff::Timestamp::now();
    let clock = php2rs_ext_date::LocalClock::at(now.as_second());
    let local = now + jiff::SignedDuration::from_secs(clock.offset.into());
    let entry = text!("[{} {}] {message}\n", local.strftime("%d-%b-%Y %H:%M:%S"), clock.zone);
    std::fs::File::options()
        .append(true)
        .create(true)
        .open(os(&path))
        .and_then(|mut file| file.write_all(&entry))
        .is_ok()
}

//! The last error, and the error log.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;

use php2rs::diagnostic::LAST;
use php2rs::{Array, Result, Str, complain, ini, literal, output, php_function, text, value_error};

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
    #[default(null)] _additional_headers: Option<&Str>,
) -> Result<bool> {
    let append = |path: &[u8], text: &[u8]| {
        std::fs::File::options().append(true).create(true).open(OsStr::from_bytes(path))?.write_all(text)
    };
    match (message_type, destination.filter(|path| !path.is_empty())) {
        (1, _) => return complain!(WARNING, "Sending mail is not supported").map(|()| false),
        (2, _) => return Err(value_error!(2, "cannot be 2 (TCP/IP)")),
        (3, None) => return Err(php2rs::throw!(ValueError, "Path must not be empty")),
        (3, Some(path)) => {
            let Err(error) = append(path, message) else { return Ok(true) };
            return php2rs::diagnose!(WARNING, "error_log({path}): Failed to open stream: {error}").map(|()| false);
        }
        _ => {}
    }
    let stamped = || text!("[{} UTC] {message}\n", jiff::Timestamp::now().strftime("%d-%b-%Y %H:%M:%S"));
    if ini::get("error_log").filter(|_| message_type != 4).is_some_and(|path| append(&path, &stamped()).is_ok()) {
        return Ok(true);
    }
    output::flush();
    Ok(std::io::stderr().write_all(&text!("{message}\n")).is_ok())
}

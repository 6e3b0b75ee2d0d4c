//! `mail`, which hands a message to the `sendmail_path` command.

use php2rs::ini::{self, Setting};
use php2rs::{Array, Key, Result, Str, StrBuf, Value, View, complain, php_function, text, throw, value_error};

use super::shell;
use crate::file::PathArg;

php2rs::export! {
    functions: [mail],
    settings: [Setting::new("sendmail_path", "/usr/sbin/sendmail -t -i").system()],
}

/// The exit code of a message that was queued for later.
const QUEUED: i64 = 75;

const SINGLE: [&[u8]; 9] =
    [b"orig-date", b"from", b"sender", b"reply-to", b"cc", b"bcc", b"message-id", b"references", b"in-reply-to"];

/// Whether the byte at `at` belongs to a line break that continues a header.
fn is_folding(text: &[u8], at: usize) -> bool {
    (at.saturating_sub(2)..=at).any(|start| matches!(text[start..], [b'\r', b'\n', b' ' | b'\t', ..]))
}

/// A recipient or a subject, in which no byte may start another header.
fn one_line(text: &[u8]) -> Str {
    let text = text.trim_ascii_end();
    Str::new(
        &text
            .iter()
            .enumerate()
            .map(|(at, &byte)| if byte.is_ascii_control() && !is_folding(text, at) { b' ' } else { byte })
            .collect::<Vec<_>>(),
    )
}

fn push_header(out: &mut StrBuf, name: &Str, value: &Str) -> Result<()> {
    if name.iter().any(|&byte| !byte.is_ascii_graphic() || byte == b':') {
        return Err(throw!(ValueError, "Header name \"{name}\" contains invalid characters"));
    }
    let fault =
        match memchr::memchr3_iter(0, b'\r', b'\n', value).find(|&at| !is_folding(value, at)).map(|at| &value[at..]) {
            None => {
                write!(out, "{name}: {value}\r\n");
                return Ok(());
            }
            Some([b'\r', b'\n', ..]) => "CRLF characters that are used as a line separator and are",
            Some([b'\r', ..]) => "CR character that is",
            Some([b'\n', ..]) => "LF character that is",
            Some(_) => "NULL character that is",
        };
    Err(throw!(ValueError, "Header \"{name}\" contains {fault} not allowed in the header"))
}

fn spell_headers(headers: &Array) -> Result<Str> {
    let mut out = StrBuf::new();
    for (name, value) in headers.iter() {
        let Key::Str(name) = name else {
            return Err(throw!(TypeError, "Header name cannot be numeric, {} given", name.to_str()));
        };
        match (&name.to_ascii_lowercase()[..], value.view()) {
            (b"to", _) => return Err(throw!(ValueError, "The additional headers cannot contain the \"To\" header")),
            (b"subject", _) => {
                return Err(throw!(ValueError, "The additional headers cannot contain the \"Subject\" header"));
            }
            (_, View::Str(value)) => push_header(&mut out, name, value)?,
            (known, View::Array(_)) if SINGLE.contains(&known) => {
                return Err(throw!(TypeError, "Header \"{name}\" must be of type string, array given"));
            }
            (_, View::Array(values)) => {
                for value in values.values() {
                    let wrong = || {
                        throw!(
                            TypeError,
                            "Header \"{name}\" must only contain values of type string, {} found",
                            value.given_name()
                        )
                    };
                    push_header(&mut out, name, value.as_str().ok_or_else(wrong)?)?;
                }
            }
            _ => {
                return Err(throw!(
                    TypeError,
                    "Header \"{name}\" must be of type array|string, {} given",
                    value.given_name()
                ));
            }
        }
    }
    Ok(out.finish())
}

#[php_function]
pub(crate) fn mail(
    to: PathArg<'_>,
    subject: PathArg<'_>,
    message: PathArg<'_>,
    #[ty("array|string")]
    #[default([])]
    additional_headers: &Value,
    #[default("")] additional_params: PathArg<'_>,
) -> Result<bool> {
    let headers = additional_headers.as_array().map_or_else(|| additional_headers.to_str(), spell_headers)?;
    if headers.contains(&0) {
        return Err(value_error!(4, "must not contain any null bytes"));
    }
    let headers = Str::new(headers.trim_ascii_end());
    // An empty line would end the headers and start the message.
    let has_gap = headers.windows(2).any(|pair| matches!(pair, [b'\n', b'\r' | b'\n'] | [b'\r', b'\r']));
    if has_gap || headers.first().is_some_and(|&first| !first.is_ascii_graphic() || first == b':') {
        return complain!(WARNING, "Multiple or malformed newlines found in additional_header").map(|()| false);
    }
    let program = ini::get("sendmail_path").unwrap_or_default();
    let Ok(pipe) = shell::start(&text!("{program} {}", shell::escapeshellcmd(additional_params)?.finish()), b"w")
    else {
        return complain!(WARNING, "Could not execute mail delivery program '{program}'").map(|()| false);
    };
    let gap = if headers.is_empty() { "\r\n" } else { "\r\n\r\n" };
    let whole = text!("To: {}\r\nSubject: {}\r\n{headers}{gap}{message}\r\n", one_line(&to), one_line(&subject));
    let is_written = pipe.write(&whole)? == Some(whole.len());
    Ok(matches!(shell::finish(pipe)?, 0 | QUEUED) && is_written)
}

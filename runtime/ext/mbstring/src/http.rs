//! The encodings of a request's input and output.

use php2rs::{Array, Callable, Here, Ref, Result, Str, Value, complain, php_function, value_error};
use php2rs_encoding::Encoding;

use crate::convert::convert;
use crate::detect::{choose, parse_list};
use crate::settings::{STATE, configured, encoding_of, find, internal};

php2rs::export! {
    functions: [mb_http_input, mb_http_output, mb_output_handler, mb_parse_str],
}

pub(crate) fn output() -> Option<&'static Encoding> {
    STATE.with(|state| state.output).unwrap_or_else(|| find(&configured("mbstring.http_output", "output_encoding")))
}

fn inputs() -> Vec<&'static Encoding> {
    parse_list(&configured("mbstring.http_input", "input_encoding"))
}

#[php_function(returns = "array|string|false")]
fn mb_http_input(#[default(null)] r#type: Option<&Str>) -> Result<Value> {
    let names = || inputs().into_iter().map(|it| it.name);
    Ok(match r#type.map(|it| it.to_ascii_uppercase()).as_deref() {
        None => STATE.with(|state| state.input).map_or(Value::FALSE, |it| it.name.into()),
        Some(b"G" | b"P" | b"C" | b"S") => Value::FALSE,
        Some(b"L") if names().len() == 0 => Value::FALSE,
        Some(b"I") => names().collect::<Array>().into(),
        Some(b"L") => names().collect::<Vec<_>>().join(",").as_str().into(),
        Some(_) => return Err(value_error!(1, "must be one of \"G\", \"P\", \"C\", \"S\", \"I\", or \"L\"")),
    })
}

#[php_function(returns = "string|bool")]
fn mb_http_output(#[default(null)] encoding: Option<&Str>) -> Result<Value> {
    let Some(name) = encoding else { return Ok(output().map_or("pass", |it| it.name).into()) };
    let chosen = (*name != *"pass").then(|| encoding_of(encoding, 1)).transpose()?;
    STATE.with(|state| state.output = Some(chosen));
    Ok(true.into())
}

#[php_function]
fn mb_output_handler(string: &Str, status: i64) -> Result<Str> {
    let Some(to) = output() else { return Ok(string.clone()) };
    let headers = standard("headers_list", &mut [])?.into_array().unwrap_or_default();
    let declared = headers.values().filter_map(Value::into_str).find_map(|line| {
        let (name, value) = line.split_at_checked("content-type:".len())?;
        let media = value.split(|&byte| byte == b';').next()?.trim_ascii();
        name.eq_ignore_ascii_case(b"content-type:").then(|| Str::new(media))
    });
    let media = declared.or_else(|| php2rs::ini::get("default_mimetype")).unwrap_or_else(|| "text/html".into());
    let pattern =
        php2rs::text!("\x01{}\x01i", php2rs::ini::get("mbstring.http_output_conv_mimetypes").unwrap_or_default());
    if !standard("preg_match", &mut [pattern.into(), (&media).into()])?.is_truthy() {
        return Ok(string.clone());
    }
    let is_first = status & 1 == 1;
    if let Some(charset) = to.mime_name.filter(|_| is_first)
        && !standard("headers_sent", &mut [])?.is_truthy()
    {
        standard("header", &mut [php2rs::text!("Content-Type: {media}; charset={charset}").into()])?;
    }
    convert(string, internal(), to)
}

/// Calls a function of ext/standard.
pub(crate) fn standard(name: &str, arguments: &mut [Value]) -> Result<Value> {
    Callable::of_value(Here, &name.into())?.call(Here, arguments)
}

#[php_function]
fn mb_parse_str(string: &Str, result: &Ref) -> Result<bool> {
    // The text is converted before it is parsed, since a bracket may be the second byte of a character.
    let between = php2rs::ini::get("arg_separator.input").unwrap_or_else(|| "&".into());
    let is_separator = |byte: &u8| *byte == b'=' || between.contains(byte);
    let parts = string.split(is_separator).map(|part| standard("urldecode", &mut [part.into()])?.to_str());
    let (parts, candidates) = (parts.collect::<Result<Vec<_>>>()?, inputs());
    let from = if candidates.len() > 1 { choose(&parts, &candidates, None) } else { candidates.first().copied() };
    if from.is_none() && !candidates.is_empty() {
        complain!(WARNING, "Unable to detect encoding")?;
    }
    STATE.with(|state| state.input = from);
    let (mut query, mut separators) = (Vec::new(), string.iter().filter(|byte| is_separator(byte)));
    for part in parts {
        let part = from.map_or_else(|| Ok(part.clone()), |from| convert(&part, from, internal()))?;
        query.extend_from_slice(&standard("urlencode", &mut [part.into()])?.to_str()?);
        query.extend(separators.next());
    }
    standard("parse_str", &mut [query[..].into(), result.into()])?;
    Ok(!string.is_empty())
}

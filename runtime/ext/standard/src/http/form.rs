//! Forms in a request's body.

use std::rc::Rc;

use php2rs::ini::{self, Setting};
use php2rs::{Array, Result, Str, View, php_function, request_local, text, throw};

use super::{Body, Incoming, multipart};
use crate::url::query;

php2rs::export! {
    functions: [request_parse_body],
    settings: [
        Setting::new("variables_order", "EGPCS").system(),
        Setting::unset("request_order").system(),
        Setting::new("enable_post_data_reading", "1").system(),
        Setting::new("post_max_size", "8M").system(),
        Setting::new("file_uploads", "1").system(),
        Setting::new("upload_max_filesize", "2M").system(),
        Setting::new("max_file_uploads", "20").system(),
        Setting::new("max_multipart_body_parts", "-1").system(),
        Setting::unset("upload_tmp_dir").system(),
    ],
}

#[derive(Default)]
pub(super) struct Form {
    pub(super) fields: Array,
    pub(super) files: Array,
}

/// A size of 0 is no limit, and a negative number of parts is the sum of the fields and the files.
pub(super) struct Limits {
    body_size: i64,
    pub(super) file_size: i64,
    pub(super) fields: i64,
    pub(super) files: i64,
    pub(super) parts: i64,
    pub(super) depth: usize,
}

impl Limits {
    pub(super) fn configured() -> Self {
        let size = |name| ini::quantity(&ini::get(name).unwrap_or_default());
        Self {
            body_size: size("post_max_size"),
            file_size: size("upload_max_filesize"),
            fields: ini::int("max_input_vars"),
            files: ini::int("max_file_uploads"),
            parts: ini::int("max_multipart_body_parts"),
            depth: ini::int("max_input_nesting_level") as usize,
        }
    }
}

request_local! {
    static IS_CONSUMED: bool;
}

/// The request whose body `php://input` gives. Parsing a multipart body uses it up.
pub(crate) fn unconsumed() -> Option<Rc<Incoming>> {
    super::incoming().filter(|_| !IS_CONSUMED.with(|is_consumed| *is_consumed))
}

fn media_type(content_type: &[u8]) -> Vec<u8> {
    content_type.split(|byte| b";, ".contains(byte)).next().unwrap_or_default().to_ascii_lowercase()
}

/// Gives `None` for a body that is no form.
pub(super) fn parse(incoming: &Incoming, limits: &Limits, complaints: &mut Vec<Str>) -> Option<Form> {
    let (content_type, size) = (incoming.variables.get("CONTENT_TYPE")?, incoming.body.size());
    let mut form = Form::default();
    match &media_type(content_type)[..] {
        _ if limits.body_size > 0 && size > limits.body_size as u64 => {
            complaints
                .push(text!("POST Content-Length of {size} bytes exceeds the limit of {} bytes", limits.body_size));
        }
        b"application/x-www-form-urlencoded" => parse_encoded(&incoming.body, limits, &mut form.fields, complaints),
        b"multipart/form-data" => match multipart::parameter(content_type, b"boundary") {
            _ if unconsumed().is_none() => {}
            Some(boundary) => {
                IS_CONSUMED.with(|is_consumed| *is_consumed = true);
                form = multipart::parse(&incoming.body, &boundary, limits, complaints);
            }
            None => complaints.push("Missing boundary in multipart/form-data POST data".into()),
        },
        _ => return None,
    }
    Some(form)
}

fn parse_encoded(body: &Body, limits: &Limits, fields: &mut Array, complaints: &mut Vec<Str>) {
    let mut text = vec![0; body.size() as usize];
    if body.read_at(&mut text, 0).ok() != Some(text.len()) {
        return complaints.push("POST data could not be read".into());
    }
    for (count, pair) in (1..).zip(text.split(|&byte| byte == b'&').filter(|pair| !pair.is_empty())) {
        // Unlike in a query string, the first variable past the limit is kept.
        complaints.extend(query::register_encoded(fields, pair, limits.depth));
        if count > limits.fields {
            return complaints.push(query::too_many(limits.fields));
        }
    }
}

#[php_function]
fn request_parse_body(#[default(null)] options: Option<&Array>) -> Result<Array> {
    let mut limits = Limits::configured();
    for (key, value) in options.into_iter().flat_map(Array::iter) {
        let limit = match &*key.to_str() {
            _ if key.as_int().is_some() => return Err(throw!(ValueError, "Invalid integer key in $options argument")),
            b"" => return Err(throw!(ValueError, "Invalid empty string key in $options argument")),
            b"post_max_size" => &mut limits.body_size,
            b"upload_max_filesize" => &mut limits.file_size,
            b"max_input_vars" => &mut limits.fields,
            b"max_file_uploads" => &mut limits.files,
            b"max_multipart_body_parts" => &mut limits.parts,
            _ => return Err(throw!(ValueError, "Invalid key \"{}\" in $options argument", key.to_str())),
        };
        *limit = match value.view() {
            View::Int(number) => number,
            View::Str(text) => ini::quantity(text),
            _ => return Err(throw!(ValueError, "Invalid {} value in $options argument", value.given_name())),
        };
    }
    let incoming = super::incoming().filter(|it| it.variables.get("CONTENT_TYPE").is_some_and(|kind| !kind.is_empty()));
    let incoming =
        incoming.ok_or_else(|| throw!(RequestParseBodyException, "Request does not provide a content type"))?;
    let mut complaints = Vec::new();
    match (parse(&incoming, &limits, &mut complaints), complaints.first()) {
        (_, Some(complaint)) => Err(throw!(RequestParseBodyException, "{complaint}")),
        (Some(form), None) => Ok(Array::list([form.fields.into(), form.files.into()])),
        (None, None) => {
            let kind = Str::new(&media_type(incoming.variables.get("CONTENT_TYPE").unwrap_or_default()));
            Err(throw!(RequestParseBodyException, "Content-Type \"{kind}\" is not supported"))
        }
    }
}

//! `multipart/form-data`, read piece by piece so that an upload is never in memory.

use std::io::Write;

use php2rs::{Array, Str, StrBuf, Text, Value, convert, ini, text};

use super::form::{Form, Limits};
use super::{Body, uploads};
use crate::string::search::until_nul;
use crate::url::query::{self, Repeated};

/// `UPLOAD_ERR_*`.
#[derive(Clone, Copy)]
enum Failure {
    IniSize = 1,
    FormSize = 2,
    Partial = 3,
    NoFile = 4,
    NoFolder = 6,
    CannotWrite = 7,
}

struct Scanner<'a> {
    body: &'a Body,
    offset: u64,
    window: Vec<u8>,
    /// How much of the window has been passed.
    start: usize,
}

impl Scanner<'_> {
    /// Gives `take` what precedes the next `marker`, passes that, and says whether there was one.
    fn until(&mut self, marker: &[u8], mut take: impl FnMut(&[u8])) -> bool {
        loop {
            let rest = &self.window[self.start..];
            if let Some(at) = memchr::memmem::find(rest, marker) {
                take(&rest[..at]);
                self.start += at + marker.len();
                return true;
            }
            let safe = rest.len().saturating_sub(marker.len());
            take(&rest[..safe]);
            self.window.drain(..std::mem::take(&mut self.start) + safe);
            let kept = self.window.len();
            self.window.resize(kept + (self.body.size() - self.offset).min(64 << 10) as usize, 0);
            let count = self.body.read_at(&mut self.window[kept..], self.offset).unwrap_or(0);
            self.window.truncate(kept + count);
            self.offset += count as u64;
            if count == 0 {
                take(&std::mem::take(&mut self.window));
                return false;
            }
        }
    }

    fn line(&mut self) -> Option<Vec<u8>> {
        let mut line = Vec::new();
        let is_whole = self.until(b"\n", |piece| line.extend_from_slice(piece));
        line.pop_if(|last| *last == b'\r');
        is_whole.then_some(line)
    }

    /// A part's disposition and type.
    fn head(&mut self) -> Option<[Vec<u8>; 2]> {
        let (mut fields, mut current) = (<[Vec<u8>; 2]>::default(), None);
        loop {
            let line = self.line()?;
            let value = match (line.first(), memchr::memchr(b':', &line)) {
                (None, _) => return Some(fields),
                (Some(b' ' | b'\t'), _) | (_, None) => &line[..],
                (_, Some(colon)) => {
                    let names = [&b"Content-Disposition"[..], b"Content-Type"];
                    current = names.iter().position(|name| name.eq_ignore_ascii_case(&line[..colon]));
                    line[colon + 1..].trim_ascii_start()
                }
            };
            current.into_iter().for_each(|index| fields[index].extend_from_slice(value));
        }
    }

    /// Passes a part's contents, and says whether a boundary ended them.
    fn contents(&mut self, delimiter: &[u8], mut take: impl FnMut(&[u8])) -> bool {
        // A carriage return belongs to the delimiter if it comes last.
        let mut has_return = false;
        self.until(delimiter, |piece| {
            if !piece.is_empty() {
                take(if has_return { b"\r" } else { b"" });
                has_return = piece.ends_with(b"\r");
                take(&piece[..piece.len() - usize::from(has_return)]);
            }
        })
    }
}

/// The value of `name=` in a header such as `form-data; name="a"`.
pub(super) fn parameter(mut header: &[u8], name: &[u8]) -> Option<Vec<u8>> {
    loop {
        let equals = memchr::memchr(b'=', header)?;
        let key = header[..equals].rsplit(|byte| b";,".contains(byte)).next()?.trim_ascii();
        let mut bytes = header[equals + 1..].trim_ascii_start().iter();
        let mut value = Vec::new();
        if let Some(&quote @ (b'"' | b'\'')) = bytes.as_slice().first() {
            bytes.next();
            while let Some(&byte) = bytes.next().filter(|&&byte| byte != quote) {
                // Browsers leave the backslashes of Windows paths as they are.
                let escapes =
                    byte == b'\\' && bytes.as_slice().first().is_some_and(|next| [quote, b'\\'].contains(next));
                value.push(if escapes { *bytes.next()? } else { byte });
            }
        } else {
            value.extend(bytes.by_ref().take_while(|byte| !b"; \t".contains(byte)));
        }
        if key.eq_ignore_ascii_case(name) {
            return Some(value);
        }
        header = bytes.as_slice();
    }
}

pub(super) fn parse(body: &Body, boundary: &[u8], limits: &Limits, complaints: &mut Vec<Str>) -> Form {
    let (mut form, delimiter) = (Form::default(), [b"\n--", boundary].concat());
    let mut scanner = Scanner { body, offset: 0, window: b"\n".to_vec(), start: 0 };
    let most_parts = if limits.parts < 0 { limits.fields.saturating_add(limits.files) } else { limits.parts };
    let (mut parts, mut fields, mut files, mut nameless, mut form_size) = (0, 0, 0, 0.., 0);
    scanner.contents(&delimiter, |_| {});
    while scanner.line().is_some_and(|rest| !rest.starts_with(b"--"))
        && let Some([disposition, kind]) = scanner.head()
    {
        parts += 1;
        if parts > most_parts {
            complaints.push(text!(
                "Multipart body parts limit exceeded {most_parts}. To increase the limit change \
                 max_multipart_body_parts in php.ini."
            ));
            break;
        }
        match (parameter(&disposition, b"name"), parameter(&disposition, b"filename")) {
            (name, Some(path)) => {
                files += i64::from(!path.is_empty());
                if files > limits.files || !ini::flag("file_uploads") {
                    if files == limits.files + 1 && !path.is_empty() {
                        complaints.push("Maximum number of allowable file uploads has been exceeded".into());
                    }
                    scanner.contents(&delimiter, |_| {});
                    continue;
                }
                let name = name.unwrap_or_else(|| nameless.next().unwrap_or(0).to_string().into_bytes());
                let stored = store(&mut scanner, &delimiter, &path, [limits.file_size, form_size]);
                describe(&mut form.files, until_nul(&name), until_nul(&path), &kind, stored, limits.depth);
            }
            (Some(name), None) => {
                let mut value = StrBuf::new();
                scanner.contents(&delimiter, |piece| value.push(piece));
                if name.eq_ignore_ascii_case(b"MAX_FILE_SIZE") {
                    form_size = convert::str_to_int(&value);
                }
                fields += 1;
                if fields <= limits.fields {
                    let name = until_nul(&name);
                    complaints.extend(query::register(
                        &mut form.fields,
                        name,
                        value.into(),
                        limits.depth,
                        Repeated::LastWins,
                    ));
                } else if fields == limits.fields + 1 {
                    complaints.push(query::too_many(limits.fields));
                }
            }
            (None, None) if disposition.is_empty() => _ = scanner.contents(&delimiter, |_| {}),
            (None, None) => {
                complaints.push("File Upload Mime headers garbled".into());
                break;
            }
        }
    }
    form
}

/// Writes an upload to a temporary file, and gives its path and size. The limits are the setting's and the form's.
fn store(scanner: &mut Scanner<'_>, delimiter: &[u8], path: &[u8], limits: [i64; 2]) -> Result<(Str, i64), Failure> {
    let mut file = if path.is_empty() { Err(Failure::NoFile) } else { uploads::create().ok_or(Failure::NoFolder) };
    let mut size = 0;
    let is_whole = scanner.contents(delimiter, |piece| {
        size += piece.len() as i64;
        let Ok(open) = &mut file else { return };
        match limits.map(|limit| limit > 0 && size > limit) {
            [true, _] => file = Err(Failure::IniSize),
            [_, true] => file = Err(Failure::FormSize),
            _ if open.write_all(piece).is_err() => file = Err(Failure::CannotWrite),
            _ => {}
        }
    });
    let file = file?;
    if is_whole { Ok((uploads::keep(file), size)) } else { Err(Failure::Partial) }
}

/// Adds an upload's entries. For `f[a]`, they are `f[name][a]` and so on.
fn describe(
    files: &mut Array,
    name: &[u8],
    path: &[u8],
    kind: &[u8],
    stored: Result<(Str, i64), Failure>,
    depth: usize,
) {
    let (root, keys) = name.split_at(memchr::memchr(b'[', name).unwrap_or(name.len()));
    // Stray brackets would let a client write to another upload's `tmp_name`.
    let is_key = |key: &[u8]| key.starts_with(b"[") && key.ends_with(b"]") && !key[1..].contains(&b'[');
    if root.is_empty() || root.contains(&b']') || !keys.split_inclusive(|&byte| byte == b']').all(is_key) {
        return;
    }
    let ((stored, size), kind, error) = match stored {
        Ok(stored) => (stored, kind.split(|&byte| byte == b';').next().unwrap_or_default(), 0),
        Err(failure) => (Default::default(), &b""[..], failure as i64),
    };
    let entries: [(&str, Value); 6] = [
        ("name", path.rsplit(|byte| b"/\\".contains(byte)).next().into()),
        ("full_path", path.into()),
        ("type", kind.into()),
        ("tmp_name", stored.into()),
        ("error", error.into()),
        ("size", size.into()),
    ];
    for (entry, value) in entries {
        query::register(files, &text!("{}[{entry}]{}", Text(root), Text(keys)), value, depth, Repeated::LastWins);
    }
}

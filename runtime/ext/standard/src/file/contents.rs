//! Reading and writing whole files.

use php2rs::{Array, OrFalse, Resource, Result, Str, Value, View, complain, php_function, value_error};
use rustix::fs::FileType;

use super::handle::{LOCK_EX, SEEK_END, SEEK_SET};
use super::{PathArg, status};
use crate::general::ini_format::{self, INI_SCANNER_NORMAL};
use crate::stream::context::{self, ContextArg};
use crate::stream::wrapper::{self, Request};
use crate::stream::{Handle, read};

php2rs::export! {
    functions: [file_get_contents, file_put_contents, file, readfile, copy, parse_ini_file],
    constants: [FILE_USE_INCLUDE_PATH, FILE_IGNORE_NEW_LINES, FILE_SKIP_EMPTY_LINES, FILE_APPEND, FILE_NO_DEFAULT_CONTEXT],
    deprecated: [FILE_TEXT = "since 8.1, as the constant has no effect", FILE_BINARY = "since 8.1, as the constant has no effect"],
}

const FILE_USE_INCLUDE_PATH: i64 = 1;
const FILE_IGNORE_NEW_LINES: i64 = 2;
const FILE_SKIP_EMPTY_LINES: i64 = 4;
const FILE_APPEND: i64 = 8;
const FILE_NO_DEFAULT_CONTEXT: i64 = 16;
const FILE_TEXT: i64 = 0;
const FILE_BINARY: i64 = 0;

/// Opens a file for `action`. `None` follows a warning.
fn with_file<T>(
    path: &Str,
    mode: &str,
    use_include_path: bool,
    context: Option<&Resource>,
    action: impl FnOnce(&Handle) -> Result<Option<T>>,
) -> Result<Option<T>> {
    wrapper::open(path, &Request::new(mode, use_include_path, context))?
        .map_or(Ok(None), |stream| stream.closing(action))
}

/// Hands a file to `sink` in pieces, and says whether it could be read.
pub fn each_chunk(path: &Str, context: Option<&Resource>, mut sink: impl FnMut(&[u8])) -> Result<bool> {
    let read = |stream: &Handle| {
        stream.pump(None, |chunk| {
            sink(chunk);
            Ok(true)
        })
    };
    Ok(with_file(path, "rb", false, context, read)?.is_some())
}

fn read_whole(stream: &Handle, limit: Option<usize>) -> Result<Option<Str>> {
    if let Some(user) = stream.downcast::<crate::stream::user::UserStream>().filter(|_| limit.is_none()) {
        user.ask_size()?;
    }
    stream.read_all(limit).map(Some)
}

#[php_function]
fn file_get_contents(
    filename: PathArg<'_>,
    #[default(false)] use_include_path: bool,
    #[ty("")]
    #[default(null)]
    context: &Value,
    #[default(0)] offset: i64,
    #[default(null)] length: Option<i64>,
) -> Result<OrFalse<Str>> {
    let limit =
        length.map(usize::try_from).transpose().map_err(|_| value_error!(5, "must be greater than or equal to 0"))?;
    let context = <ContextArg as php2rs::Param>::extract(context, 2)?;
    let read =
        |stream: &Handle| match offset == 0 || stream.start_at(offset, if offset > 0 { SEEK_SET } else { SEEK_END })? {
            true => read_whole(stream, limit),
            false => Ok(None),
        };
    with_file(&filename, "rb", use_include_path, Some(&context.0), read).map(OrFalse)
}

#[php_function]
fn file_put_contents(
    filename: PathArg<'_>,
    data: &Value,
    #[default(0)] flags: i64,
    #[default(null)] context: ContextArg,
) -> Result<OrFalse<usize>> {
    let source = data.as_resource().map(Handle::require).transpose()?;
    let locks = flags & LOCK_EX != 0;
    let mode = if flags & FILE_APPEND != 0 {
        "ab"
    } else if locks {
        "cb"
    } else {
        "wb"
    };
    if mode == "cb" && wrapper::scheme(&filename).is_some_and(|scheme| !scheme.eq_ignore_ascii_case(b"file")) {
        return complain!(WARNING, "Exclusive locks may only be set for regular files").map(|()| OrFalse(None));
    }
    let write = |stream: &Handle| {
        if locks && !stream.flock(3, LOCK_EX, None)? {
            return complain!(WARNING, "Exclusive locks are not supported for this stream").map(|()| None);
        }
        if mode == "cb" {
            stream.transport.truncate(0)?;
        }
        let text = match (source, data.view()) {
            (Some(source), _) => return source.copy_to(stream, None),
            (_, View::Array(pieces)) => {
                let mut text = php2rs::StrBuf::new();
                pieces.values().try_for_each(|piece| piece.to_str().map(|piece| text.push(&piece)))?;
                text.finish()
            }
            (_, View::Object(object)) if object.class().method(&php2rs::literal!("__tostring")).is_none() => {
                return Ok(None);
            }
            _ => data.to_str()?,
        };
        match stream.write(&text)? {
            Some(count) if count < text.len() => {
                complain!(WARNING, "Only {count} of {} bytes written, possibly out of free disk space", text.len())
                    .map(|()| None)
            }
            count => Ok(count),
        }
    };
    with_file(&filename, mode, flags & FILE_USE_INCLUDE_PATH != 0, Some(&context.0), write).map(OrFalse)
}

/// The lines of `text`, with the flags of `file`.
pub fn split_lines(text: &[u8], flags: i64) -> Array {
    let (mut lines, mut start) = (Array::new(), 0);
    let ending = read::fixed_ending().or_else(|| read::first_ending(text)).unwrap_or(b'\n');
    for end in memchr::memchr_iter(ending, text) {
        let line = match &text[start..=end] {
            [line @ .., b'\r', b'\n'] | [line @ .., _] if flags & FILE_IGNORE_NEW_LINES != 0 => line,
            line => line,
        };
        if !line.is_empty() || flags & FILE_SKIP_EMPTY_LINES == 0 {
            lines.push(line);
        }
        start = end + 1;
    }
    if start < text.len() {
        lines.push(&text[start..]);
    }
    lines
}

#[php_function]
fn file(
    filename: PathArg<'_>,
    #[default(0)] flags: i64,
    #[default(null)] context: ContextArg,
) -> Result<OrFalse<Array>> {
    if flags & !(FILE_USE_INCLUDE_PATH | FILE_IGNORE_NEW_LINES | FILE_SKIP_EMPTY_LINES | FILE_NO_DEFAULT_CONTEXT) != 0 {
        return Err(value_error!(2, "must be a valid flag value"));
    }
    let text = with_file(&filename, "rb", flags & FILE_USE_INCLUDE_PATH != 0, Some(&context.0), |stream| {
        read_whole(stream, None)
    })?;
    Ok(OrFalse(text.map(|text| split_lines(&text, flags))))
}

#[php_function]
fn readfile(
    filename: PathArg<'_>,
    #[default(false)] use_include_path: bool,
    #[default(null)] context: ContextArg,
) -> Result<OrFalse<i64>> {
    with_file(&filename, "rb", use_include_path, Some(&context.0), |stream| stream.fpassthru().map(Some)).map(OrFalse)
}

#[php_function]
pub(crate) fn copy(from: PathArg<'_>, to: PathArg<'_>, #[default(null)] context: ContextArg) -> Result<bool> {
    status::forget_status();
    let is_refused = |path: &Str| wrapper::scheme(path).is_none() && !super::basedir::allows(path);
    if is_refused(&from) {
        return super::basedir::check(&from);
    } else if let Some(source) = status::look_up(&from, false, false)? {
        let target = if is_refused(&to) { None } else { status::look_up(&to, false, true)? };
        for (stat, which) in [(Some(source), "first"), (target, "second")] {
            if stat.is_some_and(|stat| stat.kind() == FileType::Directory) {
                return complain!(WARNING, "The {which} argument to copy() function cannot be a directory")
                    .map(|()| false);
            }
        }
        // Opening the target would empty the source.
        if target.is_some_and(|target| if source.0[1] == 0 { *from == *to } else { source.0[..2] == target.0[..2] }) {
            return Ok(false);
        }
    }
    let context = Some(&context.0);
    let copied = with_file(&from, "rb", false, context, |source| {
        with_file(&to, "wb", false, context, |target| source.copy_to(target, None))
    })?;
    Ok(copied.is_some())
}

#[php_function]
fn parse_ini_file(
    filename: PathArg<'_>,
    #[default(false)] process_sections: bool,
    #[default(INI_SCANNER_NORMAL)] scanner_mode: i64,
) -> Result<OrFalse<Array>> {
    if filename.is_empty() {
        return Err(value_error!(1, "must not be empty"));
    }
    if status::has_kind(&filename, FileType::Directory)? {
        let path = super::path::real(&filename).unwrap_or_else(|| filename.0.clone());
        return php2rs::diagnose!(WARNING, "parse_ini_file({path}): Failed to open stream: No such file or directory")
            .map(|()| OrFalse(None));
    }
    let text = with_file(&filename, "rb", true, Some(&context::default()), |stream| read_whole(stream, None))?;
    text.map_or(Ok(None), |text| ini_format::parse(&text, &filename, process_sections, scanner_mode)).map(OrFalse)
}

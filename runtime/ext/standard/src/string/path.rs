//! Taking paths apart, with no look at the file system.

use memchr::memrchr;
use php2rs::{Array, Result, Str, Value, literal, php_function, value_error};

php2rs::export! {
    functions: [basename, dirname, pathinfo],
    constants: [PATHINFO_DIRNAME, PATHINFO_BASENAME, PATHINFO_EXTENSION, PATHINFO_FILENAME, PATHINFO_ALL],
}

const PATHINFO_DIRNAME: i64 = 1;
const PATHINFO_BASENAME: i64 = 2;
const PATHINFO_EXTENSION: i64 = 4;
const PATHINFO_FILENAME: i64 = 8;
const PATHINFO_ALL: i64 = 15;

fn without_slashes(path: &[u8]) -> &[u8] {
    &path[..path.iter().rposition(|&byte| byte != b'/').map_or(0, |last| last + 1)]
}

pub fn base(path: &[u8]) -> &[u8] {
    let path = without_slashes(path);
    &path[memrchr(b'/', path).map_or(0, |slash| slash + 1)..]
}

pub fn parent(path: &[u8]) -> &[u8] {
    let trimmed = without_slashes(path);
    match memrchr(b'/', trimmed).map(|slash| without_slashes(&trimmed[..slash])) {
        None if !trimmed.is_empty() => b".",
        None | Some([]) => &path[..path.len().min(1)],
        Some(parent) => parent,
    }
}

#[php_function]
fn basename(path: &Str, #[default("")] suffix: &Str) -> Str {
    let base = base(path);
    base.strip_suffix(suffix.as_bytes()).filter(|stem| !stem.is_empty()).unwrap_or(base).into()
}

#[php_function]
fn dirname(path: &Str, #[default(1)] levels: i64) -> Result<Str> {
    if levels < 1 {
        return Err(value_error!(2, "must be greater than or equal to 1"));
    }
    Ok((0..levels.min(path.len() as i64)).fold(path.as_bytes(), |path, _| parent(path)).into())
}

#[php_function(returns = "array|string")]
fn pathinfo(path: &Str, #[default(PATHINFO_ALL)] flags: i64) -> Value {
    let base = base(path);
    let (dot, directory) = (memrchr(b'.', base), parent(path).split(|&byte| byte == 0).next());
    let parts = [
        (PATHINFO_DIRNAME, literal!("dirname"), directory.filter(|directory| !directory.is_empty())),
        (PATHINFO_BASENAME, literal!("basename"), Some(base)),
        (PATHINFO_EXTENSION, literal!("extension"), dot.map(|dot| &base[dot + 1..])),
        (PATHINFO_FILENAME, literal!("filename"), Some(&base[..dot.unwrap_or(base.len())])),
    ];
    let mut parts =
        parts.into_iter().filter_map(|(flag, name, part)| Some((name, part.filter(|_| flags & flag != 0)?)));
    if flags != PATHINFO_ALL {
        return parts.next().map_or(&b""[..], |(_, part)| part).into();
    }
    let mut info = Array::with_hash_capacity(4);
    parts.for_each(|(name, part)| info.insert_new(name, part));
    info.into()
}

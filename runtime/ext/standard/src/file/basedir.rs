//! `open_basedir`, which confines the plain-file wrapper to some folders.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use php2rs::ini::{self, Setting};
use php2rs::{Result, Str, complain, request_local};

use super::os;

php2rs::export! {
    settings: [Setting::unset("open_basedir").on_change(tighten)],
}

/// Why a refused file does not open.
pub(crate) const REFUSED: &str = "Operation not permitted";

const MOST_LINKS: usize = 40;

/// The setting's folders. It is empty where there is no restriction.
struct Folders(Vec<PathBuf>);

impl Default for Folders {
    fn default() -> Self {
        Self(entries(ini::configured("open_basedir").unwrap_or_default().as_bytes()).map(Path::to_path_buf).collect())
    }
}

request_local! {
    static FOLDERS: Folders;
}

fn entries(list: &[u8]) -> impl Iterator<Item = &Path> {
    list.split(|&byte| byte == b':').filter(|entry| !entry.is_empty()).map(os)
}

/// A program may only narrow the restriction. Its folders are resolved now, so that `chdir` cannot move them.
fn tighten(list: &Str) -> Result<bool> {
    let Some(folders) = entries(list).map(resolve).collect::<Option<Vec<_>>>() else { return Ok(false) };
    let is_allowed = !is_set() || !folders.is_empty() && folders.iter().all(|folder| contains(folder));
    if is_allowed {
        super::status::forget_status();
        FOLDERS.with(|known| known.0 = folders);
    }
    Ok(is_allowed)
}

#[inline]
pub(crate) fn is_set() -> bool {
    FOLDERS.with(|folders| !folders.0.is_empty())
}

/// Where a path leads, whether or not anything is there yet.
fn resolve(path: &Path) -> Option<PathBuf> {
    let parts = |path: &Path| path.components().rev().map(|part| part.as_os_str().into()).collect::<Vec<OsString>>();
    let (mut real, mut rest, mut links) = (PathBuf::new(), parts(&std::path::absolute(path).ok()?), 0);
    while let Some(part) = rest.pop() {
        if part == Component::ParentDir.as_os_str() {
            real.pop();
        } else if let Ok(target) = real.join(&part).read_link() {
            links += 1;
            if links > MOST_LINKS {
                return None;
            }
            rest.extend(parts(&target));
        } else if part != Component::CurDir.as_os_str() {
            real.push(part);
        }
    }
    Some(real)
}

fn contains(path: &Path) -> bool {
    let is_within = |real: PathBuf| {
        FOLDERS.with(|folders| folders.0.iter().filter_map(|folder| resolve(folder)).any(|it| real.starts_with(it)))
    };
    resolve(path).is_some_and(is_within)
}

pub fn allows(path: &[u8]) -> bool {
    // Some functions resolve `missing/..` by its text, so that reading must stay inside too.
    !is_set() || contains(os(path)) && (os(path).exists() || contains(os(&super::path::normalize(path))))
}

/// Whether the program may use `path`. A refusal comes with its warning.
#[inline]
pub fn check(path: &[u8]) -> Result<bool> {
    if allows(path) { Ok(true) } else { refuse(path).map(|()| false) }
}

#[cold]
fn refuse(path: &[u8]) -> Result<()> {
    let (path, list) = (Str::new(path), ini::get("open_basedir").unwrap_or_default());
    complain!(WARNING, "open_basedir restriction in effect. File({path}) is not within the allowed path(s): ({list})")
}

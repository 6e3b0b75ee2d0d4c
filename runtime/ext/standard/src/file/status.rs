//! `stat` and the functions that ask for one part of it.

use php2rs::{Array, OrFalse, Result, Str, complain, php_function, request_local};
use rustix::fs;
pub use rustix::fs::{Access, FileType};
use rustix::process::{getgid, getgroups, getuid};

use super::{PathArg, basedir, embedded, or_warn};
use crate::stream::Stat;
use crate::stream::wrapper::{self, Wrapper};

php2rs::export! {
    functions: [stat, lstat, fileatime, filectime, filemtime, filegroup, fileinode, fileowner, fileperms, filesize, filetype, file_exists, is_file, is_dir, is_link, is_readable, is_writable, is_writeable, is_executable, clearstatcache, realpath_cache_size, realpath_cache_get, disk_free_space, diskfreespace, disk_total_space],
}

request_local! {
    /// The last `stat` and the last `lstat`. Programs can see that PHP keeps them.
    static CACHE: [Option<(Str, Stat)>; 2];
}

pub(crate) fn forget_status() {
    CACHE.with(|cache| *cache = Default::default());
    super::path::forget_real_paths();
}

pub fn look_up(path: &Str, is_link: bool, is_quiet: bool) -> Result<Option<Stat>> {
    if let Some(stat) = CACHE
        .with(|cache| cache[usize::from(is_link)].as_ref().filter(|(known, _)| known == path).map(|(_, stat)| *stat))
    {
        return Ok(Some(stat));
    }
    if path.is_empty() || path.contains(&0) {
        return Ok(None);
    }
    let stat = match wrapper::locate(path, false)? {
        Some((Wrapper::Plain, local)) if !basedir::check(&local)? => None,
        Some((Wrapper::Plain, local)) => embedded::stat(&local, is_link),
        Some((Wrapper::User(user), local)) => user.stat(&local, i64::from(is_link) | (i64::from(is_quiet) * 2) | 4)?,
        _ => None,
    };
    if let Some(stat) = stat {
        CACHE.with(|cache| cache[usize::from(is_link)] = Some((path.clone(), stat)));
    }
    Ok(stat)
}

fn demand(path: &Str, is_link: bool) -> Result<Option<Stat>> {
    let stat = look_up(path, is_link, false)?;
    if path.contains(&0) {
        complain!(WARNING, "Filename contains null byte")?;
    } else if stat.is_none() && !path.is_empty() && (wrapper::scheme(path).is_some() || basedir::allows(path)) {
        complain!(WARNING, "{}stat failed for {path}", if is_link { "L" } else { "" })?;
    }
    Ok(stat)
}

pub fn has_kind(path: &Str, kind: FileType) -> Result<bool> {
    Ok(look_up(path, kind == FileType::Symlink, true)?.is_some_and(|stat| stat.kind() == kind))
}

pub fn permits(path: &Str, access: Access) -> Result<bool> {
    if path.is_empty() || path.contains(&0) {
        return Ok(false);
    }
    if let Some((Wrapper::Plain, local)) = wrapper::locate(path, false)? {
        return Ok(basedir::check(&local)? && embedded::permits(&local, access));
    }
    let Some(Stat(stat)) = look_up(path, false, true)? else { return Ok(false) };
    let is_member = || {
        getgroups()
            .unwrap_or_default()
            .iter()
            .chain([&getgid()])
            .any(|group| i64::from(group.as_raw()) == stat[Stat::GROUP])
    };
    let shift = if stat[Stat::OWNER] == getuid().as_raw().into() {
        6
    } else if is_member() {
        3
    } else {
        0
    };
    Ok(access.is_empty() || (stat[Stat::MODE] >> shift) & i64::from(access.bits()) != 0)
}

pub fn kind_name(stat: Stat) -> &'static str {
    match stat.kind() {
        FileType::RegularFile => "file",
        FileType::Directory => "dir",
        FileType::Symlink => "link",
        FileType::Fifo => "fifo",
        FileType::Socket => "socket",
        FileType::CharacterDevice => "char",
        FileType::BlockDevice => "block",
        FileType::Unknown => "unknown",
    }
}

#[php_function]
fn stat(filename: &Str) -> Result<OrFalse<Array>> {
    Ok(OrFalse(demand(filename, false)?.map(Stat::to_array)))
}

#[php_function]
fn lstat(filename: &Str) -> Result<OrFalse<Array>> {
    Ok(OrFalse(demand(filename, true)?.map(Stat::to_array)))
}

macro_rules! fields {
    ($($function:ident: $field:ident),*) => {$(
        #[php_function]
        fn $function(filename: &Str) -> Result<OrFalse<i64>> {
            Ok(OrFalse(demand(filename, false)?.map(|stat| stat.0[Stat::$field])))
        }
    )*};
}

fields!(fileatime: ACCESSED, filectime: CHANGED, filemtime: MODIFIED, filegroup: GROUP, fileinode: INODE, fileowner: OWNER, fileperms: MODE, filesize: SIZE);

#[php_function]
fn filetype(filename: &Str) -> Result<OrFalse<&'static str>> {
    Ok(OrFalse(demand(filename, true)?.map(kind_name)))
}

#[php_function]
fn file_exists(filename: &Str) -> Result<bool> {
    permits(filename, Access::EXISTS)
}

#[php_function]
fn is_file(filename: &Str) -> Result<bool> {
    has_kind(filename, FileType::RegularFile)
}

#[php_function]
fn is_dir(filename: &Str) -> Result<bool> {
    has_kind(filename, FileType::Directory)
}

#[php_function]
fn is_link(filename: &Str) -> Result<bool> {
    has_kind(filename, FileType::Symlink)
}

#[php_function]
fn is_readable(filename: &Str) -> Result<bool> {
    permits(filename, Access::READ_OK)
}

#[php_function(alias = "is_writeable")]
fn is_writable(filename: &Str) -> Result<bool> {
    permits(filename, Access::WRITE_OK)
}

#[php_function]
fn is_executable(filename: &Str) -> Result<bool> {
    permits(filename, Access::EXEC_OK)
}

#[php_function]
fn clearstatcache(#[default(false)] _clear_realpath_cache: bool, #[default("")] _filename: PathArg<'_>) {
    forget_status();
}

/// The cache of `realpath` does not show its contents.
#[php_function]
fn realpath_cache_size() -> i64 {
    0
}

#[php_function]
fn realpath_cache_get() -> Array {
    Array::new()
}

fn disk(directory: &[u8]) -> Result<Option<fs::StatVfs>> {
    if basedir::check(directory)? { or_warn(fs::statvfs(directory)) } else { Ok(None) }
}

#[php_function(alias = "diskfreespace")]
fn disk_free_space(directory: PathArg<'_>) -> Result<OrFalse<f64>> {
    Ok(OrFalse(disk(&directory)?.map(|disk| disk.f_bavail as f64 * disk.f_frsize as f64)))
}

#[php_function]
fn disk_total_space(directory: PathArg<'_>) -> Result<OrFalse<f64>> {
    Ok(OrFalse(disk(&directory)?.map(|disk| disk.f_blocks as f64 * disk.f_frsize as f64)))
}

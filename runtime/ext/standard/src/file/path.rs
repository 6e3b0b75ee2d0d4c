//! Real paths, the working directory, links and temporary files.

use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::time::{Duration, Instant};

use php2rs::{NameTable, OrFalse, Resource, Result, Str, complain, ini, php_function, request_local, text};
use rustix::fs::{self, Mode, OFlags};

use super::status::forget_status;
use super::{PathArg, basedir, or_warn, os};
use crate::stream::descriptor::{Descriptor, Fd};
use crate::stream::reason;
use crate::stream::wrapper::{self, Request};
use crate::string::path::base;

php2rs::export! {
    functions: [realpath, getcwd, chdir, chroot, readlink, linkinfo, symlink, link, sys_get_temp_dir, tempnam, tmpfile],
    constants: [DIRECTORY_SEPARATOR, PATH_SEPARATOR],
}

const DIRECTORY_SEPARATOR: &str = "/";
const PATH_SEPARATOR: &str = ":";

pub fn real(path: &[u8]) -> Option<Str> {
    let path = if path.is_empty() { b"." } else { path };
    let on_disk = || Some(os(path).canonicalize().ok()?.as_os_str().as_bytes().into());
    super::embedded::find(path).map(|(real, _)| Str::new(&real)).or_else(on_disk)
}

/// Resolves `.` and `..` by the text alone.
pub(crate) fn normalize(path: &[u8]) -> Vec<u8> {
    let mut parts: Vec<&[u8]> = Vec::new();
    for part in path.split(|&byte| byte == b'/') {
        match (part, parts.last()) {
            (b"" | b".", Some(_)) => {}
            (b"..", Some(last)) if !matches!(*last, b"" | b"." | b"..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join(&b'/')
}

/// How long a real path is remembered, as in PHP, and how many are.
const REMEMBERED: (Duration, usize) = (Duration::from_secs(120), 4096);

request_local! {
    static REAL_PATHS: NameTable<(Str, Instant)>;
}

pub(super) fn forget_real_paths() {
    REAL_PATHS.with(NameTable::clear);
}

fn real_remembered(path: &Str) -> Option<Str> {
    let now = Instant::now();
    let known = REAL_PATHS.with(|paths| paths.get(path).filter(|(_, expiry)| now < *expiry).map(|it| it.0.clone()));
    known.or_else(|| {
        let real = real(path)?;
        if REAL_PATHS.with(|paths| paths.len()) == REMEMBERED.1 {
            forget_real_paths();
        }
        REAL_PATHS.with(|paths| paths.insert(path.clone(), (real.clone(), now + REMEMBERED.0)));
        Some(real)
    })
}

#[php_function]
fn realpath(path: PathArg<'_>) -> Result<OrFalse<Str>> {
    match real_remembered(&path) {
        Some(real) if basedir::check(&real)? => Ok(OrFalse(Some(real))),
        _ => Ok(OrFalse(None)),
    }
}

#[php_function]
fn getcwd() -> OrFalse<Str> {
    OrFalse(std::env::current_dir().ok().map(|path| path.as_os_str().as_bytes().into()))
}

#[php_function]
fn chdir(directory: PathArg<'_>) -> Result<bool> {
    if !basedir::check(&directory)? {
        return Ok(false);
    }
    forget_status();
    super::restore::keep_directory();
    let Err(error) = rustix::process::chdir(&directory[..]) else { return Ok(true) };
    complain!(WARNING, "{} (errno {})", reason(error), error.raw_os_error()).map(|()| false)
}

#[php_function]
fn chroot(directory: PathArg<'_>) -> Result<bool> {
    forget_status();
    let Err(error) = rustix::process::chroot(&directory[..]).and_then(|()| rustix::process::chdir("/")) else {
        return Ok(true);
    };
    complain!(WARNING, "{} (errno {})", reason(error), error.raw_os_error()).map(|()| false)
}

#[php_function]
fn readlink(path: PathArg<'_>) -> Result<OrFalse<Str>> {
    if !basedir::check(&path)? {
        return Ok(OrFalse(None));
    }
    Ok(OrFalse(or_warn(fs::readlink(&path[..], Vec::new()))?.map(|target| target.as_bytes().into())))
}

#[php_function]
fn linkinfo(path: PathArg<'_>) -> Result<OrFalse<i64>> {
    if !basedir::check(super::parent(&path))? {
        return Ok(OrFalse(None));
    }
    Ok(OrFalse(Some(or_warn(fs::lstat(&path[..]))?.map_or(-1, |stat| stat.st_dev as i64))))
}

fn make_link(verb: &str, target: &[u8], link: &[u8], make: fn(&[u8], &[u8]) -> rustix::io::Result<()>) -> Result<bool> {
    if wrapper::scheme(link).is_some() {
        return complain!(WARNING, "Unable to {verb} to a URL").map(|()| false);
    }
    // A symbolic link's target starts from the link's folder.
    let start = if verb == "symlink" { os(link).parent() } else { None }.unwrap_or(os(b""));
    if !(basedir::check(start.join(os(target)).as_os_str().as_bytes())? && basedir::check(link)?) {
        return Ok(false);
    }
    forget_status();
    Ok(or_warn(make(target, link))?.is_some())
}

#[php_function]
fn symlink(target: PathArg<'_>, link: PathArg<'_>) -> Result<bool> {
    make_link("symlink", &target, &link, |target, link| fs::symlink(target, link))
}

#[php_function]
fn link(target: PathArg<'_>, link: PathArg<'_>) -> Result<bool> {
    make_link("link", &target, &link, |target, link| fs::link(target, link))
}

pub fn temporary_directory() -> Str {
    let from_environment = || Some(Str::new(std::env::var_os("TMPDIR")?.as_bytes()));
    let trim = |path: Str| Some(Str::new(path.strip_suffix(b"/").unwrap_or(&path))).filter(|path| !path.is_empty());
    ini::get("sys_temp_dir")
        .and_then(trim)
        .or_else(|| from_environment().and_then(trim))
        .unwrap_or_else(|| "/tmp".into())
}

#[php_function]
fn sys_get_temp_dir() -> Str {
    temporary_directory()
}

fn create_unique(directory: &[u8], prefix: &Str) -> Option<(Str, OwnedFd)> {
    let directory = real(directory)?;
    let mut random = [0; 19];
    getrandom::fill(&mut random).ok()?;
    let name = Str::new(&random.map(|byte| b"0123456789abcdefghijklmnopqrstuv"[usize::from(byte & 31)]));
    let path = text!("{directory}{}{prefix}{name}", if directory.ends_with(b"/") { "" } else { "/" });
    let fd = fs::open(&path[..], OFlags::RDWR | OFlags::CREATE | OFlags::EXCL, Mode::from_raw_mode(0o600)).ok()?;
    Some((path, fd))
}

/// A file that is deleted when it closes.
pub(crate) fn temporary_file() -> Option<Descriptor> {
    let (path, fd) = create_unique(&temporary_directory(), &"php".into())?;
    let mut file = Descriptor::new(Fd::Owned(fd));
    file.temporary = Some(path);
    Some(file)
}

#[php_function]
fn tempnam(directory: PathArg<'_>, prefix: PathArg<'_>) -> Result<OrFalse<Str>> {
    let prefix = base(&prefix);
    let prefix = Str::new(&prefix[..prefix.len().min(63)]);
    if !directory.is_empty() {
        if !basedir::check(&directory)? {
            return Ok(OrFalse(None));
        } else if let Some((path, _)) = create_unique(&directory, &prefix) {
            return Ok(OrFalse(Some(path)));
        }
    }
    if !basedir::check(&temporary_directory())? {
        return Ok(OrFalse(None));
    }
    let path = create_unique(&temporary_directory(), &prefix).map(|(path, _)| path);
    if path.is_some() && !directory.is_empty() {
        complain!(NOTICE, "file created in the system's temporary directory")?;
    }
    Ok(OrFalse(path))
}

#[php_function]
fn tmpfile() -> OrFalse<Resource> {
    OrFalse(temporary_file().map(|file| {
        let path = file.temporary.clone().unwrap_or_default();
        Request::new("r+b", false, None).register(file.into_stream("r+b"), "plainfile", &path).resource
    }))
}

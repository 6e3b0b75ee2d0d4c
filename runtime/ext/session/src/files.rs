//! The `files` handler. A session's file stays locked while it is open, so that its requests take turns.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use php2rs::{Result, Str, complain, convert, output, request_local};
use php2rs_ext_standard::file::path::temporary_directory;

use crate::id;

const PREFIX: &str = "sess_";

#[derive(Default)]
struct Folder {
    path: PathBuf,
    /// How many of an id's first characters name subfolders.
    depth: usize,
    mode: u32,
    open: Option<(Str, File)>,
}

request_local! {
    static FOLDER: Folder;
}

/// `save_path` is `PATH`, `DEPTH;PATH` or `DEPTH;MODE;PATH`.
pub(crate) fn open(save_path: &Str) {
    let mut parts: Vec<_> = save_path.splitn(3, |&byte| byte == b';').collect();
    let path = parts.pop().filter(|path| !path.is_empty()).map_or_else(temporary_directory, Str::new);
    let depth = parts.first().map_or(0, |depth| convert::str_to_int(depth).max(0) as usize);
    let mode = parts.get(1).and_then(|mode| u32::from_str_radix(str::from_utf8(mode).ok()?, 8).ok()).unwrap_or(0o600);
    FOLDER.with(|folder| *folder = Folder { path: OsStr::from_bytes(&path).into(), depth, mode, open: None });
}

pub(crate) fn close() {
    FOLDER.with(|folder| folder.open = None);
}

fn path_of(id: &[u8]) -> Option<PathBuf> {
    let id = str::from_utf8(id).ok().filter(|_| id::is_valid(id))?;
    let (mut path, depth) = FOLDER.with(|folder| (folder.path.clone(), folder.depth));
    path.extend(id.get(..depth)?.chars().map(String::from));
    Some(path.join(format!("{PREFIX}{id}")))
}

fn describe(error: &io::Error) -> String {
    error.to_string().replace("(os error ", "(")
}

fn lock(path: &Path) -> io::Result<File> {
    use std::os::unix::fs::MetadataExt;
    let mut options = File::options();
    options.read(true).write(true).create(true).mode(FOLDER.with(|folder| folder.mode));
    let file = options.custom_flags(rustix::fs::OFlags::NOFOLLOW.bits() as i32).open(path)?;
    // Anyone can plant a file in a shared temporary folder.
    let (owner, user) = (file.metadata()?.uid(), rustix::process::geteuid().as_raw());
    if owner != user && owner != 0 && user != 0 {
        return Err(io::Error::other("Session data file is not created by your uid"));
    }
    if file.try_lock().is_err() {
        output::flush();
        file.lock()?;
    }
    Ok(file)
}

/// Gives `None` after a warning.
fn with_file<T>(id: &Str, action: impl FnOnce(&mut File) -> io::Result<T>) -> Result<Option<T>> {
    let Some(path) = path_of(id) else {
        return complain!(
            WARNING,
            "Session ID is too long or contains illegal characters. Only the A-Z, a-z, 0-9, \"-\", and \",\" characters \
             are allowed"
        )
        .map(|()| None);
    };
    let open = FOLDER.with(|folder| folder.open.take()).filter(|(own, _)| own == id);
    let outcome = open.map_or_else(|| lock(&path), |(_, file)| Ok(file)).and_then(|mut file| {
        let outcome = action(&mut file);
        FOLDER.with(|folder| folder.open = Some((id.clone(), file)));
        outcome
    });
    outcome.map(Some).or_else(|error| {
        complain!(WARNING, "open({}, O_RDWR) failed: {}", path.display(), describe(&error)).map(|()| None)
    })
}

pub(crate) fn read(id: &Str) -> Result<Option<Str>> {
    let mut text = Vec::new();
    Ok(with_file(id, |file| file.rewind().and_then(|()| file.read_to_end(&mut text)))?.map(|_| Str::new(&text)))
}

pub(crate) fn write(id: &Str, text: &Str) -> Result<bool> {
    Ok(with_file(id, |file| file.write_all_at(text, 0).and_then(|()| file.set_len(text.len() as u64)))?.is_some())
}

pub(crate) fn touch(id: &Str) -> Result<bool> {
    Ok(with_file(id, |file| file.set_modified(SystemTime::now()))?.is_some())
}

pub(crate) fn exists(id: &Str) -> bool {
    path_of(id).is_some_and(|path| path.exists())
}

pub(crate) fn destroy(id: &Str) -> bool {
    let is_gone = path_of(id).is_some_and(|path| fs::remove_file(&path).is_ok() || !path.exists());
    close();
    is_gone
}

/// Removes the sessions that are older than `lifetime` seconds, and counts them. Subfolders are the user's to clean.
pub(crate) fn collect(lifetime: i64) -> Option<i64> {
    let folder = FOLDER.with(|folder| (folder.depth == 0).then(|| folder.path.clone()))?;
    let is_stale = |entry: &fs::DirEntry| {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        entry.file_name().as_bytes().starts_with(PREFIX.as_bytes())
            && age().is_some_and(|age| age > Duration::from_secs(lifetime.max(0) as u64))
    };
    Some(fs::read_dir(folder).ok()?.flatten().filter(is_stale).flat_map(|entry| fs::remove_file(entry.path())).count()
        as i64)
}

//! Every look that the search takes at the disk, noted so that a later build can tell that nothing has changed.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

/// A search for classes gives up on a folder with more files than this, such as a whole home folder.
const MAX_LISTED: usize = 100_000;

#[derive(Default)]
pub(crate) struct Disk {
    pub(crate) stamps: Stamps,
    /// The links that were followed, each with the real path that it leads to.
    pub(crate) links: BTreeMap<PathBuf, PathBuf>,
    resolved: BTreeMap<PathBuf, Option<(PathBuf, bool)>>,
}

/// What each path was when it was first looked at. A folder's changes when it gains or loses a name.
#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Stamps(Vec<(std::ffi::OsString, Stamp)>);

type Stamp = Option<(u64, u64, i64, i64)>;

fn stamp(path: &Path, is_listed: bool) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    // A folder that is only passed through may change as it likes.
    Some(match is_listed || !metadata.is_dir() {
        true => (metadata.ino(), metadata.size(), metadata.ctime(), metadata.ctime_nsec()),
        false => (metadata.ino(), 0, 0, 0),
    })
}

impl Stamps {
    pub(crate) fn note(&mut self, path: &Path, is_listed: bool) {
        self.0.push((path.into(), stamp(path, is_listed)));
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    pub(crate) fn hold(&self) -> bool {
        self.0.iter().all(|(path, old)| stamp(path.as_ref(), old.is_some_and(|old| old.2 != 0)) == *old)
    }
}

impl Disk {
    /// The real path, and whether it is a file.
    fn resolve(&mut self, path: &Path) -> Option<(PathBuf, bool)> {
        if let Some(known) = self.resolved.get(path) {
            return known.clone();
        }
        self.stamps.note(path, false);
        let found = fs::canonicalize(path).ok().map(|real| (real, path.is_file()));
        if found.is_some() {
            self.note_links(path);
        }
        self.resolved.insert(path.to_owned(), found.clone());
        found
    }

    fn note_links(&mut self, path: &Path) {
        let mut real = PathBuf::new();
        for part in path.components() {
            match part {
                Component::ParentDir => _ = real.pop(),
                _ => real.push(part),
            }
            if let Some(target) = real.is_symlink().then(|| fs::canonicalize(&real).ok()).flatten() {
                self.links.insert(std::mem::replace(&mut real, target.clone()), target);
            }
        }
    }

    /// The real path, if a file is there.
    pub(crate) fn file(&mut self, path: &Path) -> Option<PathBuf> {
        self.resolve(path).and_then(|(real, is_file)| is_file.then_some(real))
    }

    /// The real path, if a folder is there.
    pub(crate) fn folder(&mut self, path: &Path) -> Option<PathBuf> {
        self.resolve(path).and_then(|(real, _)| real.is_dir().then_some(real))
    }

    /// The files below a folder, short of the private ones. Their paths may pass through links.
    pub(crate) fn list(&mut self, folder: &Path) -> Vec<PathBuf> {
        let is_public = |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_private(entry.path());
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_public);
        let mut files = Vec::new();
        for entry in walk.flatten().take(MAX_LISTED) {
            if entry.file_type().is_dir() {
                self.stamps.note(entry.path(), true);
            } else if entry.file_type().is_file() {
                files.push(entry.into_path());
            }
        }
        files
    }

    /// The real paths of the file that a flag names, or of those in its folder that `is_wanted`.
    pub(crate) fn given(&mut self, path: &Path, is_wanted: fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
        fs_err::metadata(path)?;
        let path = std::path::absolute(path)?;
        if let Some(file) = self.file(&path) {
            return Ok(vec![file]);
        }
        let files = self.list(&path).into_iter().filter(|file| is_wanted(file));
        Ok(files.filter_map(|file| self.file(&file)).filter(|real| !is_private(real)).collect())
    }
}

/// Whether a file or folder goes in only when a flag names that very one.
pub(super) fn is_private(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "auth.json")
}

//! The cache: folders named by a hash of what went into them, which appear and vanish in one step.

use std::cmp::Reverse;
use std::fs::File;
use std::hash::Hash;
use std::io;
use std::path::{self, Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fmt};

use anyhow::{Context, Result};
use fs_err as fs;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

/// An entry used this recently is never evicted, since another process may be about to run it or link with it.
const GRACE: Duration = Duration::from_secs(15 * 60);

/// The cache folder, which may not exist yet.
pub(crate) fn root() -> Result<PathBuf> {
    match env::var_os("PHP2RS_CACHE").filter(|folder| !folder.is_empty()) {
        Some(folder) => Ok(path::absolute(folder)?),
        None => Ok(dirs::cache_dir().context("this user has no cache folder; set PHP2RS_CACHE")?.join("php2rs")),
    }
}

/// Removes all that the command has put into the cache.
pub(crate) fn clean() -> Result<()> {
    let folders = ["programs", "parts", "sources", "records", "runtimes", "faults", "runtime-build", "extension-build"];
    let (root, mut freed) = (root()?, 0);
    for folder in folders.map(|name| root.join(name)).iter().filter(|folder| folder.exists()) {
        let is_workshop = folder.join("lock").exists();
        let _lock = is_workshop.then(|| crate::runtime::lock(folder)).transpose()?;
        for entry in
            fs::read_dir(folder)?.flatten().filter(|it| is_workshop || is_ours(&it.file_name().to_string_lossy()))
        {
            freed += size(&entry.path());
            // Moved aside first, the entry is never seen half deleted.
            fs::rename(entry.path(), TempDir::with_prefix_in(DRAFT_PREFIX, folder)?.path().join("old"))?;
        }
        // Whatever else is there is the user's.
        let _ = fs::remove_dir(folder);
    }
    eprintln!("php2rs: removed {} from {}", indicatif::HumanBytes(freed), root.display());
    Ok(())
}

#[derive(Clone, Copy, Hash, Deserialize, Serialize)]
pub(crate) struct Key(u128);

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:032x}", self.0)
    }
}

impl Key {
    pub(crate) fn of(inputs: &impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        inputs.hash(&mut hasher);
        Self(hasher.digest128())
    }
}

pub(crate) enum Kind {
    Programs,
    Parts,
    Sources,
    Records,
    Runtimes,
    Faults,
}

/// The entries of one kind. Past its budget in bytes, the least recently used go.
pub(crate) struct Shelf {
    folder: PathBuf,
    budget: u64,
}

const DRAFT_PREFIX: &str = "draft-";

impl Shelf {
    pub(crate) fn open(kind: Kind) -> Result<Self> {
        let (name, budget) = match kind {
            Kind::Programs => ("programs", 1 << 30),
            Kind::Parts => ("parts", 1 << 30),
            Kind::Sources => ("sources", 1 << 29),
            Kind::Records => ("records", 1 << 26),
            Kind::Runtimes => ("runtimes", 1 << 30),
            Kind::Faults => ("faults", 1 << 26),
        };
        Ok(Self { folder: root()?.join(name), budget })
    }

    /// Where the entry lies, or will.
    pub(crate) fn path(&self, key: Key) -> PathBuf {
        self.folder.join(key.to_string())
    }

    /// Finds an entry and marks it as used.
    pub(crate) fn get(&self, key: Key) -> Option<PathBuf> {
        let entry = self.path(key);
        // A cache that this user may only read still serves.
        let _ = File::open(&entry).ok()?.set_modified(SystemTime::now());
        Some(entry)
    }

    /// An empty folder to fill and publish.
    pub(crate) fn draft(&self) -> Result<TempDir> {
        fs::create_dir_all(&self.folder)?;
        Ok(TempDir::with_prefix_in(DRAFT_PREFIX, &self.folder)?)
    }

    pub(crate) fn publish(&self, draft: TempDir, key: Key) -> Result<PathBuf> {
        let entry = self.path(key);
        // When a parallel build came first, its entry is as good as this one.
        if let Err(error) = fs::rename(draft.path(), &entry)
            && self.get(key).is_none()
        {
            return Err(error.into());
        }
        self.evict()?;
        Ok(entry)
    }

    /// The drafts of interrupted builds count as entries that nobody uses, so they go in their turn.
    fn evict(&self) -> Result<()> {
        let mut entries: Vec<(SystemTime, PathBuf)> = fs::read_dir(&self.folder)?
            .flatten()
            .filter(|entry| is_ours(&entry.file_name().to_string_lossy()))
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
            .collect();
        entries.sort_by_key(|(used, _)| Reverse(*used));
        let mut total = 0;
        for (used, entry) in entries {
            total += size(&entry);
            if total > self.budget && used.elapsed().is_ok_and(|idle| idle > GRACE) {
                // Moved aside first, the entry is never seen half deleted.
                match fs::rename(&entry, self.draft()?.path()) {
                    Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

/// `PHP2RS_CACHE` may name a folder that holds other things too.
fn is_ours(name: &str) -> bool {
    name.starts_with(DRAFT_PREFIX) || (name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// The bytes below a folder.
pub(crate) fn size(folder: &Path) -> u64 {
    WalkDir::new(folder).into_iter().filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len())).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(shelf: &Shelf, key: u128, content: &[u8], idle: Duration) {
        let draft = shelf.draft().unwrap();
        fs::write(draft.path().join("file"), content).unwrap();
        let entry = shelf.publish(draft, Key(key)).unwrap();
        File::open(entry).unwrap().set_modified(SystemTime::now() - idle).unwrap();
    }

    #[test]
    fn the_least_recently_used_entry_goes_first() {
        let folder = TempDir::new().unwrap();
        let shelf = Shelf { folder: folder.path().to_owned(), budget: 250_000 };
        add(&shelf, 1, &[0; 100_000], GRACE * 3);
        add(&shelf, 2, &[0; 100_000], GRACE * 2);
        assert!(shelf.get(Key(1)).is_some());
        add(&shelf, 3, &[0; 100_000], Duration::ZERO);
        assert_eq!([1, 2, 3].map(|key| shelf.get(Key(key)).is_some()), [true, false, true]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }

    #[test]
    fn an_entry_in_use_outlasts_the_budget_and_a_second_build() {
        let folder = TempDir::new().unwrap();
        let shelf = Shelf { folder: folder.path().to_owned(), budget: 0 };
        add(&shelf, 1, b"first", Duration::ZERO);
        add(&shelf, 1, b"second", Duration::ZERO);
        assert_eq!(fs::read(shelf.path(Key(1)).join("file")).unwrap(), b"first");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

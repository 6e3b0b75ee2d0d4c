//! The files that an executable carries: compiled scripts, resources, and the links on the way to them.
//!
//! Paths here are absolute. What the snapshot lacks, or the program has rewritten, is the disk's.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStringExt;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::script::Script;

/// One path of the snapshot.
pub struct Entry {
    /// With no link in it. A relative one starts from the executable's folder.
    pub path: &'static [u8],
    pub kind: Kind,
}

impl Entry {
    pub const fn file(
        path: &'static [u8],
        script: Option<&'static Script>,
        contents: Option<&'static [u8]>,
        size: u64,
    ) -> Self {
        Self { path, kind: Kind::File(File { script, contents, size }) }
    }

    pub const fn link(path: &'static [u8], target: &'static [u8]) -> Self {
        Self { path, kind: Kind::Link(target) }
    }
}

#[derive(Clone, Copy)]
pub enum Kind {
    File(File),
    /// A link, with the path of the entry or folder that it leads to.
    Link(&'static [u8]),
}

#[derive(Clone, Copy)]
pub struct File {
    /// What `include` runs.
    pub script: Option<&'static Script>,
    /// A resource's bytes. A file that is only compiled has none, so reading it is left to the disk.
    pub contents: Option<&'static [u8]>,
    pub size: u64,
}

/// What a path leads to.
#[derive(Clone, Copy)]
pub enum Node {
    File(File),
    /// The names that the snapshot has in a folder. The disk may have more.
    Folder(&'static BTreeSet<Box<[u8]>>),
}

enum Indexed {
    File(File),
    Link(Vec<u8>),
    Folder(BTreeSet<Box<[u8]>>),
}

static ENTRIES: OnceLock<&'static [Entry]> = OnceLock::new();

static INDEX: LazyLock<FxHashMap<Vec<u8>, Indexed>> = LazyLock::new(|| {
    let mut index = FxHashMap::default();
    for entry in ENTRIES.get().copied().unwrap_or_default() {
        let path = absolute(entry.path);
        let mut rest = &path[..];
        while let Some(slash) = memchr::memrchr(b'/', rest) {
            let folder = index.entry(rest[..slash].to_vec()).or_insert_with(|| Indexed::Folder(BTreeSet::new()));
            let Indexed::Folder(names) = folder else { break };
            if !names.insert(rest[slash + 1..].into()) {
                break;
            }
            rest = &rest[..slash];
        }
        let indexed = match entry.kind {
            Kind::File(file) => Indexed::File(file),
            Kind::Link(target) => Indexed::Link(absolute(target)),
        };
        index.insert(path, indexed);
    }
    index
});

/// The files that the program has written to, removed or replaced. That outlasts a request, as the disk does.
static SUPERSEDED: Mutex<BTreeSet<Vec<u8>>> = Mutex::new(BTreeSet::new());

/// Sets the process's snapshot, before any request.
pub fn install(entries: &'static [Entry]) {
    ENTRIES.get_or_init(|| entries);
}

pub fn is_installed() -> bool {
    ENTRIES.get().is_some_and(|entries| !entries.is_empty())
}

/// An entry's path as the running program sees it.
pub fn absolute(path: &[u8]) -> Vec<u8> {
    static FOLDER: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let executable = std::env::current_exe().unwrap_or_default().into_os_string().into_vec();
        executable[..memchr::memrchr(b'/', &executable).unwrap_or(0)].to_vec()
    });
    match path {
        [b'/', ..] => path.to_vec(),
        [] => FOLDER.clone(),
        _ => [&FOLDER, &b"/"[..], path].concat(),
    }
}

/// The real path that an absolute `path` means and what is there, if every step of it lies within the snapshot.
pub fn find(path: &[u8]) -> Option<(Vec<u8>, Node)> {
    ENTRIES.get()?;
    // Most paths are real already.
    if let Some(Indexed::File(file)) = INDEX.get(path) {
        return (!is_superseded(path)).then(|| (path.to_vec(), Node::File(*file)));
    }
    let (mut real, mut found) = (Vec::with_capacity(path.len()), INDEX.get(&b""[..])?);
    for name in path.strip_prefix(b"/")?.split(|&byte| byte == b'/') {
        match (found, name) {
            (Indexed::File(_) | Indexed::Link(_), _) => return None,
            (_, b"" | b".") => continue,
            (_, b"..") => real.truncate(memchr::memrchr(b'/', &real).unwrap_or(0)),
            _ => {
                real.push(b'/');
                real.extend_from_slice(name);
            }
        }
        found = INDEX.get(&real)?;
        if let Indexed::Link(target) = found {
            real.clone_from(target);
            found = INDEX.get(&real)?;
        }
    }
    match found {
        Indexed::File(file) => (!is_superseded(&real)).then_some((real, Node::File(*file))),
        Indexed::Folder(names) => Some((if real.is_empty() { b"/".into() } else { real }, Node::Folder(names))),
        Indexed::Link(_) => None,
    }
}

/// Whether `path`, absolute or not, ends in a name that can lead to a resource. It is far cheaper than [`find`].
pub fn may_be_resource(path: &[u8]) -> bool {
    fn last_name(path: &[u8]) -> &[u8] {
        path.rsplit(|&byte| byte == b'/').next().unwrap_or(path)
    }
    static NAMES: LazyLock<FxHashSet<&[u8]>> = LazyLock::new(|| {
        let leads_to_one = |entry: &&Entry| !matches!(entry.kind, Kind::File(File { contents: None, .. }));
        let entries = ENTRIES.get().copied().unwrap_or_default();
        entries.iter().filter(leads_to_one).map(|entry| last_name(entry.path)).collect()
    });
    is_installed() && !NAMES.is_empty() && NAMES.contains(last_name(path))
}

fn is_superseded(real: &[u8]) -> bool {
    SUPERSEDED.lock().unwrap_or_else(PoisonError::into_inner).contains(real)
}

/// Leaves a compiled file to the disk from now on, since the program is writing, removing or replacing it.
pub fn supersede(path: &[u8]) {
    if let Some((real, Node::File(_))) = find(path) {
        SUPERSEDED.lock().unwrap_or_else(PoisonError::into_inner).insert(real);
    }
}

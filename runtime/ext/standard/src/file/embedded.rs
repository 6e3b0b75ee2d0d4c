//! The executable's own files, as the plain-file wrapper shows them.

use std::cell::Cell;
use std::io::SeekFrom;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::sync::LazyLock;

use php2rs::embedded::{self, File, Node};
use php2rs::{Result, Str};
use rustix::fs::{self, Access};
use rustix::io::Errno;

use super::os;
use crate::stream::{Stat, Transport};

pub(crate) fn find(path: &[u8]) -> Option<(Vec<u8>, Node)> {
    match path {
        _ if !embedded::is_installed() => None,
        [] => None,
        [b'/', ..] => embedded::find(path),
        _ => embedded::find(std::env::current_dir().ok()?.join(os(path)).as_os_str().as_bytes()),
    }
}

/// A resource hides the disk's file, so most uses of a path ask this first.
fn resource(path: &[u8]) -> Option<(&'static [u8], Stat)> {
    let (real, node) = embedded::may_be_resource(path).then(|| find(path))??;
    let Node::File(File { contents: Some(bytes), .. }) = node else { return None };
    Some((bytes, describe(&real, node)))
}

fn describe(real: &[u8], node: Node) -> Stat {
    static BUILT: LazyLock<i64> = LazyLock::new(|| {
        std::env::current_exe().and_then(std::fs::metadata).map_or(0, |executable| executable.mtime())
    });
    let (mode, size) = match node {
        Node::File(file) => (0o100444, file.size as i64),
        Node::Folder(_) => (0o040555, 4096),
    };
    let (user, group) = (rustix::process::getuid().as_raw().into(), rustix::process::getgid().as_raw().into());
    Stat([
        0,
        crc32fast::hash(real).into(),
        mode,
        1,
        user,
        group,
        0,
        size,
        *BUILT,
        *BUILT,
        *BUILT,
        4096,
        (size + 511) / 512,
    ])
}

/// Compiled files and folders stand in for what the disk lacks.
pub(crate) fn stat(path: &[u8], is_link: bool) -> Option<Stat> {
    if let Some((_, stat)) = resource(path) {
        return Some(stat);
    }
    match if is_link { fs::lstat(path) } else { fs::stat(path) } {
        Ok(stat) => Some(stat.into()),
        Err(_) => find(path).map(|(real, node)| describe(&real, node)),
    }
}

pub(crate) fn permits(path: &[u8], access: Access) -> bool {
    let on_disk = fs::access(path, access).is_ok();
    if on_disk && access != Access::WRITE_OK {
        return true;
    }
    match find(path).map(|(_, node)| node) {
        Some(Node::File(File { contents: Some(_), .. })) if access == Access::WRITE_OK => false,
        Some(Node::File(_)) if Access::READ_OK.contains(access) => true,
        Some(Node::Folder(_)) if access != Access::WRITE_OK => true,
        _ => on_disk,
    }
}

/// All of a folder's names, with the disk's, if the executable has some of them.
pub(crate) fn names(folder: &[u8]) -> Option<Vec<Str>> {
    let (real, Node::Folder(own)) = find(folder)? else { return None };
    let mut names: Vec<Str> = vec![".".into(), "..".into()];
    names.extend(
        own.iter()
            .filter(|name| embedded::find(&[&real, &b"/"[..], name].concat()).is_some())
            .map(|name| Str::new(name)),
    );
    let on_disk =
        os(&real).read_dir().into_iter().flatten().flatten().map(|entry| Str::new(entry.file_name().as_bytes()));
    names.extend(on_disk);
    names[2..].sort_unstable_by(|left, right| left[..].cmp(right));
    names.dedup();
    Some(names)
}

pub(crate) fn protect(path: &[u8]) -> rustix::io::Result<()> {
    if resource(path).is_some() { Err(Errno::ROFS) } else { Ok(()) }
}

/// Runs `change` unless it would alter a resource. A compiled file that it alters is the disk's from then on.
pub(crate) fn replace<T>(path: &[u8], change: impl FnOnce() -> rustix::io::Result<T>) -> rustix::io::Result<T> {
    protect(path)?;
    change().inspect(|_| find(path).into_iter().for_each(|(real, _)| embedded::supersede(&real)))
}

/// An open resource.
pub(crate) struct Reader {
    bytes: &'static [u8],
    position: Cell<usize>,
    stat: Stat,
}

impl Reader {
    pub(crate) fn open(path: &[u8]) -> Option<Self> {
        resource(path).map(|(bytes, stat)| Self { bytes, position: Cell::new(0), stat })
    }
}

impl Transport for Reader {
    fn label(&self) -> &'static str {
        "STDIO"
    }

    fn read(&self, into: &mut [u8], eof: &Cell<bool>) -> Result<Option<usize>> {
        let count =
            std::io::Read::read(&mut self.bytes.get(self.position.get()..).unwrap_or_default(), into).unwrap_or(0);
        self.position.update(|position| position + count);
        eof.set(count == 0);
        Ok(Some(count))
    }

    fn is_writable(&self) -> bool {
        false
    }

    fn is_greedy(&self) -> bool {
        true
    }

    fn remaining(&self, position: i64) -> Option<usize> {
        self.bytes.len().checked_sub(position as usize)
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&self, target: SeekFrom) -> Result<Option<i64>> {
        let target = crate::stream::offset_of(target, self.position.get(), self.bytes.len());
        Ok(usize::try_from(target).ok().map(|position| self.position.set(position)).map(|()| target))
    }

    fn stat(&self) -> Result<Option<Stat>> {
        Ok(Some(self.stat))
    }
}

//! What a path means: a script, a static file or nothing.

use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::time::SystemTime;
use std::{env, fs};

use bytes::Bytes;
use hyper::header::LOCATION;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use php2rs::embedded::{self, Node};
use php2rs::script::Script;
use php2rs_ext_standard::http::Variables;

use crate::files::StaticFile;
use crate::reply::{Piece, Reply};

/// Runs a path's source as the entry script.
pub type Interpreter = fn(&[u8], &[u8]) -> php2rs::Result<()>;

/// Where the entry scripts come from.
#[derive(Clone, Copy)]
pub enum Scripts {
    /// The executable's snapshot, and never the disk.
    Compiled,
    OnDisk(Interpreter),
}

pub struct Site {
    /// A real path, with no slash at its end.
    root: Vec<u8>,
    scripts: Scripts,
    /// The age of the embedded files.
    built: SystemTime,
}

pub(crate) enum Route {
    /// The variables name it.
    Script,
    File(StaticFile),
    Reply(Reply),
}

pub(crate) enum Entry {
    Compiled(&'static Script),
    Source(Vec<u8>, Interpreter),
}

enum Found {
    File(StaticFile),
    Folder,
}

pub(crate) fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

fn is_hidden(name: &[u8]) -> bool {
    name.starts_with(b".") && name != b".well-known"
}

/// Whether a file, by its path from the web root, is never sent: it is hidden, or is PHP source or a copy of some, such
/// as `index.php.bak`.
pub fn is_private(path: &[u8]) -> bool {
    let mut names = path.split(|&byte| byte == b'/');
    let is_source = |extension: &[u8]| {
        let letters = extension.split(|byte| !byte.is_ascii_alphabetic()).next().unwrap_or_default();
        ["php", "phps", "phtml", "pht", "phar", "inc"]
            .iter()
            .any(|known| letters.eq_ignore_ascii_case(known.as_bytes()))
    };
    names.clone().any(is_hidden)
        || names.next_back().is_some_and(|name| name.split(|&byte| byte == b'.').skip(1).any(is_source))
}

impl Site {
    pub fn new(mut root: Vec<u8>, scripts: Scripts) -> Self {
        root.pop_if(|last| *last == b'/');
        let built =
            env::current_exe().and_then(|path| path.metadata()?.modified()).unwrap_or_else(|_| SystemTime::now());
        Self { root, scripts, built }
    }

    /// A path from the root, which starts with a slash.
    pub(crate) fn within<'a>(&self, path: &'a [u8]) -> Option<&'a [u8]> {
        path.strip_prefix(&self.root[..]).filter(|rest| rest.starts_with(b"/"))
    }

    pub(crate) fn route(&self, path: &[u8], variables: &mut Variables) -> Route {
        let missing = || Route::Reply(Reply::refusal(404, "Not found."));
        if path.contains(&0) || !path.starts_with(b"/") {
            return Route::Reply(Reply::refusal(400, "The path is malformed."));
        }
        let (mut full, mut rest) = (Vec::with_capacity(self.root.len() + path.len() + 16), path);
        full.extend_from_slice(&self.root);
        for name in path[1..].split(|&byte| byte == b'/') {
            rest = &rest[1 + name.len()..];
            if is_hidden(name) {
                return missing();
            } else if !name.is_empty() {
                full.push(b'/');
                full.extend_from_slice(name);
            }
            if name.ends_with(b".php") {
                return self.script(&full, rest, variables).unwrap_or_else(missing);
            }
        }
        let child = |folder: &[u8], name: &str| [folder, name.as_bytes()].concat();
        match if full == self.root { Some(Found::Folder) } else { self.find(&full) } {
            Some(Found::File(file)) if !path.ends_with(b"/") => return Route::File(file),
            Some(Found::Folder) => {
                let index = self.script(&child(&full, "/index.php"), b"", variables).or_else(|| {
                    let Found::File(file) = self.find(&child(&full, "/index.html"))? else { return None };
                    Some(Route::File(file))
                });
                match index {
                    Some(index) if path.ends_with(b"/") => return index,
                    Some(_) => return Route::Reply(to_folder(&full[self.root.len()..], variables)),
                    None => {}
                }
            }
            _ => {}
        }
        self.script(&child(&self.root, "/index.php"), path, variables).unwrap_or_else(missing)
    }

    fn script(&self, full: &[u8], path_info: &[u8], variables: &mut Variables) -> Option<Route> {
        self.entry(full)?;
        variables.push("DOCUMENT_ROOT", &self.root);
        variables.push("SCRIPT_FILENAME", full);
        // A proxy's name for the script stands, since it may serve the site under a prefix.
        if !path_info.is_empty() || variables.get("SCRIPT_NAME").is_none() {
            variables.push("SCRIPT_NAME", &full[self.root.len()..]);
        }
        if !path_info.is_empty() {
            variables.push("PATH_INFO", path_info);
        }
        Some(Route::Script)
    }

    pub(crate) fn entry(&self, full: &[u8]) -> Option<Entry> {
        let is_entry =
            |real: &[u8]| self.within(real).is_some_and(|rest| !rest.split(|&byte| byte == b'/').any(is_hidden));
        match self.scripts {
            Scripts::Compiled => match embedded::find(full)? {
                (real, Node::File(file)) if is_entry(&real) => file.script.map(Entry::Compiled),
                _ => None,
            },
            Scripts::OnDisk(interpreter) => {
                let real = real_path(full).filter(|real| is_entry(real) && as_path(real).is_file())?;
                Some(Entry::Source(real, interpreter))
            }
        }
    }

    /// Looks in the snapshot, and then on the disk, where the application may have stored a file.
    fn find(&self, full: &[u8]) -> Option<Found> {
        let is_public =
            |real: &[u8]| [full, real].iter().all(|path| self.within(path).is_some_and(|rest| !is_private(rest)));
        let found = |piece, modified| Some(Found::File(StaticFile::new(as_path(full), piece, modified)));
        match embedded::find(full) {
            Some((real, _)) if !is_public(&real) => return None,
            Some((_, Node::Folder(_))) => return Some(Found::Folder),
            Some((_, Node::File(embedded::File { contents: Some(contents), .. }))) => {
                return found(Piece::Memory(Bytes::from_static(contents)), self.built);
            }
            _ => {}
        }
        let kind = fs::metadata(as_path(full)).ok()?.file_type();
        let real = real_path(full).filter(|real| is_public(real))?;
        if !kind.is_file() {
            return kind.is_dir().then_some(Found::Folder);
        }
        let file = fs::File::open(as_path(&real)).ok()?;
        let metadata = file.metadata().ok()?;
        found(Piece::File(file.into(), 0..metadata.len()), metadata.modified().ok()?)
    }
}

fn real_path(path: &[u8]) -> Option<Vec<u8>> {
    Some(as_path(path).canonicalize().ok()?.into_os_string().into_vec())
}

/// A folder's page needs the slash for its relative links. `path` has no doubled slash, which would name another host.
fn to_folder(path: &[u8], variables: &Variables) -> Reply {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');
    let mut location = format!("{}/", percent_encode(path, ESCAPED)).into_bytes();
    if let Some(query) = variables.get("QUERY_STRING").filter(|query| !query.is_empty()) {
        location.extend([b"?", query].concat());
    }
    Reply::new(308, Default::default()).with(LOCATION, location)
}

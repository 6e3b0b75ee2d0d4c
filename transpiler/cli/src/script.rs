//! Entry scripts, read from the disk.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

/// An executable takes `$argv[0]` from this environment variable when it is set.
pub const ARGV0_VARIABLE: &str = "PHP2RS_ARGV0";

/// The front end refuses a larger file, so reading on would only delay the refusal.
const SIZE_LIMIT: u64 = php2rs_syntax::MAX_SOURCE_BYTES as u64;

#[derive(Hash)]
pub(crate) struct Script {
    /// The path as the user typed it.
    pub(crate) path: PathBuf,
    /// The path as `__FILE__` has it: absolute, with links resolved.
    pub(crate) real_path: PathBuf,
    /// What selects the script in an executable that holds several.
    pub(crate) name: String,
    pub(crate) source: Vec<u8>,
}

impl Script {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let read = || -> io::Result<Self> {
            let mut source = Vec::new();
            File::open(path)?.take(SIZE_LIMIT + 1).read_to_end(&mut source)?;
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            Ok(Self { path: path.to_owned(), real_path: path.canonicalize()?, name, source })
        };
        let script = read().with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(script.source.len() as u64 <= SIZE_LIMIT, "{} is larger than {} MB", path.display(), SIZE_LIMIT >> 20);
        Ok(script)
    }

    /// Reads the scripts of one executable, whose names must differ.
    pub(crate) fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let scripts: Vec<Self> = paths.iter().map(|path| Self::read(path)).collect::<Result<_>>()?;
        let mut seen = HashMap::new();
        for Self { name, path, .. } in &scripts {
            if let Some(earlier) = seen.insert(name, path) {
                bail!("{} and {} would both be named `{name}` in the executable", earlier.display(), path.display());
            }
        }
        Ok(scripts)
    }
}

/// The `.php` files that lie directly in a folder, by name.
pub fn scripts_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs_err::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "php"));
    paths.sort();
    Ok(paths)
}

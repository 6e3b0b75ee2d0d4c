//! Entry scripts, read from the disk.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::arguments::SourceFlags;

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
        let (source, name) = (read_source(path)?, path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        Ok(Self { path: path.to_owned(), real_path: fs_err::canonicalize(path)?, name, source })
    }

    /// Reads the scripts of one executable, whose names must differ. With none, `composer.json` names them.
    pub(crate) fn read_all(flags: &SourceFlags, paths: &[PathBuf]) -> Result<Vec<Self>> {
        if let (Some(root), []) = (&flags.web, paths) {
            return Ok(vec![crate::web::entry(root)?]);
        }
        let paths = if paths.is_empty() { &Package::read()?.bin } else { paths };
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

pub(crate) fn read_source(path: &Path) -> Result<Vec<u8>> {
    let mut source = Vec::new();
    let read = File::open(path).and_then(|file| file.take(SIZE_LIMIT + 1).read_to_end(&mut source));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(source.len() as u64 <= SIZE_LIMIT, "{} is larger than {} MB", path.display(), SIZE_LIMIT >> 20);
    Ok(source)
}

/// What the working directory's `composer.json` says.
pub(crate) struct Package {
    /// Without the vendor.
    pub(crate) name: Option<String>,
    bin: Vec<PathBuf>,
}

impl Package {
    pub(crate) fn read() -> Result<Self> {
        ensure!(
            Path::new("composer.json").exists(),
            "name a script, or run this beside a composer.json that has a \"bin\""
        );
        let text = fs_err::read_to_string("composer.json")?;
        let json: Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).context("cannot parse composer.json")?;
        let names = json["bin"].as_array().map_or(std::slice::from_ref(&json["bin"]), Vec::as_slice);
        let bin: Vec<_> = names.iter().filter_map(Value::as_str).map(PathBuf::from).collect();
        ensure!(!bin.is_empty(), "composer.json has no \"bin\"; add one, or name a script");
        Ok(Self { name: json["name"].as_str().and_then(|name| name.rsplit('/').next()).map(String::from), bin })
    }
}

/// The `.php` files that lie directly in a folder, by name.
pub fn scripts_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs_err::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "php"));
    paths.sort();
    Ok(paths)
}

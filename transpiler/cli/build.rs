//! Packs the runtime's sources into the command, so that an installed copy needs no checkout.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fs_err as fs;
use toml::{Table, Value};
use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// Where the library lies in the archive.
const LIBRARY: &str = "runtime/php2rs";

fn main() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").context("cargo did not set OUT_DIR")?);
    let library = fs::canonicalize(env::var_os("DEP_PHP2RS_FOLDER").context("php2rs did not name its folder")?)?;
    let workspace = Path::new("../..");
    let roots = if fs::canonicalize(workspace.join(LIBRARY)).is_ok_and(|beside| beside == library) {
        ["Cargo.toml", "Cargo.lock", "macros", "runtime", "transpiler"]
            .map(|name| (workspace.join(name), name))
            .to_vec()
    } else {
        // A published library takes the other crates from the registry, at the versions that this package locks.
        fs::write(out.join("Cargo.toml"), "[workspace]\nresolver = '3'")?;
        vec![(out.join("Cargo.toml"), "Cargo.toml"), ("Cargo.lock".into(), "Cargo.lock"), (library, LIBRARY)]
    };
    let mut archive = tar::Builder::new(Vec::new());
    for (root, name) in roots {
        if !root.starts_with(&out) {
            println!("cargo::rerun-if-changed={}", root.display());
        }
        for path in files(&root)? {
            let name = PathBuf::from_iter(Path::new(name).iter().chain(path.strip_prefix(&root)?));
            if !name.starts_with("transpiler/cli") {
                let (mut header, content) = (tar::Header::new_gnu(), content(&path)?);
                header.set_size(content.len() as u64);
                archive.append_data(&mut header, name, content.as_slice())?;
            }
        }
    }
    let (archive, mut command) = (archive.into_inner()?, Xxh3::new());
    for path in files(&env::current_dir()?)? {
        command.update(&content(&path)?);
    }
    println!("cargo::rustc-env=PHP2RS_SOURCES_HASH={:032x}", xxh3_128(&archive));
    println!("cargo::rustc-env=PHP2RS_COMMAND_HASH={:032x}", command.digest128());
    Ok(fs::write(out.join("sources.tar"), archive)?)
}

fn files(root: &Path) -> walkdir::Result<Vec<PathBuf>> {
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_built);
    let is_folder = |entry: &walkdir::Result<DirEntry>| entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir());
    entries.filter(|entry| !is_folder(entry)).map(|entry| entry.map(DirEntry::into_path)).collect()
}

/// Whether a library's build can need this file or folder.
fn is_built(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let beside_library = matches!(&*name, "benches" | "examples" | "target" | "tests")
        && entry.path().with_file_name("Cargo.toml").exists();
    !name.starts_with('.') && !beside_library
}

/// The file's bytes. A manifest loses its mentions of what the archive leaves out.
fn content(path: &Path) -> Result<Vec<u8>> {
    if !path.ends_with("Cargo.toml") {
        return Ok(fs::read(path)?);
    }
    let mut manifest: Table = fs::read_to_string(path)?.parse()?;
    for key in ["bench", "dev-dependencies", "example", "profile", "test"] {
        manifest.remove(key);
    }
    if let Some(Value::Table(workspace)) = manifest.get_mut("workspace") {
        // The library's path dependencies become members on their own.
        workspace.insert("members".into(), vec![LIBRARY].into());
        workspace.remove("default-members");
    }
    Ok(manifest.to_string().into_bytes())
}

//! Packs the runtime's sources into the command, so that an installed copy needs no checkout.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fs_err as fs;
use toml::{Table, Value};
use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

fn main() -> Result<()> {
    // From here on, every path is relative to the workspace, as it is in the archive.
    env::set_current_dir("../..")?;
    let mut archive = tar::Builder::new(Vec::new());
    let mut command = Xxh3::new();
    for root in ["Cargo.toml", "Cargo.lock", "macros", "runtime", "transpiler"] {
        println!("cargo::rerun-if-changed=../../{root}");
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_built) {
            let entry = entry?;
            if entry.file_type().is_dir() {
                continue;
            }
            let content = content(entry.path())?;
            if entry.path().starts_with("transpiler/cli") {
                command.update(&content);
            } else {
                let mut header = tar::Header::new_gnu();
                header.set_size(content.len() as u64);
                archive.append_data(&mut header, entry.path(), content.as_slice())?;
            }
        }
    }
    let archive = archive.into_inner()?;
    println!("cargo::rustc-env=PHP2RS_SOURCES_HASH={:032x}", xxh3_128(&archive));
    println!("cargo::rustc-env=PHP2RS_COMMAND_HASH={:032x}", command.digest128());
    let folder = PathBuf::from(env::var_os("OUT_DIR").context("cargo did not set OUT_DIR")?);
    Ok(fs::write(folder.join("sources.tar"), archive)?)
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
        workspace.insert("members".into(), vec!["runtime/php2rs"].into());
        workspace.remove("default-members");
    }
    Ok(manifest.to_string().into_bytes())
}

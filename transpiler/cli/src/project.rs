//! Writes generated Rust as a Cargo project that builds without the command.

use std::path::Path;

use anyhow::{Result, ensure};
use fs_err as fs;

use crate::arguments::SourceFlags;
use crate::runtime::PROFILE;
use crate::sources;
use crate::translate::Translation;

pub(crate) fn write(folder: &Path, name: &str, flags: &SourceFlags, rust: &Translation<'_>) -> Result<()> {
    fs::create_dir_all(folder)?;
    ensure!(fs::read_dir(folder)?.next().is_none(), "{} is not empty; name a new folder", folder.display());
    sources::unpack(&folder.join("php2rs"))?;
    fs::rename(folder.join("php2rs/Cargo.lock"), folder.join("Cargo.lock"))?;
    rust.write(&folder.join("src/main.rs"))?;
    Ok(fs::write(folder.join("Cargo.toml"), manifest(name, flags.features()))?)
}

fn manifest(name: &str, features: &[&str]) -> String {
    let mut name = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
    // Cargo keeps these names for its own folders.
    if ["build", "deps", "examples", "incremental"].contains(&name.as_str()) {
        name += "-php";
    }
    let profile = PROFILE.join("\n");
    format!(
        r#"[package]
name = "program"
edition = "2024"

[[bin]]
name = "{name}"
path = "src/main.rs"

[dependencies]
php2rs = {{ path = "php2rs/runtime/php2rs", default-features = false, features = {features:?} }}

[workspace]
exclude = ["php2rs"]

[profile.release]
{profile}
"#
    )
}

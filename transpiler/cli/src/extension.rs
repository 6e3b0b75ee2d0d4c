//! Builds an executable that links users' extensions. Cargo does it, since they have dependencies of their own.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use fs_err as fs;
use serde::Deserialize;
use toml::{Table, Value, toml};

use crate::arguments::BuildFlags;
use crate::cache::{self, Key, Shelf};
use crate::plan::Plan;
use crate::runtime::{self, PROFILE};
use crate::rustc::PROGRAM;
use crate::toolchain::{self, SHARED_FLAGS, Toolchain};
use crate::{sources, translate};

/// Cargo never deletes what it has outdated, so past this size it starts afresh.
const TARGET_BUDGET: u64 = 2 << 30;

pub(crate) fn build(flags: &BuildFlags, plan: &Plan<'_>) -> Result<PathBuf> {
    let (toolchain, workshop) = (Toolchain::find(flags.target.as_deref())?, cache::root()?.join("extension-build"));
    let crates = flags.source.extensions.iter().map(|folder| Crate::read(folder)).collect::<Result<Vec<_>>>()?;
    let translation = translate::to_main(plan, &plan.groups)?;

    let _lock = runtime::lock(&workshop)?;
    let (source, target) = (workshop.join("php2rs"), workshop.join("target"));
    sources::unpack(&source)?;
    if cache::size(&target) > TARGET_BUDGET {
        fs::remove_dir_all(&target)?;
    }
    fs::copy(source.join("Cargo.lock"), workshop.join("Cargo.lock"))?;
    update(
        &workshop.join("Cargo.toml"),
        &manifest(&crates, &source.join("runtime/php2rs"), flags.source.features())?.to_string(),
    )?;
    translation.write(&workshop.join("main.rs"))?;

    let (profile, folder) = if flags.dev { ("dev", "debug") } else { ("release", "release") };
    let mut cargo = Command::new("cargo");
    cargo.args(["rustc", "--profile", profile, "--target", &toolchain.target, "--target-dir"]).arg(&target);
    cargo.args(PROFILE.iter().map(|setting| format!("--config=profile.release.{setting}")));
    cargo.args(["--config=profile.dev.debug = false", "--config=profile.dev.incremental = false"]);
    cargo.args(["--", "-Cstrip=symbols"]).args(env::var("PHP2RS_RUSTFLAGS").unwrap_or_default().split_whitespace());
    cargo.env("CARGO_ENCODED_RUSTFLAGS", SHARED_FLAGS.join("\x1f")).env("PCRE2_SYS_STATIC", "1");
    cargo.env("RUST_MIN_STACK", translate::STACK_SIZE.to_string());
    let output = toolchain::run(cargo.current_dir(&workshop).stderr(Stdio::inherit()))?;
    ensure!(
        output.status.success(),
        "cargo could not build the program; each extension must compile, and export a static named EXTENSION"
    );

    // The next build overwrites cargo's file, perhaps before this one's is run.
    let built = target.join(&toolchain.target).join(folder).join(PROGRAM);
    let (shelf, key) = (Shelf::open(cache::Kind::Programs)?, Key::of(&fs::read(&built)?));
    let entry = match shelf.get(key) {
        Some(entry) => entry,
        None => {
            let draft = shelf.draft()?;
            fs::copy(&built, draft.path().join(PROGRAM))?;
            shelf.publish(draft, key)?
        }
    };
    Ok(entry.join(PROGRAM))
}

/// Leaves a file that is right already untouched, so that cargo has nothing to do.
fn update(path: &Path, text: &str) -> Result<()> {
    if !fs::read_to_string(path).is_ok_and(|existing| existing == text) {
        fs::write(path, text)?;
    }
    Ok(())
}

struct Crate {
    name: String,
    folder: PathBuf,
    /// Where it takes `php2rs` from.
    runtime: Dependency,
}

/// What `cargo metadata` prints.
#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    manifest_path: PathBuf,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    source: Option<String>,
    path: Option<PathBuf>,
}

impl Crate {
    fn read(given: &Path) -> Result<Self> {
        let path = given.join("Cargo.toml");
        ensure!(path.is_file(), "{} has no Cargo.toml; --extension takes the folder of a crate", given.display());
        let folder = fs::canonicalize(given)?;
        let mut cargo = Command::new("cargo");
        cargo.args(["metadata", "--no-deps", "--format-version=1", "--manifest-path"]).arg(folder.join("Cargo.toml"));
        let output = toolchain::run(cargo.current_dir(cache::root()?).stderr(Stdio::inherit()))?;
        ensure!(output.status.success(), "cargo cannot read {}", path.display());
        let packages = serde_json::from_slice::<Metadata>(&output.stdout)?.packages;
        let package = packages.into_iter().find(|package| package.manifest_path.parent() == Some(&folder));
        let package = package.with_context(|| format!("{} declares no package", path.display()))?;
        let runtime = package.dependencies.into_iter().find(|dependency| dependency.name == "php2rs");
        let runtime = runtime.with_context(|| format!("{} does not depend on php2rs", path.display()))?;
        Ok(Self { name: package.name, folder, runtime })
    }
}

/// The program and the extensions must share one runtime. Cargo can replace any source of it but a path.
fn manifest(crates: &[Crate], own_runtime: &Path, features: &[&str]) -> Result<Table> {
    let mut paths = crates.iter().filter_map(|extension| extension.runtime.path.as_deref());
    let runtime = paths.next().unwrap_or(own_runtime);
    ensure!(paths.all(|other| other == runtime), "the extensions take php2rs from different folders");
    let runtime = Value::try_from(runtime)?;
    let mut dependencies =
        toml!(php2rs = { path = (runtime.clone()), default-features = false, features = (features.to_vec()) });
    let mut patches = Table::new();
    for (extension, number) in crates.iter().zip(1..) {
        let (package, path) = (extension.name.as_str(), Value::try_from(&extension.folder)?);
        dependencies.insert(format!("extension_{number}"), toml! { package = package path = path }.into());
        if let Some(source) = &extension.runtime.source {
            // A source is spelled `kind+url?branch=name`.
            let url = source.trim_start_matches("git+").trim_start_matches("registry+").split(['?', '#']).next();
            patches.insert(url.unwrap_or_default().into(), toml!(php2rs = { path = (runtime.clone()) }).into());
        }
    }
    Ok(toml! {
        package = { name = PROGRAM, edition = "2024" }
        bin = [{ name = PROGRAM, path = "main.rs" }]
        workspace = { exclude = ["php2rs"] }
        dependencies = dependencies
        patch = patches
    })
}

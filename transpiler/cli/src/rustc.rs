//! Compiles generated Rust against the runtime.

use std::env;
use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};
use php2rs_emit::Effort;

use crate::arguments::BuildFlags;
use crate::cache::{self, Key, Shelf};
use crate::failure::Fault;
use crate::runtime::Runtime;
use crate::toolchain::{self, SHARED_FLAGS};
use crate::translate::{STACK_SIZE, Translation};

/// The executable's name in the cache.
pub(crate) const PROGRAM: &str = "program";

pub(crate) struct Rustc<'a> {
    user_flags: &'a str,
    runtime: Runtime,
}

pub(crate) enum Output<'a> {
    /// A library with this name.
    Part(&'a str),
    /// An executable that links these libraries.
    Program(&'a [(String, PathBuf)]),
}

impl Hash for Rustc<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.user_flags, self.runtime.key).hash(state);
    }
}

impl<'a> Rustc<'a> {
    pub(crate) fn prepare(flags: &BuildFlags, user_flags: &'a str) -> Result<Self> {
        Ok(Self { user_flags, runtime: Runtime::prepare(flags.target.as_deref())? })
    }

    /// Writes the output into `folder`.
    pub(crate) fn compile(
        &self,
        translation: &Translation<'_>,
        output: Output<'_>,
        effort: Effort,
        folder: &Path,
    ) -> Result<()> {
        let mut rustc = self.command(&store(translation)?, output, effort)?;
        let outcome = toolchain::run(rustc.arg("--out-dir").arg(folder).args(self.user_flags.split_whitespace()))?;
        if outcome.status.success() {
            return Ok(());
        }
        ensure!(outcome.status.code().is_some(), "rustc was stopped ({})", outcome.status);
        let errors = String::from_utf8_lossy(&outcome.stderr);
        if let Some(line) = errors.lines().find(|line| line.contains("No space left") || line.contains("` not found")) {
            bail!("rustc could not finish: {}", line.trim());
        }
        let fault =
            Fault::keep("rustc refused the generated Rust", &format!("{errors}\n{rustc:?}\n"), Some(&translation.text));
        Err(match self.user_flags {
            "" => fault,
            flags => fault.context(format!("unless PHP2RS_RUSTFLAGS ({flags}) is the cause")),
        })
    }

    fn command(&self, source: &Path, output: Output<'_>, effort: Effort) -> Result<Command> {
        let wrapper = env::var_os("RUSTC_WRAPPER").filter(|wrapper| !wrapper.is_empty());
        let mut rustc = Command::new(wrapper.as_deref().unwrap_or("rustc".as_ref()));
        rustc.args(wrapper.map(|_| "rustc")).current_dir(cache::root()?).env("RUST_MIN_STACK", STACK_SIZE.to_string());
        rustc.arg(source).arg("--edition=2024").args(SHARED_FLAGS).args(self.runtime.flags()?);
        rustc.args(["-Cpanic=abort", "-Clto=off", "-Cembed-bitcode=no", "-Cdebug-assertions=off"]);
        rustc.arg(if effort == Effort::Quick { "-Copt-level=0" } else { "-Copt-level=3" });
        // Across codegen units LLVM inlines nothing, not even a thread-local's accessor. Crates keep the cores busy.
        rustc.arg("-Ccodegen-units=1");
        match output {
            Output::Part(name) => rustc.args(["--crate-type=rlib", "--emit=dep-info,link", "--crate-name", name]),
            Output::Program(parts) => {
                let link = |(name, path): &(String, PathBuf)| {
                    OsString::from_iter([format!("--extern={name}=").as_ref(), path.as_os_str()])
                };
                rustc.args(["--crate-name", PROGRAM, "-Cstrip=symbols"]).args(parts.iter().map(link))
            }
        };
        Ok(rustc)
    }
}

/// Puts the source in the cache and gives its path from there. Equal source has an equal path, so the output and a
/// wrapper's key do not depend on the build, and debuggers find it later.
fn store(translation: &Translation<'_>) -> Result<PathBuf> {
    let (shelf, key) = (Shelf::open(cache::Kind::Sources)?, Key::of(&(&translation.text, &translation.resources)));
    let entry = match shelf.get(key) {
        Some(entry) => entry,
        None => {
            let draft = shelf.draft()?;
            translation.write(&draft.path().join("main.rs"))?;
            shelf.publish(draft, key)?
        }
    };
    Ok(entry.strip_prefix(cache::root()?)?.join("main.rs"))
}

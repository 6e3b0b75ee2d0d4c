//! Turns scripts into an executable in the cache.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use fs_err as fs;
use serde::{Deserialize, Serialize};

use crate::arguments::BuildFlags;
use crate::cache::{self, Key, Shelf};
use crate::failure::Fault;
use crate::runtime::Runtime;
use crate::script::Script;
use crate::toolchain::{self, SHARED_FLAGS};
use crate::{sources, translate};

const PROGRAM: &str = "program";
const RECORD: &str = "build.json";

/// Below this many bytes of Rust a program is one codegen unit, in which LLVM can inline any call. A larger one is
/// split along its modules, to keep every core busy.
const SPLIT_SIZE: usize = 128 << 10;

pub(crate) struct Executable {
    pub(crate) path: PathBuf,
    /// How long the build took when it happened, without the runtime's.
    pub(crate) build_seconds: f64,
}

/// What a build leaves for those that find its executable in the cache.
#[derive(Deserialize, Serialize)]
struct Record {
    warnings: String,
    seconds: f64,
}

impl Executable {
    /// Builds the scripts unless the cache has them, and prints their lints either way.
    pub(crate) fn build(flags: &BuildFlags, scripts: &[Script]) -> Result<Self> {
        if !flags.source.extensions.is_empty() {
            return crate::extension::build(flags, scripts);
        }
        let user_flags = env::var("PHP2RS_RUSTFLAGS").unwrap_or_default();
        // Asking rustc for its version would take longer than most scripts, and any version's executable is right.
        let key = Key::of(&(sources::HASH, env!("PHP2RS_COMMAND_HASH"), flags, &user_flags, scripts));
        let shelf = Shelf::open(cache::Kind::Programs)?;
        if let Some(entry) = shelf.get(key) {
            let record: Record = serde_json::from_slice(&fs::read(entry.join(RECORD))?)?;
            eprint!("{}", record.warnings);
            return Ok(Self { path: entry.join(PROGRAM), build_seconds: record.seconds });
        }

        let start = Instant::now();
        let translation = translate::to_rust(&flags.source, scripts)?;
        let translating = start.elapsed();
        eprint!("{}", translation.warnings);
        let runtime = Runtime::prepare()?;

        let start = Instant::now();
        let draft = shelf.draft()?;
        fs::write(draft.path().join("main.rs"), &translation.text)?;
        let mut rustc = rustc(flags, &runtime, translation.text.len(), draft.path(), &shelf.path(key))?;
        let output = toolchain::run(rustc.args(user_flags.split_whitespace()))?;
        if !output.status.success() {
            ensure!(output.status.code().is_some(), "rustc was stopped ({})", output.status);
            let log = format!("{}\n{rustc:?}\n", String::from_utf8_lossy(&output.stderr));
            let fault = Fault::keep("rustc refused the generated Rust", &log, Some(&translation.text));
            return Err(match user_flags.as_str() {
                "" => fault,
                _ => fault.context(format!("unless PHP2RS_RUSTFLAGS ({user_flags}) is the cause")),
            });
        }
        let record = Record { warnings: translation.warnings, seconds: (translating + start.elapsed()).as_secs_f64() };
        fs::write(draft.path().join(RECORD), serde_json::to_vec(&record)?)?;
        Ok(Self { path: shelf.publish(draft, key)?.join(PROGRAM), build_seconds: record.seconds })
    }
}

/// The command that compiles `main.rs` in `draft`, a folder that will be renamed to `entry`.
fn rustc(flags: &BuildFlags, runtime: &Runtime, source_size: usize, draft: &Path, entry: &Path) -> Result<Command> {
    let mut rustc = Command::new("rustc");
    rustc.current_dir(draft).env("RUST_MIN_STACK", translate::STACK_SIZE.to_string());
    rustc.args(["main.rs", "--crate-name", PROGRAM, "--edition=2024"]).args(SHARED_FLAGS).args(runtime.flags()?);
    rustc.args(["-Cpanic=abort", "-Clto=off", "-Cembed-bitcode=no", "-Cstrip=symbols", "-Cdebug-assertions=off"]);
    rustc.arg(if flags.dev { "-Copt-level=0" } else { "-Copt-level=3" });
    rustc.arg(if source_size < SPLIT_SIZE { "-Ccodegen-units=1" } else { "-Ccodegen-units=16" });
    // Debuggers and profilers then find the source where it stays.
    rustc.arg("--remap-path-prefix").arg(OsString::from_iter([draft.as_os_str(), "=".as_ref(), entry.as_os_str()]));
    Ok(rustc)
}

//! Finds and starts rustc and cargo.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use fs_err as fs;

use crate::cache;

/// The flags that the runtime and a program share. Code at a fixed address starts sooner and reaches its
/// thread-locals in one instruction.
pub(crate) const SHARED_FLAGS: &[&str] = if cfg!(target_os = "linux") {
    &["--cap-lints=allow", INLINE_DROPS, "-Crelocation-model=static"]
} else {
    &["--cap-lints=allow", INLINE_DROPS]
};

/// LLVM takes each `?` for an even chance, so it thinks most of a loop cold and would not inline dropping a value there.
const INLINE_DROPS: &str = "-Cllvm-args=--inline-cold-callsite-threshold=80";

pub(crate) struct Toolchain {
    /// What `rustc -vV` prints.
    pub(crate) version: String,
    /// What is built for, which by default is this machine.
    pub(crate) target: String,
}

impl Toolchain {
    pub(crate) fn find(target: Option<&str>) -> Result<Self> {
        // Every tool runs inside the cache, so that a rust-toolchain.toml near the script cannot swap it.
        let folder = cache::root()?;
        fs::create_dir_all(&folder)?;
        let output = run(Command::new("rustc").arg("-vV").current_dir(&folder))?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "rustc does not work: {}", errors.lines().next().unwrap_or_default());
        let version = String::from_utf8_lossy(&output.stdout).into_owned();
        let host = version.lines().find_map(|line| line.strip_prefix("host: ")).context("rustc names no host")?;
        if let Some(target) = target {
            let output =
                run(Command::new("rustc").args(["--print=target-libdir", "--target", target]).current_dir(folder))?;
            ensure!(output.status.success(), "rustc knows no target {target}; `rustc --print target-list` lists them");
            let is_installed = Path::new(String::from_utf8_lossy(&output.stdout).trim_end()).is_dir();
            ensure!(is_installed, "the target {target} is not installed; run `rustup target add {target}`");
        }
        Ok(Self { target: target.unwrap_or(host).to_owned(), version })
    }
}

/// Runs a tool to its end. It gets no input, since that belongs to the script.
pub(crate) fn run(command: &mut Command) -> Result<Output> {
    command.stdin(Stdio::null()).output().map_err(|error| {
        let tool = command.get_program().display();
        match error.kind() {
            ErrorKind::NotFound => anyhow!("{tool} is not on the PATH; install Rust from https://rustup.rs"),
            _ => anyhow!("cannot run {tool}: {error}"),
        }
    })
}

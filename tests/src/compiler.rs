//! Builds many scripts into few executables.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use fs_err as fs;
use php2rs_cli::{ARGV0_VARIABLE, FAULT_EXIT_CODE};
use tempfile::TempDir;

use crate::{Failure, FailureKind};

/// The `php2rs` command. It is this very executable under another name, so that it is never out of date, and a
/// process of its own, so that a crash of the compiler costs only the case that caused it.
pub struct Compiler {
    executable: PathBuf,
    cache: PathBuf,
}

/// A script's place in an executable.
pub struct Built {
    folder: Arc<TempDir>,
    /// The script's name, unless the executable holds no other.
    selector: Option<PathBuf>,
}

const NAME: &str = "php2rs";

/// `target/tmp`, which cargo names to tests but not to binaries.
pub fn scratch() -> Result<PathBuf> {
    Ok(env::current_exe()?.ancestors().nth(2).context("this program is not in a target folder")?.join("tmp"))
}

impl Compiler {
    /// Acts as the `php2rs` command if this process was started as that. `main` calls this first.
    pub fn serve() -> Option<ExitCode> {
        env::args_os().next().is_some_and(|name| name == NAME).then(php2rs_cli::main)
    }

    /// Unless `PHP2RS_CACHE` names a cache, it is `php2rs-cache` in `scratch`.
    pub fn new(scratch: &Path) -> Result<Self> {
        let cache = env::var_os("PHP2RS_CACHE").map_or_else(|| scratch.join("php2rs-cache"), PathBuf::from);
        Ok(Self { executable: env::current_exe()?, cache: std::path::absolute(cache)? })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.executable);
        command.arg0(NAME).env("PHP2RS_CACHE", &self.cache);
        command
    }

    pub fn interpret(&self, flags: &[&str], script: &Path) -> Command {
        let mut command = self.command();
        command.args(["run", "--interpret"]).args(flags).arg(script);
        command
    }

    /// Builds an empty script in plain sight, which shows the runtime's progress and spares bisecting every batch
    /// when nothing builds at all.
    pub fn warm_up(&self) -> Result<()> {
        // The path is part of the cache's key, so it stays the same from run to run.
        let folder = self.cache.join("warm-up");
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("empty.php"), "")?;
        let status = self.command().args(["build", "--dev", "empty.php"]).current_dir(&folder).status()?;
        ensure!(status.success(), "php2rs cannot build an empty script");
        Ok(())
    }

    /// Gives a result for each script, whose names must differ. A batch that meets a fault is split in halves.
    pub fn build(&self, flags: &[&str], scripts: &[PathBuf]) -> Result<Vec<Result<Built, Failure>>> {
        let folder = Arc::new(TempDir::new()?);
        let mut command = self.command();
        command.args(["build", "--defer-errors"]).args(flags).arg("-o").arg(folder.path().join("tools"));
        let output = command.args(scripts).output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        match (output.status.code(), scripts) {
            (Some(0), [_]) => Ok(vec![Ok(Built { folder, selector: None })]),
            (Some(0), _) => {
                let built =
                    |script: &PathBuf| Built { folder: folder.clone(), selector: script.file_stem().map(Into::into) };
                Ok(scripts.iter().map(built).map(Ok).collect())
            }
            (Some(code), _) if code != i32::from(FAULT_EXIT_CODE) => bail!("{errors}"),
            (_, [_]) => {
                let detail = format!("{errors}php2rs ended with {}\n", output.status);
                Ok(vec![Err(Failure { kind: FailureKind::Build, detail })])
            }
            _ => {
                let (first, second) = scripts.split_at(scripts.len() / 2);
                Ok(self.build(flags, first)?.into_iter().chain(self.build(flags, second)?).collect())
            }
        }
    }
}

impl Built {
    /// The command that runs the script as `php SCRIPT` would.
    pub fn command(&self, script: &Path) -> Command {
        let mut command = Command::new(self.folder.path().join("tools"));
        command.args(&self.selector).env(ARGV0_VARIABLE, script);
        command
    }
}

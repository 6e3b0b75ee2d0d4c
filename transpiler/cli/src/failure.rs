//! How the command fails: the script is at fault, php2rs is, or the surroundings are.

use std::backtrace::Backtrace;
use std::error::Error;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use fs_err as fs;

use crate::cache::{self, Key, Shelf};

/// The exit code for a fault in php2rs, which is `EX_SOFTWARE` of sysexits.h.
pub const FAULT_EXIT_CODE: u8 = 70;

/// Prints the error and gives the exit code that goes with it.
pub(crate) fn report(error: &anyhow::Error) -> ExitCode {
    if let Some(refusal) = error.downcast_ref::<Refusal>() {
        eprint!("{refusal}");
        return ExitCode::from(255);
    }
    eprintln!("php2rs: {error:#}");
    if error.is::<Fault>() { ExitCode::from(FAULT_EXIT_CODE) } else { ExitCode::FAILURE }
}

/// The rendered errors of scripts that PHP would refuse too.
#[derive(Debug)]
pub(crate) struct Refusal(pub(crate) String);

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl Error for Refusal {}

/// A fault in php2rs, whose evidence lies in the cache.
#[derive(Debug)]
pub(crate) struct Fault {
    what: &'static str,
    log: PathBuf,
    source: Option<PathBuf>,
}

impl Fault {
    /// Stores the log, and the generated source if there is one, and gives the error that points to them.
    pub(crate) fn keep(what: &'static str, log: &str, source: Option<&str>) -> anyhow::Error {
        let store = || -> Result<PathBuf> {
            let shelf = Shelf::open(cache::Kind::Faults)?;
            let draft = shelf.draft()?;
            fs::write(draft.path().join("log.txt"), log)?;
            if let Some(source) = source {
                fs::write(draft.path().join("main.rs"), source)?;
            }
            shelf.publish(draft, Key::of(&(log, source)))
        };
        match store() {
            Ok(folder) => {
                Self { what, log: folder.join("log.txt"), source: source.map(|_| folder.join("main.rs")) }.into()
            }
            Err(error) => error.context(format!("{what}, and the log could not be kept")),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}. This is a fault in php2rs, not in your program.", self.what)?;
        if let Some(source) = &self.source {
            write!(out, "\n  generated source: {}", source.display())?;
        }
        write!(out, "\n  log: {}", self.log.display())
    }
}

impl Error for Fault {}

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Makes a panic silent, and keeps its message for a fault's log.
pub(crate) fn record_panics() {
    panic::set_hook(Box::new(|panic| {
        *LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner) = format!("{panic}\n{}", Backtrace::capture());
    }));
}

pub(crate) fn last_panic() -> String {
    LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Gives the work's result, or the message of its panic.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| last_panic())
}

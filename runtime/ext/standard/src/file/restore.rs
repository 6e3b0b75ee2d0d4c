//! Undoing `chdir` and `umask`, which change the whole process, when the last request that used them ends.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use php2rs::lifecycle::{self, Cleanup};
use php2rs::request_local;
use rustix::fs::Mode;

/// What the process had before the open requests changed it.
struct Original {
    requests: usize,
    directory: Option<PathBuf>,
    umask: Option<Mode>,
}

static ORIGINAL: Mutex<Original> = Mutex::new(Original { requests: 0, directory: None, umask: None });

request_local! {
    static IS_COUNTED: bool;
}

/// Call it before changing the working directory.
pub(super) fn keep_directory() {
    keep(|original| original.directory = original.directory.take().or_else(|| std::env::current_dir().ok()));
}

pub(super) fn keep_umask(old: Mode) {
    keep(|original| _ = original.umask.get_or_insert(old));
}

fn keep(note: impl FnOnce(&mut Original)) {
    let mut original = ORIGINAL.lock().unwrap_or_else(PoisonError::into_inner);
    if !IS_COUNTED.with(|is_counted| std::mem::replace(is_counted, true)) {
        original.requests += 1;
        lifecycle::on_shutdown(Cleanup::WorkingDirectory, restore);
    }
    note(&mut original);
}

fn restore() {
    let mut original = ORIGINAL.lock().unwrap_or_else(PoisonError::into_inner);
    original.requests -= 1;
    if original.requests == 0 {
        // A folder that has been deleted meanwhile cannot be returned to.
        let _ = original.directory.take().map(std::env::set_current_dir);
        original.umask.take().map(rustix::process::umask);
    }
}

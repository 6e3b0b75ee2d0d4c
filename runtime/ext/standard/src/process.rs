//! Child processes.

mod last_error;
pub(crate) mod mail;
pub(crate) mod open;
pub(crate) mod shell;

use std::os::unix::process::CommandExt;
use std::process::Command;

pub use last_error::LastError;
use php2rs::output;

use crate::file::os;
pub use crate::general::process::resource_usage as usage;

/// A command that gets the request's environment.
pub fn command(program: &[u8]) -> Command {
    // The child may write where `echo` does, and may change any file.
    output::flush();
    crate::file::status::forget_status();
    let mut command = Command::new(os(program));
    crate::general::environment::pass_to(&mut command);
    command
}

fn shell(line: &[u8]) -> Command {
    let mut command = command(b"/bin/sh");
    command.arg0("sh").arg("-c").arg(os(line));
    command
}

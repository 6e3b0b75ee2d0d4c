//! Runs a program and measures the whole process.
//!
//! The kernel counts in a process's peak memory whatever it held before `exec`, which is its parent's memory. So a
//! fresh and therefore small copy of this command starts the program.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{ChildStdin, Command, ExitCode, ExitStatus, Stdio};
use std::time::Instant;
use std::{fs, thread};

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use wait4::Wait4;

pub(crate) struct Run {
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: Vec<u8>,
    pub(crate) status: ExitStatus,
    pub(crate) usage: Usage,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct Usage {
    pub(crate) cpu_seconds: f64,
    pub(crate) wall_seconds: f64,
    pub(crate) peak_memory_bytes: u64,
}

/// The raw exit status and the usage, or why the program did not start.
type Report = Result<(i32, Usage), String>;

/// The standard input that every run of a script gets.
pub(crate) enum Input {
    Empty,
    /// The first run reads this process's input, which is recorded on the way. Reading it all beforehand would hang
    /// on a pipe that nobody closes.
    Live,
    Recorded(NamedTempFile),
}

impl Input {
    pub(crate) fn of_this_process() -> Self {
        if io::stdin().is_terminal() { Self::Empty } else { Self::Live }
    }
}

/// Runs the program with the arguments and environment that `command` has.
pub(crate) fn measure(command: &Command, input: &mut Input) -> Result<Run> {
    let report = NamedTempFile::new()?;
    let mut supervisor = Command::new(env::current_exe()?);
    supervisor.args(["measure".as_ref(), report.path().as_os_str(), command.get_program(), "--".as_ref()]);
    supervisor.args(command.get_args()).envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    supervisor.stdout(Stdio::piped()).stderr(Stdio::piped()).stdin(match input {
        Input::Empty => Stdio::null(),
        Input::Live => Stdio::piped(),
        Input::Recorded(recording) => recording.reopen()?.into(),
    });
    let mut child = supervisor.spawn()?;
    if let Some(pipe) = child.stdin.take() {
        let recording = NamedTempFile::new()?;
        let file = recording.reopen()?;
        thread::spawn(move || relay(file, pipe));
        *input = Input::Recorded(recording);
    }
    let output = child.wait_with_output()?;
    let report: Report = serde_json::from_reader(report)?;
    let (status, usage) = report.map_err(|cause| anyhow!("cannot run {}: {cause}", command.get_program().display()))?;
    Ok(Run { stdout: output.stdout, stderr: output.stderr, status: ExitStatus::from_raw(status), usage })
}

/// Passes this process's input on until it ends or the program does.
fn relay(mut recording: fs::File, mut program: ChildStdin) -> io::Result<()> {
    let mut buffer = [0; 1 << 16];
    while let length @ 1.. = io::stdin().read(&mut buffer)? {
        recording.write_all(&buffer[..length])?;
        program.write_all(&buffer[..length])?;
    }
    Ok(())
}

/// The work of the fresh copy.
pub(crate) fn supervise(report: &Path, program: &OsStr, args: &[OsString]) -> Result<ExitCode> {
    let start = Instant::now();
    // Setting the group makes `spawn` fork. Otherwise the child would share, and be charged for, all of this process.
    let child = Command::new(program).args(args).gid(rustix::process::getgid().as_raw()).spawn();
    let outcome: Report = child.and_then(|mut child| child.wait4()).map_err(|error| error.to_string()).map(|used| {
        let usage = Usage {
            cpu_seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
            wall_seconds: start.elapsed().as_secs_f64(),
            peak_memory_bytes: used.rusage.maxrss,
        };
        (used.status.into_raw(), usage)
    });
    fs::write(report, serde_json::to_vec(&outcome)?)?;
    Ok(ExitCode::SUCCESS)
}

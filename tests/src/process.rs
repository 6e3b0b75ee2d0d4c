//! Runs a case under limits on time and output.

use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use wait_timeout::ChildExt;

use crate::{Failure, FailureKind, Outcome};

/// Past this many bytes the pipe closes, which ends a case that prints forever.
const OUTPUT_LIMIT: u64 = 16 << 20;

pub enum Stderr {
    WithStdout,
    Apart,
}

pub struct Finished {
    pub output: Vec<u8>,
    errors: Vec<u8>,
    /// Absent when time ran out.
    pub status: Option<ExitStatus>,
}

pub fn run(mut command: Command, input: &[u8], stderr: Stderr, limit: Duration) -> Result<Finished> {
    let (output, writer) = io::pipe()?;
    command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(match stderr {
        Stderr::WithStdout => writer.into(),
        Stderr::Apart => {
            drop(writer);
            Stdio::piped()
        }
    });
    let mut child = command.spawn()?;
    // The command holds the pipe's writing end, which would keep the output from ever ending.
    drop(command);
    if let Some(mut pipe) = child.stdin.take()
        && !input.is_empty()
    {
        let input = input.to_vec();
        thread::spawn(move || pipe.write_all(&input));
    }
    let (output, errors) = (drain(output), child.stderr.take().map(drain));
    let status = child.wait_timeout(limit)?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    // A process that the case left behind may hold a pipe open.
    let collect = |bytes: mpsc::Receiver<Vec<u8>>| bytes.recv_timeout(limit).unwrap_or_default();
    Ok(Finished { output: collect(output), errors: errors.map(collect).unwrap_or_default(), status })
}

fn drain(pipe: impl Read + Send + 'static) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.take(OUTPUT_LIMIT).read_to_end(&mut bytes).map(|_| sender.send(bytes))
    });
    receiver
}

impl Finished {
    /// A case passes when it ends on its own and its output is right. `diff` shows what it printed.
    pub fn judge(&self, output_is_right: bool, diff: impl FnOnce() -> String) -> Outcome {
        let (kind, ending) = match self.status {
            None => (FailureKind::Timeout, "time ran out".to_owned()),
            Some(status) if status.code().is_none() => (FailureKind::Crash, status.to_string()),
            Some(_) if output_is_right => return Ok(()),
            Some(status) => (FailureKind::WrongOutput, status.to_string()),
        };
        Err(Failure { kind, detail: format!("{}{}{ending}\n", diff(), String::from_utf8_lossy(&self.errors)) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(script: &str, limit: Duration) -> Option<FailureKind> {
        let mut shell = Command::new("sh");
        shell.args(["-c", script]);
        let finished = run(shell, b"in\n", Stderr::WithStdout, limit).unwrap();
        finished.judge(finished.output == b"in\nerr\n", String::new).err().map(|failure| failure.kind)
    }

    #[test]
    fn endings_are_told_apart() {
        let ample = Duration::from_secs(60);
        assert_eq!(failure("cat; echo err >&2; exit 255", ample), None);
        assert_eq!(failure("cat", ample), Some(FailureKind::WrongOutput));
        assert_eq!(failure("cat; echo err >&2; kill -9 $$", ample), Some(FailureKind::Crash));
        assert_eq!(failure("exec sleep 600", Duration::from_millis(50)), Some(FailureKind::Timeout));
    }
}

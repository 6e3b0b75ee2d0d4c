//! The ways to run a program, and what each run shows.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use php2rs_tests::{Compiler, Stderr, run};

/// The cheapest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode<'a> {
    Php(&'a Path),
    Interpreted,
    Dev,
    Optimised,
}

/// A run's output, and then a line on how it ended.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Transcript {
    pub(crate) text: Vec<u8>,
    /// False if it met a limit on time, output or memory, or crashed. Such a run can be no reference.
    pub(crate) is_whole: bool,
}

impl Mode<'_> {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Php(_) => "php",
            Self::Interpreted => "interpreted",
            Self::Dev => "dev",
            Self::Optimised => "optimised",
        }
    }

    pub(crate) fn run(self, compiler: &Compiler, scripts: &[PathBuf], limit: Duration) -> Result<Vec<Transcript>> {
        let flags: &[&str] = match self {
            _ if scripts.is_empty() => return Ok(Vec::new()),
            Self::Php(php) => {
                let command = |script| {
                    let mut command = Command::new(php);
                    command.arg("-n").arg(script);
                    command
                };
                return scripts.iter().map(|script| Transcript::of(command(script), limit)).collect();
            }
            Self::Interpreted => {
                return scripts.iter().map(|script| Transcript::of(compiler.interpret(&[], script), limit)).collect();
            }
            Self::Dev => &["--dev"],
            Self::Optimised => &[],
        };
        let results = compiler.build(flags, scripts)?.into_iter().zip(scripts);
        results
            .map(|(built, script)| match built {
                Ok(built) => Transcript::of(built.command(script), limit),
                Err(failure) => Ok(Transcript { text: failure.detail.into_bytes(), is_whole: false }),
            })
            .collect()
    }
}

impl Transcript {
    fn of(command: Command, limit: Duration) -> Result<Self> {
        let finished = run(command, b"", Stderr::WithStdout, limit)?;
        let text = String::from_utf8_lossy(&finished.output);
        // A parse error comes of shrinking.
        let is_cut_short =
            ["Allowed memory size", "Maximum call stack", "Parse error"].iter().any(|it| text.contains(it));
        let is_whole = !is_cut_short && text.len() < 4 << 20 && finished.status.is_some_and(|it| it.code().is_some());
        let ending = finished.status.map_or("time ran out".to_owned(), |status| status.to_string());
        let mut text: Vec<_> =
            finished.output.split_inclusive(|&byte| byte == b'\n').flat_map(without_id).copied().collect();
        text.extend(["\n", &ending, "\n"].concat().bytes());
        Ok(Self { text, is_whole })
    }
}

/// Which free number an object gets is not specified, so a line of `var_dump` ends before it.
fn without_id(line: &[u8]) -> impl Iterator<Item = &u8> {
    let id = line.ends_with(b") {\n").then(|| line.windows(2).rposition(|pair| pair == b")#")).flatten();
    line[..id.map_or(line.len(), |at| at + 1)].iter().chain(id.map(|_| &b'\n'))
}

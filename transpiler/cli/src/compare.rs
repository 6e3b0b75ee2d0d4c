//! Runs one script natively and under PHP or the interpreter, in turn.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;
use std::slice;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::arguments::CompareFlags;
use crate::executable::Executable;
use crate::measure::{Input, Run, Usage, measure};
use crate::report::diff;
use crate::script::{ARGV0_VARIABLE, Script};

/// Without the last one, PHP leaves a script that was just saved to its interpreter.
const JIT_FLAGS: [&str; 4] = [
    "-dopcache.enable_cli=1",
    "-dopcache.jit=tracing",
    "-dopcache.jit_buffer_size=128M",
    "-dopcache.file_update_protection=0",
];

/// The names of the ways to run a script.
pub(crate) const PHP: &str = "php";
pub(crate) const PHP_JIT: &str = "php + JIT";
pub(crate) const INTERPRETER: &str = "interpreted";
pub(crate) const NATIVE: &str = "php2rs";

#[derive(Serialize)]
pub(crate) struct Comparison {
    pub(crate) script: String,
    pub(crate) build_seconds: f64,
    #[serde(flatten)]
    pub(crate) verdict: Verdict,
}

#[derive(Serialize)]
#[serde(tag = "result", rename_all = "lowercase")]
pub(crate) enum Verdict {
    Equal {
        /// Absent when a signal ended the script.
        exit_code: Option<i32>,
        runs: u16,
        /// Either these two are there, or `interpreted` is.
        php: Option<Usage>,
        php_jit: Option<Usage>,
        interpreted: Option<Usage>,
        native: Usage,
        /// The CPU time of the faster PHP, or of the interpreter, over the native one.
        speedup: f64,
    },
    Different {
        diff: String,
    },
}

impl Comparison {
    /// The speed-up, which only equal results have.
    pub(crate) fn speedup(&self) -> Option<f64> {
        match self.verdict {
            Verdict::Equal { speedup, .. } => Some(speedup),
            Verdict::Different { .. } => None,
        }
    }
}

/// Every run must end and print as PHP's first does, and print the content of `expected` if that is given.
pub(crate) fn compare(
    flags: &CompareFlags,
    script: &Path,
    args: &[OsString],
    input: Input,
    expected: Option<&Path>,
) -> Result<Comparison> {
    let source = Script::read(script)?;
    // Finding out before the build spares the user a wait.
    let php = find_php(flags)?;
    let executable = Executable::build(&flags.build, slice::from_ref(&source))?;
    let reference = |program: &Path, leading: &[&str]| {
        let mut command = Command::new(program);
        let ini = flags.build.source.ini.iter().map(|(name, value)| format!("-d{name}={value}"));
        command.args(leading).args(ini).arg(script).args(args);
        command
    };
    let mut engines = match php {
        Some(php) => {
            vec![(PHP, reference(php, &["-n"])), (PHP_JIT, reference(php, &[&["-n"], &JIT_FLAGS[..]].concat()))]
        }
        None => {
            let leading = [&["run", "--interpret"], &flags.build.source.departures()[..]].concat();
            vec![(INTERPRETER, reference(&std::env::current_exe()?, &leading))]
        }
    };
    let mut native = Command::new(&executable.path);
    native.args(args).env(ARGV0_VARIABLE, script);
    engines.push((NATIVE, native));
    let verdict = race(&engines, flags.runs, input, expected)?;
    Ok(Comparison { script: script.display().to_string(), build_seconds: executable.build_seconds, verdict })
}

/// The PHP to compare with, unless none is installed or a flag asks for what no PHP does.
fn find_php(flags: &CompareFlags) -> Result<Option<&Path>> {
    let php = flags.php.as_deref().unwrap_or(Path::new("php"));
    if flags.php.is_none() && !flags.build.source.departures().is_empty() {
        return Ok(None);
    }
    match Command::new(php).args(["-n", "-v"]).output() {
        Err(error) if flags.php.is_none() && error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => {
            outcome.map(|_| Some(php)).with_context(|| format!("cannot run {} (name a PHP with --php)", php.display()))
        }
    }
}

/// The first engine is the reference, and the last is the native executable.
fn race(engines: &[(&str, Command)], runs: u16, mut input: Input, expected: Option<&Path>) -> Result<Verdict> {
    let (first, reference) = (engines[0].0, measure(&engines[0].1, &mut input)?);
    if let Some(path) = expected
        && let content = fs_err::read(path)?
        && content != reference.stdout
    {
        return Ok(Verdict::Different { diff: diff(&path.to_string_lossy(), &content, first, &reference.stdout) });
    }
    let mut usages = vec![Vec::new(); engines.len()];
    usages[0].push(reference.usage);
    for (index, (name, command)) in engines.iter().enumerate().cycle().take(engines.len() * usize::from(runs)).skip(1) {
        let run = measure(command, &mut input)?;
        if (&run.stdout, run.status) != (&reference.stdout, reference.status) {
            let name = format!("{name}{}", if index == 0 { ", run again" } else { "" });
            return Ok(Verdict::Different { diff: difference(first, &reference, &name, &run) });
        }
        usages[index].push(run.usage);
    }
    let usage_of = |name: &str| Some(summarise(&usages[engines.iter().position(|engine| engine.0 == name)?]));
    let [php, php_jit, interpreted] = [PHP, PHP_JIT, INTERPRETER].map(usage_of);
    let native = summarise(&usages[engines.len() - 1]);
    let fastest =
        [php, php_jit, interpreted].into_iter().flatten().map(|usage| usage.cpu_seconds).fold(f64::INFINITY, f64::min);
    Ok(Verdict::Equal {
        exit_code: reference.status.code(),
        runs,
        php,
        php_jit,
        interpreted,
        native,
        speedup: fastest / native.cpu_seconds,
    })
}

fn summarise(usages: &[Usage]) -> Usage {
    Usage {
        cpu_seconds: median(usages.iter().map(|usage| usage.cpu_seconds)),
        wall_seconds: median(usages.iter().map(|usage| usage.wall_seconds)),
        peak_memory_bytes: usages.iter().map(|usage| usage.peak_memory_bytes).max().unwrap_or(0),
    }
}

fn difference(first: &str, reference: &Run, name: &str, run: &Run) -> String {
    let mut text = diff(first, &reference.stdout, name, &run.stdout);
    if run.status != reference.status {
        text += &format!("{first} ended with {}, and {name} with {}\n", reference.status, run.status);
    }
    if run.stderr != reference.stderr {
        text += &diff(&format!("{first} (stderr)"), &reference.stderr, &format!("{name} (stderr)"), &run.stderr);
    }
    text
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

//! Runs one script natively and under PHP, in turn.

use std::ffi::OsString;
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

/// The names of the three ways to run a script, in the order in which they take turns.
pub(crate) const ENGINES: [&str; 3] = ["php", "php + JIT", "php2rs"];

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
        php: Usage,
        php_jit: Usage,
        native: Usage,
        /// The CPU time of the faster PHP over the native one.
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
    Command::new(&flags.php)
        .args(["-n", "-v"])
        .output()
        .with_context(|| format!("cannot run {} (name a PHP with --php)", flags.php.display()))?;
    let executable = Executable::build(&flags.build, slice::from_ref(&source))?;

    let php = |extra_flags: &[&str]| {
        let mut php = Command::new(&flags.php);
        let ini = flags.build.source.ini.iter().map(|(name, value)| format!("-d{name}={value}"));
        php.arg("-n").args(extra_flags).args(ini).arg(script).args(args);
        php
    };
    let mut native = Command::new(&executable.path);
    native.args(args).env(ARGV0_VARIABLE, script);
    let verdict = race(&[php(&[]), php(&JIT_FLAGS), native], flags.runs, input, expected)?;
    Ok(Comparison { script: script.display().to_string(), build_seconds: executable.build_seconds, verdict })
}

fn race(commands: &[Command; 3], runs: u16, mut input: Input, expected: Option<&Path>) -> Result<Verdict> {
    let reference = measure(&commands[0], &mut input)?;
    if let Some(path) = expected
        && let content = fs_err::read(path)?
        && content != reference.stdout
    {
        return Ok(Verdict::Different { diff: diff(&path.to_string_lossy(), &content, "php", &reference.stdout) });
    }
    let mut usages = [vec![reference.usage], Vec::new(), Vec::new()];
    for engine in (0..3).cycle().take(3 * usize::from(runs)).skip(1) {
        let run = measure(&commands[engine], &mut input)?;
        if (&run.stdout, run.status) != (&reference.stdout, reference.status) {
            let name = if engine == 0 { "php, run again" } else { ENGINES[engine] };
            return Ok(Verdict::Different { diff: difference(&reference, name, &run) });
        }
        usages[engine].push(run.usage);
    }
    let [php, php_jit, native] = usages.map(|usages| Usage {
        cpu_seconds: median(usages.iter().map(|usage| usage.cpu_seconds)),
        wall_seconds: median(usages.iter().map(|usage| usage.wall_seconds)),
        peak_memory_bytes: usages.iter().map(|usage| usage.peak_memory_bytes).max().unwrap_or(0),
    });
    let speedup = php.cpu_seconds.min(php_jit.cpu_seconds) / native.cpu_seconds;
    Ok(Verdict::Equal { exit_code: reference.status.code(), runs, php, php_jit, native, speedup })
}

fn difference(reference: &Run, name: &str, run: &Run) -> String {
    let mut text = diff("php", &reference.stdout, name, &run.stdout);
    if run.status != reference.status {
        text += &format!("php ended with {}, and {name} with {}\n", reference.status, run.status);
    }
    if run.stderr != reference.stderr {
        text += &diff("php (stderr)", &reference.stderr, &format!("{name} (stderr)"), &run.stderr);
    }
    text
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

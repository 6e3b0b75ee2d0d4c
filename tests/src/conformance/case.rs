//! Builds and runs cases of the suite.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use fs_err as fs;
use php2rs_cli::diff;
use php2rs_tests::{Compiler, Failure, Outcome, Stderr, run};
use tempfile::NamedTempFile;

use crate::Arguments;
use crate::phpt::{Phpt, normalise};

/// A case's own settings go on top of these.
const BASE_INI: &str = "\
error_reporting=E_ALL
display_errors=1
log_errors=0
html_errors=0
precision=14
serialize_precision=-1
memory_limit=128M
zend.assertions=1
zend.exception_ignore_args=0
zend.exception_string_param_max_len=15
date.timezone=UTC
fatal_error_backtraces=0
";

pub(crate) struct Case {
    /// The path of the `.phpt` file within the suite.
    pub(crate) name: String,
    folder: String,
    phpt: Phpt,
    /// The case's script, then its cleaning script if it has one.
    scripts: Vec<PathBuf>,
}

impl Case {
    /// Writes the scripts beside the file. They stay, so that a failing one can be run again as it is.
    pub(crate) fn unpack(path: &Path, name: String) -> Result<Self> {
        let phpt = Phpt::parse(&fs::read(path)?);
        phpt.section("FILE").with_context(|| format!("{name} has no FILE section"))?;
        let mut scripts = Vec::new();
        for (section, extension) in [("FILE", "php"), ("CLEAN", "clean.php")] {
            let Some(source) = phpt.section(section) else { continue };
            let script = path.with_extension(extension);
            if !fs::read(&script).is_ok_and(|existing| existing == source) {
                fs::write(&script, source)?;
            }
            scripts.push(script);
        }
        Ok(Self { name, folder: path.parent().unwrap_or(path).to_string_lossy().into_owned(), phpt, scripts })
    }

    /// `commands` run the case's scripts.
    fn run(&self, arguments: &Arguments, commands: Vec<Result<Command, Failure>>) -> Result<Outcome> {
        let mut commands = match commands.into_iter().collect::<Result<Vec<_>, _>>() {
            Ok(commands) => commands.into_iter(),
            Err(failure) => return Ok(Err(failure)),
        };
        let limit = Duration::from_secs(arguments.timeout);
        let start = |mut command: Command, settings: &str, input: &[u8]| {
            let mut ini = NamedTempFile::new()?;
            ini.write_all(BASE_INI.as_bytes())?;
            for (name, value) in assignments(settings) {
                writeln!(ini, "{name}={}", ini_value(value))?;
            }
            command.envs(assignments(&self.phpt.settings("ENV", &self.folder)));
            command.env("PHP2RS_INI", ini.path()).current_dir(&arguments.suite);
            run(command, input, Stderr::WithStdout, limit)
        };
        let mut command = commands.next().context("there is no script")?;
        command.args(shlex::split(&self.phpt.settings("ARGS", &self.folder)).context("ARGS has an open quote")?);
        let input = self.phpt.section("STDIN").unwrap_or_default();
        let finished = start(command, &self.phpt.settings("INI", &self.folder), input)?;
        if let Some(clean) = commands.next() {
            start(clean, "", b"")?;
        }
        let output = normalise(&finished.output);
        let (expected, is_right) = self.phpt.check(&output)?;
        Ok(finished.judge(is_right, || {
            if !arguments.show {
                return String::new();
            }
            let [expected, actual] = [self.phpt.resolve(&expected, &output), output.clone()];
            diff("expected", &[expected, vec![b'\n']].concat(), "actual", &[actual, vec![b'\n']].concat())
        }))
    }
}

fn assignments(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| line.split_once('=')).map(|(name, value)| (name.trim(), value.trim()))
}

/// The suite means its settings as `php -d` reads them, which quotes a value that starts with punctuation.
fn ini_value(value: &str) -> String {
    match value.chars().next() {
        Some(first) if !first.is_ascii_alphanumeric() && !matches!(first, '"' | '\'') => format!("\"{value}\""),
        _ => value.to_owned(),
    }
}

/// Groups cases in order. Those of one batch have different file names, by which the executable tells them apart.
pub(crate) fn batches(cases: &[Case], size: usize) -> Vec<Vec<&Case>> {
    let mut batches: Vec<(HashSet<_>, Vec<&Case>)> = Vec::new();
    for case in cases {
        let name = Path::new(&case.name).file_name();
        match batches.iter_mut().find(|(names, _)| names.len() < size && !names.contains(&name)) {
            Some((names, batch)) => {
                names.insert(name);
                batch.push(case);
            }
            None => batches.push((HashSet::from([name]), vec![case])),
        }
    }
    batches.into_iter().map(|(_, batch)| batch).collect()
}

pub(crate) fn run_batch(arguments: &Arguments, compiler: &Compiler, batch: &[&Case]) -> Result<Vec<(String, Outcome)>> {
    let scripts: Vec<PathBuf> = batch.iter().flat_map(|case| case.scripts.clone()).collect();
    let built;
    let commands: Vec<Result<Command, Failure>> = if arguments.interpret {
        scripts.iter().map(|script| Ok(compiler.interpret(&[], script))).collect()
    } else {
        built = compiler.build(arguments.dev.then_some("--dev").as_slice(), &scripts)?;
        let pairs = built.iter().zip(&scripts);
        pairs.map(|(built, script)| built.as_ref().map(|it| it.command(script)).map_err(Failure::clone)).collect()
    };
    let mut commands = commands.into_iter();
    let run = |case: &&Case| {
        let outcome = case.run(arguments, commands.by_ref().take(case.scripts.len()).collect());
        Ok((case.name.clone(), outcome.with_context(|| case.name.clone())?))
    };
    batch.iter().map(run).collect()
}

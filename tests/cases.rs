//! Compiles the cases and the kernels, and compares what each prints with its `.out` file.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, ensure};
use fs_err as fs;
use libtest_mimic::{Arguments, Failed, Trial};
use php2rs_cli::{diff, scripts_in};
use php2rs_tests::{Built, Compiler, Failure, KnownFailures, Outcome, Stderr, run};

const TIME_LIMIT: Duration = Duration::from_secs(120);

/// These run under every option, whether or not it changes their output.
const FOUNDING_PREFIXES: [&str; 4] = ["ticks-", "foreach-leftover-", "foreach-while-", "request-"];

/// Scripts that share an executable.
struct Group {
    folder: &'static str,
    /// The word in `NAME.WORD.out`, and the flag that gives that output.
    variant: Option<(&'static str, &'static str)>,
    is_interpreted: bool,
}

const PHP5: Option<(&str, &str)> = Some(("php5", "--ticks=php5"));
const UNWRAP: Option<(&str, &str)> = Some(("unwrap", "--foreach-ref=unwrap"));

const GROUPS: [Group; 7] = [
    Group { folder: "cases", variant: None, is_interpreted: false },
    Group { folder: "cases", variant: PHP5, is_interpreted: false },
    Group { folder: "cases", variant: UNWRAP, is_interpreted: false },
    Group { folder: "kernels", variant: None, is_interpreted: false },
    Group { folder: "cases", variant: None, is_interpreted: true },
    Group { folder: "cases", variant: PHP5, is_interpreted: true },
    Group { folder: "cases", variant: UNWRAP, is_interpreted: true },
];

struct Case {
    name: String,
    script: PathBuf,
    expected: PathBuf,
}

fn main() -> Result<ExitCode> {
    if let Some(code) = Compiler::serve() {
        return Ok(code);
    }
    let arguments = Arguments::from_args();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let compiler = Compiler::new(env!("CARGO_TARGET_TMPDIR").as_ref())?;
    let mut known = KnownFailures::read(&root.join("known-failures.txt"))?;
    let outcomes = Arc::new(Mutex::new(BTreeMap::new()));

    let (mut trials, mut is_warm) = (Vec::new(), false);
    for group in &GROUPS {
        let stub = |case: &Case| Trial::test(&case.name, || Err("a listed test is never run".into()));
        let mut cases = group.cases(root)?;
        cases.retain(|case| !arguments.is_filtered_out(&stub(case)));
        if arguments.list || arguments.ignored || cases.is_empty() {
            trials.extend(cases.iter().map(stub));
            continue;
        }
        if !is_warm && !group.is_interpreted {
            compiler.warm_up()?;
            is_warm = true;
        }
        let scripts: Vec<_> = cases.iter().map(|case| case.script.clone()).collect();
        let flag = group.variant.map(|(_, flag)| flag);
        let built = if group.is_interpreted { Vec::new() } else { compiler.build(flag.as_slice(), &scripts)? };
        let mut built = built.into_iter();
        for case in cases {
            let (built, interpreter) = (built.next(), compiler.interpret(flag.as_slice(), &case.script));
            let (is_known, outcomes) = (known.contains(&case.name), outcomes.clone());
            let trial = Trial::test(case.name.clone(), move || {
                let outcome = check(&case, built.as_ref(), interpreter)?;
                outcomes.lock()?.insert(case.name, outcome.clone());
                ratchet(outcome, is_known)
            });
            trials.push(trial.with_kind(if is_known { "known failure" } else { "" }));
        }
    }
    let conclusion = libtest_mimic::run(&arguments, trials);
    if env::var_os("PHP2RS_BLESS").is_some() {
        let outcomes = outcomes.lock().unwrap_or_else(PoisonError::into_inner);
        known.bless(outcomes.iter().map(|(name, outcome)| (name.as_str(), outcome)))?;
    }
    Ok(conclusion.exit_code())
}

impl Group {
    fn cases(&self, root: &Path) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for script in scripts_in(&root.join(self.folder))? {
            let stem = script.file_stem().unwrap_or_default().to_string_lossy();
            let (mut name, mut expected) = (
                format!("{}/{stem}", if self.is_interpreted { "interpreted" } else { self.folder }),
                script.with_extension("out"),
            );
            ensure!(expected.exists(), "{} is missing", expected.display());
            if let Some((word, _)) = self.variant {
                name = format!("{name}.{word}");
                let own = script.with_extension(format!("{word}.out"));
                if own.exists() {
                    expected = own;
                } else if !FOUNDING_PREFIXES.iter().any(|prefix| stem.starts_with(prefix)) {
                    continue;
                }
            }
            cases.push(Case { name, script, expected });
        }
        Ok(cases)
    }
}

fn check(case: &Case, built: Option<&Result<Built, Failure>>, interpreter: Command) -> Result<Outcome> {
    let command = match built {
        Some(Ok(built)) => built.command(&case.script),
        Some(Err(failure)) => return Ok(Err(failure.clone())),
        None => interpreter,
    };
    let expected = fs::read(&case.expected)?;
    let finished = run(command, b"", Stderr::Apart, TIME_LIMIT)?;
    Ok(finished.judge(finished.output == expected, || diff("expected", &expected, "actual", &finished.output)))
}

fn ratchet(outcome: Outcome, is_known: bool) -> Result<(), Failed> {
    match (outcome, is_known) {
        (Ok(()), false) | (Err(_), true) => Ok(()),
        (Ok(()), true) => Err("this passes; strike it from tests/known-failures.txt, as PHP2RS_BLESS=1 does".into()),
        (Err(failure), false) => Err(format!("{}\n{}", failure.kind.name(), failure.detail).into()),
    }
}

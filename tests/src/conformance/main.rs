//! Runs the `.phpt` cases of PHP's own test suite through php2rs.

mod case;
mod phpt;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use clap::Parser;
use php2rs_tests::{Compiler, FailureKind, KnownFailures, Outcome};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::case::Case;

/// Runs the .phpt cases of PHP's test suite through php2rs.
#[derive(Parser)]
struct Arguments {
    /// The suite's folder. Each case's script is written beside its .phpt file
    suite: PathBuf,
    /// Run only the cases whose path contains one of these
    filters: Vec<String>,
    /// Build without optimising
    #[arg(long)]
    dev: bool,
    /// Interpret each case instead of building it
    #[arg(long, conflicts_with = "dev")]
    interpret: bool,
    /// Print a diff for each failure
    #[arg(long)]
    show: bool,
    /// Strike the cases that pass from the known failures, or write that list if there is none
    #[arg(long)]
    bless: bool,
    /// The list of known failures
    #[arg(long, value_name = "FILE", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/conformance-failures.txt"))]
    known_failures: PathBuf,
    /// The time limit for each case
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    timeout: u64,
    /// How many cases share an executable
    #[arg(long, value_name = "N", default_value_t = 100)]
    batch: usize,
    /// How many batches are built and run at a time
    #[arg(long, value_name = "N", default_value_t = 2)]
    jobs: usize,
    /// How many levels of folders the table tells apart
    #[arg(long, value_name = "N", default_value_t = 4)]
    depth: usize,
}

fn main() -> Result<ExitCode> {
    if let Some(code) = Compiler::serve() {
        return Ok(code);
    }
    let mut arguments = Arguments::parse();
    arguments.suite = fs_err::canonicalize(&arguments.suite)?;
    let mut known = KnownFailures::read(&arguments.known_failures)?;
    let outcomes = run(&arguments, &find_cases(&arguments)?)?;

    for (name, outcome) in &outcomes {
        match outcome {
            Ok(()) if known.contains(name) => println!("fixed: {name}"),
            Err(failure) if arguments.show => println!("{}: {name}\n{}", failure.kind.name(), failure.detail),
            Err(failure) if !known.contains(name) => println!("{}: {name}", failure.kind.name()),
            _ => {}
        }
    }
    print_table(&outcomes, arguments.depth);
    if arguments.bless {
        known.bless(outcomes.iter().map(|(name, outcome)| (name.as_str(), outcome)))?;
    }
    let fixed = outcomes.iter().filter(|(name, outcome)| outcome.is_ok() && known.contains(name)).count();
    let broken = outcomes.iter().filter(|(name, outcome)| outcome.is_err() && !known.contains(name)).count();
    println!("{broken} fail and are not known to; {fixed} known failures pass, which --bless strikes out");
    Ok(if fixed + broken == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn find_cases(arguments: &Arguments) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for entry in WalkDir::new(&arguments.suite).sort_by_file_name() {
        // Cases leave folders behind that nobody may read.
        let Ok(entry) = entry else { continue };
        let name = entry.path().strip_prefix(&arguments.suite)?.to_string_lossy();
        let is_chosen = arguments.filters.is_empty() || arguments.filters.iter().any(|filter| name.contains(filter));
        if name.ends_with(".phpt") && is_chosen {
            cases.push(Case::unpack(entry.path(), name.into_owned())?);
        }
    }
    ensure!(!cases.is_empty(), "no .phpt file in {} is chosen", arguments.suite.display());
    Ok(cases)
}

fn run(arguments: &Arguments, cases: &[Case]) -> Result<BTreeMap<String, Outcome>> {
    let compiler = Compiler::new(&php2rs_tests::scratch()?)?;
    if !arguments.interpret {
        compiler.warm_up()?;
    }
    rayon::ThreadPoolBuilder::new().num_threads(arguments.jobs).build_global()?;
    let done = AtomicUsize::new(0);
    let run_batch = |batch: &Vec<&Case>| {
        let outcomes = case::run_batch(arguments, &compiler, batch)?;
        eprintln!("{} of {} cases", done.fetch_add(batch.len(), Ordering::Relaxed) + batch.len(), cases.len());
        Ok(outcomes)
    };
    let batches = case::batches(cases, arguments.batch);
    let outcomes: Vec<_> = batches.iter().par_bridge().map(run_batch).collect::<Result<_>>()?;
    Ok(outcomes.into_iter().flatten().collect())
}

fn print_table(outcomes: &BTreeMap<String, Outcome>, depth: usize) {
    let mut folders = BTreeMap::<String, Vec<&Outcome>>::new();
    for (name, outcome) in outcomes {
        let folder = name.rsplit_once('/').map_or(".", |(folder, _)| folder);
        folders.entry(folder.split('/').take(depth).collect::<Vec<_>>().join("/")).or_default().push(outcome);
    }
    let width = folders.keys().map(String::len).fold("folder".len(), usize::max);
    let kinds: String = FailureKind::ALL.iter().map(|kind| format!(" {:>12}", kind.name())).collect();
    println!("\n{:width$}  cases passed      %{kinds}", "folder");
    for (folder, outcomes) in folders.into_iter().chain([("total".to_owned(), outcomes.values().collect())]) {
        let count = |kind| outcomes.iter().filter(|it| it.as_ref().err().map(|failure| failure.kind) == kind).count();
        let failures: String = FailureKind::ALL.iter().map(|&kind| format!(" {:12}", count(Some(kind)))).collect();
        let (cases, passed) = (outcomes.len(), count(None));
        println!("{folder:width$} {cases:6} {passed:6} {:6.1}{failures}", 100.0 * passed as f64 / cases as f64);
    }
}

//! Generates programs, runs each in several ways, and shrinks those whose runs differ.

mod grammar;
mod mode;
mod program;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::slice;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use fs_err as fs;
use php2rs_cli::diff;
use php2rs_tests::Compiler;
use rayon::prelude::*;
use tempfile::TempDir;

use crate::grammar::Grammar;
use crate::mode::{Mode, Transcript};
use crate::program::Node;

/// A program that takes the reference longer is skipped.
const REFERENCE_LIMIT: Duration = Duration::from_secs(5);
const TIME_LIMIT: Duration = Duration::from_secs(60);
const DIFF_LINES: usize = 24;

/// Checks that generated programs do the same under PHP, interpreted, built with --dev and optimised.
#[derive(Parser)]
struct Arguments {
    /// The first program's seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many programs to try
    #[arg(long, value_name = "N", default_value_t = 20)]
    count: u64,
    /// The PHP that is the reference [default: none, and the interpreter is]
    #[arg(long, value_name = "PATH")]
    php: Option<PathBuf>,
    /// Build nothing: compare only the interpreter with PHP
    #[arg(long, requires = "php")]
    interpret: bool,
    /// Build, but only with --dev
    #[arg(long, conflicts_with = "interpret")]
    dev: bool,
    /// Report each difference as it is found, without shrinking it
    #[arg(long)]
    no_shrink: bool,
    /// Print the programs, and run nothing
    #[arg(long)]
    print: bool,
    /// Where each program that differs is kept, as SEED-MODE.php [default: target/tmp/differences]
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// How many programs share an executable
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    batch: u16,
    /// How many batches are built and run at a time
    #[arg(long, value_name = "N", default_value_t = 2)]
    jobs: usize,
}

struct Tester<'a> {
    grammar: Grammar,
    compiler: Compiler,
    modes: Vec<Mode<'a>>,
    shrinks: bool,
    keep: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Agrees,
    Differs,
    Skipped,
}

fn main() -> Result<ExitCode> {
    if let Some(code) = Compiler::serve() {
        return Ok(code);
    }
    let (arguments, grammar) = (Arguments::parse(), Grammar::load()?);
    let seeds: Vec<_> = (arguments.seed..).take(arguments.count.try_into()?).collect();
    if arguments.print {
        seeds.iter().for_each(|&seed| print!("{}", grammar.generate(seed).source()));
        return Ok(ExitCode::SUCCESS);
    }
    let mut modes = Vec::from_iter(arguments.php.as_deref().map(Mode::Php));
    modes.push(Mode::Interpreted);
    modes.extend((!arguments.interpret).then_some(Mode::Dev));
    modes.extend((!arguments.interpret && !arguments.dev).then_some(Mode::Optimised));
    let scratch = php2rs_tests::scratch()?;
    let (compiler, keep) = (Compiler::new(&scratch)?, arguments.keep.unwrap_or(scratch.join("differences")));
    if !arguments.interpret {
        compiler.warm_up()?;
    }
    let tester = Tester { grammar, compiler, modes, shrinks: !arguments.no_shrink, keep };

    rayon::ThreadPoolBuilder::new().num_threads(arguments.jobs).build_global()?;
    let batches = seeds.chunks(arguments.batch.into()).par_bridge().map(|seeds| tester.test(seeds));
    let verdicts = batches.collect::<Result<Vec<_>>>()?.concat();
    let [agree, differ, skipped] = [Verdict::Agrees, Verdict::Differs, Verdict::Skipped]
        .map(|wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count());
    println!("{agree} programs agree, {differ} differ, and {skipped} are skipped because the reference met a limit");
    Ok(if differ == 0 && agree > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Tester<'_> {
    fn test(&self, seeds: &[u64]) -> Result<Vec<Verdict>> {
        let folder = TempDir::new()?;
        let script = |seed: u64| folder.path().join(format!("{seed}.php"));
        for &seed in seeds {
            fs::write(script(seed), self.grammar.generate(seed).source())?;
        }
        let scripts: Vec<_> = seeds.iter().copied().map(script).collect();
        let run = |mode: Mode<'_>, programs: &[(u64, Transcript)]| {
            mode.run(&self.compiler, &Vec::from_iter(programs.iter().map(|&(seed, _)| script(seed))), TIME_LIMIT)
        };
        let first = self.modes[0].run(&self.compiler, &scripts, REFERENCE_LIMIT)?;
        let mut programs: Vec<_> = seeds.iter().copied().zip(first).filter(|(_, run)| run.is_whole).collect();
        let mut verdicts = BTreeMap::from_iter(programs.iter().map(|&(seed, _)| (seed, Verdict::Agrees)));
        // Each mode is compared with the one before, so that a fault is charged to the step that brings it in.
        for &[reference, mode] in self.modes.array_windows() {
            let runs = run(mode, &programs)?;
            for ((seed, expected), actual) in std::mem::take(&mut programs).into_iter().zip(runs) {
                if expected != actual {
                    self.report(seed, &script(seed), [reference, mode], [expected, actual.clone()])?;
                    verdicts.insert(seed, Verdict::Differs);
                }
                programs.extend(actual.is_whole.then_some((seed, actual)));
            }
        }
        if self.modes.contains(&Mode::Dev) {
            eprintln!("seeds {} to {} are done", seeds[0], seeds[seeds.len() - 1]);
        }
        Ok(seeds.iter().map(|seed| verdicts.get(seed).copied().unwrap_or(Verdict::Skipped)).collect())
    }

    fn report(&self, seed: u64, script: &Path, modes: [Mode<'_>; 2], mut runs: [Transcript; 2]) -> Result<()> {
        let ([reference, mode], mut program) = (modes.map(Mode::name), self.grammar.generate(seed));
        let kept = self.keep.join(format!("{seed}-{mode}.php"));
        fs::create_dir_all(&self.keep)?;
        fs::write(&kept, program.source())?;
        println!("seed {seed}: {mode} differs from {reference}; see {}", kept.display());
        if self.shrinks {
            let original = program.source();
            program = program.shrink(|candidate| {
                let Some(difference) = self.difference(candidate, script, modes)? else { return Ok(false) };
                runs = difference;
                fs::write(&kept, candidate.source())?;
                anyhow::Ok(true)
            })?;
            fs::write(script, original)?;
        }
        let diff = diff(reference, &runs[0].text, mode, &runs[1].text);
        let shown: String = diff.split_inclusive('\n').take(DIFF_LINES).collect();
        println!("{}{shown}", if self.shrinks { format!("seed {seed}:\n{}", program.source()) } else { String::new() });
        Ok(())
    }

    fn difference(&self, program: &Node, script: &Path, modes: [Mode<'_>; 2]) -> Result<Option<[Transcript; 2]>> {
        fs::write(script, program.source())?;
        let run = |mode: Mode<'_>, limit| mode.run(&self.compiler, slice::from_ref(&script.to_owned()), limit);
        let Some(expected) = run(modes[0], REFERENCE_LIMIT)?.pop().filter(|run| run.is_whole) else { return Ok(None) };
        Ok(run(modes[1], TIME_LIMIT)?.pop().filter(|actual| *actual != expected).map(|actual| [expected, actual]))
    }
}

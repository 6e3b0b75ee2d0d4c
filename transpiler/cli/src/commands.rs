//! What each command does.

use std::ffi::OsString;
use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, ExitCode};
use std::slice;

use anyhow::{Context, Result, ensure};
use clap::CommandFactory;
use fs_err as fs;
use php2rs_emit::Effort;

use crate::arguments::{Arguments, BuildFlags, Command, ForeachRef, SourceFlags, Ticks};
use crate::executable::Executable;
use crate::measure::Input;
use crate::plan::Plan;
use crate::report::{print, print_json};
use crate::script::{ARGV0_VARIABLE, Package, Script};
use crate::summary::Summary;
use crate::{bench, cache, check, compare, discover, measure, project, report, translate, web};

pub(crate) fn execute(command: Command) -> Result<ExitCode> {
    // The interpreter stays on the main thread, alone, for programs that fork or wait for signals.
    if let Command::Run { flags, interpret: true, invocation } = &command {
        return interpret(&flags.source, invocation);
    }
    if let Command::Serve { folder, flags } = &command {
        return web::serve(folder, flags);
    }
    let pool = rayon::ThreadPoolBuilder::new().stack_size(translate::STACK_SIZE).build();
    pool.context("cannot start the compiler's threads")?.install(|| compile(command))
}

fn compile(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run { flags, interpret: _, invocation } => run(&flags, &invocation),
        Command::Build { flags, scripts, output } => build(&flags, &scripts, output),
        Command::Check { flags, scripts } => check::check(&flags, &Script::read_all(&flags, &scripts)?),
        Command::Serve { .. } => unreachable!("the server starts before the threads do"),
        Command::Completions { shell } => completions(shell),
        Command::Clean => cache::clean().map(|()| ExitCode::SUCCESS),
        Command::Emit { flags, scripts, ir: true, project: _ } => emit_ir(&flags, &Script::read_all(&flags, &scripts)?),
        Command::Emit { flags, scripts, ir: false, project } => {
            emit(&flags, &Script::read_all(&flags, &scripts)?, project)
        }
        Command::Compare { flags, script, args } => {
            let comparison = compare::compare(&flags, &script, &args, Input::of_this_process(), None)?;
            if flags.json { print_json(&comparison) } else { print(&report::comparison(&comparison)) }?;
            Ok(if comparison.speedup().is_some() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
        }
        Command::Bench { flags, folder } => bench::bench(&flags, &folder),
        Command::Measure { report, program, args } => measure::supervise(&report, &program, &args),
    }
}

fn run(flags: &BuildFlags, invocation: &[OsString]) -> Result<ExitCode> {
    let (path, args) = invocation.split_first().context("name a script to run")?;
    let executable = Executable::build(flags, slice::from_ref(&Script::read(path.as_ref())?))?;
    let error = process::Command::new(&executable.path).args(args).env(ARGV0_VARIABLE, path).exec();
    Err(error).with_context(|| format!("cannot run {}", executable.path.display()))
}

fn interpret(flags: &SourceFlags, invocation: &[OsString]) -> Result<ExitCode> {
    let script = Script::read(invocation.first().context("name a script to run")?.as_ref())?;
    php2rs::eval::install(matches!(flags.ticks, Ticks::Php5), matches!(flags.foreach_ref, ForeachRef::Unwrap));
    let run = || php2rs::eval::run(script.real_path.as_os_str().as_encoded_bytes(), &script.source);
    Ok(php2rs::command_line::run(php2rs::EXTENSIONS, flags.ini.clone(), invocation, run))
}

fn build(flags: &BuildFlags, paths: &[PathBuf], output: Option<PathBuf>) -> Result<ExitCode> {
    let scripts = &Script::read_all(&flags.source, paths)?[..];
    let package = if paths.is_empty() && flags.source.web.is_none() { Package::read()?.name } else { None };
    let output = match (output, scripts) {
        (Some(output), _) => output,
        (None, [script]) => PathBuf::from(&script.name),
        (None, _) => package.context("name the executable for several scripts with -o")?.into(),
    };
    if let Ok(existing) = output.canonicalize() {
        ensure!(existing.is_file(), "{} exists and is not a file; name the executable with -o", output.display());
        ensure!(
            scripts.iter().all(|script| script.real_path != existing),
            "the executable would overwrite the script {}; name it with -o",
            output.display()
        );
    }
    let executable = Executable::build(flags, scripts)?;
    install(&executable.path, &output).with_context(|| format!("cannot write {}", output.display()))?;
    eprintln!("{}php2rs: wrote {}", executable.summary.contents, output.display());
    Ok(ExitCode::SUCCESS)
}

/// Copies by way of a temporary file, so that `output` is never half written and may be running meanwhile.
fn install(executable: &Path, output: &Path) -> io::Result<()> {
    let folder = output.parent().unwrap_or(output);
    fs::create_dir_all(folder)?;
    let mut copy = tempfile::Builder::new().permissions(Permissions::from_mode(0o777)).tempfile_in(folder)?;
    io::copy(fs::File::open(executable)?.file_mut(), copy.as_file_mut())?;
    copy.persist(output)?;
    Ok(())
}

fn emit(flags: &SourceFlags, scripts: &[Script], project: Option<PathBuf>) -> Result<ExitCode> {
    let applications = discover::discover_all(flags, scripts)?;
    let plan = Plan::new(flags, scripts, &applications, Effort::Full)?;
    eprint!("{}", Summary::of(&plan).warnings);
    let translation = translate::to_main(&plan, &plan.groups)?;
    match (project, scripts) {
        (Some(folder), [script]) => project::write(&folder, &script.name, flags, &translation)?,
        (Some(folder), _) => project::write(&folder, "tools", flags, &translation)?,
        (None, _) => print(&translation.text)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn emit_ir(flags: &SourceFlags, scripts: &[Script]) -> Result<ExitCode> {
    eprint!(
        "{}",
        Summary::of(&Plan::new(flags, scripts, &discover::discover_all(flags, scripts)?, Effort::Full)?).warnings
    );
    print(&translate::to_ir(flags, scripts))?;
    Ok(ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "php2rs", &mut script);
    print(&String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}

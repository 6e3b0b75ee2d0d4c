//! Runs the compiler's passes on scripts.

use std::os::unix::ffi::OsStrExt;
use std::thread;

use anyhow::{Context, Result};
use php2rs_emit::Program;
use php2rs_ir::{self as ir, Diagnostic};

use crate::arguments::{ForeachRef, SourceFlags, Ticks};
use crate::failure::{Fault, Refusal, catch_panic, last_panic};
use crate::script::Script;

/// The passes, and rustc's after them, recurse once for each level of nesting. Only the part in use is committed.
pub(crate) const STACK_SIZE: usize = 512 << 20;

pub(crate) struct Translation {
    pub(crate) text: String,
    /// The lints, rendered.
    pub(crate) warnings: String,
}

pub(crate) fn to_rust(flags: &SourceFlags, scripts: &[Script]) -> Result<Translation> {
    translate(flags, scripts, |programs| {
        let tokens = php2rs_emit::emit(programs, flags.extensions.len());
        catch_panic(|| php2rs_emit::print(tokens.clone()))
            .map_err(|panic| Fault::keep("the generated Rust is malformed", &panic, Some(&tokens.to_string())))
    })
}

pub(crate) fn to_ir(flags: &SourceFlags, scripts: &[Script]) -> Result<Translation> {
    translate(flags, scripts, |programs| {
        let print = |(program, script): (&Program, _)| match &program.source {
            Ok(unit) => ir::print(unit),
            Err(error) => render(script, error),
        };
        Ok(programs.iter().zip(scripts).map(print).collect())
    })
}

fn translate(
    flags: &SourceFlags,
    scripts: &[Script],
    back_end: impl FnOnce(&[Program]) -> Result<String> + Send,
) -> Result<Translation> {
    let passes = || {
        let (programs, warnings) = lower(flags, scripts)?;
        Ok(Translation { text: back_end(&programs)?, warnings })
    };
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, passes);
        let worker = worker.context("cannot start the compiler's thread")?;
        worker.join().unwrap_or_else(|_| Err(Fault::keep("the compiler panicked", &last_panic(), None)))
    })
}

fn lower(flags: &SourceFlags, scripts: &[Script]) -> Result<(Vec<Program>, String), Refusal> {
    let options = options(flags);
    let (mut programs, mut warnings, mut errors) = (Vec::new(), String::new(), String::new());
    for script in scripts {
        let source = ir::compile(&script.source, &options).map(|compiled| {
            warnings.extend(compiled.lints.iter().map(|lint| render(script, lint)));
            ir::Unit { has_company: !flags.extensions.is_empty(), disabled_functions: disabled(flags), ..compiled.unit }
        });
        if let Err(error) = &source
            && !flags.defer_errors
        {
            errors += &render(script, error);
        }
        let path = script.real_path.as_os_str().as_bytes().to_vec();
        programs.push(Program { name: script.name.clone(), path, source, options, ini: flags.ini.clone() });
    }
    if errors.is_empty() { Ok((programs, warnings)) } else { Err(Refusal(errors)) }
}

fn disabled(flags: &SourceFlags) -> Vec<ir::Bytes> {
    let lists = flags.ini.iter().filter(|(name, _)| name == "disable_functions");
    lists.flat_map(|(_, list)| list.split([',', ' ', '"', '\''])).map(|name| name.as_bytes().into()).collect()
}

fn options(flags: &SourceFlags) -> ir::Options {
    ir::Options {
        start: ir::Start::File,
        ticks: match flags.ticks {
            Ticks::Modern => ir::Ticks::Modern,
            Ticks::Php5 => ir::Ticks::Php5,
        },
        foreach_ref: match flags.foreach_ref {
            ForeachRef::Keep => ir::ForeachRef::Keep,
            ForeachRef::Unwrap => ir::ForeachRef::Unwrap,
        },
    }
}

fn render(script: &Script, diagnostic: &Diagnostic) -> String {
    format!("{}\n", diagnostic.render(&script.path.to_string_lossy(), &script.source).trim_end())
}

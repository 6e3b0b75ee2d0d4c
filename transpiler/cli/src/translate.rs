//! Runs the compiler's passes on the files of a plan.

use std::path::Path;

use anyhow::Result;
use fs_err as fs;
use php2rs_emit::{Part, Program};
use php2rs_ir as ir;
use proc_macro2::TokenStream;

use crate::arguments::SourceFlags;
use crate::failure::{Fault, catch_panic};
use crate::plan::{Group, Plan};
use crate::script::Script;

/// The passes, and rustc's after them, recurse once for each level of nesting. Only the part in use is committed.
pub(crate) const STACK_SIZE: usize = 512 << 20;

/// A crate's source.
pub(crate) struct Translation<'a> {
    pub(crate) text: String,
    /// The files that it includes, by their paths from its folder.
    pub(crate) resources: Vec<(&'a str, &'a [u8])>,
}

impl Translation<'_> {
    /// Leaves a file that is right already untouched, so that cargo has nothing to do.
    pub(crate) fn write(&self, source: &Path) -> Result<()> {
        let resources = self.resources.iter().map(|(name, bytes)| (source.with_file_name(name), *bytes));
        for (path, bytes) in resources.chain([(source.to_owned(), self.text.as_bytes())]) {
            if !fs::read(&path).is_ok_and(|existing| existing == bytes) {
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                fs::write(path, bytes)?;
            }
        }
        Ok(())
    }
}

/// The `main.rs` of the executable, with `modules` in it. The plan's other groups are crates.
pub(crate) fn to_main<'a>(plan: &'a Plan<'_>, modules: &[Group<'_>]) -> Result<Translation<'a>> {
    let program = |(index, script): (usize, &Script)| Program {
        name: script.name.clone(),
        part: lower(plan, &plan.entries[index], true),
        files: plan.snapshot(index),
        options: plan.flags.options(),
        ini: plan.flags.ini.clone(),
        web_root: script.real_path.parent().filter(|_| plan.flags.web.is_some()).map(|root| plan.label(root)),
    };
    let programs: Vec<_> = plan.scripts.iter().enumerate().map(program).collect();
    let modules: Vec<_> = modules.iter().map(|group| (group.name.clone(), lower(plan, group, false))).collect();
    let text = print(php2rs_emit::emit(&programs, &modules, plan.flags.extensions.len(), plan.entries[0].effort))?;
    Ok(Translation { text, resources: plan.resources.values().map(|(name, bytes)| (&**name, &**bytes)).collect() })
}

pub(crate) fn to_part(plan: &Plan<'_>, group: &Group<'_>) -> Result<Translation<'static>> {
    Ok(Translation {
        text: print(php2rs_emit::emit_part(&lower(plan, group, false), group.effort))?,
        resources: Vec::new(),
    })
}

fn print(tokens: TokenStream) -> Result<String> {
    catch_panic(|| php2rs_emit::print(tokens.clone()))
        .map_err(|panic| Fault::keep("the generated Rust is malformed", &panic, Some(&tokens.to_string())))
}

fn lower(plan: &Plan<'_>, group: &Group<'_>, has_entry: bool) -> Part {
    let has_company =
        !has_entry || !plan.flags.extensions.is_empty() || plan.flags.web.is_some() || group.files.len() > 1;
    let unsettled_functions = plan.unsettled_functions.clone();
    let mut part = Part {
        unit: ir::Unit { has_entry, has_company, unsettled_functions, ..ir::Unit::default() },
        ..Part::default()
    };
    for file in &group.files {
        if file.source.clues.oversized.is_some() {
            part.unit.has_company = true;
            part.interpreted.push((file.label.clone(), file.source.bytes.clone()));
            continue;
        }
        match ir::compile_into(&mut part.unit, &file.source.bytes, &plan.flags.options()) {
            Ok(_) => part.paths.push(file.label.clone()),
            Err(error) => part.refused.push((file.label.clone(), error)),
        }
    }
    part
}

/// The IR of the scripts themselves.
pub(crate) fn to_ir(flags: &SourceFlags, scripts: &[Script]) -> String {
    let print = |script: &Script| match ir::compile(&script.source, &flags.options()) {
        Ok(compiled) => ir::print(&compiled.unit),
        Err(error) => error.render(&script.path.to_string_lossy(), &script.source),
    };
    scripts.iter().map(print).collect()
}

//! `php2rs check`: what a program lacks, and what of it would be interpreted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use php2rs_analysis::builtins;
use php2rs_analysis::clues::Clues;
use php2rs_ir::{Bytes, Line};

use crate::arguments::SourceFlags;
use crate::discover::{self, Application};
use crate::report::print;
use crate::script::Script;
use crate::summary::{count, shown};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Error,
    Missing,
    /// The file has the name as a string too, as it would for `function_exists`.
    Optional,
    Interpreted,
}

type Findings<'a> = BTreeSet<(&'a Path, Line, Kind, String)>;

pub(crate) fn check(flags: &SourceFlags, scripts: &[Script]) -> Result<ExitCode> {
    let applications = discover::discover_all(flags, scripts)?;
    let (mut findings, mut text, mut fails) = (Findings::new(), String::new(), false);
    applications.iter().for_each(|application| survey(application, &mut findings));
    let sources: BTreeMap<_, _> =
        applications.iter().flat_map(|it| &it.sources).map(|(path, it)| (&**path, it)).collect();
    for (path, source) in sources.iter().filter(|(_, source)| !source.is_vendor) {
        text.extend(source.lints.iter().map(|lint| lint.render(&shown(path), &source.bytes)));
    }
    for (path, line, kind, message) in &findings {
        let label = ["error", "missing", "missing, but tested for", "interpreted"][*kind as usize];
        text += &format!("{}:{line}: {label}: {message}\n", shown(path));
        // Packages name much that is optional, and never reached without it.
        fails |= *kind <= Kind::Missing && !sources[path].is_vendor;
    }
    let of = |kind| findings.iter().filter(|finding| finding.2 == kind).count();
    let (files, errors) = (count(sources.len(), "file"), count(of(Kind::Error), "error"));
    print(&format!("{text}{files}: {errors}, {} missing, {} interpreted\n", of(Kind::Missing), of(Kind::Interpreted)))?;
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn survey<'a>(application: &'a Application, findings: &mut Findings<'a>) {
    let declared = |names: fn(&Clues) -> &Vec<Bytes>| -> BTreeSet<_> {
        application
            .sources
            .values()
            .flat_map(|source| names(&source.clues))
            .map(|name| name.to_ascii_lowercase())
            .collect()
    };
    let (functions, classes) = (declared(|clues| &clues.declared_functions), declared(|clues| &clues.declared_classes));
    for (path, source) in &application.sources {
        let clues = &source.clues;
        findings.extend(source.error.iter().map(|error| (&**path, error.line, Kind::Error, error.message.clone())));
        findings.extend(clues.evals.iter().map(|&line| (&**path, line, Kind::Interpreted, "eval()".into())));
        findings
            .extend(clues.oversized.map(|line| (&**path, line, Kind::Interpreted, "code too large for rustc".into())));
        let mut lack = |line: Line, noun: &str, name: &[u8], end: &str| {
            let is_same = |text: &Bytes| text.strip_prefix(b"\\").unwrap_or(text).eq_ignore_ascii_case(name);
            let kind = if clues.strings.iter().any(is_same) { Kind::Optional } else { Kind::Missing };
            findings.insert((path, line, kind, format!("{noun} {}{end}", String::from_utf8_lossy(name))));
        };
        for (line, name) in &clues.calls {
            let keys = [name.name.to_ascii_lowercase(), name.global()];
            if !keys.iter().any(|key| functions.contains(key) || builtins::has_function(key)) {
                lack(*line, "function", name.fallback.as_ref().unwrap_or(&name.name), "()");
            }
        }
        for (line, name) in &clues.used_classes {
            let key = name.to_ascii_lowercase();
            if !classes.contains(&key) && !builtins::has_class(&key) {
                lack(*line, "class", name, "");
            }
        }
    }
    for (path, line, name) in &application.unresolved {
        let message = match name {
            Some(name) => format!("an include of {}, which is absent or excluded", shown(name)),
            None => "an include whose file is not known at build time".into(),
        };
        findings.insert((path, *line, Kind::Interpreted, message));
    }
}

//! What a build tells its user.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::plan::Plan;

/// A longer list of files is given by folder.
const MAX_LISTED: usize = 24;

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Summary {
    /// The lints of the application's own files.
    pub(crate) warnings: String,
    /// What was compiled and embedded, and what was not.
    pub(crate) contents: String,
}

/// A path as it is shortest to type.
pub(crate) fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).ok().filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(path).display().to_string()
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Summary {
    pub(crate) fn of(plan: &Plan<'_>) -> Self {
        let mut summary = Self::default();
        let sources: BTreeMap<_, _> = plan.applications.iter().flat_map(|application| &application.sources).collect();
        for (path, source) in sources.iter().filter(|(_, source)| !source.is_vendor) {
            summary.warnings.extend(source.lints.iter().map(|lint| lint.render(&shown(path), &source.bytes)));
        }
        let lines: usize =
            sources.values().map(|source| source.bytes.split_inclusive(|&byte| byte == b'\n').count()).sum();
        summary.say(format_args!("compiled {}, {}", count(sources.len(), "file"), count(lines, "line")));
        if sources.len() > plan.scripts.len() {
            summary.list(sources.keys().map(|path| path.as_path()).collect());
        }
        if !plan.resources.is_empty() {
            let size: usize = plan.resources.values().map(|(_, bytes)| bytes.len()).sum();
            summary.say(format_args!(
                "embedded {}, {}",
                count(plan.resources.len(), "file"),
                indicatif::HumanBytes(size as u64)
            ));
            summary.list(plan.resources.keys().copied().collect());
        }
        for (path, error) in sources.iter().filter_map(|(path, source)| Some((path, source.error.as_ref()?))) {
            summary.say(format_args!("{}:{} fails if it is loaded: {}", shown(path), error.line, error.message));
        }
        for (path, line) in sources.iter().filter_map(|(path, source)| Some((path, source.clues.oversized?))) {
            summary.say(format_args!(
                "{}:{line} starts code too large for rustc, so the file is interpreted",
                shown(path)
            ));
        }
        let mut hinted = BTreeSet::new();
        for hint in plan.applications.iter().flat_map(|it| &it.hints).filter(|hint| hinted.insert(&hint.resource)) {
            let (file, resource) = (shown(&hint.file), shown(&hint.resource));
            let flag = if crate::discover::is_php(&hint.resource) { "--include" } else { "--embed" };
            summary.say(format_args!(
                "hint: {file}:{} names {resource}, which is not embedded; add {flag} {resource}, or ship it too",
                hint.line
            ));
        }
        summary
    }

    fn say(&mut self, line: std::fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.contents, "php2rs: {line}");
    }

    /// Names the files, or else the deepest folders of which there are few enough.
    fn list(&mut self, paths: Vec<&Path>) {
        let at_depth = |depth: usize| {
            let mut folders = BTreeMap::new();
            for path in &paths {
                *folders.entry(path.iter().take(depth).collect::<std::path::PathBuf>()).or_insert(0) += 1;
            }
            folders
        };
        let deepest = paths.iter().map(|path| path.iter().count()).max().unwrap_or(0);
        let folders = (1..=deepest).rev().map(at_depth).find(|folders| folders.len() <= MAX_LISTED).unwrap_or_default();
        for (path, files) in folders {
            let amount =
                if paths.contains(&path.as_path()) { String::new() } else { format!("/ ({})", count(files, "file")) };
            self.contents += &format!("  {}{amount}\n", shown(&path));
        }
    }
}

//! Turns scripts into an executable in the cache.

use std::cmp::Reverse;
use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use fs_err as fs;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use php2rs_emit::Effort;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::arguments::BuildFlags;
use crate::cache::{self, Key, Shelf};
use crate::discover::{self, Stamps};
use crate::plan::{Group, Plan, weight};
use crate::rustc::{Output, PROGRAM, Rustc};
use crate::script::Script;
use crate::summary::Summary;
use crate::{sources, translate};

const RECORD: &str = "build.json";

pub(crate) struct Executable {
    pub(crate) path: PathBuf,
    /// How long the build took when it happened, without the runtime's.
    pub(crate) build_seconds: f64,
    pub(crate) summary: Summary,
}

/// The outcome of the last build of some scripts, which holds while nothing that it looked at has changed.
#[derive(Deserialize, Serialize)]
struct Record {
    stamps: Stamps,
    key: Key,
    seconds: f64,
    summary: Summary,
}

impl Executable {
    /// Builds the scripts unless the cache has them, and prints their lints either way.
    pub(crate) fn build(flags: &BuildFlags, scripts: &[Script]) -> Result<Self> {
        let user_flags = env::var("PHP2RS_RUSTFLAGS").unwrap_or_default();
        // Asking rustc for its version would take longer than most scripts, and any version's executable is right.
        let settings = (sources::HASH, env!("PHP2RS_COMMAND_HASH"), flags, &user_flags);
        let (records, programs) = (Shelf::open(cache::Kind::Records)?, Shelf::open(cache::Kind::Programs)?);
        let request = Key::of(&(settings, scripts, env::current_dir().ok()));
        let last = records.get(request).and_then(|entry| fs::read(entry.join(RECORD)).ok());
        let last: Option<Record> = last.and_then(|json| serde_json::from_slice(&json).ok());
        if let Some(record) = last.as_ref().filter(|record| record.stamps.hold())
            && let Some(entry) = programs.get(record.key)
        {
            eprint!("{}", record.summary.warnings);
            return Ok(Self {
                path: entry.join(PROGRAM),
                build_seconds: record.seconds,
                summary: record.summary.clone(),
            });
        }

        let start = Instant::now();
        let applications = discover::discover_all(&flags.source, scripts)?;
        let plan = Plan::new(&flags.source, scripts, &applications, flags.effort())?;
        let summary = Summary::of(&plan);
        eprint!("{}", summary.warnings);
        if !flags.source.extensions.is_empty() {
            let path = crate::extension::build(flags, &plan)?;
            return Ok(Self { path, build_seconds: start.elapsed().as_secs_f64(), summary });
        }
        let (key, planning) = (Key::of(&(settings, &plan)), start.elapsed());
        let (entry, seconds) = match programs.get(key) {
            Some(entry) => (entry, last.map_or(0.0, |record| record.seconds)),
            None => {
                let rustc = Rustc::prepare(flags, &user_flags)?;
                let start = Instant::now();
                (compile(&rustc, &plan, &programs, key)?, (planning + start.elapsed()).as_secs_f64())
            }
        };
        let mut stamps = Stamps::default();
        applications.iter().for_each(|application| stamps.extend(&application.disk.stamps));
        let record = Record { stamps, key, seconds, summary };
        keep(&records, request, &record)?;
        Ok(Self { path: entry.join(PROGRAM), build_seconds: seconds, summary: record.summary })
    }
}

fn keep(records: &Shelf, request: Key, record: &Record) -> Result<()> {
    let entry = records.get(request).map_or_else(|| records.publish(records.draft()?, request), Ok)?;
    let mut file = tempfile::NamedTempFile::new_in(&entry)?;
    file.write_all(&serde_json::to_vec(record)?)?;
    file.persist(entry.join(RECORD))?;
    Ok(())
}

fn compile(rustc: &Rustc<'_>, plan: &Plan<'_>, programs: &Shelf, key: Key) -> Result<PathBuf> {
    let total: usize = plan.entries.iter().chain(&plan.groups).map(|group| weight(&group.files)).sum();
    let style = ProgressStyle::with_template("php2rs: compiling {bar:30} {percent}% {elapsed}")?;
    let bar = ProgressBar::new(total as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(500));

    let shelf = Shelf::open(cache::Kind::Parts)?;
    let build_part = |group: &&Group<'_>| -> Result<(String, PathBuf)> {
        let key = Key::of(&(&group.name, rustc, env!("PHP2RS_COMMAND_HASH")));
        let entry = match shelf.get(key) {
            Some(entry) => entry,
            None => {
                let (draft, source) = (shelf.draft()?, translate::to_part(plan, group)?);
                rustc.compile(&source, Output::Part(&group.name), group.effort, draft.path())?;
                shelf.publish(draft, key)?
            }
        };
        bar.inc(weight(&group.files) as u64);
        Ok((group.name.clone(), entry.join(Path::new(&format!("lib{}.rlib", group.name)))))
    };
    // The heaviest start first, so that the cores finish together.
    let mut groups = Vec::from_iter(&plan.groups);
    groups.sort_by_key(|group| Reverse(weight(&group.files) * if group.effort == Effort::Full { 3 } else { 1 }));
    let mut parts = groups.iter().par_bridge().map(build_part).collect::<Result<Vec<_>>>()?;
    parts.sort();

    let (draft, source) = (programs.draft()?, translate::to_main(plan, &[])?);
    rustc.compile(&source, Output::Program(&parts), plan.entries[0].effort, draft.path())?;
    programs.publish(draft, key)
}

//! What goes into an executable, and in which crate.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};

use anyhow::{Result, ensure};
use fs_err as fs;
use php2rs_analysis::builtins;
use php2rs_emit::{BESIDE_EXECUTABLE, Carried, CarriedKind, Effort, ScriptPlace};
use php2rs_ir::Bytes;

use crate::arguments::SourceFlags;
use crate::cache::Key;
use crate::discover::{Application, Source};
use crate::script::Script;

/// The weight that one crate has at most, which is about 3,000 lines of a library. More crates keep the cores busy and
/// make a rebuild quicker, but calls between two are never direct.
const GROUP_WEIGHT: usize = 6_000;

/// Up to this weight, a program's files are compiled together with its entry.
const SMALL_WEIGHT: usize = 8_000;

/// rustc holds the resources in memory several times over.
const MAX_RESOURCE_BYTES: u64 = 512 << 20;

pub(crate) struct Plan<'a> {
    pub(crate) flags: &'a SourceFlags,
    pub(crate) scripts: &'a [Script],
    pub(crate) applications: &'a [Application],
    /// By script. The entry comes first.
    pub(crate) entries: Vec<Group<'a>>,
    pub(crate) groups: Vec<Group<'a>>,
    /// By real path: the name in the Rust, and the bytes.
    pub(crate) resources: BTreeMap<&'a Path, (String, Vec<u8>)>,
    pub(crate) unsettled_functions: Vec<Bytes>,
}

/// Files that are compiled together. Those that PHP refuses, and then those that are interpreted, come last.
pub(crate) struct Group<'a> {
    /// It stands for everything that goes into the group's Rust.
    pub(crate) name: String,
    pub(crate) files: Vec<File<'a>>,
    pub(crate) effort: Effort,
}

#[derive(Clone)]
pub(crate) struct File<'a> {
    path: &'a Path,
    /// Its path in the running program.
    pub(crate) label: Vec<u8>,
    pub(crate) source: &'a Source,
}

impl Hash for File<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.label, &self.source.bytes).hash(state);
    }
}

pub(crate) fn weight(files: &[File<'_>]) -> usize {
    files.iter().map(|file| file.source.clues.weight + 8).sum()
}

impl<'a> Plan<'a> {
    pub(crate) fn new(
        flags: &'a SourceFlags,
        scripts: &'a [Script],
        applications: &'a [Application],
        effort: Effort,
    ) -> Result<Self> {
        let (entries, groups, resources) = Default::default();
        let unsettled_functions = unsettled_functions(flags, applications);
        let mut plan = Self { flags, scripts, applications, entries, groups, resources, unsettled_functions };
        let mut others = BTreeMap::new();
        for application in applications {
            let files = application.sources.iter().map(|(path, source)| File { path, label: plan.label(path), source });
            let (mut own, rest): (Vec<_>, Vec<_>) = files.partition(|file| file.path == application.entry);
            let is_compiled = own[0].source.error.is_none() && own[0].source.clues.oversized.is_none();
            match applications.len() == 1 && weight(&rest) <= SMALL_WEIGHT && is_compiled {
                true => own.extend(rest),
                false => others.extend(rest.into_iter().map(|file| (file.path, file))),
            }
            plan.entries.push(plan.group(own, effort));
        }
        let (likely, unlikely): (Vec<_>, Vec<_>) =
            others.into_values().partition(|file| file.source.is_likely && effort == Effort::Full);
        let groups = [(&likely, effort), (&unlikely, Effort::Quick)]
            .into_iter()
            .flat_map(|(files, effort)| split(files, 0).into_iter().map(move |files| (files, effort)));
        plan.groups = groups.map(|(files, effort)| plan.group(files.to_vec(), effort)).collect();

        let resources: BTreeSet<_> = applications.iter().flat_map(|application| &application.resources).collect();
        let size = resources.iter().map(|path| Ok(fs::metadata(path)?.len())).sum::<Result<u64>>()?;
        ensure!(
            size <= MAX_RESOURCE_BYTES,
            "the resources take {} MB, and at most {} MB can be embedded; leave some out with --exclude",
            size >> 20,
            MAX_RESOURCE_BYTES >> 20
        );
        for (number, path) in resources.into_iter().enumerate() {
            plan.resources.insert(path, (format!("resources/{number}"), fs::read(path)?));
        }
        Ok(plan)
    }

    fn group(&self, mut files: Vec<File<'a>>, effort: Effort) -> Group<'a> {
        files.sort_by_key(|file| (file.source.clues.oversized.is_some(), file.source.error.is_some()));
        let key = Key::of(&(&files, effort, &self.unsettled_functions, self.flags.ticks, self.flags.foreach_ref));
        Group { name: format!("part_{key}"), files, effort }
    }

    /// A real path as the running program has it.
    pub(crate) fn label(&self, path: &Path) -> Vec<u8> {
        match (&self.flags.root, path.strip_prefix(&self.applications[0].root)) {
            (Some(root), Ok(rest)) => match root.strip_prefix("@exe") {
                Ok(below) => [BESIDE_EXECUTABLE, tidy(&below.join(rest)).as_os_str().as_bytes()].concat(),
                Err(_) => tidy(&path::absolute(root).unwrap_or_default().join(rest)).as_os_str().as_bytes().to_vec(),
            },
            _ => path.as_os_str().as_bytes().to_vec(),
        }
    }

    /// The files that one of the programs carries.
    pub(crate) fn snapshot(&self, program: usize) -> Vec<Carried> {
        let application = &self.applications[program];
        let groups = self.groups.iter().map(|group| (Some(&group.name), group)).chain([(None, &self.entries[program])]);
        let places = groups.flat_map(|(part, group)| {
            group
                .files
                .iter()
                .enumerate()
                .map(move |(index, file)| (file.path, ScriptPlace { part: part.cloned(), index }))
        });
        let places: BTreeMap<_, _> = places.filter(|(path, _)| application.sources.contains_key(*path)).collect();
        let paths: BTreeSet<_> = application.sources.keys().chain(&application.resources).collect();
        let file = |path: &&PathBuf| {
            let resource = self.resources.get(path.as_path()).filter(|_| application.resources.contains(*path));
            let size = resource.map_or_else(|| application.sources[*path].bytes.len(), |(_, bytes)| bytes.len()) as u64;
            let (script, resource) = (places.get(path.as_path()).cloned(), resource.map(|(name, _)| name.clone()));
            Carried { path: self.label(path), kind: CarriedKind::File { script, resource, size } }
        };
        let is_carried =
            |target: &PathBuf| paths.range::<&PathBuf, _>(target..).next().is_some_and(|it| it.starts_with(target));
        let links = application.disk.links.iter().filter(|(_, target)| is_carried(target));
        let links =
            links.map(|(path, target)| Carried { path: self.label(path), kind: CarriedKind::Link(self.label(target)) });
        paths.iter().map(file).chain(links).collect()
    }
}

impl Hash for Plan<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.entries.iter().chain(&self.groups).for_each(|group| group.name.hash(state));
        self.resources.hash(state);
        for (script, application) in self.scripts.iter().zip(self.applications) {
            (&script.name, Vec::from_iter(application.sources.keys()), &application.resources, &application.disk.links)
                .hash(state);
        }
    }
}

/// Without `.`, `..` and a slash at the end.
fn tidy(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut tidy, part| {
        match part {
            path::Component::ParentDir => _ = tidy.pop(),
            path::Component::CurDir => {}
            _ => tidy.push(part),
        }
        tidy
    })
}

/// Cuts sorted files into groups along their folders, so that an edit seldom moves a file to another group.
fn split<'f, 'a>(files: &'f [File<'a>], depth: usize) -> Vec<&'f [File<'a>]> {
    if files.len() <= 1 || weight(files) <= GROUP_WEIGHT {
        return Vec::from_iter((!files.is_empty()).then_some(files));
    }
    let children = files.chunk_by(|left, right| left.path.iter().nth(depth) == right.path.iter().nth(depth));
    let (mut groups, mut start, mut end) = (Vec::new(), 0, 0);
    for piece in children.flat_map(|child| split(child, depth + 1)) {
        if end > start && weight(&files[start..end + piece.len()]) > GROUP_WEIGHT {
            groups.push(&files[start..end]);
            start = end;
        }
        end += piece.len();
    }
    groups.push(&files[start..]);
    groups
}

fn unsettled_functions(flags: &SourceFlags, applications: &[Application]) -> Vec<Bytes> {
    let lists = flags.ini.iter().filter(|(name, _)| name == "disable_functions");
    let disabled = lists.flat_map(|(_, list)| list.split([',', ' ', '"', '\''])).map(|name| name.as_bytes().to_vec());
    // Separate scripts that each stand alone must not weaken each other's proofs.
    let shared = applications.iter().filter(|application| application.sources.len() > 1);
    let declared = shared.flat_map(|it| it.sources.values()).flat_map(|source| &source.clues.declared_functions);
    let hides_builtin = |name: &Vec<u8>| {
        name.iter().rposition(|&byte| byte == b'\\').is_some_and(|slash| builtins::has_function(&name[slash + 1..]))
    };
    let names: BTreeSet<_> =
        disabled.chain(declared.map(|name| name.to_ascii_lowercase()).filter(hides_builtin)).collect();
    names.into_iter().map(Vec::into_boxed_slice).collect()
}

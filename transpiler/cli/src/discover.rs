//! Finds the files that a program is made of.

mod disk;
mod likely;
mod loaders;
mod resources;
mod web;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub(crate) use disk::{Disk, Stamps};
use loaders::Folders;
use php2rs_analysis::clues::{self, Clues, Constants, Term};
use php2rs_ir::{self as ir, Diagnostic};
use rayon::prelude::*;
pub(crate) use resources::Hint;

use crate::arguments::SourceFlags;
use crate::failure::Refusal;
use crate::script::{Script, read_source};

/// One entry script with all that it may load.
pub(crate) struct Application {
    pub(crate) entry: PathBuf,
    /// By real path. The entry is among them.
    pub(crate) sources: BTreeMap<PathBuf, Source>,
    /// The files whose bytes go into the executable.
    pub(crate) resources: BTreeSet<PathBuf>,
    pub(crate) hints: Vec<Hint>,
    /// The includes for which no file is compiled, by file and line, with the path where that is known.
    pub(crate) unresolved: BTreeSet<(PathBuf, ir::Line, Option<PathBuf>)>,
    /// The folder that `--root` moves.
    pub(crate) root: PathBuf,
    pub(crate) disk: Disk,
}

pub(crate) struct Source {
    pub(crate) bytes: Vec<u8>,
    /// PHP refuses it, which matters only if it is included.
    pub(crate) error: Option<Diagnostic>,
    pub(crate) lints: Vec<Diagnostic>,
    pub(crate) clues: Clues,
    /// It is part of a package, not of the application itself.
    pub(crate) is_vendor: bool,
    /// Something that is likely to run names it.
    pub(crate) is_likely: bool,
}

impl Source {
    fn new(path: &Path, bytes: Vec<u8>, options: &ir::Options) -> Self {
        match ir::compile(&bytes, options) {
            Ok(compiled) => {
                let clues = clues::gather(&compiled.unit, path.as_os_str().as_bytes());
                Self { bytes, error: None, lints: compiled.lints, clues, is_vendor: false, is_likely: true }
            }
            Err(error) => Self {
                bytes,
                error: Some(error),
                lints: Vec::new(),
                clues: Clues::default(),
                is_vendor: false,
                is_likely: true,
            },
        }
    }
}

struct Search<'a> {
    application: Application,
    flags: &'a SourceFlags,
    excluded: Vec<PathBuf>,
    /// The files that belong to the program and are not read yet.
    wanted: BTreeSet<PathBuf>,
    /// The files that were read to see what they declare.
    spare: BTreeMap<PathBuf, Option<Source>>,
    constants: Constants,
    include_path: Vec<PathBuf>,
    folders: Folders,
    /// The folders that hold other people's packages.
    vendors: BTreeSet<PathBuf>,
}

/// Where systems and PEAR install PHP's libraries.
const SYSTEM_LIBRARIES: [&str; 4] = ["/usr/share/php", "/usr/share/pear", "/usr/local/share/php", "/usr/local/lib/php"];

/// Refuses a script that PHP would, unless the flags defer that.
pub(crate) fn discover_all(flags: &SourceFlags, scripts: &[Script]) -> Result<Vec<Application>> {
    let applications: Vec<_> = scripts.par_iter().map(|script| discover(flags, script)).collect::<Result<_>>()?;
    let render = |(script, application): (&Script, &Application)| {
        Some(
            application.sources[&application.entry]
                .error
                .as_ref()?
                .render(&script.path.to_string_lossy(), &script.source),
        )
    };
    let site = applications.iter().filter(|_| flags.web.is_some()).map(web::errors);
    let errors: String = scripts.iter().zip(&applications).filter_map(render).chain(site).collect();
    if errors.is_empty() || flags.defer_errors { Ok(applications) } else { Err(Refusal(errors).into()) }
}

fn discover(flags: &SourceFlags, script: &Script) -> Result<Application> {
    let entry = script.real_path.clone();
    let application = Application {
        root: folder_of(&entry).to_owned(),
        entry: entry.clone(),
        sources: BTreeMap::new(),
        resources: BTreeSet::new(),
        hints: Vec::new(),
        unresolved: BTreeSet::new(),
        disk: Disk::default(),
    };
    let settings = flags.ini.iter().filter(|(name, _)| name == "include_path");
    let mut search = Search {
        application,
        flags,
        excluded: flags.exclude.iter().map(fs_err::canonicalize).collect::<Result<_, _>>().context("--exclude")?,
        wanted: BTreeSet::new(),
        spare: BTreeMap::new(),
        constants: Constants::default(),
        include_path: settings.flat_map(|(_, folders)| std::env::split_paths(folders)).collect(),
        folders: Folders::default(),
        vendors: SYSTEM_LIBRARIES.iter().map(PathBuf::from).collect(),
    };
    search.application.disk.file(&std::path::absolute(&script.path)?);
    search.admit(entry.clone(), Source::new(&entry, script.source.clone(), &flags.options()));
    for path in &flags.include {
        let files = search.application.disk.given(path, is_php).context("--include")?;
        files.into_iter().for_each(|file| search.want(file));
    }
    flags.web.as_ref().map_or(Ok(()), |root| search.add_web_root(root))?;
    search.run()?;
    search.find_root();
    search.choose_resources()?;
    let vendors: Vec<_> =
        search.application.sources.keys().map(|path| *path != entry && search.is_vendor(path)).collect();
    search.application.sources.values_mut().zip(vendors).for_each(|(source, is_vendor)| source.is_vendor = is_vendor);
    likely::mark(&mut search.application, &search.folders.maps);
    Ok(search.application)
}

impl Search<'_> {
    /// A constant or a folder that one file names may explain an include in another, so each round looks at them all.
    fn run(&mut self) -> Result<()> {
        loop {
            let wanted = Vec::from_iter(std::mem::take(&mut self.wanted));
            self.peek(&wanted);
            for path in wanted {
                match self.spare.remove(&path).flatten() {
                    Some(source) => self.admit(path, source),
                    None => _ = read_source(&path)?,
                }
            }
            self.application.unresolved.clear();
            let sources = std::mem::take(&mut self.application.sources);
            sources.iter().for_each(|(path, source)| self.follow(path, &source.clues));
            self.find_classes(&sources);
            self.wanted.retain(|path| !sources.contains_key(path));
            self.application.sources = sources;
            if self.wanted.is_empty() {
                return Ok(());
            }
        }
    }

    /// Reads into `spare` those that are not there yet.
    fn peek(&mut self, paths: &[PathBuf]) {
        let options = self.flags.options();
        let read = |path: &PathBuf| (path.clone(), read_source(path).ok().map(|it| Source::new(path, it, &options)));
        let new: Vec<_> = paths.par_iter().filter(|path| !self.spare.contains_key(*path)).map(read).collect();
        self.spare.extend(new);
    }

    fn admit(&mut self, path: PathBuf, source: Source) {
        for (name, term) in &source.clues.constants {
            self.constants.entry(name.clone()).or_default().push(term.clone());
        }
        self.application.sources.insert(path, source);
    }

    fn is_excluded(&self, path: &Path) -> bool {
        self.excluded.iter().any(|excluded| path.starts_with(excluded))
    }

    fn is_vendor(&self, path: &Path) -> bool {
        self.vendors.iter().any(|vendor| path.starts_with(vendor) && !self.application.entry.starts_with(vendor))
            || path.components().any(|part| part.as_os_str() == "vendor")
    }

    fn want(&mut self, real: PathBuf) {
        if !self.is_excluded(&real) && !self.application.sources.contains_key(&real) {
            self.wanted.insert(real);
        }
    }

    fn follow(&mut self, path: &Path, clues: &Clues) {
        for fragment in clues.include_paths.iter().flat_map(|term| term.fragments(&self.constants)) {
            let folders = std::env::split_paths(as_path(&fragment)).filter(|folder| folder.is_absolute());
            self.include_path.extend(folders.filter(|it| !self.include_path.contains(it)).collect::<Vec<_>>());
        }
        if clues.declared_classes.iter().any(|class| class.starts_with(b"Composer\\Autoload\\ComposerStaticInit")) {
            self.follow_composer(path, clues);
        }
        for (line, term) in &clues.includes {
            if !self.follow_include(path, clues, term) {
                let name =
                    term.spellings(&self.constants).pop().filter(|it| it.is_whole).map(|it| as_path(&it.text).into());
                self.application.unresolved.insert((path.to_owned(), *line, name));
            }
        }
    }

    /// Says whether the include is accounted for.
    fn follow_include(&mut self, path: &Path, clues: &Clues, term: &Term) -> bool {
        let mut is_found = false;
        for spelling in term.spellings(&self.constants) {
            if !spelling.is_whole {
                is_found |= self.follow_computed(path, clues, &spelling.text);
            } else if let Some(real) = self.locate(path, as_path(&spelling.text)) {
                is_found |= !self.is_excluded(&real);
                self.want(real);
            }
        }
        is_found
    }

    /// The places where PHP looks for `name`. The entry's folder stands for the working directory.
    fn candidates(&self, includer: &Path, name: &Path) -> Vec<PathBuf> {
        let (start, own) = (folder_of(&self.application.entry), folder_of(includer));
        let folders = match name.starts_with(".") || name.starts_with("..") {
            true => vec![start],
            false => self.include_path.iter().map(PathBuf::as_path).chain([start, own]).collect(),
        };
        folders.into_iter().map(|folder| start.join(folder).join(name)).collect()
    }

    fn locate(&mut self, includer: &Path, name: &Path) -> Option<PathBuf> {
        self.candidates(includer, name).iter().find_map(|candidate| self.application.disk.file(candidate))
    }

    /// Composer's project folder, or else the nearest one that holds all of the application's own code.
    fn find_root(&mut self) {
        let (entry, disk) = (self.application.entry.clone(), &mut self.application.disk);
        let is_in_package = |folder: &&Path| folder.components().any(|part| part.as_os_str() == "vendor");
        let mut folders = folder_of(&entry).ancestors().skip_while(is_in_package);
        let project = folders.find(|folder| disk.file(&folder.join("composer.json")).is_some());
        let own: Vec<_> = self.application.sources.keys().filter(|path| !self.is_vendor(path)).collect();
        let common = folder_of(&entry).ancestors().find(|folder| own.iter().all(|path| path.starts_with(folder)));
        self.application.root =
            project.or(common.filter(|it| it.parent().is_some())).unwrap_or(folder_of(&entry)).into();
    }
}

fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub(crate) fn is_php(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["php", "inc", "phtml"].iter().any(|known| extension == *known))
}

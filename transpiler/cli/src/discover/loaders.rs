//! What autoloaders, and other includes with a computed path, may load.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use php2rs_analysis::builtins;
use php2rs_analysis::clues::Clues;

use super::{Search, Source, as_path, folder_of, is_php};

/// The folders that loaders reach.
#[derive(Default)]
pub(super) struct Folders {
    /// Their files, by the letters and digits of the name.
    files: BTreeMap<Vec<u8>, BTreeSet<PathBuf>>,
    searched: BTreeSet<PathBuf>,
    swept: BTreeSet<PathBuf>,
    /// The computed includes that were followed, by file and known start, with the outcome.
    followed: BTreeMap<(PathBuf, Vec<u8>), bool>,
    /// The autoloaders and their data, whose strings name classes without using them.
    pub(super) maps: BTreeSet<PathBuf>,
    /// The folders that Composer installs packages into.
    pub(super) composer: BTreeSet<PathBuf>,
}

/// Makes `HttpClient`, `http_client`, `class-http-client` and `HttpClient.class` the same.
fn squeezed(name: &[u8]) -> Vec<u8> {
    let name = name.to_ascii_lowercase();
    let words: Vec<_> = name.split(|byte| b".-".contains(byte)).collect();
    let is_label = |word: &&[u8]| words.len() > 1 && matches!(*word, b"class" | b"interface" | b"trait" | b"inc");
    words.iter().copied().filter(|word| !is_label(word)).flatten().copied().filter(|&byte| byte != b'_').collect()
}

impl Search<'_> {
    /// Composer's `autoload_static.php` names the files and folders of every rule, through `__DIR__`.
    pub(super) fn follow_composer(&mut self, path: &Path, clues: &Clues) {
        let vendor = folder_of(folder_of(path));
        if !self.folders.composer.insert(vendor.to_owned()) {
            return;
        }
        self.vendors.insert(vendor.to_owned());
        self.folders.maps.insert(path.to_owned());
        for named in self.named(clues) {
            if let Some(file) = self.application.disk.file(&named) {
                self.want(file);
                continue;
            }
            // A rule for the project's own folder does not cover its packages.
            let is_covered = |file: &PathBuf| is_php(file) && (named.starts_with(vendor) || !file.starts_with(vendor));
            let Some(folder) = self.application.disk.folder(&named) else { continue };
            let files: Vec<_> = self.application.disk.list(&folder).into_iter().filter(is_covered).collect();
            // PSR-0 and PSR-4 both end a class's name as its path ends. A broken file must fail as it does in PHP.
            self.want_those(&files, |file, source| {
                let spell = |name: &[u8]| -> Vec<u8> {
                    name.iter().map(|&byte| if b"\\_".contains(&byte) { b'/' } else { byte }).collect()
                };
                let ending =
                    spell(file.strip_prefix(&folder).unwrap_or(file).with_extension("").as_os_str().as_bytes());
                source.error.is_some()
                    || source.clues.declared_classes.iter().any(|class| spell(class).ends_with(&ending))
                    || file.starts_with(vendor) && source.clues.strings.iter().any(|it| spell(it).ends_with(&ending))
            });
        }
    }

    /// The whole paths that a file names through `__DIR__`.
    pub(super) fn named(&self, clues: &Clues) -> Vec<PathBuf> {
        let spellings = clues.named_paths.iter().flat_map(|(_, term)| term.spellings(&self.constants));
        spellings.map(|it| if it.is_whole { as_path(&it.text).into() } else { start_folder(&it.text).into() }).collect()
    }

    fn want_those(&mut self, files: &[PathBuf], is_wanted: impl Fn(&Path, &Source) -> bool) {
        let found: Vec<_> = files.iter().filter_map(|file| Some((file, self.application.disk.file(file)?))).collect();
        self.peek(&found.iter().map(|(_, real)| real.clone()).collect::<Vec<_>>());
        for (file, real) in found {
            if self.spare[&real].as_ref().is_some_and(|source| is_wanted(file, source)) {
                self.want(real);
            }
        }
    }

    /// An include whose path is known only to begin with `start`. Says whether it looks like an autoloader.
    pub(super) fn follow_computed(&mut self, path: &Path, clues: &Clues, start: &[u8]) -> bool {
        let key = (path.to_owned(), start.to_vec());
        if let Some(&outcome) = self.folders.followed.get(&key) {
            return outcome;
        }
        let is_composer = path.parent().is_some_and(|folder| folder.ends_with("composer"))
            && path.file_name().is_some_and(|name| name == "ClassLoader.php" || name == "autoload_real.php");
        let is_autoloader = is_composer
            || clues.calls.iter().any(|(_, name)| name.global() == b"spl_autoload_register")
            || clues.declared_classes.iter().any(|class| squeezed(class).ends_with(b"loader"));
        if !is_composer {
            self.follow_loader(path, clues, start, is_autoloader);
        }
        self.folders.maps.extend((is_autoloader && clues.declared_classes.is_empty()).then(|| path.to_owned()));
        self.folders.followed.insert(key, is_autoloader);
        is_autoloader
    }

    fn follow_loader(&mut self, path: &Path, clues: &Clues, start: &[u8], is_autoloader: bool) {
        let mut bases = match start {
            [] => self.named(clues),
            [b'/', ..] => vec![as_path(start).into()],
            _ => self.candidates(path, as_path(start)),
        };
        if start.is_empty() && is_autoloader {
            bases.extend(self.include_path.iter().cloned().chain([folder_of(path).to_owned()]));
        }
        for base in bases {
            if let Some(file) = self.application.disk.file(&base).filter(|file| is_php(file)) {
                self.want(file);
                continue;
            }
            let disk = &mut self.application.disk;
            let Some(folder) = disk.folder(&base).or_else(|| disk.folder(start_folder(base.as_os_str().as_bytes())))
            else {
                continue;
            };
            for name in clues.strings.iter().filter(|name| is_php(as_path(name))) {
                let name = as_path(name.strip_prefix(b"/").unwrap_or(name));
                self.application.disk.file(&folder.join(name)).into_iter().for_each(|file| self.want(file));
            }
            // A package's tables, such as its locales, lie in a folder of their own.
            if self.is_vendor(path) && self.is_vendor(&folder) && !path.starts_with(&folder) {
                self.sweep(&folder);
            }
            if folder.parent().is_some() && self.folders.searched.insert(folder.clone()) {
                for file in self.application.disk.list(&folder).into_iter().filter(|file| is_php(file)) {
                    let name = squeezed(file.file_stem().unwrap_or_default().as_bytes());
                    self.folders.files.entry(name).or_default().insert(file);
                }
            }
        }
    }

    fn sweep(&mut self, folder: &Path) {
        if self.folders.swept.insert(folder.to_owned()) {
            let files: Vec<_> = self.application.disk.list(folder).into_iter().filter(|file| is_php(file)).collect();
            self.want_those(&files, |_, source| source.error.is_none() && source.clues.declared_classes.is_empty());
        }
    }

    /// Looks in the loaders' folders for the classes that the program mentions and lacks.
    pub(super) fn find_classes(&mut self, sources: &BTreeMap<PathBuf, Source>) {
        if self.folders.files.is_empty() || !self.wanted.iter().all(|path| sources.contains_key(path)) {
            return;
        }
        let all = || sources.values().map(|source| &source.clues);
        let declared: BTreeSet<_> =
            all().flat_map(|it| &it.declared_classes).map(|it| it.to_ascii_lowercase()).collect();
        let mentioned = all().flat_map(|clues| {
            clues.used_classes.iter().map(|(_, name)| name).chain(&clues.tested_classes).chain(&clues.strings)
        });
        // `Class::method` mentions the class.
        let class_in = |text: &[u8]| {
            let name = text.split(|&byte| byte == b':').next().unwrap_or(text);
            name.strip_prefix(b"\\").unwrap_or(name).to_ascii_lowercase()
        };
        let missing: BTreeSet<_> = mentioned
            .map(|text| class_in(text))
            .filter(|name| !declared.contains(name) && !builtins::has_class(name))
            .collect();
        let mut candidates = BTreeSet::new();
        for name in &missing {
            let starts = (0..name.len()).filter(|&at| at == 0 || b"\\_".contains(&name[at - 1]));
            let files = starts.filter_map(|at| self.folders.files.get(&squeezed(&name[at..])));
            candidates.extend(files.flatten().filter(|file| !sources.contains_key(*file)).cloned());
        }
        self.want_those(&Vec::from_iter(candidates), |_, source| {
            source.clues.declared_classes.iter().any(|class| missing.contains(&class.to_ascii_lowercase()))
        });
    }
}

/// The folder that every path which begins with `start` lies below.
fn start_folder(start: &[u8]) -> &Path {
    match as_path(start) {
        folder if folder.is_dir() => folder,
        _ if start.ends_with(b"/") => as_path(start),
        other => folder_of(other),
    }
}

//! The files whose bytes an executable carries.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use php2rs_ir::Line;

use super::disk::is_private;
use super::{Search, as_path, is_php};

/// A file or folder that code names through `__DIR__`, and that the executable will look for on the disk.
pub(crate) struct Hint {
    pub(crate) file: PathBuf,
    pub(crate) line: Line,
    pub(crate) resource: PathBuf,
}

/// The folders of a package that only its developers use.
const UNUSED: [&str; 6] = ["doc", "docs", "test", "tests", "Tests", "examples"];

impl Search<'_> {
    pub(super) fn choose_resources(&mut self) -> Result<()> {
        for vendor in std::mem::take(&mut self.folders.composer) {
            let files = self.application.disk.list(&vendor);
            let is_used = |file: &&PathBuf| {
                let within: Vec<_> = file.strip_prefix(&vendor).unwrap_or(file).iter().collect();
                !matches!(within[..], [_, _, folder, _, ..] if UNUSED.iter().any(|unused| folder == *unused))
                    && within.first().is_some_and(|first| *first != "bin")
            };
            files.iter().filter(is_used).for_each(|file| self.embed(file));
        }
        let named = self.named_resources();
        for Hint { resource, .. } in named.iter().filter(|it| self.is_vendor(&it.file)).collect::<Vec<_>>() {
            // What a package names beyond the packages is the application's, or the system's.
            if self.is_vendor(resource) && !is_private(resource) {
                self.application.disk.list(resource).iter().for_each(|file| self.embed(file));
            }
        }
        for path in &self.flags.embed {
            let files = self.application.disk.given(path, |_| true).context("--embed")?;
            self.application
                .resources
                .extend(files.into_iter().filter(|file| !self.is_excluded(file)).collect::<Vec<_>>());
        }
        let application = &self.application;
        let is_carried = |path: &Path| {
            let first = [
                application.resources.range(path.to_owned()..).next(),
                application.sources.range(path.to_owned()..).next().map(|(first, _)| first),
            ];
            first.into_iter().flatten().any(|first| first.starts_with(path))
        };
        let is_missed = |hint: &Hint| !self.is_vendor(&hint.file) && !is_carried(&hint.resource);
        self.application.hints = named.into_iter().filter(is_missed).collect();
        Ok(())
    }

    /// A package's file, unless it is compiled.
    fn embed(&mut self, file: &Path) {
        let real = self.application.disk.file(file).filter(|real| !self.is_excluded(real) && !is_private(real));
        // A package's link to the system's certificates, or to the application's files, carries nothing along.
        let real = real.filter(|real| !file.is_symlink() || self.is_vendor(real));
        self.application.resources.extend(real.filter(|real| !self.application.sources.contains_key(real)));
    }

    /// What compiled code names, short of the folders that it lies in itself.
    fn named_resources(&mut self) -> Vec<Hint> {
        let mut named = Vec::new();
        for (file, source) in &self.application.sources {
            for (line, term) in &source.clues.named_paths {
                for spelling in term.spellings(&self.constants) {
                    let (path, disk) = (as_path(&spelling.text), &mut self.application.disk);
                    let folder =
                        disk.folder(path).or_else(|| disk.folder(path.parent().filter(|_| !spelling.is_whole)?));
                    let found = disk.file(path).or(folder).filter(|found| !file.starts_with(found));
                    let found = found.filter(|found| !(is_php(found) && self.application.sources.contains_key(found)));
                    named.extend(found.map(|resource| Hint { file: file.clone(), line: *line, resource }));
                }
            }
        }
        named
    }
}

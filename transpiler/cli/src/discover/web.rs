//! The scripts and static files of a web root.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use php2rs::server::is_private;

use super::{Application, Search, folder_of};

/// The path from the web root of a file that requests may name.
fn within<'a>(application: &Application, file: &'a Path) -> Option<&'a Path> {
    let rest = file.strip_prefix(folder_of(&application.entry)).ok()?;
    (!rest.parent().is_some_and(|folder| is_private(folder.as_os_str().as_bytes()))).then_some(rest)
}

fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "php")
}

impl Search<'_> {
    /// Packages below the root are compiled only as far as the application uses them.
    pub(super) fn add_web_root(&mut self, given: &Path) -> Result<()> {
        ensure!(
            !self.application.entry.exists(),
            "--web takes the place of a script, and goes with build, check and emit"
        );
        let root = folder_of(&self.application.entry).to_owned();
        for file in self.application.disk.given(&root, |_| true).context("--web")? {
            let Some(rest) = within(&self.application, &file).filter(|_| !self.is_excluded(&file)) else { continue };
            if !is_private(rest.as_os_str().as_bytes()) {
                self.application.resources.insert(file);
            } else if is_script(rest) && !rest.iter().any(|name| name == "vendor") {
                self.want(file);
            }
        }
        ensure!(!self.wanted.is_empty(), "{} holds no .php file", given.display());
        Ok(())
    }
}

/// PHP's errors in the site's own scripts.
pub(super) fn errors(application: &Application) -> String {
    let own = application
        .sources
        .iter()
        .filter(|(path, source)| !source.is_vendor && is_script(path) && within(application, path).is_some());
    own.filter_map(|(path, source)| Some(source.error.as_ref()?.render(&path.to_string_lossy(), &source.bytes)))
        .collect()
}

//! `serve`, and the entry of a `--web` build.

use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use php2rs::server::{self, Options, Protocol, Scripts, Site};

use crate::arguments::ServeFlags;
use crate::script::Script;

fn real_root(folder: &Path) -> Result<PathBuf> {
    let root = fs_err::canonicalize(folder)?;
    ensure!(root.is_dir(), "{} is not a folder; name the web root", folder.display());
    Ok(root)
}

/// A site has many entries, which are all compiled as included files are. This empty one, which no request can reach,
/// stands for them, and puts the working directory at the root.
pub(crate) fn entry(folder: &Path) -> Result<Script> {
    let real_path = real_root(folder)?.join(".php2rs-site");
    Ok(Script { path: real_path.clone(), real_path, name: "site".into(), source: Vec::new() })
}

pub(crate) fn serve(folder: &Path, flags: &ServeFlags) -> Result<ExitCode> {
    let site = Site::new(real_root(folder)?.into_os_string().into_vec(), Scripts::OnDisk(php2rs::eval::run));
    let defaults = Options::default();
    let options = Options {
        address: flags.listen.clone().unwrap_or(defaults.address),
        protocol: if flags.fastcgi { Protocol::FastCgi } else { Protocol::Http },
        workers: flags.workers.map_or(defaults.workers, |workers| workers.get().into()),
        timeout: flags.timeout.map_or(defaults.timeout, |seconds| Duration::from_secs(seconds.get().into())),
    };
    php2rs::eval::install(false, false);
    Ok(server::run(php2rs::EXTENSIONS, site, flags.ini.clone(), &options))
}

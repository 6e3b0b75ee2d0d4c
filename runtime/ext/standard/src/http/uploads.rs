//! The files that the client uploaded, which last until the request ends.

use std::os::unix::ffi::OsStrExt;

use php2rs::{Result, Str, complain, ini, php_function, request_local};
use rustix::fs::Mode;
use tempfile::{NamedTempFile, TempPath};

use crate::file::{PathArg, contents, os, path};
use crate::stream::context::{self, ContextArg};

php2rs::export! {
    functions: [is_uploaded_file, move_uploaded_file],
}

request_local! {
    static UPLOADS: Vec<TempPath>;
}

pub(super) fn create() -> Option<NamedTempFile> {
    let folder =
        ini::get("upload_tmp_dir").filter(|folder| !folder.is_empty()).unwrap_or_else(path::temporary_directory);
    tempfile::Builder::new().prefix("php").rand_bytes(19).tempfile_in(os(&folder)).ok()
}

/// Counts a finished file among the uploads, and gives its path.
pub(super) fn keep(file: NamedTempFile) -> Str {
    let path = Str::new(file.path().as_os_str().as_bytes());
    UPLOADS.with(|uploads| uploads.push(file.into_temp_path()));
    path
}

#[php_function]
fn is_uploaded_file(filename: PathArg<'_>) -> bool {
    UPLOADS.with(|uploads| uploads.iter().any(|upload| upload.as_os_str().as_bytes() == &filename[..]))
}

#[php_function]
fn move_uploaded_file(from: &Str, to: PathArg<'_>) -> Result<bool> {
    if !is_uploaded_file(PathArg(from)) || !crate::file::basedir::check(&to)? {
        return Ok(false);
    }
    if crate::file::embedded::replace(&to, || rustix::fs::rename(&from[..], &to[..])).is_ok() {
        // The upload was private, and becomes what a new file would be. Only setting the mask reads it.
        let mask = rustix::process::umask(Mode::RWXG | Mode::RWXO);
        rustix::process::umask(mask);
        crate::file::or_warn(rustix::fs::chmod(&to[..], Mode::from_raw_mode(0o666) - mask))?;
    } else if !contents::copy(PathArg(from), PathArg(to.0), ContextArg(context::default()))? {
        return complain!(WARNING, "Unable to move \"{from}\" to \"{}\"", to.0).map(|()| false);
    }
    UPLOADS.with(|uploads| uploads.retain(|upload| upload.as_os_str().as_bytes() != &from[..]));
    Ok(true)
}

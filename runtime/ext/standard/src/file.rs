//! Files and directories.

pub mod basedir;
pub(crate) mod contents;
pub(crate) mod csv;
pub mod directory;
pub(crate) mod embedded;
pub(crate) mod glob;
pub mod handle;
pub(crate) mod image;
pub(crate) mod iptc;
pub(crate) mod manage;
pub mod path;
mod restore;
pub mod status;

use std::ops::Deref;

use php2rs::{Param, Result, Str, TypeDecl, Value, value_error};

pub use crate::string::csv::Dialect;
pub use crate::string::path::{base, parent};
pub use contents::{each_chunk, split_lines};

/// A string parameter that must hold no NUL.
#[derive(Clone, Copy)]
pub struct PathArg<'a>(pub &'a Str);

impl<'a> Param<'a> for PathArg<'a> {
    const TYPE: TypeDecl = <&Str>::TYPE;
    const FALLIBLE: bool = true;

    fn extract(value: &'a Value, index: usize) -> Result<Self> {
        let path = <&Str>::extract(value, index)?;
        if path.contains(&0) { Err(value_error!(index + 1, "must not contain any null bytes")) } else { Ok(Self(path)) }
    }
}

impl Deref for PathArg<'_> {
    type Target = Str;

    fn deref(&self) -> &Str {
        self.0
    }
}

impl std::fmt::Display for PathArg<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

pub(crate) fn os(bytes: &[u8]) -> &std::path::Path {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).as_ref()
}

/// The value of a system call, or a warning of its error.
pub(crate) fn or_warn<T>(outcome: std::result::Result<T, impl Into<std::io::Error>>) -> Result<Option<T>> {
    outcome.map_or_else(
        |error| php2rs::complain!(WARNING, "{}", crate::stream::reason(error)).map(|()| None),
        |value| Ok(Some(value)),
    )
}

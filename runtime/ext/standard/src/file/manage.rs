//! Making, moving and deleting files, and changing their attributes.

use std::os::unix::fs::{DirBuilderExt, MetadataExt};

use nix::unistd::{Group, User};
use php2rs::{Array, Result, Str, Value, complain, diagnose, php_function, value_error};
use rustix::fs::{self, Mode, OFlags, Timespec, Timestamps};
use rustix::io::Errno;

use super::status::forget_status;
use super::{PathArg, basedir, embedded, or_warn, os};
use crate::stream::context::ContextArg;
use crate::stream::wrapper::{
    self, STREAM_META_ACCESS, STREAM_META_GROUP, STREAM_META_OWNER, STREAM_META_TOUCH, STREAM_REPORT_ERRORS, Wrapper,
};
use crate::stream::{reason, running};

php2rs::export! {
    functions: [unlink, rename, mkdir, rmdir, touch, chmod, chown, chgrp, lchown, lchgrp, umask],
}

fn locate(path: &Str) -> Result<Option<(Wrapper, Str)>> {
    forget_status();
    wrapper::locate(path, false)
}

fn report(outcome: std::result::Result<(), impl Into<std::io::Error>>, paths: impl std::fmt::Display) -> Result<bool> {
    outcome.map_or_else(
        |error| diagnose!(WARNING, "{}({paths}): {}", running(), reason(error)).map(|()| false),
        |()| Ok(true),
    )
}

#[php_function]
fn unlink(filename: PathArg<'_>, #[default(null)] context: ContextArg) -> Result<bool> {
    match locate(&filename)? {
        Some((Wrapper::Plain, path)) if !basedir::check(&path)? => Ok(false),
        Some((Wrapper::Plain, path)) => report(embedded::replace(&path, || fs::unlink(&path[..])), path),
        Some((Wrapper::User(user), _)) => user.perform("unlink", Some(&context.0), &mut [filename.0.into()]),
        Some((other, _)) => complain!(WARNING, "{} does not allow unlinking", other.label()).map(|()| false),
        None => complain!(WARNING, "Unable to locate stream wrapper").map(|()| false),
    }
}

/// Moves a file to another file system.
fn carry(from: &[u8], to: &[u8]) -> std::io::Result<()> {
    let source = os(from).metadata()?;
    if source.is_dir() {
        return Err(Errno::XDEV.into());
    }
    std::fs::copy(os(from), os(to))?;
    // Only a privileged user may give a file away.
    _ = std::os::unix::fs::chown(os(to), Some(source.uid()), Some(source.gid()));
    std::fs::remove_file(os(from))
}

#[php_function]
fn rename(from: PathArg<'_>, to: PathArg<'_>, #[default(null)] context: ContextArg) -> Result<bool> {
    let complaint = match (locate(&from)?, locate(&to)?) {
        (Some((Wrapper::Plain, from)), Some((Wrapper::Plain, to))) => {
            if !(basedir::check(&from)? && basedir::check(&to)?) {
                return Ok(false);
            }
            let across = || carry(&from, &to).map_err(|error| Errno::from_io_error(&error).unwrap_or(Errno::XDEV));
            let rename = || {
                fs::rename(&from[..], &to[..]).or_else(|error| if error == Errno::XDEV { across() } else { Err(error) })
            };
            let outcome = embedded::replace(&from, || embedded::replace(&to, rename));
            return report(outcome, format_args!("{from},{to}"));
        }
        (Some((Wrapper::User(user), _)), Some((Wrapper::User(other), _))) if user == other => {
            return user.perform("rename", Some(&context.0), &mut [from.0.into(), to.0.into()]);
        }
        (Some((Wrapper::Plain | Wrapper::User(_), _)), _) => "Cannot rename a file across wrapper types".into(),
        (Some((other, _)), _) => php2rs::text!("{} wrapper does not support renaming", other.label()),
        (None, _) => "Unable to locate stream wrapper".into(),
    };
    complain!(WARNING, "{complaint}").map(|()| false)
}

#[php_function]
fn mkdir(
    directory: PathArg<'_>,
    #[default(0o777)] permissions: i64,
    #[default(false)] recursive: bool,
    #[default(null)] context: ContextArg,
) -> Result<bool> {
    match locate(&directory)? {
        Some((Wrapper::Plain, path)) if !basedir::check(&path)? => Ok(false),
        Some((Wrapper::Plain, path)) => {
            let path = if recursive && path.len() > 1 { super::path::normalize(&path) } else { path.to_vec() };
            let mut builder = std::fs::DirBuilder::new();
            builder.mode(permissions as u32);
            let parents = os(&path)
                .parent()
                .filter(|parent| recursive && !parent.exists())
                .map_or(Ok(()), |parent| builder.recursive(true).create(parent));
            Ok(or_warn(parents.and_then(|()| builder.recursive(false).create(os(&path))))?.is_some())
        }
        Some((Wrapper::User(user), _)) => {
            let options = i64::from(recursive) | STREAM_REPORT_ERRORS;
            user.perform("mkdir", Some(&context.0), &mut [directory.0.into(), permissions.into(), options.into()])
        }
        _ => Ok(false),
    }
}

#[php_function]
fn rmdir(directory: PathArg<'_>, #[default(null)] context: ContextArg) -> Result<bool> {
    match locate(&directory)? {
        Some((Wrapper::Plain, path)) if !basedir::check(&path)? => Ok(false),
        Some((Wrapper::Plain, path)) => report(fs::rmdir(&path[..]), path),
        Some((Wrapper::User(user), _)) => {
            user.perform("rmdir", Some(&context.0), &mut [directory.0.into(), STREAM_REPORT_ERRORS.into()])
        }
        _ => Ok(false),
    }
}

/// Changes an attribute: by `plain` for an ordinary file, and otherwise by its wrapper's `stream_metadata`.
fn change(path: &Str, option: i64, value: Value, plain: impl FnOnce(&Str) -> Result<bool>) -> Result<bool> {
    match locate(path)? {
        Some((Wrapper::Plain, path)) if !basedir::check(&path)? => Ok(false),
        Some((Wrapper::Plain, path)) => Ok(or_warn(embedded::protect(&path))?.is_some() && plain(&path)?),
        Some((Wrapper::User(user), _)) => {
            user.perform("stream_metadata", None, &mut [path.into(), option.into(), value])
        }
        _ => complain!(WARNING, "Cannot call {}() for a non-standard stream", running()).map(|()| false),
    }
}

#[php_function]
fn touch(
    filename: PathArg<'_>,
    #[default(null)] mtime: Option<i64>,
    #[default(null)] atime: Option<i64>,
) -> Result<bool> {
    if filename.is_empty() {
        return Ok(false);
    }
    if mtime.is_none() && atime.is_some() {
        return Err(value_error!(2, "cannot be null when argument #3 ($atime) is an integer"));
    }
    let times = [mtime, atime.or(mtime)];
    change(&filename, STREAM_META_TOUCH, times.into_iter().flatten().collect::<Array>().into(), |path| {
        if fs::access(&path[..], fs::Access::EXISTS).is_err()
            && let Err(error) = fs::open(&path[..], OFlags::WRONLY | OFlags::CREATE, Mode::from_raw_mode(0o666))
        {
            return complain!(WARNING, "Unable to create file {path} because {}", reason(error)).map(|()| false);
        }
        let [last_modification, last_access] =
            times.map(|time| Timespec { tv_sec: time.unwrap_or(0), tv_nsec: time.map_or(fs::UTIME_NOW, |_| 0) });
        let outcome =
            fs::utimensat(fs::CWD, &path[..], &Timestamps { last_access, last_modification }, fs::AtFlags::empty());
        outcome
            .map_or_else(|error| complain!(WARNING, "Utime failed: {}", reason(error)).map(|()| false), |()| Ok(true))
    })
}

#[php_function]
fn chmod(filename: PathArg<'_>, permissions: i64) -> Result<bool> {
    change(&filename, STREAM_META_ACCESS, permissions.into(), |path| {
        Ok(or_warn(fs::chmod(&path[..], Mode::from_raw_mode(permissions as _)))?.is_some())
    })
}

fn give(path: &Str, owner: &Value, is_group: bool, follows: bool) -> Result<bool> {
    let option = if is_group { STREAM_META_GROUP } else { STREAM_META_OWNER } - i64::from(owner.as_str().is_some());
    change(path, option, owner.clone(), |path| {
        let name = owner.to_str()?;
        let id = match owner.as_int() {
            Some(id) => Some(id as u32),
            None if is_group => {
                Group::from_name(&String::from_utf8_lossy(&name)).ok().flatten().map(|group| group.gid.as_raw())
            }
            None => User::from_name(&String::from_utf8_lossy(&name)).ok().flatten().map(|user| user.uid.as_raw()),
        };
        if id.is_none() {
            return complain!(WARNING, "Unable to find {} for {name}", if is_group { "gid" } else { "uid" })
                .map(|()| false);
        }
        let (user, group) = if is_group { (None, id) } else { (id, None) };
        let set = if follows { std::os::unix::fs::chown } else { std::os::unix::fs::lchown };
        Ok(or_warn(set(os(path), user, group))?.is_some())
    })
}

#[php_function]
fn chown(filename: PathArg<'_>, #[ty("string|int")] user: &Value) -> Result<bool> {
    give(&filename, user, false, true)
}

#[php_function]
fn chgrp(filename: PathArg<'_>, #[ty("string|int")] group: &Value) -> Result<bool> {
    give(&filename, group, true, true)
}

#[php_function]
fn lchown(filename: PathArg<'_>, #[ty("string|int")] user: &Value) -> Result<bool> {
    give(&filename, user, false, false)
}

#[php_function]
fn lchgrp(filename: PathArg<'_>, #[ty("string|int")] group: &Value) -> Result<bool> {
    give(&filename, group, true, false)
}

#[php_function]
fn umask(#[default(null)] mask: Option<i64>) -> i64 {
    let old = rustix::process::umask(Mode::from_raw_mode(0o077));
    rustix::process::umask(mask.map_or(old, |mask| Mode::from_raw_mode((mask & 0o777) as _)));
    mask.inspect(|_| super::restore::keep_umask(old));
    old.bits().into()
}

//! Processes, their groups and sessions, and the last error.

use nix::unistd::{self, Pid};
use php2rs::{Array, OrFalse, Result, Str, literal, php_function, value_error};
use php2rs_ext_standard::process::LastError;
use php2rs_ext_standard::stream::reason;

use crate::LAST_ERROR;

php2rs::export! {
    functions: [posix_getpid, posix_getppid, posix_getpgrp, posix_setsid, posix_setpgid, posix_getpgid, posix_getsid, posix_uname, posix_get_last_error, posix_errno, posix_strerror],
}

/// An argument that is a process's number, and at least `least`.
pub(crate) fn pid(number: usize, id: i64, least: i32) -> Result<Pid> {
    let id = i32::try_from(id).ok().filter(|&id| id >= least);
    id.map(Pid::from_raw).ok_or_else(|| value_error!(number, "must be between {least} and {}", i32::MAX))
}

fn raw(id: Pid) -> i64 {
    id.as_raw().into()
}

#[php_function]
fn posix_getpid() -> i64 {
    raw(unistd::getpid())
}

#[php_function]
fn posix_getppid() -> i64 {
    raw(unistd::getppid())
}

#[php_function]
fn posix_getpgrp() -> i64 {
    raw(unistd::getpgrp())
}

#[php_function]
fn posix_setsid() -> i64 {
    LAST_ERROR.noted(unistd::setsid()).map_or(-1, raw)
}

#[php_function]
fn posix_setpgid(process_id: i64, process_group_id: i64) -> Result<bool> {
    Ok(LAST_ERROR.noted(unistd::setpgid(pid(1, process_id, 0)?, pid(2, process_group_id, 0)?)).is_some())
}

#[php_function]
fn posix_getpgid(process_id: i64) -> OrFalse<i64> {
    OrFalse(LAST_ERROR.noted(unistd::getpgid(Some(Pid::from_raw(process_id as i32)))).map(raw))
}

#[php_function]
fn posix_getsid(process_id: i64) -> Result<OrFalse<i64>> {
    Ok(OrFalse(LAST_ERROR.noted(unistd::getsid(Some(pid(1, process_id, 0)?))).map(raw)))
}

#[php_function]
fn posix_uname() -> OrFalse<Array> {
    OrFalse(LAST_ERROR.noted(nix::sys::utsname::uname()).map(|system| {
        let parts = [
            (literal!("sysname"), system.sysname()),
            (literal!("nodename"), system.nodename()),
            (literal!("release"), system.release()),
            (literal!("version"), system.version()),
            (literal!("machine"), system.machine()),
            (literal!("domainname"), system.domainname()),
        ];
        Array::record(parts.map(|(name, part)| (name, part.as_encoded_bytes().into())))
    }))
}

#[php_function(alias = "posix_errno")]
fn posix_get_last_error() -> i64 {
    LAST_ERROR.with(|last| *last)
}

#[php_function]
fn posix_strerror(error_code: i64) -> Str {
    reason(std::io::Error::from_raw_os_error(error_code as i32))
}

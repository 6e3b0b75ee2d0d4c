//! Forking, waiting and replacing the process.

use std::ffi::{OsStr, c_int};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;

use nix::errno::Errno;
use php2rs::{Array, Given, Here, OrFalse, Ref, Result, Str, complain, output, php_function, value_error};
use php2rs_ext_standard::file::PathArg;
use php2rs_ext_standard::process::LastError;
use php2rs_ext_standard::stream::reason;
use php2rs_ext_standard::{constants, process};

use crate::LAST_ERROR;

constants! {
    functions: [pcntl_fork, pcntl_waitpid, pcntl_wait, pcntl_wifexited, pcntl_wifstopped, pcntl_wifcontinued, pcntl_wifsignaled, pcntl_wexitstatus, pcntl_wtermsig, pcntl_wstopsig, pcntl_exec, pcntl_getpriority, pcntl_setpriority, pcntl_get_last_error, pcntl_errno, pcntl_strerror],
    ;
    WNOHANG = libc::WNOHANG, WUNTRACED = libc::WUNTRACED, WCONTINUED = libc::WCONTINUED, PRIO_PGRP =
    libc::PRIO_PGRP, PRIO_USER = libc::PRIO_USER, PRIO_PROCESS = libc::PRIO_PROCESS, PCNTL_EINTR = libc::EINTR,
    PCNTL_ECHILD = libc::ECHILD, PCNTL_EINVAL = libc::EINVAL, PCNTL_EAGAIN = libc::EAGAIN, PCNTL_ESRCH =
    libc::ESRCH, PCNTL_EACCES = libc::EACCES, PCNTL_EPERM = libc::EPERM, PCNTL_ENOMEM = libc::ENOMEM, PCNTL_E2BIG =
    libc::E2BIG, PCNTL_EFAULT = libc::EFAULT, PCNTL_EIO = libc::EIO, PCNTL_EISDIR = libc::EISDIR, PCNTL_ELIBBAD =
    libc::ELIBBAD, PCNTL_ELOOP = libc::ELOOP, PCNTL_EMFILE = libc::EMFILE, PCNTL_ENAMETOOLONG = libc::ENAMETOOLONG,
    PCNTL_ENFILE = libc::ENFILE, PCNTL_ENOENT = libc::ENOENT, PCNTL_ENOEXEC = libc::ENOEXEC, PCNTL_ENOTDIR =
    libc::ENOTDIR, PCNTL_ETXTBSY = libc::ETXTBSY, PCNTL_ENOSPC = libc::ENOSPC, PCNTL_EUSERS = libc::EUSERS,
}

#[php_function]
fn pcntl_fork() -> Result<i64> {
    // Both processes would write what waits.
    output::flush();
    // SAFETY: On the command line, the only other thread is the time limit's, which is stopped meanwhile.
    let outcome = php2rs::without_time_limit(|| Errno::result(unsafe { libc::fork() }));
    LAST_ERROR.noted(outcome);
    outcome.map_or_else(|error| complain!(WARNING, "Error {}", error as i32).map(|()| -1), |id| Ok(id.into()))
}

#[php_function]
fn pcntl_waitpid(
    process_id: i64,
    status: &Ref,
    #[default(0)] flags: i64,
    #[default([])] resource_usage: Given<&Ref>,
) -> Result<i64> {
    wait(process_id, status, flags, resource_usage.0)
}

#[php_function]
fn pcntl_wait(status: &Ref, #[default(0)] flags: i64, #[default([])] resource_usage: Given<&Ref>) -> Result<i64> {
    wait(-1, status, flags, resource_usage.0)
}

fn wait(id: i64, status: &Ref, flags: i64, usage: Option<&Ref>) -> Result<i64> {
    output::flush();
    // SAFETY: `rusage` holds only numbers.
    let (mut raw, mut used) = (status.get().to_int()? as c_int, unsafe { std::mem::zeroed() });
    // SAFETY: It writes one number and one `rusage`.
    let id =
        LAST_ERROR.noted(Errno::result(unsafe { libc::wait4(id as _, &mut raw, flags as _, &mut used) })).unwrap_or(-1);
    status.set(i64::from(raw).into())?;
    usage.map(|usage| usage.set(if id > 0 { process::usage(&used) } else { Array::new() }.into())).transpose()?;
    php2rs::poll(Here).map(|()| id.into())
}

macro_rules! status_tests {
    ($($function:ident $part:ident;)*) => {$(
        #[php_function]
        fn $function(status: i64) -> bool {
            libc::$part(status as c_int)
        }
    )*};
}

status_tests! {
    pcntl_wifexited WIFEXITED;
    pcntl_wifstopped WIFSTOPPED;
    pcntl_wifcontinued WIFCONTINUED;
    pcntl_wifsignaled WIFSIGNALED;
}

#[php_function(returns = "int|false")]
fn pcntl_wexitstatus(status: i64) -> i64 {
    libc::WEXITSTATUS(status as c_int).into()
}

#[php_function(returns = "int|false")]
fn pcntl_wtermsig(status: i64) -> i64 {
    libc::WTERMSIG(status as c_int).into()
}

#[php_function(returns = "int|false")]
fn pcntl_wstopsig(status: i64) -> i64 {
    libc::WSTOPSIG(status as c_int).into()
}

#[php_function(returns = "false")]
fn pcntl_exec(path: PathArg<'_>, #[default([])] args: &Array, #[default([])] env_vars: Given<&Array>) -> Result<bool> {
    // A bare name is not looked for along `PATH`.
    let mut command = process::command(&[if path.contains(&b'/') { &b""[..] } else { b"./" }, &path].concat());
    command.arg0(OsStr::from_bytes(&path));
    for argument in args.values() {
        match argument.to_str()? {
            argument if argument.contains(&0) => {
                return Err(value_error!(2, "individual argument must not contain null bytes"));
            }
            argument => command.arg(OsStr::from_bytes(&argument)),
        };
    }
    if let Some(variables) = env_vars.0 {
        command.env_clear();
        for (name, value) in variables.iter() {
            command.env(OsStr::from_bytes(&name.to_str()), OsStr::from_bytes(&value.to_str()?));
        }
    }
    let error = Errno::from_raw(command.exec().raw_os_error().unwrap_or(libc::EINVAL));
    LAST_ERROR.noted::<()>(Err(error));
    complain!(WARNING, "Error has occurred: (errno {}) {}", error as i32, reason(error)).map(|()| false)
}

/// Reads or sets a priority, for the mode that is this argument.
fn priority(number: usize, mode: i64, call: impl FnOnce() -> c_int) -> Result<Option<i64>> {
    if !matches!(mode, PRIO_PROCESS | PRIO_PGRP | PRIO_USER) {
        return Err(value_error!(number, "must be one of PRIO_PGRP, PRIO_USER, or PRIO_PROCESS"));
    }
    Errno::clear();
    let (value, error) = (call(), Errno::last());
    let complaint = match error {
        Errno::UnknownErrno => return Ok(Some(value.into())),
        Errno::ESRCH => "No process was located using the given parameters",
        Errno::EACCES => "Only a super user may attempt to increase the process priority",
        _ => {
            "A process was located, but neither its effective nor real user ID matched the effective user ID of the caller"
        }
    };
    complain!(WARNING, "Error {}: {complaint}", error as i32).map(|()| LAST_ERROR.noted(Err(error)))
}

#[php_function]
fn pcntl_getpriority(
    #[default(null)] process_id: Option<i64>,
    #[default(PRIO_PROCESS)] mode: i64,
) -> Result<OrFalse<i64>> {
    // SAFETY: It takes only numbers.
    priority(2, mode, || unsafe { libc::getpriority(mode as _, process_id.unwrap_or(0) as _) }).map(OrFalse)
}

#[php_function]
fn pcntl_setpriority(
    priority: i64,
    #[default(null)] process_id: Option<i64>,
    #[default(PRIO_PROCESS)] mode: i64,
) -> Result<bool> {
    // SAFETY: It takes only numbers.
    Ok(self::priority(3, mode, || unsafe {
        libc::setpriority(mode as _, process_id.unwrap_or(0) as _, priority as _)
    })?
    .is_some())
}

#[php_function(alias = "pcntl_errno")]
fn pcntl_get_last_error() -> i64 {
    LAST_ERROR.with(|last| *last)
}

#[php_function]
fn pcntl_strerror(error_code: i64) -> Str {
    reason(std::io::Error::from_raw_os_error(error_code as i32))
}

//! Terminals, limits and signals, by their raw numbers.

use std::ffi::{CStr, c_char, c_int};
use std::os::fd::AsRawFd;

use nix::NixPath;
use nix::errno::Errno;
use php2rs::{Array, Here, OrFalse, Result, Str, Value, complain, literal, output, php_function, text, value_error};
use php2rs_ext_standard::constants;
use php2rs_ext_standard::file::PathArg;
use php2rs_ext_standard::process::LastError;
use php2rs_ext_standard::stream::Handle;

use crate::LAST_ERROR;

constants! {
    functions: [posix_kill, posix_getlogin, posix_ctermid, posix_isatty, posix_ttyname, posix_times, posix_getrlimit, posix_setrlimit, posix_sysconf, posix_pathconf, posix_fpathconf],
    ;
    POSIX_RLIMIT_AS = libc::RLIMIT_AS, POSIX_RLIMIT_CORE = libc::RLIMIT_CORE, POSIX_RLIMIT_CPU = libc::RLIMIT_CPU,
    POSIX_RLIMIT_DATA = libc::RLIMIT_DATA, POSIX_RLIMIT_FSIZE = libc::RLIMIT_FSIZE, POSIX_RLIMIT_LOCKS =
    libc::RLIMIT_LOCKS, POSIX_RLIMIT_MEMLOCK = libc::RLIMIT_MEMLOCK, POSIX_RLIMIT_MSGQUEUE = libc::RLIMIT_MSGQUEUE,
    POSIX_RLIMIT_NICE = libc::RLIMIT_NICE, POSIX_RLIMIT_NOFILE = libc::RLIMIT_NOFILE, POSIX_RLIMIT_NPROC =
    libc::RLIMIT_NPROC, POSIX_RLIMIT_RSS = libc::RLIMIT_RSS, POSIX_RLIMIT_RTPRIO = libc::RLIMIT_RTPRIO,
    POSIX_RLIMIT_RTTIME = libc::RLIMIT_RTTIME, POSIX_RLIMIT_SIGPENDING = libc::RLIMIT_SIGPENDING,
    POSIX_RLIMIT_STACK = libc::RLIMIT_STACK, POSIX_RLIMIT_INFINITY = -1, POSIX_SC_ARG_MAX = libc::_SC_ARG_MAX,
    POSIX_SC_CHILD_MAX = libc::_SC_CHILD_MAX, POSIX_SC_CLK_TCK = libc::_SC_CLK_TCK, POSIX_SC_PAGESIZE =
    libc::_SC_PAGESIZE, POSIX_SC_NPROCESSORS_CONF = libc::_SC_NPROCESSORS_CONF, POSIX_SC_NPROCESSORS_ONLN =
    libc::_SC_NPROCESSORS_ONLN, POSIX_PC_LINK_MAX = libc::_PC_LINK_MAX, POSIX_PC_MAX_CANON = libc::_PC_MAX_CANON,
    POSIX_PC_MAX_INPUT = libc::_PC_MAX_INPUT, POSIX_PC_NAME_MAX = libc::_PC_NAME_MAX, POSIX_PC_PATH_MAX =
    libc::_PC_PATH_MAX, POSIX_PC_PIPE_BUF = libc::_PC_PIPE_BUF, POSIX_PC_CHOWN_RESTRICTED =
    libc::_PC_CHOWN_RESTRICTED, POSIX_PC_NO_TRUNC = libc::_PC_NO_TRUNC, POSIX_PC_ALLOC_SIZE_MIN =
    libc::_PC_ALLOC_SIZE_MIN, POSIX_PC_SYMLINK_MAX = libc::_PC_SYMLINK_MAX, POSIX_SC_OPEN_MAX = libc::_SC_OPEN_MAX,
}

#[php_function]
fn posix_kill(process_id: i64, signal: i64) -> Result<bool> {
    let id = crate::process::pid(1, process_id, i32::MIN)?;
    // The signal may end this process.
    output::flush();
    // SAFETY: It takes only numbers.
    let is_sent = LAST_ERROR.noted(Errno::result(unsafe { libc::kill(id.as_raw(), signal as c_int) })).is_some();
    php2rs::poll(Here).map(|()| is_sent)
}

/// The name that `fill` writes into a buffer, unless it gives an error's number.
fn name(fill: impl FnOnce(*mut c_char, usize) -> c_int) -> OrFalse<Str> {
    let mut buffer = [0u8; 512];
    let outcome = match fill(buffer.as_mut_ptr().cast(), buffer.len()) {
        0 => Ok(CStr::from_bytes_until_nul(&buffer).unwrap_or_default().to_bytes().into()),
        error => Err(Errno::from_raw(error)),
    };
    OrFalse(LAST_ERROR.noted(outcome))
}

#[php_function]
fn posix_getlogin() -> OrFalse<Str> {
    unsafe extern "C" {
        fn getlogin_r(buffer: *mut c_char, size: usize) -> c_int;
    }
    // SAFETY: The buffer has that size.
    name(|buffer, size| unsafe { getlogin_r(buffer, size) })
}

#[php_function]
fn posix_ctermid() -> OrFalse<Str> {
    // SAFETY: The buffer is larger than `L_ctermid`.
    name(|buffer, _| unsafe { libc::ctermid(buffer) }.is_null().into())
}

/// A stream's descriptor, or a number that may be one. `None` follows a warning.
fn descriptor(given: &Value) -> Result<Option<c_int>> {
    if let Some(resource) = given.as_resource() {
        let stream = Handle::require(resource)?;
        let fd = stream.transport.descriptor().map(|fd| fd.as_raw_fd());
        return if fd.is_some() {
            Ok(fd)
        } else {
            complain!(WARNING, "Could not use stream of type '{}'", stream.transport.label()).map(|()| None)
        };
    }
    if given.as_array().is_some()
        || given.as_object().is_some()
        || given
            .as_str()
            .is_some_and(|text| !matches!(php2rs::convert::parse_numeric(text), php2rs::convert::Numeric::Whole(_)))
    {
        return complain!(
            WARNING,
            "Argument #1 ($file_descriptor) must be of type int|resource, {} given",
            given.given_name()
        )
        .map(|()| None);
    }
    match LAST_ERROR.noted(c_int::try_from(given.to_int()?).ok().filter(|&fd| fd >= 0).ok_or(Errno::EBADF)) {
        None => {
            complain!(WARNING, "Argument #1 ($file_descriptor) must be between 0 and {}", c_int::MAX).map(|()| None)
        }
        fd => Ok(fd),
    }
}

#[php_function]
fn posix_isatty(#[ty("")] file_descriptor: &Value) -> Result<bool> {
    // SAFETY: It takes only a number.
    Ok(descriptor(file_descriptor)?
        .is_some_and(|fd| unsafe { libc::isatty(fd) } == 1 || LAST_ERROR.noted(Err(Errno::last())) == Some(())))
}

#[php_function]
fn posix_ttyname(#[ty("")] file_descriptor: &Value) -> Result<OrFalse<Str>> {
    // SAFETY: The buffer has that size.
    Ok(descriptor(file_descriptor)?
        .map_or(OrFalse(None), |fd| name(|buffer, size| unsafe { libc::ttyname_r(fd, buffer, size) })))
}

#[php_function]
fn posix_times() -> OrFalse<Array> {
    let mut times = libc::tms { tms_utime: 0, tms_stime: 0, tms_cutime: 0, tms_cstime: 0 };
    // SAFETY: It writes one `tms`.
    OrFalse(LAST_ERROR.noted(Errno::result(unsafe { libc::times(&mut times) })).map(|ticks| {
        let parts = [
            (literal!("ticks"), ticks),
            (literal!("utime"), times.tms_utime),
            (literal!("stime"), times.tms_stime),
            (literal!("cutime"), times.tms_cutime),
            (literal!("cstime"), times.tms_cstime),
        ];
        Array::record(parts.map(|(name, part)| (name, part.into())))
    }))
}

fn limits(resource: i64) -> Option<[Value; 2]> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: It writes one `rlimit`.
    LAST_ERROR.noted(Errno::result(unsafe { libc::getrlimit(resource as _, &mut limit) }))?;
    Some(
        [limit.rlim_cur, limit.rlim_max]
            .map(|most| if most == libc::RLIM_INFINITY { "unlimited".into() } else { (most as i64).into() }),
    )
}

#[php_function]
fn posix_getrlimit(#[default(null)] resource: Option<i64>) -> OrFalse<Array> {
    if let Some(resource) = resource {
        return OrFalse(limits(resource).map(Array::list));
    }
    let known = [
        ("core", POSIX_RLIMIT_CORE),
        ("data", POSIX_RLIMIT_DATA),
        ("stack", POSIX_RLIMIT_STACK),
        ("totalmem", POSIX_RLIMIT_AS),
        ("rss", POSIX_RLIMIT_RSS),
        ("maxproc", POSIX_RLIMIT_NPROC),
        ("memlock", POSIX_RLIMIT_MEMLOCK),
        ("cpu", POSIX_RLIMIT_CPU),
        ("filesize", POSIX_RLIMIT_FSIZE),
        ("openfiles", POSIX_RLIMIT_NOFILE),
    ];
    OrFalse(known.into_iter().try_fold(Array::new(), |mut all, (name, resource)| {
        ["soft", "hard"]
            .into_iter()
            .zip(limits(resource)?)
            .for_each(|(kind, most)| all.insert(&text!("{kind} {name}"), most));
        Some(all)
    }))
}

#[php_function]
fn posix_setrlimit(resource: i64, soft_limit: i64, hard_limit: i64) -> Result<bool> {
    if let Some(index) = [soft_limit, hard_limit].iter().position(|&limit| limit < -1) {
        return Err(value_error!(index + 2, "must be greater or equal to -1"));
    }
    if hard_limit > -1 && soft_limit > hard_limit {
        return Err(value_error!(2, "must be lower or equal to {hard_limit}"));
    }
    let limit = libc::rlimit { rlim_cur: soft_limit as _, rlim_max: hard_limit as _ };
    // SAFETY: It reads one `rlimit`.
    Ok(LAST_ERROR.noted(Errno::result(unsafe { libc::setrlimit(resource as _, &limit) })).is_some())
}

#[php_function]
fn posix_sysconf(conf_id: i64) -> i64 {
    // SAFETY: It takes only a number.
    unsafe { libc::sysconf(conf_id as _) }
}

/// A limit of -1 with no error is none.
fn configured(ask: impl FnOnce() -> i64) -> OrFalse<i64> {
    Errno::clear();
    let value = ask();
    OrFalse(LAST_ERROR.noted(if value < 0 && Errno::last_raw() != 0 { Err(Errno::last()) } else { Ok(value) }))
}

#[php_function]
fn posix_pathconf(path: PathArg<'_>, name: i64) -> Result<OrFalse<i64>> {
    if path.is_empty() {
        return Err(value_error!(1, "must not be empty"));
    }
    // SAFETY: The path is a C string.
    Ok(LAST_ERROR
        .noted(path[..].with_nix_path(|path| configured(|| unsafe { libc::pathconf(path.as_ptr(), name as _) })))
        .unwrap_or(OrFalse(None)))
}

#[php_function]
fn posix_fpathconf(#[ty("")] file_descriptor: &Value, name: i64) -> Result<OrFalse<i64>> {
    // SAFETY: It takes only numbers.
    Ok(descriptor(file_descriptor)?
        .map_or(OrFalse(None), |fd| configured(|| unsafe { libc::fpathconf(fd, name as _) })))
}

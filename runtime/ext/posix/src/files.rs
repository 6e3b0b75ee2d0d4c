//! Special files and permissions.

use nix::sys::stat::{self, Mode, SFlag};
use nix::unistd::{self, AccessFlags};
use php2rs::{OrFalse, Result, Str, php_function, value_error};
use php2rs_ext_standard::constants;
use php2rs_ext_standard::file::PathArg;
use php2rs_ext_standard::process::LastError;

use crate::LAST_ERROR;

constants! {
    functions: [posix_getcwd, posix_mkfifo, posix_mknod, posix_access, posix_eaccess],
    ;
    POSIX_F_OK = libc::F_OK, POSIX_X_OK = libc::X_OK, POSIX_W_OK = libc::W_OK, POSIX_R_OK = libc::R_OK,
    POSIX_S_IFREG = libc::S_IFREG, POSIX_S_IFCHR = libc::S_IFCHR, POSIX_S_IFBLK = libc::S_IFBLK, POSIX_S_IFIFO =
    libc::S_IFIFO, POSIX_S_IFSOCK = libc::S_IFSOCK,
}

#[php_function]
fn posix_getcwd() -> OrFalse<Str> {
    OrFalse(LAST_ERROR.noted(unistd::getcwd()).map(|path| path.as_os_str().as_encoded_bytes().into()))
}

#[php_function]
fn posix_mkfifo(filename: PathArg<'_>, permissions: i64) -> bool {
    is_allowed(&filename)
        && LAST_ERROR.noted(unistd::mkfifo(&filename[..], Mode::from_bits_retain(permissions as _))).is_some()
}

#[php_function]
fn posix_mknod(filename: PathArg<'_>, flags: i64, #[default(0)] major: i64, #[default(0)] minor: i64) -> Result<bool> {
    let kind = SFlag::from_bits_truncate(flags as _);
    if major == 0 && (kind == SFlag::S_IFCHR || kind == SFlag::S_IFBLK) {
        return Err(value_error!(3, "cannot be 0 for the POSIX_S_IFCHR and POSIX_S_IFBLK modes"));
    }
    Ok(is_allowed(&filename)
        && LAST_ERROR
            .noted(stat::mknod(
                &filename[..],
                kind,
                Mode::from_bits_truncate(flags as _),
                stat::makedev(major as _, minor as _),
            ))
            .is_some())
}

#[php_function]
fn posix_access(filename: PathArg<'_>, #[default(0)] flags: i64) -> bool {
    is_allowed(&filename)
        && LAST_ERROR.noted(unistd::access(&filename[..], AccessFlags::from_bits_retain(flags as _))).is_some()
}

#[php_function]
fn posix_eaccess(filename: PathArg<'_>, #[default(0)] flags: i64) -> Result<bool> {
    if filename.is_empty() {
        return Err(value_error!(1, "must not be empty"));
    }
    Ok(is_allowed(&filename)
        && LAST_ERROR.noted(unistd::eaccess(&filename[..], AccessFlags::from_bits_retain(flags as _))).is_some())
}

fn is_allowed(path: &[u8]) -> bool {
    LAST_ERROR
        .noted(php2rs_ext_standard::file::basedir::allows(path).then_some(()).ok_or(nix::errno::Errno::EPERM))
        .is_some()
}

//! Users and groups.

use nix::unistd::{self, Gid, Group, Uid, User};
use php2rs::{Array, OrFalse, Str, Value, literal, php_function};
use php2rs_ext_standard::process::LastError;

use crate::LAST_ERROR;

php2rs::export! {
    functions: [posix_getuid, posix_setuid, posix_geteuid, posix_seteuid, posix_getgid, posix_setgid, posix_getegid, posix_setegid, posix_getgroups, posix_initgroups, posix_getgrnam, posix_getgrgid, posix_getpwnam, posix_getpwuid],
}

macro_rules! ids {
    ($($get:ident $read:ident, $set:ident $write:ident($id:ident);)*) => {$(
        #[php_function]
        fn $get() -> i64 {
            unistd::$read().as_raw().into()
        }

        #[php_function]
        fn $set($id: i64) -> bool {
            LAST_ERROR.noted(unistd::$write(($id as u32).into())).is_some()
        }
    )*};
}

ids! {
    posix_getuid getuid, posix_setuid setuid(user_id);
    posix_geteuid geteuid, posix_seteuid seteuid(user_id);
    posix_getgid getgid, posix_setgid setgid(group_id);
    posix_getegid getegid, posix_setegid setegid(group_id);
}

#[php_function]
fn posix_getgroups() -> OrFalse<Array> {
    OrFalse(
        LAST_ERROR
            .noted(unistd::getgroups())
            .map(|groups| groups.iter().map(|group| i64::from(group.as_raw())).collect()),
    )
}

#[php_function]
fn posix_initgroups(username: &Str, group_id: i64) -> bool {
    !username.is_empty()
        && std::ffi::CString::new(username.as_bytes())
            .is_ok_and(|name| unistd::initgroups(&name, Gid::from_raw(group_id as u32)).is_ok())
}

fn group(found: nix::Result<Option<Group>>) -> OrFalse<Array> {
    OrFalse(LAST_ERROR.noted(found).flatten().map(|group| {
        Array::record([
            (literal!("name"), group.name.as_bytes().into()),
            (literal!("passwd"), group.passwd.as_bytes().into()),
            (literal!("members"), group.mem.iter().map(|name| Value::from(name.as_bytes())).collect::<Array>().into()),
            (literal!("gid"), i64::from(group.gid.as_raw()).into()),
        ])
    }))
}

fn user(found: nix::Result<Option<User>>) -> OrFalse<Array> {
    OrFalse(LAST_ERROR.noted(found).flatten().map(|user| {
        Array::record([
            (literal!("name"), user.name.as_bytes().into()),
            (literal!("passwd"), user.passwd.as_bytes().into()),
            (literal!("uid"), i64::from(user.uid.as_raw()).into()),
            (literal!("gid"), i64::from(user.gid.as_raw()).into()),
            (literal!("gecos"), user.gecos.as_bytes().into()),
            (literal!("dir"), user.dir.as_os_str().as_encoded_bytes().into()),
            (literal!("shell"), user.shell.as_os_str().as_encoded_bytes().into()),
        ])
    }))
}

#[php_function]
fn posix_getgrnam(name: &Str) -> OrFalse<Array> {
    group(Group::from_name(&String::from_utf8_lossy(name)))
}

#[php_function]
fn posix_getgrgid(group_id: i64) -> OrFalse<Array> {
    group(Group::from_gid(Gid::from_raw(group_id as u32)))
}

#[php_function]
fn posix_getpwnam(username: &Str) -> OrFalse<Array> {
    user(User::from_name(&String::from_utf8_lossy(username)))
}

#[php_function]
fn posix_getpwuid(user_id: i64) -> OrFalse<Array> {
    user(User::from_uid(Uid::from_raw(user_id as u32)))
}

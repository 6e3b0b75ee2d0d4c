//! The entry script's owner and times, and the process's title.

use php2rs::{OrFalse, Result, Str, php_function, request_local};

use crate::stream::Stat;

php2rs::export! {
    functions: [getmyuid, getmygid, getmyinode, getlastmod, get_current_user, cli_set_process_title, cli_get_process_title],
}

request_local! {
    static TITLE: Str;
}

fn field(field: usize) -> Option<i64> {
    Some(crate::file::embedded::stat(php2rs::script::included_files().first()?, false)?.0[field])
}

fn owner() -> i64 {
    field(Stat::OWNER).unwrap_or_else(|| rustix::process::getuid().as_raw().into())
}

#[php_function(returns = "int|false")]
fn getmyuid() -> i64 {
    owner()
}

#[php_function(returns = "int|false")]
fn getmygid() -> i64 {
    field(Stat::GROUP).unwrap_or_else(|| rustix::process::getgid().as_raw().into())
}

#[php_function]
fn getmyinode() -> OrFalse<i64> {
    OrFalse(field(Stat::INODE))
}

#[php_function]
fn getlastmod() -> OrFalse<i64> {
    OrFalse(field(Stat::MODIFIED))
}

#[php_function]
fn get_current_user() -> Str {
    nix::unistd::User::from_uid((owner() as u32).into())
        .ok()
        .flatten()
        .map(|user| user.name.as_bytes().into())
        .unwrap_or_default()
}

/// The system shows the first 15 bytes, as the process's name.
#[php_function]
fn cli_set_process_title(title: &Str) -> Result<bool> {
    TITLE.with(|kept| kept.clone_from(title));
    Ok(std::ffi::CString::new(title.as_bytes()).is_ok_and(|title| rustix::thread::set_name(&title).is_ok()))
}

#[php_function(returns = "?string")]
fn cli_get_process_title() -> Str {
    TITLE.with(|title| title.clone())
}

//! The process, its memory and its machine.

use nix::sys::resource::{self, UsageWho};
use php2rs::ini::{self, Setting};
use php2rs::{
    Array, OrFalse, Result, Str, Text, Value, constants, extension, heap, literal, php_function, text, value_error,
};

php2rs::export! {
    functions: [
        memory_get_usage, memory_get_peak_usage, memory_reset_peak_usage, getmypid, getrusage, gethostname, php_uname,
        phpversion, php_sapi_name, php_ini_loaded_file, php_ini_scanned_files, connection_aborted, connection_status,
        ignore_user_abort, sys_getloadavg,
    ],
    constants: [
        CONNECTION_ABORTED, CONNECTION_NORMAL, CONNECTION_TIMEOUT,
    ],
    settings: [Setting::new("ignore_user_abort", "0")],
}

const CONNECTION_ABORTED: i64 = 1;
const CONNECTION_NORMAL: i64 = 0;
const CONNECTION_TIMEOUT: i64 = 2;

/// PHP's real usage counts in chunks of 2 MiB.
fn usage(bytes: usize, is_real: bool) -> usize {
    bytes.max(1).next_multiple_of(if is_real { 2 << 20 } else { 1 })
}

#[php_function]
fn memory_get_usage(#[default(false)] real_usage: bool) -> usize {
    usage(heap::used(), real_usage)
}

#[php_function]
fn memory_get_peak_usage(#[default(false)] real_usage: bool) -> usize {
    usage(heap::peak(), real_usage)
}

#[php_function]
fn memory_reset_peak_usage() {
    heap::reset_peak();
}

#[php_function(returns = "int|false")]
fn getmypid() -> i64 {
    std::process::id().into()
}

#[php_function]
fn getrusage(#[default(0)] mode: i64) -> OrFalse<Array> {
    let usage = resource::getrusage(if mode == 1 { UsageWho::RUSAGE_CHILDREN } else { UsageWho::RUSAGE_SELF }).ok();
    OrFalse(usage.map(|usage| resource_usage(usage.as_ref())))
}

pub fn resource_usage(usage: &nix::libc::rusage) -> Array {
    let fields = [
        (literal!("ru_oublock"), usage.ru_oublock),
        (literal!("ru_inblock"), usage.ru_inblock),
        (literal!("ru_msgsnd"), usage.ru_msgsnd),
        (literal!("ru_msgrcv"), usage.ru_msgrcv),
        (literal!("ru_maxrss"), usage.ru_maxrss),
        (literal!("ru_ixrss"), usage.ru_ixrss),
        (literal!("ru_idrss"), usage.ru_idrss),
        (literal!("ru_minflt"), usage.ru_minflt),
        (literal!("ru_majflt"), usage.ru_majflt),
        (literal!("ru_nsignals"), usage.ru_nsignals),
        (literal!("ru_nvcsw"), usage.ru_nvcsw),
        (literal!("ru_nivcsw"), usage.ru_nivcsw),
        (literal!("ru_nswap"), usage.ru_nswap),
        (literal!("ru_utime.tv_usec"), usage.ru_utime.tv_usec),
        (literal!("ru_utime.tv_sec"), usage.ru_utime.tv_sec),
        (literal!("ru_stime.tv_usec"), usage.ru_stime.tv_usec),
        (literal!("ru_stime.tv_sec"), usage.ru_stime.tv_sec),
    ];
    Array::record(fields.map(|(name, value)| (name, value.into())))
}

#[php_function(returns = "string|false")]
fn gethostname() -> Str {
    Str::new(rustix::system::uname().nodename().to_bytes())
}

#[php_function]
pub(crate) fn php_uname(#[default("a")] mode: &Str) -> Result<Str> {
    let system = rustix::system::uname();
    let parts @ [name, node, release, version, machine] =
        [system.sysname(), system.nodename(), system.release(), system.version(), system.machine()]
            .map(|part| Text(part.to_bytes()));
    match mode.as_bytes() {
        b"a" => Ok(text!("{name} {node} {release} {version} {machine}")),
        [letter] => (b"snrvm".iter().position(|known| known == letter).map(|index| Str::new(parts[index].0)))
            .ok_or_else(|| value_error!(1, "must be one of \"a\", \"m\", \"n\", \"r\", \"s\", or \"v\"")),
        _ => Err(value_error!(1, "must be a single character")),
    }
}

#[php_function(returns = "string|false")]
fn phpversion(#[default(null)] extension: Option<&Str>) -> Result<Value> {
    if extension
        .is_some_and(|name| !extension::loaded().iter().any(|known| name.eq_ignore_ascii_case(known.name().as_bytes())))
    {
        return Ok(Value::FALSE);
    }
    constants::get(&literal!("PHP_VERSION"), None)
}

#[php_function(returns = "string|false")]
fn php_sapi_name() -> Result<Value> {
    constants::get(&literal!("PHP_SAPI"), None)
}

#[php_function]
pub(crate) fn php_ini_loaded_file() -> OrFalse<Str> {
    OrFalse(std::env::var_os("PHP2RS_INI").map(|path| Str::new(path.as_encoded_bytes())))
}

/// No directory of ini files is read.
#[php_function]
fn php_ini_scanned_files() -> OrFalse<Str> {
    OrFalse(None)
}

#[php_function(alias = "connection_aborted")]
fn connection_status() -> i64 {
    if crate::http::is_aborted() { CONNECTION_ABORTED } else { CONNECTION_NORMAL }
}

#[php_function]
fn ignore_user_abort(#[default(null)] enable: Option<bool>) -> Result<i64> {
    let before = ini::flag("ignore_user_abort");
    if let Some((enable, setting)) = enable.zip(ini::setting(b"ignore_user_abort")) {
        ini::set(setting, Str::from_int(enable.into()))?;
    }
    Ok(before.into())
}

#[php_function]
fn sys_getloadavg() -> OrFalse<Array> {
    OrFalse(
        nix::sys::sysinfo::sysinfo().ok().map(|system| <[f64; 3]>::from(system.load_average()).into_iter().collect()),
    )
}

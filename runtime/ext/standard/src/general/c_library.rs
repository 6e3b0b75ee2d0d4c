//! The functions that are the C library's own: its name databases, `syslog` and its reading of times.

use std::ffi::{CStr, CString, c_char};
use std::sync::{Mutex, MutexGuard, PoisonError};

use nix::libc;
use php2rs::{Array, OrFalse, Result, Str, complain, literal, php_function, value_error};

use crate::constants;
use crate::file::PathArg;

constants! {
    functions: [getservbyname, getservbyport, getprotobyname, getprotobynumber, openlog, closelog, syslog, ftok, strptime, nl_langinfo],
    ;
    LOG_EMERG = 0, LOG_ALERT = 1, LOG_CRIT = 2, LOG_ERR = 3, LOG_WARNING = 4, LOG_NOTICE = 5, LOG_INFO = 6,
    LOG_DEBUG = 7, LOG_KERN = 0, LOG_USER = 8, LOG_MAIL = 16, LOG_DAEMON = 24, LOG_AUTH = 32, LOG_SYSLOG = 40,
    LOG_LPR = 48, LOG_NEWS = 56, LOG_UUCP = 64, LOG_CRON = 72, LOG_AUTHPRIV = 80, LOG_LOCAL0 = 128, LOG_LOCAL1 = 136,
    LOG_LOCAL2 = 144, LOG_LOCAL3 = 152, LOG_LOCAL4 = 160, LOG_LOCAL5 = 168, LOG_LOCAL6 = 176, LOG_LOCAL7 = 184,
    LOG_PID = 1, LOG_CONS = 2, LOG_ODELAY = 4, LOG_NDELAY = 8, LOG_NOWAIT = 16, LOG_PERROR = 32,
    ABDAY_1 = 131072, ABDAY_2 = 131073, ABDAY_3 = 131074, ABDAY_4 = 131075, ABDAY_5 = 131076, ABDAY_6 = 131077,
    ABDAY_7 = 131078, DAY_1 = 131079, DAY_2 = 131080, DAY_3 = 131081, DAY_4 = 131082, DAY_5 = 131083, DAY_6 = 131084,
    DAY_7 = 131085, ABMON_1 = 131086, ABMON_2 = 131087, ABMON_3 = 131088, ABMON_4 = 131089, ABMON_5 = 131090,
    ABMON_6 = 131091, ABMON_7 = 131092, ABMON_8 = 131093, ABMON_9 = 131094, ABMON_10 = 131095, ABMON_11 = 131096,
    ABMON_12 = 131097, MON_1 = 131098, MON_2 = 131099, MON_3 = 131100, MON_4 = 131101, MON_5 = 131102,
    MON_6 = 131103, MON_7 = 131104, MON_8 = 131105, MON_9 = 131106, MON_10 = 131107, MON_11 = 131108,
    MON_12 = 131109, AM_STR = 131110, PM_STR = 131111, D_T_FMT = 131112, D_FMT = 131113, T_FMT = 131114,
    T_FMT_AMPM = 131115, ERA = 131116, ERA_YEAR = 131117, ERA_D_T_FMT = 131120, ERA_D_FMT = 131118,
    ERA_T_FMT = 131121, ALT_DIGITS = 131119, INT_CURR_SYMBOL = 262144, CURRENCY_SYMBOL = 262145,
    CRNCYSTR = 262159, MON_DECIMAL_POINT = 262146, MON_THOUSANDS_SEP = 262147, MON_GROUPING = 262148,
    POSITIVE_SIGN = 262149, NEGATIVE_SIGN = 262150, INT_FRAC_DIGITS = 262151, FRAC_DIGITS = 262152,
    P_CS_PRECEDES = 262153, P_SEP_BY_SPACE = 262154, N_CS_PRECEDES = 262155, N_SEP_BY_SPACE = 262156,
    P_SIGN_POSN = 262157, N_SIGN_POSN = 262158, DECIMAL_POINT = 65536, RADIXCHAR = 65536, THOUSANDS_SEP = 65537,
    THOUSEP = 65537, GROUPING = 65538, YESEXPR = 327680, NOEXPR = 327681, YESSTR = 327682, NOSTR = 327683,
    CODESET = 14,
}

/// Guards the C library's static results, and holds the prefix whose address `openlog` keeps.
static LIBRARY: Mutex<Option<CString>> = Mutex::new(None);

fn lock() -> MutexGuard<'static, Option<CString>> {
    LIBRARY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn c_string(bytes: &[u8]) -> CString {
    CString::new(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).unwrap_or_default()
}

/// # Safety
/// `text` is a C string.
unsafe fn copy(text: *const c_char) -> Str {
    // SAFETY: The caller says so.
    unsafe { CStr::from_ptr(text) }.to_bytes().into()
}

#[php_function]
fn getservbyname(service: PathArg<'_>, protocol: PathArg<'_>) -> OrFalse<i64> {
    let _guard = lock();
    // SAFETY: It takes C strings, and its result lasts while the lock is held.
    let entry = unsafe { libc::getservbyname(c_string(&service).as_ptr(), c_string(&protocol).as_ptr()).as_ref() };
    OrFalse(entry.map(|entry| u16::from_be(entry.s_port as u16).into()))
}

#[php_function]
fn getservbyport(port: i64, protocol: PathArg<'_>) -> OrFalse<Str> {
    let _guard = lock();
    // SAFETY: It takes a C string, and its result lasts while the lock is held.
    OrFalse(unsafe {
        libc::getservbyport((port as u16).to_be().into(), c_string(&protocol).as_ptr())
            .as_ref()
            .map(|entry| copy(entry.s_name))
    })
}

#[php_function]
fn getprotobyname(protocol: PathArg<'_>) -> OrFalse<i64> {
    let _guard = lock();
    // SAFETY: It takes a C string, and its result lasts while the lock is held.
    OrFalse(unsafe { libc::getprotobyname(c_string(&protocol).as_ptr()).as_ref() }.map(|entry| entry.p_proto.into()))
}

#[php_function]
fn getprotobynumber(protocol: i64) -> OrFalse<Str> {
    let _guard = lock();
    // SAFETY: Its result lasts while the lock is held.
    OrFalse(unsafe { libc::getprotobynumber(protocol as _).as_ref().map(|entry| copy(entry.p_name)) })
}

#[php_function(returns = "true")]
fn openlog(prefix: &Str, flags: i64, facility: i64) -> bool {
    let (mut kept, prefix) = (lock(), c_string(prefix));
    // SAFETY: The prefix is kept until another has replaced it.
    unsafe { libc::openlog(prefix.as_ptr(), flags as _, facility as _) };
    *kept = Some(prefix);
    true
}

#[php_function(returns = "true")]
fn closelog() -> bool {
    // SAFETY: It has no conditions.
    unsafe { libc::closelog() };
    true
}

#[php_function(returns = "true")]
pub(super) fn syslog(priority: i64, message: &Str) -> bool {
    // `LOG_PERROR` writes to stderr too.
    php2rs::output::flush();
    for line in message.split(|&byte| byte == b'\n') {
        let escape =
            |&byte: &u8| if byte.is_ascii_control() { format!("\\x{byte:02x}").into_bytes() } else { vec![byte] };
        let line = c_string(&line.iter().flat_map(escape).collect::<Vec<_>>());
        // SAFETY: The format takes one C string.
        unsafe { libc::syslog(priority as _, c"%s".as_ptr(), line.as_ptr()) };
    }
    true
}

#[php_function]
fn ftok(filename: PathArg<'_>, project_id: &Str) -> Result<i64> {
    if filename.is_empty() {
        return Err(value_error!(1, "must not be empty"));
    }
    let [project] = *project_id.as_bytes() else { return Err(value_error!(2, "must be a single character")) };
    // SAFETY: It takes a C string.
    match nix::errno::Errno::result(unsafe { libc::ftok(c_string(&filename).as_ptr(), project.into()) }) {
        Ok(key) => Ok(key.into()),
        Err(error) => complain!(WARNING, "ftok() failed - {}", crate::stream::reason(error)).map(|()| -1),
    }
}

#[php_function(
    since = "8.2",
    deprecated = "use date_parse_from_format() (for locale-independent parsing), or IntlDateFormatter::parse() (for locale-dependent parsing) instead"
)]
fn strptime(timestamp: &Str, format: &Str) -> OrFalse<Array> {
    let text = c_string(timestamp);
    // SAFETY: All zeros is a `tm`. The call takes C strings, and gives null or a place in the first.
    let (time, rest) = unsafe {
        let mut time: libc::tm = std::mem::zeroed();
        let rest = libc::strptime(text.as_ptr(), c_string(format).as_ptr(), &mut time);
        (time, (!rest.is_null()).then(|| copy(rest)))
    };
    let parts = [
        (literal!("tm_sec"), time.tm_sec),
        (literal!("tm_min"), time.tm_min),
        (literal!("tm_hour"), time.tm_hour),
        (literal!("tm_mday"), time.tm_mday),
        (literal!("tm_mon"), time.tm_mon),
        (literal!("tm_year"), time.tm_year),
        (literal!("tm_wday"), time.tm_wday),
        (literal!("tm_yday"), time.tm_yday),
    ];
    OrFalse(rest.map(|rest| {
        let mut fields = Array::record(parts.map(|(name, part)| (name, i64::from(part).into())));
        fields.insert_new(literal!("unparsed"), rest);
        fields
    }))
}

#[php_function]
fn nl_langinfo(item: i64) -> Result<OrFalse<Str>> {
    match item {
        CODESET => Ok(OrFalse(Some("UTF-8".into()))),
        ABDAY_1..=ERA_T_FMT | INT_CURR_SYMBOL..=CRNCYSTR | DECIMAL_POINT..=GROUPING | YESEXPR..=NOSTR => {
            // SAFETY: It gives a static C string for each of these items.
            Ok(OrFalse(Some(unsafe { copy(libc::nl_langinfo(item as _)) })))
        }
        _ => complain!(WARNING, "Item '{item}' is not valid").map(|()| OrFalse(None)),
    }
}

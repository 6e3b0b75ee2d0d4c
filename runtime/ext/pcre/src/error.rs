//! `preg_last_error`.

use pcre2_sys as sys;
use php2rs::{php_function, request_local};

use crate::engine::Failure;

php2rs::export! {
    functions: [preg_last_error, preg_last_error_msg],
    constants: [
        PREG_NO_ERROR, PREG_INTERNAL_ERROR, PREG_BACKTRACK_LIMIT_ERROR, PREG_RECURSION_LIMIT_ERROR, PREG_BAD_UTF8_ERROR,
        PREG_BAD_UTF8_OFFSET_ERROR, PREG_JIT_STACKLIMIT_ERROR,
    ],
}

const PREG_NO_ERROR: i64 = 0;
const PREG_INTERNAL_ERROR: i64 = 1;
const PREG_BACKTRACK_LIMIT_ERROR: i64 = 2;
const PREG_RECURSION_LIMIT_ERROR: i64 = 3;
const PREG_BAD_UTF8_ERROR: i64 = 4;
const PREG_BAD_UTF8_OFFSET_ERROR: i64 = 5;
const PREG_JIT_STACKLIMIT_ERROR: i64 = 6;

request_local! {
    static LAST: Option<Failure>;
}

#[inline]
pub(crate) fn clear() {
    LAST.with(Option::take);
}

/// Keeps a failure for `preg_last_error`.
#[inline]
pub(crate) fn noted<T>(outcome: Result<T, Failure>) -> Option<T> {
    outcome.map_err(|failure| LAST.with(|last| *last = Some(failure))).ok()
}

fn last() -> (i64, &'static str) {
    match LAST.with(|last| *last) {
        None => (PREG_NO_ERROR, "No error"),
        Some(sys::PCRE2_ERROR_MATCHLIMIT) => (PREG_BACKTRACK_LIMIT_ERROR, "Backtrack limit exhausted"),
        Some(sys::PCRE2_ERROR_DEPTHLIMIT) => (PREG_RECURSION_LIMIT_ERROR, "Recursion limit exhausted"),
        Some(sys::PCRE2_ERROR_UTF8_ERR21..=sys::PCRE2_ERROR_UTF8_ERR1) => {
            (PREG_BAD_UTF8_ERROR, "Malformed UTF-8 characters, possibly incorrectly encoded")
        }
        Some(sys::PCRE2_ERROR_BADUTFOFFSET) => {
            (PREG_BAD_UTF8_OFFSET_ERROR, "The offset did not correspond to the beginning of a valid UTF-8 code point")
        }
        Some(sys::PCRE2_ERROR_JIT_STACKLIMIT) => (PREG_JIT_STACKLIMIT_ERROR, "JIT stack limit exhausted"),
        Some(_) => (PREG_INTERNAL_ERROR, "Internal error"),
    }
}

#[php_function]
fn preg_last_error() -> i64 {
    last().0
}

#[php_function]
fn preg_last_error_msg() -> &'static str {
    last().1
}

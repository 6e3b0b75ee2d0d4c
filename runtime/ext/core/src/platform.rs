//! The version of PHP, and the limits of the platform.

use std::os::unix::ffi::OsStrExt;

use php2rs::{Result, Value, php_function};

php2rs::export! {
    functions: [zend_version],
    constants: [
        ZEND_THREAD_SAFE, ZEND_DEBUG_BUILD, PHP_VERSION, PHP_MAJOR_VERSION, PHP_MINOR_VERSION, PHP_RELEASE_VERSION,
        PHP_EXTRA_VERSION, PHP_VERSION_ID, PHP_ZTS, PHP_DEBUG, PHP_OS, PHP_OS_FAMILY, DEFAULT_INCLUDE_PATH,
        PHP_SHLIB_SUFFIX, PHP_EOL, PHP_MAXPATHLEN, PHP_INT_MAX, PHP_INT_MIN, PHP_INT_SIZE, PHP_FD_SETSIZE,
        PHP_FLOAT_DIG, PHP_FLOAT_EPSILON, PHP_FLOAT_MAX, PHP_FLOAT_MIN, UPLOAD_ERR_OK, UPLOAD_ERR_INI_SIZE,
        UPLOAD_ERR_FORM_SIZE, UPLOAD_ERR_PARTIAL, UPLOAD_ERR_NO_FILE, UPLOAD_ERR_NO_TMP_DIR, UPLOAD_ERR_CANT_WRITE,
        UPLOAD_ERR_EXTENSION,
    ],
    computed: [PHP_BINARY = binary, PHP_SAPI = || Ok(php2rs::lifecycle::interface().name.into())],
}

const ZEND_THREAD_SAFE: bool = false;
const ZEND_DEBUG_BUILD: bool = false;
const PHP_VERSION: &str = "8.5.9";
const PHP_MAJOR_VERSION: i64 = 8;
const PHP_MINOR_VERSION: i64 = 5;
const PHP_RELEASE_VERSION: i64 = 9;
const PHP_EXTRA_VERSION: &str = "";
const PHP_VERSION_ID: i64 = 80509;
const PHP_ZTS: bool = false;
const PHP_DEBUG: bool = false;
const PHP_OS: &str = "Linux";
const PHP_OS_FAMILY: &str = "Linux";
const DEFAULT_INCLUDE_PATH: &str = ".:";
const PHP_SHLIB_SUFFIX: &str = "so";
const PHP_EOL: &str = "\n";
const PHP_MAXPATHLEN: i64 = 4096;
const PHP_INT_MAX: i64 = i64::MAX;
const PHP_INT_MIN: i64 = i64::MIN;
const PHP_INT_SIZE: i64 = 8;
const PHP_FD_SETSIZE: i64 = 1024;
const PHP_FLOAT_DIG: i64 = 15;
const PHP_FLOAT_EPSILON: f64 = f64::EPSILON;
const PHP_FLOAT_MAX: f64 = f64::MAX;
const PHP_FLOAT_MIN: f64 = f64::MIN_POSITIVE;
const UPLOAD_ERR_OK: i64 = 0;
const UPLOAD_ERR_INI_SIZE: i64 = 1;
const UPLOAD_ERR_FORM_SIZE: i64 = 2;
const UPLOAD_ERR_PARTIAL: i64 = 3;
const UPLOAD_ERR_NO_FILE: i64 = 4;
const UPLOAD_ERR_NO_TMP_DIR: i64 = 6;
const UPLOAD_ERR_CANT_WRITE: i64 = 7;
const UPLOAD_ERR_EXTENSION: i64 = 8;

#[php_function]
fn zend_version() -> &'static str {
    "4.5.9"
}

fn binary() -> Result<Value> {
    Ok(std::env::current_exe().unwrap_or_default().as_os_str().as_bytes().into())
}

//! Ini settings. A default comes from the extension or the process's configuration, and a request may override it.

mod configuration;

use std::cell::Cell;
use std::sync::OnceLock;

pub use configuration::parse_lines;
use rustc_hash::FxHashMap;

use crate::{Result, Str, convert, diagnose, diagnostic, extension, heap, request_local};

pub struct Setting {
    pub name: &'static str,
    pub default: Option<&'static str>,
    /// Whether `ini_set` may change it.
    pub is_changeable: bool,
    /// Runs before a change, and may refuse it.
    pub on_change: Option<fn(&Str) -> Result<bool>>,
}

impl Setting {
    pub const fn new(name: &'static str, default: &'static str) -> Self {
        Self { default: Some(default), ..Self::unset(name) }
    }

    pub const fn unset(name: &'static str) -> Self {
        Self { name, default: None, is_changeable: true, on_change: None }
    }

    /// Only the process's configuration may set it.
    pub const fn system(self) -> Self {
        Self { is_changeable: false, ..self }
    }

    pub const fn on_change(self, check: fn(&Str) -> Result<bool>) -> Self {
        Self { on_change: Some(check), ..self }
    }

    /// The value in this request.
    pub fn current(&self) -> Option<Str> {
        let find = |changed: &mut Vec<(&str, Str)>| Some(changed.iter().find(|it| it.0 == self.name)?.1.clone());
        CHANGED.with(find).or_else(|| self.initial())
    }

    /// The value that requests start with.
    pub fn initial(&self) -> Option<Str> {
        configured(self.name).or(self.default).map(Str::from)
    }
}

crate::export! {
    settings: [
        Setting::new("precision", "14").on_change(|value| Ok(convert::str_to_int(value) >= -1)),
        Setting::new("serialize_precision", "-1").on_change(|value| Ok(convert::str_to_int(value) >= -1)),
        Setting::new("memory_limit", "128M").on_change(check_memory_limit),
        Setting::new("max_execution_time", "0").on_change(|value| Ok(crate::time_limit::restart(convert::str_to_int(value)))),
        Setting::new("display_errors", "1"),
        Setting::new("log_errors", "0"),
        Setting::unset("error_log"),
        Setting::unset("error_reporting").on_change(|_| {
            diagnostic::set_reporting(None);
            Ok(true)
        }),
        Setting::new("fatal_error_backtraces", "1"),
        Setting::new("disable_functions", "").system(),
        Setting::new("zend.assertions", "1").on_change(check_assertions),
        Setting::new("include_path", ".:").on_change(|value| Ok(!value.is_empty())),
        Setting::new("zend.enable_gc", "1"),
        Setting::new("zend.exception_ignore_args", "0"),
        Setting::new("zend.exception_string_param_max_len", "15")
            .on_change(|value| Ok((0..=1_000_000).contains(&convert::str_to_int(value)))),
    ],
}

fn check_memory_limit(value: &Str) -> Result<bool> {
    let (limit, used) = (quantity(value), heap::used());
    if limit >= 0 && (limit as usize) < used {
        return diagnose!(
            WARNING,
            "Failed to set memory limit to {limit} bytes (Current memory usage is {used} bytes)"
        )
        .map(|()| false);
    }
    Ok(true)
}

fn check_assertions(value: &Str) -> Result<bool> {
    if (convert::str_to_int(value) < 0) != (int("zend.assertions") < 0) {
        return diagnose!(WARNING, "zend.assertions may be completely enabled or disabled only in php.ini")
            .map(|()| false);
    }
    Ok(true)
}

/// The settings that hot paths read.
#[derive(Clone, Copy)]
pub struct Settings {
    pub precision: i32,
    pub serialize_precision: i32,
    pub exception_ignores_args: bool,
    pub assertions: bool,
}

static CONFIGURED: OnceLock<Vec<(String, String)>> = OnceLock::new();

thread_local! {
    static SETTINGS: Cell<Settings> =
        const { Cell::new(Settings { precision: 14, serialize_precision: -1, exception_ignores_args: false, assertions: true }) };
    static REVISION: Cell<u64> = const { Cell::new(0) };
    static IS_STALE: Cell<bool> = const { Cell::new(true) };
    static MEMORY_LIMIT: Cell<usize> = const { Cell::new(usize::MAX) };
}

request_local! {
    static CHANGED: Vec<(&'static str, Str)>;
}

/// Sets the process's configuration. Of two values for one name, the later wins.
pub(crate) fn configure(values: Vec<(String, String)>) {
    CONFIGURED
        .get_or_init(|| values.into_iter().map(|(name, value)| (name, configuration::evaluate(&value))).collect());
}

/// What the process's configuration says, whether or not an extension knows the name.
pub fn configured(name: &str) -> Option<&'static str> {
    CONFIGURED.get()?.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.as_str())
}

pub fn all() -> impl Iterator<Item = &'static Setting> {
    extension::modules().flat_map(|module| module.settings)
}

pub fn setting(name: &[u8]) -> Option<&'static Setting> {
    static BY_NAME: OnceLock<FxHashMap<&[u8], &Setting>> = OnceLock::new();
    if extension::loaded().is_empty() {
        return all().find(|setting| setting.name.as_bytes() == name);
    }
    BY_NAME.get_or_init(|| all().map(|setting| (setting.name.as_bytes(), setting)).collect()).get(name).copied()
}

pub fn get(name: &str) -> Option<Str> {
    setting(name.as_bytes())?.current()
}

pub fn int(name: &str) -> i64 {
    get(name).map_or(0, |value| convert::str_to_int(&value))
}

pub fn flag(name: &str) -> bool {
    get(name).is_some_and(|value| {
        [&b"on"[..], b"yes", b"true"].iter().any(|word| value.eq_ignore_ascii_case(word))
            || convert::str_to_int(&value) != 0
    })
}

/// A number of bytes, such as `128M`.
pub fn quantity(value: &[u8]) -> i64 {
    let shift =
        value.trim_ascii().last().and_then(|unit| b"kmg".iter().position(|known| unit.eq_ignore_ascii_case(known)));
    convert::str_to_int(value).saturating_mul(1 << shift.map_or(0, |shift| 10 * (shift + 1)))
}

/// Changes a setting for this request, and says whether that was allowed.
pub fn set(setting: &'static Setting, value: Str) -> Result<bool> {
    if !setting.is_changeable || !setting.on_change.map_or(Ok(true), |check| check(&value))? {
        return Ok(false);
    }
    CHANGED.with(|changed| {
        changed.retain(|(name, _)| *name != setting.name);
        changed.push((setting.name, value));
    });
    refresh();
    Ok(true)
}

/// Undoes this request's change of a setting.
pub fn restore(setting: &'static Setting) -> Result<()> {
    if set(setting, setting.initial().unwrap_or_default())? {
        CHANGED.with(|changed| changed.retain(|(name, _)| *name != setting.name));
    }
    Ok(())
}

#[inline]
pub fn settings() -> Settings {
    SETTINGS.get()
}

/// Applies the values that a request starts with.
pub(crate) fn activate() {
    if IS_STALE.get() {
        refresh();
        IS_STALE.set(false);
    }
    crate::time_limit::restart(
        configured("max_execution_time").map_or(0, |value| convert::str_to_int(value.as_bytes())),
    );
    heap::set_limit(MEMORY_LIMIT.get());
}

/// A number that changes whenever a setting does, so that what is derived from settings can be kept.
pub fn revision() -> u64 {
    REVISION.get()
}

/// Undoes all of this request's changes.
pub(crate) fn deactivate() {
    if !CHANGED.with(std::mem::take).is_empty() {
        refresh();
    }
}

fn refresh() {
    REVISION.set(REVISION.get() + 1);
    IS_STALE.set(true);
    SETTINGS.set(Settings {
        precision: int("precision") as i32,
        serialize_precision: int("serialize_precision") as i32,
        exception_ignores_args: flag("zend.exception_ignore_args"),
        assertions: int("zend.assertions") > 0,
    });
    MEMORY_LIMIT.set(get("memory_limit").and_then(|limit| quantity(&limit).try_into().ok()).unwrap_or(usize::MAX));
    heap::set_limit(MEMORY_LIMIT.get());
}

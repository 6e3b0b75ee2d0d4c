//! The diagnostics for settings that are on their way out.

use php2rs::{Level, Location, Result, Str, complain, diagnostic, ini, text};

/// Only a value other than the default is deprecated.
fn assertion_complaint(name: &str) -> Option<Str> {
    let is_changed = match name.strip_prefix("assert.")? {
        "active" | "warning" | "exception" => !ini::flag(name),
        "bail" => ini::flag(name),
        _ => ini::get(name).is_some_and(|callback| !callback.is_empty()),
    };
    is_changed.then(|| text!("{name} INI setting is deprecated"))
}

/// Follows a change by `ini_set`.
pub(super) fn check(name: &str) -> Result<()> {
    assertion_complaint(name).map_or(Ok(()), |complaint| complain!(DEPRECATED, "{complaint}"))
}

/// Reports what the process's configuration sets.
pub(crate) fn check_configured() -> Result<()> {
    let raise =
        |message| diagnostic::raise_at(Level::DEPRECATED, message, Location { file: "Unknown".into(), line: 0 });
    let is_on = |name| ini::configured(name).is_some() && ini::flag(name);
    if is_on("auto_detect_line_endings") {
        raise("auto_detect_line_endings is deprecated".into())?;
    }
    let names = ["assert.active", "assert.bail", "assert.warning", "assert.callback", "assert.exception"];
    for complaint in names.into_iter().filter(|name| ini::configured(name).is_some()).filter_map(assertion_complaint) {
        raise(text!("PHP Startup: {complaint}"))?;
    }
    if is_on("allow_url_include") { raise("Directive 'allow_url_include' is deprecated".into()) } else { Ok(()) }
}

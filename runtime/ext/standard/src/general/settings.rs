//! Reading and changing ini settings.

use php2rs::ini::{self, Setting};
use php2rs::{
    Array, Key, OrFalse, Result, Str, Tag, Text, Value, complain, extension, literal, php_function, text, type_error,
    value_error,
};

php2rs::export! {
    functions: [
        ini_get, ini_get_all, ini_set, ini_alter, ini_restore, ini_parse_quantity, get_cfg_var, set_time_limit,
        get_include_path, set_include_path,
    ],
    constants: [INI_USER, INI_PERDIR, INI_SYSTEM, INI_ALL],
}

const INI_USER: i64 = 1;
const INI_PERDIR: i64 = 2;
const INI_SYSTEM: i64 = 4;
const INI_ALL: i64 = 7;

#[php_function]
fn ini_get(option: &Str) -> OrFalse<Str> {
    OrFalse(ini::setting(option).map(|setting| setting.current().unwrap_or_default()))
}

#[php_function]
fn ini_get_all(#[default(null)] extension: Option<&Str>, #[default(true)] details: bool) -> Result<OrFalse<Array>> {
    let mut settings: Vec<&Setting> = match extension.filter(|name| **name != *"core") {
        None => ini::all().collect(),
        Some(name) => match extension::loaded().iter().find(|known| *name == *known.name().to_ascii_lowercase()) {
            Some(known) => known.modules().iter().flat_map(|module| module.settings).collect(),
            None => return complain!(WARNING, "Extension \"{name}\" cannot be found").map(|()| OrFalse(None)),
        },
    };
    settings.sort_by_key(|setting| setting.name);
    let mut all = Array::new();
    for setting in settings {
        let mut value = Value::from(ini::get(setting.name));
        if details {
            let access = if setting.is_changeable { INI_ALL } else { INI_SYSTEM };
            value = Array::record([
                (literal!("global_value"), setting.initial().into()),
                (literal!("local_value"), value),
                (literal!("access"), access.into()),
            ])
            .into();
        }
        all.insert(Key::Str(&setting.name.into()), value);
    }
    Ok(OrFalse(Some(all)))
}

#[php_function(alias = "ini_alter")]
fn ini_set(
    option: &Str,
    #[ty("string|int|float|bool|null")]
    #[unchecked]
    value: &Value,
) -> Result<OrFalse<Str>> {
    if value.tag() > Tag::Str {
        return Err(type_error!(2, "must be of type string|int|float|bool|null"));
    }
    let Some(setting) = ini::setting(option) else { return Ok(OrFalse(None)) };
    let before = ini::get(setting.name).unwrap_or_default();
    let value = value.to_str()?;
    if setting.name == "error_log" && !value.is_empty() && value != *"syslog" && !crate::file::basedir::check(&value)? {
        return Ok(OrFalse(None));
    }
    let is_set = ini::set(setting, value)?;
    super::deprecated_settings::check(setting.name).map(|()| OrFalse(is_set.then_some(before)))
}

#[php_function]
fn ini_restore(option: &Str) -> Result<()> {
    ini::setting(option).map_or(Ok(()), ini::restore)
}

#[php_function(returns = "array|string|false")]
fn get_cfg_var(option: &Str) -> OrFalse<&'static str> {
    OrFalse(str::from_utf8(option).ok().and_then(ini::configured))
}

#[php_function]
fn get_include_path() -> OrFalse<Str> {
    OrFalse(ini::get("include_path"))
}

#[php_function]
fn set_include_path(include_path: &Str) -> Result<OrFalse<Str>> {
    if include_path.contains(&0) {
        return Err(value_error!(1, "must not contain any null bytes"));
    }
    let before = ini::get("include_path");
    let is_set = ini::setting(b"include_path").map_or(Ok(false), |setting| ini::set(setting, include_path.clone()))?;
    Ok(OrFalse(before.filter(|_| is_set)))
}

#[php_function]
fn set_time_limit(seconds: i64) -> Result<bool> {
    ini::setting(b"max_execution_time").map_or(Ok(false), |setting| ini::set(setting, Str::from_int(seconds)))
}

#[php_function]
fn ini_parse_quantity(shorthand: &Str) -> Result<i64> {
    let (quantity, fault) = read_quantity(shorthand.trim_ascii());
    if let Some(fault) = fault {
        php2rs::diagnose!(WARNING, "Invalid quantity \"{shorthand}\"{fault} for backwards compatibility")?;
    }
    Ok(quantity)
}

/// The number that PHP takes `text` for, and what is wrong with it.
fn read_quantity(text: &[u8]) -> (i64, Option<Str>) {
    let unsigned = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    let (base, digits) = match unsigned {
        _ if text.is_empty() => return (0, None),
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'o' | b'O', digits @ ..] => (8, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', ..] => (8, unsigned),
        [b'1'..=b'9', ..] => (10, unsigned),
        _ => return (0, Some(": no valid leading digits, interpreting as \"0\"".into())),
    };
    let values = digits.iter().map_while(|&byte| char::from(byte).to_digit(base));
    let (count, size) = values.fold((0, 0_u128), |(count, size), digit| {
        (count + 1, (size * u128::from(base) + u128::from(digit)).min(u64::MAX.into()))
    });
    if count == 0 {
        return (0, Some(": no digits after base prefix, interpreting as \"0\"".into()));
    }
    let (number, suffix) =
        (if text[0] == b'-' { -(size as i128) } else { size as i128 }, digits[count..].trim_ascii_start());
    let (understood, unit) =
        (Text(&text[..text.len() - suffix.len()]), Text(&suffix[suffix.len().saturating_sub(1)..]));
    let Some(power) = [&b""[..], b"k", b"m", b"g"].iter().position(|known| unit.0.eq_ignore_ascii_case(known)) else {
        return (number as i64, Some(text!(": unknown multiplier \"{unit}\", interpreting as \"{understood}\"")));
    };
    let quantity = number << (10 * power);
    let fault = match i64::try_from(quantity) {
        _ if suffix.len() > 1 => Some(text!(", interpreting as \"{understood}{unit}\"")),
        Ok(_) => None,
        Err(_) => Some(": value is out of range, using overflow result".into()),
    };
    (quantity as i64, fault)
}

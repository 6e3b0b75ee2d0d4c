//! Reading and changing ini settings.

use php2rs::ini::{self, Setting};
use php2rs::{
    Array, Key, OrFalse, Result, Str, Tag, Value, complain, extension, literal, php_function, type_error, value_error,
};

php2rs::export! {
    functions: [ini_get, ini_get_all, ini_set, ini_alter, ini_restore, get_cfg_var, get_include_path, set_include_path, stream_resolve_include_path],
    constants: [INI_USER, INI_PERDIR, INI_SYSTEM, INI_ALL],
}

const INI_USER: i64 = 1;
const INI_PERDIR: i64 = 2;
const INI_SYSTEM: i64 = 4;
const INI_ALL: i64 = 7;

#[php_function]
fn ini_get(option: &Str) -> OrFalse<Str> {
    OrFalse(ini::setting(option).map(|setting| ini::get(setting.name).unwrap_or_default()))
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
    Ok(OrFalse(ini::set(setting, value.to_str()?)?.then_some(before)))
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
fn stream_resolve_include_path(filename: &Str) -> Result<OrFalse<Str>> {
    if filename.contains(&0) {
        return Err(value_error!(1, "must not contain any null bytes"));
    }
    Ok(OrFalse(php2rs::script::locate(filename).ok().map(|path| Str::new(path.as_os_str().as_encoded_bytes()))))
}

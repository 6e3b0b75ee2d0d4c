//! `phpinfo`, as text.

use php2rs::{Array, Result, Str, StrBuf, Value, constants, extension, ini, literal, output, php_function, text};

use super::{environment, process};
use crate::stream::filter::functions::stream_get_filters;
use crate::stream::socket::connect::stream_get_transports;
use crate::stream::wrapper::stream_get_wrappers;

crate::constants! {
    functions: [phpinfo],
    ;
    INFO_GENERAL = 1, INFO_CREDITS = 2, INFO_CONFIGURATION = 4, INFO_MODULES = 8, INFO_ENVIRONMENT = 16,
    INFO_VARIABLES = 32, INFO_LICENSE = 64, INFO_ALL = u32::MAX,
}

fn row(out: &mut StrBuf, cells: &[Str]) {
    out.push(&cells.iter().map(Str::as_bytes).collect::<Vec<_>>().join(&b" => "[..]));
    out.push_byte(b'\n');
}

fn general(out: &mut StrBuf) -> Result<()> {
    let list = |names: Array| {
        names.values().filter_map(Value::into_str).reduce(|all, name| text!("{all}, {name}")).unwrap_or_default()
    };
    write!(out, "PHP Version => {}\n\n", constants::get(&literal!("PHP_VERSION"), None)?.to_str()?);
    let rows = [
        ("System", process::php_uname(&"a".into())?),
        ("Server API", constants::get(&literal!("PHP_SAPI"), None)?.to_str()?),
        ("Loaded Configuration File", process::php_ini_loaded_file().0.unwrap_or_else(|| "(none)".into())),
        ("Registered PHP Streams", list(stream_get_wrappers())),
        ("Registered Stream Socket Transports", list(stream_get_transports())),
        ("Registered Stream Filters", list(stream_get_filters())),
    ];
    rows.iter().for_each(|(name, value)| row(out, &[(*name).into(), value.clone()]));
    Ok(())
}

fn settings(out: &mut StrBuf, title: &str, modules: &[extension::Module]) {
    let shown = |value: Option<Str>| value.filter(|value| !value.is_empty()).unwrap_or_else(|| "no value".into());
    let mut settings: Vec<_> = modules.iter().flat_map(|module| module.settings).collect();
    settings.sort_by_key(|setting| setting.name);
    write!(out, "\n{title}\n");
    if !settings.is_empty() {
        out.push(b"\nDirective => Local Value => Master Value\n");
    }
    for setting in settings {
        row(out, &[setting.name.into(), shown(ini::get(setting.name)), shown(setting.initial())]);
    }
}

#[php_function(returns = "true")]
fn phpinfo(#[default(INFO_ALL)] flags: i64) -> Result<bool> {
    let mut out = StrBuf::new();
    out.push(b"phpinfo()\n");
    if flags & INFO_GENERAL != 0 {
        general(&mut out)?;
    }
    if flags & INFO_CONFIGURATION != 0 {
        settings(&mut out, "Configuration\n\nPHP Core", extension::LANGUAGE);
    }
    if flags & INFO_MODULES != 0 {
        extension::loaded().iter().for_each(|extension| settings(&mut out, extension.name(), extension.modules()));
    }
    if flags & INFO_ENVIRONMENT != 0 {
        out.push(b"\nEnvironment\n\nVariable => Value\n");
        for (name, value) in environment::variables().iter() {
            row(&mut out, &[name.to_str(), value.to_str()?]);
        }
    }
    output::write(&out).map(|()| true)
}

//! The autoloaders.

use php2rs::class::{self, AUTOLOADERS};
use php2rs::script::{self, IncludeKind};
use php2rs::{
    Array, Callable, Here, Param, Result, Str, Symbols, Text, Value, complain, literal, php_function, request_local,
    text, value_error,
};

php2rs::export! {
    functions: [spl_autoload, spl_autoload_extensions, spl_autoload_call, spl_autoload_functions, spl_autoload_register, spl_autoload_unregister],
}

request_local! {
    static EXTENSIONS: Option<Str>;
}

fn extensions() -> Str {
    EXTENSIONS.with(|extensions| extensions.clone()).unwrap_or_else(|| ".inc,.php".into())
}

#[php_function]
fn spl_autoload(class: &Str, #[default(null)] file_extensions: Option<&Str>) -> Result<()> {
    let stem: Vec<u8> =
        class.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte.to_ascii_lowercase() }).collect();
    for extension in file_extensions.cloned().unwrap_or_else(extensions).split(|&byte| byte == b',') {
        let name = text!("{}{}", Text(&stem), Text(extension));
        if script::locate(&name).is_ok_and(|path| path.is_file()) {
            script::include(IncludeKind::IncludeOnce, &name.into(), &Symbols::default())?;
            if class::find(class).is_some() {
                break;
            }
        }
    }
    Ok(())
}

#[php_function]
fn spl_autoload_extensions(#[default(null)] file_extensions: Option<&Str>) -> Str {
    file_extensions.inspect(|&chosen| EXTENSIONS.with(|extensions| *extensions = Some(chosen.clone())));
    extensions()
}

#[php_function]
fn spl_autoload_call(class: &Str) -> Result<()> {
    for loader in (0..).map_while(|index| AUTOLOADERS.with(|loaders| Some(loaders.get(index)?.1.clone()))) {
        loader.call(Here, &mut [class.into()])?;
        if class::find(class).is_some() {
            break;
        }
    }
    Ok(())
}

#[php_function]
fn spl_autoload_functions() -> Array {
    let name = |loader: &Callable| loader.magic_name.clone().unwrap_or_else(|| loader.name());
    let describe = |(given, loader): &(Value, Callable)| match (&loader.this, loader.called) {
        _ if given.as_object().is_some() => given.clone(),
        (Some(this), _) => Array::list([this.into(), name(loader).into()]).into(),
        (None, Some(class)) => Array::list([class.name.into(), name(loader).into()]).into(),
        (None, None) => name(loader).into(),
    };
    AUTOLOADERS.with(|loaders| loaders.iter().map(describe).collect())
}

fn is_dispatcher(loader: &Callable) -> bool {
    std::ptr::eq(loader.decl, <spl_autoload_call as php2rs::Builtin>::DECL)
}

#[php_function]
fn spl_autoload_register(
    #[ty("?callable")]
    #[default(null)]
    callback: &Value,
    #[default(true)] throw: bool,
    #[default(false)] prepend: bool,
) -> Result<bool> {
    let given = if callback.is_null() { literal!("spl_autoload").into() } else { callback.clone() };
    let loader = Callable::extract(&given, 0)?;
    if !throw {
        complain!(NOTICE, "Argument #2 ($do_throw) has been ignored, spl_autoload_register() will always throw")?;
    }
    if is_dispatcher(&loader) {
        return Err(value_error!(1, "must not be the spl_autoload_call() function"));
    }
    AUTOLOADERS.with(|loaders| {
        if !loaders.iter().any(|(_, known)| known.is_same(&loader)) {
            loaders.insert(if prepend { 0 } else { loaders.len() }, (given, loader));
        }
    });
    Ok(true)
}

#[php_function]
fn spl_autoload_unregister(callback: Callable) -> Result<bool> {
    if is_dispatcher(&callback) {
        complain!(
            DEPRECATED,
            "Using spl_autoload_call() as a callback for spl_autoload_unregister() is deprecated, to remove all registered autoloaders, call spl_autoload_unregister() for all values returned from spl_autoload_functions()"
        )?;
        AUTOLOADERS.with(Vec::clear);
        return Ok(true);
    }
    Ok(AUTOLOADERS.with(|loaders| loaders.extract_if(.., |(_, known)| known.is_same(&callback)).count() > 0))
}

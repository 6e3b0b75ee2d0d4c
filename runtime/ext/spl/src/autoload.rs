//! The autoloaders.

use php2rs::class::{self, AUTOLOADERS};
use php2rs::{Array, Callable, Here, Param, Result, Str, Value, complain, literal, php_function, value_error};

php2rs::export! {
    functions: [spl_autoload_call, spl_autoload_functions, spl_autoload_register, spl_autoload_unregister],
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
    let describe = |(given, loader): &(Value, Callable)| match (&loader.this, loader.called) {
        _ if given.as_object().is_some() => given.clone(),
        (Some(this), _) => Array::list([this.into(), loader.name().into()]).into(),
        (None, Some(class)) => Array::list([class.name.into(), loader.name().into()]).into(),
        (None, None) => loader.name().into(),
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
        return Err(value_error!(1, "must not be the spl_autoload_call function"));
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

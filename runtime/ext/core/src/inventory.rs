//! What is defined: constants, functions, classes, extensions and resources.

use php2rs::{
    Annotations, Array, ClassKind, Extension, Key, Module, OrFalse, Resource, Result, Str, Value, class, complain,
    constants, extension, functions, literal, lowercase, php_function, value_error,
};

php2rs::export! {
    functions: [
        define, defined, get_defined_constants, function_exists, get_defined_functions, get_declared_classes,
        get_declared_traits, get_declared_interfaces, get_loaded_extensions, extension_loaded, get_extension_funcs,
        get_resource_type, get_resource_id,
    ],
}

#[php_function]
fn define(constant_name: &Str, value: &Value, #[default(false)] case_insensitive: bool) -> Result<bool> {
    if php2rs::split_member(constant_name).is_some() {
        return Err(value_error!(1, "cannot be a class constant"));
    } else if case_insensitive {
        complain!(
            WARNING,
            "Argument #3 ($case_insensitive) is ignored since declaration of case-insensitive constants is no longer supported"
        )?;
    }
    constants::define(constant_name, without_references(value, &mut Vec::new())?, &Annotations::NONE)
}

/// A constant must not change when a variable does.
fn without_references(value: &Value, ancestors: &mut Vec<usize>) -> Result<Value> {
    let Some(array) = value.as_array() else { return Ok(value.clone()) };
    if ancestors.contains(&value.address()) {
        return Err(value_error!(2, "cannot be a recursive array"));
    }
    php2rs::check_stack(php2rs::Here)?;
    ancestors.push(value.address());
    let mut copy = Array::new();
    for (key, element) in array.iter() {
        copy.insert(key, without_references(&element, ancestors)?);
    }
    ancestors.pop();
    Ok(copy.into())
}

#[php_function]
fn defined(constant_name: &Str) -> Result<bool> {
    let Some((class, name)) = php2rs::recent::split(constant_name) else {
        return Ok(constants::is_defined(constant_name));
    };
    let constant = class::load_in_scope(&class)?
        .filter(|class| class.kind() != php2rs::ClassKind::Trait)
        .and_then(|class| class.constants.get(&name).copied());
    constant
        .filter(|constant| constant.is_visible_from(php2rs::frame::scope()))
        .map_or(Ok(false), |constant| constant.value().map(|_| true))
}

#[php_function]
fn get_defined_constants(#[default(false)] categorize: bool) -> Result<Array> {
    let mut all = Array::new();
    let mut add = |category: &str, name: &Str, value: Value| {
        if !categorize {
            return all.insert(Key::Str(name), value);
        }
        let group = all.entry(&Str::from(category));
        let mut members = group.take().into_array().unwrap_or_default();
        members.insert(Key::Str(name), value);
        *group = members.into();
    };
    for extension in extension::loaded() {
        for constant in extension.modules().iter().flat_map(|module| module.constants) {
            add(extension.name(), &constant.name.into(), constants::value_of(constant)?);
        }
    }
    constants::defined().into_iter().for_each(|constant| add("user", &constant.name, constant.value));
    Ok(all)
}

#[php_function]
fn function_exists(function: &Str) -> bool {
    functions::find(function).is_some()
}

fn function_names(modules: impl Iterator<Item = &'static Module>) -> Array {
    modules.flat_map(|module| module.functions).map(|decl| decl.name).filter(|name| function_exists(name)).collect()
}

#[php_function]
fn get_defined_functions(#[default(true)] exclude_disabled: php2rs::Given<bool>) -> Result<Array> {
    if exclude_disabled.0.is_some() {
        complain!(DEPRECATED, "The $exclude_disabled parameter has no effect since PHP 8.0")?;
    }
    let user: Array = functions::declared().iter().map(|decl| lowercase(&decl.name)).collect();
    Ok(Array::record([
        (literal!("internal"), function_names(extension::modules()).into()),
        (literal!("user"), user.into()),
    ]))
}

fn declared(kinds: &[ClassKind]) -> Array {
    let builtin =
        extension::modules().flat_map(|module| module.classes).map(|decl| (decl.kind, decl.site.name.to_str()));
    let own = class::declared().into_iter().map(|(key, class)| {
        (class.kind(), if key.eq_ignore_ascii_case(&class.name) { class.name.to_str() } else { key })
    });
    builtin.chain(own).filter(|(kind, _)| kinds.contains(kind)).map(|(_, name)| name).collect()
}

#[php_function]
fn get_declared_classes() -> Array {
    declared(&[ClassKind::Class, ClassKind::Enum])
}

#[php_function]
fn get_declared_traits() -> Array {
    declared(&[ClassKind::Trait])
}

#[php_function]
fn get_declared_interfaces() -> Array {
    declared(&[ClassKind::Interface])
}

#[php_function]
fn get_loaded_extensions(#[default(false)] zend_extensions: bool) -> Array {
    extension::loaded()
        .iter()
        .filter(|extension| !zend_extensions && extension.is_whole())
        .map(|extension| extension.name())
        .collect()
}

fn extension_named(name: &[u8]) -> Option<&'static dyn Extension> {
    extension::loaded().iter().copied().find(|extension| name.eq_ignore_ascii_case(extension.name().as_bytes()))
}

#[php_function]
fn extension_loaded(extension: &Str) -> bool {
    extension_named(extension).is_some_and(Extension::is_whole)
}

#[php_function]
fn get_extension_funcs(extension: &Str) -> OrFalse<Array> {
    let extension = extension_named(if extension.eq_ignore_ascii_case(b"zend") { b"core" } else { extension });
    OrFalse(extension.map(|extension| function_names(extension.modules().iter())).filter(|names| !names.is_empty()))
}

#[php_function]
fn get_resource_type(resource: &Resource) -> &'static str {
    resource.type_name().unwrap_or("Unknown")
}

#[php_function]
fn get_resource_id(resource: &Resource) -> i64 {
    resource.id()
}

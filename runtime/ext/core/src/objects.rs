//! Questions about classes and objects.

use php2rs::{
    Array, Class, ClassKind, Flags, Given, Key, Literal, Object, OrFalse, Result, Str, Value, View, class, classes,
    diagnose, fatal, frame, lowercase, php_function, throw, type_error,
};

php2rs::export! {
    functions: [
        clone, get_class, get_called_class, get_parent_class, is_subclass_of, is_a, get_class_vars, get_object_vars,
        get_mangled_object_vars, get_class_methods, method_exists, property_exists, class_exists, interface_exists,
        trait_exists, enum_exists, class_alias,
    ],
}

#[php_function]
fn clone(object: &Object, #[default([])] withProperties: &Array) -> Result<Object> {
    object.duplicate_with(withProperties)
}

#[php_function(shortcut = class_of_object)]
fn get_class(object: Given<&Object>) -> Result<Literal> {
    if let Some(object) = object.0 {
        return Ok(object.class().name);
    }
    let scope = frame::scope()
        .ok_or_else(|| throw!(Error, "get_class() without arguments must be called from within a class"))?;
    diagnose!(DEPRECATED, "Calling get_class() without arguments is deprecated")?;
    Ok(scope.name)
}

#[inline(always)]
fn class_of_object(arguments: &[Value]) -> Option<Value> {
    let [object] = arguments else { return None };
    Some(object.as_object()?.class().name.into())
}

#[php_function]
fn get_called_class() -> Result<Literal> {
    frame::with_user(|frame| Some(frame.called()?.name))
        .ok_or_else(|| throw!(Error, "get_called_class() must be called from within a class"))
}

/// The class of an object, or the one that a string names.
fn class_of(value: &Value) -> Result<Option<Class>> {
    match value.view() {
        View::Object(object) => Ok(Some(object.class())),
        View::Str(name) => class::load(name),
        _ => Ok(None),
    }
}

fn existing_class_of(value: &Value) -> Result<Class> {
    class_of(value)?
        .ok_or_else(|| type_error!(1, "must be an object or a valid class name, {} given", value.given_name()))
}

fn possible_class_of(value: &Value) -> Result<Option<Class>> {
    match value.view() {
        View::Object(_) | View::Str(_) => class_of(value),
        _ => Err(type_error!(1, "must be of type object|string, {} given", value.given_name())),
    }
}

#[php_function]
fn get_parent_class(
    #[ty("object|string")]
    #[unchecked]
    object_or_class: Given<&Value>,
) -> Result<OrFalse<Literal>> {
    let class = match object_or_class.0 {
        Some(value) => Some(existing_class_of(value)?),
        None => diagnose!(DEPRECATED, "Calling get_parent_class() without arguments is deprecated")
            .map(|()| frame::scope())?,
    };
    Ok(OrFalse(class.and_then(|class| Some(class.parent?.name))))
}

fn classes_to_relate(value: &Value, name: &Str, allow_string: bool) -> Result<Option<(Class, Class)>> {
    let class = if allow_string { class_of(value)? } else { value.as_object().map(Object::class) };
    Ok(class.and_then(|class| Some((class, class::find(name)?))))
}

#[php_function]
fn is_subclass_of(object_or_class: &Value, class: &Str, #[default(true)] allow_string: bool) -> Result<bool> {
    Ok(classes_to_relate(object_or_class, class, allow_string)?
        .is_some_and(|(class, other)| class != other && class.is_a(other)))
}

#[php_function]
fn is_a(object_or_class: &Value, class: &Str, #[default(false)] allow_string: bool) -> Result<bool> {
    Ok(classes_to_relate(object_or_class, class, allow_string)?.is_some_and(|(class, other)| class.is_a(other)))
}

#[php_function]
fn get_class_vars(class: &Str) -> Result<Array> {
    let class = class::load(class)?.ok_or_else(|| type_error!(1, "must be a valid class name, {class} given"))?;
    let (scope, mut variables) = (frame::scope(), Array::new());
    for kind in [Flags::empty(), Flags::STATIC] {
        let mut properties: Vec<_> = class.properties.values().collect();
        properties.sort_by_key(|property| class.lineage().position(|ancestor| ancestor == property.class()));
        for property in properties {
            if property.flags & (Flags::STATIC | Flags::VIRTUAL) == kind && property.is_visible_from(scope) {
                variables.insert(Key::Str(&property.name), property.initial_value()?.get());
            }
        }
    }
    Ok(variables)
}

#[php_function]
fn get_object_vars(object: &Object) -> Result<Array> {
    object.visible_properties(frame::scope())
}

#[php_function]
fn get_mangled_object_vars(object: &Object) -> Array {
    let mut variables = Array::new();
    object.mangled_properties().entries().for_each(|(key, value)| variables.insert(&key.to_str(), value));
    variables
}

#[php_function]
fn get_class_methods(
    #[ty("object|string")]
    #[unchecked]
    object_or_class: &Value,
) -> Result<Array> {
    let (class, scope) = (existing_class_of(object_or_class)?, frame::scope());
    Ok(class.methods.values().filter(|method| method.is_visible_from(scope)).map(|method| method.name).collect())
}

#[php_function]
fn method_exists(#[ty("")] object_or_class: &Value, method: &Str) -> Result<bool> {
    let Some(class) = possible_class_of(object_or_class)? else { return Ok(false) };
    Ok(match class.method(method) {
        Some(found) => {
            object_or_class.as_object().is_some() || !found.flags.contains(Flags::PRIVATE) || found.class() == class
        }
        None => class.is::<classes::Closure>() && method.eq_ignore_ascii_case(b"__invoke"),
    })
}

#[php_function]
fn property_exists(#[ty("")] object_or_class: &Value, property: &Str) -> Result<bool> {
    let Some(class) = possible_class_of(object_or_class)? else { return Ok(false) };
    let stands_in = |object: &Object| {
        let native = object.any_native().filter(|native| native.has_virtual_property(object, property))?;
        native.to_array(object).filter(|elements| elements.get(property).is_some())
    };
    if object_or_class.as_object().and_then(stands_in).is_some() {
        return Ok(true);
    }
    let dynamic = object_or_class.as_object().and_then(Object::dynamic_properties);
    // An object also has the private properties of the calling ancestor.
    let scope = php2rs::frame::scope().filter(|_| object_or_class.as_object().is_some());
    Ok(class.properties.get(property).is_some_and(|found| {
        !found.flags.contains(Flags::PRIVATE) || [Some(class), scope].contains(&Some(found.class()))
    }) || dynamic.is_some_and(|dynamic| dynamic.get(Key::Str(property)).is_some()))
}

fn look_up(name: &Str, autoload: bool) -> Result<Option<Class>> {
    if autoload { class::load(name) } else { Ok(class::find(name)) }
}

fn kind_of(name: &Str, autoload: bool) -> Result<Option<ClassKind>> {
    Ok(look_up(name, autoload)?.map(Class::kind))
}

#[php_function]
fn class_exists(class: &Str, #[default(true)] autoload: bool) -> Result<bool> {
    Ok(matches!(kind_of(class, autoload)?, Some(ClassKind::Class | ClassKind::Enum)))
}

#[php_function]
fn interface_exists(interface: &Str, #[default(true)] autoload: bool) -> Result<bool> {
    Ok(kind_of(interface, autoload)? == Some(ClassKind::Interface))
}

#[php_function]
fn trait_exists(r#trait: &Str, #[default(true)] autoload: bool) -> Result<bool> {
    Ok(kind_of(r#trait, autoload)? == Some(ClassKind::Trait))
}

#[php_function]
fn enum_exists(r#enum: &Str, #[default(true)] autoload: bool) -> Result<bool> {
    Ok(kind_of(r#enum, autoload)? == Some(ClassKind::Enum))
}

const RESERVED: &[&str] = &[
    "bool", "false", "float", "int", "null", "parent", "self", "static", "string", "true", "void", "never", "iterable",
    "object", "mixed", "array", "callable",
];

#[php_function]
fn class_alias(class: &Str, alias: &Str, #[default(true)] autoload: bool) -> Result<bool> {
    let Some(original) = look_up(class, autoload)? else {
        return diagnose!(WARNING, "Class \"{class}\" not found").map(|()| false);
    };
    let key = lowercase(alias);
    let last = key.rsplit(|&byte| byte == b'\\').next().unwrap_or_default();
    if RESERVED.iter().any(|word| word.as_bytes() == last) {
        return Err(fatal!("Cannot use \"{key}\" as a class alias as it is reserved"));
    } else if last == b"_" {
        diagnose!(DEPRECATED, "Using \"_\" as a class alias is deprecated since 8.4")?;
    }
    let Some(existing) = class::find(alias) else { return Ok(class::alias(alias, original)) };
    let origin = existing
        .decl
        .file
        .map(|file| php2rs::text!(" (previously declared in {}:{})", file.path(), existing.decl.line));
    diagnose!(WARNING, "Cannot redeclare {} {alias}{}", original.kind().keyword(), origin.unwrap_or_default())
        .map(|()| false)
}

//! What SPL's classes have in common.

use php2rs::{Array, Class, Key, Literal, Method, Object, Result, Value, literal, text};

/// Calls a method that the class is known to have, by its lower-case name.
macro_rules! send {
    ($object:expr, $method:literal $(, $argument:expr)*) => {{
        let object: &php2rs::Object = &$object;
        object.class().methods[&php2rs::literal!($method)].call(object, &mut [$(php2rs::Value::from($argument)),*])
    }};
}

pub(crate) use send;

/// The method, if a program's class has replaced the builtin one.
#[inline]
pub(crate) fn overridden(class: Class, key: Literal) -> Option<&'static Method> {
    if class.is_builtin() { None } else { class.methods.get(&key).copied().filter(|method| !method.decl.is_builtin()) }
}

/// Whether a `foreach` must go through the methods.
pub(crate) fn overrides_iteration(class: Class) -> bool {
    [literal!("rewind"), literal!("valid"), literal!("current"), literal!("key"), literal!("next")]
        .into_iter()
        .any(|key| overridden(class, key).is_some())
}

/// An object's properties, followed by its state as private properties of `owner`.
pub(crate) fn debug_info<const N: usize>(this: &Object, owner: &str, state: [(&str, Value); N]) -> Array {
    let mut info = this.mangled_properties();
    state.into_iter().for_each(|(name, value)| info.insert(Key::Str(&text!("\0{owner}\0{name}")), value));
    info
}

/// The properties as `__serialize` gives them.
pub(crate) fn members(this: &Object) -> Array {
    let mut members = Array::new();
    this.mangled_properties().entries().for_each(|(key, value)| members.insert(&key.to_str(), value));
    members
}

/// Calls a function of another extension, which reports errors in its own name.
pub(crate) fn call_function(name: Literal, arguments: &mut [Value]) -> Result<Value> {
    let function = php2rs::functions::find(&name).ok_or_else(|| php2rs::functions::undefined(&name))?;
    php2rs::Callee::function(function).call(php2rs::Here, arguments)
}

/// The next value of a class's own serialization format, if it is well formed and of the type that `pick` takes.
pub(crate) fn read<T>(
    reader: &mut php2rs_ext_standard::serialize::Reader<'_>,
    pick: impl FnOnce(Value) -> Option<T>,
) -> Result<Option<T>> {
    Ok(reader.value()?.and_then(|value| pick(value.dereferenced())))
}

/// The first argument as a parameter of type `ty` would take it, for a method that `ArrayAccess` keeps from declaring one.
pub(crate) fn undeclared(ty: php2rs::TypeDecl, argument: &Value) -> Result<Value> {
    let mut argument = argument.clone();
    if argument.is_null() {
        let name =
            php2rs::frame::with_top(|frame| Some(frame.decl().parameters.first()?.name.to_str())).unwrap_or_default();
        php2rs::complain!(DEPRECATED, "Passing null to parameter #1 (${name}) of type {ty} is deprecated")?;
        argument = Value::FALSE;
    }
    let scope = <php2rs::classes::StdClass as php2rs::BuiltinClass>::class().into();
    ty.coerce(&argument, php2rs::Typing::Weak, scope)?
        .ok_or_else(|| php2rs::type_error!(1, "must be of type {ty}, {} given", argument.given_name()))
}

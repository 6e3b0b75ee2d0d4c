//! The checks that reflection makes before it hands a lazy object to the core.

use php2rs::{Callable, Class, Flags, LazyInitializer, LazyKind, Object, Param, Property, Result, Value, type_error};

use crate::class::{ReflectionClass, class};
use crate::property::Member;
use crate::reflector::refuse;

pub(crate) fn check_instance(class: Class, object: &Object) -> Result<&Object> {
    if object.class().is_a(class) {
        Ok(object)
    } else {
        Err(type_error!(1, "must be of type {}, {} given", class.name, object.class().name))
    }
}

/// `given` is argument `index`, and `options` the next.
pub(crate) fn initializer(kind: LazyKind, given: &Value, options: i64, index: usize) -> Result<LazyInitializer> {
    const SKIP_SERIALIZATION: i64 = ReflectionClass::SKIP_INITIALIZATION_ON_SERIALIZE;
    let callable = Callable::extract(given, index)?;
    let complaint = if options & !(SKIP_SERIALIZATION | ReflectionClass::SKIP_DESTRUCTOR) != 0 {
        "contains invalid flags"
    } else if index == 0 && options & ReflectionClass::SKIP_DESTRUCTOR != 0 {
        "does not accept ReflectionClass::SKIP_DESTRUCTOR"
    } else {
        return Ok(LazyInitializer {
            kind,
            given: given.clone(),
            callable,
            skips_serialization: options & SKIP_SERIALIZATION != 0,
        });
    };
    Err(php2rs::Throw::argument::<crate::reflector::ReflectionException>(index + 2, complaint))
}

pub(crate) fn reset(this: &Object, kind: LazyKind, object: &Object, given: &Value, options: i64) -> Result<()> {
    let initializer = check_instance(class(this)?, object).and_then(|_| initializer(kind, given, options, 1))?;
    if object.lazy_initializer().is_some() {
        return Err(refuse!("Object is already lazy"));
    }
    object.reset_as_lazy(class(this)?, initializer, options & ReflectionClass::SKIP_DESTRUCTOR == 0)
}

pub(crate) fn settle(member: &Member, method: &str, object: &Object, value: Option<Value>) -> Result<()> {
    check_instance(member.via, object)?;
    let kind = match member.effective(object).or(member.declared) {
        None => "dynamic",
        Some(property) if property.flags.contains(Flags::STATIC) => "static",
        Some(Property { slot: None, .. }) => "virtual",
        Some(property) => return object.settle_property(property, value),
    };
    Err(refuse!("Can not use {method} on {kind} property {}::${}", member.via.name, member.name))
}

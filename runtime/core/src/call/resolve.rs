//! Finds the method that a call names.

use super::Callee;
use super::method_site::spelled;
use crate::class::describe_scope;
use crate::{
    Class, ClassKind, Flags, Literal, Method, Object, Result, Str, Throw, Value, classes, diagnose, frame, recent,
    throw,
};

/// Why a name gives no method.
pub(super) enum Refusal {
    Undefined,
    Hidden(&'static Method),
    Abstract(&'static Method),
    NotStatic(&'static Method),
    /// `__callStatic` would take it, but is abstract.
    AbstractMagic,
}

impl Refusal {
    pub(super) fn throw(self, class: Class, name: &Str) -> Throw {
        match self {
            Self::Undefined => throw!(Error, "Call to undefined method {}::{name}()", class.name),
            Self::Hidden(method) => {
                let (visibility, scope) = (method.flags.visibility(), describe_scope(frame::scope()));
                throw!(Error, "Call to {visibility} method {}::{name}() from {scope}", method.class().name)
            }
            Self::Abstract(method) => {
                throw!(Error, "Cannot call abstract method {}::{}()", method.class().name, method.name)
            }
            Self::AbstractMagic => throw!(Error, "Cannot call abstract method {}::{name}()", class.name),
            Self::NotStatic(method) => {
                throw!(
                    Error,
                    "Non-static method {}::{}() cannot be called statically",
                    method.class().name,
                    method.name
                )
            }
        }
    }
}

fn magic(callee: Callee, name: &Str) -> Callee {
    Callee { magic_name: Some(name.clone()), ..callee }
}

fn visible(class: Class, key: &Str) -> std::result::Result<&'static Method, Refusal> {
    let method = *class.methods.get(key).ok_or(Refusal::Undefined)?;
    if method.flags.contains(Flags::PUBLIC) || method.is_visible_from(frame::scope()) {
        Ok(method)
    } else {
        Err(Refusal::Hidden(method))
    }
}

pub(super) fn on_object(object: &Object, name: &Str, key: &Str) -> std::result::Result<Callee, Refusal> {
    let class = object.class();
    let own_private = |scope: Class| {
        let method = scope.methods.get(key).copied();
        method.filter(|method| method.flags.contains(Flags::PRIVATE) && method.class() == scope && class.is_a(scope))
    };
    match (frame::scope().and_then(own_private).map_or_else(|| visible(class, key), Ok), class.magic.call) {
        (Ok(method), _) => Ok(Callee::bound(method, object)),
        (Err(_), Some(call)) => Ok(magic(Callee::bound(call, object), name)),
        (Err(refusal), None) => match object.native::<classes::Closure>() {
            Some(closure) if *key == *"__invoke" => Ok(closure.callee().clone()),
            _ => object.any_native().and_then(|native| native.forward_method(object, name)).ok_or(refusal),
        },
    }
}

/// `class::name`, where `this` is an object that a non-static method may take, and `called` what `static` names.
pub(super) fn on_class(
    class: Class,
    name: &Str,
    key: &Str,
    this: Option<Object>,
    called: Class,
) -> std::result::Result<Callee, Refusal> {
    let this = this.filter(|this| this.class().is_a(class));
    match (visible(class, key), this, class.magic.call, class.magic.call_static) {
        (Ok(method), ..) if method.flags.contains(Flags::ABSTRACT) => Err(Refusal::Abstract(method)),
        (Ok(method), ..) if method.flags.contains(Flags::STATIC) => Ok(Callee::unbound(method, called)),
        (Ok(method), Some(this), ..) => Ok(Callee::bound(method, &this)),
        (Ok(method), None, ..) => Err(Refusal::NotStatic(method)),
        (Err(_), Some(this), Some(call), _) => {
            Ok(magic(Callee::bound(this.class().magic.call.unwrap_or(call), &this), name))
        }
        (Err(_), _, _, Some(call)) if call.flags.contains(Flags::ABSTRACT) => Err(Refusal::AbstractMagic),
        (Err(_), _, _, Some(call)) => Ok(magic(Callee::unbound(call, called), name)),
        (Err(refusal), ..) => Err(refusal),
    }
}

pub(super) fn find_method(object: &Value, name: &Str, key: &Str) -> Result<Callee> {
    let object = object.as_object().ok_or_else(|| not_an_object(object.into(), name))?;
    match object.class().methods.get(key) {
        Some(method) if method.is_plainly_public() => Ok(Callee::bound(method, object)),
        _ => on_object(object, name, key).map_err(|refusal| refusal.throw(object.class(), name)),
    }
}

fn method_name(name: &Value) -> Result<&Str> {
    name.as_str().ok_or_else(|| throw!(Error, "Method name must be a string"))
}

/// `$object->$name`.
pub fn method_named(object: &Value, name: &Value) -> Result<Callee> {
    if let Some(callee) = object.as_object().zip(name.as_str()).and_then(|(this, name)| spelled(this, name)) {
        return Ok(callee);
    }
    let name = method_name(name)?;
    find_method(object, name, &recent::folded(name))
}

/// `Class::name`, where `key` is the name in lower case. `self` and `parent` forward what `static` names.
pub fn static_method(class: Class, name: &Str, key: &Str, forwards: bool) -> Result<Callee> {
    let (this, called) = frame::with_user(|frame| Some((frame.this(), frame.called()))).unwrap_or_default();
    if *key == *"__construct" {
        let constructor = class.magic.construct.ok_or_else(|| throw!(Error, "Cannot call constructor"))?;
        if constructor.flags.contains(Flags::PRIVATE)
            && this.as_ref().is_some_and(|this| this.class() != constructor.class())
        {
            return Err(throw!(Error, "Cannot call private {}::__construct()", class.name));
        }
    }
    let called = called.filter(|_| forwards).unwrap_or(class);
    let callee = on_class(class, name, key, this, called).map_err(|refusal| refusal.throw(class, name))?;
    if class.kind() == ClassKind::Trait {
        let name = callee.magic_name.clone().unwrap_or_else(|| callee.name());
        diagnose!(
            DEPRECATED,
            "Calling static trait method {}::{name} is deprecated, it should only be called on a class using the trait",
            class.name
        )?;
    }
    Ok(callee)
}

/// `Class::$name`.
pub fn static_method_named(class: Class, name: &Value, forwards: bool) -> Result<Callee> {
    let name = method_name(name)?;
    static_method(class, name, &recent::folded(name), forwards)
}

/// `parent::$name::get`, or with `is_set`, `parent::$name::set`.
pub fn parent_hook(name: Literal, is_set: bool) -> Result<Callee> {
    crate::class::name_of_parent(frame::scope())?;
    let parent = crate::class::parent_of(frame::scope())?;
    let property =
        *parent.properties.get(&name).ok_or_else(|| throw!(Error, "Undefined property {}::${name}", parent.name))?;
    if property.flags.contains(Flags::PRIVATE) {
        return Err(throw!(Error, "Cannot access private property {}::${name}", parent.name));
    }
    let this = frame::with_user(|frame| frame.this()).ok_or_else(super::no_this)?;
    Ok(match if is_set { property.set } else { property.get } {
        Some(hook) => Callee::bound(hook, &this),
        None => classes::stored_hook::callee(property, this, is_set),
    })
}

#[cold]
pub fn not_an_object(value: crate::Arg<'_>, method: &Str) -> Throw {
    throw!(Error, "Call to a member function {method}() on {}", value.given_name())
}

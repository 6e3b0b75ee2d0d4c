//! Values that name something to call.

use std::ops::Deref;

use super::Callee;
use super::resolve::{Refusal, on_class, on_object};
use crate::classes::Closure;
use crate::{
    Array, At, Class, Object, Result, Str, Value, View, at, class, diagnose, frame, functions, lowercase, text, throw,
};

/// A resolved callback. A closure is held as its object, so that nothing is copied.
#[derive(Clone)]
pub enum Callable {
    Closure(Object),
    Direct(Callee),
}

impl From<Callee> for Callable {
    fn from(callee: Callee) -> Self {
        Self::Direct(callee)
    }
}

impl Deref for Callable {
    type Target = Callee;

    #[inline]
    fn deref(&self) -> &Callee {
        match self {
            Self::Closure(object) => object.native::<Closure>().expect("the variant holds a closure").callee(),
            Self::Direct(callee) => callee,
        }
    }
}

/// A callable, or why a value is none, as "must be a valid callback" goes on.
type Verdict<T = Callable> = std::result::Result<T, Str>;

impl Callable {
    #[inline]
    fn of_object(object: &Object) -> Option<Self> {
        match object.native::<Closure>() {
            Some(_) => Some(Self::Closure(object.clone())),
            None => object.class().magic.invoke.map(|invoke| Self::Direct(Callee::bound(invoke, object))),
        }
    }

    /// The target of `$value(...)`.
    #[inline]
    pub fn of_value(at: impl At, value: &Value) -> Result<Self> {
        value.as_object().and_then(Self::of_object).map_or_else(|| at!(at, named_by(value)).map(Self::Direct), Ok)
    }

    /// A callback, by the looser rules of `is_callable` and of builtins' parameters.
    pub fn resolve(value: &Value) -> Result<Verdict> {
        let neither = || Str::from("no array or string given");
        Ok(match value.get().view() {
            View::Object(object) => Self::of_object(object).ok_or_else(neither),
            View::Str(name) => match crate::recent::split(name) {
                Some((class, method)) => match class_named(&class, frame::scope())? {
                    Ok((class, called)) => member(class, called, None, &method),
                    Err(reason) => Err(reason),
                },
                None => (functions::find(name).map(|decl| Self::Direct(Callee::function(decl))))
                    .ok_or_else(|| text!("function \"{name}\" not found or invalid function name")),
            },
            View::Array(pair) => resolve_pair(pair)?,
            _ => Err(neither()),
        })
    }

    /// Whether both call the same code on the same object.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Closure(left), Self::Closure(right)) if left == right => true,
            _ => {
                self.decl.kind != crate::FunctionKind::Closure
                    && std::ptr::eq(self.decl, other.decl)
                    && self.name() == other.name()
                    && (&self.this, self.called, &self.magic_name) == (&other.this, other.called, &other.magic_name)
            }
        }
    }

    /// Shows the cycle collector what is held here.
    pub fn trace(&self, tracer: &mut crate::Tracer) {
        match self {
            Self::Closure(object) => tracer.visit(object.into()),
            Self::Direct(callee) => callee.trace(tracer),
        }
    }
}

fn named_by(value: &Value) -> Result<Callee> {
    let on_class = |class: &Str, name: &Str| {
        let class = class::require(class)?;
        on_class(class, name, &lowercase(name), None, class).map_err(|refusal| refusal.throw(class, name))
    };
    match value.view() {
        View::Str(name) => match crate::split_member(name) {
            Some((class, method)) => on_class(&class, &method),
            None => functions::find(name).map(Callee::function).ok_or_else(|| functions::undefined(name)),
        },
        View::Array(pair) if pair.len() != 2 => Err(throw!(Error, "Array callback must have exactly two elements")),
        View::Array(pair) => {
            let (target, name) = pair
                .value(0)
                .zip(pair.value(1))
                .ok_or_else(|| throw!(Error, "Array callback has to contain indices 0 and 1"))?;
            match (target.view(), name.as_str()) {
                (View::Str(_) | View::Object(_), None) => {
                    Err(throw!(Error, "Second array member is not a valid method"))
                }
                (View::Str(class), Some(name)) => on_class(class, name),
                (View::Object(_), Some(_)) => super::method_named(&target, &name),
                _ => Err(throw!(Error, "First array member is not a valid class name or object")),
            }
        }
        View::Object(object) => Err(throw!(Error, "Object of type {} is not callable", object.class().name)),
        _ => Err(throw!(Error, "Value of type {} is not callable", value.type_name())),
    }
}

/// The class that a callback names, and the class that `static` then names.
fn class_named(name: &Str, scope: Option<Class>) -> Result<Verdict<(Class, Class)>> {
    let (keyword, called) = (lowercase(name), frame::with_user(|frame| frame.called()));
    let class = match (&*keyword, scope) {
        (b"self" | b"parent" | b"static", None) => {
            return Ok(Err(text!("cannot access \"{keyword}\" when no class scope is active")));
        }
        (b"self", _) => scope,
        (b"static", _) => called,
        (b"parent", Some(scope)) => scope.parent,
        _ => {
            return Ok(class::load(name)?
                .map(|class| (class, class))
                .ok_or_else(|| text!("class \"{name}\" not found")));
        }
    };
    let Some(class) = class else {
        return Ok(Err("cannot access \"parent\" when current class scope has no parent".into()));
    };
    diagnose!(DEPRECATED, "Use of \"{keyword}\" in callables is deprecated")?;
    Ok(Ok((class, called.filter(|called| called.is_a(class)).unwrap_or(class))))
}

fn resolve_pair(pair: &Array) -> Result<Verdict> {
    if pair.len() != 2 {
        return Ok(Err("array callback must have exactly two members".into()));
    }
    let Some((target, name)) = pair.value(0).zip(pair.value(1)) else {
        return Ok(Err("array callback has to contain indices 0 and 1".into()));
    };
    let ((class, called), name) = match (target.view(), name.as_str()) {
        (View::Str(_) | View::Object(_), None) => return Ok(Err("second array member is not a valid method".into())),
        (View::Object(object), Some(name)) => ((object.class(), object.class()), name),
        (View::Str(class), Some(name)) => match class_named(class, frame::scope())? {
            Ok(classes) => (classes, name),
            Err(reason) => return Ok(Err(reason)),
        },
        _ => return Ok(Err("first array member is not a valid class name or object".into())),
    };
    let Some((ancestor, method)) = crate::split_member(name) else {
        return Ok(member(class, called, target.as_object(), name));
    };
    let ancestor = match &*lowercase(&ancestor) {
        b"self" => Some(class),
        b"static" => Some(called),
        b"parent" => class.parent,
        _ => class::load(&ancestor)?,
    }
    .ok_or_else(|| text!("class \"{ancestor}\" not found"));
    Ok(match ancestor {
        Ok(ancestor) if class.is_a(ancestor) => {
            diagnose!(DEPRECATED, "Callables of the form [\"{}\", \"{name}\"] are deprecated", class.name)?;
            member(ancestor, if target.as_object().is_some() { called } else { ancestor }, target.as_object(), &method)
        }
        Ok(other) => Err(text!("class {} is not a subclass of {}", class.name, other.name)),
        Err(reason) => Err(reason),
    })
}

fn member(class: Class, called: Class, object: Option<&Object>, name: &Str) -> Verdict {
    let key = crate::recent::folded(name);
    let found = match object {
        Some(object) if object.class() == class => on_object(object, name, &key),
        _ => on_class(class, name, &key, object.cloned().or_else(|| frame::with_user(|frame| frame.this())), called),
    };
    found.map(Callable::Direct).map_err(|refusal| match refusal {
        Refusal::Undefined => text!("class {} does not have a method \"{name}\"", class.name),
        Refusal::Hidden(method) => text!("cannot access {} method {}::{name}()", method.flags.visibility(), class.name),
        Refusal::Abstract(method) => text!("cannot call abstract method {}::{}()", class.name, method.name),
        Refusal::AbstractMagic => text!("cannot call abstract method {}::{name}()", class.name),
        Refusal::NotStatic(method) => {
            text!("non-static method {}::{}() cannot be called statically", class.name, method.name)
        }
    })
}

//! Making, cloning and destroying objects.

use super::{Method, Property, describe_scope};
use crate::{
    Array, At, BuiltinClass, Callee, Class, ClassKind, Flags, Here, Key, Object, Result, Str, Typing, Value, at,
    classes, diagnose, frame, lifecycle, property, throw,
};

impl Class {
    /// A new object whose constructor has not run.
    #[inline(always)]
    pub fn instantiate(self, at: impl At) -> Result<Object> {
        match self.copy_template() {
            Some(object) => Ok(object),
            None => at!(at, self.instantiate_slowly()),
        }
    }

    #[inline(never)]
    fn copy_template(self) -> Option<Object> {
        if self.is_throwable { None } else { self.template.peek(|template| Object::allocate(self, template)) }
    }

    fn instantiate_slowly(self) -> Result<Object> {
        let Some(object) = self.template.peek(|template| Object::allocate(self, template)) else {
            return self.instantiate_first();
        };
        classes::exception::locate(&object);
        Ok(object)
    }

    #[cold]
    fn instantiate_first(self) -> Result<Object> {
        if self.kind() != ClassKind::Class {
            return Err(throw!(Error, "Cannot instantiate {} {}", self.kind().keyword(), self.name));
        } else if self.decl.flags.contains(Flags::ABSTRACT) {
            return Err(throw!(Error, "Cannot instantiate abstract class {}", self.name));
        }
        for constant in self.constants.values().filter(|constant| !constant.is_evaluating.get()) {
            constant.value()?;
        }
        let template = self.slots.iter().map(|property| property.initial_value()).collect::<Result<_>>()?;
        self.initialise_statics()?;
        self.0.template.set(template);
        self.instantiate(Here)
    }

    /// `new`, with the arguments evaluated already.
    pub fn construct(self, arguments: &mut [Value]) -> Result<Object> {
        let object = self.instantiate(Here)?;
        let outcome = object.constructor()?.call(Here, arguments);
        object.constructed(outcome)
    }
}

impl Property {
    /// What the property starts as. A typed one with no default is undefined.
    pub fn initial_value(&self) -> Result<Value> {
        match self.decl.default {
            Some(default) => self.coerce(default.evaluate(Some(self.class()))?, Typing::Strict),
            None if self.decl.ty.is_declared() => Ok(Value::UNDEF),
            None => Ok(Value::NULL),
        }
    }
}

impl Object {
    /// A `stdClass` with these properties.
    pub fn standard(properties: Array) -> Result<Self> {
        let object = classes::StdClass::class().instantiate(Here)?;
        let mut named = properties;
        if named.keys().any(|key| key.as_int().is_some()) {
            let numbered = std::mem::take(&mut named);
            numbered.entries().for_each(|(key, value)| named.insert(Key::Str(&key.to_str()), value.copy_element()));
        }
        if !named.is_empty() {
            object.ensure_extra().properties.replace(named.into());
        }
        Ok(object)
    }

    /// What `new` calls, after checking that the running code may. A class with none gets one that does nothing.
    pub fn constructor(&self) -> Result<Callee> {
        let checked = match (self.class().decl.refuses_new, self.class().magic.construct) {
            (Some(message), _) => Err(throw!(Error, "{message}")),
            (None, Some(method)) => check_access(method, "").map(|()| Callee::bound(method, self)),
            (None, None) => Ok(Callee::function(&crate::call::NOTHING)),
        };
        checked.inspect_err(|_| self.skip_destructor())
    }

    /// Finishes `new` with the constructor's outcome. An object whose constructor threw is never destructed.
    #[inline(always)]
    pub fn constructed<T>(self, outcome: Result<T>) -> Result<Self> {
        outcome.inspect_err(|_| self.skip_destructor())?;
        Ok(self)
    }

    /// `clone`.
    pub fn duplicate(&self) -> Result<Self> {
        let class = self.class();
        let uncloneable = || throw!(Error, "Trying to clone an uncloneable object of class {}", class.name);
        let forbids = |method: &Method| method.decl.is_builtin() && method.flags.contains(Flags::PRIVATE);
        if class.kind() == ClassKind::Enum || class.is::<classes::Throwable>() || class.magic.clone.is_some_and(forbids)
        {
            return Err(uncloneable());
        }
        class.magic.clone.map_or(Ok(()), |method| check_access(method, "method "))?;
        if self.is_lazy()
            && let instance = self.realised()?
            && instance != *self
        {
            let proxy = Self::allocate(class, &vec![Value::LAZY; class.slots.len()]);
            proxy.skip_destructor();
            proxy.forward_to(instance.duplicate()?);
            return Ok(proxy);
        }
        let values: Vec<_> = self.slots().iter().map(|slot| slot.with(|value| value.copy_element())).collect();
        for (value, property) in values.iter().zip(&class.slots) {
            value
                .as_reference()
                .filter(|_| property.decl.ty.is_declared())
                .inspect(|reference| reference.add_source(property));
        }
        let clone = Self::allocate(class, &values);
        drop(values);
        if let Some(dynamic) = self.dynamic_properties() {
            clone.ensure_extra().properties.replace(dynamic.into());
        }
        let copied =
            self.any_native().map_or(Ok(()), |native| native.copy_to(&clone).unwrap_or_else(|| Err(uncloneable())));
        let clone = clone.constructed(copied)?;
        if let Some(method) = class.magic.clone {
            property::while_cloning(&clone, || method.call(&clone, &mut []))?;
        }
        Ok(clone)
    }

    /// `clone($object, $properties)`, which may write readonly properties again.
    pub fn duplicate_with(&self, properties: &Array) -> Result<Self> {
        let clone = self.duplicate()?;
        property::while_cloning(&clone, || {
            properties.entries().try_for_each(|(name, value)| {
                if value.as_reference().is_some_and(crate::Ref::is_shared) {
                    return Err(throw!(Error, "Cannot assign by reference when cloning with updated properties"));
                }
                clone.set(&name.to_str(), value.get(), frame::scope()).map(drop)
            })
        })?;
        Ok(clone)
    }

    /// Runs the destructor, unless it has run.
    pub(crate) fn destruct(&self) -> Result<()> {
        if !self.awaits_destructor() {
            return Ok(());
        }
        self.skip_destructor();
        if !lifecycle::runs_destructors() || self.is_lazy() {
            return Ok(());
        }
        if let Some(method) = self.class().magic.destruct {
            if !method.is_visible_from(frame::scope()) && frame::with_top(|_| Some(())).is_none() {
                let (visibility, class) = (method.flags.visibility(), self.class().name);
                return diagnose!(
                    WARNING,
                    "Call to {visibility} {class}::__destruct() from global scope during shutdown ignored"
                );
            }
            check_access(method, "")?;
            method.call(self, &mut [])?;
        }
        self.any_native().map_or(Ok(()), |native| native.destruct(self))
    }

    /// The name of the enum case that this object is.
    pub fn case_name(&self) -> Option<Str> {
        (self.class().kind() == ClassKind::Enum).then(|| self.slots()[0].get().into_str())?
    }
}

impl Value {
    /// `clone`.
    pub fn duplicate(&self) -> Result<Object> {
        let given =
            || throw!(TypeError, "clone(): Argument #1 ($object) must be of type object, {} given", self.given_name());
        self.as_object().ok_or_else(given)?.duplicate()
    }

    /// `$value::class`.
    pub fn class_name(&self) -> Result<Str> {
        let object =
            self.as_object().ok_or_else(|| throw!(TypeError, "Cannot use \"::class\" on {}", self.given_name()))?;
        Ok(object.class().name.to_str())
    }
}

fn check_access(method: &Method, noun: &str) -> Result<()> {
    if method.flags.contains(Flags::PUBLIC) || method.is_visible_from(frame::scope()) {
        return Ok(());
    }
    let (visibility, scope) = (method.flags.visibility(), describe_scope(frame::scope()));
    Err(throw!(Error, "Call to {visibility} {noun}{}::{}() from {scope}", method.class().name, method.name))
}

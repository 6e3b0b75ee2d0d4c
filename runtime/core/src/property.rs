//! Reading and writing properties by name: visibility, types, `readonly`, hooks and the magic methods.
//!
//! Each operation takes the `scope` whose private members it may use.

mod lazy;
mod listing;
mod typed;
mod write;

pub(crate) use lazy::Laziness;
pub use lazy::{LazyInitializer, LazyKind};
pub(crate) use write::{Home, while_cloning};

use crate::{
    Callee, Class, Flags, Here, Key, Method, Object, Property, Result, Str, Throw, Value, diagnose, frame, throw,
};

/// Why something is about to be changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// It is overwritten.
    Assign,
    /// It is read and then written, so a missing one gets a warning.
    Update,
    /// Something within it is written.
    Descend,
    /// It becomes a reference.
    Reference,
    /// It, or something within it, is removed, so a missing one stays missing.
    Unset,
}

/// Whether a read reports what is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetch {
    Loud,
    Quiet,
}

/// What is done to a property, for [`crate::Native::access_property`].
#[derive(Clone, Copy)]
pub enum Access<'a> {
    Get(Fetch),
    /// A read for a change within the value, which gives a reference.
    Change,
    Set(&'a Value),
    Probe(Probe),
    Unset,
}

/// What `isset` and its relatives ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    NotNull,
    Truthy,
}

impl Probe {
    #[inline(always)]
    pub(crate) fn passes(self, value: &Value) -> Result<bool> {
        match self {
            Self::NotNull => Ok(!value.is_null()),
            Self::Truthy => value.to_bool(),
        }
    }
}

/// What is under way for one property of one object, and must not start again meanwhile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Guard {
    Get,
    Set,
    Isset,
    Unset,
    /// `__clone` may still write this readonly property.
    Cloning,
}

/// What a name means to a scope.
#[derive(Clone, Copy)]
pub enum Lookup {
    Declared(&'static Property),
    Dynamic,
    Hidden(&'static Property),
}

impl Class {
    pub fn lookup_property(self, name: &Str, scope: Option<Self>) -> Lookup {
        let Some(&property) = self.properties.get(name) else { return Lookup::Dynamic };
        if property.hides_private
            && let Some(scope) = scope.filter(|&scope| self.is_a(scope))
            && let Some(own) =
                scope.properties.get(name).filter(|own| own.flags.contains(Flags::PRIVATE) && own.class() == scope)
            && (!own.flags.contains(Flags::STATIC) || property.flags.contains(Flags::STATIC))
        {
            return Lookup::Declared(own);
        }
        match property.is_visible_from(scope) {
            true => Lookup::Declared(property),
            false if property.flags.contains(Flags::PRIVATE) && property.class() != self => Lookup::Dynamic,
            false => Lookup::Hidden(property),
        }
    }
}

impl Object {
    /// `guard` names the magic method that would take over, and so keep a misuse quiet.
    fn lookup(&self, name: &Str, scope: Option<Class>, fetch: Fetch, guard: Guard) -> Result<Lookup> {
        match self.class().lookup_property(name, scope) {
            Lookup::Declared(property) if property.flags.contains(Flags::STATIC) => {
                if fetch == Fetch::Loud && self.magic(name, guard).is_none() {
                    diagnose!(NOTICE, "Accessing static property {}::${name} as non static", self.class().name)?;
                }
                Ok(Lookup::Dynamic)
            }
            Lookup::Dynamic
                if name.first() == Some(&0) && fetch == Fetch::Loud && self.magic(name, guard).is_none() =>
            {
                Err(throw!(Error, "Cannot access property starting with \"\\0\""))
            }
            lookup => Ok(lookup),
        }
    }

    fn hidden(&self, property: &Property) -> Throw {
        throw!(
            Error,
            "Cannot access {} property {}::${}",
            property.flags.visibility(),
            self.class().name,
            property.name
        )
    }

    fn dynamic(&self, name: &Str) -> Option<Value> {
        self.extra()?.properties.with(|properties| properties.as_array()?.get(Key::Str(name)).cloned())
    }

    fn is_guarded(&self, name: &Str, guard: Guard) -> bool {
        self.extra().is_some_and(|extra| extra.guards.borrow().iter().any(|held| held.1 == guard && held.0 == *name))
    }

    fn lift_guard(&self, name: &Str, guard: Guard) {
        self.extra().inspect(|extra| extra.guards.borrow_mut().retain(|held| held.1 != guard || held.0 != *name));
    }

    /// The magic method for `guard`, unless it is missing or is running for this name.
    fn magic(&self, name: &Str, guard: Guard) -> Option<&'static Method> {
        let magic = &self.class().magic;
        let method = [magic.get, magic.set, magic.isset, magic.unset, None][guard as usize];
        method.filter(|_| !self.is_guarded(name, guard))
    }

    /// Calls the magic method for `guard` if it can run. The result may be a reference.
    fn call_magic(&self, name: &Str, guard: Guard, value: Option<&Value>) -> Option<Result<Value>> {
        let callee = Callee::bound(self.magic(name, guard)?, self);
        self.ensure_extra().guards.borrow_mut().push((name.clone(), guard));
        let mut arguments = [name.into(), value.cloned().unwrap_or_default()];
        let result = callee.call_for_reference(Here, &mut arguments[..1 + usize::from(value.is_some())]);
        self.lift_guard(name, guard);
        Some(result)
    }

    /// The hook, unless the running code is one of this property's own hooks, which use the stored value.
    fn hook(&self, property: &Property, hook: Option<&'static Method>) -> Option<&'static Method> {
        hook.filter(|_| !self.is_in_hook(property))
    }

    fn is_in_hook(&self, property: &Property) -> bool {
        let running = frame::with_top(|frame| {
            let name = frame.decl().name;
            let is_own = name.strip_prefix(b"$")?.strip_prefix(&**property.name)?.starts_with(b"::");
            Some(is_own && frame.this().is_some_and(|this| this == *self || this.behind_proxies() == *self))
        });
        running == Some(true)
    }

    /// `$this->name`.
    pub fn get(&self, name: &Str, scope: Option<Class>) -> Result<Value> {
        self.fetch(name, scope, Fetch::Loud).map(Value::dereferenced)
    }

    /// The property's value, which may be a reference.
    pub(crate) fn fetch(&self, name: &Str, scope: Option<Class>, fetch: Fetch) -> Result<Value> {
        let lookup = self.lookup(name, scope, fetch, Guard::Get)?;
        if let Some(outcome) = self.intercept(lookup, name, Access::Get(fetch)) {
            return outcome;
        }
        let mut may_be_magic = true;
        match lookup {
            Lookup::Declared(property) => {
                if let Some(hook) = self.hook(property, property.get) {
                    return Callee::bound(hook, self).call_for_reference(Here, &mut []);
                }
                let slot = property
                    .slot
                    .ok_or_else(|| throw!(Error, "Property {}::${name} is write-only", self.class().name))?;
                let value = self.slots()[slot].raw();
                if !value.is_undef() {
                    return Ok(value);
                }
                may_be_magic = !value.is_pristine() && !self.is_lazy_slot(slot);
            }
            Lookup::Dynamic => {
                if let Some(value) = self.dynamic(name) {
                    return Ok(value);
                }
            }
            Lookup::Hidden(_) => {}
        }
        if may_be_magic {
            if fetch == Fetch::Quiet
                && let Some(is_set) = self.call_magic(name, Guard::Isset, None)
                && !is_set?.is_truthy()
            {
                return Ok(Value::NULL);
            }
            match (self.call_magic(name, Guard::Get, None), lookup) {
                (Some(value), Lookup::Declared(property)) if property.decl.ty.is_declared() => {
                    return property.coerce_magic(value?);
                }
                (Some(value), _) => return value,
                (None, _) => {}
            }
        }
        match lookup {
            _ if self.defers(lookup) => self.forward(name, |real| real.fetch(name, scope, fetch)),
            _ if fetch == Fetch::Quiet => Ok(Value::NULL),
            Lookup::Hidden(property) => Err(self.hidden(property)),
            Lookup::Declared(property) if property.decl.ty.is_declared() => Err(property.uninitialised()),
            _ => self.warn_undefined(name).map(|()| Value::NULL),
        }
    }

    /// Whether an access that found no value must initialise a lazy object and try again.
    fn defers(&self, lookup: Lookup) -> bool {
        match lookup {
            Lookup::Declared(property) => property.slot.is_some_and(|slot| self.is_lazy_slot(slot)),
            Lookup::Dynamic => self.is_lazy(),
            Lookup::Hidden(_) => false,
        }
    }

    #[inline]
    fn intercept(&self, lookup: Lookup, name: &Str, access: Access<'_>) -> Option<Result<Value>> {
        let native =
            self.any_native().filter(|_| !matches!(lookup, Lookup::Declared(property) if self.has_value(property)))?;
        native.has_virtual_property(self, name).then(|| native.access_property(self, name, access))
    }

    fn warn_undefined(&self, name: &Str) -> Result<()> {
        diagnose!(WARNING, "Undefined property: {}::${name}", self.class().name)
    }

    /// `isset($this->name)` or `!empty($this->name)`.
    pub fn probe(&self, name: &Str, scope: Option<Class>, probe: Probe) -> Result<bool> {
        let lookup = self.lookup(name, scope, Fetch::Quiet, Guard::Isset)?;
        if let Some(outcome) = self.intercept(lookup, name, Access::Probe(probe)) {
            return Ok(outcome?.is_truthy());
        }
        let stored = match lookup {
            Lookup::Declared(property) => match property.slot.filter(|_| self.hook(property, property.get).is_none()) {
                Some(slot) => Some(self.slots()[slot].raw()).filter(|value| !value.is_undef() || value.is_pristine()),
                None => Some(self.fetch(name, scope, Fetch::Quiet)?),
            },
            Lookup::Dynamic => self.dynamic(name),
            Lookup::Hidden(_) => None,
        };
        if let Some(value) = stored {
            return probe.passes(&value.get());
        }
        if self.defers(lookup) && (matches!(lookup, Lookup::Declared(_)) || self.magic(name, Guard::Isset).is_none()) {
            return self.forward(name, |real| real.probe(name, scope, probe));
        }
        let is_set = self.call_magic(name, Guard::Isset, None).transpose()?.is_some_and(|answer| answer.is_truthy());
        Ok(is_set
            && (probe == Probe::NotNull
                || self.call_magic(name, Guard::Get, None).transpose()?.is_some_and(|value| value.is_truthy())))
    }
}

//! Changing properties.

use super::{Fetch, Guard, Intent, Lookup};
use crate::class::describe_scope;
use crate::{
    Array, Class, ClassKind, Flags, Key, Object, Property, Ref, Result, Str, Tag, Throw, Value, diagnose, frame, throw,
};

/// Where a property that is about to change lives.
pub(crate) enum Home {
    Declared(&'static Property, usize),
    Dynamic,
    /// Only reading and then writing it by name will do.
    Overloaded,
}

impl Property {
    /// Checks `private(set)` and `protected(set)`. `verb` says what was tried.
    pub(crate) fn check_settable(&self, scope: Option<Class>, verb: &str) -> Result<()> {
        if self.is_settable_from(scope) {
            return Ok(());
        }
        let visibility = self.set_visibility().visibility();
        let readonly = if self.flags.contains(Flags::READONLY) && visibility == "protected" { " readonly" } else { "" };
        Err(throw!(Error, "Cannot {verb} {visibility}(set){readonly} property {self} from {}", describe_scope(scope)))
    }

    fn refuse_change(&self, verb: &str) -> Throw {
        throw!(Error, "Cannot {verb} readonly property {self}")
    }
}

/// Runs `action`, during which each of the clone's readonly properties may be written once more.
pub(crate) fn while_cloning<T>(clone: &Object, action: impl FnOnce() -> T) -> T {
    let class = clone.class();
    let readonly = || class.slots.iter().filter(|property| property.flags.contains(Flags::READONLY));
    readonly()
        .for_each(|property| clone.ensure_extra().guards.borrow_mut().push((property.name.to_str(), Guard::Cloning)));
    let result = action();
    readonly().for_each(|property| clone.lift_guard(&property.name, Guard::Cloning));
    result
}

impl Object {
    /// Checks that `scope` may overwrite or unset a stored property.
    fn check_change(&self, property: &Property, slot: usize, scope: Option<Class>, verb: &str) -> Result<()> {
        let is_frozen = property.flags.contains(Flags::READONLY) && !self.slots()[slot].is_undef();
        if is_frozen && !self.is_guarded(&property.name, Guard::Cloning) {
            return Err(property.refuse_change(verb));
        }
        property.check_settable(scope, verb)
    }

    /// `$this->name = $value`. It gives the value as it was stored.
    pub fn set(&self, name: &Str, value: Value, scope: Option<Class>) -> Result<Value> {
        let lookup = self.lookup(name, scope, Fetch::Loud, Guard::Set)?;
        if let Some(outcome) = self.intercept(lookup, name, crate::Access::Set(&value)) {
            return outcome.map(|_| value);
        }
        let may_be_magic = match lookup {
            Lookup::Declared(property) => {
                if let Some(hook) = self.hook(property, property.set) {
                    property.check_settable(scope, "modify")?;
                    return hook.call(self, &mut [value.clone()]).map(|_| value);
                }
                let slot = property
                    .slot
                    .ok_or_else(|| throw!(Error, "Property {}::${name} is read-only", self.class().name))?;
                self.slots()[slot].with(|stored| stored.is_undef() && !stored.is_pristine()) && !self.is_lazy_slot(slot)
            }
            Lookup::Dynamic => self.dynamic(name).is_none(),
            Lookup::Hidden(_) => true,
        };
        if may_be_magic && let Some(outcome) = self.call_magic(name, Guard::Set, Some(&value)) {
            return outcome.map(|_| value);
        }
        match lookup {
            Lookup::Hidden(property) => Err(self.hidden(property)),
            _ if self.defers(lookup) => self.forward(name, |real| real.set(name, value, scope)),
            Lookup::Declared(property @ &Property { slot: Some(slot), .. }) => {
                self.set_stored(property, slot, value, scope)
            }
            _ => match self.dynamic(name).and_then(Value::into_reference) {
                Some(reference) => reference.set(value),
                None => {
                    if may_be_magic {
                        self.check_dynamic(name)?;
                    }
                    self.set_dynamic(name, value.clone());
                    Ok(value)
                }
            },
        }
    }

    /// Writes a declared property, past its hooks and `__set`.
    pub fn set_stored(&self, property: &Property, slot: usize, value: Value, scope: Option<Class>) -> Result<Value> {
        self.check_change(property, slot, scope, "modify")?;
        let value = property.coerce(value, frame::typing())?;
        self.lift_guard(&property.name, Guard::Cloning);
        self.slots()[slot].assign(value)
    }

    /// Stores a dynamic property with no checks.
    pub fn set_dynamic(&self, name: &Str, value: Value) {
        self.ensure_extra().properties.with(|properties| {
            if properties.is_undef() {
                *properties = Array::new().into();
            }
            properties.as_array_mut().map(|properties| properties.insert(Key::Str(name), value))
        });
    }

    /// Checks that a dynamic property may be created.
    pub fn check_dynamic(&self, name: &Str) -> Result<()> {
        let class = self.class();
        if class.decl.flags.intersects(Flags::READONLY | Flags::SEALED) || class.kind() == ClassKind::Enum {
            return Err(throw!(Error, "Cannot create dynamic property {}::${name}", class.name));
        }
        if class.lineage().any(|class| class.decl.annotations.attribute("AllowDynamicProperties").is_some()) {
            return Ok(());
        }
        diagnose!(DEPRECATED, "Creation of dynamic property {}::${name} is deprecated", class.name)
    }

    /// `unset($this->name)`.
    pub fn unset(&self, name: &Str, scope: Option<Class>) -> Result<()> {
        let lookup = self.lookup(name, scope, Fetch::Loud, Guard::Unset)?;
        if let Some(outcome) = self.intercept(lookup, name, crate::Access::Unset) {
            return outcome.map(drop);
        }
        match lookup {
            Lookup::Declared(property) => {
                let slot = (property.slot.filter(|_| !property.is_hooked()))
                    .ok_or_else(|| throw!(Error, "Cannot unset hooked property {}::${name}", self.class().name))?;
                if self.is_lazy_slot(slot) {
                    return self.forward(name, |real| real.unset(name, scope));
                } else if self.slots()[slot].with(|stored| !stored.is_undef() || stored.is_pristine()) {
                    self.check_change(property, slot, scope, "unset")?;
                    property.release(self.slots()[slot].replace(Value::UNSET));
                    return Ok(());
                }
            }
            Lookup::Dynamic if self.dynamic(name).is_some() => {
                self.ensure_extra().properties.with(|properties| properties.as_array_mut()?.remove(Key::Str(name)));
                return Ok(());
            }
            Lookup::Dynamic | Lookup::Hidden(_) => {}
        }
        match (self.call_magic(name, Guard::Unset, None), lookup) {
            (Some(outcome), _) => outcome.map(drop),
            (None, Lookup::Hidden(property)) => Err(self.hidden(property)),
            (None, Lookup::Declared(property)) => property.check_settable(scope, "unset"),
            (None, _) if self.is_lazy() => self.forward(name, |real| real.unset(name, scope)),
            (None, _) => Ok(()),
        }
    }

    /// The object whose property is about to change in place: this one, or what it lazily stands for.
    pub(crate) fn holder(self, name: &Str, scope: Option<Class>) -> Result<Self> {
        if !self.is_lazy() {
            return Ok(self);
        }
        let lookup = self.class().lookup_property(name, scope);
        let is_overloaded = match lookup {
            Lookup::Declared(property) => property.is_hooked() && !self.is_in_hook(property),
            Lookup::Dynamic | Lookup::Hidden(_) => self.magic(name, Guard::Get).is_some(),
        };
        if self.defers(lookup) && !is_overloaded { self.realised() } else { Ok(self) }
    }

    /// Finds, or makes, the storage of a property that is about to change in place.
    pub(crate) fn home(&self, name: &Str, scope: Option<Class>, intent: Intent) -> Result<Home> {
        let has_getter = self.magic(name, Guard::Get).is_some();
        if self.any_native().is_some_and(|native| native.has_virtual_property(self, name))
            && !self.class().properties.contains_key(name)
        {
            return Ok(Home::Overloaded);
        }
        match self.lookup(name, scope, Fetch::Loud, Guard::Get)? {
            Lookup::Hidden(_) if has_getter => Ok(Home::Overloaded),
            Lookup::Hidden(property) => Err(self.hidden(property)),
            Lookup::Declared(property) => {
                let is_plain = !property.flags.contains(Flags::READONLY)
                    && property.is_settable_from(scope)
                    && (!property.is_hooked() || self.is_in_hook(property));
                let Some(slot) = property.slot.filter(|_| is_plain) else { return Ok(Home::Overloaded) };
                let stored = self.slots()[slot].with(|stored| stored.is_undef().then(|| stored.is_pristine()));
                match (stored, property.decl.ty.is_declared(), intent) {
                    (Some(false), ..) if has_getter => return Ok(Home::Overloaded),
                    (Some(_), true, Intent::Update) => return Err(property.uninitialised()),
                    (Some(_), true, Intent::Reference) => property.check_nullable_for_reference()?,
                    (Some(_), false, Intent::Update) => self.warn_undefined(name)?,
                    _ => {}
                }
                Ok(Home::Declared(property, slot))
            }
            Lookup::Dynamic if self.dynamic(name).is_some() => Ok(Home::Dynamic),
            Lookup::Dynamic if has_getter => Ok(Home::Overloaded),
            Lookup::Dynamic => {
                self.check_dynamic(name)?;
                self.set_dynamic(name, Value::NULL);
                if intent == Intent::Update {
                    self.warn_undefined(name)?;
                }
                Ok(Home::Dynamic)
            }
        }
    }

    /// Reads an overloaded property for a change within it, which only an object or a reference passes on.
    pub(crate) fn fetch_for_change(&self, name: &Str, scope: Option<Class>, intent: Intent) -> Result<Value> {
        let class = self.class().name;
        let declared = match self.class().lookup_property(name, scope) {
            Lookup::Declared(property) => Some(property),
            Lookup::Dynamic | Lookup::Hidden(_) => None,
        };
        if let Some(property @ &Property { slot: Some(slot), .. }) = declared.filter(|property| !property.is_hooked()) {
            let stored = self.slots()[slot].raw();
            if stored.tag() == Tag::Object || stored.is_pristine() && intent == Intent::Unset {
                return Ok(stored.get());
            } else if !stored.is_undef() || stored.is_pristine() || self.magic(name, Guard::Get).is_none() {
                if stored.is_undef() && intent == Intent::Update {
                    return Err(property.uninitialised());
                } else if property.flags.contains(Flags::READONLY) {
                    return Err(property.refuse_change("indirectly modify"));
                }
                property.check_settable(scope, "indirectly modify")?;
            }
        }
        let intercepted = self.intercept(self.class().lookup_property(name, scope), name, crate::Access::Change);
        let value = intercepted.unwrap_or_else(|| self.fetch(name, scope, Fetch::Loud))?;
        match value.tag() {
            Tag::Object | Tag::Ref => {}
            _ if declared.is_some_and(Property::is_hooked) => {
                return Err(throw!(Error, "Indirect modification of {class}::${name} is not allowed"));
            }
            _ => diagnose!(NOTICE, "Indirect modification of overloaded property {class}::${name} has no effect")?,
        }
        Ok(value)
    }

    /// `$this->name = &$reference`.
    pub fn bind(&self, name: &Str, reference: Ref, scope: Option<Class>) -> Result<()> {
        let holder = self.clone().holder(name, scope)?;
        match holder.home(name, scope, Intent::Assign)? {
            Home::Declared(property, slot) => property.bind(&holder.slots()[slot], reference),
            Home::Dynamic => {
                holder.set_dynamic(name, reference.into());
                Ok(())
            }
            Home::Overloaded => {
                if !holder.class().properties.get(name).is_some_and(|property| {
                    property.is_hooked() && !property.get.is_some_and(|get| get.flags.contains(Flags::BY_REFERENCE))
                }) {
                    holder.fetch_for_change(name, scope, Intent::Reference)?;
                }
                Err(throw!(Error, "Cannot assign by reference to overloaded object"))
            }
        }
    }
}

//! The state of an `ArrayObject` or an `ArrayIterator`, and how syntax works on it.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;

use php2rs::iterate::Source;
use php2rs::{
    Access, Array, Class, ClassKind, Key, Literal, Native, Object, Probe, Ref, Result, Str, Tracer, Value, View,
    complain, diagnose, literal, ops, throw,
};

use super::classes::{ArrayIterator, ArrayObject};
use super::storage::Elements;
use crate::exceptions::InvalidArgumentException;
use crate::support::{call_function, overridden, overrides_iteration, send};

pub(super) enum Storage {
    Array(Array),
    /// An object's properties, or the elements of another `ArrayObject`.
    Object(Object),
    OwnProperties,
    /// The array of an `ArrayIterator` and its clones.
    Shared(Ref),
}

impl Default for Storage {
    fn default() -> Self {
        Self::Array(Array::new())
    }
}

#[derive(Default)]
pub(super) struct State {
    pub(super) storage: RefCell<Storage>,
    pub(super) flags: Cell<i64>,
    pub(super) iterator_class: Cell<Option<Class>>,
    is_sorting: Cell<bool>,
    position: Cell<usize>,
    /// The key at `position`, which finds the place again after a growing array has closed its holes.
    anchor: RefCell<Value>,
}

/// An object of either class.
#[derive(Clone, Copy)]
pub(super) struct This<'a> {
    pub(super) object: &'a Object,
    pub(super) state: &'a State,
}

impl<'a> This<'a> {
    #[inline]
    pub(super) fn of(object: &'a Object) -> Self {
        Self { object, state: object.native().expect("only these classes have these methods") }
    }

    pub(super) fn family(self) -> &'static str {
        if self.object.class().is::<ArrayIterator>() { "ArrayIterator" } else { "ArrayObject" }
    }

    /// Lends the object at the end of a chain of wrappers.
    #[inline]
    fn with_owner<R>(self, action: impl FnOnce(This<'_>) -> R) -> R {
        let Some(mut owner) = self.wrapped() else { return action(self) };
        while let Some(next) = This::of(&owner).wrapped() {
            owner = next;
        }
        action(This::of(&owner))
    }

    #[inline]
    fn wrapped(self) -> Option<Object> {
        match &*self.state.storage.borrow() {
            Storage::Object(other) if other.native::<State>().is_some() => Some(other.clone()),
            _ => None,
        }
    }

    /// Lends the elements. An action on an array must not run PHP code.
    #[inline]
    pub(super) fn elements<R>(self, action: impl FnOnce(&mut Elements<'_>) -> R) -> R {
        self.with_owner(|owner| {
            let object = match &mut *owner.state.storage.borrow_mut() {
                Storage::Array(array) => return action(&mut Elements::Array(array)),
                Storage::Shared(shared) => {
                    return shared
                        .edit(|value| action(&mut Elements::Array(value.as_array_mut().unwrap_or(&mut Array::new()))));
                }
                Storage::Object(object) => object.clone(),
                Storage::OwnProperties => owner.object.clone(),
            };
            action(&mut Elements::Properties(&object))
        })
    }

    #[inline]
    pub(super) fn check_not_sorting(self) -> Result<()> {
        if self.state.is_sorting.get() {
            Err(throw!(Error, "Modification of ArrayObject during sorting is prohibited"))
        } else {
            Ok(())
        }
    }

    /// Takes an array or an object as the storage.
    pub(super) fn wrap(self, source: &Value, inherits_flags: bool) -> Result<()> {
        let storage = match source.view() {
            View::Array(array) => Storage::Array(array.clone()),
            View::Object(object) => {
                let family = self.family();
                complain!(
                    DEPRECATED,
                    "Using an object as a backing array for {family} is deprecated, as it allows violating class constraints and invariants"
                )?;
                if object.class().kind() == ClassKind::Enum {
                    return Err(throw!(
                        InvalidArgumentException,
                        "Enums are not compatible with {}",
                        self.object.class().name
                    ));
                }
                let other = object.native::<State>();
                self.state
                    .flags
                    .update(|flags| flags | other.filter(|_| inherits_flags).map_or(0, |other| other.flags.get()));
                let mut chain = std::iter::successors(other.map(|_| object.clone()), |link| This::of(link).wrapped());
                match object == self.object {
                    true => Storage::OwnProperties,
                    // A ring of wrappers would have no elements at all.
                    false if chain.any(|link| link == *self.object) => {
                        Storage::Array(This::of(object).elements(|elements| elements.to_array()))
                    }
                    false => Storage::Object(object.clone()),
                }
            }
            _ => return Err(php2rs::type_error!(1, "must be of type array, {} given", source.given_name())),
        };
        self.state.storage.replace(storage);
        self.rewind();
        Ok(())
    }

    pub(super) fn stored(self) -> Value {
        match &*self.state.storage.borrow() {
            Storage::Array(array) => array.into(),
            Storage::Object(object) => object.into(),
            Storage::OwnProperties => Value::NULL,
            Storage::Shared(shared) => shared.get(),
        }
    }

    #[inline]
    fn key(self, key: &Value, misuse: &str) -> Result<Value> {
        if let Some(key) = Key::plain(key) {
            return Ok(key.into());
        }
        key.to_key()?.ok_or_else(|| {
            let message = misuse.replace("{type}", &key.type_name().to_string()).replace("{class}", "ArrayObject");
            throw!(TypeError, "{message}")
        })
    }

    pub(super) fn lookup(self, key: &Value) -> Result<Option<Value>> {
        let key = self.key(key, "Cannot access offset of type {type} in isset or empty")?;
        Ok(self.elements(|elements| elements.get(Key::exact(&key))))
    }

    pub(super) fn get(self, key: &Value) -> Result<Value> {
        let key = self.key(key, ACCESS)?;
        let key = Key::exact(&key);
        self.elements(|elements| elements.get(key))
            .map_or_else(|| diagnose!(WARNING, "Undefined array key {key}").map(Value::from), Ok)
    }

    pub(super) fn set(self, key: &Value, value: &Value) -> Result<()> {
        self.check_not_sorting()?;
        let key = if key.is_null() { self.next_key() } else { self.key(key, ACCESS)? };
        // An insertion may close holes, so a finished iterator finds its place by the new key.
        let is_past_end = self.state.anchor.borrow().is_null() && self.state.position.get() > 0;
        if is_past_end
            && self
                .elements(|elements| {
                    elements.seek(self.state.position.get()).or(elements.get(Key::exact(&key)).map(|_| 0))
                })
                .is_none()
        {
            self.state.anchor.replace(key.clone());
        }
        self.elements(|elements| elements.insert(Key::exact(&key), value.clone()))
    }

    fn next_key(self) -> Value {
        self.elements(|elements| elements.to_array().next_index()).into()
    }

    pub(super) fn unset(self, key: &Value) -> Result<()> {
        self.check_not_sorting()?;
        let key = self.key(key, "Cannot unset offset of type {type} on {class}")?;
        self.elements(|elements| elements.remove(Key::exact(&key)))
    }

    pub(super) fn sort(self, function: Literal, argument: Option<Value>) -> Result<bool> {
        let array = Ref::new(self.elements(|elements| elements.to_array()).into());
        let was_sorting = self.state.is_sorting.replace(true);
        let outcome =
            call_function(function, &mut std::iter::once((&array).into()).chain(argument).collect::<Vec<_>>());
        self.state.is_sorting.set(was_sorting);
        let sorted = outcome.and_then(|_| array.get().to_array())?;
        self.state.anchor.take();
        self.elements(|elements| elements.reorder(sorted)).map(|()| true)
    }

    pub(super) fn rewind(self) {
        self.state.position.set(0);
        self.state.anchor.take();
    }

    /// The current key and value, after moving on by `steps`, which is 0 or 1.
    #[inline]
    pub(super) fn entry_after(self, steps: usize) -> Option<(Value, Value)> {
        let State { position, anchor, .. } = self.state;
        self.elements(|elements| {
            let mut anchor = anchor.borrow_mut();
            if let Elements::Array(array) = elements {
                if let Some(key) = Key::plain(&anchor)
                    && array.entry_at(position.get()).is_none_or(|(found, _)| found != key)
                {
                    position.update(|position| array.position(key).unwrap_or(position));
                }
                position.update(|position| position.min(array.end()));
            }
            let start = elements.seek(position.get())? + steps;
            position.set(elements.seek(start).unwrap_or(start));
            let entry = elements.entry_at(position.get());
            *anchor = entry.as_ref().map(|(key, _)| key).into();
            entry
        })
    }

    fn probe(self, key: &Value, probe: Probe) -> Result<bool> {
        let class = self.object.class();
        let (exists, get) = (overridden(class, literal!("offsetexists")), overridden(class, literal!("offsetget")));
        if let Some(exists) = exists
            && !exists.call(self.object, &mut [key.clone()])?.is_truthy()
        {
            return Ok(false);
        } else if exists.is_some() && probe == Probe::NotNull {
            return Ok(true);
        }
        let value = match (get, if exists.is_some() && get.is_some() { Some(Value::NULL) } else { self.lookup(key)? }) {
            (Some(get), Some(_)) if probe == Probe::Truthy => get.call(self.object, &mut [key.clone()])?,
            (_, value) => value.unwrap_or_default(),
        };
        Ok(if probe == Probe::NotNull { !value.is_null() } else { value.is_truthy() })
    }
}

/// The array that a walk of `object` would go through, if that would run no PHP code and move no position.
pub(crate) fn walked_array(object: &Object) -> Option<Array> {
    let (state, class) = (object.native::<State>()?, object.class());
    let is_plain = class.is::<ArrayObject>()
        && overridden(class, literal!("getiterator")).is_none()
        && state.iterator_class.get().is_none_or(|class| class.is_builtin());
    match &*state.storage.borrow() {
        Storage::Array(array) if is_plain => Some(array.clone()),
        _ => None,
    }
}

const ACCESS: &str = "Cannot access offset of type {type} on {class}";

impl Native for State {
    fn trace(&self, tracer: &mut Tracer) {
        match &*self.storage.borrow() {
            Storage::Array(array) => tracer.visit(array.into()),
            Storage::Object(object) => tracer.visit(object.into()),
            Storage::OwnProperties => {}
            Storage::Shared(shared) => tracer.visit(shared.into()),
        }
    }

    fn clear(&self) {
        self.storage.take();
    }

    fn copy_to(&self, clone: &Object) -> Option<Result<()>> {
        let copy = This::of(clone);
        copy.state.flags.set(self.flags.get());
        copy.state.iterator_class.set(self.iterator_class.get());
        let mut storage = self.storage.borrow_mut();
        if let Storage::Array(array) = &mut *storage
            && clone.class().is::<ArrayIterator>()
        {
            *storage = Storage::Shared(Ref::new(std::mem::take(array).into()));
        }
        drop(storage);
        copy.state.storage.replace(match &*self.storage.borrow() {
            Storage::Array(array) => Storage::Array(array.clone()),
            Storage::Shared(shared) => Storage::Shared(shared.clone()),
            Storage::Object(object) => Storage::Object(object.clone()),
            Storage::OwnProperties => Storage::OwnProperties,
        });
        if clone.class().is::<ArrayObject>() && copy.stored().as_object().is_some() {
            copy.state.storage.replace(Storage::Array(copy.elements(|elements| elements.to_array())));
        }
        Some(Ok(()))
    }

    fn to_array(&self, this: &Object) -> Option<Array> {
        (self.flags.get() & ArrayObject::STD_PROP_LIST == 0)
            .then(|| This::of(this).elements(|elements| elements.to_array()))
    }

    fn element_for_change(&self, this: &Object, key: &Value) -> Option<Result<Ref>> {
        let this = Some(This::of(this)).filter(|_| overridden(this.class(), literal!("offsetget")).is_none())?;
        let key = this
            .check_not_sorting()
            .and_then(|()| if key.is_null() { Ok(this.next_key()) } else { this.key(key, ACCESS) });
        Some(key.and_then(|key| this.elements(|elements| elements.reference(Key::exact(&key)))))
    }

    fn probe_element(&self, this: &Object, key: &Value, probe: Probe) -> Option<Result<bool>> {
        Some(This::of(this).probe(key, probe))
    }

    fn has_virtual_property(&self, this: &Object, name: &Str) -> bool {
        self.flags.get() & ArrayObject::ARRAY_AS_PROPS != 0
            && this.dynamic_properties().is_none_or(|own| own.get(Key::Str(name)).is_none())
    }

    fn access_property(&self, this: &Object, name: &Str, access: Access<'_>) -> Result<Value> {
        let key = Value::from(name);
        match access {
            Access::Get(php2rs::Fetch::Quiet) => This::of(this)
                .probe(&key, Probe::NotNull)
                .and_then(|exists| if exists { send!(this, "offsetget", key) } else { Ok(Value::NULL) }),
            Access::Get(_) => send!(this, "offsetget", key),
            Access::Change => self
                .element_for_change(this, &key)
                .map_or_else(|| send!(this, "offsetget", name), |element| element.map(Value::from)),
            Access::Set(value) => send!(this, "offsetset", key, value),
            Access::Probe(probe) => This::of(this).probe(&key, probe).map(Value::from),
            Access::Unset => send!(this, "offsetunset", key),
        }
    }

    fn iterate(&self, this: &Object, by_reference: bool) -> Option<Result<Box<dyn Source>>> {
        let class = this.class();
        let is_direct = class.is::<ArrayIterator>()
            && (!overrides_iteration(class) || by_reference && overridden(class, literal!("current")).is_none());
        is_direct.then(|| Ok(Box::new(Walk { iterator: this.clone(), by_reference, has_started: false }) as _))
    }

    fn compare(&self, this: &Object, other: &Object) -> Option<Result<Option<Ordering>>> {
        other.native::<Self>()?;
        let elements = |object| Value::from(This::of(object).elements(|elements| elements.to_array()));
        match ops::compare(&elements(this), &elements(other)) {
            Ok(Ordering::Equal) => None,
            order => Some(order.map(Some)),
        }
    }
}

struct Walk {
    iterator: Object,
    by_reference: bool,
    has_started: bool,
}

impl Source for Walk {
    fn next(&mut self) -> Result<Option<Value>> {
        let this = This::of(&self.iterator);
        if !self.has_started {
            this.rewind();
        }
        match this.entry_after(std::mem::replace(&mut self.has_started, true).into()) {
            Some((key, _)) if self.by_reference => {
                Ok(Some(this.elements(|elements| elements.reference(Key::exact(&key)))?.into()))
            }
            entry => Ok(entry.map(|(_, value)| value)),
        }
    }

    fn key(&mut self) -> Result<Value> {
        Ok(This::of(&self.iterator).state.anchor.borrow().clone())
    }
}

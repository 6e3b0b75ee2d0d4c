//! Typed properties, and the references that they constrain.

use crate::{Here, Property, Ref, Result, Slot, Tag, Throw, Typing, Value, frame, ops, throw};

impl Property {
    /// `value` as this property's type.
    pub fn coerce(&self, value: Value, typing: Typing) -> Result<Value> {
        if self.decl.ty.mask.has(value.tag()) {
            return Ok(value);
        }
        self.try_coerce(&value, typing)?.ok_or_else(|| self.refuse_value(&value, ""))
    }

    fn try_coerce(&self, value: &Value, typing: Typing) -> Result<Option<Value>> {
        self.decl.ty.coerce(value, typing, self.class().into())
    }

    fn refuse_value(&self, value: &Value, holder: &str) -> Throw {
        throw!(TypeError, "Cannot assign {} to {holder}property {self} of type {}", value.given_name(), self.decl.ty)
    }

    /// Checks what `__get` gave for this property after it was unset.
    pub(super) fn coerce_magic(&self, value: Value) -> Result<Value> {
        let plain = value.get();
        match self.try_coerce(&plain, frame::typing())? {
            Some(coerced) => match value.as_reference() {
                Some(reference) => reference.set(coerced).map(|_| value.clone()),
                None => Ok(coerced),
            },
            None => Err(throw!(
                TypeError,
                "Value of type {} returned from {}::__get() must be compatible with unset property {self} of type {}",
                plain.type_name(),
                self.class().name,
                self.decl.ty
            )),
        }
    }

    pub(crate) fn uninitialised(&self) -> Throw {
        throw!(Error, "Typed property {self} must not be accessed before initialization")
    }

    pub(crate) fn check_nullable_for_reference(&self) -> Result<()> {
        if self.decl.ty.mask.has(Tag::Null) {
            return Ok(());
        }
        Err(throw!(Error, "Cannot access uninitialized non-nullable property {self} by reference"))
    }

    /// Makes `slot`, which holds this property, a reference that keeps its type.
    pub(crate) fn reference(&'static self, slot: &Slot) -> Ref {
        let is_new = slot.tag() != Tag::Ref;
        let reference = slot.reference();
        if is_new && self.decl.ty.is_declared() {
            reference.add_source(self);
        }
        reference
    }

    /// Like [`Property::reference`], for a builtin that walks an object whatever the scope.
    pub fn reference_in(&'static self, slot: &Slot) -> Result<Ref> {
        if self.flags.contains(crate::Flags::READONLY) {
            return Err(throw!(Error, "Cannot acquire reference to readonly property {self}"));
        }
        Ok(self.reference(slot))
    }

    /// Puts a value or a reference into `slot`, which holds this property, checking only its type.
    pub fn restore(&'static self, slot: &Slot, value: Value) -> Result<()> {
        let plain = self.coerce(value.get(), Typing::Strict)?;
        match value.into_reference() {
            Some(reference) => return self.bind(slot, reference),
            None => self.release(slot.replace(plain)),
        }
        Ok(())
    }

    /// Binds `slot`, which holds this property, to `reference`.
    pub(crate) fn bind(&'static self, slot: &Slot, reference: Ref) -> Result<()> {
        if self.decl.ty.is_declared() {
            let value = reference.get();
            let coerced = self.coerce(value.clone(), frame::typing())?;
            if let Some(holder) = reference.sources().first().filter(|_| coerced.tag() != value.tag()) {
                return Err(throw!(
                    TypeError,
                    "Reference with value of type {} held by property {holder} of type {} is not compatible with property {self} of type {}",
                    value.type_name(),
                    holder.decl.ty,
                    self.decl.ty
                ));
            }
            reference.slot().replace(coerced);
            reference.add_source(self);
        }
        self.release(slot.replace(reference.into()));
        Ok(())
    }
}

impl Ref {
    /// Assigns through the reference, and gives the value as it was stored.
    #[inline]
    pub fn set(&self, value: Value) -> Result<Value> {
        let value = if self.is_typed() { self.coerce(value.dereferenced())? } else { value.dereferenced() };
        self.slot().replace(value.clone());
        Ok(value)
    }

    /// How messages introduce the property that constrains this reference. A typed static property is always a
    /// reference here, but is one to PHP only once it is shared.
    pub(crate) fn holder(&self, article: &'static str) -> &'static str {
        let is_static_alone = matches!(self.sources()[..], [only] if only.flags.contains(crate::Flags::STATIC))
            && Value::from(self).holders() <= 3;
        if is_static_alone { "" } else { article }
    }

    #[cold]
    fn coerce(&self, value: Value) -> Result<Value> {
        let mut agreed: Option<(&Property, Value)> = None;
        for property in self.sources() {
            let coerced = (property.try_coerce(&value, frame::typing())?)
                .ok_or_else(|| property.refuse_value(&value, self.holder("reference held by ")))?;
            let (first, expected) = agreed.get_or_insert_with(|| (property, coerced.clone()));
            if !expected.is_same(&coerced) && !ops::identical(Here, &*expected, &coerced)? {
                return Err(throw!(
                    TypeError,
                    "Cannot assign {} to reference held by property {first} of type {} and property {property} of type {}, as this would result in an inconsistent type conversion",
                    value.given_name(),
                    first.decl.ty,
                    property.decl.ty
                ));
            }
        }
        Ok(agreed.map_or(value, |(_, coerced)| coerced))
    }
}

impl Slot {
    /// Assigns to the slot, or through its reference, and gives the value as it was stored.
    #[inline]
    pub fn assign(&self, value: Value) -> Result<Value> {
        match self.with(|stored| stored.as_reference().cloned()) {
            Some(reference) => reference.set(value),
            None => {
                self.replace(value.clone());
                Ok(value)
            }
        }
    }
}

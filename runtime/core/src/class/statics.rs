//! Static properties.

use super::{Asker, Property};
use crate::place::PropertySite;
use crate::property::Intent;
use crate::{At, Class, Flags, Ref, Result, Slot, Str, Value, at, frame, throw};

/// Says that a class's static properties have their values, and empties them when the request ends.
pub(super) struct Initialised(Class);

impl Drop for Initialised {
    fn drop(&mut self) {
        self.0.own_statics().for_each(|property| property.value.unset());
    }
}

impl Class {
    fn own_statics(self) -> impl Iterator<Item = &'static Property> {
        (self.0.properties.values().copied())
            .filter(move |property| property.flags.contains(Flags::STATIC) && property.class() == self)
    }

    pub(super) fn initialise_statics(self) -> Result<()> {
        if self.statics.peek(|_| ()).is_some() {
            return Ok(());
        }
        self.parent.map_or(Ok(()), Self::initialise_statics)?;
        let values = self.own_statics().map(Property::initial_value).collect::<Result<Vec<_>>>()?;
        // An initialiser may have reached the statics through an autoloader meanwhile.
        if self.statics.peek(|_| ()).is_none() {
            for (property, value) in self.own_statics().zip(values) {
                if property.decl.ty.is_declared() {
                    let reference = Ref::new(value);
                    reference.add_source(property);
                    property.value.bind(reference);
                } else {
                    property.value.replace(value);
                }
            }
            self.0.statics.set(Initialised(self));
        }
        Ok(())
    }

    fn find_static(self, name: &Str) -> Result<&'static Property> {
        let property = self.properties.get(name).copied();
        if let Some(hidden) =
            property.filter(|found| !found.flags.contains(Flags::PUBLIC) && !found.is_visible_from(frame::scope()))
        {
            return Err(throw!(Error, "Cannot access {} property {}::${name}", hidden.flags.visibility(), self.name));
        }
        (property.filter(|property| property.flags.contains(Flags::STATIC)))
            .ok_or_else(|| throw!(Error, "Access to undeclared static property {}::${name}", self.name))
    }

    /// The slot of `Class::$name`, for an operation with this `intent`. `None` reads.
    #[inline(always)]
    pub fn static_property(self, at: impl At, name: &Str, intent: Option<Intent>) -> Result<&'static Slot> {
        at!(at, self.locate_static(name, intent))
    }

    /// [`Class::static_property`] for a name in code. `scope` is given where it can vary.
    #[inline(always)]
    pub fn static_at(
        self,
        at: impl At,
        site: &'static PropertySite,
        scope: Option<Self>,
        intent: Option<Intent>,
    ) -> Result<&'static Slot> {
        match self.known_statics.glance(Asker::new(site, scope)).filter(|property| property.has_value()) {
            Some(property) => Ok(&property.value),
            None => at!(at, self.learn_static(site, scope, intent)),
        }
    }

    #[inline(never)]
    fn learn_static(
        self,
        site: &'static PropertySite,
        scope: Option<Self>,
        intent: Option<Intent>,
    ) -> Result<&'static Slot> {
        self.known_static(site, scope).map_or_else(|| self.locate_static(&site.name, intent), Ok)
    }

    #[inline(always)]
    fn known_static(self, site: &'static PropertySite, scope: Option<Self>) -> Option<&'static Slot> {
        let known = self.known_statics.search(Asker::new(site, scope), || {
            let property = *self.properties.get(&site.name)?;
            let is_plain = property.flags & (Flags::STATIC | Flags::SET_VISIBILITY) == Flags::STATIC;
            (is_plain && self.kind() != crate::ClassKind::Trait && property.is_visible_from(frame::scope()))
                .then_some(property)
        });
        known.filter(|property| property.has_value()).map(|property| &property.value)
    }

    fn warn_if_trait(self, name: &Str) -> Result<()> {
        if self.kind() != crate::ClassKind::Trait {
            return Ok(());
        }
        crate::diagnose!(
            DEPRECATED,
            "Accessing static trait property {}::${name} is deprecated, it should only be accessed on a class using the trait",
            self.name
        )
    }

    fn locate_static(self, name: &Str, intent: Option<Intent>) -> Result<&'static Slot> {
        let property = self.find_static(name)?;
        let slot = property.static_slot()?;
        self.warn_if_trait(name)?;
        if intent.is_some() && property.flags.intersects(Flags::SET_VISIBILITY) {
            let is_object = slot.get().as_object().is_some() && intent == Some(Intent::Descend);
            if !is_object {
                property.check_settable(
                    frame::scope(),
                    if intent == Some(Intent::Assign) { "modify" } else { "indirectly modify" },
                )?;
            }
        }
        match (slot.with(|value| value.as_reference().is_some_and(|reference| reference.slot().is_undef())), intent) {
            (true, None | Some(Intent::Update)) => {
                Err(throw!(Error, "Typed static property {property} must not be accessed before initialization"))
            }
            (true, Some(Intent::Reference)) => {
                property.check_nullable_for_reference()?;
                slot.reference().set(Value::NULL).map(|_| slot)
            }
            _ => Ok(slot),
        }
    }

    /// The value of `Class::$name` for `isset` and `??`, where what is missing or hidden is `null`.
    pub fn static_property_quietly(self, name: &Str) -> Result<Value> {
        match self.properties.get(name) {
            Some(property) if property.flags.contains(Flags::STATIC) && property.is_visible_from(frame::scope()) => {
                self.warn_if_trait(name)?;
                Ok(property.static_slot()?.get().get())
            }
            _ => Ok(Value::NULL),
        }
    }

    /// [`Class::static_property_quietly`] for a name in code.
    #[inline(never)]
    pub fn static_quietly_at(self, site: &'static PropertySite, scope: Option<Self>) -> Result<Value> {
        self.known_static(site, scope).map_or_else(|| self.static_property_quietly(&site.name), |slot| Ok(slot.get()))
    }

    /// `Class::$name = &$reference`.
    pub fn bind_static_property(self, name: &Str, reference: Ref) -> Result<()> {
        let slot = self.locate_static(name, Some(Intent::Assign))?;
        self.find_static(name)?.bind(slot, reference)
    }

    /// `unset(Class::$name)`, which is always an error.
    pub fn unset_static_property(self, name: &Str) -> Result<()> {
        Err(throw!(Error, "Attempt to unset static property {}::${name}", self.name))
    }
}

impl Property {
    #[inline(always)]
    fn has_value(&self) -> bool {
        self.value.with(|value| value.as_reference().map_or(!value.is_undef(), |typed| !typed.slot().is_undef()))
    }

    /// The slot of a static property, whatever its visibility.
    pub fn static_slot(&'static self) -> Result<&'static Slot> {
        self.class().initialise_statics()?;
        Ok(&self.value)
    }
}

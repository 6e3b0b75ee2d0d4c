//! Where an `ArrayObject`'s elements are: in an array, or in an object's properties.

use php2rs::{Array, Flags, Here, Key, Object, Property, Ref, Result, Slot, Value, place};

pub(super) enum Elements<'a> {
    Array(&'a mut Array),
    /// The positions run through the declared properties, and then the dynamic ones.
    Properties(&'a Object),
}

fn declared<'a>(object: &'a Object, key: Key<'_>) -> Option<(&'static Property, &'a Slot)> {
    let name = key.to_str();
    object.class().slots.iter().copied().zip(object.slots()).find(|(property, _)| property.mangled_name() == name)
}

impl Elements<'_> {
    pub(super) fn to_array(&self) -> Array {
        match self {
            Self::Array(array) => (*array).clone(),
            Self::Properties(object) => crate::support::members(object),
        }
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Array(array) => array.len(),
            Self::Properties(_) => std::iter::successors(self.seek(0), |position| self.seek(position + 1)).count(),
        }
    }

    #[inline]
    pub(super) fn get(&self, key: Key<'_>) -> Option<Value> {
        match self {
            Self::Array(array) => array.value(key),
            Self::Properties(object) => match declared(object, key) {
                Some((_, slot)) => (!slot.is_undef()).then(|| slot.get()),
                None => object.dynamic_properties()?.value(Key::Str(&key.to_str())),
            },
        }
    }

    #[inline]
    pub(super) fn insert(&mut self, key: Key<'_>, value: Value) -> Result<()> {
        match self {
            Self::Array(array) => array.insert(key, value),
            Self::Properties(object) => match declared(object, key) {
                Some((property, slot)) => property.restore(slot, value)?,
                None => object.set_dynamic(&key.to_str(), value),
            },
        }
        Ok(())
    }

    pub(super) fn remove(&mut self, key: Key<'_>) -> Result<()> {
        let exists = self.get(key).is_some();
        match self {
            Self::Array(array) => _ = array.remove(key),
            Self::Properties(object) if exists => match declared(object, key) {
                Some((property, _)) => object.unset(&property.name, Some(property.class()))?,
                None => object.unset(&key.to_str(), None)?,
            },
            Self::Properties(_) => {}
        }
        Ok(())
    }

    /// The element as a reference. A missing one is added.
    pub(super) fn reference(&mut self, key: Key<'_>) -> Result<Ref> {
        if self.get(key).is_none() {
            self.insert(key, Value::NULL)?;
        }
        match self {
            Self::Array(array) => Ok(array.entry(key).make_reference()),
            Self::Properties(object) => match declared(object, key) {
                Some((property, slot)) => property.reference_in(slot),
                None => place::reference(Here, *object, place::named(&key.to_str())),
            },
        }
    }

    /// Takes a sorted copy of the elements. Declared properties keep their places.
    pub(super) fn reorder(&mut self, sorted: Array) -> Result<()> {
        match self {
            Self::Array(array) => **array = sorted,
            Self::Properties(object) => {
                for (key, value) in sorted.entries().filter(|&(key, _)| declared(object, key).is_none()) {
                    object.unset(&key.to_str(), None)?;
                    object.set_dynamic(&key.to_str(), value.clone());
                }
            }
        }
        Ok(())
    }

    /// The key and the value at `position`, if a walk stops there. The value may be a reference.
    #[inline(always)]
    pub(super) fn entry_at(&self, position: usize) -> Option<(Value, Value)> {
        let pair = |(key, value): (Key<'_>, &Value)| (key.into(), value.copy_element());
        match self {
            Self::Array(array) => array.entry_at(position).map(pair),
            Self::Properties(object) => match object.class().slots.get(position).zip(object.slots().get(position)) {
                Some((property, slot)) => (property.flags.contains(Flags::PUBLIC) && !slot.is_undef())
                    .then(|| (property.name.into(), slot.get())),
                None => object.dynamic_properties()?.entry_at(position - object.slots().len()).map(pair),
            },
        }
    }

    #[inline(always)]
    pub(super) fn seek(&self, start: usize) -> Option<usize> {
        match self {
            Self::Array(array) => array.seek(start),
            Self::Properties(object) => {
                let end = object.slots().len() + object.dynamic_properties().map_or(0, |dynamic| dynamic.end());
                (start..end).find(|&position| self.entry_at(position).is_some())
            }
        }
    }
}

//! Walking an object: through `Iterator`, or over its properties.

use super::Source;
use crate::place;
use crate::{
    Callee, Class, Flags, Here, Literal, Object, Property, Result, Str, Value, check_stack, classes, frame, literal,
    throw,
};

pub fn source_of(object: &Object, by_reference: bool) -> Result<Box<dyn Source>> {
    let class = object.class();
    if let Some(source) = object.any_native().and_then(|native| native.iterate(object, by_reference)) {
        return source;
    } else if class.is::<classes::IteratorAggregate>() {
        check_stack(Here)?;
        let inner = call(object, literal!("getiterator"))?.into_object();
        let inner =
            inner.filter(|inner| inner.class().is::<classes::Traversable>() && inner != object).ok_or_else(|| {
                throw!(
                    Exception,
                    "Objects returned by {}::getIterator() must be traversable or implement interface Iterator",
                    class.name
                )
            })?;
        return source_of(&inner, by_reference);
    } else if !class.is::<classes::Iterator>() {
        let (scope, object) = (frame::scope(), object.realised()?);
        let declared = object.readable_properties(scope).into_iter();
        return Ok(Box::new(Properties { object, scope, by_reference, declared, position: 0, name: Str::default() }));
    } else if by_reference {
        return Err(throw!(Error, "An iterator cannot be used with foreach by reference"));
    }
    Ok(Box::new(Methods { iterator: object.clone(), has_started: false, _handle: super::reserve_handle() }))
}

fn call(object: &Object, key: Literal) -> Result<Value> {
    Callee::bound(object.class().methods[&key], object).call(Here, &mut [])
}

struct Methods {
    iterator: Object,
    has_started: bool,
    _handle: Object,
}

impl Source for Methods {
    fn next(&mut self) -> Result<Option<Value>> {
        self.step()?.then(|| call(&self.iterator, literal!("current"))).transpose()
    }

    fn step(&mut self) -> Result<bool> {
        call(
            &self.iterator,
            if std::mem::replace(&mut self.has_started, true) { literal!("next") } else { literal!("rewind") },
        )?;
        Ok(call(&self.iterator, literal!("valid"))?.is_truthy())
    }

    fn key(&mut self) -> Result<Value> {
        call(&self.iterator, literal!("key"))
    }
}

/// It sees changes that the loop makes.
struct Properties {
    object: Object,
    scope: Option<Class>,
    by_reference: bool,
    declared: std::vec::IntoIter<&'static Property>,
    /// Among the dynamic properties.
    position: usize,
    name: Str,
}

impl Source for Properties {
    fn next(&mut self) -> Result<Option<Value>> {
        if let Some(property) = self.declared.find(|property| self.object.has_value(property)) {
            if self.by_reference && property.flags.contains(Flags::READONLY) {
                return Err(throw!(Error, "Cannot acquire reference to readonly property {property}"));
            } else if self.by_reference
                && property.is_hooked()
                && !property.get.is_some_and(|get| get.flags.contains(Flags::BY_REFERENCE))
            {
                return Err(throw!(
                    Error,
                    "Cannot create reference to property {}::${}",
                    self.object.class().name,
                    property.name
                ));
            }
            self.name = property.name.to_str();
        } else {
            let dynamic = self.object.dynamic_properties().unwrap_or_default();
            // The table closes its gaps when it grows.
            if self.position > 0
                && let Some(moved) = dynamic.position(crate::Key::Str(&self.name)).filter(|&at| at < self.position)
            {
                self.position = moved + 1;
            }
            let Some((position, (name, value))) =
                dynamic.seek(self.position).and_then(|at| Some((at, dynamic.entry_at(at)?)))
            else {
                return Ok(None);
            };
            (self.position, self.name) = (position + 1, name.to_str());
            if !self.by_reference {
                return Ok(Some(value.get()));
            }
        }
        match self.by_reference {
            true => place::reference(Here, &self.object, place::named(&self.name)).map(Value::from),
            false => self.object.get(&self.name, self.scope),
        }
        .map(Some)
    }

    fn key(&mut self) -> Result<Value> {
        Ok((&self.name).into())
    }
}

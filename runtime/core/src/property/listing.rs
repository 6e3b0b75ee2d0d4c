//! An object's properties as a whole.

use crate::{Array, Class, Flags, Key, Literal, Lookup, Object, Property, Result, Str, Value, classes, literal, text};

impl Property {
    /// The key in `(array) $object`: `"\0Class\0name"` if it is private, and `"\0*\0name"` if it is protected.
    pub fn mangled_name(&self) -> Str {
        let mangle = || match self.flags & Flags::VISIBILITY {
            Flags::PRIVATE => Literal::intern(&text!("\0{}\0{}", *self.class().name, self.name)),
            Flags::PROTECTED => Literal::intern(&text!("\0*\0{}", self.name)),
            _ => self.name,
        };
        self.mangled_name.get_or_init(mangle).to_str()
    }
}

impl Object {
    /// The dynamic properties. Every key is a string, numeric or not.
    pub fn dynamic_properties(&self) -> Option<Array> {
        self.extra()?.properties.raw().into_array()
    }

    /// The stored properties by their mangled names. Every key is a string, numeric or not.
    pub fn mangled_properties(&self) -> Array {
        if let Some(instance) = self.lazy_instance() {
            return instance.mangled_properties();
        }
        let mut properties = Array::with_hash_capacity(self.slots().len());
        for (property, slot) in self.class().slots.iter().zip(self.slots()).filter(|(_, slot)| !slot.is_undef()) {
            properties.insert(Key::Str(&property.mangled_name()), slot.with(|value| value.copy_element()));
        }
        for (key, value) in self.dynamic_properties().iter().flat_map(Array::entries) {
            properties.insert(key, value.copy_element());
        }
        properties
    }

    /// `(array) $object`.
    pub fn to_array(&self) -> Array {
        if self.native::<classes::Closure>().is_some() {
            return Array::list([self.into()]);
        }
        self.any_native().and_then(|native| native.to_array(self)).unwrap_or_else(|| {
            let properties = self.mangled_properties();
            if !properties.keys().any(|key| matches!(key, Key::Str(name) if Key::from(name).as_int().is_some())) {
                return properties;
            }
            let mut array = Array::new();
            properties.entries().for_each(|(key, value)| array.insert(&key.to_str(), value.clone()));
            array
        })
    }

    /// What `var_export` shows, by mangled name. It runs `get` hooks.
    pub fn exported_properties(&self) -> Result<Array> {
        if self.is_lazy() {
            return self.realised()?.exported_properties();
        }
        if let Some(array) = self.any_native().and_then(|native| native.to_array(self)) {
            return Ok(array);
        }
        let mut properties = self.mangled_properties();
        if self.class().properties.values().any(|property| property.get.is_some()) {
            let stored = std::mem::take(&mut properties);
            for property in self.class().properties.values().filter(|property| self.has_value(property)) {
                properties
                    .insert(Key::Str(&property.mangled_name()), self.get(&property.name, Some(property.class()))?);
            }
            crate::ops::union(&mut properties, &stored);
        }
        Ok(properties)
    }

    /// What `var_dump` and `print_r` show, by mangled name.
    pub fn debug_info(&self) -> Result<Array> {
        let Some(method) = self.class().methods.get(&literal!("__debuginfo")).copied() else {
            return self.any_native().and_then(|native| native.debug_info(self)).unwrap_or_else(|| {
                Ok(self.lazy_instance().map_or_else(
                    || self.mangled_properties(),
                    |instance| Array::record([(literal!("instance"), instance.into())]),
                ))
            });
        };
        match method.call(self, &mut [])? {
            info if info.is_null() => {
                let class = self.class().name;
                crate::diagnose!(
                    DEPRECATED,
                    "Returning null from {class}::__debugInfo() is deprecated, return an empty array instead"
                )?;
                Ok(Array::new())
            }
            info => info.into_array().ok_or_else(|| crate::fatal!("__debuginfo() must return an array")),
        }
    }

    /// The declared properties that `scope` can read, in order, whether or not they have values now.
    pub fn readable_properties(&self, scope: Option<Class>) -> Vec<&'static Property> {
        let class = self.class();
        let mut listed: Vec<_> = class.slots.clone();
        if class.properties.values().any(|property| property.is_hooked()) {
            listed =
                class.properties.values().copied().filter(|property| !property.flags.contains(Flags::STATIC)).collect();
        }
        // The scope's own private property may have lost its name to a descendant's.
        if class.properties.values().any(|property| property.is_hooked()) {
            for property in &mut listed {
                if let Lookup::Declared(found) = class.lookup_property(&property.name, scope) {
                    *property = found;
                }
            }
        }
        listed.retain(|&property| {
            matches!(class.lookup_property(&property.name, scope), Lookup::Declared(found) if std::ptr::eq(found, property))
                && (property.slot.is_some() || property.get.is_some())
        });
        listed
    }

    /// Whether reading `property` gives a value without an error or a magic method.
    pub fn has_value(&self, property: &Property) -> bool {
        property.get.is_some() || property.slot.is_some_and(|slot| !self.slots()[slot].is_undef())
    }

    /// The properties that `scope` can read, by plain name, as `get_object_vars` gives them.
    pub fn visible_properties(&self, scope: Option<Class>) -> Result<Array> {
        if self.is_lazy() {
            return self.realised()?.visible_properties(scope);
        }
        let mut properties = Array::new();
        for property in self.readable_properties(scope).into_iter().filter(|property| self.has_value(property)) {
            let value = match (property.get, property.slot) {
                (None, Some(slot)) => self.slots()[slot].with(|value| value.copy_element()),
                _ => self.get(&property.name, scope)?,
            };
            properties.insert(&property.name, value);
        }
        for (key, value) in self.dynamic_properties().iter().flat_map(Array::entries) {
            properties.insert(&key.to_str(), Value::copy_element(value));
        }
        if let Some(native) = self.any_native() {
            crate::ops::union(&mut properties, &native.virtual_properties()?);
        }
        Ok(properties)
    }
}

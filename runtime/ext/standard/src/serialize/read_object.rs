//! Reading objects and enum cases.

use php2rs::{
    Array, BuiltinClass, Callable, Class, ClassKind, Flags, Here, Key, Object, Result, Str, Text, Value, class,
    classes, complain, diagnose, ini, literal, lowercase, throw,
};

use super::incomplete::IncompleteClass;
use super::read::{LENT, Reader, length};
use super::{CLASS_NAME, is_forbidden, method};
use crate::variable::dump::unmangle;

pub(super) fn is_class_name(name: &[u8]) -> bool {
    name.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | 0x80..))
}

impl Reader<'_> {
    pub(super) fn object(&mut self, number: usize) -> Result<Option<Value>> {
        let (start, is_custom) = (self.offset, self.rest()[0] == b'C');
        let Some(name) = self.quoted(b"\":").map(Str::new) else { return Ok(None) };
        if matches!(name.first(), None | Some(0 | b'\\')) || !is_class_name(&name) {
            self.offset = if matches!(name.first(), None | Some(0 | b'\\')) { start + 2 } else { start };
            return Ok(None);
        }
        let known = self.class_named(&name)?;
        let class = known.unwrap_or_else(IncompleteClass::class);
        if is_forbidden(class) {
            return Err(throw!(Exception, "Unserialization of '{}' is not allowed", class.name));
        } else if !is_custom && self.rest().is_empty() {
            self.offset -= 2;
            return diagnose!(WARNING, "Bad unserialize data").map(|()| None);
        }
        let is_negative = !self.skip(b"+") && self.skip(b"-");
        let mut rest = self.rest();
        let size = length(&mut rest, b"").unwrap_or(0);
        self.resume_at(rest);
        if !is_custom && (is_negative || size > rest.len()) || !self.skip(b":{") {
            return Ok(None);
        }
        let make = |reader: &mut Self| {
            let object = class.instantiate(Here)?;
            if known.is_none() {
                object.set_dynamic(&CLASS_NAME, (&name).into());
            }
            reader.record(number, &(&object).into());
            Ok(object)
        };
        let object = if is_custom {
            self.custom(class, if is_negative { -1 } else { 1 } * size as i128, make)?
        } else {
            self.members(class, size, make)?
        };
        Ok(object.map(Value::from))
    }

    fn class_named(&mut self, name: &Str) -> Result<Option<Class>> {
        if self.limits().allowed_classes.as_ref().is_some_and(|allowed| !allowed.contains(&lowercase(name))) {
            return Ok(None);
        } else if let Some(class) = class::load(name)? {
            return Ok(Some(class));
        }
        let Some(loader) = ini::get("unserialize_callback_func").filter(|loader| !loader.is_empty()) else {
            return Ok(None);
        };
        Callable::resolve(&(&loader).into())?
            .map_err(|reason| throw!(Error, "Invalid callback {loader}, {reason}"))?
            .call(Here, &mut [name.into()])?;
        let class = class::load(name)?;
        if class.is_none() {
            complain!(WARNING, "Function {loader}() hasn't defined the class it was called for")?;
        }
        Ok(class)
    }

    fn custom(
        &mut self,
        class: Class,
        size: i128,
        make: impl FnOnce(&mut Self) -> Result<Object>,
    ) -> Result<Option<Object>> {
        let present = self.rest().len();
        let Some(size) = usize::try_from(size).ok().filter(|&size| size < present) else {
            return diagnose!(WARNING, "Insufficient data for unserializing - {size} required, {present} present")
                .map(|()| None);
        };
        let (start, payload) = (self.offset, &self.rest()[..size]);
        self.offset += size;
        if !self.skip(b"}") {
            return Ok(None);
        } else if !class.is::<classes::Serializable>() {
            diagnose!(WARNING, "Class {} has no unserializer", class.name)?;
            return make(self).map(Some);
        }
        let object = make(self)?;
        LENT.with(|lent| *lent = Some(std::mem::take(&mut self.session)));
        let outcome = class.methods[&literal!("unserialize")].call(&object, &mut [payload.into()]);
        self.session = LENT.with(Option::take).unwrap_or_default();
        outcome.inspect_err(|_| self.offset = start).map(|_| Some(object))
    }

    fn members(
        &mut self,
        class: Class,
        count: usize,
        make: impl FnOnce(&mut Self) -> Result<Object>,
    ) -> Result<Option<Object>> {
        let takes_array = method(class, literal!("__unserialize")).is_some();
        if !takes_array && class.is::<classes::Serializable>() {
            return diagnose!(WARNING, "Erroneous data format for unserializing '{}'", class.name).map(|()| None);
        }
        let object = make(self)?;
        let outcome = match takes_array {
            true => self.elements(count).map(|data| data.map(Some)),
            false => (self.pairs(count, |reader, key| {
                reader.value()?.map_or(Ok(None), |value| store(&object, &key.to_str(), value))
            }))
            .map(|is_whole| is_whole.map(|()| None)),
        };
        if takes_array || method(class, literal!("__wakeup")).is_some() {
            match &outcome {
                Ok(Some(data)) => self.session.waiting.push((object.clone(), data.clone())),
                _ => object.skip_destructor(),
            }
        }
        Ok(outcome?.map(|_| object))
    }

    pub(super) fn case(&mut self) -> Result<Option<Value>> {
        let start = self.offset;
        let Some(text) = self.quoted(b"\";") else { return Ok(None) };
        let end = std::mem::replace(&mut self.offset, start);
        let Some(colon) = memchr::memchr(b':', text) else {
            return complain!(WARNING, "Invalid enum name '{}' (missing colon)", Text(text)).map(|()| None);
        };
        let (name, case) = (Str::new(&text[..colon]), Str::new(&text[colon + 1..]));
        match class::load(&name)? {
            None if !is_class_name(&name) => {}
            None => complain!(WARNING, "Class '{name}' not found")?,
            Some(class) if class.kind() != ClassKind::Enum => complain!(WARNING, "Class '{name}' is not an enum")?,
            Some(class) => {
                self.offset = end;
                match class.constants.get(&case) {
                    Some(constant) if constant.decl.flags.contains(Flags::CASE) => return constant.value().map(Some),
                    Some(_) => complain!(WARNING, "{name}::{case} is not an enum case")?,
                    None => complain!(WARNING, "Undefined constant {name}::{case}")?,
                }
            }
        }
        Ok(None)
    }
}

/// Sets the properties that an array has by their mangled names, with no regard for visibility, hooks or `__set`.
pub fn load_properties(object: &Object, properties: &Array) -> Result<()> {
    properties.entries().try_for_each(|(name, value)| store(object, &name.to_str(), value.copy_element()).map(drop))
}

fn store(object: &Object, mangled: &Str, value: Value) -> Result<Option<()>> {
    let class = object.class();
    let (name, owner) = unmangle(mangled);
    if owner.is_none() && mangled.starts_with(b"\0") && !class.properties.is_empty() {
        return diagnose!(NOTICE, "{} member variable name", if mangled.len() < 3 { "Illegal" } else { "Corrupt" })
            .map(|()| None);
    }
    let name = mangled.slice(mangled.len() - name.len()..);
    // A property is found by its plain name too, because its visibility may have changed since it was written.
    let declared = match owner {
        Some(owner) if owner != b"*" && !owner.eq_ignore_ascii_case(&class.name) => {
            class.slots.iter().find(|property| *property.name == name && property.mangled_name() == *mangled)
        }
        _ => class.properties.get(&name).filter(|property| !property.flags.contains(Flags::STATIC)),
    };
    match declared.map(|&property| (property, property.slot)) {
        Some((property, Some(slot))) => property.restore(&object.slots()[slot], value)?,
        Some((_, None)) => {
            return complain!(WARNING, "Cannot unserialize value for virtual property {}::${name}", class.name)
                .map(|()| None);
        }
        None => {
            if object.dynamic_properties().is_none_or(|dynamic| dynamic.get(Key::Str(mangled)).is_none()) {
                object.check_dynamic(&name)?;
            }
            object.set_dynamic(mangled, value);
        }
    }
    Ok(Some(()))
}

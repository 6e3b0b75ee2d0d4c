//! Writing values.

use php2rs::{
    Array, BuiltinClass, Here, Key, Object, Result, Str, StrBuf, Value, View, check_stack, classes, complain, convert,
    ini, literal, request_local, text, throw,
};
use rustc_hash::FxHashMap;

use super::incomplete::IncompleteClass;
use super::{CLASS_NAME, is_forbidden, method};

/// Values are numbered as they are written, so that a later one can refer back.
#[derive(Default)]
struct Numbering {
    count: i64,
    /// By address. Holding the value keeps another from taking that address. One that became `null` has no number.
    seen: FxHashMap<usize, (Option<i64>, Value)>,
}

request_local! {
    /// Lent to what `Serializable::serialize` writes, which continues the numbering.
    static LENT: Option<Numbering>;
}

pub struct Writer {
    pub out: StrBuf,
    numbering: Numbering,
}

pub fn writing(action: impl FnOnce(&mut Writer) -> Result<()>) -> Result<StrBuf> {
    let lent = LENT.with(Option::take);
    let is_nested = lent.is_some();
    let mut writer = Writer { out: StrBuf::with_capacity(64), numbering: lent.unwrap_or_default() };
    let outcome = action(&mut writer);
    if is_nested {
        LENT.with(|lent| *lent = Some(writer.numbering));
    }
    outcome.map(|()| writer.out)
}

impl Writer {
    pub fn value(&mut self, stored: &Value) -> Result<()> {
        self.numbering.count += 1;
        match stored.view() {
            View::Ref(reference) => {
                let (is_shared, value) = (reference.is_shared(), reference.get());
                let identity = if value.as_object().is_some() { Some(&value) } else { is_shared.then_some(stored) };
                if identity.is_some_and(|identity| self.refers_back(identity, is_shared)) {
                    Ok(())
                } else {
                    self.plain(&value)
                }
            }
            View::Object(_) if self.refers_back(stored, false) => Ok(()),
            _ => self.plain(stored),
        }
    }

    /// Writes a pointer if `identity` has been written, and otherwise gives it a number.
    fn refers_back(&mut self, identity: &Value, is_reference: bool) -> bool {
        let Numbering { count, seen } = &mut self.numbering;
        match seen.get(&identity.address()) {
            Some(&(Some(number), _)) => {
                *count -= i64::from(is_reference);
                self.tagged(if is_reference { b"R:" } else { b"r:" }, number, b";");
            }
            Some(_) => self.out.push(b"N;"),
            None => return seen.insert(identity.address(), (Some(*count), identity.clone())).is_some(),
        }
        true
    }

    #[inline(always)]
    fn tagged(&mut self, tag: &[u8], number: i64, end: &[u8]) {
        self.out.push(tag);
        self.out.push_int(number);
        self.out.push(end);
    }

    #[inline]
    fn quoted(&mut self, tag: &[u8], text: &[u8], end: &[u8]) {
        self.tagged(tag, text.len() as i64, b":\"");
        self.out.push(text);
        self.out.push(end);
    }

    fn plain(&mut self, value: &Value) -> Result<()> {
        match value.view() {
            View::Null | View::Ref(_) => self.out.push(b"N;"),
            View::Bool(flag) => self.tagged(b"b:", flag.into(), b";"),
            View::Int(int) => self.tagged(b"i:", int, b";"),
            View::Resource(_) => self.out.push(b"i:0;"),
            View::Float(float) => {
                self.out.push(b"d:");
                convert::push_float(&mut self.out, float, ini::settings().serialize_precision);
                self.out.push_byte(b';');
            }
            View::Str(text) => self.quoted(b"s:", text, b"\";"),
            View::Array(array) => {
                self.out.push(b"a:");
                self.entries(array)?;
            }
            View::Object(object) => self.object(object)?,
        }
        Ok(())
    }

    fn entries(&mut self, array: &Array) -> Result<()> {
        check_stack(Here)?;
        self.tagged(b"", array.len() as i64, b":{");
        for (key, element) in array.entries() {
            match key {
                Key::Int(index) => self.tagged(b"i:", index, b";"),
                Key::Str(name) => self.quoted(b"s:", name, b"\";"),
            }
            self.value(element)?;
            php2rs::poll(Here)?;
        }
        self.out.push_byte(b'}');
        Ok(())
    }

    fn object(&mut self, object: &Object) -> Result<()> {
        let class = object.class();
        let mut name = class.name.to_str();
        if let Some(case) = object.case_name() {
            self.quoted(b"E:", &text!("{name}:{case}"), b"\";");
            return Ok(());
        } else if is_forbidden(class) {
            return Err(throw!(Exception, "Serialization of '{}' is not allowed", class.name));
        }
        let properties = if let Some(method) = method(class, literal!("__serialize")) {
            method
                .call(object, &mut [])?
                .into_array()
                .ok_or_else(|| throw!(TypeError, "{name}::__serialize() must return an array"))?
        } else if class.is::<classes::Serializable>() {
            return self.custom(object);
        } else if let Some(method) = method(class, literal!("__sleep")) {
            let Some(names) = method.call(object, &mut [])?.into_array() else {
                self.out.push(b"N;");
                return warn_of_sleep(&name);
            };
            chosen_properties(object, &names)?
        } else {
            let mut properties = stored_properties(object)?;
            if class == IncompleteClass::class() {
                name = properties.remove(&CLASS_NAME).and_then(Value::into_str).unwrap_or(name);
            }
            properties
        };
        self.quoted(b"O:", &name, b"\":");
        self.entries(&properties)
    }

    fn custom(&mut self, object: &Object) -> Result<()> {
        let name = object.class().name;
        LENT.with(|lent| *lent = Some(std::mem::take(&mut self.numbering)));
        let outcome = object.class().methods[&literal!("serialize")].call(object, &mut []);
        self.numbering = LENT.with(Option::take).unwrap_or_default();
        match outcome?.view() {
            View::Str(payload) => {
                self.quoted(b"C:", &name, b"\":");
                self.tagged(b"", payload.len() as i64, b":{");
                self.out.push(payload);
                self.out.push_byte(b'}');
            }
            View::Null => {
                self.numbering.seen.entry(Value::from(object).address()).or_default().0 = None;
                self.out.push(b"N;");
            }
            _ => return Err(throw!(Exception, "{name}::serialize() must return a string or NULL")),
        }
        Ok(())
    }
}

fn stored_properties(object: &Object) -> Result<Array> {
    let stays_lazy = object.lazy_initializer().is_some_and(|initializer| initializer.skips_serialization);
    Ok(if stays_lazy { object.mangled_properties() } else { object.realised()?.mangled_properties() })
}

fn warn_of_sleep(class: &Str) -> Result<()> {
    complain!(
        WARNING,
        "{class}::__sleep() should return an array only containing the names of instance-variables to serialize"
    )
}

/// The properties that `__sleep` named.
fn chosen_properties(object: &Object, names: &Array) -> Result<Array> {
    let (class, all, mut chosen) = (object.class(), stored_properties(object)?, Array::new());
    for name in names.values() {
        if name.as_str().is_none() {
            warn_of_sleep(&class.name)?;
        }
        let name = name.to_str()?;
        let spellings = [name.clone(), text!("\0{}\0{name}", class.name), text!("\0*\0{name}")];
        let is_typed = || {
            class
                .slots
                .iter()
                .any(|property| property.decl.ty.is_declared() && spellings.contains(&property.mangled_name()))
        };
        match spellings.iter().map(Key::Str).find_map(|key| Some((key, all.get(key)?))) {
            Some((key, _)) if chosen.get(key).is_some() => {
                complain!(WARNING, "\"{name}\" is returned from __sleep() multiple times")?
            }
            Some((key, value)) => chosen.insert(key, value),
            None if is_typed() => {}
            None => complain!(WARNING, "\"{name}\" returned as member variable from __sleep() but does not exist")?,
        }
    }
    Ok(chosen)
}

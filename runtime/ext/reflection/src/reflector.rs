//! What all reflectors share.

use std::cell::RefCell;

use php2rs::{
    Annotations, Array, BuiltinClass, Class, File, Flags, Here, Literal, Native, Object, OrFalse, Result, Str, Throw,
    Tracer, Value, class, php_class, text, throw,
};

php2rs::export! {
    classes: [ReflectionException, Reflection, Reflector],
}

pub(crate) struct ReflectionException;

#[php_class(extends = "Exception")]
impl ReflectionException {}

/// A [`Throw`] of a `ReflectionException`.
macro_rules! refuse {
    ($($format:tt)*) => {
        php2rs::Throw::exception(
            <crate::reflector::ReflectionException as php2rs::BuiltinClass>::class(),
            php2rs::text!($($format)*),
        )
    };
}

pub(crate) use refuse;

struct Reflector;

#[php_class(interface, implements = "Stringable")]
impl Reflector {}

struct Reflection;

#[php_class(tentative)]
impl Reflection {
    fn get_modifier_names(modifiers: i64) -> Array {
        const READONLY_CLASS: i64 = 1 << 16;
        let readonly = if modifiers & READONLY_CLASS == 0 { Flags::empty() } else { Flags::READONLY };
        modifier_names(Flags::from_bits_truncate(modifiers as u16 as u32) | readonly).collect()
    }
}

pub(crate) fn modifier_names(flags: Flags) -> impl Iterator<Item = &'static str> {
    let (visibility, set_visibility) = (flags & Flags::VISIBILITY, flags & Flags::SET_VISIBILITY);
    let names = [
        (flags.contains(Flags::ABSTRACT), "abstract"),
        (flags.contains(Flags::FINAL), "final"),
        (flags.contains(Flags::VIRTUAL), "virtual"),
        (visibility.bits().is_power_of_two(), flags.visibility()),
        (set_visibility == Flags::PROTECTED_SET, "protected(set)"),
        (set_visibility == Flags::PRIVATE_SET, "private(set)"),
        (flags.contains(Flags::STATIC), "static"),
        (flags.contains(Flags::READONLY), "readonly"),
    ];
    names.into_iter().filter_map(|(applies, name)| applies.then_some(name))
}

/// The flags that `getModifiers` reports.
pub(crate) fn modifiers(flags: Flags) -> i64 {
    (flags.bits() as u16).into()
}

pub(crate) fn passes(filter: Option<i64>, flags: Flags) -> bool {
    filter.is_none_or(|filter| filter & modifiers(flags) != 0)
}

/// What a reflector reflects.
pub(crate) trait Subject: Clone + 'static {
    /// The values of the `name` and `class` properties, as far as the reflector has them.
    fn labels(&self) -> [Option<Str>; 2] {
        [None, None]
    }

    fn trace(&self, _tracer: &mut Tracer) {}

    fn of(reflector: &Object) -> Result<Self> {
        let subject = reflector.native::<Held<Self>>().and_then(|held| held.0.borrow().clone());
        subject.ok_or_else(|| throw!(Error, "Internal error: Failed to retrieve the reflection object"))
    }

    fn store(self, reflector: &Object) {
        let own = reflector.class().lineage().find(|class| class.is_builtin()).map_or(0, |class| class.slots.len());
        for (slot, label) in reflector.slots()[..own].iter().zip(self.labels().into_iter().flatten()) {
            slot.replace(label.into());
        }
        reflector.native::<Held<Self>>().map(|held| held.0.replace(Some(self)));
    }

    fn wrap<C: BuiltinClass>(self) -> Result<Object> {
        C::class().instantiate(Here).inspect(|reflector| self.store(reflector))
    }
}

/// A reflector's state, which is empty until its constructor has run.
pub(crate) struct Held<T>(RefCell<Option<T>>);

impl<T> Default for Held<T> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

impl<T: Subject> Native for Held<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.borrow().iter().for_each(|subject| subject.trace(tracer));
    }

    fn clear(&self) {
        self.0.take();
    }
}

/// The class of an object, or the class that a string names.
pub(crate) fn class_of(value: &Value) -> Result<Class> {
    value.as_object().map_or_else(|| load(&value.to_str()?, "Class", 0), |object| Ok(object.class()))
}

pub(crate) fn load(name: &Str, noun: &str, code: i64) -> Result<Class> {
    class::load(name)?.ok_or_else(|| refuse_with_code(text!("{noun} \"{name}\" does not exist"), code))
}

pub(crate) fn refuse_with_code(message: Str, code: i64) -> Throw {
    ReflectionException::class().construct(&mut [message.into(), code.into()]).map_or_else(|throw| throw, Throw::from)
}

/// The namespace and the name within it.
pub(crate) fn split_name(name: &Str) -> (Str, Str) {
    match name.iter().rposition(|&byte| byte == b'\\') {
        Some(last @ 1..) => (name.slice(..last), name.slice(last + 1..)),
        _ => (Str::default(), name.clone()),
    }
}

/// `Class::member` as its two names.
pub(crate) fn split_member(name: &Str) -> Option<(Str, Str)> {
    name.windows(2).position(|pair| pair == b"::").map(|at| (name.slice(..at), name.slice(at + 2..)))
}

pub(crate) fn doc_comment(annotations: &Annotations) -> OrFalse<Literal> {
    OrFalse(annotations.doc_comment)
}

pub(crate) fn is_deprecated(annotations: &Annotations) -> bool {
    annotations.attribute("Deprecated").is_some()
}

/// A builtin has no lines.
pub(crate) fn line_in(file: Option<&File>, line: u32) -> OrFalse<i64> {
    OrFalse(file.map(|_| line.into()))
}

pub(crate) fn keyed<V: Into<Value>>(entries: impl IntoIterator<Item = (Literal, Result<V>)>) -> Result<Array> {
    let mut array = Array::new();
    for (key, value) in entries {
        array.insert(&key, value?);
    }
    Ok(array)
}

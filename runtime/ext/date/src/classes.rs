//! What the classes share: state that a constructor fills, and serialization.

pub(crate) mod date;
pub(crate) mod date_functions;
pub(crate) mod interval;
pub(crate) mod period;
pub(crate) mod time_zone;

use std::cell::RefCell;
use std::cmp::Ordering;

use php2rs::iterate::Source;
use php2rs::{Access, Array, Class, Here, Key, Native, Object, Result, Str, Throw, Value, throw};

php2rs::export! {
    classes: [
        DateError, DateObjectError, DateRangeError, DateException, DateInvalidTimeZoneException,
        DateInvalidOperationException, DateMalformedStringException, DateMalformedIntervalStringException,
        DateMalformedPeriodStringException,
    ],
}

php2rs::exceptions! {
    DateError: "Error",
    DateObjectError: "DateError",
    DateRangeError: "DateError",
    DateException: "Exception",
    DateInvalidTimeZoneException: "DateException",
    DateInvalidOperationException: "DateException",
    DateMalformedStringException: "DateException",
    DateMalformedIntervalStringException: "DateException",
    DateMalformedPeriodStringException: "DateException",
}

/// What an object of this extension holds.
pub(crate) trait Content: Clone + 'static {
    /// The keys that are not the program's own in serialized data.
    const KEYS: &[&str];

    fn describe(&self, fields: &mut Array) -> Result<()>;

    /// `None` says that the data is invalid.
    fn restore(fields: &Array) -> Result<Option<Self>>;

    fn compare(one: Option<Self>, other: Option<Self>) -> Result<Option<Ordering>>;

    fn has_property(_content: Option<&Self>, _name: &[u8]) -> bool {
        false
    }

    fn access(_this: &Object, _name: &Str, _access: Access<'_>) -> Result<Value> {
        Ok(Value::NULL)
    }

    fn iterate(_this: &Object, _by_reference: bool) -> Option<Result<Box<dyn Source>>> {
        None
    }

    fn get(object: &Object) -> Option<Self> {
        object.native::<State<Self>>()?.0.borrow().clone()
    }

    fn of(object: &Object) -> Result<Self> {
        Self::get(object).ok_or_else(|| uninitialized(object.class()))
    }

    fn store(self, object: &Object) {
        if let Some(state) = object.native::<State<Self>>() {
            state.0.replace(Some(self));
        }
    }

    /// A new object of `class`, whose constructor does not run.
    fn into_object(self, class: Class) -> Result<Object> {
        class.instantiate(Here).inspect(|object| self.store(object))
    }

    fn serialize(this: &Object) -> Result<Array> {
        let mut fields = Array::new();
        Self::of(this)?.describe(&mut fields)?;
        for (key, value) in this.mangled_properties().entries() {
            if fields.get(key).is_none() {
                fields.insert(key, value.copy_element());
            }
        }
        Ok(fields)
    }

    fn load(this: &Object, fields: &Array) -> Result<()> {
        let invalid = || throw!(Error, "Invalid serialization data for {} object", builtin(this.class()).name);
        Self::restore(fields)?.ok_or_else(invalid).map(|content| content.store(this))
    }

    fn unserialize(this: &Object, fields: &Array) -> Result<()> {
        Self::load(this, fields)?;
        for (key, value) in fields.iter() {
            let Key::Str(key) = key else { continue };
            let (name, scope) = match key.split(|&byte| byte == 0).collect::<Vec<_>>()[..] {
                [b"", b"*", name] => (Str::new(name), Some(this.class())),
                [b"", owner, name] => (Str::new(name), this.class().lineage().find(|class| **class.name == *owner)),
                _ if Self::KEYS.iter().any(|&own| *key == *own) => continue,
                _ => (key.clone(), Some(this.class())),
            };
            if scope.is_some() {
                this.set(&name, value, scope)?;
            }
        }
        Ok(())
    }

    fn from_state(class: Class, fields: &Array) -> Result<Object> {
        let object = class.instantiate(Here)?;
        Self::load(&object, fields).map(|()| object)
    }
}

fn builtin(class: Class) -> Class {
    class.lineage().find(|class| class.is_builtin()).unwrap_or(class)
}

pub(crate) fn uninitialized(class: Class) -> Throw {
    let ancestry = if class.is_builtin() { String::new() } else { format!(" (inheriting {})", builtin(class).name) };
    throw!(
        DateObjectError,
        "Object of type {}{ancestry} has not been correctly initialized by calling parent::__construct() in its constructor",
        class.name
    )
}

/// Empty until the constructor has run.
pub(crate) struct State<T>(RefCell<Option<T>>);

impl<T> Default for State<T> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

impl<T: Content> State<T> {
    fn properties(this: &Object) -> Result<Array> {
        let mut fields = this.mangled_properties();
        T::get(this).map_or(Ok(()), |content| content.describe(&mut fields)).map(|()| fields)
    }
}

impl<T: Content> Native for State<T> {
    fn copy_to(&self, clone: &Object) -> Option<Result<()>> {
        self.0.borrow().iter().for_each(|content| content.clone().store(clone));
        Some(Ok(()))
    }

    fn debug_info(&self, this: &Object) -> Option<Result<Array>> {
        Some(Self::properties(this))
    }

    fn virtual_properties(&self) -> Result<Array> {
        let (mut fields, content) = (Array::new(), self.0.borrow().clone());
        let listed = content.filter(|content| T::has_property(Some(content), T::KEYS[0].as_bytes()));
        listed.map_or(Ok(()), |content| content.describe(&mut fields)).map(|()| fields)
    }

    fn to_array(&self, this: &Object) -> Option<Array> {
        Self::properties(this).map_err(Throw::take).ok()
    }

    fn has_virtual_property(&self, _: &Object, name: &Str) -> bool {
        T::has_property(self.0.borrow().as_ref(), name)
    }

    fn access_property(&self, this: &Object, name: &Str, access: Access<'_>) -> Result<Value> {
        T::access(this, name, access)
    }

    fn iterate(&self, this: &Object, by_reference: bool) -> Option<Result<Box<dyn Source>>> {
        T::iterate(this, by_reference)
    }

    fn compare(&self, this: &Object, other: &Object) -> Option<Result<Option<Ordering>>> {
        other.native::<Self>().map(|_| T::compare(T::get(this), T::get(other)))
    }
}

/// Declares a class whose state is `$content`, with the methods that store and restore it.
macro_rules! stateful_class {
    ($class:ident $name:tt ($state:ident = $content:ident) [$($option:tt)*] { $($item:tt)* }) => {
        pub(crate) struct $class;

        #[php2rs::php_class(native = $state, tentative, $($option)*)]
        impl $class {
            $($item)*

            #[php(firm)]
            fn __serialize(this: &Object) -> Result<Array> {
                $content::serialize(this)
            }

            #[php(firm)]
            fn __unserialize(this: &Object, data: &Array) -> Result<()> {
                $content::unserialize(this, data)
            }

            #[php(since = "8.5", deprecated = "this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()")]
            fn __wakeup(this: &Object) -> Result<()> {
                $content::load(this, &this.to_array())
            }

            #[php(name = "__set_state", returns = $name)]
            fn __set_state(class: Class, array: &Array) -> Result<Object> {
                $content::from_state(class, array)
            }
        }
    };
}

pub(crate) use stateful_class;

//! The methods of `ArrayObject`, `ArrayIterator` and `RecursiveArrayIterator`.

use php2rs::{
    Array, BuiltinClass, Class, Given, Here, Literal, Object, Result, Str, StrBuf, Value, class, literal, php_class,
    throw, type_error,
};

use super::state::{State, Storage, This};
use super::storage::Elements;
use crate::exceptions::OutOfBoundsException;
use crate::support::{debug_info, members, send};

php2rs::export! {
    classes: [ArrayObject, ArrayIterator, RecursiveArrayIterator],
}

const SORT_REGULAR: i64 = 0;
pub(super) const USER_FLAGS: i64 = 0xffff;

/// Declares a class with its own members around those that both have.
macro_rules! array_class {
    ($name:ident: $interfaces:tt { $($first:tt)* } { $($last:tt)* }) => {
        pub(crate) struct $name;

        #[php_class(implements = $interfaces, native = State, tentative)]
        impl $name {
            pub(super) const STD_PROP_LIST: i64 = 1;
            pub(super) const ARRAY_AS_PROPS: i64 = 2;

            $($first)*

            fn offset_exists(this: &Object, key: &Value) -> Result<bool> {
                Ok(This::of(this).lookup(key)?.is_some())
            }

            fn offset_get(this: &Object, key: &Value) -> Result<Value> {
                This::of(this).get(key)
            }

            fn offset_set(this: &Object, key: &Value, value: &Value) -> Result<()> {
                This::of(this).set(key, value)
            }

            fn offset_unset(this: &Object, key: &Value) -> Result<()> {
                This::of(this).unset(key)
            }

            fn append(this: &Object, value: &Value) -> Result<()> {
                if This::of(this).elements(|elements| matches!(elements, Elements::Properties(_))) {
                    return Err(throw!(Error, "Cannot append properties to objects, use ArrayObject::offsetSet() instead"));
                }
                send!(this, "offsetset", (), value).map(drop)
            }

            fn get_array_copy(this: &Object) -> Array {
                This::of(this).elements(|elements| elements.to_array())
            }

            fn count(this: &Object) -> usize {
                This::of(this).elements(|elements| elements.len())
            }

            fn get_flags(this: &Object) -> i64 {
                This::of(this).state.flags.get()
            }

            fn set_flags(this: &Object, flags: i64) {
                This::of(this).state.flags.set(flags & USER_FLAGS);
            }

            #[php(returns = "true")]
            fn asort(this: &Object, #[default(SORT_REGULAR)] flags: i64) -> Result<bool> {
                This::of(this).sort(literal!("asort"), Some(flags.into()))
            }

            #[php(returns = "true")]
            fn ksort(this: &Object, #[default(SORT_REGULAR)] flags: i64) -> Result<bool> {
                This::of(this).sort(literal!("ksort"), Some(flags.into()))
            }

            #[php(returns = "true")]
            fn uasort(this: &Object, #[ty("callable")] callback: &Value) -> Result<bool> {
                This::of(this).sort(literal!("uasort"), Some(callback.clone()))
            }

            #[php(returns = "true")]
            fn uksort(this: &Object, #[ty("callable")] callback: &Value) -> Result<bool> {
                This::of(this).sort(literal!("uksort"), Some(callback.clone()))
            }

            #[php(returns = "true")]
            fn natsort(this: &Object) -> Result<bool> {
                This::of(this).sort(literal!("natsort"), None)
            }

            #[php(returns = "true")]
            fn natcasesort(this: &Object) -> Result<bool> {
                This::of(this).sort(literal!("natcasesort"), None)
            }

            fn unserialize(this: &Object, data: &Str) -> Result<()> {
                This::of(this).load_text(data)
            }

            fn serialize(this: &Object) -> Result<StrBuf> {
                This::of(this).to_text()
            }

            fn __serialize(this: &Object) -> Array {
                This::of(this).to_parts()
            }

            fn __unserialize(this: &Object, data: &Array) -> Result<()> {
                This::of(this).load_parts(data)
            }

            $($last)*

            fn __debug_info(this: &Object) -> Array {
                match This::of(this).stored() {
                    stored if stored.is_null() => members(this),
                    stored => debug_info(this, stringify!($name), [("storage", stored)]),
                }
            }
        }
    };
}

fn construct(this: &Object, array: Given<&Value>, flags: Given<i64>) -> Result<()> {
    let this = This::of(this);
    flags.0.inspect(|flags| this.state.flags.set(flags & USER_FLAGS));
    array.0.map_or(Ok(()), |array| this.wrap(array, flags.0.is_none()))
}

fn iterator_class(name: &Str, argument: usize) -> Result<Class> {
    (class::load(name)?.filter(|class| class.is::<ArrayIterator>()))
        .ok_or_else(|| type_error!(argument, "must be a class name derived from ArrayIterator, {name} given"))
}

array_class!(ArrayObject: "IteratorAggregate, ArrayAccess, Serializable, Countable" {
    #[php(firm)]
    fn __construct(
        this: &Object,
        #[ty("object|array")] #[unchecked] #[default([])] array: Given<&Value>,
        #[default(0)] flags: Given<i64>,
        #[default("ArrayIterator")] iteratorClass: Given<&Str>,
    ) -> Result<()> {
        if let Some(name) = iteratorClass.0 {
            This::of(this).state.iterator_class.set(Some(iterator_class(name, 3)?));
        }
        construct(this, array, flags)
    }
} {
    #[php(returns = "Iterator")]
    fn get_iterator(this: &Object) -> Result<Object> {
        let own = This::of(this).state;
        let iterator = own.iterator_class.get().unwrap_or_else(ArrayIterator::class).instantiate(Here)?;
        let state = This::of(&iterator).state;
        state.flags.set(own.flags.get());
        state.storage.replace(Storage::Object(this.clone()));
        Ok(iterator)
    }

    fn exchange_array(this: &Object, #[ty("object|array")] #[unchecked] array: &Value) -> Result<Array> {
        This::of(this).check_not_sorting()?;
        let before = Self::get_array_copy(this);
        This::of(this).wrap(array, true).map(|()| before)
    }

    fn set_iterator_class(this: &Object, iteratorClass: &Str) -> Result<()> {
        iterator_class(iteratorClass, 1).map(|class| This::of(this).state.iterator_class.set(Some(class)))
    }

    fn get_iterator_class(this: &Object) -> Literal {
        This::of(this).state.iterator_class.get().unwrap_or_else(ArrayIterator::class).name
    }
});

array_class!(ArrayIterator: "SeekableIterator, ArrayAccess, Serializable, Countable" {
    #[php(firm)]
    fn __construct(
        this: &Object,
        #[ty("object|array")] #[unchecked] #[default([])] array: Given<&Value>,
        #[default(0)] flags: Given<i64>,
    ) -> Result<()> {
        construct(this, array, flags)
    }
} {
    fn rewind(this: &Object) {
        This::of(this).rewind();
    }

    fn current(this: &Object) -> Value {
        This::of(this).entry_after(0).map(|(_, value)| value.dereferenced()).into()
    }

    #[php(returns = "string|int|null")]
    fn key(this: &Object) -> Value {
        This::of(this).entry_after(0).map(|(key, _)| key).into()
    }

    fn next(this: &Object) {
        This::of(this).entry_after(1);
    }

    fn valid(this: &Object) -> bool {
        This::of(this).entry_after(0).is_some()
    }

    fn seek(this: &Object, offset: i64) -> Result<()> {
        if offset >= 0 {
            Self::rewind(this);
            if Self::valid(this) && (0..offset).all(|_| This::of(this).entry_after(1).is_some()) {
                return Ok(());
            }
        }
        Err(throw!(OutOfBoundsException, "Seek position {offset} is out of range"))
    }
});

struct RecursiveArrayIterator;

#[php_class(extends = "ArrayIterator", implements = "RecursiveIterator", tentative)]
impl RecursiveArrayIterator {
    const CHILD_ARRAYS_ONLY: i64 = 4;

    fn has_children(this: &Object) -> bool {
        let current = ArrayIterator::current(this);
        current.as_array().is_some()
            || current.as_object().is_some() && ArrayIterator::get_flags(this) & Self::CHILD_ARRAYS_ONLY == 0
    }

    #[php(returns = "?RecursiveArrayIterator")]
    fn get_children(this: &Object) -> Result<Option<Object>> {
        let Some(current) = This::of(this).entry_after(0).map(|(_, value)| value.dereferenced()) else {
            return Ok(None);
        };
        match current.as_object() {
            Some(_) if !Self::has_children(this) => Ok(None),
            Some(child) if child.class().is_a(this.class()) => Ok(Some(child.clone())),
            _ => this.class().construct(&mut [current, ArrayIterator::get_flags(this).into()]).map(Some),
        }
    }
}

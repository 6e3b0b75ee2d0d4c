//! PHP values as Rust values. Nothing is coerced, but an integer fits a float.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use php2rs::{Array, Key, Object, Str, Value, View};

use super::request::outlives_request;
use super::{Error, MAX_DEPTH};

/// A Rust value that PHP can give. The conversion runs within the request, on a value that is no reference.
#[diagnostic::on_unimplemented(
    message = "a PHP value cannot be converted to `{Self}`",
    note = "it must implement `php2rs::FromPhp`; `php2rs::Serde<T>` wraps any serde type"
)]
pub trait FromPhp: Sized {
    fn from_php(value: &Value) -> Result<Self, Error>;

    /// A `Vec` of these, which comes from a list unless they are bytes.
    #[doc(hidden)]
    fn vec_from_php(value: &Value) -> Result<Vec<Self>, Error> {
        elements(value)
    }
}

fn elements<T: FromPhp>(value: &Value) -> Result<Vec<T>, Error> {
    let list = list::<Vec<T>>(value)?;
    let mut elements = Vec::with_capacity(list.len());
    for (key, value) in list.iter() {
        elements.push(element(key, &value)?);
    }
    Ok(elements)
}

pub(super) fn list<T>(value: &Value) -> Result<&Array, Error> {
    let array = value.as_array().ok_or_else(|| Error::mismatch::<T>(value))?;
    if array.is_list() { Ok(array) } else { Err(Error::unfit::<T>(value, ": it is not a list, so keys would be lost")) }
}

#[inline]
fn element<T: FromPhp>(key: Key<'_>, value: &Value) -> Result<T, Error> {
    T::from_php(value).map_err(|error| error.within(format_args!("element {key}")))
}

/// Discards any value.
impl FromPhp for () {
    #[inline]
    fn from_php(_: &Value) -> Result<Self, Error> {
        Ok(())
    }
}

impl FromPhp for bool {
    #[inline]
    fn from_php(value: &Value) -> Result<Self, Error> {
        if let View::Bool(flag) = value.view() { Ok(flag) } else { Err(Error::mismatch::<Self>(value)) }
    }
}

#[inline]
fn integer<T: TryFrom<i64>>(value: &Value) -> Result<T, Error> {
    let int = value.as_int().ok_or_else(|| Error::mismatch::<T>(value))?;
    T::try_from(int).map_err(|_| Error::unfit::<T>(value, format_args!(": {int} is out of range")))
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl FromPhp for $ty {
            #[inline]
            fn from_php(value: &Value) -> Result<Self, Error> {
                integer(value)
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u16 u32 u64 u128 usize);

impl FromPhp for u8 {
    #[inline]
    fn from_php(value: &Value) -> Result<Self, Error> {
        integer(value)
    }

    fn vec_from_php(value: &Value) -> Result<Vec<u8>, Error> {
        value.as_str().map_or_else(|| elements(value), |string| Ok(string.to_vec()))
    }
}

impl FromPhp for f64 {
    #[inline]
    fn from_php(value: &Value) -> Result<Self, Error> {
        value.as_num().map(|number| number.to_float()).ok_or_else(|| Error::mismatch::<Self>(value))
    }
}

impl FromPhp for f32 {
    fn from_php(value: &Value) -> Result<Self, Error> {
        let float = value.as_num().ok_or_else(|| Error::mismatch::<Self>(value))?.to_float();
        let overflows = float.is_finite() && (float as Self).is_infinite();
        if overflows {
            Err(Error::unfit::<Self>(value, format_args!(": {float:e} is out of range")))
        } else {
            Ok(float as Self)
        }
    }
}

impl FromPhp for String {
    fn from_php(value: &Value) -> Result<Self, Error> {
        let string = value.as_str().ok_or_else(|| Error::mismatch::<Self>(value))?;
        Self::from_utf8(string.to_vec()).map_err(|_| Error::unfit::<Self>(value, ": it is not UTF-8"))
    }
}

impl<T: FromPhp> FromPhp for Option<T> {
    fn from_php(value: &Value) -> Result<Self, Error> {
        if value.is_null() { Ok(None) } else { T::from_php(value).map(Some) }
    }
}

impl<T: FromPhp> FromPhp for Vec<T> {
    fn from_php(value: &Value) -> Result<Self, Error> {
        T::vec_from_php(value)
    }
}

impl<K: FromPhp + Eq + Hash, V: FromPhp, S: BuildHasher + Default> FromPhp for HashMap<K, V, S> {
    fn from_php(value: &Value) -> Result<Self, Error> {
        map(value)
    }
}

impl<K: FromPhp + Ord, V: FromPhp> FromPhp for BTreeMap<K, V> {
    fn from_php(value: &Value) -> Result<Self, Error> {
        map(value)
    }
}

fn map<K: FromPhp, V: FromPhp, M: FromIterator<(K, V)>>(value: &Value) -> Result<M, Error> {
    let entry = |(key, value): (Key<'_>, Value)| {
        // PHP stores the key "8" as the integer 8.
        let name = K::from_php(&key.into()).or_else(|error| K::from_php(&key.to_str().into()).map_err(|_| error));
        Ok((name.map_err(|error| error.within(format_args!("the key {key}")))?, element(key, &value)?))
    };
    value.as_array().ok_or_else(|| Error::mismatch::<M>(value))?.iter().map(entry).collect()
}

macro_rules! tuples {
    ($($count:literal: ($($ty:ident $index:literal),*))*) => {$(
        impl<$($ty: FromPhp),*> FromPhp for ($($ty,)*) {
            fn from_php(value: &Value) -> Result<Self, Error> {
                let list = list::<Self>(value)?;
                if list.len() != $count {
                    return Err(Error::unfit::<Self>(value, format_args!(": it has {} elements", list.len())));
                }
                Ok(($(element::<$ty>(Key::Int($index), &list.value($index).unwrap_or(Value::NULL))?,)*))
            }
        }
    )*};
}

tuples! {
    1: (A 0)
    2: (A 0, B 1)
    3: (A 0, B 1, C 2)
    4: (A 0, B 1, C 2, D 3)
    5: (A 0, B 1, C 2, D 3, E 4)
    6: (A 0, B 1, C 2, D 3, E 4, F 5)
}

impl FromPhp for Value {
    fn from_php(value: &Value) -> Result<Self, Error> {
        if outlives_request() { detach(value, 0) } else { Ok(value.clone()) }
    }
}

/// A copy that the end of the request, which empties objects and references, leaves whole.
fn detach(value: &Value, depth: usize) -> Result<Value, Error> {
    match value.view() {
        View::Object(_) | View::Resource(_) => {
            Err(Error::unfit::<Value>(value, ": it would outlive its request, so use it within php2rs::request"))
        }
        View::Array(_) if depth == MAX_DEPTH => Err(too_deep::<Value>(value)),
        View::Array(array) => {
            let mut copy = Array::new();
            for (key, element) in array.iter() {
                copy.insert(key, detach(&element, depth + 1)?);
            }
            Ok(copy.into())
        }
        _ => Ok(value.get()),
    }
}

pub(super) fn too_deep<T>(value: &Value) -> Error {
    Error::unfit::<T>(value, format_args!(": it contains itself, or nests deeper than {MAX_DEPTH} levels"))
}

macro_rules! handles {
    ($($ty:ty: $take:ident),*) => {$(
        impl FromPhp for $ty {
            fn from_php(value: &Value) -> Result<Self, Error> {
                Value::from_php(value)?.$take().ok_or_else(|| Error::mismatch::<Self>(value))
            }
        }
    )*};
}

handles!(Str: into_str, Array: into_array, Object: into_object);

//! Rust values as PHP values.

use std::any::{Any, type_name};
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::rc::Rc;
use std::sync::Arc;

use php2rs::{Array, Key, Object, Str, Value, View, throw};

use super::Error;
use super::error::without_paths;

/// A Rust value that PHP can be given. The conversion runs within the request.
pub trait ToPhp {
    fn to_php(&self) -> Result<Value, Error>;

    /// A slice of these, which is a list unless they are bytes.
    #[doc(hidden)]
    fn slice_to_php(slice: &[Self]) -> Result<Value, Error>
    where
        Self: Sized,
    {
        let mut list = Array::with_capacity(slice.len());
        for element in slice {
            list.push(element.to_php()?);
        }
        Ok(list.into())
    }
}

macro_rules! plain {
    ($($ty:ty => |$value:ident| $convert:expr;)*) => {$(
        impl ToPhp for $ty {
            #[inline]
            fn to_php(&self) -> Result<Value, Error> {
                let $value = self;
                Ok($convert.into())
            }
        }
    )*};
}

plain! {
    () => |_unit| Value::NULL;
    bool => |flag| *flag;
    f32 => |float| f64::from(*float);
    f64 => |float| *float;
    char => |letter| &*letter.encode_utf8(&mut [0; 4]);
    str => |text| text;
    String => |text| text.as_str();
    Value => |value| value.get();
    Str => |string| string;
    Array => |array| array;
    Object => |object| object;
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl ToPhp for $ty {
            #[inline]
            fn to_php(&self) -> Result<Value, Error> {
                integer(*self)
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u16 u32 u64 u128 usize);

#[inline]
fn integer<T: TryInto<i64> + Display + Copy>(int: T) -> Result<Value, Error> {
    int.try_into().map(Value::from).map_err(|_| {
        Error::Conversion(format!("cannot convert Rust {} to PHP int: {int} is out of range", type_name::<T>()).into())
    })
}

impl ToPhp for u8 {
    #[inline]
    fn to_php(&self) -> Result<Value, Error> {
        integer(*self)
    }

    fn slice_to_php(bytes: &[u8]) -> Result<Value, Error> {
        Ok(bytes.into())
    }
}

macro_rules! pointers {
    ($($ty:ty),*) => {$(
        impl<T: ToPhp + ?Sized> ToPhp for $ty {
            #[inline]
            fn to_php(&self) -> Result<Value, Error> {
                T::to_php(self)
            }
        }
    )*};
}

pointers!(&T, &mut T, Box<T>, Rc<T>, Arc<T>);

impl<T: ToPhp + ToOwned + ?Sized> ToPhp for Cow<'_, T> {
    fn to_php(&self) -> Result<Value, Error> {
        T::to_php(self)
    }
}

impl<T: ToPhp> ToPhp for Option<T> {
    fn to_php(&self) -> Result<Value, Error> {
        self.as_ref().map_or(Ok(Value::NULL), T::to_php)
    }
}

/// For a closure's result: an [`Error`] goes on as it came, and any other error is thrown as an `Exception`.
impl<T: ToPhp, E: Display + 'static> ToPhp for Result<T, E> {
    fn to_php(&self) -> Result<Value, Error> {
        match self {
            Ok(value) => value.to_php(),
            Err(error) => match (error as &dyn Any).downcast_ref::<Error>() {
                Some(error) => Err(error.clone()),
                None => Err(throw!(Exception, "{}", error.to_string()).into()),
            },
        }
    }
}

impl<T: ToPhp> ToPhp for [T] {
    fn to_php(&self) -> Result<Value, Error> {
        T::slice_to_php(self)
    }
}

impl<T: ToPhp, const N: usize> ToPhp for [T; N] {
    fn to_php(&self) -> Result<Value, Error> {
        T::slice_to_php(self)
    }
}

impl<T: ToPhp> ToPhp for Vec<T> {
    fn to_php(&self) -> Result<Value, Error> {
        T::slice_to_php(self)
    }
}

impl<K: ToPhp, V: ToPhp, S> ToPhp for HashMap<K, V, S> {
    fn to_php(&self) -> Result<Value, Error> {
        map(self.iter())
    }
}

impl<K: ToPhp, V: ToPhp> ToPhp for BTreeMap<K, V> {
    fn to_php(&self) -> Result<Value, Error> {
        map(self.iter())
    }
}

fn map<'a, K: ToPhp + 'a, V: ToPhp + 'a>(entries: impl Iterator<Item = (&'a K, &'a V)>) -> Result<Value, Error> {
    let mut array = Array::new();
    for (name, value) in entries {
        array.insert(key::<K>(&name.to_php()?)?, value.to_php()?);
    }
    Ok(array.into())
}

/// The array key that a Rust `K` has become.
pub(super) fn key<K: ?Sized>(value: &Value) -> Result<Key<'_>, Error> {
    match value.view() {
        View::Int(int) => Ok(int.into()),
        View::Str(string) => Ok(string.into()),
        _ => {
            let rust = without_paths(type_name::<K>());
            Err(Error::Conversion(format!("cannot convert Rust {rust} to a PHP array key, int|string").into()))
        }
    }
}

/// The arguments of a call: a tuple of up to six [`ToPhp`] values, or a slice of any number.
pub trait ToArguments {
    #[doc(hidden)]
    fn to_arguments(&self) -> Result<Vec<Value>, Error>;
}

impl ToArguments for () {
    fn to_arguments(&self) -> Result<Vec<Value>, Error> {
        Ok(Vec::new())
    }
}

impl<T: ToPhp> ToArguments for &[T] {
    fn to_arguments(&self) -> Result<Vec<Value>, Error> {
        self.iter().map(T::to_php).collect()
    }
}

macro_rules! tuples {
    ($(($($ty:ident $index:tt),*))*) => {$(
        impl<$($ty: ToPhp),*> ToPhp for ($($ty,)*) {
            fn to_php(&self) -> Result<Value, Error> {
                Ok(Array::list([$(self.$index.to_php()?),*]).into())
            }
        }

        impl<$($ty: ToPhp),*> ToArguments for ($($ty,)*) {
            fn to_arguments(&self) -> Result<Vec<Value>, Error> {
                Ok(vec![$(self.$index.to_php()?),*])
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
}

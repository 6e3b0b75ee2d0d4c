//! A serde type as a PHP value.

use php2rs::{Array, Str, Value};
use serde::{Serialize, ser};

use crate::embed::to_php::key;
use crate::embed::{Error, ToPhp};

type Result<T = Value> = std::result::Result<T, Error>;

pub(super) struct Serializer;

#[derive(Default)]
pub(super) struct Builder {
    array: Array,
    /// A map's key that waits for its value.
    key: Value,
    /// The enum variant that the array belongs to.
    variant: Option<&'static str>,
}

fn tagged(variant: Option<&str>, value: Value) -> Value {
    let Some(variant) = variant else { return value };
    let mut array = Array::new();
    array.insert(&Str::from(variant), value);
    array.into()
}

macro_rules! scalars {
    ($($method:ident: $ty:ty),*) => {$(
        fn $method(self, value: $ty) -> Result {
            value.to_php()
        }
    )*};
}

macro_rules! builders {
    ($($method:ident($($ignored:ty),*) $(, $variant:ident)?;)*) => {$(
        fn $method(self, $(_: $ignored,)* $($variant: &'static str, _: usize)?) -> Result<Builder> {
            Ok(Builder { $(variant: Some($variant),)? ..Builder::default() })
        }
    )*};
}

impl ser::Serializer for Serializer {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Builder;
    type SerializeTuple = Builder;
    type SerializeTupleStruct = Builder;
    type SerializeTupleVariant = Builder;
    type SerializeMap = Builder;
    type SerializeStruct = Builder;
    type SerializeStructVariant = Builder;

    scalars! {
        serialize_bool: bool, serialize_char: char, serialize_str: &str, serialize_bytes: &[u8],
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128,
        serialize_f32: f32, serialize_f64: f64
    }

    builders! {
        serialize_seq(Option<usize>);
        serialize_tuple(usize);
        serialize_tuple_struct(&'static str, usize);
        serialize_tuple_variant(&'static str, u32), variant;
        serialize_map(Option<usize>);
        serialize_struct(&'static str, usize);
        serialize_struct_variant(&'static str, u32), variant;
    }

    fn serialize_none(self) -> Result {
        Ok(Value::NULL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result {
        Ok(Value::NULL)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result {
        Ok(Value::NULL)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result {
        Ok(tagged(Some(variant), value.serialize(self)?))
    }
}

macro_rules! compounds {
    ($($compound:ident::$method:ident($($name:ident)?) = $add:ident;)*) => {$(
        impl ser::$compound for Builder {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<()> {
                self.array.$add($(&Str::from($name),)? value.serialize(Serializer)?);
                Ok(())
            }

            fn end(self) -> Result {
                Ok(tagged(self.variant, self.array.into()))
            }
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element() = push;
    SerializeTuple::serialize_element() = push;
    SerializeTupleStruct::serialize_field() = push;
    SerializeTupleVariant::serialize_field() = push;
    SerializeStruct::serialize_field(name) = insert;
    SerializeStructVariant::serialize_field(name) = insert;
}

impl ser::SerializeMap for Builder {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, name: &T) -> Result<()> {
        self.key = key::<T>(&name.serialize(Serializer)?)?.into();
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.array.insert(key::<Value>(&self.key)?, value.serialize(Serializer)?);
        Ok(())
    }

    fn end(self) -> Result {
        Ok(self.array.into())
    }
}

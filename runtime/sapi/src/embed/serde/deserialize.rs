//! A PHP value as a serde type.

use php2rs::{Array, Value, View};
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, Error as _, IntoDeserializer, Unexpected, Visitor};
use serde::forward_to_deserialize_any;

use crate::embed::{Error, MAX_DEPTH};

pub(super) struct Deserializer {
    value: Value,
    depth: usize,
    /// An integer key also fits a string, since PHP stores the key "8" as the integer 8.
    is_key: bool,
}

impl Deserializer {
    pub(super) fn new(value: &Value) -> Self {
        Self { value: value.get(), depth: 0, is_key: false }
    }

    fn part(&self, value: Value, is_key: bool) -> Self {
        Self { value, depth: self.depth + 1, is_key }
    }

    fn entries<'de>(&self, array: &Array) -> MapDeserializer<'de, impl Iterator<Item = (Self, Self)>, Error> {
        MapDeserializer::new(array.iter().map(|(key, value)| (self.part(key.into(), true), self.part(value, false))))
    }

    fn check_depth(&self) -> Result<(), Error> {
        if self.depth < MAX_DEPTH {
            return Ok(());
        }
        Err(Error::custom(format_args!("it contains itself, or nests deeper than {MAX_DEPTH} levels")))
    }
}

impl IntoDeserializer<'_, Error> for Deserializer {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> de::Deserializer<'de> for Deserializer {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.check_depth()?;
        match self.value.view() {
            View::Null => visitor.visit_unit(),
            View::Bool(flag) => visitor.visit_bool(flag),
            View::Int(int) => visitor.visit_i64(int),
            View::Float(float) => visitor.visit_f64(float),
            View::Str(bytes) => match str::from_utf8(bytes) {
                Ok(text) => visitor.visit_str(text),
                Err(_) => visitor.visit_bytes(bytes),
            },
            View::Array(list) if list.is_list() => {
                SeqDeserializer::new(list.values().map(|value| self.part(value, false))).deserialize_any(visitor)
            }
            View::Array(array) => self.entries(array).deserialize_any(visitor),
            View::Object(object) => match object.case_name() {
                Some(case) => visitor.visit_string(case.to_string()),
                None => self.entries(&object.visible_properties(None)?).deserialize_any(visitor),
            },
            View::Resource(_) | View::Ref(_) => Err(Error::invalid_type(Unexpected::Other("resource"), &visitor)),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value.as_int().filter(|_| self.is_key) {
            Some(int) => visitor.visit_string(int.to_string()),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    /// A list, and so the empty array, is a map too.
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.check_depth()?;
        match self.value.as_array() {
            Some(array) => self.entries(array).deserialize_any(visitor),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.check_depth()?;
        let name = match self.value.view() {
            View::Array(array) if array.len() == 1 => {
                return visitor.visit_enum(MapAccessDeserializer::new(self.entries(array)));
            }
            View::Object(object) => object.case_name(),
            _ => self.value.as_str().cloned(),
        };
        match name {
            Some(name) => visitor.visit_enum(name.to_string().into_deserializer()),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char bytes byte_buf unit unit_struct seq tuple tuple_struct
    }
}

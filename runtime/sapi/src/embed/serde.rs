//! Converting any type that serde knows.

mod deserialize;
mod serialize;

use std::fmt::Display;

use php2rs::Value;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, FromPhp, ToPhp};

/// Converts a value by way of serde, in the shapes that JSON would have. A struct becomes an array, and comes from an
/// array or from an object's public properties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T: Serialize> ToPhp for Serde<T> {
    fn to_php(&self) -> Result<Value, Error> {
        self.0.serialize(serialize::Serializer)
    }
}

impl<T: DeserializeOwned> FromPhp for Serde<T> {
    fn from_php(value: &Value) -> Result<Self, Error> {
        T::deserialize(deserialize::Deserializer::new(value)).map(Self).map_err(|error| match error {
            Error::Conversion(reason) => Error::unfit::<T>(value, format_args!(": {reason}")),
            other => other,
        })
    }
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::Conversion(message.to_string().into())
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::Conversion(message.to_string().into())
    }
}

//! PHP's conversions between types.

mod float;
mod numeric;
mod utf8;

pub use float::{push_float, push_float_with_point};
pub use numeric::{Numeric, fits_int, parse_numeric, str_to_float, str_to_int, wrap_to_int};
pub(crate) use numeric::{float_to_int, operand_to_int};
pub use utf8::next_char;

use crate::{
    Arg, Array, At, Here, Key, Num, Object, Piece, Result, Str, StrBuf, Tag, Value, View, at, diagnose, ini, literal,
    text, throw,
};

fn warn_of_nan(value: &Value, target: &str) -> Result<()> {
    if value.as_float().is_some_and(f64::is_nan) {
        diagnose!(WARNING, "unexpected NAN value was coerced to {target}")?;
    }
    Ok(())
}

impl Value {
    /// The value as a condition, with no warning for `NAN`.
    #[inline]
    pub fn is_truthy(&self) -> bool {
        match self.view() {
            View::Null => false,
            View::Bool(flag) => flag,
            View::Int(int) => int != 0,
            View::Float(float) => float != 0.0,
            View::Str(string) => !matches!(**string, [] | [b'0']),
            View::Array(array) => !array.is_empty(),
            View::Object(object) => object.any_native().is_none_or(crate::Native::is_truthy),
            View::Resource(_) => true,
            View::Ref(reference) => reference.get().is_truthy(),
        }
    }

    /// `(bool)`.
    #[inline]
    pub fn to_bool(&self) -> Result<bool> {
        to_bool(Here, self)
    }

    /// `(int)`.
    pub fn to_int(&self) -> Result<i64> {
        Ok(match self.view() {
            View::Int(int) => int,
            View::Float(float) => float_to_int(float)?,
            View::Str(string) => str_to_int(string),
            View::Object(object) => {
                diagnose!(WARNING, "Object of class {} could not be converted to int", object.class().name)?;
                1
            }
            View::Resource(resource) => resource.id(),
            View::Ref(reference) => reference.get().to_int()?,
            View::Null | View::Bool(_) | View::Array(_) => self.is_truthy().into(),
        })
    }

    /// `(float)`.
    pub fn to_float(&self) -> Result<f64> {
        Ok(match self.view() {
            View::Float(float) => float,
            View::Str(string) => str_to_float(string),
            View::Object(object) => {
                diagnose!(WARNING, "Object of class {} could not be converted to float", object.class().name)?;
                1.0
            }
            View::Ref(reference) => reference.get().to_float()?,
            _ => self.to_int()? as f64,
        })
    }

    /// `(string)`.
    pub fn to_str(&self) -> Result<Str> {
        Ok(match self.view() {
            View::Str(string) => string.clone(),
            View::Null | View::Bool(false) => Str::default(),
            View::Bool(true) => Str::byte(b'1'),
            View::Int(int) => Str::from_int(int),
            View::Float(float) => {
                warn_of_nan(self, "string")?;
                float_to_str(float, ini::settings().precision)
            }
            View::Array(_) => {
                diagnose!(WARNING, "Array to string conversion")?;
                literal!("Array").to_str()
            }
            View::Object(object) => match object.class().magic.to_string {
                Some(method) => method.call(object, &mut [])?.to_str()?,
                None => {
                    return Err(throw!(
                        Error,
                        "Object of class {} could not be converted to string",
                        object.class().name
                    ));
                }
            },
            View::Resource(resource) => text!("Resource id #{}", resource.id()),
            View::Ref(reference) => reference.get().to_str()?,
        })
    }

    /// `(array)`.
    pub fn to_array(&self) -> Result<Array> {
        Ok(match self.view() {
            View::Null => Array::new(),
            View::Array(array) => array.clone(),
            View::Object(object) => object.to_array(),
            View::Ref(reference) => reference.get().to_array()?,
            _ => {
                warn_of_nan(self, "array")?;
                Array::list([self.clone()])
            }
        })
    }

    /// `(object)`.
    pub fn to_object(&self) -> Result<Object> {
        let properties = match self.view() {
            View::Object(object) => return Ok(object.clone()),
            View::Ref(reference) => return reference.get().to_object(),
            View::Null => Array::new(),
            View::Array(array) => array.clone(),
            _ => {
                warn_of_nan(self, "object")?;
                Array::record([(literal!("scalar"), self.clone())])
            }
        };
        Object::standard(properties)
    }

    /// The type as error messages name it: `int`, `bool`, or an object's class.
    pub fn type_name(&self) -> Str {
        match self.view() {
            View::Null => literal!("null"),
            View::Bool(_) => literal!("bool"),
            View::Int(_) => literal!("int"),
            View::Float(_) => literal!("float"),
            View::Str(_) => literal!("string"),
            View::Array(_) => literal!("array"),
            View::Object(object) => {
                // What follows a NUL says where an anonymous class was declared.
                let name = &object.class().name;
                return name.slice(..name.iter().position(|&byte| byte == 0).unwrap_or(name.len()));
            }
            View::Resource(_) => literal!("resource"),
            View::Ref(reference) => return reference.get().type_name(),
        }
        .to_str()
    }

    /// Like [`Value::type_name`], but with `true` and `false`, as in "must be of type int, true given".
    pub fn given_name(&self) -> Str {
        match self.get().view() {
            View::Bool(flag) => text!("{flag}"),
            _ => self.type_name(),
        }
    }

    /// The integer or string that this value is as an array key, with PHP's diagnostics. `None` says that its type
    /// cannot be a key. Use [`Key::exact`] on the result.
    pub fn to_key(&self) -> Result<Option<Value>> {
        Ok(Some(match self.view() {
            View::Int(_) => self.clone(),
            View::Str(string) => Key::from(string).into(),
            View::Null => {
                diagnose!(DEPRECATED, "Using null as an array offset is deprecated, use an empty string instead")?;
                Str::default().into()
            }
            View::Bool(flag) => i64::from(flag).into(),
            View::Float(float) => operand_to_int(self, float.into())?.into(),
            View::Resource(resource) => {
                diagnose!(WARNING, "Resource ID#{0} used as offset, casting to integer ({0})", resource.id())?;
                resource.id().into()
            }
            View::Ref(reference) => return reference.get().to_key(),
            View::Array(_) | View::Object(_) => return Ok(None),
        }))
    }
}

/// A float as `echo` shows it with this `precision`, where -1 asks for the shortest form that reads back.
pub fn float_to_str(float: f64, precision: i32) -> Str {
    let mut text = StrBuf::with_capacity(24);
    push_float(&mut text, float, precision);
    text.finish()
}

/// A condition.
#[inline(always)]
pub fn to_bool<'a>(at: impl At, value: impl Into<Arg<'a>>) -> Result<bool> {
    #[inline(never)]
    fn counted(value: Arg<'_>) -> bool {
        value.is_truthy()
    }
    #[cold]
    fn nan() -> Result<bool> {
        warn_of_nan(&f64::NAN.into(), "bool").map(|()| true)
    }
    let value = value.into();
    match value.tag() {
        Tag::True => Ok(true),
        Tag::Undef | Tag::Null | Tag::False => Ok(false),
        Tag::Int => Ok(value.int() != 0),
        Tag::Float if value.float().is_nan() => at!(at, nan()),
        Tag::Float => Ok(value.float() != 0.0),
        _ => Ok(counted(value)),
    }
}

/// `(int)`.
#[inline(always)]
pub fn to_int<'a>(at: impl At, value: impl Into<Arg<'a>>) -> Result<i64> {
    let value = value.into();
    match value.tag() {
        Tag::Int => Ok(value.int()),
        Tag::Float if fits_int(value.float()) => Ok(value.float() as i64),
        _ => at!(at, { value }.to_int()),
    }
}

/// `(float)`.
#[inline(always)]
pub fn to_float<'a>(at: impl At, value: impl Into<Arg<'a>>) -> Result<f64> {
    let value = value.into();
    value.as_num().map(Num::to_float).map_or_else(|| at!(at, { value }.to_float()), Ok)
}

/// `(string)`.
#[inline(always)]
pub fn to_str<'a>(at: impl At, value: impl Into<Arg<'a>>) -> Result<Str> {
    let value = value.into();
    value.as_str().cloned().map_or_else(|| at!(at, { value }.to_str()), Ok)
}

/// A value as a part of a concatenation.
#[inline(always)]
pub fn piece(at: impl At, value: &Value) -> Result<Piece<'_>> {
    Ok(match (value.as_str(), value.as_int()) {
        (Some(string), _) => Piece::Borrowed(string),
        (_, Some(int)) => Piece::Int(int),
        _ => Piece::Owned(at!(at, Arg::from(value).to_str())?),
    })
}

/// Converts the parts in order, and joins them in one allocation. A part may be a reference.
#[inline]
pub fn join(at: impl At, parts: &[Arg<'_>]) -> Result<Str> {
    let size = |part: &Arg<'_>| {
        part.as_str().map(|string| string.len()).or(part.as_int().map(|int| Piece::Int(int).size_hint()))
    };
    let mut joined = crate::StrBuf::with_capacity(parts.iter().map(|part| size(part).unwrap_or(8)).sum());
    for part in parts {
        piece(at, part)?.write(&mut joined);
    }
    Ok(joined.finish())
}

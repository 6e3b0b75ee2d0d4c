//! Testing and converting types.

use php2rs::convert::{Numeric, parse_numeric};
use php2rs::{
    Callable, Literal, Ref, Result, Str, Tag, Value, View, classes, literal, lowercase, php_function, text, throw,
    value_error,
};

php2rs::export! {
    functions: [
        gettype, get_debug_type, settype, intval, floatval, doubleval, boolval, strval, is_null, is_resource, is_bool,
        is_int, is_integer, is_long, is_float, is_double, is_numeric, is_string, is_array, is_object, is_scalar,
        is_callable, is_iterable, is_countable,
    ],
}

#[php_function]
#[inline]
fn gettype(value: &Value) -> Literal {
    match value.view() {
        View::Null | View::Ref(_) => literal!("NULL"),
        View::Bool(_) => literal!("boolean"),
        View::Int(_) => literal!("integer"),
        View::Float(_) => literal!("double"),
        View::Str(_) => literal!("string"),
        View::Array(_) => literal!("array"),
        View::Object(_) => literal!("object"),
        View::Resource(_) if is_resource(value) => literal!("resource"),
        View::Resource(_) => literal!("resource (closed)"),
    }
}

#[php_function]
fn get_debug_type(value: &Value) -> Str {
    value
        .as_resource()
        .map_or_else(|| value.type_name(), |resource| text!("resource ({})", resource.type_name().unwrap_or("closed")))
}

#[php_function]
fn settype(#[ty("mixed")] var: &Ref, r#type: &Str) -> Result<bool> {
    let value = var.get();
    var.set(match &*lowercase(r#type) {
        b"int" | b"integer" => value.to_int()?.into(),
        b"float" | b"double" => value.to_float()?.into(),
        b"string" => match value.to_str() {
            Ok(string) => string.into(),
            Err(throw) => return php2rs::finally(Err(throw), || var.set(Str::default().into()).map(drop)),
        },
        b"array" => value.to_array()?.into(),
        b"object" => value.to_object()?.into(),
        b"bool" | b"boolean" => value.to_bool()?.into(),
        b"null" if value.as_float().is_some_and(f64::is_nan) => {
            php2rs::diagnose!(WARNING, "unexpected NAN value was coerced to null")?.into()
        }
        b"null" => Value::NULL,
        b"resource" => return Err(throw!(ValueError, "Cannot convert to resource type")),
        _ => return Err(value_error!(2, "must be a valid type")),
    })?;
    Ok(true)
}

#[php_function(shortcut = plain_int)]
fn intval(value: &Value, #[default(10)] base: i64) -> Result<i64> {
    value.as_str().filter(|_| base != 10).map_or_else(|| value.to_int(), |text| Ok(parse_in_base(text, base)))
}

#[inline(always)]
fn plain_int(arguments: &[Value]) -> Option<Value> {
    let [value] = arguments else { return None };
    match value.view() {
        View::Int(int) => Some(int.into()),
        View::Float(float) if php2rs::convert::fits_int(float) => Some((float as i64).into()),
        View::Str(text) => Some(php2rs::convert::str_to_int(text).into()),
        _ => None,
    }
}

/// The leading digits, which saturate. Base 0 takes the base from the prefix.
pub(crate) fn parse_in_base(text: &[u8], base: i64) -> i64 {
    let (sign, text) = match &text[text.iter().take_while(|byte| matches!(byte, b' ' | 9..=13)).count()..] {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] | rest => (1, rest),
    };
    let (base, digits) = match (base, text) {
        (0 | 16, [b'0', b'x' | b'X', rest @ ..]) => (16, rest),
        (0 | 2, [b'0', b'b' | b'B', rest @ ..]) => (2, rest),
        (0 | 8, [b'0', b'o' | b'O', rest @ ..]) | (0, [b'0', rest @ ..]) => (8, rest),
        (0, _) => (10, text),
        (2..=36, _) => (base, text),
        _ => return 0,
    };
    (digits.iter().map_while(|&byte| char::from(byte).to_digit(base as u32)))
        .fold(0, |number: i64, digit| number.saturating_mul(base).saturating_add(sign * i64::from(digit)))
}

#[php_function(alias = "doubleval")]
#[inline]
fn floatval(value: &Value) -> Result<f64> {
    value.to_float()
}

#[php_function]
#[inline]
fn boolval(value: &Value) -> Result<bool> {
    value.to_bool()
}

#[php_function]
#[inline]
fn strval(value: &Value) -> Result<Str> {
    value.to_str()
}

#[php_function]
#[inline]
fn is_null(value: &Value) -> bool {
    value.is_null()
}

#[php_function]
#[inline]
fn is_resource(value: &Value) -> bool {
    value.as_resource().is_some_and(|resource| resource.type_name().is_some())
}

#[php_function]
#[inline]
fn is_bool(value: &Value) -> bool {
    matches!(value.tag(), Tag::False | Tag::True)
}

#[php_function(alias = "is_integer", alias = "is_long")]
#[inline]
fn is_int(value: &Value) -> bool {
    value.tag() == Tag::Int
}

#[php_function(alias = "is_double")]
#[inline]
fn is_float(value: &Value) -> bool {
    value.tag() == Tag::Float
}

#[php_function]
#[inline]
fn is_numeric(value: &Value) -> bool {
    value.as_num().is_some() || value.as_str().is_some_and(|text| matches!(parse_numeric(text), Numeric::Whole(_)))
}

#[php_function]
#[inline]
fn is_string(value: &Value) -> bool {
    value.tag() == Tag::Str
}

#[php_function]
#[inline]
fn is_array(value: &Value) -> bool {
    value.tag() == Tag::Array
}

#[php_function]
#[inline]
fn is_object(value: &Value) -> bool {
    value.tag() == Tag::Object
}

#[php_function]
#[inline]
fn is_scalar(value: &Value) -> bool {
    (Tag::False..=Tag::Str).contains(&value.tag())
}

#[php_function]
#[inline]
fn is_iterable(value: &Value) -> bool {
    is_array(value) || value.as_object().is_some_and(|object| object.class().is::<classes::Traversable>())
}

#[php_function]
#[inline]
fn is_countable(value: &Value) -> bool {
    is_array(value) || value.as_object().is_some_and(|object| object.class().is::<classes::Countable>())
}

#[php_function]
fn is_callable(
    value: &Value,
    #[default(false)] syntax_only: bool,
    #[default(null)] callable_name: Option<&Ref>,
) -> Result<bool> {
    if let Some(target) = callable_name {
        target.set(name_of_callable(value)?.into())?;
    }
    Ok(match value.view() {
        View::Str(_) if syntax_only => true,
        View::Array(_) if syntax_only => pair(value).is_some(),
        // This spares making the reason for a refusal.
        View::Str(name) if php2rs::split_member(name).is_none() => php2rs::functions::find(name).is_some(),
        View::Str(_) | View::Array(_) | View::Object(_) => Callable::resolve(value)?.is_ok(),
        _ => false,
    })
}

/// The class and the method of an array that has the shape of a callback.
fn pair(value: &Value) -> Option<(Str, Str)> {
    let array = value.as_array().filter(|array| array.len() == 2)?;
    let target = array.value(0)?;
    let class = target.as_object().map(|object| object.class().name.to_str()).or_else(|| target.into_str());
    class.zip(array.value(1)?.into_str())
}

pub(crate) fn name_of_callable(value: &Value) -> Result<Str> {
    Ok(match value.view() {
        View::Array(_) => pair(value).map_or_else(|| "Array".into(), |(class, method)| text!("{class}::{method}")),
        View::Object(object) => match object.native::<classes::Closure>().map(|closure| closure.callee()) {
            Some(callee) if callee.decl.kind == php2rs::FunctionKind::Closure => callee.name(),
            Some(callee) => callee.describe(),
            None => text!("{}::__invoke", *object.class().name),
        },
        _ => value.to_str()?,
    })
}

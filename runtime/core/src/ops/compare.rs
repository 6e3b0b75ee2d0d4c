//! Loose and strict comparison.

use std::cmp::Ordering;

use crate::convert::{Numeric, float_to_str, parse_numeric};
use crate::{Arg, Array, At, Here, Num, Object, Result, Str, Tag, Value, View, at, diagnose, ini, throw};

/// Deeper nesting is taken for a structure that holds itself.
const MAX_DEPTH: u32 = 10_000;

/// PHP's loose order. Values that have no order, such as `NAN`, compare as `Greater` whichever comes first.
#[inline]
pub fn compare(left: &Value, right: &Value) -> Result<Ordering> {
    match (left.as_num(), right.as_num()) {
        (Some(left), Some(right)) => Ok(compare_numbers(left, right)),
        _ => loose(left.into(), right.into(), 0),
    }
}

#[inline(always)]
fn compare_numbers(left: Num, right: Num) -> Ordering {
    left.partial_cmp(&right).unwrap_or(Ordering::Greater)
}

fn descend(depth: u32) -> Result<u32> {
    if depth == MAX_DEPTH {
        return Err(throw!(Error, "Nesting level too deep - recursive dependency?"));
    }
    crate::check_stack(Here)?;
    Ok(depth + 1)
}

#[inline(never)]
fn loose(left: Arg<'_>, right: Arg<'_>, depth: u32) -> Result<Ordering> {
    Ok(match (left.view(), right.view()) {
        (View::Str(left), View::Str(right)) => compare_strings(left, right),
        (View::Int(_) | View::Float(_), View::Int(_) | View::Float(_)) => compare_numbers(left.num(), right.num()),
        (View::Ref(_), _) | (_, View::Ref(_)) => loose((&left.get()).into(), (&right.get()).into(), depth)?,
        (View::Null, View::Str(right)) => 0.cmp(&right.len()),
        (View::Str(left), View::Null) => left.len().cmp(&0),
        (View::Null | View::Bool(_), _) | (_, View::Null | View::Bool(_)) => left.is_truthy().cmp(&right.is_truthy()),
        (View::Float(float), View::Str(_)) | (View::Str(_), View::Float(float)) if float.is_nan() => Ordering::Greater,
        (View::Int(_) | View::Float(_), View::Str(right)) => compare_number_to_string(left.num(), right),
        (View::Str(left), View::Int(_) | View::Float(_)) => compare_number_to_string(right.num(), left).reverse(),
        (View::Array(_), View::Array(_)) if left.is_same(&right) => Ordering::Equal,
        (View::Array(left), View::Array(right)) => compare_arrays(left, right, descend(depth)?)?,
        (View::Object(left), View::Object(right)) => compare_objects(left, right, depth)?,
        (View::Object(object), _) | (_, View::Object(object)) if object.case_name().is_some() => Ordering::Greater,
        (View::Object(object), _) => compare_object_to(object, &right)?.unwrap_or(Ordering::Greater),
        (_, View::Object(object)) => compare_object_to(object, &left)?.map_or(Ordering::Greater, Ordering::reverse),
        (View::Array(_), _) => Ordering::Greater,
        (_, View::Array(_)) => Ordering::Less,
        _ => compare_numbers(left.to_float()?.into(), right.to_float()?.into()),
    })
}

/// Compares as numbers if both strings are numeric, and otherwise byte by byte.
#[inline]
pub fn compare_strings(left: &[u8], right: &[u8]) -> Ordering {
    match (left, right) {
        // Single digits order as their bytes do.
        ([left], [right]) => left.cmp(right),
        ([b':'..=u8::MAX, ..], _) | (_, [b':'..=u8::MAX, ..]) => left.cmp(right),
        _ => compare_numeric_strings(left, right).unwrap_or_else(|| left.cmp(right)),
    }
}

fn compare_numeric_strings(left: &[u8], right: &[u8]) -> Option<Ordering> {
    let Numeric::Whole(first) = parse_numeric(left) else { return None };
    let Numeric::Whole(second) = parse_numeric(right) else { return None };
    let overflows = |number: Num, text: &[u8]| !number.is_int() && !text.iter().any(|byte| b".eE".contains(byte));
    match (overflows(first, left), overflows(second, right)) {
        // Numbers that are too long to tell apart as floats compare as text.
        (true, true) if first == second => None,
        _ if first == second && first.to_float().is_infinite() => None,
        (true, false) if second.is_int() => Some(compare_numbers(first, 0.into())),
        (false, true) if first.is_int() => Some(compare_numbers(0.into(), second)),
        _ => Some(compare_numbers(first, second)),
    }
}

fn compare_number_to_string(number: Num, string: &Str) -> Ordering {
    if let Numeric::Whole(other) = parse_numeric(string) {
        return compare_numbers(number, other);
    }
    let text =
        number.as_int().map_or_else(|| float_to_str(number.to_float(), ini::settings().precision), Str::from_int);
    text.as_bytes().cmp(string)
}

fn compare_arrays(left: &Array, right: &Array, depth: u32) -> Result<Ordering> {
    if left.len() != right.len() {
        return Ok(left.len().cmp(&right.len()));
    }
    for (key, value) in left.entries() {
        let order = right.get(key).map_or(Ok(Ordering::Greater), |other| loose(value.into(), other.into(), depth))?;
        if order.is_ne() {
            return Ok(order);
        }
    }
    Ok(Ordering::Equal)
}

fn compare_objects(left: &Object, right: &Object, depth: u32) -> Result<Ordering> {
    if left == right {
        return Ok(Ordering::Equal);
    }
    if let Some(order) = left.any_native().and_then(|native| native.compare(left, right)) {
        return Ok(order?.unwrap_or(Ordering::Greater));
    }
    if left.class() != right.class() || left.case_name().is_some() {
        return Ok(Ordering::Greater);
    }
    compare_arrays(&left.realised()?.mangled_properties(), &right.realised()?.mangled_properties(), descend(depth)?)
}

fn compare_object_to(object: &Object, other: &Value) -> Result<Option<Ordering>> {
    if let Some(order) = object.any_native().and_then(|native| native.compare_to_scalar(other)) {
        return order;
    }
    Ok(Some(match other.view() {
        View::Str(string) if object.class().magic.to_string.is_some() => {
            compare_strings(&Value::from(object).to_str()?, string)
        }
        View::Int(_) | View::Float(_) => {
            diagnose!(
                NOTICE,
                "Object of class {} could not be converted to {}",
                object.class().name,
                other.type_name()
            )?;
            compare_numbers(1.into(), other.num())
        }
        _ => Ordering::Greater,
    }))
}

#[inline(always)]
fn relate<R>(
    at: impl At,
    left: Arg<'_>,
    right: Arg<'_>,
    compare: impl Fn(Num, Num) -> R,
    on_order: impl FnOnce(Ordering) -> R,
) -> Result<R> {
    if let Some(result) = super::operand::on_numbers(left, right, compare) {
        return Ok(result);
    }
    if let (Some(left), Some(right)) = (left.as_str(), right.as_str()) {
        return Ok(on_order(compare_strings(left, right)));
    }
    std::hint::cold_path();
    at!(at, loose(left, right, 0)).map(on_order)
}

macro_rules! relations {
    ($($(#[$doc:meta])* $name:ident($left:ident, $right:ident) -> $result:ty = $first:ident $second:ident, $numbers:expr, $order:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<'a>(at: impl At, $left: impl Into<Arg<'a>>, $right: impl Into<Arg<'a>>) -> Result<$result> {
            relate(at, $first.into(), $second.into(), $numbers, $order)
        }
    )*};
}

relations! {
    /// `==`.
    equal(left, right) -> bool = left right, |a, b| a == b, Ordering::is_eq;
    /// `<`.
    less(left, right) -> bool = left right, |a, b| a < b, Ordering::is_lt;
    /// `<=`.
    less_or_equal(left, right) -> bool = left right, |a, b| a <= b, Ordering::is_le;
    /// `>`, which is `<` with the operands swapped.
    greater(left, right) -> bool = right left, |a, b| a < b, Ordering::is_lt;
    /// `>=`.
    greater_or_equal(left, right) -> bool = right left, |a, b| a <= b, Ordering::is_le;
    /// `<=>`.
    spaceship(left, right) -> i64 = left right, |a, b| compare_numbers(a, b) as i64, |order| order as i64;
}

/// `===`. It fails only on arrays that hold themselves.
#[inline(always)]
pub fn identical<'a>(at: impl At, left: impl Into<Arg<'a>>, right: impl Into<Arg<'a>>) -> Result<bool> {
    let (left, right) = (left.into(), right.into());
    if left.tag() != right.tag() {
        return Ok(false);
    }
    match (left.tag(), left.as_str(), right.as_str()) {
        (Tag::Float, ..) => Ok(left.float() == right.float()),
        (_, Some(left), Some(right)) => Ok(left == right),
        (Tag::Array, ..) => at!(at, strict(left, right, 0)),
        _ => Ok(left.is_same(&right)),
    }
}

#[inline(never)]
fn strict(left: Arg<'_>, right: Arg<'_>, depth: u32) -> Result<bool> {
    let (Some(first), Some(second)) = (left.as_array(), right.as_array()) else { return identical(Here, left, right) };
    if left.is_same(&right) || first.len() != second.len() {
        return Ok(left.is_same(&right));
    }
    let depth = descend(depth)?;
    for ((key, value), (other_key, other)) in first.iter().zip(second.iter()) {
        if key != other_key || !strict((&value).into(), (&other).into(), depth)? {
            return Ok(false);
        }
    }
    Ok(true)
}

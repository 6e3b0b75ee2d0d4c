//! Searching and summarising an array's values.

use std::cmp::Ordering;

use php2rs::ops::{self, BinaryOp};
use php2rs::{
    Array, Here, Key, Num, Rest, Result, Value, View, complain, convert, php_function, type_error, value_error,
};

php2rs::export! {
    functions: [in_array, array_search, min, max, array_sum, array_product, array_count_values],
}

/// `===` or `==`, for an element that may be a reference.
#[inline(always)]
pub(super) fn is_match(needle: &Value, element: &Value, strict: bool) -> Result<bool> {
    match element.as_reference() {
        None if strict => ops::identical(Here, needle, element),
        Some(reference) if strict => ops::identical(Here, needle, &reference.get()),
        _ => ops::equal(Here, needle, element),
    }
}

#[inline]
fn find<'a>(needle: &Value, haystack: &'a Array, strict: bool) -> Result<Option<Key<'a>>> {
    // An element of the needle's own type is told apart with one comparison.
    match needle.view() {
        View::Int(int) => scan(needle, haystack, strict, move |element| element.as_int().is_some_and(|it| it != int)),
        // Lengths and first bytes agree often and at random, where a test of the outline is seldom mispredicted.
        View::Str(text) if strict || text.first() > Some(&b'9') => {
            let outline = text.outline();
            let is_other = move |element: &Value| element.as_str().is_some_and(|other| other.outline() != outline);
            scan(needle, haystack, strict, is_other)
        }
        _ => scan(needle, haystack, strict, |_| false),
    }
}

/// Compares the needle with each element that `is_other` does not rule out.
#[inline(always)]
fn scan<'a>(
    needle: &Value,
    haystack: &'a Array,
    strict: bool,
    is_other: impl Fn(&Value) -> bool,
) -> Result<Option<Key<'a>>> {
    if let Some(list) = haystack.as_list() {
        let mut rest = list.iter();
        while let Some(element) = rest.find(|element| !is_other(element)) {
            if is_match(needle, element, strict)? {
                return Ok(Some(Key::Int((list.len() - rest.len() - 1) as i64)));
            }
        }
        return Ok(None);
    }
    for (key, element) in haystack.entries() {
        if !is_other(element) && is_match(needle, element, strict)? {
            return Ok(Some(key));
        }
    }
    Ok(None)
}

#[php_function]
fn in_array(needle: &Value, haystack: &Array, #[default(false)] strict: bool) -> Result<bool> {
    Ok(find(needle, haystack, strict)?.is_some())
}

#[php_function(returns = "string|int|false")]
fn array_search(needle: &Value, haystack: &Array, #[default(false)] strict: bool) -> Result<Value> {
    Ok(find(needle, haystack, strict)?.map_or(Value::FALSE, Value::from))
}

#[php_function(shortcut = lesser_number)]
fn min(value: &Value, values: Rest<'_>) -> Result<Value> {
    extreme(value, values, Ordering::Less)
}

#[php_function(shortcut = greater_number)]
fn max(value: &Value, values: Rest<'_>) -> Result<Value> {
    extreme(value, values, Ordering::Greater)
}

#[inline(always)]
fn lesser_number(arguments: &[Value]) -> Option<Value> {
    extreme_number(arguments, |left, right| left < right, |candidate, best| candidate < best)
}

#[inline(always)]
fn greater_number(arguments: &[Value]) -> Option<Value> {
    extreme_number(arguments, |left, right| left >= right, |candidate, best| candidate > best)
}

/// PHP has a rule of its own for just two arguments, which shows in ties and with `NAN`.
#[inline(always)]
fn extreme_number(
    arguments: &[Value],
    keeps_left: impl Fn(Num, Num) -> bool,
    beats: impl Fn(Num, Num) -> bool,
) -> Option<Value> {
    match arguments {
        [] | [_] => None,
        [left, right] => {
            Some(if keeps_left(left.as_num()?, right.as_num()?) { left.num() } else { right.num() }.into())
        }
        [first, rest @ ..] => {
            let better = |best, candidate: &Value| {
                candidate.as_num().map(|candidate| if beats(candidate, best) { candidate } else { best })
            };
            rest.iter().try_fold(first.as_num()?, better).map(Value::from)
        }
    }
}

fn extreme(first: &Value, others: &[Value], wanted: Ordering) -> Result<Value> {
    // A callback is not compiled as a call with two arguments.
    if let [second] = others
        && php2rs::frame::with_top(|frame| Some(frame.parent()?.decl().is_builtin())) == Some(false)
    {
        let (pair, is_min) = ([first.clone(), second.clone()], wanted == Ordering::Less);
        let general = || Ok(if ops::compare(first, second)?.is_lt() == is_min { first } else { second }.clone());
        return if is_min { lesser_number(&pair) } else { greater_number(&pair) }.map_or_else(general, Ok);
    } else if !others.is_empty() {
        let mut best = first;
        for candidate in others {
            let beats = match (candidate.as_num(), best.as_num()) {
                (Some(candidate), Some(best)) => candidate.partial_cmp(&best) == Some(wanted),
                _ => ops::compare(candidate, best)? == wanted,
            };
            best = if beats { candidate } else { best };
        }
        return Ok(best.clone());
    }
    let array =
        first.as_array().ok_or_else(|| type_error!(1, "must be of type array, {} given", first.given_name()))?;
    let mut elements = array.entries().map(|(_, element)| element);
    let mut best = elements.next().ok_or_else(|| value_error!(1, "must contain at least one element"))?;
    for candidate in elements {
        if ops::compare(best, candidate)? == wanted.reverse() {
            best = candidate;
        }
    }
    Ok(best.get())
}

#[php_function]
fn array_sum(array: &Array) -> Result<Num> {
    let (mut sum, list) = (0_i64, array.as_list().unwrap_or_default());
    let summed = list.iter().map_while(|element| sum.checked_add(element.as_int()?).map(|next| sum = next)).count();
    if summed == array.len() {
        return Ok(sum.into());
    }
    array.entries().skip(summed).try_fold(Num::from(sum), |sum, (_, element)| {
        Ok(operand(element, BinaryOp::Add)?.map_or(sum, |number| sum + number))
    })
}

#[php_function]
fn array_product(array: &Array) -> Result<Num> {
    array.entries().try_fold(Num::from(1), |product, (_, element)| {
        Ok(operand(element, BinaryOp::Multiply)?.map_or(product, |number| product * number))
    })
}

#[inline(always)]
fn operand(element: &Value, op: BinaryOp) -> Result<Option<Num>> {
    element.as_num().map_or_else(|| convert_operand(&element.get(), op), |number| Ok(Some(number)))
}

fn convert_operand(element: &Value, op: BinaryOp) -> Result<Option<Num>> {
    let fallback = match element.view() {
        View::Str(text) if matches!(convert::parse_numeric(text), convert::Numeric::None) => Some(0.into()),
        View::Resource(resource) => Some(resource.id().into()),
        View::Array(_) | View::Object(_) => None,
        _ => return Ok(ops::binary(Here, element, BinaryOp::Multiply, 1_i64)?.as_num()),
    };
    let noun = if matches!(op, BinaryOp::Add) { "Addition" } else { "Multiplication" };
    complain!(WARNING, "{noun} is not supported on type {}", element.type_name()).map(|()| fallback)
}

#[php_function]
fn array_count_values(array: &Array) -> Result<Array> {
    let mut counts = Array::new();
    for value in array.values() {
        match Key::plain(&value) {
            Some(key) => {
                let count = counts.entry(key);
                *count = (count.as_int().unwrap_or(0) + 1).into();
            }
            None => complain!(WARNING, "Can only count string and integer values, entry skipped")?,
        }
    }
    Ok(counts)
}

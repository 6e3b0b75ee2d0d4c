//! Differences, intersections and duplicates.

use php2rs::{Array, Callable, Key, Param, Rest, Result, Tag, Value, php_function, throw};

use super::order::{Direction, Part, Rule, ask, sign};
use super::sort::SORT_STRING;
use super::sorted_sets::{self, Comparison, Operation};
use super::{arrays_in, filtered};

php2rs::export! {
    functions: [
        array_unique, array_diff, array_diff_key, array_diff_assoc, array_udiff, array_diff_ukey, array_udiff_assoc,
        array_diff_uassoc, array_udiff_uassoc, array_intersect, array_intersect_key, array_intersect_assoc,
        array_uintersect, array_intersect_ukey, array_uintersect_assoc, array_intersect_uassoc, array_uintersect_uassoc,
    ],
}

/// Lends a key that two values share exactly when they are equal as strings.
#[inline(always)]
fn with_text_key<R>(value: &Value, action: impl FnOnce(Key<'_>) -> R) -> Result<R> {
    Ok(match Key::plain(value).filter(|&key| key != Key::Int(i64::MIN)) {
        Some(key) => action(key),
        None => action(Key::from(&value.to_str()?)),
    })
}

fn text_set(arrays: &[&Array]) -> Result<Array> {
    let mut set = Array::with_hash_capacity(arrays.iter().map(|array| array.len()).sum());
    for (_, value) in arrays.iter().flat_map(|array| array.entries()) {
        with_text_key(value, |key| _ = set.entry(key))?;
    }
    Ok(set)
}

#[php_function]
fn array_unique(array: &Array, #[default(SORT_STRING)] flags: i64) -> Result<Array> {
    let rule = Rule::of(flags);
    if array.len() <= 1 {
        return Ok(array.clone());
    } else if flags == SORT_STRING || rule == Rule::Loose && array.entries().all(|(_, value)| value.tag() == Tag::Int) {
        let mut seen = Array::with_hash_capacity(array.len().min(1 << 14));
        return filtered(array.entries(), |_, value| {
            with_text_key(value, |key| std::mem::replace(seen.entry(key), Value::TRUE).is_null())
        });
    }
    let (mut items, mut unique) = (Part::Values.of(array), array.clone());
    rule.sort(&mut items, Direction::Ascending)?;
    let mut kept = items[0];
    for &item in &items[1..] {
        if rule.compare(&kept.0, &item.0)?.is_ne() {
            kept = item;
        } else {
            unique.remove_at(if kept.1 > item.1 { std::mem::replace(&mut kept, item).1 } else { item.1 });
        }
    }
    Ok(unique)
}

#[php_function]
fn array_diff(array: &Array, #[ty("array")] arrays: Rest<'_>) -> Result<Array> {
    let others = arrays_in(arrays, 2)?;
    if array.is_empty() {
        return Ok(Array::new());
    } else if array.len() > 1 && others.iter().all(|other| other.is_empty()) {
        return Ok(array.clone());
    }
    let excluded = text_set(&others)?;
    let kept = filtered(
        array.entries(),
        #[inline(always)]
        |_, value| {
            with_text_key(
                value,
                #[inline(always)]
                |key| excluded.get(key).is_none(),
            )
        },
    )?;
    // PHP gives back an array of one element as it is, which shows in its next index.
    Ok(if array.len() == 1 && kept.len() == 1 { array.clone() } else { kept })
}

#[php_function]
fn array_intersect(array: &Array, #[ty("array")] arrays: Rest<'_>) -> Result<Array> {
    let others = arrays_in(arrays, 2)?;
    // Converting an array or an object shows, so it happens as often as in PHP.
    if others
        .iter()
        .chain([&array])
        .flat_map(|array| array.entries())
        .any(|(_, value)| matches!(value.tag(), Tag::Array | Tag::Object))
    {
        return sorted_sets::combine(Operation::Intersection, array, &others, None, Some(Comparison::Text));
    }
    let sets = others.iter().map(|other| text_set(&[other])).collect::<Result<Vec<_>>>()?;
    let mut kept = filtered(array.entries(), |_, value| {
        with_text_key(value, |key| sets.iter().all(|set| set.get(key).is_some()))
    })?;
    kept.raise_next_index(array.next_index());
    Ok(kept)
}

/// Combines arrays by looking up each key, where `agrees` compares the values that a key has.
fn by_lookup(
    operation: Operation,
    array: &Array,
    others: &[Value],
    agrees: impl Fn(&Value, &Value) -> Result<bool>,
) -> Result<Array> {
    let others = arrays_in(others, 2)?;
    filtered(array.entries(), |key, value| {
        for other in &others {
            if other.get(key).map_or(Ok(false), |found| agrees(value, found))? != (operation == Operation::Intersection)
            {
                return Ok(false);
            }
        }
        Ok(true)
    })
}

fn is_same_text(left: &Value, right: &Value) -> Result<bool> {
    left.as_int()
        .zip(right.as_int())
        .map_or_else(|| Ok(left.to_str()? == right.to_str()?), |(left, right)| Ok(left == right))
}

/// Splits the arguments after the first into arrays and `N` callbacks. The first must be an array too.
fn split<'a, const N: usize>(first: &'a Value, rest: &'a [Value]) -> Result<(&'a Array, &'a [Value], Vec<Callable>)> {
    let Some(arrays) = rest.len().checked_sub(N) else {
        let name = php2rs::frame::with_top(|frame| Some(php2rs::call::describe(frame))).unwrap_or_default();
        return Err(throw!(
            ArgumentCountError,
            "{name}() expects at least {} arguments, {} given",
            N + 1,
            rest.len() + 1
        ));
    };
    let callbacks =
        (arrays..rest.len()).map(|index| Callable::extract(&rest[index], index + 1)).collect::<Result<_>>()?;
    Ok((arrays_in(std::slice::from_ref(first), 1)?[0], &rest[..arrays], callbacks))
}

#[php_function]
fn array_diff_key(array: &Array, #[ty("array")] arrays: Rest<'_>) -> Result<Array> {
    by_lookup(Operation::Difference, array, arrays, |_, _| Ok(true))
}

#[php_function]
fn array_diff_assoc(array: &Array, #[ty("array")] arrays: Rest<'_>) -> Result<Array> {
    by_lookup(Operation::Difference, array, arrays, is_same_text)
}

#[php_function]
fn array_udiff_assoc(
    #[ty("array")]
    #[unchecked]
    array: &Value,
    #[ty("")] rest: Rest<'_>,
) -> Result<Array> {
    let (array, others, callbacks) = split::<1>(array, rest)?;
    by_lookup(Operation::Difference, array, others, |left, right| Ok(sign(&ask(&callbacks[0], left, right)?)?.is_eq()))
}

#[php_function]
fn array_udiff(
    #[ty("array")]
    #[unchecked]
    array: &Value,
    #[ty("")] rest: Rest<'_>,
) -> Result<Array> {
    let (array, others, callbacks) = split::<1>(array, rest)?;
    sorted_sets::combine(
        Operation::Difference,
        array,
        &arrays_in(others, 2)?,
        None,
        Some(Comparison::Callback(&callbacks[0])),
    )
}

#[php_function]
fn array_diff_ukey(
    #[ty("array")]
    #[unchecked]
    array: &Value,
    #[ty("")] rest: Rest<'_>,
) -> Result<Array> {
    let (array, others, callbacks) = split::<1>(array, rest)?;
    sorted_sets::combine(
        Operation::Difference,
        array,
        &arrays_in(others, 2)?,
        Some(Comparison::Callback(&callbacks[0])),
        None,
    )
}

#[php_function]
fn array_diff_uassoc(
    #[ty("array")]
    #[unchecked]
    array: &Value,
    #[ty("")] rest: Rest<'_>,
) -> Result<Array> {
    let (array, others, callbacks) = split::<1>(array, rest)?;
    sorted_sets::combine(
        Operation::Difference,
        array,
        &arrays_in(others, 2)?,
        Some(Comparison::Callback(&callbacks[0])),
        Some(Comparison::Text),
    )
}

#[php_function]
fn array_udiff_uassoc(
    #[ty("array")]
    #[unchecked]
    array: &Value,
    #[ty("")] rest: Rest<'_>,
) -> Result<Array> {
    let (array, others, callbacks) = split::<2>(array, rest)?;
    sorted_sets::combine(
        Operation::Difference,
        array,
        &arrays_in(others, 2)?,
        Some(Comparison::Callback(&callbacks[1])),
        Some(Comparison::Callback(&callbacks[0])),
    )
}

#[php_function]
fn array_intersect_key(array: &Array, #[ty("array")] arrays: Rest<'_>) -> Result<Array> {
    by_lookup(Operation::Intersection, array, arrays, |_, _| Ok(true))
}

#[php_function]
fn array_intersect_assoc(array: &Array, #[ty("array")] arrays: Rest<'_>) -> Result<Array> {
    by_lookup(Operation::Intersection, array, arrays, is_same_text)
}

#[php_function]
fn array_uintersect_assoc(
    #[ty("array")]
    #[unchecked]
    array: &Value,
    #[ty("")] rest: Rest<'_>,
) -> Result<Array> {
    let (array, others, callbacks) = split::<1>(array, rest)?;
    by_lookup(
        Operation::Intersection,
        array,
        others,
        |left, right| Ok(sign(&ask(&callbacks[0], left, right)?)?.is_eq()),
    )
}

#[php_function]
fn array_uintersect(
    #[ty("array")]
    #[unchecked]
    array: &Value,
    #[ty("")] rest: Rest<'_>,
) -> Result<Array> {
    let (array, others, callbacks) = split::<1>(array, rest)?;
    sorted_sets::combine(
        Operation::Intersection,
        array,
        &arrays_in(others, 2)?,
        None,
        Some(Comparison::Callback(&callbacks[0])),
    )
}

#[php_function]
fn array_intersect_ukey(
    #[ty("array")]
    #[unchecked]
    array: &Value,
    #[ty("")] rest: Rest<'_>,
) -> Result<Array> {
    let (array, others, callbacks) = split::<1>(array, rest)?;
    sorted_sets::combine(
        Operation::Intersection,
        array,
        &arrays_in(others, 2)?,
        Some(Comparison::Callback(&callbacks[0])),
        None,
    )
}

#[php_function]
fn array_intersect_uassoc(
    #[ty("array")]
    #[unchecked]
    array: &Value,
    #[ty("")] rest: Rest<'_>,
) -> Result<Array> {
    let (array, others, callbacks) = split::<1>(array, rest)?;
    sorted_sets::combine(
        Operation::Intersection,
        array,
        &arrays_in(others, 2)?,
        Some(Comparison::Callback(&callbacks[0])),
        Some(Comparison::Text),
    )
}

#[php_function]
fn array_uintersect_uassoc(
    #[ty("array")]
    #[unchecked]
    array: &Value,
    #[ty("")] rest: Rest<'_>,
) -> Result<Array> {
    let (array, others, callbacks) = split::<2>(array, rest)?;
    sorted_sets::combine(
        Operation::Intersection,
        array,
        &arrays_in(others, 2)?,
        Some(Comparison::Callback(&callbacks[1])),
        Some(Comparison::Callback(&callbacks[0])),
    )
}

//! Differences, intersections and duplicates.

use php2rs::{Array, Callable, Key, Param, Rest, Result, Str, Tag, Value, php_function, throw};

use super::order::{Direction, Part, Rule, ask, sign};
use super::sort::SORT_STRING;
use super::sorted_sets::{self, Comparison, Operation};
use super::{arrays_in, each, filtered};

php2rs::export! {
    functions: [
        array_unique, array_diff, array_diff_key, array_diff_assoc, array_udiff, array_diff_ukey, array_udiff_assoc,
        array_diff_uassoc, array_udiff_uassoc, array_intersect, array_intersect_key, array_intersect_assoc,
        array_uintersect, array_intersect_ukey, array_uintersect_assoc, array_intersect_uassoc, array_uintersect_uassoc,
    ],
}

/// A key that two values share exactly when they are equal as strings. `text` holds a conversion.
#[inline(always)]
fn text_key<'a>(value: &'a Value, text: &'a mut Option<Str>) -> Result<Key<'a>> {
    match Key::plain(value) {
        Some(key) if key != Key::Int(i64::MIN) => Ok(key),
        _ => Ok(Key::from(&*text.insert(value.to_str()?))),
    }
}

fn text_set<'a>(arrays: impl Iterator<Item = &'a Array> + Clone) -> Result<Array> {
    let mut set = Array::with_hash_capacity(arrays.clone().map(Array::len).sum());
    for array in arrays {
        for (_, value) in array.entries() {
            set.entry(text_key(value, &mut None)?);
        }
    }
    Ok(set)
}

#[php_function]
fn array_unique(array: &Array, #[default(SORT_STRING)] flags: i64) -> Result<Array> {
    let rule = Rule::of(flags);
    if array.len() <= 1 {
        return Ok(array.clone());
    } else if flags == SORT_STRING || rule == Rule::Loose && array.entries().all(|(_, value)| value.tag() == Tag::Int) {
        return unique_as_text(array);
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

fn unique_as_text(array: &Array) -> Result<Array> {
    // Each text has the position where it first occurs.
    let mut firsts = Array::with_hash_capacity(array.len().min(1 << 14));
    for position in 0..array.end() {
        let Some((_, value)) = array.entry_at(position) else { continue };
        let first = firsts.entry(text_key(value, &mut None)?);
        if first.is_null() {
            *first = position.into();
        }
    }
    let mut unique = match array.as_list() {
        Some(list) if firsts.len() * 2 > list.len() => Array::with_capacity(list.len()),
        _ => Array::with_hash_capacity(firsts.len()),
    };
    for (_, position) in firsts.entries() {
        if let Some((key, value)) = array.entry_at(position.int() as usize) {
            unique.add(key, value.copy_element());
        }
    }
    Ok(unique)
}

/// So few strings are compared one by one sooner than a table of them is built.
const FEW: usize = 8;

#[php_function]
fn array_diff(array: &Array, #[ty("array")] arrays: Rest<'_>) -> Result<Array> {
    if array.is_empty() {
        return Ok(Array::new());
    } else if array.len() > 1 && each(arrays).all(Array::is_empty) {
        return Ok(array.clone());
    }
    let kept = if let [other] = arrays
        && let Some(few) = other.as_array().and_then(Array::as_list).filter(|list| list.len() <= FEW)
        && few.iter().all(|value| value.tag() == Tag::Str)
    {
        let mut outlines = [0; FEW];
        outlines.iter_mut().zip(few).for_each(|(outline, value)| *outline = value.as_str().map_or(0, Str::outline));
        let is_excluded = |text: &Str| {
            let outline = text.outline();
            outlines
                .iter()
                .zip(few)
                .any(|(&it, other)| it == outline && other.as_str().is_some_and(|it| it.equals_inline(text)))
        };
        filtered(
            array.entries(),
            #[inline(always)]
            |_, value| match value.as_str() {
                Some(text) => Ok(!is_excluded(text)),
                None => Ok(!is_excluded(&value.to_str()?)),
            },
        )?
    } else {
        let excluded = text_set(each(arrays))?;
        filtered(
            array.entries(),
            #[inline(always)]
            |_, value| Ok(!excluded.has(text_key(value, &mut None)?)),
        )?
    };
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
    let sets = others.iter().map(|other| text_set(std::iter::once(*other))).collect::<Result<Vec<_>>>()?;
    let mut kept = filtered(array.entries(), |_, value| {
        text_key(value, &mut None).map(|key| sets.iter().all(|set| set.has(key)))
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

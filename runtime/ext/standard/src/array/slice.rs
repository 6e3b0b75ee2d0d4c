//! Copying parts of an array.

use std::ops::Range;

use php2rs::{Array, Key, Result, Value, php_function, value_error};

use super::{extend_renumbered, shaped_like};

php2rs::export! {
    functions: [array_slice, array_reverse, array_chunk],
}

/// The elements that an offset and a length select. A negative one counts from the end.
pub(super) fn window(count: usize, offset: i64, length: Option<i64>) -> Range<usize> {
    let count = count as i64;
    let start = if offset < 0 { count + offset } else { offset }.clamp(0, count);
    let end = length.map_or(count, |length| if length < 0 { count + length } else { start.saturating_add(length) });
    start as usize..end.clamp(start, count) as usize
}

fn copied<'a>(
    model: &Array,
    entries: impl ExactSizeIterator<Item = (Key<'a>, &'a Value)>,
    preserve_keys: bool,
) -> Array {
    let is_named = matches!(model.keys().next(), Some(Key::Str(_)));
    let mut copy =
        if preserve_keys || is_named { shaped_like(model, entries.len()) } else { Array::with_capacity(entries.len()) };
    match preserve_keys {
        true => entries.for_each(|(key, element)| copy.add(key, element.copy_element())),
        false => extend_renumbered(&mut copy, entries),
    }
    copy
}

#[php_function]
fn array_slice(
    array: &Array,
    offset: i64,
    #[default(null)] length: Option<i64>,
    #[default(false)] preserve_keys: bool,
) -> Array {
    let range = window(array.len(), offset, length);
    match array.as_list() {
        Some(list) if !preserve_keys => {
            let part = &list[range];
            Array::from_fn(part.len(), |index| part[index].copy_element())
        }
        Some(list) => copied(array, range.map(|index| (Key::Int(index as i64), &list[index])), true),
        None => copied(array, array.entries().skip(range.start).take(range.len()), preserve_keys),
    }
}

#[php_function]
fn array_reverse(array: &Array, #[default(false)] preserve_keys: bool) -> Array {
    match array.as_list() {
        Some(list) if !preserve_keys => Array::from_fn(list.len(), |index| list[list.len() - 1 - index].copy_element()),
        _ => copied(array, array.entries().rev(), preserve_keys),
    }
}

#[php_function]
fn array_chunk(array: &Array, length: i64, #[default(false)] preserve_keys: bool) -> Result<Array> {
    let length = usize::try_from(length)
        .ok()
        .filter(|&length| length > 0)
        .ok_or_else(|| value_error!(2, "must be greater than 0"))?;
    let mut entries = array.entries();
    let chunk = |_| match entries.by_ref().take(length) {
        entries if preserve_keys => copied(array, entries, true),
        entries => entries.map(|(_, element)| element.copy_element()).collect(),
    };
    Ok((0..array.len().div_ceil(length)).map(chunk).collect())
}

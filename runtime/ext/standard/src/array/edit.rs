//! Adding and removing elements in place.

use php2rs::{Array, Ref, Rest, Result, Value, iterate, php_function};

use super::slice::window;
use super::{add_renumbered, edit_array, extend_renumbered, next_index_is_taken, shaped_like};

php2rs::export! {
    functions: [array_push, array_pop, array_shift, array_unshift, array_splice],
}

#[php_function]
#[inline]
fn array_push(#[ty("array")] array: &Ref, values: Rest<'_>) -> Result<usize> {
    let append = |array: &mut Array| {
        values.iter().try_for_each(|value| array.append().map(|slot| *slot = value.clone())).map(|()| array.len())
    };
    edit_array(array, append).ok_or_else(next_index_is_taken)
}

#[php_function]
#[inline]
fn array_pop(#[ty("array")] array: &Ref) -> Value {
    edit_array(array, Array::pop).unwrap_or_default().dereferenced()
}

/// Whether elements can move within the array's own storage.
#[inline]
fn is_plain_list(array: &Array) -> bool {
    array.as_list().is_some() && array.next_index() == array.len() as i64 && !iterate::is_walked(array)
}

#[php_function]
fn array_shift(#[ty("array")] array: &Ref) -> Value {
    edit_array(array, |array| {
        if array.is_empty() {
            return Value::NULL;
        } else if is_plain_list(array)
            && let Some(list) = array.as_list_mut()
        {
            list.rotate_left(1);
            return array.pop().unwrap_or_default().dereferenced();
        }
        splice(array, 0..1, [].iter()).values().next().unwrap_or_default()
    })
}

#[php_function]
fn array_unshift(#[ty("array")] array: &Ref, values: Rest<'_>) -> usize {
    edit_array(array, |array| {
        match array.as_list().filter(|_| !array.is_unique() && is_plain_list(array)) {
            // The copy that a shared list needs can leave the room at once.
            Some(list) => {
                let mut longer = Array::with_capacity(values.len() + list.len());
                longer.extend(values);
                longer.extend(list.iter().map(Value::copy_element));
                *array = longer;
            }
            None => _ = splice(array, 0..0, values.iter()),
        }
        array.len()
    })
}

#[php_function]
fn array_splice(
    #[ty("array")] array: &Ref,
    offset: i64,
    #[default(null)] length: Option<i64>,
    #[default([])] replacement: &Value,
) -> Result<Array> {
    let replacement = replacement.to_array()?;
    Ok(edit_array(array, |array| {
        splice(array, window(array.len(), offset, length), replacement.entries().map(|(_, value)| value))
    }))
}

/// Replaces the elements in `range`, renumbers the integer keys, and gives what it removed.
fn splice<'a>(
    array: &mut Array,
    range: std::ops::Range<usize>,
    added: impl ExactSizeIterator<Item = &'a Value>,
) -> Array {
    let (mut removed, count) = (Array::with_capacity(range.len()), added.len());
    if is_plain_list(array) {
        let grown = count.saturating_sub(range.len());
        (0..grown).for_each(|_| array.push(Value::NULL));
        let tail = &mut array.as_list_mut().unwrap_or_default()[range.start..];
        tail[..range.len()].iter_mut().for_each(|element| removed.push(std::mem::take(element)));
        let shrunk = range.len().saturating_sub(count);
        tail.rotate_right(grown);
        tail.rotate_left(shrunk);
        tail.iter_mut().zip(added).for_each(|(slot, value)| *slot = value.copy_element());
        (0..shrunk).for_each(|_| _ = array.pop());
        array.set_cursor(0);
        return removed;
    }
    let (mut rebuilt, mut entries) = (shaped_like(array, array.len() - range.len() + count), array.entries());
    extend_renumbered(&mut rebuilt, entries.by_ref().take(range.start));
    entries.by_ref().take(range.len()).for_each(|(key, value)| add_renumbered(&mut removed, key, value.copy_element()));
    added.for_each(|value| rebuilt.push(value.copy_element()));
    extend_renumbered(&mut rebuilt, entries);
    iterate::carry_walks(array, &mut rebuilt, |passed| {
        if passed < range.start { passed } else { passed.max(range.end) - range.len() + count }
    });
    *array = rebuilt;
    removed
}

//! The array functions.

pub(crate) mod aggregate;
pub(crate) mod callbacks;
pub(crate) mod count;
pub(crate) mod create;
pub(crate) mod edit;
mod hybrid_sort;
pub(crate) mod keys;
pub(crate) mod merge;
pub(crate) mod natural;
mod order;
pub(crate) mod pointer;
pub(crate) mod random;
pub(crate) mod range;
pub(crate) mod sets;
pub(crate) mod slice;
pub(crate) mod sort;
mod sorted_sets;
pub(crate) mod walk;

use php2rs::{Array, Entries, Key, Ref, Result, Throw, Value, heap, throw, type_error};

/// The most elements that an array holds.
const MAX_SIZE: usize = 1 << 30;

/// An empty list for a size that the program chose.
fn reserved_list(count: usize) -> Result<Array> {
    heap::reserve(count.saturating_mul(size_of::<Value>()))?;
    Ok(Array::with_capacity(count))
}

/// An empty array for `count` elements, in the form that `model` has.
#[inline]
fn shaped_like(model: &Array, count: usize) -> Array {
    if model.as_list().is_some() { Array::with_capacity(count) } else { Array::with_hash_capacity(count) }
}

/// Adds an element to an array that is being built, keeping only a string key.
#[inline(always)]
fn add_renumbered(target: &mut Array, key: Key<'_>, value: Value) {
    match key {
        Key::Int(_) => target.push(value),
        Key::Str(_) => target.insert(key, value),
    }
}

#[inline(always)]
fn extend_renumbered<'a>(target: &mut Array, entries: impl Iterator<Item = (Key<'a>, &'a Value)>) {
    for (key, value) in entries {
        add_renumbered(target, key, value.copy_element());
    }
}

/// The entries that `keeps` accepts, with their keys.
#[inline(always)]
fn filtered(entries: Entries<'_>, mut keeps: impl FnMut(Key<'_>, &Value) -> Result<bool>) -> Result<Array> {
    let (mut kept, room) = (Array::new(), entries.len().min(16));
    for (key, value) in entries {
        if keeps(key, value)? {
            if kept.is_empty() {
                kept =
                    if key.as_int().is_some() { Array::with_capacity(room) } else { Array::with_hash_capacity(room) };
            }
            kept.add(key, value.copy_element());
        }
    }
    Ok(kept)
}

/// Changes a by-reference array in place. `change` must not run PHP code.
#[inline]
fn edit_array<R>(variable: &Ref, change: impl FnOnce(&mut Array) -> R) -> R {
    variable.edit(|value| match value.as_array_mut() {
        Some(array) => change(array),
        None => change(&mut Array::new()),
    })
}

/// The arrays of a variadic parameter that is declared to take only them.
#[inline]
fn each(arrays: &[Value]) -> impl Iterator<Item = &Array> + Clone {
    arrays.iter().filter_map(Value::as_array)
}

/// The arrays among variadic arguments, of which the first is argument `number`.
fn arrays_in(arguments: &[Value], number: usize) -> Result<Vec<&Array>> {
    let refuse =
        |argument: &Value, number| type_error!(number, "must be of type array, {} given", argument.given_name());
    arguments
        .iter()
        .zip(number..)
        .map(|(argument, number)| argument.as_array().ok_or_else(|| refuse(argument, number)))
        .collect()
}

#[cold]
fn next_index_is_taken() -> Throw {
    throw!(Error, "Cannot add element to the array as the next element is already occupied")
}

/// The first argument of a function that takes an object in place of an array, but names only arrays when it refuses.
fn object_argument(value: &Value) -> Result<&php2rs::Object> {
    value.as_object().ok_or_else(|| type_error!(1, "must be of type array, {} given", value.given_name()))
}

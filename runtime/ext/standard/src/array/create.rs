//! Building arrays from keys, values and columns.

use php2rs::{Array, Key, Probe, Result, Value, View, frame, heap, php_function, throw, value_error};

use super::{MAX_SIZE, extend_renumbered, next_index_is_taken, reserved_list};

php2rs::export! {
    functions: [array_fill, array_fill_keys, array_combine, array_pad, array_column],
}

#[php_function]
fn array_fill(start_index: i64, count: i64, value: &Value) -> Result<Array> {
    let size = usize::try_from(count).map_err(|_| value_error!(2, "must be greater than or equal to 0"))?;
    if size >= MAX_SIZE {
        return Err(value_error!(2, "is too large"));
    } else if count > 0 && start_index.checked_add(count - 1).is_none() {
        return Err(next_index_is_taken());
    }
    heap::reserve(size * size_of::<Value>())?;
    if start_index == 0 {
        return Ok(std::iter::repeat_n(value, size).collect());
    }
    let mut filled = if (0..8).contains(&start_index) { Array::new() } else { Array::with_hash_capacity(size) };
    (0..count).for_each(|offset| filled.insert(start_index + offset, value));
    Ok(filled)
}

/// Sets an element whose key is an integer, or anything else as a string.
#[inline]
fn insert_by_text(array: &mut Array, key: &Value, value: Value) -> Result<()> {
    match Key::plain(key) {
        Some(key) => array.insert(key, value),
        None => array.insert(&key.to_str()?, value),
    }
    Ok(())
}

/// An array with room for these keys, which may turn out to be a list if they start like one.
fn room_for(keys: &Array) -> Array {
    match keys.values().next().and_then(|first| first.as_int()) {
        Some(0 | 1) => Array::with_capacity(keys.len() + 1),
        _ => Array::with_hash_capacity(keys.len()),
    }
}

#[php_function]
fn array_fill_keys(keys: &Array, value: &Value) -> Result<Array> {
    let mut filled = room_for(keys);
    keys.entries().try_for_each(|(_, key)| insert_by_text(&mut filled, key, value.clone()))?;
    Ok(filled)
}

#[php_function]
fn array_combine(keys: &Array, values: &Array) -> Result<Array> {
    if keys.len() != values.len() {
        return Err(value_error!(1, "and argument #2 ($values) must have the same number of elements"));
    }
    let mut combined = room_for(keys);
    for ((_, key), (_, value)) in keys.entries().zip(values.entries()) {
        insert_by_text(&mut combined, key, value.copy_element())?;
    }
    Ok(combined)
}

#[php_function]
fn array_pad(array: &Array, length: i64, value: &Value) -> Result<Array> {
    let size = length.unsigned_abs() as usize;
    if size > MAX_SIZE {
        return Err(value_error!(2, "must not exceed the maximum allowed array size"));
    } else if size <= array.len() {
        return Ok(array.clone());
    }
    let (mut padded, missing) = (reserved_list(size)?, size - array.len());
    let before = if length < 0 { missing } else { 0 };
    (0..before).for_each(|_| padded.push(value));
    extend_renumbered(&mut padded, array.entries());
    (before..missing).for_each(|_| padded.push(value));
    Ok(padded)
}

#[php_function]
fn array_column(
    array: &Array,
    #[ty("string|int|null")] column_key: &Value,
    #[ty("string|int|null")]
    #[default(null)]
    index_key: &Value,
) -> Result<Array> {
    let (column, index) = (Key::plain(column_key), Key::plain(index_key));
    let mut result = if index.is_none() { Array::with_capacity(array.len()) } else { Array::new() };
    for row in array.values() {
        let Some(value) = column.map_or_else(|| Ok(Some(row.clone())), |column| field(&row, column))? else { continue };
        match index.map(|index| field(&row, index)).transpose()?.flatten() {
            Some(key) => {
                let refuse = || throw!(TypeError, "Cannot access offset of type {} on array", key.type_name());
                result.insert(Key::exact(&key.to_key()?.ok_or_else(refuse)?), value);
            }
            None => result.push(value),
        }
    }
    Ok(result)
}

#[inline]
fn field(row: &Value, key: Key<'_>) -> Result<Option<Value>> {
    match row.view() {
        View::Array(row) => Ok(row.value(key)),
        View::Object(row) => {
            let (name, scope) = (key.to_str(), frame::scope());
            let exists = match row.class().lookup_property(&name, scope) {
                php2rs::Lookup::Declared(property) => row.has_value(property),
                _ => row.dynamic_properties().is_some_and(|dynamic| dynamic.get(Key::Str(&name)).is_some()),
            };
            (exists || row.probe(&name, scope, Probe::NotNull)?).then(|| row.get(&name, scope)).transpose()
        }
        _ => Ok(None),
    }
}

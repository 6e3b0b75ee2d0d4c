//! An array's keys and values.

use php2rs::{Array, Given, Key, Result, Str, Value, complain, diagnose, lowercase, php_function, type_error};

use super::aggregate::is_match;

php2rs::export! {
    functions: [
        array_keys, array_values, array_key_first, array_key_last, array_first, array_last, array_key_exists,
        key_exists, array_is_list, array_flip, array_change_key_case,
    ],
    constants: [CASE_LOWER, CASE_UPPER],
}

const CASE_LOWER: i64 = 0;
const CASE_UPPER: i64 = 1;

#[php_function]
fn array_keys(array: &Array, filter_value: Given<&Value>, #[default(false)] strict: bool) -> Result<Array> {
    let Some(wanted) = filter_value.0 else { return Ok(array.list_of(|key, _| key.into())) };
    let mut keys = Array::new();
    for (key, element) in array.entries() {
        if is_match(wanted, element, strict)? {
            keys.push(key);
        }
    }
    Ok(keys)
}

#[php_function]
#[inline]
fn array_values(array: &Array) -> Array {
    if array.as_list().is_some() && array.next_index() == array.len() as i64 {
        return array.clone();
    }
    array.list_of(|_, element| element.copy_element())
}

#[php_function(returns = "string|int|null")]
#[inline]
fn array_key_first(array: &Array) -> Value {
    array.keys().next().into()
}

#[php_function(returns = "string|int|null")]
#[inline]
fn array_key_last(array: &Array) -> Value {
    array.keys().next_back().into()
}

#[php_function]
#[inline]
fn array_first(array: &Array) -> Value {
    array.values().next().into()
}

#[php_function]
#[inline]
fn array_last(array: &Array) -> Value {
    array.values().next_back().into()
}

#[php_function(alias = "key_exists", shortcut = has_plain_key)]
fn array_key_exists(#[ty("")] key: &Value, array: &Array) -> Result<bool> {
    if key.is_null() {
        diagnose!(
            DEPRECATED,
            "Using null as the key parameter for array_key_exists() is deprecated, use an empty string instead"
        )?;
        return Ok(array.get(&Str::default()).is_some());
    }
    let key = key.to_key()?.ok_or_else(|| type_error!(1, "must be a valid array offset type"))?;
    Ok(array.get(Key::exact(&key)).is_some())
}

#[inline(always)]
fn has_plain_key(arguments: &[Value]) -> Option<Value> {
    let [key, array] = arguments else { return None };
    Some(array.as_array()?.get(Key::plain(key)?).is_some().into())
}

#[php_function]
#[inline]
fn array_is_list(array: &Array) -> bool {
    array.is_list()
}

#[php_function]
fn array_flip(array: &Array) -> Result<Array> {
    let mut flipped = Array::with_hash_capacity(array.len());
    for (key, value) in array.entries() {
        if let Some(value) = Key::plain(value) {
            flipped.insert(value, key);
        } else if let Some(value) = Key::plain(&value.get()) {
            flipped.insert(value, key);
        } else {
            complain!(WARNING, "Can only flip string and integer values, entry skipped")?;
        }
    }
    Ok(flipped)
}

#[php_function]
fn array_change_key_case(array: &Array, #[default(CASE_LOWER)] case: i64) -> Array {
    let mut changed = super::shaped_like(array, array.len());
    for (key, element) in array.entries() {
        match key {
            Key::Int(_) => changed.insert(key, element.copy_element()),
            Key::Str(name) if case == CASE_LOWER => changed.insert(Key::Str(&lowercase(name)), element.copy_element()),
            Key::Str(name) => {
                let mut upper = name.clone();
                upper.edit(0).make_ascii_uppercase();
                changed.insert(Key::Str(&upper), element.copy_element());
            }
        }
    }
    changed
}

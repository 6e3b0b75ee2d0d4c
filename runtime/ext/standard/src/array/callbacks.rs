//! Mapping, filtering and searching an array with a callback.

use php2rs::{Array, Callable, Callee, Here, Key, Rest, Result, Value, php_function};

use super::{arrays_in, filtered, shaped_like};

php2rs::export! {
    functions: [array_map, array_filter, array_reduce, array_find, array_find_key, array_any, array_all],
    constants: [ARRAY_FILTER_USE_BOTH, ARRAY_FILTER_USE_KEY],
}

const ARRAY_FILTER_USE_BOTH: i64 = 1;
const ARRAY_FILTER_USE_KEY: i64 = 2;

#[php_function]
fn array_map(callback: Option<Callable>, array: &Array, #[ty("array")] arrays: Rest<'_>) -> Result<Array> {
    let callback: Option<&Callee> = callback.as_deref();
    if !arrays.is_empty() {
        return map_together(callback, array, arrays);
    }
    let Some(callback) = callback else { return Ok(array.clone()) };
    let mut mapped = shaped_like(array, array.len());
    if let Some(list) = array.as_list() {
        for element in list {
            mapped.push(callback.call(Here, &mut [element.clone()])?);
        }
    } else {
        for (key, element) in array.entries() {
            mapped.add(key, callback.call(Here, &mut [element.clone()])?);
        }
    }
    Ok(mapped)
}

fn map_together(callback: Option<&Callee>, first: &Array, others: &[Value]) -> Result<Array> {
    let mut columns: Vec<_> = std::iter::once(first).chain(arrays_in(others, 3)?).map(Array::entries).collect();
    let length = columns.iter().map(ExactSizeIterator::len).max().unwrap_or(0);
    let (mut mapped, mut arguments) = (Array::with_capacity(length), Vec::new());
    for _ in 0..length {
        let row = columns.iter_mut().map(|column| Value::from(column.next().map(|(_, element)| element)));
        match callback {
            Some(callback) => {
                arguments.extend(row);
                mapped.push(callback.call(Here, &mut arguments)?);
                arguments.clear();
            }
            None => mapped.push(row.collect::<Array>()),
        }
    }
    Ok(mapped)
}

#[php_function]
fn array_filter(array: &Array, #[default(null)] callback: Option<Callable>, #[default(0)] mode: i64) -> Result<Array> {
    let Some(callback) = callback.as_deref() else { return filtered(array.entries(), |_, element| element.to_bool()) };
    filtered(array.entries(), |key, element| {
        match mode {
            0 => callback.call(Here, &mut [element.clone()]),
            ARRAY_FILTER_USE_KEY => callback.call(Here, &mut [key.into()]),
            _ => callback.call(Here, &mut [element.clone(), key.into()]),
        }?
        .to_bool()
    })
}

#[php_function]
fn array_reduce(array: &Array, callback: Callable, #[default(null)] initial: &Value) -> Result<Value> {
    let callback: &Callee = &callback;
    array.entries().try_fold(initial.clone(), |carry, (_, element)| callback.call(Here, &mut [carry, element.clone()]))
}

/// The first element for which the callback's verdict is `wanted`.
fn first_where<'a>(array: &'a Array, callback: &Callee, wanted: bool) -> Result<Option<(Key<'a>, &'a Value)>> {
    for (key, element) in array.entries() {
        if callback.call(Here, &mut [element.clone(), key.into()])?.to_bool()? == wanted {
            return Ok(Some((key, element)));
        }
    }
    Ok(None)
}

#[php_function]
fn array_find(array: &Array, callback: Callable) -> Result<Value> {
    Ok(first_where(array, &callback, true)?.map(|(_, element)| element.get()).into())
}

#[php_function]
fn array_find_key(array: &Array, callback: Callable) -> Result<Value> {
    Ok(first_where(array, &callback, true)?.map(|(key, _)| key).into())
}

#[php_function]
fn array_any(array: &Array, callback: Callable) -> Result<bool> {
    Ok(first_where(array, &callback, true)?.is_some())
}

#[php_function]
fn array_all(array: &Array, callback: Callable) -> Result<bool> {
    Ok(first_where(array, &callback, false)?.is_none())
}

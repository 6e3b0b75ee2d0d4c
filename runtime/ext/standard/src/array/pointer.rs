//! An array's internal pointer.

use php2rs::{Array, Key, Object, Ref, Result, Value, complain, php_function, request_local};

php2rs::export! {
    functions: [current, pos, key, next, prev, reset, end],
}

request_local! {
    /// The pointers into objects' properties, by id. Few objects ever have one.
    static OBJECT_POINTERS: Array;
}

/// An object's public properties, with its pointer.
fn properties_of(object: &Object) -> Result<Array> {
    complain!(
        DEPRECATED,
        "Calling {}() on an object is deprecated",
        php2rs::frame::with_top(|frame| Some(frame.decl().name.to_str())).unwrap_or_default()
    )?;
    let mut properties = super::filtered(object.to_array().entries(), |key, _| {
        Ok(!matches!(key, Key::Str(name) if name.starts_with(b"\0")))
    })?;
    let position = OBJECT_POINTERS.with(|pointers| pointers.value(i64::from(object.id())));
    properties.set_cursor(position.map_or(0, |position| position.int() as usize));
    Ok(properties)
}

fn remember(object: &Object, position: usize) {
    let id = i64::from(object.id());
    if OBJECT_POINTERS.with(|pointers| std::mem::replace(pointers.entry(id), position.into()).is_null()) {
        object.on_free(Box::new(move || _ = OBJECT_POINTERS.with(|pointers| pointers.remove(id))));
    }
}

#[inline]
fn element(array: &Array) -> Value {
    array.cursor().and_then(|position| array.entry_at(position)).map_or(Value::FALSE, |(_, element)| element.get())
}

#[inline]
fn key_of(array: &Array) -> Value {
    array.cursor().and_then(|position| array.entry_at(position)).map(|(key, _)| key).into()
}

#[inline]
fn read(subject: &Value, part: fn(&Array) -> Value) -> Result<Value> {
    match subject.as_array() {
        Some(array) => Ok(part(array)),
        _ => Ok(part(&properties_of(super::object_argument(subject)?)?)),
    }
}

#[php_function(alias = "pos", shortcut = element_of_array)]
#[inline]
fn current(
    #[ty("object|array")]
    #[unchecked]
    array: &Value,
) -> Result<Value> {
    read(array, element)
}

#[php_function(returns = "string|int|null", shortcut = key_of_array)]
#[inline]
fn key(
    #[ty("object|array")]
    #[unchecked]
    array: &Value,
) -> Result<Value> {
    read(array, key_of)
}

#[inline(always)]
fn element_of_array(arguments: &[Value]) -> Option<Value> {
    let [array] = arguments else { return None };
    array.as_array().map(element)
}

#[inline(always)]
fn key_of_array(arguments: &[Value]) -> Option<Value> {
    let [array] = arguments else { return None };
    array.as_array().map(key_of)
}

#[inline]
fn move_to(variable: &Ref, target: impl Fn(&Array) -> Option<usize>) -> Result<Value> {
    let step = |array: &mut Array| {
        let position = target(array).filter(|&position| position < array.end());
        if position != array.cursor() {
            array.set_cursor(position.unwrap_or(array.end()));
        }
        element(array)
    };
    if let Some(element) = variable.edit(|value| value.as_array_mut().map(step)) {
        return Ok(element);
    }
    let object = super::object_argument(&variable.get())?.clone();
    let mut properties = properties_of(&object)?;
    let element = step(&mut properties);
    remember(&object, properties.cursor().unwrap_or(properties.end()));
    Ok(element)
}

#[php_function]
#[inline]
fn next(
    #[ty("object|array")]
    #[unchecked]
    array: &Ref,
) -> Result<Value> {
    move_to(array, |array| array.seek(array.cursor()? + 1))
}

#[php_function]
fn prev(
    #[ty("object|array")]
    #[unchecked]
    array: &Ref,
) -> Result<Value> {
    move_to(array, |array| (0..array.cursor()?).rfind(|&position| array.entry_at(position).is_some()))
}

#[php_function]
#[inline]
fn reset(
    #[ty("object|array")]
    #[unchecked]
    array: &Ref,
) -> Result<Value> {
    move_to(array, |array| array.seek(0))
}

#[php_function]
#[inline]
fn end(
    #[ty("object|array")]
    #[unchecked]
    array: &Ref,
) -> Result<Value> {
    move_to(array, |array| array.end().checked_sub(1))
}

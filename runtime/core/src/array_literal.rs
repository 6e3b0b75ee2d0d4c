//! Building the array that `[...]` spells.

use crate::{Array, At, Here, Iter, Key, Literal, Result, Throw, Value, at, classes, throw};

#[cold]
pub fn next_index_taken() -> Throw {
    throw!(Error, "Cannot add element to the array as the next element is already occupied")
}

/// `[value]`.
#[inline]
pub fn push(at: impl At, array: &mut Array, value: Value) -> Result<()> {
    *array.append().ok_or_else(|| at!(at, next_index_taken()))? = value;
    Ok(())
}

/// `[key => value]`.
#[inline]
pub fn insert(at: impl At, array: &mut Array, key: &Value, value: Value) -> Result<()> {
    match Key::plain(key) {
        Some(key) => array.insert(key, value),
        None => array.insert(Key::exact(&at!(at, convert_key(key))?), value),
    }
    Ok(())
}

#[cold]
fn convert_key(key: &Value) -> Result<Value> {
    key.to_key()?.ok_or_else(|| throw!(TypeError, "Cannot access offset of type {} on array", key.type_name()))
}

/// `[...source]`.
pub fn spread(array: &mut Array, source: Value) -> Result<()> {
    let mut add = |key: Key<'_>, value: Value| match key {
        Key::Int(_) => push(Here, array, value),
        Key::Str(_) => {
            array.insert(key, value);
            Ok(())
        }
    };
    if let Some(source) = source.as_array() {
        return source.entries().try_for_each(|(key, value)| add(key, value.copy_element()));
    }
    match source.as_object() {
        Some(object) if object.class().is::<classes::Traversable>() => {}
        Some(_) => {
            return Err(throw!(
                TypeError,
                "Only arrays and Traversables can be unpacked, {} given",
                source.given_name()
            ));
        }
        None => {
            return Err(throw!(Error, "Only arrays and Traversables can be unpacked, {} given", source.given_name()));
        }
    }
    let mut iter = Iter::new(Here, source)?;
    while let Some(value) = iter.next(Here)? {
        let key = iter.key(Here)?;
        add(
            Key::plain(&key).ok_or_else(|| throw!(Error, "Keys must be of type int|string during array unpacking"))?,
            value,
        )?;
    }
    Ok(())
}

/// Decodes an array of literals, which the compiler writes as bytes because rustc is slow on large statics.
///
/// A value is a letter and its data: `n`, `f` and `t` alone, `i` or `d` and eight bytes, `s` with a length and the
/// bytes, or `a` with a count and the elements. An element is a value, after `k` and a key if it has one.
pub fn decode(mut bytes: &[u8]) -> Value {
    value(&mut bytes)
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> &'a [u8] {
    bytes.split_off(..count).expect("the compiler writes whole values")
}

fn word(bytes: &mut &[u8]) -> u64 {
    take(bytes, 8).iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

fn value(bytes: &mut &[u8]) -> Value {
    match take(bytes, 1)[0] {
        b'f' => Value::FALSE,
        b't' => Value::TRUE,
        b'i' => (word(bytes) as i64).into(),
        b'd' => f64::from_bits(word(bytes)).into(),
        b's' => {
            let length = word(bytes) as usize;
            Literal::intern(take(bytes, length)).into()
        }
        b'a' => {
            let count = word(bytes) as usize;
            let mut array =
                if bytes.starts_with(b"ks") { Array::with_hash_capacity(count) } else { Array::with_capacity(count) };
            for _ in 0..count {
                let key = bytes.starts_with(b"k").then(|| {
                    take(bytes, 1);
                    value(bytes)
                });
                match key.as_ref().and_then(Key::plain) {
                    Some(key) => array.insert(key, value(bytes)),
                    None => array.push(value(bytes)),
                }
            }
            array.into()
        }
        _ => Value::NULL,
    }
}

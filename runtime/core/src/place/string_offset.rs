//! `$string[$offset]`.

use super::Step;
use crate::convert::{self, Numeric};
use crate::property::Fetch;
use crate::{Result, Str, Throw, Value, View, diagnose, heap, throw};

/// The offset that `key` gives. A quiet fetch gives `None` for a string that is no number.
fn offset(key: &Value, fetch: Fetch) -> Result<Option<i64>> {
    let refuse = || throw!(TypeError, "Cannot access offset of type {} on string", key.type_name());
    match key.view() {
        View::Int(offset) => Ok(Some(offset)),
        View::Str(text) => match convert::parse_numeric(text) {
            Numeric::Whole(number) if number.is_int() => Ok(number.as_int()),
            Numeric::Leading(number) if number.is_int() => {
                diagnose!(WARNING, "Illegal string offset \"{text}\"")?;
                Ok(number.as_int())
            }
            _ if fetch == Fetch::Quiet => Ok(None),
            _ => Err(refuse()),
        },
        View::Null | View::Bool(_) | View::Float(_) => {
            if fetch == Fetch::Loud {
                diagnose!(WARNING, "String offset cast occurred")?;
            }
            key.as_float().map_or_else(|| key.to_int(), |float| Ok(convert::wrap_to_int(float))).map(Some)
        }
        _ => Err(refuse()),
    }
}

/// A negative offset counts from the end.
fn position(len: usize, offset: i64) -> Option<usize> {
    if offset < 0 { len.checked_add_signed(offset as isize) } else { Some(offset as usize) }
}

fn byte_at(string: &[u8], offset: i64) -> Option<u8> {
    string.get(position(string.len(), offset)?).copied()
}

pub(super) fn read(string: &Str, key: &Value, fetch: Fetch) -> Result<Value> {
    let Some(offset) = offset(key, fetch)? else { return Ok(Value::NULL) };
    match byte_at(string, offset) {
        Some(byte) => Ok(Str::byte(byte).into()),
        None if fetch == Fetch::Quiet => Ok(Value::NULL),
        None => diagnose!(WARNING, "Uninitialized string offset {offset}").map(|()| Str::default().into()),
    }
}

/// The byte that `isset` finds.
pub(super) fn probe(string: &Str, key: &Value) -> Result<Option<u8>> {
    let offset = match key.view() {
        View::Str(text) => match convert::parse_numeric(text) {
            Numeric::Whole(number) => number.as_int(),
            Numeric::Leading(_) | Numeric::None => None,
        },
        View::Float(float) => Some(convert::operand_to_int(key, float.into())?),
        View::Null | View::Bool(_) | View::Int(_) => Some(key.to_int()?),
        _ => None,
    };
    Ok(offset.and_then(|offset| byte_at(string, offset)))
}

/// Runs the checks of `$string[$key] = $value`, and gives the position and the byte to write.
pub(super) fn prepare_write(len: usize, key: &Value, value: &Value) -> Result<Option<(usize, u8)>> {
    let offset = offset(key, Fetch::Loud)?.unwrap_or(0);
    let Some(position) = position(len, offset) else {
        return diagnose!(WARNING, "Illegal string offset {offset}").map(|()| None);
    };
    let text = value.to_str()?;
    let &byte = text.first().ok_or_else(|| throw!(Error, "Cannot assign an empty string to a string offset"))?;
    if text.len() > 1 {
        diagnose!(WARNING, "Only the first byte will be assigned to the string offset")?;
    }
    heap::reserve(position.saturating_sub(len))?;
    Ok(Some((position, byte)))
}

pub(super) fn write(string: &mut Str, position: usize, byte: u8) {
    let padding = (position + 1).saturating_sub(string.len());
    let bytes = string.edit(padding);
    bytes.push_repeated(b' ', padding);
    bytes[position] = byte;
}

/// The error for using a string offset as anything but a value. A bad offset is reported first.
pub(super) fn refuse(step: &Step<'_>, message: &str) -> Throw {
    match step {
        Step::Index(key) => offset(key, Fetch::Loud).err().unwrap_or_else(|| throw!(Error, "{message}")),
        _ => throw!(Error, "[] operator not supported for strings"),
    }
}

//! Splitting and joining.

use php2rs::{
    Array, OrFalse, Result, Str, StrBuf, Value, View, heap, php_function, request_local, throw, type_error, value_error,
};

use super::byte_set::ByteSet;
use super::search::{each_position, find_each};

php2rs::export! {
    functions: [explode, implode, join, str_split, strtok],
}

const PHP_INT_MAX: i64 = i64::MAX;

#[php_function]
fn explode(separator: &Str, string: &Str, #[default(PHP_INT_MAX)] limit: i64) -> Result<Array> {
    if separator.is_empty() {
        return Err(value_error!(1, "must not be empty"));
    }
    let mut cuts = if limit < 0 { usize::MAX } else { (limit as usize).saturating_sub(1) };
    // Counting one byte is vectorised, and far cheaper than growing the list.
    let expected = match **separator {
        [byte] if cuts >= string.len() => memchr::memchr_iter(byte, string).count(),
        _ => cuts.min(3),
    };
    heap::reserve(expected * size_of::<Value>())?;
    let (mut parts, mut start) = (Array::with_capacity(expected + 1), 0);
    if let [byte] = **separator
        && cuts >= string.len()
        && expected * 16 > string.len()
    {
        each_position(string, byte, |found| {
            parts.push(string.slice(start..found));
            start = found + 1;
        });
    } else if cuts > 0 && expected > 0 {
        find_each(string, separator, |found| {
            parts.push(string.slice(start..found));
            (start, cuts) = (found + separator.len(), cuts - 1);
            cuts > 0
        });
    }
    parts.push(string.slice(start..));
    if limit < 0 {
        parts = parts.values().take(parts.len().saturating_sub(limit.unsigned_abs() as usize)).collect();
    }
    Ok(parts)
}

#[php_function(alias = "join")]
fn implode(#[ty("array|string")] separator: &Value, #[default(null)] array: Option<&Array>) -> Result<Str> {
    let (separator, array): (&[u8], _) = match (separator.view(), array) {
        (View::Str(separator), Some(array)) => (separator, array),
        (View::Array(array), None) => (b"", array),
        (View::Array(_), _) => return Err(type_error!(1, "must be of type string, array given")),
        _ => {
            let name = php2rs::frame::with_top(|frame| Some(frame.decl().name.to_str())).unwrap_or_default();
            return Err(throw!(
                TypeError,
                "{name}(): If argument #1 ($separator) is of type string, argument #2 ($array) must be of type array, \
                 null given"
            ));
        }
    };
    if array.len() <= 1 {
        return array.values().next().map_or(Ok(Str::default()), |only| only.to_str());
    }
    let size = array.entries().map(|(_, value)| value.as_str().map_or(6, |part| part.len()) + separator.len()).sum();
    heap::reserve(size)?;
    let mut out = StrBuf::with_capacity(size);
    for (_, value) in array.entries() {
        match (value.as_str(), value.as_int()) {
            (Some(part), _) => out.push_part(part, ..),
            (_, Some(int)) => out.push_int(int),
            _ => out.push(&value.get().to_str()?),
        }
        match *separator {
            [] => {}
            [byte] => out.push_byte(byte),
            [first, second] => out.push(&[first, second]),
            _ => out.push(separator),
        }
    }
    out.truncate(out.len() - separator.len());
    Ok(out.finish())
}

#[php_function]
fn str_split(string: &Str, #[default(1)] length: i64) -> Result<Array> {
    if length < 1 {
        return Err(value_error!(2, "must be greater than 0"));
    }
    heap::reserve(string.len() / length as usize * size_of::<Value>())?;
    Ok(string.chunks(length as usize).map(Str::new).collect())
}

request_local! {
    /// What `strtok` is splitting, and how far it has come.
    static TOKENS: (Str, usize);
}

#[php_function]
fn strtok(string: &Str, #[default(null)] token: Option<&Str>) -> Result<OrFalse<Str>> {
    let separators = ByteSet::of(token.unwrap_or(string));
    let (has_subject, found) = TOKENS.with(|(subject, position)| {
        if token.is_some() {
            (*subject, *position) = (string.clone(), 1);
        }
        // The position counts from 1, so that 0 says that there is no subject.
        let Some(rest) = position.checked_sub(1).and_then(|at| subject.get(at..)).filter(|rest| !rest.is_empty())
        else {
            return (*position > 0, None);
        };
        let start = rest.iter().take_while(|&&byte| separators.has(byte)).count();
        let end = start + rest[start..].iter().take_while(|&&byte| !separators.has(byte)).count();
        *position = if end > start { *position + end + 1 } else { 0 };
        (true, (end > start).then(|| Str::new(&rest[start..end])))
    });
    if !has_subject {
        php2rs::complain!(WARNING, "Both arguments must be provided when starting tokenization")?;
    }
    Ok(OrFalse(found))
}

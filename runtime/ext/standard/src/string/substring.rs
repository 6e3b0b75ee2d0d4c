//! Parts of strings by position, and single bytes.

use std::ops::Range;

use php2rs::{Array, Result, Str, StrBuf, Value, complain, php_function, type_error, value_error};

php2rs::export! {
    functions: [substr, substr_replace, substr_compare, ord, chr],
}

/// The range that an offset and a length choose. Either counts from the end when it is negative.
#[inline]
pub(crate) fn span(size: usize, offset: i64, length: Option<i64>) -> Range<usize> {
    let clamp = |count: i64, size: usize| match count {
        0.. => size.min(count as usize),
        _ => size.saturating_sub(count.unsigned_abs() as usize),
    };
    let start = clamp(offset, size);
    start..length.map_or(size, |length| start + clamp(length, size - start))
}

#[php_function]
#[inline]
fn substr(string: &Str, offset: i64, #[default(null)] length: Option<i64>) -> Str {
    string.slice(span(string.len(), offset, length))
}

#[php_function(returns = "array|string")]
fn substr_replace(
    #[ty("array|string")] string: &Value,
    #[ty("array|string")] replace: &Value,
    #[ty("array|int")] offset: &Value,
    #[ty("array|int|null")]
    #[default(null)]
    length: &Value,
) -> Result<Value> {
    /// An array gives one element for each subject, and anything else applies to them all.
    fn each(argument: &Value) -> impl FnMut() -> Option<Value> {
        let mut elements = argument.as_array().map(Array::values);
        move || elements.as_mut().map_or_else(|| Some(argument.clone()).filter(|_| !argument.is_null()), Iterator::next)
    }
    let (mut replacements, mut offsets, mut lengths) = (each(replace), each(offset), each(length));
    let mut splice = |subject: &Value| {
        let subject = subject.to_str()?;
        let offset = offsets().map_or(Ok(0), |offset| offset.to_int())?;
        let range = span(subject.len(), offset, lengths().map(|length| length.to_int()).transpose()?);
        let replacement = replacements().map_or(Ok(Str::default()), |replacement| replacement.to_str())?;
        let mut out = StrBuf::with_capacity(subject.len() - range.len() + replacement.len());
        [&subject[..range.start], &replacement, &subject[range.end..]].into_iter().for_each(|part| out.push(part));
        Ok(Value::from(out))
    };
    let Some(subjects) = string.as_array() else {
        return match [(3, offset), (4, length)].iter().find(|(_, argument)| argument.as_array().is_some()) {
            Some(&(number, _)) => Err(type_error!(number, "cannot be an array when working on a single string")),
            None => splice(string),
        };
    };
    let mut results = Array::new();
    for (key, subject) in subjects.iter() {
        results.insert(key, splice(&subject)?);
    }
    Ok(results.into())
}

#[php_function]
fn substr_compare(
    haystack: &Str,
    needle: &Str,
    offset: i64,
    #[default(null)] length: Option<i64>,
    #[default(false)] case_insensitive: bool,
) -> Result<i64> {
    match length {
        Some(0) => return Ok(0),
        Some(..0) => return Err(value_error!(4, "must be greater than or equal to 0")),
        _ if offset > haystack.len() as i64 => {
            return Err(value_error!(3, "must be contained in argument #1 ($haystack)"));
        }
        _ => {}
    }
    let (left, right) = (&haystack[span(haystack.len(), offset, length)], &needle[span(needle.len(), 0, length)]);
    let fold = |byte: &u8| i64::from(if case_insensitive { byte.to_ascii_lowercase() } else { *byte });
    let mut differences = left.iter().zip(right).map(|(left, right)| fold(left) - fold(right));
    Ok(differences.find(|&difference| difference != 0).unwrap_or(left.len().cmp(&right.len()) as i64))
}

#[php_function(shortcut = ord_of_byte)]
fn ord(character: &Str) -> Result<i64> {
    match character.len() {
        0 => complain!(DEPRECATED, "Providing an empty string is deprecated")?,
        1 => {}
        _ => complain!(
            DEPRECATED,
            "Providing a string that is not one byte long is deprecated. Use ord($str[0]) instead"
        )?,
    }
    Ok(character.first().copied().map_or(0, i64::from))
}

#[inline(always)]
fn ord_of_byte(arguments: &[Value]) -> Option<Value> {
    let [character] = arguments else { return None };
    let [byte] = *character.as_str()?.as_bytes() else { return None };
    Some(i64::from(byte).into())
}

#[php_function(shortcut = chr_of_byte)]
fn chr(codepoint: i64) -> Result<Str> {
    if u8::try_from(codepoint).is_err() {
        complain!(
            DEPRECATED,
            "Providing a value not in-between 0 and 255 is deprecated, this is because a byte value must be in the \
             [0, 255] interval. The value used will be constrained using % 256"
        )?;
    }
    Ok(Str::byte(codepoint as u8))
}

#[inline(always)]
fn chr_of_byte(arguments: &[Value]) -> Option<Value> {
    let [codepoint] = arguments else { return None };
    Some(Str::byte(codepoint.as_int()?.try_into().ok()?).into())
}

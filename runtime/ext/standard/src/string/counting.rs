//! Counting bytes and words, and counting with strings.

use php2rs::{Array, Result, Str, StrBuf, Value, php_function, value_error};

use super::byte_set::ByteSet;

php2rs::export! {
    functions: [count_chars, str_word_count, str_increment, str_decrement],
}

#[php_function(returns = "array|string")]
fn count_chars(string: &Str, #[default(0)] mode: i64) -> Result<Value> {
    if !(0..=4).contains(&mode) {
        return Err(value_error!(2, "must be between 0 and 4 (inclusive)"));
    }
    let mut counts = [0i64; 256];
    string.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    let listed = (0..=u8::MAX).zip(counts).filter(|&(_, count)| mode == 0 || (count > 0) == (mode % 2 == 1));
    if mode >= 3 {
        return Ok(listed.map(|(byte, _)| byte).collect::<Vec<_>>()[..].into());
    }
    let mut array = Array::new();
    listed.for_each(|(byte, count)| array.insert(i64::from(byte), count));
    Ok(array.into())
}

#[php_function(returns = "array|int")]
fn str_word_count(string: &Str, #[default(0)] format: i64, #[default(null)] characters: Option<&Str>) -> Result<Value> {
    if !(0..=2).contains(&format) {
        return Err(value_error!(2, "must be a valid format value"));
    }
    let extra = ByteSet::with_ranges(characters.filter(|_| !string.is_empty()).map_or(&[], Str::as_bytes))?;
    let is_stray = |byte: Option<&u8>, marks: &[u8]| byte.is_some_and(|byte| marks.contains(byte) && !extra.has(*byte));
    let mut offset = usize::from(is_stray(string.first(), b"'-"));
    let text = &string[offset..offset.max(string.len() - usize::from(is_stray(string.last(), b"-")))];
    let (mut words, mut count) = (Array::new(), 0);
    for word in text.split(|&byte| !(byte.is_ascii_alphabetic() || matches!(byte, b'\'' | b'-') || extra.has(byte))) {
        if format != 0 && !word.is_empty() {
            words.insert(if format == 1 { count } else { offset as i64 }, word);
        }
        count += i64::from(!word.is_empty());
        offset += word.len() + 1;
    }
    Ok(if format == 0 { count.into() } else { words.into() })
}

/// Steps the last character, carrying leftwards from each of `ends` to its `starts`. It says whether the first carried.
fn step(string: &Str, change: i8, ends: &[u8; 3], starts: &[u8; 3]) -> Result<(StrBuf, bool)> {
    if string.is_empty() {
        return Err(value_error!(1, "must not be empty"));
    } else if !string.iter().all(u8::is_ascii_alphanumeric) {
        return Err(value_error!(1, "must be composed only of alphanumeric ASCII characters"));
    }
    let mut out = StrBuf::with_capacity(string.len() + 1);
    out.push(string);
    let carries = out.iter_mut().rev().all(|byte| {
        let wrapped = ends.iter().position(|end| end == byte);
        *byte = wrapped.map_or(byte.wrapping_add_signed(change), |kind| starts[kind]);
        wrapped.is_some()
    });
    Ok((out, carries))
}

#[php_function]
fn str_increment(string: &Str) -> Result<StrBuf> {
    let (mut out, carries) = step(string, 1, b"9zZ", b"0aA")?;
    if carries {
        out.push_byte(out[0].max(b'1'));
        out.rotate_right(1);
    }
    Ok(out)
}

#[php_function]
fn str_decrement(string: &Str) -> Result<Str> {
    let (out, carries) = step(string, -1, b"0aA", b"9zZ")?;
    if string[0] == b'0' || carries && string.len() == 1 {
        return Err(value_error!(1, "\"{string}\" is out of decrement range"));
    }
    let shrinks = carries || out[0] == b'0' && out.len() > 1;
    Ok(out.finish().slice(usize::from(shrinks)..))
}

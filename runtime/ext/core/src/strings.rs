//! Measuring and comparing strings.

use php2rs::{Result, Str, php_function, value_error};

php2rs::export! {
    functions: [strlen, strcmp, strncmp, strcasecmp, strncasecmp],
}

#[php_function]
#[inline]
fn strlen(string: &Str) -> usize {
    string.len()
}

#[php_function]
#[inline]
fn strcmp(string1: &Str, string2: &Str) -> i64 {
    difference(string1, string2, |byte| byte)
}

#[php_function]
fn strncmp(string1: &Str, string2: &Str, length: i64) -> Result<i64> {
    Ok(difference(prefix(string1, length)?, prefix(string2, length)?, |byte| byte))
}

#[php_function]
fn strcasecmp(string1: &Str, string2: &Str) -> i64 {
    difference(string1, string2, |byte| byte.to_ascii_lowercase())
}

#[php_function]
fn strncasecmp(string1: &Str, string2: &Str, length: i64) -> Result<i64> {
    Ok(difference(prefix(string1, length)?, prefix(string2, length)?, |byte| byte.to_ascii_lowercase()))
}

#[inline]
fn prefix(string: &[u8], length: i64) -> Result<&[u8]> {
    let length = usize::try_from(length).map_err(|_| value_error!(3, "must be greater than or equal to 0"))?;
    Ok(&string[..length.min(string.len())])
}

/// The distance between the first bytes that differ, or else the order of the lengths.
#[inline]
fn difference(left: &[u8], right: &[u8], fold: impl Fn(u8) -> u8) -> i64 {
    let blocks = left.as_chunks::<16>().0.iter().zip(right.as_chunks::<16>().0);
    let same = 16 * blocks.take_while(|(left, right)| left == right).count();
    (left[same..].iter().zip(&right[same..]))
        .map(|(&left, &right)| i64::from(fold(left)) - i64::from(fold(right)))
        .find(|&distance| distance != 0)
        .unwrap_or(left.len().cmp(&right.len()) as i64)
}

//! `trim` and its relatives.

use php2rs::{Result, Str, Value, php_function};

use super::byte_set::ByteSet;

php2rs::export! {
    functions: [trim, rtrim, chop, ltrim],
}

#[php_function(shortcut = trim_space::<true, true>)]
fn trim(string: &Str, #[default(" \n\r\t\x0b\0")] characters: &Str) -> Result<Str> {
    trim_listed::<true, true>(string, characters)
}

#[php_function(alias = "chop", shortcut = trim_space::<false, true>)]
fn rtrim(string: &Str, #[default(" \n\r\t\x0b\0")] characters: &Str) -> Result<Str> {
    trim_listed::<false, true>(string, characters)
}

#[php_function(shortcut = trim_space::<true, false>)]
fn ltrim(string: &Str, #[default(" \n\r\t\x0b\0")] characters: &Str) -> Result<Str> {
    trim_listed::<true, false>(string, characters)
}

#[inline]
fn trim_space<const START: bool, const END: bool>(arguments: &[Value]) -> Option<Value> {
    let [string] = arguments else { return None };
    Some(strip::<START, END>(string.as_str()?, |byte| matches!(byte, b' ' | b'\t'..=0x0b | b'\r' | 0)).into())
}

fn trim_listed<const START: bool, const END: bool>(string: &Str, characters: &[u8]) -> Result<Str> {
    if let [only] = *characters {
        return Ok(strip::<START, END>(string, |byte| byte == only));
    }
    let set = ByteSet::with_ranges(characters)?;
    Ok(strip::<START, END>(string, |byte| set.has(byte)))
}

#[inline]
fn strip<const START: bool, const END: bool>(string: &Str, goes: impl Fn(u8) -> bool) -> Str {
    let start = string.iter().take_while(|&&byte| START && goes(byte)).count();
    let end = string.len() - string[start..].iter().rev().take_while(|&&byte| END && goes(byte)).count();
    string.slice(start..end)
}

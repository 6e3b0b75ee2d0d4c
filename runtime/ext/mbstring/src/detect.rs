//! Guessing an encoding.

use php2rs::{Array, OrFalse, Result, Str, Value, ini, php_function, value_error};
use php2rs_encoding::{Encoding, TRUNCATED, is_error};

use crate::settings::{STATE, current_language, find};

php2rs::export! {
    functions: [mb_detect_order, mb_detect_encoding],
}

/// Adds the encoding with this name, or the language's for `auto`, and says whether the name is known.
fn add(list: &mut Vec<&'static Encoding>, name: &[u8]) -> bool {
    if name.eq_ignore_ascii_case(b"auto") {
        list.extend(parse_list(current_language().detect_order.as_bytes()));
        return true;
    }
    find(name).map(|encoding| list.push(encoding)).is_some()
}

fn names(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let inner = text.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(text);
    inner.split(|&byte| byte == b',').map(<[u8]>::trim_ascii).filter(|_| !text.is_empty())
}

pub(crate) fn parse_list(text: &[u8]) -> Vec<&'static Encoding> {
    let mut list = Vec::new();
    names(text).for_each(|name| _ = add(&mut list, name));
    list
}

/// The encodings that argument `number` lists, in an array or between commas.
pub(crate) fn list_of(value: &Value, number: usize) -> Result<Vec<&'static Encoding>> {
    let mut list = Vec::new();
    let mut take = |name: &[u8]| {
        add(&mut list, name)
            .then_some(())
            .ok_or_else(|| value_error!(number, "contains invalid encoding \"{}\"", php2rs::Text(name)))
    };
    match value.as_array() {
        Some(array) => array.values().try_for_each(|name| take(&name.to_str()?))?,
        None => names(&value.to_str()?).try_for_each(take)?,
    }
    if list.is_empty() { Err(value_error!(number, "must specify at least one encoding")) } else { Ok(list) }
}

pub(crate) fn order() -> Vec<&'static Encoding> {
    STATE.with(|state| state.detect_order.clone()).unwrap_or_else(|| {
        parse_list(&ini::get("mbstring.detect_order").filter(|it| !it.is_empty()).unwrap_or_else(|| "auto".into()))
    })
}

/// How unlikely a character is in real text.
fn demerits(point: u32) -> u64 {
    match point {
        0xfeff => 0,
        0xfffe => 1000,
        0x21..=0x2f => 6,
        0x9
        | 0xa
        | 0xd
        | 0x20..=0x7e
        | 0xa1..=0x17f
        | 0x218..=0x21b
        | 0x370..=0x45f
        | 0x490
        | 0x491
        | 0x5d0..=0x5ea => 1,
        0x620..=0x669 | 0x2010..=0x2026 | 0x20ac | 0x3000..=0x30ff | 0xff01..=0xff5e => 1,
        0x4e00..=0x9fff | 0xac00..=0xd7a3 => 2,
        0x1_0000.. => 40,
        _ => 30,
    }
}

/// The likeliest of `candidates` for all of `texts`. Earlier ones have a slight lead.
pub(crate) fn choose(
    texts: &[Str],
    candidates: &[&'static Encoding],
    is_strict: Option<bool>,
) -> Option<&'static Encoding> {
    let is_strict = is_strict.unwrap_or_else(|| ini::flag("mbstring.strict_detection"));
    let score = |(place, &encoding): (usize, &&'static Encoding)| {
        let mut sum = 0;
        for point in texts.iter().flat_map(|text| encoding.decode(text)) {
            sum += match point {
                _ if !is_error(point) => demerits(point),
                _ if is_strict => return None,
                TRUNCATED => 100,
                _ => 1000,
            };
        }
        Some((sum * (10 * candidates.len() + 3 * place) as u64, encoding))
    };
    candidates.iter().enumerate().filter_map(score).min_by_key(|&(sum, _)| sum).map(|(_, encoding)| encoding)
}

#[php_function(returns = "array|bool")]
fn mb_detect_order(
    #[ty("array|string|null")]
    #[default(null)]
    encoding: &Value,
) -> Result<Value> {
    if encoding.is_null() {
        return Ok(order().iter().map(|it| it.name).collect::<Array>().into());
    }
    let list = list_of(encoding, 1)?;
    STATE.with(|state| state.detect_order = Some(list));
    Ok(true.into())
}

#[php_function]
fn mb_detect_encoding(
    string: &Str,
    #[ty("array|string|null")]
    #[default(null)]
    encodings: &Value,
    #[default(false)] strict: bool,
) -> Result<OrFalse<&'static str>> {
    let mut candidates = if encodings.is_null() { order() } else { list_of(encodings, 2)? };
    candidates.retain(|it| !it.is_transfer() && !matches!(it.name, "7bit" | "8bit"));
    Ok(OrFalse(match candidates[..] {
        [only] if strict => only.is_valid(string).then_some(only.name),
        [first, ..]
            if first.extends_ascii()
                && string.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r')) =>
        {
            Some(first.name)
        }
        _ => choose(std::slice::from_ref(string), &candidates, strict.then_some(true)).map(|it| it.name),
    }))
}

//! Converting and checking text.

use php2rs::{
    Array, Here, Key, OrFalse, Ref, Rest, Result, Str, Value, View, check_stack, complain, php_function, throw,
    value_error,
};
use php2rs_encoding::{Encoder, Encoding, is_error};

use crate::detect::{choose, list_of};
use crate::settings::{STATE, Substitute, encoding_of, internal};

php2rs::export! {
    functions: [mb_convert_encoding, mb_convert_variables, mb_check_encoding, mb_scrub, mb_ord, mb_chr],
}

/// Encodes `points`, with the substitute for each that is invalid or that the encoding lacks.
pub(crate) fn encode(points: &[u32], encoding: &Encoding) -> Str {
    let mut encoder = Encoder::new(encoding, points.len() * 2);
    for &point in points {
        if !encoder.push(point) {
            substitute(&mut encoder, point);
        }
    }
    Str::new(&encoder.finish())
}

#[cold]
fn substitute(encoder: &mut Encoder, point: u32) {
    STATE.with(|state| state.illegal_chars += 1);
    let text = match Substitute::current() {
        Substitute::None => return,
        Substitute::Char(char) if encoder.push(char) => return,
        Substitute::Long if !is_error(point) => format!("U+{point:X}"),
        Substitute::Entity if !is_error(point) => format!("&#x{point:X};"),
        Substitute::Long | Substitute::Entity
            if STATE.with(|state| state.last_char).is_some_and(|char| encoder.push(char)) =>
        {
            return;
        }
        _ => "?".to_owned(),
    };
    text.chars().for_each(|char| _ = encoder.push(char.into()));
}

pub(crate) fn convert(text: &Str, from: &Encoding, to: &Encoding) -> Result<Str> {
    if from.is_transfer() || to.is_transfer() {
        return crate::transfer::convert(text, from, to);
    }
    let is_same = from.extends_ascii() && to.extends_ascii() && text.is_ascii()
        || from.is_utf8() && to.is_utf8() && from.is_valid(text);
    Ok(if is_same { text.clone() } else { encode(&from.decode(text), to) })
}

#[php_function(returns = "array|string|false")]
fn mb_convert_encoding(
    #[ty("array|string")] string: &Value,
    to_encoding: &Str,
    #[ty("array|string|null")]
    #[default(null)]
    from_encoding: &Value,
) -> Result<Value> {
    let to = encoding_of(Some(to_encoding), 2)?;
    let candidates = if from_encoding.is_null() { vec![internal()] } else { list_of(from_encoding, 3)? };
    let text = |text: &Str| match candidates[..] {
        [from] => convert(text, from, to).map(Some),
        _ => match choose(std::slice::from_ref(text), &candidates, None) {
            Some(from) => convert(text, from, to).map(Some),
            None => complain!(WARNING, "Unable to detect character encoding").map(|()| None),
        },
    };
    Ok(convert_value(string, &text, &mut Vec::new())?.unwrap_or(Value::FALSE))
}

fn convert_value(
    value: &Value,
    text: &impl Fn(&Str) -> Result<Option<Str>>,
    open: &mut Vec<usize>,
) -> Result<Option<Value>> {
    let array = match value.view() {
        View::Str(string) => return Ok(text(string)?.map(Value::from)),
        View::Object(_) | View::Resource(_) => return complain!(WARNING, "Object is not supported").map(|()| None),
        View::Array(_) if open.contains(&value.address()) => {
            return complain!(WARNING, "Cannot convert recursively referenced values")
                .map(|()| Some(Array::new().into()));
        }
        View::Array(array) => array,
        _ => return Ok(Some(value.clone())),
    };
    check_stack(Here)?;
    open.push(value.address());
    let mut converted = Array::new();
    for (key, element) in array.iter() {
        let Some(key) = convert_value(&key.into(), text, open)? else { continue };
        if let Some(element) = convert_value(&element, text, open)? {
            converted.insert(Key::exact(&key), element);
        }
    }
    open.pop();
    Ok(Some(converted.into()))
}

/// Replaces each string within `value`, through references and objects. `None` says that it contains itself.
fn map_strings(
    value: &Value,
    change: &mut impl FnMut(&Str) -> Result<Str>,
    open: &mut Vec<usize>,
) -> Result<Option<Value>> {
    let mut elements = match value.view() {
        View::Str(string) => return Ok(Some(change(string)?.into())),
        View::Array(_) | View::Object(_) if open.contains(&value.address()) => return Ok(None),
        View::Array(array) => array.clone(),
        View::Object(object) => object.dynamic_properties().unwrap_or_default(),
        _ => return Ok(Some(value.clone())),
    };
    check_stack(Here)?;
    open.push(value.address());
    for (key, element) in elements.clone().iter() {
        let Some(element) = map_strings(&element, change, open)? else { return Ok(None) };
        match value.as_object() {
            Some(object) => object.set_dynamic(&key.to_str(), element),
            None => elements.insert(key, element),
        }
    }
    for slot in value.as_object().iter().flat_map(|object| object.slots()).filter(|slot| !slot.is_undef()) {
        let Some(element) = map_strings(&slot.get(), change, open)? else { return Ok(None) };
        slot.replace(element);
    }
    open.pop();
    Ok(Some(if value.as_object().is_some() { value.clone() } else { elements.into() }))
}

#[php_function]
fn mb_convert_variables(
    to_encoding: &Str,
    #[ty("array|string")] from_encoding: &Value,
    #[ty("mixed")] var: &Ref,
    #[by_ref] vars: Rest<'_>,
) -> Result<OrFalse<&'static str>> {
    let (to, candidates) = (encoding_of(Some(to_encoding), 1)?, list_of(from_encoding, 2)?);
    let variables: Vec<_> = std::iter::once(var).chain(vars.iter().filter_map(Value::as_reference)).collect();
    let mut texts = Vec::new();
    let mut gather = |text: &Str| {
        texts.push(text.clone());
        Ok(text.clone())
    };
    for variable in &variables {
        if map_strings(&variable.get(), &mut gather, &mut Vec::new())?.is_none() {
            return complain!(WARNING, "Cannot handle recursive references").map(|()| OrFalse(None));
        }
    }
    let Some(from) = (if let [only] = candidates[..] { Some(only) } else { choose(&texts, &candidates, None) }) else {
        return complain!(WARNING, "Unable to detect encoding").map(|()| OrFalse(None));
    };
    for variable in variables {
        if let Some(converted) = map_strings(&variable.get(), &mut |text| convert(text, from, to), &mut Vec::new())? {
            drop(variable.edit(|value| std::mem::replace(value, converted)));
        }
    }
    Ok(OrFalse(Some(from.name)))
}

#[php_function]
fn mb_check_encoding(
    #[ty("array|string|null")]
    #[default(null)]
    value: &Value,
    #[default(null)] encoding: Option<&Str>,
) -> Result<bool> {
    let encoding = encoding_of(encoding, 2)?;
    if value.is_null() {
        complain!(DEPRECATED, "Calling mb_check_encoding() without argument is deprecated")?;
        return Ok(STATE.with(|state| state.illegal_chars == 0));
    }
    check(value, encoding, &mut Vec::new())
}

fn check(value: &Value, encoding: &Encoding, open: &mut Vec<usize>) -> Result<bool> {
    let array = match value.view() {
        View::Str(text) => return Ok(encoding.is_valid(text)),
        View::Array(_) if open.contains(&value.address()) => {
            return complain!(WARNING, "Cannot not handle circular references").map(|()| false);
        }
        View::Array(array) => array,
        view => return Ok(!matches!(view, View::Object(_) | View::Resource(_))),
    };
    check_stack(Here)?;
    open.push(value.address());
    let mut is_valid = true;
    for (key, element) in array.iter() {
        is_valid &= check(&key.into(), encoding, open)? && check(&element, encoding, open)?;
    }
    open.pop();
    Ok(is_valid)
}

#[php_function]
fn mb_scrub(string: &Str, #[default(null)] encoding: Option<&Str>) -> Result<Str> {
    encoding_of(encoding, 2).and_then(|encoding| convert(string, encoding, encoding))
}

fn stateless(encoding: Option<&Str>, function: &str) -> Result<&'static Encoding> {
    match encoding_of(encoding, 2)? {
        encoding if encoding.is_stateful() => {
            Err(throw!(ValueError, "{function}() does not support the \"{}\" encoding", encoding.name))
        }
        encoding => Ok(encoding),
    }
}

#[php_function]
fn mb_ord(string: &Str, #[default(null)] encoding: Option<&Str>) -> Result<OrFalse<i64>> {
    if string.is_empty() {
        return Err(value_error!(1, "must not be empty"));
    }
    let encoding = stateless(encoding, "mb_ord")?;
    if encoding.is_utf8() {
        return Ok(OrFalse(php2rs::convert::next_char(string).0.map(|char| char as i64)));
    }
    let points = encoding.decode(&string[..string.len().min(8)]);
    Ok(OrFalse(points.first().filter(|&&point| !is_error(point)).map(|&point| point.into())))
}

#[php_function]
fn mb_chr(codepoint: i64, #[default(null)] encoding: Option<&Str>) -> Result<OrFalse<Str>> {
    let mut encoder = Encoder::new(stateless(encoding, "mb_chr")?, 4);
    Ok(OrFalse(
        ((0..=0x10_ffff).contains(&codepoint) && encoder.push(codepoint as u32)).then(|| Str::new(&encoder.finish())),
    ))
}

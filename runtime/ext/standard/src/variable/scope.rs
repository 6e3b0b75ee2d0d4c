//! Moving variables between a scope and an array.

use php2rs::{
    Array, Given, Here, Key, Ref, Rest, Result, Str, Symbols, Value, View, check_stack, complain, php_function, text,
    throw, value_error,
};

php2rs::export! {
    functions: [compact, extract],
    constants: [
        EXTR_OVERWRITE, EXTR_SKIP, EXTR_PREFIX_SAME, EXTR_PREFIX_ALL, EXTR_PREFIX_INVALID, EXTR_PREFIX_IF_EXISTS,
        EXTR_IF_EXISTS, EXTR_REFS,
    ],
}

const EXTR_OVERWRITE: i64 = 0;
const EXTR_SKIP: i64 = 1;
const EXTR_PREFIX_SAME: i64 = 2;
const EXTR_PREFIX_ALL: i64 = 3;
const EXTR_PREFIX_INVALID: i64 = 4;
const EXTR_PREFIX_IF_EXISTS: i64 = 5;
const EXTR_IF_EXISTS: i64 = 6;
const EXTR_REFS: i64 = 256;

#[php_function]
fn compact(#[ty("")] var_name: &Value, #[ty("")] var_names: Rest<'_>) -> Result<Array> {
    let (symbols, mut found) = (Symbols::of_caller()?, Array::with_hash_capacity(1 + var_names.len()));
    for (index, names) in std::iter::once(var_name).chain(var_names).enumerate() {
        gather(&symbols, names, index + 1, &mut found, &mut Vec::new())?;
    }
    Ok(found)
}

fn gather(
    symbols: &Symbols,
    names: &Value,
    argument: usize,
    found: &mut Array,
    ancestors: &mut Vec<usize>,
) -> Result<()> {
    match names.view() {
        View::Str(name) => match symbols.slot_to_read(name) {
            slot if !slot.is_undef() => found.insert(name, slot.get()),
            _ if *name == *"this" => {}
            _ => complain!(WARNING, "Undefined variable ${name}")?,
        },
        View::Array(_) if ancestors.contains(&names.address()) => return Err(throw!(Error, "Recursion detected")),
        View::Array(list) => {
            check_stack(Here)?;
            ancestors.push(names.address());
            list.values().try_for_each(|names| gather(symbols, &names, argument, found, ancestors))?;
            ancestors.pop();
        }
        _ => {
            complain!(WARNING, "Argument #{argument} must be string or array of strings, {} given", names.given_name())?
        }
    }
    Ok(())
}

fn is_identifier(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..))
}

#[php_function]
fn extract(
    #[ty("array")]
    #[prefer_ref]
    array: &Value,
    #[default(EXTR_OVERWRITE)] flags: i64,
    #[default("")] prefix: Given<&Str>,
) -> Result<i64> {
    let mode = flags & !EXTR_REFS;
    if !(EXTR_OVERWRITE..=EXTR_IF_EXISTS).contains(&mode) {
        return Err(value_error!(2, "must be a valid extract type"));
    } else if (EXTR_PREFIX_SAME..=EXTR_PREFIX_IF_EXISTS).contains(&mode) && prefix.0.is_none() {
        return Err(value_error!(3, "is required when using this extract type"));
    }
    let prefix = prefix.0.cloned().unwrap_or_default();
    if !prefix.is_empty() && !is_identifier(&prefix) {
        return Err(value_error!(3, "must be a valid identifier"));
    }
    let (symbols, mut count) = (Symbols::of_caller()?, 0);
    let source = array.as_reference().cloned().unwrap_or_else(|| Ref::new(array.clone()));
    let entries: Vec<(Value, Value)> =
        source.get().to_array()?.iter().map(|(key, value)| (key.into(), value)).collect();
    for (key, value) in entries {
        let key = Key::exact(&key);
        let Some(name) = variable_for(&symbols, key, mode, &prefix).filter(|name| is_identifier(name)) else {
            continue;
        };
        let slot = symbols.slot_to_write(&name)?;
        let bind = || source.edit(|array| Some(array.as_array_mut()?.get_mut(key)?.make_reference()));
        match (flags & EXTR_REFS != 0).then(bind).flatten() {
            Some(reference) => slot.bind(reference),
            None => _ = slot.assign(value)?,
        }
        count += 1;
    }
    Ok(count)
}

fn variable_for(symbols: &Symbols, key: Key<'_>, mode: i64, prefix: &Str) -> Option<Str> {
    let name = key.to_str();
    let is_this = name == *"this";
    let exists = || !is_this && !symbols.slot_to_read(&name).is_undef();
    let is_prefixed = match mode {
        EXTR_PREFIX_ALL if !name.is_empty() => true,
        EXTR_PREFIX_INVALID => is_this || !is_identifier(&name),
        _ if key.as_int().is_some() || name.is_empty() => return None,
        EXTR_PREFIX_SAME => is_this || exists(),
        EXTR_PREFIX_IF_EXISTS if exists() => true,
        EXTR_OVERWRITE if name != *"GLOBALS" => false,
        EXTR_IF_EXISTS if exists() => false,
        EXTR_SKIP if !is_this && !exists() => false,
        _ => return None,
    };
    Some(if is_prefixed { text!("{prefix}_{name}") } else { name })
}

//! Merging arrays, and replacing their elements.

use php2rs::{Array, Here, Key, Rest, Result, Value, check_stack, heap, php_function, throw};

use super::{MAX_SIZE, each, extend_renumbered, next_index_is_taken};

php2rs::export! {
    functions: [array_merge, array_merge_recursive, array_replace, array_replace_recursive],
}

#[php_function]
fn array_merge(#[ty("array")] arrays: Rest<'_>) -> Result<Array> {
    let total: usize = each(arrays).map(Array::len).sum();
    if total >= MAX_SIZE {
        return Err(throw!(Error, "The total number of elements must be lower than {MAX_SIZE}"));
    } else if let Some(only) = each(arrays).find(|array| array.len() == total)
        && only.as_list().is_some()
        && only.next_index() == total as i64
        && only.cursor().unwrap_or(total) == 0
    {
        return Ok(only.clone());
    }
    heap::reserve(total * size_of::<Value>())?;
    let has_names = || each(arrays).any(|array| matches!(array.keys().next(), Some(Key::Str(_))));
    // Where no key is renumbered, a copy of the first table saves hashing it again.
    let first = each(arrays).next().filter(|first| {
        first.len() * 2 >= total
            && first.has_only_names()
            && !php2rs::iterate::is_walked(first)
            && first.cursor() == Some(0)
    });
    let mut merged = match first {
        Some(first) => first.clone(),
        None if has_names() => Array::with_hash_capacity(total),
        None => Array::with_capacity(total),
    };
    for array in each(arrays).skip(first.is_some().into()) {
        match array.as_list() {
            Some(list) => merged.extend(list.iter().map(Value::copy_element)),
            None => extend_renumbered(&mut merged, array.entries()),
        }
    }
    Ok(merged)
}

#[php_function]
fn array_merge_recursive(#[ty("array")] arrays: Rest<'_>) -> Result<Array> {
    let mut merged = Array::new();
    each(arrays).try_for_each(|array| merge_deeply(&mut merged, array, &mut Vec::new()))?;
    Ok(merged)
}

/// Runs `descend` unless either element is open already, which only references bring about.
fn guarded(
    open: &mut Vec<(usize, usize)>,
    pair: (usize, usize),
    descend: impl FnOnce(&mut Vec<(usize, usize)>) -> Result<()>,
) -> Result<()> {
    if open.iter().any(|known| known.0 == pair.0 || known.1 == pair.1) {
        return Err(throw!(Error, "Recursion detected"));
    }
    check_stack(Here)?;
    open.push(pair);
    descend(open)?;
    open.pop();
    Ok(())
}

fn merge_deeply(target: &mut Array, source: &Array, open: &mut Vec<(usize, usize)>) -> Result<()> {
    for (key, element) in source.entries() {
        if key.as_int().is_some() {
            *target.append().ok_or_else(next_index_is_taken)? = element.copy_element();
            continue;
        }
        let Some(slot) = target.get_mut(key) else {
            target.insert(key, element.copy_element());
            continue;
        };
        let added = element.get();
        let pair = (slot.get().address(), added.address());
        guarded(open, pair, |open| {
            let existing = std::mem::take(slot).dereferenced();
            let mut inner = if existing.is_null() { Array::list([Value::NULL]) } else { existing.to_array()? };
            drop(existing);
            if added.as_array().is_some() || added.as_object().is_some() {
                merge_deeply(&mut inner, &added.to_array()?, open)?;
            } else {
                *inner.append().ok_or_else(next_index_is_taken)? = added;
            }
            *slot = inner.into();
            Ok(())
        })?;
    }
    Ok(())
}

#[php_function]
fn array_replace(array: &Array, #[ty("array")] replacements: Rest<'_>) -> Array {
    let mut replaced = array.clone();
    each(replacements).flat_map(Array::entries).for_each(|(key, element)| replaced.insert(key, element.copy_element()));
    replaced
}

#[php_function]
fn array_replace_recursive(array: &Array, #[ty("array")] replacements: Rest<'_>) -> Result<Array> {
    let mut replaced = array.clone();
    each(replacements).try_for_each(|replacement| replace_deeply(&mut replaced, replacement, &mut Vec::new()))?;
    Ok(replaced)
}

fn replace_deeply(target: &mut Array, source: &Array, open: &mut Vec<(usize, usize)>) -> Result<()> {
    for (key, element) in source.entries() {
        let slot = target.entry(key);
        let (existing, replacement) = (std::mem::take(slot).dereferenced(), element.get());
        let pair = (existing.address(), replacement.address());
        *slot = match existing.into_array().zip(replacement.as_array()) {
            Some((mut inner, replacement)) => {
                guarded(open, pair, |open| replace_deeply(&mut inner, replacement, open))?;
                inner.into()
            }
            None => element.copy_element(),
        };
    }
    Ok(())
}

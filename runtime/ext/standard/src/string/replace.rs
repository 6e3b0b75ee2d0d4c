//! `str_replace` and `strtr`.

use php2rs::{
    Array, Given, Key, Ref, Result, Str, StrBuf, Value, View, complain, heap, lowercase, php_function, type_error,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::byte_set::ByteSet;
use super::case::edited;
use super::search::find_each;

php2rs::export! {
    functions: [str_replace, str_ireplace, strtr],
}

#[php_function(returns = "array|string")]
fn str_replace(
    #[ty("array|string")] search: &Value,
    #[ty("array|string")] replace: &Value,
    #[ty("array|string")] subject: &Value,
    #[default(null)] count: Given<&Ref>,
) -> Result<Value> {
    Replacer::<false> { search, replace, count: 0 }.run(subject, count.0)
}

#[php_function(returns = "array|string")]
fn str_ireplace(
    #[ty("array|string")] search: &Value,
    #[ty("array|string")] replace: &Value,
    #[ty("array|string")] subject: &Value,
    #[default(null)] count: Given<&Ref>,
) -> Result<Value> {
    Replacer::<true> { search, replace, count: 0 }.run(subject, count.0)
}

struct Replacer<'a, const FOLDS: bool> {
    search: &'a Value,
    replace: &'a Value,
    count: usize,
}

impl<const FOLDS: bool> Replacer<'_, FOLDS> {
    fn run(mut self, subject: &Value, count: Option<&Ref>) -> Result<Value> {
        if self.search.as_str().is_some() && self.replace.as_array().is_some() {
            return Err(type_error!(2, "must be of type string when argument #1 ($search) is a string"));
        }
        let result = match subject.as_array() {
            None => self.apply(subject.to_str()?)?.into(),
            Some(subjects) => {
                let mut results = Array::new();
                for (key, subject) in subjects.iter() {
                    results.insert(key, self.apply(subject.to_str()?)?);
                }
                results.into()
            }
        };
        count.map(|count| count.set(self.count.into())).transpose()?;
        Ok(result)
    }

    fn apply(&mut self, mut subject: Str) -> Result<Str> {
        if let (Some(search), Some(replacement)) = (self.search.as_str(), self.replace.as_str()) {
            return replace_all::<FOLDS>(subject, search, replacement, &mut self.count);
        }
        let mut replacements = self.replace.as_array().map(Array::values);
        for search in self.search.as_array().into_iter().flat_map(Array::values) {
            if subject.is_empty() {
                break;
            }
            let search = search.to_str()?;
            let replacement = match &mut replacements {
                Some(replacements) => replacements.next().unwrap_or(Value::NULL).to_str()?,
                None => self.replace.to_str()?,
            };
            subject = replace_all::<FOLDS>(subject, &search, &replacement, &mut self.count)?;
        }
        Ok(subject)
    }
}

fn replace_all<const FOLDS: bool>(subject: Str, search: &Str, replacement: &[u8], count: &mut usize) -> Result<Str> {
    if search.is_empty() || search.len() > subject.len() {
        return Ok(subject);
    }
    let folded = FOLDS.then(|| (lowercase(&subject), lowercase(search)));
    let (haystack, needle) = folded.as_ref().map_or((&subject, search), |(haystack, needle)| (haystack, needle));
    let (mut out, mut copied, mut room) = (None, 0, Ok(()));
    find_each(haystack, needle, |found| {
        let out = out.get_or_insert_with(|| StrBuf::with_capacity(subject.len() + replacement.len()));
        out.push_part(&subject, copied..found);
        out.push(replacement);
        (copied, *count, room) = (found + search.len(), *count + 1, heap::reserve(out.len() / 2));
        room.is_ok()
    });
    room?;
    Ok(finish(out, &subject, copied))
}

/// The subject itself if nothing was replaced.
fn finish(out: Option<StrBuf>, subject: &Str, copied: usize) -> Str {
    let Some(mut out) = out else { return subject.clone() };
    out.push(&subject[copied..]);
    out.finish()
}

#[php_function]
fn strtr(string: &Str, #[ty("array|string")] from: &Value, #[default(null)] to: Option<&Str>) -> Result<Str> {
    match (from.view(), to) {
        (View::Str(from), Some(to)) => Ok(translate(string, from, to)),
        (View::Array(_), None) if string.is_empty() => Ok(Str::default()),
        (View::Array(pairs), None) => replace_pairs(string, pairs),
        (_, None) => Err(type_error!(2, "must be of type array, string given")),
        _ => Err(type_error!(2, "must be of type string, array given")),
    }
}

fn translate(string: &Str, from: &[u8], to: &[u8]) -> Str {
    if let ([from], [to, ..]) = (from, to) {
        let swap = |bytes: &mut [u8]| bytes.iter_mut().for_each(|byte| *byte = if byte == from { *to } else { *byte });
        return if string.contains(from) { edited(string, swap) } else { string.clone() };
    }
    let mut table: [u8; 256] = std::array::from_fn(|byte| byte as u8);
    from.iter().zip(to).for_each(|(&from, &to)| table[usize::from(from)] = to);
    match string.iter().position(|&byte| table[usize::from(byte)] != byte) {
        Some(first) => {
            edited(string, |bytes| bytes[first..].iter_mut().for_each(|byte| *byte = table[usize::from(*byte)]))
        }
        None => string.clone(),
    }
}

/// With more pairs than this, a hash table finds the key.
const FEW: usize = 16;

fn replace_pairs(string: &Str, pairs: &Array) -> Result<Str> {
    let mut keys = SmallVec::<[(Str, &Value); FEW]>::new();
    // Bit `n` says that a key of `n + 1` bytes starts with the byte. The last bit stands for all longer keys too.
    let (mut lengths, mut longest) = ([0u32; 256], 0);
    // A large table is mostly keys that cannot occur.
    let present = (pairs.len() > FEW).then(|| ByteSet::of(string));
    let may_occur = |key: &[u8]| {
        key.len() <= string.len() && present.as_ref().is_none_or(|set| key.iter().all(|&byte| set.has(byte)))
    };
    for (key, value) in pairs.entries() {
        let key = Key::to_str(key);
        if key.is_empty() {
            complain!(WARNING, "Ignoring replacement of empty string")?;
        } else if pairs.len() == 1 {
            return replace_all::<false>(string.clone(), &key, &value.get().to_str()?, &mut 0);
        } else if may_occur(&key) {
            lengths[usize::from(key[0])] |= 1 << (key.len().min(32) - 1);
            longest = longest.max(key.len());
            keys.push((key, value));
        }
    }
    let mut table = None;
    let mut longest_match = |rest: &[u8], lengths: u32| {
        if keys.len() <= FEW {
            let matching = keys.iter().filter(|(key, _)| key[0] == rest[0] && rest.starts_with(key));
            return matching.map(|(key, value)| (key.len(), *value)).max_by_key(|(length, _)| *length);
        }
        let table: &FxHashMap<_, _> =
            table.get_or_insert_with(|| keys.iter().map(|(key, value)| (key.as_bytes(), *value)).collect());
        let mut candidates =
            (1..=longest.min(rest.len())).rev().filter(|length| lengths >> (length.min(&32) - 1) & 1 != 0);
        candidates.find_map(|length| Some((length, *table.get(&rest[..length])?)))
    };
    let (mut out, mut copied, mut position) = (None, 0, 0);
    while let Some(skipped) = string[position..].iter().position(|&byte| lengths[usize::from(byte)] != 0) {
        position += skipped;
        let Some((length, value)) = longest_match(&string[position..], lengths[usize::from(string[position])]) else {
            position += 1;
            continue;
        };
        let out = out.get_or_insert_with(|| StrBuf::with_capacity(string.len() + 32));
        out.push_part(string, copied..position);
        out.push(&value.get().to_str()?);
        heap::reserve(out.len() / 2)?;
        position += length;
        copied = position;
    }
    Ok(finish(out, string, copied))
}

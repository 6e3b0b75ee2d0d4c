//! `preg_replace` and its relatives.

use php2rs::{Array, Callable, Given, Here, Key, Ref, Result, Str, StrBuf, Value, heap, php_function, type_error};

use crate::engine::Search;
use crate::error::noted;
use crate::pattern::Pattern;

php2rs::export! {
    functions: [preg_replace, preg_filter, preg_replace_callback, preg_replace_callback_array],
}

#[php_function(returns = "array|string|null")]
fn preg_replace(
    #[ty("array|string")] pattern: &Value,
    #[ty("array|string")] replacement: &Value,
    #[ty("array|string")] subject: &Value,
    #[default(-1)] limit: i64,
    #[default(null)] count: Given<&Ref>,
) -> Result<Value> {
    Replacer { limit, count: 0, drops_unmatched: false }.with_templates(pattern, replacement, subject, count.0)
}

#[php_function(returns = "array|string|null")]
fn preg_filter(
    #[ty("array|string")] pattern: &Value,
    #[ty("array|string")] replacement: &Value,
    #[ty("array|string")] subject: &Value,
    #[default(-1)] limit: i64,
    #[default(null)] count: Given<&Ref>,
) -> Result<Value> {
    Replacer { limit, count: 0, drops_unmatched: true }.with_templates(pattern, replacement, subject, count.0)
}

#[php_function(returns = "array|string|null")]
fn preg_replace_callback(
    #[ty("array|string")] pattern: &Value,
    callback: Callable,
    #[ty("array|string")] subject: &Value,
    #[default(-1)] limit: i64,
    #[default(null)] count: Given<&Ref>,
    #[default(0)] flags: i64,
) -> Result<Value> {
    let mut replacer = Replacer { limit, count: 0, drops_unmatched: false };
    let result = replacer.subjects(subject, pattern, |_| Ok(Replacement::Callback(&callback, flags)))?;
    replacer.finish(result, count.0)
}

#[php_function(returns = "array|string|null")]
fn preg_replace_callback_array(
    pattern: &Array,
    #[ty("array|string")] subject: &Value,
    #[default(-1)] limit: i64,
    #[default(null)] count: Given<&Ref>,
    #[default(0)] flags: i64,
) -> Result<Value> {
    let (mut replacer, mut subject) = (Replacer { limit, count: 0, drops_unmatched: false }, subject.clone());
    for (pattern, callback) in pattern.iter() {
        let Key::Str(pattern) = pattern else {
            return Err(type_error!(1, "must contain only string patterns as keys"));
        };
        let callback =
            Callable::resolve(&callback)?.map_err(|_| type_error!(1, "must contain only valid callbacks"))?;
        subject = replacer.subjects(&subject, &pattern.into(), |_| Ok(Replacement::Callback(&callback, flags)))?;
        if subject.is_null() {
            return Ok(subject);
        }
    }
    replacer.finish(subject, count.0)
}

enum Replacement<'a> {
    Template(Str),
    Callback(&'a Callable, i64),
}

struct Replacer {
    limit: i64,
    count: usize,
    drops_unmatched: bool,
}

impl Replacer {
    fn with_templates(
        mut self,
        patterns: &Value,
        templates: &Value,
        subject: &Value,
        count: Option<&Ref>,
    ) -> Result<Value> {
        if templates.as_array().is_some() && patterns.as_array().is_none() {
            return Err(type_error!(
                1,
                "must be of type array when argument #2 ($replacement) is an array, string given"
            ));
        }
        let listed: Option<Vec<_>> = templates.as_array().map(|templates| templates.values().collect());
        let result = self.subjects(subject, patterns, |index| {
            let template = listed.as_ref().map_or(Some(templates), |listed| listed.get(index));
            template.map_or(Ok(Str::default()), Value::to_str).map(Replacement::Template)
        })?;
        self.finish(result, count)
    }

    fn finish(self, result: Value, count: Option<&Ref>) -> Result<Value> {
        count.map(|count| count.set(self.count.into())).transpose().map(|_| result)
    }

    /// `replacement` gives what goes with the pattern at each index.
    fn subjects<'a>(
        &mut self,
        subject: &Value,
        patterns: &Value,
        replacement: impl Fn(usize) -> Result<Replacement<'a>>,
    ) -> Result<Value> {
        if let (Some(pattern), Some(subject), false) = (patterns.as_str(), subject.as_str(), self.drops_unmatched) {
            return self.replace(pattern, &replacement(0)?, subject).map(Value::from);
        }
        let mut apply = |subject: &Value| {
            let (before, mut subject) = (self.count, Some(subject.to_str()?));
            let only = patterns.as_str().map(Value::from);
            for (index, pattern) in
                only.into_iter().chain(patterns.as_array().into_iter().flat_map(Array::values)).enumerate()
            {
                let Some(current) = subject else { break };
                subject = self.replace(&pattern.to_str()?, &replacement(index)?, &current)?;
            }
            Ok(subject.filter(|_| !self.drops_unmatched || self.count > before))
        };
        let Some(subjects) = subject.as_array() else { return apply(subject).map(Value::from) };
        let mut results = Array::new();
        for (key, subject) in subjects.iter() {
            if let Some(result) = apply(&subject)? {
                results.insert(key, result);
            }
        }
        Ok(results.into())
    }

    fn replace(&mut self, pattern: &Str, replacement: &Replacement<'_>, subject: &Str) -> Result<Option<Str>> {
        let Some(pattern) = Pattern::get(pattern)? else { return Ok(None) };
        let (mut search, mut out, mut copied) = (pattern.code.search(subject, 0), None, 0);
        for _ in 0..self.limit as u64 {
            match noted(search.advance()) {
                Some(true) => self.count += 1,
                Some(false) => break,
                None => return Ok(None),
            }
            let out = out.get_or_insert_with(|| StrBuf::with_capacity(subject.len() + subject.len() / 8 + 32));
            out.push_part(subject, copied..search.whole().start);
            copied = search.whole().end;
            match replacement {
                Replacement::Template(template) => expand(template, &search, out),
                Replacement::Callback(callback, flags) => {
                    out.push(&callback.call(Here, &mut [pattern.captures(&search, *flags).into()])?.to_str()?);
                }
            }
            heap::reserve(out.len() / 2)?;
        }
        let Some(mut out) = out else { return Ok(Some(subject.clone())) };
        out.push(&subject[copied..]);
        Ok(Some(out.finish()))
    }
}

/// Writes `template` with the groups in place of `\1`, `$1` and `${1}`.
#[inline(always)]
fn expand(mut template: &[u8], search: &Search<'_>, out: &mut StrBuf) {
    while let Some(found) = template.iter().position(|byte| matches!(byte, b'\\' | b'$')) {
        out.push(&template[..found]);
        template = &template[found..];
        let (digits, length): (&[u8], _) = match template {
            [b'$', b'{', b'0'..=b'9', b'}', ..] => (&template[2..3], 4),
            [b'$', b'{', b'0'..=b'9', b'0'..=b'9', b'}', ..] => (&template[2..4], 5),
            [_, b'0'..=b'9', b'0'..=b'9', ..] => (&template[1..3], 3),
            [_, b'0'..=b'9', ..] => (&template[1..2], 2),
            [b'\\', b'\\' | b'$', ..] => (&[], 2),
            _ => (&[], 1),
        };
        if digits.is_empty() {
            out.push_byte(template[length - 1]);
        } else if let Some(group) =
            search.group(digits.iter().fold(0, |number, digit| number * 10 + usize::from(digit - b'0')))
        {
            out.push_part(search.subject(), group);
        }
        template = &template[length..];
    }
    out.push(template);
}

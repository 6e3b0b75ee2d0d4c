//! `preg_match`, `preg_match_all` and `preg_grep`.

use php2rs::{Array, Given, Key, OrFalse, Ref, Result, Str, Value, literal, php_function, value_error};

use crate::engine::Search;
use crate::error::noted;
use crate::pattern::Pattern;

php2rs::export! {
    functions: [preg_match, preg_match_all, preg_grep],
    constants: [PREG_PATTERN_ORDER, PREG_SET_ORDER, PREG_OFFSET_CAPTURE, PREG_UNMATCHED_AS_NULL, PREG_GREP_INVERT],
}

const PREG_PATTERN_ORDER: i64 = 1;
const PREG_SET_ORDER: i64 = 2;
const PREG_OFFSET_CAPTURE: i64 = 256;
const PREG_UNMATCHED_AS_NULL: i64 = 512;
const PREG_GREP_INVERT: i64 = 1;

#[inline(always)]
fn capture(search: &Search<'_>, number: usize, flags: i64) -> Value {
    let (text, offset) = match search.group(number) {
        Some(range) => (search.subject().slice(range.clone()).into(), range.start as i64),
        None if flags & PREG_UNMATCHED_AS_NULL != 0 => (Value::NULL, -1),
        None => (Str::default().into(), -1),
    };
    if flags & PREG_OFFSET_CAPTURE == 0 { text } else { Array::list([text, offset.into()]).into() }
}

impl Pattern {
    /// Lists one value for each group, under its name too. Of the groups that share a name, the last that `counts` has it.
    fn label(&self, values: impl ExactSizeIterator<Item = Value>, counts: impl Fn(usize) -> bool) -> Array {
        if !self.has_names() {
            return values.collect();
        }
        let mut labelled = Array::with_hash_capacity(values.len() * 2);
        for (number, value) in values.enumerate() {
            self.name(number)
                .filter(|name| counts(number) || labelled.get(Key::Str(name)).is_none())
                .inspect(|name| labelled.insert(Key::Str(name), value.clone()));
            labelled.insert(number as i64, value);
        }
        labelled
    }

    /// The current match as `$matches`.
    pub(crate) fn captures(&self, search: &Search<'_>, flags: i64) -> Array {
        let count = if flags & PREG_UNMATCHED_AS_NULL == 0 { search.count() } else { self.code.groups() };
        let values = (0..count).map(|number| capture(search, number, flags));
        let mut captures = self.label(values, |number| search.group(number).is_some());
        self.mark(search).inspect(|mark| captures.insert(&literal!("MARK"), *mark));
        captures
    }

    fn mark<'a>(&self, search: &'a Search<'_>) -> Option<&'a [u8]> {
        self.may_mark.then(|| search.mark()).flatten()
    }
}

fn start(subject: &Str, offset: i64) -> Result<usize> {
    match offset {
        i64::MIN => Err(value_error!(5, "must be greater than {offset}")),
        0.. => Ok(offset as usize),
        _ => Ok(subject.len().saturating_sub(-offset as usize)),
    }
}

#[php_function]
fn preg_match(
    pattern: &Str,
    subject: &Str,
    #[default(null)] matches: Given<&Ref>,
    #[default(0)] flags: i64,
    #[default(0)] offset: i64,
) -> Result<OrFalse<i64>> {
    let Some(pattern) = Pattern::get(pattern)? else { return Ok(OrFalse(None)) };
    if flags & 0xff != 0 {
        return Err(value_error!(4, "must be a PREG_* constant"));
    }
    let mut search = pattern.code.search(subject, start(subject, offset)?);
    let found = noted(search.advance());
    if let Some(matches) = matches.0 {
        matches.set(if found == Some(true) { pattern.captures(&search, flags) } else { Array::new() }.into())?;
    }
    Ok(OrFalse(found.map(i64::from)))
}

#[php_function]
fn preg_match_all(
    pattern: &Str,
    subject: &Str,
    #[default(null)] matches: Given<&Ref>,
    #[default(0)] flags: i64,
    #[default(0)] offset: i64,
) -> Result<OrFalse<i64>> {
    let Some(pattern) = Pattern::get(pattern)? else { return Ok(OrFalse(None)) };
    let by_group = match flags & 0xff {
        0 | PREG_PATTERN_ORDER => true,
        PREG_SET_ORDER => false,
        _ => return Err(value_error!(4, "must be a PREG_* constant")),
    };
    let start = start(subject, offset)?;
    let mut search = pattern.code.search(subject, start);
    let (mut sets, mut marks, mut count) = (Array::new(), Array::new(), 0);
    let listed = if by_group && matches.0.is_some() { pattern.code.groups() } else { 0 };
    let mut groups: Vec<_> = (0..listed).map(|_| Array::with_capacity(16.min(subject.len()))).collect();
    let total = loop {
        match noted(search.advance()) {
            Some(true) if matches.0.is_none() => {}
            Some(true) if by_group => {
                groups.iter_mut().enumerate().for_each(|(number, group)| group.push(capture(&search, number, flags)));
                pattern.mark(&search).inspect(|mark| marks.insert(count, *mark));
            }
            Some(true) => sets.push(pattern.captures(&search, flags)),
            end => break end.map(|_| count),
        }
        count += 1;
    };
    if by_group && start <= subject.len() {
        sets = pattern.label(groups.into_iter().map(Value::from), |_| true);
        if !marks.is_empty() {
            sets.insert(&literal!("MARK"), marks);
        }
    }
    matches.0.map(|matches| matches.set(sets.into())).transpose()?;
    Ok(OrFalse(total))
}

#[php_function]
fn preg_grep(pattern: &Str, array: &Array, #[default(0)] flags: i64) -> Result<OrFalse<Array>> {
    let Some(pattern) = Pattern::get(pattern)? else { return Ok(OrFalse(None)) };
    let mut kept = Array::new();
    for (key, value) in array.entries() {
        match noted(pattern.code.search(&value.get().to_str()?, 0).advance()) {
            Some(found) if found == (flags & PREG_GREP_INVERT == 0) => kept.insert(key, value.clone()),
            Some(_) => {}
            None => break,
        }
    }
    Ok(OrFalse(Some(kept)))
}

//! Text as the characters that a reader sees. Invalid UTF-8 fails, and no locale changes a result.

#![allow(non_snake_case, unused_variables, reason = "the parameters have PHP's names, and `locale` is not used")]

use caseless::Caseless;
use php2rs::{Array, OrFalse, Ref, Result, Str, Value, php_function, value_error};
use php2rs_encoding::search::{Case, Which};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

php2rs::export! {
    functions: [
        grapheme_strlen, grapheme_strpos, grapheme_stripos, grapheme_strrpos, grapheme_strripos, grapheme_substr,
        grapheme_strstr, grapheme_stristr, grapheme_str_split, grapheme_levenshtein, grapheme_extract,
    ],
    constants: [GRAPHEME_EXTR_COUNT, GRAPHEME_EXTR_MAXBYTES, GRAPHEME_EXTR_MAXCHARS],
}

const GRAPHEME_EXTR_COUNT: i64 = 0;
const GRAPHEME_EXTR_MAXBYTES: i64 = 1;
const GRAPHEME_EXTR_MAXCHARS: i64 = 2;

/// Where each grapheme starts, and then the end.
fn boundaries(text: &[u8]) -> Option<Vec<usize>> {
    Some(str::from_utf8(text).ok()?.grapheme_indices(true).map(|(at, _)| at).chain([text.len()]).collect())
}

/// The text in a form whose equal graphemes have equal bytes, and its boundaries.
fn comparable(text: &[u8], case: Case) -> Option<(String, Vec<usize>)> {
    let (mut form, mut boundaries) = (String::with_capacity(text.len()), vec![0]);
    for grapheme in str::from_utf8(text).ok()?.graphemes(true) {
        match case {
            Case::Exact if grapheme.is_ascii() => form.push_str(grapheme),
            Case::Exact => form.extend(grapheme.nfd()),
            Case::Folded => form.extend(grapheme.nfd().default_case_fold()),
        }
        boundaries.push(form.len());
    }
    Some((form, boundaries))
}

fn find(haystack: &[u8], needle: &[u8], offset: i64, which: Which, case: Case) -> Result<Option<usize>> {
    let Some(((text, starts), (needle, _))) = comparable(haystack, case).zip(comparable(needle, case)) else {
        return Ok(None);
    };
    let count = starts.len() - 1;
    let from =
        usize::try_from(if offset < 0 { offset + count as i64 } else { offset }).ok().filter(|&from| from <= count);
    let from = from.ok_or_else(|| value_error!(3, "must be contained in argument #1 ($haystack)"))?;
    let matches = |&index: &usize| {
        text[starts[index]..].starts_with(&needle) && starts.binary_search(&(starts[index] + needle.len())).is_ok()
    };
    Ok(match which {
        Which::First => (from..=count).find(matches),
        Which::Last if offset < 0 => (0..=from).rfind(matches),
        Which::Last => (from..=count).rfind(matches),
    })
}

macro_rules! searches {
    ($($position:ident $($part:ident)?: $which:ident $case:ident;)*) => {$(
        #[php_function]
        fn $position(haystack: &Str, needle: &Str, #[default(0)] offset: i64, #[default("")] locale: &Str) -> Result<OrFalse<usize>> {
            find(haystack, needle, offset, Which::$which, Case::$case).map(OrFalse)
        }

        $(#[php_function]
        fn $part(haystack: &Str, needle: &Str, #[default(false)] beforeNeedle: bool, #[default("")] locale: &Str) -> Result<OrFalse<Str>> {
            let at = find(haystack, needle, 0, Which::First, Case::$case)?.and_then(|index| Some(boundaries(haystack)?[index]));
            Ok(OrFalse(at.map(|at| haystack.slice(if beforeNeedle { 0..at } else { at..haystack.len() }))))
        })?
    )*};
}

searches! {
    grapheme_strpos grapheme_strstr: First Exact;
    grapheme_stripos grapheme_stristr: First Folded;
    grapheme_strrpos: Last Exact;
    grapheme_strripos: Last Folded;
}

#[php_function(returns = "int|false|null")]
fn grapheme_strlen(string: &Str) -> Option<usize> {
    if string.is_ascii() && !string.contains(&b'\r') {
        Some(string.len())
    } else {
        Some(str::from_utf8(string).ok()?.graphemes(true).count())
    }
}

#[php_function]
fn grapheme_substr(
    string: &Str,
    offset: i64,
    #[default(null)] length: Option<i64>,
    #[default("")] locale: &Str,
) -> Result<OrFalse<Str>> {
    if let Some(index) = [offset, length.unwrap_or(0)].iter().position(|&it| i32::try_from(it).is_err()) {
        return Err(value_error!(index + 2, "is too large"));
    }
    Ok(OrFalse(boundaries(string).map(|starts| {
        let count = starts.len() as i64 - 1;
        let start = if offset < 0 { offset + count } else { offset }.clamp(0, count);
        let end = length.map_or(count, |length| length + if length < 0 { count } else { start }).clamp(start, count);
        string.slice(starts[start as usize]..starts[end as usize])
    })))
}

fn amount(value: i64, number: usize) -> Result<usize> {
    let amount = usize::try_from(value).ok().filter(|amount| (1..1 << 30).contains(amount));
    amount.ok_or_else(|| value_error!(number, "must be greater than 0 and less than or equal to 1073741823"))
}

#[php_function]
fn grapheme_str_split(string: &Str, #[default(1)] length: i64) -> Result<OrFalse<Array>> {
    let length = amount(length, 2)?;
    Ok(OrFalse(boundaries(string).map(|starts| {
        let last = starts.len() - 1;
        (0..last).step_by(length).map(|index| string.slice(starts[index]..starts[last.min(index + length)])).collect()
    })))
}

#[php_function]
fn grapheme_levenshtein(
    string1: &Str,
    string2: &Str,
    #[default(1)] insertion_cost: i64,
    #[default(1)] replacement_cost: i64,
    #[default(1)] deletion_cost: i64,
    #[default("")] locale: &Str,
) -> Result<OrFalse<usize>> {
    let (insertion, replacement, deletion) =
        (amount(insertion_cost, 3)?, amount(replacement_cost, 4)?, amount(deletion_cost, 5)?);
    Ok(OrFalse(comparable(string1, Case::Exact).zip(comparable(string2, Case::Exact)).map(
        |((from, starts), (to, others))| {
            let mut row: Vec<_> = (0..others.len()).map(|count| count * insertion).collect();
            for old in starts.windows(2).map(|it| &from[it[0]..it[1]]) {
                let mut diagonal = row[0];
                row[0] += deletion;
                for (at, new) in others.windows(2).map(|it| &to[it[0]..it[1]]).enumerate() {
                    let cost = (diagonal + if old == new { 0 } else { replacement })
                        .min(row[at] + insertion)
                        .min(row[at + 1] + deletion);
                    diagonal = std::mem::replace(&mut row[at + 1], cost);
                }
            }
            row[others.len() - 1]
        },
    )))
}

#[php_function]
fn grapheme_extract(
    haystack: &Str,
    size: i64,
    #[default(GRAPHEME_EXTR_COUNT)] r#type: i64,
    #[default(0)] offset: i64,
    #[default(null)] next: Option<&Ref>,
) -> Result<OrFalse<Str>> {
    let set_next =
        |at: i64| next.into_iter().for_each(|next| drop(next.edit(|value| std::mem::replace(value, Value::from(at)))));
    let offset = if offset < 0 { offset + haystack.len() as i64 } else { offset };
    set_next(offset);
    let cost: fn(&str) -> usize = match r#type {
        GRAPHEME_EXTR_COUNT => |_| 1,
        GRAPHEME_EXTR_MAXBYTES => str::len,
        GRAPHEME_EXTR_MAXCHARS => |grapheme| grapheme.chars().count(),
        _ => {
            return Err(value_error!(
                3,
                "must be one of GRAPHEME_EXTR_COUNT, GRAPHEME_EXTR_MAXBYTES, or GRAPHEME_EXTR_MAXCHARS"
            ));
        }
    };
    let size = usize::try_from(size).map_err(|_| value_error!(2, "must be greater than or equal to 0"))?;
    let start = usize::try_from(offset)
        .ok()
        .and_then(|offset| (offset..haystack.len()).find(|&at| haystack[at] & 0xc0 != 0x80));
    let Some(start) = start else { return Ok(OrFalse(None)) };
    // Only as much is read as is taken, so that a loop over a long text stays linear.
    let mut window = size.saturating_add(16);
    let length = loop {
        let rest = &haystack[start..haystack.len().min(start.saturating_add(window))];
        let (valid, mut left) = (rest.utf8_chunks().next().map_or("", |chunk| chunk.valid()), size);
        let length: usize = valid
            .graphemes(true)
            .map_while(|it| left.checked_sub(cost(it)).map(|rest| left = rest).map(|()| it.len()))
            .sum();
        if length < valid.len() || rest.len() < window {
            break length;
        }
        window = window.saturating_mul(4);
    };
    set_next((start + length) as i64);
    Ok(OrFalse(Some(haystack.slice(start..start + length))))
}

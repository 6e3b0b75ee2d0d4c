//! How alike two strings are.

use php2rs::{Given, Ref, Result, Str, php_function};

use crate::array::natural;

php2rs::export! {
    functions: [levenshtein, similar_text, strnatcmp, strnatcasecmp],
}

#[php_function]
fn strnatcmp(string1: &Str, string2: &Str) -> i64 {
    natural::compare(string1, string2, false) as i64
}

#[php_function]
fn strnatcasecmp(string1: &Str, string2: &Str) -> i64 {
    natural::compare(string1, string2, true) as i64
}

#[php_function]
fn levenshtein(
    string1: &Str,
    string2: &Str,
    #[default(1)] insertion_cost: i64,
    #[default(1)] replacement_cost: i64,
    #[default(1)] deletion_cost: i64,
) -> i64 {
    let mut row: smallvec::SmallVec<[i64; 64]> =
        (1..=string2.len() as i64).map(|length| length.wrapping_mul(insertion_cost)).collect();
    let mut edge = 0i64;
    for from in string1.iter() {
        let mut diagonal = edge;
        edge = edge.wrapping_add(deletion_cost);
        let mut left = edge;
        for (above, to) in row.iter_mut().zip(string2.iter()) {
            let replaced = diagonal.wrapping_add(if from == to { 0 } else { replacement_cost });
            left = replaced.min(above.wrapping_add(deletion_cost)).min(left.wrapping_add(insertion_cost));
            diagonal = std::mem::replace(above, left);
        }
    }
    row.last().copied().unwrap_or(edge)
}

#[php_function]
fn similar_text(string1: &Str, string2: &Str, #[default(null)] percent: Given<&Ref>) -> Result<usize> {
    let (mut pending, mut common) = (vec![(string1.as_bytes(), string2.as_bytes())], 0);
    while let Some((left, right)) = pending.pop() {
        if let Some((in_left, in_right, length)) = longest_common(left, right) {
            common += length;
            pending.push((&left[..in_left], &right[..in_right]));
            pending.push((&left[in_left + length..], &right[in_right + length..]));
        }
    }
    let share = common as f64 * 200.0 / (string1.len() + string2.len()).max(1) as f64;
    percent.0.map(|percent| percent.set(share.into())).transpose().map(|_| common)
}

/// Where the first of the longest common substrings starts in each, and its length.
fn longest_common(left: &[u8], right: &[u8]) -> Option<(usize, usize, usize)> {
    let (mut best, mut longest) = (None, 0);
    for in_left in 0..left.len() {
        for in_right in memchr::memchr_iter(left[in_left], right) {
            // A longer match must agree at the end of the longest so far.
            if left.get(in_left + longest).is_some_and(|byte| right.get(in_right + longest) == Some(byte)) {
                let length = left[in_left..].iter().zip(&right[in_right..]).take_while(|(a, b)| a == b).count();
                if length > longest {
                    (best, longest) = (Some((in_left, in_right, length)), length);
                }
            }
        }
    }
    best
}

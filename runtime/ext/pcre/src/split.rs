//! `preg_split`.

use std::ops::Range;

use php2rs::{Array, OrFalse, Result, Str, Value, php_function};

use crate::error::noted;
use crate::pattern::Pattern;

php2rs::export! {
    functions: [preg_split],
    constants: [PREG_SPLIT_NO_EMPTY, PREG_SPLIT_DELIM_CAPTURE, PREG_SPLIT_OFFSET_CAPTURE],
}

const PREG_SPLIT_NO_EMPTY: i64 = 1;
const PREG_SPLIT_DELIM_CAPTURE: i64 = 2;
const PREG_SPLIT_OFFSET_CAPTURE: i64 = 4;

#[php_function]
fn preg_split(
    pattern: &Str,
    subject: &Str,
    #[default(-1)] limit: i64,
    #[default(0)] flags: i64,
) -> Result<OrFalse<Array>> {
    Ok(OrFalse(Pattern::get(pattern)?.and_then(|pattern| split(&pattern, subject, limit, flags))))
}

fn split(pattern: &Pattern, subject: &Str, limit: i64, flags: i64) -> Option<Array> {
    let mut pieces = Array::with_capacity(16.min(subject.len() + 1));
    let (mut search, mut start) = (pattern.code.search(subject, 0), 0);
    let mut room = if matches!(limit, 0 | -1) { i64::MAX } else { limit };
    if flags == 0 && room == i64::MAX {
        // The plain case has a loop of its own, which tests no flag.
        while noted(search.advance())? {
            pieces.push(subject.slice(start..search.whole().start));
            start = search.whole().end;
        }
        room = 0;
    }
    while room > 1 && noted(search.advance())? {
        room -= i64::from(add_piece(&mut pieces, subject, Some(start..search.whole().start), flags));
        if flags & PREG_SPLIT_DELIM_CAPTURE != 0 {
            (1..search.count()).for_each(|number| _ = add_piece(&mut pieces, subject, search.group(number), flags));
        }
        start = search.whole().end;
    }
    add_piece(&mut pieces, subject, Some(start..subject.len()), flags);
    Some(pieces)
}

/// Says whether the piece counts. `None` is a group that took no part.
#[inline(always)]
fn add_piece(pieces: &mut Array, subject: &Str, range: Option<Range<usize>>, flags: i64) -> bool {
    let offset = range.as_ref().map_or(-1, |range| range.start as i64);
    let piece = subject.slice(range.unwrap_or_default());
    if piece.is_empty() && flags & PREG_SPLIT_NO_EMPTY != 0 {
        return false;
    }
    let piece = Value::from(piece);
    pieces.push(if flags & PREG_SPLIT_OFFSET_CAPTURE == 0 {
        piece
    } else {
        Array::list([piece, offset.into()]).into()
    });
    true
}

//! The orders that arrays are sorted by.

use std::cmp::Ordering;

use php2rs::convert::{Numeric, parse_numeric};
use php2rs::{Arg, Array, Callee, Here, Result, Tag, Value, complain, ops};

use super::hybrid_sort;
use super::sort::{SORT_FLAG_CASE, SORT_LOCALE_STRING, SORT_NATURAL, SORT_NUMERIC, SORT_STRING};

/// A key or a value, and its position in the array.
pub(super) type Item<'a> = (Arg<'a>, usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Keys,
    Values,
}

impl Part {
    pub(super) fn of(self, array: &Array) -> Vec<Item<'_>> {
        let mut items = Vec::with_capacity(array.len());
        items.extend((0..array.end()).filter_map(|position| {
            let (key, value) = array.entry_at(position)?;
            Some((if self == Self::Keys { key.into() } else { value.into() }, position))
        }));
        items
    }
}

/// What a `SORT_*` flag asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rule {
    Loose,
    Numeric,
    Text { ignores_case: bool },
    Natural { ignores_case: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Ascending,
    Descending,
}

impl Direction {
    #[inline(always)]
    pub(super) fn apply(self, order: Ordering) -> Ordering {
        if self == Self::Ascending { order } else { order.reverse() }
    }
}

impl Rule {
    pub(super) const BYTES: Self = Self::Text { ignores_case: false };

    pub(super) fn of(flags: i64) -> Self {
        let ignores_case = flags & SORT_FLAG_CASE != 0;
        match flags & !SORT_FLAG_CASE {
            SORT_NUMERIC => Self::Numeric,
            SORT_STRING => Self::Text { ignores_case },
            SORT_LOCALE_STRING => Self::BYTES,
            SORT_NATURAL => Self::Natural { ignores_case },
            _ => Self::Loose,
        }
    }

    #[inline]
    pub(super) fn compare(self, left: &Value, right: &Value) -> Result<Ordering> {
        Ok(match self {
            Self::Loose => match ops::compare(left, right)? {
                // Enum cases have no order, but equal ones must end up together.
                Ordering::Greater if right.tag() >= Tag::Object => {
                    match (left.get().as_object(), right.get().as_object()) {
                        (Some(left), Some(right)) if right.case_name().is_some() => left.id().cmp(&right.id()),
                        (None, Some(right)) if right.case_name().is_some() => Ordering::Less,
                        _ => Ordering::Greater,
                    }
                }
                order => order,
            },
            Self::Numeric => left.to_float()?.partial_cmp(&right.to_float()?).unwrap_or(Ordering::Greater),
            Self::Text { ignores_case: false } => left.to_str()?.as_bytes().cmp(&right.to_str()?),
            Self::Text { ignores_case: true } => (left.to_str()?.iter().map(u8::to_ascii_lowercase))
                .cmp(right.to_str()?.iter().map(u8::to_ascii_lowercase)),
            Self::Natural { ignores_case } => super::natural::compare(&left.to_str()?, &right.to_str()?, ignores_case),
        })
    }

    /// Sorts stably. Where the order is total, any algorithm gives PHP's result, so the fastest is used.
    pub(super) fn sort(self, items: &mut [Item<'_>], direction: Direction) -> Result<()> {
        let flip = if direction == Direction::Ascending { 0 } else { -1 };
        let all = |tag| items.iter().all(|(value, _)| value.tag() == tag);
        if self == Self::Loose && all(Tag::Int) {
            items.sort_unstable_by_key(|(value, position)| (value.int() ^ flip, *position));
        } else if matches!(self, Self::Loose | Self::Numeric) && items.iter().all(|(value, _)| is_exact_float(value)) {
            items.sort_unstable_by_key(|(value, position)| (float_rank(value.num().to_float()) ^ flip, *position));
        } else if all(Tag::Str)
            && (self == Self::BYTES || self == Self::Loose && !items.iter().any(|(value, _)| is_numeric(value)))
        {
            sort_strings(items, direction);
        } else {
            return sort_stably(items, |left, right| Ok(direction.apply(self.compare(left, right)?)));
        }
        Ok(())
    }
}

fn is_exact_float(value: &Value) -> bool {
    value.as_float().is_some_and(|float| !float.is_nan())
        || value.as_int().is_some_and(|int| int.unsigned_abs() < 1 << 53)
}

/// An integer that orders as the float does, with both zeros alike.
fn float_rank(float: f64) -> i64 {
    let bits = (float + 0.0).to_bits() as i64;
    bits ^ ((bits >> 63) & i64::MAX)
}

fn bytes(value: &Value) -> &[u8] {
    value.as_str().map_or(&[], |text| text)
}

fn is_numeric(value: &Value) -> bool {
    bytes(value).first() <= Some(&b'9') && matches!(parse_numeric(bytes(value)), Numeric::Whole(_))
}

/// Each string's first bytes travel with it, so that most comparisons read no other memory.
fn sort_strings(items: &mut [Item<'_>], direction: Direction) {
    let head = |text: &[u8]| {
        text.iter().take(8).zip((0..8).rev()).fold(0, |head, (&byte, place)| head | u64::from(byte) << (8 * place))
    };
    let mut keyed: Vec<_> = items.iter().map(|&item| (head(bytes(&item.0)), item)).collect();
    keyed.sort_unstable_by(|(left_head, left), (right_head, right)| {
        direction
            .apply(left_head.cmp(right_head).then_with(|| bytes(&left.0).cmp(bytes(&right.0))))
            .then(left.1.cmp(&right.1))
    });
    items.iter_mut().zip(keyed).for_each(|(item, (_, sorted))| *item = sorted);
}

#[inline]
fn sort_stably(items: &mut [Item<'_>], mut compare: impl FnMut(&Value, &Value) -> Result<Ordering>) -> Result<()> {
    hybrid_sort::sort(items, &mut |left: Item<'_>, right: Item<'_>| {
        Ok(compare(&left.0, &right.0)?.then(left.1.cmp(&right.1)).is_gt())
    })
}

#[inline]
pub(super) fn ask(callback: &Callee, left: &Value, right: &Value) -> Result<Value> {
    callback.call(Here, &mut [left.clone(), right.clone()])
}

#[inline]
pub(super) fn sign(verdict: &Value) -> Result<Ordering> {
    Ok(php2rs::convert::to_int(Here, verdict)?.cmp(&0))
}

pub(super) fn sort_by_callback(items: &mut [Item<'_>], callback: &Callee) -> Result<()> {
    let mut has_warned = false;
    sort_stably(items, |left, right| {
        let verdict = ask(callback, left, right)?;
        if matches!(verdict.tag(), Tag::False | Tag::True) {
            if !std::mem::replace(&mut has_warned, true) {
                complain!(
                    DEPRECATED,
                    "Returning bool from comparison function is deprecated, return an integer less than, equal to, or greater than zero"
                )?;
            }
            // `false` may mean less or equal, which the opposite question tells apart.
            if !verdict.bool() {
                return Ok(sign(&ask(callback, right, left)?)?.reverse());
            }
        }
        sign(&verdict)
    })
}

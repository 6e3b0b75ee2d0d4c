//! The values that an integer may have.

use php2rs_ir::BinaryOp;

/// Bounds up to here are kept exactly.
const EXACT: i64 = 1 << 53;

/// The bound of a counter: a value that started within [`EXACT`] and has since moved by at most [`SMALL_STEP`] for each
/// operation. Passing it would take over thirty years at a step a nanosecond, so a further small step keeps the bound.
const COUNTER: i64 = 1 << 62;
const SMALL_STEP: i64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const ALL: Self = Self { low: i64::MIN, high: i64::MAX };
    /// The length of anything that fits in memory.
    pub const LENGTH: Self = Self { low: 0, high: 1 << 48 };

    /// Rounds outwards, so that no bound is mistaken for a counter's, or is hidden by one.
    pub(crate) fn new(low: i64, high: i64) -> Self {
        let round = |bound: i64| if (EXACT + 1..=COUNTER).contains(&bound) { COUNTER + 1 } else { bound };
        Self { low: if low == i64::MIN { low } else { -round(-low) }, high: round(high) }
    }

    /// `None` if it passes the integers.
    fn wide(low: i128, high: i128) -> Option<Self> {
        Some(Self::new(low.try_into().ok()?, high.try_into().ok()?))
    }

    pub(crate) fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Jumps past a bound that `grown` has moved, so that a loop's analysis ends.
    pub(crate) fn widen(self, grown: Self) -> Self {
        let jump = |bound: i64| [0, COUNTER].into_iter().find(|stop| bound <= *stop).unwrap_or(i64::MAX);
        Self {
            low: if grown.low >= self.low {
                self.low
            } else if grown.low < -COUNTER {
                i64::MIN
            } else {
                -jump(-grown.low)
            },
            high: if grown.high <= self.high { self.high } else { jump(grown.high) },
        }
    }

    /// The part that is at most `high`, less `gap`.
    pub(crate) fn below(self, high: i64, gap: i64) -> Self {
        let bound = if high == COUNTER { high } else { Self::new(0, high.saturating_sub(gap)).high };
        Self { high: self.high.min(bound).max(self.low), ..self }
    }

    /// The part that is at least `low`, plus `gap`.
    pub(crate) fn above(self, low: i64, gap: i64) -> Self {
        let bound = if low == -COUNTER { low } else { Self::new(low.saturating_add(gap), 0).low };
        Self { low: self.low.max(bound).min(self.high), ..self }
    }

    fn add(self, other: Self) -> Option<Self> {
        let mut sum =
            Self::wide(i128::from(self.low) + i128::from(other.low), i128::from(self.high) + i128::from(other.high))?;
        for (counter, step) in [(self, other), (other, self)] {
            if counter.high == COUNTER && step.high <= SMALL_STEP {
                sum.high = COUNTER;
            }
            if counter.low == -COUNTER && step.low >= -SMALL_STEP {
                sum.low = -COUNTER;
            }
        }
        Some(sum)
    }

    /// The integer results of an operator on integers, or `None` if it may overflow.
    pub(crate) fn apply(self, op: BinaryOp, other: Self) -> Option<Self> {
        let corners = |operate: fn(i128, i128) -> i128| {
            let all = [self.low, self.high]
                .map(|left| [other.low, other.high].map(|right| operate(left.into(), right.into())));
            Self::wide(*all.as_flattened().iter().min()?, *all.as_flattened().iter().max()?)
        };
        let is_shift = other.low >= 0 && other.high < 64;
        Some(match op {
            BinaryOp::Add => self.add(other)?,
            BinaryOp::Subtract if other.low == i64::MIN => corners(|left, right| left - right)?,
            BinaryOp::Subtract => self.add(Self { low: -other.high, high: -other.low })?,
            BinaryOp::Multiply => corners(|left, right| left * right)?,
            BinaryOp::Modulo => {
                let limit = (other.low.unsigned_abs().max(other.high.unsigned_abs()).max(1) - 1) as i64;
                Self::new(self.low.clamp(-limit, 0), self.high.clamp(0, limit))
            }
            BinaryOp::BitAnd => {
                let highs = [self, other].into_iter().filter(|range| range.low >= 0).map(|range| range.high);
                highs.min().map_or(Self::ALL, |high| Self::new(0, high))
            }
            BinaryOp::BitOr | BinaryOp::BitXor if self.low >= 0 && other.low >= 0 => {
                Self::new(0, i64::MAX >> (self.high | other.high | 1).leading_zeros().saturating_sub(1))
            }
            BinaryOp::ShiftLeft if is_shift => corners(|left, right| left << right).unwrap_or(Self::ALL),
            BinaryOp::ShiftRight if is_shift => corners(|left, right| left >> right)?,
            BinaryOp::Divide | BinaryOp::Power | BinaryOp::Concat => return None,
            BinaryOp::BitOr | BinaryOp::BitXor | BinaryOp::ShiftLeft | BinaryOp::ShiftRight => Self::ALL,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_result_lies_within_its_range() {
        let edges = [
            i64::MIN,
            i64::MIN + 1,
            -COUNTER,
            -EXACT - 1,
            -70,
            -1,
            0,
            1,
            3,
            63,
            EXACT,
            EXACT + 1,
            COUNTER,
            i64::MAX - 1,
            i64::MAX,
        ];
        let pairs: Vec<_> = edges
            .iter()
            .flat_map(|&low| edges.iter().filter(move |&&high| low <= high).map(move |&high| [low, high]))
            .collect();
        type Operate = fn(i64, i64) -> Option<i64>;
        let operators: [(BinaryOp, Operate); 9] = [
            (BinaryOp::Add, i64::checked_add),
            (BinaryOp::Subtract, i64::checked_sub),
            (BinaryOp::Multiply, i64::checked_mul),
            (BinaryOp::Modulo, |left, right| Some(left.checked_rem(right).unwrap_or(0))),
            (BinaryOp::BitAnd, |left, right| Some(left & right)),
            (BinaryOp::BitOr, |left, right| Some(left | right)),
            (BinaryOp::BitXor, |left, right| Some(left ^ right)),
            (BinaryOp::ShiftLeft, |left, right| Some(if (0..64).contains(&right) { left << right } else { 0 })),
            (BinaryOp::ShiftRight, |left, right| Some(left >> right.clamp(0, 63))),
        ];
        for (op, operate) in operators {
            for (left, right) in pairs.iter().flat_map(|left| pairs.iter().map(move |right| (left, right))) {
                let Some(range) = Range::new(left[0], left[1]).apply(op, Range::new(right[0], right[1])) else {
                    continue;
                };
                for result in left.iter().flat_map(|&left| right.iter().map(move |&right| operate(left, right))) {
                    assert!(
                        result.is_some_and(|result| (range.low..=range.high).contains(&result)),
                        "{left:?} {op:?} {right:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn only_small_steps_keep_a_counter() {
        let counter = Range::new(0, 0).widen(Range::new(0, 1));
        assert_eq!(counter.apply(BinaryOp::Add, Range::new(1, 1)).map(|sum| sum.high), Some(counter.high));
        assert!(counter.apply(BinaryOp::Add, Range::new(1000, 1000)).is_some_and(|sum| sum.high > counter.high));
    }
}

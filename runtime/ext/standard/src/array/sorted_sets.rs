//! Differences and intersections that a callback decides. The arrays are sorted by it, and walked side by side.

use std::cmp::Ordering;

use php2rs::{Array, Callee, Result, Value};

use super::hybrid_sort;
use super::order::{Item, Part, Rule, ask, sign};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Difference,
    Intersection,
}

#[derive(Clone, Copy)]
pub(super) enum Comparison<'a> {
    Text,
    Callback(&'a Callee),
}

impl Comparison<'_> {
    fn of(self, left: &Value, right: &Value) -> Result<Ordering> {
        match self {
            Self::Text => Rule::BYTES.compare(left, right),
            Self::Callback(callback) => sign(&ask(callback, left, right)?),
        }
    }
}

/// An array in sorted order.
struct Run<'a> {
    array: &'a Array,
    items: Vec<Item<'a>>,
    next: usize,
}

struct Walk<'a> {
    part: Part,
    order: Comparison<'a>,
    /// What compares the values of equal keys.
    values: Option<Comparison<'a>>,
    first: Run<'a>,
    result: Array,
}

/// Compares keys if `keys` is given, and values if `values` is.
pub(super) fn combine(
    operation: Operation,
    first: &Array,
    others: &[&Array],
    keys: Option<Comparison<'_>>,
    values: Option<Comparison<'_>>,
) -> Result<Array> {
    let (part, order) =
        (if keys.is_some() { Part::Keys } else { Part::Values }, keys.or(values).unwrap_or(Comparison::Text));
    let mut walk =
        Walk { part, order, values: keys.and(values), first: Run::new(first, part, order)?, result: first.clone() };
    let mut others = others.iter().map(|other| Run::new(other, part, order)).collect::<Result<Vec<_>>>()?;
    while let Some(item) = walk.first.head() {
        match operation {
            Operation::Difference => walk.subtract(item, &mut others)?,
            Operation::Intersection => walk.intersect(item, &mut others)?,
        }
    }
    Ok(walk.result)
}

impl<'a> Run<'a> {
    fn new(array: &'a Array, part: Part, order: Comparison<'_>) -> Result<Self> {
        let mut items = part.of(array);
        hybrid_sort::sort(&mut items, &mut |left: Item<'_>, right: Item<'_>| Ok(order.of(&left.0, &right.0)?.is_gt()))?;
        Ok(Self { array, items, next: 0 })
    }

    fn head(&self) -> Option<Item<'a>> {
        self.items.get(self.next).copied()
    }

    /// Skips what comes before `item`, and says how that compares with the first one left.
    fn catch_up(&mut self, item: Item<'_>, order: Comparison<'_>) -> Result<Ordering> {
        while let Some(head) = self.head() {
            match order.of(&item.0, &head.0)? {
                Ordering::Greater => self.next += 1,
                verdict => return Ok(verdict),
            }
        }
        Ok(Ordering::Greater)
    }

    fn value(&self, item: Item<'_>) -> Value {
        self.array.entry_at(item.1).map(|(_, value)| value).into()
    }
}

impl Walk<'_> {
    fn values_agree(&self, item: Item<'_>, other: &Run<'_>, found: Item<'_>) -> Result<bool> {
        self.values.map_or(Ok(true), |values| Ok(values.of(&self.first.value(item), &other.value(found))?.is_eq()))
    }

    /// Moves past one item of the first array, and gives the next.
    fn pass(&mut self, keeps: bool) -> Option<Value> {
        let (_, position) = self.first.head()?;
        if !keeps {
            self.result.remove_at(position);
        }
        self.first.next += 1;
        self.first.head().map(|(value, _)| value.into())
    }

    /// Moves past an item and those that equal it.
    fn pass_equals(&mut self, item: Item<'_>, keeps: bool) -> Result<()> {
        let mut last = Value::from(item.0);
        while let Some(next) = self.pass(keeps)
            && self.part == Part::Values
            && self.order.of(&last, &next)?.is_eq()
        {
            last = next;
        }
        Ok(())
    }

    fn subtract(&mut self, item: Item<'_>, others: &mut [Run<'_>]) -> Result<()> {
        for other in others {
            if self.part == Part::Values && other.catch_up(item, self.order)?.is_eq() {
                other.next += 1;
                return self.pass_equals(item, false);
            } else if self.part == Part::Keys {
                let is_same = |&found: &Item<'_>| {
                    self.order.of(&item.0, &found.0).map(|order| order.is_eq().then_some(found.1)).transpose()
                };
                if let Some(position) = other.items.iter().find_map(is_same).transpose()?
                    && self.values_agree(item, other, (item.0, position))?
                {
                    return self.pass_equals(item, false);
                }
            }
        }
        self.pass_equals(item, true)
    }

    fn intersect(&mut self, item: Item<'_>, others: &mut [Run<'_>]) -> Result<()> {
        for other in others {
            let order = other.catch_up(item, self.order)?;
            let Some(found) = other.head() else {
                while self.pass(false).is_some() {}
                return Ok(());
            };
            if order.is_ne() || !self.values_agree(item, other, found)? {
                while let Some(next) = self.pass(false)
                    && self.order.of(&next, &found.0)?.is_lt()
                {}
                return Ok(());
            }
            other.next += 1;
        }
        self.pass_equals(item, true)
    }
}

//! A by-reference `foreach`, which walks the live array.
//!
//! The array may be copied, grown or replaced meanwhile. Its lineage, which copies keep, says whether the walk's
//! position still means something in it.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use super::Source;
use crate::{Array, At, Ref, Result, Value, at, request_local};

#[derive(Default)]
struct Walk {
    lineage: Cell<u16>,
    /// One past the current element.
    position: Cell<usize>,
}

request_local! {
    static WALKS: Vec<Weak<Walk>>;
    static LAST_LINEAGE: u16;
}

fn walks_of(array: &Array) -> Vec<Rc<Walk>> {
    WALKS.with(|walks| {
        walks.iter().filter_map(Weak::upgrade).filter(|walk| walk.lineage.get() == array.lineage()).collect()
    })
}

/// Whether a by-reference `foreach` holds a position in the array.
#[inline]
pub fn is_walked(array: &Array) -> bool {
    array.lineage() != 0 && !walks_of(array).is_empty()
}

/// Keeps the walks within an array that has lost its last elements, so that they see what is appended next.
pub(crate) fn clamp_walks(array: &Array) {
    walks_of(array).iter().for_each(|walk| walk.position.update(|position| position.min(array.end())));
}

/// For a builtin that rebuilds an array in place. `renumber` maps a count of leading elements in `old` to one in `new`.
pub fn carry_walks(old: &Array, new: &mut Array, renumber: impl Fn(usize) -> usize) {
    if is_walked(old) {
        new.set_lineage(old.lineage());
        for walk in walks_of(old) {
            walk.position.update(|position| renumber((0..position).filter_map(|at| old.entry_at(at)).count()));
        }
    }
}

pub struct RefIter {
    subject: Ref,
    walk: Rc<Walk>,
    key: Value,
    source: Option<Box<dyn Source>>,
}

impl RefIter {
    pub fn new(at: impl At, subject: Ref) -> Result<Self> {
        let walk = Rc::new(Walk::default());
        WALKS.with(|walks| {
            walks.retain(|walk| walk.strong_count() > 0);
            walks.push(Rc::downgrade(&walk));
        });
        if subject.slot().with(|value| value.as_array_mut().map(|array| join(&walk, array, 0))).is_some() {
            return Ok(Self { subject, walk, key: Value::NULL, source: None });
        }
        let source = at!(at, super::open(subject.get(), true))?;
        Ok(Self { subject: Ref::new(Array::new().into()), walk, key: Value::NULL, source })
    }

    pub fn next(&mut self, at: impl At) -> Result<Option<Ref>> {
        if let Some(source) = &mut self.source {
            return Ok(at!(at, source.next())?.map(|mut value| value.make_reference()));
        }
        let walk = &self.walk;
        let next = self.subject.slot().with(|value| {
            let array = value.as_array_mut()?;
            if array.lineage() != walk.lineage.get() {
                join(walk, array, array.cursor().unwrap_or(array.end()));
            }
            Some(array.seek(walk.position.get()).map(|position| {
                walk.position.set(position + 1);
                (array.entry_at(position).map(|(key, _)| key).into(), array.value_at_mut(position).make_reference())
            }))
        });
        match next {
            Some(next) => Ok(next.map(|(key, reference)| {
                self.key = key;
                reference
            })),
            // The loop has put something else in the variable.
            None => {
                *self = Self::new(at, self.subject.clone())?;
                self.next(at)
            }
        }
    }

    pub fn key(&mut self, at: impl At) -> Result<Value> {
        self.source.as_mut().map_or_else(|| Ok(self.key.clone()), |source| at!(at, source.key()))
    }
}

fn join(walk: &Walk, array: &mut Array, position: usize) {
    if !is_walked(array) {
        array.set_lineage(LAST_LINEAGE.with(|last| {
            *last = last.checked_add(1).unwrap_or(1);
            *last
        }));
    }
    walk.lineage.set(array.lineage());
    walk.position.set(position);
}

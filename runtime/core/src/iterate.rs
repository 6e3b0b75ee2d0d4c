//! `foreach`.

mod by_reference;
mod object;

pub(crate) use by_reference::clamp_walks;
pub use by_reference::{RefIter, carry_walks, is_walked};
pub use object::source_of;

use crate::{Array, At, Result, Value, at, diagnose};

/// What an object gives a `foreach`.
pub trait Source {
    /// Rewinds on the first call, and advances on the others. The value may be a reference.
    fn next(&mut self) -> Result<Option<Value>>;

    fn key(&mut self) -> Result<Value>;

    /// Like [`Source::next`], without asking for the value.
    fn step(&mut self) -> Result<bool> {
        Ok(self.next()?.is_some())
    }
}

/// A by-value `foreach`, which walks an array as it was at the start.
pub struct Iter {
    array: Array,
    /// One past the current element.
    position: usize,
    source: Option<Box<dyn Source>>,
}

impl Iter {
    #[inline(always)]
    pub fn new(at: impl At, subject: Value) -> Result<Self> {
        Ok(match subject.as_array() {
            Some(_) => Self { array: subject.into_array().unwrap_or_default(), position: 0, source: None },
            None => Self { array: Array::new(), position: 0, source: at!(at, open(subject, false))? },
        })
    }

    #[inline(always)]
    pub fn next(&mut self, at: impl At) -> Result<Option<Value>> {
        while self.position < self.array.end() {
            self.position += 1;
            if let Some((_, value)) = self.array.entry_at(self.position - 1) {
                return Ok(Some(value.get()));
            }
        }
        match &mut self.source {
            Some(source) => Ok(at!(at, source.next())?.map(Value::dereferenced)),
            None => Ok(None),
        }
    }

    #[inline(always)]
    pub fn key(&mut self, at: impl At) -> Result<Value> {
        match &mut self.source {
            Some(source) => at!(at, source.key()),
            None => Ok(self.array.entry_at(self.position.wrapping_sub(1)).map(|(key, _)| key).into()),
        }
    }
}

#[inline(never)]
fn open(subject: Value, by_reference: bool) -> Result<Option<Box<dyn Source>>> {
    match subject.as_object() {
        Some(object) => source_of(object, by_reference).map(Some),
        None => diagnose!(WARNING, "foreach() argument must be of type array|object, {} given", subject.given_name())
            .map(|()| None),
    }
}

/// PHP's walk of a `Traversable` takes an object id, which shows in those of the objects that are made meanwhile.
pub fn reserve_handle() -> crate::Object {
    crate::Object::allocate(<crate::classes::StdClass as crate::BuiltinClass>::class(), &[])
}

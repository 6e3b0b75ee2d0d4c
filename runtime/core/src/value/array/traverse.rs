//! Walking an array in order, by position, and with PHP's internal pointer.

use std::iter::Enumerate;
use std::slice;

use super::hash::Entry;
use super::{Array, Key};
use crate::Value;

impl Array {
    /// The element at `position`, unless that is a hole or past [`Array::end`].
    #[inline(always)]
    pub fn entry_at(&self, position: usize) -> Option<(Key<'_>, &Value)> {
        let (key, value) = match self.packed().get(position) {
            Some(value) => (Key::Int(position as i64), value),
            None => self.hash_entries().get(position).map(|entry| (entry.key(), &entry.value))?,
        };
        (!value.is_undef()).then_some((key, value))
    }

    /// The element at `position`, which must hold one.
    pub fn value_at_mut(&mut self, position: usize) -> &mut Value {
        assert!(position < self.end(), "no element is at this position");
        self.separate();
        if self.header().is_hash { self.hash_value_mut(position) } else { &mut self.packed_mut()[position] }
    }

    /// The first position from `start` on that holds an element.
    #[inline]
    pub fn seek(&self, start: usize) -> Option<usize> {
        (start..self.end()).find(|&position| self.entry_at(position).is_some())
    }

    /// The keys and the stored elements, references included.
    #[inline]
    pub fn entries(&self) -> Entries<'_> {
        Entries { packed: self.packed().iter().enumerate(), hashed: self.hash_entries().iter(), remaining: self.len() }
    }

    /// The keys and copies of the values.
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Key<'_>, Value)> + ExactSizeIterator + Clone {
        self.entries().map(|(key, value)| (key, value.get()))
    }

    #[inline]
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = Key<'_>> + ExactSizeIterator + Clone {
        self.entries().map(|(key, _)| key)
    }

    /// Copies of the values.
    #[inline]
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        self.entries().map(|(_, value)| value.get())
    }

    /// A list of what `pick` makes of each key and stored element.
    #[inline]
    pub fn list_of(&self, pick: impl Fn(Key<'_>, &Value) -> Value) -> Self {
        let entries = self.hash_entries();
        if entries.len() == self.len() {
            return Self::from_fn(entries.len(), |index| pick(entries[index].key(), &entries[index].value));
        }
        self.entries().map(|(key, value)| pick(key, value)).collect()
    }

    /// The position of `current()`, unless the pointer has left the array.
    #[inline]
    pub fn cursor(&self) -> Option<usize> {
        self.seek(self.header().cursor as usize)
    }

    /// Moves the internal pointer. [`Array::end`] is the position outside the array.
    pub fn set_cursor(&mut self, position: usize) {
        let position = position.min(self.end()) as u32;
        if position != self.header().cursor {
            self.separate();
            self.header_mut().cursor = position;
        }
    }

    pub(crate) fn lineage(&self) -> u16 {
        self.header().lineage
    }

    pub(crate) fn set_lineage(&mut self, lineage: u16) {
        self.separate();
        self.header_mut().lineage = lineage;
    }
}

/// What [`Array::entries`] returns.
#[derive(Clone)]
pub struct Entries<'a> {
    /// One of the two is empty.
    packed: Enumerate<slice::Iter<'a, Value>>,
    hashed: slice::Iter<'a, Entry>,
    remaining: usize,
}

impl<'a> Iterator for Entries<'a> {
    type Item = (Key<'a>, &'a Value);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (key, value) = match self.packed.next() {
                Some((index, value)) => (Key::Int(index as i64), value),
                None => self.hashed.next().map(|entry| (entry.key(), &entry.value))?,
            };
            if !value.is_undef() {
                self.remaining -= 1;
                return Some((key, value));
            }
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl DoubleEndedIterator for Entries<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        loop {
            let (key, value) = match self.packed.next_back() {
                Some((index, value)) => (Key::Int(index as i64), value),
                None => self.hashed.next_back().map(|entry| (entry.key(), &entry.value))?,
            };
            if !value.is_undef() {
                self.remaining -= 1;
                return Some((key, value));
            }
        }
    }
}

impl ExactSizeIterator for Entries<'_> {}

//! Arrays: copy-on-write, as a packed list or an ordered hash table, in one allocation with their header.
//!
//! An element may be a reference. The methods that lend a `&Value` give it as it is stored; `iter`, `values` and
//! `value` give copies of what it refers to.

mod hash;
mod key;
mod storage;
mod traverse;

use std::ptr::NonNull;

pub use key::Key;
use storage::Header;
pub(super) use storage::free;
pub use traverse::Entries;

use crate::{Literal, Str, Value};

/// A PHP array.
#[repr(transparent)]
pub struct Array(NonNull<Header>);

impl Array {
    /// An empty list with room for `capacity` elements.
    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        if capacity == 0 { Self::new() } else { Self::allocate_list(capacity) }
    }

    /// An empty hash table with room for `capacity` elements.
    #[inline]
    pub fn with_hash_capacity(capacity: usize) -> Self {
        if capacity == 0 { Self::new() } else { Self::allocate_hash(capacity) }
    }

    #[inline]
    pub fn list<const N: usize>(values: [Value; N]) -> Self {
        let mut array = Self::with_capacity(N);
        values.into_iter().for_each(|value| array.push(value));
        array
    }

    /// An array with these keys, which are distinct and not integers.
    #[inline]
    pub fn record<const N: usize>(fields: [(Literal, Value); N]) -> Self {
        let mut array = Self::with_hash_capacity(N);
        fields.into_iter().for_each(|(key, value)| array.insert_new(key, value));
        array
    }

    /// Adds a key that is not an integer and not in the array yet.
    #[inline(always)]
    pub fn insert_new(&mut self, key: Literal, value: impl Into<Value>) {
        self.hash_append(Key::Str(&key), value.into());
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.end() - self.header().holes as usize
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.end() == 0
    }

    /// Whether the keys are 0, 1, 2 and so on.
    pub fn is_list(&self) -> bool {
        self.as_list().is_some() || self.keys().zip(0..).all(|(key, index)| key == Key::Int(index))
    }

    /// The elements, if they are stored as a list with no holes.
    #[inline(always)]
    pub fn as_list(&self) -> Option<&[Value]> {
        (self.header().used == 0 && self.header().holes == 0).then(|| self.packed())
    }

    /// The elements to change in place, if they are stored as a list with no holes. None may be made undefined.
    pub fn as_list_mut(&mut self) -> Option<&mut [Value]> {
        self.as_list()?;
        self.separate();
        Some(self.packed_mut())
    }

    /// Where `key` is, for [`Array::entry_at`].
    #[inline(always)]
    pub fn position(&self, key: Key<'_>) -> Option<usize> {
        if let Key::Int(index) = key
            && let Some(value) = self.packed().get(index as usize)
        {
            return (!value.is_undef()).then_some(index as usize);
        }
        self.hash_find(key)
    }

    #[inline(always)]
    pub fn get<'k>(&self, key: impl Into<Key<'k>>) -> Option<&Value> {
        let key = key.into();
        if let Key::Int(index) = key
            && let Some(value) = self.packed().get(index as usize)
        {
            return (!value.is_undef()).then_some(value);
        }
        self.hash_find(key).map(|position| &self.hash_entry(position).value)
    }

    /// Whether `key` is there. Unlike [`Array::get`], it suits keys that come from data, and not from the code.
    #[inline(always)]
    pub fn has(&self, key: Key<'_>) -> bool {
        if self.header().is_hash { self.hash_walk(key).is_some() } else { self.position(key).is_some() }
    }

    /// Whether it is a hash table that has never had an integer key.
    #[inline]
    pub fn has_only_names(&self) -> bool {
        self.header().is_hash && self.header().next_index == i64::MIN
    }

    /// A copy of the element, or of what it refers to.
    #[inline]
    pub fn value<'k>(&self, key: impl Into<Key<'k>>) -> Option<Value> {
        self.get(key).map(Value::get)
    }

    #[inline(always)]
    pub fn get_mut<'k>(&mut self, key: impl Into<Key<'k>>) -> Option<&mut Value> {
        let key = key.into();
        self.separate();
        if let Key::Int(index) = key
            && (index as usize) < self.packed().len()
        {
            return Some(&mut self.packed_mut()[index as usize]).filter(|value| !value.is_undef());
        }
        self.hash_find(key).map(|position| self.hash_value_mut(position))
    }

    /// The element at `key`, which is added as `null` if it is missing.
    #[inline(always)]
    pub fn entry<'k>(&mut self, key: impl Into<Key<'k>>) -> &mut Value {
        let key = key.into();
        if let Key::Int(index) = key
            && self.is_unique()
            && self.packed().get(index as usize).is_some_and(|value| !value.is_undef())
        {
            return &mut self.packed_mut()[index as usize];
        }
        self.find_or_add(key)
    }

    #[inline(always)]
    fn find_or_add(&mut self, key: Key<'_>) -> &mut Value {
        // Each kind of key has its own code, with no test of the kind.
        match key {
            Key::Int(index) => self.find_or_add_index(index),
            Key::Str(name) => self.find_or_add_name(name),
        }
    }

    fn find_or_add_index(&mut self, index: i64) -> &mut Value {
        match self.has_hash_room() {
            true => self.hash_find_or_link(Key::Int(index)),
            false if self.can_pack_in_place(index) => self.pack_within_capacity(index as usize),
            false => self.find_or_add_slowly(Key::Int(index)),
        }
    }

    fn find_or_add_name(&mut self, name: &Str) -> &mut Value {
        match self.has_hash_room() {
            true => self.hash_find_or_link(Key::Str(name)),
            false => self.find_or_add_slowly(Key::Str(name)),
        }
    }

    #[inline(never)]
    fn find_or_add_slowly(&mut self, key: Key<'_>) -> &mut Value {
        if self.header().is_hash && self.header().used < self.header().capacity {
            self.separate();
            return self.hash_find_or_link(key);
        }
        if let Some(position) = self.position(key) {
            return self.value_at_mut(position);
        }
        match key {
            Key::Int(index) if self.can_pack(index) => self.pack_at(index as usize),
            _ => self.hash_append(key, Value::NULL),
        }
    }

    /// Sets the element at `key`. A reference there is replaced, not written through.
    #[inline]
    pub fn insert<'k>(&mut self, key: impl Into<Key<'k>>, value: impl Into<Value>) {
        *self.entry(key) = value.into();
    }

    /// Adds a key that the caller knows is not in the array, which saves the search.
    #[inline(always)]
    pub fn add(&mut self, key: Key<'_>, value: Value) {
        match key {
            _ if self.has_hash_room() => _ = self.link_new(key, value),
            Key::Int(index) if self.can_pack_in_place(index) => *self.pack_within_capacity(index as usize) = value,
            _ => *self.find_or_add_slowly(key) = value,
        }
    }

    #[inline(always)]
    fn can_pack_in_place(&self, index: i64) -> bool {
        self.is_unique() && index < self.header().push_limit.into() && self.can_pack(index)
    }

    /// Adds `null` at the next index. `None` says that the next index would pass `PHP_INT_MAX`.
    #[inline(always)]
    pub fn append(&mut self) -> Option<&mut Value> {
        if self.can_push() { Some(self.push_within_capacity()) } else { self.append_slowly() }
    }

    fn append_slowly(&mut self) -> Option<&mut Value> {
        if self.is_next_packed() {
            return Some(self.pack_at(self.end()));
        }
        let key = Key::Int(self.next_index());
        self.position(key).is_none().then(|| self.find_or_add(key))
    }

    /// Appends to an array that the caller is building, whose next index is therefore free.
    #[inline(always)]
    pub fn push(&mut self, value: impl Into<Value>) {
        let value = value.into();
        if let Some(slot) = self.append() {
            std::mem::forget(std::mem::replace(slot, value));
        }
    }

    pub fn remove<'k>(&mut self, key: impl Into<Key<'k>>) -> Option<Value> {
        self.position(key.into()).map(|position| self.remove_at(position))
    }

    /// Makes the next index at least `next`, for an array that was rebuilt from another.
    pub fn raise_next_index(&mut self, next: i64) {
        if next > self.next_index().max(0) {
            self.separate();
            self.set_next_index(next);
        }
    }

    /// Removes the last element as `array_pop` does, which makes its index the next one again.
    pub fn pop(&mut self) -> Option<Value> {
        if let Some(value) = self.pop_packed() {
            return Some(value);
        }
        let position = self.end().checked_sub(1)?;
        let last = self.entry_at(position)?.0.as_int();
        let next = self.next_index();
        let value = self.remove_at(position);
        if last == Some(next.wrapping_sub(1)) {
            self.set_next_index(next - 1);
        }
        self.set_cursor(0);
        Some(value)
    }
}

impl Default for Array {
    fn default() -> Self {
        Self::new()
    }
}

impl<V: Into<Value>> FromIterator<V> for Array {
    #[inline]
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Self {
        let values = values.into_iter();
        let mut array = Self::with_capacity(values.size_hint().0);
        array.extend(values);
        array
    }
}

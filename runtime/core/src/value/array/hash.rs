//! The hash table form: entries in insertion order, chained from a table of heads.

use std::mem::ManuallyDrop;
use std::slice;

use super::storage::{Header, checked_capacity};
use super::{Array, Key};
use crate::{Str, Value};

const NONE: u32 = u32::MAX;
const HEADS_PER_ENTRY: usize = 2;
pub(super) const BYTES_PER_ENTRY: usize = size_of::<Entry>() + HEADS_PER_ENTRY * size_of::<u32>();

#[repr(C)]
pub(super) struct Entry {
    pub(super) value: Value,
    key: RawKey,
    /// Its top bit says that the key is a string.
    hash: u32,
    next: u32,
}

union RawKey {
    int: i64,
    string: ManuallyDrop<Str>,
}

impl RawKey {
    #[inline(always)]
    fn new(key: Key<'_>) -> Self {
        match key {
            Key::Int(int) => Self { int },
            Key::Str(string) => Self { string: ManuallyDrop::new(string.clone()) },
        }
    }
}

impl Entry {
    #[inline(always)]
    fn new(key: Key<'_>, value: Value) -> Self {
        Self { value, hash: hash(key), key: RawKey::new(key), next: NONE }
    }

    #[inline(always)]
    pub(super) fn key(&self) -> Key<'_> {
        // SAFETY: The hash says which field is set.
        unsafe { if (self.hash as i32) < 0 { Key::Str(&self.key.string) } else { Key::Int(self.key.int) } }
    }
}

impl Drop for Entry {
    #[inline(always)]
    fn drop(&mut self) {
        if (self.hash as i32) < 0 {
            // SAFETY: The hash says that the key is a string.
            unsafe { ManuallyDrop::drop(&mut self.key.string) };
        }
    }
}

#[inline(always)]
fn hash(key: Key<'_>) -> u32 {
    match key {
        // Neighbouring keys stay neighbours in memory, and keys that differ only in high bits still spread.
        Key::Int(int) => {
            int.wrapping_add((int >> 12).wrapping_mul(0x9e37_79b9_7f4a_7c15_u64 as i64) >> 32) as u32 & !(1 << 31)
        }
        Key::Str(string) => string.table_hash(),
    }
}

#[inline(always)]
fn is_same_key(left: Key<'_>, right: Key<'_>) -> bool {
    match (left, right) {
        (Key::Str(left), Key::Str(right)) => left.equals_inline(right),
        _ => left == right,
    }
}

impl Array {
    #[inline]
    pub(super) fn allocate_hash(capacity: usize) -> Self {
        let capacity = checked_capacity(capacity.next_power_of_two().max(2));
        let array = Self::allocate(Header { capacity, is_hash: true, ..Header::EMPTY });
        // SAFETY: The heads lie within the new allocation.
        unsafe { array.head(0).write_bytes(0xff, capacity as usize * HEADS_PER_ENTRY) };
        array
    }

    /// The entries with their holes. A packed array has none.
    #[inline(always)]
    pub(super) fn hash_entries(&self) -> &[Entry] {
        // SAFETY: That many entries are initialised.
        unsafe { slice::from_raw_parts(self.data(), self.header().used as usize) }
    }

    /// The entry at a position that a chain gave.
    #[inline(always)]
    pub(super) fn hash_entry(&self, position: usize) -> &Entry {
        // SAFETY: Chains hold only positions below `used`.
        unsafe { self.hash_entries().get_unchecked(position) }
    }

    /// The value at a position below `used`, in an array that has been separated.
    #[inline(always)]
    pub(super) fn hash_value_mut(&mut self, position: usize) -> &mut Value {
        debug_assert!(self.is_unique() && position < self.hash_entries().len());
        // SAFETY: `self` is the sole holder of that entry.
        unsafe { &mut (*self.data::<Entry>().add(position)).value }
    }

    #[inline(always)]
    fn head(&self, hash: u32) -> *mut u32 {
        let capacity = self.header().capacity as usize;
        let heads = self.data::<Entry>().wrapping_add(capacity).cast::<u32>();
        heads.wrapping_add(hash as usize & (capacity * HEADS_PER_ENTRY - 1))
    }

    /// The first entry with this hash, and its position.
    #[inline(always)]
    fn first_with(&self, hash: u32) -> Option<(usize, &Entry)> {
        if self.header().used == 0 {
            return None;
        }
        // SAFETY: An array with entries is a hash table, which has heads.
        let mut position = unsafe { *self.head(hash) };
        while position != NONE {
            let entry = self.hash_entry(position as usize);
            if entry.hash == hash {
                return Some((position as usize, entry));
            }
            position = entry.next;
        }
        None
    }

    #[inline(always)]
    pub(super) fn hash_find(&self, key: Key<'_>) -> Option<usize> {
        #[inline(never)]
        fn by_int(array: ManuallyDrop<Array>, int: i64) -> Option<usize> {
            array.hash_walk(Key::Int(int))
        }
        #[inline(never)]
        fn by_bytes(
            array: ManuallyDrop<Array>,
            entry: &Entry,
            position: usize,
            string: ManuallyDrop<Str>,
        ) -> Option<usize> {
            #[cold]
            #[inline(never)]
            fn further(array: ManuallyDrop<Array>, string: ManuallyDrop<Str>) -> Option<usize> {
                array.hash_walk(Key::Str(&string))
            }
            if is_same_key(entry.key(), Key::Str(&string)) { Some(position) } else { further(array, string) }
        }
        let (position, entry) = self.first_with(hash(key))?;
        // Literal keys are the same pointer. Copies of the handles keep the caller's in registers.
        // SAFETY: Equal hashes are of keys of one kind. The copies are never dropped, and the borrows outlive them.
        unsafe {
            let array = || ManuallyDrop::new(std::ptr::read(self));
            match key {
                Key::Int(int) if entry.key.int == int => Some(position),
                Key::Str(string) if entry.key.string.is_same(string) => Some(position),
                Key::Int(int) => by_int(array(), int),
                Key::Str(string) => by_bytes(array(), entry, position, ManuallyDrop::new(std::ptr::read(string))),
            }
        }
    }

    /// The element of a list at an integer, or the one that has this very string as its key.
    #[inline(always)]
    pub(crate) fn peek(&self, key: &Value) -> Option<&Value> {
        if let Some(index) = key.as_int() {
            return self.packed().get(index as usize);
        }
        let key = key.as_str()?;
        let (_, entry) = self.first_with(key.stored_hash())?;
        matches!(entry.key(), Key::Str(found) if found.is_same(key)).then_some(&entry.value)
    }

    /// Whether it is a separated hash table with room for one more entry.
    #[inline(always)]
    pub(super) fn has_hash_room(&self) -> bool {
        let header = self.header();
        header.is_hash && header.used < header.capacity && self.is_unique()
    }

    /// The value at `key`, which is added as `null` if it is missing. The caller has tested `has_hash_room`.
    #[inline(always)]
    pub(super) fn hash_find_or_link(&mut self, key: Key<'_>) -> &mut Value {
        match self.hash_walk(key) {
            Some(position) => self.hash_value_mut(position),
            None => self.link_new(key, Value::NULL),
        }
    }

    /// [`Array::hash_find`] for a key that is unlikely to be the very string that is stored.
    #[inline(always)]
    pub(super) fn hash_walk(&self, key: Key<'_>) -> Option<usize> {
        let entries = self.hash_entries();
        if entries.is_empty() {
            return None;
        }
        let hash = hash(key);
        // SAFETY: An array with entries is a hash table, which has heads.
        let mut position = unsafe { *self.head(hash) } as usize;
        loop {
            let entry = entries.get(position)?;
            if entry.hash == hash && is_same_key(entry.key(), key) {
                return Some(position);
            }
            position = entry.next as usize;
        }
    }

    /// Adds a key that is not in the array.
    #[inline]
    pub(super) fn hash_append(&mut self, key: Key<'_>, value: Value) -> &mut Value {
        if !self.has_hash_room() {
            self.make_room();
        }
        self.link_new(key, value)
    }

    #[inline(always)]
    pub(super) fn link_new(&mut self, key: Key<'_>, value: Value) -> &mut Value {
        if let Key::Int(index) = key {
            let header = self.header_mut();
            header.next_index = header.next_index.max(index.saturating_add(1));
        }
        self.link(Entry::new(key, value))
    }

    /// Appends an entry to a separated hash table that has room.
    #[inline(always)]
    fn link(&mut self, mut entry: Entry) -> &mut Value {
        let position = self.header().used;
        self.header_mut().used += 1;
        // SAFETY: The callers make room.
        unsafe {
            if !entry.value.is_undef() {
                entry.next = self.head(entry.hash).replace(position);
            }
            self.data::<Entry>().add(position as usize).write(entry);
        }
        self.hash_value_mut(position as usize)
    }

    /// Makes `self` a separated hash table with room for one more entry.
    #[inline(never)]
    fn make_room(&mut self) {
        let old = *self.header();
        if old.is_hash && old.used < old.capacity {
            return self.separate();
        }
        // A by-reference `foreach` holds a position, so holes stay while one walks the array.
        let keeps_holes = old.holes == 0 || crate::iterate::is_walked(self);
        let kept = if keeps_holes { self.end() } else { self.len() };
        let mut new = Self::allocate_hash((kept + kept / 8 + 1).max(if old.is_hash { 8 } else { 4 }));
        let is_moved = old.is_hash && self.is_unique();
        let mut cursor = old.cursor;
        let mut place = std::convert::identity(
            #[inline(always)]
            |position: usize, entry: Entry| match entry.value.is_undef() && !keeps_holes {
                true => cursor -= u32::from(position < old.cursor as usize),
                false => _ = new.link(entry),
            },
        );
        for (position, entry) in self.hash_entries().iter().enumerate() {
            // SAFETY: Each entry moves once, and `replace_emptied` then frees the block without them.
            place(position, if is_moved { unsafe { std::ptr::read(entry) } } else { self.copy_entry(entry) });
        }
        for (position, value) in self.packed().iter().enumerate() {
            place(position, Entry::new(Key::Int(position as i64), self.copy_of(value)));
        }
        let next_index = if old.packed_len == 0 { old.next_index } else { self.next_index() };
        let holes = if keeps_holes { old.holes } else { 0 };
        *new.header_mut() = Header { holes, cursor, next_index, lineage: old.lineage, ..*new.header() };
        if is_moved { self.replace_emptied(new) } else { *self = new }
    }

    #[inline(always)]
    fn copy_entry(&self, entry: &Entry) -> Entry {
        Entry { value: self.copy_of(&entry.value), key: RawKey::new(entry.key()), hash: entry.hash, next: entry.next }
    }

    pub(super) fn duplicate_hash(&self) -> Self {
        let copy = Self::allocate(*self.header());
        // SAFETY: The copy has the same shape, and each of its entries and heads is written once.
        unsafe {
            copy.head(0).copy_from_nonoverlapping(self.head(0), self.header().capacity as usize * HEADS_PER_ENTRY);
            for (position, entry) in self.hash_entries().iter().enumerate() {
                copy.data::<Entry>().add(position).write(self.copy_entry(entry));
            }
        }
        copy
    }

    /// Takes the element at `position` out of a separated hash table, leaving a hole.
    pub(super) fn hash_unlink(&mut self, position: usize) -> Value {
        // SAFETY: The entry is live, so its chain leads to it.
        unsafe {
            let entries = self.data::<Entry>();
            let mut removed = entries.add(position).replace(Entry::new(Key::Int(0), Value::UNDEF));
            let mut link = self.head(removed.hash);
            while *link as usize != position {
                link = &raw mut (*entries.add(*link as usize)).next;
            }
            *link = removed.next;
            removed.value.take()
        }
    }
}

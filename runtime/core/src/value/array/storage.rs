//! An array's allocation: its header, copying and freeing, and the packed form.

use std::ptr::{self, NonNull};
use std::slice;

use super::Array;
use super::hash::{self, Entry};
use crate::value::{let_go, retain};
use crate::{Tag, Value, heap, release};

/// A packed array's values follow this; so do a hash table's entries, and then the heads of its chains.
/// A removed element leaves an undefined value, but never as the last one.
#[derive(Clone, Copy)]
#[repr(C)]
pub(in crate::value) struct Header {
    pub(super) count: u32,
    /// Packed values, holes included. It is 0 in a hash table, so one test covers the form and the bounds.
    pub(super) packed_len: u32,
    /// The capacity while the next index is `packed_len`, and otherwise 0.
    pub(super) push_limit: u32,
    pub(super) capacity: u32,
    /// Hash entries, holes included. It is 0 in a packed array.
    pub(super) used: u32,
    pub(super) holes: u32,
    /// The position of `current()`.
    pub(super) cursor: u32,
    /// Ties an array and its copies to the by-reference `foreach` that walks it, or is 0.
    pub(super) lineage: u16,
    pub(super) is_hash: bool,
    /// One past the largest integer key so far, unless `packed_len` is larger. `i64::MIN` says there was none.
    pub(super) next_index: i64,
}

impl Header {
    pub(super) const EMPTY: Self = Self {
        count: 0,
        packed_len: 0,
        push_limit: 0,
        capacity: 0,
        used: 0,
        holes: 0,
        cursor: 0,
        lineage: 0,
        is_hash: false,
        next_index: i64::MIN,
    };

    #[inline(always)]
    pub(super) fn size(&self) -> usize {
        size_of::<Self>()
            + self.capacity as usize * if self.is_hash { hash::BYTES_PER_ENTRY } else { size_of::<Value>() }
    }
}

#[inline(always)]
pub(super) fn checked_capacity(capacity: usize) -> u32 {
    assert!(capacity <= 1 << 30, "an array holds at most 2^30 elements");
    capacity as u32
}

impl Array {
    /// The empty array, which needs no allocation.
    #[inline(always)]
    pub const fn new() -> Self {
        static EMPTY: Header = Header::EMPTY;
        Self(NonNull::from_ref(&EMPTY))
    }

    #[inline(always)]
    pub(super) fn allocate(header: Header) -> Self {
        let block = heap::allocate(header.size()).cast();
        // SAFETY: The block is large enough and aligned.
        unsafe { block.write(Header { count: 1, ..header }) };
        Self(block)
    }

    #[inline]
    pub(super) fn allocate_list(capacity: usize) -> Self {
        let capacity = checked_capacity(capacity);
        Self::allocate(Header { capacity, push_limit: capacity, ..Header::EMPTY })
    }

    /// A list of what `element` gives for each index.
    #[inline(always)]
    pub fn from_fn(len: usize, mut element: impl FnMut(usize) -> Value) -> Self {
        if len == 0 {
            return Self::new();
        }
        let mut list = Self::allocate_list(len);
        let data = list.data::<Value>();
        // SAFETY: The list has that capacity.
        (0..len).for_each(|index| unsafe { data.add(index).write(element(index)) });
        list.header_mut().packed_len = len as u32;
        list
    }

    #[inline(always)]
    pub(super) fn header(&self) -> &Header {
        // SAFETY: `self` keeps the allocation alive, and no caller holds the borrow across a write.
        unsafe { self.0.as_ref() }
    }

    /// The header of an array that has been separated.
    #[inline(always)]
    pub(super) fn header_mut(&mut self) -> &mut Header {
        debug_assert!(self.is_unique());
        // SAFETY: `self` is the sole holder.
        unsafe { self.0.as_mut() }
    }

    #[inline(always)]
    pub(super) fn data<T>(&self) -> *mut T {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    /// One past the last position.
    #[inline(always)]
    pub fn end(&self) -> usize {
        (self.header().packed_len + self.header().used) as usize
    }

    /// Whether a change needs no copy.
    #[inline(always)]
    pub fn is_unique(&self) -> bool {
        self.header().count == 1
    }

    /// The packed values with their holes. A hash table has none.
    #[inline(always)]
    pub(crate) fn packed(&self) -> &[Value] {
        // SAFETY: That many values are initialised.
        unsafe { slice::from_raw_parts(self.data(), self.header().packed_len as usize) }
    }

    /// The packed values of an array that has been separated.
    #[inline(always)]
    pub(super) fn packed_mut(&mut self) -> &mut [Value] {
        debug_assert!(self.is_unique());
        // SAFETY: That many values are initialised, and `self` is the sole holder.
        unsafe { slice::from_raw_parts_mut(self.data(), self.header().packed_len as usize) }
    }

    /// The packed value or hole at `index`, if nothing else holds the array.
    #[inline(always)]
    pub(crate) fn unique_packed_mut(&mut self, index: usize) -> Option<&mut Value> {
        if self.is_unique() { self.packed_mut().get_mut(index) } else { None }
    }

    /// Makes `self` the sole holder. Positions stay as they are.
    #[inline(always)]
    pub(super) fn separate(&mut self) {
        if !self.is_unique() {
            // A `#[cold]` function would be compiled for size, and the copying loops are not cold.
            std::hint::cold_path();
            *self = self.duplicate();
        }
    }

    #[inline(never)]
    fn duplicate(&self) -> Self {
        if self.header().is_hash {
            return self.duplicate_hash();
        }
        let capacity = self.header().capacity.max(4);
        let mut copy = Self::allocate(Header { capacity, ..*self.header() });
        for (index, value) in self.packed().iter().enumerate() {
            // SAFETY: The copy has room for these values.
            unsafe { copy.data::<Value>().add(index).write(self.copy_of(value)) };
        }
        copy.update_push_limit();
        copy
    }

    #[inline(always)]
    pub(super) fn copy_of(&self, element: &Value) -> Value {
        match element.as_reference() {
            // An array that holds the only reference to itself keeps it.
            Some(reference) if !reference.is_shared() && reference.get().address() != self.0.addr().get() => {
                reference.get()
            }
            _ => element.clone(),
        }
    }

    fn update_push_limit(&mut self) {
        let header = self.header_mut();
        let is_next = !header.is_hash && header.next_index <= header.packed_len.into();
        header.push_limit = if is_next { header.capacity } else { 0 };
    }

    /// The key that `[] =` would use.
    #[inline]
    pub fn next_index(&self) -> i64 {
        let header = self.header();
        match header.next_index {
            next if !header.is_hash => next.max(header.packed_len.into()),
            i64::MIN => 0,
            next => next,
        }
    }

    pub(super) fn set_next_index(&mut self, next: i64) {
        self.header_mut().next_index = next;
        self.update_push_limit();
    }

    #[inline(always)]
    pub(super) fn can_push(&self) -> bool {
        self.is_unique() && self.header().packed_len < self.header().push_limit
    }

    /// Appends `null` to a separated, packed array that has room.
    #[inline(always)]
    pub(super) fn push_within_capacity(&mut self) -> &mut Value {
        let len = self.header().packed_len;
        self.header_mut().packed_len = len + 1;
        // SAFETY: The callers test the capacity.
        unsafe {
            let slot = self.data::<Value>().add(len as usize);
            slot.write(Value::NULL);
            &mut *slot
        }
    }

    /// Whether `[] =` would add to the packed form, with no hole before it.
    #[inline(always)]
    pub(super) fn is_next_packed(&self) -> bool {
        let header = self.header();
        !header.is_hash && header.holes == 0 && header.next_index <= header.packed_len.into()
    }

    /// Takes the last element of a list that nothing else holds or walks.
    #[inline(always)]
    pub(super) fn pop_packed(&mut self) -> Option<Value> {
        if !(self.is_unique() && self.is_next_packed() && self.header().lineage == 0) {
            return None;
        }
        let value = self.packed_mut().last_mut()?.take();
        let header = self.header_mut();
        header.packed_len -= 1;
        (header.next_index, header.cursor) = (header.packed_len.into(), 0);
        Some(value)
    }

    /// Whether a new element at `index` keeps the packed form in order and at least half full.
    #[inline]
    pub(super) fn can_pack(&self, index: i64) -> bool {
        let header = self.header();
        !header.is_hash && index >= header.packed_len.into() && index < 2 * self.len() as i64 + 8
    }

    pub(super) fn pack_at(&mut self, index: usize) -> &mut Value {
        self.separate();
        let old = *self.header();
        if index >= old.capacity as usize {
            let new = Header { capacity: checked_capacity((index + 1).next_power_of_two().max(8)), ..old };
            // SAFETY: `self` is the sole holder, and the block only grows.
            unsafe {
                self.0 = heap::resize(self.0.cast(), old.size(), new.size()).cast();
                self.0.write(new);
            }
        }
        self.pack_within_capacity(index);
        self.update_push_limit();
        &mut self.packed_mut()[index]
    }

    /// Adds `null` at an index past the end of a separated, packed array that has room for it.
    #[inline(always)]
    pub(super) fn pack_within_capacity(&mut self, index: usize) -> &mut Value {
        while self.packed().len() < index {
            *self.push_within_capacity() = Value::UNDEF;
            self.header_mut().holes += 1;
        }
        self.push_within_capacity()
    }

    /// Removes the element at `position`, which must hold one.
    pub fn remove_at(&mut self, position: usize) -> Value {
        self.separate();
        assert!(self.entry_at(position).is_some(), "no element is at this position");
        let value = if self.header().is_hash {
            self.hash_unlink(position)
        } else {
            self.header_mut().next_index = self.next_index();
            self.packed_mut()[position].take()
        };
        self.header_mut().holes += 1;
        while self.end() > 0 && self.entry_at(self.end() - 1).is_none() {
            let header = self.header_mut();
            header.holes -= 1;
            *(if header.is_hash { &mut header.used } else { &mut header.packed_len }) -= 1;
        }
        let end = self.end() as u32;
        self.header_mut().cursor = self.header().cursor.min(end);
        if self.header().lineage != 0 {
            crate::iterate::clamp_walks(self);
        }
        self.update_push_limit();
        value
    }

    /// Frees the allocation of a separated array whose elements have moved elsewhere.
    pub(super) fn replace_emptied(&mut self, successor: Self) {
        // SAFETY: `self` is the sole holder, and is overwritten without being dropped.
        unsafe {
            heap::free(self.0.cast(), self.header().size());
            ptr::write(self, successor);
        }
    }
}

/// # Safety
/// The caller is the last holder.
#[inline(never)]
pub(in crate::value) unsafe fn free(block: NonNull<Header>) {
    // SAFETY: Nothing else reaches the elements, and each is dropped once.
    let free = || unsafe {
        let header = *block.as_ptr();
        let data = block.as_ptr().add(1);
        let mut values = slice::from_raw_parts(data.cast::<Value>(), header.packed_len as usize).iter();
        while let Some(value) = values.find(|value| value.is_counted()).map(|value| ptr::read(value)) {
            // A string's own code frees it with no call and no second test of its kind.
            if value.tag() == Tag::Str { drop(value.into_str()) } else { drop(value) }
        }
        ptr::drop_in_place(ptr::slice_from_raw_parts_mut(data.cast::<Entry>(), header.used as usize));
        heap::free(block.cast(), header.size());
    };
    release::nested(free, || Array(block).into());
}

/// Appends, as [`Array::push`] does.
impl<V: Into<Value>> Extend<V> for Array {
    #[inline]
    fn extend<I: IntoIterator<Item = V>>(&mut self, values: I) {
        let mut values = values.into_iter();
        if self.can_push() {
            // The length stays in a register, which a write through the header would prevent.
            let (data, limit, mut len) = (self.data::<Value>(), self.header().push_limit, self.header().packed_len);
            while len < limit
                && let Some(value) = values.next()
            {
                // SAFETY: `self` is the sole holder, and `limit` is its capacity.
                unsafe { data.add(len as usize).write(value.into()) };
                len += 1;
            }
            self.header_mut().packed_len = len;
            if len < limit {
                return;
            }
        }
        for value in values {
            self.push(value);
        }
    }
}

impl Clone for Array {
    #[inline(always)]
    fn clone(&self) -> Self {
        // SAFETY: `self` holds the allocation.
        unsafe { retain(self.0.as_ptr().cast()) };
        Self(self.0)
    }
}

impl Drop for Array {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `self` is a holder, and frees only as the last one.
        unsafe {
            if let_go(self.0.as_ptr().cast()) {
                free(self.0);
            }
        }
    }
}

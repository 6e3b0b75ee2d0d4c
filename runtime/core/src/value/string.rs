//! Strings: counted bytes in one allocation with their header.

mod words;

use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut, Range};
use std::ptr::{self, NonNull};
use std::slice;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::{let_go, retain};
use crate::heap;

#[repr(C)]
pub(super) struct Header {
    count: u32,
    /// 0 until it is computed.
    hash: u32,
    len: usize,
    capacity: usize,
}

const HEADER: usize = size_of::<Header>();

/// Longer literals are seldom keys, and hashing them would slow the build.
const MAX_PREHASHED: usize = 256;

/// An immutable, counted PHP string.
#[repr(transparent)]
pub struct Str(NonNull<Header>);

impl Str {
    #[inline]
    pub fn new(bytes: &[u8]) -> Self {
        match *bytes {
            [] => Self::default(),
            [byte] => Self::byte(byte),
            _ => {
                let string = Self::unwritten(bytes.len());
                // SAFETY: The new string has that length.
                unsafe { copy(bytes, string.data()) };
                string
            }
        }
    }

    /// A copy of `bytes` with each one changed.
    #[inline]
    pub fn mapped(bytes: &[u8], change: impl Fn(u8) -> u8) -> Self {
        let string = Self::unwritten(bytes.len());
        // SAFETY: The new string has that length and no other holder.
        let target = unsafe { slice::from_raw_parts_mut(string.data().cast::<MaybeUninit<u8>>(), bytes.len()) };
        target.iter_mut().zip(bytes).for_each(|(to, &from)| _ = to.write(change(from)));
        string
    }

    /// A string of `len` bytes, which the caller must write. `len` is that of a slice.
    #[inline(always)]
    fn unwritten(len: usize) -> Self {
        let capacity = (len + 7) & !7;
        let header = heap::allocate(HEADER + capacity).cast();
        // SAFETY: The block is large enough and aligned.
        unsafe { header.write(Header { count: 1, hash: 0, len, capacity }) };
        Self(header)
    }

    /// A string of one byte, which needs no allocation.
    #[inline(always)]
    pub fn byte(byte: u8) -> Self {
        static BYTES: [StaticStr<1>; 256] = {
            let mut table = [const { StaticStr::new(&[0]) }; 256];
            let mut byte = 0;
            while byte < 256 {
                table[byte] = StaticStr::new(&[byte as u8]);
                byte += 1;
            }
            table
        };
        Self(Literal::new(&BYTES[usize::from(byte)]).0)
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: `self` keeps the allocation alive, and no caller holds the borrow across a write.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    fn data(&self) -> *mut u8 {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: `len` bytes follow the header, and they change only under a sole holder's `&mut`.
        unsafe { slice::from_raw_parts(self.data(), self.header().len) }
    }

    /// The hash that arrays use. Its top bit is set, which tells it from an integer key's.
    #[inline(always)]
    pub fn table_hash(&self) -> u32 {
        match self.header().hash {
            0 => self.compute_hash(),
            hash => hash,
        }
    }

    /// [`Str::table_hash`] if it has been computed, and otherwise 0.
    #[inline(always)]
    pub(crate) fn stored_hash(&self) -> u32 {
        self.header().hash
    }

    #[inline(never)]
    fn compute_hash(&self) -> u32 {
        let hash = hash(self);
        if self.header().count != 0 {
            // SAFETY: A mortal string belongs to this thread.
            unsafe { (*self.0.as_ptr()).hash = hash };
        }
        hash
    }

    #[inline(always)]
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    /// Whether [`Str::edit`] needs no copy.
    pub fn is_unique(&self) -> bool {
        self.header().count == 1
    }

    /// Gives mutable access, copying first if the string is shared. At least `room` more bytes then fit.
    #[inline]
    pub fn edit(&mut self, room: usize) -> &mut StrBuf {
        if self.header().count != 1 {
            let mut copy = StrBuf::with_capacity(self.len() + room);
            copy.push(self);
            *self = copy.0;
        }
        // SAFETY: `self` is the sole holder, and `StrBuf` is a transparent `Str` that is one.
        unsafe {
            (*self.0.as_ptr()).hash = 0;
            &mut *ptr::from_mut(self).cast()
        }
    }
}

const fn hash(bytes: &[u8]) -> u32 {
    const fn mix(left: u64, right: u64) -> u64 {
        let product = (left ^ 0x243f_6a88_85a3_08d3) as u128 * (right ^ 0x9e37_79b9_7f4a_7c15) as u128;
        product as u64 ^ (product >> 64) as u64
    }
    let mut state = bytes.len() as u64;
    let mut rest = bytes;
    while let Some((word, tail)) = rest.split_first_chunk()
        && !tail.is_empty()
    {
        state = mix(u64::from_le_bytes(*word), state);
        rest = tail;
    }
    let last = match (rest.first_chunk(), rest.last_chunk(), rest) {
        (Some(low), Some(high), _) => u32::from_le_bytes(*low) as u64 | (u32::from_le_bytes(*high) as u64) << 32,
        (_, _, []) => 0,
        _ => rest[0] as u64 | (rest[rest.len() / 2] as u64) << 8 | (rest[rest.len() - 1] as u64) << 16,
    };
    let mixed = mix(last, state);
    (mixed ^ mixed >> 32) as u32 | 1 << 31
}

/// # Safety
/// The caller is the last holder.
#[inline]
pub(super) unsafe fn free(header: NonNull<Header>) {
    // SAFETY: The allocation has this size.
    unsafe { heap::free(header.cast(), HEADER + header.as_ref().capacity) }
}

impl Clone for Str {
    #[inline(always)]
    fn clone(&self) -> Self {
        // SAFETY: `self` holds the allocation.
        unsafe { retain(self.0.as_ptr().cast()) };
        Self(self.0)
    }
}

impl Drop for Str {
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

impl Deref for Str {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl Default for Str {
    #[inline(always)]
    fn default() -> Self {
        Self(Literal::EMPTY.0)
    }
}

/// A string with one holder, which can grow. Finishing it copies nothing.
#[repr(transparent)]
pub struct StrBuf(Str);

impl StrBuf {
    pub fn new() -> Self {
        Self::with_capacity(40)
    }

    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        let capacity = capacity.next_multiple_of(8);
        let header = heap::allocate(HEADER.saturating_add(capacity)).cast();
        // SAFETY: The block is large enough and aligned.
        unsafe { header.write(Header { count: 1, hash: 0, len: 0, capacity }) };
        Self(Str(header))
    }

    #[inline(always)]
    pub fn reserve(&mut self, more: usize) {
        let header = self.0.header();
        if more > header.capacity - header.len {
            self.reallocate(header.len.saturating_add(more).max(header.capacity + header.capacity / 2));
        }
    }

    #[inline(never)]
    fn reallocate(&mut self, capacity: usize) {
        let capacity = capacity.next_multiple_of(8);
        // SAFETY: `self` is the sole holder, and callers ask for at least `len`.
        unsafe {
            let old = HEADER + self.0.header().capacity;
            self.0.0 = heap::resize(self.0.0.cast(), old, HEADER.saturating_add(capacity)).cast();
            (*self.0.0.as_ptr()).capacity = capacity;
        }
    }

    /// Lengthens the string by `count` bytes, which the caller must write, and returns where they start.
    #[inline(always)]
    fn extend_by(&mut self, count: usize) -> *mut u8 {
        self.reserve(count);
        let len = self.len();
        // SAFETY: `self` is the sole holder, and the room is reserved.
        unsafe { (*self.0.0.as_ptr()).len = len + count };
        self.0.data().wrapping_add(len)
    }

    #[inline(always)]
    pub fn push(&mut self, bytes: &[u8]) {
        // SAFETY: The room is reserved.
        unsafe { copy(bytes, self.extend_by(bytes.len())) };
    }

    #[inline(always)]
    pub fn push_byte(&mut self, byte: u8) {
        self.push(&[byte]);
    }

    pub fn push_repeated(&mut self, byte: u8, count: usize) {
        // SAFETY: The room is reserved.
        unsafe { self.extend_by(count).write_bytes(byte, count) };
    }

    /// Lends `room` unwritten bytes to `read`, and appends and counts the start of them that it gives back.
    pub fn push_read<E>(
        &mut self,
        room: usize,
        read: impl FnOnce(&mut [MaybeUninit<u8>]) -> Result<&mut [u8], E>,
    ) -> Result<usize, E> {
        self.reserve(room);
        let end = self.0.data().wrapping_add(self.len());
        // SAFETY: `self` is the sole holder, and the room is reserved.
        let written = read(unsafe { slice::from_raw_parts_mut(end.cast(), room) })?;
        assert!(written.as_mut_ptr() == end, "the bytes must be written in place");
        let count = written.len();
        self.extend_by(count);
        Ok(count)
    }

    /// Appends a copy of the string's own bytes in `range`.
    pub fn push_within(&mut self, range: Range<usize>) {
        let count = self[range.clone()].len();
        let to = self.extend_by(count);
        // SAFETY: The range lies within the old length, and the room after that is reserved.
        unsafe { to.copy_from_nonoverlapping(self.0.data().add(range.start), count) };
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        // SAFETY: `self` is the sole holder, and the length only shrinks.
        unsafe { (*self.0.0.as_ptr()).len = len.min(self.len()) };
    }

    #[inline]
    pub fn finish(mut self) -> Str {
        if self.0.header().capacity > 2 * self.len() + 128 {
            self.reallocate(self.len());
        }
        self.0
    }
}

/// # Safety
/// `to` has room for the bytes, and does not overlap them.
#[inline(always)]
unsafe fn copy(bytes: &[u8], to: *mut u8) {
    let (from, len) = (bytes.as_ptr(), bytes.len());
    // SAFETY: Both ranges hold `len` bytes. Short ones move as two overlapping words, which beats a call.
    unsafe {
        match len {
            17.. => ptr::copy_nonoverlapping(from, to, len),
            8.. => copy_ends::<u64>(from, to, len),
            4.. => copy_ends::<u32>(from, to, len),
            2.. => copy_ends::<u16>(from, to, len),
            1 => *to = *from,
            0 => {}
        }
    }
}

/// # Safety
/// Both ranges hold `len` bytes, which is between one and two `T`s.
#[inline(always)]
unsafe fn copy_ends<T>(from: *const u8, to: *mut u8, len: usize) {
    for offset in [0, len - size_of::<T>()] {
        // SAFETY: Each word lies within the ranges.
        unsafe { to.add(offset).cast::<T>().write_unaligned(from.add(offset).cast::<T>().read_unaligned()) };
    }
}

impl Default for StrBuf {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for StrBuf {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for StrBuf {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: `self` is the sole holder of `len` initialised bytes.
        unsafe { slice::from_raw_parts_mut(self.0.data(), self.len()) }
    }
}

/// The storage of a [`Literal`].
#[repr(C)]
pub struct StaticStr<const N: usize> {
    header: Header,
    bytes: [u8; N],
}

impl<const N: usize> StaticStr<N> {
    pub const fn new(bytes: &[u8]) -> Self {
        Self::of(bytes.first_chunk().expect("N is the literal's length"))
    }

    pub const fn of(bytes: &[u8; N]) -> Self {
        let hash = if N <= MAX_PREHASHED { hash(bytes) } else { 0 };
        Self { header: Header { count: 0, hash, len: N, capacity: N }, bytes: *bytes }
    }
}

/// Makes a [`Literal`] of a constant `&str`.
#[macro_export]
macro_rules! literal {
    ($text:expr) => {
        $crate::literal!(bytes $text.as_bytes())
    };
    (bytes $bytes:expr) => {
        $crate::Literal::new({
            static STORAGE: $crate::StaticStr<{ $bytes.len() }> = $crate::StaticStr::new($bytes);
            &STORAGE
        })
    };
}

/// An immortal string. It is never written to, so threads share it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Literal(NonNull<Header>);

// SAFETY: The count of 0 stops every write.
unsafe impl Sync for Literal {}
// SAFETY: As above.
unsafe impl Send for Literal {}

impl Literal {
    pub const EMPTY: Self = literal!("");

    #[inline(always)]
    pub const fn new<const N: usize>(storage: &'static StaticStr<N>) -> Self {
        Self(NonNull::from_ref(storage).cast())
    }

    /// The immortal copy of `bytes`, for code that is loaded at run time. Each distinct text is kept once.
    pub fn intern(bytes: &[u8]) -> Self {
        static INTERNED: LazyLock<Mutex<std::collections::HashMap<&[u8], Literal>>> = LazyLock::new(Mutex::default);
        let mut interned = INTERNED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(literal) = interned.get(bytes) {
            return *literal;
        }
        let words = vec![0_u64; (HEADER + bytes.len()).div_ceil(8)].leak();
        let literal = Self(NonNull::from_mut(words).cast());
        // SAFETY: The leaked words hold the header and the bytes, and live for ever.
        let key = unsafe {
            literal.0.write(Header { count: 0, hash: hash(bytes), len: bytes.len(), capacity: bytes.len() });
            ptr::copy_nonoverlapping(bytes.as_ptr(), literal.data(), bytes.len());
            slice::from_raw_parts(literal.data(), bytes.len())
        };
        interned.insert(key, literal);
        literal
    }

    #[inline(always)]
    pub(super) fn as_ptr(self) -> *mut Header {
        self.0.as_ptr()
    }

    #[inline(always)]
    pub fn to_str(self) -> Str {
        Str(self.0)
    }
}

impl Deref for Literal {
    type Target = Str;

    #[inline(always)]
    fn deref(&self) -> &Str {
        // SAFETY: Both are transparent pointers to a header.
        unsafe { &*ptr::from_ref(self).cast() }
    }
}

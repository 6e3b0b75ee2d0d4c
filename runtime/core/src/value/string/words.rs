//! Comparing and copying up to 16 bytes with no branch on their number, which the processor could not predict.
//!
//! A header precedes the bytes, so the word that ends at any of them can be read, and what is not wanted shifted out.

use std::slice::SliceIndex;

use super::{Str, StrBuf};

const WORD: usize = size_of::<u64>();

/// By length, the bytes that belong to a string in the word that ends where it does.
static OWN_BYTES: [u64; WORD + 1] = [0, !0 << 56, !0 << 48, !0 << 40, !0 << 32, !0 << 24, !0 << 16, !0 << 8, !0];

impl Str {
    /// The eight bytes before `end`.
    ///
    /// # Safety
    /// `end` is at most the length.
    #[inline(always)]
    unsafe fn word_before(&self, end: usize) -> u64 {
        // SAFETY: What precedes the first byte is the header's `capacity`.
        u64::from_le(unsafe { self.data().add(end).sub(WORD).cast::<u64>().read_unaligned() })
    }

    /// Copies up to 16 bytes as two words, which overlap or are the same.
    ///
    /// # Safety
    /// `part` lies within this string, and `to` has room for it and for a word.
    #[inline(always)]
    unsafe fn copy_short(&self, part: &[u8], to: *mut u8) {
        let (start, head) = (part.as_ptr().addr() - self.data().addr(), part.len().min(WORD));
        let unwanted = 8 * (WORD - head) as u32;
        for end in [head, part.len()] {
            // SAFETY: The word that is read ends within the part, and the one that is written lies within the room.
            unsafe {
                let word = self.word_before(start + end).wrapping_shr(unwanted);
                to.add(end - head).cast::<u64>().write_unaligned(word.to_le());
            }
        }
    }

    /// A number that equal strings share, and others seldom.
    #[inline(always)]
    pub fn outline(&self) -> u64 {
        // SAFETY: It is the length.
        OWN_BYTES[self.len().min(WORD)] & unsafe { self.word_before(self.len()) }
    }

    /// `==` for strings that are likely to be equal, as those with one hash are.
    #[inline(always)]
    pub fn equals_inline(&self, other: &Self) -> bool {
        let (len, head) = (self.len(), self.len().min(WORD));
        if len != other.len() || len > 2 * WORD {
            return self == other;
        }
        // SAFETY: Neither end passes the length.
        let differ = |end| unsafe { self.word_before(end) ^ other.word_before(end) };
        (differ(head) | differ(len)) & OWN_BYTES[head] == 0
    }

    /// A part of the string. The whole is shared, not copied.
    #[inline]
    pub fn slice(&self, range: impl SliceIndex<[u8], Output = [u8]>) -> Self {
        let part = &self.as_bytes()[range];
        if part.len() == self.len() {
            return self.clone();
        } else if !(2..=2 * WORD).contains(&part.len()) {
            return Self::new(part);
        }
        let copy = Self::unwritten(part.len());
        // SAFETY: The part is this string's, and the copy's capacity is its length rounded up to a word.
        unsafe { self.copy_short(part, copy.data()) };
        copy
    }
}

impl StrBuf {
    /// Appends a part of `source`. It suits parts whose lengths vary.
    #[inline(always)]
    pub fn push_part(&mut self, source: &Str, range: impl SliceIndex<[u8], Output = [u8]>) {
        let part = &source.as_bytes()[range];
        if part.len() > 2 * WORD || self.0.header().capacity - self.len() < WORD {
            return self.push(part);
        }
        // SAFETY: The part is the source's. There is room for a word, and `extend_by` makes it for a longer part.
        unsafe { source.copy_short(part, self.extend_by(part.len())) };
    }
}

#[cfg(test)]
mod tests {
    use crate::{Str, StrBuf};

    const TEXT: &[u8] = b"ab\0\0cdefghij\xffklmnopqrstuvwxyz\0";

    fn ranges() -> impl Iterator<Item = std::ops::Range<usize>> {
        (0..=TEXT.len()).flat_map(|end| (0..=end).map(move |start| start..end))
    }

    #[test]
    fn every_part_is_copied_exactly() {
        let (source, mut joined, mut expected) = (Str::new(TEXT), StrBuf::with_capacity(0), Vec::new());
        for range in ranges() {
            assert_eq!(*source.slice(range.clone()), TEXT[range.clone()]);
            joined.push_part(&source, range.clone());
            expected.extend_from_slice(&TEXT[range]);
        }
        assert_eq!(*joined, expected);
    }

    #[test]
    fn only_the_same_bytes_are_equal() {
        for part in ranges().map(|range| &TEXT[range]) {
            let (string, mut roomy) = (Str::new(part), StrBuf::with_capacity(1000));
            roomy.push(part);
            assert!(string.equals_inline(&roomy.0) && string.outline() == roomy.0.outline());
            for at in 0..part.len() {
                roomy[at] ^= 1;
                assert!(!string.equals_inline(&roomy.0));
                roomy[at] ^= 1;
            }
            roomy.push_byte(0);
            assert!(!string.equals_inline(&roomy.0));
        }
    }
}

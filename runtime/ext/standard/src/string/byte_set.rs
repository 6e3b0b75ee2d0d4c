//! Sets of bytes, as `trim` and its relatives take them.

use php2rs::{Result, complain};

#[derive(Clone, Copy)]
pub(crate) struct ByteSet([bool; 256]);

impl ByteSet {
    #[inline]
    pub(crate) const fn of(bytes: &[u8]) -> Self {
        let (mut set, mut index) = ([false; 256], 0);
        while index < bytes.len() {
            set[bytes[index] as usize] = true;
            index += 1;
        }
        Self(set)
    }

    /// Reads `a..z` as a range.
    #[inline]
    pub(crate) fn with_ranges(list: &[u8]) -> Result<Self> {
        let (mut set, mut index) = (Self::of(&[]), 0);
        while index < list.len() {
            match list[index..] {
                [low, b'.', b'.', high, ..] if low <= high => {
                    set.0[usize::from(low)..=usize::from(high)].fill(true);
                    index += 3;
                }
                [b'.', b'.', ..] => reject_range(list, index)?,
                _ => set.0[usize::from(list[index])] = true,
            }
            index += 1;
        }
        Ok(set)
    }

    #[inline(always)]
    pub(crate) fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

#[cold]
fn reject_range(list: &[u8], dots: usize) -> Result<()> {
    let reason = match (list[..dots].last(), list.get(dots + 2)) {
        (None, _) => ", no character to the left of '..'",
        (_, None) => ", no character to the right of '..'",
        (low, high) if low > high => ", '..'-range needs to be incrementing",
        _ => "",
    };
    complain!(WARNING, "Invalid '..'-range{reason}")
}

/// C's `isspace`, which unlike Rust's includes the vertical tab.
#[inline]
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

impl From<[bool; 256]> for ByteSet {
    fn from(members: [bool; 256]) -> Self {
        Self(members)
    }
}

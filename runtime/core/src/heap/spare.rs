//! Small blocks that were freed lately. Taking one back is a few instructions, since values know their size.

use std::cell::Cell;
use std::ptr::NonNull;

use crate::local;

const WORD: usize = 8;
const SIZES: usize = 48;
/// No more of one size are kept, so that a thread holds under 5 MB.
const MAX_KEPT: usize = 512;

/// A block that waits: the next one of its size, and how many wait with this one.
struct Waiting {
    next: Option<NonNull<Waiting>>,
    count: usize,
}

thread_local! {
    /// By size in words.
    static SPARE: [Cell<Option<NonNull<Waiting>>>; SIZES] = const { [const { Cell::new(None) }; SIZES] };
}

#[inline(always)]
pub(super) fn take(size: usize) -> Option<NonNull<u8>> {
    local::with(&SPARE, |lists| {
        let list = lists.get(size.div_ceil(WORD))?;
        let block = list.get()?;
        // SAFETY: `keep` wrote it.
        list.set(unsafe { block.as_ref() }.next);
        Some(block.cast())
    })
}

/// Says whether it took the block.
///
/// # Safety
/// The caller owns `block`, which has `size` bytes and at least 16, and does not use it again if it is taken.
#[inline(always)]
pub(super) unsafe fn keep(block: NonNull<u8>, size: usize) -> bool {
    local::with(&SPARE, |lists| {
        let Some(list) = lists.get(size / WORD) else { return false };
        // SAFETY: Only this function puts blocks on a list, and it writes each first.
        unsafe {
            let count = list.get().map_or(0, |first| first.as_ref().count);
            if count < MAX_KEPT {
                block.cast().write(Waiting { next: list.replace(Some(block.cast())), count: count + 1 });
            }
            count < MAX_KEPT
        }
    })
}

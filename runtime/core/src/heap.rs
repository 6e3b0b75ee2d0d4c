//! The memory of PHP's values, counted for `memory_limit`.

mod spare;

use std::alloc::{Layout, handle_alloc_error};
use std::cell::Cell;
use std::ptr::NonNull;

use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc};

use crate::{Result, Throw, interrupt, local};

/// The peak moves in steps of this size, so that an allocation tests one counter for both the peak and the limit.
const STEP: usize = 64 * 1024;

/// No allocator grants this much, so a request for it is refused even with no limit set.
const UNREASONABLE: usize = 1 << 40;

struct Account {
    /// Bytes that may still be allocated before `peak` is passed.
    headroom: Cell<isize>,
    peak: Cell<usize>,
    limit: Cell<usize>,
    /// The size of the allocation that passed the limit.
    refused: Cell<Option<usize>>,
}

thread_local! {
    static ACCOUNT: Account = const {
        Account { headroom: Cell::new(0), peak: Cell::new(0), limit: Cell::new(usize::MAX), refused: Cell::new(None) }
    };
}

/// Bytes that PHP values hold now.
pub fn used() -> usize {
    local::with(&ACCOUNT, |account| account.peak.get().wrapping_sub(account.headroom.get() as usize))
}

/// The most bytes that PHP values have held, rounded up to 64 KiB.
pub fn peak() -> usize {
    local::with(&ACCOUNT, |account| account.peak.get())
}

pub fn reset_peak() {
    move_peak(used());
}

pub(crate) fn set_limit(limit: usize) {
    local::with(&ACCOUNT, |account| {
        account.limit.set(limit);
        account.refused.set(None);
        if account.peak.get() > limit {
            reset_peak();
        }
    });
}

/// Makes a value that is never freed. It does not count toward the limit, since it outlasts the request.
pub(crate) fn uncounted<T>(make: impl FnOnce() -> T) -> T {
    let (before, limit) = (used(), local::with(&ACCOUNT, |account| account.limit.replace(usize::MAX)));
    let (peak, value) = (peak(), make());
    local::with(&ACCOUNT, |account| {
        account.limit.set(limit);
        account.peak.set(peak);
        account.headroom.set(peak.wrapping_sub(before) as isize);
    });
    value
}

/// Call this before allocating a size that the program chose: it ends the request if `bytes` do not fit.
#[inline]
pub fn reserve(bytes: usize) -> Result<()> {
    if bytes < STEP || (bytes < UNREASONABLE && used() + bytes <= local::with(&ACCOUNT, |account| account.limit.get()))
    {
        return Ok(());
    }
    Err(exhausted(bytes))
}

#[cold]
pub(crate) fn exhausted(bytes: usize) -> Throw {
    // Shutdown functions must be able to run, and to allocate.
    let limit = local::with(&ACCOUNT, |account| account.limit.get());
    set_limit(limit.saturating_add(used()));
    if limit == usize::MAX {
        return crate::fatal!("Out of memory (allocated {} bytes) (tried to allocate {bytes} bytes)", used());
    }
    crate::fatal!("Allowed memory size of {limit} bytes exhausted (tried to allocate {bytes} bytes)")
}

/// The size of an allocation that passed the limit since the last call.
pub(crate) fn take_refusal() -> Option<usize> {
    local::with(&ACCOUNT, |account| account.refused.take())
}

pub(crate) fn is_over_limit() -> bool {
    used() > local::with(&ACCOUNT, |account| account.limit.get())
}

fn move_peak(peak: usize) {
    let used = used();
    local::with(&ACCOUNT, |account| {
        account.peak.set(peak);
        account.headroom.set(peak.wrapping_sub(used) as isize);
    });
}

#[inline(always)]
fn charge(bytes: isize, size: usize) {
    let headroom = local::with(&ACCOUNT, |account| {
        account.headroom.set(account.headroom.get() - bytes);
        account.headroom.get()
    });
    if headroom < 0 {
        pass_peak(size);
    }
}

#[cold]
#[inline(never)]
fn pass_peak(size: usize) {
    move_peak(used().next_multiple_of(STEP));
    if is_over_limit() {
        local::with(&ACCOUNT, |account| account.refused.set(account.refused.get().or(Some(size))));
        interrupt::request();
    }
}

#[inline(always)]
fn granted(block: *mut std::ffi::c_void, size: usize) -> NonNull<u8> {
    #[cold]
    fn refused(size: usize) -> ! {
        handle_alloc_error(Layout::from_size_align(size, 8).unwrap_or(Layout::new::<u8>()))
    }
    NonNull::new(block.cast()).unwrap_or_else(|| refused(size))
}

/// Allocates `size` bytes, aligned to 8. Passing the limit interrupts the program at its next poll.
#[inline]
pub(crate) fn allocate(size: usize) -> NonNull<u8> {
    charge(size as isize, size);
    // SAFETY: mimalloc takes any size.
    spare::take(size).unwrap_or_else(|| granted(unsafe { mi_malloc(size) }, size))
}

/// # Safety
/// `block` came from this module with size `old`, and is not used afterwards.
pub(crate) unsafe fn resize(block: NonNull<u8>, old: usize, new: usize) -> NonNull<u8> {
    charge(new as isize - old as isize, new);
    // SAFETY: The caller owns `block`.
    granted(unsafe { mi_realloc(block.as_ptr().cast(), new) }, new)
}

/// # Safety
/// `block` came from this module with this `size`, and is not used afterwards.
#[inline]
pub(crate) unsafe fn free(block: NonNull<u8>, size: usize) {
    local::with(&ACCOUNT, |account| account.headroom.set(account.headroom.get() + size as isize));
    // SAFETY: The caller owns `block`.
    unsafe {
        if !spare::keep(block, size) {
            mi_free(block.as_ptr().cast());
        }
    }
}

//! Thread-locals on the hottest paths.

use std::ptr;
use std::thread::LocalKey;

/// Lends a thread-local that has no destructor.
///
/// `LocalKey::with` holds its action, so LLVM may judge it too large to inline, and then finds the variable through a
/// call. This takes only the address that way.
#[inline(always)]
pub(crate) fn with<T, R>(key: &'static LocalKey<T>, action: impl FnOnce(&T) -> R) -> R {
    const { assert!(!std::mem::needs_drop::<T>()) };
    let address = key.try_with(ptr::from_ref).unwrap_or(ptr::dangling());
    // SAFETY: A thread-local with no destructor can always be reached, and lasts as long as this thread.
    action(unsafe { &*address })
}

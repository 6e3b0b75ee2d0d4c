//! The one word that running code tests: it holds the stack's limit, and is poisoned when other work waits.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::{At, Result, at, collector, heap, local, release};

const POISON: usize = usize::MAX;

thread_local! {
    // Atomic, so that the optimiser keeps the load inside loops and a signal handler may store to it.
    static WORD: AtomicUsize = const { AtomicUsize::new(0) };
    static STACK_LIMIT: Cell<usize> = const { Cell::new(0) };
}

/// Makes the next [`poll`] look for work.
pub(crate) fn request() {
    local::with(&WORD, |word| word.store(POISON, Relaxed));
}

/// [`request`] for this thread, to call from another.
///
/// # Safety
/// The result is not called once this thread has ended.
#[expect(unsafe_code, reason = "it lends a thread-local word to another thread")]
pub(crate) unsafe fn remote() -> impl Fn() + Send {
    // SAFETY: The word is atomic and has no destructor, so it lasts as long as the thread.
    let word: &'static AtomicUsize = local::with(&WORD, |word| unsafe { &*std::ptr::from_ref(word) });
    || word.store(POISON, Relaxed)
}

/// Sets the lowest address that the running stack may reach, and returns the previous one.
pub fn swap_stack_limit(limit: usize) -> usize {
    request();
    STACK_LIMIT.replace(limit)
}

/// Runs waiting destructors and the cycle collector, and enforces the memory limit.
#[inline(always)]
pub fn poll(at: impl At) -> Result<()> {
    if local::with(&WORD, |word| word.load(Relaxed)) == POISON { at!(at, attend()) } else { Ok(()) }
}

/// A [`poll`] that also stops runaway recursion. Every function that may recurse starts with it.
#[inline(always)]
pub fn check_stack(at: impl At) -> Result<()> {
    if is_due() { at!(at, attend()) } else { Ok(()) }
}

/// Whether [`check_stack`] has work to do.
#[inline(always)]
pub(crate) fn is_due() -> bool {
    stack_address() < local::with(&WORD, |word| word.load(Relaxed))
}

#[inline(always)]
fn stack_address() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    (&raw const marker).addr()
}

/// This ABI says that it never unwinds. LLVM would keep a loop's floats in memory around a call that may.
#[cold]
#[inline(never)]
#[expect(improper_ctypes_definitions, reason = "only Rust calls it")]
extern "C" fn attend() -> Result<()> {
    crate::panic::catch(do_waiting_work)
}

fn do_waiting_work() -> Result<()> {
    local::with(&WORD, |word| word.store(STACK_LIMIT.get(), Relaxed));
    if stack_address() < STACK_LIMIT.get() {
        // PHP keeps its frames on the heap, in pages of this size, so this is how its recursion ends.
        return Err(heap::exhausted(256 * 1024));
    }
    crate::time_limit::check()?;
    crate::signals::dispatch(crate::signals::Moment::Interrupt)?;
    release::run_destructors()?;
    let refusal = heap::take_refusal();
    if refusal.is_some() || collector::is_due() {
        collector::collect_automatically()?;
    }
    match refusal {
        Some(size) if heap::is_over_limit() => Err(heap::exhausted(size)),
        _ => Ok(()),
    }
}

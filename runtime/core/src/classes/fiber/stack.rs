//! A fiber's native stack, with its frames and its stack limit.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::rc::Rc;

use corosensei::stack::{DefaultStack, Stack as _};
use corosensei::{Coroutine, CoroutineResult, Yielder};

use crate::{Frame, Result, StrBuf, Value, frame, swap_stack_limit, throw};

/// Only the part in use is committed.
const SIZE: usize = 64 << 20;
/// Room for what runs between two checks of the stack.
const RESERVE: usize = 4 << 20;
/// What a fiber counts for against `memory_limit`, as in PHP.
const CHARGE: usize = 16 << 10;
/// Mapping a stack takes far longer than a short fiber, so a few are kept.
const MAX_SPARE: usize = 16;

thread_local! {
    static SPARE: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

pub(super) type Stop = CoroutineResult<Value, Result<Value>>;

/// What the code on a stack needs to leave it. The pointers are set only while that code runs.
#[derive(Default)]
pub(super) struct Link {
    /// How many [`super::Pinned`] guards are on the stack.
    pub(super) pins: Cell<usize>,
    yielder: Cell<*const Yielder<Result<Value>, Value>>,
    bottom: Cell<*const Frame<'static>>,
    /// The stack's top frame when control last left it.
    top: Cell<*const Frame<'static>>,
}

pub(super) struct Stack {
    coroutine: Option<Coroutine<Result<Value>, Value, Result<Value>>>,
    limit: usize,
    _charge: StrBuf,
}

impl Stack {
    pub(super) fn new(link: Rc<Link>, code: impl FnOnce() -> Result<Value> + 'static) -> Result<Self> {
        let stack = SPARE.with_borrow_mut(Vec::pop).map_or_else(|| DefaultStack::new(SIZE), Ok);
        let stack = stack.map_err(|error| throw!(Exception, "Fiber stack allocate failed: {error}"))?;
        let limit = stack.limit().get() + RESERVE;
        let coroutine = Coroutine::with_stack(stack, move |yielder, _| {
            let bottom = Frame::binding(0, &[]);
            let _pushed = bottom.push();
            link.yielder.set(yielder);
            link.bottom.set(&raw const bottom);
            let outcome = code();
            link.yielder.set(ptr::null());
            outcome
        });
        Ok(Self { coroutine: Some(coroutine), limit, _charge: StrBuf::with_capacity(CHARGE) })
    }

    pub(super) fn resume(&mut self, input: Result<Value>) -> Stop {
        let (top, limit) = (frame::top(), swap_stack_limit(self.limit));
        let stop = self.coroutine.as_mut().expect("only dropping takes the coroutine").resume(input);
        swap_stack_limit(limit);
        // SAFETY: It was the top frame of this native stack, which has not moved since.
        unsafe { frame::set_top(top) };
        stop
    }
}

impl Link {
    /// Notes the top frame, which must be on this stack.
    pub(super) fn mark_top(&self) {
        self.top.set(frame::top());
    }

    /// Runs `look` on this stack's frames alone.
    ///
    /// # Safety
    /// The stack is alive, it has not run since [`Link::mark_top`], and `look` runs no PHP code.
    pub(super) unsafe fn inspect<R>(&self, is_suspended: bool, look: impl FnOnce() -> R) -> R {
        // SAFETY: The frames from the marked top to the bottom are alive, and so is the parent unless it is suspended.
        unsafe {
            let (top, bottom) = (frame::top(), &*self.bottom.get());
            let parent = if is_suspended { ptr::null() } else { bottom.parent().map_or(ptr::null(), ptr::from_ref) };
            bottom.set_parent(ptr::null());
            frame::set_top(self.top.get());
            let seen = look();
            frame::set_top(top);
            bottom.set_parent(parent.cast());
            seen
        }
    }

    /// Leaves the stack, on which the caller must be running, until it is resumed.
    pub(super) fn suspend(&self, value: Value) -> Result<Value> {
        self.mark_top();
        let (yielder, top) = (self.yielder.replace(ptr::null()), frame::top());
        // SAFETY: The pointer is set only while the coroutine runs, and the current fiber is the innermost that does.
        let input = unsafe { yielder.as_ref() }.expect("a current fiber is running").suspend(value);
        self.yielder.set(yielder);
        // SAFETY: Both frames lie on this stack, and the resumer's frames outlive this turn.
        unsafe {
            (*self.bottom.get()).set_parent(frame::top());
            frame::set_top(top);
        }
        input
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        let Some(mut coroutine) = self.coroutine.take() else { return };
        // SAFETY: A fiber that is left suspended after a fatal error only leaks; nothing else points into its stack.
        unsafe { coroutine.force_reset() };
        SPARE.with_borrow_mut(|spare| (spare.len() < MAX_SPARE).then(|| spare.push(coroutine.into_stack())));
    }
}

//! What a generator's code sees of its generator.

use std::cell::Cell;
use std::future::poll_fn;
use std::task::Poll;

use super::{Generator, State};
use crate::{At, Callee, Frame, Here, Iter, Result, Slot, Tag, Throw, Tracer, Value, at, classes, frame, throw};

/// A generator's frame, which lives on the heap so that the cycle collector can see into it.
pub struct Body {
    callee: Callee,
    pub(super) variables: Box<[Slot]>,
    frame: frame::Resident,
    /// How many parameters the call left to their defaults, and the arguments beyond them, if there are any.
    binding: Option<(usize, Box<[Value]>)>,
    pub(super) key: Slot,
    pub(super) value: Slot,
    /// What the waiting `yield` gives. Undefined says that a [`Throw`] is pending.
    pub(super) input: Slot,
    /// The generator that `yield from` waits for.
    pub(super) delegate: Slot,
    largest_key: Cell<i64>,
    pub(super) is_at_start: Cell<bool>,
    pub(super) is_closing: Cell<bool>,
}

impl Body {
    pub(super) fn new(callee: &Callee, variables: Box<[Slot]>) -> Self {
        assert!(variables.len() >= callee.decl.parameters.len(), "a generator's variables start with its parameters");
        let (omitted, extra) = frame::pending_binding();
        Self {
            callee: callee.clone(),
            variables,
            frame: frame::Resident::new(callee.decl),
            binding: (omitted > 0 || !extra.is_empty()).then_some((omitted, extra)),
            key: Slot::undefined(),
            value: Slot::undefined(),
            input: Slot::undefined(),
            delegate: Slot::undefined(),
            largest_key: Cell::new(-1),
            is_at_start: Cell::new(false),
            is_closing: Cell::new(false),
        }
    }

    #[inline(always)]
    pub fn callee(&self) -> &Callee {
        &self.callee
    }

    #[inline(always)]
    pub fn variables(&self) -> &[Slot] {
        &self.variables
    }

    /// The line where the generator waits.
    pub fn line(&self) -> u32 {
        self.frame.line()
    }

    /// Runs `action` with the generator's frame on top. The generator must not be running already.
    #[inline(always)]
    pub(super) fn within<R>(&self, action: impl FnOnce() -> R) -> R {
        let binding = self.binding.as_ref().map(|(omitted, extra)| Frame::binding(*omitted, extra));
        let _bound = binding.as_ref().map(Frame::push);
        let _pushed = self.frame.push(&self.callee, &self.variables);
        action()
    }

    pub(super) fn trace(&self, tracer: &mut Tracer) {
        self.callee.trace(tracer);
        self.slots().for_each(|slot| slot.trace(tracer));
    }

    /// The last key and value stay, for the generators that delegate to this one.
    pub(super) fn clear(&self) {
        self.variables.iter().chain([&self.input, &self.delegate]).for_each(Slot::unset);
    }

    fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.variables.iter().chain([&self.key, &self.value, &self.input, &self.delegate])
    }

    /// Waits until the generator is resumed.
    #[inline(always)]
    fn pause(&self) -> impl Future<Output = Result<Value>> {
        let mut has_waited = false;
        poll_fn(move |_| match std::mem::replace(&mut has_waited, true) {
            false => Poll::Pending,
            true => Poll::Ready(
                Some(self.input.replace(Value::UNDEF)).filter(|input| !input.is_undef()).ok_or(Throw::pending()),
            ),
        })
    }

    /// `yield`. The value is a reference in a generator that yields by reference.
    #[inline(always)]
    pub fn give(&self, at: impl At, key: Option<Value>, value: Value) -> Result<impl Future<Output = Result<Value>>> {
        at!(at, ());
        if self.is_closing.get() {
            return Err(throw!(Error, "Cannot yield from finally in a force-closed generator"));
        }
        let key = key.unwrap_or_else(|| self.largest_key.get().wrapping_add(1).into());
        key.as_int().inspect(|&key| self.largest_key.update(|largest| largest.max(key)));
        self.key.replace(key);
        self.value.replace(value);
        Ok(self.pause())
    }

    /// `yield from`.
    pub async fn give_from(&self, source: Value) -> Result<Value> {
        if self.is_closing.get() {
            return Err(throw!(Error, "Cannot use \"yield from\" in a force-closed generator"));
        }
        if let Some(inner) = source.as_object().and_then(|object| object.native::<Generator>()) {
            if inner.state.get() == State::Running
                || inner.delegate().is_some_and(|leaf| super::state_of(&leaf).state.get() == State::Running)
            {
                return Err(throw!(Error, "Impossible to yield from the Generator being currently run"));
            } else if inner.is_finished() && inner.result.is_undef() {
                return Err(throw!(
                    Error,
                    "Generator passed to yield from was aborted without proper return and is unable to continue"
                ));
            } else if !inner.is_finished() {
                self.delegate.replace(source);
                let input = self.pause().await;
                let inner = self.delegate.replace(Value::UNDEF).into_object();
                input?;
                let result =
                    inner.map(|inner| super::state_of(&inner).result.raw()).filter(|result| !result.is_undef());
                return result.ok_or_else(|| {
                    throw!(ClosedGeneratorException, "Generator yielded from aborted, no return value available")
                });
            }
            return Ok(inner.result.get());
        }
        if source.tag() != Tag::Array
            && !source.as_object().is_some_and(|object| object.class().is::<classes::Traversable>())
        {
            return Err(throw!(Error, "Can use \"yield from\" only with arrays and Traversables"));
        }
        let mut iter = Iter::new(Here, source)?;
        while let Some(value) = iter.next(Here)? {
            self.value.replace(value);
            self.key.replace(iter.key(Here)?);
            self.pause().await?;
        }
        Ok(Value::NULL)
    }
}

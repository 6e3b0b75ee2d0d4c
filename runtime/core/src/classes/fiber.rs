//! `Fiber`.

#[expect(unsafe_code, reason = "it switches between native stacks")]
mod stack;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use stack::{Link, Stack, Stop};

use crate::{
    Array, Callable, Instance, Literal, NamedRest, Native, Object, Result, Slot, Throw, Tracer, Unwind, Value,
    backtrace, diagnostic, frame, php_class, request_local, throw, ticks,
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    New,
    Suspended,
    Running,

    Returned,
    Threw,
    Crashed,
}

#[derive(Default)]
pub struct Fiber {
    /// The callback, until it moves to the stack.
    callback: RefCell<Option<Callable>>,
    /// The callback as it was given, until the fiber ends.
    callable: Slot,
    stack: Cell<Option<Stack>>,
    link: Rc<Link>,
    state: Cell<State>,
    is_closing: Cell<bool>,
    result: Slot,
}

request_local! {
    static CURRENT: Option<Object>;
}

fn state_of(object: &Object) -> &Fiber {
    object.native().expect("only a fiber is current")
}

fn check_may_switch() -> Result<()> {
    if ticks::is_running() {
        Err(throw!(FiberError, "Cannot switch fibers in current execution context"))
    } else {
        Ok(())
    }
}

/// While this lives, the fiber that made it cannot be suspended.
pub struct Pinned(Option<Rc<Link>>);

impl Drop for Pinned {
    #[inline]
    fn drop(&mut self) {
        self.0.as_ref().inspect(|link| link.pins.set(link.pins.get() - 1));
    }
}

impl Fiber {
    /// A host's Rust frames may borrow from another stack, and so must return in order.
    #[inline]
    pub fn pin() -> Pinned {
        let link = CURRENT.peek(|current| current.as_ref().map(|fiber| state_of(fiber).link.clone())).flatten();
        Pinned(link.inspect(|link| link.pins.set(link.pins.get() + 1)))
    }

    pub fn callable(&self) -> Option<Value> {
        (!self.callable.is_undef()).then(|| self.callable.get())
    }

    /// The calls within the fiber, if it has started and not ended.
    pub fn backtrace(&self, options: backtrace::Options) -> Option<Array> {
        self.inspect(|| backtrace::capture(options))
    }

    /// The file and line where such a fiber is, if it runs PHP code.
    pub fn location(&self) -> Option<Option<(Literal, u32)>> {
        self.inspect(|| frame::with_user(|frame| Some((frame.decl().file?.path(), frame.line()))))
    }

    /// `look` must run no PHP code.
    #[expect(unsafe_code, reason = "it reads another stack's frames")]
    fn inspect<R>(&self, look: impl FnOnce() -> R) -> Option<R> {
        let stack = self.stack.take();
        let is_alive = stack.is_some() || self.is_running();
        self.stack.set(stack);
        if Self::get_current().is_some_and(|current| std::ptr::eq(state_of(&current), self)) {
            self.link.mark_top();
        }
        // SAFETY: The stack is alive, and each way of leaving it marks its top.
        is_alive.then(|| unsafe { self.link.inspect(self.is_suspended(), look) })
    }

    /// Runs the fiber until it suspends or ends.
    fn switch(&self, this: &Object, input: Result<Value>) -> Result<Value> {
        let Some(mut stack) = self.stack.take() else { return input };
        let (previous, reporting) = (CURRENT.with(|current| current.replace(this.clone())), diagnostic::reporting());

        previous.as_ref().inspect(|previous| state_of(previous).link.mark_top());
        self.state.set(State::Running);
        let stop = stack.resume(input);
        if matches!(stop, Stop::Return(_)) {
            self.callable.unset();
        }
        diagnostic::set_reporting(Some(reporting));

        CURRENT.with(|current| std::mem::replace(current, previous));
        match stop {
            Stop::Yield(value) => {
                self.state.set(State::Suspended);
                self.stack.set(Some(stack));
                Ok(value)
            }
            Stop::Return(Ok(result)) => {
                self.state.set(State::Returned);
                self.result.replace(result);
                Ok(Value::NULL)
            }
            Stop::Return(Err(throw)) => {
                let unwind = throw.take();
                self.state.set(if matches!(unwind, Unwind::Fatal) { State::Crashed } else { State::Threw });
                if matches!(unwind, Unwind::Destroy) { Ok(Value::NULL) } else { Err(Throw::new(unwind)) }
            }
        }
    }

    fn check_suspended(&self) -> Result<()> {
        check_may_switch()?;
        if self.is_suspended() {
            Ok(())
        } else {
            Err(throw!(FiberError, "Cannot resume a fiber that is not suspended"))
        }
    }
}

#[php_class(final, native, sealed, not_serializable)]
impl Fiber {
    fn __construct(&self, callback: Callable) -> Result<()> {
        if self.is_started() || self.callback.borrow().is_some() {
            return Err(throw!(FiberError, "Cannot call constructor twice"));
        }
        self.callback.replace(Some(callback));
        self.callable.replace(frame::with_top(|frame| frame.arguments().values().next()).unwrap_or_default());
        Ok(())
    }

    fn start(&self, this: &Object, args: NamedRest<'_>) -> Result<Value> {
        check_may_switch()?;
        let callback = self
            .callback
            .take()
            .ok_or_else(|| throw!(FiberError, "Cannot start a fiber that has already been started"))?;
        let arguments = Array::clone(args);
        self.stack.set(Some(Stack::new(self.link.clone(), move || {
            diagnostic::set_reporting(None);
            crate::frame!(&crate::backtrace::UNLISTED, (), &[] as &[Value]);
            callback.apply(&arguments)
        })?));
        self.switch(this, Ok(Value::NULL))
    }

    fn resume(&self, this: &Object, #[default(null)] value: &Value) -> Result<Value> {
        self.check_suspended()?;
        self.switch(this, Ok(value.clone()))
    }

    fn throw(&self, this: &Object, exception: Instance<'_, super::Throwable>) -> Result<Value> {
        self.check_suspended()?;
        self.switch(this, Err(Object::clone(&exception).into()))
    }

    fn is_started(&self) -> bool {
        self.state.get() != State::New
    }

    fn is_suspended(&self) -> bool {
        self.state.get() == State::Suspended
    }

    fn is_running(&self) -> bool {
        self.state.get() == State::Running
    }

    fn is_terminated(&self) -> bool {
        matches!(self.state.get(), State::Returned | State::Threw | State::Crashed)
    }

    fn get_return(&self) -> Result<Value> {
        let reason = match self.state.get() {
            State::Returned => return Ok(self.result.get()),
            State::New => "has not been started",
            State::Suspended | State::Running => "has not returned",
            State::Threw => "threw an exception",
            State::Crashed => "exited with a fatal error",
        };
        Err(throw!(FiberError, "Cannot get fiber return value: The fiber {reason}"))
    }

    #[php(returns = "?Fiber")]
    fn get_current() -> Option<Object> {
        CURRENT.with(|current| current.clone())
    }

    fn suspend(#[default(null)] value: &Value) -> Result<Value> {
        // The fiber's own stack must not hold its object, or dropping the fiber would never end it.
        let current =
            Self::get_current().map(|fiber| (state_of(&fiber).link.clone(), state_of(&fiber).is_closing.get()));
        let (link, is_closing) = current.ok_or_else(|| throw!(FiberError, "Cannot suspend outside of a fiber"))?;
        if is_closing {
            return Err(throw!(FiberError, "Cannot suspend in a force-closed fiber"));
        }
        check_may_switch()?;
        if link.pins.get() > 0 {
            return Err(throw!(FiberError, "Cannot suspend a fiber from within a call from Rust"));
        }
        let reporting = diagnostic::reporting();
        let input = link.suspend(value.clone());
        diagnostic::set_reporting(Some(reporting));
        input
    }
}

impl Native for Fiber {
    fn trace(&self, tracer: &mut Tracer) {
        self.callback.borrow().iter().for_each(|callback| callback.trace(tracer));
        self.callable.trace(tracer);
        self.result.trace(tracer);
    }

    fn clear(&self) {
        self.callback.take();
        self.callable.unset();
        self.result.unset();
        // This kind of unwinding frees what the stack holds and runs no PHP code.
        if let Some(Stop::Return(Err(throw))) =
            self.stack.take().map(|mut stack| stack.resume(Err(Throw::new(Unwind::Fatal))))
        {
            throw.take();
        }
    }

    fn needs_destruct(&self) -> bool {
        self.is_suspended()
    }

    fn destruct(&self, this: &Object) -> Result<()> {
        if !self.is_suspended() {
            return Ok(());
        }
        self.is_closing.set(true);
        self.switch(this, Err(Throw::new(Unwind::Destroy))).map(drop)
    }
}

pub struct FiberError;

#[php_class(final, extends = "Error")]
impl FiberError {
    fn __construct(_this: &Object) -> Result<()> {
        Err(throw!(Error, "The \"FiberError\" class is reserved for internal use and cannot be manually instantiated"))
    }
}

//! `Generator`. A generator's body is a future that is pending at each `yield`.

mod body;

use std::cell::{Cell, OnceCell, RefCell};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{self, Poll, Waker};

pub use body::Body;

use crate::iterate::Source;
use crate::{
    BuiltinClass, Callee, Flags, Handle, Here, Instance, Native, Object, Result, Slot, Throw, Tracer, Unwind, Value,
    check_stack, php_class, throw,
};

type Code = Pin<Box<dyn Future<Output = Result<Value>>>>;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    New,
    Suspended,
    Running,
    Finished,
}

#[derive(Default)]
pub struct Generator {
    body: OnceCell<Rc<Body>>,
    code: Cell<Option<Code>>,
    state: Cell<State>,
    /// What it returned. It stays undefined if it threw.
    result: Slot,
    /// The generators that it delegates to through `yield from`, outermost first, as last seen.
    path: RefCell<Vec<Handle<Generator>>>,
}

fn state_of(object: &Object) -> &Generator {
    object.native().expect("only generators are delegated to")
}

impl Generator {
    /// Makes the generator of the function that is being called. `variables` start with its arguments.
    pub fn start<F>(callee: &Callee, variables: Box<[Slot]>, code: impl FnOnce(Rc<Body>) -> F) -> Object
    where
        F: Future<Output = Result<Value>> + 'static,
    {
        let body = Rc::new(Body::new(callee, variables));
        Self::allocate(body.clone(), Box::pin(code(body)))
    }

    fn allocate(body: Rc<Body>, code: Code) -> Object {
        let object = Object::allocate(Self::class(), &[]);
        state_of(&object).code.set(Some(code));
        state_of(&object).body.get_or_init(|| body);
        object
    }

    #[inline(always)]
    pub fn body(&self) -> &Body {
        self.body.get().expect("a generator gets its body when it is made")
    }

    #[inline(always)]
    pub fn is_finished(&self) -> bool {
        self.state.get() == State::Finished
    }

    /// Runs this generator's own code until it yields, delegates or ends.
    #[inline(always)]
    fn step(&self, input: Result<Value>) -> Result<()> {
        let body = self.body();
        let Some(mut code) = self.code.take() else { return input.and(Err(already_running())) };
        self.state.set(State::Running);
        // The code took the last input when it woke.
        std::mem::forget(body.input.replace(input.unwrap_or(Value::UNDEF)));
        let outcome = body.within(
            #[inline(always)]
            || code.as_mut().poll(&mut task::Context::from_waker(Waker::noop())),
        );
        match outcome {
            Poll::Pending => {
                std::mem::forget(self.code.replace(Some(code)));
                self.state.set(State::Suspended);
                Ok(())
            }
            Poll::Ready(result) => {
                drop(code);
                self.finish();
                result.map(|result| _ = self.result.replace(result.dereferenced()))
            }
        }
    }

    #[inline(never)]
    fn finish(&self) {
        self.state.set(State::Finished);
        drop(self.code.take());
        self.body().clear();
        drop(self.path.take());
    }

    /// The innermost unfinished generator that this one delegates to.
    pub fn delegate(&self) -> Option<Object> {
        self.leaf().map(|leaf| leaf.object().clone())
    }

    fn leaf(&self) -> Option<Handle<Self>> {
        if self.body().delegate.is_undef() {
            return None;
        }
        let mut path = self.path.borrow_mut();
        while path.pop_if(|last| last.is_finished()).is_some() {}
        loop {
            let inner =
                path.last().map_or(self, |last| last).body().delegate.get().into_object().and_then(Handle::<Self>::new);
            match inner.filter(|inner| !inner.is_finished()) {
                Some(inner) => path.push(inner),
                None => return path.last().cloned(),
            }
        }
    }

    /// The generator that was innermost when last seen, if it still waits at a `yield` of its own.
    #[inline(always)]
    fn waiting_leaf(&self) -> Option<Handle<Self>> {
        self.path
            .borrow()
            .last()
            .filter(|last| last.state.get() == State::Suspended && last.body().delegate.is_undef())
            .cloned()
    }

    /// The unfinished generators that this one delegates to, outermost first.
    pub fn delegates(&self) -> Vec<Object> {
        self.leaf().map(|_| self.path.borrow().iter().map(|inner| inner.object().clone()).collect()).unwrap_or_default()
    }

    /// Continues from the `yield` where the innermost generator waits, which gives `input`.
    #[inline(always)]
    fn resume(&self, input: Result<Value>) -> Result<()> {
        if !self.body().delegate.is_undef() {
            return self.resume_leaf(input);
        }
        self.step(input)?;
        if self.body().delegate.is_undef() { Ok(()) } else { self.resume_delegates(Ok(Value::NULL), false) }
    }

    fn resume_leaf(&self, input: Result<Value>) -> Result<()> {
        let Some(leaf) = self.waiting_leaf().filter(|_| self.state.get() != State::Running) else {
            return self.resume_delegates(input, true);
        };
        match self.step_within(&leaf, input) {
            Ok(()) if !leaf.is_finished() && leaf.body().delegate.is_undef() => Ok(()),
            outcome if self.is_finished() => outcome,
            outcome => self.resume_delegates(outcome.map(|()| Value::NULL), false),
        }
    }

    /// Runs a generator that this one delegates to, with this one's frame below it.
    #[inline(always)]
    fn step_within(&self, inner: &Self, input: Result<Value>) -> Result<()> {
        let state = self.state.replace(State::Running);
        let outcome = self.body().within(
            #[inline(always)]
            || inner.step(input),
        );
        self.state.set(state);
        outcome
    }

    /// Without `must_advance`, a delegate that already has a value keeps it.
    fn resume_delegates(&self, mut input: Result<Value>, mut must_advance: bool) -> Result<()> {
        if self.state.get() == State::Running {
            return input.and(Err(already_running()));
        }
        loop {
            let inner = self.leaf();
            let running = inner.as_deref().unwrap_or(self);
            let has_value = running.state.get() != State::New && running.body().delegate.is_undef();
            if has_value && !must_advance && input.is_ok() {
                return Ok(());
            }
            let outcome = match inner {
                Some(_) => self.step_within(running, input),
                None => self.step(input),
            };
            if self.is_finished() || outcome.is_ok() && !running.is_finished() && running.body().delegate.is_undef() {
                return outcome;
            }
            (input, must_advance) = (outcome.map(|()| Value::NULL), false);
        }
    }

    #[inline(always)]
    fn ensure_started(&self) -> Result<()> {
        if self.state.get() == State::New { self.run_to_first() } else { Ok(()) }
    }

    fn run_to_first(&self) -> Result<()> {
        check_stack(Here)?;
        self.resume(Ok(Value::NULL))?;
        self.body().is_at_start.set(true);
        Ok(())
    }

    #[inline(always)]
    fn advance(&self, input: Result<Value>) -> Result<()> {
        if self.is_finished() {
            return input.map(drop);
        }
        self.body().is_at_start.set(false);
        self.resume(input)
    }

    /// What the innermost generator yielded last.
    #[inline(always)]
    fn yielded(&self, part: impl Fn(&Body) -> &Slot) -> Value {
        if self.is_finished() {
            return Value::NULL;
        } else if self.body().delegate.is_undef() {
            return part(self.body()).raw();
        }
        self.waiting_leaf().map_or_else(|| self.yielded_within(&part), |leaf| part(leaf.body()).raw())
    }

    #[cold]
    fn yielded_within(&self, part: &dyn Fn(&Body) -> &Slot) -> Value {
        let inner = self.leaf();
        let running = inner.as_deref().unwrap_or(self);
        // Other code may have run a delegate to its end.
        let finished = running.body().delegate.get().into_object();
        part(finished.as_ref().map_or(running, state_of).body()).raw()
    }
}

fn already_running() -> Throw {
    throw!(Error, "Cannot resume an already running generator")
}

#[php_class(
    final,
    native,
    sealed,
    not_serializable,
    implements = "Iterator",
    refuses_new = "The \"Generator\" class is reserved for internal use and cannot be manually instantiated"
)]
impl Generator {
    fn rewind(&self) -> Result<()> {
        self.ensure_started()?;
        if self.body().is_at_start.get() {
            Ok(())
        } else {
            Err(throw!(Exception, "Cannot rewind a generator that was already run"))
        }
    }

    fn valid(&self) -> Result<bool> {
        self.ensure_started().map(|()| !self.is_finished())
    }

    fn current(&self) -> Result<Value> {
        self.ensure_started().map(|()| self.yielded(|body| &body.value).get())
    }

    fn key(&self) -> Result<Value> {
        self.ensure_started().map(|()| self.yielded(|body| &body.key).get())
    }

    fn next(&self) -> Result<()> {
        self.ensure_started()?;
        self.advance(Ok(Value::NULL))
    }

    fn send(&self, value: &Value) -> Result<Value> {
        self.ensure_started()?;
        self.advance(Ok(value.clone()))?;
        self.current()
    }

    fn throw(&self, exception: Instance<'_, super::Throwable>) -> Result<Value> {
        self.ensure_started()?;
        self.advance(Err(Object::clone(&exception).into()))?;
        self.current()
    }

    fn get_return(&self) -> Result<Value> {
        self.ensure_started()?;
        if self.result.is_undef() {
            return Err(throw!(Exception, "Cannot get return value of a generator that hasn't returned"));
        }
        Ok(self.result.get())
    }

    fn __debug_info(&self) -> crate::Array {
        let name = Some(self.body().callee()).map(|callee| match callee.scope {
            Some(scope) => crate::text!("{}::{}", *scope.name, callee.name()),
            None => callee.name(),
        });
        crate::Array::record([(crate::literal!("function"), name.into())])
    }
}

impl Native for Generator {
    fn trace(&self, tracer: &mut Tracer) {
        self.body().trace(tracer);
        self.result.trace(tracer);
        self.path.borrow().iter().for_each(|inner| tracer.visit(inner.object().into()));
    }

    fn clear(&self) {
        self.finish();
        [&self.result, &self.body().key, &self.body().value].into_iter().for_each(Slot::unset);
    }

    fn needs_destruct(&self) -> bool {
        self.state.get() == State::Suspended && self.body().callee().decl.flags.contains(Flags::HAS_FINALLY)
    }

    fn destruct(&self, _this: &Object) -> Result<()> {
        if !self.needs_destruct() {
            return Ok(());
        }
        drop(self.path.take());
        self.body().delegate.unset();
        self.body().is_closing.set(true);
        match self.step(Err(Throw::new(Unwind::Destroy))).map_err(Throw::take) {
            Ok(()) | Err(Unwind::Destroy) => Ok(()),
            Err(unwind) => Err(Throw::new(unwind)),
        }
    }

    fn iterate(&self, this: &Object, by_reference: bool) -> Option<Result<Box<dyn Source>>> {
        Some(if self.is_finished() {
            Err(throw!(Exception, "Cannot traverse an already closed generator"))
        } else if by_reference && !self.body().callee().decl.flags.contains(Flags::BY_REFERENCE) {
            Err(throw!(
                Exception,
                "You can only iterate a generator by-reference if it declared that it yields by-reference"
            ))
        } else {
            Ok(Box::new(Walk {
                generator: Handle::new(this.clone())?,
                has_started: false,
                _handle: crate::iterate::reserve_handle(),
            }))
        })
    }
}

struct Walk {
    generator: Handle<Generator>,
    has_started: bool,
    _handle: Object,
}

impl Source for Walk {
    fn next(&mut self) -> Result<Option<Value>> {
        let generator = &*self.generator;
        if std::mem::replace(&mut self.has_started, true) {
            generator.advance(Ok(Value::NULL))
        } else {
            generator.rewind()
        }?;
        Ok((!generator.is_finished()).then(|| generator.yielded(|body| &body.value)))
    }

    fn key(&mut self) -> Result<Value> {
        Ok(self.generator.yielded(|body| &body.key))
    }
}

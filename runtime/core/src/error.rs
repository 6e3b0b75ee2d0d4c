//! Exceptions, `exit` and fatal errors on their way up the stack.

pub mod backtrace;
pub mod diagnostic;

use crate::classes::{self, exception};
use crate::{BuiltinClass, Class, Object, Str, Value, request_local, text};

/// Says that something is unwinding the stack. What it is waits in the request's state.
#[derive(Debug)]
#[must_use]
pub struct Throw(());

pub type Result<T> = std::result::Result<T, Throw>;

/// What a [`Throw`] stands for.
pub enum Unwind {
    Exception(Object),
    /// Skips `finally`.
    Exit,
    /// Already reported. It skips destructors too.
    Fatal,
    /// A suspended generator or fiber is being destroyed: `finally` runs, and `catch` does not.
    Destroy,
}

request_local! {
    static PENDING: Option<Unwind>;
}

impl Throw {
    #[cold]
    pub fn new(unwind: Unwind) -> Self {
        PENDING.with(|pending| *pending = Some(unwind));
        Self(())
    }

    /// Stands for the unwinding that is already under way.
    #[inline(always)]
    pub(crate) fn pending() -> Self {
        Self(())
    }

    /// Stops the unwinding and says what it was.
    pub fn take(self) -> Unwind {
        PENDING.with(Option::take).unwrap_or(Unwind::Fatal)
    }

    /// Stops the unwinding if it is an exception, after running the destructors of what it has left behind.
    pub fn catch(self) -> Result<Object> {
        match finally::<()>(Err(self), || crate::poll(crate::Here)).map_err(Self::take) {
            Err(Unwind::Exception(exception)) => Ok(exception),
            other => Err(Self::new(other.err().unwrap_or(Unwind::Fatal))),
        }
    }

    /// Stops the unwinding for a `finally` block, unless it is of a kind that skips those.
    pub fn suspend(self) -> Result<Suspended> {
        match self.catch().map_err(Self::take) {
            Ok(exception) => Ok(Suspended(Unwind::Exception(exception))),
            Err(Unwind::Destroy) => Ok(Suspended(Unwind::Destroy)),
            Err(unwind) => Err(Self::new(unwind)),
        }
    }

    /// Throws a new exception of `class`, without calling its constructor.
    #[cold]
    pub fn exception(class: Class, message: Str) -> Self {
        exception::create(class, message).map_or_else(|throw| throw, Self::from)
    }

    /// The `throw` expression.
    pub fn value(value: Value) -> Self {
        match value.into_object() {
            Some(object) if object.class().is::<classes::Throwable>() => object.into(),
            Some(_) => crate::throw!(Error, "Cannot throw objects that do not implement Throwable"),
            None => crate::throw!(Error, "Can only throw objects"),
        }
    }

    /// The error for a builtin's argument: `f(): Argument #1 ($name) <complaint>`.
    #[cold]
    pub fn argument<C: BuiltinClass>(number: usize, complaint: impl std::fmt::Display) -> Self {
        let subject = crate::frame::with_top(|frame| Some(crate::call::describe_argument(frame, number - 1)));
        Self::exception(C::class(), text!("{} {complaint}", subject.unwrap_or_default()))
    }
}

impl From<Object> for Throw {
    fn from(exception: Object) -> Self {
        Self::new(Unwind::Exception(exception))
    }
}

/// An unwinding that waits while a `finally` block runs.
pub struct Suspended(Unwind);

impl Suspended {
    pub fn resume(self) -> Throw {
        Throw::new(self.0)
    }

    /// Lets `newer`, which the `finally` block threw, take over, with this exception as its previous one.
    pub fn supersede(self, newer: Throw) -> Throw {
        let newer = newer.take();

        if let (Unwind::Exception(newer), Unwind::Exception(older)) = (&newer, self.0) {
            exception::chain(newer, older);
        }
        Throw::new(newer)
    }
}

/// Runs `cleanup` whatever `outcome` is, short of a fatal error. An exception from it supersedes the outcome.
pub fn finally<T>(outcome: Result<T>, cleanup: impl FnOnce() -> Result<()>) -> Result<T> {
    match outcome.map_err(Throw::take) {
        Ok(value) => cleanup().map(|()| value),
        Err(Unwind::Fatal) => Err(Throw::new(Unwind::Fatal)),
        Err(unwind) => Err(match cleanup() {
            Ok(()) => Throw::new(unwind),
            Err(newer) => Suspended(unwind).supersede(newer),
        }),
    }
}

/// A [`Throw`] of a new exception. The class is one of [`crate::classes`], or a builtin class that is in scope.
#[macro_export]
macro_rules! throw {
    ($class:ident, $($format:tt)*) => {
        $crate::Throw::exception(
            {
                #[allow(unused_imports, reason = "the class may be the caller's own")]
                use $crate::classes::*;
                <$class as $crate::BuiltinClass>::class()
            },
            $crate::text!($($format)*),
        )
    };
}

/// A `ValueError` about the running builtin's argument, which is counted from 1.
#[macro_export]
macro_rules! value_error {
    ($number:expr, $($format:tt)*) => {
        $crate::Throw::argument::<$crate::classes::ValueError>($number, $crate::text!($($format)*))
    };
}

/// A `TypeError` about the running builtin's argument, which is counted from 1.
#[macro_export]
macro_rules! type_error {
    ($number:expr, $($format:tt)*) => {
        $crate::Throw::argument::<$crate::classes::TypeError>($number, $crate::text!($($format)*))
    };
}

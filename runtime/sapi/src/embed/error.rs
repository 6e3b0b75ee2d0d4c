//! What comes back to Rust when PHP code does not return, and how that goes into PHP again.

use std::any::type_name;
use std::fmt;

use php2rs::classes::exception;
use php2rs::lifecycle::{self, Fatal};
use php2rs::{Object, Throw, Unwind, Value, frame, request_local, throw};

/// Why PHP code gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// Nothing caught it. The request goes on.
    Exception(Box<Exception>),
    /// A fatal error, which ends the request.
    Fatal(Box<Fatal>),
    /// `exit` with this code, which ends the request.
    Exit(i32),
    /// A value does not fit the type on the other side. The message names both types.
    Conversion(Box<str>),
}

/// An exception, in a form that outlives its request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exception {
    pub class: String,
    pub message: String,
    pub file: String,
    pub line: u32,
}

request_local! {
    /// What ended the request, while Rust code that would run more of it is still on the stack.
    pub(super) static ENDED: Option<Error>;
    /// The last exception that reached Rust code which PHP called, so that it can be thrown on as itself.
    pub(super) static PASSING: Option<(Box<Exception>, Object)>;
}

impl Error {
    #[cold]
    pub(super) fn mismatch<T: ?Sized>(value: &Value) -> Self {
        Self::unfit::<T>(value, "")
    }

    /// `detail` goes on the end of the message.
    #[cold]
    pub(super) fn unfit<T: ?Sized>(value: &Value, detail: impl fmt::Display) -> Self {
        let (php, rust) = (value.type_name(), without_paths(type_name::<T>()));
        Self::Conversion(format!("cannot convert PHP {php} to Rust {rust}{detail}").into())
    }

    /// Says which part of a value did not fit.
    #[cold]
    pub(super) fn within(self, part: impl fmt::Display) -> Self {
        match self {
            Self::Conversion(message) => Self::Conversion(format!("{message}, in {part}").into()),
            other => other,
        }
    }

    pub(super) fn fatal(message: String) -> Self {
        Self::Fatal(Box::new(Fatal { message, file: String::new(), line: 0 }))
    }

    pub(super) fn end_request(self) -> Self {
        ENDED.with(|ended| ended.get_or_insert(self).clone())
    }

    fn of_exception(object: Object) -> Self {
        let (message, location) = match exception::summary(&object) {
            Ok(summary) => summary,
            Err(throw) => return throw.into(),
        };
        let exception = Box::new(Exception {
            class: php2rs::text!("{}", object.class().name).to_string(),
            message: message.to_string(),
            file: location.file.to_string(),
            line: location.line,
        });
        if frame::with_top(|_| Some(())).is_some() {
            PASSING.with(|passing| passing.replace((exception.clone(), object)));
        }
        Self::Exception(exception)
    }
}

/// `alloc::vec::Vec<alloc::string::String>` as `Vec<String>`.
pub(super) fn without_paths(name: &str) -> String {
    let is_in_path = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | ':');
    name.split_inclusive(|letter| !is_in_path(letter)).filter_map(|path| path.rsplit("::").next()).collect()
}

/// Stops the unwinding.
impl From<Throw> for Error {
    #[cold]
    fn from(throw: Throw) -> Self {
        match throw.catch().map_err(Throw::take) {
            Ok(object) | Err(Unwind::Exception(object)) => Self::of_exception(object),
            Err(Unwind::Exit | Unwind::Fatal | Unwind::Destroy) => {
                lifecycle::resume_panic();
                let outcome = lifecycle::outcome();
                outcome.fatal.map_or(Self::Exit(outcome.exit_code), Self::Fatal).end_request()
            }
        }
    }
}

/// Goes on unwinding, so that a builtin can use `?` on a block.
impl From<Error> for Throw {
    #[cold]
    fn from(error: Error) -> Self {
        match error {
            Error::Exception(exception) => match PASSING.with(Option::take) {
                Some((summary, object)) if summary == exception => object.into(),
                _ => throw!(Exception, "{}: {}", exception.class, exception.message),
            },
            Error::Conversion(message) => throw!(TypeError, "{message}"),
            Error::Exit(code) => {
                lifecycle::set_exit_code(code);
                Self::new(Unwind::Exit)
            }
            Error::Fatal(_) if lifecycle::outcome().fatal.is_some() => Self::new(Unwind::Fatal),
            Error::Fatal(fatal) => php2rs::fatal!("{}", fatal.message),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exception(exception) => {
                let Exception { class, message, file, line } = &**exception;
                write!(formatter, "uncaught {class}: {message} in {file} on line {line}")
            }
            Self::Fatal(fatal) if fatal.file.is_empty() => write!(formatter, "fatal error: {}", fatal.message),
            Self::Fatal(fatal) => {
                write!(formatter, "fatal error: {} in {} on line {}", fatal.message, fatal.file, fatal.line)
            }
            Self::Exit(code) => write!(formatter, "PHP exited with code {code}"),
            Self::Conversion(message) => formatter.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

//! How a connection or a statement reports a failure.

use std::cell::RefCell;

use php2rs::classes::exception;
use php2rs::{Array, BuiltinClass, Result, Str, Throw, Value, complain, literal, php_class, text};

use crate::connection::PDO;
use crate::sqlite::Failure;

php2rs::export! {
    classes: [PDOException],
}

pub(crate) struct PDOException;

#[php_class(extends = "RuntimeException")]
impl PDOException {
    property!(public errorInfo: "?array" = null);
}

pub(crate) fn exception(message: Str, code: Value, info: Array) -> Throw {
    let thrown = || {
        let (class, error) = (PDOException::class(), exception::create(PDOException::class(), message)?);
        error.set(&literal!("code"), code, Some(class))?;
        error.set(&literal!("errorInfo"), info.into(), Some(class))?;
        Ok(error)
    };
    thrown().map_or_else(|throw| throw, Throw::from)
}

/// An SQLSTATE with its description.
#[derive(Clone, Copy)]
pub(crate) struct State(&'static str, &'static str);

impl State {
    const FINE: Self = Self("00000", "");
    pub(crate) const GENERAL: Self = Self("HY000", "General error");
    pub(crate) const UNSUPPORTED: Self = Self("IM001", "Driver does not support this function");

    fn of_code(code: i64) -> Self {
        match code {
            18 => Self("22001", "String data, right truncated"),
            19 => Self("23000", "Integrity constraint violation"),
            _ => Self::GENERAL,
        }
    }
}

/// SQLite's code and message, if the failure is its.
type Cause = Option<(i64, Str)>;

/// How the last operation went.
#[derive(Default)]
pub(crate) struct Status(RefCell<Option<(State, Cause)>>);

impl Status {
    pub(crate) fn code(&self) -> Option<Str> {
        self.0.borrow().as_ref().map(|(state, _)| state.0.into())
    }

    pub(crate) fn info(&self) -> Array {
        let (code, message) = self.0.borrow().clone().and_then(|(_, cause)| cause).unzip();
        Array::list([self.code().unwrap_or_default().into(), code.into(), message.into()])
    }

    /// Notes an outcome. A failure is reported as the error mode says, and gives `None` unless that throws.
    pub(crate) fn note<T>(&self, mode: i64, outcome: std::result::Result<T, Failure>) -> Result<Option<T>> {
        match outcome {
            Ok(value) => {
                self.0.replace(Some((State::FINE, None)));
                Ok(Some(value))
            }
            Err(Failure::Thrown(throw)) => Err(throw),
            Err(Failure::Sqlite { code, message }) => {
                let (state, detail) = (State::of_code(code), text!("{code} {message}"));
                self.0.replace(Some((state, Some((code, message)))));
                report(mode, state, &detail, self.info()).map(|()| None)
            }
        }
    }

    /// Reports a failure that is PDO's own.
    pub(crate) fn refuse(&self, mode: i64, state: State, detail: &str) -> Result<()> {
        self.0.replace(Some((state, None)));
        report(mode, state, &detail.into(), Array::list([state.0.into(), 0_i64.into()]))
    }
}

fn report(mode: i64, State(code, description): State, detail: &Str, info: Array) -> Result<()> {
    let message = text!("SQLSTATE[{code}]: {description}: {detail}");
    match mode {
        PDO::ERRMODE_EXCEPTION => Err(exception(message, code.into(), info)),
        PDO::ERRMODE_WARNING => complain!(WARNING, "{message}"),
        _ => Ok(()),
    }
}

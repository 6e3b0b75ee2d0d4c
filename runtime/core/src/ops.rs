//! PHP's operators. Each has an inline fast path for numbers, and one general implementation behind it.

mod arithmetic;
mod compare;
mod increment;
mod operand;

pub use arithmetic::{BinaryOp, Operator, arithmetic, binary, bitwise_not, op};
pub(crate) use arithmetic::{apply, union};
pub use compare::{
    compare, compare_strings, equal, greater, greater_or_equal, identical, less, less_or_equal, spaceship,
};
pub(crate) use increment::stepped;
pub use operand::{Guess, Operand};

use crate::{Throw, Value, backtrace, ini, throw};

/// The error of a `match` that has no arm for `subject`.
#[cold]
pub fn unhandled_match(subject: &Value) -> Throw {
    let is_named =
        subject.tag() <= crate::Tag::Str || subject.as_object().is_some_and(|object| object.case_name().is_some());
    let is_hidden = ini::settings().exception_ignores_args
        || subject.as_str().is_some() && ini::int("zend.exception_string_param_max_len") == 0;
    if !is_named || is_hidden {
        return throw!(UnhandledMatchError, "Unhandled match case of type {}", subject.type_name());
    }
    let mut text = crate::StrBuf::new();
    backtrace::summarise(&mut text, subject);
    throw!(UnhandledMatchError, "Unhandled match case {}", text.finish())
}

//! The classes that the language itself needs.

mod attributes;
mod closure;
pub(crate) mod enumeration;
pub mod exception;
mod fiber;
pub mod generator;
mod interfaces;
mod internal_iterator;
pub(crate) mod stored_hook;
mod weak;

pub use attributes::{
    AllowDynamicProperties, Attribute, DelayedTargetValidation, Deprecated, NoDiscard, Override, ReturnTypeWillChange,
    SensitiveParameter, SensitiveParameterValue,
};
pub use closure::Closure;
pub use enumeration::{BackedEnum, UnitEnum};
pub use exception::{
    ArgumentCountError, ArithmeticError, ClosedGeneratorException, CompileError, DivisionByZeroError, Error,
    ErrorException, Exception, ParseError, RequestParseBodyException, Throwable, TypeError, UnhandledMatchError,
    ValueError,
};
pub use fiber::{Fiber, FiberError};
pub use generator::Generator;
pub use interfaces::{ArrayAccess, Countable, Iterator, IteratorAggregate, Serializable, Stringable, Traversable};
pub use internal_iterator::InternalIterator;
pub use weak::{WeakMap, WeakReference};

pub struct StdClass;

#[crate::php_class(name = "stdClass", attribute = "AllowDynamicProperties")]
impl StdClass {}

crate::export! {
    classes: [
        StdClass, Traversable, IteratorAggregate, Iterator, Serializable, ArrayAccess, Countable, Stringable, Throwable,
        UnitEnum, BackedEnum, Exception, ErrorException, Error, CompileError, ParseError, RequestParseBodyException, TypeError, ValueError,
        ArgumentCountError, ArithmeticError, DivisionByZeroError, UnhandledMatchError, Closure, Generator,
        ClosedGeneratorException,
        InternalIterator, WeakReference, WeakMap, Attribute, ReturnTypeWillChange, AllowDynamicProperties,
        SensitiveParameter, SensitiveParameterValue, Override, Deprecated, NoDiscard, DelayedTargetValidation, Fiber,
        FiberError,
    ],
}

//! PHP's values, objects, calls, errors and lifecycle. This crate knows no extension, no compiler pass and no server.

// The declaring macros name this crate `php2rs`, as extensions and users do.
extern crate self as php2rs;

pub mod array_literal;
pub mod call;
pub mod class;
pub mod classes;
pub mod collector;
pub mod constants;
pub mod convert;
mod declaration;
pub mod embedded;
mod error;
pub mod extension;
#[expect(unsafe_code, reason = "frames are linked through the native stack")]
pub mod frame;
pub mod functions;
#[expect(unsafe_code, reason = "it calls the allocator")]
pub mod heap;
pub mod ini;
mod interrupt;
pub mod iterate;
pub mod lifecycle;
#[expect(unsafe_code, reason = "it lends a thread-local by its address")]
mod local;
mod name_table;
pub mod ops;
pub mod output;
mod panic;
#[expect(unsafe_code, reason = "the inline walks hold pointers into the heap")]
pub mod place;
mod property;
pub mod recent;
mod release;
mod request_state;
pub mod script;
pub mod signals;
#[expect(unsafe_code, reason = "sites cache untyped pointers")]
mod site;
pub mod symbols;
pub mod ticks;
#[expect(unsafe_code, reason = "a watchdog thread interrupts the request's")]
mod time_limit;
mod types;
#[expect(unsafe_code, reason = "values share allocations with their headers")]
mod value;

pub use call::{Arguments, Builtin, Callable, Callee, Given, Instance, NamedRest, Never, OrFalse, Param, Rest, Return};
pub use class::{BuiltinClass, Class, ClassData, Constant, Magic, Method, Property};
pub use collector::Tracer;
pub use declaration::*;
pub use error::diagnostic::{self, Level, Location};
pub use error::{Result, Suspended, Throw, Unwind, backtrace, finally};
pub use extension::{Extension, Module};
pub use frame::{At, Context, Frame, Here, Lazy, line};
pub use interrupt::{check_stack, poll, swap_stack_limit};
pub use iterate::{Iter, RefIter};
pub use name_table::NameTable;
pub use ops::op;
pub use php2rs_declare::{php_class, php_function};
pub use property::{Access, Fetch, Intent, LazyInitializer, LazyKind, Lookup, Probe};
pub use release::defer;
pub use request_state::{RequestCell, RequestLocal};
pub use site::{ClassSite, Family, FunctionSite, Layout, Memo, Once};
pub use symbols::Symbols;
pub use time_limit::without_time_limit;
pub use types::{TypeDecl, TypeMask, TypeScope, Typing};
pub use value::*;

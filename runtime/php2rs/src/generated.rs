//! What generated code imports, with the few helpers that keep it short. None of this is a stable interface.

pub mod compact;

use std::ops::Deref;
pub use std::rc::Rc;

pub use php2rs_core::call::{MethodSite, check_return};
pub use php2rs_core::classes::generator::Body;
pub use php2rs_core::classes::{Closure, Generator};
pub use php2rs_core::convert::piece;
pub use php2rs_core::diagnostic::Silence;
pub use php2rs_core::ops::{Operator, arithmetic, binary};
pub use php2rs_core::output::echo;
pub use php2rs_core::place::{
    Append, Field, Is, PropertySite, Step, Truthy, append, append_value, assign, check_defined, defined, increment,
    isset, named, read, update,
};
pub use php2rs_core::script::{Hoisted, Notice, Script};
pub use php2rs_core::symbols::TopLevel;
pub use php2rs_core::*;

pub use crate::command_line::Program;
pub use crate::{attempt, builtin, guess};

pub const NO_ARGUMENTS: &[Value] = &[];

/// `?` within a `try`, whose block has this label.
#[doc(hidden)]
#[macro_export]
macro_rules! attempt {
    ($label:lifetime, $result:expr) => {
        match $result {
            Ok(value) => value,
            Err(throw) => break $label Err(throw),
        }
    };
}

/// What an `Option` holds, or else the jump out of the block with this label, to code that guesses nothing.
#[doc(hidden)]
#[macro_export]
macro_rules! guess {
    ($label:lifetime, $option:expr) => {
        match $option {
            Some(value) => value,
            None => {
                ::std::hint::cold_path();
                break $label;
            }
        }
    };
}

#[inline(always)]
pub fn raise(throw: Throw) -> Result<Value> {
    Err(throw)
}

#[inline]
pub fn catch_exception(at: impl At, throw: Throw) -> Result<Value> {
    at!(at, throw.catch()).map(Value::from)
}

/// The unwinding, if any, that waits while a `finally` block runs.
pub struct Waiting(Option<Suspended>);

impl Waiting {
    #[inline(always)]
    pub fn hold(at: impl At, outcome: Result<()>) -> Result<Self> {
        outcome.map_or_else(|throw| at!(at, throw.suspend()).map(Some), |()| Ok(None)).map(Self)
    }

    /// Goes on after the block, whose own throw takes over.
    #[inline(always)]
    pub fn resume(self, outcome: Result<()>) -> Result<()> {
        match (self.0, outcome) {
            (None, outcome) => outcome,
            (Some(suspended), Ok(())) => Err(suspended.resume()),
            (Some(suspended), Err(newer)) => Err(suspended.supersede(newer)),
        }
    }
}

/// The arguments of an entry, of which the binder has made one for each parameter.
#[inline(always)]
pub fn bound<const N: usize>(arguments: &mut [Value]) -> &mut [Value; N] {
    arguments.first_chunk_mut().expect("the arguments are bound")
}

/// [`bound`] for a function that changes its parameters.
#[inline(always)]
pub fn bound_slots<const N: usize>(arguments: &mut [Value]) -> &[Slot; N] {
    Slot::from_values(arguments).first_chunk().expect("the arguments are bound")
}

/// A generator's `count` variables, which start with its arguments.
pub fn frame_slots(arguments: &mut [Value], count: usize) -> Box<[Slot]> {
    (0..count).map(|index| Slot::new(arguments.get_mut(index).map_or(Value::UNDEF, Value::take))).collect()
}

#[inline(always)]
pub fn this_of(at: impl At, this: Option<&Object>) -> Result<&Object> {
    this.ok_or_else(|| at!(at, call::no_this()))
}

/// The object that the method `name` is called on.
#[inline(always)]
pub fn receiver(at: impl At, value: &Value, name: Literal) -> Result<&Object> {
    value.as_object().ok_or_else(|| at!(at, call::not_an_object(value.into(), &name.to_str())))
}

/// What a direct call passes before the arguments.
pub trait CallContext {
    fn callee(self, decl: &'static FunctionDecl) -> Callee;
}

impl CallContext for () {
    fn callee(self, decl: &'static FunctionDecl) -> Callee {
        Callee::function(decl)
    }
}

impl CallContext for Class {
    fn callee(self, decl: &'static FunctionDecl) -> Callee {
        Callee { scope: decl.class.and_then(ClassSite::loaded), called: Some(self), ..Callee::function(decl) }
    }
}

impl CallContext for &Object {
    fn callee(self, decl: &'static FunctionDecl) -> Callee {
        Callee { this: Some(self.clone()), ..self.class().callee(decl) }
    }
}

/// Makes a direct call through the binder, which converts the arguments or refuses them.
#[inline(always)]
pub fn rebind(
    at: impl At,
    decl: &'static FunctionDecl,
    context: impl CallContext,
    arguments: &mut [Value],
) -> Result<Value> {
    std::hint::cold_path();
    context.callee(decl).call(at, arguments)
}

/// Calls a method that none of the guesses covers.
#[inline(always)]
pub fn call_method(
    at: impl At,
    (site, scope): (&'static MethodSite, Option<Class>),
    object: Arg<'_>,
    is_discarded: bool,
    arguments: &mut [Value],
) -> Result<Value> {
    #[inline(never)]
    fn call(
        site: &'static MethodSite,
        scope: Option<Class>,
        object: Arg<'_>,
        is_discarded: bool,
        arguments: &mut [Value],
    ) -> Result<Value> {
        let callee = site.get(Here, scope, &object)?;
        if is_discarded {
            callee.warn_if_discarded(Here)?;
        }
        callee.call(Here, arguments)
    }
    std::hint::cold_path();
    at!(at, call(site, scope, object, is_discarded, arguments))
}

/// Calls the builtin that an unqualified name in a namespace falls back to, unless the namespace has its own by now.
#[inline(always)]
pub fn fallback<B: Builtin, const N: usize>(
    at: impl At,
    site: &FunctionSite,
    arguments: [Arg<'_>; N],
) -> Result<Value> {
    #[cold]
    #[inline(never)]
    fn call_own(decl: &'static FunctionDecl, arguments: &[Arg<'_>]) -> Result<Value> {
        let (callee, mut arguments) = (Callee::function(decl), Arg::as_values(arguments).to_vec());
        if let Some(index) =
            (0..arguments.len()).find(|&at| callee.takes_reference(at) && arguments[at].tag() != Tag::Ref)
        {
            let (name, number) = (decl.name, index + 1);
            return Err(fatal!(
                "{name}() takes argument #{number} by reference, which the builtin of that name does not; \
                 compile its file into the program with --include"
            ));
        }
        callee.call(Here, &mut arguments)
    }
    match site.get(at)? {
        decl if decl.is_builtin() => B::call(at, arguments),
        decl => at!(at, call_own(decl, &{ arguments })),
    }
}

macro_rules! operators {
    ($($name:ident: $operator:ident,)*) => {$(
        /// [`arithmetic`] for one operator.
        #[inline(always)]
        pub fn $name<'a>(at: impl At, left: impl ops::Operand<'a>, right: impl ops::Operand<'a>) -> Result<Num> {
            arithmetic(at, left, op::$operator, right)
        }
    )*};
}

operators! {
    add: Add,
    subtract: Subtract,
    multiply: Multiply,
    divide: Divide,
    modulo: Modulo,
}

#[inline(always)]
pub fn new_closure(at: impl At, decl: &'static FunctionDecl, captures: &mut [Value]) -> Value {
    at!(at, Closure::declare(decl, captures)).into()
}

/// Binds `variable` to its static cell, unless that is new and there is no `initial` value yet.
#[inline(always)]
pub fn bind_static(at: impl At, variable: &Slot, index: usize, initial: Option<Value>) -> bool {
    at!(at, call::bind_static(index, initial)).map(|reference| variable.bind(reference)).is_some()
}

/// The object of a `new` that is under way. If that ends in a throw, its destructor never runs.
pub struct Unfinished(Option<Object>);

impl Unfinished {
    #[inline(always)]
    pub fn new(at: impl At, class: Class) -> Result<Self> {
        class.instantiate(at).map(|object| Self(Some(object)))
    }

    /// Runs the constructor with no arguments.
    #[inline(always)]
    pub fn construct(&self, at: impl At) -> Result<()> {
        if self.class().magic.construct.is_none() && !self.class().is_builtin() {
            return Ok(());
        }
        at!(at, self.constructor()?.call(Here, &mut [])).map(drop)
    }

    #[inline(always)]
    pub fn finish(&mut self) -> Value {
        self.0.take().into()
    }
}

impl Deref for Unfinished {
    type Target = Object;

    #[inline(always)]
    fn deref(&self) -> &Object {
        self.0.as_ref().expect("only `finish` takes the object")
    }
}

impl Drop for Unfinished {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.as_ref().inspect(|object| object.skip_destructor());
    }
}

/// A global constant's name in code.
pub struct ConstantSite {
    name: Literal,
    fallback: Option<Literal>,
    memo: Memo,
}

impl ConstantSite {
    pub const fn new(name: Literal, fallback: Option<Literal>) -> Self {
        Self { name, fallback, memo: Memo::new() }
    }

    #[inline(always)]
    pub fn get(&self, at: impl At) -> Result<Value> {
        self.memo
            .get()
            .map_or_else(|| at!(at, constants::get_through(&self.memo, &self.name, self.fallback.as_deref())), Ok)
    }
}

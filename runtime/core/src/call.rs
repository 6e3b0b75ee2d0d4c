//! Calls whose target is known only at run time, and the checks that every call shares.

mod arguments;
mod attributes;
mod bind;
mod builtin;
mod callable;
mod enter;
mod method_site;
mod pass;
mod resolve;
mod returns;
mod statics;

use std::rc::Rc;

pub use arguments::{Arguments, Gathered};
pub use builtin::{Builtin, Given, Instance, NamedRest, Never, OrFalse, Param, Rest, Return, fits};
pub use callable::Callable;
pub use enter::Buffer;
pub(crate) use method_site::KnownMethod;
pub use method_site::MethodSite;
pub use pass::{Lent, Pass};
pub use resolve::{method_named, not_an_object, parent_hook, static_method, static_method_named};
pub use returns::{check_return, check_returned, check_returned_reference, missing_return};
pub use statics::{bind_static, static_variables};

use crate::{
    Array, At, Class, Flags, Frame, FunctionDecl, FunctionKind, Method, Object, Result, Slot, Str, Tracer, Value, at,
    diagnose, literal, text, throw,
};

/// A function with everything that it runs with, short of arguments.
#[derive(Clone)]
pub struct Callee {
    pub decl: &'static FunctionDecl,
    pub method: Option<&'static Method>,
    pub this: Option<Object>,
    pub scope: Option<Class>,
    pub called: Option<Class>,
    /// A closure's slots for [`FunctionDecl::variables`].
    pub variables: Option<Rc<[Slot]>>,
    /// The name that was asked for, when `decl` is `__call` or `__callStatic`.
    pub magic_name: Option<Str>,
}

/// The constructor of a class that has none.
pub(crate) static NOTHING: FunctionDecl = FunctionDecl {
    name: literal!("__construct"),
    flags: Flags::SIMPLE,
    entry: |_, _| Ok(Value::NULL),
    ..FunctionDecl::DEFAULT
};

/// The entry of a method that has no body.
pub fn abstract_entry(callee: &Callee, _: &mut [Value]) -> Result<Value> {
    Err(throw!(Error, "Cannot call abstract method {}()", callee.describe()))
}

impl Callee {
    #[inline]
    pub const fn function(decl: &'static FunctionDecl) -> Self {
        Self { decl, method: None, this: None, scope: None, called: None, variables: None, magic_name: None }
    }

    /// A method called on an object, which a static one ignores.
    #[inline]
    pub fn bound(method: &'static Method, this: &Object) -> Self {
        let callee = Self::unbound(method, this.class());
        Self { this: (!method.flags.contains(Flags::STATIC)).then(|| this.clone()), ..callee }
    }

    /// A static method, with the class that `static` names.
    #[inline]
    pub fn unbound(method: &'static Method, called: Class) -> Self {
        Self { method: Some(method), scope: Some(method.class()), called: Some(called), ..Self::function(method.decl) }
    }

    /// The name in backtraces, without the class.
    pub fn name(&self) -> Str {
        self.method.map_or_else(|| self.decl.display_name(), |method| method.name.to_str())
    }

    /// The name in messages, with the class.
    pub fn describe(&self) -> Str {
        qualified(self.scope, self.name())
    }

    /// Like [`Callee::describe`], with the name that was asked for in place of `__call`.
    pub fn describe_as_called(&self) -> Str {
        qualified(self.scope, self.magic_name.clone().unwrap_or_else(|| self.name()))
    }

    /// `$this`, or undefined.
    #[inline]
    pub fn this_value(&self) -> Value {
        self.this.as_ref().map_or(Value::UNDEF, Value::from)
    }

    #[inline]
    pub fn object(&self) -> Result<&Object> {
        self.this.as_ref().ok_or_else(no_this)
    }

    /// The Rust state of `$this`.
    #[inline]
    pub fn state<T: crate::Native>(&self) -> Result<&T> {
        self.object()?.native().ok_or_else(no_this)
    }

    /// A closure's slot for [`FunctionDecl::variables`].
    #[inline(always)]
    pub fn captured(&self, index: usize) -> &Slot {
        &self.variables.as_deref().unwrap_or_default()[index]
    }

    #[inline]
    fn flags_for(&self, index: usize) -> Flags {
        let parameter = self.decl.parameter_for(index).filter(|_| self.magic_name.is_none());
        parameter.map_or(Flags::empty(), |parameter| parameter.flags)
    }

    /// Whether a variable that is argument `index` is passed by reference.
    #[inline(always)]
    pub fn takes_reference(&self, index: usize) -> bool {
        !self.decl.flags.contains(Flags::SIMPLE) && self.flags_for(index).contains(Flags::BY_REFERENCE)
    }

    #[inline]
    fn needs_reference(&self, index: usize) -> bool {
        !self.decl.flags.contains(Flags::SIMPLE)
            && self.flags_for(index) & (Flags::BY_REFERENCE | Flags::PREFERS_REFERENCE) == Flags::BY_REFERENCE
    }

    /// Passes what is neither a variable nor a call's result as argument `index`.
    #[inline]
    pub fn pass_value(&self, at: impl At, index: usize, value: Value) -> Result<Value> {
        if !self.needs_reference(index) {
            return Ok(value);
        }
        let subject = argument_subject(&self.describe(), self.decl, index);
        Err(at!(at, throw!(Error, "{subject} could not be passed by reference")))
    }

    /// Passes a call's result, which may be a reference, as argument `index`.
    #[inline]
    pub fn pass_result(&self, at: impl At, index: usize, mut value: Value) -> Result<Value> {
        if !self.takes_reference(index) {
            return Ok(value.dereferenced());
        } else if value.as_reference().is_none() && self.needs_reference(index) {
            at!(at, diagnose!(NOTICE, "Only variables should be passed by reference"))?;
            value.make_reference();
        }
        Ok(value)
    }

    /// Calls with positional arguments, which the callee may change or take.
    #[inline(always)]
    pub fn call(&self, at: impl At, arguments: &mut [Value]) -> Result<Value> {
        self.call_for_reference(at, arguments).map(Value::dereferenced)
    }

    /// Like [`Callee::call`], but a function that returns by reference gives its reference.
    #[inline(always)]
    pub fn call_for_reference(&self, at: impl At, arguments: &mut [Value]) -> Result<Value> {
        at!(at, enter::call(self, arguments))
    }

    /// Like [`Callee::call_for_reference`], for arguments that are not variables and have not been through
    /// [`Callee::pass_value`] or, if their bit of `results` is set, [`Callee::pass_result`].
    #[inline(always)]
    pub fn call_as_written(&self, at: impl At, arguments: &mut [Value], results: u32) -> Result<Value> {
        at!(at, enter::call_as_written(self, arguments, results))
    }

    /// Calls with the elements of `arguments`, whose string keys are names, as `call_user_func_array` does.
    pub fn apply(&self, arguments: &Array) -> Result<Value> {
        if let Some(list) = arguments.as_list() {
            return self.call(crate::Here, &mut list.iter().cloned().collect::<smallvec::SmallVec<[Value; 6]>>());
        }
        let mut list = Arguments::new(self);
        for (key, value) in arguments.entries() {
            if key.as_int().is_some() && list.has_names {
                return Err(throw!(Error, "Cannot use positional argument after named argument"));
            }
            list.unpacked(key, value.clone())?;
        }
        list.call(crate::Here).map(Value::dereferenced)
    }

    /// Shows the cycle collector what only this callee holds.
    pub fn trace(&self, tracer: &mut Tracer) {
        self.this.iter().for_each(|this| tracer.visit(this.into()));
        self.own_variables().iter().for_each(|slot| slot.trace(tracer));
    }

    pub(crate) fn own_variables(&self) -> &[Slot] {
        self.variables.as_ref().filter(|variables| Rc::strong_count(variables) == 1).map_or(&[], |variables| variables)
    }
}

fn qualified(scope: Option<Class>, name: Str) -> Str {
    scope.map_or_else(|| name.clone(), |scope| text!("{}::{name}", scope.name))
}

/// The running function's name in messages.
pub fn describe(frame: &Frame<'_>) -> Str {
    match (frame.callee(), frame.decl().kind) {
        (_, FunctionKind::Main) => "main".into(),
        (Some(callee), _) => callee.describe(),
        (None, _) => qualified(frame.scope(), frame.decl().display_name()),
    }
}

/// `f(): Argument #1 ($name)`, for an `index` from 0.
pub fn describe_argument(frame: &Frame<'_>, index: usize) -> Str {
    argument_subject(&describe(frame), frame.decl(), index)
}

fn argument_subject(function: &Str, decl: &FunctionDecl, index: usize) -> Str {
    match decl.fixed_parameters().get(index) {
        Some(parameter) => text!("{function}(): Argument #{} (${})", index + 1, parameter.name),
        None => text!("{function}(): Argument #{}", index + 1),
    }
}

/// The error for `$this` where there is none.
#[cold]
pub fn no_this() -> crate::Throw {
    throw!(Error, "Using $this when not in object context")
}

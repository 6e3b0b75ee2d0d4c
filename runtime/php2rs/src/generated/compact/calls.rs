//! Calls whose target is found at run time: one operation finds it, and one passes the arguments and releases them.

use php2rs_core::call::MethodSite;
use php2rs_core::place::{self, Path, Root};
use php2rs_core::*;

use super::outlined;
use crate::generated::Unfinished;

outlined! {
    plain function(at, site: &FunctionSite) -> Callee = site.get(at).map(Callee::function);
    plain method(at, site: &'static MethodSite, scope: Option<Class>, object: impl Root) -> Callee =
        site.get(at, scope, &object.contents());
    plain static_method(at, site: &'static MethodSite, scope: Option<Class>, class: Class, forwards: bool) -> Callee =
        at!(at, site.get_static(scope, class, forwards));
    plain callable(at, value: Arg<'_>) -> Callable = Callable::of_value(at, &value);
    plain constructor(at, class: Class) -> Constructor = Constructor::new(at, class);

    /// A place as argument `index`, which is a reference if `callee` takes one.
    plain pass(at, root: impl Root, path: impl Path, callee: &Callee, index: usize) -> Value =
        match callee.takes_reference(index) {
            true => super::reference(at, root, path).map(Value::from),
            false => place::read(at, root, path),
        };

    /// `$object->name()`.
    settled call_method(at, site: &'static MethodSite, scope: Option<Class>, object: impl Root) -> Value =
        match site.shortcut(scope, &object.contents()) {
            Some(value) => return Ok(value),
            None => site.get(at, scope, &object.contents())?.call(at, &mut []),
        };
}

/// A variable as argument `index`, which is a reference if `callee` takes one.
#[inline(never)]
pub fn pass_variable(variable: &Slot, callee: &Callee, index: usize) -> Value {
    if callee.takes_reference(index) { variable.reference().into() } else { variable.get() }
}

/// A call's result as argument `index`, which stays a reference only if `callee` takes one.
#[inline(never)]
pub fn pass_result(result: Value, callee: &Callee, index: usize) -> Value {
    if result.tag() == Tag::Ref && !callee.takes_reference(index) { result.dereferenced() } else { result }
}

#[inline(always)]
fn call<const N: usize, R>(
    mut arguments: [Value; N],
    at: impl At,
    target: impl Target,
    results: u32,
    finish: impl FnOnce(Value) -> R,
) -> Result<R> {
    let outcome = target.callee().call_as_written(at, &mut arguments, results);
    drop(arguments);
    let result = finish(target.result(outcome?));
    poll(at).map(|()| result)
}

/// Calls `target`. A bit of `results` marks an argument that a call gave, as [`Callee::call_as_written`] takes it.
#[inline(never)]
pub fn invoke<const N: usize>(arguments: [Value; N], at: impl At, target: impl Target, results: u32) -> Result<Value> {
    call(arguments, at, target, results, Value::dereferenced)
}

/// Like [`invoke`], but a function that returns by reference gives its reference.
#[inline(never)]
pub fn invoke_for_reference<const N: usize>(
    arguments: [Value; N],
    at: impl At,
    target: impl Target,
    results: u32,
) -> Result<Value> {
    call(arguments, at, target, results, |result| result)
}

/// Like [`invoke`], for a call that is a whole statement.
#[inline(never)]
pub fn perform<const N: usize>(arguments: [Value; N], at: impl At, target: impl Target, results: u32) -> Result<()> {
    target.callee().warn_if_discarded(at)?;
    call(arguments, at, target, results, drop)
}

#[inline(never)]
pub fn builtin<B: Builtin, const N: usize>(at: impl At, arguments: [Arg<'_>; N]) -> Result<Value> {
    let result = B::call(at, arguments)?;
    poll(at).map(|()| result)
}

/// [`builtin`] for an unqualified name in a namespace.
#[inline(never)]
pub fn fallback<B: Builtin, const N: usize>(
    at: impl At,
    site: &FunctionSite,
    arguments: [Arg<'_>; N],
) -> Result<Value> {
    let result = crate::generated::fallback::<B, N>(at, site, arguments)?;
    poll(at).map(|()| result)
}

/// What is about to be called.
pub trait Target: Sized {
    fn callee(&self) -> &Callee;

    /// The value of the whole expression, given what the function returned.
    #[inline(always)]
    fn result(self, returned: Value) -> Value {
        returned
    }
}

impl Target for Callee {
    #[inline(always)]
    fn callee(&self) -> &Callee {
        self
    }
}

impl Target for Callable {
    #[inline(always)]
    fn callee(&self) -> &Callee {
        self
    }
}

/// The constructor of a new object.
pub struct Constructor {
    callee: Callee,
    object: Unfinished,
}

impl Constructor {
    #[inline(always)]
    fn new(at: impl At, class: Class) -> Result<Self> {
        let object = Unfinished::new(at, class)?;
        let callee = match class.magic.construct {
            Some(method) if method.flags.contains(Flags::PUBLIC) && !class.is_builtin() => {
                Callee::bound(method, &object)
            }
            _ => at!(at, object.constructor())?,
        };
        Ok(Self { callee, object })
    }
}

impl std::ops::Deref for Constructor {
    type Target = Callee;

    #[inline(always)]
    fn deref(&self) -> &Callee {
        &self.callee
    }
}

impl Target for Constructor {
    #[inline(always)]
    fn callee(&self) -> &Callee {
        &self.callee
    }

    #[inline(always)]
    fn result(self, _returned: Value) -> Value {
        self.object.finish()
    }
}

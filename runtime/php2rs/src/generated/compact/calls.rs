//! Calls whose target is found at run time.
//!
//! One whose arguments are [`Pass`]es is one operation. Any other takes two: [`find`], and then one that passes the
//! arguments and releases them.

use std::mem::ManuallyDrop;

pub use php2rs_core::call::Pass;
use php2rs_core::call::{Lent, MethodSite};
use php2rs_core::place::{Path, Root};
use php2rs_core::*;

use super::{Input, outlined};
use crate::generated::Unfinished;

/// What a call names. A `scope` is given where it can vary.
pub trait Name: Sized {
    type Target: Target;

    fn find(self, at: impl At) -> Result<Self::Target>;

    /// Makes the call, if its target takes no search. The caller's frame is on top.
    fn call_known(&self, call: impl FnOnce(&Callee) -> Result<Value>) -> Option<Result<Value>>;

    /// The result of a call with no argument, if that takes no call.
    #[inline(always)]
    fn shortcut(&self) -> Option<Value> {
        None
    }
}

impl Name for &FunctionSite {
    type Target = Callee;

    #[inline(always)]
    fn find(self, at: impl At) -> Result<Callee> {
        self.get(at).map(Callee::function)
    }

    #[inline(always)]
    fn call_known(&self, call: impl FnOnce(&Callee) -> Result<Value>) -> Option<Result<Value>> {
        self.known()?.call_known(call)
    }
}

/// `$object->name`: the site, the scope and the object.
pub struct OnObject<I>(pub &'static MethodSite, pub Option<Class>, pub I);

impl<I: Input> Name for OnObject<I> {
    type Target = Callee;

    #[inline(always)]
    fn find(self, at: impl At) -> Result<Callee> {
        self.0.get(at, self.1, &self.2.contents())
    }

    #[inline(always)]
    fn call_known(&self, call: impl FnOnce(&Callee) -> Result<Value>) -> Option<Result<Value>> {
        Some(call(&*self.0.known(self.1, &self.2.contents())?))
    }

    #[inline(always)]
    fn shortcut(&self) -> Option<Value> {
        self.0.shortcut(self.1, &self.2.contents())
    }
}

/// A class, or its name.
pub trait ClassName: Copy {
    fn load(self, at: impl At) -> Result<Class>;

    /// The class, if that takes no search.
    fn known(self) -> Option<Class>;
}

impl ClassName for Class {
    #[inline(always)]
    fn load(self, _at: impl At) -> Result<Class> {
        Ok(self)
    }

    #[inline(always)]
    fn known(self) -> Option<Class> {
        Some(self)
    }
}

impl ClassName for &ClassSite {
    #[inline(always)]
    fn load(self, at: impl At) -> Result<Class> {
        self.get(at)
    }

    #[inline(always)]
    fn known(self) -> Option<Class> {
        self.cached()
    }
}

/// `parent`, in a method of this class.
#[derive(Clone, Copy)]
pub struct ParentOf(pub &'static ClassSite);

impl ClassName for ParentOf {
    #[inline(always)]
    fn load(self, at: impl At) -> Result<Class> {
        at!(at, class::parent_of(self.0.loaded()))
    }

    #[inline(always)]
    fn known(self) -> Option<Class> {
        self.0.cached()?.parent
    }
}

/// `Class::name`: the site, the scope, the class, and whether `static` is forwarded.
pub struct OnClass<C>(pub &'static MethodSite, pub Option<Class>, pub C, pub bool);

impl<C: ClassName> Name for OnClass<C> {
    type Target = Callee;

    #[inline(always)]
    fn find(self, at: impl At) -> Result<Callee> {
        let class = self.2.load(at)?;
        at!(at, self.0.get_static(self.1, class, self.3))
    }

    #[inline(always)]
    fn call_known(&self, call: impl FnOnce(&Callee) -> Result<Value>) -> Option<Result<Value>> {
        Some(call(&*self.0.known_static(self.1, self.2.known()?, self.3)?))
    }
}

/// `$value(...)`.
pub struct OfValue<I>(pub I);

impl<I: Input> Name for OfValue<I> {
    type Target = Callable;

    #[inline(always)]
    fn find(self, at: impl At) -> Result<Callable> {
        self.0.lend(|value| Callable::of_value(at, &value))
    }

    #[inline(always)]
    fn call_known(&self, call: impl FnOnce(&Callee) -> Result<Value>) -> Option<Result<Value>> {
        let closure = self.0.contents().as_object()?.clone();
        Some(call(closure.native::<classes::Closure>()?.callee()))
    }
}

/// `new Class`.
pub struct New<C>(pub C);

#[inline(always)]
fn public_constructor(class: Class) -> Option<&'static Method> {
    class.magic.construct.filter(|method| method.flags.contains(Flags::PUBLIC) && !class.is_builtin())
}

impl<C: ClassName> Name for New<C> {
    type Target = Constructor;

    #[inline(always)]
    fn find(self, at: impl At) -> Result<Constructor> {
        let class = self.0.load(at)?;
        let object = Unfinished::new(at, class)?;
        let callee = match public_constructor(class) {
            Some(method) => Callee::bound(method, &object),
            None => at!(at, object.constructor())?,
        };
        Ok(Constructor { callee, object })
    }

    #[inline(always)]
    fn call_known(&self, call: impl FnOnce(&Callee) -> Result<Value>) -> Option<Result<Value>> {
        let class = self.0.known()?;
        let method = public_constructor(class)?;
        Some(Unfinished::new(Here, class).and_then(|mut object| {
            call(&Lent::new(method, Some(Object::clone(&object)), class))?;
            Ok(object.finish())
        }))
    }
}

impl Name for &'static FunctionDecl {
    type Target = Callee;

    #[inline(always)]
    fn find(self, _at: impl At) -> Result<Callee> {
        Ok(Callee::function(self))
    }

    #[inline(always)]
    fn call_known(&self, call: impl FnOnce(&Callee) -> Result<Value>) -> Option<Result<Value>> {
        Some(call(&ManuallyDrop::new(Callee::function(self))))
    }
}

#[inline(never)]
pub fn find<N: Name>(at: impl At, name: N) -> Result<N::Target> {
    name.find(at)
}

#[inline(always)]
fn call_passing(at: impl At, name: impl Name, passed: &[Pass<'_>], is_discarded: bool) -> Result<Value> {
    #[inline(never)]
    fn search_and_call(name: impl Name, passed: &[Pass<'_>], is_discarded: bool) -> Result<Value> {
        let mut target = name.find(Here)?;
        if is_discarded {
            target.callee().warn_if_discarded(Here)?;
        }
        target.callee().call_passing_any(passed).map(|returned| target.result(returned))
    }
    if let Some(value) = passed.is_empty().then(|| name.shortcut()).flatten() {
        return Ok(value);
    }
    at!(at, {
        let outcome = name.call_known(
            #[inline(always)]
            |callee| {
                if is_discarded {
                    callee.warn_if_discarded(Here)?;
                }
                callee.call_passing(passed)
            },
        );
        outcome.unwrap_or_else(|| search_and_call(name, passed, is_discarded))
    })
}

outlined! {
    settled call(at, name: impl Name, passed: &[Pass<'_>]) -> Value = call_passing(at, name, passed, false).map(Value::dereferenced);
    /// Like [`call`], but a function that returns by reference gives its reference.
    settled call_for_reference(at, name: impl Name, passed: &[Pass<'_>]) -> Value = call_passing(at, name, passed, false);
    /// Like [`call`], for a whole statement.
    settled call_and_discard(at, name: impl Name, passed: &[Pass<'_>]) -> () = call_passing(at, name, passed, true).map(drop);

    /// A place as argument `index`, which is a reference if `callee` takes one.
    plain pass(at, root: impl Root, path: impl Path, callee: &Callee, index: usize) -> Value =
        match callee.takes_reference(index) {
            true => super::reference(at, root, path).map(Value::from),
            false => super::read(at, root, path),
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

/// Ends a call by releasing its arguments and then its target, neither of which is moved, since they are large.
macro_rules! finish {
    ($arguments:ident, $at:ident, $target:ident, $results:ident, $convert:expr) => {{
        let outcome = $target.callee().call_as_written($at, &mut $arguments, $results);
        $arguments.iter_mut().for_each(|argument| drop(argument.take()));
        let result = $convert($target.result(outcome?));
        $target.release();
        poll($at).map(|()| result)
    }};
}

/// Calls `target`. A bit of `results` marks an argument that a call gave, as [`Callee::call_as_written`] takes it.
#[inline(never)]
pub fn invoke<const N: usize>(
    mut arguments: [Value; N],
    at: impl At,
    mut target: impl Target,
    results: u32,
) -> Result<Value> {
    finish!(arguments, at, target, results, Value::dereferenced)
}

/// Like [`invoke`], but a function that returns by reference gives its reference.
#[inline(never)]
pub fn invoke_for_reference<const N: usize>(
    mut arguments: [Value; N],
    at: impl At,
    mut target: impl Target,
    results: u32,
) -> Result<Value> {
    finish!(arguments, at, target, results, std::convert::identity)
}

/// Like [`invoke`], for a whole statement.
#[inline(never)]
pub fn invoke_and_discard<const N: usize>(
    mut arguments: [Value; N],
    at: impl At,
    mut target: impl Target,
    results: u32,
) -> Result<()> {
    target.callee().warn_if_discarded(at)?;
    finish!(arguments, at, target, results, drop)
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
    fn result(&mut self, returned: Value) -> Value {
        returned
    }

    /// Lets go of what it holds.
    #[inline(always)]
    fn release(self) {}
}

impl Target for Callee {
    #[inline(always)]
    fn release(self) {
        let Self { this, variables, magic_name, .. } = self;
        drop((this, variables, magic_name));
    }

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
    fn result(&mut self, _returned: Value) -> Value {
        self.object.finish()
    }

    #[inline(always)]
    fn release(self) {
        self.callee.release();
    }
}

//! Calls whose target is found at run time.
//!
//! One whose arguments are [`Pass`]es is one operation. Any other takes two: [`find`], and then one that passes the
//! arguments and releases them.

use php2rs_core::call::MethodSite;
use php2rs_core::place::{Path, PropertySite, Root};
use php2rs_core::*;

use super::{Input, outlined};
use crate::generated::Unfinished;

/// An argument that needs no code of its own.
#[derive(Clone, Copy)]
pub enum Pass<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Text(Literal),
    EmptyArray,
    Constant(&'static Once),
    Object(&'a Object),
    Value(&'a Value),
    /// It is passed by reference if the parameter takes one, and so is a property.
    Variable(&'a Slot),
    Property(&'a Object, &'static PropertySite),
}

/// The most arguments that a call of one operation has.
pub const MAX_PASSED: usize = 6;

#[inline(never)]
fn pass_and_call(callee: &Callee, passed: &[Pass<'_>]) -> Result<Value> {
    let mut values = [const { Value::NULL }; MAX_PASSED];
    let arguments = &mut values[..passed.len()];
    let fill = |(index, (argument, source)): (usize, (&mut Value, &Pass<'_>))| {
        let value = match *source {
            Pass::Null => Value::NULL,
            Pass::Bool(flag) => flag.into(),
            Pass::Int(int) => int.into(),
            Pass::Text(text) => text.into(),
            Pass::EmptyArray => Array::new().into(),
            Pass::Constant(once) => once.get(Here)?.into(),
            Pass::Object(object) => object.into(),
            Pass::Value(value) => value.clone(),
            Pass::Variable(variable) if callee.takes_reference(index) => variable.reference().into(),
            Pass::Variable(variable) => variable.get(),
            Pass::Property(object, site) => pass(Here, object, site, callee, index)?,
        };
        std::mem::forget(std::mem::replace(argument, value));
        Ok(())
    };
    let outcome = arguments.iter_mut().zip(passed).enumerate().try_for_each(fill);
    let outcome = outcome.and_then(|()| callee.call_as_written(Here, arguments, 0));
    arguments.iter_mut().for_each(|argument| drop(argument.take()));
    std::mem::forget(values);
    outcome
}

/// What a call names. A `scope` is given where it can vary.
pub trait Name: Sized {
    type Target: Target;

    fn find(self, at: impl At) -> Result<Self::Target>;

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
    fn shortcut(&self) -> Option<Value> {
        self.0.shortcut(self.1, &self.2.contents())
    }
}

/// A class, or its name.
pub trait ClassName: Copy {
    fn load(self, at: impl At) -> Result<Class>;
}

impl ClassName for Class {
    #[inline(always)]
    fn load(self, _at: impl At) -> Result<Class> {
        Ok(self)
    }
}

impl ClassName for &ClassSite {
    #[inline(always)]
    fn load(self, at: impl At) -> Result<Class> {
        self.get(at)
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
}

/// `$value(...)`.
pub struct OfValue<I>(pub I);

impl<I: Input> Name for OfValue<I> {
    type Target = Callable;

    #[inline(always)]
    fn find(self, at: impl At) -> Result<Callable> {
        self.0.lend(|value| Callable::of_value(at, &value))
    }
}

/// `new Class`.
pub struct New<C>(pub C);

impl<C: ClassName> Name for New<C> {
    type Target = Constructor;

    #[inline(always)]
    fn find(self, at: impl At) -> Result<Constructor> {
        let class = self.0.load(at)?;
        let object = Unfinished::new(at, class)?;
        let callee = match class.magic.construct {
            Some(method) if method.flags.contains(Flags::PUBLIC) && !class.is_builtin() => {
                Callee::bound(method, &object)
            }
            _ => at!(at, object.constructor())?,
        };
        Ok(Constructor { callee, object })
    }
}

/// A target that has been found in another way.
impl Name for Callee {
    type Target = Self;

    #[inline(always)]
    fn find(self, _at: impl At) -> Result<Self> {
        Ok(self)
    }
}

#[inline(never)]
pub fn find<N: Name>(at: impl At, name: N) -> Result<N::Target> {
    name.find(at)
}

#[inline(always)]
fn call_passing(at: impl At, name: impl Name, passed: &[Pass<'_>], is_discarded: bool) -> Result<Value> {
    if let Some(value) = passed.is_empty().then(|| name.shortcut()).flatten() {
        return Ok(value);
    }
    let target = name.find(at)?;
    if is_discarded {
        target.callee().warn_if_discarded(at)?;
    }
    let returned = match passed {
        [] => target.callee().call_for_reference(at, &mut []),
        _ => at!(at, pass_and_call(target.callee(), passed)),
    };
    Ok(target.result(returned?))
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

#[inline(always)]
fn finish<const N: usize, R>(
    mut arguments: [Value; N],
    at: impl At,
    target: impl Target,
    results: u32,
    convert: impl FnOnce(Value) -> R,
) -> Result<R> {
    let outcome = target.callee().call_as_written(at, &mut arguments, results);
    drop(arguments);
    let result = convert(target.result(outcome?));
    poll(at).map(|()| result)
}

/// Calls `target`. A bit of `results` marks an argument that a call gave, as [`Callee::call_as_written`] takes it.
#[inline(never)]
pub fn invoke<const N: usize>(arguments: [Value; N], at: impl At, target: impl Target, results: u32) -> Result<Value> {
    finish(arguments, at, target, results, Value::dereferenced)
}

/// Like [`invoke`], but a function that returns by reference gives its reference.
#[inline(never)]
pub fn invoke_for_reference<const N: usize>(
    arguments: [Value; N],
    at: impl At,
    target: impl Target,
    results: u32,
) -> Result<Value> {
    finish(arguments, at, target, results, |result| result)
}

/// Like [`invoke`], for a whole statement.
#[inline(never)]
pub fn invoke_and_discard<const N: usize>(
    arguments: [Value; N],
    at: impl At,
    target: impl Target,
    results: u32,
) -> Result<()> {
    target.callee().warn_if_discarded(at)?;
    finish(arguments, at, target, results, drop)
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

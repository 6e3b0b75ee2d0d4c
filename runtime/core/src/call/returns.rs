//! Checks of what a function returns. Each reads the declaration from the top frame.

use crate::{At, Ref, Result, Str, Throw, TypeDecl, TypeMask, TypeScope, Typing, Value, at, frame, throw};

/// `value` as the running function's return type, of which `mask` is the builtin part.
#[inline(always)]
pub fn check_return(at: impl At, mask: TypeMask, value: Value) -> Result<Value> {
    if mask.has(value.tag()) { Ok(value) } else { at!(at, coerce(value)) }
}

/// [`check_return`] for any type.
#[inline(always)]
pub fn check_returned(value: Value) -> Result<Value> {
    let fits = |frame: &crate::Frame<'_>| {
        let ty = &frame.decl().return_type;
        Some(ty.mask.has(value.tag()) || ty.has_admitted(&value))
    };
    if frame::with_top(fits) == Some(true) { Ok(value) } else { coerce(value) }
}

/// Like [`check_return`], converting the referenced value in place.
pub fn check_returned_reference(reference: Ref) -> Result<Value> {
    reference.set(coerce(reference.get())?)?;
    Ok(reference.into())
}

#[inline(always)]
fn running() -> (TypeDecl, TypeScope, Typing) {
    let running = frame::with_top(|frame| {
        Some((frame.decl().return_type, TypeScope { scope: frame.scope(), called: frame.called() }, frame.typing()))
    });
    running.unwrap_or((TypeDecl::NONE, TypeScope::default(), Typing::Weak))
}

#[inline(never)]
fn coerce(value: Value) -> Result<Value> {
    let (ty, scope, typing) = running();
    if ty.accepts_by_class(&value, scope) {
        return Ok(value);
    }
    ty.coerce(&value, typing, scope)?.ok_or_else(|| refuse(value.given_name()))
}

fn refuse(given: Str) -> Throw {
    let (ty, scope, _) = running();
    let name = frame::with_top(|frame| Some(super::describe(frame))).unwrap_or_default();
    let ty = ty.spell(scope);
    throw!(TypeError, "{name}(): Return value must be of type {ty}, {given} returned")
}

/// The error for reaching the end of a function that must return a value, or must not return.
#[cold]
pub fn missing_return() -> Throw {
    let (ty, scope, _) = running();
    if !ty.mask.contains(TypeMask::NEVER) {
        return refuse("none".into());
    }
    let name = frame::with_top(|frame| Some(super::describe(frame))).unwrap_or_default();
    let noun = if scope.scope.is_some() { "method" } else { "function" };
    throw!(TypeError, "{name}(): never-returning {noun} must not implicitly return")
}

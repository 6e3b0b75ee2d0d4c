//! Operations on a place: a root, such as a variable, and a path of elements and properties within it.
//!
//! Each operation first tries an inline walk that runs no PHP code and so may hold pointers into the heap. Anything
//! unusual starts again on the general path (`general_read`, `general_write`), which holds none.

mod general_read;
mod general_write;
mod path;
mod property_site;
mod string_offset;
mod test;

pub use path::{Append, Field, Named, Path, Step, named};
pub(crate) use property_site::Whereabouts;
pub use property_site::{PropertySite, Sited};
pub use test::{Is, Test, Truthy, test};

use std::hint::cold_path;

use crate::ops::{Operand, Operator};
use crate::property::{Fetch, Probe};
use crate::{Arg, At, Key, Object, Piece, Ref, Result, Slot, Str, Tag, Value, at, diagnose};
use general_write::Change;
use path::{Found, Goal};

/// What a place starts from.
pub trait Root: Sized {
    /// Whether it is often a reference. Only then does the inline walk look through one.
    #[doc(hidden)]
    const IS_SHARED: bool = false;

    /// The root's contents, which stay valid until PHP code runs.
    #[doc(hidden)]
    fn contents(&self) -> Arg<'_>;

    /// The contents to write to, if they may be overwritten.
    #[doc(hidden)]
    #[inline(always)]
    fn cell(&mut self) -> Option<*mut Value> {
        None
    }

    /// Lends the root as a slot. One that cannot be overwritten lends a copy.
    #[doc(hidden)]
    #[inline(always)]
    #[expect(clippy::wrong_self_convention, reason = "a root is a borrow")]
    fn as_slot<R>(self, action: impl FnOnce(&Slot) -> R) -> R {
        action(&Slot::new(self.contents().into()))
    }
}

macro_rules! borrowed_roots {
    ($($ty:ty: $is_shared:literal),*) => {$(
        impl Root for $ty {
            const IS_SHARED: bool = $is_shared;

            #[inline(always)]
            fn contents(&self) -> Arg<'_> {
                (*self).into()
            }
        }
    )*};
}

borrowed_roots!(&Value: false, &Object: false, &Ref: true, Arg<'_>: false);

impl Root for &mut Value {
    #[inline(always)]
    fn contents(&self) -> Arg<'_> {
        (&**self).into()
    }

    #[inline(always)]
    fn cell(&mut self) -> Option<*mut Value> {
        Some(*self)
    }

    /// The value moves to the slot and back, so that the variable itself can stay in registers.
    #[inline(always)]
    fn as_slot<R>(self, action: impl FnOnce(&Slot) -> R) -> R {
        let slot = Slot::new(self.take());
        let result = action(&slot);
        std::mem::forget(std::mem::replace(self, slot.into_inner()));
        result
    }
}

impl Root for &Slot {
    const IS_SHARED: bool = true;

    #[inline(always)]
    fn contents(&self) -> Arg<'_> {
        // SAFETY: Callers use the contents only until PHP code runs.
        unsafe { Arg::unbound(&*self.as_ptr()) }
    }

    #[inline(always)]
    fn cell(&mut self) -> Option<*mut Value> {
        Some(self.as_ptr())
    }

    #[inline(always)]
    fn as_slot<R>(self, action: impl FnOnce(&Slot) -> R) -> R {
        action(self)
    }
}

/// Where an inline walk starts.
///
/// # Safety
/// The result is used only until PHP code runs.
#[inline(always)]
unsafe fn start<'v, R: Root>(root: &R) -> Arg<'v> {
    // SAFETY: The caller's promise is the same.
    unsafe { if R::IS_SHARED { path::plain(&root.contents()) } else { Arg::unbound(&root.contents()) } }
}

/// Warns if the variable `name` is undefined.
#[inline(always)]
pub fn check_defined(at: impl At, variable: impl Root, name: crate::Literal) -> Result<()> {
    if variable.contents().is_undef() { at!(at, warn_undefined(&name.to_str())) } else { Ok(()) }
}

#[cold]
pub fn warn_undefined(name: &Str) -> Result<()> {
    diagnose!(WARNING, "Undefined variable ${name}")
}

/// The variable `name`, or `null` with a warning if it is undefined.
#[inline(always)]
pub fn defined(at: impl At, variable: &Value, name: crate::Literal) -> Result<Arg<'_>> {
    if variable.is_undef() { at!(at, warn_undefined(&name.to_str())).map(|()| Arg::NULL) } else { Ok(variable.into()) }
}

#[inline(always)]
fn fetch(at: impl At, root: impl Root, path: impl Path, fetch: Fetch) -> Result<Value> {
    // SAFETY: What is found is copied before any PHP code runs.
    match unsafe { path.find(start(&root)) } {
        Found::Value(value) => Ok(value.into()),
        Found::Missing if fetch == Fetch::Quiet => Ok(Value::NULL),
        _ => {
            cold_path();
            at!(at, general_read::read(root.contents(), path.steps().as_ref(), fetch))
        }
    }
}

/// The value at a place, if the usual case holds. It makes no call, so a function that starts with it saves no registers.
#[inline(always)]
pub fn peek(root: &impl Root, path: impl Path) -> Option<Value> {
    // SAFETY: What is found is copied at once.
    unsafe { path.peek(start(root)) }.map(Value::from)
}

/// The number at a place, if there is one that takes no call to find. Nothing is counted, and nothing can warn.
#[inline(always)]
pub fn number<N: crate::ops::Guess>(root: impl Root, path: impl Path) -> Option<N> {
    // SAFETY: What is found is copied at once.
    N::of(&*unsafe { path.glimpse(start(&root)) }?)
}

/// The value at a place.
#[inline(always)]
pub fn read(at: impl At, root: impl Root, path: impl Path) -> Result<Value> {
    fetch(at, root, path, Fetch::Loud)
}

/// The value at a place, or `null` if anything is missing.
#[inline(always)]
pub fn read_quietly(at: impl At, root: impl Root, path: impl Path) -> Result<Value> {
    fetch(at, root, path, Fetch::Quiet)
}

#[inline(always)]
fn probe(at: impl At, root: impl Root, path: impl Path, probe: Probe) -> Result<bool> {
    // SAFETY: What is found is tested before any PHP code runs.
    match unsafe { path.find(start(&root)) } {
        Found::Value(value) if probe == Probe::NotNull => Ok(!value.is_null()),
        // `NAN` warns.
        Found::Value(value) if value.tag() != Tag::Float => Ok(value.is_truthy()),
        Found::Missing => Ok(false),
        Found::Value(_) | Found::Unknown => at!(at, general_read::probe(root.contents(), path.steps().as_ref(), probe)),
    }
}

#[inline(always)]
pub fn isset(at: impl At, root: impl Root, path: impl Path) -> Result<bool> {
    probe(at, root, path, Probe::NotNull)
}

/// `!empty()`.
#[inline(always)]
pub fn is_filled(at: impl At, root: impl Root, path: impl Path) -> Result<bool> {
    probe(at, root, path, Probe::Truthy)
}

/// One element for `list()`.
#[inline(always)]
pub fn list_element<'k>(at: impl At, source: impl Root, key: impl Into<Arg<'k>>) -> Result<Value> {
    let (source, key) = (source.contents(), key.into());
    // SAFETY: What is found is copied before any PHP code runs.
    match (source.tag(), unsafe { key.find(path::plain(&source)) }) {
        (Tag::Array, Found::Value(value)) => Ok(value.into()),
        _ => at!(at, general_read::list_element(source, key)),
    }
}

/// Runs `change` on the plain value at a place, if that can be reached for `goal` with no diagnostic.
#[inline(always)]
fn in_place<T: Root, R>(
    root: &mut T,
    path: impl Path,
    goal: Goal,
    change: impl FnOnce(&mut Value) -> Option<R>,
) -> Option<R> {
    let mut shared = match root.cell() {
        Some(_) => Arg::NULL,
        // SAFETY: A borrowed root stays alive, and is only ever written through.
        None => Some(unsafe { Arg::unbound(&root.contents()) })
            .filter(|root| root.tag() == if T::IS_SHARED { Tag::Ref } else { Tag::Object })?,
    };
    if root.cell().is_none() && path.is_empty() && !T::IS_SHARED {
        return None;
    }
    let cell = root.cell().unwrap_or((&raw mut shared).cast());
    // SAFETY: Neither the walk nor `change` runs PHP code, so nothing else reaches what they point at.
    change(unsafe {
        &mut *path
            .reach(if path.is_empty() || !T::IS_SHARED { cell } else { path::settle(cell, Goal::Update)? }, goal)?
    })
}

#[inline(always)]
fn general(at: impl At, root: impl Root, path: impl Path, change: Change<'_>) -> Result<Value> {
    cold_path();
    root.as_slot(|slot| at!(at, general_write::write(slot, path.steps().as_ref(), change)))
}

/// `place = value`.
#[inline(always)]
pub fn assign(at: impl At, mut root: impl Root, path: impl Path, value: impl Into<Value>) -> Result<()> {
    let mut value = value.into();
    match in_place(&mut root, path, Goal::assigning(&value), |cell| {
        std::mem::swap(cell, &mut value);
        Some(())
    }) {
        Some(()) => Ok(()),
        None => general(at, root, path, Change::Assign(value)).map(drop),
    }
}

/// `place = value` as an expression, which gives the value as it was stored.
#[inline(always)]
pub fn assign_and_get(at: impl At, mut root: impl Root, path: impl Path, value: impl Into<Value>) -> Result<Value> {
    let value = value.into();
    match in_place(&mut root, path, Goal::assigning(&value), |cell| Some(std::mem::replace(cell, value.clone()))) {
        Some(_) => Ok(value),
        None => general(at, root, path, Change::Assign(value)),
    }
}

/// `place += operand` and its like. It gives the new value.
#[inline(always)]
pub fn update<'v>(
    at: impl At,
    mut root: impl Root,
    path: impl Path,
    operator: impl Operator,
    operand: impl Operand<'v>,
) -> Result<Value> {
    // A result of the same type satisfies whatever type the place declares.
    let updated = in_place(
        &mut root,
        path,
        Goal::Update,
        #[inline(always)]
        |cell| {
            let result = match cell.as_float() {
                Some(float) => Value::from(
                    operator.on_numbers(float.into(), operand.number()?).filter(|result| !result.is_int())?.to_float(),
                ),
                None => Value::from(operator.on_numbers(cell.as_int()?.into(), operand.exact_int()?.into())?.as_int()?),
            };
            std::mem::forget(std::mem::replace(cell, result.clone()));
            Some(result)
        },
    );
    match updated {
        Some(result) => Ok(result),
        None => general(at, root, path, Change::Update(operator.op(), operand.into())),
    }
}

/// `place .= pieces`.
#[inline(always)]
pub fn append(at: impl At, mut root: impl Root, path: impl Path, pieces: &[Piece<'_>]) -> Result<()> {
    #[inline(never)]
    fn extend(mut string: Str, pieces: &[Piece<'_>]) -> Str {
        let buffer = string.edit(pieces.iter().map(Piece::size_hint).sum());
        pieces.iter().for_each(|piece| piece.write(buffer));
        string
    }
    let appended = in_place(&mut root, path, Goal::Update, |cell| {
        let string = cell.as_str_mut()?;
        *string = extend(std::mem::take(string), pieces);
        Some(())
    });
    appended.map_or_else(|| update(at, root, path, crate::op::Concat, &crate::concat(pieces)).map(drop), Ok)
}

/// `place .= value`, where the result is not used.
#[inline(always)]
pub fn append_value<'v>(at: impl At, root: impl Root, path: impl Path, value: impl Into<Arg<'v>>) -> Result<()> {
    let value = value.into();
    match value.tag() {
        Tag::Str | Tag::Int => append(at, root, path, &[crate::convert::piece(at, &value)?]),
        _ => update(at, root, path, crate::op::Concat, value).map(drop),
    }
}

/// `++place` (a `delta` of 1) or `--place` (-1). It gives the new value.
#[inline(always)]
pub fn increment(at: impl At, mut root: impl Root, path: impl Path, delta: i64) -> Result<Value> {
    match step(&mut root, path, delta) {
        Some(old) => Ok((old + delta).into()),
        None => general(at, root, path, Change::Increment(delta)),
    }
}

/// `place++` or `place--`. It gives the old value.
#[inline(always)]
pub fn post_increment(at: impl At, mut root: impl Root, path: impl Path, delta: i64) -> Result<Value> {
    match step(&mut root, path, delta) {
        Some(old) => Ok(old.into()),
        None => general(at, root, path, Change::PostIncrement(delta)),
    }
}

#[inline(always)]
fn step(root: &mut impl Root, path: impl Path, delta: i64) -> Option<i64> {
    in_place(root, path, Goal::Update, |cell| {
        let old = cell.as_int()?;
        *cell = old.checked_add(delta)?.into();
        Some(old)
    })
}

/// `&place`.
#[inline(always)]
pub fn reference(at: impl At, mut root: impl Root, path: impl Path) -> Result<Ref> {
    match in_place(&mut root, path, Goal::Reference, |cell| Some(cell.make_reference())) {
        Some(reference) => Ok(reference),
        None => general(at, root, path, Change::Reference).map(|mut value| value.make_reference()),
    }
}

/// `place = &reference`.
#[inline(always)]
pub fn bind(at: impl At, root: impl Root, path: impl Path, reference: Ref) -> Result<()> {
    general(at, root, path, Change::Bind(reference)).map(drop)
}

/// `unset(place)`.
#[inline(always)]
pub fn unset(at: impl At, mut root: impl Root, path: impl Path) -> Result<()> {
    let is_done = path.steps().as_ref().split_last().and_then(|(last, _)| {
        let Step::Index(key) = last else { return None };
        in_place(&mut root, path.container()?, Goal::Update, |cell| Some(cell.as_array_mut()?.remove(Key::plain(key)?)))
    });
    if is_done.is_some() {
        return Ok(());
    }
    general(at, root, path, Change::Unset).map(drop)
}

/// The reference that a call returned, or a new one after PHP's `notice`.
pub fn expect_reference(mut value: Value, notice: &str) -> Result<Ref> {
    if value.tag() != Tag::Ref {
        diagnose!(NOTICE, "{notice}")?;
    }
    Ok(value.make_reference())
}

/// PHP's notice for `place = &f()` where `f` returns no reference.
pub const NOT_ASSIGNABLE: &str = "Only variables should be assigned by reference";
pub const NOT_RETURNABLE: &str = "Only variable references should be returned by reference";
pub const NOT_YIELDABLE: &str = "Only variable references should be yielded by reference";
pub const NOT_REFERABLE: &str = "Attempting to set reference to non referenceable value";

/// `place = &source`, where a call's result that is no reference is assigned instead. It gives the value.
pub fn bind_result(root: impl Root, path: impl Path, source: Value) -> Result<Value> {
    match source.as_reference() {
        Some(reference) => bind(crate::Here, root, path, reference.clone())
            .and_then(|()| crate::poll(crate::Here))
            .map(|()| reference.get()),
        None => diagnose!(NOTICE, "{NOT_ASSIGNABLE}")
            .and_then(|()| general(crate::Here, root, path, Change::Assign(source))),
    }
}

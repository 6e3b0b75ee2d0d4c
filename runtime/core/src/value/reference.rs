//! References, and the slots that may hold one.

use std::cell::{Cell, UnsafeCell};
use std::ptr::NonNull;

use super::registry::Registry;
use super::{let_go, retain};
use crate::{Arg, Property, Tag, Value, heap, local};

#[repr(C)]
pub(crate) struct RefCell {
    count: Cell<u32>,
    number: u32,
    /// Never itself a reference.
    slot: Slot,
    /// The typed properties that hold this reference, whose types every assignment must satisfy.
    #[expect(clippy::box_collection, reason = "few references have any, so the field is one word")]
    sources: UnsafeCell<Option<Box<Vec<&'static Property>>>>,
}

thread_local! {
    pub(crate) static REFERENCES: Registry<RefCell> = const { Registry::new() };
}

/// A PHP reference: a cell that variables, elements and properties share.
#[repr(transparent)]
pub struct Ref(NonNull<RefCell>);

impl Ref {
    pub fn new(value: Value) -> Self {
        let cell = heap::allocate(size_of::<RefCell>()).cast();
        let number = local::with(&REFERENCES, |references| references.add(cell));
        let slot = Slot::new(value.dereferenced());
        // SAFETY: The block is large enough and aligned.
        unsafe { cell.write(RefCell { count: Cell::new(1), number, slot, sources: UnsafeCell::new(None) }) };
        Self(cell)
    }

    pub(crate) fn by_number(number: u32) -> Option<Self> {
        let cell = local::with(&REFERENCES, |references| references.get(number))?;
        Some(Self::clone(&std::mem::ManuallyDrop::new(Self(cell))))
    }

    #[inline(always)]
    fn cell(&self) -> &RefCell {
        // SAFETY: `self` keeps the allocation alive.
        unsafe { self.0.as_ref() }
    }

    pub(crate) fn number(&self) -> u32 {
        self.cell().number
    }

    #[inline(always)]
    pub(crate) fn slot(&self) -> &Slot {
        &self.cell().slot
    }

    /// A copy of the value.
    #[inline(always)]
    pub fn get(&self) -> Value {
        self.slot().raw()
    }

    /// A reference with one holder acts as a plain value.
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.cell().count.get() > 1
    }

    /// Lets `change` work on the value in place, skipping type checks, so it must keep the value's type.
    /// PHP code that runs meanwhile sees `null`.
    #[inline]
    pub fn edit<R>(&self, change: impl FnOnce(&mut Value) -> R) -> R {
        let mut value = self.slot().replace(Value::NULL);
        let result = change(&mut value);
        self.slot().replace(value.dereferenced());
        result
    }

    #[inline(always)]
    fn with_sources<R>(&self, action: impl FnOnce(&mut Option<Box<Vec<&'static Property>>>) -> R) -> R {
        // SAFETY: No action here reaches the reference again.
        action(unsafe { &mut *self.cell().sources.get() })
    }

    #[inline(always)]
    pub fn is_typed(&self) -> bool {
        self.with_sources(|sources| sources.is_some())
    }

    pub(crate) fn sources(&self) -> Vec<&'static Property> {
        self.with_sources(|sources| sources.as_deref().cloned().unwrap_or_default())
    }

    pub(crate) fn add_source(&self, property: &'static Property) {
        self.with_sources(|sources| sources.get_or_insert_default().push(property));
    }

    pub(crate) fn remove_source(&self, property: &'static Property) {
        self.with_sources(|sources| {
            let Some(list) = sources else { return };
            if let Some(index) = list.iter().position(|source| std::ptr::eq(*source, property)) {
                list.remove(index);
            }
            if list.is_empty() {
                *sources = None;
            }
        });
    }
}

/// # Safety
/// The caller is the last holder.
#[inline(never)]
pub(super) unsafe fn free(cell: NonNull<RefCell>) {
    // SAFETY: Nothing else reaches the cell.
    unsafe {
        let contents = cell.read();
        local::with(&REFERENCES, |references| references.remove(contents.number));
        heap::free(cell.cast(), size_of::<RefCell>());
    }
}

impl Clone for Ref {
    #[inline(always)]
    fn clone(&self) -> Self {
        // SAFETY: `self` holds the allocation.
        unsafe { retain(self.0.as_ptr().cast()) };
        Self(self.0)
    }
}

impl Drop for Ref {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `self` is a holder, and frees only as the last one.
        unsafe {
            if let_go(self.0.as_ptr().cast()) {
                free(self.0);
            }
        }
    }
}

/// A variable or property that several pieces of code can reach, and that may be bound to a reference.
///
/// It never lends its contents outside this crate, so PHP code may overwrite it at any time.
#[repr(transparent)]
pub struct Slot(UnsafeCell<Value>);

impl Slot {
    #[inline(always)]
    pub const fn new(value: Value) -> Self {
        Self(UnsafeCell::new(value))
    }

    #[inline(always)]
    pub const fn undefined() -> Self {
        Self::new(Value::UNDEF)
    }

    #[inline(always)]
    pub fn from_values(values: &mut [Value]) -> &[Self] {
        // SAFETY: A slot is a transparent cell, and the borrow is exclusive.
        unsafe { &*(std::ptr::from_mut(values) as *const [Self]) }
    }

    #[inline(always)]
    pub(crate) fn as_ptr(&self) -> *mut Value {
        self.0.get()
    }

    /// Lends the contents to an action that runs no PHP code and reaches this slot in no other way.
    #[inline(always)]
    pub(crate) fn with<R>(&self, action: impl FnOnce(&mut Value) -> R) -> R {
        // SAFETY: Every caller in this crate keeps to the rule above.
        action(unsafe { &mut *self.as_ptr() })
    }

    #[inline(always)]
    pub fn tag(&self) -> Tag {
        self.with(|value| value.tag())
    }

    #[inline(always)]
    pub fn is_undef(&self) -> bool {
        self.tag() == Tag::Undef
    }

    /// A copy of the value, or of what it refers to. An undefined slot gives `null`.
    #[inline(always)]
    pub fn get(&self) -> Value {
        self.with(|value| value.get())
    }

    /// A copy of the contents, which may be undefined or a reference.
    #[inline(always)]
    pub fn raw(&self) -> Value {
        self.with(|value| value.clone())
    }

    /// Swaps the contents. A reference there is replaced, not written through.
    #[inline(always)]
    pub fn replace(&self, value: Value) -> Value {
        self.with(|contents| std::mem::replace(contents, value))
    }

    /// Binds the slot to `reference`.
    #[inline]
    pub fn bind(&self, reference: Ref) {
        self.replace(reference.into());
    }

    #[inline(always)]
    pub fn unset(&self) {
        self.replace(Value::UNDEF);
    }

    /// Makes a slot that is bound to a reference a plain copy of its value.
    pub fn unwrap_reference(&self) {
        self.replace(self.raw().dereferenced());
    }

    /// The slot's reference, which is made if need be.
    #[inline]
    pub fn reference(&self) -> Ref {
        self.with(Value::make_reference)
    }

    pub fn into_inner(self) -> Value {
        self.0.into_inner()
    }

    /// Shows the contents to the cycle collector, without adding a holder.
    pub fn trace(&self, tracer: &mut crate::Tracer) {
        // SAFETY: The tracer only reads counts and notes addresses.
        tracer.visit(unsafe { Arg::unbound(&*self.as_ptr()) });
    }
}

impl Default for Slot {
    fn default() -> Self {
        Self::undefined()
    }
}

impl Value {
    /// Turns a stored value into a reference, if it is not one, and returns that.
    #[inline]
    pub fn make_reference(&mut self) -> Ref {
        if let Some(reference) = self.as_reference() {
            return reference.clone();
        }
        let reference = Ref::new(if self.is_undef() { Value::NULL } else { self.take() });
        *self = Value::from(&reference);
        reference
    }
}

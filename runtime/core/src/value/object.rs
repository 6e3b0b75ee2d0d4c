//! Objects: a header, the slots of the declared properties, and a builtin class's Rust state, in one allocation.

use std::any::{Any, TypeId};
use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Ordering;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};
use std::slice;

use super::registry::Registry;
use crate::{Array, Class, Result, Slot, Str, Tag, Tracer, Value, heap, local, release};

#[repr(C)]
pub(crate) struct Header {
    count: Cell<u32>,
    /// The id, below the `DESTRUCTED` bit.
    id: Cell<u32>,
    class: Class,
    extra: OnceCell<Box<Extra>>,
}

const DESTRUCTED: u32 = 1 << 31;

/// What most objects do without.
#[derive(Default)]
pub(crate) struct Extra {
    /// The dynamic properties, as an array whose keys are all strings, or undefined.
    pub(crate) properties: Slot,
    /// The magic methods that are running, each with its property's name.
    pub(crate) guards: RefCell<Vec<(Str, crate::property::Guard)>>,
    pub(crate) laziness: RefCell<crate::property::Laziness>,
    observers: RefCell<Vec<Box<dyn FnOnce()>>>,
}

thread_local! {
    pub(crate) static OBJECTS: Registry<Header> = const { Registry::new() };
}

/// The Rust state of a builtin class's objects, with the behaviour that methods cannot express.
pub trait Native: Any {
    /// Shows the cycle collector the values held here. A value that is left out is never collected.
    fn trace(&self, _tracer: &mut Tracer) {}

    /// Drops the values held here, to break a cycle.
    fn clear(&self) {}

    /// Fills in the state of a new clone. `None` says that the class cannot be cloned.
    fn copy_to(&self, _clone: &Object) -> Option<Result<()>> {
        None
    }

    /// Whether [`Native::destruct`] has work to do.
    fn needs_destruct(&self) -> bool {
        false
    }

    /// Runs when `__destruct` would, and may run PHP code.
    fn destruct(&self, _this: &Object) -> Result<()> {
        Ok(())
    }

    /// Replaces the properties that `var_dump` and `print_r` show.
    fn debug_info(&self, _this: &Object) -> Option<Result<Array>> {
        None
    }

    /// What `get_object_vars` lists after the stored properties.
    fn virtual_properties(&self) -> Result<Array> {
        Ok(Array::new())
    }

    /// Replaces what a cast to `array` gives.
    fn to_array(&self, _this: &Object) -> Option<Array> {
        None
    }

    /// The element at `key` for a change within it, in place of what `offsetGet` gives.
    fn element_for_change(&self, _this: &Object, _key: &Value) -> Option<Result<crate::Ref>> {
        None
    }

    /// Replaces `isset($this[$key])` and `!empty($this[$key])`.
    fn probe_element(&self, _this: &Object, _key: &Value, _probe: crate::Probe) -> Option<Result<bool>> {
        None
    }

    /// Whether [`Native::access_property`] stands in for this property, which has no declared value.
    fn has_virtual_property(&self, _this: &Object, _name: &Str) -> bool {
        false
    }

    fn access_property(&self, _this: &Object, _name: &Str, _access: crate::Access<'_>) -> Result<Value> {
        Ok(Value::NULL)
    }

    /// Replaces the walk of a `foreach`.
    fn iterate(&self, _this: &Object, _by_reference: bool) -> Option<Result<Box<dyn crate::iterate::Source>>> {
        None
    }

    /// The callee for a method that the class lacks.
    fn forward_method(&self, _this: &Object, _name: &Str) -> Option<crate::Callee> {
        None
    }

    /// Replaces an arithmetic operator that has this object as one of its operands.
    fn operate(&self, _op: crate::ops::BinaryOp, _left: &Value, _right: &Value) -> Option<Result<Value>> {
        None
    }

    /// Replaces the comparison with a value that is no object. The inner `None` says that they are unordered.
    fn compare_to_scalar(&self, _other: &Value) -> Option<Result<Option<Ordering>>> {
        None
    }

    /// What a cast to `bool` gives.
    fn is_truthy(&self) -> bool {
        true
    }

    /// Replaces the comparison of properties. The inner `None` says that the objects are unordered.
    fn compare(&self, _this: &Object, _other: &Object) -> Option<Result<Option<Ordering>>> {
        None
    }
}

/// How to make and find the [`Native`] state within an object.
pub struct NativeType {
    id: TypeId,
    size: usize,
    initialise: unsafe fn(*mut u8),
    as_native: fn(*mut u8) -> *mut dyn Native,
}

impl NativeType {
    pub const fn of<T: Native + Default>() -> Self {
        assert!(align_of::<T>() <= 8);
        Self {
            id: TypeId::of::<T>(),
            size: size_of::<T>(),
            // SAFETY: The caller gives room for a `T`.
            initialise: |state| unsafe { state.cast::<T>().write(T::default()) },
            as_native: |state| state.cast::<T>(),
        }
    }
}

/// The size of an object of this shape.
pub(crate) fn size(slots: usize, native: Option<&NativeType>) -> usize {
    size_of::<Header>() + slots * size_of::<Slot>() + native.map_or(0, |native| native.size)
}

/// A PHP object.
#[repr(transparent)]
pub struct Object(NonNull<Header>);

impl Object {
    /// Makes an object whose slots start as `defaults`, of which there is one for each.
    #[inline(always)]
    pub(crate) fn allocate(class: Class, defaults: &[Value]) -> Self {
        assert!(defaults.len() == class.slots.len());
        let header = heap::allocate(class.size).cast::<Header>();
        let id = local::with(&OBJECTS, |objects| objects.add(header));
        let object = Self(header);
        // SAFETY: The block has room for the header, the slots and the state, and each is written once.
        unsafe {
            header.write(Header { count: Cell::new(1), id: Cell::new(id), class, extra: OnceCell::new() });
            for (index, default) in defaults.iter().enumerate() {
                object.first_slot().add(index).write(Slot::new(default.clone()));
            }
            if let Some(native) = class.native {
                (native.initialise)(object.state());
            }
        }
        object
    }

    /// The live object with this id.
    pub fn by_id(id: u32) -> Option<Self> {
        let header = local::with(&OBJECTS, |objects| objects.get(id))?;
        Some(Self::clone(&ManuallyDrop::new(Self(header))))
    }

    /// The live objects in the order of their ids, including those that are made meanwhile.
    pub fn all() -> impl Iterator<Item = Self> {
        (1..).take_while(|&id| id <= local::with(&OBJECTS, Registry::last)).filter_map(Self::by_id)
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: `self` keeps the allocation alive.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn class(&self) -> Class {
        self.header().class
    }

    /// What `spl_object_id` gives.
    #[inline(always)]
    pub fn id(&self) -> u32 {
        self.header().id.get() & !DESTRUCTED
    }

    #[inline(always)]
    pub(crate) fn first_slot(&self) -> *mut Slot {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    /// The declared properties, in the order of [`crate::ClassData::slots`].
    #[inline(always)]
    pub fn slots(&self) -> &[Slot] {
        // SAFETY: That many slots follow the header.
        unsafe { slice::from_raw_parts(self.first_slot(), self.class().slots.len()) }
    }

    #[inline(always)]
    fn state(&self) -> *mut u8 {
        self.first_slot().wrapping_add(self.class().slots.len()).cast()
    }

    /// The Rust state, if the class or an ancestor keeps a `T`.
    #[inline(always)]
    pub fn native<T: Native>(&self) -> Option<&T> {
        // SAFETY: The class says that a `T` follows the slots.
        (self.class().native?.id == TypeId::of::<T>()).then(|| unsafe { &*self.state().cast() })
    }

    #[inline]
    pub fn any_native(&self) -> Option<&dyn Native> {
        // SAFETY: The class says that this state follows the slots.
        self.class().native.map(|native| unsafe { &*(native.as_native)(self.state()) })
    }

    #[inline]
    pub(crate) fn extra(&self) -> Option<&Extra> {
        self.header().extra.get().map(|extra| &**extra)
    }

    pub(crate) fn ensure_extra(&self) -> &Extra {
        self.header().extra.get_or_init(Box::default)
    }

    /// Has `observer`, which must not run PHP code, called just before the object is freed.
    pub fn on_free(&self, observer: Box<dyn FnOnce()>) {
        self.ensure_extra().observers.borrow_mut().push(observer);
    }

    /// Keeps the destructor from running, as after a constructor that threw.
    pub fn skip_destructor(&self) {
        self.header().id.update(|id| id | DESTRUCTED);
    }

    pub(crate) fn rearm_destructor(&self) {
        self.header().id.update(|id| id & !DESTRUCTED);
    }

    #[inline(always)]
    pub(crate) fn awaits_destructor(&self) -> bool {
        self.header().id.get() & DESTRUCTED == 0
            && (self.class().magic.destruct.is_some() || self.any_native().is_some_and(Native::needs_destruct))
    }

    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        self.slots().iter().for_each(|slot| slot.trace(tracer));
        if let Some(extra) = self.extra() {
            extra.laziness.borrow().trace(tracer);
            // The table is a part of the object, and no array of its own, unless a cast shares it.
            extra.properties.with(|table| match table.as_array().filter(|_| table.holders() == 1) {
                Some(table) => table.entries().for_each(|(_, value)| tracer.visit(value.into())),
                None => tracer.visit((&*table).into()),
            });
        }
        self.any_native().inspect(|native| native.trace(tracer));
    }

    /// Drops everything that the object holds.
    pub(crate) fn clear(&self) {
        if let Some(extra) = self.extra() {
            extra.observers.take().into_iter().for_each(|observer| observer());
            extra.laziness.take();
            extra.properties.unset();
        }
        self.clear_slots();
        self.any_native().inspect(|native| native.clear());
    }

    /// # Safety
    /// The object holds nothing, and is not used afterwards.
    #[inline(always)]
    unsafe fn deallocate(&self) {
        local::with(&OBJECTS, |objects| objects.remove(self.id()));
        // SAFETY: The class says how large the block is.
        unsafe { heap::free(self.0.cast(), self.class().size) };
    }

    #[inline(always)]
    fn clear_slots(&self) {
        for (index, slot) in self.slots().iter().enumerate() {
            let value = slot.replace(Value::UNDEF);
            if value.tag() == Tag::Ref {
                std::hint::cold_path();
                self.class().slots[index].release(value);
            }
        }
    }
}

/// # Safety
/// The caller is the last holder.
#[inline(never)]
pub(super) unsafe fn free(header: NonNull<Header>) {
    let object = ManuallyDrop::new(Object(header));
    let class = object.class();
    if class.magic.destruct.is_some() || class.native.is_some() || object.extra().is_some() {
        // SAFETY: The caller's promise is the same.
        return unsafe { free_with_parts(header) };
    }
    let free = || {
        // SAFETY: Nothing else reaches the object, and each slot is read once.
        unsafe {
            for (index, property) in class.slots.iter().enumerate() {
                let value = object.first_slot().add(index).read().into_inner();
                if value.tag() == Tag::Ref {
                    std::hint::cold_path();
                    property.release(value);
                }
            }
            object.deallocate();
        }
    };
    release::nested(free, || Object(header).into());
}

/// # Safety
/// The caller is the last holder.
#[inline(never)]
unsafe fn free_with_parts(header: NonNull<Header>) {
    let object = ManuallyDrop::new(Object(header));
    if object.awaits_destructor() {
        return release::doom(Object(header));
    }
    // SAFETY: Nothing else reaches the object, and each part is dropped once.
    let free = || unsafe {
        if let Some(extra) = (*header.as_ptr()).extra.take() {
            extra.observers.take().into_iter().for_each(|observer| observer());
        }
        object.clear_slots();
        if let Some(native) = object.class().native {
            ptr::drop_in_place((native.as_native)(object.state()));
        }
        object.deallocate();
    };
    release::nested(free, || Object(header).into());
}

impl Clone for Object {
    #[inline(always)]
    fn clone(&self) -> Self {
        self.header().count.update(|count| count + 1);
        Self(self.0)
    }
}

impl Drop for Object {
    #[inline(always)]
    fn drop(&mut self) {
        match self.header().count.get() {
            // SAFETY: `self` is the last holder.
            1 => unsafe { free(self.0) },
            count => self.header().count.set(count - 1),
        }
    }
}

/// An object that is known to keep a `T`, which it lends with no test.
pub struct Handle<T> {
    object: Object,
    state: NonNull<T>,
}

impl<T: Native> Handle<T> {
    pub fn new(object: Object) -> Option<Self> {
        Some(Self { state: NonNull::from_ref(object.native()?), object })
    }

    #[inline(always)]
    pub fn object(&self) -> &Object {
        &self.object
    }
}

impl<T> Clone for Handle<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { object: self.object.clone(), state: self.state }
    }
}

impl<T> std::ops::Deref for Handle<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: The state lies within the object, which `self` keeps alive.
        unsafe { self.state.as_ref() }
    }
}

/// Whether both are the same object.
impl PartialEq for Object {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

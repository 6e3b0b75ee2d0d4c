//! A PHP value: two words that travel in registers.

pub(crate) mod array;
mod number;
pub(crate) mod object;
pub(crate) mod reference;
pub(crate) mod registry;
mod resource;
mod string;
mod text;

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, transmute};
use std::ops::Deref;
use std::ptr::{self, NonNull};

pub use array::{Array, Entries, Key};
pub use number::Num;
pub use object::{Handle, Native, NativeType, Object};
pub use reference::{Ref, Slot};
pub use resource::Resource;
pub use string::{Literal, StaticStr, Str, StrBuf};
pub use text::{Piece, Text, concat, lowercase, split_member};

/// What kind of value a [`Value`] is. The kinds from `Str` on are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u32)]
pub enum Tag {
    /// An unset variable, an uninitialised property or a hole in an array. Expressions never give it.
    Undef,
    Null,
    False,
    True,
    Int,
    Float,
    Str,
    Array,
    Object,
    Resource,
    /// Only in variables, elements, properties and by-reference arguments.
    Ref,
}

/// A PHP value. [`Value::view`] gives something to `match` on.
pub struct Value {
    tag: Tag,
    /// A number's bits, or a pointer to an allocation that starts with a `u32` count, which is 0 when immortal.
    payload: *mut u32,
}

const _: () = assert!(size_of::<Value>() == 16 && size_of::<crate::Result<Value>>() == 16);

/// A borrowed view of a [`Value`]. An undefined value shows as `Null`.
#[derive(Clone, Copy)]
pub enum View<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(&'a Str),
    Array(&'a Array),
    Object(&'a Object),
    Resource(&'a Resource),
    Ref(&'a Ref),
}

impl Value {
    pub const UNDEF: Self = Self::scalar(Tag::Undef, 0);
    /// An undefined property that `unset` removed. Unlike one that was never initialised, it lets `__get` run.
    pub(crate) const UNSET: Self = Self::scalar(Tag::Undef, 1);
    /// An undefined property of a lazy object, whose use initialises the object.
    pub(crate) const LAZY: Self = Self::scalar(Tag::Undef, 2);
    pub const NULL: Self = Self::scalar(Tag::Null, 0);
    pub const FALSE: Self = Self::scalar(Tag::False, 0);
    pub const TRUE: Self = Self::scalar(Tag::True, 0);

    #[inline(always)]
    const fn scalar(tag: Tag, bits: u64) -> Self {
        Self { tag, payload: ptr::without_provenance_mut(bits as usize) }
    }

    #[inline(always)]
    pub const fn tag(&self) -> Tag {
        self.tag
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        // SAFETY: Each arm names the handle type of its tag.
        unsafe {
            match self.tag {
                Tag::Undef | Tag::Null => View::Null,
                Tag::False => View::Bool(false),
                Tag::True => View::Bool(true),
                Tag::Int => View::Int(self.int()),
                Tag::Float => View::Float(self.float()),
                Tag::Str => View::Str(self.handle()),
                Tag::Array => View::Array(self.handle()),
                Tag::Object => View::Object(self.handle()),
                Tag::Resource => View::Resource(self.handle()),
                Tag::Ref => View::Ref(self.handle()),
            }
        }
    }

    /// # Safety
    /// `T` is the handle type of this value's tag.
    #[inline(always)]
    unsafe fn handle<T>(&self) -> &T {
        // SAFETY: Every handle is a transparent pointer.
        unsafe { &*(&raw const self.payload).cast() }
    }

    #[inline(always)]
    pub fn is_undef(&self) -> bool {
        self.tag == Tag::Undef
    }

    /// An undefined property that has never held a value.
    #[inline(always)]
    pub(crate) fn is_pristine(&self) -> bool {
        self.tag == Tag::Undef && self.payload.is_null()
    }

    /// Neither undefined nor a reference, which one comparison tells.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        (Tag::Null as u32..Tag::Ref as u32).contains(&(self.tag as u32))
    }

    /// Whether it is `null` or undefined.
    #[inline(always)]
    pub fn is_null(&self) -> bool {
        self.tag <= Tag::Null
    }

    #[inline(always)]
    pub fn is_counted(&self) -> bool {
        self.tag >= Tag::Str
    }

    /// The integer, where the value is known to be one.
    #[inline(always)]
    pub fn int(&self) -> i64 {
        self.payload.addr() as i64
    }

    /// The float, where the value is known to be one.
    #[inline(always)]
    pub fn float(&self) -> f64 {
        f64::from_bits(self.payload.addr() as u64)
    }

    /// The boolean, where the value is known to be one.
    #[inline(always)]
    pub fn bool(&self) -> bool {
        self.tag == Tag::True
    }

    /// The number, where the value is known to be one.
    #[inline(always)]
    pub fn num(&self) -> Num {
        if self.tag == Tag::Int { self.int().into() } else { self.float().into() }
    }

    #[inline(always)]
    pub fn as_int(&self) -> Option<i64> {
        (self.tag == Tag::Int).then(|| self.int())
    }

    #[inline(always)]
    pub fn as_float(&self) -> Option<f64> {
        (self.tag == Tag::Float).then(|| self.float())
    }

    #[inline(always)]
    pub fn as_num(&self) -> Option<Num> {
        match self.tag {
            Tag::Int => Some(self.int().into()),
            Tag::Float => Some(self.float().into()),
            _ => None,
        }
    }

    /// The value, unless it is `null`.
    #[inline(always)]
    pub fn present(self) -> Option<Self> {
        if self.is_null() { None } else { Some(self) }
    }

    /// Takes the value and leaves it undefined.
    #[inline(always)]
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::UNDEF)
    }

    /// A copy of the value, or of what it refers to. An undefined value gives `null`.
    #[inline(always)]
    pub fn get(&self) -> Self {
        if self.is_plain() { self.clone() } else { self.as_reference().map_or(Self::NULL, Ref::get) }
    }

    /// The value, or a copy of what it refers to.
    #[inline(always)]
    pub fn dereferenced(self) -> Self {
        match self.as_reference() {
            Some(reference) => reference.get(),
            None => self,
        }
    }

    /// A copy for another array: a reference stays one only while something else holds it too.
    #[inline]
    pub fn copy_element(&self) -> Self {
        if !self.is_counted() {
            return self.clone();
        }
        match self.as_reference() {
            Some(reference) if !reference.is_shared() => reference.get(),
            _ => self.clone(),
        }
    }

    /// Whether both are the same scalar bits or the same allocation.
    #[inline(always)]
    pub fn is_same(&self, other: &Self) -> bool {
        self.tag == other.tag && self.payload == other.payload
    }

    /// How many holders a counted value has. Immortal and uncounted values have 0.
    pub fn holders(&self) -> u32 {
        // SAFETY: A counted value points at its count.
        if self.is_counted() { unsafe { *self.payload } } else { 0 }
    }

    /// The address of a counted value's allocation, which identifies it while it is held.
    pub fn address(&self) -> usize {
        self.payload.addr()
    }
}

macro_rules! handles {
    ($($handle:ident: $borrow:ident, $into:ident;)*) => {$(
        impl Value {
            #[inline(always)]
            pub fn $borrow(&self) -> Option<&$handle> {
                // SAFETY: The tag is tested.
                (self.tag == Tag::$handle).then(|| unsafe { self.handle() })
            }

            #[inline(always)]
            pub fn $into(self) -> Option<$handle> {
                // SAFETY: The tag is tested, and the count passes to the handle.
                (self.tag == Tag::$handle).then(|| unsafe { transmute::<*mut u32, $handle>(ManuallyDrop::new(self).payload) })
            }
        }

        impl From<$handle> for Value {
            #[inline(always)]
            fn from(handle: $handle) -> Self {
                // SAFETY: Every handle is a transparent pointer, and its count passes to the value.
                Self { tag: Tag::$handle, payload: unsafe { transmute::<$handle, *mut u32>(handle) } }
            }
        }

        impl From<&$handle> for Value {
            #[inline(always)]
            fn from(handle: &$handle) -> Self {
                handle.clone().into()
            }
        }

        impl<'a> From<&'a $handle> for Arg<'a> {
            #[inline(always)]
            fn from(handle: &'a $handle) -> Self {
                // SAFETY: Every handle is a transparent pointer, and the borrow keeps it alive.
                Self::new(Tag::$handle, unsafe { *ptr::from_ref(handle).cast() })
            }
        }
    )*};
}

handles! {
    Str: as_str, into_str;
    Array: as_array, into_array;
    Object: as_object, into_object;
    Resource: as_resource, into_resource;
    Ref: as_reference, into_reference;
}

impl Value {
    #[inline(always)]
    pub fn as_array_mut(&mut self) -> Option<&mut Array> {
        // SAFETY: The tag is tested, and any array keeps it true.
        (self.tag == Tag::Array).then(|| unsafe { &mut *(&raw mut self.payload).cast() })
    }

    #[inline(always)]
    pub fn as_str_mut(&mut self) -> Option<&mut Str> {
        // SAFETY: The tag is tested, and any string keeps it true.
        (self.tag == Tag::Str).then(|| unsafe { &mut *(&raw mut self.payload).cast() })
    }
}

/// Adds a holder to the allocation that starts with `count`.
///
/// # Safety
/// The allocation is alive.
#[inline(always)]
unsafe fn retain(count: *mut u32) {
    // SAFETY: Only a mortal allocation is written to, and that belongs to this thread.
    unsafe {
        if *count != 0 {
            *count += 1;
        }
    }
}

/// Removes a holder, and returns whether it was the last. The count then stays at 1.
///
/// # Safety
/// The caller was a holder.
#[inline(always)]
unsafe fn let_go(count: *mut u32) -> bool {
    // SAFETY: Only a mortal allocation is written to, and that belongs to this thread.
    unsafe {
        let holders = *count;
        if holders > 1 {
            *count = holders - 1;
        }
        holders == 1
    }
}

impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Self {
        if self.is_counted() {
            // SAFETY: `self` holds the allocation.
            unsafe { retain(self.payload) };
        }
        Self { tag: self.tag, payload: self.payload }
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `self` is a holder, and frees only as the last one.
        unsafe {
            if cfg!(panic = "unwind") {
                // Only the command can raise LLVM's limit for inlining into code that it takes for cold, and it never
                // unwinds. This form has one test less, which brings it under the default limit.
                if self.is_counted() {
                    match *self.payload {
                        holders @ 2.. => *self.payload = holders - 1,
                        _ => free_if_mortal(self.tag, NonNull::new_unchecked(self.payload)),
                    }
                }
            } else if self.is_counted() && let_go(self.payload) {
                free(self.tag, NonNull::new_unchecked(self.payload));
            }
        }
    }
}

/// # Safety
/// The caller is a holder of this allocation, whose kind is `tag`.
#[inline(never)]
unsafe fn free_if_mortal(tag: Tag, payload: NonNull<u32>) {
    // SAFETY: The caller gives up its hold.
    unsafe {
        if let_go(payload.as_ptr()) {
            free(tag, payload);
        }
    }
}

/// # Safety
/// The caller is the last holder of this allocation, whose kind is `tag`.
#[inline(never)]
unsafe fn free(tag: Tag, payload: NonNull<u32>) {
    // SAFETY: Each arm frees the kind that the tag names.
    unsafe {
        match tag {
            Tag::Object => object::free(payload.cast()),
            Tag::Str => string::free(payload.cast()),
            Tag::Array => array::free(payload.cast()),
            Tag::Ref => reference::free(payload.cast()),
            _ => resource::free(payload.cast()),
        }
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::NULL
    }
}

macro_rules! scalars {
    ($($ty:ty => |$scalar:ident| $value:expr;)*) => {$(
        impl From<$ty> for Value {
            #[inline(always)]
            fn from($scalar: $ty) -> Self {
                $value
            }
        }

        impl From<$ty> for Arg<'_> {
            #[inline(always)]
            fn from(scalar: $ty) -> Self {
                let value = ManuallyDrop::new(Value::from(scalar));
                Self::new(value.tag, value.payload)
            }
        }
    )*};
}

scalars! {
    () => |_unit| Self::NULL;
    bool => |flag| Self::scalar(if flag { Tag::True } else { Tag::False }, 0);
    i64 => |int| Self::scalar(Tag::Int, int as u64);
    f64 => |float| Self::scalar(Tag::Float, float.to_bits());
    Num => |number| match number.as_int() {
        Some(int) => int.into(),
        None => number.to_float().into(),
    };
    Literal => |literal| Self { tag: Tag::Str, payload: literal.as_ptr().cast() };
}

impl From<usize> for Value {
    #[inline(always)]
    fn from(count: usize) -> Self {
        (count as i64).into()
    }
}

impl From<&[u8]> for Value {
    fn from(bytes: &[u8]) -> Self {
        Str::new(bytes).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Str::from(text).into()
    }
}

impl From<StrBuf> for Value {
    #[inline]
    fn from(buffer: StrBuf) -> Self {
        buffer.finish().into()
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline(always)]
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::NULL, Into::into)
    }
}

/// A borrowed value that is still two words in registers, so that passing it never forces a variable into memory.
#[derive(Clone, Copy)]
pub struct Arg<'a> {
    #[expect(dead_code, reason = "it is read as a `Value`")]
    tag: Tag,
    payload: *mut u32,
    lender: PhantomData<&'a Value>,
}

const _: () = assert!(std::mem::offset_of!(Arg, payload) == std::mem::offset_of!(Value, payload));
const _: () = assert!(size_of::<Arg>() == size_of::<Value>());

impl<'a> Arg<'a> {
    pub const NULL: Self = Self::new(Tag::Null, ptr::null_mut());
    pub const UNDEF: Self = Self::new(Tag::Undef, ptr::null_mut());

    #[inline(always)]
    const fn new(tag: Tag, payload: *mut u32) -> Self {
        Self { tag, payload, lender: PhantomData }
    }

    #[inline(always)]
    pub fn as_values(args: &[Self]) -> &[Value] {
        // SAFETY: The layouts are equal, and a shared slice never drops its elements.
        unsafe { &*(ptr::from_ref(args) as *const [Value]) }
    }

    /// # Safety
    /// Something keeps the value alive for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn unbound(value: &Value) -> Self {
        Self::new(value.tag, value.payload)
    }
}

impl Deref for Arg<'_> {
    type Target = Value;

    #[inline(always)]
    fn deref(&self) -> &Value {
        // SAFETY: The layouts are equal, and the lender keeps the value alive.
        unsafe { &*ptr::from_ref(self).cast() }
    }
}

impl<'a> From<&'a Value> for Arg<'a> {
    #[inline(always)]
    fn from(value: &'a Value) -> Self {
        Self::new(value.tag, value.payload)
    }
}

impl From<Arg<'_>> for Value {
    #[inline(always)]
    fn from(arg: Arg<'_>) -> Self {
        Value::clone(&arg)
    }
}

impl From<&Value> for Value {
    #[inline(always)]
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

/// Lends anything that is a PHP value.
#[inline(always)]
pub fn arg<'a>(value: impl Into<Arg<'a>>) -> Arg<'a> {
    value.into()
}

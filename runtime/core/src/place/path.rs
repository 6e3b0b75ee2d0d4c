//! The steps of a place, and the inline walks along them.

use std::hint::cold_path;
use std::mem::ManuallyDrop;
use std::ptr;

use crate::{Arg, Array, Class, Family, Flags, Key, Literal, Num, Object, Str, Tag, TypeMask, Value};

/// One step, as the general path and the interpreter take it.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Index(Arg<'a>),
    Append,
    Property(Arg<'a>),
}

/// The step `[]`.
#[derive(Clone, Copy)]
pub struct Append;

/// The step `->name`, where nothing is known of the class.
#[derive(Clone, Copy)]
pub struct Named<'a>(pub Arg<'a>);

#[inline(always)]
pub fn named<'a>(name: impl Into<Arg<'a>>) -> Named<'a> {
    Named(name.into())
}

/// The step `->name`, where the compiler expects one family of classes and has checked the visibility.
#[derive(Clone, Copy)]
pub struct Field {
    name: Literal,
    family: Family,
    slot: usize,
    /// What may be assigned with no further check.
    accepts: TypeMask,
    /// Whether a value that is there may be changed.
    is_mutable: bool,
}

impl Field {
    /// A property that this code may only read.
    pub const fn new(name: Literal, family: Family, slot: usize) -> Self {
        let mut index = 0;
        while index < family.0.len() {
            assert!(slot < family.0[index].slots.len(), "every class of the family has the slot");
            index += 1;
        }
        Self { name, family, slot, accepts: TypeMask::empty(), is_mutable: false }
    }

    /// A property that this code may write, and that takes these types as they are.
    pub const fn writable(self, accepts: TypeMask) -> Self {
        Self { is_mutable: true, ..self.initialisable(accepts) }
    }

    /// A readonly property that this code may initialise.
    pub const fn initialisable(self, accepts: TypeMask) -> Self {
        // The mark keeps the mask from being empty, which says that nothing may be assigned.
        Self { accepts: accepts.union(TypeMask::UNDECLARED), ..self }
    }

    /// For an assignment whose object is known to have the property's class.
    #[inline(always)]
    pub const fn checked(self) -> Self {
        Self {
            accepts: if self.accepts.is_empty() { self.accepts } else { self.accepts.union(TypeMask::OBJECT) },
            ..self
        }
    }

    #[inline(always)]
    fn cell(self, container: &Value) -> Option<*mut Value> {
        let object = container.as_object().filter(|object| self.family.shapes(object.class()))?;
        Some(object.first_slot().wrapping_add(self.slot).cast())
    }
}

pub enum Found<'a> {
    /// Never a reference, and never undefined.
    Value(Arg<'a>),
    /// An array lacks the key, or the container is `null`.
    Missing,
    Unknown,
}

/// What a writing walk must be able to do where it ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Overwrite it with a value of this type and class.
    Assign(Tag, Option<Class>),
    /// Change what is there without changing its type.
    Update,
    /// Make it a reference. The walk then stops at a reference instead of going through it.
    Reference,
}

impl Goal {
    #[inline(always)]
    pub(super) fn assigning(value: &Value) -> Self {
        Self::Assign(value.tag(), value.as_object().map(Object::class))
    }
}

/// Whether the property in a slot of `owner` names a class that `given` is.
#[inline(never)]
pub(super) fn has_class_for(owner: Class, slot: usize, given: Option<Class>) -> bool {
    let property = owner.slots[slot];
    given.is_some_and(|given| property.decl.ty.admits(given, property.class().into()))
}

/// Zero or more steps. A number or a string is an index, and a tuple is a sequence.
pub trait Path: Copy {
    #[doc(hidden)]
    fn steps(&self) -> impl AsRef<[Step<'_>]>;

    #[doc(hidden)]
    #[inline(always)]
    fn is_empty(&self) -> bool {
        false
    }

    /// # Safety
    /// The result is used only until PHP code runs or the heap is written to.
    #[doc(hidden)]
    unsafe fn find<'v>(self, root: Arg<'v>) -> Found<'v>;

    /// All but the last step, if there is one.
    #[doc(hidden)]
    #[inline(always)]
    fn container(self) -> Option<impl Path> {
        Some(())
    }

    /// What [`Path::find`] would, if that takes no call.
    ///
    /// # Safety
    /// As for [`Path::find`].
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn peek<'v>(self, _root: Arg<'v>) -> Option<Arg<'v>> {
        None
    }

    /// Like [`Path::peek`], but what it gives may be undefined or a reference.
    ///
    /// # Safety
    /// As for [`Path::peek`].
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn glimpse<'v>(self, root: Arg<'v>) -> Option<Arg<'v>> {
        // SAFETY: The caller's promise is the same.
        unsafe { self.peek(root) }
    }

    /// Separates the arrays along the way, and may add the last element.
    ///
    /// # Safety
    /// `root` is valid to write through, and the result is used only until PHP code runs.
    #[doc(hidden)]
    unsafe fn reach(self, root: *mut Value, goal: Goal) -> Option<*mut Value>;
}

/// # Safety
/// As for [`Path::find`].
#[inline(always)]
pub(super) unsafe fn plain<'v>(value: &Value) -> Arg<'v> {
    // SAFETY: The caller lets no PHP code run.
    unsafe {
        match value.as_reference() {
            Some(reference) => Arg::unbound(&*reference.slot().as_ptr()),
            None => Arg::unbound(value),
        }
    }
}

/// Goes through a reference in `cell`, if the goal allows that.
///
/// # Safety
/// As for [`Path::reach`].
#[inline(always)]
pub(super) unsafe fn settle(cell: *mut Value, goal: Goal) -> Option<*mut Value> {
    // SAFETY: The caller lets no PHP code run.
    match (unsafe { &*cell }.as_reference(), goal) {
        (None, _) | (_, Goal::Reference) => Some(cell),
        (Some(reference), Goal::Assign(tag, _))
            if reference.is_typed() && (tag != reference.slot().tag() || tag == Tag::Object) =>
        {
            None
        }
        (Some(reference), _) => Some(reference.slot().as_ptr()),
    }
}

/// # Safety
/// As for [`Path::find`].
#[inline(always)]
unsafe fn find_key<'v>(container: Arg<'v>, key: Option<Key<'_>>) -> Found<'v> {
    #[inline(always)]
    fn element<'v>(array: &Array, key: Key<'_>) -> Found<'v> {
        // SAFETY: The caller lets no PHP code run.
        array.get(key).map_or(Found::Missing, |value| Found::Value(unsafe { plain(value) }))
    }
    #[inline(never)]
    fn unpacked(container: Arg<'_>, index: i64) -> Found<'_> {
        container.as_array().map_or(Found::Unknown, |array| element(array, Key::Int(index)))
    }
    match (container.as_array(), key) {
        (Some(array), Some(Key::Int(index))) => match array.packed().get(index as usize) {
            // SAFETY: The caller lets no PHP code run.
            Some(value) if value.is_plain() => Found::Value(unsafe { Arg::unbound(value) }),
            _ => {
                cold_path();
                unpacked(container, index)
            }
        },
        (Some(array), Some(key)) => element(array, key),
        (None, Some(Key::Int(index))) => {
            cold_path();
            match container.as_str().and_then(|string| string.get(index as usize)) {
                // SAFETY: One-byte strings are immortal.
                Some(&byte) => Found::Value(unsafe { Arg::unbound(&ManuallyDrop::new(Str::byte(byte).into())) }),
                None => Found::Unknown,
            }
        }
        _ if container.is_null() => Found::Missing,
        _ => Found::Unknown,
    }
}

/// # Safety
/// As for [`Path::reach`].
#[inline(always)]
unsafe fn reach_key(root: *mut Value, key: Option<Key<'_>>, goal: Goal) -> Option<*mut Value> {
    /// The handle goes in and out by value, so that a local root's address never reaches a call.
    #[inline(always)]
    fn element(mut array: ManuallyDrop<Array>, key: Key<'_>, adds: bool) -> (ManuallyDrop<Array>, *mut Value) {
        let element =
            if adds { Some(array.entry(key)) } else { array.get_mut(key) }.map_or(ptr::null_mut(), ptr::from_mut);
        (array, element)
    }
    #[inline(never)]
    fn unpacked(array: ManuallyDrop<Array>, index: i64, adds: bool) -> (ManuallyDrop<Array>, *mut Value) {
        element(array, Key::Int(index), adds)
    }
    // SAFETY: The caller lets no PHP code run. The handle that is read out is written back.
    unsafe {
        let (array, adds) = ((*root).as_array_mut()?, goal != Goal::Update);
        let (moved, cell) = match key? {
            Key::Int(index) => match array.unique_packed_mut(index as usize) {
                Some(value) if value.is_plain() => return Some(value),
                _ => {
                    cold_path();
                    unpacked(ManuallyDrop::new(ptr::read(array)), index, adds)
                }
            },
            key => element(ManuallyDrop::new(ptr::read(array)), key, adds),
        };
        ptr::write(array, ManuallyDrop::into_inner(moved));
        settle(cell.as_mut()?, goal)
    }
}

macro_rules! indexes {
    ($($ty:ty => |$index:ident| $key:expr;)*) => {$(
        impl Path for $ty {
            #[inline(always)]
            fn steps(&self) -> impl AsRef<[Step<'_>]> {
                [Step::Index((*self).into())]
            }

            #[inline(always)]
            unsafe fn find<'v>(self, root: Arg<'v>) -> Found<'v> {
                let $index = self;
                // SAFETY: The caller's promise is the same.
                unsafe { find_key(root, $key) }
            }

            #[inline(always)]
            unsafe fn peek<'v>(self, root: Arg<'v>) -> Option<Arg<'v>> {
                let value = root.as_array()?.peek(&crate::arg(self)).filter(|value| value.is_plain())?;
                // SAFETY: The caller lets no PHP code run.
                Some(unsafe { Arg::unbound(value) })
            }

            #[inline(always)]
            unsafe fn glimpse<'v>(self, root: Arg<'v>) -> Option<Arg<'v>> {
                let ($index, array) = (self, root.as_array()?);
                let key: Option<Key<'_>> = $key;
                // SAFETY: The caller lets no PHP code run.
                array.get(key?).map(|value| unsafe { Arg::unbound(value) })
            }

            #[inline(always)]
            unsafe fn reach(self, root: *mut Value, goal: Goal) -> Option<*mut Value> {
                let $index = self;
                // SAFETY: The caller's promise is the same.
                unsafe { reach_key(root, $key, goal) }
            }
        }
    )*};
}

indexes! {
    i64 => |index| Some(Key::Int(index));
    Num => |index| index.as_int().map(Key::Int);
    Literal => |name| Some(Key::from(&name));
    &Value => |key| Key::plain(key);
    Arg<'_> => |key| Key::plain(&key);
}

impl Path for Append {
    #[inline(always)]
    fn steps(&self) -> impl AsRef<[Step<'_>]> {
        [Step::Append]
    }

    #[inline(always)]
    unsafe fn find<'v>(self, _root: Arg<'v>) -> Found<'v> {
        Found::Unknown
    }

    #[inline(always)]
    unsafe fn reach(self, root: *mut Value, goal: Goal) -> Option<*mut Value> {
        // Only a last step may add an element, since the general path would add it again.
        if goal == Goal::Update {
            return None;
        }
        // SAFETY: The caller lets no PHP code run.
        unsafe { &mut *root }.as_array_mut()?.append().map(ptr::from_mut)
    }
}

impl Path for Field {
    #[inline(always)]
    fn steps(&self) -> impl AsRef<[Step<'_>]> {
        [Step::Property(self.name.into())]
    }

    #[inline(always)]
    unsafe fn find<'v>(self, root: Arg<'v>) -> Found<'v> {
        // SAFETY: The family has this slot, and the caller lets no PHP code run.
        unsafe {
            match self.cell(&root).map(|cell| &*cell) {
                Some(value) if value.is_plain() => Found::Value(Arg::unbound(value)),
                _ => Found::Unknown,
            }
        }
    }

    #[inline(always)]
    unsafe fn peek<'v>(self, root: Arg<'v>) -> Option<Arg<'v>> {
        // SAFETY: The caller's promise is the same.
        unsafe { self.glimpse(root) }.filter(|value| value.is_plain())
    }

    #[inline(always)]
    unsafe fn glimpse<'v>(self, root: Arg<'v>) -> Option<Arg<'v>> {
        // SAFETY: The family has this slot, and the caller lets no PHP code run.
        self.cell(&root).map(|cell| unsafe { Arg::unbound(&*cell) })
    }

    #[inline(always)]
    unsafe fn reach(self, root: *mut Value, goal: Goal) -> Option<*mut Value> {
        // SAFETY: The family has this slot, and the caller lets no PHP code run.
        unsafe {
            let cell = self.cell(&*root)?;
            let is_changeable = self.is_mutable && (*cell).is_plain();
            match goal {
                Goal::Assign(tag, class) => {
                    let is_named = || {
                        let owner = (*root).as_object().filter(|_| !self.accepts.is_empty()).map(Object::class);
                        owner.is_some_and(|owner| has_class_for(owner, self.slot, class))
                    };
                    ((is_changeable || (*cell).is_pristine()) && (self.accepts.has(tag) || is_named())).then_some(cell)
                }
                // An object in a readonly property can still be changed, and no update applies to the object itself.
                Goal::Update => (is_changeable || (*cell).tag() == Tag::Object).then_some(cell),
                Goal::Reference => {
                    (self.is_mutable && !(*cell).is_undef() && self.accepts.contains(TypeMask::MIXED)).then_some(cell)
                }
            }
        }
    }
}

/// The storage of a property that every scope may read, and the types that it takes unchecked if all may write it.
#[inline(never)]
fn public_cell(container: Arg<'_>, name: Arg<'_>, is_write: bool) -> Option<(*mut Value, TypeMask)> {
    let (object, name): (&Object, _) = (container.as_object()?, name.as_str()?);
    let Some(property) = object.class().property_named(name) else {
        return object.extra().filter(|_| object.class().native.is_none())?.properties.with(|properties| {
            let element = match is_write {
                true => ptr::from_mut(properties.as_array_mut()?.get_mut(Key::Str(name))?),
                false => ptr::from_ref(properties.as_array()?.get(Key::Str(name))?).cast_mut(),
            };
            Some((element, TypeMask::MIXED))
        });
    };
    let is_restricted = is_write && property.flags.intersects(Flags::READONLY | Flags::SET_VISIBILITY);
    let is_plain =
        property.flags.contains(Flags::PUBLIC) && !property.hides_private && !property.is_hooked() && !is_restricted;
    let slot = &object.slots()[property.slot.filter(|_| is_plain)?];
    (!slot.is_undef()).then(|| (slot.as_ptr(), property.decl.ty.mask))
}

impl Path for Named<'_> {
    #[inline(always)]
    fn steps(&self) -> impl AsRef<[Step<'_>]> {
        [Step::Property(self.0)]
    }

    #[inline(always)]
    unsafe fn find<'v>(self, root: Arg<'v>) -> Found<'v> {
        // SAFETY: The caller lets no PHP code run.
        unsafe {
            public_cell(plain(&root), self.0, false).map_or(Found::Unknown, |(cell, _)| Found::Value(plain(&*cell)))
        }
    }

    #[inline(always)]
    unsafe fn reach(self, root: *mut Value, goal: Goal) -> Option<*mut Value> {
        // SAFETY: The caller lets no PHP code run.
        unsafe {
            match (public_cell(plain(&*root), self.0, true)?, goal) {
                ((_, accepts), Goal::Assign(tag, _)) if !accepts.has(tag) => None,
                ((_, accepts), Goal::Reference) if !accepts.contains(TypeMask::MIXED) => None,
                ((cell, _), _) => settle(cell, goal),
            }
        }
    }
}

impl Path for () {
    #[inline(always)]
    fn steps(&self) -> impl AsRef<[Step<'_>]> {
        []
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        true
    }

    #[inline(always)]
    unsafe fn find<'v>(self, root: Arg<'v>) -> Found<'v> {
        // SAFETY: The caller lets no PHP code run.
        let value = unsafe { plain(&root) };
        Found::Value(if value.is_undef() { Arg::NULL } else { value })
    }

    #[inline(always)]
    unsafe fn glimpse<'v>(self, root: Arg<'v>) -> Option<Arg<'v>> {
        Some(root)
    }

    #[inline(always)]
    unsafe fn reach(self, root: *mut Value, goal: Goal) -> Option<*mut Value> {
        // SAFETY: The caller's promise is the same.
        unsafe { settle(root, goal) }
    }
}

macro_rules! sequences {
    ($(($($step:ident)+; $last:ident))*) => {$(
        #[expect(non_snake_case, reason = "each binding is named after its type")]
        impl<$($step: Path,)+ $last: Path> Path for ($($step,)+ $last) {
            #[inline(always)]
            fn steps(&self) -> impl AsRef<[Step<'_>]> {
                let ($($step,)+ $last) = self;
                [$($step.steps().as_ref()[0],)+ $last.steps().as_ref()[0]]
            }

            #[inline(always)]
            unsafe fn find<'v>(self, mut root: Arg<'v>) -> Found<'v> {
                let ($($step,)+ $last) = self;
                // SAFETY: The caller's promise is the same.
                unsafe {
                    $(match $step.find(root) {
                        Found::Value(next) => root = next,
                        other => return other,
                    })+
                    $last.find(root)
                }
            }

            #[inline(always)]
            #[allow(unused_parens, reason = "one step is no tuple")]
            fn container(self) -> Option<impl Path> {
                let ($($step,)+ _) = self;
                Some(($($step),+))
            }

            #[inline(always)]
            unsafe fn peek<'v>(self, mut root: Arg<'v>) -> Option<Arg<'v>> {
                let ($($step,)+ $last) = self;
                // SAFETY: The caller's promise is the same.
                unsafe {
                    $(root = $step.peek(root)?;)+
                    $last.peek(root)
                }
            }

            #[inline(always)]
            unsafe fn glimpse<'v>(self, mut root: Arg<'v>) -> Option<Arg<'v>> {
                let ($($step,)+ $last) = self;
                // SAFETY: The caller's promise is the same.
                unsafe {
                    $(root = $step.glimpse(root)?;)+
                    $last.glimpse(root)
                }
            }

            #[inline(always)]
            unsafe fn reach(self, mut root: *mut Value, goal: Goal) -> Option<*mut Value> {
                let ($($step,)+ $last) = self;
                // SAFETY: The caller's promise is the same.
                unsafe {
                    $(root = $step.reach(root, Goal::Update)?;)+
                    $last.reach(root, goal)
                }
            }
        }
    )*};
}

sequences!((A; B) (A B; C) (A B C; D));

/// A path of any length, whose steps are known only at run time.
impl Path for &[Step<'_>] {
    #[inline(always)]
    fn steps(&self) -> impl AsRef<[Step<'_>]> {
        *self
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        <[_]>::is_empty(self)
    }

    #[inline(always)]
    fn container(self) -> Option<impl Path> {
        self.split_last().map(|(_, container)| container)
    }

    #[inline]
    unsafe fn find<'v>(self, root: Arg<'v>) -> Found<'v> {
        // SAFETY: The caller's promise is the same.
        unsafe {
            self.iter().fold(().find(root), |found, step| match (found, *step) {
                (Found::Value(container), Step::Index(key)) => key.find(container),
                (Found::Value(container), Step::Property(name)) => Named(name).find(container),
                (Found::Value(_), Step::Append) => Found::Unknown,
                (other, _) => other,
            })
        }
    }

    #[inline]
    unsafe fn reach(self, mut root: *mut Value, goal: Goal) -> Option<*mut Value> {
        // SAFETY: The caller's promise is the same.
        unsafe {
            for (index, step) in self.iter().enumerate() {
                let goal = if index + 1 == self.len() { goal } else { Goal::Update };
                root = match *step {
                    Step::Index(key) => key.reach(root, goal),
                    Step::Append => Append.reach(root, goal),
                    Step::Property(name) => Named(name).reach(root, goal),
                }?;
            }
            settle(root, goal)
        }
    }
}

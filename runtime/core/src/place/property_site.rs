//! `->name` where nothing is known of the class. Each class recalls where the property is.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::path::{Found, Goal, Named, Path, Step, has_class_for, plain, settle};
use crate::class::Asker;
use crate::{Arg, Class, ClassSite, Flags, Literal, Lookup, Object, TypeMask, Value};

/// As a step, a site has the scope that it was made with. One that is given others has no such use.
pub struct PropertySite {
    pub(crate) name: Literal,
    scope: Option<&'static ClassSite>,
    /// The last class with its [`Whereabouts`], which spares a read the wait for the class's table. Classes belong to
    /// one thread, so one word keeps threads apart.
    last: AtomicU64,
    /// The last class and scope, at a site whose scope may vary.
    last_pair: AtomicU64,
}

/// Where one site finds its property in one class.
#[derive(Clone, Copy)]
pub(crate) struct Whereabouts {
    /// Out of range if it is not a plain declared property.
    slot: u32,
    /// What may be assigned with no further check.
    accepts: TypeMask,
    /// Whether a value that is there may be changed.
    is_mutable: bool,
}

impl Whereabouts {
    /// The bits of a packed one that are not the class's.
    const BITS: u32 = 20;

    /// One byte for the slot, the ten tags, and whether it is settable and mutable.
    fn pack(self, class: Class) -> Option<u64> {
        let flags =
            self.accepts.bits() & 0x3ff | u32::from(!self.accepts.is_empty()) << 10 | u32::from(self.is_mutable) << 11;
        Some(
            address(class).checked_mul(1 << (Self::BITS - 3))?
                | u64::from(flags) << 8
                | u64::from(u8::try_from(self.slot).ok()?),
        )
    }

    #[inline(always)]
    fn unpack(word: u64, class: Class) -> Option<Self> {
        let flags = word as u32 >> 8;
        let accepts = TypeMask::from_bits_retain(flags & 0x3ff | ((flags >> 10 & 1) * TypeMask::UNDECLARED.bits()));
        let whereabouts = Self { slot: (word as u8).into(), accepts, is_mutable: flags >> 11 & 1 == 1 };
        (word >> Self::BITS == address(class) >> 3).then_some(whereabouts)
    }
}

#[inline(always)]
fn address(class: Class) -> u64 {
    std::ptr::from_ref::<crate::ClassData>(&class).addr() as u64
}

impl PropertySite {
    #[inline(always)]
    fn fixed(&'static self) -> Sited {
        Sited { site: self, scope: None, varies: false }
    }

    pub const fn new(name: Literal, scope: Option<&'static ClassSite>) -> Self {
        Self { name, scope, last: AtomicU64::new(0), last_pair: AtomicU64::new(0) }
    }

    /// The step for code whose scope may vary, such as a closure's.
    #[inline(always)]
    pub fn step(&'static self, scope: Option<Class>) -> Sited {
        Sited { site: self, scope, varies: true }
    }
}

/// What [`PropertySite::step`] gives.
#[derive(Clone, Copy)]
pub struct Sited {
    site: &'static PropertySite,
    scope: Option<Class>,
    varies: bool,
}

impl Sited {
    #[inline(always)]
    fn whereabouts(self, object: &Object) -> Whereabouts {
        self.last(object.class()).unwrap_or_else(|| Self::search(self.site, self.scope, object.class()))
    }

    #[inline(always)]
    fn last(self, class: Class) -> Option<Whereabouts> {
        let is_same_scope = !self.varies || self.site.last_pair.load(Relaxed) == Self::pair(class, self.scope);
        Whereabouts::unpack(self.site.last.load(Relaxed), class).filter(|_| is_same_scope)
    }

    #[inline(always)]
    fn pair(class: Class, scope: Option<Class>) -> u64 {
        address(class) ^ scope.map_or(0, address).rotate_left(32)
    }

    #[inline(never)]
    fn search(site: &'static PropertySite, given: Option<Class>, class: Class) -> Whereabouts {
        let elsewhere = Whereabouts { slot: u32::MAX, accepts: TypeMask::empty(), is_mutable: false };
        let learn = || {
            let scope = given.or_else(|| site.scope?.loaded());
            let Lookup::Declared(property) = class.lookup_property(&site.name, scope) else { return Some(elsewhere) };
            let is_settable = property.is_settable_from(scope);
            Some(property.slot.filter(|_| !property.is_hooked()).map_or(elsewhere, |slot| Whereabouts {
                slot: slot as u32,
                accepts: if is_settable { property.decl.ty.mask | TypeMask::UNDECLARED } else { TypeMask::empty() },
                is_mutable: is_settable && !property.flags.contains(Flags::READONLY),
            }))
        };
        let whereabouts = class.known_properties.search(Asker::new(site, given), learn).unwrap_or(elsewhere);
        site.last_pair.store(Self::pair(class, given), Relaxed);
        site.last.store(whereabouts.pack(class).unwrap_or(0), Relaxed);
        whereabouts
    }
}

impl Path for Sited {
    #[inline(always)]
    unsafe fn peek<'v>(self, root: Arg<'v>) -> Option<Arg<'v>> {
        let object = root.as_object()?;
        // SAFETY: The slot is this class's, and the caller lets no PHP code run.
        unsafe {
            let value = &*object.first_slot().add(self.last(object.class())?.slot as usize).cast::<Value>();
            value.is_plain().then(|| Arg::unbound(value))
        }
    }

    #[inline(always)]
    unsafe fn glimpse<'v>(self, root: Arg<'v>) -> Option<Arg<'v>> {
        let object = root.as_object()?;
        let slot = object.slots().get(self.whereabouts(object).slot as usize)?;
        // SAFETY: The caller lets no PHP code run.
        Some(unsafe { Arg::unbound(&*slot.as_ptr()) })
    }

    #[inline(always)]
    fn steps(&self) -> impl AsRef<[Step<'_>]> {
        [Step::Property(self.site.name.into())]
    }

    #[inline(always)]
    unsafe fn find<'v>(self, root: Arg<'v>) -> Found<'v> {
        let Some(object) = root.as_object() else {
            return if root.is_null() { Found::Missing } else { Found::Unknown };
        };
        // SAFETY: The slot is this class's, and the caller lets no PHP code run.
        unsafe {
            match self.whereabouts(object).slot {
                u32::MAX => Named(self.site.name.into()).find(root),
                slot => match &*object.first_slot().add(slot as usize).cast::<Value>() {
                    value if value.is_plain() => Found::Value(Arg::unbound(value)),
                    value if value.is_undef() => Found::Unknown,
                    value => Found::Value(plain(value)),
                },
            }
        }
    }

    #[inline(always)]
    unsafe fn reach(self, root: *mut Value, goal: Goal) -> Option<*mut Value> {
        // SAFETY: The slot is this class's, and the caller lets no PHP code run.
        unsafe {
            let container = Arg::unbound(&*root);
            let object = container.as_object()?;
            let Whereabouts { slot, accepts, is_mutable } = self.whereabouts(object);
            if slot == u32::MAX {
                return Named(self.site.name.into()).reach(root, goal);
            }
            let cell = object.first_slot().add(slot as usize).cast::<Value>();
            let is_changeable = is_mutable && !(*cell).is_undef();
            let is_ready = match goal {
                Goal::Assign(tag, class) => {
                    (is_changeable || (*cell).is_pristine())
                        && (accepts.has(tag)
                            || !accepts.is_empty() && has_class_for(object.class(), slot as usize, class))
                }
                // An object in a readonly property can still be changed, and no update applies to the object itself.
                Goal::Update => is_changeable || (*cell).tag() == crate::Tag::Object,
                // A reference to a typed property must learn its type, which the general path sees to.
                Goal::Reference => is_changeable && accepts.contains(TypeMask::MIXED),
            };
            if is_ready { settle(cell, goal) } else { None }
        }
    }
}

impl Path for &'static PropertySite {
    #[inline(always)]
    unsafe fn peek<'v>(self, root: Arg<'v>) -> Option<Arg<'v>> {
        // SAFETY: The caller's promise is the same.
        unsafe { self.fixed().peek(root) }
    }

    #[inline(always)]
    unsafe fn glimpse<'v>(self, root: Arg<'v>) -> Option<Arg<'v>> {
        // SAFETY: The caller's promise is the same.
        unsafe { self.fixed().glimpse(root) }
    }

    #[inline(always)]
    fn steps(&self) -> impl AsRef<[Step<'_>]> {
        [Step::Property(self.name.into())]
    }

    #[inline(always)]
    unsafe fn find<'v>(self, root: Arg<'v>) -> Found<'v> {
        // SAFETY: The caller's promise is the same.
        unsafe { self.fixed().find(root) }
    }

    #[inline(always)]
    unsafe fn reach(self, root: *mut Value, goal: Goal) -> Option<*mut Value> {
        // SAFETY: The caller's promise is the same.
        unsafe { self.fixed().reach(root, goal) }
    }
}

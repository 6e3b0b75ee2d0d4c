//! `->name` where nothing is known of the class, with a cache of the last class that it met.

use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::path::{Found, Goal, Named, Path, Step, plain, settle};
use crate::{Arg, Class, ClassData, Flags, Literal, Lookup, Object, Value};

pub struct PropertySite {
    name: Literal,
    /// The class's address, below the slot and a bit for whether it may be written. One word keeps threads apart.
    cache: AtomicU64,
}

const SLOT_SHIFT: u32 = 48;
const IS_WRITABLE: u64 = 1 << 63;

impl PropertySite {
    pub const fn new(name: Literal) -> Self {
        Self { name, cache: AtomicU64::new(0) }
    }

    /// The step for code whose scope is always `scope`. Code whose scope may vary, such as a closure's, passes `None`.
    #[inline(always)]
    pub fn step(&self, scope: Option<Class>) -> Sited<'_> {
        Sited(self, scope)
    }
}

/// What [`PropertySite::step`] gives.
#[derive(Clone, Copy)]
pub struct Sited<'a>(&'a PropertySite, Option<Class>);

#[inline(always)]
fn address(class: Class) -> u64 {
    ptr::from_ref::<ClassData>(&class).addr() as u64
}

impl Sited<'_> {
    #[inline(always)]
    fn entry(self, object: &Object) -> Option<(usize, bool)> {
        let mut entry = self.0.cache.load(Relaxed);
        if entry & ((1 << SLOT_SHIFT) - 1) != address(object.class()) {
            entry = self.fill(object.class())?;
        }
        Some((((entry & !IS_WRITABLE) >> SLOT_SHIFT) as usize, entry & IS_WRITABLE != 0))
    }

    #[inline(never)]
    fn fill(self, class: Class) -> Option<u64> {
        let Lookup::Declared(property) = class.lookup_property(&self.0.name, self.1) else { return None };
        let is_plain = !property.is_hooked() && (self.1.is_some() || !property.hides_private);
        let slot = property.slot.filter(|&slot| is_plain && slot < 1 << 15 && address(class) >> SLOT_SHIFT == 0)?;
        let is_writable = !property.flags.contains(Flags::READONLY) && property.is_settable_from(self.1);
        let entry = address(class) | (slot as u64) << SLOT_SHIFT | if is_writable { IS_WRITABLE } else { 0 };
        self.0.cache.store(entry, Relaxed);
        Some(entry)
    }
}

impl Path for Sited<'_> {
    #[inline(always)]
    fn steps(&self) -> impl AsRef<[Step<'_>]> {
        [Step::Property(self.0.name.into())]
    }

    #[inline(always)]
    unsafe fn find<'v>(self, root: Arg<'v>) -> Found<'v> {
        // SAFETY: The caller lets no PHP code run.
        unsafe {
            match plain(&root).as_object().and_then(|object| Some(object.slots()[self.entry(object)?.0].as_ptr())) {
                Some(cell) if (*cell).is_undef() => Found::Unknown,
                Some(cell) => Found::Value(plain(&*cell)),
                None => Named(self.0.name.into()).find(root),
            }
        }
    }

    #[inline(always)]
    unsafe fn reach(self, root: *mut Value, goal: Goal) -> Option<*mut Value> {
        // SAFETY: The caller lets no PHP code run.
        unsafe {
            let container = plain(&*root);
            let object = container.as_object()?;
            let Some((slot, is_writable)) = self.entry(object) else {
                return Named(self.0.name.into()).reach(root, goal);
            };
            let cell = object.slots()[slot].as_ptr();
            let is_ready = match goal {
                Goal::Assign(tag) => {
                    object.class().slots[slot].decl.ty.mask.has(tag) && (!(*cell).is_undef() || (*cell).is_pristine())
                }
                Goal::Update => !(*cell).is_undef(),
                Goal::Reference => false,
            };
            if is_writable && is_ready { settle(cell, goal) } else { None }
        }
    }
}

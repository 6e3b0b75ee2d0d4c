//! `->name` where nothing is known of the class. Each class recalls where the property is.

use super::path::{Found, Goal, Named, Path, Step, has_class_for, plain, settle};
use crate::class::Asker;
use crate::{Arg, Class, ClassSite, Flags, Literal, Lookup, Object, TypeMask, Value};

/// As a step, a site has the scope that it was made with.
pub struct PropertySite {
    pub(crate) name: Literal,
    scope: Option<&'static ClassSite>,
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

impl PropertySite {
    pub const fn new(name: Literal, scope: Option<&'static ClassSite>) -> Self {
        Self { name, scope }
    }

    /// The step for code whose scope may vary, such as a closure's.
    #[inline(always)]
    pub fn step(&'static self, scope: Option<Class>) -> Sited {
        Sited(self, scope)
    }
}

/// What [`PropertySite::step`] gives.
#[derive(Clone, Copy)]
pub struct Sited(&'static PropertySite, Option<Class>);

impl Sited {
    #[inline(always)]
    fn whereabouts(self, object: &Object) -> Whereabouts {
        let class = object.class();
        class.known_properties.glance(Asker::new(self.0, self.1)).unwrap_or_else(|| self.search(class))
    }

    #[inline(never)]
    fn search(self, class: Class) -> Whereabouts {
        let elsewhere = Whereabouts { slot: u32::MAX, accepts: TypeMask::empty(), is_mutable: false };
        let learn = || {
            let scope = self.1.or_else(|| self.0.scope?.loaded());
            let Lookup::Declared(property) = class.lookup_property(&self.0.name, scope) else { return Some(elsewhere) };
            let is_settable = property.is_settable_from(scope);
            Some(property.slot.filter(|_| !property.is_hooked()).map_or(elsewhere, |slot| Whereabouts {
                slot: slot as u32,
                accepts: if is_settable { property.decl.ty.mask | TypeMask::UNDECLARED } else { TypeMask::empty() },
                is_mutable: is_settable && !property.flags.contains(Flags::READONLY),
            }))
        };
        class.known_properties.search(Asker::new(self.0, self.1), learn).unwrap_or(elsewhere)
    }
}

impl Path for Sited {
    #[inline(always)]
    fn steps(&self) -> impl AsRef<[Step<'_>]> {
        [Step::Property(self.0.name.into())]
    }

    #[inline(always)]
    unsafe fn find<'v>(self, root: Arg<'v>) -> Found<'v> {
        let Some(object) = root.as_object() else {
            return if root.is_null() { Found::Missing } else { Found::Unknown };
        };
        // SAFETY: The slot is this class's, and the caller lets no PHP code run.
        unsafe {
            match self.whereabouts(object).slot {
                u32::MAX => Named(self.0.name.into()).find(root),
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
            let container = plain(&*root);
            let object = container.as_object()?;
            let Whereabouts { slot, accepts, is_mutable } = self.whereabouts(object);
            if slot == u32::MAX {
                return Named(self.0.name.into()).reach(root, goal);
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
                Goal::Reference => false,
            };
            if is_ready { settle(cell, goal) } else { None }
        }
    }
}

impl Path for &'static PropertySite {
    #[inline(always)]
    fn steps(&self) -> impl AsRef<[Step<'_>]> {
        [Step::Property(self.name.into())]
    }

    #[inline(always)]
    unsafe fn find<'v>(self, root: Arg<'v>) -> Found<'v> {
        // SAFETY: The caller's promise is the same.
        unsafe { self.step(None).find(root) }
    }

    #[inline(always)]
    unsafe fn reach(self, root: *mut Value, goal: Goal) -> Option<*mut Value> {
        // SAFETY: The caller's promise is the same.
        unsafe { self.step(None).reach(root, goal) }
    }
}

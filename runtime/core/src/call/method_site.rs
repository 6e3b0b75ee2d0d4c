//! `->name(` and `::name(` in code. Each class recalls which method that is.

use super::Callee;
use super::resolve::{find_method, on_object, static_method};
use crate::class::Asker;
use crate::{
    At, Class, ClassKind, Flags, Literal, Lookup, Method, Object, Result, TypeMask, Value, at, frame, lowercase,
};

/// One site serves one scope. Code whose scope may vary, such as a closure's, passes that along.
pub struct MethodSite {
    name: Literal,
}

/// What one site calls on one class.
#[derive(Clone, Copy)]
pub(crate) struct KnownMethod {
    method: &'static Method,
    /// The slot that the method does nothing but return, and the types that it returns unchecked. Most have none.
    getter: (u32, TypeMask),
}

impl KnownMethod {
    fn new(class: Class, method: &'static Method) -> Self {
        let getter = method.decl.returned_property.and_then(|name| {
            let Lookup::Declared(property) = class.lookup_property(&name, Some(method.class())) else { return None };
            let (held, returned) = (property.decl.ty, method.decl.return_type);
            let names = |ty: crate::TypeDecl| {
                ty.classes.iter().map(|parts| parts.iter().map(|site| site.name).collect::<Vec<_>>())
            };
            let has_same_classes = !held.mask.intersects(crate::mask!(OBJECT ITERABLE))
                && property.class() == method.class()
                && names(held).eq(names(returned));
            let objects = if has_same_classes { TypeMask::OBJECT } else { TypeMask::empty() };
            Some((property.slot.filter(|_| !property.is_hooked())? as u32, returned.mask | objects))
        });
        Self { method, getter: getter.unwrap_or((u32::MAX, TypeMask::empty())) }
    }
}

impl MethodSite {
    pub const fn new(name: Literal) -> Self {
        Self { name }
    }

    #[inline(always)]
    fn glance(&'static self, scope: Option<Class>, class: Class) -> Option<KnownMethod> {
        class.known_methods.glance(Asker::new(self, scope))
    }

    /// `$object->name`, where `object` may be a reference.
    #[inline(always)]
    pub fn get(&'static self, at: impl At, scope: Option<Class>, object: &Value) -> Result<Callee> {
        match object.as_object().and_then(|this| Some((this, self.glance(scope, this.class())?))) {
            Some((this, known)) => Ok(Callee::bound(known.method, this)),
            None => at!(at, self.search(scope, object.into())),
        }
    }

    /// What `$object->name()` gives, if that takes no call.
    #[inline(always)]
    pub fn shortcut(&'static self, scope: Option<Class>, object: &Value) -> Option<Value> {
        let this = object.as_object()?;
        let (slot, accepts) = self.glance(scope, this.class())?.getter;
        let slot = this.slots().get(slot as usize)?;
        accepts.has(slot.tag()).then(|| slot.raw())
    }

    #[inline(never)]
    fn search(&'static self, scope: Option<Class>, object: crate::Arg<'_>) -> Result<Callee> {
        let object = object.get();
        let known = |this: &Object| {
            this.class().known_methods.search(Asker::new(self, scope), || {
                let key = lowercase(&self.name);
                this.class().methods.get(&key)?;
                let callee = on_object(this, &self.name, &key).ok().filter(|callee| callee.magic_name.is_none())?;
                Some(KnownMethod::new(this.class(), callee.method?))
            })
        };
        match object.as_object().and_then(|this| Some((this, known(this)?))) {
            Some((this, known)) => Ok(Callee::bound(known.method, this)),
            None => find_method(&object, &self.name, &lowercase(&self.name)),
        }
    }

    /// `Class::name`, for a site that is never used with `->`. `self` and `parent` forward what `static` names.
    #[inline]
    pub fn get_static(&'static self, scope: Option<Class>, class: Class, forwards: bool) -> Result<Callee> {
        let asker = Asker::new(self, scope);
        let known = class
            .known_methods
            .glance(asker)
            .or_else(|| class.known_methods.search(asker, || self.learn_static(class)));
        let callee = known.and_then(|KnownMethod { method, .. }| {
            if method.flags.contains(Flags::STATIC) {
                let called = forwards.then(|| frame::with_user(|frame| frame.called())).flatten();
                return Some(Callee::unbound(method, called.unwrap_or(class)));
            }
            let this = frame::with_user(|frame| frame.this()).filter(|this| this.class().is_a(class))?;
            let callee = Callee::unbound(method, this.class());
            Some(Callee { this: Some(this), ..callee })
        });
        callee.map_or_else(|| static_method(class, &self.name, &lowercase(&self.name), forwards), Ok)
    }

    #[cold]
    fn learn_static(&self, class: Class) -> Option<KnownMethod> {
        let method = class.method(&self.name).filter(|method| method.is_visible_from(frame::scope()))?;
        let is_private_constructor = method.flags.contains(Flags::PRIVATE) && !method.flags.contains(Flags::STATIC);
        let is_plain =
            !method.flags.contains(Flags::ABSTRACT) && !is_private_constructor && class.kind() != ClassKind::Trait;
        is_plain.then_some(KnownMethod { method, getter: (u32::MAX, TypeMask::empty()) })
    }
}

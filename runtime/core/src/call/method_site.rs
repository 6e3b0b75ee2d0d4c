//! `->name(` and `::name(` in code. Each class recalls which method that is.

use super::resolve::{find_method, on_object, static_method};
use super::{Callee, Lent};
use crate::class::Asker;
use crate::{
    At, Class, ClassKind, Flags, Literal, Lookup, Method, Object, Result, Str, TypeMask, Value, at, frame, lowercase,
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

    /// [`MethodSite::get`], if that takes no search and the method is not static.
    #[inline(always)]
    pub fn known(&'static self, scope: Option<Class>, object: &Value) -> Option<Lent> {
        let this = object.as_object()?;
        let method = self.glance(scope, this.class())?.method;
        (!method.flags.contains(Flags::STATIC)).then(|| Lent::new(method, Some(this.clone()), this.class()))
    }

    /// [`MethodSite::get_static`], if that takes no search. The caller's frame is on top.
    #[inline(always)]
    pub fn known_static(&'static self, scope: Option<Class>, class: Class, forwards: bool) -> Option<Lent> {
        bind_static(self.glance(scope, class)?.method, class, forwards)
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
        match self.known_static(scope, class, forwards) {
            Some(known) => Ok(known.into()),
            None => self.search_static(scope, class, forwards),
        }
    }

    #[inline(never)]
    fn search_static(&'static self, scope: Option<Class>, class: Class, forwards: bool) -> Result<Callee> {
        let known = class.known_methods.search(Asker::new(self, scope), || self.learn_static(class));
        match known.and_then(|known| bind_static(known.method, class, forwards)) {
            Some(known) => Ok(known.into()),
            None => static_method(class, &self.name, &lowercase(&self.name), forwards),
        }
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

/// `class::method` as the running code calls it, unless that needs an object which it does not have.
#[inline(always)]
fn bind_static(method: &'static Method, class: Class, forwards: bool) -> Option<Lent> {
    if method.flags.contains(Flags::STATIC) {
        let called = forwards.then(|| frame::with_top(|frame| frame.called())).flatten();
        return Some(Lent::new(method, None, called.unwrap_or(class)));
    }
    let this = frame::with_top(|frame| frame.this()).filter(|this| this.class().is_a(class))?;
    let called = this.class();
    Some(Lent::new(method, Some(this), called))
}

/// `$object->$name`, if the name is spelled as that of a method which the running code may call.
#[inline(always)]
pub(super) fn spelled(this: &Object, name: &Str) -> Option<Callee> {
    let learn = || {
        let callee = on_object(this, name, &lowercase(name)).ok().filter(|callee| callee.magic_name.is_none())?;
        callee.method.filter(|method| *method.name == *name).map(|method| KnownMethod::new(this.class(), method))
    };
    // A builtin class may hand the call to another object.
    if this.class().native.is_some() {
        return None;
    }
    let known = this.class().known_methods.search(Asker::named(name, frame::scope()), learn)?;
    known.method.name.equals_inline(name).then(|| Callee::bound(known.method, this))
}

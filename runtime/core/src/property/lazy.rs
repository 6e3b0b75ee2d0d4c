//! Lazy objects. A property that awaits initialisation holds [`Value::LAZY`], which no fast path takes.

use super::Guard;
use crate::{
    BuiltinClass, Callable, Class, Flags, Here, Object, Property, Result, Str, Tracer, Value, classes, poll, throw,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LazyKind {
    /// The initializer fills in the object itself.
    Ghost,
    /// The initializer returns another object, to which every property access then goes.
    Proxy,
}

/// How to initialise a lazy object.
#[derive(Clone)]
pub struct LazyInitializer {
    pub kind: LazyKind,
    /// The value that the program gave for `callable`.
    pub given: Value,
    pub callable: Callable,
    pub skips_serialization: bool,
}

#[derive(Clone, Default)]
pub(crate) enum Laziness {
    #[default]
    None,
    Waiting(Box<LazyInitializer>),
    Initialising,
    Forwarding(Object),
}

impl Laziness {
    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        match self {
            Self::Waiting(initializer) => {
                tracer.visit((&initializer.given).into());
                initializer.callable.trace(tracer);
            }
            Self::Forwarding(instance) => tracer.visit(instance.into()),
            Self::None | Self::Initialising => {}
        }
    }
}

impl Class {
    fn check_may_be_lazy(self) -> Result<()> {
        match self.lineage().find(|class| class.is_builtin() && *class != classes::StdClass::class()) {
            None => Ok(()),
            Some(class) if class == self => {
                Err(throw!(Error, "Cannot make instance of internal class lazy: {} is internal", self.name))
            }
            Some(class) => Err(throw!(
                Error,
                "Cannot make instance of internal class lazy: {} inherits internal class {}",
                self.name,
                class.name
            )),
        }
    }

    pub fn instantiate_lazily(self, initializer: LazyInitializer) -> Result<Object> {
        self.check_may_be_lazy()?;
        let object = self.instantiate(Here)?;
        object.slots().iter().for_each(|slot| _ = slot.replace(Value::LAZY));
        object.start_waiting(initializer);
        Ok(object)
    }
}

impl Object {
    fn laziness(&self) -> Laziness {
        self.extra().map(|extra| extra.laziness.borrow().clone()).unwrap_or_default()
    }

    fn set_laziness(&self, laziness: Laziness) {
        self.ensure_extra().laziness.replace(laziness);
    }

    /// Whether it awaits initialisation, or is a proxy.
    #[inline]
    pub fn is_lazy(&self) -> bool {
        self.extra()
            .is_some_and(|extra| matches!(*extra.laziness.borrow(), Laziness::Waiting(_) | Laziness::Forwarding(_)))
    }

    /// What will initialise this very object.
    pub fn lazy_initializer(&self) -> Option<LazyInitializer> {
        if let Laziness::Waiting(initializer) = self.laziness() { Some(*initializer) } else { None }
    }

    /// The real instance of an initialised proxy.
    pub fn lazy_instance(&self) -> Option<Self> {
        if let Laziness::Forwarding(instance) = self.laziness() { Some(instance) } else { None }
    }

    /// The object that holds the properties now, without initialising anything.
    pub fn behind_proxies(&self) -> Self {
        self.lazy_instance().map_or_else(|| self.clone(), |instance| instance.behind_proxies())
    }

    /// The object that holds the properties, after initialising it if it is lazy.
    pub fn realised(&self) -> Result<Self> {
        match self.laziness() {
            Laziness::None | Laziness::Initialising => Ok(self.clone()),
            Laziness::Forwarding(instance) => instance.realised(),
            Laziness::Waiting(initializer) => self.initialise(initializer).and_then(|()| self.realised()),
        }
    }

    pub fn is_lazy_slot(&self, slot: usize) -> bool {
        self.slots()[slot].with(|value| value.is_same(&Value::LAZY)) && self.is_lazy()
    }

    fn start_waiting(&self, initializer: LazyInitializer) {
        self.set_laziness(Laziness::Waiting(Box::new(initializer)));
        self.realise_if_complete();
    }

    fn realise_if_complete(&self) {
        if self.lazy_initializer().is_some() && !(0..self.slots().len()).any(|slot| self.is_lazy_slot(slot)) {
            self.set_laziness(Laziness::None);
        }
    }

    fn initialise(&self, initializer: Box<LazyInitializer>) -> Result<()> {
        let saved: Vec<_> = self.slots().iter().map(|slot| slot.raw()).collect();
        let dynamic = self.ensure_extra().properties.raw();
        self.set_laziness(Laziness::Initialising);
        let outcome = match initializer.kind {
            LazyKind::Ghost => self.initialise_ghost(&initializer.callable),
            LazyKind::Proxy => self.initialise_proxy(&initializer.callable),
        };
        if outcome.is_err() && initializer.kind == LazyKind::Ghost {
            for (slot, value) in saved.into_iter().enumerate() {
                let property = self.class().slots[slot];
                value
                    .as_reference()
                    .filter(|_| property.decl.ty.is_declared())
                    .inspect(|reference| reference.add_source(property));
                self.overwrite(slot, value);
            }
            self.ensure_extra().properties.replace(dynamic);
        }
        outcome.inspect_err(|_| self.set_laziness(Laziness::Waiting(initializer)))
    }

    fn overwrite(&self, slot: usize, value: Value) {
        self.class().slots[slot].release(self.slots()[slot].replace(value));
    }

    fn fill_defaults(&self) -> Result<()> {
        for (slot, property) in self.slots().iter().zip(&self.class().slots) {
            if slot.with(|value| value.is_same(&Value::LAZY)) {
                slot.replace(property.initial_value()?);
            }
        }
        Ok(())
    }

    fn initialise_ghost(&self, initializer: &Callable) -> Result<()> {
        self.fill_defaults()?;
        if !initializer.call(Here, &mut [self.into()])?.is_null() {
            return Err(throw!(TypeError, "Lazy object initializer must return NULL or no value"));
        }
        self.set_laziness(Laziness::None);
        Ok(())
    }

    fn initialise_proxy(&self, factory: &Callable) -> Result<()> {
        let (class, result) = (self.class(), factory.call(Here, &mut [self.into()])?);
        let Some(instance) = result.as_object() else {
            let given = result.given_name();
            return Err(throw!(
                TypeError,
                "Lazy proxy factory must return an instance of a class compatible with {}, {given} returned",
                class.name
            ));
        };
        let real = instance.class();
        let overrides =
            |class: Class| [class.magic.destruct, class.magic.clone].map(|method| method.map(std::ptr::from_ref));
        if !class.is_a(real) || class.slots.len() != real.slots.len() || overrides(class) != overrides(real) {
            return Err(throw!(
                TypeError,
                "The real instance class {} is not compatible with the proxy class {}. The proxy must be a instance of the same class as the real instance, or a sub-class with no additional properties, and no overrides of the __destructor or __clone methods.",
                real.name,
                class.name
            ));
        } else if instance == self || instance.is_lazy() {
            return Err(throw!(Error, "Lazy proxy factory must return a non-lazy object"));
        }
        self.forward_to(instance.clone());
        Ok(())
    }

    pub(crate) fn forward_to(&self, instance: Self) {
        (0..self.slots().len()).for_each(|slot| self.overwrite(slot, Value::LAZY));
        self.ensure_extra().properties.unset();
        self.set_laziness(Laziness::Forwarding(instance));
    }

    /// Ends the laziness without the initializer, leaving the properties at their defaults.
    pub fn mark_initialised(&self) -> Result<()> {
        if self.lazy_initializer().is_some() {
            self.fill_defaults()?;
            self.set_laziness(Laziness::None);
        }
        Ok(())
    }

    /// Makes the properties that `class` has lazy again.
    pub fn reset_as_lazy(&self, class: Class, initializer: LazyInitializer, runs_destructor: bool) -> Result<()> {
        class.check_may_be_lazy()?;
        match self.laziness() {
            Laziness::Initialising => {
                return Err(throw!(Error, "Can not reset an object while it is being initialized"));
            }
            Laziness::None if runs_destructor => self.destruct()?,
            Laziness::Forwarding(_) => {
                self.set_laziness(Laziness::None);
                poll(Here)?;
            }
            _ => {}
        }
        self.rearm_destructor();
        self.ensure_extra().properties.unset();
        for (slot, property) in self.class().slots.iter().enumerate().take(class.slots.len()) {
            let is_sealed = property.class() != class || class.decl.flags.contains(Flags::FINAL);
            if !(property.flags.contains(Flags::READONLY) && is_sealed && !self.slots()[slot].is_undef()) {
                self.overwrite(slot, Value::LAZY);
            }
        }
        self.start_waiting(initializer);
        poll(Here)
    }

    /// Gives a lazy property a value, or its default, without initialising the object.
    pub fn settle_property(&self, property: &'static Property, value: Option<Value>) -> Result<()> {
        let (object, Some(slot)) = (self.behind_proxies(), property.slot) else { return Ok(()) };
        let was_lazy = object.is_lazy_slot(slot);
        if was_lazy {
            object.slots()[slot].replace(if value.is_some() { Value::UNDEF } else { property.initial_value()? });
        }
        let outcome = value.map_or(Ok(()), |value| {
            object.set_stored(object.class().slots[slot], slot, value, Some(property.class())).map(drop)
        });
        if outcome.is_err() && was_lazy && object.is_lazy() && object.slots()[slot].is_undef() {
            object.slots()[slot].replace(Value::LAZY);
        }
        object.realise_if_complete();
        outcome
    }

    /// Repeats an access on the realised object, where the magic methods that are running for `name` stay off.
    pub(super) fn forward<R>(&self, name: &Str, access: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        let instance = self.realised()?;
        let mut guards = vec![Guard::Get, Guard::Set, Guard::Isset, Guard::Unset];
        guards.retain(|&guard| self.is_guarded(name, guard) && !instance.is_guarded(name, guard));
        guards.iter().for_each(|&guard| instance.ensure_extra().guards.borrow_mut().push((name.clone(), guard)));
        let outcome = access(&instance);
        guards.iter().for_each(|&guard| instance.lift_guard(name, guard));
        outcome
    }
}

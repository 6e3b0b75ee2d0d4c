//! `IteratorIterator`, whose state serves all the classes that extend it.

use std::cell::{Cell, OnceCell, RefCell};

use php2rs::classes::{self, Traversable};
use php2rs::{
    Callable, Callee, Instance, Native, Object, Result, Slot, Str, Throw, Tracer, Value, class, php_class, throw,
};

use super::caching::Lookahead;
use super::regex::Pattern;
use crate::exceptions::{BadMethodCallException, LogicException};
use crate::support::send;

php2rs::export! {
    classes: [IteratorIterator],
}

/// What a subclass keeps beyond the inner iterator. The constructor sets it.
pub(super) enum Role {
    Plain,
    Limit {
        offset: i64,
        count: i64,
    },
    Callback(RefCell<Option<Callable>>),
    Caching(Lookahead),
    Regex(Pattern),
    /// The `ArrayIterator` over the iterators.
    Append(Slot),
}

#[derive(Default)]
pub(super) struct Outer {
    role: OnceCell<Role>,
    pub(super) inner: Slot,
    /// The inner iterator's element, which is undefined when there is none.
    pub(super) current: Slot,
    pub(super) key: Slot,
    pub(super) position: Cell<i64>,
}

pub(super) fn unconstructed() -> Throw {
    throw!(Error, "The object is in an invalid state as the parent constructor was not called")
}

impl Outer {
    fn unchecked(this: &Object) -> &Self {
        this.native().expect("only these classes have these methods")
    }

    #[inline]
    pub(super) fn of(this: &Object) -> Result<&Self> {
        Some(Self::unchecked(this)).filter(|outer| outer.role.get().is_some()).ok_or_else(unconstructed)
    }

    pub(super) fn construct(this: &Object, inner: Option<&Object>, role: Role) -> Result<()> {
        let outer = Self::unchecked(this);
        if outer.role.set(role).is_err() {
            let name = this.class().lineage().find(|class| class.is_builtin()).unwrap_or(this.class()).name;
            return Err(throw!(
                BadMethodCallException,
                "{name}::getIterator() must be called exactly once per instance"
            ));
        }
        outer.inner.replace(inner.into());
        Ok(())
    }

    pub(super) fn role(&self) -> &Role {
        self.role.get().unwrap_or(&Role::Plain)
    }

    #[inline]
    pub(super) fn inner(&self) -> Result<Object> {
        self.inner.get().into_object().ok_or_else(unconstructed)
    }

    #[inline]
    pub(super) fn forget(&self) {
        self.current.unset();
        self.key.unset();
    }

    pub(super) fn rewind(&self) -> Result<()> {
        self.forget();
        self.position.set(0);
        let Some(inner) = self.inner.get().into_object() else { return Ok(()) };
        send!(inner, "rewind").map(drop)
    }

    pub(super) fn is_inner_valid(&self) -> Result<bool> {
        let Some(inner) = self.inner.get().into_object() else { return Ok(false) };
        Ok(send!(inner, "valid")?.is_truthy())
    }

    /// Takes the inner iterator's element, if it has one.
    pub(super) fn fetch(&self) -> Result<bool> {
        self.forget();
        Ok(self.is_inner_valid()? && self.take_element().map(|()| true)?)
    }

    pub(super) fn take_element(&self) -> Result<()> {
        let inner = self.inner()?;
        self.current.replace(send!(inner, "current")?);
        self.key.replace(send!(inner, "key")?);
        Ok(())
    }

    pub(super) fn advance(&self) -> Result<()> {
        self.position.update(|position| position + 1);
        send!(self.inner()?, "next").map(drop)
    }

    pub(super) fn forget_and_advance(&self) -> Result<()> {
        self.forget();
        self.advance()
    }

    fn slots(&self) -> impl Iterator<Item = &Slot> {
        let own = match self.role() {
            Role::Caching(lookahead) => vec![&lookahead.cache, &lookahead.children],
            Role::Append(iterators) => vec![iterators],
            _ => Vec::new(),
        };
        [&self.inner, &self.current, &self.key].into_iter().chain(own)
    }
}

impl Native for Outer {
    fn trace(&self, tracer: &mut Tracer) {
        self.slots().for_each(|slot| slot.trace(tracer));
        if let Role::Callback(callback) = self.role() {
            callback.borrow().iter().for_each(|callback| callback.trace(tracer));
        }
    }

    fn clear(&self) {
        self.slots().for_each(Slot::unset);
        if let Role::Callback(callback) = self.role() {
            callback.take();
        }
    }

    fn forward_method(&self, _this: &Object, name: &Str) -> Option<Callee> {
        forward(&self.inner.get().into_object()?, name)
    }
}

/// The inner iterator's method, for one that the outer lacks.
pub(super) fn forward(inner: &Object, name: &Str) -> Option<Callee> {
    match inner.class().method(name) {
        Some(method) => method.is_visible_from(None).then(|| Callee::bound(method, inner)),
        None => inner.any_native()?.forward_method(inner, name),
    }
}

/// What an `IteratorAggregate` gives, or anything else as it is.
pub(super) fn unwrap_aggregate(source: &Object) -> Result<Object> {
    if !source.class().is::<classes::IteratorAggregate>() {
        return Ok(source.clone());
    }
    let inner = send!(source, "getiterator")?.into_object().filter(|inner| inner.class().is::<Traversable>());
    inner.ok_or_else(|| {
        throw!(
            LogicException,
            "{}::getIterator() must return an object that implements Traversable",
            source.class().name
        )
    })
}

pub(super) struct IteratorIterator;

#[php_class(implements = "OuterIterator", native = Outer, tentative)]
impl IteratorIterator {
    fn __construct(
        this: &Object,
        iterator: Instance<'_, Traversable>,
        #[default(null)] class: Option<&Str>,
    ) -> Result<()> {
        let mut inner = Object::clone(&iterator);
        if let Some(name) = class.filter(|_| !inner.class().is::<classes::Iterator>()) {
            let base = class::load(name)?.filter(|&base| inner.class().is_a(base) && base.is::<Traversable>());
            let base = base.ok_or_else(|| {
                throw!(LogicException, "Class to downcast to not found or not base class of {}", inner.class().name)
            })?;
            if let Some(method) = base.method(&php2rs::literal!("getiterator")) {
                inner = method
                    .call(&inner, &mut [])?
                    .into_object()
                    .filter(|inner| inner.class().is::<Traversable>())
                    .unwrap_or(inner);
            }
        }
        while !inner.class().is::<classes::Iterator>() {
            php2rs::poll(php2rs::Here)?;
            inner = Some(unwrap_aggregate(&inner)?).filter(|next| *next != inner).ok_or_else(|| {
                throw!(
                    Exception,
                    "Objects returned by {}::getIterator() must be traversable or implement interface Iterator",
                    inner.class().name
                )
            })?;
        }
        Outer::construct(this, Some(&inner), Role::Plain)
    }

    #[php(returns = "?Iterator")]
    fn get_inner_iterator(this: &Object) -> Result<Value> {
        Ok(Outer::of(this)?.inner.get())
    }

    fn rewind(this: &Object) -> Result<()> {
        let outer = Outer::of(this)?;
        outer.rewind()?;
        outer.fetch().map(drop)
    }

    pub(super) fn valid(this: &Object) -> Result<bool> {
        Ok(!Outer::of(this)?.current.is_undef())
    }

    fn key(this: &Object) -> Result<Value> {
        Ok(Outer::of(this)?.key.get())
    }

    fn current(this: &Object) -> Result<Value> {
        Ok(Outer::of(this)?.current.get())
    }

    fn next(this: &Object) -> Result<()> {
        let outer = Outer::of(this)?;
        outer.forget_and_advance()?;
        outer.fetch().map(drop)
    }
}

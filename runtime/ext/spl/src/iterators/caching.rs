//! The iterators that stay one element ahead.

use std::cell::Cell;

use php2rs::classes::Iterator;
use php2rs::{
    Array, BuiltinClass, Instance, Object, Result, Slot, Str, Value, diagnose, php_class, throw, value_error,
};

use super::interfaces::RecursiveIterator;
use super::outer::{IteratorIterator, Outer, Role, unconstructed};
use crate::exceptions::{BadMethodCallException, InvalidArgumentException};
use crate::support::{send, undeclared};

php2rs::export! {
    classes: [CachingIterator, RecursiveCachingIterator],
}

#[derive(Default)]
pub(super) struct Lookahead {
    flags: Cell<i64>,
    text: Slot,
    pub(super) cache: Slot,
    pub(super) children: Slot,
}

/// The flags that choose what `__toString` gives.
const TEXT_FLAGS: i64 = 15;
const PUBLIC_FLAGS: i64 = 0xffff;

impl Lookahead {
    fn of(this: &Object) -> Result<(&Outer, &Self)> {
        let outer = Outer::of(this)?;
        if let Role::Caching(lookahead) = outer.role() { Ok((outer, lookahead)) } else { Err(unconstructed()) }
    }

    fn has(&self, flag: i64) -> bool {
        self.flags.get() & flag != 0
    }

    fn fetch_children(&self, inner: &Object) -> Result<()> {
        if send!(inner, "haschildren")?.is_truthy() {
            let children = RecursiveCachingIterator::class()
                .construct(&mut [send!(inner, "getchildren")?, self.flags.get().into()])?;
            self.children.replace(children.into());
        }
        Ok(())
    }
}

fn with_cache<R>(this: &Object, action: impl FnOnce(&mut Array) -> R) -> Result<R> {
    let (_, lookahead) = Lookahead::of(this)?;
    if !lookahead.has(CachingIterator::FULL_CACHE) {
        return Err(throw!(
            BadMethodCallException,
            "{} does not use a full cache (see CachingIterator::__construct)",
            this.class().name
        ));
    }
    let mut cache = lookahead.cache.replace(Value::NULL).into_array().unwrap_or_default();
    let result = action(&mut cache);
    lookahead.cache.replace(cache.into());
    Ok(result)
}

fn checked_flags(flags: i64, argument: usize) -> Result<i64> {
    if (flags & TEXT_FLAGS).count_ones() > 1 {
        return Err(value_error!(
            argument,
            "must contain only one of CachingIterator::CALL_TOSTRING, CachingIterator::TOSTRING_USE_KEY, CachingIterator::TOSTRING_USE_CURRENT, or CachingIterator::TOSTRING_USE_INNER"
        ));
    }
    Ok(flags & PUBLIC_FLAGS)
}

fn construct(this: &Object, inner: &Object, flags: i64) -> Result<()> {
    Outer::construct(
        this,
        Some(inner),
        Role::Caching(Lookahead { flags: checked_flags(flags, 2)?.into(), ..Lookahead::default() }),
    )
}

pub(super) struct CachingIterator;

#[php_class(extends = "IteratorIterator", implements = "ArrayAccess, Countable, Stringable", tentative)]
impl CachingIterator {
    const CALL_TOSTRING: i64 = 1;
    pub(super) const CATCH_GET_CHILD: i64 = 16;
    const TOSTRING_USE_KEY: i64 = 2;
    const TOSTRING_USE_CURRENT: i64 = 4;
    const TOSTRING_USE_INNER: i64 = 8;
    const FULL_CACHE: i64 = 256;

    fn __construct(
        this: &Object,
        iterator: Instance<'_, Iterator>,
        #[default(Self::CALL_TOSTRING)] flags: i64,
    ) -> Result<()> {
        construct(this, &iterator, flags)
    }

    fn rewind(this: &Object) -> Result<()> {
        let (outer, lookahead) = Lookahead::of(this)?;
        outer.rewind()?;
        lookahead.cache.unset();
        Self::next(this)
    }

    fn valid(this: &Object) -> Result<bool> {
        IteratorIterator::valid(this)
    }

    fn next(this: &Object) -> Result<()> {
        let (outer, lookahead) = Lookahead::of(this)?;
        lookahead.text.unset();
        lookahead.children.unset();
        if !outer.fetch()? {
            return Ok(());
        }
        if lookahead.has(Self::FULL_CACHE) {
            let key = crate::functions::array_key(&outer.key.get())?;
            with_cache(this, |cache| cache.insert(php2rs::Key::exact(&key), outer.current.get()))?;
        }
        if this.class().is::<RecursiveCachingIterator>() {
            super::recursive::forgiving(
                lookahead.has(Self::CATCH_GET_CHILD),
                lookahead.fetch_children(&outer.inner()?),
            )?;
        }
        if lookahead.has(Self::TOSTRING_USE_INNER | Self::CALL_TOSTRING) {
            let source = if lookahead.has(Self::TOSTRING_USE_INNER) { &outer.inner } else { &outer.current };
            lookahead.text.replace(source.get().to_str()?.into());
        }
        outer.advance()
    }

    fn has_next(this: &Object) -> Result<bool> {
        Outer::of(this)?.is_inner_valid()
    }

    #[php(firm)]
    fn __to_string(this: &Object) -> Result<Str> {
        let (outer, lookahead) = Lookahead::of(this)?;
        match lookahead.flags.get() & TEXT_FLAGS {
            0 => Err(throw!(
                BadMethodCallException,
                "{} does not fetch string value (see CachingIterator::__construct)",
                this.class().name
            )),
            Self::TOSTRING_USE_KEY => outer.key.get().to_str(),
            Self::TOSTRING_USE_CURRENT => outer.current.get().to_str(),
            _ => lookahead.text.get().to_str(),
        }
    }

    fn get_flags(this: &Object) -> Result<i64> {
        Ok(Lookahead::of(this)?.1.flags.get())
    }

    fn set_flags(this: &Object, flags: i64) -> Result<()> {
        let ((_, lookahead), flags) = (Lookahead::of(this)?, checked_flags(flags, 1)?);
        for (flag, name) in [(Self::CALL_TOSTRING, "CALL_TO_STRING"), (Self::TOSTRING_USE_INNER, "TOSTRING_USE_INNER")]
        {
            if lookahead.has(flag) && flags & flag == 0 {
                return Err(throw!(InvalidArgumentException, "Unsetting flag {name} is not possible"));
            }
        }
        if !lookahead.has(Self::FULL_CACHE) {
            lookahead.cache.unset();
        }
        lookahead.flags.set(flags);
        Ok(())
    }

    fn offset_get(this: &Object, #[ty("")] key: &Value) -> Result<Value> {
        let key = undeclared(php2rs::ty!(STRING), key)?.to_str()?;
        with_cache(this, |cache| cache.value(&key))?
            .map_or_else(|| diagnose!(WARNING, "Undefined array key \"{key}\"").map(Value::from), Ok)
    }

    fn offset_set(this: &Object, #[ty("")] key: &Value, value: &Value) -> Result<()> {
        let key = undeclared(php2rs::ty!(STRING), key)?.to_str()?;
        with_cache(this, |cache| cache.insert(&key, value))
    }

    fn offset_unset(this: &Object, #[ty("")] key: &Value) -> Result<()> {
        let key = undeclared(php2rs::ty!(STRING), key)?.to_str()?;
        with_cache(this, |cache| _ = cache.remove(&key))
    }

    fn offset_exists(this: &Object, #[ty("")] key: &Value) -> Result<bool> {
        let key = undeclared(php2rs::ty!(STRING), key)?.to_str()?;
        with_cache(this, |cache| cache.value(&key).is_some_and(|value| !value.is_null()))
    }

    fn get_cache(this: &Object) -> Result<Array> {
        with_cache(this, |cache| cache.clone())
    }

    fn count(this: &Object) -> Result<usize> {
        with_cache(this, |cache| cache.len())
    }
}

pub(super) struct RecursiveCachingIterator;

impl RecursiveCachingIterator {
    /// Reflection spells the inherited default with this class.
    const CALL_TOSTRING: i64 = CachingIterator::CALL_TOSTRING;
}

#[php_class(extends = "CachingIterator", implements = "RecursiveIterator", tentative)]
impl RecursiveCachingIterator {
    fn __construct(
        this: &Object,
        #[ty("Iterator")]
        #[unchecked]
        iterator: &Value,
        #[default(Self::CALL_TOSTRING)] flags: i64,
    ) -> Result<()> {
        let inner = iterator.as_object().filter(|inner| inner.class().is::<RecursiveIterator>());
        construct(
            this,
            inner.ok_or_else(|| {
                php2rs::type_error!(1, "must be of type RecursiveIterator, {} given", iterator.given_name())
            })?,
            flags,
        )
    }

    fn has_children(this: &Object) -> Result<bool> {
        Ok(!Self::get_children(this)?.is_null())
    }

    #[php(returns = "?RecursiveCachingIterator")]
    fn get_children(this: &Object) -> Result<Value> {
        Ok(Lookahead::of(this)?.1.children.get())
    }
}

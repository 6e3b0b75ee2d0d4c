//! The iterators that cut, repeat and join sequences.

use php2rs::classes::Iterator;
use php2rs::{BuiltinClass, Instance, Object, Result, Slot, Value, php_class, throw, value_error};

use super::interfaces::SeekableIterator;
use super::outer::{IteratorIterator, Outer, Role, unconstructed};
use crate::array_object::classes::ArrayIterator;
use crate::exceptions::OutOfBoundsException;
use crate::support::send;

php2rs::export! {
    classes: [LimitIterator, InfiniteIterator, NoRewindIterator, AppendIterator],
}

fn limits(outer: &Outer) -> (i64, i64) {
    if let Role::Limit { offset, count } = *outer.role() { (offset, count) } else { (0, -1) }
}

fn is_within_limit(outer: &Outer, position: i64) -> bool {
    let (offset, count) = limits(outer);
    count == -1 || position.saturating_sub(offset) < count
}

struct LimitIterator;

#[php_class(extends = "IteratorIterator", tentative)]
impl LimitIterator {
    fn __construct(
        this: &Object,
        iterator: Instance<'_, Iterator>,
        #[default(0)] offset: i64,
        #[default(-1)] limit: i64,
    ) -> Result<()> {
        if offset < 0 {
            return Err(value_error!(2, "must be greater than or equal to 0"));
        } else if limit < -1 {
            return Err(value_error!(3, "must be greater than or equal to -1"));
        }
        Outer::construct(this, Some(&iterator), Role::Limit { offset, count: limit })
    }

    fn rewind(this: &Object) -> Result<()> {
        let outer = Outer::of(this)?;
        outer.rewind()?;
        Self::seek(this, limits(outer).0).map(drop)
    }

    fn valid(this: &Object) -> Result<bool> {
        let outer = Outer::of(this)?;
        Ok(is_within_limit(outer, outer.position.get()) && !outer.current.is_undef())
    }

    fn next(this: &Object) -> Result<()> {
        let outer = Outer::of(this)?;
        outer.forget_and_advance()?;
        if is_within_limit(outer, outer.position.get()) { outer.fetch().map(drop) } else { Ok(()) }
    }

    fn seek(this: &Object, offset: i64) -> Result<i64> {
        let outer = Outer::of(this)?;
        let (start, count) = limits(outer);
        outer.forget();
        if offset < start {
            return Err(throw!(OutOfBoundsException, "Cannot seek to {offset} which is below the offset {start}"));
        } else if !is_within_limit(outer, offset) {
            return Err(throw!(
                OutOfBoundsException,
                "Cannot seek to {offset} which is behind offset {start} plus count {count}"
            ));
        } else if offset != outer.position.get() && outer.inner()?.class().is::<SeekableIterator>() {
            send!(outer.inner()?, "seek", offset)?;
            outer.position.set(offset);
            return outer.fetch().map(|_| offset);
        } else if offset < outer.position.get() {
            outer.rewind()?;
        }
        while offset > outer.position.get() && outer.is_inner_valid()? {
            outer.advance()?;
        }
        if outer.is_inner_valid()? {
            outer.fetch()?;
        }
        Ok(outer.position.get())
    }

    fn get_position(this: &Object) -> Result<i64> {
        Ok(Outer::of(this)?.position.get())
    }
}

struct InfiniteIterator;

#[php_class(extends = "IteratorIterator", tentative)]
impl InfiniteIterator {
    fn __construct(this: &Object, iterator: Instance<'_, Iterator>) -> Result<()> {
        Outer::construct(this, Some(&iterator), Role::Plain)
    }

    fn next(this: &Object) -> Result<()> {
        let outer = Outer::of(this)?;
        outer.forget_and_advance()?;
        if !outer.fetch()? {
            outer.rewind()?;
            outer.fetch()?;
        }
        Ok(())
    }
}

struct NoRewindIterator;

#[php_class(extends = "IteratorIterator", tentative)]
impl NoRewindIterator {
    fn __construct(this: &Object, iterator: Instance<'_, Iterator>) -> Result<()> {
        Outer::construct(this, Some(&iterator), Role::Plain)
    }

    fn rewind(_this: &Object) {}

    fn valid(this: &Object) -> Result<bool> {
        Outer::of(this)?.is_inner_valid()
    }

    fn key(this: &Object) -> Result<Value> {
        send!(Outer::of(this)?.inner()?, "key")
    }

    fn current(this: &Object) -> Result<Value> {
        let outer = Outer::of(this)?;
        if outer.current.is_undef() {
            outer.current.replace(send!(outer.inner()?, "current")?);
        }
        Ok(outer.current.get())
    }

    fn next(this: &Object) -> Result<()> {
        Outer::of(this)?.forget_and_advance()
    }
}

/// Starts on the iterator that the list is at, and says whether there is one.
fn enter_listed(outer: &Outer, list: &Object) -> Result<bool> {
    let listed = send!(list, "current")?.into_object().filter(|listed| listed.class().is::<Iterator>());
    outer.inner.replace(listed.as_ref().into());
    outer.rewind().map(|()| listed.is_some())
}

fn fetch_across(outer: &Outer, list: &Object) -> Result<()> {
    while !outer.is_inner_valid()? {
        send!(list, "next")?;
        if !enter_listed(outer, list)? {
            return Ok(());
        }
    }
    outer.take_element()
}

struct AppendIterator;

#[php_class(extends = "IteratorIterator", tentative)]
impl AppendIterator {
    fn __construct(this: &Object) -> Result<()> {
        Outer::construct(this, None, Role::Append(Slot::new(ArrayIterator::class().construct(&mut [])?.into())))
    }

    fn append(this: &Object, iterator: Instance<'_, Iterator>) -> Result<()> {
        let (outer, list) = (Outer::of(this)?, Self::get_array_iterator(this)?);
        let is_exhausted = send!(list, "valid")?.is_truthy() && !outer.is_inner_valid()?;
        send!(list, "append", &*iterator)?;
        if is_exhausted {
            send!(list, "next")?;
        }
        if !outer.is_inner_valid()? && enter_listed(outer, &list)? { fetch_across(outer, &list) } else { Ok(()) }
    }

    fn rewind(this: &Object) -> Result<()> {
        let (outer, list) = (Outer::of(this)?, Self::get_array_iterator(this)?);
        send!(list, "rewind")?;
        if enter_listed(outer, &list)? { fetch_across(outer, &list) } else { Ok(()) }
    }

    fn valid(this: &Object) -> Result<bool> {
        IteratorIterator::valid(this)
    }

    fn current(this: &Object) -> Result<Value> {
        let outer = Outer::of(this)?;
        outer.fetch().map(|_| outer.current.get())
    }

    fn next(this: &Object) -> Result<()> {
        let outer = Outer::of(this)?;
        if outer.is_inner_valid()? {
            outer.forget_and_advance()?;
        }
        fetch_across(outer, &Self::get_array_iterator(this)?)
    }

    #[php(returns = "?int")]
    fn get_iterator_index(this: &Object) -> Result<Value> {
        send!(Self::get_array_iterator(this)?, "key")
    }

    #[php(returns = "ArrayIterator")]
    fn get_array_iterator(this: &Object) -> Result<Object> {
        let Role::Append(list) = Outer::of(this)?.role() else { return Err(unconstructed()) };
        list.get().into_object().ok_or_else(unconstructed)
    }
}

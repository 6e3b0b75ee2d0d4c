//! The iterators that leave elements out.

use std::cell::RefCell;

use php2rs::classes::{Closure, Iterator};
use php2rs::{Callable, Here, Instance, Object, Result, Value, php_class};

use super::interfaces::RecursiveIterator;
use super::outer::{Outer, Role, unconstructed};
use crate::support::send;

php2rs::export! {
    classes: [FilterIterator, RecursiveFilterIterator, CallbackFilterIterator, RecursiveCallbackFilterIterator, ParentIterator],
}

fn find_accepted(this: &Object, outer: &Outer) -> Result<()> {
    while outer.fetch()? && !send!(this, "accept")?.is_truthy() {
        send!(outer.inner()?, "next")?;
    }
    Ok(())
}

pub(super) fn inner_has_children(this: &Object) -> Result<bool> {
    Ok(send!(Outer::of(this)?.inner()?, "haschildren")?.is_truthy())
}

/// Another object of this class, around the inner iterator's children.
pub(super) fn wrap_children(this: &Object, settings: &[Value]) -> Result<Object> {
    let children = send!(Outer::of(this)?.inner()?, "getchildren")?;
    this.class().construct(&mut [&[children], settings].concat())
}

struct FilterIterator;

#[php_class(abstract, extends = "IteratorIterator", tentative)]
impl FilterIterator {
    fn accept(this: &Object) -> bool;

    fn __construct(this: &Object, iterator: Instance<'_, Iterator>) -> Result<()> {
        Outer::construct(this, Some(&iterator), Role::Plain)
    }

    fn rewind(this: &Object) -> Result<()> {
        let outer = Outer::of(this)?;
        outer.rewind()?;
        find_accepted(this, outer)
    }

    fn next(this: &Object) -> Result<()> {
        let outer = Outer::of(this)?;
        outer.forget_and_advance()?;
        find_accepted(this, outer)
    }
}

struct RecursiveFilterIterator;

#[php_class(abstract, extends = "FilterIterator", implements = "RecursiveIterator", tentative)]
impl RecursiveFilterIterator {
    fn __construct(this: &Object, iterator: Instance<'_, RecursiveIterator>) -> Result<()> {
        Outer::construct(this, Some(&iterator), Role::Plain)
    }

    fn has_children(this: &Object) -> Result<bool> {
        inner_has_children(this)
    }

    #[php(returns = "?RecursiveFilterIterator")]
    fn get_children(this: &Object) -> Result<Object> {
        wrap_children(this, &[])
    }
}

fn callback_of(outer: &Outer) -> Result<Callable> {
    let Role::Callback(callback) = outer.role() else { return Err(unconstructed()) };
    callback.borrow().clone().ok_or_else(unconstructed)
}

struct CallbackFilterIterator;

#[php_class(extends = "FilterIterator", tentative)]
impl CallbackFilterIterator {
    fn __construct(this: &Object, iterator: Instance<'_, Iterator>, callback: Callable) -> Result<()> {
        Outer::construct(this, Some(&iterator), Role::Callback(RefCell::new(Some(callback))))
    }

    fn accept(this: &Object) -> Result<bool> {
        let outer = Outer::of(this)?;
        Ok(!outer.current.is_undef()
            && callback_of(outer)?
                .call(Here, &mut [outer.current.get(), outer.key.get(), outer.inner.get()])?
                .is_truthy())
    }
}

struct RecursiveCallbackFilterIterator;

#[php_class(extends = "CallbackFilterIterator", implements = "RecursiveIterator", tentative)]
impl RecursiveCallbackFilterIterator {
    fn __construct(this: &Object, iterator: Instance<'_, RecursiveIterator>, callback: Callable) -> Result<()> {
        Outer::construct(this, Some(&iterator), Role::Callback(RefCell::new(Some(callback))))
    }

    fn has_children(this: &Object) -> Result<bool> {
        inner_has_children(this)
    }

    #[php(returns = "RecursiveCallbackFilterIterator")]
    fn get_children(this: &Object) -> Result<Object> {
        let callback = Closure::of_callable(callback_of(Outer::of(this)?)?);
        wrap_children(this, &[callback.into()])
    }
}

struct ParentIterator;

#[php_class(extends = "RecursiveFilterIterator", tentative)]
impl ParentIterator {
    fn __construct(this: &Object, iterator: Instance<'_, RecursiveIterator>) -> Result<()> {
        Outer::construct(this, Some(&iterator), Role::Plain)
    }

    fn accept(this: &Object) -> Result<bool> {
        inner_has_children(this)
    }
}

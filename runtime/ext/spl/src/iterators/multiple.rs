//! `MultipleIterator`, which walks iterators side by side.

use std::cell::{Cell, RefCell};

use php2rs::classes::Iterator;
use php2rs::{
    Array, Here, Instance, Key, Literal, Native, Object, Result, Tracer, Value, literal, ops, php_class, throw,
};

use crate::exceptions::{InvalidArgumentException, RuntimeException};
use crate::structures::object_storage::debug_pairs;
use crate::support::send;

php2rs::export! {
    classes: [MultipleIterator],
}

#[derive(Default)]
struct MultipleIterator {
    /// Each with the key for its elements.
    iterators: RefCell<Vec<(Object, Value)>>,
    flags: Cell<i64>,
}

impl MultipleIterator {
    fn each(&self) -> impl std::iter::Iterator<Item = (Object, Value)> {
        (0..).map_while(|index| self.iterators.borrow().get(index).cloned())
    }

    fn has(&self, flag: i64) -> bool {
        self.flags.get() & flag != 0
    }

    fn gather(&self, method: Literal) -> Result<Array> {
        if self.count_iterators() == 0 {
            return Err(throw!(RuntimeException, "Called {method}() on an invalid iterator"));
        }
        let mut row = Array::new();
        for (iterator, info) in self.each() {
            let value = match send!(iterator, "valid")?.bool() {
                true => iterator.class().methods[&method].call(&iterator, &mut [])?,
                false if self.has(Self::MIT_NEED_ALL) => {
                    return Err(throw!(RuntimeException, "Called {method}() with non valid sub iterator"));
                }
                false => Value::NULL,
            };
            if self.has(Self::MIT_KEYS_ASSOC) {
                row.insert(
                    Key::plain(&info)
                        .ok_or_else(|| throw!(InvalidArgumentException, "Sub-Iterator is associated with NULL"))?,
                    value,
                );
            } else {
                row.push(value);
            }
        }
        Ok(row)
    }
}

#[php_class(implements = "Iterator", native, tentative)]
impl MultipleIterator {
    const MIT_NEED_ANY: i64 = 0;
    const MIT_NEED_ALL: i64 = 1;
    const MIT_KEYS_NUMERIC: i64 = 0;
    const MIT_KEYS_ASSOC: i64 = 2;

    fn __construct(&self, #[default(Self::MIT_NEED_ALL | Self::MIT_KEYS_NUMERIC)] flags: i64) {
        self.flags.set(flags);
    }

    fn get_flags(&self) -> i64 {
        self.flags.get()
    }

    fn set_flags(&self, flags: i64) {
        self.flags.set(flags);
    }

    fn attach_iterator(
        &self,
        iterator: Instance<'_, Iterator>,
        #[ty("string|int|null")]
        #[default(null)]
        info: &Value,
    ) -> Result<()> {
        for (_, known) in self.each().filter(|_| !info.is_null()) {
            if ops::identical(Here, &known, info)? {
                return Err(throw!(InvalidArgumentException, "Key duplication error"));
            }
        }
        let mut iterators = self.iterators.borrow_mut();
        match iterators.iter_mut().find(|(known, _)| *known == *iterator) {
            Some(known) => known.1 = info.clone(),
            None => iterators.push((iterator.clone(), info.clone())),
        }
        Ok(())
    }

    fn detach_iterator(&self, iterator: Instance<'_, Iterator>) {
        self.iterators.borrow_mut().retain(|(known, _)| *known != *iterator);
    }

    fn contains_iterator(&self, iterator: Instance<'_, Iterator>) -> bool {
        self.each().any(|(known, _)| known == *iterator)
    }

    fn count_iterators(&self) -> usize {
        self.iterators.borrow().len()
    }

    fn rewind(&self) -> Result<()> {
        self.each().try_for_each(|(iterator, _)| send!(iterator, "rewind").map(drop))
    }

    fn valid(&self) -> Result<bool> {
        let needs_all = self.has(Self::MIT_NEED_ALL);
        for (iterator, _) in self.each() {
            if send!(iterator, "valid")?.bool() != needs_all {
                return Ok(!needs_all);
            }
        }
        Ok(needs_all && self.count_iterators() > 0)
    }

    fn key(&self) -> Result<Array> {
        self.gather(literal!("key"))
    }

    fn current(&self) -> Result<Array> {
        self.gather(literal!("current"))
    }

    fn next(&self) -> Result<()> {
        self.each().try_for_each(|(iterator, _)| send!(iterator, "next").map(drop))
    }

    fn __debug_info(&self, this: &Object) -> Array {
        debug_pairs(this, self.each().map(|(iterator, info)| (iterator.into(), info)))
    }
}

impl Native for MultipleIterator {
    fn trace(&self, tracer: &mut Tracer) {
        self.iterators.borrow().iter().for_each(|(iterator, _)| tracer.visit(iterator.into()));
    }

    fn clear(&self) {
        self.iterators.take();
    }

    fn copy_to(&self, clone: &Object) -> Option<Result<()>> {
        clone.native::<Self>()?.iterators.replace(self.each().collect());
        Some(Ok(()))
    }
}

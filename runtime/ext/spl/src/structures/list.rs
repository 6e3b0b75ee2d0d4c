//! `SplDoublyLinkedList`, `SplQueue` and `SplStack`, as a ring buffer.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use php2rs::iterate::Source;
use php2rs::{Array, Native, Object, Result, Str, StrBuf, Throw, Tracer, Value, heap, php_class, throw, ty};
use php2rs_ext_standard::serialize::{load_properties, reading, writing};

use crate::exceptions::{OutOfRangeException, RuntimeException, UnexpectedValueException};
use crate::support::{debug_info, members, overrides_iteration, read, undeclared};

php2rs::export! {
    classes: [SplDoublyLinkedList, SplQueue, SplStack],
}

/// Says that the direction cannot change.
const FIXED_DIRECTION: i64 = 4;

#[derive(Default)]
struct SplDoublyLinkedList {
    items: RefCell<VecDeque<Value>>,
    /// The first item's number. Items keep their numbers when others come and go at the front.
    first: Cell<i64>,
    /// `None` until it is set, when the class decides.
    flags: Cell<Option<i64>>,
    cursor: Cell<Cursor>,
}

#[derive(Clone, Copy, Default)]
struct Cursor {
    number: Option<i64>,
    key: i64,
}

fn list_of(this: &Object) -> &SplDoublyLinkedList {
    this.native().expect("the parent class has this state")
}

impl SplDoublyLinkedList {
    fn item(&self, number: i64) -> Option<Value> {
        self.items.borrow().get(usize::try_from(number - self.first.get()).ok()?).cloned()
    }

    fn start(&self, flags: i64) -> Cursor {
        let key = if flags & Self::IT_MODE_LIFO != 0 { self.count() as i64 - 1 } else { 0 };
        Cursor { number: (!self.is_empty()).then(|| self.first.get() + key), key }
    }

    fn step(&self, cursor: Cursor, flags: i64) -> Cursor {
        let Some(number) = cursor.number else { return cursor };
        let (is_backwards, deletes) = (flags & Self::IT_MODE_LIFO != 0, flags & Self::IT_MODE_DELETE != 0);
        let stride = if is_backwards { -1 } else { 1 };
        let number = self.item(number).and(self.item(number + stride)).map(|_| number + stride);
        if deletes {
            _ = if is_backwards { self.items.borrow_mut().pop_back() } else { self.take_first() };
        }
        Cursor { number, key: if deletes && !is_backwards { cursor.key } else { cursor.key + stride } }
    }

    fn take_first(&self) -> Option<Value> {
        self.items.borrow_mut().pop_front().inspect(|_| self.first.update(|first| first + 1))
    }

    /// The place that an offset names, which counts from the top in a stack.
    fn place(&self, this: &Object, index: &Value) -> Result<usize> {
        let index = integer(index)?;
        let index = usize::try_from(index).ok().filter(|&index| index < self.count()).ok_or_else(out_of_range)?;
        Ok(if self.get_iterator_mode(this) & Self::IT_MODE_LIFO != 0 { self.count() - 1 - index } else { index })
    }

    fn make_room(&self) -> Result<()> {
        let (count, capacity) = (self.count(), self.items.borrow().capacity());
        if count == capacity { heap::reserve(2 * count * size_of::<Value>()) } else { Ok(()) }
    }

    fn to_list(&self) -> Array {
        self.items.borrow().iter().collect()
    }
}

#[inline]
fn integer(index: &Value) -> Result<i64> {
    index.as_int().map_or_else(|| undeclared(ty!(INT), index)?.to_int(), Ok)
}

fn out_of_range() -> Throw {
    Throw::argument::<OutOfRangeException>(1, "is out of range")
}

fn empty(verb: &str) -> Throw {
    throw!(RuntimeException, "Can't {verb} an empty datastructure")
}

#[php_class(implements = "Iterator, Countable, ArrayAccess, Serializable", native, tentative)]
impl SplDoublyLinkedList {
    const IT_MODE_LIFO: i64 = 2;
    const IT_MODE_FIFO: i64 = 0;
    const IT_MODE_DELETE: i64 = 1;
    const IT_MODE_KEEP: i64 = 0;

    fn add(&self, this: &Object, index: i64, value: &Value) -> Result<()> {
        if index == self.count() as i64 {
            return self.push(value);
        }
        let place = self.place(this, &index.into())?;
        self.items.borrow_mut().insert(place, value.clone());
        let moved = |number| number + i64::from(number >= self.first.get() + place as i64);
        self.cursor.update(|cursor| Cursor { number: cursor.number.map(moved), ..cursor });
        Ok(())
    }

    fn pop(&self) -> Result<Value> {
        let last = self.items.borrow_mut().pop_back();
        last.ok_or_else(|| empty("pop from"))
    }

    fn shift(&self) -> Result<Value> {
        self.take_first().ok_or_else(|| empty("shift from"))
    }

    fn push(&self, value: &Value) -> Result<()> {
        self.make_room().map(|()| self.items.borrow_mut().push_back(value.clone()))
    }

    fn unshift(&self, value: &Value) -> Result<()> {
        self.make_room()?;
        self.first.update(|first| first - 1);
        self.items.borrow_mut().push_front(value.clone());
        Ok(())
    }

    fn top(&self) -> Result<Value> {
        self.items.borrow().back().cloned().ok_or_else(|| empty("peek at"))
    }

    fn bottom(&self) -> Result<Value> {
        self.items.borrow().front().cloned().ok_or_else(|| empty("peek at"))
    }

    fn __debug_info(&self, this: &Object) -> Array {
        debug_info(
            this,
            "SplDoublyLinkedList",
            [("flags", self.get_iterator_mode(this).into()), ("dllist", self.to_list().into())],
        )
    }

    fn count(&self) -> usize {
        self.items.borrow().len()
    }

    fn is_empty(&self) -> bool {
        self.count() == 0
    }

    fn set_iterator_mode(&self, this: &Object, mode: i64) -> Result<i64> {
        let flags = self.get_iterator_mode(this);
        if flags & FIXED_DIRECTION != 0 && (flags ^ mode) & Self::IT_MODE_LIFO != 0 {
            return Err(throw!(
                RuntimeException,
                "Iterators' LIFO/FIFO modes for SplStack/SplQueue objects are frozen"
            ));
        }
        self.flags.set(Some(mode & (Self::IT_MODE_LIFO | Self::IT_MODE_DELETE) | flags & FIXED_DIRECTION));
        Ok(self.get_iterator_mode(this))
    }

    fn get_iterator_mode(&self, this: &Object) -> i64 {
        self.flags.get().unwrap_or_else(|| match this.class() {
            class if class.is::<SplStack>() => FIXED_DIRECTION | Self::IT_MODE_LIFO,
            class if class.is::<SplQueue>() => FIXED_DIRECTION,
            _ => 0,
        })
    }

    fn offset_exists(&self, #[ty("")] index: &Value) -> Result<bool> {
        Ok((0..self.count() as i64).contains(&integer(index)?))
    }

    fn offset_get(&self, this: &Object, #[ty("")] index: &Value) -> Result<Value> {
        self.place(this, index).map(|place| self.items.borrow()[place].clone())
    }

    fn offset_set(&self, this: &Object, #[ty("")] index: &Value, value: &Value) -> Result<()> {
        if index.is_null() {
            self.push(value)
        } else {
            self.place(this, index).map(|place| self.items.borrow_mut()[place] = value.clone())
        }
    }

    fn offset_unset(&self, this: &Object, #[ty("")] index: &Value) -> Result<()> {
        let place = self.place(this, index)?;
        let removed = self.first.get() + place as i64;
        self.items.borrow_mut().remove(place);
        let moved = |number| (number != removed).then_some(number - i64::from(number > removed));
        self.cursor.update(|cursor| Cursor { number: cursor.number.and_then(moved), ..cursor });
        Ok(())
    }

    fn rewind(&self, this: &Object) {
        self.cursor.set(self.start(self.get_iterator_mode(this)));
    }

    fn current(&self) -> Value {
        self.cursor.get().number.and_then(|number| self.item(number)).into()
    }

    fn key(&self) -> i64 {
        self.cursor.get().key
    }

    fn prev(&self, this: &Object) {
        self.cursor.update(|cursor| self.step(cursor, self.get_iterator_mode(this) ^ Self::IT_MODE_LIFO));
    }

    fn next(&self, this: &Object) {
        self.cursor.update(|cursor| self.step(cursor, self.get_iterator_mode(this)));
    }

    fn valid(&self) -> bool {
        self.cursor.get().number.is_some()
    }

    fn unserialize(&self, data: &Str) -> Result<()> {
        if data.is_empty() {
            return Ok(());
        }
        self.items.take();
        reading(data, |reader| {
            let flags = read(reader, |flags| flags.as_int())?;
            let mut is_sound = flags.is_some();
            self.flags.update(|before| flags.or(before));
            while is_sound && reader.skip(b":") {
                is_sound = read(reader, Some)?.map(|item| self.push(&item)).transpose()?.is_some();
            }
            match is_sound && reader.rest().is_empty() {
                true => Ok(()),
                false => {
                    Err(throw!(UnexpectedValueException, "Error at offset {} of {} bytes", reader.offset(), data.len()))
                }
            }
        })
    }

    fn serialize(&self, this: &Object) -> Result<StrBuf> {
        writing(|writer| {
            writer.value(&self.get_iterator_mode(this).into())?;
            self.to_list().values().try_for_each(|item| {
                writer.out.push_byte(b':');
                writer.value(&item)
            })
        })
    }

    fn __serialize(&self, this: &Object) -> Array {
        Array::list([self.get_iterator_mode(this).into(), self.to_list().into(), members(this).into()])
    }

    fn __unserialize(&self, this: &Object, data: &Array) -> Result<()> {
        let array = |index: i64| data.value(index)?.into_array();
        let (Some(flags), Some(items), Some(members)) =
            (data.value(0).and_then(|flags| flags.as_int()), array(1), array(2))
        else {
            return Err(throw!(UnexpectedValueException, "Incomplete or ill-typed serialization data"));
        };
        self.flags.set(Some(flags));
        self.items.borrow_mut().extend(items.values());
        load_properties(this, &members)
    }
}

impl Native for SplDoublyLinkedList {
    fn trace(&self, tracer: &mut Tracer) {
        self.items.borrow().iter().for_each(|item| tracer.visit(item.into()));
    }

    fn clear(&self) {
        self.items.take();
    }

    fn copy_to(&self, clone: &Object) -> Option<Result<()>> {
        let copy = list_of(clone);
        copy.items.replace(self.items.borrow().clone());
        copy.flags.set(self.flags.get());
        copy.cursor.set(copy.start(Self::IT_MODE_FIFO));
        Some(Ok(()))
    }

    fn iterate(&self, this: &Object, by_reference: bool) -> Option<Result<Box<dyn Source>>> {
        let walk = || Walk { list: this.clone(), flags: self.get_iterator_mode(this), cursor: None };
        (!by_reference && !overrides_iteration(this.class())).then(|| Ok(Box::new(walk()) as _))
    }
}

/// Each `foreach` has its own place in the list.
struct Walk {
    list: Object,
    flags: i64,
    cursor: Option<Cursor>,
}

impl Source for Walk {
    fn next(&mut self) -> Result<Option<Value>> {
        let list = list_of(&self.list);
        let cursor = self.cursor.map_or_else(|| list.start(self.flags), |cursor| list.step(cursor, self.flags));
        Ok(self.cursor.insert(cursor).number.and_then(|number| list.item(number)))
    }

    fn key(&mut self) -> Result<Value> {
        Ok(self.cursor.map(|cursor| cursor.key).into())
    }
}

struct SplQueue;

#[php_class(extends = "SplDoublyLinkedList", tentative)]
impl SplQueue {
    fn enqueue(this: &Object, value: &Value) -> Result<()> {
        list_of(this).push(value)
    }

    fn dequeue(this: &Object) -> Result<Value> {
        list_of(this).shift()
    }
}

struct SplStack;

#[php_class(extends = "SplDoublyLinkedList")]
impl SplStack {}

//! `SplObjectStorage`.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;

use php2rs::{
    Array, Instance, Key, Native, Object, Probe, Result, Str, StrBuf, Tracer, Value, literal, ops, php_class, throw,
    type_error,
};
use php2rs_ext_standard::serialize::{Reader, load_properties, reading, writing};

use crate::exceptions::{OutOfBoundsException, RuntimeException, UnexpectedValueException};
use crate::support::{debug_info, members, overridden, read};

php2rs::export! {
    classes: [SplObjectStorage],
}

const COUNT_NORMAL: i64 = 0;

/// Both arrays are keyed by an object's id, or by what an overriding `getHash` gives.
#[derive(Default)]
struct SplObjectStorage {
    /// Its internal pointer is the iterator's.
    objects: RefCell<Array>,
    infos: RefCell<Array>,
    index: Cell<i64>,
}

pub(crate) fn debug_pairs(this: &Object, pairs: impl Iterator<Item = (Value, Value)>) -> Array {
    let storage: Array =
        pairs.map(|(object, info)| Array::record([(literal!("obj"), object), (literal!("inf"), info)])).collect();
    debug_info(this, "SplObjectStorage", [("storage", storage.into())])
}

#[inline]
fn key_for(this: &Object, object: &Value) -> Result<Value> {
    let id =
        object.as_object().ok_or_else(|| type_error!(1, "must be of type object, {} given", object.given_name()))?.id();
    let Some(method) = overridden(this.class(), literal!("gethash")) else { return Ok(i64::from(id).into()) };
    match method.call(this, &mut [object.clone()])? {
        hash if hash.as_str().is_some() => Ok(hash),
        other => Err(throw!(
            TypeError,
            "{}::getHash(): Return value must be of type string, {} returned",
            this.class().name,
            other.given_name()
        )),
    }
}

impl SplObjectStorage {
    fn pairs(&self) -> Vec<(Value, Value)> {
        self.objects.borrow().values().zip(self.infos.borrow().values()).collect()
    }

    fn lookup(&self, this: &Object, object: &Value) -> Result<Option<Value>> {
        key_for(this, object).map(|key| self.infos.borrow().value(Key::exact(&key)))
    }

    fn current_key(&self) -> Option<Value> {
        let objects = self.objects.borrow();
        Some(objects.entry_at(objects.cursor()?)?.0.into())
    }

    fn read_text(&self, this: &Object, reader: &mut Reader<'_>) -> Result<bool> {
        let count = if reader.skip(b"x:") { read(reader, |count| count.as_int())? } else { None };
        let Some(count @ 0..) = count else { return Ok(false) };
        for _ in 0..count {
            let may_be_object = matches!(reader.rest(), [b'O' | b'C' | b'r', ..]);
            let Some(object) = (if may_be_object { read(reader, Value::into_object)? } else { None }) else {
                return Ok(false);
            };
            let Some(info) = (if reader.skip(b",") { read(reader, Some)? } else { Some(Value::NULL) }) else {
                return Ok(false);
            };
            self.offset_set(this, &object.into(), &info)?;
            if !reader.skip(b";") {
                return Ok(false);
            }
        }
        let members = if reader.skip(b"m:") { read(reader, Value::into_array)? } else { None };
        members.map_or(Ok(false), |members| load_properties(this, &members).map(|()| true))
    }
}

#[php_class(implements = "Countable, SeekableIterator, Serializable, ArrayAccess", native, tentative)]
impl SplObjectStorage {
    #[php(since = "8.5", deprecated = "use method SplObjectStorage::offsetSet() instead")]
    fn attach(&self, this: &Object, #[ty("object")] object: &Value, #[default(null)] info: &Value) -> Result<()> {
        self.offset_set(this, object, info)
    }

    #[php(since = "8.5", deprecated = "use method SplObjectStorage::offsetUnset() instead")]
    fn detach(&self, this: &Object, #[ty("object")] object: &Value) -> Result<()> {
        self.offset_unset(this, object)
    }

    #[php(since = "8.5", deprecated = "use method SplObjectStorage::offsetExists() instead")]
    fn contains(&self, this: &Object, #[ty("object")] object: &Value) -> Result<bool> {
        self.offset_exists(this, object)
    }

    fn add_all(&self, this: &Object, storage: Instance<'_, SplObjectStorage>) -> Result<usize> {
        storage.state().pairs().iter().try_for_each(|(object, info)| self.offset_set(this, object, info))?;
        self.index.set(0);
        self.count(COUNT_NORMAL)
    }

    fn remove_all(&self, this: &Object, storage: Instance<'_, SplObjectStorage>) -> Result<usize> {
        storage.state().pairs().iter().try_for_each(|(object, _)| self.offset_unset(this, object))?;
        self.rewind();
        self.count(COUNT_NORMAL)
    }

    fn remove_all_except(&self, this: &Object, storage: Instance<'_, SplObjectStorage>) -> Result<usize> {
        for (object, _) in self.pairs() {
            if !storage.state().offset_exists(&storage, &object)? {
                self.offset_unset(this, &object)?;
            }
        }
        self.rewind();
        self.count(COUNT_NORMAL)
    }

    fn get_info(&self) -> Value {
        self.current_key().and_then(|key| self.infos.borrow().value(Key::exact(&key))).into()
    }

    fn set_info(&self, info: &Value) {
        self.current_key().inspect(|key| self.infos.borrow_mut().insert(Key::exact(key), info));
    }

    fn count(&self, #[default(COUNT_NORMAL)] _mode: i64) -> Result<usize> {
        Ok(self.objects.borrow().len())
    }

    fn rewind(&self) {
        self.objects.borrow_mut().set_cursor(0);
        self.index.set(0);
    }

    fn valid(&self) -> bool {
        self.objects.borrow().cursor().is_some()
    }

    fn key(&self) -> i64 {
        self.index.get()
    }

    #[php(returns = "object")]
    fn current(&self) -> Result<Value> {
        let current = self.current_key().and_then(|key| self.objects.borrow().value(Key::exact(&key)));
        current.ok_or_else(|| throw!(RuntimeException, "Called current() on invalid iterator"))
    }

    fn next(&self) {
        let mut objects = self.objects.borrow_mut();
        objects.cursor().inspect(|position| objects.set_cursor(position + 1));
        self.index.update(|index| index + 1);
    }

    #[php(firm)]
    fn seek(&self, offset: i64) -> Result<()> {
        if !(0..self.objects.borrow().len() as i64).contains(&offset) {
            return Err(throw!(OutOfBoundsException, "Seek position {offset} is out of range"));
        } else if offset < self.index.get() {
            self.rewind();
        }
        (self.index.get()..offset).for_each(|_| self.next());
        Ok(())
    }

    fn unserialize(&self, this: &Object, data: &Str) -> Result<()> {
        reading(data, |reader| match data.is_empty() || self.read_text(this, reader)? {
            true => Ok(()),
            false => {
                Err(throw!(UnexpectedValueException, "Error at offset {} of {} bytes", reader.offset(), data.len()))
            }
        })
    }

    fn serialize(&self, this: &Object) -> Result<StrBuf> {
        writing(|writer| {
            let pairs = self.pairs();
            writer.out.push(b"x:");
            writer.value(&pairs.len().into())?;
            for (object, info) in pairs {
                writer.value(&object)?;
                writer.out.push_byte(b',');
                writer.value(&info)?;
                writer.out.push_byte(b';');
            }
            writer.out.push(b"m:");
            writer.value(&this.mangled_properties().into())
        })
    }

    fn offset_exists(&self, this: &Object, #[ty("")] object: &Value) -> Result<bool> {
        Ok(self.lookup(this, object)?.is_some())
    }

    fn offset_get(&self, this: &Object, #[ty("")] object: &Value) -> Result<Value> {
        self.lookup(this, object)?.ok_or_else(|| throw!(UnexpectedValueException, "Object not found"))
    }

    fn offset_set(&self, this: &Object, #[ty("")] object: &Value, #[default(null)] info: &Value) -> Result<()> {
        let key = key_for(this, object)?;
        let mut objects = self.objects.borrow_mut();
        let known = objects.entry(Key::exact(&key));
        if known.is_null() {
            *known = object.clone();
        }
        self.infos.borrow_mut().insert(Key::exact(&key), info);
        Ok(())
    }

    fn offset_unset(&self, this: &Object, #[ty("")] object: &Value) -> Result<()> {
        let key = key_for(this, object)?;
        self.objects.borrow_mut().remove(Key::exact(&key));
        self.infos.borrow_mut().remove(Key::exact(&key));
        self.rewind();
        Ok(())
    }

    fn get_hash(&self, object: &Object) -> Str {
        crate::functions::spl_object_hash(object)
    }

    fn __serialize(&self, this: &Object) -> Array {
        let flat: Array = self.pairs().into_iter().flat_map(<[Value; 2]>::from).collect();
        Array::list([flat.into(), members(this).into()])
    }

    fn __unserialize(&self, this: &Object, data: &Array) -> Result<()> {
        let refuse = |reason: &str| Err(throw!(UnexpectedValueException, "{reason}"));
        let array = |index: i64| data.value(index)?.into_array();
        let Some((flat, members)) = array(0).zip(array(1)) else {
            return refuse("Incomplete or ill-typed serialization data");
        };
        if flat.len() % 2 == 1 {
            return refuse("Odd number of elements");
        }
        for (object, info) in flat.values().step_by(2).zip(flat.values().skip(1).step_by(2)) {
            if object.as_object().is_some() {
                self.offset_set(this, &object, &info)
            } else {
                refuse("Non-object key")
            }?;
        }
        load_properties(this, &members)
    }

    fn __debug_info(&self, this: &Object) -> Array {
        debug_pairs(this, self.pairs().into_iter())
    }
}

impl Native for SplObjectStorage {
    fn trace(&self, tracer: &mut Tracer) {
        [&self.objects, &self.infos].into_iter().for_each(|array| tracer.visit((&*array.borrow()).into()));
    }

    fn clear(&self) {
        self.objects.take();
        self.infos.take();
    }

    fn copy_to(&self, clone: &Object) -> Option<Result<()>> {
        let copy = clone.native::<Self>()?;
        Some(self.pairs().iter().try_for_each(|(object, info)| copy.offset_set(clone, object, info)))
    }

    fn probe_element(&self, this: &Object, key: &Value, probe: Probe) -> Option<Result<bool>> {
        let is_replaced = [literal!("offsetexists"), literal!("offsetget"), literal!("gethash")]
            .into_iter()
            .any(|name| overridden(this.class(), name).is_some());
        let passes = |info: Value| if probe == Probe::NotNull { !info.is_null() } else { info.is_truthy() };
        (!is_replaced && key.as_object().is_some()).then(|| Ok(self.lookup(this, key)?.is_some_and(passes)))
    }

    fn compare(&self, _this: &Object, other: &Object) -> Option<Result<Option<Ordering>>> {
        let infos = |storage: &Self| Value::from(&*storage.infos.borrow());
        match ops::compare(&infos(self), &infos(other.native()?)) {
            Ok(Ordering::Equal) => None,
            order => Some(order.map(|_| None)),
        }
    }
}

//! `WeakReference` and `WeakMap`. Both know an object by its id, and hear of its end before the id is reused.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::InternalIterator;
use crate::iterate::Source;
use crate::{
    Array, BuiltinClass, Key, Native, Object, Ref, Result, Slot, Tracer, Value, literal, php_class, request_local,
    throw,
};

/// What points weakly at one object.
#[derive(Default)]
struct Watchers {
    /// The id of its `WeakReference`.
    reference: Option<u32>,
    maps: Vec<Weak<Slot>>,
}

request_local! {
    static WATCHED: FxHashMap<u32, Watchers>;
}

fn watch<R>(object: &Object, change: impl FnOnce(&mut Watchers) -> R) -> R {
    let id = object.id();
    WATCHED.with(|watched| {
        change(watched.entry(id).or_insert_with(|| {
            object.on_free(Box::new(move || forget(id)));
            Watchers::default()
        }))
    })
}

fn forget(id: u32) {
    let Watchers { reference, maps } = WATCHED.with(|watched| watched.remove(&id)).unwrap_or_default();
    if let Some(reference) = reference.and_then(Object::by_id) {
        reference.native::<WeakReference>().inspect(|state| state.target.set(None));
    }
    // The values are released only once no map has the key.
    let _values: Vec<_> = maps.iter().filter_map(Weak::upgrade).map(|entries| remove(&entries, id)).collect();
}

fn remove(entries: &Slot, id: u32) -> Option<Value> {
    entries.with(|entries| entries.as_array_mut()?.remove(i64::from(id)))
}

#[derive(Default)]
pub struct WeakReference {
    target: Cell<Option<u32>>,
}

#[php_class(final, native, sealed, not_serializable)]
impl WeakReference {
    fn __construct(_this: &Object) -> Result<()> {
        Err(throw!(Error, "Direct instantiation of WeakReference is not allowed, use WeakReference::create instead"))
    }

    #[php(returns = "WeakReference")]
    fn create(object: &Object) -> Object {
        watch(object, |watchers| watchers.reference).and_then(Object::by_id).unwrap_or_else(|| {
            let reference = Object::allocate(Self::class(), &[]);
            reference.native::<Self>().inspect(|state| state.target.set(Some(object.id())));
            watch(object, |watchers| watchers.reference = Some(reference.id()));
            reference
        })
    }

    fn get(&self) -> Option<Object> {
        Object::by_id(self.target.get()?)
    }
}

impl Drop for WeakReference {
    fn drop(&mut self) {
        WATCHED.with(|watched| watched.get_mut(&self.target.get()?)?.reference.take());
    }
}

impl Native for WeakReference {
    fn debug_info(&self, _this: &Object) -> Option<Result<Array>> {
        Some(Ok(Array::record([(literal!("object"), self.get().into())])))
    }
}

pub struct WeakMap {
    /// An array by object id, which nothing else holds.
    entries: Rc<Slot>,
}

impl Default for WeakMap {
    fn default() -> Self {
        Self { entries: Rc::new(Slot::new(Array::new().into())) }
    }
}

fn as_key(key: &Value) -> Result<&Object> {
    key.as_object().ok_or_else(|| throw!(TypeError, "WeakMap key must be an object"))
}

fn object_at(key: Key<'_>) -> Option<Object> {
    Object::by_id(key.as_int()? as u32)
}

impl WeakMap {
    fn snapshot(&self) -> Array {
        self.entries.raw().into_array().unwrap_or_default()
    }

    fn find(&self, object: &Object) -> Option<Value> {
        self.snapshot().value(i64::from(object.id()))
    }

    fn require(&self, key: &Value) -> Result<Value> {
        let object = as_key(key)?;
        self.find(object)
            .ok_or_else(|| throw!(Error, "Object {}#{} not contained in WeakMap", object.class().name, object.id()))
    }

    fn store(&self, object: &Object, value: Value) {
        if self.find(object).is_none() {
            watch(object, |watchers| {
                watchers.maps.retain(|map| map.strong_count() > 0 && map.as_ptr() != Rc::as_ptr(&self.entries));
                watchers.maps.push(Rc::downgrade(&self.entries));
            });
        }
        self.entries
            .with(|entries| Some(std::mem::replace(entries.as_array_mut()?.entry(i64::from(object.id())), value)));
    }

    fn reference(&self, object: &Object) -> Option<Ref> {
        self.entries.with(|entries| Some(entries.as_array_mut()?.get_mut(i64::from(object.id()))?.make_reference()))
    }
}

#[php_class(final, native, sealed, not_serializable, implements = "ArrayAccess, Countable, IteratorAggregate")]
impl WeakMap {
    fn offset_get(&self, #[ty("")] object: &Value) -> Result<Value> {
        self.require(object)
    }

    fn offset_set(&self, #[ty("")] object: &Value, value: &Value) -> Result<()> {
        if object.is_null() {
            return Err(throw!(Error, "Cannot append to WeakMap"));
        }
        as_key(object).map(|object| self.store(object, value.clone()))
    }

    fn offset_exists(&self, #[ty("")] object: &Value) -> Result<bool> {
        Ok(self.find(as_key(object)?).is_some_and(|value| !value.is_null()))
    }

    fn offset_unset(&self, #[ty("")] object: &Value) -> Result<()> {
        remove(&self.entries, as_key(object)?.id());
        Ok(())
    }

    fn count(&self) -> usize {
        self.snapshot().len()
    }

    #[php(returns = "Iterator")]
    fn get_iterator(this: &Object) -> Result<Object> {
        InternalIterator::over(this)
    }
}

impl Native for WeakMap {
    fn trace(&self, tracer: &mut Tracer) {
        self.snapshot()
            .entries()
            .for_each(|(key, value)| tracer.visit_while_alive(key.as_int().unwrap_or(0) as u32, value));
    }

    fn clear(&self) {
        self.entries.replace(Array::new().into());
    }

    fn copy_to(&self, clone: &Object) -> Option<Result<()>> {
        let clone = clone.native::<Self>()?;
        for (key, value) in self.snapshot().entries() {
            object_at(key).inspect(|object| clone.store(object, value.copy_element()));
        }
        Some(Ok(()))
    }

    fn debug_info(&self, _this: &Object) -> Option<Result<Array>> {
        let pair = |(key, value): (_, &Value)| {
            Array::record([(literal!("key"), object_at(key).into()), (literal!("value"), value.copy_element())])
        };
        Some(Ok(self.snapshot().entries().map(pair).collect()))
    }

    fn element_for_change(&self, _this: &Object, key: &Value) -> Option<Result<Ref>> {
        if key.is_null() {
            return Some(Err(throw!(Error, "Cannot append to WeakMap")));
        }
        self.require(key).map(|_| self.reference(key.as_object()?)).transpose()
    }

    fn iterate(&self, this: &Object, by_reference: bool) -> Option<Result<Box<dyn Source>>> {
        Some(Ok(Box::new(Walk { map: this.clone(), by_reference, position: 0, key: None })))
    }
}

struct Walk {
    map: Object,
    by_reference: bool,
    position: usize,
    key: Option<u32>,
}

impl Source for Walk {
    fn next(&mut self) -> Result<Option<Value>> {
        let Some(map) = self.map.native::<WeakMap>() else { return Ok(None) };
        let entries = map.snapshot();
        let Some((position, object)) =
            entries.seek(self.position).and_then(|at| Some((at, object_at(entries.entry_at(at)?.0)?)))
        else {
            return Ok(None);
        };
        drop(entries);
        (self.position, self.key) = (position + 1, Some(object.id()));
        Ok(if self.by_reference { map.reference(&object).map(Value::from) } else { map.find(&object) })
    }

    fn key(&mut self) -> Result<Value> {
        Ok(self.key.and_then(Object::by_id).into())
    }
}

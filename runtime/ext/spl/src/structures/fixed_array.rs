//! `SplFixedArray`.

use std::cell::RefCell;

use php2rs::classes::InternalIterator;
use php2rs::iterate::Source;
use php2rs::{
    Array, BuiltinClass, Here, Key, Native, Object, Result, Tracer, Value, View, heap, literal, php_class, throw,
    value_error,
};
use php2rs_ext_standard::serialize::load_properties;

use crate::exceptions::{InvalidArgumentException, OutOfBoundsException};
use crate::support::overridden;

php2rs::export! {
    classes: [SplFixedArray],
}

/// The elements are a list, so that they count towards the memory limit and `toArray` copies nothing.
#[derive(Default)]
struct SplFixedArray(RefCell<Array>);

#[inline]
fn integer(index: &Value) -> Result<i64> {
    let key = match index.view() {
        View::Int(index) => return Ok(index),

        View::Null => return Err(throw!(Error, "[] operator not supported for SplFixedArray")),
        _ => index.to_key()?.and_then(|key| key.as_int()),
    };
    key.ok_or_else(|| throw!(TypeError, "Cannot access offset of type {} on SplFixedArray", index.type_name()))
}

impl SplFixedArray {
    #[inline]
    fn replace(&self, index: &Value, value: Value) -> Result<()> {
        let index = integer(index)?;
        let replaced = self.0.borrow_mut().get_mut(index).map(|slot| *slot = value);
        replaced.ok_or_else(out_of_bounds)
    }

    fn with_properties(&self, this: &Object) -> Array {
        let mut all = self.to_array();
        this.mangled_properties().entries().for_each(|(key, value)| all.insert(key, value));
        all
    }
}

#[cold]
fn out_of_bounds() -> php2rs::Throw {
    throw!(OutOfBoundsException, "Index invalid or out of range")
}

#[php_class(implements = "IteratorAggregate, ArrayAccess, Countable, JsonSerializable", native, tentative)]
impl SplFixedArray {
    fn __construct(&self, #[default(0)] size: i64) -> Result<()> {
        if self.count() == 0 || size < 0 { self.set_size(size).map(drop) } else { Ok(()) }
    }

    #[php(
        since = "8.4",
        deprecated = "this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()"
    )]
    fn __wakeup(&self, this: &Object) -> Result<()> {
        let Some(properties) = this.dynamic_properties().filter(|_| self.count() == 0) else { return Ok(()) };
        self.0.replace(properties.values().collect());
        properties.keys().try_for_each(|name| this.unset(&name.to_str(), None))
    }

    #[php(firm)]
    fn __serialize(&self, this: &Object) -> Array {
        self.with_properties(this)
    }

    #[php(firm)]
    fn __unserialize(&self, this: &Object, data: &Array) -> Result<()> {
        if self.count() > 0 {
            return Ok(());
        }
        let mut members = Array::new();
        for (key, value) in data.iter() {
            if key.as_int().is_some() { self.0.borrow_mut().push(value) } else { members.insert(key, value) }
        }
        load_properties(this, &members)
    }

    fn count(&self) -> usize {
        self.0.borrow().len()
    }

    fn to_array(&self) -> Array {
        self.0.borrow().clone()
    }

    #[php(returns = "SplFixedArray")]
    fn from_array(array: &Array, #[default(true)] preserveKeys: bool) -> Result<Object> {
        let keys = if preserveKeys {
            array.keys().map(|key| key.as_int().filter(|&index| index >= 0)).collect()
        } else {
            Some((0..array.len() as i64).collect())
        };
        let keys: Vec<i64> =
            keys.ok_or_else(|| throw!(InvalidArgumentException, "array must contain only positive integer keys"))?;
        let size = keys.iter().max().map_or(Some(0), |last| last.checked_add(1));
        let size = size.ok_or_else(|| throw!(InvalidArgumentException, "integer overflow detected"))?;
        let object = Self::class().instantiate(Here)?;
        if let Some(fixed) = object.native::<Self>() {
            fixed.set_size(size)?;
            keys.into_iter().zip(array.values()).for_each(|(index, value)| fixed.0.borrow_mut().insert(index, value));
        }
        Ok(object)
    }

    fn get_size(&self) -> usize {
        self.count()
    }

    #[php(returns = "true")]
    fn set_size(&self, size: i64) -> Result<bool> {
        let size = usize::try_from(size).map_err(|_| value_error!(1, "must be greater than or equal to 0"))?;
        heap::reserve(size.saturating_mul(size_of::<Value>()))?;
        let mut elements = self.0.borrow_mut();
        if size < elements.len() || size > 2 * elements.len() {
            let mut kept = Array::with_capacity(size);
            elements.values().take(size).for_each(|value| kept.push(value));
            *elements = kept;
        }
        (elements.len()..size).for_each(|_| elements.push(Value::NULL));
        Ok(true)
    }

    fn offset_exists(&self, #[ty("")] index: &Value) -> Result<bool> {
        let index = integer(index)?;
        Ok(self.0.borrow().get(index).is_some_and(|value| !value.is_null()))
    }

    fn offset_get(&self, #[ty("")] index: &Value) -> Result<Value> {
        let index = integer(index)?;
        self.0.borrow().value(index).ok_or_else(out_of_bounds)
    }

    fn offset_set(&self, #[ty("")] index: &Value, value: &Value) -> Result<()> {
        self.replace(index, value.clone())
    }

    fn offset_unset(&self, #[ty("")] index: &Value) -> Result<()> {
        self.replace(index, Value::NULL)
    }

    #[php(firm, returns = "Iterator")]
    fn get_iterator(this: &Object) -> Result<Object> {
        InternalIterator::over(this)
    }

    #[php(firm)]
    fn json_serialize(&self) -> Array {
        self.to_array()
    }
}

impl Native for SplFixedArray {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit((&*self.0.borrow()).into());
    }

    fn clear(&self) {
        self.0.take();
    }

    fn copy_to(&self, clone: &Object) -> Option<Result<()>> {
        clone.native::<Self>()?.0.replace(Self::to_array(self));
        Some(Ok(()))
    }

    fn debug_info(&self, this: &Object) -> Option<Result<Array>> {
        Some(Ok(self.with_properties(this)))
    }

    fn to_array(&self, this: &Object) -> Option<Array> {
        Some(self.with_properties(this))
    }

    fn probe_element(&self, this: &Object, key: &Value, _probe: php2rs::Probe) -> Option<Result<bool>> {
        let method = overridden(this.class(), literal!("offsetexists"))?;
        Some(method.call(this, &mut [key.clone()]).map(|verdict| verdict.is_truthy()))
    }

    fn iterate(&self, this: &Object, by_reference: bool) -> Option<Result<Box<dyn Source>>> {
        let is_own = overridden(this.class(), literal!("getiterator")).is_none()
            || php2rs::frame::with_top(|frame| frame.scope()).is_some_and(|scope| scope.is_builtin());
        (!by_reference && is_own).then(|| Ok(Box::new(Walk { array: this.clone(), index: -1 }) as _))
    }
}

struct Walk {
    array: Object,
    index: i64,
}

impl Source for Walk {
    fn next(&mut self) -> Result<Option<Value>> {
        self.index += 1;
        Ok(self.array.native::<SplFixedArray>().and_then(|fixed| fixed.0.borrow().value(Key::Int(self.index))))
    }

    fn key(&mut self) -> Result<Value> {
        Ok(self.index.into())
    }
}

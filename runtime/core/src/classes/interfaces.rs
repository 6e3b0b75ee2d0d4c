//! The interfaces that syntax works through.

use crate::{Object, Str, Value, php_class};

pub struct Traversable;

#[php_class(interface)]
impl Traversable {}

pub struct Iterator;

#[php_class(interface, implements = "Traversable", tentative)]
impl Iterator {
    fn current(this: &Object) -> Value;
    fn next(this: &Object);
    fn key(this: &Object) -> Value;
    fn valid(this: &Object) -> bool;
    fn rewind(this: &Object);
}

pub struct IteratorAggregate;

#[php_class(interface, implements = "Traversable", tentative)]
impl IteratorAggregate {
    #[php(returns = "Traversable")]
    fn get_iterator(this: &Object) -> Object;
}

pub struct ArrayAccess;

#[php_class(interface, tentative)]
impl ArrayAccess {
    fn offset_exists(this: &Object, offset: &Value) -> bool;
    fn offset_get(this: &Object, offset: &Value) -> Value;
    fn offset_set(this: &Object, offset: &Value, value: &Value);
    fn offset_unset(this: &Object, offset: &Value);
}

pub struct Countable;

#[php_class(interface, tentative)]
impl Countable {
    fn count(this: &Object) -> i64;
}

pub struct Stringable;

#[php_class(interface)]
impl Stringable {
    fn __to_string(this: &Object) -> Str;
}

pub struct Serializable;

#[php_class(interface)]
impl Serializable {
    #[php(returns = "")]
    fn serialize(this: &Object) -> Value;
    #[php(returns = "")]
    fn unserialize(this: &Object, data: &Str) -> Value;
}

//! `ReflectionReference`.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use php2rs::{Array, Key, Object, Result, Str, StrBuf, Value, php_class};

use crate::reflector::{Held, Subject, refuse};

php2rs::export! {
    classes: [ReflectionReference],
}

#[derive(Clone)]
struct Reference(Value);

impl Subject for Reference {}

struct ReflectionReference;

#[php_class(final, native = Held::<Reference>, not_serializable, sealed)]
impl ReflectionReference {
    #[php(returns = "?ReflectionReference")]
    fn from_array_element(#[ty("array")] array: &Value, #[ty("string|int")] key: &Value) -> Result<Option<Object>> {
        let element = array.as_array().and_then(|array: &Array| array.get(Key::exact(key)));
        let element = element.ok_or_else(|| refuse!("Array key not found"))?;
        // A reference with one holder acts as a value, unless it holds the very array.
        let counts = element.as_reference().is_some_and(|reference| {
            reference.is_shared()
                || reference.get().as_array().is_some() && reference.get().address() == array.address()
        });
        counts.then(|| Reference(element.clone()).wrap::<Self>()).transpose()
    }

    /// Twenty bytes that tell references apart and hide their addresses.
    fn get_id(this: &Object) -> Result<Str> {
        static SECRET: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        let (address, mut id) = (Reference::of(this)?.0.address(), StrBuf::new());
        (0..3).for_each(|part| id.push(&SECRET.hash_one((address, part)).to_le_bytes()));
        id.truncate(20);
        Ok(id.finish())
    }

    #[php(private)]
    fn __clone(_this: &Object) {}

    #[php(private)]
    fn __construct(_this: &Object) -> Result<()> {
        Err(refuse!("Use ReflectionReference::fromArrayElement() instead"))
    }
}

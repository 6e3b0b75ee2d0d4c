//! The attributes that PHP declares.

use crate::{Array, BuiltinClass, Object, Result, Str, Value, literal, php_class};

pub struct Attribute;

#[php_class(final, attribute = "Attribute")]
impl Attribute {
    const TARGET_CLASS: i64 = 1;
    const TARGET_FUNCTION: i64 = 2;
    const TARGET_METHOD: i64 = 4;
    const TARGET_PROPERTY: i64 = 8;
    const TARGET_CLASS_CONSTANT: i64 = 16;
    const TARGET_PARAMETER: i64 = 32;
    const TARGET_CONSTANT: i64 = 64;
    const TARGET_ALL: i64 = 127;
    const IS_REPEATABLE: i64 = 128;

    property!(public flags: "int");

    fn __construct(this: &Object, #[default(Attribute::TARGET_ALL)] flags: i64) -> Result<()> {
        initialise(this, [flags.into()])
    }
}

/// Writes the properties of a final class, in their order.
fn initialise<const N: usize>(this: &Object, values: [Value; N]) -> Result<()> {
    let class = this.class();
    class
        .slots
        .iter()
        .zip(values)
        .try_for_each(|(property, value)| this.set(&property.name, value, Some(class)).map(drop))
}

macro_rules! markers {
    ($($name:ident),*) => {$(
        pub struct $name;

        #[php_class(final, sealed, attribute = "Attribute")]
        impl $name {
            fn __construct(_this: &Object) {}
        }
    )*};
}

markers!(ReturnTypeWillChange, AllowDynamicProperties, SensitiveParameter, Override);

pub struct DelayedTargetValidation;

#[php_class(final, sealed, attribute = "Attribute")]
impl DelayedTargetValidation {}

pub struct Deprecated;

#[php_class(final, sealed, attribute = "Attribute")]
impl Deprecated {
    property!(public protected_set readonly message: "?string");
    property!(public protected_set readonly since: "?string");

    fn __construct(
        this: &Object,
        #[default(null)] message: Option<&Str>,
        #[default(null)] since: Option<&Str>,
    ) -> Result<()> {
        initialise(this, [message.into(), since.into()])
    }
}

pub struct NoDiscard;

#[php_class(final, sealed, attribute = "Attribute")]
impl NoDiscard {
    property!(public protected_set readonly message: "?string");

    fn __construct(this: &Object, #[default(null)] message: Option<&Str>) -> Result<()> {
        initialise(this, [message.into()])
    }
}

/// What a backtrace shows in place of an argument that has `#[\SensitiveParameter]`.
#[derive(Default)]
pub struct SensitiveParameterValue;

impl SensitiveParameterValue {
    pub(crate) fn of(value: Value) -> Object {
        Object::allocate(Self::class(), &[value])
    }
}

#[php_class(final, native, sealed, not_serializable)]
impl SensitiveParameterValue {
    property!(private readonly value: "mixed");

    fn __construct(this: &Object, value: &Value) -> Result<()> {
        initialise(this, [value.clone()])
    }

    fn get_value(this: &Object) -> Result<Value> {
        this.get(&literal!("value"), Some(Self::class()))
    }

    fn __debug_info(_this: &Object) -> Array {
        Array::new()
    }
}

impl crate::Native for SensitiveParameterValue {
    fn copy_to(&self, _clone: &Object) -> Option<Result<()>> {
        Some(Ok(()))
    }

    fn to_array(&self, _this: &Object) -> Option<Array> {
        Some(Array::new())
    }
}

//! `ReflectionEnum` and the reflectors of its cases.

use php2rs::{Array, ClassKind, Constant, Flags, Object, Result, Str, Value, php_class, text};

use crate::class::{self, ReflectionClass, class};
use crate::constant::{ReflectionClassConstant, constant};
use crate::reflector::{Subject, refuse, refuse_with_code};
use crate::types;

php2rs::export! {
    classes: [ReflectionEnum, ReflectionEnumUnitCase, ReflectionEnumBackedCase],
}

pub(crate) fn is_case(constant: &Constant) -> bool {
    constant.decl.flags.contains(Flags::CASE)
}

pub(crate) fn backing_value(case: &'static Constant) -> Result<Option<Value>> {
    Ok(case.value()?.as_object().and_then(|case| case.slots().get(1)).map(|slot| slot.get()))
}

fn reflect_case(case: &'static Constant) -> Result<Object> {
    match case.class().decl.backing.is_declared() {
        true => case.wrap::<ReflectionEnumBackedCase>(),
        false => case.wrap::<ReflectionEnumUnitCase>(),
    }
}

pub(crate) struct ReflectionEnum;

#[php_class(extends = "ReflectionClass")]
impl ReflectionEnum {
    fn __construct(this: &Object, #[ty("object|string")] objectOrClass: &Value) -> Result<()> {
        ReflectionClass::__construct(this, objectOrClass)?;
        match class(this)? {
            class if class.kind() == ClassKind::Enum => Ok(()),
            other => Err(refuse_with_code(text!("Class \"{}\" is not an enum", other.name), -1)),
        }
    }

    fn has_case(this: &Object, name: &Str) -> Result<bool> {
        Ok(class(this)?.constants.get(name).is_some_and(|constant| is_case(constant)))
    }

    #[php(returns = "ReflectionEnumUnitCase")]
    fn get_case(this: &Object, name: &Str) -> Result<Object> {
        let class = class(this)?;
        match class.constants.get(name) {
            Some(case) if is_case(case) => reflect_case(case),
            Some(_) => Err(refuse!("{}::{name} is not a case", class.name)),
            None => Err(refuse!("Case {}::{name} does not exist", class.name)),
        }
    }

    fn get_cases(this: &Object) -> Result<Array> {
        class(this)?.constants.values().copied().filter(|constant| is_case(constant)).map(reflect_case).collect()
    }

    fn is_backed(this: &Object) -> Result<bool> {
        Ok(class(this)?.decl.backing.is_declared())
    }

    #[php(returns = "?ReflectionNamedType")]
    fn get_backing_type(this: &Object) -> Result<Option<Object>> {
        types::reflect(class(this)?.decl.backing)
    }
}

struct ReflectionEnumUnitCase;

#[php_class(extends = "ReflectionClassConstant")]
impl ReflectionEnumUnitCase {
    fn __construct(this: &Object, #[ty("object|string")] class: &Value, constant: &Str) -> Result<()> {
        ReflectionClassConstant::__construct(this, class, constant)?;
        match self::constant(this)? {
            case if is_case(case) => Ok(()),
            other => Err(refuse!("Constant {}::{constant} is not a case", other.class().name)),
        }
    }

    #[php(returns = "ReflectionEnum")]
    fn get_enum(this: &Object) -> Result<Object> {
        class::reflect(constant(this)?.class())
    }

    #[php(returns = "UnitEnum")]
    fn get_value(this: &Object) -> Result<Value> {
        constant(this)?.value()
    }
}

struct ReflectionEnumBackedCase;

#[php_class(extends = "ReflectionEnumUnitCase")]
impl ReflectionEnumBackedCase {
    fn __construct(this: &Object, #[ty("object|string")] class: &Value, constant: &Str) -> Result<()> {
        ReflectionEnumUnitCase::__construct(this, class, constant)?;
        match self::constant(this)?.class() {
            class if class.decl.backing.is_declared() => Ok(()),
            pure => Err(refuse!("Enum case {}::{constant} is not a backed case", pure.name)),
        }
    }

    #[php(returns = "string|int")]
    fn get_backing_value(this: &Object) -> Result<Option<Value>> {
        backing_value(constant(this)?)
    }
}

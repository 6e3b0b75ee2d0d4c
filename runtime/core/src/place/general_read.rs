//! Reading a place, with every diagnostic and magic method.

use super::{Step, string_offset};
use crate::property::{Fetch, Probe};
use crate::{
    Arg, Array, Callee, Here, Key, Literal, Object, Result, Value, View, classes, diagnose, frame, literal, throw,
};

#[cold]
#[inline(never)]
pub(super) fn read(root: Arg<'_>, steps: &[Step<'_>], fetch: Fetch) -> Result<Value> {
    steps.iter().try_fold(root.get(), |container, step| match step {
        Step::Index(key) => element(&container, key, fetch),
        Step::Append => Err(throw!(Error, "Cannot use [] for reading")),
        Step::Property(name) => match container.as_object() {
            Some(object) => object.fetch(&name.to_str()?, frame::scope(), fetch).map(|value| value.get()),
            None if fetch == Fetch::Quiet => Ok(Value::NULL),
            None => {
                diagnose!(WARNING, "Attempt to read property \"{}\" on {}", name.to_str()?, container.given_name())?;
                Ok(Value::NULL)
            }
        },
    })
}

fn element(container: &Value, key: &Value, fetch: Fetch) -> Result<Value> {
    match container.view() {
        View::Array(array) => array_element(array, key, fetch),
        View::Str(string) => string_offset::read(string, key, fetch),
        View::Object(object) => {
            if fetch == Fetch::Quiet && !offset_call(object, literal!("offsetexists"), &mut [key.get()])?.is_truthy() {
                return Ok(Value::NULL);
            }
            offset_get(object, key).map(Value::dereferenced)
        }
        _ if fetch == Fetch::Quiet => Ok(Value::NULL),
        _ => diagnose!(WARNING, "Trying to access array offset on {}", container.given_name()).map(|()| Value::NULL),
    }
}

/// `key` as an array key. `misuse` spells the error for a type that cannot be one, with `{}` for the type.
pub(super) fn array_key(key: &Value, misuse: &str) -> Result<Value> {
    key.to_key()?.ok_or_else(|| throw!(TypeError, "{}", misuse.replace("{}", &key.type_name().to_string())))
}

pub(super) const BAD_KEY: &str = "Cannot access offset of type {} on array";

pub(super) fn warn_undefined_key(key: Key<'_>) -> Result<()> {
    diagnose!(WARNING, "Undefined array key {key}")
}

fn array_element(array: &Array, key: &Value, fetch: Fetch) -> Result<Value> {
    let key = array_key(key, BAD_KEY)?;
    let key = Key::exact(&key);
    match array.value(key) {
        Some(value) => Ok(value),
        None if fetch == Fetch::Quiet => Ok(Value::NULL),
        None => warn_undefined_key(key).map(|()| Value::NULL),
    }
}

/// Calls one of `ArrayAccess`'s methods, by its lower-case name. The result may be a reference.
pub(super) fn offset_call(object: &Object, name: Literal, arguments: &mut [Value]) -> Result<Value> {
    let class = object.class();
    let method = (class.methods.get(&name).filter(|_| class.is::<classes::ArrayAccess>()))
        .ok_or_else(|| throw!(Error, "Cannot use object of type {} as array", class.name))?;
    Callee::bound(method, object).call_for_reference(Here, arguments)
}

pub(super) fn offset_get(object: &Object, key: &Value) -> Result<Value> {
    offset_call(object, literal!("offsetget"), &mut [key.get()])
}

#[cold]
#[inline(never)]
pub(super) fn probe(root: Arg<'_>, steps: &[Step<'_>], probe: Probe) -> Result<bool> {
    let Some((last, steps)) = steps.split_last() else { return probe.passes(&root.get()) };
    let container = read(root, steps, Fetch::Quiet)?;
    Ok(match (last, container.view()) {
        (Step::Property(name), View::Object(object)) => object.probe(&name.to_str()?, frame::scope(), probe)?,
        (Step::Index(key), View::Array(array)) => {
            let key = array_key(key, "Cannot access offset of type {} in isset or empty")?;
            array.value(Key::exact(&key)).map_or(Ok(false), |value| probe.passes(&value))?
        }
        (Step::Index(key), View::Str(string)) => {
            string_offset::probe(string, key)?.is_some_and(|byte| probe == Probe::NotNull || byte != b'0')
        }
        (Step::Index(key), View::Object(object)) => {
            if let Some(verdict) =
                object.any_native().and_then(|native| native.probe_element(object, &key.get(), probe))
            {
                return verdict;
            }
            offset_call(object, literal!("offsetexists"), &mut [key.get()])?.is_truthy()
                && (probe == Probe::NotNull || offset_get(object, key)?.is_truthy())
        }
        _ => false,
    })
}

#[cold]
#[inline(never)]
pub(super) fn list_element(source: Arg<'_>, key: Arg<'_>) -> Result<Value> {
    let source = source.get();
    match source.view() {
        View::Array(_) | View::Object(_) => element(&source, &key, Fetch::Loud),
        View::Null => Ok(Value::NULL),
        _ => diagnose!(WARNING, "Cannot use {} as array", source.type_name()).map(|()| Value::NULL),
    }
}

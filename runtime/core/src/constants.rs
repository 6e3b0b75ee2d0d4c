//! Global constants.

use crate::recent::Recent;
use crate::{Annotations, NameTable, Result, Str, Value, diagnose, extension, lowercase, request_local, text, throw};

#[derive(Clone)]
pub struct Defined {
    pub name: Str,
    pub value: Value,
    pub annotations: &'static Annotations,
    pub file: Option<&'static crate::File>,
}

request_local! {
    static DEFINED: NameTable<Defined>;
    static COMPUTED: NameTable<Value>;
    static RECENT: Recent<(Str, Option<&'static extension::BuiltinConstant>)>;
}

/// A name's key, and the builtin that it means.
fn look_up(name: &Str) -> (Str, Option<&'static extension::BuiltinConstant>) {
    RECENT.with(|recent| recent.get(name, |name| (key(name), extension::constant(&key(name)))))
}

/// A namespace is matched in any case, and the name within it exactly.
fn key(name: &Str) -> Str {
    let name = name.slice(usize::from(name.starts_with(b"\\"))..);
    match memchr::memrchr(b'\\', &name) {
        Some(end) => text!("{}{}", lowercase(&name.slice(..end)), name.slice(end..)),
        None => name,
    }
}

fn keyword(name: &Str) -> Option<Value> {
    let keywords = [("true", Value::TRUE), ("false", Value::FALSE), ("null", Value::NULL)];
    keywords.into_iter().find(|(keyword, _)| name.eq_ignore_ascii_case(keyword.as_bytes())).map(|(_, value)| value)
}

pub fn is_defined(name: &Str) -> bool {
    let (key, builtin) = look_up(name);
    builtin.is_some() || DEFINED.with(|defined| defined.contains_key(&key)) || keyword(&key).is_some()
}

pub fn find(name: &Str) -> Result<Option<Value>> {
    let (key, builtin) = look_up(name);
    if builtin.is_none()
        && let Some(constant) = DEFINED.with(|defined| defined.get(&key).cloned())
    {
        constant.annotations.warn_if_deprecated(false, None, || text!("Constant {}", constant.name))?;
        return Ok(Some(constant.value));
    }
    let Some(builtin) = builtin else { return Ok(keyword(&key)) };
    if let Some(deprecation) = builtin.deprecation {
        diagnose!(DEPRECATED, "Constant {key} is deprecated {deprecation}")?;
    }
    value_of(builtin).map(Some)
}

/// A builtin constant's value, which is computed once in a request.
pub fn value_of(builtin: &extension::BuiltinConstant) -> Result<Value> {
    if builtin.is_fixed {
        return (builtin.value)();
    }
    let key = Str::from(builtin.name);
    if let Some(value) = COMPUTED.with(|computed| computed.get(&key).cloned()) {
        return Ok(value);
    }
    let value = (builtin.value)()?;
    COMPUTED.with(|computed| computed.insert(key, value.clone()));
    Ok(value)
}

/// The constant `name`, or else the global one that an unqualified name in a namespace falls back to.
pub fn get(name: &Str, fallback: Option<&Str>) -> Result<Value> {
    match (find(name)?, fallback) {
        (None, Some(fallback)) => find(fallback)?,
        (found, _) => found,
    }
    .ok_or_else(|| throw!(Error, "Undefined constant \"{name}\""))
}

/// Like [`get`], keeping the value in `memo` unless each use must be reported as deprecated.
#[inline]
pub fn get_through(memo: &crate::Memo, name: &Str, fallback: Option<&Str>) -> Result<Value> {
    if let Some(value) = memo.get() {
        return Ok(value);
    }
    let is_annotated = |name: &Str| {
        DEFINED.with(|defined| defined.get(&key(name)).is_some_and(|it| !it.annotations.attributes.is_empty()))
            || extension::constant(name).is_some_and(|it| it.deprecation.is_some())
    };
    let value = get(name, fallback)?;
    if !is_annotated(name) && !fallback.is_some_and(is_annotated) {
        memo.set(value.clone());
    }
    Ok(value)
}

/// Defines a constant, or warns and gives `false` if it exists.
pub fn define(name: &Str, value: Value, annotations: &'static Annotations) -> Result<bool> {
    if is_defined(name) || *name == *"__COMPILER_HALT_OFFSET__" {
        return diagnose!(WARNING, "Constant {} already defined, this will be an error in PHP 9", key(name))
            .map(|()| false);
    }
    let file = crate::frame::with_user(|frame| frame.decl().file);
    DEFINED.with(|defined| defined.insert(key(name), Defined { name: name.clone(), value, annotations, file }));
    Ok(true)
}

/// A constant that the program has defined, with no report of its deprecation.
pub fn find_defined(name: &Str) -> Option<Defined> {
    DEFINED.with(|defined| defined.get(&key(name)).cloned())
}

/// The constants that the program has defined.
pub fn defined() -> Vec<Defined> {
    DEFINED.with(|defined| defined.values().cloned().collect())
}

//! Class constants and enum cases, which are evaluated on first use.

use super::Constant;
use crate::{Class, ClassKind, Flags, Result, Str, Typing, Value, classes, frame, throw};

impl Class {
    /// `Class::NAME`, as the running code sees it.
    pub fn constant(self, name: &Str) -> Result<Value> {
        let class = self.name;
        let constant = *self.constants.get(name).ok_or_else(|| throw!(Error, "Undefined constant {class}::{name}"))?;
        if !constant.is_visible_from(frame::scope()) {
            return Err(throw!(Error, "Cannot access {} constant {class}::{name}", constant.decl.flags.visibility()));
        } else if self.kind() == ClassKind::Trait {
            return Err(throw!(Error, "Cannot access trait constant {class}::{name} directly"));
        }
        constant.value()
    }

    /// `Class::{$name}`.
    pub fn constant_named(self, name: &Value) -> Result<Value> {
        match name.as_str() {
            Some(name) if name.eq_ignore_ascii_case(b"class") => Ok(self.name.into()),
            Some(name) => self.constant(name),
            None => Err(throw!(TypeError, "Cannot use value of type {} as class constant name", name.type_name())),
        }
    }
}

impl Constant {
    pub fn is_visible_from(&self, scope: Option<Class>) -> bool {
        self.class().admits(self.decl.flags, self.class(), scope)
    }

    pub fn value(&'static self) -> Result<Value> {
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        if self.is_evaluating.replace(true) {
            let owner = if frame::scope() == Some(self.class()) { "self".into() } else { self.class().name.to_str() };
            return Err(throw!(Error, "Cannot declare self-referencing constant {owner}::{}", self.decl.name));
        }
        let value = self.evaluate();
        self.is_evaluating.set(false);
        value.inspect(|value| self.value.set(value.clone()))
    }

    fn evaluate(&self) -> Result<Value> {
        let (class, decl) = (self.class(), self.decl);
        let value = decl.value.evaluate(Some(class))?;
        if decl.flags.contains(Flags::CASE) {
            return Ok(classes::enumeration::new_case(class, decl.name, value).into());
        }
        decl.ty.coerce(&value, Typing::Strict, class.into())?.ok_or_else(|| {
            let given = value.type_name();
            throw!(
                TypeError,
                "Cannot assign {given} to class constant {}::{} of type {}",
                class.name,
                decl.name,
                decl.ty
            )
        })
    }
}

//! Class constants and enum cases, which are evaluated on first use.

use super::{Asker, Constant};
use crate::place::PropertySite;
use crate::{Class, ClassKind, Flags, Result, Str, Typing, Value, classes, frame, throw};

impl Class {
    /// `Class::NAME`, as the running code sees it.
    pub fn constant(self, name: &Str) -> Result<Value> {
        let class = self.name;
        let constant =
            *self.constants.get(name).ok_or_else(|| throw!(Error, "Undefined constant {}::{name}", self.spelling()))?;
        if !constant.is_visible_from(frame::scope()) {
            return Err(throw!(Error, "Cannot access {} constant {class}::{name}", constant.decl.flags.visibility()));
        } else if self.kind() == ClassKind::Trait {
            return Err(throw!(Error, "Cannot access trait constant {class}::{name} directly"));
        }
        if !constant.decl.annotations.attributes.is_empty() {
            constant.warn_if_deprecated(self)?;
        }
        constant.value()
    }

    /// [`Class::constant`] for a name in code. `scope` is given where it can vary.
    #[inline(never)]
    pub fn constant_at(self, site: &'static PropertySite, scope: Option<Self>) -> Result<Value> {
        let known = self.known_constants.search(Asker::new(site, scope), || {
            let constant = *self.constants.get(&site.name)?;
            let is_plain = constant.decl.annotations.attributes.is_empty() && self.kind() != ClassKind::Trait;
            (is_plain && constant.is_visible_from(frame::scope())).then_some(constant)
        });
        known.and_then(|constant| constant.value.get()).map_or_else(|| self.constant(&site.name), Ok)
    }

    /// How the running code most likely names this class, since PHP's messages repeat that.
    fn spelling(self) -> Str {
        if frame::is_in_constant() && frame::scope() == Some(self) {
            "self".into()
        } else {
            crate::text!("{}", self.name)
        }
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
        // PHP looks for a loop only from the first constant that another one names.
        let is_nested = frame::is_in_constant();
        if is_nested && self.is_evaluating.replace(true) {
            let owner = self.class().spelling();
            return Err(throw!(Error, "Cannot declare self-referencing constant {owner}::{}", self.decl.name));
        }
        let value = self.evaluate();
        self.is_evaluating.update(|is_evaluating| is_evaluating && !is_nested);
        let value = value?;
        // An autoloader may have evaluated it meanwhile.
        Ok(self.value.get().unwrap_or_else(|| {
            self.value.set(value.clone());
            value
        }))
    }

    #[cold]
    fn warn_if_deprecated(&self, named: Class) -> Result<()> {
        // The message may be this very constant.
        if self.is_warning.replace(true) {
            return Ok(());
        }
        let noun = if self.decl.flags.contains(Flags::CASE) { "Enum case" } else { "Constant" };
        let subject = || crate::text!("{noun} {}::{}", named.name, self.decl.name);
        let outcome = self.decl.annotations.warn_if_deprecated(self.class().is_builtin(), Some(self.class()), subject);
        self.is_warning.set(false);
        outcome
    }

    fn evaluate(&self) -> Result<Value> {
        let (class, decl) = (self.class(), self.decl);
        let value = decl.value.evaluate(Some(class))?;
        if decl.flags.contains(Flags::CASE) {
            class.check_backing()?;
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

//! The constants whose values are known when the program is built.

use php2rs_ir::{ClassName, FunctionId, GlobalName, Hoisted, Initializer, Literal};

use super::{World, reports_use};
use crate::builtins::TABLE;
use crate::{Kinds, Ty};

pub enum KnownConstant<'u> {
    /// It is sure to be defined.
    Literal(&'u Literal),
    /// It has this type once it is defined, and reading it has no other effect.
    Typed(Ty),
    /// Reading it may raise a diagnostic each time.
    Reported,
}

impl KnownConstant<'_> {
    pub(crate) fn ty(&self) -> Ty {
        match self {
            Self::Literal(literal) => Ty::from(*literal),
            Self::Typed(ty) => *ty,
            Self::Reported => Ty::ANY,
        }
    }
}

impl<'u> World<'u> {
    pub fn constant(&self, name: &GlobalName) -> KnownConstant<'u> {
        let is_unclaimed = |name: &[u8]| {
            !self.defines_any_constant && !self.constants.keys().any(|own| own.eq_ignore_ascii_case(name))
        };
        let name = match &name.fallback {
            Some(fallback) if is_unclaimed(&name.name) => fallback,
            Some(_) => return KnownConstant::Typed(Ty::ANY),
            None => &name.name,
        };
        match (TABLE.constants.get(&**name), self.constants.get(&**name).map(Vec::as_slice)) {
            (Some(Some(literal)), _) => KnownConstant::Literal(literal),
            (Some(None), _) => KnownConstant::Typed(Kinds::STRING.into()),
            (None, Some([Some(literal)])) if !self.defines_any_constant && !name.contains(&b'\\') => {
                KnownConstant::Typed(Ty::from(*literal))
            }
            (None, _) => KnownConstant::Typed(Ty::ANY),
        }
    }

    /// Whether a class constant of this name is the same to the body `caller` whatever scope that runs in.
    pub fn is_constant_stable(&self, caller: FunctionId, name: &[u8]) -> bool {
        let mut namesakes =
            self.unit.classes.iter().flat_map(|class| &class.constants).filter(|constant| *constant.name == *name);
        !self.has_free_scope(caller)
            || !self.is_open && namesakes.all(|constant| constant.modifiers.visibility == php2rs_ir::Visibility::Public)
    }

    pub fn class_constant(&self, caller: FunctionId, class: &ClassName, name: &[u8]) -> KnownConstant<'u> {
        let mut namesakes =
            self.unit.classes.iter().flat_map(|class| &class.constants).filter(|constant| *constant.name == *name);
        if namesakes.any(|constant| reports_use(&constant.annotations)) {
            return KnownConstant::Reported;
        }
        let found = self.resolve(caller, class).and_then(|id| {
            let mut lineage = self.lineage(id).take_while(|&id| {
                self.unit.class(id).traits.is_empty() && self.unit.class(id).kind != php2rs_ir::ClassKind::Trait
            });
            lineage.find_map(|owner| {
                Some((id, owner, self.unit.class(owner).constants.iter().find(|constant| *constant.name == *name)?))
            })
        });
        let Some((id, owner, constant)) = found else { return KnownConstant::Typed(Ty::ANY) };
        let is_declared = self.scope(caller) == Some(id)
            || self.unit.class(id).parent.is_none()
                && self.unit.has_entry
                && self.unit.files[0].hoisted.contains(&Hoisted::Class(id));
        match &constant.value {
            _ if constant.is_case => KnownConstant::Typed(Ty::object(Some(owner))),
            Some(Initializer::Literal(literal)) if self.satisfies(literal.into(), None, constant.ty.as_ref()) => {
                let is_visible = id == owner && self.admits(owner, constant.modifiers.visibility, self.scope(caller));
                if is_declared && is_visible {
                    KnownConstant::Literal(literal)
                } else {
                    KnownConstant::Typed(literal.into())
                }
            }
            _ => KnownConstant::Typed(self.declared_type(Some(owner), constant.ty.as_ref())),
        }
    }
}

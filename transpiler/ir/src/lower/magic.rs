//! Constants, magic constants and `::class`.

use php2rs_syntax::ast::{self, Magic, NameKind, SymbolKind};

use super::{Lowerer, Result};
use crate::{ExprKind, FunctionKind, Literal};

fn string(bytes: &[u8]) -> ExprKind {
    ExprKind::Literal(Literal::String(bytes.into()))
}

impl Lowerer {
    pub(super) fn constant(&self, name: &ast::Name) -> ExprKind {
        let resolved = self.names.resolve(SymbolKind::Constant, name);
        let global = resolved.fallback.as_ref().unwrap_or(&resolved.name);
        ExprKind::Literal(match (global.to_ascii_lowercase().as_slice(), self.halt_offset) {
            (b"null", _) => Literal::Null,
            (b"true", _) => Literal::Bool(true),
            (b"false", _) => Literal::Bool(false),
            (_, Some(offset)) if **global == *b"__COMPILER_HALT_OFFSET__" && name.kind != NameKind::Qualified => {
                Literal::Int(offset.into())
            }
            _ => return ExprKind::Constant(resolved),
        })
    }

    pub(super) fn magic(&self, magic: Magic) -> ExprKind {
        let is_closure = matches!(self.function.kind, FunctionKind::Closure { .. });
        match (magic, &self.class) {
            (Magic::Line, _) => ExprKind::Literal(Literal::Int(self.at.line.into())),
            (Magic::File, _) => ExprKind::File,
            (Magic::Directory, _) => ExprKind::Directory,
            (Magic::Namespace, _) => string(&self.names.namespace),
            (Magic::Property, _) => string(self.function.property.as_deref().unwrap_or_default()),
            (Magic::Function | Magic::Method, _) if is_closure => ExprKind::ClosureName,
            (Magic::Method, Some(class)) if self.function.kind == FunctionKind::Method => {
                string(&[&class.name, b"::".as_slice(), &self.function.name].concat())
            }
            (Magic::Function | Magic::Method, _) => string(&self.function.name),
            (Magic::Trait, Some(class)) if class.kind == ast::ClassKind::Trait => string(&class.name),
            (Magic::Class, Some(class)) if self.is_scope_known() && !class.is_anonymous => string(&class.name),
            (Magic::Class, class) if class.is_some() || is_closure => ExprKind::ScopeName,
            (Magic::Class | Magic::Trait, _) => string(b""),
        }
    }

    pub(super) fn name_of_class(&mut self, source: &ast::ClassRef) -> Result<ExprKind> {
        let class = match source {
            ast::ClassRef::Value(value) if super::place::string_literal(value).is_none() => {
                let value = self.expr(value)?;
                if let Some(ty) = super::constant::literal_type(&value) {
                    return Err(self.error(format!("Cannot use \"::class\" on {ty}")));
                }
                crate::ClassName::Value(Box::new(value))
            }
            _ => self.class_ref(source)?,
        };
        self.check_scope(&class)?;
        Ok(self.known_name(&class).map_or(ExprKind::NameOfClass(class), |name| string(&name)))
    }
}

//! Constant expressions: what they may hold, and the initializers that they become.

use php2rs_syntax::ast::{self, BinaryOp, ExprKind as Ast, ItemMode, UnaryOp};

use super::body::Body;
use super::names::scope_word;
use super::operator::{literal_truth, reachable};
use super::place::string_literal;
use super::types::describe;
use super::{Lowerer, Result};
use crate::{
    ArrayItem, ClassName, Expr, ExprKind, Function, FunctionKind, Initializer, Literal, StmtKind, Type, TypeAtom,
};

/// Whether `new` and `(object)` may appear.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Objects {
    Allowed,
    Refused,
}

/// A constant expression and, if it is made of literals alone, the name of its type.
pub(super) struct Constant {
    pub(super) initializer: Initializer,
    pub(super) type_name: Option<&'static str>,
}

impl Constant {
    pub(super) fn is_null(&self) -> bool {
        matches!(self.initializer, Initializer::Literal(Literal::Null))
    }

    /// Converts an `int` that has to be a `float`. Gives the names of both types if the value cannot have type `ty`.
    pub(super) fn fit(&mut self, ty: Option<&Type>) -> Option<(&'static str, String)> {
        let (ty, type_name) = (ty?, self.type_name?);
        let has = |atoms: &[TypeAtom]| ty.0.iter().any(|atom| *atom == TypeAtom::Mixed || atoms.contains(atom));
        let fits = match self.initializer {
            Initializer::Literal(Literal::Null) => has(&[TypeAtom::Null]),
            Initializer::Literal(Literal::Bool(value)) => {
                has(&[TypeAtom::Bool, if value { TypeAtom::True } else { TypeAtom::False }])
            }
            Initializer::Literal(Literal::Int(value)) if !has(&[TypeAtom::Int]) => {
                self.initializer = Initializer::Literal(Literal::Float(value as f64));
                has(&[TypeAtom::Float])
            }
            Initializer::Literal(Literal::Int(_)) => true,
            Initializer::Literal(Literal::Float(_)) => has(&[TypeAtom::Float]),
            Initializer::Literal(Literal::String(_)) => has(&[TypeAtom::String]),
            Initializer::EmptyArray | Initializer::Code { .. } => has(&[TypeAtom::Array, TypeAtom::Iterable]),
        };
        (!fits).then(|| (type_name, describe(ty)))
    }
}

/// The type of a literal, or of an array of literals.
pub(super) fn literal_type(expr: &Expr) -> Option<&'static str> {
    Some(match &expr.kind {
        ExprKind::Literal(Literal::Null) => "null",
        ExprKind::Literal(Literal::Bool(_)) => "bool",
        ExprKind::Literal(Literal::Int(_)) => "int",
        ExprKind::Literal(Literal::Float(_)) => "float",
        ExprKind::Literal(Literal::String(_)) => "string",
        ExprKind::Array(items) if items.iter().all(is_literal_item) => "array",
        _ => return None,
    })
}

fn is_literal_item(item: &ArrayItem) -> bool {
    match item {
        ArrayItem::Value { key, value } => key.iter().chain([value]).all(|expr| literal_type(expr).is_some()),
        ArrayItem::Spread(value) => literal_type(value).is_some(),
        ArrayItem::Reference { .. } => false,
    }
}

impl Lowerer {
    pub(super) fn initializer(&mut self, source: &ast::Expr, objects: Objects) -> Result<Constant> {
        let outer = std::mem::take(&mut self.body);
        let value = self.constant_expr(source, objects)?;
        let body = std::mem::replace(&mut self.body, outer);
        let type_name = literal_type(&value);
        let initializer = match value.kind {
            ExprKind::Literal(literal) => Initializer::Literal(literal),
            ExprKind::Array(items) if items.is_empty() => Initializer::EmptyArray,
            _ => {
                let (function, line) = (self.reserve_function(), source.at.line);
                let statements = vec![crate::Stmt { kind: StmtKind::Return(Some(value)), line }];
                let class = self.class.as_ref().map(|class| class.id);
                self.functions[function.index()] =
                    Some(Function { class, ..Body::finish(body, FunctionKind::Initializer, statements, line, line) });
                Initializer::Code {
                    function,
                    text: crate::export::constant(source, &|kind, name| self.names.resolve(kind, name).name).into(),
                }
            }
        };
        Ok(Constant { initializer, type_name })
    }

    /// Leaves the location as it is, since PHP reports errors in these at the declaration.
    pub(super) fn constant_expr(&mut self, source: &ast::Expr, objects: Objects) -> Result<Expr> {
        let at = self.at;
        self.check_constant(source, objects)?;
        self.body.is_constant = true;
        let value = self.expr(source);
        (self.body.is_constant, self.at) = (false, at);
        value
    }

    /// PHP builds an array of literals while it compiles, so its faults are compile errors.
    pub(super) fn check_literal_array(&self, items: &[ArrayItem]) -> Result<()> {
        let fault = items.iter().find_map(|item| match item {
            ArrayItem::Value { key: Some(Expr { kind: ExprKind::Array(_), .. }), .. } => {
                Some("Illegal offset type".to_owned())
            }
            ArrayItem::Spread(value @ Expr { kind: ExprKind::Literal(_), .. }) => {
                Some(format!("Only arrays and Traversables can be unpacked, {} given", literal_type(value)?))
            }
            _ => None,
        });
        fault.filter(|_| items.iter().all(is_literal_item)).map_or(Ok(()), |message| Err(self.error(message)))
    }

    fn check_constant(&self, expr: &ast::Expr, objects: Objects) -> Result<()> {
        use UnaryOp::*;
        let is_static = |class: &ast::ClassRef| matches!(class, ast::ClassRef::Name(name) if matches!(scope_word(name), Some(ClassName::Static)));
        let is_dynamic =
            |class: &ast::ClassRef| matches!(class, ast::ClassRef::Value(value) if string_literal(value).is_none());
        let operands: Vec<&ast::Expr> = match &expr.kind {
            Ast::Int(_) | Ast::Float(_) | Ast::String(_) | Ast::Constant(_) | Ast::Magic(_) => return Ok(()),
            Ast::Array { items, .. } if items.iter().flatten().all(|item| item.mode != ItemMode::Reference) => {
                items.iter().flatten().flat_map(|item| item.key.iter().chain([&item.value])).collect()
            }
            Ast::Index { base, index } => [&**base].into_iter().chain(index.as_deref()).collect(),
            Ast::Property { object, name, .. } => vec![object, name],
            Ast::Unary {
                op:
                    Not | BitwiseNot | Plus | Minus | IntCast | FloatCast | StringCast | BoolCast | ArrayCast | UnsetCast,
                operand,
            } => vec![operand],
            Ast::Unary { op: ObjectCast, operand } => {
                refuse_if!(self, objects == Objects::Refused, "Object casts are not supported in this context");
                vec![operand]
            }
            Ast::Chain { first, rest } if rest.iter().all(|(op, _)| *op != BinaryOp::Pipe) => {
                reachable(first, rest).collect()
            }
            Ast::Ternary { condition, then, otherwise } => match literal_truth(condition) {
                Some(true) => vec![then],
                Some(false) => vec![otherwise],
                None => vec![condition, then, otherwise],
            },
            Ast::ClassConstant { class, name } => {
                refuse_if!(
                    self,
                    is_dynamic(class),
                    "Dynamic class names are not allowed in compile-time class constant references"
                );
                refuse_if!(self, is_static(class), "\"static::\" is not allowed in compile-time constants");
                vec![name]
            }
            Ast::NameOfClass(class) => {
                refuse_if!(self, is_dynamic(class), "(expression)::class cannot be used in constant expressions");
                refuse_if!(
                    self,
                    is_static(class),
                    "static::class cannot be used for compile-time class name resolution"
                );
                return Ok(());
            }
            Ast::New { class, arguments } => {
                refuse_if!(self, objects == Objects::Refused, "New expressions are not supported in this context");
                refuse_if!(
                    self,
                    matches!(class, ast::ClassRef::Anonymous(_)),
                    "Cannot use anonymous class in constant expression"
                );
                refuse_if!(self, is_dynamic(class), "Cannot use dynamic class name in constant expression");
                refuse_if!(self, is_static(class), "\"static\" is not allowed in compile-time constants");
                let ast::Arguments::List(list) = arguments else { return Ok(()) };
                refuse_if!(
                    self,
                    list.iter().any(|it| it.is_spread),
                    "Argument unpacking in constant expressions is not supported"
                );
                list.iter().map(|argument| &argument.value).collect()
            }
            Ast::Closure(function) if matches!(function.body, ast::Body::Block(_)) => {
                refuse_if!(self, !function.modifiers.is_static, "Closures in constant expressions must be static");
                refuse_if!(self, !function.uses.is_empty(), "Cannot use(...) variables in constant expression");
                return Ok(());
            }
            Ast::Call { callee: ast::Callee::Name(_), arguments: ast::Arguments::Placeholder } => return Ok(()),
            Ast::Call { callee: ast::Callee::Value(name), arguments: ast::Arguments::Placeholder } => {
                refuse_if!(
                    self,
                    string_literal(name).is_none(),
                    "Cannot use dynamic function name in constant expression"
                );
                return Ok(());
            }
            Ast::Call { callee: ast::Callee::Static { class, name }, arguments: ast::Arguments::Placeholder } => {
                refuse_if!(self, is_dynamic(class), "Cannot use dynamic class name in constant expression");
                refuse_if!(self, is_static(class), "\"static\" is not allowed in compile-time constants");
                refuse_if!(
                    self,
                    string_literal(name).is_none(),
                    "Cannot use dynamic method name in constant expression"
                );
                return Ok(());
            }
            _ => return Err(self.error("Constant expression contains invalid operations")),
        };
        operands.into_iter().try_for_each(|operand| self.check_constant(operand, objects))
    }
}

//! Which bodies only compute with numbers, and so can neither warn nor throw nor run other code.
//!
//! No backtrace is taken below such a body, so it needs no frame while it calls another.

use php2rs_ir::{BinaryOp, Expr, ExprKind, FunctionId, Node, Place, StmtKind, walk};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{CallPlan, Kinds, Receiver, Ty, Variant, Version, World};

type Key = (FunctionId, Variant);

pub(crate) fn silent_versions(world: &World<'_>, versions: &FxHashMap<Key, Version>) -> FxHashSet<Key> {
    let callees = |(&key, version): (&Key, &Version)| Some((key, Body { world, id: key.0, version }.callees()?));
    let candidates: Vec<_> = versions.iter().filter_map(callees).collect();
    let mut silent: FxHashSet<_> = candidates.iter().map(|(key, _)| *key).collect();
    while let Some((loud, _)) = candidates
        .iter()
        .find(|(key, callees)| silent.contains(key) && !callees.iter().all(|callee| silent.contains(callee)))
    {
        silent.remove(loud);
    }
    silent
}

struct Body<'a> {
    world: &'a World<'a>,
    id: FunctionId,
    version: &'a Version,
}

impl Body<'_> {
    /// What the body calls, if it is silent apart from that.
    fn callees(&self) -> Option<Vec<Key>> {
        let (mut is_silent, mut callees) = (!self.world.needs_callee(self.id), Vec::new());
        walk(&self.world.unit.function(self.id).body, &mut |node| {
            is_silent = is_silent
                && match node {
                    Node::Stmt(stmt) => self.is_silent_statement(&stmt.kind),
                    Node::Expr(expr) => self.is_silent_expression(expr, &mut callees),
                    Node::Place(place, _) => self.is_scalar(place),
                    Node::Class(_) => false,
                };
        });
        is_silent.then_some(callees)
    }

    fn is_scalar(&self, place: &Place) -> bool {
        place.as_variable().is_some_and(|variable| self.version.storage[variable.index()].is_unboxed())
    }

    /// A float is no such condition, since `NAN` warns.
    fn is_condition(&self, expr: &Expr) -> bool {
        self.version.ty(expr).is(Kinds::BOOL | Kinds::INT)
    }

    fn is_silent_statement(&self, kind: &StmtKind) -> bool {
        match kind {
            StmtKind::If { arms, .. } => arms.iter().all(|(condition, _)| self.is_condition(condition)),
            StmtKind::Return(value) => {
                let ty = value.as_ref().map_or(Kinds::NULL.into(), |value| self.version.ty(value));
                let declared = self.world.unit.function(self.id).return_type.as_ref();
                self.world.satisfies(ty, None, declared) && (value.is_some() || declared.is_none())
            }
            kind => matches!(kind, StmtKind::Expr(_)),
        }
    }

    fn is_silent_expression(&self, expr: &Expr, callees: &mut Vec<Key>) -> bool {
        let ty = |expr: &Expr| self.version.ty(expr);
        match (&expr.kind, self.version.plan(expr)) {
            (ExprKind::Literal(_) | ExprKind::Read(_) | ExprKind::Assign { .. }, _) => true,
            (ExprKind::Binary { op, left, right }, _) => is_silent_operation(*op, ty(left), ty(right)),
            (ExprKind::Update { target, op, value }, _) => {
                is_silent_operation(*op, self.version.root(target), ty(value))
            }
            (ExprKind::Compare { left, right, .. }, _) => ty(left).is(Kinds::NUMBER) && ty(right).is(Kinds::NUMBER),
            (ExprKind::Not(operand), _) => self.is_condition(operand),
            (ExprKind::And(parts) | ExprKind::Or(parts), _) => parts.iter().all(|part| self.is_condition(part)),
            (ExprKind::Conditional { arms, .. }, _) => arms.iter().all(|(condition, _)| self.is_condition(condition)),
            (ExprKind::Call(call), &CallPlan::Direct(function, variant, Receiver::None)) => {
                callees.push((function, variant));
                let mut pairs = self.world.unit.function(function).parameters.iter().zip(&call.arguments);
                pairs
                    .all(|(parameter, argument)| self.world.satisfies(ty(&argument.value), None, parameter.ty.as_ref()))
            }
            _ => false,
        }
    }
}

fn is_silent_operation(op: BinaryOp, left: Ty, right: Ty) -> bool {
    let are = |kinds| left.is(kinds) && right.is(kinds);
    match op {
        BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => are(Kinds::NUMBER),
        BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => are(Kinds::INT),
        BinaryOp::Modulo | BinaryOp::ShiftLeft | BinaryOp::ShiftRight => are(Kinds::INT) && right.range.low > 0,
        BinaryOp::Divide | BinaryOp::Power | BinaryOp::Concat => false,
    }
}

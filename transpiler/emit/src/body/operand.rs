//! Evaluating several operands in PHP's order, within what Rust lets code borrow.

use php2rs_analysis::{CallPlan, Kinds, written_variable};
use php2rs_ir::{Access, Expr, ExprKind, Node, Place, Root, VarId, walk_expr};
use proc_macro2::TokenStream;

use super::Body;
use crate::code::Code;

/// Whether evaluating it can do nothing but warn of an undefined variable.
pub(super) fn is_simple(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) => true,
        ExprKind::Read(Place { root: Root::Variable(_) | Root::This, steps }) => steps.is_empty(),
        _ => false,
    }
}

fn contains<'e>(expr: &'e Expr, mut test: impl FnMut(Node<'e>) -> bool) -> bool {
    let mut is_found = false;
    walk_expr(expr, &mut |node| is_found = is_found || test(node));
    is_found
}

pub(super) fn mentions(expr: &Expr, variable: VarId) -> bool {
    contains(expr, |node| match node {
        Node::Place(place, _) => matches!(place.root, Root::Variable(root) if root == variable),
        Node::Expr(expr) => matches!(expr.kind, ExprKind::Closure(_) | ExprKind::ListElement { .. }),
        Node::Stmt(_) | Node::Class(_) => false,
    })
}

impl<'a> Body<'_, 'a> {
    /// Whether evaluating `expr` may change a variable that only this body can reach.
    pub(super) fn changes(&self, expr: &Expr, variable: VarId) -> bool {
        let is_target = |place: &Place| written_variable(place) == Some(variable);
        self.usage.is_changed[variable.index()]
            && contains(expr, |node| match node {
                Node::Place(place, access) => access != Access::Read && is_target(place),
                Node::Expr(call @ Expr { kind: ExprKind::Call(_) | ExprKind::New { .. }, .. }) => {
                    let arguments = super::call::arguments_of(call).iter().enumerate();
                    let mut passed = arguments.filter(
                        |(_, argument)| matches!(&argument.value.kind, ExprKind::Read(place) if is_target(place)),
                    );
                    !matches!(self.version.plan(call), CallPlan::Guessed(_))
                        && passed.any(|(index, argument)| self.may_take_reference(call, index, argument))
                }
                Node::Stmt(_) | Node::Expr(_) | Node::Class(_) => false,
            })
    }

    /// Whether it matters that the variable `expr` is read after `others` have been evaluated.
    fn must_wait(&self, expr: &Expr, others: &[&Expr]) -> bool {
        let (ExprKind::Read(place), Some(variable)) = (&expr.kind, expr.as_variable()) else { return false };
        let is_fragile = self.usage.is_shared(variable) || self.version.root(place).may_be(Kinds::UNDEFINED);
        others.iter().any(|other| !is_simple(other) && (is_fragile || self.changes(other, variable)))
    }

    /// Evaluates operands of which the plain variables are read last. With `is_forced`, all the others run in `before`.
    pub(super) fn operands(&mut self, operands: &[&'a Expr], is_forced: bool, before: &mut TokenStream) -> Vec<Code> {
        let is_staged =
            is_forced || (0..operands.len()).any(|index| self.must_wait(operands[index], &operands[index + 1..]));
        let evaluate = |operand: &&'a Expr| match self.expr(operand) {
            code if is_staged && !is_simple(operand) => self.bind(code, before),
            code => code,
        };
        operands.iter().map(evaluate).collect()
    }

    /// Evaluates `expr` now, although `later` runs before it is used.
    pub(super) fn early(&mut self, expr: &'a Expr, later: impl IntoIterator<Item = &'a Expr>) -> Code {
        let code = self.expr(expr);
        match expr.as_variable() {
            // The block makes even an unboxed variable a copy that is taken in its turn.
            Some(variable) if later.into_iter().any(|other| self.changes(other, variable)) => {
                let code = code.owned();
                Code::new(code.form, quote::quote!(({ #code })))
            }
            _ => code,
        }
    }
}

//! Assignments, updates and increments.

use php2rs_syntax::ast;

use super::list::pattern_items;
use super::place::{Use, is_globals, is_this};
use super::{Lowerer, Result};
use crate::{Direction, Expr, ExprKind, Fixity, Place, Step};

impl Lowerer {
    pub(super) fn assigned_target(&mut self, target: &ast::Expr) -> Result<Place> {
        refuse_if!(self, is_this(target), "Cannot re-assign $this");
        self.written_target(target)
    }

    fn updated_target(&mut self, target: &ast::Expr) -> Result<Place> {
        self.written_as(target, Use::Quiet, |this| this.written_target(target))
    }

    fn written_target(&mut self, target: &ast::Expr) -> Result<Place> {
        let place = self.target(target, Use::Write)?;
        self.note_write(&place);
        Ok(place)
    }

    pub(super) fn bound_target(&mut self, target: &ast::Expr) -> Result<Place> {
        refuse_if!(self, is_this(target), "Cannot re-assign $this");
        let place = self.target(target, Use::Write)?;
        self.note_rebinding(&place);
        Ok(place)
    }

    pub(super) fn assign(&mut self, target: &ast::Expr, value: &ast::Expr) -> Result<Expr> {
        if pattern_items(target).is_some() {
            return self.assign_list(target, value);
        }
        let (target, at) = (self.assigned_target(target)?, self.at);
        let value = self.expr(value)?;
        // A write has the line of its target's last operand.
        self.at = at;
        Ok(self.store(target, value))
    }

    pub(super) fn assign_reference(&mut self, target: &ast::Expr, source: &ast::Expr) -> Result<Expr> {
        let target = self.bound_target(target)?;
        refuse_if!(self, is_globals(source), "Cannot acquire reference to $GLOBALS");
        self.check_not_builtin(source)?;
        let source = self.reference_or_value(source)?;
        Ok(self.make(ExprKind::AssignReference { target, source }))
    }

    pub(super) fn update(&mut self, target: &ast::Expr, op: ast::BinaryOp, value: &ast::Expr) -> Result<Expr> {
        let Some(op) = super::operator::arithmetic(op) else { return self.assign_if_null(target, value) };
        let (target, at) = (self.updated_target(target)?, self.at);
        let value = Box::new(self.expr(value)?);
        if !target.steps.is_empty() {
            self.at = at;
        }
        Ok(self.make(ExprKind::Update { target, op, value }))
    }

    fn assign_if_null(&mut self, target: &ast::Expr, value: &ast::Expr) -> Result<Expr> {
        let (mut bindings, place) = (Vec::new(), self.assigned_target(target)?);
        refuse_if!(self, place.steps.iter().any(|step| matches!(step, Step::Append)), "Cannot use [] for reading");
        let (read, written) = self.duplicate(&mut bindings, place);
        let (current, value) = (self.make(ExprKind::ReadQuietly(read)), self.expr(value)?);
        let assignment = self.store(written, value);
        let result = self.make(ExprKind::Coalesce(vec![current, assignment]));
        Ok(self.scoped(bindings, Vec::new(), result))
    }

    pub(super) fn increment(&mut self, target: &ast::Expr, direction: Direction, result: Fixity) -> Result<Expr> {
        let target = self.updated_target(target)?;
        Ok(self.make(ExprKind::Increment { target, direction, result }))
    }
}

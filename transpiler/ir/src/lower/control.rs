//! `if`, `while`, `for`, `do`, `switch` and `try`.

use std::slice;

use php2rs_syntax::{MAX_NESTING, ast};

use super::body::Shared;
use super::jump::{Enclosing, Loop};
use super::{Lowerer, Result};
use crate::{
    Binding, Case, CastType, Catch, ClassName, CompareOp, ExprKind, Literal, LoopId, NoticeLevel, Place, Stmt, StmtKind,
};

impl Lowerer {
    pub(super) fn conditional(
        &mut self,
        arms: &[ast::IfArm],
        last: Option<&ast::Stmt>,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let line = self.at.line;
        // An `else if` has a tick of its own, so only there does it have to nest.
        let is_split = |arm: &ast::IfArm| self.tick_interval > 0 && arm.is_nested;
        if arms.iter().filter(|arm| is_split(arm)).count() > MAX_NESTING as usize {
            return Err(php2rs_syntax::Error::too_deep(self.at).into());
        }
        let (arms, nested) =
            arms.split_at(arms.iter().skip(1).position(is_split).map_or(arms.len(), |index| index + 1));
        // What one branch leaves behind cannot reach the others.
        let before = self.body.leftovers.clone();
        let mut after = std::collections::BTreeMap::new();
        let arms = self.each(arms, |this, arm| {
            let (condition, labels) = (this.expr(&arm.condition)?, this.labels_passed());
            let body = this.new_block(slice::from_ref(&arm.body))?;
            after.extend(std::mem::replace(&mut this.body.leftovers, before.clone()));
            Ok((condition, body, labels..this.labels_passed()))
        })?;
        let (mut otherwise, labels) = (Vec::new(), self.labels_passed());
        if !nested.is_empty() {
            self.conditional(nested, last, &mut otherwise)?;
            self.tick(&mut otherwise);
        } else if let Some(last) = last {
            self.body.is_after_tick = false;
            self.block(slice::from_ref(last), &mut otherwise)?;
        }
        self.body.leftovers.extend(after);
        let is_entered = labels < self.labels_passed() || arms.iter().any(|(_, _, labels)| !labels.is_empty());
        let arms = arms.into_iter().map(|(condition, body, labels)| {
            (if is_entered { self.or_seeking(condition, labels) } else { condition }, body)
        });
        out.push(Stmt { kind: StmtKind::If { arms: arms.collect(), otherwise }, line });
        Ok(())
    }

    pub(super) fn loop_body(&mut self, body: &ast::Stmt, start: Vec<Stmt>) -> Result<(LoopId, Vec<Stmt>)> {
        let (id, body, mut statements) = (self.body.new_loop(), slice::from_ref(body), start);
        self.body.is_after_tick = false;
        self.body.enclosing.push(Enclosing::Loop(Loop { id, is_switch: false, subject: None }));
        statements.extend(self.jump_scope(body, |this, out| this.block(body, out))?);
        self.body.enclosing.pop();
        self.body.is_after_tick = false;
        Ok((id, statements))
    }

    pub(super) fn while_loop(
        &mut self,
        conditions: &[ast::Expr],
        steps: &[ast::Expr],
        body: &ast::Stmt,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let line = self.at.line;
        let (id, body) = self.loop_body(body, Vec::new())?;
        let mut step = Vec::new();
        self.effects(steps, &mut step)?;
        let mut condition = None;
        if let Some((last, leading)) = conditions.split_last() {
            let (effects, result) = (self.each(leading, Self::effect)?, self.expr(last)?);
            condition = Some(self.scoped(Vec::new(), effects, result));
        }
        out.push(Stmt { kind: StmtKind::While { id, condition, step, body }, line });
        Ok(())
    }

    pub(super) fn do_while(&mut self, body: &ast::Stmt, condition: &ast::Expr, out: &mut Vec<Stmt>) -> Result<()> {
        let line = self.at.line;
        let (id, body) = self.loop_body(body, Vec::new())?;
        out.push(Stmt { kind: StmtKind::DoWhile { id, body, condition: self.expr(condition)? }, line });
        Ok(())
    }

    pub(super) fn switch(&mut self, subject: &ast::Expr, cases: &[ast::Case], out: &mut Vec<Stmt>) -> Result<()> {
        let line = self.at.line;
        let (mut bindings, value) = (Vec::new(), self.expr(subject)?);
        let subject = self.share(&mut bindings, value);
        let mut held = None;
        if let Some((temporary, Binding::Value(value))) = bindings.pop() {
            let assignment = self.store(Place::variable(temporary), value);
            self.push(out, StmtKind::Expr(assignment));
            held = Some(temporary);
        }
        let conditions = self.case_conditions(&subject, cases)?;
        let id = self.body.new_loop();
        self.body.enclosing.push(Enclosing::Loop(Loop { id, is_switch: true, subject: held }));
        out.extend(self.jump_scope(cases.iter().flat_map(|case| &case.body), |this, out| {
            let is_entered = this.is_in_label_scope();
            let before = this.body.leftovers.clone();
            let cases = this.each(cases.iter().zip(conditions), |this, (case, condition)| {
                let labels = this.labels_passed();
                this.body.leftovers.clone_from(&before);
                Ok((condition, this.new_block(&case.body)?, labels..this.labels_passed()))
            })?;
            let cases = cases.into_iter().map(|(condition, body, labels)| Case {
                condition: condition
                    .map(|condition| if is_entered { this.or_seeking(condition, labels) } else { condition }),
                body,
            });
            out.push(Stmt { kind: StmtKind::Switch { id, cases: cases.collect() }, line });
            Ok(())
        })?);
        self.body.enclosing.pop();
        self.release(held, out);
        Ok(())
    }

    fn case_conditions(&mut self, subject: &Shared, cases: &[ast::Case]) -> Result<Vec<Option<crate::Expr>>> {
        let mut has_default = false;
        self.each(cases, |this, case| {
            this.at = case.at;
            if case.ends_in_semicolon {
                let message = "Case statements followed by a semicolon (;) are deprecated, use a colon (:) instead";
                this.notice(NoticeLevel::Deprecated, message);
            }
            let Some(value) = &case.value else {
                refuse_if!(
                    this,
                    std::mem::replace(&mut has_default, true),
                    "Switch statements may only contain one default clause"
                );
                return Ok(None);
            };
            let right = Box::new(this.expr(value)?);
            let kind = match subject {
                Shared::Literal(Literal::Bool(true)) => ExprKind::Cast { to: CastType::Bool, value: right },
                _ => ExprKind::Compare { op: CompareOp::Equal, left: Box::new(this.reuse(subject)), right },
            };
            Ok(Some(this.make(kind)))
        })
    }

    pub(super) fn attempt(
        &mut self,
        body: &[ast::Stmt],
        catches: &[ast::Catch],
        finally: Option<&[ast::Stmt]>,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        refuse_if!(self, catches.is_empty() && finally.is_none(), "Cannot use try without catch or finally");
        let Some(finally) = finally else { return self.try_catch(body, catches, out) };
        let line = self.at.line;
        let statements = body.iter().chain(catches.iter().flat_map(|catch| &catch.body));
        let mut body = self.within_finally(statements, |this, out| this.try_catch(body, catches, out))?;
        let mut catches = Vec::new();
        if let [Stmt { kind: StmtKind::Try { body: inner, catches: own, finally: None }, .. }] = &mut body[..] {
            (catches, body) = (std::mem::take(own), std::mem::take(inner));
        }
        out.push(Stmt { kind: StmtKind::Try { body, catches, finally: Some(self.finally(finally)?) }, line });
        Ok(())
    }

    fn try_catch(&mut self, body: &[ast::Stmt], catches: &[ast::Catch], out: &mut Vec<Stmt>) -> Result<()> {
        if catches.is_empty() {
            return self.block(body, out);
        }
        let (line, first_label) = (self.at.line, self.labels_passed());
        let body = self.new_block(body)?;
        let body_labels = first_label..self.labels_passed();
        let mut moved = Vec::new();
        let catches = self.each(catches, |this, catch| {
            let labels = this.labels_passed();
            let mut catch = this.catch(catch)?;
            moved.extend(this.move_out_of_catch(&mut catch.body, labels));
            Ok(catch)
        })?;
        let attempt = Stmt { kind: StmtKind::Try { body, catches, finally: None }, line };
        out.push(if moved.is_empty() { attempt } else { self.unless_seeking_past(vec![attempt], body_labels) });
        out.extend(moved);
        Ok(())
    }

    fn catch(&mut self, catch: &ast::Catch) -> Result<Catch> {
        self.at = catch.at;
        let classes = self.each(&catch.classes, |this, name| {
            refuse_if!(this, super::names::scope_word(name).is_some(), "Bad class name in the catch statement");
            this.resolve_class(name).map(ClassName::Named)
        })?;
        refuse_if!(self, catch.variable.as_deref() == Some(b"this"), "Cannot re-assign $this");
        let variable = catch.variable.as_ref().map(|name| self.body.variable(name));
        self.body.is_after_tick = false;
        Ok(Catch { classes, variable, body: self.new_block(&catch.body)?, line: catch.at.line })
    }

    fn finally(&mut self, statements: &[ast::Stmt]) -> Result<Vec<Stmt>> {
        self.body.is_after_tick = false;
        self.body.enclosing.push(Enclosing::Finally);
        let body = self.jump_scope(statements, |this, out| this.block(statements, out));
        self.body.enclosing.pop();
        self.body.is_after_tick = false;
        body
    }
}

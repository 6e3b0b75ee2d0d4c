//! `foreach`, and the reference that one leaves behind.

use php2rs_syntax::ast::{self, ItemMode};

use super::list::{has_reference, pattern_items};
use super::place::{Use, is_nullsafe_chain, is_writable};
use super::{Lowerer, Result, show};
use crate::{Diagnostic, DiagnosticKind, Foreach, ForeachRef, Place, Root, Stmt, StmtKind, Subject, VarId, Variable};

impl Lowerer {
    pub(super) fn foreach(&mut self, foreach: &ast::Foreach, out: &mut Vec<Stmt>) -> Result<()> {
        let target = &foreach.target;
        if let Some(key) = &target.key {
            refuse_if!(self, foreach.is_key_reference, "Key element cannot be a reference");
            refuse_if!(self, pattern_items(key).is_some(), "Cannot use list as key element");
        }
        let is_by_reference = target.mode == ItemMode::Reference || has_reference(&target.value);
        let subject = match &foreach.subject {
            subject if !is_by_reference => Subject::ByValue(self.expr(subject)?),
            subject if subject.is_place() && is_writable(subject) && !is_nullsafe_chain(subject) => {
                Subject::ByReference(self.place(subject, Use::Write)?)
            }
            subject => {
                Subject::ByReference(Place { root: Root::Value(Box::new(self.expr(subject)?)), steps: Vec::new() })
            }
        };
        let (line, mut start) = (self.at.line, Vec::new());
        let value = if pattern_items(&target.value).is_some() {
            let element = self.body.temporary();
            for effect in self.destructure(&target.value, element)? {
                self.push(&mut start, StmtKind::Expr(effect));
            }
            self.push(&mut start, StmtKind::Unset(Place::variable(element)));
            Place::variable(element)
        } else if is_by_reference {
            self.bound_target(&target.value)?
        } else {
            self.written_as(&target.value, Use::Read, |this| this.assigned_target(&target.value))?
        };
        let key = target.key.as_ref().map(|key| self.assigned_target(key)).transpose()?;
        let mut bound = Vec::new();
        self.bound_variables(target, &mut bound);
        let (id, body) = self.loop_body(&foreach.body, start)?;
        // A body that ends in `unset($value)` leaves nothing behind.
        let unset = body.last().and_then(|last| match &last.kind {
            StmtKind::Unset(place) => place.as_variable(),
            _ => None,
        });
        let repeated = Stmt { kind: StmtKind::Foreach(Box::new(Foreach { id, subject, key, value, body })), line };
        if self.options.foreach_ref == ForeachRef::Unwrap && !bound.is_empty() {
            // Only a `finally` lies on every way out, `return` and exceptions included.
            let finally = bound.into_iter().map(|variable| Stmt { kind: StmtKind::Unwrap(variable), line }).collect();
            out.push(Stmt {
                kind: StmtKind::Try { body: vec![repeated], catches: Vec::new(), finally: Some(finally) },
                line,
            });
        } else {
            self.body
                .leftovers
                .extend(bound.into_iter().filter(|&it| Some(it) != unset).map(|variable| (variable, line)));
            out.push(repeated);
        }
        Ok(())
    }

    fn bound_variables(&self, item: &ast::Item, bound: &mut Vec<VarId>) {
        if item.mode == ItemMode::Reference {
            bound.extend(super::place::variable_name(&item.value).and_then(|name| self.body.find(name)));
        }
        for inner in pattern_items(&item.value).into_iter().flatten().flatten() {
            self.bound_variables(inner, bound);
        }
    }

    /// Warns once if this writes to a variable that a `foreach` left bound.
    pub(super) fn note_write(&mut self, place: &Place) {
        if let Root::Variable(variable) = place.root
            && let Some(line) = self.body.leftovers.remove(&variable)
            && let Variable::Named(name) = &self.body.variables[variable.index()]
        {
            let name = show(name);
            let message =
                format!("Writing to ${name} changes the last element that the foreach on line {line} bound it to");
            let hint = Some(format!("add `unset(${name});` after that loop"));
            self.lints.push(Diagnostic { hint, ..Diagnostic::new(DiagnosticKind::Lint, self.at, message) });
        }
    }

    pub(super) fn note_rebinding(&mut self, place: &Place) {
        if let Some(variable) = place.as_variable() {
            self.body.leftovers.remove(&variable);
        }
    }
}

//! `list()` and `[...]` patterns.

use php2rs_syntax::ast::{self, ArraySyntax, ItemMode};

use super::place::{is_globals, is_nullsafe_chain, is_writable};
use super::{Lowerer, Result};
use crate::{Binding, Expr, ExprKind, Literal, Place, Reference, Root, Step, VarId};

pub(super) fn pattern_items(expr: &ast::Expr) -> Option<&[Option<ast::Item>]> {
    match &expr.kind {
        ast::ExprKind::Array { items, .. } => Some(items),
        _ => None,
    }
}

pub(super) fn has_reference(pattern: &ast::Expr) -> bool {
    pattern_items(pattern)
        .into_iter()
        .flatten()
        .flatten()
        .any(|item| item.mode == ItemMode::Reference || has_reference(&item.value))
}

fn syntax(expr: &ast::Expr) -> Option<ArraySyntax> {
    match expr.kind {
        ast::ExprKind::Array { syntax, .. } => Some(syntax),
        _ => None,
    }
}

/// The values of a list with no keys, holes, references or spreads.
fn plain_values(expr: &ast::Expr) -> Option<Vec<&ast::Expr>> {
    let items = pattern_items(expr)?.iter();
    items
        .map(|item| {
            item.as_ref().filter(|item| item.key.is_none() && item.mode == ItemMode::Value).map(|item| &item.value)
        })
        .collect()
}

impl Lowerer {
    pub(super) fn assign_list(&mut self, pattern: &ast::Expr, value: &ast::Expr) -> Result<Expr> {
        let binding = if has_reference(pattern) {
            refuse_if!(
                self,
                !(value.is_place() || value.is_call()),
                "Cannot assign reference to non referenceable value"
            );
            refuse_if!(self, is_globals(value), "Cannot assign reference to non referenceable value");
            Binding::Reference(self.reference_or_value(value)?)
        } else {
            Binding::Value(self.expr(value)?)
        };
        let source = self.body.temporary();
        let (effects, result) = (self.destructure(pattern, source)?, self.read(source));
        Ok(self.scoped(vec![(source, binding)], effects, result))
    }

    /// `[$a, $b] = [$b, $a];` without the array, if the assignment has that shape. Its result must be unused.
    pub(super) fn assign_in_parallel(&mut self, pattern: &ast::Expr, array: &ast::Expr) -> Result<Option<Expr>> {
        let is_simple = |target: &&ast::Expr| target.is_place() && is_writable(target) && !is_nullsafe_chain(target);
        let Some(targets) =
            plain_values(pattern).filter(|targets| !targets.is_empty() && targets.iter().all(is_simple))
        else {
            return Ok(None);
        };
        let Some(values) = plain_values(array).filter(|values| values.len() == targets.len()) else { return Ok(None) };
        let mut bindings = Vec::new();
        let temporaries =
            self.each(values, |this, value| this.expr(value).map(|value| this.bind(&mut bindings, value)))?;
        let effects = self.each(targets.into_iter().zip(temporaries), |this, (target, temporary)| {
            let (target, value) = (this.assigned_target(target)?, this.read(temporary));
            Ok(this.store(target, value))
        })?;
        let result = self.literal(Literal::Null);
        Ok(Some(self.scoped(bindings, effects, result)))
    }

    /// The assignments that take `source` apart.
    pub(super) fn destructure(&mut self, pattern: &ast::Expr, source: VarId) -> Result<Vec<Expr>> {
        let items = pattern_items(pattern).unwrap_or_default();
        let is_keyed = items.iter().flatten().next().is_some_and(|item| item.key.is_some());
        let mut effects = Vec::new();
        for (position, item) in (0..).zip(items) {
            let Some(item) = item else {
                refuse_if!(self, is_keyed, "Cannot use empty array entries in keyed array assignment");
                continue;
            };
            refuse_if!(self, item.mode == ItemMode::Spread, "Spread operator is not supported in assignments");
            refuse_if!(
                self,
                item.key.is_some() != is_keyed,
                "Cannot mix keyed and unkeyed array entries in assignments"
            );
            let key = match &item.key {
                Some(key) => self.expr(key)?,
                None => self.literal(Literal::Int(position)),
            };
            match syntax(&item.value) {
                Some(ArraySyntax::Long) => return Err(self.error("Cannot assign to array(), use [] instead")),
                inner @ Some(_) => refuse_if!(self, inner != syntax(pattern), "Cannot mix [] and list()"),
                None => refuse_if!(
                    self,
                    !is_writable(&item.value) || is_nullsafe_chain(&item.value),
                    "Assignments can only happen to writable values"
                ),
            }
            effects.push(self.take_element(item, source, key)?);
        }
        refuse_if!(self, effects.is_empty(), "Cannot use empty list");
        Ok(effects)
    }

    fn take_element(&mut self, item: &ast::Item, source: VarId, key: Expr) -> Result<Expr> {
        let element = if item.mode == ItemMode::Reference || has_reference(&item.value) {
            Binding::Reference(Reference::Place(Place { root: Root::Variable(source), steps: vec![Step::Index(key)] }))
        } else {
            Binding::Value(self.make(ExprKind::ListElement { source, key: Box::new(key) }))
        };
        if pattern_items(&item.value).is_some() {
            let inner = self.body.temporary();
            let (effects, result) = (self.destructure(&item.value, inner)?, self.literal(Literal::Null));
            return Ok(self.scoped(vec![(inner, element)], effects, result));
        }
        let kind = match element {
            Binding::Value(value) => {
                ExprKind::Assign { target: self.assigned_target(&item.value)?, value: Box::new(value) }
            }
            Binding::Reference(source) => ExprKind::AssignReference { target: self.bound_target(&item.value)?, source },
        };
        Ok(self.make(kind))
    }
}

//! Conditions that test a value where it lies, or that need no operation at all.

use php2rs_analysis::{Kinds, operands};
use php2rs_ir::{Expr, ExprKind, Literal, Root, Step};
use proc_macro2::TokenStream;
use quote::quote;

use super::Body;
use super::operand::is_simple;
use super::place::Purpose;
use crate::code::{Code, Form};

/// The kinds whose values are identical only if their bits are.
pub(super) const COMPARED_BY_BITS: Kinds = Kinds::NULL.union(Kinds::BOOL).union(Kinds::INT).union(Kinds::OBJECT);

impl<'a> Body<'_, 'a> {
    /// Applies the runtime's `place::Test` that `test` writes, if `operand` only reads a place.
    pub(super) fn test_in_place(
        &mut self,
        operand: &'a Expr,
        test: impl FnOnce(&mut Self) -> TokenStream,
    ) -> Option<Code> {
        let ExprKind::Read(place) = &operand.kind else { return None };
        let is_worthwhile = match place.root {
            Root::Variable(variable) if place.steps.is_empty() => {
                self.form(variable) == Form::Other && !self.is_compact
            }
            Root::Variable(_) | Root::This => !place.steps.is_empty(),
            _ => false,
        };
        let is_plain =
            operands(place).into_iter().all(is_simple) && !place.steps.iter().any(|step| matches!(step, Step::Append));
        if !is_worthwhile || !is_plain {
            return None;
        }
        let (located, test) = (self.locate(place, Purpose::Read, None, operand.line), test(self));
        Some(self.apply(Form::Bool, self.pick(quote!(place::test), "test"), located, test, operand.line))
    }

    /// `===` between a place and a literal, in either order.
    pub(super) fn identical_in_place(&mut self, left: &'a Expr, right: &'a Expr) -> Option<Code> {
        let (operand, literal) = match (&left.kind, &right.kind) {
            (_, ExprKind::Literal(literal)) => (left, literal),
            (ExprKind::Literal(literal), _) => (right, literal),
            _ => return None,
        };
        if matches!(literal, Literal::Float(_)) {
            return None;
        }
        self.test_in_place(operand, |this| {
            let literal = this.literal(literal);
            quote!(Is(#literal))
        })
    }
}

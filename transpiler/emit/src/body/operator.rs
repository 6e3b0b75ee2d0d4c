//! Arithmetic and comparison. Rust's own operators serve where the types prove that they mean the same.

use php2rs_analysis::{Kinds, Ty};
use php2rs_ir::{BinaryOp, CompareOp, Expr, ExprKind, Line, Literal};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Body;
use crate::code::{Code, Form};

pub(super) fn operator(op: BinaryOp) -> TokenStream {
    let name = format_ident!("{op:?}");
    quote!(op::#name)
}

/// The operands of a Rust operator on integers. One of them must say their type.
fn ints(left: &Code, right: &Code) -> (TokenStream, TokenStream) {
    (if right.constant.is_some() { left.to(Form::Int) } else { left.to_known(Form::Int) }, right.to_known(Form::Int))
}

impl<'a> Body<'_, 'a> {
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        (left, left_ty): (Code, Ty),
        (right, right_ty): (Code, Ty),
        line: Line,
    ) -> Code {
        let ty = left_ty.apply(op, right_ty, self.world.has_overloads);
        let (are_ints, range) = (left.form == Form::Int && right.form == Form::Int, right_ty.range);
        let symbol = match op {
            BinaryOp::Add => Some(quote!(+)),
            BinaryOp::Subtract => Some(quote!(-)),
            BinaryOp::Multiply => Some(quote!(*)),
            BinaryOp::Modulo => (are_ints && range.low > 0).then(|| quote!(%)),
            BinaryOp::BitAnd => are_ints.then(|| quote!(&)),
            BinaryOp::BitOr => are_ints.then(|| quote!(|)),
            BinaryOp::BitXor => are_ints.then(|| quote!(^)),
            BinaryOp::ShiftLeft => (are_ints && range.low >= 0 && range.high < 64).then(|| quote!(<<)),
            BinaryOp::ShiftRight => (are_ints && range.low >= 0 && range.high < 64).then(|| quote!(>>)),
            BinaryOp::Divide | BinaryOp::Power | BinaryOp::Concat => None,
        };
        match symbol.filter(|_| left.form.is_number() && right.form.is_number()) {
            Some(symbol) if ty.is(Kinds::INT) => {
                // A shift takes its type from its left alone.
                let (left, right) = if matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) {
                    (left.tokens, right.to_known(Form::Int))
                } else {
                    ints(&left, &right)
                };
                Code::new(Form::Int, quote!((#left #symbol #right)))
            }
            Some(symbol) if ty.is(Kinds::FLOAT) => {
                let (left, right) = (left.to_float(), right.to_float());
                Code::new(Form::Float, quote!((#left #symbol #right)))
            }
            Some(symbol) => {
                let left = left.to(Form::Num);
                Code::new(Form::Num, quote!((#left #symbol #right)))
            }
            None if self.is_compact => {
                let (left, right, operator) = (left.arg(), right.arg(), operator(op));
                self.operation(Form::Value, quote!(compact::binary), line, quote!(#left, #operator, #right)).narrow(ty)
            }
            None => {
                let (left, right, operator) = (left.operand(), right.operand(), operator(op));
                let name = format_ident!("{}", format!("{op:?}").to_lowercase());
                match (ty.is(Kinds::NUMBER), op) {
                    (
                        true,
                        BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Modulo,
                    ) => self.operation(Form::Num, quote!(#name), line, quote!(#left, #right)),
                    (true, _) => self.operation(Form::Num, quote!(arithmetic), line, quote!(#left, #operator, #right)),
                    (false, _) => self.operation(Form::Value, quote!(binary), line, quote!(#left, #operator, #right)),
                }
                .narrow(ty)
            }
        }
    }

    pub(super) fn compare(&mut self, op: CompareOp, left: &'a Expr, right: &'a Expr, line: Line) -> Code {
        let mut before = TokenStream::new();
        let mut operands = self.operands(&[left, right], false, &mut before);
        // PHP swaps the operands of `>`, which shows in the order of the warnings.
        if matches!(op, CompareOp::Greater | CompareOp::GreaterOrEqual)
            && left.as_variable().and(right.as_variable()).is_some()
        {
            operands[1] = self.fix(operands[1].clone(), &mut before);
        }
        let (first, second) = (&operands[0], &operands[1]);
        let (symbol, function) = match op {
            CompareOp::Equal => (Some(quote!(==)), quote!(equal)),
            CompareOp::Identical => {
                (Some(quote!(==)).filter(|_| first.form == second.form && first.form != Form::Num), quote!(identical))
            }
            CompareOp::Less => (Some(quote!(<)), quote!(less)),
            CompareOp::LessOrEqual => (Some(quote!(<=)), quote!(less_or_equal)),
            CompareOp::Greater => (Some(quote!(>)), quote!(greater)),
            CompareOp::GreaterOrEqual => (Some(quote!(>=)), quote!(greater_or_equal)),
            CompareOp::Spaceship => (None, quote!(spaceship)),
        };
        match symbol.filter(|_| first.form.is_number() && second.form.is_number()) {
            Some(symbol) => {
                let (first, second) = match (first.form, second.form) {
                    (Form::Int, Form::Int) => ints(first, second),
                    (Form::Float, _) | (_, Form::Float) => (first.to_float(), second.to_float()),
                    _ => (first.to(Form::Num), second.tokens.clone()),
                };
                Code::new(Form::Bool, quote!((#first #symbol #second)))
            }
            None if op == CompareOp::Identical
                && [first, second].iter().all(|it| it.form != Form::Value || !self.is_compact)
                && [left, right].iter().any(|it| matches!(it.kind, ExprKind::Literal(Literal::Null))) =>
            {
                let value = if matches!(right.kind, ExprKind::Literal(Literal::Null)) { first } else { second }.boxed();
                Code::new(Form::Bool, quote!(#value.is_null()))
            }
            None => {
                let (module, first, second) = match self.is_compact {
                    true => (quote!(compact), first.input(), second.input()),
                    false => (quote!(ops), first.operand(), second.operand()),
                };
                self.operation(
                    if op == CompareOp::Spaceship { Form::Int } else { Form::Bool },
                    quote!(#module::#function),
                    line,
                    quote!(#first, #second),
                )
            }
        }
        .after(before)
    }

    /// `expr` as a `bool`.
    pub(super) fn condition(&mut self, expr: &'a Expr) -> Code {
        let code = self.expr(expr);
        match code.form {
            Form::Bool => code,
            Form::Int => Code::new(Form::Bool, quote!((#code != 0))),
            _ if self.is_compact => self.operation(Form::Bool, quote!(compact::to_bool), expr.line, code.input()),
            _ => self.operation(Form::Bool, quote!(convert::to_bool), expr.line, code.operand()),
        }
    }
}

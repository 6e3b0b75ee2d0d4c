//! Arithmetic and comparison. Rust's own operators serve where the types prove that they mean the same.

use php2rs_analysis::{Kinds, Ty};
use php2rs_ir::{BinaryOp, CompareOp, Expr, ExprKind, Line, Literal};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Body;
use super::test::COMPARED_BY_BITS;
use crate::code::{Code, Form};

pub(super) fn operator(op: BinaryOp) -> TokenStream {
    let name = format_ident!("{op:?}");
    quote!(op::#name)
}

/// The operands of a Rust operator on integers. One of them must say their type.
fn ints(left: &Code, right: &Code) -> (TokenStream, TokenStream) {
    (if right.constant.is_some() { left.to(Form::Int) } else { left.to_known(Form::Int) }, right.to_known(Form::Int))
}

/// Rust's operator for a comparison of numbers that may differ in type.
pub(super) fn relation(op: CompareOp) -> Option<TokenStream> {
    match op {
        CompareOp::Equal => Some(quote!(==)),
        CompareOp::Less => Some(quote!(<)),
        CompareOp::LessOrEqual => Some(quote!(<=)),
        CompareOp::Greater => Some(quote!(>)),
        CompareOp::GreaterOrEqual => Some(quote!(>=)),
        CompareOp::Identical | CompareOp::Spaceship => None,
    }
}

pub(super) fn compare_numbers(symbol: TokenStream, left: &Code, right: &Code) -> Code {
    let (left, right) = match (left.form, right.form) {
        (Form::Int, Form::Int) => ints(left, right),
        (Form::Float, _) | (_, Form::Float) => (left.to_float(), right.to_float()),
        _ => (left.to(Form::Num), right.tokens.clone()),
    };
    Code::new(Form::Bool, quote!((#left #symbol #right)))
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
        if op == CompareOp::Identical
            && let Some(test) = self.identical_in_place(left, right)
        {
            return test;
        }
        let mut before = TokenStream::new();
        let mut operands = self.operands(&[left, right], false, &mut before);
        // PHP swaps the operands of `>`, which shows in the order of the warnings.
        if matches!(op, CompareOp::Greater | CompareOp::GreaterOrEqual)
            && left.as_variable().and(right.as_variable()).is_some()
        {
            operands[1] = self.fix(operands[1].clone(), &mut before);
        }
        let (first, second) = (&operands[0], &operands[1]);
        let function = match op {
            CompareOp::Equal => quote!(equal),
            CompareOp::Identical => quote!(identical),
            CompareOp::Less => quote!(less),
            CompareOp::LessOrEqual => quote!(less_or_equal),
            CompareOp::Greater => quote!(greater),
            CompareOp::GreaterOrEqual => quote!(greater_or_equal),
            CompareOp::Spaceship => quote!(spaceship),
        };
        let is_plain_identity = op == CompareOp::Identical && first.form == second.form && first.form != Form::Num;
        let symbol = relation(if is_plain_identity { CompareOp::Equal } else { op });
        match symbol.filter(|_| first.form.is_number() && second.form.is_number()) {
            Some(symbol) => compare_numbers(symbol, first, second),
            None if op == CompareOp::Identical
                && [first, second].iter().all(|it| it.form != Form::Value || !self.is_compact)
                && [left, right].iter().any(|it| self.version.ty(it).is(COMPARED_BY_BITS)) =>
            {
                let is_null = |side: &Expr| matches!(side.kind, ExprKind::Literal(Literal::Null));
                let (boxed, other) = (if is_null(left) { second } else { first }.boxed(), second.borrowed());
                let test = if is_null(left) || is_null(right) { quote!(is_null()) } else { quote!(is_same(#other)) };
                Code::new(Form::Bool, quote!(#boxed.#test))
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
        if let Some(test) = self.test_in_place(expr, |_| quote!(Truthy)) {
            return test;
        }
        let code = self.expr(expr);
        match code.form {
            Form::Bool => code,
            Form::Int => Code::new(Form::Bool, quote!((#code != 0))),
            _ if self.is_compact => self.operation(Form::Bool, quote!(compact::to_bool), expr.line, code.input()),
            _ => self.operation(Form::Bool, quote!(convert::to_bool), expr.line, code.operand()),
        }
    }
}

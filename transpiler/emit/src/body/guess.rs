//! Arithmetic on elements and properties, with a guess that they hold numbers.
//!
//! The guessed form counts no holder and has no effect, so where it fails the whole expression starts again.

use php2rs_analysis::{Kinds, Ty};
use php2rs_ir::{BinaryOp, CompareOp, Expr, ExprKind, Literal, Place, Root, Step};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Lifetime;

use super::Body;
use super::operator::{compare_numbers, operator};
use super::place::MAX_TUPLE;
use crate::code::{Code, Form};

/// A deeper expression is guessed in parts, which keeps the test of each operator's operands from being quadratic.
const MAX_DEPTH: usize = 12;

fn takes_ints(op: BinaryOp) -> bool {
    !matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Power)
}

impl<'a> Body<'_, 'a> {
    pub(super) fn guessed(&mut self, expr: &'a Expr) -> Option<Code> {
        let (ExprKind::Binary { left, right, .. } | ExprKind::Compare { left, right, .. }) = &expr.kind else {
            return None;
        };
        let is_number =
            |side: &Expr| self.version.ty(side).is(Kinds::NUMBER) || matches!(side.kind, ExprKind::Binary { .. });
        let is_int = |side: &Expr| self.version.ty(side).is(Kinds::INT);
        let is_likely = match expr.kind {
            ExprKind::Compare { op: CompareOp::Identical, .. } => {
                (is_int(left) || is_int(right))
                    && [left, right].iter().any(|side| matches!(side.kind, ExprKind::Binary { .. }))
            }
            ExprKind::Compare { op: CompareOp::Equal, .. } => is_number(left) || is_number(right),
            ExprKind::Compare { op, .. } => op != CompareOp::Spaceship,
            _ => !matches!(expr.kind, ExprKind::Binary { op: BinaryOp::Concat, .. }),
        };
        if self.is_compact || !is_likely || self.fetches(left, 0)? + self.fetches(right, 0)? == 0 {
            return None;
        }
        let (done, miss) = (self.label("guessed"), self.label("guess"));
        let quick = match expr.kind {
            ExprKind::Compare { op: CompareOp::Identical, .. } => {
                let (left, right) = (self.guess_int(left, &miss), self.guess_int(right, &miss));
                compare_numbers(quote!(==), &left, &right)
            }
            ExprKind::Compare { op, .. } => {
                let (left, right) = (self.guess(left, Form::Num, &miss), self.guess(right, Form::Num, &miss));
                compare_numbers(super::operator::relation(op)?, &left, &right)
            }
            _ => self.guess(expr, Form::Num, &miss),
        };
        let form = self.common_form(expr);
        let (quick, general) = (quick.to(form), self.with_compactness(true, |this| this.expr(expr)).to(form));
        Some(Code::new(form, quote!((#done: { #miss: { break #done (#quick); } #general }))))
    }

    /// How many elements, properties and shared variables an operand reads, if it can be guessed.
    fn fetches(&self, expr: &Expr, depth: usize) -> Option<usize> {
        match &expr.kind {
            _ if depth == MAX_DEPTH || !self.version.ty(expr).may_be(Kinds::NUMBER) => None,
            ExprKind::Literal(_) => Some(0),
            ExprKind::Binary { left, right, .. } => {
                Some(self.fetches(left, depth + 1)? + self.fetches(right, depth + 1)?)
            }
            ExprKind::Read(Place { root: Root::Variable(variable), steps }) if steps.is_empty() => {
                Some(usize::from(self.form(*variable) == Form::Other))
            }
            ExprKind::Read(Place { root, steps }) => {
                let is_plain = |step: &Step| match step {
                    Step::Index(key) => self.is_plain_key(key) || self.is_int_key(key, depth),
                    Step::Property(name) => name.as_string().is_some(),
                    Step::Append => false,
                };
                let has_root = matches!(root, Root::Variable(_)) || matches!(root, Root::This) && self.has_this();
                (has_root && (1..=MAX_TUPLE).contains(&steps.len()) && steps.iter().all(is_plain)).then_some(1)
            }
            _ => None,
        }
    }

    /// Whether a key is at hand with no code, whatever its type.
    fn is_plain_key(&self, key: &Expr) -> bool {
        matches!(key.kind, ExprKind::Literal(Literal::Int(_) | Literal::String(_)))
            || key.as_variable().is_some_and(|variable| self.form(variable) != Form::Other)
    }

    fn is_int_key(&self, key: &Expr, depth: usize) -> bool {
        (matches!(key.kind, ExprKind::Binary { .. }) || self.version.ty(key).is(Kinds::NUMBER))
            && self.fetches(key, depth + 1).is_some()
    }

    /// The operand as a number. `likely` is the form to try for one of which nothing is known.
    fn guess(&mut self, expr: &'a Expr, likely: Form, miss: &Lifetime) -> Code {
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Binary { op, left, right } if takes_ints(*op) => {
                let (left, right) = (self.guess_int(left, miss), self.guess_int(right, miss));
                Code::new(Form::Int, Self::guess_operation(*op, &left, &right, miss).to(Form::Int))
            }
            ExprKind::Binary { op, left, right } => {
                let (left, right) = (self.guess(left, likely, miss), self.guess(right, likely, miss));
                Self::guess_arithmetic(*op, &left, &right, miss)
            }
            ExprKind::Read(place) => self.guess_read(place, self.version.ty(expr), likely, miss),
            _ => unreachable!("`fetches` takes nothing else"),
        }
    }

    fn guess_int(&mut self, expr: &'a Expr, miss: &Lifetime) -> Code {
        match self.guess(expr, Form::Int, miss) {
            int if int.form == Form::Int => int,
            other => {
                let number = other.to(Form::Num);
                Code::new(Form::Int, quote!(guess!(#miss, #number.as_int())))
            }
        }
    }

    fn guess_arithmetic(op: BinaryOp, left: &Code, right: &Code, miss: &Lifetime) -> Code {
        let is_float = left.form == Form::Float || right.form == Form::Float;
        let (symbol, checked) = match op {
            BinaryOp::Add => (quote!(+), "add"),
            BinaryOp::Subtract => (quote!(-), "sub"),
            BinaryOp::Multiply => (quote!(*), "mul"),
            _ if is_float => return Code::new(Form::Float, Self::guess_operation(op, left, right, miss).to_float()),
            _ => return Self::guess_operation(op, left, right, miss),
        };
        if is_float {
            let (left, right) = (left.to_float(), right.to_float());
            Code::new(Form::Float, quote!((#left #symbol #right)))
        } else if left.form == Form::Int && right.form == Form::Int {
            let checked = format_ident!("checked_{checked}");
            Code::new(Form::Int, quote!(guess!(#miss, i64::#checked(#left, #right))))
        } else {
            let left = left.to(Form::Num);
            Code::new(Form::Num, quote!((#left #symbol #right)))
        }
    }

    fn guess_operation(op: BinaryOp, left: &Code, right: &Code, miss: &Lifetime) -> Code {
        let (operator, left, right) = (operator(op), left.to(Form::Num), right.to(Form::Num));
        Code::new(Form::Num, quote!(guess!(#miss, #operator.on_numbers(#left, #right))))
    }

    fn guess_read(&mut self, place: &'a Place, ty: Ty, likely: Form, miss: &Lifetime) -> Code {
        let root = match place.root {
            Root::Variable(variable) if place.steps.is_empty() && self.form(variable).is_number() => {
                return self.local(variable).narrow(ty);
            }
            Root::Variable(variable) => self.read_root(variable),
            _ => quote!(this),
        };
        let declared = match place.steps.last() {
            Some(Step::Property(name)) => self.version.field(name).map(|field| Kinds::accepted_by(field.ty.as_ref())),
            _ => None,
        };
        let form = match ty.kinds & declared.unwrap_or(Kinds::ANY) & Kinds::NUMBER {
            Kinds::INT => Form::Int,
            Kinds::FLOAT => Form::Float,
            _ => likely,
        };
        let key = |step: &'a Step| match step {
            Step::Index(key) if !self.is_plain_key(key) => Some(self.guess_int(key, miss)),
            Step::Index(key) | Step::Property(key) => Some(match key.as_variable() {
                Some(variable) => self.local(variable),
                None => self.expr(key),
            }),
            Step::Append => None,
        };
        let keys: Vec<_> = place.steps.iter().filter_map(key).collect();
        let (path, ty): (TokenStream, _) = (self.path(&place.steps, keys.into_iter(), None), form.rust_type());
        Code::new(form, quote!(guess!(#miss, place::number::<#ty>(#root, #path))))
    }
}

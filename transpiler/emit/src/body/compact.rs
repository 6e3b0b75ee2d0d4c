//! Calls through the runtime's out-of-line operations, in as few of them as can be.

use php2rs_analysis::{CallPlan, Effort, Kinds};
use php2rs_ir::{Argument, ArgumentKind, Callee, Expr, ExprKind, Root, Step};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Body;
use super::call::{arguments_of, is_result, referable};
use super::operand::is_simple;
use super::place::Purpose;
use crate::code::{Code, Form};
use crate::pool::number;

/// What becomes of a call's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Value,
    /// It may be a reference.
    Kept,
    Discarded,
}

impl<'a> Body<'_, 'a> {
    /// Whether a call or a `new` takes this way, on which it runs its own destructors.
    pub(super) fn is_compact_call(&self, expr: &Expr) -> bool {
        let is_dynamic = match self.version.plan(expr) {
            CallPlan::Dynamic | CallPlan::Guessed(_) => true,
            CallPlan::Builtin(_) | CallPlan::Fallback(_) => self.module.analysis.effort == Effort::Quick,
            CallPlan::Direct(..) => false,
        };
        let is_plain = match &expr.kind {
            ExprKind::Call(call) => !call.sees_variables,
            kind => matches!(kind, ExprKind::New { .. }),
        };
        let arguments = arguments_of(expr);
        self.is_compact
            && is_dynamic
            && is_plain
            && arguments.len() <= u32::BITS as usize
            && arguments.iter().all(|argument| argument.kind == ArgumentKind::Positional)
    }

    /// The object of a call that is one operation, which borrows it.
    pub(super) fn lone_receiver(expr: &'a Expr) -> Option<(&'a Expr, &'a [u8])> {
        let ExprKind::Call(call) = &expr.kind else { return None };
        let Callee::Method { object, name } = &call.callee else { return None };
        Some((object, name.as_string()?)).filter(|_| call.arguments.is_empty() && !call.is_discarded)
    }

    pub(super) fn compact_call(&mut self, expr: &'a Expr, outcome: Outcome) -> Code {
        if let Some((object, name)) = Self::lone_receiver(expr).filter(|_| outcome != Outcome::Kept) {
            let (object, (site, scope)) = (self.receiver(object), self.method_site(name, false));
            return self.operation(
                Form::Value,
                quote!(compact::call_method),
                expr.line,
                quote!(&#site, #scope, #object),
            );
        }
        let found = match &expr.kind {
            ExprKind::Call(call) => self.callee(&call.callee, expr.line),
            ExprKind::New { class, .. } => {
                let class = self.class(class, expr.line);
                self.operation(Form::Other, quote!(compact::constructor), expr.line, class.tokens)
            }
            _ => unreachable!("only calls are compact"),
        };
        let (target, mut results) = (self.names.lower(b"target"), 0_u32);
        let pass = |index| self.compact_argument(&target, expr, index, &mut results);
        let values: Vec<_> = (0..arguments_of(expr).len()).map(pass).collect();
        let (form, function) = match outcome {
            Outcome::Value => (Form::Value, quote!(invoke)),
            Outcome::Kept => (Form::Value, quote!(invoke_for_reference)),
            Outcome::Discarded => (Form::Null, quote!(perform)),
        };
        let (at, results) = (self.at(expr.line), number(results));
        let call = self.tried(quote!(compact::#function([#(#values),*], #at, #target, #results)));
        Code::new(form, call).after(quote!(let #target = #found;))
    }

    /// An object to call a method on, as the root of a place.
    pub(super) fn receiver(&mut self, object: &'a Expr) -> TokenStream {
        match (&object.kind, object.as_variable()) {
            (ExprKind::Read(place), Some(variable)) if !self.version.root(place).may_be(Kinds::UNDEFINED) => {
                self.read_root(variable)
            }
            _ => match self.expr(object) {
                code if matches!(code.form, Form::Value | Form::Variable | Form::Object) => code.operand(),
                code => code.arg(),
            },
        }
    }

    /// An argument that is no variable, and that no function of this name is known to want a reference for, is checked
    /// when the call is made.
    fn compact_argument(&mut self, target: &Ident, call: &'a Expr, index: usize, results: &mut u32) -> TokenStream {
        let (arguments, position) = (arguments_of(call), number(index));
        let argument @ Argument { value, .. } = &arguments[index];
        if !self.may_take_reference(call, index, argument) {
            return self.expr(value).value();
        }
        let is_last = arguments[index + 1..].iter().all(|later| is_simple(&later.value));
        let Some(place) = referable(value) else {
            if !is_last && self.world.expects_reference(self.id, call, index) {
                return self.pass(target, call, index, argument, quote!(#position));
            }
            *results |= u32::from(is_result(value)) << index;
            let (may_refer, result) = (matches!(value.kind, ExprKind::Call(_)), self.result(value).value());
            return if is_last || !may_refer {
                result
            } else {
                quote!(compact::pass_result(#result, &#target, #position))
            };
        };
        let is_defined = match place.root {
            Root::Variable(_) => !self.version.root(place).may_be(Kinds::UNDEFINED),
            Root::This => !place.steps.is_empty(),
            _ => false,
        };
        match place.as_variable().map(|variable| self.local(variable)) {
            _ if !is_defined || place.steps.iter().any(|step| matches!(step, Step::Append)) => {
                self.pass(target, call, index, argument, quote!(#position))
            }
            Some(local) => quote!(compact::pass_variable(#local, &#target, #position)),
            None => {
                let located = self.locate(place, Purpose::Reference, None, value.line);
                self.apply(Form::Value, quote!(compact::pass), located, quote!(&#target, #position), value.line).tokens
            }
        }
    }
}

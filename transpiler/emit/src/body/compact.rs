//! Calls through the runtime's out-of-line operations, in as few of them as can be.

use php2rs_analysis::{CallPlan, Effort, Kinds};
use php2rs_ir::{Argument, ArgumentKind, Callee, Expr, ExprKind, Line, Root, Step};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Body;
use super::call::{arguments_of, is_result, referable};
use super::operand::is_simple;
use super::place::Purpose;
use crate::code::{Code, Form};
use crate::constant_array;
use crate::pool::number;

/// What the runtime's `call::Buffer` holds.
const MAX_PASSED: usize = 12;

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
            // Most classes that take no argument have no constructor to search for.
            CallPlan::Dynamic if matches!(&expr.kind, ExprKind::New { arguments, .. } if arguments.is_empty()) => {
                self.is_compact
            }
            // Inlined, the search for a callee is many times the code.
            CallPlan::Dynamic => true,
            CallPlan::Guessed(_) => self.is_compact,
            CallPlan::Builtin(_) | CallPlan::Fallback(_) => self.module.analysis.effort == Effort::Quick,
            CallPlan::Direct(..) => false,
        };
        let is_plain = match &expr.kind {
            ExprKind::Call(call) => !call.sees_variables,
            kind => matches!(kind, ExprKind::New { .. }),
        };
        let arguments = arguments_of(expr);
        is_dynamic
            && is_plain
            && arguments.len() <= u32::BITS as usize
            && arguments.iter().all(|argument| argument.kind == ArgumentKind::Positional)
    }

    /// Something that is a `compact::Name`, where that is the way to find the callee.
    pub(super) fn compact_name(&mut self, callee: &'a Callee, line: Line) -> Option<TokenStream> {
        Some(match callee {
            Callee::Static { class, name } => {
                let ((site, scope), forwards) =
                    (self.method_site(name.as_string()?, true), super::call::forwards(class));
                let class = self.class_name(class, line);
                quote!(compact::OnClass(&#site, #scope, #class, #forwards))
            }
            Callee::Function(name) if let Some(function) = self.world.function(self.id, name) => {
                let decl = self.module.function_reference(function);
                quote!(#decl)
            }
            Callee::Function(name) => {
                let site = self.module.pool.function_site(name);
                quote!(&#site)
            }
            Callee::Method { object, name } => {
                let ((site, scope), object) = (self.method_site(name.as_string()?, false), self.expr(object).input());
                quote!(compact::OnObject(&#site, #scope, #object))
            }
            Callee::Value(value) => {
                let value = self.expr(value).input();
                quote!(compact::OfValue(#value))
            }
            Callee::ParentHook { .. } => return None,
        })
    }

    pub(super) fn compact_call(&mut self, expr: &'a Expr, outcome: Outcome) -> Code {
        let (form, ending) = match outcome {
            Outcome::Value => (Form::Value, ""),
            Outcome::Kept => (Form::Value, "_for_reference"),
            Outcome::Discarded => (Form::Null, "_and_discard"),
        };
        let (name, found) = match &expr.kind {
            ExprKind::Call(call) => match self.compact_name(&call.callee, expr.line) {
                Some(name) => (name, None),
                None => (quote!(), Some(self.callee(&call.callee, expr.line))),
            },
            ExprKind::New { class, .. } => {
                let class = self.class_name(class, expr.line);
                (quote!(compact::New(#class)), None)
            }
            _ => unreachable!("only calls are compact"),
        };
        let (arguments, at) = (arguments_of(expr), self.at(expr.line));
        if found.is_none() && arguments.len() <= MAX_PASSED {
            let passed: Option<Vec<_>> =
                arguments.iter().map(|argument| self.passed(&argument.value, expr.line)).collect();
            if let Some(passed) = passed {
                let function = format_ident!("call{ending}");
                return self.operation(
                    form,
                    quote!(compact::#function),
                    expr.line,
                    quote!(#name, &[#(compact::Pass::#passed),*]),
                );
            }
        }
        let found = found.unwrap_or_else(|| self.operation(Form::Other, quote!(compact::find), expr.line, name));
        let (target, mut results) = (self.names.lower(b"target"), 0_u32);
        let pass = |index| self.compact_argument(&target, expr, index, &mut results);
        let values: Vec<_> = (0..arguments.len()).map(pass).collect();
        let (function, results) = (format_ident!("invoke{ending}"), number(results));
        let call = self.tried(quote!(compact::#function([#(#values),*], #at, #target, #results)));
        Code::new(form, call).after(quote!(let #target = #found;))
    }

    /// The variant of `compact::Pass` for an argument of a call on `line`.
    fn passed(&mut self, value: &'a Expr, line: Line) -> Option<TokenStream> {
        let has_this = self.has_this() && self.free_scope().is_none();
        let once = match &value.kind {
            ExprKind::Literal(literal) => return Self::passed_scalar(&self.literal(literal)),
            ExprKind::Array(items) if items.is_empty() => return Some(quote!(EmptyArray)),
            ExprKind::Array(items) => self.module.pool.array(&constant_array::encode(items)?),
            ExprKind::ClassConstant { class, name } if value.line == line => self.constant_site(class, name)?,
            ExprKind::Read(place) => {
                return match (&place.root, &place.steps[..]) {
                    (Root::This, []) if has_this => Some(quote!(Object(this))),
                    (Root::This, [Step::Property(name)]) if has_this && value.line == line => {
                        let (site, _) = self.member_site(name.as_string()?);
                        Some(quote!(Property(this, &#site)))
                    }
                    (&Root::Variable(variable), []) if !self.version.root(place).may_be(Kinds::UNDEFINED) => {
                        match self.local(variable) {
                            local if local.form == Form::Other => Some(quote!(Variable(#local))),
                            local if matches!(local.form, Form::Variable | Form::Arg) => Some(quote!(Value(&#local))),
                            local => Self::passed_scalar(&local),
                        }
                    }
                    _ => None,
                };
            }
            _ => return None,
        };
        Some(quote!(Constant(&#once)))
    }

    fn passed_scalar(code: &Code) -> Option<TokenStream> {
        match code.form {
            Form::Null => Some(quote!(Null)),
            Form::Bool => Some(quote!(Bool(#code))),
            Form::Int => Some(quote!(Int(#code))),
            Form::Literal => Some(quote!(Text(#code))),
            _ => None,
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

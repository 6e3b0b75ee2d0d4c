//! Where destructors must be given their turn: after whatever may have released an object, and nowhere else.

use php2rs_analysis::{CallPlan, Kinds, operands};
use php2rs_ir::{CastType, Expr, ExprKind, Line, Place, Root, Stmt, StmtKind};
use proc_macro2::TokenStream;
use quote::quote;

use super::Body;
use crate::code::{Code, Form};

/// What can be, or hold, an object.
const HOLDERS: Kinds = Kinds::ARRAY.union(Kinds::OBJECT).union(Kinds::RESOURCE);

impl<'a> Body<'_, 'a> {
    pub(super) fn poll(&self, line: Line) -> TokenStream {
        let poll = self.operation(Form::Null, quote!(poll), line, quote!());
        quote!(#poll;)
    }

    /// Runs the destructors of what has just been released, in a program that has any.
    pub(super) fn settle(&self, line: Line) -> TokenStream {
        if self.world.has_destructors { self.poll(line) } else { quote!() }
    }

    /// Runs the destructors of what evaluating `expr` released, before its value is used.
    pub(super) fn settled(&mut self, expr: &'a Expr, code: Code) -> Code {
        let borrows_fresh = self.borrows_fresh_value(expr);
        if !(self.world.has_destructors && (borrows_fresh || self.releases(expr))) {
            // Rust keeps a borrowed temporary until its statement or block ends, and PHP only until it is used.
            // Even a copy matters: while it lasts, a change to the original would copy the whole array or string.
            let is_number = matches!(expr.kind, ExprKind::Binary { .. }) && self.version.ty(expr).is(Kinds::NUMBER);
            return if !is_number && (borrows_fresh || self.borrows(expr, Self::is_copied)) {
                Code::new(code.form, quote!(({ #code })))
            } else {
                code
            };
        }
        let mut before = TokenStream::new();
        let code = self.bind(code, &mut before);
        before.extend(self.poll(expr.line));
        code.after(before)
    }

    /// Whether a statement leaves anything for [`Body::settle`].
    pub(super) fn leaves_releases(&self, stmt: &'a Stmt) -> bool {
        match &stmt.kind {
            StmtKind::Expr(expr) => {
                let drops_result = match &expr.kind {
                    ExprKind::Assign { .. } | ExprKind::Update { .. } | ExprKind::Increment { .. } => false,
                    ExprKind::Call(call) if call.is_discarded && self.is_compact_call(expr) => false,
                    ExprKind::Let { .. } => true,
                    _ => self.version.ty(expr).may_be(HOLDERS),
                };
                drops_result || self.releases(expr) || self.borrows_fresh_value(expr)
            }
            StmtKind::Echo(operand) => self.is_fresh(operand),
            StmtKind::Unset(place) => !self.is_compact || place.steps.is_empty() || self.has_fresh_operand(place),
            _ => true,
        }
    }

    /// Whether the operation itself releases something, and does not see to that.
    fn releases(&self, expr: &'a Expr) -> bool {
        match &expr.kind {
            ExprKind::Call(_) | ExprKind::New { .. } if self.is_compact_call(expr) => false,
            ExprKind::Call(call) => match self.version.plan(expr) {
                CallPlan::Builtin(function) | CallPlan::Fallback(function) if !call.sees_variables => {
                    let is_harmless =
                        function.is_quiet && !function.takes_any_reference() && !call.arguments.is_empty();
                    !is_harmless && !self.is_compact
                }
                _ => true,
            },
            ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } | ExprKind::Increment { target, .. } => {
                match target.as_variable().filter(|&variable| !self.usage.is_shared(variable)) {
                    Some(_) => self.version.root(target).may_be(HOLDERS),
                    None => !self.is_compact,
                }
            }
            ExprKind::AssignReference { .. }
            | ExprKind::New { .. }
            | ExprKind::Include { .. }
            | ExprKind::Eval(_)
            | ExprKind::Clone(_) => true,
            _ => false,
        }
    }

    /// Whether a value may be the last holder of an object.
    fn is_fresh(&self, operand: &Expr) -> bool {
        let is_held = match &operand.kind {
            ExprKind::Read(place) | ExprKind::ReadQuietly(place) => !matches!(place.root, Root::Value(_)),
            // An operator's result holds nothing that its operands did not.
            ExprKind::Binary { left, right, .. } => !self.is_fresh(left) && !self.is_fresh(right),
            kind => matches!(kind, ExprKind::Constant(_) | ExprKind::ClassConstant { .. }),
        };
        !is_held && self.version.ty(operand).may_be(HOLDERS)
    }

    /// Whether the code for an operand makes a new holder of an array or a string.
    fn is_copied(&self, operand: &Expr) -> bool {
        let is_lent = match operand.as_variable() {
            Some(variable) => self.form(variable) != Form::Other,
            None => matches!(operand.kind, ExprKind::Literal(_)),
        };
        !is_lent && self.version.ty(operand).may_be(Kinds::ARRAY | Kinds::STRING)
    }

    fn has_fresh_operand(&self, place: &Place) -> bool {
        operands(place).into_iter().any(|operand| self.is_fresh(operand))
    }

    /// Whether the code for `expr` borrows a value that may be the last holder of an object.
    fn borrows_fresh_value(&self, expr: &'a Expr) -> bool {
        self.borrows(expr, Self::is_fresh)
    }

    /// Whether the code for `expr` borrows an operand that passes `test`.
    fn borrows(&self, expr: &'a Expr, test: fn(&Self, &Expr) -> bool) -> bool {
        let within = |place| operands(place).into_iter().any(|operand| test(self, operand));
        match &expr.kind {
            ExprKind::Read(place) if self.consumed_root(place).is_some() => false,
            ExprKind::Compare { .. } if self.is_compact => false,
            ExprKind::Read(place)
            | ExprKind::ReadQuietly(place)
            | ExprKind::Isset(place)
            | ExprKind::IsFilled(place) => within(place),
            ExprKind::Assign { target, .. } | ExprKind::Increment { target, .. } => within(target),
            ExprKind::Update { target, value, .. } => within(target) || test(self, value),
            ExprKind::Binary { left, right, .. } | ExprKind::Compare { left, right, .. } => {
                test(self, left) || test(self, right)
            }
            ExprKind::Concat(parts) | ExprKind::Interpolate(parts) => parts.iter().any(|part| test(self, part)),
            // The out-of-line test takes its operand.
            ExprKind::Not(value) | ExprKind::Cast { to: CastType::Bool, value } => {
                !self.is_compact && test(self, value)
            }
            ExprKind::InstanceOf { value, .. } | ExprKind::Cast { value, .. } => test(self, value),
            ExprKind::Call(_) if self.is_compact_call(expr) => false,
            ExprKind::Call(call) => {
                matches!(self.version.plan(expr), CallPlan::Builtin(_) | CallPlan::Fallback(_))
                    && call.arguments.iter().any(|argument| test(self, &argument.value))
            }
            _ => false,
        }
    }
}

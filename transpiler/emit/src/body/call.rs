//! Calls, and the runtime's way of making any of them.

use php2rs_analysis::CallPlan;
use php2rs_ir::{Argument, ArgumentKind, Call, Callee, ClassName, Expr, ExprKind, Hook, Line, Place, Root};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Body;
use super::compact::Outcome;
use crate::code::{Code, Form};
use crate::pool::number;

pub(super) fn arguments_of(call: &Expr) -> &[Argument] {
    match &call.kind {
        ExprKind::Call(call) => &call.arguments,
        ExprKind::New { arguments, .. } => arguments,
        _ => &[],
    }
}

/// The place that a reference to the argument would be to.
pub(super) fn referable(argument: &Expr) -> Option<&Place> {
    let ExprKind::Read(place) = &argument.kind else { return None };
    Some(place).filter(|place| !(place.steps.is_empty() && matches!(place.root, Root::Value(_))))
}

/// Whether a static call keeps what `static` names.
pub(super) fn forwards(class: &ClassName) -> bool {
    matches!(class, ClassName::Scope | ClassName::Parent | ClassName::Static)
}

/// Whether a by-reference parameter takes it with a notice, where it refuses other values.
pub(super) fn is_result(value: &Expr) -> bool {
    matches!(
        value.kind,
        ExprKind::Call(_)
            | ExprKind::New { .. }
            | ExprKind::AssignReference { .. }
            | ExprKind::Include { .. }
            | ExprKind::Eval(_)
            | ExprKind::Yield { .. }
            | ExprKind::YieldReference { .. }
    )
}

impl<'a> Body<'_, 'a> {
    pub(super) fn may_take_reference(&self, call: &Expr, index: usize, argument: &Argument) -> bool {
        self.world.may_take_reference(self.id, call, (argument.kind == ArgumentKind::Positional).then_some(index))
    }

    pub(super) fn call(&mut self, expr: &'a Expr, call: &'a Call) -> Code {
        match self.version.plan(expr) {
            _ if self.is_compact_call(expr) => self.compact_call(expr, Outcome::Value),
            CallPlan::Builtin(function) | CallPlan::Fallback(function) if !call.sees_variables => {
                self.call_builtin(expr, function)
            }
            CallPlan::Direct(function, variant, receiver) => {
                self.call_directly(expr, &call.callee, (*function, *variant), *receiver)
            }
            CallPlan::Guessed(guesses) => self.call_guessed(expr, &call.callee, guesses),
            CallPlan::Builtin(_) | CallPlan::Fallback(_) | CallPlan::Dynamic => {
                let result = self.call_for_reference(expr, call);
                Code::new(Form::Value, quote!(#result.dereferenced()))
            }
        }
    }

    /// Evaluates an expression, keeping the reference that it may give.
    pub(super) fn result(&mut self, expr: &'a Expr) -> Code {
        match (&expr.kind, self.version.plan(expr)) {
            (ExprKind::Call(_), CallPlan::Dynamic) if self.is_compact_call(expr) => {
                let result = self.compact_call(expr, Outcome::Kept);
                self.settled(expr, result)
            }
            (ExprKind::Call(call), CallPlan::Dynamic) => {
                let result = self.call_for_reference(expr, call);
                self.settled(expr, result)
            }
            _ => self.expr(expr),
        }
    }

    fn call_for_reference(&mut self, expr: &'a Expr, call: &'a Call) -> Code {
        let (name, callee) = (self.names.lower(b"target"), self.callee(&call.callee, expr.line));
        let mut before = quote!(let #name = #callee;);
        let mut invoke = self.invoke(&name, expr, call.is_discarded || call.sees_variables, &mut before);
        if call.is_discarded {
            before.extend(self.operation(Form::Null, quote!(#name.warn_if_discarded), expr.line, quote!()).discard());
        }
        if call.sees_variables {
            invoke = quote!(symbols.lend(|| #invoke));
        }
        Code::new(Form::Value, self.tried(invoke)).after(before)
    }

    /// Something that dereferences to a `Callee`.
    pub(super) fn callee(&mut self, callee: &'a Callee, line: Line) -> Code {
        if let Some(name) = self.compact_name(callee, line) {
            return self.operation(Form::Other, quote!(compact::find), line, name);
        }
        match callee {
            Callee::Function(_) | Callee::Value(_) => unreachable!("these have compact names"),
            Callee::Method { object, name } => {
                let operands = [self.early(object, [name]), self.expr(name)];
                self.located(Form::Other, line, operands, |[object, name]| {
                    let (object, name) = (object.borrowed(), name.borrowed());
                    quote!(call::method_named(#object, #name))
                })
            }
            Callee::Static { class, name } => {
                let forwards = forwards(class);
                let operands = [self.class(class, line), self.expr(name)];
                self.located(Form::Other, line, operands, |[class, name]| {
                    let name = name.borrowed();
                    quote!(call::static_method_named(#class, #name, #forwards))
                })
            }
            Callee::ParentHook { property, hook } => {
                let (property, is_set) = (self.module.pool.literal(property), *hook == Hook::Set);
                self.located(Form::Other, line, [], |[]| quote!(call::parent_hook(#property, #is_set)))
            }
        }
    }

    /// The site, and the scope to give it.
    pub(super) fn method_site(&mut self, name: &[u8], is_static: bool) -> (Ident, TokenStream) {
        (
            self.module.pool.method_site(name, self.world.scope(self.id), is_static),
            self.free_scope().unwrap_or(quote!(None)),
        )
    }

    /// The `Result` of calling `callee`. With `is_staged`, the arguments are evaluated in `before`.
    fn invoke(&mut self, callee: &Ident, call: &'a Expr, is_staged: bool, before: &mut TokenStream) -> TokenStream {
        let (arguments, at) = (arguments_of(call), self.at(call.line));
        let list = self.names.lower(b"list");
        if arguments.iter().all(|argument| argument.kind == ArgumentKind::Positional) {
            let pass = |(index, argument): (usize, &'a Argument)| {
                let position = number(index);
                self.pass(callee, call, index, argument, quote!(#position))
            };
            let values: Vec<_> = arguments.iter().enumerate().map(pass).collect();
            if !is_staged || values.is_empty() {
                return quote!(#callee.call_for_reference(#at, &mut [#(#values),*]));
            }
            before.extend(quote!(let mut #list = [#(#values),*];));
            return quote!(#callee.call_for_reference(#at, &mut #list));
        }
        before.extend(quote!(let mut #list = Arguments::new(&#callee);));
        for (index, argument) in arguments.iter().enumerate() {
            let (value, add) = match &argument.kind {
                ArgumentKind::Positional => {
                    let position = number(index);
                    let value = self.pass(callee, call, index, argument, quote!(#position));
                    before.extend(quote!(#list.push(#value);));
                    continue;
                }
                ArgumentKind::Named(name) => {
                    let name = self.module.pool.literal(name);
                    let position = self.located(Form::Other, call.line, [], |[]| quote!(#list.index_of(&#name)));
                    (self.pass(callee, call, index, argument, position.tokens), quote!(name))
                }
                ArgumentKind::Spread => (self.spread_source(&list, call, index, argument), quote!(spread)),
            };
            let name = if let ArgumentKind::Named(name) = &argument.kind {
                Some(self.module.pool.literal(name))
            } else {
                None
            };
            let name = name.map(|name| quote!(&#name,));
            before.extend(
                self.located(
                    Form::Null,
                    call.line,
                    [Code::new(Form::Value, value)],
                    |[value]| quote!(#list.#add(#name #value)),
                )
                .discard(),
            );
        }
        quote!(#list.call(#at))
    }

    /// One argument as a `Value`, which is a reference if the parameter at `position` turns out to take one.
    pub(super) fn pass(
        &mut self,
        callee: &Ident,
        call: &'a Expr,
        index: usize,
        argument: &'a Argument,
        position: TokenStream,
    ) -> TokenStream {
        let value = &argument.value;
        if !self.may_take_reference(call, index, argument) {
            return self.expr(value).value();
        } else if let Some(place) = referable(value) {
            let (reference, value) = (self.place_reference(place, value.line), self.expr(value).value());
            return quote!((if #callee.takes_reference(#position) { Value::from(#reference) } else { #value }));
        }
        let (pass, value) =
            (if is_result(value) { quote!(pass_result) } else { quote!(pass_value) }, self.result(value).value());
        self.operation(Form::Value, quote!(#callee.#pass), call.line, quote!(#position, #value)).tokens
    }

    fn spread_source(&mut self, list: &Ident, call: &'a Expr, index: usize, argument: &'a Argument) -> TokenStream {
        let value = self.expr(&argument.value).value();
        let Some(place) = referable(&argument.value).filter(|_| self.may_take_reference(call, index, argument)) else {
            return value;
        };
        let reference = self.place_reference(place, call.line);
        quote!((if #list.spreads_references() { Value::from(#reference) } else { #value }))
    }

    pub(super) fn instantiate(&mut self, expr: &'a Expr, class: &'a ClassName) -> Code {
        if self.is_compact_call(expr) {
            return self.compact_call(expr, Outcome::Value);
        }
        let (object, class) = (self.names.lower(b"object"), self.class(class, expr.line));
        let made = self.operation(Form::Other, quote!(Unfinished::new), expr.line, class.tokens);
        let mut before = quote!(let mut #object = #made;);
        match self.version.plan(expr) {
            CallPlan::Direct(function, variant, _) => {
                let arguments = self.direct_arguments(expr, *function);
                let construct = self.enter_directly(
                    expr,
                    (*function, *variant),
                    Some(quote!(&*#object)),
                    arguments,
                    TokenStream::new(),
                );
                before.extend(construct.discard());
            }
            _ if arguments_of(expr).is_empty() => {
                before.extend(self.operation(Form::Null, quote!(#object.construct), expr.line, quote!()).discard())
            }
            _ => {
                let (name, callee) = (
                    self.names.lower(b"target"),
                    self.located(Form::Other, expr.line, [], |[]| quote!(#object.constructor())),
                );
                before.extend(quote!(let #name = #callee;));
                let invoke = self.invoke(&name, expr, false, &mut before);
                before.extend(Code::new(Form::Value, self.tried(invoke)).discard());
            }
        }
        Code::new(Form::Value, quote!(#object.finish())).after(before)
    }
}

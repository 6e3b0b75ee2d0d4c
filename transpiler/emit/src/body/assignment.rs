//! Changing places.

use php2rs_analysis::{Kinds, Ty, operands};
use php2rs_ir::{BinaryOp, Direction, Expr, ExprKind, Fixity, Line, Place, Reference, Root, VarId};
use proc_macro2::TokenStream;
use quote::quote;

use super::Body;
use super::operand::{is_simple, mentions};
use super::operator::operator;
use super::place::Purpose;
use crate::code::{Code, Form};

impl<'a> Body<'_, 'a> {
    /// Assigns what has been evaluated already, and borrows no variable.
    pub(super) fn assign_code(&mut self, target: &'a Place, value: &Code, line: Line) -> TokenStream {
        if let Some(variable) = target.as_variable() {
            return self.store(variable, value, line);
        }
        let located = self.locate(target, Purpose::Assign, None, line);
        self.apply(Form::Null, self.pick(quote!(assign), "assign"), located, value.value(), line).discard()
    }

    /// The variable, if `place` is one that no other code can reach.
    fn private(&self, place: &Place) -> Option<VarId> {
        place.as_variable().filter(|&variable| !self.usage.is_shared(variable))
    }

    /// Ends a change of a private variable, with its new value if that is used.
    fn changed(&self, variable: VarId, change: TokenStream, is_used: bool) -> Code {
        if is_used { self.load_quietly(variable, Ty::ANY).owned().after(change) } else { Code::statements(change) }
    }

    pub(super) fn assign(&mut self, target: &'a Place, value: &'a Expr, is_used: bool, line: Line) -> Code {
        if let Some(variable) = self.private(target) {
            let value = self.expr(value);
            return self.changed(variable, self.overwrite(variable, &value), is_used);
        }
        let located = self.locate(target, Purpose::Assign, Some(value), line);
        let value = located.value.as_ref().map(|value| {
            if value.form == Form::Variable || self.is_compact { value.value() } else { value.tokens.clone() }
        });
        let (form, function) = if is_used {
            (Form::Value, self.pick(quote!(place::assign_and_get), "assign_and_get"))
        } else {
            (Form::Null, self.pick(quote!(assign), "assign"))
        };
        self.apply(form, function, located, value.unwrap_or_default(), line)
    }

    pub(super) fn update(
        &mut self,
        target: &'a Place,
        op: BinaryOp,
        value: &'a Expr,
        is_used: bool,
        line: Line,
    ) -> Code {
        let old = self.version.root(target);
        if let Some(variable) = self.private(target).filter(|_| op != BinaryOp::Concat && !old.may_be(Kinds::ARRAY)) {
            let (mut before, mut operand) = (TokenStream::new(), self.expr(value));
            if old.may_be(Kinds::UNDEFINED) || self.changes(value, variable) {
                operand = self.fix(operand, &mut before);
            }
            let current = self.load(variable, old, line);
            let new = self.binary(op, (current, old.defined()), (operand, self.version.ty(value)), line).after(before);
            return self.changed(variable, self.overwrite(variable, &new), is_used);
        }
        // The pieces are appended one by one, unless making them could be told apart from making one string first.
        let is_chain = matches!(value.kind, ExprKind::Concat(_) | ExprKind::Interpolate(_));
        let is_apart = operands(target).into_iter().all(|operand| matches!(operand.kind, ExprKind::Literal(_)))
            && match target.root {
                Root::Variable(variable) => !mentions(value, variable) && !old.may_be(Kinds::UNDEFINED),
                Root::This => true,
                _ => false,
            };
        if op == BinaryOp::Concat && !is_used && is_chain && is_apart && !self.is_compact {
            let mut located = self.locate(target, Purpose::Update, None, line);
            let pieces = self.pieces(value, &mut located.before);
            return self.apply(Form::Null, quote!(append), located, quote!(&[#(#pieces),*]), line);
        }
        let located = self.locate(target, Purpose::Update, Some(value), line);
        let name = quote::format_ident!("{op:?}");
        let (operand, op_type) = match self.is_compact {
            true if op == BinaryOp::Concat && !is_used => (located.value.as_ref().map(Code::input), quote!()),
            true => (located.value.as_ref().map(Code::arg), quote!(ops::BinaryOp::#name)),
            false => (located.value.as_ref().map(Code::operand), operator(op)),
        };
        match op == BinaryOp::Concat && !is_used {
            true => {
                self.apply(Form::Null, self.pick(quote!(append_value), "append_value"), located, quote!(#operand), line)
            }
            false => {
                self.apply(Form::Value, self.pick(quote!(update), "update"), located, quote!(#op_type, #operand), line)
            }
        }
    }

    pub(super) fn increment(
        &mut self,
        target: &'a Place,
        direction: Direction,
        result: Option<Fixity>,
        line: Line,
    ) -> Code {
        let (old, delta) = (self.version.root(target), if direction == Direction::Up { 1 } else { -1 });
        let Some(variable) = self.private(target).filter(|_| Kinds::NUMBER.contains(old.kinds)) else {
            let located = self.locate(target, Purpose::Update, None, line);
            let function = if result == Some(Fixity::Postfix) {
                self.pick(quote!(place::post_increment), "post_increment")
            } else {
                self.pick(quote!(increment), "increment")
            };
            return self.apply(Form::Value, function, located, Code::int_literal(delta).to_known(Form::Int), line);
        };
        let (mut before, mut current) = (TokenStream::new(), self.load(variable, old, line));
        if result == Some(Fixity::Postfix) {
            current = self.bind(current, &mut before);
        }
        let op = if direction == Direction::Up { BinaryOp::Add } else { BinaryOp::Subtract };
        let new =
            self.binary(op, (current.clone(), old), (Code::int_literal(1), (&php2rs_ir::Literal::Int(1)).into()), line);
        before.extend(self.overwrite(variable, &new));
        if result == Some(Fixity::Postfix) {
            current.after(before)
        } else {
            self.changed(variable, before, result.is_some())
        }
    }

    pub(super) fn unset_place(&mut self, place: &'a Place, line: Line) -> TokenStream {
        if let Some(variable) = place.as_variable() {
            return self.unset(variable);
        } else if matches!(place.root, Root::StaticProperty { .. }) && place.steps.is_empty() {
            return self.on_static(place, None, line, |class, name, _| quote!(#class.unset_static_property(&#name)));
        }
        let located = self.locate(place, Purpose::Unset, None, line);
        self.apply(Form::Null, self.pick(quote!(place::unset), "unset"), located, quote!(), line).discard()
    }

    /// A statement that does something to a static property itself.
    fn on_static(
        &mut self,
        place: &'a Place,
        reference: Option<&Code>,
        line: Line,
        operate: fn(Code, Code, Option<&Code>) -> TokenStream,
    ) -> TokenStream {
        let mut before = TokenStream::new();
        let mut codes = self.operands(&operands(place), true, &mut before).into_iter();
        let (class, name) = self.static_operands(place, &mut codes, &mut before, line);
        self.located(Form::Null, line, [], |[]| operate(class, name, reference)).after(before).discard()
    }

    /// A `Ref` to the place.
    pub(super) fn place_reference(&mut self, place: &'a Place, line: Line) -> Code {
        let reference = match &place.root {
            _ if !place.steps.is_empty() => None,
            Root::Variable(variable) => Some((self.local(*variable).tokens, quote!(reference))),
            Root::This => Some((self.this(line).value(), quote!(make_reference))),
            _ => None,
        };
        if let Some((holder, method)) = reference {
            return Code::new(Form::Other, quote!(#holder.#method()));
        }
        let located = self.locate(place, Purpose::Reference, None, line);
        self.apply(Form::Other, self.pick(quote!(place::reference), "reference"), located, quote!(), line)
    }

    /// A `Ref` to what follows a `&`. `notice` is the runtime's message for a value that is no reference.
    pub(super) fn reference(&mut self, source: &'a Reference, notice: TokenStream, line: Line) -> Code {
        match source {
            Reference::Place(place) => self.place_reference(place, line),
            Reference::Value(value) => {
                let value = self.result(value);
                self.located(Form::Other, line, [value], |[value]| {
                    let value = value.value();
                    quote!(place::expect_reference(#value, place::#notice))
                })
            }
        }
    }

    /// Binds a place to a `Ref` that has been evaluated already.
    pub(super) fn bind_place(&mut self, target: &'a Place, reference: &Code, line: Line) -> TokenStream {
        if let Some(local) = target.as_variable().map(|variable| self.local(variable)) {
            return quote!(#local.bind(#reference););
        } else if matches!(target.root, Root::StaticProperty { .. }) && target.steps.is_empty() {
            return self.on_static(
                target,
                Some(reference),
                line,
                |class, name, reference| quote!(#class.bind_static_property(&#name, #reference)),
            );
        }
        let located = self.locate(target, Purpose::Assign, None, line);
        self.apply(Form::Null, quote!(place::bind), located, reference.tokens.clone(), line).discard()
    }

    pub(super) fn assign_reference(
        &mut self,
        target: &'a Place,
        source: &'a Reference,
        is_used: bool,
        line: Line,
    ) -> Code {
        if let (Some(variable), Reference::Value(value)) = (target.as_variable(), source) {
            let (local, value) = (self.local(variable), self.result(value));
            return self.located(Form::Value, line, [value], |[value]| {
                let value = value.value();
                quote!(place::bind_result(#local, (), #value))
            });
        }
        let is_static = matches!(target.root, Root::StaticProperty { .. }) && target.steps.is_empty();
        if operands(target).into_iter().all(is_simple) || is_static {
            let mut before = TokenStream::new();
            let reference = self.reference(source, quote!(NOT_ASSIGNABLE), line);
            let reference = self.bind(reference, &mut before);
            let bound = if is_used { Code::new(Form::Other, quote!(#reference.clone())) } else { reference.clone() };
            before.extend([self.bind_place(target, &bound, line), self.settle(line)]);
            return if is_used {
                Code::new(Form::Value, quote!(#reference.get())).after(before)
            } else {
                Code::new(Form::Null, quote!(())).after(before)
            };
        }
        // The target's operands come first.
        let mut located = self.locate_with(target, Purpose::Assign, None, true, line);
        let reference = self.reference(source, quote!(NOT_ASSIGNABLE), line);
        let reference = self.bind(reference, &mut located.before);
        let before = std::mem::take(&mut located.before);
        let bind = self.apply(Form::Null, quote!(place::bind), located, quote!(#reference.clone()), line);
        let settle = self.settle(line);
        Code::new(Form::Value, quote!(#reference.get())).after(quote!(#before #bind; #settle))
    }
}

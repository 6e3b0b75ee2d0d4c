//! Expressions.

use php2rs_analysis::{Kinds, Storage};
use php2rs_ir::{Binding, CaptureMode, CastType, Expr, ExprKind, FunctionId, Line, Literal, VarId};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Body;
use super::compact::Outcome;
use super::place::Purpose;
use crate::code::{Code, Form};

impl<'a> Body<'_, 'a> {
    pub(super) fn expr(&mut self, expr: &'a Expr) -> Code {
        if let Some(guessed) = self.guessed(expr) {
            return guessed;
        }
        let code = self.evaluate(expr).narrow(self.version.ty(expr));
        self.settled(expr, code)
    }

    /// Evaluates an expression for its effects alone.
    pub(super) fn effect(&mut self, expr: &'a Expr) -> TokenStream {
        match &expr.kind {
            ExprKind::Assign { target, value } => self.assign(target, value, false, expr.line),
            ExprKind::AssignReference { target, source } => self.assign_reference(target, source, false, expr.line),
            ExprKind::Update { target, op, value } => self.update(target, *op, value, false, expr.line),
            ExprKind::Increment { target, direction, .. } => self.increment(target, *direction, None, expr.line),
            ExprKind::Let { bindings, effects, result } => {
                let (bound, result, released) =
                    (self.bindings(bindings, effects, expr.line), self.effect(result), self.release(bindings));
                Code::statements(quote!(#bound #result #released))
            }
            ExprKind::Call(call) if call.is_discarded && self.is_compact_call(expr) => {
                self.compact_call(expr, Outcome::Discarded)
            }
            _ => self.evaluate(expr),
        }
        .discard()
    }

    pub(super) fn literal(&mut self, literal: &Literal) -> Code {
        match literal {
            Literal::Null => Code::new(Form::Null, quote!(())),
            Literal::Bool(flag) => Code::new(Form::Bool, flag),
            Literal::Int(int) => Code::int_literal(*int),
            Literal::Float(float) => Code::float_literal(*float),
            Literal::String(bytes) => Code::new(Form::Literal, self.module.pool.literal(bytes)),
        }
    }

    /// The form that the branches of `expr` share.
    pub(super) fn common_form(&self, expr: &Expr) -> Form {
        let ty = self.version.ty(expr);
        if Form::passing(ty) == Form::Value && ty.is(Kinds::NUMBER) { Form::Num } else { Form::passing(ty) }
    }

    /// Evaluates `operand`, and then what `operate` makes of it as a `&Value`, which gives a `Result` of something else.
    fn on_operand(&mut self, operand: &'a Expr, line: Line, operate: impl FnOnce(&Code) -> TokenStream) -> Code {
        let operand = self.expr(operand);
        let result = self.located(Form::Other, line, [operand], |[operand]| operate(&operand));
        Code::new(Form::Value, quote!(Value::from(#result)))
    }

    fn evaluate(&mut self, expr: &'a Expr) -> Code {
        let (line, value) = (expr.line, |tokens: TokenStream| Code::new(Form::Value, quote!(Value::from(#tokens))));
        let file = crate::pool::number(self.world.unit.file_index(self.id));
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Array(items) => self.array(items, line),
            ExprKind::File => value(quote!(FILES[#file].path())),
            ExprKind::Directory => value(quote!(FILES[#file].directory())),
            ExprKind::ScopeName => {
                let scope = self.scope();
                value(quote!(#scope.map_or(Literal::EMPTY, |scope| scope.name)))
            }
            ExprKind::ClosureName => value(quote!(callee.decl.display_name())),
            ExprKind::Constant(name) => self.constant(name, line),
            ExprKind::ClassConstant { class, name } => self.class_constant(class, name, line),
            ExprKind::NameOfClass(class) => self.name_of_class(class, line),
            ExprKind::Globals => value(quote!(Symbols::globals().to_array())),
            ExprKind::Read(place) => self.read(place, Purpose::Read, line),
            ExprKind::ReadQuietly(place) => self.read(place, Purpose::Probe, line),
            ExprKind::Isset(place) => self.probe(place, self.pick(quote!(isset), "isset"), line),
            ExprKind::IsFilled(place) => self.probe(place, self.pick(quote!(place::is_filled), "is_filled"), line),
            ExprKind::ListElement { source, key } => {
                let (source, key) = (self.read_root(*source), self.expr(key).arg());
                self.operation(
                    Form::Value,
                    self.pick(quote!(place::list_element), "list_element"),
                    line,
                    quote!(#source, #key),
                )
            }
            ExprKind::Assign { target, value } => self.assign(target, value, true, line),
            ExprKind::AssignReference { target, source } => self.assign_reference(target, source, true, line),
            ExprKind::Update { target, op, value } => self.update(target, *op, value, true, line),
            ExprKind::Increment { target, direction, result } => {
                self.increment(target, *direction, Some(*result), line)
            }
            ExprKind::Binary { op, left, right } => {
                let mut before = TokenStream::new();
                let operands = self.operands(&[left, right], false, &mut before);
                self.binary(
                    *op,
                    (operands[0].clone(), self.version.ty(left)),
                    (operands[1].clone(), self.version.ty(right)),
                    line,
                )
                .after(before)
            }
            ExprKind::Compare { op, left, right } => self.compare(*op, left, right, line),
            ExprKind::Concat(_) | ExprKind::Interpolate(_) => self.concatenate(expr),
            ExprKind::Not(operand) => {
                let operand = self.condition(operand);
                Code::new(Form::Bool, quote!((!#operand)))
            }
            ExprKind::BitwiseNot(operand) => match self.expr(operand) {
                operand if operand.form == Form::Int => Code::new(Form::Int, quote!((!#operand))),
                operand => self.operation(Form::Value, quote!(ops::bitwise_not), line, operand.operand()),
            },
            ExprKind::Cast { to, value } => self.cast(*to, value, line),
            ExprKind::InstanceOf { value, class: php2rs_ir::ClassName::Named(name) }
                if self.world.class(name).is_none()
                    && let Some(test) = self.test_in_place(value, |this| this.module.site_reference(name)) =>
            {
                test
            }
            ExprKind::InstanceOf { value, class } => {
                let later = if let php2rs_ir::ClassName::Value(name) = class { Some(&**name) } else { None };
                let value = self.early(value, later);
                self.instance_test(&value, class, line)
            }
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.condition(part)).collect();
                Code::new(
                    Form::Bool,
                    if matches!(expr.kind, ExprKind::And(_)) { quote!((#(#parts)&&*)) } else { quote!((#(#parts)||*)) },
                )
            }
            ExprKind::Coalesce(parts) => {
                let (mut parts, name): (Vec<_>, _) =
                    (parts.iter().map(|part| self.expr(part).value()).collect(), self.names.lower(b"found"));
                let last = parts.pop();
                Code::new(Form::Value, quote!((#(if let Some(#name) = #parts.present() { #name } else)* { #last })))
            }
            ExprKind::Conditional { arms, otherwise } => {
                let form = self.common_form(expr);
                let arm = |(condition, result): &'a (Expr, Expr)| {
                    let (condition, result) = (self.condition(condition), self.expr(result).to(form));
                    quote!(if #condition { #result } else)
                };
                let (arms, otherwise): (Vec<_>, _) = (arms.iter().map(arm).collect(), self.expr(otherwise).to(form));
                Code::new(form, quote!((#(#arms)* { #otherwise })))
            }
            ExprKind::UnhandledMatch(subject) => self.on_operand(subject, line, |subject| {
                let subject = subject.borrowed();
                quote!(raise(ops::unhandled_match(#subject)))
            }),
            ExprKind::Let { bindings, effects, result } => {
                let mut before = self.bindings(bindings, effects, line);
                let result = self.expr(result);
                let result = self.bind(result, &mut before);
                before.extend(self.release(bindings));
                result.after(before)
            }
            ExprKind::NullsafeChain(chain) => {
                let label = self.label("chain");
                self.chains.push(label.clone());
                let chain = self.expr(chain).value();
                self.chains.pop();
                Code::new(Form::Value, quote!((#label: { #chain })))
            }
            ExprKind::NullsafeGuard(operand) => {
                let (operand, name) = (self.expr(operand).value(), self.names.lower(b"found"));
                let label = self.chains.last();
                Code::new(
                    Form::Value,
                    quote!((match #operand.present() { Some(#name) => #name, None => break #label Value::NULL })),
                )
            }
            ExprKind::Silence(operand) => {
                let (guard, operand) = (self.names.lower(b"silence"), self.expr(operand));
                let mut before = quote!(let #guard = Silence::begin(););
                self.bind(operand, &mut before).after(before)
            }
            ExprKind::AssertionsEnabled => Code::new(Form::Bool, quote!(ini::settings().assertions)),
            ExprKind::Call(call) => self.call(expr, call),
            ExprKind::New { class, .. } => self.instantiate(expr, class),
            ExprKind::Clone(operand) => self.on_operand(operand, line, |operand| method(operand, "duplicate")),
            ExprKind::Closure(id) => self.closure(*id, line),
            ExprKind::ClosureOf(callee) => {
                let callee = self.callee(callee, line);
                value(quote!(Closure::of_callable(#callee.into())))
            }
            ExprKind::Throw(operand) => self.with_compactness(true, |this| {
                this.on_operand(operand, line, |operand| {
                    let exception = operand.value();
                    quote!(raise(Throw::value(#exception)))
                })
            }),
            ExprKind::Print(operand) => Code::int_literal(1).after(self.echo(operand, line)),
            ExprKind::Yield { key, value } => {
                let key = key.as_ref().map(|key| self.expr(key));
                let value = value.as_ref().map_or(quote!(Value::NULL), |value| self.expr(value).value());
                self.give(key, value, line)
            }
            ExprKind::YieldReference { key, value } => {
                let (key, value) =
                    (key.as_ref().map(|key| self.expr(key)), self.reference(value, quote!(NOT_YIELDABLE), line));
                self.give(key, quote!(Value::from(#value)), line)
            }
            ExprKind::YieldFrom(source) => {
                let source = self.expr(source);
                self.located(Form::Value, line, [source], |[source]| {
                    let source = source.value();
                    quote!(co.give_from(#source).await)
                })
            }
            ExprKind::Include { kind, path } => self.on_operand(path, line, |path| {
                let (kind, path) = (format_ident!("{kind:?}"), path.borrowed());
                quote!(script::include(script::IncludeKind::#kind, #path, &symbols))
            }),
            ExprKind::Eval(code) => self.on_operand(code, line, |code| {
                let code = code.borrowed();
                quote!(script::eval(#code, &symbols))
            }),
        }
    }

    pub(super) fn echo(&mut self, operand: &'a Expr, line: Line) -> TokenStream {
        let operand = self.expr(operand).operand();
        self.operation(Form::Null, quote!(echo), line, operand).discard()
    }

    fn give(&self, key: Option<Code>, value: TokenStream, line: Line) -> Code {
        let key = key.map(|key| key.value()).map_or(quote!(None), |key| quote!(Some(#key)));
        let pause = self.operation(Form::Other, quote!(co.give), line, quote!(#key, #value));
        Code::new(Form::Value, self.tried(quote!(#pause.await)))
    }

    fn cast(&mut self, to: CastType, operand: &'a Expr, line: Line) -> Code {
        let (form, convert) = match to {
            CastType::Bool => return self.condition(operand),
            CastType::Array => return self.on_operand(operand, line, |operand| method(operand, "to_array")),
            CastType::Object => return self.on_operand(operand, line, |operand| method(operand, "to_object")),
            CastType::Int => (Form::Int, self.pick(quote!(convert::to_int), "to_int")),
            CastType::Float => (Form::Float, self.pick(quote!(convert::to_float), "to_float")),
            CastType::String => (Form::Other, self.pick(quote!(convert::to_str), "to_str")),
        };
        match (self.expr(operand), form) {
            // The block keeps it from being taken for the variable, which would be read later.
            (operand, _) if operand.form == form => Code::new(form, quote!(({ #operand }))),
            (operand, Form::Float) if operand.form.is_number() => Code::new(form, operand.to_float()),
            (operand, Form::Other) => {
                let string = self.operation(form, convert, line, operand.arg());
                Code::new(Form::Value, quote!(Value::from(#string)))
            }
            (operand, _) => self.operation(form, convert, line, operand.arg()),
        }
    }

    fn bindings(&mut self, bindings: &'a [(VarId, Binding)], effects: &'a [Expr], line: Line) -> TokenStream {
        let mut code = TokenStream::new();
        for (variable, binding) in bindings {
            let value = match binding {
                Binding::Value(value) => self.expr(value),
                Binding::Reference(source) => {
                    let reference = self.reference(source, quote!(NOT_REFERABLE), line);
                    Code::new(Form::Value, quote!(Value::from(#reference)))
                }
            };
            code.extend(self.overwrite(*variable, &value));
        }
        effects.iter().for_each(|effect| code.extend(self.effect(effect)));
        code
    }

    fn release(&self, bindings: &[(VarId, Binding)]) -> TokenStream {
        bindings.iter().map(|(variable, _)| self.unset(*variable)).collect()
    }

    fn closure(&mut self, id: FunctionId, line: Line) -> Code {
        let captures = &self.world.unit.function(id).captures;
        let capture = |capture: &php2rs_ir::Capture| {
            let local = self.local(capture.outer);
            match (capture.mode, self.storage(capture.outer)) {
                (CaptureMode::Reference, _) => quote!(Value::from(#local.reference())),
                (_, storage) if storage.is_unboxed() || storage == Storage::Borrowed => local.value(),
                (CaptureMode::Value, _) => self.load(capture.outer, Kinds::all().into(), line).value(),
                (CaptureMode::Implicit, Storage::Value) => local.value(),
                (CaptureMode::Implicit, _) => quote!(#local.raw().dereferenced()),
            }
        };
        let captures: Vec<_> = captures.iter().map(capture).collect();
        let (decl, at) = (self.module.function_reference(id), self.at(line));
        Code::new(Form::Value, quote!(new_closure(#at, #decl, &mut [#(#captures),*])))
    }
}

fn method(receiver: &Code, name: &str) -> TokenStream {
    let (receiver, name) = (receiver.boxed(), format_ident!("{name}"));
    quote!(#receiver.#name())
}

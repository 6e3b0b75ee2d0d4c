//! Statements.

use php2rs_analysis::{Heat, Kinds, Storage};
use php2rs_ir::{Case, Expr, ExprKind, Foreach, Hoisted, Line, LoopId, Passing, Stmt, StmtKind, Subject, TypeAtom};
use proc_macro2::TokenStream;
use quote::quote;

use super::attempt::Exit;
use super::{Body, Loop};
use crate::code::{Code, Form};
use crate::pool::number;

fn leaves(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Return(_) | StmtKind::ReturnReference(_))
}

impl<'a> Body<'_, 'a> {
    pub(super) fn block(&mut self, body: &'a [Stmt]) -> TokenStream {
        let end = body.iter().position(leaves).map_or(body.len(), |last| last + 1);
        body[..end]
            .iter()
            .map(|stmt| crate::block::declare_once(self.world.unit, self.id, stmt, self.stmt(stmt)))
            .collect()
    }

    fn stmt(&mut self, stmt: &'a Stmt) -> TokenStream {
        let line = stmt.line;
        let code = match &stmt.kind {
            StmtKind::Expr(expr) => self.effect(expr),
            StmtKind::Echo(operand) if matches!(operand.kind, ExprKind::Literal(_)) => return self.echo(operand, line),
            StmtKind::Echo(operand) => self.echo(operand, line),
            StmtKind::Unset(place) => self.unset_place(place, line),
            StmtKind::If { arms, otherwise } => {
                let arm = |(condition, body): &'a (Expr, Vec<Stmt>)| {
                    let (condition, body) = (self.condition(condition), self.block(body));
                    quote!(if #condition { #body })
                };
                let (arms, otherwise): (Vec<_>, _) = (arms.iter().map(arm).collect(), self.block(otherwise));
                let otherwise = (!otherwise.is_empty()).then(|| quote!(else { #otherwise }));
                return quote!(#(#arms)else* #otherwise);
            }
            StmtKind::While { id, condition, step, body } => {
                return self.looped(|this| {
                    let condition = condition.as_ref().map(|condition| this.condition(condition));
                    let head = condition.map_or(quote!(loop), |condition| quote!(while #condition));
                    let step = this.block(step);
                    this.repeat(*id, head, quote!(), body, step, line)
                });
            }
            StmtKind::DoWhile { id, body, condition } => {
                return self.looped(|this| {
                    let condition = this.condition(condition);
                    this.repeat(*id, quote!(loop), quote!(), body, quote!(if !#condition { break; }), line)
                });
            }
            StmtKind::Foreach(foreach) => self.looped(|this| this.foreach(foreach, line)),
            StmtKind::Switch { id, cases } => return self.switch(*id, cases),
            StmtKind::Break(id) => return self.exit(Exit::Break(*id)),
            StmtKind::Continue(id) => return self.exit(Exit::Continue(*id)),
            StmtKind::Return(value) => return self.leave(value.as_ref(), line),
            StmtKind::ReturnReference(source) => {
                let reference = self.reference(source, quote!(NOT_RETURNABLE), line);
                if self.function.return_type.is_none() || self.function.is_generator {
                    return self.exit_with(quote!(Value::from(#reference)));
                }
                let value = self.located(
                    Form::Value,
                    line,
                    [reference],
                    |[reference]| quote!(call::check_returned_reference(#reference)),
                );
                return self.exit_with(value.tokens);
            }
            StmtKind::Try { body, catches, finally } => self.attempt(body, catches, finally.as_deref(), line),
            StmtKind::BindStatic { index, value } => {
                let (local, at) = (self.local(self.function.statics[*index as usize]), self.at(line));
                let index = number(self.function.captures.len() + *index as usize);
                let value = value.as_ref().map_or(quote!(Value::NULL), |value| self.expr(value).value());
                quote!(if !bind_static(#at, #local, #index, None) { bind_static(#at, #local, #index, Some(#value)); })
            }
            StmtKind::DeclareFunction(id) => {
                let decl = self.module.function_reference(*id);
                return self.located(Form::Null, line, [], |[]| quote!(functions::declare(#decl))).discard();
            }
            StmtKind::DeclareClass(id) => {
                let decl = self.module.class_decls[id.index()].clone();
                let declare = if self.world.unit.file_of(self.id).hoisted.contains(&Hoisted::Class(*id)) {
                    quote!(declare_once)
                } else {
                    quote!(declare)
                };
                return self.located(Form::Null, line, [], |[]| quote!(class::#declare(&#decl))).discard();
            }
            StmtKind::DeclareConstant { name, value, annotations } => {
                let (name, annotations, value) =
                    (self.module.pool.literal(name), self.module.annotations_value(annotations), self.expr(value));
                let define = |[value]: [Code; 1]| {
                    let value = value.value();
                    quote!(constants::define(&#name, #value, const { #annotations }))
                };
                self.located(Form::Bool, line, [value], define).discard()
            }
            StmtKind::Tick { interval } => {
                let interval = number(*interval);
                return self.operation(Form::Null, quote!(ticks::tick), line, quote!(#interval)).discard();
            }
            StmtKind::Unwrap(variable) => match self.local(*variable) {
                local if local.form == Form::Other => quote!(#local.unwrap_reference();),
                _ => quote!(),
            },
        };
        let settle = self.leaves_releases(stmt).then(|| self.settle(line));
        quote!(#code #settle)
    }

    fn looped(&mut self, write: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        self.with_compactness(self.usage.heat == Heat::Cold, write)
    }

    /// A loop that runs `start`, its body and `step` on each round.
    fn repeat(
        &mut self,
        id: LoopId,
        head: TokenStream,
        start: TokenStream,
        body: &'a [Stmt],
        step: TokenStream,
        line: Line,
    ) -> TokenStream {
        let (label, next) = (self.label("loop"), (!step.is_empty()).then(|| (self.label("next"), false)));
        self.loops.push(Loop { id, label: label.clone(), next });
        let body = self.block(body);
        let body = match self.loops.pop().and_then(|done| done.next) {
            Some((next, true)) => quote!(#next: { #body }),
            _ => body,
        };
        let poll = self.poll(line);
        quote!(#label: #head { #start #poll #body #step })
    }

    fn foreach(&mut self, foreach: &'a Foreach, line: Line) -> TokenStream {
        let (iter, element) = (self.names.lower(b"iter"), self.names.lower(b"element"));
        let (made, value) = match &foreach.subject {
            Subject::ByValue(subject) => {
                let subject = self.expr(subject).value();
                (
                    self.operation(Form::Other, self.pick(quote!(Iter::new), "iterate"), line, subject),
                    self.assign_code(&foreach.value, &Code::new(Form::Value, &element), line),
                )
            }
            Subject::ByReference(subject) => {
                let subject = self.place_reference(subject, line).tokens;
                (
                    self.operation(Form::Other, quote!(RefIter::new), line, subject),
                    self.bind_place(&foreach.value, &Code::new(Form::Other, &element), line),
                )
            }
        };
        let (mut start, is_compact) =
            (TokenStream::new(), self.is_compact && matches!(foreach.subject, Subject::ByValue(_)));
        let step = |this: &Self, form: Form, name: TokenStream| match is_compact {
            true => this.operation(form, quote!(compact::#name), line, quote!(&mut #iter)),
            false => this.operation(form, quote!(#iter.#name), line, quote!()),
        };
        let key = foreach.key.as_ref().map(|target| {
            let key = step(self, Form::Value, quote!(key));
            let key = self.bind(key, &mut start);
            self.assign_code(target, &key, line)
        });
        let next = step(self, Form::Other, quote!(next));
        let repeat = self.repeat(
            foreach.id,
            quote!(while let Some(#element) = #next),
            quote!(#start #value #key),
            &foreach.body,
            quote!(),
            line,
        );
        quote!({ let mut #iter = #made; #repeat })
    }

    /// Finds the number of the case to enter, and then runs from there to the next `break`.
    fn switch(&mut self, id: LoopId, cases: &'a [Case]) -> TokenStream {
        let (label, case) = (self.label("switch"), self.names.lower(b"case"));
        let mut tests = Vec::new();
        for (index, condition) in
            cases.iter().enumerate().filter_map(|(index, case)| Some((number(index), case.condition.as_ref()?)))
        {
            let condition = self.condition(condition);
            tests.push(quote!(if #condition { #index } else));
        }
        let default = number(cases.iter().position(|case| case.condition.is_none()).unwrap_or(cases.len()));
        self.loops.push(Loop { id, label: label.clone(), next: None });
        let (mut arms, mut first) = (Vec::new(), 0);
        for run in cases.split_inclusive(|case| case.body.iter().any(leaves)) {
            let mut code = TokenStream::new();
            for (offset, entered) in run.iter().enumerate().filter(|(_, case)| !case.body.is_empty()) {
                let (index, body) = (number(first + offset), self.block(&entered.body));
                code.extend(if offset + 1 == run.len() { body } else { quote!(if #case <= #index { #body }) });
            }
            let (low, high) = (number(first), number(first + run.len() - 1));
            arms.push(if run.len() == 1 { quote!(#low => { #code }) } else { quote!(#low..=#high => { #code }) });
            first += run.len();
        }
        self.loops.pop();
        quote!(#label: { let #case: u32 = #(#tests)* { #default }; match #case { #(#arms)* _ => {} } })
    }

    fn leave(&mut self, value: Option<&'a Expr>, line: Line) -> TokenStream {
        let declared = self.function.return_type.as_ref().filter(|_| !self.function.is_generator);
        let is_plain = !self.function.is_generator && self.function.returns == Passing::ByValue;
        let form = if is_plain && !self.is_entry { Form::returning(self.version.returns) } else { Form::Value };
        let Some(value) = value else {
            if declared.is_some_and(|ty| ty.0 != [TypeAtom::Void]) {
                let (at, fail) =
                    (self.at(line), self.handlers.last().map_or(quote!(return), |handler| quote!(break #handler)));
                return quote!(#fail Err(at!(#at, call::missing_return())););
            }
            if !is_plain && !self.function.is_generator {
                let reference = self.located(Form::Other, line, [], |[]| {
                    quote!(place::expect_reference(Value::NULL, place::NOT_RETURNABLE))
                });
                return self.exit_with(quote!(Value::from(#reference)));
            }
            return self.exit_with(Code::new(Form::Null, quote!(())).to(form));
        };
        let (mut code, ty) = (self.expr(value), self.version.ty(value));
        // Nothing can see a variable of this function again, so it gives up its value.
        let is_last_use = |variable| self.storage(variable) == Storage::Value && self.global_name(variable).is_none();
        if code.form == Form::Variable
            && self.handlers.is_empty()
            && (!self.world.has_destructors || self.finalizers.is_empty())
            && value.as_variable().is_some_and(is_last_use)
        {
            code = Code::new(Form::Value, quote!(#code.take()));
        }
        let is_this = code.form == Form::Object && declared.is_some_and(|ty| ty.0.contains(&TypeAtom::Static));
        let name = self.names.lower(b"result");
        let code = match (
            Self::widened(&code, ty, declared),
            self.type_test(&Code::new(Form::Variable, &name), ty, declared, self.id).filter(|_| !is_this),
        ) {
            (Some(widened), _) => widened,
            (None, None) => code,
            (None, Some(_)) if self.is_compact => {
                self.operation(Form::Value, quote!(compact::check_return), line, code.value())
            }
            (None, Some(test)) => {
                let (value, mask) = (code.value(), Self::mask(Kinds::accepted_by(declared)));
                let checked = self.operation(Form::Value, quote!(check_return), line, quote!(#mask, #name));
                let has_classes = self.world.declared_type(None, declared).may_be(Kinds::OBJECT);
                let result = if has_classes { quote!((if #test { #name } else { #checked })) } else { checked.tokens };
                Code::new(Form::Value, result).after(quote!(let #name = #value;))
            }
        };
        self.exit_with(code.to_known(form))
    }
}

//! Calls and their arguments.

use php2rs::call::MethodSite;
use php2rs::{Fetch, FunctionSite, Literal};
use php2rs_ir::{self as ir, ArgumentKind, Expr, ExprKind};

use super::Flattener;
use crate::code::{Call, Callee, Change, Op, Operand, Place, Rare, Register, Selector};
use crate::declare::leak;

fn method_site(name: &Expr) -> Option<&'static MethodSite> {
    name.as_string().map(|name| leak(MethodSite::new(Literal::intern(name))))
}

impl Flattener {
    pub(super) fn prepare(&mut self, callee: &ir::Callee, line: u32) {
        let callee = self.scoped(|this| match callee {
            ir::Callee::Function(ir::GlobalName { name, fallback }) => {
                Callee::Function(FunctionSite::new(Literal::intern(name), fallback.as_deref().map(Literal::intern)))
            }
            ir::Callee::Value(value) => Callee::Value(this.operand(value)),
            ir::Callee::Method { object, name } => match (this.operand(object), method_site(name)) {
                (object, Some(site)) => Callee::Method(object, site),
                (object, None) => Callee::NamedMethod(object, this.operand(name)),
            },
            ir::Callee::Static { class, name } => match (this.class(class), method_site(name)) {
                (class, Some(site)) => Callee::Static(class, site),
                (class, None) => Callee::NamedStatic(class, this.operand(name)),
            },
            ir::Callee::ParentHook { property, hook } => {
                Callee::ParentHook { property: Literal::intern(property), is_set: *hook == ir::Hook::Set }
            }
        });
        self.line = line;
        self.effect(Op::Prepare(Box::new(callee)));
    }

    pub(super) fn call(&mut self, call: &ir::Call, line: u32) -> Call {
        self.prepare(&call.callee, line);
        Call {
            sees_variables: call.sees_variables,
            is_discarded: call.is_discarded,
            ..self.arguments(&call.arguments, line)
        }
    }

    pub(super) fn instantiate(&mut self, class: &ir::ClassName, arguments: &[ir::Argument], line: u32) -> Call {
        let class = self.class(class);
        self.line = line;
        self.effect(Op::Prepare(Box::new(Callee::Constructor(class))));
        self.arguments(arguments, line)
    }

    fn arguments(&mut self, arguments: &[ir::Argument], line: u32) -> Call {
        let is_plain = arguments.iter().all(|argument| argument.kind == ArgumentKind::Positional);
        // The call itself passes the last arguments, if they need no code.
        let is_at_hand = |argument: &&ir::Argument| match &argument.value.kind {
            _ if !is_plain || argument.value.line != line => false,
            ExprKind::Array(items) => items.is_empty(),
            kind => matches!(kind, ExprKind::Literal(_)) || self.is_named_variable(&argument.value),
        };
        let (early, late) = arguments.split_at(arguments.len() - arguments.iter().rev().take_while(is_at_hand).count());
        let mut operands = Vec::new();
        self.depth += 1;
        for (position, ir::Argument { kind, value }) in early.iter().enumerate() {
            let to = self.temporary();
            let selector = match kind {
                ArgumentKind::Positional => Selector::Position(position),
                ArgumentKind::Named(name) => Selector::Name(Literal::intern(name)),
                ArgumentKind::Spread => {
                    self.scoped(|this| this.spread(value, to));
                    continue;
                }
            };
            self.scoped(|this| this.pass(value, selector, to));
            match is_plain {
                true => operands.push(Operand::Temporary(to)),
                false => self.effect(Rare::Gather(selector, Operand::Temporary(to))),
            }
        }
        operands.extend(late.iter().map(|argument| self.operand(&argument.value)));
        self.depth -= 1;
        self.line = line;
        Call { arguments: operands.into(), keeps_reference: false, sees_variables: false, is_discarded: false }
    }

    fn is_named_variable(&self, expr: &Expr) -> bool {
        expr.as_variable()
            .is_some_and(|variable| matches!(self.function.variables[variable.index()], ir::Variable::Named(_)))
    }

    fn pass(&mut self, value: &Expr, selector: Selector, to: Register) {
        self.line = value.line;
        let op = match (&value.kind, value.as_variable()) {
            (_, Some(variable)) => Op::PassVariable(selector, self.home(variable)),
            (ExprKind::Read(place), _) => {
                let (place, by_value) = (self.place(place, true), self.label());
                self.effect(Op::JumpIfByValue(selector, by_value));
                return self.refer_or_read(place, value.line, by_value, to);
            }
            (
                ExprKind::Call(_)
                | ExprKind::New { .. }
                | ExprKind::AssignReference { .. }
                | ExprKind::Include { .. }
                | ExprKind::Eval(_)
                | ExprKind::Yield { .. },
                _,
            ) => Op::PassResult(selector, self.result(value)),
            _ => Op::PassValue(selector, self.operand(value)),
        };
        self.emit(to, op);
    }

    fn refer_or_read(&mut self, place: Place, line: u32, by_value: crate::code::Label, to: Register) {
        let end = self.label();
        self.line = line;
        self.emit(to, place.clone().change(Change::Reference));
        self.effect(Op::Jump(end));
        self.mark(by_value);
        let read = self.read(&place, Fetch::Loud, line);
        self.emit(to, read);
        self.mark(end);
    }

    fn spread(&mut self, source: &Expr, to: Register) {
        match &source.kind {
            ExprKind::Read(place) if place.as_variable().is_some() => {
                let (place, by_value) = (self.place(place, true), self.label());
                let binds = self.compute(Rare::SpreadsReferences);
                self.effect(Op::JumpIf(false, binds, by_value));
                self.refer_or_read(place, source.line, by_value, to);
            }
            _ => self.evaluate(source, to),
        }
        self.effect(Rare::GatherSpread(Operand::Temporary(to)));
    }
}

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
        let (first, is_plain) = (self.free, arguments.iter().all(|argument| argument.kind == ArgumentKind::Positional));
        self.depth += 1;
        for (position, ir::Argument { kind, value }) in arguments.iter().enumerate() {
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
            if !is_plain {
                self.effect(Rare::Gather(selector, Operand::Temporary(to)));
            }
        }
        self.depth -= 1;
        self.line = line;
        let count = if is_plain { arguments.len() as u32 } else { 0 };
        Call { first, count, keeps_reference: false, sees_variables: false, is_discarded: false }
    }

    fn pass(&mut self, value: &Expr, selector: Selector, to: Register) {
        self.line = value.line;
        let op = match (&value.kind, value.as_variable()) {
            (_, Some(variable)) => Op::PassVariable(selector, self.home(variable)),
            (ExprKind::Read(place), _) => {
                let (place, by_reference) = (self.place(place, true), self.label());
                self.effect(Op::JumpIfByReference(selector, by_reference));
                return self.read_or_refer(place, value.line, by_reference, to);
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

    fn read_or_refer(&mut self, place: Place, line: u32, by_reference: crate::code::Label, to: Register) {
        let (read, end) = (self.read(&place, Fetch::Loud, line), self.label());
        self.emit(to, read);
        self.effect(Op::Jump(end));
        self.mark(by_reference);
        self.emit(to, place.change(Change::Reference));
        self.mark(end);
    }

    fn spread(&mut self, source: &Expr, to: Register) {
        match &source.kind {
            ExprKind::Read(place) if place.as_variable().is_some() => {
                let (place, by_reference) = (self.place(place, true), self.label());
                let binds = self.compute(Rare::SpreadsReferences);
                self.effect(Op::JumpIf(true, binds, by_reference));
                self.read_or_refer(place, source.line, by_reference, to);
            }
            _ => self.evaluate(source, to),
        }
        self.effect(Rare::GatherSpread(Operand::Temporary(to)));
    }
}

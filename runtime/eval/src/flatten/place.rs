//! Places and references.

use php2rs::place::PropertySite;
use php2rs::{Fetch, Probe};
use php2rs_ir::{self as ir, Expr, ExprKind};

use super::Flattener;
use crate::code::{Call, Change, Op, Operand, Place, Rare, Register, Root, Step};
use crate::declare::leak;

impl Place {
    pub(super) fn change(self, change: Change) -> Op {
        match self.root {
            Root::Variable(variable) if self.steps.is_empty() => Op::ChangeVariable(variable, change),
            _ => Op::Change(Box::new(self), change),
        }
    }
}

impl Flattener {
    /// Evaluates the operands. A write goes through the reference that a call returns.
    pub(super) fn place(&mut self, place: &ir::Place, is_written: bool) -> Place {
        let root = match &place.root {
            ir::Root::Variable(variable) => Root::Variable(self.home(*variable)),
            ir::Root::This => Root::Value(Operand::This),
            ir::Root::Named(name) => Root::Named(self.operand(name)),
            ir::Root::Global(name) => Root::Global(self.operand(name)),
            ir::Root::StaticProperty { class, name } => Root::StaticProperty(self.class(class), self.operand(name)),
            ir::Root::Value(value) if is_written => Root::Value(self.result(value)),
            ir::Root::Value(value) => Root::Value(self.operand(value)),
        };
        let steps = place.steps.iter().map(|step| match step {
            ir::Step::Index(key) => Step::Index(self.operand(key)),
            ir::Step::Append => Step::Append,
            ir::Step::Property(name) => match self.operand(name) {
                Operand::Str(name) => Step::Field(leak(PropertySite::new(name, None)), name),
                name => Step::Property(name),
            },
        });
        Place { root, steps: steps.collect() }
    }

    pub(super) fn change_place(&mut self, place: &ir::Place, change: Change, to: Register) {
        let op = self.scoped(|this| this.place(place, true).change(change));
        self.emit(to, op);
    }

    /// The operand for what `op` gives.
    fn operand_of(&mut self, op: Op) -> Operand {
        if let Op::Move(operand) = op { operand } else { self.compute(op) }
    }

    /// Emits each step but the last, which it gives.
    pub(super) fn read(&mut self, place: &Place, fetch: Fetch, line: u32) -> Op {
        self.line = line;
        let root = match (place.root, fetch) {
            (Root::Variable(variable), Fetch::Loud) => Op::Move(Operand::Variable(variable)),
            (Root::Variable(variable), Fetch::Quiet) => Op::Move(Operand::Quiet(variable)),
            (Root::Value(Operand::This), Fetch::Quiet) if place.steps.is_empty() => Op::Move(Operand::QuietThis),
            (Root::Value(value), _) => Op::Move(value),
            (root, _) => Op::ReadRoot(Box::new(root), fetch),
        };
        place.steps.iter().fold(root, |container, step| match *step {
            Step::Index(key) => Op::Index(self.operand_of(container), key, fetch),
            Step::Property(name) => Op::Property(self.operand_of(container), name, fetch),
            Step::Field(site, _) => Op::Field(self.operand_of(container), site, fetch),
            Step::Append => Rare::ReadAppend.into(),
        })
    }

    pub(super) fn probe(&mut self, place: &ir::Place, probe: Probe, line: u32) -> Op {
        let mut place = self.place(place, false);
        let last = place.steps.pop();
        let container = match self.read(&place, Fetch::Quiet, line) {
            Op::Move(Operand::QuietThis) if last.is_some() => Operand::This,
            container => self.operand_of(container),
        };
        Op::Probe(container, last, probe)
    }

    pub(super) fn place_reference(&mut self, place: &ir::Place) -> Operand {
        let to = self.temporary();
        self.change_place(place, Change::Reference, to);
        Operand::Temporary(to)
    }

    /// Evaluates an expression, keeping the reference that it may give.
    pub(super) fn result(&mut self, expr: &Expr) -> Operand {
        if let ExprKind::AssignReference { target, source: ir::Reference::Place(_) } = &expr.kind
            && target.as_variable().is_some()
        {
            self.evaluate(expr, Register::DISCARD);
            return self.place_reference(target);
        }
        let ExprKind::Call(call) = &expr.kind else { return self.operand(expr) };
        let to = self.temporary();
        let call = self.scoped(|this| this.call(call, expr.line));
        self.emit(to, Op::Call(Call { keeps_reference: true, ..call }));
        Operand::Temporary(to)
    }

    pub(super) fn reference(&mut self, source: &ir::Reference, notice: &'static str) -> Operand {
        match source {
            ir::Reference::Place(place) => self.place_reference(place),
            ir::Reference::Value(value) => {
                let value = self.result(value);
                self.compute(Rare::ExpectReference(value, notice))
            }
        }
    }
}

//! Statements, and the jumps out of them.

use php2rs::{Literal, TypeMask};
use php2rs_ir::{self as ir, LoopId, Stmt, StmtKind};

use super::{Enclosing, EnclosingKind, Flattener};
use crate::code::{Change, Handler, HandlerId, HandlerKind, Label, Op, Operand, Rare, Register};
use crate::declare::type_decl;

const NOT_RETURNABLE: &str = "Only variable references should be returned by reference";

impl Flattener {
    pub(super) fn block(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|statement| self.scoped(|this| this.statement(statement)));
    }

    fn statement(&mut self, statement: &Stmt) {
        self.line = statement.line;
        match &statement.kind {
            StmtKind::Expr(expr) => self.evaluate(expr, Register::DISCARD),
            StmtKind::Echo(expr) => {
                let value = self.operand(expr);
                self.effect(Op::Echo(value));
            }
            StmtKind::Unset(place) => self.change_place(place, Change::Unset, Register::DISCARD),
            StmtKind::If { arms, otherwise } => {
                let end = self.label();
                for (index, (condition, body)) in arms.iter().enumerate() {
                    let next = self.label();
                    self.branch(condition, false, next);
                    self.block(body);
                    if index + 1 < arms.len() || !otherwise.is_empty() {
                        self.effect(Op::Jump(end));
                    }
                    self.mark(next);
                }
                self.block(otherwise);
                self.mark(end);
            }
            StmtKind::While { id, condition, step, body } => {
                let (start, test) = (self.label(), self.label());
                self.effect(Op::Jump(test));
                self.mark(start);
                let end = self.breakable(*id, |this| this.block(body));
                self.block(step);
                self.mark(test);
                match condition {
                    Some(condition) => self.branch(condition, true, start),
                    None => self.effect(Op::Jump(start)),
                }
                self.mark(end);
            }
            StmtKind::DoWhile { id, body, condition } => {
                let start = self.label();
                self.mark(start);
                let end = self.breakable(*id, |this| this.block(body));
                self.branch(condition, true, start);
                self.mark(end);
            }
            StmtKind::Foreach(foreach) => self.foreach(foreach, statement.line),
            StmtKind::Switch { id, cases } => self.switch(*id, cases),
            StmtKind::Break(id) => self.leave_loop(*id, |_, end| end),
            StmtKind::Continue(id) => self.leave_loop(*id, |next, _| next),
            StmtKind::Return(value) => self.return_value(value.as_ref(), statement.line),
            StmtKind::ReturnReference(source) => {
                let mut reference = self.reference(source, NOT_RETURNABLE);
                if self.return_mask().is_some() {
                    reference = self.compute(Rare::CheckReturnedReference(reference));
                }
                self.leave_function(reference);
            }
            StmtKind::Try { body, catches, finally: None } => self.try_catch(body, catches),
            StmtKind::Try { body, catches, finally: Some(finally) } => self.try_finally(body, catches, finally),
            StmtKind::BindStatic { index, value } => {
                let variable = self.home(self.function.statics[*index as usize]);
                let (index, end) = (self.function.captures.len() + *index as usize, self.label());
                let is_bound = self.compute(Rare::BindStatic(variable, index, None));
                self.effect(Op::JumpIf(true, is_bound, end));
                let value = value.as_ref().map_or(Operand::Null, |value| self.operand(value));
                self.effect(Rare::BindStatic(variable, index, Some(value)));
                self.mark(end);
            }
            StmtKind::DeclareFunction(id) => self.effect(Rare::DeclareFunction(self.unit.function(*id))),
            StmtKind::DeclareClass(id) if self.unit.ir.files[0].hoisted.contains(&ir::Hoisted::Class(*id)) => {
                self.effect(Rare::DeclareHoistedClass(self.unit.class(*id)));
            }
            StmtKind::DeclareClass(id) => self.effect(Rare::DeclareClass(self.unit.class(*id))),
            StmtKind::DeclareConstant { name, value, annotations } => {
                let value = self.operand(value);
                self.effect(Rare::DeclareConstant(Literal::intern(name), value, self.unit.annotations(annotations)));
            }
            StmtKind::Tick { interval } => self.effect(Rare::Tick(*interval)),
            StmtKind::Unwrap(variable) => self.effect(Rare::Unwrap(self.home(*variable))),
        }
    }

    fn within(&mut self, kind: EnclosingKind, build: impl FnOnce(&mut Self)) {
        self.enclosing.push(Enclosing { kind, depth: self.depth, handler: self.handler, owns_iterator: false });
        build(self);
        self.enclosing.pop();
    }

    /// A `continue` goes to the end of what `build` emits, and a `break` to the label that this gives.
    fn breakable(&mut self, id: LoopId, build: impl FnOnce(&mut Self)) -> Label {
        let (next, end) = (self.label(), self.label());
        self.within(EnclosingKind::Loop { id, next, end }, build);
        self.mark(next);
        end
    }

    fn switch(&mut self, id: LoopId, cases: &[ir::Case]) {
        let starts: Vec<_> = cases.iter().map(|_| self.label()).collect();
        let (mut default, past) = (None, self.label());
        for (case, &start) in cases.iter().zip(&starts) {
            match &case.condition {
                Some(condition) => self.branch(condition, true, start),
                None => default = Some(start),
            }
        }
        self.effect(Op::Jump(default.unwrap_or(past)));
        let end = self.breakable(id, |this| {
            for (case, &start) in cases.iter().zip(&starts) {
                this.mark(start);
                this.block(&case.body);
            }
        });
        self.mark(end);
        self.mark(past);
    }

    fn foreach(&mut self, foreach: &ir::Foreach, line: u32) {
        let start = self.scoped(|this| match &foreach.subject {
            ir::Subject::ByValue(subject) => Op::Iterate(this.operand(subject)),
            ir::Subject::ByReference(place) => Rare::IterateByReference(this.place_reference(place)).into(),
        });
        let is_by_value = matches!(start, Op::Iterate(_));
        self.line = line;
        self.effect(start);
        self.depth += 1;
        let (start, exhausted) = (self.label(), self.label());
        self.mark(start);
        self.scoped(|this| {
            let key = foreach.key.as_ref().map_or(Register::DISCARD, |_| this.temporary());
            match foreach.value.as_variable().filter(|_| is_by_value) {
                Some(variable) => this.emit(this.home(variable), Op::Next(key, exhausted)),
                None => {
                    let value = this.compute(Op::Next(key, exhausted));
                    let change = if is_by_value { Change::Assign(value) } else { Change::Bind(value) };
                    this.change_place(&foreach.value, change, Register::DISCARD);
                }
            }
            if let Some(place) = &foreach.key {
                this.change_place(place, Change::Assign(Operand::Temporary(key)), Register::DISCARD);
            }
        });
        let end = self.breakable(foreach.id, |this| {
            this.enclosing.last_mut().into_iter().for_each(|own| own.owns_iterator = true);
            this.block(&foreach.body);
        });
        self.line = line;
        self.effect(Op::Jump(start));
        self.mark(exhausted);
        self.mark(end);
        self.pop();
    }

    /// Leaves the statements that enclose this one, down to the `outermost`, and then emits `last`.
    fn leave(&mut self, outermost: usize, kept: Register, last: Op) {
        let (handler, mut depth) = (self.handler, self.depth);
        for index in (outermost..self.enclosing.len()).rev() {
            let enclosing = self.enclosing[index];
            self.handler = enclosing.handler;
            if std::mem::replace(&mut depth, enclosing.depth) > enclosing.depth {
                self.effect(Op::Pop(depth));
            }
            match enclosing.kind {
                EnclosingKind::Try { finally } => self.effect(Op::EnterFinally(finally, kept)),
                // A loop's iterator goes under the loop's own handler.
                EnclosingKind::Loop { .. }
                    if enclosing.owns_iterator && (index > outermost || matches!(last, Op::Return(_))) =>
                {
                    depth -= 1;
                    self.effect(Op::Pop(depth));
                }
                EnclosingKind::Loop { .. } => {}
            }
        }
        self.effect(last);
        self.handler = handler;
    }

    fn leave_loop(&mut self, target: LoopId, choose: fn(Label, Label) -> Label) {
        let found = self.enclosing.iter().enumerate().rev().find_map(|(index, enclosing)| match enclosing.kind {
            EnclosingKind::Loop { id, next, end } if id == target => Some((index, choose(next, end))),
            _ => None,
        });
        let (index, label) = found.expect("a jump names a loop that encloses it");
        self.leave(index, Register::DISCARD, Op::Jump(label));
    }

    /// The builtin part of the type that a `return` must check.
    fn return_mask(&self) -> Option<TypeMask> {
        let ty = self.function.return_type.as_ref().filter(|_| !self.function.is_generator)?;
        Some(type_decl(Some(ty)).mask).filter(|&mask| mask != TypeMask::VOID)
    }

    fn return_value(&mut self, value: Option<&ir::Expr>, line: u32) {
        let value = value.map(|value| self.operand(value));
        self.line = line;

        let expects_reference = self.function.returns == ir::Passing::ByReference && !self.function.is_generator;
        let value = match (value, self.return_mask()) {
            (Some(value), Some(mask)) => self.compute(Op::CheckReturn(mask, value)),
            (Some(value), None) => value,
            (None, Some(_)) => return self.effect(Rare::MissingReturn),
            (None, None) if expects_reference => self.compute(Rare::ExpectReference(Operand::Null, NOT_RETURNABLE)),
            (None, None) => Operand::Null,
        };
        self.leave_function(value);
    }

    fn leave_function(&mut self, value: Operand) {
        if self.depth == 0
            && !self.enclosing.iter().any(|enclosing| matches!(enclosing.kind, EnclosingKind::Try { .. }))
        {
            return self.effect(Op::Return(value));
        }
        let kept = self.temporary();
        self.emit(kept, Op::Move(value));
        self.leave(0, kept, Op::Return(Operand::Temporary(kept)));
    }

    /// Emits code whose exceptions go to `start`.
    fn guarded(&mut self, kind: HandlerKind, start: Label, build: impl FnOnce(&mut Self)) {
        let outer = self.handler.replace(HandlerId(self.code.handlers.len() as u32));
        self.code.handlers.push(Handler { kind, start, depth: self.depth, free: self.free, outer });
        build(self);
        self.handler = outer;
    }

    fn try_catch(&mut self, body: &[Stmt], catches: &[ir::Catch]) {
        if catches.is_empty() {
            return self.block(body);
        }
        let (start, end) = (self.label(), self.label());
        self.guarded(HandlerKind::Catch, start, |this| this.block(body));
        self.effect(Op::Jump(end));
        self.mark(start);
        let exception = self.temporary();
        let starts: Vec<_> = catches.iter().map(|_| self.label()).collect();
        for (catch, &start) in catches.iter().zip(&starts) {
            self.line = catch.line;
            for class in &catch.classes {
                self.scoped(|this| {
                    let class = this.class(class);
                    let is_caught = this.compute(Rare::InstanceOf(Operand::Quiet(exception), class));
                    this.effect(Op::JumpIf(true, is_caught, start));
                });
            }
        }
        self.effect(Rare::Throw(Operand::Temporary(exception)));
        for (catch, start) in catches.iter().zip(starts) {
            self.mark(start);
            self.line = catch.line;
            let variable = catch.variable.map_or(Register::DISCARD, |variable| self.home(variable));
            self.emit(variable, Op::Move(Operand::Temporary(exception)));
            self.block(&catch.body);
            self.effect(Op::Jump(end));
        }
        self.mark(end);
    }

    fn try_finally(&mut self, body: &[Stmt], catches: &[ir::Catch], block: &[Stmt]) {
        let (finally, end) = (self.label(), self.label());
        self.within(EnclosingKind::Try { finally }, |this| {
            this.guarded(HandlerKind::Finally, finally, |this| this.try_catch(body, catches));
        });
        self.effect(Op::EnterFinally(finally, Register::DISCARD));
        self.effect(Op::Jump(end));
        self.mark(finally);
        self.depth += 1;
        self.block(block);
        self.depth -= 1;
        self.effect(Op::LeaveFinally);
        self.mark(end);
    }
}

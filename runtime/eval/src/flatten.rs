//! Turns a function's tree into register code.

mod call;
mod expression;
mod place;
mod statement;

use php2rs_ir::{self as ir, LoopId, VarId};

use crate::code::{Code, HandlerId, Instruction, Label, Op, Operand, Rare, Register};
use crate::declare::{Unit, variable_name};

pub(crate) fn flatten(unit: &'static Unit, function: &'static ir::Function) -> Code {
    let count = function.variables.len();
    let mut flattener = Flattener {
        unit,
        function,
        code: Code {
            instructions: Vec::new(),
            labels: Vec::new(),
            handlers: Vec::new(),
            registers: count,
            variables: function.variables.iter().map(variable_name).collect(),
            captures: function.captures.iter().map(|capture| Register(capture.inner.0)).collect(),
            has_table: function.names_variables || function.kind == ir::FunctionKind::Main,
        },
        homes: (0..count as u32).map(Register).collect(),
        free: Register(count as u32),
        depth: 0,
        line: function.line,
        handler: None,
        enclosing: Vec::new(),
        chains: Vec::new(),
    };
    flattener.block(&function.body);
    flattener.effect(Op::Return(Operand::Null));
    flattener.code
}

struct Flattener {
    unit: &'static Unit,
    function: &'static ir::Function,
    code: Code,
    /// Each variable's register. A `Let` moves its own among the temporaries, which an exception releases.
    homes: Vec<Register>,
    free: Register,
    /// Of the stack.
    depth: usize,
    line: u32,
    handler: Option<HandlerId>,
    enclosing: Vec<Enclosing>,
    /// Where each enclosing `?->` chain goes when it is cut short.
    chains: Vec<Label>,
}

/// A statement that a jump may leave.
#[derive(Clone, Copy)]
struct Enclosing {
    kind: EnclosingKind,
    /// The stack's depth and the handler at the statement's labels.
    depth: usize,
    handler: Option<HandlerId>,
    owns_iterator: bool,
}

#[derive(Clone, Copy)]
enum EnclosingKind {
    Loop { id: LoopId, next: Label, end: Label },
    Try { finally: Label },
}

impl Flattener {
    fn emit(&mut self, to: Register, op: impl Into<Op>) {
        self.code.instructions.push(Instruction { op: op.into(), to, line: self.line, handler: self.handler });
    }

    fn effect(&mut self, op: impl Into<Op>) {
        self.emit(Register::DISCARD, op);
    }

    /// Emits an operation whose result is the next one's operand.
    fn compute(&mut self, op: impl Into<Op>) -> Operand {
        let to = self.temporary();
        self.emit(to, op);
        Operand::Temporary(to)
    }

    fn temporary(&mut self) -> Register {
        self.free.0 += 1;
        self.code.registers = self.code.registers.max(self.free.index());
        Register(self.free.0 - 1)
    }

    /// Frees the temporaries that `build` takes.
    fn scoped<R>(&mut self, build: impl FnOnce(&mut Self) -> R) -> R {
        let free = self.free;
        let result = build(self);
        self.free = free;
        result
    }

    fn label(&mut self) -> Label {
        self.code.labels.push(0);
        Label(self.code.labels.len() as u32 - 1)
    }

    fn mark(&mut self, label: Label) {
        self.code.labels[label.0 as usize] = self.code.instructions.len();
    }

    fn home(&self, variable: VarId) -> Register {
        self.homes[variable.index()]
    }

    fn pop(&mut self) {
        self.depth -= 1;
        self.effect(Op::Pop(self.depth));
    }
}

impl From<Rare> for Op {
    fn from(op: Rare) -> Self {
        Self::Rare(Box::new(op))
    }
}

//! Runs register code: the ways in, the registers, and unwinding.

mod call;
mod execute;
mod place;
mod rare;

use std::rc::Rc;

use php2rs::classes::Generator;
use php2rs::diagnostic::Silence;
use php2rs::{
    Callee, Class, Frame, FunctionKind, Here, Iter, Literal, RefIter, Result, Slot, Suspended, Symbols, Tag, Throw,
    Value, check_stack, class, frame, poll,
};
use smallvec::SmallVec;

use crate::code::{ClassOperand, Code, HandlerKind, Label, Operand, Register};
use crate::declare::Function;

/// A body with no more registers than this keeps them on the stack.
const FEW_REGISTERS: usize = 16;

struct Machine<'a> {
    code: &'static Code,
    callee: &'a Callee,
    registers: &'a [Slot],
    /// The variables, if they live in `symbols`. They then stand in for the first registers.
    table: Vec<Rc<Slot>>,
    symbols: Option<Symbols>,
    stack: SmallVec<[Held; 2]>,
    /// The next instruction.
    position: usize,
}

/// What lies on the stack.
enum Held {
    Call(call::Pending),
    Iter(Iter),
    RefIter(RefIter),
    Silence(#[expect(dead_code, reason = "dropping it ends the silence")] Silence),
    /// A `finally` block that goes on at this position, and the value that it gives back to this register.
    Resume(usize, Register, Value),
    /// A `finally` block that interrupts an unwinding.
    Suspended(Suspended),
}

/// Why the machine stopped.
enum Stop {
    Return(Value),
    Yield(Option<Value>, Value),
    YieldFrom(Value),
}

pub(crate) fn enter(callee: &Callee, arguments: &mut [Value]) -> Result<Value> {
    let code = Function::code(callee.decl);
    let result = {
        let (mut few, mut many) = ([const { Value::UNDEF }; FEW_REGISTERS], Vec::new());
        let registers = few.get_mut(..code.registers).unwrap_or_else(|| {
            many.resize(code.registers, Value::UNDEF);
            &mut many
        });
        registers.iter_mut().zip(arguments).for_each(|(register, argument)| *register = argument.take());
        let registers = Slot::from_values(registers);
        let frame = Frame::new(callee.decl, callee, &registers[..callee.decl.parameters.len()]);
        let _pushed = frame.push();
        let mut machine = Machine::new(code, callee, registers);
        check_stack(Here)?;
        match machine.run(&frame, Ok(()))? {
            Stop::Return(value) => value,
            Stop::Yield(..) | Stop::YieldFrom(_) => unreachable!("only a generator yields"),
        }
    };
    poll(Here).map(|()| result)
}

pub(crate) fn enter_generator(callee: &Callee, arguments: &mut [Value]) -> Result<Value> {
    let code = Function::code(callee.decl);
    let registers =
        (0..code.registers).map(|index| Slot::new(arguments.get_mut(index).map_or(Value::UNDEF, Value::take)));
    let generator = Generator::start(callee, registers.collect(), |body| async move {
        let mut machine = Machine::new(code, body.callee(), body.variables());
        let mut input = Ok(());
        loop {
            let stop = frame::with_top(|frame| Some(machine.run(frame, input))).expect("a generator runs in its frame");
            let received = match stop? {
                Stop::Return(value) => return Ok(value),
                Stop::Yield(key, value) => match body.give(Here, key, value) {
                    Ok(resumed) => resumed.await,
                    Err(throw) => Err(throw),
                },
                Stop::YieldFrom(source) => body.give_from(source).await,
            };
            input = received
                .and_then(|value| machine.put(code.instructions[machine.position - 1].to, value))
                .and_then(|()| poll(Here));
        }
    });
    Ok(generator.into())
}

impl<'a> Machine<'a> {
    #[inline(always)]
    fn new(code: &'static Code, callee: &'a Callee, registers: &'a [Slot]) -> Self {
        for (index, register) in code.captures.iter().enumerate() {
            registers[register.index()].replace(callee.captured(index).raw());
        }
        let mut machine =
            Self { code, callee, registers, table: Vec::new(), symbols: None, stack: SmallVec::new(), position: 0 };
        if code.has_table {
            machine.move_to_table();
        }
        machine
    }

    fn move_to_table(&mut self) {
        let symbols =
            if self.callee.decl.kind == FunctionKind::Main { Symbols::of_script() } else { Symbols::default() };
        for (name, register) in self.code.variables.iter().zip(self.registers) {
            let slot = name.map_or_else(Rc::default, |name| symbols.slot(&name));
            if !register.is_undef() {
                slot.replace(register.raw());
            }
            self.table.push(slot);
        }
        self.symbols = Some(symbols);
    }

    /// Shows the frame what the parameters hold now, where they live in a table. It is done only before calls that
    /// look, since a second holder would make each change to an array copy it.
    fn mirror_parameters(&self) {
        for (register, slot) in self.registers.iter().zip(&self.table).take(self.callee.decl.parameters.len()) {
            register.replace(slot.raw().dereferenced());
        }
    }

    /// Runs from the position, after unwinding if `input` says so.
    #[inline(always)]
    fn run(&mut self, frame: &Frame<'_>, mut input: Result<()>) -> Result<Stop> {
        loop {
            input.or_else(|throw| self.unwind(throw))?;
            match self.execute(frame) {
                Ok(stop) => return Ok(stop),
                Err(throw) => input = Err(throw),
            }
        }
    }

    /// Goes to the handler that takes `throw` from the last instruction, or gives it back.
    #[inline(never)]
    fn unwind(&mut self, mut throw: Throw) -> Result<()> {
        let mut next = self.code.instructions[self.position - 1].handler;
        while let Some(handler) = next.map(|id| &self.code.handlers[id.0 as usize]) {
            throw = self.abandon(handler.depth, throw);
            self.registers[handler.free.index()..].iter().for_each(Slot::unset);
            let taken = match handler.kind {
                HandlerKind::Catch => {
                    throw.catch().map(|exception| _ = self.registers[handler.free.index()].replace(exception.into()))
                }
                HandlerKind::Finally => throw.suspend().map(|suspended| self.stack.push(Held::Suspended(suspended))),
            };
            match taken {
                Ok(()) => {
                    self.jump(handler.start);
                    return Ok(());
                }
                Err(passed) => (throw, next) = (passed, handler.outer),
            }
        }
        throw = self.abandon(0, throw);
        self.registers[self.code.variables.len()..].iter().for_each(Slot::unset);
        Err(throw)
    }

    fn abandon(&mut self, depth: usize, mut throw: Throw) -> Throw {
        while self.stack.len() > depth {
            if let Some(Held::Suspended(older)) = self.stack.pop() {
                throw = older.supersede(throw);
            }
        }
        throw
    }

    #[inline(always)]
    fn jump(&mut self, label: Label) {
        self.position = self.code.labels[label.0 as usize];
    }

    #[inline(always)]
    fn slot(&self, register: Register) -> &Slot {
        match self.table.get(register.index()) {
            Some(slot) => slot,
            None => &self.registers[register.index()],
        }
    }

    fn name(&self, register: Register) -> Literal {
        self.code.variables.get(register.index()).copied().flatten().unwrap_or(Literal::EMPTY)
    }

    fn symbols(&self) -> &Symbols {
        self.symbols.as_ref().expect("code that names variables has a table")
    }

    #[inline(always)]
    fn put(&self, to: Register, value: Value) -> Result<()> {
        if to == Register::DISCARD {
            return Ok(());
        }
        let slot = self.slot(to);
        if slot.tag() == Tag::Ref {
            return assign_through(slot, value);
        }
        slot.replace(value);
        Ok(())
    }

    /// Only a temporary may give a reference.
    #[inline(always)]
    fn load(&self, operand: &Operand) -> Result<Value> {
        match *operand {
            Operand::Temporary(register) => Ok(self.registers[register.index()].replace(Value::UNDEF)),
            Operand::Variable(register) if !matches!(self.slot(register).tag(), Tag::Undef | Tag::Ref) => {
                Ok(self.slot(register).raw())
            }
            Operand::Int(int) => Ok(int.into()),
            Operand::Str(string) => Ok(string.into()),
            _ => self.load_any(operand),
        }
    }

    #[inline(never)]
    fn load_any(&self, operand: &Operand) -> Result<Value> {
        Ok(match *operand {
            Operand::Temporary(register) => self.slot(register).replace(Value::UNDEF),
            Operand::Variable(register) if self.slot(register).is_undef() => {
                php2rs::place::warn_undefined(&self.name(register))?;
                Value::NULL
            }
            Operand::Variable(register) | Operand::Quiet(register) => self.slot(register).get(),
            Operand::Int(int) => int.into(),
            Operand::Float(float) => float.into(),
            Operand::Str(string) => string.into(),
            Operand::Bool(flag) => flag.into(),
            Operand::Null => Value::NULL,
            Operand::EmptyArray => php2rs::Array::new().into(),
            Operand::This => self.callee.object()?.into(),
            Operand::QuietThis => self.callee.this.as_ref().into(),
        })
    }

    fn class(&self, class: &ClassOperand) -> Result<Class> {
        match class {
            ClassOperand::Named(site) => site.get(Here),
            ClassOperand::Scope => class::require_scope(self.callee.scope, "self"),
            ClassOperand::Parent => class::parent_of(self.callee.scope),
            ClassOperand::Static => class::require_scope(self.callee.called, "static"),
            ClassOperand::Value(value) => class::of_value(&self.load_any(value)?),
            ClassOperand::Anonymous(decl) => class::declare_once(decl),
        }
    }
}

#[inline(never)]
fn assign_through(slot: &Slot, value: Value) -> Result<()> {
    slot.assign(value).map(drop)
}

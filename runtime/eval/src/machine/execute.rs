//! The main loop.

use php2rs::{
    Array, Frame, Here, Iter, Memo, Piece, Result, Tag, Value, array_literal, call, concat, constants, convert, ops,
    output, place, poll,
};
use php2rs_ir::CompareOp;
use smallvec::SmallVec;

use super::{Held, Machine, Stop};
use crate::code::{Op, Operand, Register};

impl Machine<'_> {
    pub(super) fn execute(&mut self, frame: &Frame<'_>) -> Result<Stop> {
        let instructions = &self.code.instructions[..];
        loop {
            let instruction = &instructions[self.position];
            self.position += 1;
            frame.set_line(instruction.line);
            let result = match &instruction.op {
                Op::Move(value) => Some(self.load(value)?),
                Op::Binary(op, left, right) => Some(ops::binary(Here, &self.load(left)?, *op, &self.load(right)?)?),
                Op::Compare(CompareOp::Spaceship, left, right) => {
                    Some(ops::spaceship(Here, &self.load_any(left)?, &self.load_any(right)?)?.into())
                }
                Op::Compare(op, left, right) => Some(self.compare(*op, left, right)?.into()),
                Op::Not(value) => Some((!self.load_any(value)?.to_bool()?).into()),
                Op::Stringify(value) => Some(stringify(self.load(value)?)?),
                Op::Join(parts) => Some(self.join(parts)?),
                Op::Echo(value) => output::echo(Here, &self.load_any(value)?).map(|()| None)?,

                Op::Jump(label) => self.jump_if(true, *label),
                Op::JumpIf(wanted, condition, label) => {
                    self.jump_if(convert::to_bool(Here, &self.load(condition)?)? == *wanted, *label)
                }
                Op::JumpIfCompare(wanted, op, left, right, label) => {
                    self.jump_if(self.compare(*op, left, right)? == *wanted, *label)
                }
                Op::JumpIfNull(wanted, value, label) => {
                    self.jump_if((self.slot(*value).tag() <= Tag::Null) == *wanted, *label)
                }
                Op::JumpIfByValue(selector, label) => self.jump_if(!self.takes_reference(*selector)?, *label),

                Op::Index(container, key, fetch) => Some(self.index(container, key, *fetch)?),
                Op::Property(object, name, fetch) => Some(self.property(object, name, *fetch)?),
                Op::Field(object, site, fetch) => Some(self.field(object, site, *fetch)?),
                Op::ListElement(source, key) => {
                    Some(place::list_element(Here, &self.slot(*source).get(), &self.load(key)?)?)
                }
                Op::Probe(container, step, probe) => Some(self.probe(container, step.as_ref(), *probe)?.into()),
                Op::ReadRoot(root, fetch) => Some(self.read_root(root, *fetch)?),
                Op::ChangeVariable(variable, change) => {
                    Some(self.change_variable(*variable, change, instruction.to)?)
                }
                Op::Step(variable, delta) => self.step(*variable, *delta).map(|()| None)?,
                Op::Change(place, change) => Some(self.change(place, change, instruction.to)?),
                Op::Release(register) => {
                    self.slot(*register).unset();
                    None
                }

                Op::NewArray(capacity) => Some(Array::with_capacity(*capacity).into()),
                Op::AddElement(array, key, value) => self.add_element(*array, key.as_ref(), value).map(|()| None)?,
                Op::Recall(memo, label) => memo.get().inspect(|_| self.jump(*label)),
                Op::Keep(memo, value) => Some(self.keep(memo, value)?),
                Op::Constant(memo, name, fallback) => Some(constants::get_through(memo, name, fallback.as_deref())?),

                Op::Prepare(callee) => self.prepare(callee).map(|()| None)?,
                Op::PassVariable(selector, variable) => Some(match self.takes_reference(*selector)? {
                    true => self.slot(*variable).reference().into(),
                    false => self.load(&Operand::Variable(*variable))?,
                }),
                Op::PassValue(selector, value) => Some(self.pass_value(*selector, self.load(value)?)?),
                Op::PassResult(selector, value) => Some(self.pass_result(*selector, self.load(value)?)?),
                Op::Call(call) => Some(self.call(call)?),
                Op::CheckReturn(mask, value) => Some(call::check_return(Here, *mask, self.load(value)?)?),
                Op::Return(value) => return self.load(value).map(Stop::Return),
                Op::Yield(key, value) => {
                    let value = self.load_any(value)?;
                    return Ok(Stop::Yield(key.as_ref().map(|key| self.load_any(key)).transpose()?, value));
                }
                Op::YieldFrom(source) => return self.load_any(source).map(Stop::YieldFrom),

                Op::Iterate(subject) => {
                    self.stack.push(Held::Iter(Iter::new(Here, self.load_any(subject)?)?));
                    None
                }
                Op::Next(key, label) => self.next(*key)?.or_else(|| self.jump_if(true, *label)),
                Op::Pop(depth) => {
                    self.stack.truncate(*depth);
                    None
                }
                Op::EnterFinally(label, kept) => {
                    let value =
                        self.registers.get(kept.index()).map_or(Value::UNDEF, |slot| slot.replace(Value::UNDEF));
                    self.stack.push(Held::Resume(self.position, *kept, value));
                    self.jump_if(true, *label)
                }
                Op::LeaveFinally => self.leave_finally().map(|()| None)?,

                Op::Rare(op) => Some(self.rare(op)?),
            };
            if let Some(result) = result {
                self.put(instruction.to, result)?;
            }
            if let Err(throw) = poll(Here) {
                return Err(self.blame(instruction, throw));
            }
        }
    }

    /// Makes an exception come from `instruction`, which may have jumped.
    #[cold]
    fn blame(&mut self, instruction: &crate::code::Instruction, throw: php2rs::Throw) -> php2rs::Throw {
        self.position = self.code.instructions.element_offset(instruction).map_or(self.position, |index| index + 1);
        throw
    }

    #[inline(always)]
    fn jump_if(&mut self, condition: bool, label: crate::code::Label) -> Option<Value> {
        if condition {
            self.jump(label);
        }
        None
    }

    #[inline(always)]
    fn compare(&self, op: CompareOp, left: &Operand, right: &Operand) -> Result<bool> {
        let (left, right) = (&self.load(left)?, &self.load(right)?);
        match op {
            CompareOp::Equal => ops::equal(Here, left, right),
            CompareOp::Identical => ops::identical(Here, left, right),
            CompareOp::Less => ops::less(Here, left, right),
            CompareOp::LessOrEqual => ops::less_or_equal(Here, left, right),
            CompareOp::Greater => ops::greater(Here, left, right),
            CompareOp::GreaterOrEqual => ops::greater_or_equal(Here, left, right),
            CompareOp::Spaceship => ops::compare(left, right).map(|order| order.is_ne()),
        }
    }

    #[inline(never)]
    fn join(&self, parts: &[Operand]) -> Result<Value> {
        let mut pieces = SmallVec::<[Piece<'_>; 6]>::new();
        for part in parts {
            let part = self.load_any(part)?;
            pieces.push(match part.as_int() {
                Some(int) => Piece::Int(int),
                None => Piece::Owned(convert::to_str(Here, &part)?),
            });
        }
        Ok(concat(&pieces).into())
    }

    /// Lets `change` fill the array that is being built in `register`.
    #[inline(always)]
    pub(super) fn build(&self, register: Register, change: impl FnOnce(&mut Array) -> Result<()>) -> Result<()> {
        let mut array = self.slot(register).replace(Value::UNDEF).into_array().unwrap_or_default();
        change(&mut array)?;
        self.slot(register).replace(array.into());
        Ok(())
    }

    #[inline(never)]
    fn add_element(&self, array: Register, key: Option<&Operand>, value: &Operand) -> Result<()> {
        let value = self.load(value)?;
        self.build(array, |array| match key {
            Some(key) => array_literal::insert(Here, array, &self.load_any(key)?, value),
            None => array_literal::push(Here, array, value),
        })
    }

    fn keep(&self, memo: &Memo, value: &Operand) -> Result<Value> {
        self.load_any(value).inspect(|value| memo.set(value.clone()))
    }

    #[inline(never)]
    fn next(&mut self, key_register: Register) -> Result<Option<Value>> {
        let wants_key = key_register != Register::DISCARD;
        let (value, key) = match self.stack.last_mut() {
            Some(Held::Iter(iter)) => {
                let Some(value) = iter.next(Here)? else { return Ok(None) };
                (value, if wants_key { iter.key(Here)?.dereferenced() } else { Value::NULL })
            }
            Some(Held::RefIter(iter)) => {
                let Some(reference) = iter.next(Here)? else { return Ok(None) };
                (reference.into(), if wants_key { iter.key(Here)?.dereferenced() } else { Value::NULL })
            }
            _ => unreachable!("a loop's iterator is on top"),
        };
        self.put(key_register, key).map(|()| Some(value))
    }

    fn leave_finally(&mut self) -> Result<()> {
        match self.stack.pop() {
            Some(Held::Resume(position, register, value)) => {
                self.position = position;
                self.put(register, value)
            }
            Some(Held::Suspended(suspended)) => Err(suspended.resume()),
            _ => unreachable!("a finally block's way out is on top"),
        }
    }
}

#[inline]
fn stringify(value: Value) -> Result<Value> {
    if matches!(value.tag(), Tag::Int | Tag::Str) { Ok(value) } else { value.to_str().map(Value::from) }
}

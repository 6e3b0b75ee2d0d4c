//! Expressions and conditions.

use php2rs::ops::BinaryOp;
use php2rs::script::IncludeKind;
use php2rs::{Fetch, Literal, Memo, Probe};
use php2rs_ir::{self as ir, ArrayItem, CompareOp, Expr, ExprKind};

use super::Flattener;
use crate::code::{Change, ClassOperand, Label, Op, Operand, Rare, Register};
use crate::declare::{class_site, leak};

fn binary_op(op: ir::BinaryOp) -> BinaryOp {
    macro_rules! same {
        ($($name:ident)*) => { match op { $(ir::BinaryOp::$name => BinaryOp::$name),* } };
    }
    same!(Add Subtract Multiply Divide Modulo Power Concat BitAnd BitOr BitXor ShiftLeft ShiftRight)
}

fn include_kind(kind: ir::IncludeKind) -> IncludeKind {
    match kind {
        ir::IncludeKind::Include => IncludeKind::Include,
        ir::IncludeKind::IncludeOnce => IncludeKind::IncludeOnce,
        ir::IncludeKind::Require => IncludeKind::Require,
        ir::IncludeKind::RequireOnce => IncludeKind::RequireOnce,
    }
}

/// Whether the array is the same, with no diagnostic, each time that it is built.
fn is_fixed(items: &[ArrayItem]) -> bool {
    let is_key = |key: &Expr| matches!(key.kind, ExprKind::Literal(ir::Literal::Int(_) | ir::Literal::String(_)));
    items.iter().all(|item| match item {
        ArrayItem::Value { key, value } if key.as_ref().is_none_or(is_key) => match &value.kind {
            ExprKind::Array(items) => is_fixed(items),
            kind => matches!(kind, ExprKind::Literal(_)),
        },
        _ => false,
    })
}

impl Flattener {
    /// A plain variable is read when the operation that takes it runs, as in PHP.
    pub(super) fn operand(&mut self, expr: &Expr) -> Operand {
        match (&expr.kind, expr.as_variable()) {
            (_, Some(variable)) => Operand::Variable(self.home(variable)),
            (ExprKind::Read(ir::Place { root: ir::Root::This, steps }), _) if steps.is_empty() => Operand::This,
            (ExprKind::Literal(ir::Literal::Null), _) => Operand::Null,
            (ExprKind::Array(items), _) if items.is_empty() => Operand::EmptyArray,
            (ExprKind::Literal(ir::Literal::Bool(flag)), _) => Operand::Bool(*flag),
            (ExprKind::Literal(ir::Literal::Int(int)), _) => Operand::Int(*int),
            (ExprKind::Literal(ir::Literal::Float(float)), _) => Operand::Float(*float),
            (ExprKind::Literal(ir::Literal::String(bytes)), _) => Operand::Str(Literal::intern(bytes)),
            _ => {
                let to = self.temporary();
                self.evaluate(expr, to);
                Operand::Temporary(to)
            }
        }
    }

    /// Writes `to` once, after everything else, so that it may be a variable which the expression reads.
    pub(super) fn evaluate(&mut self, expr: &Expr, to: Register) {
        self.line = expr.line;
        if let Some(last) = self.scoped(|this| this.all_but_last(expr, to)) {
            self.line = expr.line;
            self.emit(to, last);
        }
    }

    /// Gives the operation that yields the value, unless the code that this emits has written `to` already.
    fn all_but_last(&mut self, expr: &Expr, to: Register) -> Option<Op> {
        Some(match &expr.kind {
            ExprKind::Literal(_) => Op::Move(self.operand(expr)),
            ExprKind::Array(items) if items.is_empty() => Op::NewArray(0),
            ExprKind::Array(items) if is_fixed(items) => {
                let (memo, end) = (leak(Memo::new()), self.label());
                self.emit(to, Op::Recall(memo, end));
                let array = self.array(items);
                self.emit(to, Op::Keep(memo, array));
                self.mark(end);
                return None;
            }
            ExprKind::Array(items) => Op::Move(self.array(items)),
            ExprKind::File => Op::Move(Operand::Str(self.unit.file.path())),
            ExprKind::Directory => Rare::Directory.into(),
            ExprKind::ScopeName => Rare::ScopeName.into(),
            ExprKind::ClosureName => Rare::ClosureName.into(),
            ExprKind::Constant(ir::GlobalName { name, fallback }) => {
                Op::Constant(leak(Memo::new()), Literal::intern(name), fallback.as_deref().map(Literal::intern))
            }
            ExprKind::ClassConstant { class, name } => {
                Rare::ClassConstant(self.class(class), self.operand(name)).into()
            }
            ExprKind::NameOfClass(class) => Rare::NameOfClass(self.class(class)).into(),
            ExprKind::Globals => Rare::Globals.into(),
            ExprKind::Read(place) => {
                let place = self.place(place, false);
                self.read(&place, Fetch::Loud, expr.line)
            }
            ExprKind::ReadQuietly(place) => {
                let place = self.place(place, false);
                self.read(&place, Fetch::Quiet, expr.line)
            }
            ExprKind::Isset(place) => self.probe(place, Probe::NotNull, expr.line),
            ExprKind::IsFilled(place) => self.probe(place, Probe::Truthy, expr.line),
            ExprKind::ListElement { source, key } => Op::ListElement(self.home(*source), self.operand(key)),
            ExprKind::Assign { target, value } => match target.as_variable().filter(|_| to == Register::DISCARD) {
                Some(variable) => {
                    self.evaluate(value, self.home(variable));
                    return None;
                }
                None => self.place(target, true).change(Change::Assign(self.operand(value))),
            },
            ExprKind::AssignReference { target, source } => {
                let target = self.place(target, true);
                target.change(Change::Bind(match source {
                    ir::Reference::Place(place) => self.place_reference(place),
                    ir::Reference::Value(value) => self.result(value),
                }))
            }
            ExprKind::Update { target, op, value } => {
                self.place(target, true).change(Change::Update(binary_op(*op), self.operand(value)))
            }
            ExprKind::Increment { target, direction, result } => {
                let delta = if *direction == ir::Direction::Up { 1 } else { -1 };
                if let Some(variable) = target.as_variable().filter(|_| to == Register::DISCARD) {
                    return Some(Op::Step(self.home(variable), delta));
                }
                self.place(target, true).change(match result {
                    ir::Fixity::Prefix => Change::Increment(delta),
                    ir::Fixity::Postfix => Change::PostIncrement(delta),
                })
            }
            ExprKind::Binary { op, left, right } => Op::Binary(binary_op(*op), self.operand(left), self.operand(right)),
            ExprKind::Compare { op, left, right } => {
                let (op, left, right) = self.comparison(*op, left, right);
                Op::Compare(op, left, right)
            }
            ExprKind::Concat(parts) => self.join(parts, 2),
            ExprKind::Interpolate(parts) => self.join(parts, 0),
            ExprKind::Not(value) => Op::Not(self.operand(value)),
            ExprKind::BitwiseNot(value) => Rare::BitwiseNot(self.operand(value)).into(),
            ExprKind::Cast { to, value } => Rare::Cast(*to, self.operand(value)).into(),
            ExprKind::InstanceOf { value, class } => Rare::InstanceOf(self.operand(value), self.class(class)).into(),
            ExprKind::And(_) | ExprKind::Or(_) => {
                let (is_false, end) = (self.label(), self.label());
                self.branch(expr, false, is_false);
                self.emit(to, Op::Move(Operand::Bool(true)));
                self.effect(Op::Jump(end));
                self.mark(is_false);
                self.emit(to, Op::Move(Operand::Bool(false)));
                self.mark(end);
                return None;
            }
            ExprKind::Coalesce(operands) => {
                let (found, end) = (self.temporary(), self.label());
                for operand in operands {
                    self.evaluate(operand, found);
                    self.effect(Op::JumpIfNull(false, found, end));
                }
                self.mark(end);
                Op::Move(Operand::Temporary(found))
            }
            ExprKind::Conditional { arms, otherwise } => {
                let end = self.label();
                for (condition, result) in arms {
                    let next = self.label();
                    self.branch(condition, false, next);
                    self.evaluate(result, to);
                    self.effect(Op::Jump(end));
                    self.mark(next);
                }
                self.evaluate(otherwise, to);
                self.mark(end);
                return None;
            }
            ExprKind::UnhandledMatch(subject) => Rare::UnhandledMatch(self.operand(subject)).into(),
            ExprKind::Let { bindings, effects, result } => {
                bindings.iter().for_each(|(variable, binding)| self.bind(*variable, binding));
                effects.iter().for_each(|effect| self.evaluate(effect, Register::DISCARD));
                self.evaluate(result, to);
                bindings.iter().for_each(|(variable, _)| self.effect(Op::Release(self.home(*variable))));
                return None;
            }
            ExprKind::NullsafeChain(chain) => {
                let (cut, end) = (self.label(), self.label());
                self.chains.push(cut);
                self.evaluate(chain, to);
                self.chains.pop();
                self.effect(Op::Jump(end));
                self.mark(cut);
                self.emit(to, Op::Move(Operand::Null));
                self.mark(end);
                return None;
            }
            ExprKind::NullsafeGuard(object) => {
                let (found, cut) = (self.temporary(), *self.chains.last().expect("a guard lies within a chain"));
                self.evaluate(object, found);
                self.effect(Op::JumpIfNull(true, found, cut));
                Op::Move(Operand::Temporary(found))
            }
            ExprKind::Silence(value) => {
                let result = self.temporary();
                self.effect(Rare::Silence);
                self.depth += 1;
                self.evaluate(value, result);
                self.pop();
                Op::Move(Operand::Temporary(result))
            }
            ExprKind::AssertionsEnabled => Rare::AssertionsEnabled.into(),
            ExprKind::Call(call) => Op::Call(self.call(call, expr.line)),
            ExprKind::New { class, arguments } => Op::Call(self.instantiate(class, arguments, expr.line)),
            ExprKind::Clone(value) => Rare::Clone(self.operand(value)).into(),
            ExprKind::Closure(id) => {
                let captures =
                    self.unit.ir.function(*id).captures.iter().map(|capture| (self.home(capture.outer), capture.mode));
                Rare::Closure(self.unit.function(*id), captures.collect()).into()
            }
            ExprKind::ClosureOf(callee) => {
                self.prepare(callee, expr.line);
                Rare::ClosureOf.into()
            }
            ExprKind::Throw(value) => Rare::Throw(self.operand(value)).into(),
            ExprKind::Print(value) => {
                let value = self.operand(value);
                self.effect(Op::Echo(value));
                Op::Move(Operand::Int(1))
            }
            ExprKind::Yield { key, value } => {
                let key = key.as_ref().map(|key| self.operand(key));
                Op::Yield(key, value.as_ref().map_or(Operand::Null, |value| self.operand(value)))
            }
            ExprKind::YieldReference { key, value } => {
                let key = key.as_ref().map(|key| self.operand(key));
                Op::Yield(key, self.reference(value, "Only variable references should be yielded by reference"))
            }
            ExprKind::YieldFrom(source) => Op::YieldFrom(self.operand(source)),
            ExprKind::Include { kind, path } => Rare::Include(include_kind(*kind), self.operand(path)).into(),
            ExprKind::Eval(code) => Rare::Eval(self.operand(code)).into(),
        })
    }

    /// `>` is `<` with the operands swapped, down to the order of their warnings.
    fn comparison(&mut self, op: CompareOp, left: &Expr, right: &Expr) -> (CompareOp, Operand, Operand) {
        match (op, self.operand(left), self.operand(right)) {
            (CompareOp::Greater, left, right) => (CompareOp::Less, right, left),
            (CompareOp::GreaterOrEqual, left, right) => (CompareOp::LessOrEqual, right, left),
            same => same,
        }
    }

    fn bind(&mut self, variable: ir::VarId, binding: &ir::Binding) {
        let home = self.temporary();
        self.homes[variable.index()] = home;
        match binding {
            ir::Binding::Value(value) => self.evaluate(value, home),
            ir::Binding::Reference(source) => {
                let reference = self
                    .scoped(|this| this.reference(source, "Attempting to set reference to non referenceable value"));
                self.emit(home, Op::Move(reference));
            }
        }
    }

    fn array(&mut self, items: &[ArrayItem]) -> Operand {
        let array = self.temporary();
        let is_list = !matches!(items.first(), Some(ArrayItem::Value { key: Some(_), .. }));
        self.emit(array, Op::NewArray(if is_list { items.len() } else { 0 }));
        for item in items {
            let op = self.scoped(|this| match item {
                ArrayItem::Value { key, value } => {
                    Op::AddElement(array, key.as_ref().map(|key| this.operand(key)), this.operand(value))
                }
                ArrayItem::Reference { key, place } => {
                    Op::AddElement(array, key.as_ref().map(|key| this.operand(key)), this.place_reference(place))
                }
                ArrayItem::Spread(source) => Rare::Spread(array, this.operand(source)).into(),
            });
            self.effect(op);
        }
        Operand::Temporary(array)
    }

    /// The first `leading` parts are evaluated before any is converted.
    fn join(&mut self, parts: &[Expr], leading: usize) -> Op {
        let early: Vec<_> = parts.iter().take(leading).map(|part| self.operand(part)).collect();
        let pieces = parts.iter().enumerate().map(|(index, part)| {
            match early.get(index).copied().unwrap_or_else(|| self.operand(part)) {
                piece @ (Operand::Str(_) | Operand::Int(_)) => piece,
                // No code runs between these and the join, which converts them in order.
                piece if index + 1 == parts.len() || parts.len() == leading => piece,
                piece => {
                    self.line = part.line;
                    self.compute(Op::Stringify(piece))
                }
            }
        });
        Op::Join(pieces.collect())
    }

    /// Jumps to `target` if the condition comes out as `wanted`.
    pub(super) fn branch(&mut self, condition: &Expr, wanted: bool, target: Label) {
        match &condition.kind {
            ExprKind::Not(inner) => self.branch(inner, !wanted, target),
            ExprKind::And(operands) | ExprKind::Or(operands) => {
                let (decisive, past) = (matches!(condition.kind, ExprKind::Or(_)), self.label());
                for (index, operand) in operands.iter().enumerate() {
                    match decisive == wanted || index + 1 == operands.len() {
                        true => self.branch(operand, wanted, target),
                        false => self.branch(operand, decisive, past),
                    }
                }
                self.mark(past);
            }
            kind => {
                let jump = self.scoped(|this| match kind {
                    ExprKind::Compare { op, left, right } => {
                        let (op, left, right) = this.comparison(*op, left, right);
                        Op::JumpIfCompare(wanted, op, left, right, target)
                    }
                    _ => Op::JumpIf(wanted, this.operand(condition), target),
                });
                self.line = condition.line;
                self.effect(jump);
            }
        }
    }

    pub(super) fn class(&mut self, class: &ir::ClassName) -> ClassOperand {
        match class {
            ir::ClassName::Named(name) => ClassOperand::Named(class_site(name)),
            ir::ClassName::Scope => ClassOperand::Scope,
            ir::ClassName::Parent => ClassOperand::Parent,
            ir::ClassName::Static => ClassOperand::Static,
            ir::ClassName::Value(value) => ClassOperand::Value(self.operand(value)),
            ir::ClassName::Anonymous(id) => ClassOperand::Anonymous(self.unit.class(*id)),
        }
    }
}

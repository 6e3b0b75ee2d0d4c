//! Expressions.

use php2rs_ir::{
    ArrayItem, BinaryOp, Binding, CaptureMode, CastType, ClassName, CompareOp, Direction, Expr, ExprKind, Fixity,
    Reference,
};

use super::flow::Flow;
use crate::{Kinds, Range, Ty};

impl<'u> Flow<'_, 'u> {
    pub(super) fn expr(&mut self, expr: &'u Expr) -> Ty {
        let ty = self.evaluate(expr);
        self.record(expr, ty)
    }

    pub(super) fn record(&mut self, expr: &Expr, ty: Ty) -> Ty {
        self.version.types[expr.id.index()] = ty;
        ty
    }

    /// Evaluates operands of which the plain variables are read last.
    pub(super) fn operands(&mut self, operands: &[&'u Expr]) {
        for is_variable in [false, true] {
            operands
                .iter()
                .filter(|operand| operand.as_variable().is_some() == is_variable)
                .for_each(|operand| _ = self.expr(operand));
        }
    }

    fn after(&mut self, operands: impl IntoIterator<Item = &'u Expr>, kinds: Kinds) -> Ty {
        operands.into_iter().for_each(|operand| _ = self.expr(operand));
        kinds.into()
    }

    pub(super) fn class_name(&mut self, class: &'u ClassName) {
        if let ClassName::Value(value) = class {
            self.expr(value);
        }
    }

    pub(super) fn reference(&mut self, reference: &'u Reference) {
        match reference {
            Reference::Place(place) => self.write(place, None),
            Reference::Value(value) => self.expr(value),
        };
    }

    fn evaluate(&mut self, expr: &'u Expr) -> Ty {
        match &expr.kind {
            ExprKind::Literal(literal) => literal.into(),
            ExprKind::Array(items) => {
                for item in items {
                    match item {
                        ArrayItem::Value { key, value } => {
                            self.operands(&key.iter().chain([value]).collect::<Vec<_>>())
                        }
                        ArrayItem::Reference { key, place } => {
                            self.after(key, Kinds::ANY);
                            self.write(place, None);
                        }
                        ArrayItem::Spread(value) => _ = self.expr(value),
                    }
                }
                Kinds::ARRAY.into()
            }
            ExprKind::File | ExprKind::Directory | ExprKind::ScopeName | ExprKind::ClosureName => Kinds::STRING.into(),
            ExprKind::Constant(name) => self.world.constant(name).ty(),
            ExprKind::ClassConstant { class, name } => {
                self.class_name(class);
                self.expr(name);
                name.as_string().map_or(Ty::ANY, |name| self.world.class_constant(self.id(), class, name).ty())
            }
            ExprKind::NameOfClass(class) => {
                self.class_name(class);
                Kinds::STRING.into()
            }
            ExprKind::Globals => Kinds::ARRAY.into(),
            ExprKind::Read(place) => self.read(place),
            ExprKind::ReadQuietly(place) if place.steps.is_empty() && place.as_variable().is_some() => self.read(place),
            ExprKind::ReadQuietly(place) => self.read(place).join(Kinds::NULL.into()),
            ExprKind::Isset(place) | ExprKind::IsFilled(place) => {
                self.read(place);
                Kinds::BOOL.into()
            }
            ExprKind::ListElement { source, key } => {
                self.expr(key);
                self.get(*source);
                Ty::ANY
            }
            ExprKind::Assign { target, value } => match target.as_variable() {
                Some(_) => self.assign(target, |flow| flow.expr(value)),
                None => self.write(target, Some(value)),
            },
            ExprKind::AssignReference { target, source } => {
                self.operands(&super::place::operands(target));
                self.reference(source);
                self.mutate(target);
                Ty::ANY
            }
            ExprKind::Update { target, op, value } => match target.as_variable() {
                Some(variable) => self.assign(target, |flow| {
                    let operand = flow.expr(value);
                    let old = flow.root(target);
                    if *op == BinaryOp::Concat || old.may_be(Kinds::ARRAY) {
                        flow.keep_boxed(variable);
                    }
                    old.defined().apply(*op, operand, flow.world.has_overloads)
                }),
                None => self.write(target, Some(value)),
            },
            ExprKind::Increment { target, direction, result } => {
                let Some(variable) = target.as_variable() else { return self.write(target, None) };
                let (old, step) = (self.root(target), if *direction == Direction::Up { 1 } else { -1 });
                let new = match old.kinds - Kinds::NUMBER {
                    other if other.is_empty() => old.apply(BinaryOp::Add, Range::new(step, step).into(), false),
                    _ => {
                        self.keep_boxed(variable);
                        old.defined().join(Kinds::NUMBER.into())
                    }
                };
                self.set(variable, new);
                if *result == Fixity::Prefix { new } else { old.defined() }
            }
            ExprKind::Binary { op, left, right } => {
                self.operands(&[left, right]);
                self.version.ty(left).apply(*op, self.version.ty(right), self.world.has_overloads)
            }
            ExprKind::Compare { op, left, right } => {
                self.operands(&[left, right]);
                if *op == CompareOp::Spaceship { Range::new(-1, 1).into() } else { Kinds::BOOL.into() }
            }
            ExprKind::Concat(parts) => {
                let (first, rest) = parts.split_at(parts.len().min(2));
                self.operands(&first.iter().collect::<Vec<_>>());
                self.after(rest, Kinds::STRING)
            }
            ExprKind::Interpolate(parts) => self.after(parts, Kinds::STRING),
            ExprKind::Not(_) | ExprKind::And(_) | ExprKind::Or(_) => {
                let otherwise = self.condition(expr);
                self.state.join(&otherwise);
                Kinds::BOOL.into()
            }
            ExprKind::BitwiseNot(value) => (Kinds::INT | self.expr(value).kinds & Kinds::STRING).into(),
            ExprKind::Cast { to, value } => {
                let kinds = match to {
                    CastType::Bool => Kinds::BOOL,
                    CastType::Int => Kinds::INT,
                    CastType::Float => Kinds::FLOAT,
                    CastType::String => Kinds::STRING,
                    CastType::Array => Kinds::ARRAY,
                    CastType::Object => Kinds::OBJECT,
                };
                Some(self.expr(value)).filter(|ty| kinds.contains(ty.kinds)).unwrap_or(kinds.into())
            }
            ExprKind::InstanceOf { value, class } => {
                self.expr(value);
                self.class_name(class);
                Kinds::BOOL.into()
            }
            ExprKind::Coalesce(parts) => {
                let (mut result, mut ends) = (Ty::NEVER, Vec::new());
                for (index, part) in parts.iter().enumerate() {
                    result = result.join(self.expr(part).only(if index + 1 < parts.len() {
                        !Kinds::NULL
                    } else {
                        Kinds::ANY
                    }));
                    ends.push(self.state.clone());
                }
                ends.iter().for_each(|end| self.state.join(end));
                result
            }
            ExprKind::Conditional { arms, otherwise } => {
                let (mut result, mut ends) = (Ty::NEVER, Vec::new());
                for (condition, value) in arms {
                    let rest = self.condition(condition);
                    result = result.join(self.expr(value));
                    ends.push(std::mem::replace(&mut self.state, rest));
                }
                result = result.join(self.expr(otherwise));
                ends.iter().for_each(|end| self.state.join(end));
                result
            }
            ExprKind::UnhandledMatch(value) | ExprKind::Throw(value) => self.after([&**value], Kinds::empty()),
            ExprKind::Let { bindings, effects, result } => {
                for (variable, binding) in bindings {
                    let ty = match binding {
                        Binding::Value(value) => self.expr(value),
                        Binding::Reference(reference) => {
                            self.reference(reference);
                            Ty::ANY
                        }
                    };
                    self.set(*variable, ty);
                }
                self.after(effects, Kinds::ANY);
                self.expr(result)
            }
            ExprKind::NullsafeChain(chain) => {
                self.attempts.push(self.state.clone());
                let ty = self.expr(chain);
                self.attempts.pop().inspect(|cut_short| self.state.join(cut_short));
                ty.join(Kinds::NULL.into())
            }
            ExprKind::NullsafeGuard(value) => self.expr(value).only(!Kinds::NULL),
            ExprKind::Silence(value) => self.expr(value),
            ExprKind::AssertionsEnabled => Kinds::BOOL.into(),
            ExprKind::Call(call) => self.call(expr, call),
            ExprKind::New { class, arguments } => self.instantiate(expr, class, arguments),
            ExprKind::Clone(value) => Ty::object(self.expr(value).class),
            ExprKind::Closure(id) => {
                for capture in &self.world.unit.function(*id).captures {
                    match capture.mode {
                        CaptureMode::Reference => self.set(capture.outer, Ty::ANY),
                        CaptureMode::Value | CaptureMode::Implicit => _ = self.get(capture.outer),
                    }
                }
                Ty::object(None)
            }
            ExprKind::ClosureOf(callee) => {
                self.callee(callee);
                Ty::object(None)
            }
            ExprKind::Print(value) => self.after([&**value], Kinds::INT),
            ExprKind::Yield { key, value } => {
                self.after([key, value].into_iter().flatten().map(|operand| &**operand), Kinds::ANY)
            }
            ExprKind::YieldReference { key, value } => {
                self.after(key.as_deref(), Kinds::ANY);
                self.reference(value);
                Ty::ANY
            }
            ExprKind::YieldFrom(value) | ExprKind::Include { path: value, .. } | ExprKind::Eval(value) => {
                self.after([&**value], Kinds::ANY)
            }
        }
    }
}

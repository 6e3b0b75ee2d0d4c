//! Unary, binary and ternary operators.

use php2rs_syntax::ast::{self, BinaryOp as Op, ExprKind as Ast, UnaryOp};

use super::place::Use;
use super::{Lowerer, Result, is_any};
use crate::{BinaryOp, CastType, CompareOp, Direction, Expr, ExprKind, Fixity, IncludeKind, Literal, Place};

/// A longer chain such as `a + b + ...` passes through temporaries, so that no pass recurses along it.
const LONGEST_CHAIN: usize = 64;

pub(super) fn arithmetic(op: Op) -> Option<BinaryOp> {
    Some(match op {
        Op::Add => BinaryOp::Add,
        Op::Subtract => BinaryOp::Subtract,
        Op::Multiply => BinaryOp::Multiply,
        Op::Divide => BinaryOp::Divide,
        Op::Modulo => BinaryOp::Modulo,
        Op::Power => BinaryOp::Power,
        Op::Concat => BinaryOp::Concat,
        Op::BitAnd => BinaryOp::BitAnd,
        Op::BitOr => BinaryOp::BitOr,
        Op::BitXor => BinaryOp::BitXor,
        Op::ShiftLeft => BinaryOp::ShiftLeft,
        Op::ShiftRight => BinaryOp::ShiftRight,
        _ => return None,
    })
}

/// Whether a literal condition holds.
pub(super) fn literal_truth(expr: &ast::Expr) -> Option<bool> {
    match &expr.kind {
        Ast::Int(value) => Some(*value != 0),
        Ast::Constant(name) if is_any(&name.text, &["true", "false", "null"]) => Some(is_any(&name.text, &["true"])),
        _ => None,
    }
}

/// The operands of a chain. PHP neither compiles nor checks what follows a leading `false &&` or `true ||`.
pub(super) fn reachable<'a>(first: &'a ast::Expr, rest: &'a [(Op, ast::Expr)]) -> impl Iterator<Item = &'a ast::Expr> {
    let is_decided =
        matches!((literal_truth(first), rest), (Some(false), [(Op::And, _), ..]) | (Some(true), [(Op::Or, _), ..]));
    [first].into_iter().chain(rest.iter().filter(move |_| !is_decided).map(|(_, operand)| operand))
}

/// PHP folds literals before its checks, so it refuses `string $s = 60 * 60`. Overflow is left to the runtime.
fn exact_integer(op: Op, left: &Expr, right: &Expr) -> Option<i64> {
    let (ExprKind::Literal(Literal::Int(left)), ExprKind::Literal(Literal::Int(right))) = (&left.kind, &right.kind)
    else {
        return None;
    };
    let value = match op {
        Op::Add => left.checked_add(*right),
        Op::Subtract => left.checked_sub(*right),
        Op::Multiply => left.checked_mul(*right),
        _ => None,
    };
    value.filter(|&value| value != i64::MIN)
}

fn is_bare_ternary(expr: &ast::Expr) -> bool {
    !expr.is_parenthesized && matches!(expr.kind, Ast::Ternary { .. })
}

impl Lowerer {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &ast::Expr) -> Result<Expr> {
        let wrap: fn(Box<Expr>) -> ExprKind = match op {
            UnaryOp::PreIncrement => return self.increment(operand, Direction::Up, Fixity::Prefix),
            UnaryOp::PreDecrement => return self.increment(operand, Direction::Down, Fixity::Prefix),
            UnaryOp::PostIncrement => return self.increment(operand, Direction::Up, Fixity::Postfix),
            UnaryOp::PostDecrement => return self.increment(operand, Direction::Down, Fixity::Postfix),
            UnaryOp::Plus => return self.signed(1, operand),
            UnaryOp::Minus => return self.signed(-1, operand),
            UnaryOp::VoidCast => return self.expr(operand),
            UnaryOp::UnsetCast => return Err(self.error("The (unset) cast is no longer supported")),
            UnaryOp::Empty if operand.is_place() => {
                let is_filled = Box::new(self.fetch(operand, Use::Quiet, ExprKind::IsFilled)?);
                return Ok(self.make(ExprKind::Not(is_filled)));
            }
            UnaryOp::Not | UnaryOp::Empty => ExprKind::Not,
            UnaryOp::BitwiseNot => ExprKind::BitwiseNot,
            UnaryOp::Silence => ExprKind::Silence,
            UnaryOp::IntCast => |value| ExprKind::Cast { to: CastType::Int, value },
            UnaryOp::FloatCast => |value| ExprKind::Cast { to: CastType::Float, value },
            UnaryOp::StringCast => |value| ExprKind::Cast { to: CastType::String, value },
            UnaryOp::BoolCast => |value| ExprKind::Cast { to: CastType::Bool, value },
            UnaryOp::ArrayCast => |value| ExprKind::Cast { to: CastType::Array, value },
            UnaryOp::ObjectCast => |value| ExprKind::Cast { to: CastType::Object, value },
            UnaryOp::Clone => ExprKind::Clone,
            UnaryOp::Print => ExprKind::Print,
            UnaryOp::Throw => ExprKind::Throw,
            UnaryOp::YieldFrom => {
                self.check_in_function()?;
                refuse_if!(
                    self,
                    self.function.returns_reference,
                    "Cannot use \"yield from\" inside a by-reference generator"
                );
                ExprKind::YieldFrom
            }
            UnaryOp::Eval => ExprKind::Eval,
            UnaryOp::Include => |path| ExprKind::Include { kind: IncludeKind::Include, path },
            UnaryOp::IncludeOnce => |path| ExprKind::Include { kind: IncludeKind::IncludeOnce, path },
            UnaryOp::Require => |path| ExprKind::Include { kind: IncludeKind::Require, path },
            UnaryOp::RequireOnce => |path| ExprKind::Include { kind: IncludeKind::RequireOnce, path },
        };
        let kind = wrap(Box::new(self.expr(operand)?));
        self.body.names_variables |= matches!(kind, ExprKind::Eval(_) | ExprKind::Include { .. });
        Ok(self.make(kind))
    }

    fn signed(&mut self, sign: i32, operand: &ast::Expr) -> Result<Expr> {
        let mut operand = self.expr(operand)?;
        match &mut operand.kind {
            // No literal is `i64::MIN`, so this cannot overflow.
            ExprKind::Literal(Literal::Int(value)) => *value *= i64::from(sign),
            ExprKind::Literal(Literal::Float(value)) => *value *= f64::from(sign),
            _ => {
                let factor = self.literal(Literal::Int(sign.into()));
                return Ok(self.binary(Op::Multiply, operand, factor));
            }
        }
        Ok(operand)
    }

    pub(super) fn chain(&mut self, first: &ast::Expr, rest: &[(Op, ast::Expr)]) -> Result<Expr> {
        let operands = || reachable(first, rest);
        let kind = match rest.first().map(|(op, _)| op) {
            Some(Op::Concat) => {
                let mut parts = self.each(operands(), Self::expr)?;
                if let [left, right, ..] = &mut parts[..]
                    && left.as_variable().is_some()
                {
                    left.line = right.line;
                }
                ExprKind::Concat(parts)
            }
            Some(&op @ (Op::And | Op::Or)) => match (operands().count(), op) {
                (1, _) => ExprKind::Literal(Literal::Bool(op == Op::Or)),
                (_, Op::And) => ExprKind::And(self.each(operands(), Self::expr)?),
                _ => ExprKind::Or(self.each(operands(), Self::expr)?),
            },
            Some(Op::Coalesce) => ExprKind::Coalesce(self.each(operands().enumerate(), |this, (index, operand)| {
                if index < rest.len() { this.quiet(operand) } else { this.expr(operand) }
            })?),
            Some(Op::Elvis) => return self.first_truthy(first, rest),
            Some(Op::Pipe) => return self.pipe(first, rest),
            _ => return self.fold(first, rest),
        };
        Ok(self.make(kind))
    }

    fn fold(&mut self, first: &ast::Expr, rest: &[(Op, ast::Expr)]) -> Result<Expr> {
        let (mut bindings, mut left) = (Vec::new(), self.expr(first)?);
        for (index, (op, operand)) in rest.iter().enumerate() {
            if index > 0 && index % LONGEST_CHAIN == 0 {
                let so_far = self.bind(&mut bindings, left);
                left = self.read(so_far);
            }
            let right = self.expr(operand)?;
            left = self.binary(*op, left, right);
        }
        Ok(self.scoped(bindings, Vec::new(), left))
    }

    fn binary(&mut self, op: Op, mut left: Expr, mut right: Expr) -> Expr {
        if let Some(value) = exact_integer(op, &left, &right) {
            left.kind = ExprKind::Literal(Literal::Int(value));
            return left;
        }
        // PHP puts a variable first and a literal last, which shows in its messages. Neither changes when it is read.
        let is_literal = |operand: &Expr| matches!(operand.kind, ExprKind::Literal(_));
        let rank = |operand: &Expr| (self.is_named_variable(operand), !is_literal(operand));
        if matches!(op, Op::Multiply | Op::BitAnd | Op::BitOr | Op::BitXor) && rank(&left) < rank(&right) {
            std::mem::swap(&mut left, &mut right);
        }
        // A plain variable is read, and warned about, by the operation.
        if left.as_variable().is_some() {
            left.line = self.at.line;
        }
        if op == Op::Xor {
            (left, right) = (self.cast(CastType::Bool, left), self.cast(CastType::Bool, right));
        }
        let (left, right) = (Box::new(left), Box::new(right));
        if let Some(op) = arithmetic(op) {
            return self.make(ExprKind::Binary { op, left, right });
        }
        let comparison = match op {
            Op::Equal | Op::NotEqual => CompareOp::Equal,
            Op::Less => CompareOp::Less,
            Op::LessOrEqual => CompareOp::LessOrEqual,
            Op::Greater => CompareOp::Greater,
            Op::GreaterOrEqual => CompareOp::GreaterOrEqual,
            Op::Spaceship => CompareOp::Spaceship,
            _ => CompareOp::Identical,
        };
        let test = self.make(ExprKind::Compare { op: comparison, left, right });
        if matches!(op, Op::NotEqual | Op::NotIdentical | Op::Xor) {
            self.make(ExprKind::Not(Box::new(test)))
        } else {
            test
        }
    }

    pub(super) fn ternary(
        &mut self,
        condition: &ast::Expr,
        then: &ast::Expr,
        otherwise: &ast::Expr,
    ) -> Result<ExprKind> {
        refuse_if!(
            self,
            is_bare_ternary(condition),
            "Unparenthesized `a ? b : c ? d : e` is not supported. Use either `(a ? b : c) ? d : e` or `a ? b : (c ? d : e)`"
        );
        refuse_if!(
            self,
            !condition.is_parenthesized
                && matches!(&condition.kind, Ast::Chain { rest, .. } if matches!(rest[..], [(Op::Elvis, _), ..])),
            "Unparenthesized `a ?: b ? c : d` is not supported. Use either `(a ?: b) ? c : d` or `a ?: (b ? c : d)`"
        );
        let arms = vec![(self.expr(condition)?, self.expr(then)?)];
        Ok(ExprKind::Conditional { arms, otherwise: Box::new(self.expr(otherwise)?) })
    }

    /// `a ?: b ?: c`.
    fn first_truthy(&mut self, first: &ast::Expr, rest: &[(Op, ast::Expr)]) -> Result<Expr> {
        refuse_if!(
            self,
            is_bare_ternary(first),
            "Unparenthesized `a ? b : c ?: d` is not supported. Use either `(a ? b : c) ?: d` or `a ? b : (c ?: d)`"
        );
        let (mut bindings, mut arms, mut candidate) = (Vec::new(), Vec::new(), self.expr(first)?);
        for (_, operand) in rest {
            let (test, variable) = match candidate.as_variable() {
                Some(variable) => (candidate, variable),
                None if arms.is_empty() => {
                    let temporary = self.bind(&mut bindings, candidate);
                    (self.read(temporary), temporary)
                }
                None => {
                    let null = self.literal(Literal::Null);
                    let temporary = self.bind(&mut bindings, null);
                    (self.store(Place::variable(temporary), candidate), temporary)
                }
            };
            arms.push((test, self.read(variable)));
            candidate = self.expr(operand)?;
        }
        let result = self.make(ExprKind::Conditional { arms, otherwise: Box::new(candidate) });
        Ok(self.scoped(bindings, Vec::new(), result))
    }
}

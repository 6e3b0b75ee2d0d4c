//! Arithmetic and bitwise operators.

use super::operand::{Operand, on_numbers};
use crate::convert::{self, Numeric, operand_to_int};
use crate::{Arg, Array, At, Num, Piece, Result, StrBuf, Tag, Throw, Value, View, at, concat, diagnose, throw};

/// An operator that is known where it is used, so that only its own fast path is compiled there.
pub trait Operator: Copy {
    fn op(self) -> BinaryOp;

    /// The result for two numbers, unless it takes a diagnostic.
    fn on_numbers(self, left: Num, right: Num) -> Option<Num>;
}

macro_rules! operators {
    ($($name:ident $symbol:literal |$left:ident, $right:ident| $fast:expr;)*) => {
        /// An operator that is known only at run time.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BinaryOp {
            $($name),*
        }

        impl BinaryOp {
            fn symbol(self) -> &'static str {
                match self {
                    $(Self::$name => $symbol),*
                }
            }
        }

        impl Operator for BinaryOp {
            #[inline(always)]
            fn op(self) -> Self {
                self
            }

            #[inline(always)]
            fn on_numbers(self, left: Num, right: Num) -> Option<Num> {
                match self {
                    $(Self::$name => op::$name.on_numbers(left, right)),*
                }
            }
        }

        /// One type for each operator.
        pub mod op {
            $(#[derive(Clone, Copy)] pub struct $name;)*
        }

        $(impl Operator for op::$name {
            #[inline(always)]
            fn op(self) -> BinaryOp {
                BinaryOp::$name
            }

            #[inline(always)]
            fn on_numbers(self, $left: Num, $right: Num) -> Option<Num> {
                $fast
            }
        })*
    };
}

operators! {
    Add "+" |left, right| Some(left + right);
    Subtract "-" |left, right| Some(left - right);
    Multiply "*" |left, right| Some(left * right);
    Divide "/" |left, right| left.checked_div(right);
    Power "**" |left, right| (left != 0 || right >= 0).then(|| left.pow(right));
    Modulo "%" |left, right| on_ints(left, right, remainder);
    BitAnd "&" |left, right| on_ints(left, right, |left, right| Some(left & right));
    BitOr "|" |left, right| on_ints(left, right, |left, right| Some(left | right));
    BitXor "^" |left, right| on_ints(left, right, |left, right| Some(left ^ right));
    ShiftLeft "<<" |left, right| on_ints(left, right, |left, by| (by >= 0).then(|| if by < 64 { left << by } else { 0 }));
    ShiftRight ">>" |left, right| on_ints(left, right, |left, by| (by >= 0).then(|| left >> by.min(63)));
    Concat "." |_left, _right| None;
}

#[inline(always)]
fn on_ints(left: Num, right: Num, operation: impl FnOnce(i64, i64) -> Option<i64>) -> Option<Num> {
    let (left, right) = left.as_ints(right)?;
    operation(left, right).map(Num::from)
}

#[inline(always)]
fn remainder(left: i64, right: i64) -> Option<i64> {
    (right != 0).then(|| left.wrapping_rem(right))
}

#[inline(always)]
fn operate<'a, R>(
    at: impl At,
    (left, operator, right): (impl Operand<'a>, impl Operator, impl Operand<'a>),
    of_number: impl Fn(Num) -> R,
    of_value: impl FnOnce(Value) -> R,
) -> Result<R> {
    #[cold]
    #[inline(never)]
    fn general(op: BinaryOp, left: Arg<'_>, right: Arg<'_>) -> Result<Value> {
        let number = |value: &Value| match value.as_str().map(|string| convert::parse_numeric(string)) {
            Some(Numeric::Whole(number)) => Some(number),
            _ => value.as_num(),
        };
        if matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply)
            && let Some(result) = number(&left).and_then(|left| op.on_numbers(left, number(&right)?))
        {
            return Ok(result.into());
        }
        apply(op, &left, &right)
    }
    let result = on_numbers(
        left,
        right,
        #[inline(always)]
        |left, right| operator.on_numbers(left, right).map(&of_number),
    );
    if let Some(Some(result)) = result {
        return Ok(result);
    }
    at!(at, general(operator.op(), left.into(), right.into())).map(of_value)
}

/// Applies a binary operator.
#[inline(always)]
pub fn binary<'a>(
    at: impl At,
    left: impl Operand<'a>,
    operator: impl Operator,
    right: impl Operand<'a>,
) -> Result<Value> {
    operate(at, (left, operator, right), Value::from, |value| value)
}

/// Applies a binary operator whose result is known to be a number.
#[inline(always)]
pub fn arithmetic<'a>(
    at: impl At,
    left: impl Operand<'a>,
    operator: impl Operator,
    right: impl Operand<'a>,
) -> Result<Num> {
    operate(at, (left, operator, right), |number| number, |value| std::mem::ManuallyDrop::new(value).num())
}

pub(crate) fn apply(op: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
    use BinaryOp::{Add, BitAnd, BitOr, BitXor, Concat, Divide, Modulo, Multiply, Power, Subtract};
    match (op, left.view(), right.view()) {
        (Concat, ..) => return Ok(concat(&[Piece::Owned(left.to_str()?), Piece::Owned(right.to_str()?)]).into()),
        (Add, View::Array(left), View::Array(right)) => {
            let mut sum = left.clone();
            union(&mut sum, right);
            return Ok(sum.into());
        }
        (BitAnd | BitOr | BitXor, View::Str(left), View::Str(right)) => return Ok(on_bytes(op, left, right).into()),
        _ => {}
    }
    if let Some(result) = overloaded(op, left, right) {
        return result;
    }
    let operand = |value: &Value| {
        let number = to_number(value)?.ok_or_else(|| unsupported(op, left, right))?;
        let is_arithmetic = matches!(op, Add | Subtract | Multiply | Divide | Power);
        Ok::<_, Throw>(if is_arithmetic { number } else { operand_to_int(value, number)?.into() })
    };
    let (left, right) = (operand(left)?, operand(right)?);
    match (op.on_numbers(left, right), op) {
        (Some(result), _) => Ok(result.into()),
        (None, Power) => {
            if right < 0 {
                diagnose!(DEPRECATED, "Power of base 0 and negative exponent is deprecated")?;
            }
            Ok(left.pow(right).into())
        }
        (None, Divide) => Err(throw!(DivisionByZeroError, "Division by zero")),
        (None, Modulo) => Err(throw!(DivisionByZeroError, "Modulo by zero")),
        (None, _) => Err(throw!(ArithmeticError, "Bit shift by negative number")),
    }
}

pub(super) fn overloaded(op: BinaryOp, left: &Value, right: &Value) -> Option<Result<Value>> {
    [left, right].into_iter().find_map(|operand| operand.as_object()?.any_native()?.operate(op, left, right))
}

fn unsupported(op: BinaryOp, left: &Value, right: &Value) -> Throw {
    throw!(TypeError, "Unsupported operand types: {} {} {}", left.type_name(), op.symbol(), right.type_name())
}

fn to_number(value: &Value) -> Result<Option<Num>> {
    Ok(match value.view() {
        View::Null | View::Bool(_) => Some(i64::from(value.bool()).into()),
        View::Str(string) => match convert::parse_numeric(string) {
            Numeric::Whole(number) => Some(number),
            Numeric::Leading(number) => {
                diagnose!(WARNING, "A non-numeric value encountered")?;
                Some(number)
            }
            Numeric::None => None,
        },
        _ => value.as_num(),
    })
}

/// `$left += $right` for arrays.
pub(crate) fn union(left: &mut Array, right: &Array) {
    for (key, value) in right.entries() {
        if left.get(key).is_none() {
            left.insert(key, value.copy_element());
        }
    }
}

fn on_bytes(op: BinaryOp, left: &[u8], right: &[u8]) -> StrBuf {
    let (short, long) = if left.len() < right.len() { (left, right) } else { (right, left) };
    let mut result = StrBuf::with_capacity(long.len());
    result.push(if op == BinaryOp::BitOr { long } else { &long[..short.len()] });
    for (byte, other) in result.iter_mut().zip(short) {
        match op {
            BinaryOp::BitAnd => *byte &= other,
            BinaryOp::BitOr => *byte |= other,
            _ => *byte ^= other,
        }
    }
    result
}

/// `~`.
#[inline(always)]
pub fn bitwise_not<'a>(at: impl At, value: impl Into<Arg<'a>>) -> Result<Value> {
    fn general(value: Arg<'_>) -> Result<Value> {
        match value.view() {
            View::Float(float) => Ok((!operand_to_int(&value, float.into())?).into()),
            View::Str(string) => {
                let mut inverted = string.clone();
                inverted.edit(0).iter_mut().for_each(|byte| *byte = !*byte);
                Ok(inverted.into())
            }
            _ => Err(throw!(TypeError, "Cannot perform bitwise not on {}", value.given_name())),
        }
    }
    let value = value.into();
    if value.tag() == Tag::Int { Ok((!value.int()).into()) } else { at!(at, general(value)) }
}

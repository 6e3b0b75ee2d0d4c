//! Operands whose types may be known where they are used.

use crate::{Arg, Literal, Num, Object, Str, Value};

/// A value for an operator. Each question folds away for a type that answers it.
pub trait Operand<'a>: Into<Arg<'a>> + Copy {
    #[inline(always)]
    fn exact_int(self) -> Option<i64> {
        self.into().as_int()
    }

    #[inline(always)]
    fn exact_float(self) -> Option<f64> {
        self.into().as_float()
    }

    #[inline(always)]
    fn number(self) -> Option<Num> {
        self.into().as_num()
    }
}

impl Operand<'_> for () {}
impl Operand<'_> for bool {}
impl Operand<'_> for i64 {}
impl Operand<'_> for f64 {}
impl Operand<'_> for Literal {}
impl<'a> Operand<'a> for Arg<'a> {}
impl<'a> Operand<'a> for &'a Value {}
impl<'a> Operand<'a> for &'a Str {}
impl<'a> Operand<'a> for &'a Object {}

impl Operand<'_> for Num {
    #[inline(always)]
    fn exact_int(self) -> Option<i64> {
        self.as_int()
    }

    #[inline(always)]
    fn exact_float(self) -> Option<f64> {
        (!self.is_int()).then_some(self.to_float())
    }

    #[inline(always)]
    fn number(self) -> Option<Num> {
        Some(self)
    }
}

/// Applies `operate` if both operands are numbers. Each pair of types gets its own copy, in which they are known.
#[inline(always)]
pub(super) fn on_numbers<'a, R>(
    left: impl Operand<'a>,
    right: impl Operand<'a>,
    operate: impl Fn(Num, Num) -> R,
) -> Option<R> {
    if let Some(left) = left.exact_int() {
        if let Some(right) = right.exact_int() {
            return Some(operate(left.into(), right.into()));
        }
        return Some(operate(left.into(), right.exact_float()?.into()));
    }
    let left = left.exact_float()?;
    if let Some(right) = right.exact_float() {
        return Some(operate(left.into(), right.into()));
    }
    Some(operate(left.into(), right.exact_int()?.into()))
}

/// What code may guess a value to be, so as to compute with it unboxed.
pub trait Guess: Sized {
    fn of(value: &Value) -> Option<Self>;
}

macro_rules! guesses {
    ($($ty:ty: $method:ident),*) => {$(
        impl Guess for $ty {
            #[inline(always)]
            fn of(value: &Value) -> Option<Self> {
                value.$method()
            }
        }
    )*};
}

guesses!(i64: as_int, f64: as_float, Num: as_num);

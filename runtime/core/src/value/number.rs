//! `int|float`, with PHP's overflow to float.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Sub};

/// An `int` or a `float`.
///
/// Each form has a field of its own, so that neither ever moves between integer and float registers.
#[derive(Clone, Copy, Debug)]
pub struct Num {
    is_int: bool,
    int: i64,
    float: f64,
}

impl Num {
    pub const ZERO: Self = Self { is_int: true, int: 0, float: 0.0 };

    #[inline(always)]
    pub fn as_int(self) -> Option<i64> {
        self.is_int.then_some(self.int)
    }

    #[inline(always)]
    pub fn is_int(self) -> bool {
        self.is_int
    }

    /// The integer, where the number is known to be one.
    #[inline(always)]
    pub fn int(self) -> i64 {
        self.int
    }

    #[inline(always)]
    pub fn to_float(self) -> f64 {
        if self.is_int { self.int as f64 } else { self.float }
    }

    #[inline(always)]
    pub fn as_ints(self, other: Self) -> Option<(i64, i64)> {
        (self.is_int && other.is_int).then_some((self.int, other.int))
    }

    /// The quotient, which is an integer only when it is exact. `None` is a division by zero.
    #[inline(always)]
    pub fn checked_div(self, divisor: Self) -> Option<Self> {
        match self.as_ints(divisor) {
            Some((left, right)) if left.checked_rem(right) == Some(0) => Some((left / right).into()),
            _ => (divisor.to_float() != 0.0).then(|| (self.to_float() / divisor.to_float()).into()),
        }
    }

    pub fn pow(self, exponent: Self) -> Self {
        let Some((base, mut remaining @ 0..)) = self.as_ints(exponent) else {
            return self.to_float().powf(exponent.to_float()).into();
        };
        // Squaring continues in floats from the step that overflows, which decides the last digit.
        let (mut result, mut square) = (Self::from(1), Self::from(base));
        while remaining > 0 {
            if remaining % 2 == 1 {
                (result, remaining) = (result * square, remaining - 1);
            } else {
                (square, remaining) = (square * square, remaining / 2);
            }
            if result.as_ints(square).is_none() {
                return (result.to_float() * square.to_float().powf(remaining as f64)).into();
            }
        }
        result
    }
}

impl From<i64> for Num {
    #[inline(always)]
    fn from(int: i64) -> Self {
        Self { is_int: true, int, float: 0.0 }
    }
}

impl From<f64> for Num {
    #[inline(always)]
    fn from(float: f64) -> Self {
        Self { is_int: false, int: 0, float }
    }
}

/// Makes a [`Num`] of an `i64` or an `f64`.
#[inline(always)]
fn num(number: impl Into<Num>) -> Num {
    number.into()
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident $checked:ident;)*) => {$(
        impl<T: Into<Num>> $trait<T> for Num {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                let other = num(other);
                if let Some((left, right)) = self.as_ints(other) {
                    match left.$checked(right) {
                        Some(result) => return result.into(),
                        None => std::hint::cold_path(),
                    }
                }
                self.to_float().$method(other.to_float()).into()
            }
        }
    )*};
}

arithmetic! {
    Add add checked_add;
    Sub sub checked_sub;
    Mul mul checked_mul;
}

macro_rules! comparisons {
    ($($method:ident -> $result:ty),*) => {$(
        #[inline(always)]
        fn $method(&self, other: &T) -> $result {
            let other = num(*other);
            match self.as_ints(other) {
                Some((left, right)) => left.$method(&right),
                None => {
                    // Otherwise LLVM computes both and selects.
                    std::hint::cold_path();
                    self.to_float().$method(&other.to_float())
                }
            }
        }
    )*};
}

impl<T: Into<Num> + Copy> PartialEq<T> for Num {
    comparisons!(eq -> bool);
}

impl<T: Into<Num> + Copy> PartialOrd<T> for Num {
    comparisons!(partial_cmp -> Option<Ordering>, lt -> bool, le -> bool, gt -> bool, ge -> bool);
}

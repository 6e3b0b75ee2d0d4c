//! Arithmetic, and the functions of real numbers.

use std::f64::consts;

use php2rs::ops::{self, op};
use php2rs::{Given, Here, Num, Result, Value, php_function, throw, value_error};

php2rs::export! {
    functions: [
        abs, ceil, floor, intdiv, pow, log, pi, fmod, fdiv, fpow, atan2, hypot, deg2rad, rad2deg, is_finite, is_nan,
        is_infinite, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, exp, expm1, log1p, log10, sqrt,
    ],
    constants: [
        INF, NAN, M_E, M_LOG2E, M_LOG10E, M_LN2, M_LN10, M_PI, M_PI_2, M_PI_4, M_1_PI, M_2_PI, M_SQRTPI, M_2_SQRTPI, M_LNPI,
        M_EULER, M_SQRT2, M_SQRT1_2, M_SQRT3,
    ],
}

const M_E: f64 = consts::E;
const M_LOG2E: f64 = consts::LOG2_E;
const M_LOG10E: f64 = consts::LOG10_E;
const M_LN2: f64 = consts::LN_2;
const M_LN10: f64 = consts::LN_10;
const M_PI: f64 = consts::PI;
const M_PI_2: f64 = consts::FRAC_PI_2;
const M_PI_4: f64 = consts::FRAC_PI_4;
const M_1_PI: f64 = consts::FRAC_1_PI;
const M_2_PI: f64 = consts::FRAC_2_PI;
const M_SQRTPI: f64 = 1.772453850905516;
const M_2_SQRTPI: f64 = consts::FRAC_2_SQRT_PI;
const M_LNPI: f64 = 1.1447298858494002;
const M_EULER: f64 = consts::EULER_GAMMA;
const M_SQRT2: f64 = consts::SQRT_2;
const M_SQRT1_2: f64 = consts::FRAC_1_SQRT_2;
const M_SQRT3: f64 = 1.7320508075688772;
const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

macro_rules! real_functions {
    ($($name:ident($($parameter:ident),*) -> $result:ident = $body:expr;)*) => {$(
        #[php_function]
        #[inline(always)]
        fn $name($($parameter: f64),*) -> $result {
            $body
        }
    )*};
}

real_functions! {
    pi() -> f64 = M_PI;
    fmod(num1, num2) -> f64 = num1 % num2;
    fdiv(num1, num2) -> f64 = num1 / num2;
    fpow(num, exponent) -> f64 = num.powf(exponent);
    atan2(y, x) -> f64 = y.atan2(x);
    hypot(x, y) -> f64 = x.hypot(y);
    deg2rad(num) -> f64 = num / 180.0 * M_PI;
    rad2deg(num) -> f64 = num / M_PI * 180.0;
    is_finite(num) -> bool = num.is_finite();
    is_nan(num) -> bool = num.is_nan();
    is_infinite(num) -> bool = num.is_infinite();
    sin(num) -> f64 = num.sin();
    cos(num) -> f64 = num.cos();
    tan(num) -> f64 = num.tan();
    asin(num) -> f64 = num.asin();
    acos(num) -> f64 = num.acos();
    atan(num) -> f64 = num.atan();
    sinh(num) -> f64 = num.sinh();
    cosh(num) -> f64 = num.cosh();
    tanh(num) -> f64 = num.tanh();
    exp(num) -> f64 = num.exp();
    log10(num) -> f64 = num.log10();
    sqrt(num) -> f64 = num.sqrt();
    expm1(num) -> f64 = num.exp_m1();
    log1p(num) -> f64 = num.ln_1p();
}

// Rust's own inverse hyperbolic functions differ from the C library's in the last digit, and these formulas do not.
const HUGE: f64 = 268_435_456.0;

#[php_function]
fn asinh(num: f64) -> f64 {
    let (size, square) = (num.abs(), num * num);
    match size {
        _ if size > HUGE => size.ln() + M_LN2,
        _ if size > 2.0 => (2.0 * size + 1.0 / ((square + 1.0).sqrt() + size)).ln(),
        _ => (size + square / (1.0 + (1.0 + square).sqrt())).ln_1p(),
    }
    .copysign(num)
}

#[php_function]
fn acosh(num: f64) -> f64 {
    let excess = num - 1.0;
    match num {
        ..1.0 => NAN,
        HUGE.. => num.ln() + M_LN2,
        _ if num > 2.0 => (2.0 * num - 1.0 / (num + (num * num - 1.0).sqrt())).ln(),
        _ => (excess + (2.0 * excess + excess * excess).sqrt()).ln_1p(),
    }
}

#[php_function]
fn atanh(num: f64) -> f64 {
    let (size, double) = (num.abs(), 2.0 * num.abs());
    (0.5 * if size < 0.5 { double + double * size / (1.0 - size) } else { double / (1.0 - size) }.ln_1p()).copysign(num)
}

#[php_function]
#[inline(always)]
fn abs(num: Num) -> Num {
    num.as_int().and_then(i64::checked_abs).map_or_else(|| num.to_float().abs().into(), Num::from)
}

#[php_function]
#[inline(always)]
fn ceil(num: Num) -> f64 {
    num.to_float().ceil()
}

#[php_function]
#[inline(always)]
fn floor(num: Num) -> f64 {
    num.to_float().floor()
}

#[php_function(shortcut = quotient)]
fn intdiv(num1: i64, num2: i64) -> Result<i64> {
    num1.checked_div(num2).ok_or_else(|| match num2 {
        0 => throw!(DivisionByZeroError, "Division by zero"),
        _ => throw!(ArithmeticError, "Division of PHP_INT_MIN by -1 is not an integer"),
    })
}

#[inline(always)]
fn quotient(arguments: &[Value]) -> Option<Value> {
    let [dividend, divisor] = arguments else { return None };
    Some(dividend.as_int()?.checked_div(divisor.as_int()?)?.into())
}

#[php_function(returns = "object|int|float")]
#[inline]
fn pow(num: &Value, exponent: &Value) -> Result<Value> {
    ops::binary(Here, num, op::Power, exponent)
}

#[php_function(shortcut = natural_log)]
fn log(num: f64, #[default(M_E as f64)] base: Given<f64>) -> Result<f64> {
    Ok(match base.0 {
        None => num.ln(),
        Some(2.0) => num.log2(),
        Some(10.0) => num.log10(),
        Some(1.0) => NAN,
        Some(..=0.0) => return Err(value_error!(2, "must be greater than 0")),
        Some(base) => num.ln() / base.ln(),
    })
}

#[inline(always)]
fn natural_log(arguments: &[Value]) -> Option<Value> {
    let [num] = arguments else { return None };
    Some(num.as_num()?.to_float().ln().into())
}

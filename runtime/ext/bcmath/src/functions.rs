//! The `bc*` functions.

use num_bigint::BigInt;
use php2rs::ini::{self, Setting};
use php2rs::{Array, Result, Str, Value, convert, php_function, value_error};

use crate::decimal::{Decimal, MAX_SCALE};

php2rs::export! {
    functions: [bcadd, bcsub, bcmul, bcdiv, bcmod, bcdivmod, bcpowmod, bcpow, bcsqrt, bccomp, bcscale, bcfloor, bcceil, bcround],
    settings: [Setting::new("bcmath.scale", "0").on_change(|value| Ok((0..=MAX_SCALE.into()).contains(&convert::str_to_int(value))))],
}

/// Stands for the enum where a case is a default, so that a call makes no object.
pub(crate) struct RoundingMode;

impl RoundingMode {
    #[allow(non_upper_case_globals, reason = "reflection shows this name")]
    pub(crate) const HalfAwayFromZero: i64 = 1;
}

pub(crate) fn check_scale(scale: i64, number: usize) -> Result<u32> {
    u32::try_from(scale)
        .ok()
        .filter(|&scale| scale <= MAX_SCALE)
        .ok_or_else(|| value_error!(number, "must be between 0 and {MAX_SCALE}"))
}

fn scale_of(scale: Option<i64>, number: usize) -> Result<u32> {
    check_scale(scale.unwrap_or_else(|| ini::int("bcmath.scale").max(0)), number)
}

pub(crate) fn parse(text: &Str, number: usize) -> Result<Decimal> {
    Decimal::parse(text).ok_or_else(|| value_error!(number, "is not well-formed"))
}

pub(crate) fn integer(decimal: &Decimal, number: usize) -> Result<BigInt> {
    decimal.to_integer()?.ok_or_else(|| value_error!(number, "cannot have a fractional part"))
}

/// The exponent is argument `number`, and the modulus the next.
pub(crate) fn modular_power(base: &BigInt, exponent: &Decimal, modulus: &Decimal, number: usize) -> Result<Decimal> {
    let times = integer(exponent, number)?;
    if exponent.sign().is_lt() {
        return Err(value_error!(number, "must be greater than or equal to 0"));
    }
    Decimal::modular_power(base, &times, &integer(modulus, number + 1)?)
}

/// The precision is argument `number`.
pub(crate) fn round(decimal: &Decimal, precision: i64, mode: &Value, number: usize) -> Result<Decimal> {
    if precision > MAX_SCALE.into() {
        return Err(value_error!(number, "must be between {} and {MAX_SCALE}", i64::MIN));
    }
    decimal.round(precision, &mode.as_object().and_then(php2rs::Object::case_name).unwrap_or_default())
}

macro_rules! operations {
    ($($name:ident |$left:ident, $right:ident, $scale:ident| $result:expr;)*) => {$(
        #[php_function]
        fn $name(num1: &Str, num2: &Str, #[default(null)] scale: Option<i64>) -> Result<Str> {
            let ($scale, $left, $right) = (scale_of(scale, 3)?, parse(num1, 1)?, parse(num2, 2)?);
            $result?.format($scale)
        }
    )*};
}

operations! {
    bcadd |left, right, scale| left.add(&right);
    bcsub |left, right, scale| left.subtract(&right);
    bcmul |left, right, scale| left.multiply(&right);
    bcdiv |left, right, scale| left.divide(&right, scale);
    bcmod |left, right, scale| left.remainder(&right);
}

#[php_function]
fn bcdivmod(num1: &Str, num2: &Str, #[default(null)] scale: Option<i64>) -> Result<Array> {
    let (scale, left, right) = (scale_of(scale, 3)?, parse(num1, 1)?, parse(num2, 2)?);
    Ok(Array::list([left.divide(&right, 0)?.format(0)?.into(), left.remainder(&right)?.format(scale)?.into()]))
}

#[php_function]
fn bcpowmod(num: &Str, exponent: &Str, modulus: &Str, #[default(null)] scale: Option<i64>) -> Result<Str> {
    let (scale, base, exponent, modulus) =
        (scale_of(scale, 4)?, parse(num, 1)?, parse(exponent, 2)?, parse(modulus, 3)?);
    modular_power(&integer(&base, 1)?, &exponent, &modulus, 2)?.format(scale)
}

#[php_function]
fn bcpow(num: &Str, exponent: &Str, #[default(null)] scale: Option<i64>) -> Result<Str> {
    let (scale, base, exponent) = (scale_of(scale, 3)?, parse(num, 1)?, parse(exponent, 2)?);
    let exponent = i64::try_from(integer(&exponent, 2)?)
        .ok()
        .filter(|&it| it != i64::MIN)
        .ok_or_else(|| value_error!(2, "is too large"))?;
    base.power(exponent, scale)?
        .ok_or_else(|| value_error!(2, "exponent is too large, the number of digits overflowed"))?
        .format(scale)
}

#[php_function]
fn bcsqrt(num: &Str, #[default(null)] scale: Option<i64>) -> Result<Str> {
    match (scale_of(scale, 2)?, parse(num, 1)?) {
        (_, number) if number.sign().is_lt() => Err(value_error!(1, "must be greater than or equal to 0")),
        (scale, number) => number.root(scale)?.format(scale),
    }
}

#[php_function]
fn bccomp(num1: &Str, num2: &Str, #[default(null)] scale: Option<i64>) -> Result<i64> {
    let scale = scale_of(scale, 3)?;
    parse(num1, 1)?.compare_to(&parse(num2, 2)?, scale)
}

#[php_function]
fn bcscale(#[default(null)] scale: Option<i64>) -> Result<i64> {
    let old = ini::int("bcmath.scale").max(0);
    if let (Some(scale), Some(setting)) = (scale, ini::setting(b"bcmath.scale")) {
        ini::set(setting, Str::from_int(check_scale(scale, 1)?.into()))?;
    }
    Ok(old)
}

#[php_function]
fn bcfloor(num: &Str) -> Result<Str> {
    parse(num, 1)?.round(0, b"NegativeInfinity")?.format(0)
}

#[php_function]
fn bcceil(num: &Str) -> Result<Str> {
    parse(num, 1)?.round(0, b"PositiveInfinity")?.format(0)
}

#[php_function]
fn bcround(
    num: &Str,
    #[default(0)] precision: i64,
    #[ty("RoundingMode")]
    #[default(RoundingMode::HalfAwayFromZero)]
    mode: &Value,
) -> Result<Str> {
    let rounded = round(&parse(num, 1)?, precision, mode, 2)?;
    rounded.format(rounded.scale)
}

//! Decimal numbers of any size. Digits beyond a scale are cut off, not rounded.

use std::borrow::Cow;
use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use php2rs::{Result, Str, StrBuf, heap, throw};

/// `units` divided by ten to the power of `scale`.
#[derive(Clone, Default)]
pub(crate) struct Decimal {
    units: BigInt,
    pub(crate) scale: u32,
}

/// The largest scale that PHP takes.
pub(crate) const MAX_SCALE: u32 = i32::MAX as u32;

fn power_of_ten(exponent: u64) -> Result<BigInt> {
    if exponent <= 38 {
        return Ok(10_u128.pow(exponent as u32).into());
    }
    heap::reserve(exponent as usize)?;
    Ok(BigInt::from(10).pow(checked_scale(exponent)?))
}

pub(crate) fn checked_scale(scale: u64) -> Result<u32> {
    u32::try_from(scale)
        .ok()
        .filter(|&scale| scale <= MAX_SCALE)
        .ok_or_else(|| throw!(ValueError, "scale of the result is too large"))
}

/// `units` with `by` more digits, or fewer.
fn shifted(units: &BigInt, by: i64) -> Result<Cow<'_, BigInt>> {
    Ok(match by {
        0 => Cow::Borrowed(units),
        // No number has more decimal digits than bits.
        _ if units.bits() == 0 || by < 0 && by.unsigned_abs() > units.bits() => Cow::Owned(BigInt::ZERO),
        ..0 => Cow::Owned(units / power_of_ten(by.unsigned_abs())?),
        _ => Cow::Owned(units * power_of_ten(by.unsigned_abs())?),
    })
}

impl From<i64> for Decimal {
    fn from(int: i64) -> Self {
        Self { units: int.into(), scale: 0 }
    }
}

impl Decimal {
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        let unsigned = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
        let (whole, fraction) = unsigned
            .iter()
            .position(|&byte| byte == b'.')
            .map_or((unsigned, &[][..]), |at| (&unsigned[..at], &unsigned[at + 1..]));
        let digits = whole.iter().chain(fraction).map(|byte| byte.wrapping_sub(b'0'));
        if digits.clone().any(|digit| digit > 9) {
            return None;
        }
        let units = match unsigned.len() {
            ..=38 => digits.fold(0_u128, |sum, digit| sum * 10 + u128::from(digit)).into(),
            _ => of_digits(&digits.collect::<Vec<_>>())?,
        };
        Some(Self {
            units: if text.starts_with(b"-") { -units } else { units },
            scale: fraction.len().try_into().ok()?,
        })
    }

    /// The text with exactly `scale` decimals.
    pub(crate) fn format(&self, scale: u32) -> Result<Str> {
        let kept = scale.min(self.scale);
        let units = self.units_at(kept)?;
        let digits =
            u128::try_from(units.magnitude()).map_or_else(|_| units.magnitude().to_string(), |small| small.to_string());
        let (whole, fraction) = digits.as_bytes().split_at(digits.len().saturating_sub(kept as usize));
        heap::reserve(whole.len() + scale as usize)?;
        let mut text = StrBuf::with_capacity(whole.len() + scale as usize + 3);
        text.push_repeated(b'-', (units.sign() == Sign::Minus).into());
        text.push(if whole.is_empty() { b"0" } else { whole });
        text.push_repeated(b'.', (scale > 0).into());
        text.push_repeated(b'0', kept as usize - fraction.len());
        text.push(fraction);
        text.push_repeated(b'0', (scale - kept) as usize);
        Ok(text.finish())
    }

    fn units_at(&self, scale: u32) -> Result<Cow<'_, BigInt>> {
        shifted(&self.units, i64::from(scale) - i64::from(self.scale))
    }

    pub(crate) fn with_scale(&self, scale: u32) -> Result<Self> {
        Ok(Self { units: self.units_at(scale)?.into_owned(), scale })
    }

    /// Without trailing zeros, down to a scale of `least`.
    pub(crate) fn trimmed(mut self, least: u32) -> Self {
        while self.scale > least && (&self.units % 10_u8).bits() == 0 {
            (self.units, self.scale) = (self.units / 10_u8, self.scale - 1);
        }
        self
    }

    pub(crate) fn sign(&self) -> Ordering {
        self.units.sign().cmp(&Sign::NoSign)
    }

    pub(crate) fn to_integer(&self) -> Result<Option<BigInt>> {
        let whole = self.with_scale(0)?;
        Ok(whole.compare(self)?.is_eq().then_some(whole.units))
    }

    fn aligned<T>(&self, other: &Self, operation: impl FnOnce(&BigInt, &BigInt) -> T) -> Result<(T, u32)> {
        let scale = self.scale.max(other.scale);
        Ok((operation(&*self.units_at(scale)?, &*other.units_at(scale)?), scale))
    }

    pub(crate) fn compare(&self, other: &Self) -> Result<Ordering> {
        self.aligned(other, Ord::cmp).map(|(order, _)| order)
    }

    /// Compares no more than `scale` decimals.
    pub(crate) fn compare_to(&self, other: &Self, scale: u32) -> Result<i64> {
        Ok(self.with_scale(scale.min(self.scale))?.compare(&other.with_scale(scale.min(other.scale))?)? as i64)
    }

    pub(crate) fn add(&self, other: &Self) -> Result<Self> {
        self.aligned(other, |one, other| one + other).map(|(units, scale)| Self { units, scale })
    }

    pub(crate) fn subtract(&self, other: &Self) -> Result<Self> {
        self.aligned(other, |one, other| one - other).map(|(units, scale)| Self { units, scale })
    }

    pub(crate) fn multiply(&self, other: &Self) -> Result<Self> {
        Ok(Self {
            scale: checked_scale(u64::from(self.scale) + u64::from(other.scale))?,
            units: &self.units * &other.units,
        })
    }

    pub(crate) fn divide(&self, divisor: &Self, scale: u32) -> Result<Self> {
        if divisor.sign().is_eq() {
            return Err(throw!(DivisionByZeroError, "Division by zero"));
        }
        let by = i64::from(scale) + i64::from(divisor.scale) - i64::from(self.scale);
        Ok(Self { units: &*shifted(&self.units, by)? / &divisor.units, scale })
    }

    pub(crate) fn remainder(&self, divisor: &Self) -> Result<Self> {
        if divisor.sign().is_eq() {
            return Err(throw!(DivisionByZeroError, "Modulo by zero"));
        }
        self.aligned(divisor, |one, other| one % other).map(|(units, scale)| Self { units, scale })
    }

    /// The exact power, or for a negative exponent one with `scale` decimals. `None` says that it is too large.
    pub(crate) fn power(&self, exponent: i64, scale: u32) -> Result<Option<Self>> {
        let (base, times) = (self.clone().trimmed(0), exponent.unsigned_abs());
        if base.sign().is_eq() && exponent < 0 {
            return Err(throw!(DivisionByZeroError, "Negative power of zero"));
        }
        let times = if base.units.bits() <= 1 && base.scale == 0 { times.min(2 + times % 2) } else { times };
        let (Some(bits), Some(decimals)) =
            (base.units.bits().checked_mul(times), u64::from(base.scale).checked_mul(times))
        else {
            return Ok(None);
        };
        heap::reserve(bits as usize / 4)?;
        let (Ok(times), Ok(decimals)) = (u32::try_from(times), i32::try_from(decimals)) else { return Ok(None) };
        let power = Self { units: base.units.pow(times), scale: decimals as u32 };
        if exponent < 0 { Self::from(1).divide(&power, scale).map(Some) } else { Ok(Some(power)) }
    }

    /// The exponent must not be negative.
    pub(crate) fn modular_power(base: &BigInt, exponent: &BigInt, modulus: &BigInt) -> Result<Self> {
        if modulus.bits() == 0 {
            return Err(throw!(DivisionByZeroError, "Modulo by zero"));
        }
        let sign = if exponent.is_odd() { base.sign() } else { Sign::Plus };
        Ok(Self {
            units: BigInt::from_biguint(sign, base.magnitude().modpow(exponent.magnitude(), modulus.magnitude())),
            scale: 0,
        })
    }

    /// The number must not be negative.
    pub(crate) fn root(&self, scale: u32) -> Result<Self> {
        Ok(Self { units: shifted(&self.units, 2 * i64::from(scale) - i64::from(self.scale))?.sqrt(), scale })
    }

    /// `mode` is the name of a case of `RoundingMode`.
    pub(crate) fn round(&self, precision: i64, mode: &[u8]) -> Result<Self> {
        let dropped = i64::from(self.scale).saturating_sub(precision);
        if dropped <= 0 {
            return self.with_scale(precision as u32);
        }
        let step = power_of_ten(dropped.unsigned_abs().min(self.units.bits() + 1))?;
        let (mut units, rest) = self.units.div_rem(&step);
        let half = (rest.magnitude() * 2_u8).cmp(step.magnitude());
        let grows = match mode {
            _ if rest.bits() == 0 => false,
            b"AwayFromZero" => true,
            b"TowardsZero" => false,
            b"PositiveInfinity" => self.sign().is_gt(),
            b"NegativeInfinity" => self.sign().is_lt(),
            _ if half.is_ne() => half.is_gt(),
            b"HalfTowardsZero" => false,
            b"HalfEven" => units.is_odd(),
            b"HalfOdd" => units.is_even(),
            _ => true,
        };
        units += i8::from(grows) * self.sign() as i8;
        Ok(Self {
            units: shifted(&units, precision.min(0).saturating_neg())?.into_owned(),
            scale: precision.max(0) as u32,
        })
    }
}

/// Halving keeps a long number from taking quadratic time.
fn of_digits(digits: &[u8]) -> Option<BigInt> {
    if digits.len() <= 4000 {
        return BigInt::from_radix_be(Sign::Plus, digits, 10);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    Some(of_digits(high)? * BigInt::from(10).pow(low.len().try_into().ok()?) + of_digits(low)?)
}

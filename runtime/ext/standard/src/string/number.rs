//! `number_format`.

use php2rs::{Num, Param, Result, Str, StrBuf, TypeDecl, TypeMask, Value, heap, php_function};

use super::format::push_fixed;
use crate::math::round::{Mode, round_float};

php2rs::export! {
    functions: [number_format],
}

/// PHP writes zeros beyond this many decimals.
const MOST_DECIMALS: usize = 500;

/// It is declared as a `float`, but an integer keeps all of its digits.
struct Amount(Num);

impl Param<'_> for Amount {
    const TYPE: TypeDecl = f64::TYPE;
    const UNCHECKED: TypeMask = f64::UNCHECKED;

    fn extract(value: &Value, _: usize) -> Result<Self> {
        Ok(Self(value.num()))
    }
}

#[php_function]
fn number_format(
    num: Amount,
    #[default(0)] decimals: i64,
    #[default(".")] decimal_separator: Option<&Str>,
    #[default(",")] thousands_separator: Option<&Str>,
) -> Result<StrBuf> {
    let (places, decimals) = (decimals.clamp(-i64::from(i32::MAX), i32::MAX.into()) as i32, decimals.max(0) as usize);
    let (mut digits, float) = (StrBuf::new(), num.0.to_float());
    // A float this large is an integer, which rounds exactly.
    let int =
        num.0.as_int().or((float.abs() >= 2f64.powi(52) && (-(2f64.powi(63))..2f64.powi(63)).contains(&float))
            .then_some(float as i64));
    if let Some(int) = int {
        let unit = 10u128.pow(places.clamp(-20, 0).unsigned_abs());
        write!(digits, "{}", (u128::from(int.unsigned_abs()) + unit / 2) / unit * unit);
    } else if float.is_finite() {
        push_fixed(&mut digits, round_float(float.abs(), places, Mode::HalfAwayFromZero), decimals.min(MOST_DECIMALS));
    } else {
        digits.push(if float.is_nan() { b"nan" } else { b"inf" });
        return Ok(digits);
    }
    let (whole, fraction) = digits.split_at(digits.iter().position(|&byte| byte == b'.').unwrap_or(digits.len()));
    heap::reserve(decimals)?;
    let mut out = StrBuf::new();
    if float < 0.0 && digits.iter().any(|&digit| digit > b'0') {
        out.push_byte(b'-');
    }
    for (index, group) in whole.rchunks(3).rev().enumerate() {
        out.push(if index == 0 { b"" } else { thousands_separator.map_or(b",", Str::as_bytes) });
        out.push(group);
    }
    if decimals > 0 {
        let fraction = fraction.get(1..).unwrap_or_default();
        out.push(decimal_separator.map_or(b".", Str::as_bytes));
        out.push(fraction);
        out.push_repeated(b'0', decimals - fraction.len());
    }
    Ok(out)
}

//! Numeric strings, and floats as integers.

use super::float_to_str;
use crate::{Num, Result, Value, diagnose};

/// What a string is as a number.
#[derive(Clone, Copy, Debug)]
pub enum Numeric {
    /// A number, perhaps with white space around it.
    Whole(Num),
    /// A number and then other text, as in `"5 apples"`.
    Leading(Num),
    None,
}

impl Numeric {
    /// The number that the string starts with, or 0.
    pub fn or_zero(self) -> Num {
        match self {
            Self::Whole(number) | Self::Leading(number) => number,
            Self::None => 0.into(),
        }
    }
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

#[inline]
pub fn parse_numeric(bytes: &[u8]) -> Numeric {
    // Every byte that can start a number lies at or below '9'.
    if bytes.first().is_none_or(|&first| first > b'9') {
        return Numeric::None;
    }
    plain_digits(bytes).map_or_else(|| parse(bytes), |int| Numeric::Whole(int.into()))
}

/// Up to 18 digits and nothing else, eight at a time.
fn plain_digits(bytes: &[u8]) -> Option<i64> {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let (words, rest) = Some(bytes).filter(|bytes| bytes.len() <= 18)?.as_chunks();
    let add_word = |sum: i64, word: &[u8; 8]| {
        let digits = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'0'));
        // A byte above 9 has its top bit set, or gets it.
        if (digits | digits.wrapping_add(ONES * 0x76)) & (ONES * 0x80) != 0 {
            return None;
        }
        let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        Some(sum * 100_000_000 + ((fours & 0xffff) * 10_000 + (fours >> 32)) as i64)
    };
    let add_digit = |sum: i64, byte: &u8| byte.is_ascii_digit().then(|| sum * 10 + i64::from(byte - b'0'));
    rest.iter().try_fold(words.iter().try_fold(0, add_word)?, add_digit)
}

fn parse(bytes: &[u8]) -> Numeric {
    let text = &bytes[bytes.iter().take_while(|byte| is_space(byte)).count()..];
    let skip_digits = |from: usize| from + text[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let skip_sign = |from: usize| from + usize::from(matches!(text.get(from), Some(b'+' | b'-')));

    let start = skip_sign(0);
    let whole_end = skip_digits(start);
    let mut end = whole_end;
    if text.get(end) == Some(&b'.') && (end > start || skip_digits(end + 1) > end + 1) {
        end = skip_digits(end + 1);
    }
    if end == start {
        return Numeric::None;
    }
    if matches!(text.get(end), Some(b'e' | b'E')) && skip_digits(skip_sign(end + 1)) > skip_sign(end + 1) {
        end = skip_digits(skip_sign(end + 1));
    }
    let number = if end == whole_end && end - start <= 18 {
        let magnitude = text[start..end].iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
        Num::from(if text[0] == b'-' { -magnitude } else { magnitude })
    } else {
        let digits = str::from_utf8(&text[..end]).unwrap_or_default();
        let int = if end == whole_end { digits.parse::<i64>().ok() } else { None };
        int.map_or_else(|| digits.parse::<f64>().unwrap_or(0.0).into(), Num::from)
    };
    if text[end..].iter().all(is_space) { Numeric::Whole(number) } else { Numeric::Leading(number) }
}

/// `(int) $string`, which saturates.
#[inline]
pub fn str_to_int(bytes: &[u8]) -> i64 {
    saturate(parse_numeric(bytes).or_zero())
}

fn saturate(number: Num) -> i64 {
    number.as_int().unwrap_or_else(|| if number.to_float().is_finite() { number.to_float() as i64 } else { 0 })
}

/// `(float) $string`.
pub fn str_to_float(bytes: &[u8]) -> f64 {
    match parse_numeric(bytes) {
        Numeric::None => 0.0,
        // "-0" is the integer 0, but the float -0.0.
        numeric if numeric.or_zero() == 0 && bytes.iter().find(|byte| !is_space(byte)) == Some(&b'-') => -0.0,
        numeric => numeric.or_zero().to_float(),
    }
}

/// Whether the whole part of `float` is an integer that PHP has.
#[inline(always)]
pub fn fits_int(float: f64) -> bool {
    (i64::MIN as f64..-(i64::MIN as f64)).contains(&float)
}

/// The whole part of `float` modulo 2^64, or 0 if it is not finite.
pub fn wrap_to_int(float: f64) -> i64 {
    if fits_int(float) { float as i64 } else { (float % 2_f64.powi(64)) as i128 as i64 }
}

/// `(int) $float`.
pub(crate) fn float_to_int(float: f64) -> Result<i64> {
    if !fits_int(float) {
        diagnose!(WARNING, "The float {} is not representable as an int, cast occurred", float_to_str(float, -1))?;
    }
    Ok(wrap_to_int(float))
}

/// Converts `number`, which `source` is or spells, where an integer is needed and no cast says so.
pub(crate) fn operand_to_int(source: &Value, number: Num) -> Result<i64> {
    let float = number.to_float();
    match (number.as_int(), source.as_str()) {
        (Some(int), _) => Ok(int),
        (None, Some(string)) => {
            if saturate(number) as f64 != float {
                diagnose!(DEPRECATED, "Implicit conversion from float-string \"{string}\" to int loses precision")?;
            }
            Ok(saturate(number))
        }
        (None, None) => {
            let int = float_to_int(float)?;
            if float.is_nan() || fits_int(float) && int as f64 != float {
                diagnose!(
                    DEPRECATED,
                    "Implicit conversion from float {} to int loses precision",
                    float_to_str(float, -1)
                )?;
            }
            Ok(int)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::plain_digits;

    #[test]
    fn plain_digits_agree_with_the_standard_library() {
        for digits in ["987654321012345678", "999999999999999999", "000000000000000001"] {
            for text in (1..=digits.len()).map(|end| &digits[..end]) {
                assert_eq!(plain_digits(text.as_bytes()), text.parse().ok());
                for (at, stray) in (0..text.len()).flat_map(|at| b"/: .\xff".map(|stray| (at, stray))) {
                    let mut bytes = text.as_bytes().to_vec();
                    bytes[at] = stray;
                    assert_eq!(plain_digits(&bytes), None);
                }
            }
        }
    }
}

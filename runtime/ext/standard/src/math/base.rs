//! Numbers in other bases.

use php2rs::{Num, Result, Str, diagnose, php_function, throw, value_error};

php2rs::export! {
    functions: [bindec, octdec, hexdec, decbin, decoct, dechex, base_convert],
}

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// The number goes on as a float from the digit that overflows.
fn parse(text: &[u8], base: u32) -> Result<Num> {
    let digits = match (base, text.trim_ascii()) {
        (16, [b'0', b'x' | b'X', digits @ ..])
        | (8, [b'0', b'o' | b'O', digits @ ..])
        | (2, [b'0', b'b' | b'B', digits @ ..])
        | (_, digits) => digits,
    };
    let (mut number, mut is_clean) = (Num::from(0), true);
    for &byte in digits {
        match char::from(byte).to_digit(base) {
            Some(digit) => number = number * i64::from(base) + i64::from(digit),
            None => is_clean = false,
        }
    }
    if !is_clean {
        diagnose!(DEPRECATED, "Invalid characters passed for attempted conversion, these have been ignored")?;
    }
    Ok(number)
}

#[inline(always)]
fn spell(mut number: u64, base: u64) -> Str {
    let (mut buffer, mut start) = ([0; 64], 64);
    while number > 0 || start == buffer.len() {
        start -= 1;
        (buffer[start], number) = (DIGITS[(number % base) as usize], number / base);
    }
    Str::new(&buffer[start..])
}

#[php_function]
fn bindec(binary_string: &Str) -> Result<Num> {
    parse(binary_string, 2)
}

#[php_function]
fn octdec(octal_string: &Str) -> Result<Num> {
    parse(octal_string, 8)
}

#[php_function]
fn hexdec(hex_string: &Str) -> Result<Num> {
    parse(hex_string, 16)
}

#[php_function]
fn decbin(num: i64) -> Str {
    spell(num as u64, 2)
}

#[php_function]
fn decoct(num: i64) -> Str {
    spell(num as u64, 8)
}

#[php_function]
fn dechex(num: i64) -> Str {
    spell(num as u64, 16)
}

#[php_function]
fn base_convert(num: &Str, from_base: i64, to_base: i64) -> Result<Str> {
    if let Some(index) = [from_base, to_base].iter().position(|base| !(2..=36).contains(base)) {
        return Err(value_error!(index + 2, "must be between 2 and 36 (inclusive)"));
    }
    let number = parse(num, from_base as u32)?;
    if let Some(int) = number.as_int() {
        return Ok(spell(int as u64, to_base as u64));
    } else if number.to_float().is_infinite() {
        return Err(throw!(ValueError, "An infinite value cannot be converted to base {to_base}"));
    }
    let base = to_base as f64;
    let quotients =
        std::iter::successors(Some(number.to_float()), |rest| Some((rest / base).floor()).filter(|&rest| rest >= 1.0));
    let mut digits: Vec<u8> = quotients.take(64).map(|rest| DIGITS[(rest % base) as usize]).collect();
    digits.reverse();
    Ok(Str::new(&digits))
}

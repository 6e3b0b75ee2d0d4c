//! `range`.

use php2rs::convert::{Numeric, fits_int, parse_numeric};
use php2rs::{Array, Num, Result, Str, Throw, Value, complain, php_function, throw, value_error};

use super::{MAX_SIZE, reserved_list};

php2rs::export! {
    functions: [range],
}

/// One end of a range. A digit is a number and a byte, and a letter counts as 0.
struct Bound {
    number: Num,
    byte: Option<u8>,
}

impl Bound {
    fn new(value: &Value, argument: usize) -> Result<Self> {
        let Some(text) = value.as_str() else { return Ok(Self { number: finite(value.num(), argument)?, byte: None }) };
        let name = ["start", "end"][argument - 1];
        match parse_numeric(text) {
            Numeric::Whole(number) => {
                return Ok(Self { number: finite(number, argument)?, byte: (text.len() == 1).then(|| text[0]) });
            }
            _ if text.is_empty() => {
                complain!(WARNING, "Argument #{argument} (${name}) must not be empty, casted to 0")?
            }
            _ if text.len() > 1 => complain!(
                WARNING,
                "Argument #{argument} (${name}) must be a single byte, subsequent bytes are ignored"
            )?,
            _ => {}
        }
        Ok(Self { number: 0.into(), byte: text.first().copied() })
    }

    fn is_letter(&self) -> bool {
        self.byte.is_some_and(|byte| !byte.is_ascii_digit())
            || self.byte.is_some_and(|byte| self.number != i64::from(byte - b'0'))
    }
}

fn finite(number: Num, argument: usize) -> Result<Num> {
    match number.to_float() {
        float if float.is_finite() => Ok(number),
        float => Err(value_error!(
            argument,
            "must be a finite number, {} provided",
            if float.is_nan() { "NAN" } else { "INF" }
        )),
    }
}

#[php_function]
fn range(
    #[ty("string|int|float")] start: &Value,
    #[ty("string|int|float")] end: &Value,
    #[default(1)] step: Num,
) -> Result<Array> {
    let float_step = finite(step, 3)?.to_float().abs();
    let whole_step = match step.as_int() {
        Some(i64::MIN) => return Err(value_error!(3, "must be greater than {}", i64::MIN)),
        Some(int) => Some(int.unsigned_abs()),
        None => (fits_int(float_step) && float_step.fract() == 0.0).then_some(float_step as u64),
    };
    if float_step == 0.0 {
        return Err(value_error!(3, "cannot be 0"));
    }
    let (start, end) = (Bound::new(start, 1)?, Bound::new(end, 2)?);
    let unpaired = |number: &str, text: &str| {
        complain!(
            WARNING,
            "Argument {number} must be a single byte string if argument {text} is a single byte string, argument {text} converted to 0"
        )
    };
    match (start.byte, end.byte, whole_step) {
        (Some(first), Some(last), Some(whole)) => {
            return integers(first.into(), last.into(), whole, step < 0, |byte| Str::byte(byte as u8).into());
        }
        _ if !start.is_letter() && !end.is_letter() => {}
        (None, ..) => unpaired("#1 ($start)", "#2 ($end)")?,
        (_, None, _) => unpaired("#2 ($end)", "#1 ($start)")?,
        _ => complain!(
            WARNING,
            "Argument #3 ($step) must be of type int when generating an array of characters, inputs converted to 0"
        )?,
    }
    match start.number.as_ints(end.number).zip(whole_step) {
        Some(((first, last), whole)) => integers(first, last, whole, step < 0, Value::from),
        None => floats(start.number.to_float(), end.number.to_float(), float_step, step < 0),
    }
}

fn check_step(goes_backwards: bool, overshoots: bool) -> Result<()> {
    if goes_backwards {
        return Err(value_error!(3, "must be greater than 0 for increasing ranges"));
    } else if overshoots {
        return Err(value_error!(
            3,
            "must be less than the range spanned by argument #1 ($start) and argument #2 ($end)"
        ));
    }
    Ok(())
}

fn too_large(excess: impl std::fmt::Display, bounds: std::fmt::Arguments<'_>, size: impl std::fmt::Display) -> Throw {
    throw!(
        ValueError,
        "The supplied range exceeds the maximum array size by {excess} elements: {bounds}. Calculated size: {size}. Maximum size: {MAX_SIZE}."
    )
}

fn integers(first: i64, last: i64, step: u64, is_negative: bool, make: impl Fn(i64) -> Value) -> Result<Array> {
    let span = first.abs_diff(last);
    check_step(is_negative && first < last, span != 0 && span < step)?;
    let steps = (span / step) as usize;
    if steps >= MAX_SIZE - 1 {
        return Err(too_large(
            steps - (MAX_SIZE - 1),
            format_args!("start={}, end={}, step={step}", first.min(last), first.max(last)),
            steps,
        ));
    }
    let (mut list, stride) = (reserved_list(steps + 1)?, if first > last { -(step as i64) } else { step as i64 });
    (0..=steps as i64).for_each(|index| list.push(make(first.wrapping_add(index.wrapping_mul(stride)))));
    Ok(list)
}

fn floats(first: f64, last: f64, step: f64, is_negative: bool) -> Result<Array> {
    let (low, high) = (first.min(last), first.max(last));
    check_step(is_negative && first < last, low != high && high - low < step)?;
    let size = (high - low) / step + 1.0;
    if size >= MAX_SIZE as f64 {
        let bounds = format_args!("start={low:.1}, end={high:.1}, step={step:.1}");
        return Err(too_large(format_args!("{:.1}", size - MAX_SIZE as f64), bounds, format_args!("{size:.0}")));
    }
    let (mut list, stride) = (reserved_list(size.round() as usize)?, if first > last { -step } else { step });
    let elements =
        (0..size.round() as u32).map(|index| if index == 0 { first } else { first + f64::from(index) * stride });
    elements.take_while(|element| (low..=high).contains(element)).for_each(|element| list.push(element));
    Ok(list)
}

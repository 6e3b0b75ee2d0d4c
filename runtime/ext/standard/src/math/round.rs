//! Rounding to decimal places.

use php2rs::{Num, Result, Value, php_class, php_function, value_error};

php2rs::export! {
    functions: [round],
    classes: [RoundingMode],
    constants: [
        PHP_ROUND_HALF_UP, PHP_ROUND_HALF_DOWN, PHP_ROUND_HALF_EVEN, PHP_ROUND_HALF_ODD,
    ],
}

const PHP_ROUND_HALF_UP: i64 = 1;
const PHP_ROUND_HALF_DOWN: i64 = 2;
const PHP_ROUND_HALF_EVEN: i64 = 3;
const PHP_ROUND_HALF_ODD: i64 = 4;

/// In the order of the integers that stand for the modes, from 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    HalfAwayFromZero,
    HalfTowardsZero,
    HalfEven,
    HalfOdd,
    PositiveInfinity,
    NegativeInfinity,
    TowardsZero,
    AwayFromZero,
}

const MODES: [(Mode, &str); 8] = [
    (Mode::HalfAwayFromZero, "HalfAwayFromZero"),
    (Mode::HalfTowardsZero, "HalfTowardsZero"),
    (Mode::HalfEven, "HalfEven"),
    (Mode::HalfOdd, "HalfOdd"),
    (Mode::PositiveInfinity, "PositiveInfinity"),
    (Mode::NegativeInfinity, "NegativeInfinity"),
    (Mode::TowardsZero, "TowardsZero"),
    (Mode::AwayFromZero, "AwayFromZero"),
];

struct RoundingMode;

#[php_class(enum)]
impl RoundingMode {
    case!(HalfAwayFromZero);
    case!(HalfTowardsZero);
    case!(HalfEven);
    case!(HalfOdd);
    case!(TowardsZero);
    case!(AwayFromZero);
    case!(NegativeInfinity);
    case!(PositiveInfinity);
}

impl RoundingMode {
    /// Stands for the case where it is a default, so that a call makes no object.
    #[allow(non_upper_case_globals, reason = "reflection shows this name")]
    const HalfAwayFromZero: i64 = PHP_ROUND_HALF_UP;
}

#[php_function]
#[inline]
fn round(
    num: Num,
    #[default(0)] precision: i64,
    #[ty("RoundingMode|int")]
    #[default(RoundingMode::HalfAwayFromZero)]
    mode: &Value,
) -> Result<f64> {
    let found = match mode.as_object().and_then(php2rs::Object::case_name) {
        Some(case) => MODES.iter().find(|(_, name)| case == **name),
        None => MODES.get(mode.int().wrapping_sub(1) as usize),
    };
    let &(mode, _) = found.ok_or_else(|| value_error!(3, "must be a valid rounding mode (RoundingMode::*)"))?;
    if num.is_int() && precision >= 0 {
        return Ok(num.to_float());
    }
    Ok(round_float(num.to_float(), precision.clamp((-i32::MAX).into(), i32::MAX.into()) as i32, mode))
}

/// A halfway point is the float nearest to the decimal one, so 1.005 rounds up to 1.01 although it is stored below.
#[inline]
pub(crate) fn round_float(value: f64, places: i32, mode: Mode) -> f64 {
    const EXACT_POWERS: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
        1e20, 1e21, 1e22,
    ];
    if !value.is_finite() || value == 0.0 {
        return value;
    }
    let exact = EXACT_POWERS.get(places.unsigned_abs() as usize).copied();
    let scale = exact.unwrap_or_else(|| 10_f64.powf(places.unsigned_abs().into()));
    let unscale = |units: f64| if places > 0 { units / scale } else { units * scale };
    let size = value.abs();
    let mut units = if places > 0 { size * scale } else { size / scale }.floor();
    if unscale(units + 1.0) == size {
        units += 1.0;
    }
    if units >= 1e16 {
        return value;
    }
    let (half, is_odd, has_rest) = (unscale(units + 0.5), units as u64 % 2 == 1, size > unscale(units));
    let goes_up = match mode {
        Mode::HalfAwayFromZero => size >= half,
        Mode::HalfTowardsZero => size > half,
        Mode::HalfEven => size > half || size == half && is_odd,
        Mode::HalfOdd => size > half || size == half && !is_odd,
        Mode::PositiveInfinity => has_rest && value > 0.0,
        Mode::NegativeInfinity => has_rest && value < 0.0,
        Mode::TowardsZero => false,
        Mode::AwayFromZero => has_rest,
    };
    units += f64::from(goes_up);
    let rounded =
        if exact.is_some() { unscale(units) } else { format!("{units}e{}", -places).parse().unwrap_or(f64::INFINITY) };
    if rounded.is_finite() { rounded.copysign(value) } else { value }
}

//! Arithmetic is that of wider integers, and numeric text is what Rust reads and writes.

use php2rs_core::Num;
use php2rs_core::convert::{Numeric, float_to_str, parse_numeric, str_to_float, wrap_to_int};
use proptest::prelude::*;

/// Integers of every size, most of them near a power of two.
pub(crate) fn int() -> impl Strategy<Value = i64> {
    let near_power = (0..64_u32, -2..=2_i64, prop_oneof![Just(1_i64), Just(-1)]);
    prop_oneof![
        near_power.prop_map(|(bits, offset, sign)| (1_i64 << bits).wrapping_mul(sign).wrapping_add(offset)),
        (any::<i64>(), 0..64_u32).prop_map(|(int, bits)| int >> bits),
    ]
}

fn finite() -> impl Strategy<Value = f64> {
    prop_oneof![any::<f64>(), (int(), 0..8).prop_map(|(int, places)| int as f64 / 10_f64.powi(places))]
}

fn parts(number: Num) -> (Option<i64>, f64) {
    (number.as_int(), number.to_float())
}

fn exact_or(wide: i128, float: f64) -> (Option<i64>, f64) {
    i64::try_from(wide).map_or((None, float), |int| (Some(int), int as f64))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn integers_overflow_to_floats(left in int(), right in int()) {
        let (wide, float) = ([left, right].map(i128::from), [left as f64, right as f64]);
        prop_assert_eq!(parts(Num::from(left) + right), exact_or(wide[0] + wide[1], float[0] + float[1]));
        prop_assert_eq!(parts(Num::from(left) - right), exact_or(wide[0] - wide[1], float[0] - float[1]));
        prop_assert_eq!(parts(Num::from(left) * right), exact_or(wide[0] * wide[1], float[0] * float[1]));
        prop_assert_eq!(Num::from(left).partial_cmp(&right), Some(left.cmp(&right)));
        let quotient = wide[0].checked_rem(wide[1]).map(|rest| match rest {
            0 => exact_or(wide[0] / wide[1], float[0] / float[1]),
            _ => (None, float[0] / float[1]),
        });
        prop_assert_eq!(Num::from(left).checked_div(right.into()).map(parts), quotient);
    }

    #[test]
    fn a_power_is_an_integer_while_it_fits(base in -40..40_i64, exponent in 0..70_u32) {
        prop_assert_eq!(Num::from(base).pow(i64::from(exponent).into()).as_int(), base.checked_pow(exponent));
    }

    #[test]
    fn a_float_wraps_modulo_two_to_the_64(int in int(), bits in 0..60) {
        let float = int as f64 * 2_f64.powi(bits);
        prop_assert_eq!(wrap_to_int(float), float as i128 as i64);
    }

    #[test]
    fn a_float_is_written_with_its_digits(float in finite(), precision in 1..=17_usize) {
        prop_assert_eq!(str_to_float(&float_to_str(float, -1)).to_bits(), float.to_bits());
        let rounded: f64 = format!("{float:.*e}", precision - 1).parse()?;
        prop_assert_eq!(float_to_str(float, precision as i32).to_string().parse::<f64>()?, rounded);
    }

    #[test]
    fn a_string_is_the_longest_number_that_starts_it(text in "[ \n]?[-+]?[0-9]{0,21}[-+.eE0-9 x:/]{0,5}") {
        let rest = text.trim_start();
        let read = |end: usize| Some((end, rest[..end].parse::<f64>().ok()?));
        let expected = (1..=rest.len()).rev().find_map(read).map(|(end, float)| {
            (rest[end..].trim().is_empty(), rest[..end].parse::<i64>().ok(), float)
        });
        let actual = match parse_numeric(text.as_bytes()) {
            Numeric::Whole(number) => Some((true, number.as_int(), number.to_float())),
            Numeric::Leading(number) => Some((false, number.as_int(), number.to_float())),
            Numeric::None => None,
        };
        prop_assert_eq!(actual, expected);
    }
}

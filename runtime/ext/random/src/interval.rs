//! Uniform floats in an interval, by Goualard's γ-section: the results are evenly spaced floats.

use php2rs::Result;

use crate::Generator;

/// `None` says that the interval holds no float.
pub(crate) fn float_within(
    generator: &mut impl Generator,
    (min, has_min): (f64, bool),
    (max, has_max): (f64, bool),
) -> Result<Option<f64>> {
    let starts_at_max = min.abs() <= max.abs();
    let gap = if starts_at_max { max - max.next_down() } else { min.next_up() - min };
    let (low, high) = (min / gap, max / gap);
    let span = high - low;
    let error = if starts_at_max { -low - (span - high) } else { high - (span + low) };
    let steps = span.ceil() as u64 + u64::from(span == span.ceil() && error > 0.0);
    let (start, far, stride, has_start, has_far) =
        if starts_at_max { (max, min, -gap, has_max, has_min) } else { (min, max, gap, has_min, has_max) };
    let Some(most) = steps.checked_sub(u64::from(!has_start) + u64::from(!has_far)) else { return Ok(None) };
    let step = generator.up_to(most, 8)? + u64::from(!has_start);
    // Quartering keeps the products from overflowing.
    Ok(Some(if step == steps {
        far
    } else {
        4.0 * (start / 4.0 + (step >> 2) as f64 * stride) + (step & 3) as f64 * stride
    }))
}

//! Floats as text.

use std::io::Write;

use crate::StrBuf;

/// Writes `float` with `precision` significant digits, or with the fewest that read back if that is -1.
pub fn push_float(text: &mut StrBuf, float: f64, precision: i32) {
    if float.is_nan() {
        return text.push(b"NAN");
    }
    if float.is_sign_negative() {
        text.push_byte(b'-');
    }
    let float = float.abs();
    if float.is_infinite() {
        return text.push(b"INF");
    }
    let width = if precision < 0 { 17 } else { precision.clamp(1, 500) };
    if float < 1e14 && width >= 14 && float.fract() == 0.0 {
        return text.push_int(float as i64);
    }
    if (1e-4..1e14).contains(&float) && (precision < 0 || precision == 14) {
        // A float keeps any 15 digits, so a shortest form of up to 14 is also the rounded one.
        let mut buffer = zmij::Buffer::new();
        let shortest = buffer.format_finite(float);
        if precision < 0 || shortest.len() <= 15 {
            return text.push(shortest.as_bytes());
        }
    }

    let mut buffer = [0; 520];
    let mut rest = &mut buffer[..];
    let _ = if precision < 0 { write!(rest, "{float:e}") } else { write!(rest, "{float:.*e}", width as usize - 1) };
    let unused = rest.len();
    let written = &buffer[..buffer.len() - unused];
    let (mantissa, exponent) = written.split_at(memchr::memchr(b'e', written).unwrap_or(0));
    let exponent: i32 = str::from_utf8(&exponent[1..]).ok().and_then(|digits| digits.parse().ok()).unwrap_or(0);
    let (first, fraction) = (mantissa[0], mantissa.get(2..).unwrap_or_default());
    let fraction = &fraction[..fraction.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1)];

    if exponent < -4 || exponent >= width {
        text.push(&[first, b'.']);
        text.push(if fraction.is_empty() { b"0" } else { fraction });
        write!(text, "E{exponent:+}");
    } else if exponent < 0 {
        text.push(b"0.");
        text.push_repeated(b'0', (-exponent - 1) as usize);
        text.push_byte(first);
        text.push(fraction);
    } else {
        let (whole, fraction) = fraction.split_at(fraction.len().min(exponent as usize));
        text.push_byte(first);
        text.push(whole);
        text.push_repeated(b'0', exponent as usize - whole.len());
        if !fraction.is_empty() {
            text.push_byte(b'.');
            text.push(fraction);
        }
    }
}

/// Like [`push_float`], adding `.0` to what would read back as an integer.
pub fn push_float_with_point(text: &mut StrBuf, float: f64, precision: i32) {
    let start = text.len();
    push_float(text, float, precision);
    if float.is_finite() && !text[start..].contains(&b'.') {
        text.push(b".0");
    }
}

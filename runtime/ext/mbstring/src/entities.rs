//! Numeric character references.

use php2rs::convert::{Numeric, parse_numeric};
use php2rs::{Array, Result, Str, View, php_function, value_error};

use crate::convert::encode;
use crate::settings::encoding_of;

php2rs::export! {
    functions: [mb_encode_numericentity, mb_decode_numericentity],
}

/// Each row holds the first and last code point, an offset and a mask.
fn rows(map: &Array) -> Result<Vec<[u32; 4]>> {
    if !map.len().is_multiple_of(4) {
        return Err(value_error!(2, "must have a multiple of 4 elements"));
    }
    let numbers = map.values().map(|value| match value.view() {
        View::Str(text) if !matches!(parse_numeric(text), Numeric::None) => Ok(value.to_int()? as u32),
        View::Null | View::Bool(_) | View::Int(_) | View::Float(_) => Ok(value.to_int()? as u32),
        _ => Err(value_error!(2, "must only be composed of values of type int")),
    });
    Ok(numbers.collect::<Result<Vec<_>>>()?.as_chunks().0.to_vec())
}

#[php_function]
fn mb_encode_numericentity(
    string: &Str,
    map: &Array,
    #[default(null)] encoding: Option<&Str>,
    #[default(false)] hex: bool,
) -> Result<Str> {
    let (encoding, rows) = (encoding_of(encoding, 3)?, rows(map)?);
    let mut points = Vec::with_capacity(string.len());
    for point in encoding.decode(string) {
        match rows.iter().find(|row| (row[0]..=row[1]).contains(&point)).map(|row| point.wrapping_add(row[2]) & row[3])
        {
            Some(number) => points
                .extend(if hex { format!("&#x{number:X};") } else { format!("&#{number};") }.bytes().map(u32::from)),
            None => points.push(point),
        }
    }
    Ok(encode(&points, encoding))
}

/// The number and the length of the reference that starts `text`.
fn reference(text: &[u32]) -> Option<(u32, usize)> {
    let (radix, start, most) = match text {
        [0x26, 0x23, 0x58 | 0x78, ..] => (16, 3, 8),
        [0x26, 0x23, ..] => (10, 2, 10),
        _ => return None,
    };
    let mut digits = text[start..].iter().map_while(|&point| char::from_u32(point)?.to_digit(radix));
    let count = digits.clone().take(most + 1).count();
    let number = digits.try_fold(0_u32, |sum, digit| sum.checked_mul(radix)?.checked_add(digit))?;
    (1..=most).contains(&count).then(|| (number, start + count + usize::from(text.get(start + count) == Some(&0x3b))))
}

#[php_function]
fn mb_decode_numericentity(string: &Str, map: &Array, #[default(null)] encoding: Option<&Str>) -> Result<Str> {
    let (encoding, rows) = (encoding_of(encoding, 3)?, rows(map)?);
    let source = encoding.decode(string);
    let (mut points, mut rest) = (Vec::with_capacity(source.len()), &source[..]);
    while let [first, ..] = rest {
        let mapped = reference(rest).and_then(|(number, length)| {
            rows.iter().find_map(|row| {
                Some((number.wrapping_sub(row[2]), length)).filter(|(point, _)| (row[0]..=row[1]).contains(point))
            })
        });
        let (point, length) = mapped.unwrap_or((*first, 1));
        points.push(point);
        rest = &rest[length..];
    }
    Ok(encode(&points, encoding))
}

//! Widths, padding and trimming.

use php2rs::{Result, Str, StrBuf, complain, heap, php_function, throw, value_error};
use unicode_width::UnicodeWidthChar;

use crate::convert::encode;
use crate::settings::encoding_of;
use crate::substring::{length as length_of, part};

php2rs::export! {
    functions: [mb_strwidth, mb_strimwidth, mb_str_pad, mb_trim, mb_ltrim, mb_rtrim],
}

const STR_PAD_LEFT: i64 = 0;
const STR_PAD_RIGHT: i64 = 1;
const STR_PAD_BOTH: i64 = 2;

/// PHP counts 2 for East Asian wide characters, even those that combine, and 1 for all others.
fn char_width(point: u32) -> usize {
    let is_wide = match point {
        ..0x1100 | 0x17a4 => false,
        0x302a..=0x302f | 0x3099 | 0x309a | 0x3164 | 0x16fe4 | 0x16ff0 | 0x16ff1 => true,
        _ => char::from_u32(point).and_then(UnicodeWidthChar::width) == Some(2),
    };
    1 + usize::from(is_wide)
}

fn width_of(points: &[u32]) -> usize {
    points.iter().copied().map(char_width).sum()
}

#[php_function]
fn mb_strwidth(string: &Str, #[default(null)] encoding: Option<&Str>) -> Result<usize> {
    let encoding = encoding_of(encoding, 2)?;
    Ok(if encoding.extends_ascii() && string.is_ascii() { string.len() } else { width_of(&encoding.decode(string)) })
}

#[php_function]
fn mb_strimwidth(
    string: &Str,
    start: i64,
    width: i64,
    #[default("")] trim_marker: &Str,
    #[default(null)] encoding: Option<&Str>,
) -> Result<Str> {
    let encoding = encoding_of(encoding, 5)?;
    let points = encoding.decode(string);
    let start = usize::try_from(if start < 0 { start + points.len() as i64 } else { start });
    let points = start.ok().and_then(|start| points.get(start..)).ok_or_else(|| value_error!(2, "is out of range"))?;
    let whole = width_of(points);
    if width < 0 {
        complain!(DEPRECATED, "passing a negative integer to argument #3 ($width) is deprecated")?;
    }
    let width = usize::try_from(if width < 0 { width + whole as i64 } else { width })
        .map_err(|_| value_error!(3, "is out of range"))?;
    if whole <= width {
        return Ok(encode(points, encoding));
    }
    let marker = encoding.decode(trim_marker);
    let mut used = width_of(&marker);
    let fits = |point: &&u32| {
        used += char_width(**point);
        used <= width
    };
    Ok(encode(&points.iter().take_while(fits).chain(&marker).copied().collect::<Vec<_>>(), encoding))
}

#[php_function]
fn mb_str_pad(
    string: &Str,
    length: i64,
    #[default(" ")] pad_string: &Str,
    #[default(STR_PAD_RIGHT)] pad_type: i64,
    #[default(null)] encoding: Option<&Str>,
) -> Result<Str> {
    let encoding = encoding_of(encoding, 5)?;
    let missing = usize::try_from(length).unwrap_or(0).saturating_sub(length_of(string, encoding));
    if missing == 0 {
        return Ok(string.clone());
    }
    let unit = length_of(pad_string, encoding);
    let before = match pad_type {
        _ if unit == 0 => return Err(value_error!(3, "must not be empty")),
        STR_PAD_LEFT => missing,
        STR_PAD_RIGHT => 0,
        STR_PAD_BOTH => missing / 2,
        _ => return Err(value_error!(4, "must be STR_PAD_LEFT, STR_PAD_RIGHT, or STR_PAD_BOTH")),
    };
    let size = missing.div_ceil(unit).checked_mul(pad_string.len()).and_then(|size| size.checked_add(string.len()));
    let size =
        size.filter(|&size| isize::try_from(size).is_ok()).ok_or_else(|| throw!(Error, "String size overflow"))?;
    heap::reserve(size)?;
    let mut padded = StrBuf::with_capacity(size);
    for (count, after) in [(before, &**string), (missing - before, &[][..])] {
        (0..count / unit).for_each(|_| padded.push(pad_string));
        padded.push(&part(pad_string, 0..count % unit, encoding));
        padded.push(after);
    }
    Ok(padded.finish())
}

fn trim(text: &Str, characters: Option<&Str>, encoding: Option<&Str>, (left, right): (bool, bool)) -> Result<Str> {
    let encoding = encoding_of(encoding, 3)?;
    let mut set = characters.map(|characters| encoding.decode(characters));
    set.iter_mut().for_each(|set| set.sort_unstable());
    let is_trimmed = |point: u32| match &set {
        Some(set) => set.binary_search(&point).is_ok(),
        None => matches!(point, 0 | 0x180e) || char::from_u32(point).is_some_and(char::is_whitespace),
    };
    if let Some(valid) = str::from_utf8(text).ok().filter(|_| encoding.is_utf8()) {
        let rest = valid.trim_start_matches(|char: char| left && is_trimmed(char.into()));
        return Ok(rest.trim_end_matches(|char: char| right && is_trimmed(char.into())).into());
    }
    let points = encoding.decode(text);
    let rest = &points[points.iter().take_while(|&&point| left && is_trimmed(point)).count()..];
    let rest = &rest[..rest.len() - rest.iter().rev().take_while(|&&point| right && is_trimmed(point)).count()];
    Ok(if rest.len() == points.len() { text.clone() } else { encode(rest, encoding) })
}

macro_rules! trims {
    ($($name:ident $sides:expr;)*) => {$(
        #[php_function]
        fn $name(string: &Str, #[default(null)] characters: Option<&Str>, #[default(null)] encoding: Option<&Str>) -> Result<Str> {
            trim(string, characters, encoding, $sides)
        }
    )*};
}

trims! {
    mb_trim (true, true);
    mb_ltrim (true, false);
    mb_rtrim (false, true);
}

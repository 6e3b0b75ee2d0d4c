//! Lengths, parts and positions, in characters.

use memchr::memmem;
use php2rs::{OrFalse, Result, Str, php_function, value_error};
use php2rs_encoding::utf8;

use crate::convert::{Converter, Fault, Outcome, or_internal, report};

php2rs::export! {
    functions: [iconv_strlen, iconv_substr, iconv_strpos, iconv_strrpos],
}

fn to_utf8(text: &Str, encoding: &Str) -> Outcome<Str> {
    // PHP's message names the encoding that it counts in.
    let converter = Converter::new(encoding, b"UTF-8").map_err(|fault| match fault {
        Fault::Unknown { from, .. } => Fault::Unknown { from, to: "UCS-4LE".into() },
        other => other,
    })?;
    Ok(if converter.from.is_utf8() && utf8::is_valid(text) {
        text.clone()
    } else {
        Str::new(&converter.convert(text)?)
    })
}

#[php_function]
fn iconv_strlen(string: &Str, #[default(null)] encoding: Option<&Str>) -> Result<OrFalse<usize>> {
    report(to_utf8(string, &or_internal(encoding)).map(|text| Some(utf8::count(&text))))
}

#[php_function]
fn iconv_substr(
    string: &Str,
    offset: i64,
    #[default(null)] length: Option<i64>,
    #[default(null)] encoding: Option<&Str>,
) -> Result<OrFalse<Str>> {
    let encoding = or_internal(encoding);
    report(to_utf8(string, &encoding).and_then(|text| {
        let total = utf8::count(&text) as i64;
        let start = if offset < 0 { offset + total } else { offset }.clamp(0, total);
        let end = length.map_or(total, |length| length.saturating_add(if length < 0 { total } else { start }));
        let [start, end] =
            [start, end.clamp(start, total)].map(|index| utf8::offset(&text, index as usize).unwrap_or(text.len()));
        Ok(Some(Str::new(&Converter::new(b"UTF-8", &encoding)?.convert(&text[start..end])?)))
    }))
}

fn both(haystack: &Str, needle: &Str, encoding: Option<&Str>) -> Result<Option<(Str, Str)>> {
    let encoding = or_internal(encoding);
    Ok(report(to_utf8(haystack, &encoding).and_then(|haystack| Ok(Some((haystack, to_utf8(needle, &encoding)?)))))?.0)
}

#[php_function]
fn iconv_strpos(
    haystack: &Str,
    needle: &Str,
    #[default(0)] offset: i64,
    #[default(null)] encoding: Option<&Str>,
) -> Result<OrFalse<usize>> {
    let Some((haystack, needle)) = both(haystack, needle, encoding)? else { return Ok(OrFalse(None)) };
    let index = usize::try_from(if offset < 0 { offset + utf8::count(&haystack) as i64 } else { offset }).ok();
    let start = index.and_then(|index| utf8::offset(&haystack, index));
    let start = start.ok_or_else(|| value_error!(3, "must be contained in argument #1 ($haystack)"))?;
    let found = memmem::find(&haystack[start..], &needle).filter(|_| !needle.is_empty());
    Ok(OrFalse(found.map(|at| utf8::count(&haystack[..start + at]))))
}

#[php_function]
fn iconv_strrpos(haystack: &Str, needle: &Str, #[default(null)] encoding: Option<&Str>) -> Result<OrFalse<usize>> {
    if needle.is_empty() {
        return Ok(OrFalse(None));
    }
    let texts = both(haystack, needle, encoding)?;
    Ok(OrFalse(texts.and_then(|(haystack, needle)| Some(utf8::count(&haystack[..memmem::rfind(&haystack, &needle)?])))))
}

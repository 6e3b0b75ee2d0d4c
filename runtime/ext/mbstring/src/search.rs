//! Searching, which is done in UTF-8.

use std::borrow::Cow;

use memchr::memmem;
use php2rs::{OrFalse, Result, Str, php_function, value_error};
use php2rs_encoding::search::{Case, Which};
use php2rs_encoding::{Encoding, utf8};

use crate::case::fold_simply;
use crate::settings::encoding_of;
use crate::substring::part;

php2rs::export! {
    functions: [mb_strpos, mb_strrpos, mb_stripos, mb_strripos, mb_strstr, mb_strrchr, mb_stristr, mb_strrichr, mb_substr_count],
}

/// UTF-8 with as many characters as `text`. A fault becomes a byte that matches no character.
fn searchable<'a>(text: &'a [u8], encoding: &Encoding, case: Case) -> Cow<'a, [u8]> {
    if case == Case::Exact && encoding.is_utf8() && utf8::is_valid(text) {
        return text.into();
    } else if encoding.extends_ascii() && text.is_ascii() {
        return if case == Case::Folded { text.to_ascii_lowercase().into() } else { text.into() };
    }
    let mut bytes = Vec::with_capacity(text.len());
    for char in encoding.decode(text).into_iter().map(char::from_u32) {
        match char.map(|char| if case == Case::Folded { fold_simply(char) } else { char }) {
            Some(char) => bytes.extend_from_slice(char.encode_utf8(&mut [0; 4]).as_bytes()),
            None => bytes.push(0xff),
        }
    }
    bytes.into()
}

fn find(
    haystack: &[u8],
    needle: &[u8],
    offset: i64,
    encoding: &Encoding,
    which: Which,
    case: Case,
) -> Result<Option<usize>> {
    // A search from the start needs to check only the text before the match.
    if let (Which::First, Case::Exact, 0) = (which, case, offset)
        && encoding.is_utf8()
        && utf8::is_valid(needle)
    {
        return Ok(memmem::find(haystack, needle).map(|at| crate::substring::length(&haystack[..at], encoding)));
    }
    let (haystack, needle) = (searchable(haystack, encoding, case), searchable(needle, encoding, case));
    let index =
        usize::try_from(offset).ok().or_else(|| utf8::count(&haystack).checked_sub(offset.unsigned_abs() as usize));
    let start = index.and_then(|index| utf8::offset(&haystack, index));
    let start = start.ok_or_else(|| value_error!(3, "must be contained in argument #1 ($haystack)"))?;
    let found = match which {
        Which::First => memmem::find(&haystack[start..], &needle).map(|at| start + at),
        Which::Last if offset >= 0 => memmem::rfind(&haystack[start..], &needle).map(|at| start + at),
        Which::Last => memmem::rfind(&haystack[..(start + needle.len()).min(haystack.len())], &needle),
    };
    Ok(found.map(|at| utf8::count(&haystack[..at])))
}

macro_rules! searches {
    ($($position:ident $part:ident: $which:ident $case:ident;)*) => {$(
        #[php_function]
        fn $position(haystack: &Str, needle: &Str, #[default(0)] offset: i64, #[default(null)] encoding: Option<&Str>) -> Result<OrFalse<usize>> {
            find(haystack, needle, offset, encoding_of(encoding, 4)?, Which::$which, Case::$case).map(OrFalse)
        }

        #[php_function]
        fn $part(haystack: &Str, needle: &Str, #[default(false)] before_needle: bool, #[default(null)] encoding: Option<&Str>) -> Result<OrFalse<Str>> {
            let encoding = encoding_of(encoding, 4)?;
            let found = find(haystack, needle, 0, encoding, Which::$which, Case::$case)?;
            Ok(OrFalse(found.map(|at| part(haystack, if before_needle { 0..at } else { at..usize::MAX }, encoding))))
        }
    )*};
}

searches! {
    mb_strpos mb_strstr: First Exact;
    mb_strrpos mb_strrchr: Last Exact;
    mb_stripos mb_stristr: First Folded;
    mb_strripos mb_strrichr: Last Folded;
}

#[php_function]
fn mb_substr_count(haystack: &Str, needle: &Str, #[default(null)] encoding: Option<&Str>) -> Result<usize> {
    let encoding = encoding_of(encoding, 3)?;
    let needle = searchable(needle, encoding, Case::Exact);
    if needle.is_empty() {
        return Err(value_error!(2, "must not be empty"));
    }
    Ok(memmem::find_iter(&searchable(haystack, encoding, Case::Exact), &needle).count())
}

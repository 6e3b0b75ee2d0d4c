//! Finding one string in another.

use memchr::{memchr, memchr_iter, memchr2_iter, memmem, memrchr, memrchr_iter};
use php2rs::{OrFalse, Result, Str, Throw, Value, php_function, value_error};

use super::byte_set::ByteSet;
use super::substring::span;

php2rs::export! {
    functions: [
        strpos, stripos, strrpos, strripos, strstr, strchr, stristr, strrchr, str_contains, str_starts_with,
        str_ends_with, substr_count, strpbrk, strspn, strcspn,
    ],
}

/// Below this length, preparing a vectorised search costs more than it saves.
const SHORT: usize = 128;

#[inline]
pub(crate) fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match *needle {
        [] => Some(0),
        [byte] => memchr(byte, haystack),
        [first, ..] if haystack.len() < SHORT => memchr_iter(first, haystack).find(|&at| is_at(haystack, at, needle)),
        _ => memmem::find(haystack, needle),
    }
}

fn find_last(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    // A rare first byte is found at once. A common one needs the linear search, which is not vectorised.
    for (count, at) in memrchr_iter(needle[0], haystack).enumerate() {
        if is_at(haystack, at, needle) {
            return Some(at);
        } else if count * (needle.len() + 16) > haystack.len() - at + SHORT {
            return memmem::rfind(&haystack[..haystack.len().min(at + needle.len())], needle);
        }
    }
    None
}

/// Whether `needle` is at `start`, where its first byte is.
#[inline(always)]
fn is_at(haystack: &[u8], start: usize, needle: &[u8]) -> bool {
    haystack.get(start + needle.len() - 1) == needle.last()
        && (needle.len() <= 2 || haystack[start..].starts_with(needle))
}

/// Visits the start of each occurrence of a needle that is not empty, until `visit` says false. None overlap.
#[inline]
pub(crate) fn find_each(haystack: &[u8], needle: &[u8], mut visit: impl FnMut(usize) -> bool) {
    if let [byte] = *needle {
        memchr_iter(byte, haystack).all(visit);
    } else if haystack.len() >= SHORT {
        memmem::find_iter(haystack, needle).all(visit);
    } else {
        let mut from = 0;
        for at in memchr_iter(needle[0], haystack) {
            if at >= from && is_at(haystack, at, needle) {
                if !visit(at) {
                    return;
                }
                from = at + needle.len();
            }
        }
    }
}

/// Visits each position of a common byte. Where a search for each would mispredict each, this does so once in 64 bytes.
#[inline(always)]
pub(crate) fn each_position(haystack: &[u8], byte: u8, mut visit: impl FnMut(usize)) {
    for (number, block) in haystack.chunks(64).enumerate() {
        let mut flags = [0; 64];
        flags.iter_mut().zip(block).for_each(|(flag, &each)| *flag = u8::from(each == byte));
        // The product gathers the low bit of each of a word's bytes into its top byte.
        let gather = |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let mut bits = flags.as_chunks().0.iter().rev().fold(0, |bits, word| bits << 8 | gather(word));
        while bits != 0 {
            visit(number * 64 + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}

fn matches_folded(haystack: &[u8], needle: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    memchr2_iter(needle[0].to_ascii_lowercase(), needle[0].to_ascii_uppercase(), haystack).filter(move |&start| {
        haystack.get(start..start + needle.len()).is_some_and(|at| at.eq_ignore_ascii_case(needle))
    })
}

fn find_folded(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let head = &haystack[..haystack.len().min(2 * SHORT)];
    if needle.is_empty() {
        return Some(0);
    } else if let found @ Some(_) = matches_folded(head, needle).next() {
        return found;
    } else if head.len() == haystack.len() {
        return None;
    }
    // Blocks that overlap are folded in turn, so a match near the start does not pay for the rest.
    let fold = |bytes: &[u8]| Str::mapped(bytes, |byte| byte.to_ascii_lowercase());
    let (needle, step) = (fold(needle), needle.len().max(4096));
    let finder = memmem::Finder::new(needle.as_bytes());
    (0..haystack.len()).step_by(step).find_map(|start| {
        finder.find(&fold(&haystack[start..haystack.len().min(start + step + needle.len())])).map(|at| start + at)
    })
}

#[inline]
fn position(length: usize, offset: i64) -> Option<usize> {
    usize::try_from(if offset < 0 { offset + length as i64 } else { offset }).ok().filter(|&start| start <= length)
}

#[cold]
fn outside(number: usize) -> Throw {
    value_error!(number, "must be contained in argument #1 ($haystack)")
}

#[php_function(shortcut = strpos_within)]
fn strpos(haystack: &Str, needle: &Str, #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    let start = position(haystack.len(), offset).ok_or_else(|| outside(3))?;
    Ok(OrFalse(find(&haystack[start..], needle).map(|found| start + found)))
}

#[inline(always)]
fn strpos_within(arguments: &[Value]) -> Option<Value> {
    let (haystack, needle, offset) = match arguments {
        [haystack, needle] => (haystack.as_str()?, needle.as_str()?, 0),
        [haystack, needle, offset] => (haystack.as_str()?, needle.as_str()?, offset.as_int()? as usize),
        _ => return None,
    };
    Some(find(haystack.get(offset..)?, needle).map_or(Value::FALSE, |found| (offset + found).into()))
}

#[php_function]
fn stripos(haystack: &Str, needle: &Str, #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    let start = position(haystack.len(), offset).ok_or_else(|| outside(3))?;
    Ok(OrFalse(find_folded(&haystack[start..], needle).map(|found| start + found)))
}

/// A negative offset limits where the match may start, not where it ends.
fn search_back(
    haystack: &[u8],
    needle: &[u8],
    offset: i64,
    find_last: impl Fn(&[u8]) -> Option<usize>,
) -> Result<OrFalse<usize>> {
    let at = position(haystack.len(), offset).ok_or_else(|| outside(3))?;
    let (start, end) = if offset < 0 { (0, haystack.len().min(at + needle.len())) } else { (at, haystack.len()) };
    Ok(OrFalse(if needle.is_empty() { Some(end) } else { find_last(&haystack[start..end]).map(|found| start + found) }))
}

#[php_function]
fn strrpos(haystack: &Str, needle: &Str, #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    search_back(haystack, needle, offset, |part| find_last(part, needle))
}

#[php_function]
fn strripos(haystack: &Str, needle: &Str, #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    search_back(haystack, needle, offset, |part| matches_folded(part, needle).next_back())
}

fn side(haystack: &Str, found: Option<usize>, before: bool) -> OrFalse<Str> {
    OrFalse(found.map(|found| if before { haystack.slice(..found) } else { haystack.slice(found..) }))
}

#[php_function(alias = "strchr")]
fn strstr(haystack: &Str, needle: &Str, #[default(false)] before_needle: bool) -> OrFalse<Str> {
    side(haystack, find(haystack, needle), before_needle)
}

#[php_function]
fn stristr(haystack: &Str, needle: &Str, #[default(false)] before_needle: bool) -> OrFalse<Str> {
    side(haystack, find_folded(haystack, needle), before_needle)
}

#[php_function]
fn strrchr(haystack: &Str, needle: &Str, #[default(false)] before_needle: bool) -> OrFalse<Str> {
    side(haystack, memrchr(needle.first().copied().unwrap_or(0), haystack), before_needle)
}

#[php_function]
#[inline]
fn str_contains(haystack: &Str, needle: &Str) -> bool {
    find(haystack, needle).is_some()
}

#[php_function]
#[inline]
fn str_starts_with(haystack: &Str, needle: &Str) -> bool {
    haystack.starts_with(needle)
}

#[php_function]
#[inline]
fn str_ends_with(haystack: &Str, needle: &Str) -> bool {
    haystack.ends_with(needle)
}

#[php_function]
fn substr_count(
    haystack: &Str,
    needle: &Str,
    #[default(0)] offset: i64,
    #[default(null)] length: Option<i64>,
) -> Result<usize> {
    if needle.is_empty() {
        return Err(value_error!(2, "must not be empty"));
    }
    let mut part = &haystack[position(haystack.len(), offset).ok_or_else(|| outside(3))?..];
    if let Some(length) = length {
        part = &part[..position(part.len(), length).ok_or_else(|| outside(4))?];
    }
    if let [byte] = *needle.as_bytes() {
        return Ok(memchr_iter(byte, part).count());
    }
    let mut count = 0;
    find_each(part, needle, |_| {
        count += 1;
        true
    });
    Ok(count)
}

#[php_function]
fn strpbrk(string: &Str, characters: &Str) -> Result<OrFalse<Str>> {
    if characters.is_empty() {
        return Err(value_error!(2, "must be a non-empty string"));
    }
    Ok(side(string, find_any(string, characters), false))
}

fn find_any(string: &[u8], characters: &[u8]) -> Option<usize> {
    match *characters {
        [one] => memchr(one, string),
        [one, two] => memchr::memchr2(one, two, string),
        [one, two, three] => memchr::memchr3(one, two, three, string),
        _ => {
            let set = ByteSet::of(characters);
            string.iter().position(|&byte| set.has(byte))
        }
    }
}

#[php_function]
fn strspn(string: &Str, characters: &Str, #[default(0)] offset: i64, #[default(null)] length: Option<i64>) -> usize {
    let set = ByteSet::of(characters);
    string[span(string.len(), offset, length)].iter().take_while(|&&byte| set.has(byte)).count()
}

#[php_function]
fn strcspn(string: &Str, characters: &Str, #[default(0)] offset: i64, #[default(null)] length: Option<i64>) -> usize {
    let part = &string[span(string.len(), offset, length)];
    find_any(part, characters).unwrap_or(part.len())
}

/// What C would see of the string.
pub(crate) fn until_nul(text: &[u8]) -> &[u8] {
    &text[..memchr(0, text).unwrap_or(text.len())]
}

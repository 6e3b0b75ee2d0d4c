//! Repeating, padding and breaking lines.

use php2rs::{Result, Str, StrBuf, fatal, heap, php_function, value_error};

php2rs::export! {
    functions: [str_repeat, str_pad, wordwrap, chunk_split, nl2br],
    constants: [STR_PAD_LEFT, STR_PAD_RIGHT, STR_PAD_BOTH],
}

const STR_PAD_LEFT: i64 = 0;
const STR_PAD_RIGHT: i64 = 1;
const STR_PAD_BOTH: i64 = 2;

/// A buffer for `count` parts of `size` bytes, and `more`.
pub(crate) fn allocate(size: usize, count: usize, more: usize) -> Result<StrBuf> {
    let total = size.checked_mul(count).and_then(|total| total.checked_add(more));
    let total = total
        .ok_or_else(|| fatal!("Possible integer overflow in memory allocation ({size} * {count} + {})", more + 32))?;
    heap::reserve(total)?;
    Ok(StrBuf::with_capacity(total))
}

/// Appends `length` bytes of `pattern` over and over.
fn push_cycle(out: &mut StrBuf, pattern: &[u8], length: usize) {
    if let [byte] = *pattern {
        return out.push_repeated(byte, length);
    }
    let start = out.len();
    out.push(&pattern[..pattern.len().min(length)]);
    while out.len() - start < length {
        let filled = out.len() - start;
        out.push_within(start..start + filled.min(length - filled));
    }
}

#[php_function]
fn str_repeat(string: &Str, times: i64) -> Result<Str> {
    match times {
        ..=-1 => Err(value_error!(2, "must be greater than or equal to 0")),
        _ if times == 0 || string.is_empty() => Ok(Str::default()),
        1 => Ok(string.clone()),
        _ => {
            let mut out = allocate(string.len(), times as usize, 0)?;
            push_cycle(&mut out, string, string.len() * times as usize);
            Ok(out.finish())
        }
    }
}

#[php_function]
fn str_pad(
    string: &Str,
    length: i64,
    #[default(" ")] pad_string: &Str,
    #[default(STR_PAD_RIGHT)] pad_type: i64,
) -> Result<Str> {
    if length <= string.len() as i64 {
        return Ok(string.clone());
    } else if pad_string.is_empty() {
        return Err(value_error!(3, "must not be empty"));
    }
    let missing = length as usize - string.len();
    let left = match pad_type {
        STR_PAD_LEFT => missing,
        STR_PAD_RIGHT => 0,
        STR_PAD_BOTH => missing / 2,
        _ => return Err(value_error!(4, "must be STR_PAD_LEFT, STR_PAD_RIGHT, or STR_PAD_BOTH")),
    };
    let mut out = allocate(1, missing, string.len())?;
    push_cycle(&mut out, pad_string, left);
    out.push(string);
    push_cycle(&mut out, pad_string, missing - left);
    Ok(out.finish())
}

#[php_function]
fn wordwrap(
    string: &Str,
    #[default(75)] width: i64,
    #[default("\n")] r#break: &Str,
    #[default(false)] cut_long_words: bool,
) -> Result<Str> {
    if string.is_empty() {
        return Ok(Str::default());
    } else if r#break.is_empty() {
        return Err(value_error!(3, "must not be empty"));
    } else if width == 0 && cut_long_words {
        return Err(value_error!(4, "cannot be true when argument #2 ($width) is 0"));
    }
    // A break of one byte that cuts no word counts at the very end too, and keeps a leading space from breaking.
    let is_simple = r#break.len() == 1 && !cut_long_words;
    let mut out = StrBuf::with_capacity(string.len() + string.len() / 16);
    let (mut start, mut space, mut at) = (0, 0, 0);
    while at < string.len() {
        let is_full = (at as i64 - start as i64) >= width;
        let line_end = if string[at] == r#break[0]
            && string[at..].starts_with(r#break)
            && (is_simple || at + r#break.len() < string.len())
        {
            let end = at;
            at += r#break.len() - 1;
            space = at + 1;
            Some((end, at + 1))
        } else if string[at] == b' ' {
            space = at;
            is_full.then_some((at, at + 1))
        } else if is_full && start < space {
            space += usize::from(!is_simple);
            Some((space - usize::from(!is_simple), space + usize::from(is_simple)))
        } else if is_full && cut_long_words {
            space = at;
            Some((at, at))
        } else {
            None
        };
        if let Some((end, next)) = line_end {
            out.push(&string[start..end]);
            out.push(r#break);
            heap::reserve(out.len() / 2)?;
            start = next;
        }
        at += 1;
    }
    out.push(&string[start..]);
    Ok(out.finish())
}

#[php_function]
fn chunk_split(string: &Str, #[default(76)] length: i64, #[default("\r\n")] separator: &Str) -> Result<StrBuf> {
    if length < 1 {
        return Err(value_error!(2, "must be greater than 0"));
    }
    let mut out = allocate(string.len().div_ceil(length as usize), separator.len(), string.len())?;
    for chunk in string.chunks(length as usize).chain(string.is_empty().then_some(&[][..])) {
        out.push(chunk);
        out.push(separator);
    }
    Ok(out)
}

#[php_function]
fn nl2br(string: &Str, #[default(true)] use_xhtml: bool) -> Str {
    super::escape::rewrite(
        string,
        |rest| memchr::memchr2(b'\r', b'\n', rest),
        |rest, out| {
            let length = if let [b'\r', b'\n', ..] | [b'\n', b'\r', ..] = rest { 2 } else { 1 };
            out.push(if use_xhtml { b"<br />" } else { b"<br>" });
            out.push(&rest[..length]);
            length
        },
    )
}

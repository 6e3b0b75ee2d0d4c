//! PHP's delimited patterns, and their cache.

use std::cell::RefCell;
use std::rc::Rc;

use pcre2_sys as sys;
use php2rs::ini::{self, Setting};
use php2rs::{NameTable, Result, Str, StrBuf, complain, php_function, request_local, text};

use crate::engine::{self, Code};
use crate::error;

php2rs::export! {
    functions: [preg_quote],
    computed: [
        PCRE_VERSION = || Ok(engine::version().into()),
        PCRE_VERSION_MAJOR = || Ok(version_number(0).into()),
        PCRE_VERSION_MINOR = || Ok(version_number(1).into()),
        PCRE_JIT_SUPPORT = || Ok(engine::has_jit().into()),
    ],
    settings: [
        Setting::new("pcre.backtrack_limit", "1000000").on_change(change_limit),
        Setting::new("pcre.recursion_limit", "100000").on_change(change_limit),
        Setting::new("pcre.jit", "1"),
    ],
}

fn version_number(index: usize) -> i64 {
    engine::version().split(|&byte| byte == b'.').nth(index).map_or(0, php2rs::convert::str_to_int)
}

fn change_limit(_: &Str) -> Result<bool> {
    engine::forget_limits();
    Ok(true)
}

pub(crate) struct Pattern {
    pub(crate) code: Code,
    /// By group number. It is empty if no group has a name.
    names: Vec<Option<Str>>,
    pub(crate) may_mark: bool,
}

const CACHE_SIZE: usize = 4096;

thread_local! {
    static CACHE: RefCell<NameTable<Rc<Pattern>>> = RefCell::default();
}

const LATEST_SIZE: usize = 256;

request_local! {
    /// By the address of the source, which is held. That saves hashing a long pattern and comparing it with its equal.
    static LATEST: Vec<Option<(Str, Rc<Pattern>)>>;
}

impl Pattern {
    /// The compiled pattern, or `None` after a warning.
    #[inline]
    pub(crate) fn get(source: &Str) -> Result<Option<Rc<Self>>> {
        error::clear();
        let slot = (source.as_ptr().addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - LATEST_SIZE.ilog2());
        let found = LATEST.with(|latest| match latest.get(slot as usize)? {
            Some((known, pattern)) if known.as_ptr() == source.as_ptr() => Some(pattern.clone()),
            _ => None,
        });
        found.map_or_else(|| Self::find_by_text(source, slot as usize), |found| Ok(Some(found)))
    }

    #[inline(never)]
    fn find_by_text(source: &Str, slot: usize) -> Result<Option<Rc<Self>>> {
        let Some(pattern) = CACHE.with_borrow(|cache| cache.get(source).cloned()) else { return Self::add(source) };
        LATEST.with(|latest| {
            latest.resize(LATEST_SIZE, None);
            latest[slot] = Some((source.clone(), pattern.clone()));
        });
        Ok(Some(pattern))
    }

    #[cold]
    fn add(source: &Str) -> Result<Option<Rc<Self>>> {
        let pattern = match Self::compile(source) {
            Ok(pattern) => Rc::new(pattern),
            Err(reason) => {
                return complain!(WARNING, "{reason}").map(|()| error::noted(Err(sys::PCRE2_ERROR_INTERNAL)));
            }
        };
        CACHE.with_borrow_mut(|cache| {
            if cache.len() == CACHE_SIZE {
                cache.drain(..CACHE_SIZE / 8);
            }
            cache.insert(source.clone(), pattern.clone());
        });
        Ok(Some(pattern))
    }

    fn compile(source: &[u8]) -> std::result::Result<Self, Str> {
        let (body, modifiers) = delimit(source)?;
        let (mut options, mut extra_options) = (0, 0);
        for &modifier in modifiers {
            options |= match modifier {
                b'i' => sys::PCRE2_CASELESS,
                b'm' => sys::PCRE2_MULTILINE,
                b'n' => sys::PCRE2_NO_AUTO_CAPTURE,
                b's' => sys::PCRE2_DOTALL,
                b'x' => sys::PCRE2_EXTENDED,
                b'A' => sys::PCRE2_ANCHORED,
                b'D' => sys::PCRE2_DOLLAR_ENDONLY,
                b'U' => sys::PCRE2_UNGREEDY,
                b'u' => sys::PCRE2_UTF | sys::PCRE2_UCP,
                b'J' => sys::PCRE2_DUPNAMES,
                b'r' => {
                    extra_options = sys::PCRE2_EXTRA_CASELESS_RESTRICT;
                    0
                }
                b'S' | b'X' | b' ' | b'\n' | b'\r' => 0,
                0 => return Err("NUL byte is not a valid modifier".into()),
                other => return Err(text!("Unknown modifier '{}'", Str::byte(other))),
            };
        }
        let code = Code::compile(body, options, extra_options, ini::flag("pcre.jit")).map_err(|rejection| {
            let message = match rejection.code as u32 {
                sys::PCRE2_ERROR_BACKSLASH_C_CALLER_DISABLED => {
                    "using \\C is incompatible with the 'u' modifier".into()
                }
                _ => rejection.message,
            };
            text!("Compilation failed: {message} at offset {}", rejection.offset)
        })?;
        let mut names = Vec::new();
        for (number, name) in code.names() {
            names.resize(code.groups(), None);
            names[number] = Some(name.into());
        }
        Ok(Self { code, names, may_mark: body.windows(2).any(|pair| pair == b"(*") })
    }

    #[inline]
    pub(crate) fn name(&self, number: usize) -> Option<&Str> {
        self.names.get(number)?.as_ref()
    }

    pub(crate) fn has_names(&self) -> bool {
        !self.names.is_empty()
    }
}

/// What lies between the delimiters, and what follows them.
fn delimit(source: &[u8]) -> std::result::Result<(&[u8], &[u8]), Str> {
    let blank = source.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count();
    let (&open, rest) = source[blank..].split_first().ok_or("Empty regular expression")?;
    let close = match open {
        b'(' => b')',
        b'[' | b'{' | b'<' => open + 2,
        0 | b'\\' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => {
            return Err("Delimiter must not be alphanumeric, backslash, or NUL byte".into());
        }
        _ => open,
    };
    let (mut depth, mut at) = (0, 0);
    while let Some(&byte) = rest.get(at) {
        if byte == close && depth == 0 {
            return Ok((&rest[..at], &rest[at + 1..]));
        }
        depth += i32::from(byte == open) - i32::from(byte == close);
        at += if byte == b'\\' { 2 } else { 1 };
    }
    Err(text!("No ending {}delimiter '{}' found", if open == close { "" } else { "matching " }, Str::byte(close)))
}

#[php_function]
fn preg_quote(str: &Str, #[default(null)] delimiter: Option<&Str>) -> Str {
    let delimiter = delimiter.and_then(|delimiter| delimiter.first());
    let is_special = |byte: &u8| {
        matches!(byte, 0 | b'!' | b'#' | b'$' | b'('..=b'+' | b'-' | b'.' | b':' | b'<'..=b'?' | b'['..=b'^' | b'{'..=b'}')
            || Some(byte) == delimiter
    };
    if !str.iter().any(is_special) {
        return str.clone();
    }
    let mut out = StrBuf::with_capacity(str.len() * 2);
    for byte in str.iter() {
        match *byte {
            0 => out.push(b"\\000"),
            special if is_special(byte) => out.push(&[b'\\', special]),
            plain => out.push_byte(plain),
        }
    }
    out.finish()
}

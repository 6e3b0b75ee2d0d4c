//! Building, comparing and formatting strings.

use std::borrow::Borrow;
use std::fmt::{self, Display, Write};
use std::hash::{Hash, Hasher};

use crate::{Literal, Str, StrBuf};

/// `Display` spells a byte that is not UTF-8 as this plus the byte, and [`Str::format`] turns it back.
const ESCAPE: u32 = 0x10_ff00;

/// Displays any bytes so that [`Str::format`] restores them exactly.
#[derive(Clone, Copy)]
pub struct Text<'a>(pub &'a [u8]);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escape = |out: &mut fmt::Formatter<'_>, bytes: &[u8]| {
            bytes
                .iter()
                .filter_map(|&byte| char::from_u32(ESCAPE + u32::from(byte)))
                .try_for_each(|c| out.write_char(c))
        };
        for chunk in self.0.utf8_chunks() {
            if chunk.valid().as_bytes().contains(&0xf4) {
                for c in chunk.valid().chars() {
                    if c.is_ascii() { out.write_char(c) } else { escape(out, c.encode_utf8(&mut [0; 4]).as_bytes()) }?;
                }
            } else {
                out.write_str(chunk.valid())?;
            }
            escape(out, chunk.invalid())?;
        }
        Ok(())
    }
}

impl Write for StrBuf {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        match text.chars().next() {
            Some(first) if u32::from(first) >= ESCAPE && text.len() == 4 => self.push_byte(u32::from(first) as u8),
            _ => self.push(text.as_bytes()),
        }
        Ok(())
    }
}

impl StrBuf {
    /// Two lower-case digits for each byte.
    pub fn hexadecimal(bytes: &[u8]) -> Self {
        let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
        let mut out = Self::with_capacity(bytes.len() * 2);
        out.push_repeated(0, bytes.len() * 2);
        out.as_chunks_mut()
            .0
            .iter_mut()
            .zip(bytes)
            .for_each(|(pair, byte)| *pair = [digit(byte >> 4), digit(byte & 15)]);
        out
    }

    /// Lets `write!` append with no result to handle.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        // Writing to memory cannot fail.
        let _ = fmt::write(self, arguments);
    }

    #[inline]
    pub fn push_int(&mut self, int: i64) {
        self.push(itoa::Buffer::new().format(int).as_bytes());
    }
}

impl Str {
    pub fn format(arguments: fmt::Arguments<'_>) -> Self {
        let mut buffer = StrBuf::new();
        buffer.write_fmt(arguments);
        buffer.finish()
    }

    pub fn from_int(int: i64) -> Self {
        Self::new(itoa::Buffer::new().format(int).as_bytes())
    }
}

/// `format!` for PHP's strings.
#[macro_export]
macro_rules! text {
    ($($format:tt)*) => {
        $crate::Str::format(::std::format_args!($($format)*))
    };
}

/// The string in ASCII lower case, which is how PHP compares the names of functions and classes.
pub fn lowercase(string: &Str) -> Str {
    if !string.iter().any(u8::is_ascii_uppercase) {
        return string.clone();
    }
    Str::mapped(string, |byte| byte.to_ascii_lowercase())
}

/// The two parts of `Class::member`.
#[inline]
pub fn split_member(name: &Str) -> Option<(Str, Str)> {
    // Most names have no colon, and this test has no branch.
    if !name.iter().fold(false, |found, &byte| found | (byte == b':')) {
        return None;
    }
    let second = name.array_windows().rposition(|pair| pair == b"::")? + 1;
    Some((name.slice(..second - 1), name.slice(second + 1..)))
}

/// One part of a concatenation. An integer is written straight into the result.
pub enum Piece<'a> {
    Borrowed(&'a [u8]),
    Owned(Str),
    Int(i64),
}

impl Piece<'_> {
    #[inline(always)]
    pub(crate) fn size_hint(&self) -> usize {
        match self {
            Self::Borrowed(bytes) => bytes.len(),
            Self::Owned(string) => string.len(),
            Self::Int(0..100_000_000) => 8,
            Self::Int(_) => 20,
        }
    }

    #[inline(always)]
    pub(crate) fn write(&self, buffer: &mut StrBuf) {
        match self {
            Self::Borrowed(bytes) => buffer.push(bytes),
            Self::Owned(string) => buffer.push(string),
            Self::Int(int) => buffer.push_int(*int),
        }
    }
}

/// Joins `pieces` in one allocation.
pub fn concat(pieces: &[Piece<'_>]) -> Str {
    let mut buffer = StrBuf::with_capacity(pieces.iter().map(Piece::size_hint).sum());
    pieces.iter().for_each(|piece| piece.write(&mut buffer));
    buffer.finish()
}

impl From<&[u8]> for Str {
    #[inline]
    fn from(bytes: &[u8]) -> Self {
        Self::new(bytes)
    }
}

impl From<&str> for Str {
    #[inline]
    fn from(text: &str) -> Self {
        Self::new(text.as_bytes())
    }
}

impl PartialEq for Str {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.is_same(other) || self.as_bytes() == other.as_bytes()
    }
}

impl Eq for Str {}

impl PartialEq<str> for Str {
    fn eq(&self, other: &str) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl Hash for Str {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.table_hash());
    }
}

impl Display for Str {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Text(self).fmt(out)
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\"{}\"", self.escape_ascii())
    }
}

impl Borrow<Str> for Literal {
    #[inline]
    fn borrow(&self) -> &Str {
        self
    }
}

impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Literal {}

impl Hash for Literal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl Display for Literal {
    /// Stops at a NUL, as PHP's messages do, which hides where an anonymous class was declared.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Text(&self[..memchr::memchr(0, self).unwrap_or(self.len())]).fmt(out)
    }
}

//! Array keys.

use std::fmt;

use crate::{Arg, Literal, Str, Value};

/// An array key. `Key::from(&string)` applies PHP's rule for integer strings; `Key::Str` takes the string as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key<'a> {
    Int(i64),
    Str(&'a Str),
}

impl<'a> Key<'a> {
    pub fn as_int(self) -> Option<i64> {
        match self {
            Self::Int(index) => Some(index),
            Self::Str(_) => None,
        }
    }

    pub fn to_str(self) -> Str {
        match self {
            Self::Int(index) => Str::from_int(index),
            Self::Str(string) => string.clone(),
        }
    }

    /// The key that [`Value::to_key`] or an array gave, taken as it is.
    #[inline(always)]
    pub fn exact(key: &'a Value) -> Self {
        key.as_str().map_or(Self::Int(key.int()), Self::Str)
    }

    /// The key that an integer or a string makes. Other types convert with a diagnostic, which needs more context.
    #[inline(always)]
    pub fn plain(value: &'a Value) -> Option<Self> {
        match value.as_int() {
            Some(index) => Some(Self::Int(index)),
            None => value.as_str().map(Self::from),
        }
    }
}

// Only canonical decimals become integer keys: "8" does, "08", "+8" and "-0" do not.
fn canonical_int(bytes: &[u8]) -> Option<i64> {
    match bytes {
        b"0" => Some(0),
        [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] if bytes.len() <= 20 => str::from_utf8(bytes).ok()?.parse().ok(),
        _ => None,
    }
}

impl<'a> From<&'a Str> for Key<'a> {
    #[inline(always)]
    fn from(string: &'a Str) -> Self {
        match string.first() {
            Some(b'-'..=b'9') => canonical_int(string).map_or(Self::Str(string), Self::Int),
            _ => Self::Str(string),
        }
    }
}

impl<'a> From<&'a Literal> for Key<'a> {
    #[inline(always)]
    fn from(literal: &'a Literal) -> Self {
        Self::from(&**literal)
    }
}

impl From<i64> for Key<'_> {
    #[inline(always)]
    fn from(index: i64) -> Self {
        Self::Int(index)
    }
}

impl From<Key<'_>> for Value {
    #[inline(always)]
    fn from(key: Key<'_>) -> Self {
        Arg::from(key).into()
    }
}

impl<'a> From<Key<'a>> for Arg<'a> {
    #[inline(always)]
    fn from(key: Key<'a>) -> Self {
        match key {
            Key::Int(index) => index.into(),
            Key::Str(string) => string.into(),
        }
    }
}

/// As PHP's messages show a key: `1` or `"a"`.
impl fmt::Display for Key<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(index) => index.fmt(out),
            Self::Str(string) => write!(out, "\"{string}\""),
        }
    }
}

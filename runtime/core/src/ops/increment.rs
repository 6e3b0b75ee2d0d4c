//! `++` and `--` on any type.

use crate::convert::{Numeric, parse_numeric};
use crate::{Result, Str, StrBuf, Value, View, diagnose, throw};

/// The value after `++` (a `delta` of 1) or `--` (-1).
pub(crate) fn stepped(value: &Value, delta: i64) -> Result<Value> {
    let (verb, noun) = if delta > 0 { ("increment", "Increment") } else { ("decrement", "Decrement") };
    Ok(match value.view() {
        View::Int(_) | View::Float(_) => (value.num() + delta).into(),
        View::Null if delta > 0 => 1_i64.into(),
        View::Null | View::Bool(_) => {
            let name = value.type_name();
            diagnose!(
                WARNING,
                "{noun} on type {name} has no effect, this will change in the next major version of PHP"
            )?;
            value.get()
        }
        View::Str(string) => match parse_numeric(string) {
            Numeric::Whole(number) => (number + delta).into(),
            _ if delta > 0 => {
                diagnose!(DEPRECATED, "Increment on non-numeric string is deprecated, use str_increment() instead")?;
                string.successor().into()
            }
            _ if string.is_empty() => {
                diagnose!(DEPRECATED, "Decrement on empty string is deprecated as non-numeric")?;
                (-1_i64).into()
            }
            _ => {
                diagnose!(DEPRECATED, "Decrement on non-numeric string has no effect and is deprecated")?;
                value.clone()
            }
        },
        _ => super::arithmetic::overloaded(super::BinaryOp::Add, value, &delta.into())
            .unwrap_or_else(|| Err(throw!(TypeError, "Cannot {verb} {}", value.type_name())))?,
    })
}

impl Str {
    /// The next string in Perl's order: `"az"` gives `"ba"`, and `"Zz"` gives `"AAa"`.
    pub fn successor(&self) -> Self {
        let mut next = self.clone();
        let mut carry = b'1';
        for byte in next.edit(0).iter_mut().rev() {
            (*byte, carry) = match *byte {
                b'z' => (b'a', b'a'),
                b'Z' => (b'A', b'A'),
                b'9' => (b'0', b'1'),
                other => (other + u8::from(other.is_ascii_alphanumeric()), 0),
            };
            if carry == 0 {
                break;
            }
        }
        if carry == 0 {
            return next;
        }
        let mut longer = StrBuf::with_capacity(next.len() + 1);
        longer.push_byte(carry);
        longer.push(&next);
        longer.finish()
    }
}

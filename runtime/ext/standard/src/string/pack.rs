//! `pack` and `unpack`.

use php2rs::{Array, OrFalse, Rest, Result, Str, StrBuf, Value, complain, heap, php_function, throw, value_error};

use super::escape::leading_digits;

php2rs::export! {
    functions: [pack, unpack],
}

/// How a number is laid out.
#[derive(Clone, Copy)]
struct Layout {
    size: usize,
    is_big_endian: bool,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Signed,
    Unsigned,
    Float,
}

impl Layout {
    fn of(code: u8) -> Option<Self> {
        let size = match code {
            b'c' | b'C' => 1,
            b's' | b'S' | b'n' | b'v' => 2,
            b'i' | b'I' | b'l' | b'L' | b'N' | b'V' | b'f' | b'g' | b'G' => 4,
            b'q' | b'Q' | b'J' | b'P' | b'd' | b'e' | b'E' => 8,
            _ => return None,
        };
        let kind = match code {
            b'c' | b's' | b'i' | b'l' | b'q' => Kind::Signed,
            b'f' | b'g' | b'G' | b'd' | b'e' | b'E' => Kind::Float,
            _ => Kind::Unsigned,
        };
        let is_big_endian = match code {
            b'n' | b'N' | b'J' | b'G' | b'E' => true,
            b'v' | b'V' | b'P' | b'g' | b'e' => false,
            _ => cfg!(target_endian = "big"),
        };
        Some(Self { size, is_big_endian, kind })
    }

    fn write(self, out: &mut StrBuf, value: &Value) -> Result<()> {
        let bits = match (self.kind, self.size) {
            (Kind::Float, 4) => (value.to_float()? as f32).to_bits().into(),
            (Kind::Float, _) => value.to_float()?.to_bits(),
            _ => value.to_int()? as u64,
        };
        let bits = if self.is_big_endian { bits.swap_bytes() >> (64 - 8 * self.size) } else { bits };
        out.push(&bits.to_le_bytes()[..self.size]);
        Ok(())
    }

    fn read(self, bytes: &[u8]) -> Value {
        let (bits, unused) = (bytes.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte)), 64 - 8 * self.size);
        let bits = if self.is_big_endian { bits } else { bits.swap_bytes() >> unused };
        match (self.kind, self.size) {
            (Kind::Float, 4) => f64::from(f32::from_bits(bits as u32)).into(),
            (Kind::Float, _) => f64::from_bits(bits).into(),
            (Kind::Signed, _) => ((bits as i64) << unused >> unused).into(),
            (Kind::Unsigned, _) => (bits as i64).into(),
        }
    }
}

/// Reads a code and its count. `*` gives no count.
fn next_code(format: &mut &[u8]) -> Option<(u8, Option<usize>)> {
    let code = *format.split_off_first()?;
    let (count, length) = match leading_digits(format, 10, usize::MAX) {
        (_, 0) if format.first() == Some(&b'*') => (None, 1),
        (_, 0) => (Some(1), 0),
        (count, digits) => (Some(count as usize), digits),
    };
    *format = &format[length..];
    Some((code, count))
}

#[php_function]
fn pack(format: &Str, values: Rest<'_>) -> Result<StrBuf> {
    // PHP reports every fault of the format before it converts a value.
    let (mut format, mut values, mut steps) = (format.as_bytes(), values, smallvec::SmallVec::<[_; 8]>::new());
    while let Some((code, count)) = next_code(&mut format) {
        let name = Str::byte(code);
        let (taken, lack) = match code {
            b'x' | b'X' | b'@' if count.is_none() => (complain!(WARNING, "Type {name}: '*' ignored").map(|()| 0)?, ""),
            b'x' | b'X' | b'@' => (0, ""),
            b'a' | b'A' | b'Z' | b'h' | b'H' => (1, "not enough"),
            _ if Layout::of(code).is_some() => (count.unwrap_or(values.len()), "too few"),
            _ => return Err(throw!(ValueError, "Type {name}: unknown format code")),
        };
        steps.push((
            code,
            count,
            values.split_off(..taken).ok_or_else(|| throw!(ValueError, "Type {name}: {lack} arguments"))?,
        ));
    }
    if !values.is_empty() {
        complain!(WARNING, "{} arguments unused", values.len())?;
    }
    let mut out = StrBuf::new();
    for (code, count, values) in steps {
        let (start, times) = (out.len(), count.unwrap_or(1));
        heap::reserve(times)?;
        let end = match (code, Layout::of(code)) {
            (_, Some(layout)) => {
                values.iter().try_for_each(|value| layout.write(&mut out, value)).map(|()| out.len())?
            }
            (b'x', _) => start + times,
            (b'X', _) if times > start => complain!(WARNING, "Type X: outside of string").map(|()| 0)?,
            (b'X', _) => start - times,
            (b'@', _) => times,
            (b'h' | b'H', _) => pack_hex(&mut out, code, count, &values[0].to_str()?).map(|()| out.len())?,
            _ => {
                let (string, terminator) = (values[0].to_str()?, usize::from(code == b'Z'));
                let size = count.unwrap_or(string.len() + terminator);
                out.push(&string[..string.len().min(size.saturating_sub(terminator))]);
                start + size
            }
        };
        out.push_repeated(if code == b'A' { b' ' } else { 0 }, end.saturating_sub(out.len()));
        out.truncate(end);
    }
    Ok(out)
}

fn pack_hex(out: &mut StrBuf, code: u8, count: Option<usize>, digits: &[u8]) -> Result<()> {
    if count.is_some_and(|count| count > digits.len()) {
        complain!(WARNING, "Type {}: not enough characters in string", char::from(code))?;
    }
    for pair in digits[..count.unwrap_or(usize::MAX).min(digits.len())].chunks(2) {
        let mut byte = 0;
        for (&digit, shift) in pair.iter().zip(if code == b'H' { [4, 0] } else { [0, 4] }) {
            match char::from(digit).to_digit(16) {
                Some(nibble) => byte |= (nibble as u8) << shift,
                None => complain!(WARNING, "Type {}: illegal hex digit {}", char::from(code), Str::byte(digit))?,
            }
        }
        out.push_byte(byte);
    }
    Ok(())
}

#[php_function]
fn unpack(format: &Str, string: &Str, #[default(0)] offset: i64) -> Result<OrFalse<Array>> {
    let data =
        string.get(offset as usize..).ok_or_else(|| value_error!(3, "must be contained in argument #2 ($data)"))?;
    let (mut format, mut at, mut fields) = (format.as_bytes(), 0, Array::new());
    while let Some((code, count)) = next_code(&mut format) {
        let (name, rest) = format.split_at(memchr::memchr(b'/', format).unwrap_or(format.len()));
        let (name, letter, left) = (&name[..name.len().min(200)], Str::byte(code), data.len() - at);
        format = rest.get(1..).unwrap_or_default();
        if count > Some(i32::MAX as usize) {
            return complain!(WARNING, "Type {letter}: integer overflow").map(|()| OrFalse(None));
        }
        let layout = Layout::of(code);
        let (size, times) = match code {
            b'X' | b'@' => {
                at = seek(code, count, at, data.len())?;
                continue;
            }
            b'a' | b'A' | b'Z' => (count.unwrap_or(left), Some(1)),
            b'h' | b'H' => (count.map_or(left, |count| count.div_ceil(2)), Some(1)),
            b'x' => (1, count),
            _ => (layout.ok_or_else(|| throw!(ValueError, "Invalid format type {letter}"))?.size, count),
        };
        for number in 1..=times.unwrap_or_else(|| left / size) {
            let Some(bytes) = data.get(at..at + size) else {
                let left = data.len() - at;
                let verb = if left == 1 { "was" } else { "were" };
                complain!(
                    WARNING,
                    "Type {letter}: not enough input values, need {size} values but only {left} {verb} provided"
                )?;
                return Ok(OrFalse(None));
            };
            // `H*` reads to the end and stays where it was.
            at += if count.is_none() && matches!(code, b'h' | b'H') { 0 } else { size };
            let value = match layout {
                Some(layout) => layout.read(bytes),
                None if code == b'x' => continue,
                None => unpack_text(code, count, bytes).into(),
            };
            match name {
                [] => fields.insert(number as i64, value),
                _ if times == Some(1) => fields.insert(&Str::new(name), value),
                _ => fields.insert(
                    &php2rs::concat(&[php2rs::Piece::Borrowed(name), php2rs::Piece::Int(number as i64)]),
                    value,
                ),
            }
        }
    }
    Ok(OrFalse(Some(fields)))
}

fn seek(code: u8, count: Option<usize>, at: usize, size: usize) -> Result<usize> {
    match (code, count) {
        (b'X', None) => complain!(WARNING, "Type X: '*' ignored").and_then(|()| seek(code, Some(1), at, size)),
        (b'X', Some(count)) => Ok(at.saturating_sub(count)),
        (_, Some(0)) => Ok(at),
        (_, Some(target)) if target <= size => Ok(target),
        _ => complain!(WARNING, "Type @: outside of string").map(|()| count.map_or(0, |_| at)),
    }
}

fn unpack_text(code: u8, count: Option<usize>, bytes: &[u8]) -> Str {
    match code {
        b'A' => bytes[..bytes.iter().rposition(|byte| !b"\0 \t\r\n".contains(byte)).map_or(0, |last| last + 1)].into(),
        b'Z' => super::search::until_nul(bytes).into(),
        b'h' | b'H' => {
            let mut digits = StrBuf::hexadecimal(bytes);
            if code == b'h' {
                digits.chunks_mut(2).for_each(<[u8]>::reverse);
            }
            digits.truncate(count.unwrap_or(digits.len()));
            digits.finish()
        }
        _ => bytes.into(),
    }
}

//! `sprintf` and its relatives.

use php2rs::convert::push_float;
use php2rs::{Array, Rest, Result, Str, StrBuf, Throw, Value, complain, heap, output, php_function, throw};
use smallvec::SmallVec;

php2rs::export! {
    functions: [sprintf, printf, vsprintf, vprintf],
}

#[php_function]
fn sprintf(format: &Str, values: Rest<'_>) -> Result<StrBuf> {
    format_arguments(format, values, 1)
}

#[php_function]
fn printf(format: &Str, values: Rest<'_>) -> Result<usize> {
    print(&format_arguments(format, values, 1)?)
}

#[php_function]
fn vsprintf(format: &Str, values: &Array) -> Result<StrBuf> {
    format_array(format, values)
}

#[php_function]
fn vprintf(format: &Str, values: &Array) -> Result<usize> {
    print(&format_array(format, values)?)
}

fn print(text: &[u8]) -> Result<usize> {
    output::write(text).map(|()| text.len())
}

/// Formats the arguments of a builtin that has `leading` others before them.
pub(crate) fn format_arguments(format: &[u8], values: &[Value], leading: usize) -> Result<StrBuf> {
    Formatter::run(format, values, |needed| {
        throw!(ArgumentCountError, "{} arguments are required, {} given", needed + leading, values.len() + leading)
    })
}

pub(crate) fn format_array(format: &[u8], values: &Array) -> Result<StrBuf> {
    Formatter::run(format, &values.values().collect::<SmallVec<[_; 8]>>(), |needed| {
        throw!(ValueError, "The arguments array must contain {needed} items, {} given", values.len())
    })
}

const LIMIT: i64 = i32::MAX as i64;

struct Formatter<'a> {
    out: StrBuf,
    rest: &'a [u8],
    values: &'a [Value],
    next: usize,
    /// How many values the format takes, if that is more than there are.
    needed: usize,
}

#[derive(Default)]
struct Directive {
    padding: u8,
    aligns_left: bool,
    always_signs: bool,
    width: usize,
    precision: Option<i32>,
    /// A bare `.` gives a precision of 0 that cuts no string.
    truncates: bool,
}

impl<'a> Formatter<'a> {
    fn run(format: &'a [u8], values: &'a [Value], too_few: impl FnOnce(usize) -> Throw) -> Result<StrBuf> {
        let out = StrBuf::with_capacity(values.iter().fold(format.len(), |size, value| {
            // A format may use little of a long string, so the guess is bounded.
            size + value.as_str().map_or(16, |text| text.len().min(1 << 16))
        }));
        let mut formatter = Self { out, rest: format, values, next: 0, needed: 0 };
        while let Some(found) = formatter.rest.iter().position(|&byte| byte == b'%') {
            formatter.out.push(&formatter.rest[..found]);
            formatter.rest = &formatter.rest[found + 1..];
            if formatter.eat(b'%') { formatter.out.push_byte(b'%') } else { formatter.directive()? }
        }
        formatter.out.push(formatter.rest);
        if formatter.needed > 0 { Err(too_few(formatter.needed)) } else { Ok(formatter.out) }
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    fn number(&mut self) -> Option<i64> {
        let mut number = None;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            (number, self.rest) = (Some(LIMIT.min(number.unwrap_or(0) * 10 + i64::from(digit - b'0'))), rest);
        }
        number
    }

    /// Reads `2$`.
    fn explicit_index(&mut self) -> Result<Option<usize>> {
        let start = self.rest;
        match Some(self.number().unwrap_or(0)).filter(|_| self.eat(b'$')) {
            Some(number @ 1..LIMIT) => Ok(Some(number as usize - 1)),
            Some(_) => {
                Err(throw!(ValueError, "Argument number specifier must be greater than zero and less than {LIMIT}"))
            }
            None => {
                self.rest = start;
                Ok(None)
            }
        }
    }

    fn take(&mut self, index: Option<usize>) -> Option<&'a Value> {
        let index = index.unwrap_or_else(|| {
            self.next += 1;
            self.next - 1
        });
        if index >= self.values.len() {
            self.needed = self.needed.max(index + 1);
        }
        self.values.get(index)
    }

    /// Reads the value for a `*`.
    fn star(&mut self, what: &str, least: i64) -> Result<Option<i64>> {
        let index = self.explicit_index()?;
        match self.take(index).map(Value::as_int) {
            Some(None) => Err(throw!(ValueError, "{what} must be an integer")),
            Some(Some(int)) if !(least..=LIMIT).contains(&int) => Err(out_of_range(what, least)),
            int => Ok(int.flatten()),
        }
    }

    fn directive(&mut self) -> Result<()> {
        let mut directive = Directive { padding: b' ', ..Directive::default() };
        let index = self.explicit_index()?;
        loop {
            match *self.rest {
                [padding @ (b' ' | b'0'), ..] => directive.padding = padding,
                [b'-', ..] => directive.aligns_left = true,
                [b'+', ..] => directive.always_signs = true,
                [b'\'', padding, ..] => (directive.padding, self.rest) = (padding, &self.rest[1..]),
                [b'\''] => return Err(throw!(ValueError, "Missing padding character")),
                _ => break,
            }
            self.rest = &self.rest[1..];
        }
        if self.eat(b'*') {
            let Some(width) = self.star("Width", 0)? else { return Ok(()) };
            directive.width = width as usize;
        } else if let Some(width) = self.number() {
            directive.width = if width < LIMIT { width as usize } else { return Err(out_of_range("Width", 0)) };
        }
        if self.eat(b'.') {
            let precision = match self.number() {
                Some(LIMIT) => return Err(out_of_range("Precision", 0)),
                None if self.eat(b'*') => match self.star("Precision", -1)? {
                    None => return Ok(()),
                    precision => precision,
                },
                precision => precision,
            };
            (directive.precision, directive.truncates) = (Some(precision.unwrap_or(0) as i32), precision.is_some());
        }
        self.eat(b'l');
        let Some(value) = self.take(index) else { return Ok(()) };
        let letter = self.rest.split_off_first().copied();
        if directive.precision == Some(-1) && !matches!(letter, Some(b'g' | b'G' | b'h' | b'H')) {
            return Err(throw!(ValueError, "Precision -1 is only supported for %g, %G, %h and %H"));
        }
        let letter = letter.ok_or_else(|| throw!(ValueError, "Missing format specifier at end of string"))?;
        directive.write(&mut self.out, letter, value)
    }
}

fn out_of_range(what: &str, least: i64) -> Throw {
    throw!(ValueError, "{what} must be between {least} and {LIMIT}")
}

impl Directive {
    fn write(mut self, out: &mut StrBuf, letter: u8, value: &Value) -> Result<()> {
        let start = out.len();
        match letter {
            b's' => {
                let string = value.to_str()?;
                let most = self.precision.filter(|_| self.truncates).map_or(usize::MAX, |most| most as usize);
                out.push(&string[..string.len().min(most)]);
            }
            b'd' | b'u' => {
                let int = value.to_int()?;
                if self.aligns_left && self.padding == b'0' {
                    self.padding = b' ';
                }
                if letter == b'd' && int >= 0 && self.always_signs {
                    out.push_byte(b'+');
                }
                if letter == b'u' && int < 0 { write!(out, "{}", int as u64) } else { out.push_int(int) }
            }
            b'b' | b'o' | b'x' | b'X' => {
                let int = value.to_int()? as u64;
                if !self.truncates {
                    push_power_of_two(out, int, letter);
                }
            }
            b'e' | b'E' | b'f' | b'F' | b'g' | b'G' | b'h' | b'H' => {
                self.write_float(out, letter, value.to_float()?)?
            }
            b'c' => return value.to_int().map(|int| out.push_byte(int as u8)),
            b'%' => {
                out.push_byte(b'%');
                return Ok(());
            }
            _ => return Err(throw!(ValueError, "Unknown format specifier \"{}\"", Str::byte(letter))),
        }
        let length = out.len() - start;
        if length < self.width {
            let missing = self.width - length;
            heap::reserve(missing)?;
            out.push_repeated(self.padding, missing);
            if !self.aligns_left {
                let sign = usize::from(self.padding == b'0' && letter != b's' && matches!(out[start], b'-' | b'+'));
                out.copy_within(start + sign..start + length, start + sign + missing);
                out[start + sign..][..missing].fill(self.padding);
            }
        }
        Ok(())
    }

    fn write_float(&mut self, out: &mut StrBuf, letter: u8, float: f64) -> Result<()> {
        let mut precision = self.precision.unwrap_or(6);
        if precision > 53 {
            complain!(NOTICE, "Requested precision of {precision} digits was truncated to PHP maximum of 53 digits")?;
            precision = 53;
        }
        let unsigned_start = out.len();
        let is_general = !matches!(letter | 0x20, b'e' | b'f');
        if float < 0.0 || is_general && float == 0.0 && float.is_sign_negative() {
            out.push_byte(b'-');
        } else if self.always_signs && float.is_finite() {
            out.push_byte(b'+');
        }
        let (start, float) = (out.len(), float.abs());
        if !float.is_finite() {
            out.push(if float.is_nan() { b"NaN" } else { b"INF" });
            // PHP's sign takes the place of the first letter.
            if self.always_signs && self.padding == b'0' && !self.aligns_left && start == unsigned_start {
                out[start] = b'+';
            }
            self.width = 0;
            return Ok(());
        }
        match letter | 0x20 {
            b'f' => push_fixed(out, float, precision as usize),
            b'e' => {
                write!(out, "{float:.*E}", precision as usize);
                let exponent = memchr::memrchr(b'E', out).map_or(0, |letter| letter + 1);
                if out[exponent] != b'-' {
                    out.push_byte(b'+');
                    out[exponent..].rotate_right(1);
                }
            }
            _ => push_float(out, float, precision),
        }
        if letter.is_ascii_lowercase() {
            out[start..].make_ascii_lowercase();
        }
        Ok(())
    }
}

fn push_power_of_two(out: &mut StrBuf, int: u64, letter: u8) {
    let bits = match letter {
        b'b' => 1,
        b'o' => 3,
        _ => 4,
    };
    let digits = if letter == b'X' { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
    for place in (0..=int.max(1).ilog2() / bits).rev() {
        out.push_byte(digits[(int >> (place * bits)) as usize & ((1 << bits) - 1)]);
    }
}

/// Writes a finite `float` that is not negative, correctly rounded to `decimals` places.
pub(crate) fn push_fixed(out: &mut StrBuf, float: f64, decimals: usize) {
    // Everyday numbers scale exactly in 128 bits, which is several times faster than the general algorithm.
    if !(1e-9..1e9).contains(&float) || decimals > 9 {
        return write!(out, "{float:.decimals$}");
    }
    let (unit, shift) = (10u64.pow(decimals as u32), 1075 - (float.to_bits() >> 52));
    let scaled = u128::from(float.to_bits() & ((1 << 52) - 1) | 1 << 52) * u128::from(unit);
    let rounded = ((scaled + (1 << (shift - 1)) - 1 + (scaled >> shift & 1)) >> shift) as u64;
    out.push_int((rounded / unit) as i64);
    if decimals > 0 {
        let point = out.len();
        out.push_int((rounded % unit + unit) as i64);
        out[point] = b'.';
    }
}

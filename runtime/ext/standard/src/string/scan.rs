//! `sscanf`.

use php2rs::convert::str_to_float;
use php2rs::{Array, Rest, Result, Str, Value, php_function, text, throw};

use super::byte_set::{ByteSet, is_space};
use super::search::until_nul;

php2rs::export! {
    functions: [sscanf],
}

#[php_function(returns = "array|int|null")]
fn sscanf(string: &Str, format: &Str, #[by_ref] vars: Rest<'_>) -> Result<Value> {
    scan(string, format, vars)
}

/// Assigns to `variables` and counts, or gives an array if there are none.
pub(crate) fn scan(input: &[u8], format: &[u8], variables: &[Value]) -> Result<Value> {
    let (input, format) = (until_nul(input), until_nul(format));
    let (items, total) = parse(format, variables.len())?;
    let mut values = vec![Value::NULL; total];
    let (mut rest, mut conversions, mut is_exhausted) = (input, 0i64, false);
    for item in items {
        let (conversion, width, target) = match item {
            Item::Space => {
                rest = skip_space(rest);
                continue;
            }
            Item::Literal(byte) => match rest.split_off_first() {
                Some(&found) if found == byte => continue,
                found => {
                    is_exhausted = found.is_none();
                    break;
                }
            },
            Item::Field { conversion, width, target } => (conversion, width, target),
        };
        if !matches!(conversion, Conversion::Offset | Conversion::Characters | Conversion::Set(_)) {
            rest = skip_space(rest);
        }
        let field = &rest[..rest.len().min(width)];
        let read = match conversion {
            Conversion::Offset => Ok(((input.len() - rest.len()).into(), 0)),
            _ if rest.is_empty() => Err(0),
            Conversion::Word | Conversion::Characters => Ok(span(field, |byte| !is_space(byte))),
            Conversion::Set(set) => Some(span(field, |byte| set.has(byte))).filter(|(_, length)| *length > 0).ok_or(0),
            Conversion::Int { radix, is_signed } => read_int(&field[..field.len().min(63)], radix, is_signed),
            Conversion::Float => read_float(&field[..field.len().min(63)]),
        };
        let (value, length) = match read {
            Ok(read) => read,
            Err(length) => {
                is_exhausted = length == rest.len();
                break;
            }
        };
        (rest, conversions) = (&rest[length..], conversions + 1);
        match target.map(|target| (target, variables.get(target).and_then(Value::as_reference))) {
            Some((_, Some(variable))) => _ = variable.set(value)?,
            Some((target, None)) => values[target] = value,
            None => {}
        }
    }
    Ok(match (is_exhausted && conversions == 0, variables.is_empty()) {
        (true, true) => Value::NULL,
        (true, false) => (-1i64).into(),
        (false, true) => values.into_iter().collect::<Array>().into(),
        (false, false) => conversions.into(),
    })
}

fn skip_space(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|&&byte| is_space(byte)).count()..]
}

fn span(text: &[u8], belongs: impl Fn(u8) -> bool) -> (Value, usize) {
    let length = text.iter().take_while(|&&byte| belongs(byte)).count();
    (text[..length].into(), length)
}

/// A value and its length, or the length that was read in vain.
type Read = std::result::Result<(Value, usize), usize>;

fn digits_end(text: &[u8], from: usize, radix: u32) -> usize {
    from + text[from..].iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count()
}

fn read_int(text: &[u8], radix: Option<u32>, is_signed: bool) -> Read {
    let sign = usize::from(matches!(text[0], b'+' | b'-'));
    let (start, radix) = match (&text[sign..], radix) {
        ([b'0', b'x' | b'X', digit, ..], None | Some(16)) if sign == 0 && digit.is_ascii_hexdigit() => (2, 16),
        ([b'0', ..], None) => (sign, 8),
        _ => (sign, radix.unwrap_or(10)),
    };
    let end = Some(digits_end(text, start, radix)).filter(|&end| end > start).ok_or(start)?;
    let magnitude = str::from_utf8(&text[start..end]).ok().and_then(|digits| u64::from_str_radix(digits, radix).ok());
    let signed = magnitude.map_or(1 << 64, i128::from) * if text[0] == b'-' { -1 } else { 1 };
    let value = match magnitude.map_or(u64::MAX, |_| signed as u64) {
        _ if is_signed => (signed.clamp(i64::MIN.into(), i64::MAX.into()) as i64).into(),
        unsigned => i64::try_from(unsigned).map_or_else(|_| text!("{unsigned}").into(), Value::from),
    };
    Ok((value, end))
}

fn read_float(text: &[u8]) -> Read {
    let after_sign = |at: usize| at + usize::from(matches!(text.get(at), Some(b'+' | b'-')));
    let mut end = digits_end(text, after_sign(0), 10);
    if text.get(end) == Some(&b'.') {
        end = digits_end(text, end + 1, 10);
    }
    if !text[..end].iter().any(u8::is_ascii_digit) {
        return Err(end);
    } else if matches!(text.get(end), Some(b'e' | b'E'))
        && text.get(after_sign(end + 1)).is_some_and(u8::is_ascii_digit)
    {
        end = digits_end(text, after_sign(end + 1), 10);
    }
    Ok((str_to_float(&text[..end]).into(), end))
}

enum Item {
    Space,
    Literal(u8),
    Field { conversion: Conversion, width: usize, target: Option<usize> },
}

enum Conversion {
    Offset,
    Word,
    Characters,
    Set(Box<ByteSet>),
    /// With no radix, the number's prefix gives it.
    Int {
        radix: Option<u32>,
        is_signed: bool,
    },
    Float,
}

/// The highest `%n$` when no variables are given.
const MOST_POSITIONS: usize = 255;

/// The format's items, and how many values they give.
fn parse(mut format: &[u8], variables: usize) -> Result<(Vec<Item>, usize)> {
    let number = |format: &mut &[u8]| {
        let (number, digits) = super::escape::leading_digits(format, 10, usize::MAX);
        *format = &format[digits..];
        (digits > 0).then_some(number as usize)
    };
    let (mut items, mut uses, mut is_positional) = (Vec::new(), vec![0; variables], None);
    let mut next = 0;
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' || eat(&mut format, b"%") {
            items.push(if is_space(byte) { Item::Space } else { Item::Literal(byte) });
            continue;
        }
        let (is_skipped, mut width, mut target) = (eat(&mut format, b"*"), number(&mut format), None);
        if !is_skipped {
            let position = width.filter(|_| eat(&mut format, b"$"));
            if *is_positional.get_or_insert(position.is_some()) != position.is_some() {
                return Err(throw!(ValueError, "cannot mix \"%\" and \"%n$\" conversion specifiers"));
            } else if let Some(position) = position {
                if !(1..=if variables == 0 { MOST_POSITIONS } else { variables }).contains(&position) {
                    return Err(throw!(ValueError, "\"%n$\" argument index out of range"));
                }
                (next, width) = (position - 1, number(&mut format));
            } else if variables > 0 && next >= variables {
                return Err(throw!(ValueError, "Different numbers of variable names and field specifiers"));
            }
            uses.resize(uses.len().max(next + 1), 0);
            uses[next] += 1;
            (target, next) = (Some(next), next + 1);
        }
        eat(&mut format, b"lLh");
        let conversion = Conversion::parse(&mut format)?;
        let widest = if matches!(conversion, Conversion::Characters) { 1 } else { usize::MAX };
        items.push(Item::Field { conversion, width: width.filter(|&width| width > 0).unwrap_or(widest), target });
    }
    match uses.iter().find(|&&count| count > 1 || count == 0 && variables > 0) {
        Some(0) => Err(throw!(ValueError, "Variable is not assigned by any conversion specifiers")),
        Some(_) => Err(throw!(ValueError, "Variable is assigned by multiple \"%n$\" conversion specifiers")),
        None => Ok((items, uses.len())),
    }
}

fn eat(format: &mut &[u8], choices: &[u8]) -> bool {
    format.first().is_some_and(|first| choices.contains(first)) && format.split_off_first().is_some()
}

impl Conversion {
    fn parse(format: &mut &[u8]) -> Result<Self> {
        let signed = |radix| Self::Int { radix, is_signed: true };
        Ok(match format.split_off_first() {
            Some(b'n') => Self::Offset,
            Some(b's') => Self::Word,
            Some(b'c') => Self::Characters,
            Some(b'd' | b'D') => signed(Some(10)),
            Some(b'i') => signed(None),
            Some(b'o') => signed(Some(8)),
            Some(b'x' | b'X') => signed(Some(16)),
            Some(b'u') => Self::Int { radix: Some(10), is_signed: false },
            Some(b'f' | b'e' | b'E' | b'g') => Self::Float,
            Some(b'[') => Self::Set(Box::new(parse_set(format)?)),
            Some(&other) => return Err(throw!(ValueError, "Bad scan conversion character \"{}\"", Str::byte(other))),
            None => return Err(throw!(ValueError, "Bad scan conversion character \"")),
        })
    }
}

fn parse_set(format: &mut &[u8]) -> Result<ByteSet> {
    let is_inverted = eat(format, b"^");
    let length = format.iter().skip(1).position(|&byte| byte == b']');
    let length = length.ok_or_else(|| throw!(ValueError, "Unmatched [ in format string"))? + 1;
    let (mut list, mut members) = (&format[..length], [is_inverted; 256]);
    *format = &format[length + 1..];
    while let [low, b'-', high, rest @ ..] | [low @ high, rest @ ..] = list {
        members[usize::from(*low.min(high))..=usize::from(*low.max(high))].fill(!is_inverted);
        list = rest;
    }
    Ok(members.into())
}

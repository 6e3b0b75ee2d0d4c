//! `json_decode` and `json_validate`.

use php2rs::convert::{next_char, parse_numeric};
use php2rs::{Array, Here, Key, Object, Result, Str, StrBuf, Throw, Value, check_stack, php_function, value_error};

use crate::error::{Fault, JSON_INVALID_UTF8_IGNORE, JSON_INVALID_UTF8_SUBSTITUTE, report};

php2rs::export! {
    functions: [json_decode, json_validate],
    constants: [JSON_OBJECT_AS_ARRAY, JSON_BIGINT_AS_STRING],
}

const JSON_OBJECT_AS_ARRAY: i64 = 1;
const JSON_BIGINT_AS_STRING: i64 = 2;

#[php_function]
fn json_decode(
    json: &Str,
    #[default(null)] associative: Option<bool>,
    #[default(512)] depth: i64,
    #[default(0)] flags: i64,
) -> Result<Value> {
    let flags = associative.map_or(flags, |associative| flags & !JSON_OBJECT_AS_ARRAY | i64::from(associative));
    Ok(parse::<true>(json, depth, 3, flags)?.unwrap_or(Value::NULL))
}

#[php_function]
fn json_validate(json: &Str, #[default(512)] depth: i64, #[default(0)] flags: i64) -> Result<bool> {
    if flags & !JSON_INVALID_UTF8_IGNORE != 0 {
        return Err(value_error!(3, "must be a valid flag (allowed flags: JSON_INVALID_UTF8_IGNORE)"));
    }
    Ok(parse::<false>(json, depth, 2, flags | JSON_OBJECT_AS_ARRAY)?.is_some())
}

fn parse<const BUILDS: bool>(json: &[u8], depth: i64, depth_number: usize, flags: i64) -> Result<Option<Value>> {
    report(None, flags)?;
    if !json.is_empty() && depth <= 0 {
        return Err(value_error!(depth_number, "must be greater than 0"));
    } else if !json.is_empty() && depth > i32::MAX.into() {
        return Err(value_error!(depth_number, "must be less than {}", i32::MAX));
    }
    let mut parser = Parser::<BUILDS> { rest: json, flags, names: Vec::new(), shares_names: json.len() > 512 };
    let outcome = parser.value(depth).and_then(|value| match parser.peek() {
        None => Ok(value),
        Some(_) => Err(parser.unexpected()),
    });
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Fault(fault)) => report(Some(fault), flags).map(|()| None),
        Err(Stop::Throw(throw)) => Err(throw),
    }
}

enum Stop {
    Fault(Fault),
    Throw(Throw),
}

type Parsed<T> = std::result::Result<T, Stop>;

/// Without `BUILDS` it only checks, and takes no memory.
struct Parser<'a, const BUILDS: bool> {
    rest: &'a [u8],
    flags: i64,
    /// Recent member names, so that a list of records allocates and hashes each name once.
    names: Vec<Str>,
    shares_names: bool,
}

impl<const BUILDS: bool> Parser<'_, BUILDS> {
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        while let [b' ' | b'\t' | b'\n' | b'\r', rest @ ..] = self.rest {
            self.rest = rest;
        }
        self.rest.first().copied()
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    /// A token's own fault comes before that of its place.
    #[cold]
    fn unexpected(&mut self) -> Stop {
        Stop::Fault(match self.peek() {
            Some(..b' ') => Fault::ControlCharacter,
            Some(0x80..) if next_char(self.rest).0.is_none() => Fault::Utf8,
            Some(b'"') => return self.string(false).err().unwrap_or(Stop::Fault(Fault::Syntax)),
            _ => Fault::Syntax,
        })
    }

    fn value(&mut self, depth: i64) -> Parsed<Value> {
        match self.peek() {
            Some(b'"') => self.string(false).map(Value::from),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b'[') => {
                let mut list = Array::new();
                self.sequence(b']', depth, |parser| {
                    let value = parser.value(depth - 1)?;
                    if BUILDS {
                        list.push(value);
                    }
                    Ok(())
                })?;
                Ok(list.into())
            }
            Some(b'{') => self.object(depth),
            Some(b't') => self.keyword(b"true", Value::TRUE),
            Some(b'f') => self.keyword(b"false", Value::FALSE),
            _ => self.keyword(b"null", Value::NULL),
        }
    }

    fn keyword(&mut self, word: &[u8], value: Value) -> Parsed<Value> {
        self.rest = self.rest.strip_prefix(word).ok_or_else(|| self.unexpected())?;
        Ok(value)
    }

    fn sequence(&mut self, close: u8, depth: i64, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if depth <= 1 {
            return Err(Stop::Fault(Fault::Depth));
        }
        check_stack(Here).map_err(Stop::Throw)?;
        self.rest = &self.rest[1..];
        if !matches!(self.peek(), Some(b']' | b'}')) {
            item(self)?;
            while self.eat(b',') {
                item(self)?;
            }
        }
        if self.eat(close) {
            Ok(())
        } else if matches!(self.peek(), Some(b']' | b'}')) {
            Err(Stop::Fault(Fault::StateMismatch))
        } else {
            Err(self.unexpected())
        }
    }

    fn object(&mut self, depth: i64) -> Parsed<Value> {
        let (mut members, mut object) = (Array::new(), None);
        let as_array = self.flags & JSON_OBJECT_AS_ARRAY != 0;
        let create = || Object::standard(Array::new()).map_err(Stop::Throw);
        self.sequence(b'}', depth, |parser| {
            if parser.peek() != Some(b'"') {
                return Err(parser.unexpected());
            }
            let name = parser.string(parser.shares_names)?;
            if !parser.eat(b':') {
                return Err(parser.unexpected());
            }
            let value = parser.value(depth - 1)?;
            if as_array && BUILDS {
                members.insert(Key::from(&name), value);
            } else if BUILDS && name.first() == Some(&0) {
                return Err(Stop::Fault(Fault::PropertyName));
            } else if BUILDS {
                // An object gets its id once its first member is complete.
                let object = match &object {
                    Some(object) => object,
                    None => &*object.insert(create()?),
                };
                Object::set_dynamic(object, &name, value);
            }
            Ok(())
        })?;
        Ok(if as_array { members.into() } else { object.map_or_else(create, Ok)?.into() })
    }

    fn number(&mut self) -> Parsed<Value> {
        let text = self.rest;
        let digits = |from: usize| from + text[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let start = usize::from(text[0] == b'-');
        let whole = if text.get(start) == Some(&b'0') { start + 1 } else { digits(start) };
        if whole == start {
            return Err(Stop::Fault(Fault::Syntax));
        }
        let mut end = whole;
        if let [b'.', b'0'..=b'9', ..] = text[end..] {
            end = digits(end + 1);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = text[end..] {
            end = digits(end + 2);
        }
        self.rest = &text[end..];
        Ok(match parse_numeric(&text[..end]).or_zero() {
            number if !number.is_int() && end == whole && self.flags & JSON_BIGINT_AS_STRING != 0 => text[..end].into(),
            number => number.into(),
        })
    }

    fn string(&mut self, is_shared: bool) -> Parsed<Str> {
        let text = &self.rest[1..];
        let plain = plain_length(text);
        if text.get(plain) != Some(&b'"') {
            self.rest = text;
            return self.escaped_string().map_err(Stop::Fault);
        }
        self.rest = &text[plain + 1..];
        Ok(match &text[..plain] {
            _ if !BUILDS => Str::default(),
            name @ [first, .., last] if is_shared => {
                self.names.resize_with(64, Str::default);
                let recent = &mut self.names[(usize::from(*first) * 7 + usize::from(*last) * 3 + plain) % 64];
                if recent.as_bytes() != name {
                    *recent = name.into();
                }
                recent.clone()
            }
            plain => plain.into(),
        })
    }

    fn escaped_string(&mut self) -> std::result::Result<Str, Fault> {
        let mut out = StrBuf::new();
        loop {
            let (plain, rest) = self.rest.split_at(plain_length(self.rest));
            out.push(plain);
            let (character, length) = match rest {
                [b'"', rest @ ..] => {
                    self.rest = rest;
                    return Ok(out.finish());
                }
                [] | [..b' ', ..] => return Err(Fault::ControlCharacter),
                [b'\\', ..] => unescape(rest).map(|(character, length)| (Some(character), length))?,
                _ => match next_char(rest) {
                    (None, _) if self.flags & JSON_INVALID_UTF8_IGNORE != 0 => (None, 1),
                    (None, _) if self.flags & JSON_INVALID_UTF8_SUBSTITUTE != 0 => {
                        (Some(char::REPLACEMENT_CHARACTER), 1)
                    }
                    (None, _) => return Err(Fault::Utf8),
                    valid => valid,
                },
            };
            character.inspect(|character| out.push(character.encode_utf8(&mut [0; 4]).as_bytes()));
            self.rest = &rest[length..];
        }
    }
}

#[inline]
fn plain_length(text: &[u8]) -> usize {
    text.iter().take_while(|byte| matches!(byte, b' '..0x80) && !matches!(byte, b'"' | b'\\')).count()
}

fn unescape(text: &[u8]) -> std::result::Result<(char, usize), Fault> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix(b"\\u")?;
        digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    };
    let character = match text.get(1) {
        Some(&same @ (b'"' | b'\\' | b'/')) => same.into(),
        Some(b'b') => '\x08',
        Some(b'f') => '\x0c',
        Some(b'n') => '\n',
        Some(b'r') => '\r',
        Some(b't') => '\t',
        _ => {
            let units = std::iter::once(unit(0).ok_or(Fault::Syntax)?).chain(std::iter::once(6).filter_map(unit));
            let character = char::decode_utf16(units).next().and_then(|decoded| decoded.ok()).ok_or(Fault::Utf16)?;
            return Ok((character, 6 * character.len_utf16()));
        }
    };
    Ok((character, 2))
}

//! Reading the ini format.

use php2rs::convert::{self, Numeric};
use php2rs::{
    Array, Key, OrFalse, Result, Str, StrBuf, Value, constants, diagnose, ini, php_function, text, value_error,
};

php2rs::export! {
    functions: [parse_ini_string],
    constants: [
        INI_SCANNER_NORMAL, INI_SCANNER_RAW, INI_SCANNER_TYPED,
    ],
}

pub(crate) const INI_SCANNER_NORMAL: i64 = 0;
const INI_SCANNER_RAW: i64 = 1;
const INI_SCANNER_TYPED: i64 = 2;

/// Deeper brackets and negations are a syntax error, so that they cannot exhaust the stack.
const MAX_DEPTH: usize = 1000;

#[php_function]
fn parse_ini_string(
    ini_string: &Str,
    #[default(false)] process_sections: bool,
    #[default(INI_SCANNER_NORMAL)] scanner_mode: i64,
) -> Result<OrFalse<Array>> {
    parse(ini_string, &"Unknown".into(), process_sections, scanner_mode).map(OrFalse)
}

/// `None` follows a warning of a syntax error in `file`.
pub(crate) fn parse(text: &[u8], file: &Str, keeps_sections: bool, mode: i64) -> Result<Option<Array>> {
    if !(INI_SCANNER_NORMAL..=INI_SCANNER_TYPED).contains(&mode) {
        return Err(value_error!(3, "must be one of INI_SCANNER_NORMAL, INI_SCANNER_RAW, or INI_SCANNER_TYPED"));
    }
    let text = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
    let mut parser = Parser { rest: text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text), mode, depth: 0 };
    match parser.document(keeps_sections) {
        Ok(document) => Ok(Some(document)),
        Err(Failure::Thrown(throw)) => Err(throw),
        Err(Failure::Unexpected(what)) => {
            let line = 1 + memchr::memchr_iter(b'\n', &text[..text.len() - parser.rest.len()]).count();
            diagnose!(WARNING, "syntax error, unexpected {what} in {file} on line {line}\n").map(|()| None)
        }
    }
}

enum Failure {
    Unexpected(Str),
    Thrown(php2rs::Throw),
}

impl From<php2rs::Throw> for Failure {
    fn from(throw: php2rs::Throw) -> Self {
        Self::Thrown(throw)
    }
}

type Parsed<T> = std::result::Result<T, Failure>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Value,
    Section,
    Offset,
}

struct Parser<'a> {
    rest: &'a [u8],
    mode: i64,
    depth: usize,
}

/// A reserved word's token and meaning.
fn keyword(word: &[u8]) -> Option<(&'static str, Value)> {
    let is_any = |words: &[&str]| words.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()));
    (is_any(&["true", "on", "yes"]).then_some(("BOOL_TRUE", Value::TRUE)))
        .or_else(|| is_any(&["false", "off", "no", "none"]).then_some(("BOOL_FALSE", Value::FALSE)))
        .or_else(|| is_any(&["null"]).then_some(("NULL_NULL", Value::NULL)))
}

/// The array at `key`, which replaces anything else there.
fn within<R>(array: &mut Array, key: &Str, action: impl FnOnce(&mut Array) -> R) -> R {
    let slot = array.entry(key);
    let mut inner = slot.take().into_array().unwrap_or_default();
    let result = action(&mut inner);
    *slot = inner.into();
    result
}

impl<'a> Parser<'a> {
    fn until(&mut self, stops: &[u8]) -> &'a [u8] {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.iter().position(|byte| stops.contains(byte)).unwrap_or(self.rest.len()));
        taken
    }

    fn blanks(&mut self) -> &'a [u8] {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count());
        taken
    }

    fn eat(&mut self, expected: &[u8]) -> bool {
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }

    fn unexpected(&self, expecting: &str) -> Failure {
        Failure::Unexpected(match self.rest.first() {
            None if self.depth == 0 => text!("end of file{expecting}"),
            None | Some(b'\n' | b'\r' | b';') => text!("END_OF_LINE{expecting}"),
            Some(&byte) => text!("'{}'{expecting}", Str::byte(byte)),
        })
    }

    fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(&[byte]) { Ok(()) } else { Err(self.unexpected(&format!(", expecting '{}'", char::from(byte)))) }
    }

    fn document(&mut self, keeps_sections: bool) -> Parsed<Array> {
        let (mut document, mut section) = (Array::new(), None);
        loop {
            self.rest = self.rest.trim_ascii_start();
            if self.rest.is_empty() {
                return Ok(document);
            } else if self.eat(b";") {
                self.until(b"\r\n");
            } else if self.eat(b"[") {
                let name = if self.mode == INI_SCANNER_RAW {
                    unquoted(self.until(b"]\r\n")).into()
                } else {
                    self.words(Place::Section)?.to_str()?
                };
                self.expect(b']')?;
                section = keeps_sections.then_some(name).inspect(|name| document.insert(name, Array::new()));
            } else {
                match &section {
                    Some(name) => within(&mut document, name, |section| self.entry(section))?,
                    None => self.entry(&mut document)?,
                }
            }
        }
    }

    fn entry(&mut self, target: &mut Array) -> Parsed<()> {
        let name = Str::new(self.until(b"=\n\r\t;&|^$~(){}!\"[").trim_ascii());
        let mut offset = None;
        if name.is_empty() {
            return Err(self.unexpected(""));
        } else if self.eat(b"[") {
            self.blanks();
            offset = Some(self.words(Place::Offset)?.to_str()?);
            self.expect(b']')?;
        } else if let Some((token, _)) = keyword(&name) {
            return Err(Failure::Unexpected(token.into()));
        }
        self.blanks();
        if offset.is_none() && !self.rest.starts_with(b"=") {
            return Ok(());
        }
        self.expect(b'=')?;
        self.blanks();
        let value = if self.mode == INI_SCANNER_RAW { self.raw_value() } else { self.value()? };
        match offset {
            None => target.insert(&name, value),
            Some(key) if key.is_empty() => within(target, &name, |list| list.push(value)),
            Some(key) => within(target, &name, |list| list.insert(Key::from(&key), value)),
        }
        Ok(())
    }

    fn raw_value(&mut self) -> Value {
        let line = self.until(b"\r\n");
        let quoted = if line.starts_with(b"\"") { memchr::memrchr(b'"', line).unwrap_or(0) } else { 0 };
        let value = line[..memchr::memchr(b';', &line[quoted..]).map_or(line.len(), |at| quoted + at)].trim_ascii_end();
        if value.starts_with(b"\"") { unquoted(value) } else { value }.into()
    }

    fn is_at_end_of_line(&self) -> bool {
        matches!(self.rest, [] | [b'\r' | b'\n' | b';', ..])
    }

    fn value(&mut self) -> Parsed<Value> {
        let start = self.rest;
        let word = self.until(b" \t\r\n;");
        self.blanks();
        let is_typed = self.mode == INI_SCANNER_TYPED;
        if self.is_at_end_of_line() {
            match keyword(word).map(|(_, value)| value).or_else(|| number(word).filter(|_| is_typed)) {
                Some(value) => return Ok(if is_typed { value } else { value.to_str()?.into() }),
                None if word.is_empty() => return Ok("".into()),
                None => {}
            }
        }
        self.rest = start;
        let value = self.expression()?;
        if !self.is_at_end_of_line() {
            return Err(self.unexpected(""));
        }
        Ok(if is_typed || value.as_int().is_none() { value } else { value.to_str()?.into() })
    }

    /// The operators have one precedence, and work on 32 bits.
    fn expression(&mut self) -> Parsed<Value> {
        let mut value = self.operand()?;
        while let [operator @ (b'|' | b'&' | b'^'), rest @ ..] = self.rest {
            self.rest = rest;
            let (left, right) = (value.to_int()? as i32, self.operand()?.to_int()? as i32);
            value = i64::from(match operator {
                b'|' => left | right,
                b'&' => left & right,
                _ => left ^ right,
            })
            .into();
        }
        Ok(value)
    }

    fn operand(&mut self) -> Parsed<Value> {
        self.blanks();
        self.depth += 1;
        let value = if self.depth > MAX_DEPTH || self.is_at_end_of_line() || b"|&^)=".contains(&self.rest[0]) {
            return Err(self.unexpected(""));
        } else if self.eat(b"~") {
            i64::from(!(self.operand()?.to_int()? as i32)).into()
        } else if self.eat(b"!") {
            i64::from(self.operand()?.to_int()? == 0).into()
        } else if self.eat(b"(") {
            let value = self.expression()?;
            if !self.eat(b")") {
                return Err(self.unexpected(", expecting '^' or '|' or '&' or ')'"));
            }
            value
        } else {
            self.words(Place::Value)?
        };
        self.depth -= 1;
        self.blanks();
        Ok(value)
    }

    /// Words, constants, quotations and `${variables}`, joined.
    fn words(&mut self, place: Place) -> Parsed<Value> {
        let stops: &[u8] = if place == Place::Value { b" \t\r\n;\"'$=&|^~()!" } else { b" \t\r\n;\"'$]" };
        let mut out = StrBuf::new();
        loop {
            let blanks = self.blanks();
            if self.eat(b"\"") {
                self.quotation(&mut out)?;
                self.blanks();
                continue;
            } else if !(place == Place::Value && self.is_at_end_of_line()
                || place == Place::Offset && self.rest.starts_with(b"]"))
            {
                out.push(blanks);
            }
            if self.eat(b"'") {
                // A quote that is never closed ends the document.
                let quoted = self.until(b"'");
                out.push(if self.eat(b"'") { quoted } else { b"" });
            } else if self.eat(b"${") {
                self.variable(&mut out)?;
            } else if self.eat(b"$") {
                out.push_byte(b'$');
            } else {
                let word = Str::new(self.until(stops));
                if word.is_empty() {
                    return Ok(out.into());
                } else if let Some((token, _)) = keyword(&word).filter(|_| place == Place::Value) {
                    return Err(Failure::Unexpected(token.into()));
                }
                let is_name =
                    place != Place::Section && word.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
                let constant = if is_name { constants::find(&word)? } else { None };
                out.push(&constant.map_or(Ok(word), |constant| constant.to_str())?);
            }
        }
    }

    fn quotation(&mut self, out: &mut StrBuf) -> Parsed<()> {
        loop {
            out.push(self.until(b"\"\\$"));
            let (kept, length): (&[u8], _) = match self.rest {
                [] => {
                    return Err(Failure::Unexpected(
                        "end of file, expecting TC_DOLLAR_CURLY or TC_QUOTED_STRING or '\"'".into(),
                    ));
                }
                [b'"', ..] => return self.expect(b'"'),
                [b'$', b'{', rest @ ..] => {
                    self.rest = rest;
                    self.variable(out)?;
                    continue;
                }
                // A Windows path may end in a backslash.
                [b'\\', b'"'] | [b'\\', b'"', b'\r' | b'\n', ..] => (b"\\", 1),
                [b'\\', b'"' | b'\\' | b'$', ..] => (&self.rest[1..2], 2),
                _ => (&self.rest[..1], 1),
            };
            out.push(kept);
            self.rest = &self.rest[length..];
        }
    }

    /// `${name}` or `${name:-fallback}`, after the brace.
    fn variable(&mut self, out: &mut StrBuf) -> Parsed<()> {
        let body = self.until(b"}\r\n");
        if !self.eat(b"}") {
            return Err(Failure::Unexpected("end of file, expecting TC_FALLBACK or '}'".into()));
        }
        let (name, fallback) =
            memchr::memmem::find(body, b":-").map_or((body, &[][..]), |at| (&body[..at], &body[at + 2..]));
        let configured = str::from_utf8(name).ok().and_then(ini::configured).map(Str::from);
        let value =
            configured.or_else(|| super::environment::getenv(Some(&Str::new(name.trim_ascii())), false).into_str());
        out.push(value.as_deref().unwrap_or(unquoted(fallback)));
        Ok(())
    }
}

fn unquoted(text: &[u8]) -> &[u8] {
    match text {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner,
        _ => text,
    }
}

/// What a word is with `INI_SCANNER_TYPED`. One that is too large for an integer, stays text.
fn number(word: &[u8]) -> Option<Value> {
    let is_float = word.contains(&b'.');
    let digits = word.strip_prefix(b"-").filter(|_| !is_float).unwrap_or(word);
    let is_plain = digits.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.');
    match convert::parse_numeric(word) {
        Numeric::Whole(number) if is_plain && (is_float || number.is_int()) => Some(number.into()),
        _ => None,
    }
}

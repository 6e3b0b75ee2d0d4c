//! `json_encode`.

use php2rs::convert::{Numeric, next_char, parse_numeric, push_float, push_float_with_point};
use php2rs::{
    Array, ClassKind, Here, Key, Object, OrFalse, Result, Str, StrBuf, Throw, Value, View, check_stack, ini, literal,
    php_class, php_function, request_local,
};

use crate::error::{Fault, JSON_INVALID_UTF8_IGNORE, JSON_INVALID_UTF8_SUBSTITUTE, JSON_THROW_ON_ERROR, report};

php2rs::export! {
    functions: [json_encode],
    classes: [JsonSerializable],
    constants: [
        JSON_HEX_TAG, JSON_HEX_AMP, JSON_HEX_APOS, JSON_HEX_QUOT, JSON_FORCE_OBJECT, JSON_NUMERIC_CHECK,
        JSON_UNESCAPED_SLASHES, JSON_PRETTY_PRINT, JSON_UNESCAPED_UNICODE, JSON_PARTIAL_OUTPUT_ON_ERROR,
        JSON_PRESERVE_ZERO_FRACTION, JSON_UNESCAPED_LINE_TERMINATORS,
    ],
}

const JSON_HEX_TAG: i64 = 1;
const JSON_HEX_AMP: i64 = 2;
const JSON_HEX_APOS: i64 = 4;
const JSON_HEX_QUOT: i64 = 8;
const JSON_FORCE_OBJECT: i64 = 16;
const JSON_NUMERIC_CHECK: i64 = 32;
const JSON_UNESCAPED_SLASHES: i64 = 64;
const JSON_PRETTY_PRINT: i64 = 128;
const JSON_UNESCAPED_UNICODE: i64 = 256;
const JSON_PARTIAL_OUTPUT_ON_ERROR: i64 = 512;
const JSON_PRESERVE_ZERO_FRACTION: i64 = 1024;
const JSON_UNESCAPED_LINE_TERMINATORS: i64 = 2048;

struct JsonSerializable;

#[php_class(interface, tentative)]
impl JsonSerializable {
    fn json_serialize(this: &Object) -> Value;
}

request_local! {
    /// The objects whose `jsonSerialize` is under way, which may call `json_encode` again.
    static SERIALIZING: Vec<u32>;
}

#[php_function]
fn json_encode(value: &Value, #[default(0)] flags: i64, #[default(512)] depth: i64) -> Result<OrFalse<StrBuf>> {
    let mut encoder = Encoder {
        out: StrBuf::with_capacity(104),
        flags,
        depth: 0,
        depth_limit: depth as i32,
        precision: ini::settings().serialize_precision,
        ancestors: Vec::new(),
        fault: None,
    };
    let is_whole = match encoder.value(value) {
        Ok(()) => true,
        Err(Stop::Fault) => false,
        Err(Stop::Throw(throw)) => return Err(throw),
    };
    report(
        encoder.fault,
        if encoder.has(JSON_PARTIAL_OUTPUT_ON_ERROR) { flags & !JSON_THROW_ON_ERROR } else { flags },
    )?;
    Ok(OrFalse(is_whole.then_some(encoder.out)))
}

enum Stop {
    Fault,
    Throw(Throw),
}

impl From<Throw> for Stop {
    fn from(throw: Throw) -> Self {
        Self::Throw(throw)
    }
}

type Step = std::result::Result<(), Stop>;

struct Encoder {
    out: StrBuf,
    flags: i64,
    depth: i32,
    depth_limit: i32,
    precision: i32,
    /// The addresses of the open objects, and of the open arrays that were reached through a reference.
    ancestors: Vec<usize>,
    fault: Option<Fault>,
}

/// The bytes that no flag escapes.
static PLAIN: [bool; 256] = {
    let (mut plain, mut byte) = ([false; 256], b' ');
    while byte < 0x80 {
        plain[byte as usize] = !matches!(byte, b'"' | b'\\' | b'/' | b'<' | b'>' | b'&' | b'\'');
        byte += 1;
    }
    plain
};

impl Encoder {
    fn has(&self, flag: i64) -> bool {
        self.flags & flag != 0
    }

    #[cold]
    fn fail(&mut self, fault: Fault, substitute: &[u8]) -> Step {
        self.fault = Some(fault);
        self.out.push(substitute);
        if self.has(JSON_PARTIAL_OUTPUT_ON_ERROR) { Ok(()) } else { Err(Stop::Fault) }
    }

    fn value(&mut self, value: &Value) -> Step {
        if let Some(reference) = value.as_reference() {
            let value = reference.get();
            return match value.as_array() {
                Some(array) => self.guarded(value.address(), |encoder| encoder.array(array)),
                None => self.value(&value),
            };
        }
        match value.view() {
            View::Null => self.out.push(b"null"),
            View::Bool(flag) => self.out.push(if flag { b"true" } else { b"false" }),
            View::Int(int) => self.out.push_int(int),
            View::Float(float) if float.is_finite() => self.float(float),
            View::Float(_) => self.fail(Fault::NotFinite, b"0")?,
            View::Str(string) => match self.has(JSON_NUMERIC_CHECK).then(|| parse_numeric(string)) {
                Some(Numeric::Whole(number)) if number.to_float().is_finite() => self.value(&number.into())?,
                _ => self.string(string, b"null")?,
            },
            View::Array(array) if self.depth == 0 => self.guarded(value.address(), |encoder| encoder.array(array))?,
            View::Array(array) => self.array(array)?,
            View::Object(object) => self.object(object, value.address())?,
            _ => self.fail(Fault::UnsupportedType, b"null")?,
        }
        Ok(())
    }

    fn guarded(&mut self, address: usize, encode: impl FnOnce(&mut Self) -> Step) -> Step {
        if self.ancestors.contains(&address) {
            return self.fail(Fault::Recursion, b"null");
        }
        self.ancestors.push(address);
        encode(self)?;
        self.ancestors.pop();
        Ok(())
    }

    fn float(&mut self, float: f64) {
        let (start, push) =
            (self.out.len(), if self.has(JSON_PRESERVE_ZERO_FRACTION) { push_float_with_point } else { push_float });
        push(&mut self.out, float, self.precision);
        self.out[start..].make_ascii_lowercase();
    }

    fn object(&mut self, object: &Object, address: usize) -> Step {
        let class = object.class();
        if class.is::<JsonSerializable>() {
            if SERIALIZING.with(|open| open.contains(&object.id())) {
                return self.fail(Fault::Recursion, b"null");
            }
            SERIALIZING.with(|open| open.push(object.id()));
            let outcome = self.serializable(object);
            SERIALIZING.with(Vec::pop);
            outcome
        } else if class.kind() != ClassKind::Enum {
            self.guarded(address, |encoder| encoder.properties(object))
        } else if let Some(backing) = object.slots().get(1) {
            self.value(&backing.get())
        } else {
            self.fail(Fault::PureEnum, b"0")
        }
    }

    fn serializable(&mut self, object: &Object) -> Step {
        match object.class().methods[&literal!("jsonserialize")].call(object, &mut [])? {
            result if result.as_object() == Some(object) => self.properties(object),
            result => self.value(&result),
        }
    }

    fn properties(&mut self, object: &Object) -> Step {
        let properties = match object.any_native().and_then(|native| native.to_array(object)) {
            Some(properties) => properties,
            None if !object.class().slots.is_empty() || !object.class().properties.is_empty() => {
                object.visible_properties(None)?
            }
            None => object.dynamic_properties().unwrap_or_default(),
        };
        let is_public = |key: &Key<'_>| !matches!(key, Key::Str(name) if name.first() == Some(&0));
        self.nested(*b"{}", properties.entries().filter(|(key, _)| is_public(key)), Self::member)
    }

    fn array(&mut self, array: &Array) -> Step {
        if self.has(JSON_FORCE_OBJECT) || !array.is_list() {
            self.nested(*b"{}", array.entries(), Self::member)
        } else {
            self.nested(*b"[]", array.entries(), |encoder, (_, value)| encoder.value(value))
        }
    }

    fn member(&mut self, (key, value): (Key<'_>, &Value)) -> Step {
        match key {
            Key::Str(name) => self.string(name, b"\"\"")?,
            Key::Int(index) => self.string(&Str::from_int(index), b"")?,
        }
        self.out.push(if self.has(JSON_PRETTY_PRINT) { b": " } else { b":" });
        self.value(value)
    }

    fn nested<T>(
        &mut self,
        [open, close]: [u8; 2],
        items: impl Iterator<Item = T>,
        encode: impl Fn(&mut Self, T) -> Step,
    ) -> Step {
        check_stack(Here)?;
        self.out.push_byte(open);
        self.depth += 1;
        let mut is_empty = true;
        for item in items {
            if !std::mem::take(&mut is_empty) {
                self.out.push_byte(b',');
            }
            self.new_line();
            encode(self, item)?;
            php2rs::poll(Here)?;
        }
        if self.depth > self.depth_limit {
            self.fail(Fault::Depth, b"")?;
        }
        self.depth -= 1;
        if !is_empty {
            self.new_line();
        }
        self.out.push_byte(close);
        Ok(())
    }

    fn new_line(&mut self) {
        if self.has(JSON_PRETTY_PRINT) {
            self.out.push_byte(b'\n');
            self.out.push_repeated(b' ', 4 * self.depth as usize);
        }
    }

    fn string(&mut self, mut rest: &[u8], substitute: &[u8]) -> Step {
        let start = self.out.len();
        self.out.push_byte(b'"');
        while let Some(plain) = rest.iter().position(|&byte| !PLAIN[usize::from(byte)]) {
            self.out.push(&rest[..plain]);
            let (character, length) = next_char(&rest[plain..]);
            rest = &rest[plain + length..];
            match character {
                Some(character) => self.character(character),
                None if self.has(JSON_INVALID_UTF8_IGNORE) => {}
                None if self.has(JSON_INVALID_UTF8_SUBSTITUTE) => self.character(char::REPLACEMENT_CHARACTER),
                None => {
                    self.out.truncate(start);
                    return self.fail(Fault::Utf8, substitute);
                }
            }
        }
        self.out.push(rest);
        self.out.push_byte(b'"');
        Ok(())
    }

    fn character(&mut self, character: char) {
        let mut buffer = [0; 4];
        let spelling = match character {
            '"' if self.has(JSON_HEX_QUOT) => "\\u0022",
            '<' if self.has(JSON_HEX_TAG) => "\\u003C",
            '>' if self.has(JSON_HEX_TAG) => "\\u003E",
            '&' if self.has(JSON_HEX_AMP) => "\\u0026",
            '\'' if self.has(JSON_HEX_APOS) => "\\u0027",
            '/' if !self.has(JSON_UNESCAPED_SLASHES) => "\\/",
            '"' => "\\\"",
            '\\' => "\\\\",
            '\x08' => "\\b",
            '\x0c' => "\\f",
            '\n' => "\\n",
            '\r' => "\\r",
            '\t' => "\\t",
            ..' ' => return self.escape(character),
            '\u{80}'.. if !self.has(JSON_UNESCAPED_UNICODE) => return self.escape(character),
            '\u{2028}' | '\u{2029}' if !self.has(JSON_UNESCAPED_LINE_TERMINATORS) => return self.escape(character),
            _ => character.encode_utf8(&mut buffer),
        };
        self.out.push(spelling.as_bytes());
    }

    fn escape(&mut self, character: char) {
        for &mut unit in character.encode_utf16(&mut [0; 2]) {
            let digit = |shift: u16| b"0123456789abcdef"[usize::from(unit >> shift & 15)];
            self.out.push(&[b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]);
        }
    }
}

//! Writing and reading entities.

use php2rs::ini::Setting;
use php2rs::{Array, Result, Str, StrBuf, complain, php_function, text};

use super::charset::Charset;
use super::entities::{Characters, Doctype};
use crate::string::byte_set::ByteSet;
use crate::string::escape::{escape_bytes, leading_digits, rewrite};

php2rs::export! {
    functions: [htmlspecialchars, htmlentities, htmlspecialchars_decode, html_entity_decode, get_html_translation_table],
    constants: [
        HTML_SPECIALCHARS, HTML_ENTITIES, ENT_COMPAT, ENT_QUOTES, ENT_NOQUOTES, ENT_IGNORE, ENT_SUBSTITUTE,
        ENT_DISALLOWED, ENT_HTML401, ENT_XML1, ENT_XHTML, ENT_HTML5,
    ],
    settings: [Setting::new("default_charset", "UTF-8").on_change(is_header_safe), Setting::unset("internal_encoding"), Setting::unset("input_encoding"), Setting::unset("output_encoding")],
}

const HTML_SPECIALCHARS: i64 = 0;
const HTML_ENTITIES: i64 = 1;
const ENT_NOQUOTES: i64 = 0;
const SINGLE_QUOTE: i64 = 1;
const ENT_COMPAT: i64 = 2;
const ENT_QUOTES: i64 = 3;
const ENT_IGNORE: i64 = 4;
const ENT_SUBSTITUTE: i64 = 8;
const ENT_HTML401: i64 = 0;
const ENT_XML1: i64 = 16;
const ENT_XHTML: i64 = 32;
const ENT_HTML5: i64 = 48;
const ENT_DISALLOWED: i64 = 128;

/// The default charset goes into `Content-Type`.
fn is_header_safe(charset: &Str) -> Result<bool> {
    Ok(memchr::memchr3(0, b'\r', b'\n', charset).is_none())
}

#[php_function]
fn htmlspecialchars(
    string: &Str,
    #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64,
    #[default(null)] encoding: Option<&Str>,
    #[default(true)] double_encode: bool,
) -> Result<Str> {
    if encoding.is_none_or(|name| name == "UTF-8") && double_encode && flags & ENT_DISALLOWED == 0 && string.is_ascii()
    {
        return Ok(Rules::new(flags, Charset::Utf8, false).encode_ascii(string));
    }
    let charset = if string.is_empty() { Charset::Utf8 } else { Charset::choose(encoding)? };
    Ok(Rules::new(flags, charset, false).encode(string, double_encode))
}

#[php_function]
fn htmlentities(
    string: &Str,
    #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64,
    #[default(null)] encoding: Option<&Str>,
    #[default(true)] double_encode: bool,
) -> Result<Str> {
    if string.is_empty() {
        return Ok(Str::default());
    }
    let charset = Charset::choose(encoding)?;
    if !charset.is_mapped() {
        complain!(
            NOTICE,
            "Only basic entities substitution is supported for multi-byte encodings other than UTF-8; \
             functionality is equivalent to htmlspecialchars"
        )?;
    }
    Ok(Rules::new(flags, charset, charset.is_mapped()).encode(string, double_encode))
}

#[php_function]
fn htmlspecialchars_decode(string: &Str, #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64) -> Str {
    Rules::new(flags, Charset::Latin1, false).decode(string)
}

#[php_function]
fn html_entity_decode(
    string: &Str,
    #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64,
    #[default(null)] encoding: Option<&Str>,
) -> Result<Str> {
    if !string.contains(&b'&') {
        return Ok(string.clone());
    }
    Ok(Rules { is_full: true, ..Rules::new(flags, Charset::choose(encoding)?, true) }.decode(string))
}

#[php_function]
fn get_html_translation_table(
    #[default(HTML_SPECIALCHARS)] table: i64,
    #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64,
    #[default("UTF-8")] encoding: php2rs::Given<&Str>,
) -> Result<Array> {
    let charset = Charset::choose(encoding.0)?;
    let rules = Rules::new(flags, charset, table != HTML_SPECIALCHARS && charset.is_mapped());
    let mut all: Vec<Characters> = "\"&'<>".chars().map(|basic| (basic, None)).collect();
    if rules.is_full {
        all.extend(rules.doctype.table().by_characters.keys());
    }
    let spell = |characters @ (first, second): Characters| {
        let mut key = StrBuf::new();
        let is_spelled = charset.push(&mut key, first) && second.is_none_or(|second| charset.push(&mut key, second));
        Some((key.finish(), rules.name(characters).filter(|_| is_spelled)?))
    };
    let mut entries: Vec<_> = all.into_iter().filter_map(spell).collect();
    entries.sort_by(|(left, _), (right, _)| left.as_bytes().cmp(right));
    let mut translations = Array::new();
    entries.iter().for_each(|(key, name)| translations.insert(key, text!("&{name};")));
    Ok(translations)
}

struct Rules {
    flags: i64,
    charset: Charset,
    doctype: Doctype,
    /// Whether all named entities apply, and not only the five basic ones.
    is_full: bool,
}

/// The bytes that `htmlspecialchars` may change, or that start a longer character.
static SPECIAL: [bool; 256] = {
    let (mut special, mut byte) = ([true; 256], b' ');
    while byte < 0x7f {
        special[byte as usize] = matches!(byte, b'&' | b'<' | b'>' | b'"' | b'\'');
        byte += 1;
    }
    special
};

impl Rules {
    fn new(flags: i64, charset: Charset, is_full: bool) -> Self {
        let doctype = [Doctype::Html4, Doctype::Xml, Doctype::Xhtml, Doctype::Html5][(flags >> 4 & 3) as usize];
        Self { flags, charset, doctype, is_full: is_full && doctype != Doctype::Xml }
    }

    fn has(&self, flag: i64) -> bool {
        self.flags & flag != 0
    }

    fn spares(&self, character: char) -> bool {
        character == '\'' && !self.has(SINGLE_QUOTE) || character == '"' && !self.has(ENT_COMPAT)
    }

    #[inline]
    fn name(&self, characters @ (first, _): Characters) -> Option<&'static str> {
        match self.doctype {
            _ if self.spares(first) => None,
            doctype if !self.is_full => doctype.basic_name(first.try_into().ok()?),
            Doctype::Html4 | Doctype::Xhtml if first.is_ascii() => Doctype::Html4.basic_name(first as u8),
            doctype => doctype.table().by_characters.get(&characters).copied(),
        }
    }

    /// The common case, which reads no setting and checks no character.
    fn encode_ascii(&self, string: &Str) -> Str {
        static BASIC: ByteSet = ByteSet::of(b"&<>\"'");
        escape_bytes(
            string,
            |byte| BASIC.has(byte),
            |byte, out| match self.name((byte.into(), None)) {
                Some(name) => push_entity(out, name),
                None => out.push_byte(byte),
            },
        )
    }

    fn encode(&self, string: &Str, double_encode: bool) -> Str {
        let replacement = if self.charset == Charset::Utf8 { "\u{fffd}" } else { "&#xFFFD;" }.as_bytes();
        let names_ascii = self.is_full && self.doctype == Doctype::Html5;
        let mut is_valid = true;
        let find = |rest: &[u8]| match names_ascii {
            true => rest.first().map(|_| 0),
            false => rest.iter().position(|&byte| SPECIAL[usize::from(byte)]),
        };
        let encoded = rewrite(string, find, |rest, out| {
            let (character, mut length) = match self.charset.next(rest) {
                Ok(next) => next,
                Err(length) => {
                    is_valid &= self.has(ENT_IGNORE | ENT_SUBSTITUTE);
                    out.push(if self.has(ENT_IGNORE) { b"" } else { replacement });
                    return length;
                }
            };
            let mut name = character.and_then(|character| self.name((character, None)));
            if !double_encode && let Some(whole) = self.existing_entity(rest) {
                (name, length) = (None, whole);
            } else if names_ascii
                && length < rest.len()
                && let (Some(first), Ok((second @ Some(_), more))) = (character, self.charset.next(&rest[length..]))
                && let Some(pair) = self.name((first, second))
            {
                (name, length) = (Some(pair), length + more);
            }
            match name {
                Some(name) => push_entity(out, name),
                None if self.has(ENT_DISALLOWED) && character.is_some_and(|c| self.forbids(c)) => out.push(replacement),
                None => out.push(&rest[..length]),
            }
            length
        });
        if is_valid { encoded } else { Str::default() }
    }

    fn forbids(&self, character: char) -> bool {
        let is_known = self.is_full || character <= '}' || matches!(self.charset, Charset::Utf8 | Charset::Latin1);
        is_known && !self.doctype.allows(character.into())
    }

    fn existing_entity(&self, text: &[u8]) -> Option<usize> {
        let (entity, length) = Entity::read(text)?;
        let is_valid = match entity {
            Entity::Code(code) => !self.has(ENT_DISALLOWED) || self.doctype.allows_reference(code),
            Entity::Name(name) => self.doctype.resolve(name, true).is_some(),
        };
        is_valid.then_some(length)
    }

    fn decode(&self, string: &Str) -> Str {
        let decode = |rest: &[u8], out: &mut StrBuf| {
            let (entity, length) = Entity::read(rest)?;
            let (first, second) = match entity {
                Entity::Name(name) => self.doctype.resolve(name, self.is_full)?,
                Entity::Code(code) => {
                    let is_wanted = self.is_full || code < 64 && self.doctype.basic_name(code as u8).is_some();
                    let is_allowed = self.doctype.allows(code) && (self.doctype, code) != (Doctype::Html5, 0x0d);
                    (char::from_u32(code).filter(|_| is_wanted && is_allowed)?, None)
                }
            };
            let fits = !self.spares(first) && (second.is_none() || self.charset == Charset::Utf8);
            (fits && self.charset.push(out, first) && second.is_none_or(|c| self.charset.push(out, c)))
                .then_some(length)
        };
        rewrite(
            string,
            |rest| memchr::memchr(b'&', rest),
            |rest, out| {
                decode(rest, out).unwrap_or_else(|| {
                    out.push_byte(b'&');
                    1
                })
            },
        )
    }
}

#[inline]
fn push_entity(out: &mut StrBuf, name: &str) {
    out.push_byte(b'&');
    out.push(name.as_bytes());
    out.push_byte(b';');
}

enum Entity<'a> {
    Code(u32),
    Name(&'a [u8]),
}

impl<'a> Entity<'a> {
    /// The entity that `text` starts with, and its length.
    fn read(text: &'a [u8]) -> Option<(Self, usize)> {
        let (start, radix) = match text {
            [b'&', b'#', b'x' | b'X', ..] => (3, 16),
            [b'&', b'#', ..] => (2, 10),
            [b'&', rest @ ..] => {
                let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
                return (rest.get(length) == Some(&b';')).then_some((Self::Name(&rest[..length]), length + 2));
            }
            _ => return None,
        };
        let (code, digits) = leading_digits(&text[start..], radix, usize::MAX);
        let is_valid = digits > 0 && code <= 0x10_ffff && text.get(start + digits) == Some(&b';');
        is_valid.then_some((Self::Code(code), start + digits + 1))
    }
}

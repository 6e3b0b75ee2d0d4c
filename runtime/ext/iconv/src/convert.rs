//! `iconv`, and the names and settings of encodings.

use php2rs::ini::{self, Setting};
use php2rs::{Array, OrFalse, Result, Str, Text, Value, complain, php_function};
use php2rs_encoding::{Encoder, Encoding, INVALID, TRUNCATED, is_error};
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

php2rs::export! {
    functions: [iconv, iconv_set_encoding, iconv_get_encoding],
    constants: [ICONV_IMPL, ICONV_VERSION],
    settings: [
        Setting::new("iconv.input_encoding", "").on_change(|name| deprecated("input_encoding", name)),
        Setting::new("iconv.output_encoding", "").on_change(|name| deprecated("output_encoding", name)),
        Setting::new("iconv.internal_encoding", "").on_change(|name| deprecated("internal_encoding", name)),
    ],
}

const ICONV_IMPL: &str = "php2rs";
const ICONV_VERSION: &str = env!("CARGO_PKG_VERSION");
const KINDS: [&str; 3] = ["input_encoding", "output_encoding", "internal_encoding"];
const LONGEST_NAME: usize = 64;

fn deprecated(kind: &str, name: &Str) -> Result<bool> {
    if name.len() >= LONGEST_NAME {
        return Ok(false);
    }
    complain!(DEPRECATED, "Use of iconv.{kind} is deprecated").map(|()| true)
}

pub(crate) fn configured(kind: &str) -> Str {
    let mut values = [&format!("iconv.{kind}"), kind, "default_charset"].map(ini::get).into_iter().flatten();
    values.find(|value| !value.is_empty()).unwrap_or_else(|| "UTF-8".into())
}

pub(crate) fn or_internal(name: Option<&Str>) -> Str {
    name.filter(|name| !name.is_empty()).cloned().unwrap_or_else(|| configured("internal_encoding"))
}

pub(crate) enum Fault {
    LongName,
    Unknown { from: Str, to: Str },
    Illegal,
    Incomplete,
    Malformed,
}

pub(crate) type Outcome<T> = std::result::Result<T, Fault>;

/// Turns a fault into its diagnostic and `false`.
pub(crate) fn report<T>(outcome: Outcome<Option<T>>) -> Result<OrFalse<T>> {
    match outcome {
        Ok(value) => return Ok(OrFalse(value)),
        Err(Fault::LongName) => {
            complain!(WARNING, "Encoding parameter exceeds the maximum allowed length of {LONGEST_NAME} characters")
        }
        Err(Fault::Unknown { from, to }) => complain!(
            WARNING,
            "Wrong encoding, conversion from \"{}\" to \"{}\" is not allowed",
            Text(&from),
            Text(&to)
        ),
        Err(Fault::Illegal) => complain!(NOTICE, "Detected an illegal character in input string"),
        Err(Fault::Incomplete) => complain!(NOTICE, "Detected an incomplete multibyte character in input string"),
        Err(Fault::Malformed) => complain!(WARNING, "Malformed string"),
    }
    .map(|()| OrFalse(None))
}

fn find(name: &[u8]) -> Option<&'static Encoding> {
    let name = name.split(|&byte| byte == b'/').next()?;
    let squeezed =
        |name: &[u8]| name.iter().filter(|byte| !b"-_".contains(byte)).map(u8::to_ascii_uppercase).collect::<Vec<_>>();
    Encoding::find(if name.is_empty() { b"UTF-8" } else { name })
        .or_else(|| php2rs_encoding::ENCODINGS.iter().find(|it| squeezed(it.name.as_bytes()) == squeezed(name)))
        .filter(|it| !it.is_transfer())
}

pub(crate) struct Converter {
    pub(crate) from: &'static Encoding,
    to: &'static Encoding,
    ignores: bool,
    transliterates: bool,
}

impl Converter {
    pub(crate) fn new(from: &[u8], to: &[u8]) -> Outcome<Self> {
        if from.len().max(to.len()) >= LONGEST_NAME {
            return Err(Fault::LongName);
        }
        let has =
            |option: &[u8]| to.split(|byte| b"/,".contains(byte)).skip(1).any(|it| it.eq_ignore_ascii_case(option));
        let (from, to) = find(from).zip(find(to)).ok_or_else(|| Fault::Unknown { from: from.into(), to: to.into() })?;
        Ok(Self { from, to, ignores: has(b"IGNORE"), transliterates: has(b"TRANSLIT") })
    }

    pub(crate) fn decode(&self, text: &[u8]) -> Outcome<Vec<u32>> {
        let points = self.from.decode(text);
        match points.iter().find(|&&point| point == TRUNCATED || point == INVALID && !self.ignores) {
            Some(&TRUNCATED) => Err(Fault::Incomplete),
            Some(_) => Err(Fault::Illegal),
            None => Ok(points),
        }
    }

    pub(crate) fn encoder(&self, capacity: usize) -> Encoder {
        let mut encoder = Encoder::new(self.to, capacity);
        if matches!(self.to.name, "UTF-16" | "UTF-32") && capacity > 0 {
            encoder.push(0xfeff);
        }
        encoder
    }

    pub(crate) fn encode(&self, points: &[u32]) -> Outcome<Vec<u8>> {
        let mut encoder = self.encoder(points.len() * 2);
        self.encode_into(&mut encoder, points).map(|()| encoder.finish())
    }

    pub(crate) fn encode_into(&self, encoder: &mut Encoder, points: &[u32]) -> Outcome<()> {
        for &point in points {
            if encoder.push(point) || is_error(point) {
                continue;
            }
            let spelled = char::from_u32(point).filter(|_| self.transliterates).and_then(transliterate);
            match spelled {
                Some(text) => text.bytes().for_each(|byte| _ = encoder.push(byte.into())),
                None if self.ignores => {}
                None if self.transliterates => _ = encoder.push('?'.into()),
                None => return Err(Fault::Illegal),
            }
        }
        Ok(())
    }

    pub(crate) fn convert(&self, text: &[u8]) -> Outcome<Vec<u8>> {
        self.encode(&self.decode(text)?)
    }
}

/// A likeness in ASCII.
fn transliterate(char: char) -> Option<String> {
    const SPELLINGS: &str = "ßss æae ÆAE œoe ŒOE øo ØO đd ĐD ðd ÐD þth ÞTH łl ŁL ıi €EUR £GBP ¥JPY ¢c ©(C) ®(R) «<< »>> ×x ÷: ‘' ’' ‚, “\" ”\" „,, ‐- –- —-- −- •o ‹< ›> →-> ←<- ⁄/ µu ·.";
    let spelled = |char: char| SPELLINGS.split(' ').find_map(|entry| entry.strip_prefix(char));
    let mut text = String::new();
    match spelled(char) {
        Some(whole) => text.push_str(whole),
        None => decompose_compatible(char, |part| match spelled(part) {
            Some(letters) => text.push_str(letters),
            None => text.extend((!is_combining_mark(part)).then_some(part)),
        }),
    }
    text.is_ascii().then_some(text)
}

#[php_function]
fn iconv(from_encoding: &Str, to_encoding: &Str, string: &Str) -> Result<OrFalse<Str>> {
    report(Converter::new(from_encoding, to_encoding).and_then(|converter| {
        let Converter { from, to, .. } = converter;
        let is_same = from.extends_ascii() && to.extends_ascii() && string.is_ascii()
            || from.is_utf8() && to.is_utf8() && from.is_valid(string);
        Ok(Some(if is_same { string.clone() } else { Str::new(&converter.convert(string)?) }))
    }))
}

#[php_function]
fn iconv_set_encoding(r#type: &Str, encoding: &Str) -> Result<bool> {
    if encoding.len() >= LONGEST_NAME {
        return report::<()>(Err(Fault::LongName)).map(|_| false);
    }
    let setting = ini::setting(&[b"iconv.", &r#type.to_ascii_lowercase()[..]].concat());
    setting.map_or(Ok(false), |setting| ini::set(setting, encoding.clone()))
}

#[php_function(returns = "array|string|false")]
fn iconv_get_encoding(#[default("all")] r#type: &Str) -> Value {
    if r#type.eq_ignore_ascii_case(b"all") {
        let mut all = Array::new();
        KINDS.iter().for_each(|&kind| all.insert(&Str::from(kind), configured(kind)));
        return all.into();
    }
    KINDS
        .iter()
        .find(|kind| r#type.eq_ignore_ascii_case(kind.as_bytes()))
        .map_or(Value::FALSE, |kind| configured(kind).into())
}

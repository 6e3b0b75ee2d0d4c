//! The character sets that the entity functions know.

use encoding_rs::Encoding;
use php2rs::convert::next_char;
use php2rs::{Result, Str, StrBuf, complain, ini};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Charset {
    Utf8,
    Latin1,
    SingleByte(&'static Encoding),
    Big5,
    Big5Hkscs,
    Gb2312,
    ShiftJis,
    EucJp,
}

static NAMES: &[(&str, Charset)] = &[
    ("utf-8", Charset::Utf8),
    ("iso-8859-1 iso8859-1", Charset::Latin1),
    ("iso-8859-15 iso8859-15", Charset::SingleByte(&encoding_rs::ISO_8859_15_INIT)),
    ("iso-8859-5 iso8859-5", Charset::SingleByte(&encoding_rs::ISO_8859_5_INIT)),
    ("cp1252 windows-1252 1252", Charset::SingleByte(&encoding_rs::WINDOWS_1252_INIT)),
    ("cp1251 windows-1251 win-1251", Charset::SingleByte(&encoding_rs::WINDOWS_1251_INIT)),
    ("cp866 866 ibm866", Charset::SingleByte(&encoding_rs::IBM866_INIT)),
    ("koi8-r koi8-ru koi8r", Charset::SingleByte(&encoding_rs::KOI8_R_INIT)),
    ("macroman", Charset::SingleByte(&encoding_rs::MACINTOSH_INIT)),
    ("big5 950", Charset::Big5),
    ("big5-hkscs", Charset::Big5Hkscs),
    ("gb2312 936", Charset::Gb2312),
    ("shift_jis sjis 932 sjis-win cp932", Charset::ShiftJis),
    ("eucjp euc-jp eucjp-win", Charset::EucJp),
];

impl Charset {
    /// The named set, or else the configured one.
    pub(super) fn choose(name: Option<&Str>) -> Result<Self> {
        let configured =
            || ["internal_encoding", "default_charset"].into_iter().filter_map(ini::get).find(|name| !name.is_empty());
        let Some(name) = name.filter(|name| !name.is_empty()).cloned().or_else(configured) else {
            return Ok(Self::Utf8);
        };
        if name.eq_ignore_ascii_case(b"utf-8") {
            return Ok(Self::Utf8);
        }
        match NAMES.iter().find(|(names, _)| names.split(' ').any(|known| name.eq_ignore_ascii_case(known.as_bytes())))
        {
            Some(&(_, charset)) => Ok(charset),
            None => complain!(WARNING, "Charset \"{name}\" is not supported, assuming UTF-8").map(|()| Self::Utf8),
        }
    }

    /// Whether every character has a known code point. The others are only checked.
    pub(super) fn is_mapped(self) -> bool {
        matches!(self, Self::Utf8 | Self::Latin1 | Self::SingleByte(_))
    }

    /// The length of the first character, with its code point if that is known, or else the length to skip.
    pub(super) fn next(self, text: &[u8]) -> std::result::Result<(Option<char>, usize), usize> {
        let is_stray = |index: usize| matches!(text.get(index), Some(0xa0 | 0xff));
        let length = match (self, text) {
            (Self::Utf8, _) => {
                let (character, length) = next_char(text);
                return character.map(|_| (character, length)).ok_or(length);
            }
            (Self::Latin1, _) | (_, [..=0x7f, ..]) => return Ok((Some(text[0].into()), 1)),
            (Self::SingleByte(encoding), _) => {
                let character = encoding.decode_without_bom_handling(&text[..1]).0.chars().next();
                // The Windows sets leave holes that the web's tables fill with control characters.
                return Ok((character.filter(|c| !c.is_control() || encoding.name().starts_with("ISO")), 1));
            }
            (Self::Big5 | Self::Big5Hkscs, [0x81..=0xfe, 0x40..=0x7e | 0xa1..=0xfe, ..]) => 2,
            (Self::Big5 | Self::Big5Hkscs, [0x80 | 0xff, ..]) => 1,
            (Self::Big5Hkscs, [_, 0x80 | 0xff, ..])
            | (Self::ShiftJis, [0x81..=0x9f | 0xe0..=0xfc, 0xfd..=0xff, ..]) => return Err(2),
            (Self::Gb2312 | Self::EucJp, [0xa1..=0xfe, 0xa1..=0xfe, ..]) => 2,
            (Self::Gb2312, [0xa1..=0xfe, 0x8e | 0x8f | 0xa0 | 0xff, ..]) => return Err(2),
            (Self::Gb2312 | Self::EucJp, [0x80..=0x8d | 0x90..=0x9f, ..]) => 1,
            (Self::ShiftJis, [0x81..=0x9f | 0xe0..=0xfc, 0x40..=0x7e | 0x80..=0xfc, ..]) => 2,
            (Self::ShiftJis, [0xa1..=0xdf, ..]) => 1,
            (Self::EucJp, [0x8e, 0xa1..=0xdf, ..]) => 2,
            (Self::EucJp, [0x8f, 0xa1..=0xfe, 0xa1..=0xfe, ..]) => 3,
            (Self::EucJp, [0x8f, ..]) if is_stray(1) && is_stray(2) => return Err(3),
            (Self::EucJp, [0x8e | 0x8f | 0xa1..=0xfe, ..]) if is_stray(1) => return Err(2),
            _ => return Err(1),
        };
        Ok((None, length))
    }

    /// Writes `character` if the set has it.
    pub(super) fn push(self, out: &mut StrBuf, character: char) -> bool {
        let byte = match self {
            Self::Utf8 => {
                out.push(character.encode_utf8(&mut [0; 4]).as_bytes());
                return true;
            }
            Self::Latin1 => character.try_into().ok(),
            Self::SingleByte(_) if character.is_ascii() => Some(character as u8),
            Self::SingleByte(_) => (0x80..=0xff).find(|&byte| self.next(&[byte]) == Ok((Some(character), 1))),
            // The Japanese sets have the yen sign in the backslash's place.
            Self::ShiftJis | Self::EucJp if character == '\\' => None,
            _ => matches!(character, ' '..='}').then_some(character as u8),
        };
        byte.map(|byte| out.push_byte(byte)).is_some()
    }
}

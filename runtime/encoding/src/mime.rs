//! The encoded words of mail headers, as in RFC 2047.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scheme {
    Base64,
    Quoted,
}

impl Scheme {
    pub fn named(name: &[u8]) -> Option<Self> {
        match name.first()? {
            b'B' | b'b' => Some(Self::Base64),
            b'Q' | b'q' => Some(Self::Quoted),
            _ => None,
        }
    }

    /// A whole word. `is_plain` says which bytes the quoted scheme leaves alone.
    pub fn word(self, charset: &[u8], bytes: &[u8], is_plain: fn(u8) -> bool) -> Vec<u8> {
        let mut word = [&b"=?"[..], charset, if self == Self::Base64 { b"?B?" } else { b"?Q?" }].concat();
        match self {
            Self::Base64 => word.extend(BASE64.encode(bytes).bytes()),
            Self::Quoted => {
                for &byte in bytes {
                    if is_plain(byte) { word.push(byte) } else { word.extend(format!("={byte:02X}").bytes()) }
                }
            }
        }
        word.extend(b"?=");
        word
    }
}

pub struct Word<'a> {
    pub charset: &'a [u8],
    pub bytes: Vec<u8>,
    pub length: usize,
}

/// The encoded word that starts `text`.
pub fn read_word(text: &[u8]) -> Option<Word<'_>> {
    let mut parts = text.strip_prefix(b"=?")?.splitn(4, |&byte| byte == b'?');
    let (charset, scheme, body) = (parts.next()?, parts.next().filter(|it| it.len() == 1)?, parts.next()?);
    parts.next().filter(|rest| rest.starts_with(b"="))?;
    let bytes = match Scheme::named(scheme)? {
        Scheme::Base64 => {
            let digits: Vec<_> = body.iter().copied().filter(|byte| !b"= \t\r\n".contains(byte)).collect();
            // One digit alone holds no byte.
            BASE64.decode(&digits[..digits.len() - usize::from(digits.len() % 4 == 1)]).ok()?
        }
        Scheme::Quoted => unquote(body),
    };
    // A language may follow the name, as in RFC 2231.
    Some(Word { charset: charset.split(|&byte| byte == b'*').next()?, bytes, length: charset.len() + body.len() + 7 })
}

fn unquote(mut body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(body.len());
    while let [first, rest @ ..] = body {
        let digit = |at: usize| char::from(*rest.get(at)?).to_digit(16);
        let (byte, used) = match (first, digit(0).zip(digit(1))) {
            (b'=', Some((high, low))) => ((high * 16 + low) as u8, 2),
            (b'_', _) => (b' ', 0),
            _ => (*first, 0),
        };
        bytes.push(byte);
        body = &rest[used..];
    }
    bytes
}

/// Cuts the longest start off `points` whose `word` is at most `room` bytes long, but at least one character.
pub fn take_word(points: &mut &[u32], room: usize, word: impl Fn(&[u32]) -> Vec<u8>) -> Vec<u8> {
    let counts: Vec<_> = (2..=points.len().min(room)).collect();
    let count = (1 + counts.partition_point(|&count| word(&points[..count]).len() <= room)).min(points.len());
    let (taken, rest) = points.split_at(count);
    *points = rest;
    word(taken)
}

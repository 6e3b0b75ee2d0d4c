//! Character encodings, as mbstring and iconv share them. This crate knows no PHP value.

mod decode;
mod encode;
mod list;
pub mod mime;
pub mod search;
mod table;
pub mod utf8;

pub use encode::Encoder;
pub use list::{ASCII, ENCODINGS, UTF_8};
use table::CodePage;

/// What decoding gives for an invalid sequence.
pub const INVALID: u32 = u32::MAX;
/// What decoding gives for a sequence that the end of the text cuts short.
pub const TRUNCATED: u32 = u32::MAX - 1;

pub fn is_error(point: u32) -> bool {
    point >= TRUNCATED
}

pub struct Encoding {
    pub name: &'static str,
    pub mime_name: Option<&'static str>,
    pub aliases: &'static [&'static str],
    /// Whether mbstring knows it. iconv knows more code pages.
    pub is_listed: bool,
    form: Form,
}

#[derive(Clone, Copy)]
enum Form {
    Utf8,
    Ascii,
    Latin1,
    Wide(Wide, Order),
    Page(&'static CodePage),
    Utf7(Utf7),
    Jis(Jis),
    Iso2022Kr,
    Hz,
}

/// The variants of ISO-2022-JP.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Jis {
    Standard,
    /// It may shift to half-width kana and JIS X 0212.
    Extended,
    /// It has Microsoft's rows.
    Windows(Kana),
}

/// How half-width kana are written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kana {
    Widened,
    Escaped,
    ShiftedOut,
}

impl Jis {
    fn page(self) -> &'static CodePage {
        if matches!(self, Self::Windows(_)) { &list::CP51932 } else { &list::EUC_JP }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wide {
    Ucs2,
    Utf16,
    Ucs4,
    Utf32,
}

impl Wide {
    fn unit(self) -> usize {
        if matches!(self, Self::Ucs2 | Self::Utf16) { 2 } else { 4 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    /// Big-endian, unless a byte order mark says otherwise.
    Marked,
    Big,
    Little,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Utf7 {
    Plain,
    Imap,
}

impl Utf7 {
    fn shift(self) -> u8 {
        if self == Self::Imap { b'&' } else { b'+' }
    }

    fn alphabet(self) -> &'static [u8] {
        if self == Self::Imap { base64::alphabet::IMAP_MUTF7.as_str() } else { base64::alphabet::STANDARD.as_str() }
            .as_bytes()
    }
}

impl PartialEq for Encoding {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Encoding {
    /// The encoding with this name, MIME name or alias, in any case.
    pub fn find(name: &[u8]) -> Option<&'static Self> {
        let is = |other: &str| name.eq_ignore_ascii_case(other.as_bytes());
        if is(UTF_8.name) {
            return Some(UTF_8);
        }
        (ENCODINGS.iter().find(|it| is(it.name)))
            .or_else(|| ENCODINGS.iter().find(|it| it.mime_name.is_some_and(is)))
            .or_else(|| ENCODINGS.iter().find(|it| it.aliases.iter().copied().any(is)))
    }

    /// Whether it is a way to spell other text, such as Base64. This crate sees only its bytes.
    pub fn is_transfer(&self) -> bool {
        ENCODINGS[..4].as_ptr_range().contains(&std::ptr::from_ref(self))
    }

    pub fn is_utf8(&self) -> bool {
        matches!(self.form, Form::Utf8)
    }

    /// Whether text that is all ASCII has the same bytes in it.
    pub fn extends_ascii(&self) -> bool {
        matches!(self.form, Form::Utf8 | Form::Ascii | Form::Latin1 | Form::Page(_))
    }

    /// Whether a character's bytes depend on those before it.
    pub fn is_stateful(&self) -> bool {
        !self.extends_ascii() && !matches!(self.form, Form::Wide(..))
    }

    /// The bytes of every character, if that is one number.
    pub fn fixed_width(&self) -> Option<usize> {
        match self.form {
            Form::Ascii | Form::Latin1 => Some(1),
            Form::Page(page) if page.is_single_byte() => Some(1),
            Form::Wide(wide, _) if wide != Wide::Utf16 => Some(wide.unit()),
            _ => None,
        }
    }

    /// The length of the character that starts `text`, by its first unit alone. The encoding must not be stateful.
    pub fn char_length(&self, text: &[u8]) -> usize {
        let length = match (self.form, text) {
            (Form::Utf8, [first, ..]) => utf8::length_of(*first),
            (Form::Page(page), _) => page.table().char_length(text),
            (Form::Wide(Wide::Utf16, Order::Little), [_, 0xd8..=0xdb, ..]) => 4,
            (Form::Wide(Wide::Utf16, Order::Big | Order::Marked), [0xd8..=0xdb, ..]) => 4,
            (Form::Wide(wide, _), _) => wide.unit(),
            _ => 1,
        };
        length.min(text.len())
    }

    /// How much of the start of `text` can be decoded before more has come.
    pub fn settled_length(&self, text: &[u8]) -> usize {
        // A shift or a byte order mark governs all that follows it.
        if self.is_stateful() || matches!(self.form, Form::Wide(_, Order::Marked)) {
            return 0;
        }
        let mut end = 0;
        while end < text.len() {
            let rest = &text[end..];
            let mut padded = [0; 4];
            padded[..rest.len().min(4)].copy_from_slice(&rest[..rest.len().min(4)]);
            match self.char_length(&padded) {
                length if length <= rest.len() => end += length,
                _ => break,
            }
        }
        end
    }

    pub fn is_valid(&self, text: &[u8]) -> bool {
        match self.form {
            Form::Utf8 => utf8::is_valid(text),
            _ if self.extends_ascii() && text.is_ascii() => true,
            _ => !self.decode(text).into_iter().any(is_error),
        }
    }
}

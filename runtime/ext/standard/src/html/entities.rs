//! The named entities, and the characters that each kind of document allows.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doctype {
    Html4,
    Xml,
    Xhtml,
    Html5,
}

/// One character or two.
pub(super) type Characters = (char, Option<char>);

pub(super) struct Table {
    by_name: FxHashMap<&'static [u8], Characters>,
    pub(super) by_characters: BTreeMap<Characters, &'static str>,
}

/// Each line holds one or two code points, joined by `+`, and their names, starting with the one that PHP writes.
fn read(lines: &'static str) -> Table {
    let mut table = Table { by_name: FxHashMap::default(), by_characters: BTreeMap::new() };
    for (codes, names) in lines.lines().filter_map(|line| line.split_once(' ')) {
        let mut codes = codes.split('+').filter_map(|code| char::from_u32(u32::from_str_radix(code, 16).ok()?));
        let characters = (codes.next().unwrap_or_default(), codes.next());
        for name in names.split(' ') {
            table.by_name.insert(name.as_bytes(), characters);
            table.by_characters.entry(characters).or_insert(name);
        }
    }
    table
}

static HTML4: LazyLock<Table> = LazyLock::new(|| read(include_str!("html4.txt")));
static HTML5: LazyLock<Table> = LazyLock::new(|| read(include_str!("html5.txt")));

impl Doctype {
    pub(super) fn table(self) -> &'static Table {
        if self == Self::Html5 { &HTML5 } else { &HTML4 }
    }

    pub(super) fn basic_name(self, character: u8) -> Option<&'static str> {
        Some(match character {
            b'&' => "amp",
            b'<' => "lt",
            b'>' => "gt",
            b'"' => "quot",
            b'\'' if self == Self::Html4 => "#039",
            b'\'' => "apos",
            _ => return None,
        })
    }

    pub(super) fn resolve(self, name: &[u8], knows_all: bool) -> Option<Characters> {
        let basic = b"&<>\"'".iter().find(|&&byte| self.basic_name(byte).map(str::as_bytes) == Some(name));
        basic.map(|&byte| (byte.into(), None)).or_else(|| match knows_all && self != Self::Xml {
            true => self.table().by_name.get(name).copied(),
            false => None,
        })
    }

    pub(super) fn allows(self, code: u32) -> bool {
        match (self, code) {
            (_, 0x09 | 0x0a | 0x0d | 0x20..=0x7e | 0xa0..=0xd7ff) => true,
            (Self::Html5, 0x0c) | (Self::Xml | Self::Xhtml, 0x7f..=0x9f) => true,
            (Self::Html4, 0xe000..=0x10_ffff) => true,
            (Self::Html5, 0xe000..=0x10_ffff) => is_character(code),
            (_, 0xe000..=0x10_ffff) => !matches!(code, 0xfffe | 0xffff),
            _ => false,
        }
    }

    /// Whether `&#code;` is valid, which is laxer than whether the character is.
    pub(super) fn allows_reference(self, code: u32) -> bool {
        match self {
            Self::Html4 => true,
            Self::Html5 => matches!(code, 0x09 | 0x0a | 0x0c | 0x20..=0x7e) || code >= 0xa0 && is_character(code),
            Self::Xml | Self::Xhtml => self.allows(code),
        }
    }
}

fn is_character(code: u32) -> bool {
    code & 0xffff < 0xfffe && !(0xfdd0..=0xfdef).contains(&code)
}

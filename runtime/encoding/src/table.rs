//! Code pages. Each table is derived from `encoding_rs` on first use, and corrected where the web's mapping differs.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use crate::{INVALID, TRUNCATED};

/// Marks a byte that starts a longer sequence.
const LEAD: u32 = TRUNCATED - 1;

pub(crate) struct CodePage {
    base: &'static encoding_rs::Encoding,
    /// The bytes that start longer sequences.
    leads: &'static [RangeInclusive<u8>],
    /// Whether a code of the base is part of this page.
    has: fn(u32) -> bool,
    /// Runs of codes with other characters: the first code, and the characters.
    changes: &'static [(u32, &'static str)],
    /// Whether the bytes from 0x80 to 0x9F are control characters.
    has_controls: bool,
    /// Where PHP maps otherwise still, as `corrections/record.php` prints it.
    corrections: &'static str,
    table: OnceLock<Table>,
}

pub(crate) struct Table {
    singles: [u32; 256],
    /// By [`pair_index`].
    pairs: Vec<u16>,
    /// By character.
    codes: Vec<u32>,
    is_euc_jp: bool,
    is_gb18030: bool,
    is_euc_tw: bool,
}

impl CodePage {
    pub(crate) const fn new(base: &'static encoding_rs::Encoding, changes: &'static [(u32, &'static str)]) -> Self {
        Self::double(base, &[], |_| true, changes)
    }

    pub(crate) const fn double(
        base: &'static encoding_rs::Encoding,
        leads: &'static [RangeInclusive<u8>],
        has: fn(u32) -> bool,
        changes: &'static [(u32, &'static str)],
    ) -> Self {
        Self { base, leads, has, changes, has_controls: false, corrections: "", table: OnceLock::new() }
    }

    pub(crate) const fn with_controls(mut self) -> Self {
        self.has_controls = true;
        self
    }

    pub(crate) const fn corrected(mut self, corrections: &'static str) -> Self {
        self.corrections = corrections;
        self
    }

    pub(crate) fn is_single_byte(&self) -> bool {
        self.leads.is_empty()
    }

    pub(crate) fn table(&self) -> &Table {
        self.table.get_or_init(|| self.build())
    }

    fn build(&self) -> Table {
        let is_euc_jp = self.base == encoding_rs::EUC_JP;
        let pairs = vec![0; if self.is_single_byte() { 0 } else { 1 << 16 }];
        let is_gb18030 = self.base == encoding_rs::GB18030;
        let is_euc_tw = self.base == encoding_rs::X_USER_DEFINED && !self.is_single_byte();
        let mut table =
            Table { singles: [INVALID; 256], pairs, codes: vec![0; 1 << 16], is_euc_jp, is_gb18030, is_euc_tw };
        let leads = self.leads.iter().cloned().flatten().map(u32::from);
        let doubles = leads.clone().flat_map(|lead| (0x40..0xff).map(move |trail| lead << 8 | trail));
        let triples = (0x8f_a1a1..0x8f_feff).filter(|_| is_euc_jp);
        let changes = self.changes.iter().flat_map(|&(first, text)| (first..).zip(text.chars().map(u32::from)));
        let controls = (0x80..0xa0).filter(|_| self.has_controls).map(|code| (code, code));
        let codes = (0..0x100).chain(doubles).chain(triples).filter(|&code| code < 0x80 || (self.has)(code));
        let found = codes.filter_map(|code| Some((code, decode_with(self.base, significant(&code.to_be_bytes()))?)));
        for (code, point) in found.chain(controls).chain(changes).filter(|&(_, point)| point <= 0xffff) {
            table.assign(code, point);
            // Where two codes have one character, the base knows which is usual.
            let known = &mut table.codes[point as usize];
            if *known == 0
                || code < 0x1_0000
                    && *known >= 0x80
                    && encode_with(self.base, point).is_none_or(|usual| usual != *known)
            {
                *known = code;
            }
        }
        // A change may have given a single byte to another character.
        for (code, point) in table.codes.iter_mut().zip(0..) {
            if table.singles.get(*code as usize).is_some_and(|&single| single != point) {
                *code = 0;
            }
        }
        let corrections = self.corrections.lines().filter(|line| !line.is_empty());
        corrections.for_each(|line| table.correct(line).expect("a correction is well formed"));
        leads.for_each(|lead| table.singles[lead as usize] = LEAD);
        table
    }
}

/// A code's bytes, without leading zeros.
pub(crate) fn significant(code: &[u8; 4]) -> &[u8] {
    &code[code.iter().position(|&byte| byte != 0).unwrap_or(3)..]
}

/// Longer codes lose their prefix, and top bits that tell their planes apart.
fn pair_index(code: u32) -> usize {
    (match code >> 16 {
        0 | 0x8ea1 => code & 0xffff,
        0x8eae => code & 0x7f7f,
        _ => code & 0x7fff,
    }) as usize
}

fn decode_with(base: &'static encoding_rs::Encoding, code: &[u8]) -> Option<u32> {
    let text = base.decode_without_bom_handling_and_without_replacement(code)?;
    let mut chars = text.chars();
    chars.next().filter(|_| chars.next().is_none()).map(u32::from)
}

fn encode_with(base: &'static encoding_rs::Encoding, point: u32) -> Option<u32> {
    let mut buffer = [0; 4];
    let (bytes, _, failed) = base.encode(char::from_u32(point)?.encode_utf8(&mut buffer));
    (!failed).then(|| bytes.iter().fold(0, |code, &byte| code << 8 | u32::from(byte)))
}

impl Table {
    fn assign(&mut self, code: u32, point: u32) {
        match code {
            ..0x100 => self.singles[code as usize] = if point == 0 && code != 0 { INVALID } else { point },
            _ => self.pairs[pair_index(code)] = point as u16,
        }
    }

    /// Applies `decode|encode FIRST COUNT TARGET`, in hexadecimal. A target of 0 removes the run.
    /// `both FIRST CHARACTERS` gives the characters of successive codes.
    fn correct(&mut self, line: &str) -> Option<()> {
        let (direction, numbers) = line.split_once(' ')?;
        if direction == "both" {
            let (first, text) = numbers.split_once(' ')?;
            for (code, char) in (u32::from_str_radix(first, 16).ok()?..).zip(text.chars()) {
                self.assign(code, char.into());
                self.codes[char as usize] = code;
            }
            return Some(());
        }
        let mut numbers = numbers.split(' ').filter_map(|number| u32::from_str_radix(number, 16).ok());
        let (first, count, target) = (numbers.next()?, numbers.next()?, numbers.next()?);
        for (from, to) in (0..count).map(|step| (first + step, if target == 0 { 0 } else { target + step })) {
            if direction == "decode" { self.assign(from, to) } else { self.codes[from as usize] = to }
        }
        Some(())
    }

    pub(crate) fn char_length(&self, text: &[u8]) -> usize {
        match *text {
            [first, ..] if self.singles[usize::from(first)] != LEAD => 1,
            [0x8f, ..] if self.is_euc_jp => 3,
            [0x8e, 0xa1 | 0xa2 | 0xae, ..] if self.is_euc_tw => 4,
            [_, b'0'..=b'9', ..] if self.is_gb18030 => 4,
            _ => 2,
        }
    }

    /// The first character of `text`, which is not empty, and its length.
    #[inline]
    pub(crate) fn decode(&self, text: &[u8]) -> (u32, usize) {
        let single = self.singles[usize::from(text[0])];
        if single != LEAD {
            return (single, 1);
        }
        let length = self.char_length(text);
        let point = match text.get(..length) {
            None => return (TRUNCATED, text.len()),
            Some(&[lead, trail]) => self.pairs[usize::from(lead) << 8 | usize::from(trail)].into(),
            Some(&[_, row @ 0x80..=0xff, cell]) => self.pairs[usize::from(row & 0x7f) << 8 | usize::from(cell)].into(),
            Some(&[0x8e, plane, row @ 0xa1..=0xfe, cell @ 0xa1..=0xfe]) if self.is_euc_tw => {
                self.pairs[pair_index(u32::from_be_bytes([0x8e, plane, row, cell]))].into()
            }
            Some(code) if self.is_gb18030 => decode_with(encoding_rs::GB18030, code).unwrap_or(0),
            Some(_) => 0,
        };
        (if point == 0 { INVALID } else { point }, length)
    }

    #[inline]
    pub(crate) fn encode(&self, point: u32) -> Option<u32> {
        match self.codes.get(point as usize) {
            Some(&code) if code != 0 || point == 0 => Some(code),
            _ if self.is_gb18030 => encode_with(encoding_rs::GB18030, point),
            _ => None,
        }
    }
}

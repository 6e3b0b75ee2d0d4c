//! Code points to bytes.

use crate::list::{EUC_CN, EUC_KR};
use crate::table::significant;
use crate::{Encoding, Form, Jis, Kana, Order, Utf7, Wide, is_error};

/// The full-width forms of the half-width kana, in their order.
const WIDE_KANA: &str = "。「」、・ヲァィゥェォャュョッーアイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワン゛゜";

#[derive(Clone)]
pub struct Encoder {
    form: Form,
    bytes: Vec<u8>,
    /// The sequence that left ASCII, if one is in force.
    shift: &'static [u8],
    /// UTF-7's bits that fill no digit yet, and their count.
    pending: (u32, u32),
    /// Whether ISO-2022-KR's header has been written.
    is_announced: bool,
    last: u32,
}

impl Encoder {
    pub fn new(encoding: &Encoding, capacity: usize) -> Self {
        Self {
            form: encoding.form,
            bytes: Vec::with_capacity(capacity),
            shift: b"",
            pending: (0, 0),
            is_announced: false,
            last: 0,
        }
    }

    /// Writes a character, and says whether the encoding has it.
    #[inline]
    pub fn push(&mut self, point: u32) -> bool {
        let is_written = !is_error(point) && self.write(point).is_some();
        self.last = point;
        is_written
    }

    /// Takes what has been written so far.
    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.unshift();
        self.bytes
    }

    #[inline]
    fn write(&mut self, point: u32) -> Option<()> {
        match self.form {
            Form::Utf8 | Form::Ascii | Form::Latin1 if point < 0x80 => self.bytes.push(point as u8),
            Form::Utf8 => self.bytes.extend_from_slice(char::from_u32(point)?.encode_utf8(&mut [0; 4]).as_bytes()),
            Form::Ascii => return None,
            Form::Latin1 => self.bytes.push(point.try_into().ok()?),
            Form::Page(page) => self.bytes.extend_from_slice(significant(&page.table().encode(point)?.to_be_bytes())),
            Form::Wide(Wide::Utf16, order) if point > 0xffff => {
                char::from_u32(point)?
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .for_each(|&unit| self.unit(unit.into(), 2, order));
            }
            Form::Wide(Wide::Ucs2, _) if point > 0xffff => return None,
            Form::Wide(Wide::Utf32, _) if point > 0x10_ffff => return None,
            Form::Wide(kind, order) => self.unit(point, kind.unit(), order),
            Form::Utf7(kind) => self.utf7(char::from_u32(point)?, kind),
            Form::Hz if point == '~'.into() => self.shifted(b"", 0x7e7e),
            Form::Hz | Form::Jis(_) if point < 0x80 => self.shifted(b"", point),
            Form::Jis(kind) => self.jis(point, kind)?,
            Form::Iso2022Kr => {
                let code = EUC_KR.table().encode(point)?;
                if !std::mem::replace(&mut self.is_announced, true) {
                    self.bytes.extend_from_slice(b"\x1b$)C");
                }
                self.shifted(if code < 0x80 { b"" } else { b"\x0e" }, code);
            }
            Form::Hz => self.shifted(b"~{", EUC_CN.table().encode(point)?),
        }
        Some(())
    }

    fn jis(&mut self, point: u32, kind: Jis) -> Option<()> {
        let encode = |point| kind.page().table().encode(point);
        // Microsoft's table has six characters under other code points, and both are taken.
        let code = encode(point).or_else(|| Jis::Standard.page().table().encode(point).filter(|&code| code <= 0xffff));
        match (point, code, kind) {
            (0xa5, ..) => self.shifted(b"\x1b(J", 0x5c),
            (0x203e, ..) => self.shifted(b"\x1b(J", 0x7e),
            (_, Some(code @ 0xa1a1..=0xffff), _) => self.shifted(b"\x1b$B", code),
            (_, Some(code @ 0x1_0000..), Jis::Extended) => self.shifted(b"\x1b$(D", code & 0xffff),
            (_, Some(code @ 0x8ea1..=0x8edf), Jis::Extended | Jis::Windows(Kana::Escaped)) => {
                self.shifted(b"\x1b(I", code & 0xff)
            }
            (_, Some(code @ 0x8ea1..=0x8edf), Jis::Windows(Kana::ShiftedOut)) => {
                if self.shift != b"\x0e" {
                    self.unshift();
                }
                self.shifted(b"\x0e", code & 0xff);
            }
            (_, Some(code @ 0x8ea1..=0x8edf), Jis::Windows(Kana::Widened)) => {
                // A sound mark joins the kana before it, whose voiced forms have the next codes.
                match (self.last, point, self.bytes.last_mut()) {
                    (0xff73, 0xff9e, Some(cell)) => *cell = 0x74,
                    (0xff76..=0xff84 | 0xff8a..=0xff8e, 0xff9e, Some(cell)) => *cell += 1,
                    (0xff8a..=0xff8e, 0xff9f, Some(cell)) => *cell += 2,
                    _ => self.shifted(b"\x1b$B", encode(WIDE_KANA.chars().nth(code as usize - 0x8ea1)?.into())?),
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn unit(&mut self, unit: u32, size: usize, order: Order) {
        match order {
            Order::Little => self.bytes.extend_from_slice(&unit.to_le_bytes()[..size]),
            Order::Big | Order::Marked => self.bytes.extend_from_slice(&unit.to_be_bytes()[4 - size..]),
        }
    }

    fn shifted(&mut self, shift: &'static [u8], code: u32) {
        if shift.is_empty() || self.shift == b"\x0e" && shift != self.shift {
            self.unshift();
        }
        if std::mem::replace(&mut self.shift, shift) != shift {
            self.bytes.extend_from_slice(shift);
        }
        self.bytes.extend_from_slice(significant(&(code & 0x7f7f).to_be_bytes()));
    }

    fn unshift(&mut self) {
        let shift = std::mem::take(&mut self.shift);
        if shift.is_empty() {
            return;
        }
        if let (Form::Utf7(kind), (bits, count @ 1..)) = (self.form, std::mem::take(&mut self.pending)) {
            self.bytes.push(kind.alphabet()[(bits << (6 - count)) as usize & 63]);
        }
        self.bytes.extend_from_slice(match self.form {
            _ if shift == b"\x0e" => b"\x0f",
            Form::Jis(_) => b"\x1b(B",
            Form::Hz => b"~}",
            _ => b"-",
        });
    }

    fn utf7(&mut self, char: char, kind: Utf7) {
        let needs_dash = char.is_ascii_alphanumeric() || "\0/-".contains(char);
        let is_direct = if kind == Utf7::Imap {
            (' '..='~').contains(&char)
        } else {
            needs_dash || " \t\r\n'(),.:?".contains(char)
        };
        if is_direct {
            let was_shifted = !self.shift.is_empty();
            self.unshift();
            if was_shifted && kind == Utf7::Plain && !needs_dash {
                self.bytes.pop();
            }
            self.bytes.push(char as u8);
            return self.bytes.extend((char == '&').then_some(b'-'));
        }
        if std::mem::replace(&mut self.shift, b"+").is_empty() {
            self.bytes.push(kind.shift());
        }
        for &mut unit in char.encode_utf16(&mut [0; 2]) {
            let (bits, count) = &mut self.pending;
            (*bits, *count) = (*bits << 16 | u32::from(unit), *count + 16);
            while *count >= 6 {
                *count -= 6;
                self.bytes.push(kind.alphabet()[(*bits >> *count) as usize & 63]);
            }
        }
    }
}

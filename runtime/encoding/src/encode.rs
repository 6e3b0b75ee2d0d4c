//! Code points to bytes.

use crate::list::{EUC_CN, EUC_JP, EUC_KR};
use crate::table::significant;
use crate::{Encoding, Form, Order, Utf7, Wide, is_error};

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
}

impl Encoder {
    pub fn new(encoding: &Encoding, capacity: usize) -> Self {
        Self {
            form: encoding.form,
            bytes: Vec::with_capacity(capacity),
            shift: b"",
            pending: (0, 0),
            is_announced: false,
        }
    }

    /// Writes a character, and says whether the encoding has it.
    #[inline]
    pub fn push(&mut self, point: u32) -> bool {
        !is_error(point) && self.write(point).is_some()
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
            Form::Hz | Form::Jis { .. } if point < 0x80 => self.shifted(b"", point),
            Form::Jis { is_extended } => match (point, EUC_JP.table().encode(point)) {
                (0xa5, _) => self.shifted(b"\x1b(J", 0x5c),
                (0x203e, _) => self.shifted(b"\x1b(J", 0x7e),
                (_, Some(code @ 0xa1a1..=0xffff)) => self.shifted(b"\x1b$B", code),
                (_, Some(code @ 0x1_0000..)) if is_extended => self.shifted(b"\x1b$(D", code & 0xffff),
                (_, Some(code)) if is_extended => self.shifted(b"\x1b(I", code & 0xff),
                _ => return None,
            },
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

    fn unit(&mut self, unit: u32, size: usize, order: Order) {
        match order {
            Order::Little => self.bytes.extend_from_slice(&unit.to_le_bytes()[..size]),
            Order::Big | Order::Marked => self.bytes.extend_from_slice(&unit.to_be_bytes()[4 - size..]),
        }
    }

    fn shifted(&mut self, shift: &'static [u8], code: u32) {
        if shift.is_empty() {
            self.unshift();
        } else if std::mem::replace(&mut self.shift, shift) != shift {
            self.bytes.extend_from_slice(shift);
        }
        self.bytes.extend_from_slice(significant(&(code & 0x7f7f).to_be_bytes()));
    }

    fn unshift(&mut self) {
        if std::mem::take(&mut self.shift).is_empty() {
            return;
        }
        if let (Form::Utf7(kind), (bits, count @ 1..)) = (self.form, std::mem::take(&mut self.pending)) {
            self.bytes.push(kind.alphabet()[(bits << (6 - count)) as usize & 63]);
        }
        self.bytes.extend_from_slice(match self.form {
            Form::Jis { .. } => b"\x1b(B",
            Form::Iso2022Kr => b"\x0f",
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

//! Arrays of literals, as the bytes that the runtime's `array_literal::decode` reads.

use php2rs_ir::{ArrayItem, Expr, ExprKind, Literal};

/// The bytes, if making the array can have no effect.
pub(crate) fn encode(items: &[ArrayItem]) -> Option<Vec<u8>> {
    let mut encoder = Encoder::default();
    encoder.array(items)?;
    Some(encoder.bytes)
}

#[derive(Default)]
struct Encoder {
    bytes: Vec<u8>,
}

impl Encoder {
    fn word(&mut self, letter: u8, word: u64) {
        self.bytes.push(letter);
        self.bytes.extend(word.to_le_bytes());
    }

    fn array(&mut self, items: &[ArrayItem]) -> Option<()> {
        self.word(b'a', items.len() as u64);
        for item in items {
            let ArrayItem::Value { key, value } = item else { return None };
            if let Some(key) = key {
                // Other keys convert with a diagnostic, and after the largest no element can be appended.
                match &key.kind {
                    ExprKind::Literal(Literal::Int(..0x4000_0000_0000_0000)) => {}
                    ExprKind::Literal(Literal::String(text)) if !text.starts_with(b"922337203685477") => {}
                    _ => return None,
                }
                self.bytes.push(b'k');
                self.value(key)?;
            }
            self.value(value)?;
        }
        Some(())
    }

    fn value(&mut self, value: &Expr) -> Option<()> {
        match &value.kind {
            ExprKind::Array(items) => return self.array(items),
            ExprKind::Literal(Literal::Null) => self.bytes.push(b'n'),
            ExprKind::Literal(Literal::Bool(flag)) => self.bytes.push(if *flag { b't' } else { b'f' }),
            ExprKind::Literal(Literal::Int(int)) => self.word(b'i', *int as u64),
            ExprKind::Literal(Literal::Float(float)) => self.word(b'd', float.to_bits()),
            ExprKind::Literal(Literal::String(text)) => {
                self.word(b's', text.len() as u64);
                self.bytes.extend(text);
            }
            _ => return None,
        }
        Some(())
    }
}

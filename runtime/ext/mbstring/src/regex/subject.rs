//! A text in its own encoding and in UTF-8.

use php2rs::{Str, StrBuf};
use php2rs_encoding::Encoding;

pub(super) struct Subject {
    pub(super) own: Str,
    pub(super) utf8: Str,
    /// Where each character starts in the two forms, and then their ends. It is empty if the forms are the same.
    starts: Vec<(usize, usize)>,
}

impl Subject {
    /// `None` says that the text is not valid.
    pub(super) fn new(text: &Str, encoding: &Encoding) -> Option<Self> {
        if encoding.is_utf8() || encoding.extends_ascii() && text.is_ascii() {
            return encoding.is_valid(text).then(|| Self { own: text.clone(), utf8: text.clone(), starts: Vec::new() });
        }
        let (mut utf8, mut starts, mut offset) = (StrBuf::new(), Vec::new(), 0);
        for point in encoding.decode(text) {
            starts.push((offset, utf8.len()));
            utf8.push(char::from_u32(point)?.encode_utf8(&mut [0; 4]).as_bytes());
            offset += encoding.char_length(&text[offset..]);
        }
        starts.push((offset, utf8.len()));
        Some(Self { own: text.clone(), utf8: utf8.finish(), starts })
    }

    /// The start of the first character at or after `offset`, which is within the text.
    pub(super) fn to_utf8(&self, offset: usize) -> usize {
        match self.starts.get(self.starts.partition_point(|start| start.0 < offset)) {
            Some(start) => start.1,
            None => offset + self.utf8[offset..].iter().take_while(|&byte| byte & 0xc0 == 0x80).count(),
        }
    }

    pub(super) fn to_own(&self, offset: usize) -> usize {
        self.starts.get(self.starts.partition_point(|start| start.1 < offset)).map_or(offset, |start| start.0)
    }

    /// Where the character at `offset` ends.
    pub(super) fn after(&self, offset: usize) -> usize {
        self.to_own(self.to_utf8(offset + 1))
    }
}

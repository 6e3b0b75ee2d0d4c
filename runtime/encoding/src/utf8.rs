//! Counting in UTF-8 without decoding it.

pub fn is_valid(text: &[u8]) -> bool {
    encoding_rs::Encoding::utf8_valid_up_to(text) == text.len()
}

pub fn starts_char(byte: u8) -> bool {
    byte as i8 >= -0x40
}

pub(crate) fn length_of(first: u8) -> usize {
    match first {
        0xc2..=0xdf => 2,
        0xe0..=0xef => 3,
        0xf0..=0xf7 => 4,
        _ => 1,
    }
}

/// The characters in valid text.
pub fn count(text: &[u8]) -> usize {
    // A sum that fits a byte lets the loop use the widest vectors.
    text.chunks(192)
        .map(|chunk| usize::from(chunk.iter().fold(0_u8, |sum, &byte| sum.wrapping_add(starts_char(byte).into()))))
        .sum()
}

/// Where character `index` of valid text starts. The end counts as a character.
pub fn offset(text: &[u8], mut index: usize) -> Option<usize> {
    let mut at = 0;
    // No character is shorter than a byte, so skipping `index` bytes never goes too far.
    while index > 16 {
        index -= count(text.get(at..at + index).inspect(|skipped| at += skipped.len())?);
    }
    (at..=text.len()).filter(|&at| text.get(at).is_none_or(|&byte| starts_char(byte))).nth(index)
}

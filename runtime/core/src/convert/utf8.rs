//! Reading UTF-8 that may be broken.

/// The character that `bytes` starts with and its length, or how many bytes PHP skips as one invalid sequence.
#[inline]
pub fn next_char(bytes: &[u8]) -> (Option<char>, usize) {
    let (length, least) = match bytes[0] {
        ascii @ ..0x80 => return (Some(ascii.into()), 1),
        0xc2..0xe0 => (2, 0x80),
        0xe0..0xf0 => (3, 0x800),
        0xf0..0xf5 => (4, 0x1_0000),
        _ => return (None, 1),
    };
    let tail = &bytes[1..length.min(bytes.len())];
    if tail.len() + 1 < length || tail.iter().any(|byte| byte & 0xc0 != 0x80) {
        return (None, 1 + tail.iter().take_while(|byte| !matches!(byte, ..0x80 | 0xc2..0xf5)).count());
    }
    let code = tail.iter().fold(u32::from(bytes[0] & 0x7f >> length), |code, byte| code << 6 | u32::from(byte & 0x3f));
    (char::from_u32(code).filter(|_| code >= least), length)
}

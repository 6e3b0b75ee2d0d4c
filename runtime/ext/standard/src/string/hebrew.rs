//! `hebrev`: Hebrew in ISO 8859-8, from logical to visual order.

use php2rs::{Str, StrBuf, php_function};

php2rs::export! {
    functions: [hebrev],
}

fn is_hebrew(byte: u8) -> bool {
    (0xe0..=0xfa).contains(&byte)
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// What takes the direction of the text around it.
fn is_neutral(byte: u8) -> bool {
    is_blank(byte) || byte.is_ascii_punctuation()
}

fn mirrored(byte: u8) -> u8 {
    const PAIRS: &[u8] = b"()[]<>{}/\\";
    PAIRS.iter().position(|&known| known == byte).map_or(byte, |at| PAIRS[at ^ 1])
}

/// The whole text as one line that runs from right to left.
fn reorder(text: &[u8]) -> Vec<u8> {
    let (mut line, mut at) = (Vec::with_capacity(text.len()), 0);
    let run =
        |from: usize, belongs: fn(u8) -> bool| from + text[from..].iter().take_while(|&&byte| belongs(byte)).count();
    while at < text.len() {
        if at > 0 || is_hebrew(text[0]) {
            let end = run(at, |byte| is_hebrew(byte) || is_neutral(byte) || byte == b'\n');
            line.extend(text[at..end].iter().map(|&byte| mirrored(byte)));
            at = end;
        }
        let other = &text[at..run(text.len().min(at + 1), |byte| !is_hebrew(byte) && byte != b'\n')];
        let last = other.iter().rposition(|&byte| !is_neutral(byte) || matches!(byte, b'/' | b'-'));
        let length = last.map_or(other.len().min(1), |last| last + 1);
        line.extend(other[..length].iter().rev());
        at += length;
    }
    line.reverse();
    line
}

#[php_function]
fn hebrev(string: &Str, #[default(0)] max_chars_per_line: i64) -> StrBuf {
    let (mut rest, mut out) = (reorder(string), StrBuf::with_capacity(string.len()));
    let most = usize::try_from(max_chars_per_line).map_or(0, |most| if most == 0 { usize::MAX } else { most });
    // The first line is at the right end.
    while let Some(last) = rest.len().checked_sub(1) {
        let window = last.saturating_sub(most);
        let found = rest[window..last].iter().rposition(|&byte| is_break(byte)).map(|at| window + at);
        let mut start = found
            .map_or(window, |at| rest[..at].iter().rposition(|&byte| !is_break(byte)).map_or(0, |before| before + 1));
        if last - start >= most
            && let Some(gap) = rest[start..last].iter().position(|&byte| is_blank(byte) || is_break(byte))
        {
            start += gap;
        }
        if is_blank(rest[start]) {
            rest[start] = b'\n';
        }
        let (breaks, line) = rest[start..].split_at(rest[start..].iter().take_while(|&&byte| is_break(byte)).count());
        out.push(line);
        out.push(breaks);
        rest.truncate(start);
    }
    out
}

//! How a word sounds.

use php2rs::{Result, Str, StrBuf, php_function, value_error};

php2rs::export! {
    functions: [soundex, metaphone],
}

#[php_function]
fn soundex(string: &Str) -> StrBuf {
    // A letter with no sound, marked 0, separates equal codes.
    const CODES: &[u8; 26] = b"01230120022455012623010202";
    let (mut out, mut last) = (StrBuf::new(), 0);
    for letter in string.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_uppercase) {
        let code = CODES[usize::from(letter - b'A')];
        match out.len() {
            0 => out.push_byte(letter),
            4 => break,
            _ if code != last && code != b'0' => out.push_byte(code),
            _ => {}
        }
        last = code;
    }
    out.push_repeated(b'0', 4 - out.len());
    out
}

#[php_function]
fn metaphone(string: &Str, #[default(0)] max_phonemes: i64) -> Result<StrBuf> {
    let most = usize::try_from(max_phonemes).map_err(|_| value_error!(2, "must be greater than or equal to 0"))?;
    let word: Vec<u8> = string.iter().take_while(|&&byte| byte != 0).map(u8::to_ascii_uppercase).collect();
    let mut at = word.iter().take_while(|byte| !byte.is_ascii_alphabetic()).count();
    let (sound, length): (&[u8], _) = match &word[at..] {
        [b'A', b'E', ..] => (b"E", 2),
        [b'G' | b'K' | b'P', b'N', ..] => (b"N", 2),
        [b'W', b'R', ..] => (b"R", 2),
        [b'W', next, ..] if *next == b'H' || is_vowel(*next) => (b"W", 2),
        [b'X', ..] => (b"S", 1),
        [first, ..] if is_vowel(*first) => (&word[at..=at], 1),
        _ => (b"", 0),
    };
    let mut out = StrBuf::new();
    out.push(sound);
    at += length;
    while at < word.len() && (most == 0 || out.len() < most) {
        let (sound, length) = pronounce(&word[..at], &word[at..]);
        out.push(sound);
        at += length;
    }
    Ok(out)
}

fn is_vowel(letter: u8) -> bool {
    b"AEIOU".contains(&letter)
}

/// The sound of the letters that `rest` starts with, and how many they are.
fn pronounce<'a>(before: &[u8], rest: &'a [u8]) -> (&'a [u8], usize) {
    let back = |distance: usize| before.len().checked_sub(distance).map_or(0, |index| before[index]);
    let (last, next) = (back(1), rest.get(1).copied().unwrap_or(0));
    let is_soft = b"EIY".contains(&next);
    let sound: &[u8] = match rest {
        [letter, ..] if *letter == last && *letter != b'C' => b"",
        [b'B', ..] if last == b'M' => b"",
        [b'C', b'I', b'A', ..] => return (b"X", 2),
        [b'C', ..] if is_soft => return (if last == b'S' { b"" } else { b"S" }, 2),
        [b'C' | b'S', b'H', ..] => return (b"X", 2),
        [b'D', b'G', b'E' | b'I' | b'Y', ..] => return (b"J", 2),
        [b'G', b'H', ..] if b"BDH".contains(&back(3)) || back(4) == b'H' => b"",
        [b'G', b'H', ..] => return (b"F", 2),
        [b'G', b'N', b'E', b'D', ..] => b"",
        [b'G', b'N', ..] if !rest.get(2).is_some_and(u8::is_ascii_alphabetic) => b"",
        [b'G', ..] if is_soft => b"J",
        [b'H', ..] if is_vowel(next) && !b"CGPST".contains(&last) => b"H",
        [b'K', ..] if last == b'C' => b"",
        [b'P', b'H', ..] | [b'V', ..] => b"F",
        [b'S' | b'T', b'I', b'O' | b'A', ..] => b"X",
        [b'T', b'H', ..] => return (b"0", 2),
        [b'T', b'C', b'H', ..] => b"",
        [b'W' | b'Y', ..] if is_vowel(next) => &rest[..1],
        [b'C' | b'G' | b'Q', ..] => b"K",
        [b'D', ..] => b"T",
        [b'X', ..] => b"KS",
        [b'Z', ..] => b"S",
        [b'B' | b'F' | b'J' | b'K' | b'L' | b'M' | b'N' | b'P' | b'R' | b'S' | b'T', ..] => &rest[..1],
        _ => b"",
    };
    (sound, 1)
}

//! `mb_convert_kana`.

use php2rs::{Result, Str, php_function, value_error};
use unicode_normalization::char::{compose, decompose_canonical};

use crate::convert::encode;
use crate::settings::encoding_of;

php2rs::export! {
    functions: [mb_convert_kana],
}

/// The full-width forms of U+FF61 and onward.
const FULL: &str = "。「」、・ヲァィゥェォャュョッーアイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワン゛゜";
const CONFLICTS: [&[u8; 2]; 16] =
    [b"Aa", b"An", b"Ar", b"Ra", b"Na", b"Rr", b"Nn", b"Ss", b"Mm", b"Cc", b"HK", b"hC", b"hc", b"kC", b"kc", b"Kk"];

fn moved(char: char, by: i32) -> char {
    char::from_u32((char as u32).wrapping_add_signed(by)).unwrap_or(char)
}

fn narrow(points: &mut Vec<u32>, katakana: char) {
    let plain = "ヮワヰイヱエ".chars().skip_while(|&it| it != katakana).nth(1).filter(|_| "ヮヰヱ".contains(katakana));
    decompose_canonical(plain.unwrap_or(katakana), |part| {
        let part = if matches!(part, '\u{3099}' | '\u{309a}') { moved(part, 2) } else { part };
        points.push(FULL.chars().position(|it| it == part).map_or(part.into(), |at| 0xff61 + at as u32));
    });
}

#[php_function]
fn mb_convert_kana(string: &Str, #[default("KV")] mode: &Str, #[default(null)] encoding: Option<&Str>) -> Result<Str> {
    if let Some(&flag) = mode.iter().find(|flag| !b"AaRrNnSsKkHhCcMmV".contains(flag)) {
        return Err(value_error!(2, "contains invalid flag: '{}'", char::from(flag)));
    }
    let has = |flag: u8| mode.contains(&flag);
    if let Some([one, other]) =
        CONFLICTS.iter().find(|pair| pair.iter().all(|&flag| has(flag))).map(|pair| pair.map(char::from))
    {
        return Err(value_error!(2, "must not combine '{one}' and '{other}' flags"));
    }
    let encoding = encoding_of(encoding, 3)?;
    let takes = |ascii: char, [all, letters, digits]: [u8; 3]| {
        has(all) && ('!'..='}').contains(&ascii) && !"\"'\\".contains(ascii)
            || has(letters) && ascii.is_ascii_alphabetic()
            || has(digits) && ascii.is_ascii_digit()
    };
    let (mut source, mut points) = (encoding.decode(string).into_iter().peekable(), Vec::with_capacity(string.len()));
    while let Some(point) = source.next() {
        let Some(char) = char::from_u32(point) else {
            points.push(point);
            continue;
        };
        let changed = match char {
            '!'..='~' if takes(char, *b"ARN") => moved(char, 0xfee0),
            '！'..='～' if takes(moved(char, -0xfee0), *b"arn") => moved(char, -0xfee0),
            '−' if has(b'a') => '-',
            ' ' if has(b'S') => '\u{3000}',
            '\u{3000}' if has(b's') => ' ',
            '\\' | '¥' if has(b'M') => '￥',
            '~' | '‾' if has(b'M') => '￣',
            '\'' if has(b'M') => '’',
            '"' if has(b'M') => '”',
            '￥' | '＼' if has(b'm') => '\\',
            '￣' | '‾' if has(b'm') => '~',
            '‘' | '’' if has(b'm') => '\'',
            '“' | '”' if has(b'm') => '"',
            '｡'..='ﾟ' if has(b'K') || has(b'H') => {
                let mut full = FULL.chars().nth(point as usize - 0xff61).unwrap_or(char);
                let mark = source.peek().filter(|mark| has(b'V') && matches!(mark, 0xff9e | 0xff9f));
                let voiced = mark.and_then(|mark| compose(full, char::from_u32(mark - 0xff9e + 0x3099)?));
                if let Some(voiced) = voiced.filter(|&it| it < 'ヴ' || it == 'ヴ' && has(b'K')) {
                    full = voiced;
                    source.next();
                }
                if has(b'H') && ('ァ'..='ン').contains(&full) { moved(full, -0x60) } else { full }
            }
            'ァ'..='ヴ' if has(b'k') => {
                narrow(&mut points, char);
                continue;
            }
            'ぁ'..='ん' | '、' | '。' | '「' | '」' | '゛' | '゜' | '・' | 'ー'
                if has(b'h') || has(b'k') && !('ぁ'..='ん').contains(&char) =>
            {
                narrow(&mut points, if ('ぁ'..='ん').contains(&char) { moved(char, 0x60) } else { char });
                continue;
            }
            'ぁ'..='ん' | 'ゝ' | 'ゞ' if has(b'C') => moved(char, 0x60),
            'ァ'..='ン' | 'ヽ' | 'ヾ' if has(b'c') => moved(char, -0x60),
            _ => char,
        };
        points.push(changed.into());
    }
    Ok(encode(&points, encoding))
}

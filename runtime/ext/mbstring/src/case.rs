//! Upper, lower, title and folded case.

use php2rs::{Piece, Result, Str, concat, php_function, value_error};
use php2rs_encoding::Encoding;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::convert::encode;
use crate::settings::encoding_of;
use crate::substring::part;

php2rs::export! {
    functions: [mb_convert_case, mb_strtoupper, mb_strtolower, mb_ucfirst, mb_lcfirst],
    constants: [MB_CASE_UPPER, MB_CASE_LOWER, MB_CASE_TITLE, MB_CASE_FOLD, MB_CASE_UPPER_SIMPLE, MB_CASE_LOWER_SIMPLE, MB_CASE_TITLE_SIMPLE, MB_CASE_FOLD_SIMPLE],
}

const MB_CASE_UPPER: i64 = 0;
const MB_CASE_LOWER: i64 = 1;
const MB_CASE_TITLE: i64 = 2;
const MB_CASE_FOLD: i64 = 3;
const MB_CASE_UPPER_SIMPLE: i64 = 4;
const MB_CASE_LOWER_SIMPLE: i64 = 5;
const MB_CASE_TITLE_SIMPLE: i64 = 6;
const MB_CASE_FOLD_SIMPLE: i64 = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Case {
    Upper,
    Lower,
    Title,
    Fold,
}

/// Whether one character may become several.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mapping {
    Full,
    Simple,
}

pub(crate) fn fold_simply(char: char) -> char {
    unicode_case_mapping::case_folded(char).and_then(|it| char::from_u32(it.get())).unwrap_or(char)
}

fn is_cased(char: char) -> bool {
    char.is_lowercase() || char.is_uppercase() || char.general_category() == GeneralCategory::TitlecaseLetter
}

fn is_ignorable(char: char) -> bool {
    use GeneralCategory::{EnclosingMark, Format, ModifierLetter, ModifierSymbol, NonspacingMark};
    !char.is_ascii_alphanumeric()
        && ("'.:·\u{387}՟״‘’․‧︓﹒﹕＇．：".contains(char)
            || matches!(
                char.general_category(),
                NonspacingMark | EnclosingMark | Format | ModifierLetter | ModifierSymbol
            ))
}

fn push_mapped(points: &mut Vec<u32>, char: char, case: Case, mapping: Mapping) {
    let start = points.len();
    match (case, mapping) {
        (Case::Upper, _) => points.extend(char.to_uppercase().map(u32::from)),
        (Case::Lower, _) => points.extend(char.to_lowercase().map(u32::from)),
        (Case::Title, _) => match unicode_case_mapping::to_titlecase(char) {
            [0, ..] => points.push(char.into()),
            title => points.extend(title.into_iter().filter(|&point| point != 0)),
        },
        (Case::Fold, Mapping::Full) if char == 'İ' => points.extend([0x69, 0x307]),
        // The characters that fold to several are those with several in upper case.
        (Case::Fold, Mapping::Full) if fold_simply(char).to_uppercase().len() > 1 => {
            points.extend(fold_simply(char).to_uppercase().map(fold_simply).map(u32::from));
        }
        (Case::Fold, _) => points.push(fold_simply(char).into()),
    }
    if mapping == Mapping::Simple && points.len() > start + 1 {
        points.truncate(start + usize::from(case == Case::Lower));
        match case {
            Case::Upper => push_mapped(points, char, Case::Title, mapping),
            Case::Title | Case::Fold => points.push(char.into()),
            Case::Lower => {}
        }
    }
}

fn change(text: &Str, case: Case, mapping: Mapping, encoding: &Encoding) -> Str {
    let is_turkish = encoding.name == "ISO-8859-9";
    if case != Case::Title && encoding.extends_ascii() && !is_turkish && text.is_ascii() {
        let mut changed = text.clone();
        if case == Case::Upper {
            changed.edit(0).make_ascii_uppercase()
        } else {
            changed.edit(0).make_ascii_lowercase()
        }
        return changed;
    }
    let source = encoding.decode(text);
    let meets_cased = |points: &mut dyn Iterator<Item = &u32>| {
        points.map_while(|&point| char::from_u32(point)).find(|&char| !is_ignorable(char)).is_some_and(is_cased)
    };
    let (mut points, mut in_word) = (Vec::with_capacity(source.len()), false);
    for (at, &point) in source.iter().enumerate() {
        let Some(char) = char::from_u32(point) else {
            points.push(point);
            continue;
        };
        let wanted = if in_word { Case::Lower } else { case };
        match (char, wanted) {
            ('i', Case::Upper | Case::Title) if is_turkish => points.push('İ'.into()),
            ('I', Case::Lower | Case::Fold) if is_turkish => points.push('ı'.into()),
            ('İ', Case::Lower | Case::Fold) if is_turkish => points.push('i'.into()),
            ('Σ', Case::Lower)
                if mapping == Mapping::Full
                    && meets_cased(&mut source[..at].iter().rev())
                    && !meets_cased(&mut source[at + 1..].iter()) =>
            {
                points.push('ς'.into())
            }
            _ => push_mapped(&mut points, char, wanted, mapping),
        }
        if case == Case::Title && !is_ignorable(char) {
            in_word = is_cased(char);
        }
    }
    encode(&points, encoding)
}

#[php_function]
fn mb_convert_case(string: &Str, mode: i64, #[default(null)] encoding: Option<&Str>) -> Result<Str> {
    let encoding = encoding_of(encoding, 3)?;
    if !(MB_CASE_UPPER..=MB_CASE_FOLD_SIMPLE).contains(&mode) {
        return Err(value_error!(2, "must be one of the MB_CASE_* constants"));
    }
    let case = [Case::Upper, Case::Lower, Case::Title, Case::Fold][mode as usize % 4];
    Ok(change(string, case, if mode < MB_CASE_UPPER_SIMPLE { Mapping::Full } else { Mapping::Simple }, encoding))
}

#[php_function]
fn mb_strtoupper(string: &Str, #[default(null)] encoding: Option<&Str>) -> Result<Str> {
    Ok(change(string, Case::Upper, Mapping::Full, encoding_of(encoding, 2)?))
}

#[php_function]
fn mb_strtolower(string: &Str, #[default(null)] encoding: Option<&Str>) -> Result<Str> {
    Ok(change(string, Case::Lower, Mapping::Full, encoding_of(encoding, 2)?))
}

fn change_first(text: &Str, case: Case, encoding: &Encoding) -> Str {
    let first = part(text, 0..1, encoding);
    match change(&first, case, Mapping::Full, encoding) {
        changed if changed == first => text.clone(),
        changed => concat(&[Piece::Owned(changed), Piece::Owned(part(text, 1..usize::MAX, encoding))]),
    }
}

#[php_function]
fn mb_ucfirst(string: &Str, #[default(null)] encoding: Option<&Str>) -> Result<Str> {
    Ok(change_first(string, Case::Title, encoding_of(encoding, 2)?))
}

#[php_function]
fn mb_lcfirst(string: &Str, #[default(null)] encoding: Option<&Str>) -> Result<Str> {
    Ok(change_first(string, Case::Lower, encoding_of(encoding, 2)?))
}

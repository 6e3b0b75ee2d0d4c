//! Unicode normalization.

use php2rs::{OrFalse, Result, Str, php_class, php_function, value_error};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

php2rs::export! {
    functions: [normalizer_normalize, normalizer_is_normalized],
    classes: [Normalizer],
}

/// Compatibility forms, in no case and without the characters that show nothing.
fn fold(text: &str) -> String {
    let is_invisible = |char: &char| matches!(char, '\u{ad}' | '\u{34f}' | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}');
    caseless::Caseless::default_case_fold(text.nfkd().filter(|char| !is_invisible(char))).nfkc().collect()
}

fn normalize(text: &Str, form: i64) -> Result<Option<Str>> {
    let change: fn(&str) -> Option<String> = match form {
        Normalizer::NFD => |text| (!text.is_ascii()).then(|| text.nfd().collect()),
        Normalizer::NFKD => |text| (!text.is_ascii()).then(|| text.nfkd().collect()),
        Normalizer::NFC => |text| (is_nfc_quick(text.chars()) != IsNormalized::Yes).then(|| text.nfc().collect()),
        Normalizer::NFKC => |text| (!text.is_ascii()).then(|| text.nfkc().collect()),
        Normalizer::NFKC_CF => |text| Some(fold(text)),
        _ => return Err(value_error!(2, "must be a a valid normalization form")),
    };
    Ok(str::from_utf8(text)
        .ok()
        .map(|valid| change(valid).map_or_else(|| text.clone(), |changed| changed.as_str().into())))
}

struct Normalizer;

#[php_class(tentative)]
impl Normalizer {
    const FORM_D: i64 = 4;
    const NFD: i64 = 4;
    const FORM_KD: i64 = 8;
    const NFKD: i64 = 8;
    const FORM_C: i64 = 16;
    const NFC: i64 = 16;
    const FORM_KC: i64 = 32;
    const NFKC: i64 = 32;
    const FORM_KC_CF: i64 = 48;
    const NFKC_CF: i64 = 48;

    fn normalize(string: &Str, #[default(Normalizer::FORM_C)] form: i64) -> Result<OrFalse<Str>> {
        normalize(string, form).map(OrFalse)
    }

    fn is_normalized(string: &Str, #[default(Normalizer::FORM_C)] form: i64) -> Result<bool> {
        Ok(normalize(string, form)?.as_ref() == Some(string))
    }
}

#[php_function]
fn normalizer_normalize(string: &Str, #[default(Normalizer::FORM_C)] form: i64) -> Result<OrFalse<Str>> {
    Normalizer::normalize(string, form)
}

#[php_function]
fn normalizer_is_normalized(string: &Str, #[default(Normalizer::FORM_C)] form: i64) -> Result<bool> {
    Normalizer::is_normalized(string, form)
}

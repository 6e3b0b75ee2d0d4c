//! The request's encodings, language and substitute character.

use php2rs::ini::{self, Setting};
use php2rs::{Array, OrFalse, Result, Str, Value, View, complain, convert, php_function, request_local, value_error};
use php2rs_encoding::{ENCODINGS, Encoding, UTF_8};

php2rs::export! {
    functions: [mb_language, mb_internal_encoding, mb_substitute_character, mb_preferred_mime_name, mb_list_encodings, mb_encoding_aliases, mb_get_info],
    settings: [
        Setting::new("mbstring.language", "neutral").on_change(|name| Ok(find_language(name).is_some())),
        Setting::unset("mbstring.detect_order"),
        Setting::unset("mbstring.http_input").on_change(|_| deprecated("http_input")),
        Setting::unset("mbstring.http_output").on_change(|_| deprecated("http_output")),
        Setting::unset("mbstring.internal_encoding").on_change(|name| {
            STATE.with(|state| state.internal = find(name));
            deprecated("internal_encoding")
        }),
        Setting::unset("mbstring.substitute_character").on_change(|_| {
            STATE.with(|state| state.substitute = None);
            Ok(true)
        }),
        Setting::new("mbstring.encoding_translation", "0").system(),
        Setting::new("mbstring.http_output_conv_mimetypes", "^(text/|application/xhtml\\+xml)"),
        Setting::new("mbstring.strict_detection", "0"),
    ],
}

/// Reports the faults of the process's configuration.
pub(crate) fn check_configured() -> Result<()> {
    for name in ["mbstring.detect_order", "mbstring.http_input", "mbstring.http_output", "mbstring.internal_encoding"] {
        let Some(value) = ini::configured(name) else { continue };
        if !name.ends_with("order") {
            php2rs::diagnose!(DEPRECATED, "PHP Startup: Use of {name} is deprecated")?;
        }
        let is_unknown = |it: &&str| !["", "auto", "pass"].contains(it) && find(it.as_bytes()).is_none();
        match value.split(',').map(str::trim).find(is_unknown) {
            Some(bad) if name.ends_with("encoding") => {
                php2rs::diagnose!(WARNING, "PHP Startup: Unknown encoding \"{bad}\" in ini setting")?
            }
            Some(bad) if !name.ends_with("output") => {
                php2rs::diagnose!(WARNING, "PHP Startup: INI setting contains invalid encoding \"{bad}\"")?
            }
            _ => {}
        }
    }
    Ok(())
}

fn deprecated(name: &str) -> Result<bool> {
    complain!(DEPRECATED, "Use of mbstring.{name} is deprecated").map(|()| true)
}

/// What the program has set. The ini settings stand in for the rest.
#[derive(Default)]
pub(crate) struct State {
    internal: Option<&'static Encoding>,
    substitute: Option<Substitute>,
    /// The last substitute that was a character, which the long forms use for invalid input.
    pub(crate) last_char: Option<u32>,
    /// The encoding that was last named. A deprecation is not repeated for it.
    pub(crate) reported: Option<&'static Encoding>,
    /// The inner `None` is "pass".
    pub(crate) output: Option<Option<&'static Encoding>>,
    pub(crate) input: Option<&'static Encoding>,
    pub(crate) detect_order: Option<Vec<&'static Encoding>>,
    pub(crate) illegal_chars: usize,
    /// The settings' encoding, and the revision of the settings that it was read at.
    configured: Option<(u64, &'static Encoding)>,
}

request_local! {
    pub(crate) static STATE: State;
}

#[derive(Clone, Copy)]
pub(crate) enum Substitute {
    None,
    Long,
    Entity,
    Char(u32),
}

impl Substitute {
    fn named(name: &[u8]) -> Option<Self> {
        let modes = [("none", Self::None), ("long", Self::Long), ("entity", Self::Entity)];
        modes.into_iter().find(|(word, _)| name.eq_ignore_ascii_case(word.as_bytes())).map(|(_, mode)| mode)
    }

    pub(crate) fn current() -> Self {
        STATE.with(|state| state.substitute).unwrap_or_else(|| {
            let text = ini::get("mbstring.substitute_character").unwrap_or_default();
            let hexadecimal =
                text.strip_prefix(b"0x").and_then(|it| u32::from_str_radix(str::from_utf8(it).ok()?, 16).ok());
            let decimal = text.first().is_some_and(u8::is_ascii_digit).then(|| convert::str_to_int(&text) as u32);
            Self::named(&text).unwrap_or(Self::Char(hexadecimal.or(decimal).unwrap_or('?'.into())))
        })
    }

    fn to_value(self) -> Value {
        match self {
            Self::None => "none".into(),
            Self::Long => "long".into(),
            Self::Entity => "entity".into(),
            Self::Char(point) => i64::from(point).into(),
        }
    }
}

pub(crate) struct Language {
    names: &'static [&'static str],
    /// The character set of mail, and the transfer encodings of its headers and its body.
    pub(crate) mail: [&'static str; 3],
    pub(crate) detect_order: &'static str,
}

#[rustfmt::skip]
static LANGUAGES: [Language; 12] = {
    const fn language(names: &'static [&'static str], mail: [&'static str; 3], detect_order: &'static str) -> Language {
        Language { names, mail, detect_order }
    }
    [
        language(&["neutral"], ["UTF-8", "BASE64", "BASE64"], "ASCII,UTF-8"),
        language(&["uni", "universal"], ["UTF-8", "BASE64", "BASE64"], "ASCII,UTF-8"),
        language(&["English", "en"], ["ISO-8859-1", "Quoted-Printable", "8bit"], "ASCII,UTF-8"),
        language(&["German", "de", "Deutsch"], ["ISO-8859-15", "Quoted-Printable", "8bit"], "ASCII,UTF-8"),
        language(&["Japanese", "ja"], ["ISO-2022-JP", "BASE64", "7bit"], "ASCII,JIS,UTF-8,EUC-JP,SJIS"),
        language(&["Korean", "ko"], ["ISO-2022-KR", "BASE64", "7bit"], "ASCII,UTF-8,EUC-KR,UHC"),
        language(&["Simplified Chinese", "zh-cn"], ["HZ", "BASE64", "7bit"], "ASCII,UTF-8,EUC-CN,CP936"),
        language(&["Traditional Chinese", "zh-tw"], ["BIG-5", "BASE64", "7bit"], "ASCII,UTF-8,BIG-5"),
        language(&["Russian", "ru"], ["KOI8-R", "Quoted-Printable", "8bit"], "ASCII,UTF-8,KOI8-R,Windows-1251,CP866"),
        language(&["Armenian", "hy"], ["ArmSCII-8", "Quoted-Printable", "8bit"], "ASCII,UTF-8"),
        language(&["Turkish", "tr"], ["ISO-8859-9", "Quoted-Printable", "8bit"], "ASCII,UTF-8,ISO-8859-9,Windows-1254"),
        language(&["Ukrainian", "ua"], ["KOI8-U", "Quoted-Printable", "8bit"], "ASCII,UTF-8,KOI8-U"),
    ]
};

fn find_language(name: &[u8]) -> Option<&'static Language> {
    LANGUAGES.iter().find(|language| language.names.iter().any(|it| name.eq_ignore_ascii_case(it.as_bytes())))
}

pub(crate) fn current_language() -> &'static Language {
    ini::get("mbstring.language").and_then(|name| find_language(&name)).unwrap_or(&LANGUAGES[0])
}

pub(crate) fn find(name: &[u8]) -> Option<&'static Encoding> {
    Encoding::find(name).filter(|encoding| encoding.is_listed)
}

/// The first of these settings that is set, or else `default_charset`.
pub(crate) fn configured(own: &str, general: &str) -> Str {
    let mut values = [own, general, "default_charset"].into_iter().filter_map(ini::get);
    values.find(|value| !value.is_empty()).unwrap_or_else(|| "UTF-8".into())
}

pub(crate) fn internal() -> &'static Encoding {
    let revision = ini::revision();
    let known = STATE.with(|state| state.internal.or(state.configured.filter(|it| it.0 == revision).map(|it| it.1)));
    known.unwrap_or_else(|| {
        let encoding = find(&configured("mbstring.internal_encoding", "internal_encoding")).unwrap_or(UTF_8);
        STATE.with(|state| state.configured = Some((revision, encoding)));
        encoding
    })
}

/// The encoding that argument `number` names.
pub(crate) fn encoding_of(name: Option<&Str>, number: usize) -> Result<&'static Encoding> {
    let Some(name) = name else { return Ok(internal()) };
    let encoding = find(name).ok_or_else(|| value_error!(number, "must be a valid encoding, \"{name}\" given"))?;
    // The functions that take an encoding first only set or describe it.
    if number > 1 && STATE.with(|state| state.reported.replace(encoding)) != Some(encoding) && encoding.is_transfer() {
        crate::transfer::deprecate(encoding)?;
    }
    Ok(encoding)
}

#[php_function(returns = "string|bool")]
fn mb_language(#[default(null)] language: Option<&Str>) -> Result<Value> {
    let Some(name) = language else { return Ok(current_language().names[0].into()) };
    match ini::setting(b"mbstring.language") {
        Some(setting) if ini::set(setting, name.clone())? => Ok(true.into()),
        _ => Err(value_error!(1, "must be a valid language, \"{name}\" given")),
    }
}

#[php_function(returns = "string|bool")]
fn mb_internal_encoding(#[default(null)] encoding: Option<&Str>) -> Result<Value> {
    let chosen = encoding_of(encoding, 1)?;
    if encoding.is_none() {
        return Ok(chosen.name.into());
    }
    STATE.with(|state| state.internal = Some(chosen));
    Ok(true.into())
}

#[php_function(returns = "string|int|bool")]
fn mb_substitute_character(
    #[ty("string|int|null")]
    #[default(null)]
    substitute_character: &Value,
) -> Result<Value> {
    let chosen = match substitute_character.view() {
        View::Str(name) => Substitute::named(name)
            .ok_or_else(|| value_error!(1, "must be \"none\", \"long\", \"entity\" or a valid codepoint"))?,
        View::Int(point) => {
            let char = u32::try_from(point).ok().and_then(char::from_u32);
            Substitute::Char(char.ok_or_else(|| value_error!(1, "is not a valid codepoint"))?.into())
        }
        _ => return Ok(Substitute::current().to_value()),
    };
    STATE.with(|state| {
        state.substitute = Some(chosen);
        if let Substitute::Char(point) = chosen {
            state.last_char = Some(point);
        }
    });
    Ok(true.into())
}

#[php_function]
fn mb_preferred_mime_name(encoding: &Str) -> Result<OrFalse<&'static str>> {
    let name = encoding_of(Some(encoding), 1)?.mime_name;
    if name.is_none() {
        complain!(WARNING, "No MIME preferred name corresponding to \"{encoding}\"")?;
    }
    Ok(OrFalse(name))
}

#[php_function]
fn mb_list_encodings() -> Array {
    ENCODINGS.iter().filter(|it| it.is_listed).map(|it| it.name).collect()
}

#[php_function]
fn mb_encoding_aliases(encoding: &Str) -> Result<Array> {
    Ok(encoding_of(Some(encoding), 1)?.aliases.iter().copied().collect())
}

#[php_function(returns = "array|string|int|false|null")]
fn mb_get_info(#[default("all")] r#type: &Str) -> Result<Value> {
    let switch = |name| Value::from(if ini::flag(name) { "On" } else { "Off" });
    let language = current_language();
    let facts = [
        ("internal_encoding", internal().name.into()),
        ("http_input", STATE.with(|state| state.input).map(|it| it.name).into()),
        ("http_output", crate::http::output().map_or("pass", |it| it.name).into()),
        ("http_output_conv_mimetypes", ini::get("mbstring.http_output_conv_mimetypes").into()),
        ("mail_charset", language.mail[0].into()),
        ("mail_header_encoding", language.mail[1].into()),
        ("mail_body_encoding", language.mail[2].into()),
        ("illegal_chars", STATE.with(|state| state.illegal_chars).into()),
        ("encoding_translation", switch("mbstring.encoding_translation")),
        ("language", language.names[0].into()),
        ("detect_order", crate::detect::order().iter().map(|it| it.name).collect::<Array>().into()),
        ("substitute_character", Substitute::current().to_value()),
        ("strict_detection", switch("mbstring.strict_detection")),
    ];
    if r#type.eq_ignore_ascii_case(b"all") {
        let mut all = Array::new();
        facts
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .for_each(|(name, value)| all.insert(&Str::from(name), value));
        return Ok(all.into());
    }
    match facts.into_iter().find(|(name, _)| r#type.eq_ignore_ascii_case(name.as_bytes())) {
        Some((_, value)) => Ok(value),
        None => complain!(WARNING, "argument #1 ($type) must be a valid type").map(|()| false.into()),
    }
}

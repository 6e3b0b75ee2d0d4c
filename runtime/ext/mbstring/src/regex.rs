//! The `mb_ereg` family. A pattern is translated for PCRE2, which searches the subject as UTF-8.

pub(crate) mod functions;
mod options;
pub(crate) mod scanner;
mod subject;
mod translate;

use std::ops::Range;
use std::rc::Rc;

use php2rs::ini::{self, Setting};
use php2rs::{Array, Key, NameTable, Result, Str, Value, complain, php_function, request_local, text, value_error};
use php2rs_encoding::{Encoding, UTF_8};
use php2rs_ext_pcre::engine::{Code, Rejection};

use options::Options;
use subject::Subject;

php2rs::export! {
    functions: [mb_regex_encoding, mb_regex_set_options],
    settings: [
        Setting::new("mbstring.regex_retry_limit", "1000000").on_change(|_| {
            forget_patterns();
            Ok(true)
        }),
        Setting::new("mbstring.regex_stack_limit", "100000"),
    ],
}

/// The name that `mb_regex_encoding` gives, the encoding that reads the text, and the other names.
#[rustfmt::skip]
const ENCODINGS: &[(&str, &str, &[&str])] = &[
    ("UTF-8", "UTF-8", &["UTF8"]),
    ("ASCII", "ASCII", &["US-ASCII", "US_ASCII", "ISO646"]),
    ("EUC-JP", "eucJP-win", &["eucJP", "X-EUC-JP", "UJIS", "eucJP-win"]),
    ("SJIS", "CP932", &["CP932", "MS932", "Shift_JIS", "SJIS-win", "Windows-31J"]),
    ("UTF-16", "UTF-16BE", &["UTF-16BE"]),
    ("UTF-16LE", "UTF-16LE", &[]),
    ("UCS-4", "UTF-32BE", &["UTF-32", "UTF-32BE"]),
    ("UCS-4LE", "UTF-32LE", &["UTF-32LE"]),
    ("BIG5", "BIG-5", &["BIG-5", "BIGFIVE", "CN-BIG5", "BIG-FIVE"]),
    ("EUC-CN", "EUC-CN", &["EUC_CN", "eucCN", "GB-2312", "GB_2312", "GB2312"]),
    ("EUC-TW", "EUC-TW", &["EUC_TW", "eucTW"]),
    ("EUC-KR", "EUC-KR", &["EUC_KR", "eucKR"]),
    ("KOI8R", "KOI8-R", &["KOI8-R", "KOI-8R"]),
];

const CACHE_SIZE: usize = 1024;

struct State {
    name: &'static str,
    encoding: &'static Encoding,
    options: Options,
    patterns: NameTable<(Options, Rc<Regex>)>,
}

impl Default for State {
    fn default() -> Self {
        let configured = ["mbstring.internal_encoding", "internal_encoding", "default_charset"].map(ini::configured);
        let found = configured.into_iter().flatten().next().and_then(|name| find_encoding(name.as_bytes()));
        let (name, encoding) = found.unwrap_or(("UTF-8", UTF_8));
        Self { name, encoding, options: Options::INITIAL, patterns: NameTable::default() }
    }
}

request_local! {
    static STATE: State;
}

fn forget_patterns() {
    STATE.with(|state| state.patterns.clear());
}

fn find_encoding(name: &[u8]) -> Option<(&'static str, &'static Encoding)> {
    let is = |other: &&str| name.eq_ignore_ascii_case(other.as_bytes());
    match ENCODINGS.iter().find(|(own, _, others)| is(own) || others.iter().any(is)) {
        Some((own, reader, _)) => Some((own, Encoding::find(reader.as_bytes())?)),
        None => Encoding::find(name)
            .filter(|found| found.name.starts_with("ISO-8859") && name.to_ascii_uppercase().starts_with(b"ISO"))
            .map(|found| (found.name, found)),
    }
}

fn encoding() -> &'static Encoding {
    STATE.with(|state| state.encoding)
}

#[php_function(returns = "string|bool")]
fn mb_regex_encoding(#[default(null)] encoding: Option<&Str>) -> Result<Value> {
    let Some(name) = encoding else { return Ok(STATE.with(|state| state.name).into()) };
    let found = find_encoding(name).ok_or_else(|| value_error!(1, "must be a valid encoding, \"{name}\" given"))?;
    STATE.with(|state| (state.name, state.encoding) = found);
    forget_patterns();
    Ok(true.into())
}

#[php_function]
fn mb_regex_set_options(#[default(null)] options: Option<&Str>) -> Result<Str> {
    let chosen = options_of(options)?;
    Ok(STATE.with(|state| std::mem::replace(&mut state.options, chosen)).letters())
}

fn options_of(letters: Option<&Str>) -> Result<Options> {
    letters.map_or_else(|| Ok(STATE.with(|state| state.options)), |letters| Options::parse(letters))
}

struct Regex {
    code: Code,
    /// The named groups, by their numbers.
    names: Vec<(usize, Str)>,
}

/// The groups of a match, as ranges of the subject's own bytes.
struct Found(Vec<Option<Range<usize>>>);

impl Found {
    fn whole(&self) -> Range<usize> {
        self.0[0].clone().unwrap_or_default()
    }
}

impl Regex {
    /// The compiled pattern, or `None` after a warning.
    fn get(pattern: &Str, options: Options) -> Result<Option<Rc<Self>>> {
        if let Some((_, known)) = STATE.with(|state| state.patterns.get(pattern).filter(|it| it.0 == options).cloned())
        {
            return Ok(Some(known));
        }
        match Self::compile(pattern, options).map(Rc::new) {
            Ok(regex) => Ok(STATE.with(|state| {
                if state.patterns.len() == CACHE_SIZE {
                    state.patterns.clear();
                }
                state.patterns.insert(pattern.clone(), (options, regex.clone()));
                Some(regex)
            })),
            Err(message) => complain!(WARNING, "{message}").map(|()| None),
        }
    }

    fn compile(pattern: &Str, options: Options) -> std::result::Result<Self, Str> {
        let invalid = || text!("Pattern is not valid under {} encoding", STATE.with(|state| state.name));
        let pattern = Subject::new(pattern, encoding()).ok_or_else(invalid)?;
        let (source, flags) = translate::translate(&String::from_utf8_lossy(&pattern.utf8), options, encoding())
            .map_err(|reason| text!("mbregex compile err: {reason}"))?;
        let limit = u32::try_from(ini::int("mbstring.regex_retry_limit")).ok().filter(|&limit| limit > 0);
        let source = limit.map(|limit| format!("(*LIMIT_MATCH={})", limit.min(1 << 30))).unwrap_or_default() + &source;
        let code = Code::compile(source.as_bytes(), flags, 0, ini::flag("pcre.jit"))
            .map_err(|rejection| text!("mbregex compile err: {}", describe(rejection)))?;
        let mut names: Vec<_> = code.names().map(|(number, name)| (number, Str::new(name))).collect();
        names.sort_by_key(|(number, _)| *number);
        Ok(Self { code, names })
    }

    /// The first match from the byte `start` on. The error says that a limit was passed.
    fn find(&self, subject: &Subject, start: usize) -> std::result::Result<Option<Found>, &'static str> {
        let mut search = self.code.search(&subject.utf8, subject.to_utf8(start));
        let is_found = search.advance().map_err(|_| "retry-limit-in-match over")?;
        let group = |number| search.group(number).map(|range| subject.to_own(range.start)..subject.to_own(range.end));
        Ok(is_found.then(|| Found((0..self.code.groups()).map(group).collect())))
    }

    /// Of the groups with this name, the last that took part, or else the last.
    fn number_of(&self, name: &[u8], found: &Found) -> Option<usize> {
        let numbers = self.names.iter().filter(|(_, known)| known.as_bytes() == name).map(|(number, _)| *number);
        numbers.max_by_key(|&number| found.0[number].is_some())
    }

    /// The groups by number, each as `show` has it, and then by name.
    fn groups(&self, found: &Found, text: &Str, show: fn(Option<Str>) -> Value) -> Array {
        let group = |number: usize| found.0[number].clone().map(|range| text.slice(range));
        let mut groups: Array = (0..found.0.len()).map(|number| show(group(number))).collect();
        for (_, name) in &self.names {
            groups.insert(Key::Str(name), filled_or_false(self.number_of(name, found).and_then(group)));
        }
        groups
    }
}

fn filled_or_false(group: Option<Str>) -> Value {
    group.filter(|text| !text.is_empty()).map_or(Value::FALSE, Value::from)
}

/// PHP's words for the common faults.
fn describe(rejection: Rejection) -> Str {
    use pcre2_sys::*;
    Str::from(match rejection.code as u32 {
        PCRE2_ERROR_END_BACKSLASH => "end pattern at escape",
        PCRE2_ERROR_MISSING_SQUARE_BRACKET => "premature end of char-class",
        PCRE2_ERROR_CLASS_RANGE_ORDER => "empty range in char class",
        PCRE2_ERROR_QUANTIFIER_INVALID => "target of repeat operator is not specified",
        PCRE2_ERROR_MISSING_CLOSING_PARENTHESIS => "end pattern with unmatched parenthesis",
        PCRE2_ERROR_BAD_SUBPATTERN_REFERENCE => "invalid backref number/name",
        PCRE2_ERROR_UNMATCHED_CLOSING_PARENTHESIS => "unmatched close parenthesis",
        _ => return rejection.message,
    })
}

//! What goes wrong, and the two ways of reporting it.

use php2rs::{BuiltinClass, Result, Throw, php_class, php_function, request_local};

php2rs::export! {
    functions: [json_last_error, json_last_error_msg],
    classes: [JsonException],
    constants: [
        JSON_INVALID_UTF8_IGNORE, JSON_INVALID_UTF8_SUBSTITUTE, JSON_THROW_ON_ERROR, JSON_ERROR_NONE, JSON_ERROR_DEPTH,
        JSON_ERROR_STATE_MISMATCH, JSON_ERROR_CTRL_CHAR, JSON_ERROR_SYNTAX, JSON_ERROR_UTF8, JSON_ERROR_RECURSION,
        JSON_ERROR_INF_OR_NAN, JSON_ERROR_UNSUPPORTED_TYPE, JSON_ERROR_INVALID_PROPERTY_NAME, JSON_ERROR_UTF16,
        JSON_ERROR_NON_BACKED_ENUM,
    ],
}

pub(crate) const JSON_INVALID_UTF8_IGNORE: i64 = 1 << 20;
pub(crate) const JSON_INVALID_UTF8_SUBSTITUTE: i64 = 1 << 21;
pub(crate) const JSON_THROW_ON_ERROR: i64 = 1 << 22;
const JSON_ERROR_NONE: i64 = 0;

macro_rules! faults {
    ($($variant:ident, $constant:ident: $message:literal;)*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Fault {
            $($variant),*
        }

        $(const $constant: i64 = Fault::$variant.code();)*

        impl Fault {
            fn message(self) -> &'static str {
                [$($message),*][self as usize]
            }
        }
    };
}

faults! {
    Depth, JSON_ERROR_DEPTH: "Maximum stack depth exceeded";
    StateMismatch, JSON_ERROR_STATE_MISMATCH: "State mismatch (invalid or malformed JSON)";
    ControlCharacter, JSON_ERROR_CTRL_CHAR: "Control character error, possibly incorrectly encoded";
    Syntax, JSON_ERROR_SYNTAX: "Syntax error";
    Utf8, JSON_ERROR_UTF8: "Malformed UTF-8 characters, possibly incorrectly encoded";
    Recursion, JSON_ERROR_RECURSION: "Recursion detected";
    NotFinite, JSON_ERROR_INF_OR_NAN: "Inf and NaN cannot be JSON encoded";
    UnsupportedType, JSON_ERROR_UNSUPPORTED_TYPE: "Type is not supported";
    PropertyName, JSON_ERROR_INVALID_PROPERTY_NAME: "The decoded property name is invalid";
    Utf16, JSON_ERROR_UTF16: "Single unpaired UTF-16 surrogate in unicode escape";
    PureEnum, JSON_ERROR_NON_BACKED_ENUM: "Non-backed enums have no default serialization";
}

impl Fault {
    const fn code(self) -> i64 {
        self as i64 + 1
    }
}

request_local! {
    static LAST: Option<Fault>;
}

/// Throws the fault if `flags` say so, and otherwise keeps the outcome for `json_last_error`.
pub(crate) fn report(fault: Option<Fault>, flags: i64) -> Result<()> {
    if flags & JSON_THROW_ON_ERROR == 0 {
        LAST.with(|last| *last = fault);
    } else if let Some(fault) = fault {
        return Err(Throw::from(JsonException::class().construct(&mut [fault.message().into(), fault.code().into()])?));
    }
    Ok(())
}

struct JsonException;

#[php_class(extends = "Exception")]
impl JsonException {}

#[php_function]
fn json_last_error() -> i64 {
    LAST.with(|last| last.map_or(JSON_ERROR_NONE, Fault::code))
}

#[php_function]
fn json_last_error_msg() -> &'static str {
    LAST.with(|last| last.map_or("No error", Fault::message))
}

//! The character classes.

use php2rs::{Result, Value, complain, php_function};

macro_rules! classes {
    ($($name:ident, $shortcut:ident: $test:expr;)*) => {
        php2rs::export! {
            functions: [$($name),*],
        }

        $(
            #[php_function(shortcut = $shortcut)]
            fn $name(text: &Value) -> Result<bool> {
                text.as_str().map_or_else(|| test_other(text, $test), |text| Ok(test(text, $test)))
            }

            #[inline(always)]
            fn $shortcut(arguments: &[Value]) -> Option<Value> {
                let [text] = arguments else { return None };
                Some(test(text.as_str()?, $test).into())
            }
        )*
    };
}

classes! {
    ctype_alnum, alnum: u8::is_ascii_alphanumeric;
    ctype_alpha, alpha: u8::is_ascii_alphabetic;
    ctype_cntrl, cntrl: u8::is_ascii_control;
    ctype_digit, digit: u8::is_ascii_digit;
    ctype_lower, lower: u8::is_ascii_lowercase;
    ctype_graph, graph: u8::is_ascii_graphic;
    ctype_print, print: |byte| matches!(byte, b' '..=b'~');
    ctype_punct, punct: u8::is_ascii_punctuation;
    ctype_space, space: |byte| matches!(byte, b' ' | b'\t'..=b'\r');
    ctype_upper, upper: u8::is_ascii_uppercase;
    ctype_xdigit, xdigit: u8::is_ascii_hexdigit;
}

#[inline(always)]
fn test(text: &[u8], belongs: impl Fn(&u8) -> bool) -> bool {
    !text.is_empty() && text.iter().all(belongs)
}

/// A small integer stands for a byte, and any other for its digits.
#[cold]
fn test_other(value: &Value, belongs: fn(&u8) -> bool) -> Result<bool> {
    let name = value.as_object().map_or_else(|| value.type_name(), |object| object.class().name.to_str());
    complain!(DEPRECATED, "Argument of type {name} will be interpreted as string in the future")?;
    Ok(value.as_int().is_some_and(|int| match int {
        -128..=255 => belongs(&(int as u8)),
        256.. => belongs(&b'0'),
        _ => belongs(&b'-') && belongs(&b'0'),
    }))
}

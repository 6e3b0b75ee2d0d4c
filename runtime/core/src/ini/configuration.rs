//! The process's configuration, as `-d` and an ini file spell it.

use crate::extension;

/// The names and unevaluated values in an ini file.
pub fn parse_lines(text: &str) -> impl Iterator<Item = (String, String)> {
    let settings =
        text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim_start().starts_with([';', '[']));
    settings.filter_map(|line| line.split_once('=')).map(|(name, value)| (name.trim().into(), value.into()))
}

/// What a value means: quotes go, `On` is `1`, and `E_ALL & ~E_NOTICE` is a number.
pub(super) fn evaluate(value: &str) -> String {
    let value = value.trim();
    if let Some(quote) = value.chars().next().filter(|first| "\"'".contains(*first))
        && let Some((quoted, _)) = value[1..].rsplit_once(quote)
    {
        return quoted.into();
    }
    let value = value.split(';').next().unwrap_or_default().trim_end();
    match value.to_ascii_lowercase().as_str() {
        "on" | "yes" | "true" => "1".into(),
        "off" | "no" | "false" | "none" | "null" => String::new(),
        _ if value.parse::<f64>().is_ok() => value.into(),
        _ => {
            let rest = &mut &*value;
            expression(rest).filter(|_| rest.is_empty()).map_or_else(|| value.into(), |number| number.to_string())
        }
    }
}

fn take(rest: &mut &str, symbols: &str) -> Option<char> {
    *rest = rest.trim_start();
    let symbol = rest.chars().next().filter(|first| symbols.contains(*first))?;
    *rest = &rest[1..];
    Some(symbol)
}

/// The operators have one precedence.
fn expression(rest: &mut &str) -> Option<i64> {
    let mut value = operand(rest)?;
    while let Some(operator) = take(rest, "|&^") {
        match operator {
            '|' => value |= operand(rest)?,
            '&' => value &= operand(rest)?,
            _ => value ^= operand(rest)?,
        }
    }
    Some(value)
}

fn operand(rest: &mut &str) -> Option<i64> {
    match take(rest, "~!(") {
        Some('~') => Some(!operand(rest)?),
        Some('!') => Some((operand(rest)? == 0).into()),
        Some(_) => expression(rest).filter(|_| take(rest, ")").is_some()),
        None => {
            let word;
            (word, *rest) = rest.split_at(rest.find(|letter: char| "|&^) ".contains(letter)).unwrap_or(rest.len()));
            let constant = || extension::constant(word.as_bytes()).filter(|constant| constant.is_fixed);
            word.parse().ok().or_else(|| (constant()?.value)().ok()?.as_int())
        }
    }
}

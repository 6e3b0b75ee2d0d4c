//! Matching, replacing and splitting.

use php2rs::{
    Array, Callable, Here, OrFalse, Ref, Result, Str, StrBuf, Value, complain, heap, php_function, value_error,
};

use super::{Found, Options, Regex, Subject, encoding, filled_or_false, options_of};

php2rs::export! {
    functions: [mb_ereg, mb_eregi, mb_ereg_match, mb_ereg_replace, mb_eregi_replace, mb_ereg_replace_callback, mb_split],
}

fn matches(pattern: &Str, string: &Str, target: Option<&Ref>, options: Options) -> Result<bool> {
    let fill = |groups: Array| target.map(|target| target.set(groups.into())).transpose();
    fill(Array::new())?;
    let Some(subject) = Subject::new(string, encoding()) else { return Ok(false) };
    let Some(regex) = Regex::get(pattern, options)? else { return Ok(false) };
    let Ok(Some(found)) = regex.find(&subject, 0) else { return Ok(false) };
    fill(regex.groups(&found, string, filled_or_false)).map(|_| true)
}

fn filled(pattern: &Str) -> Result<&Str> {
    if pattern.is_empty() { Err(value_error!(1, "must not be empty")) } else { Ok(pattern) }
}

#[php_function]
fn mb_ereg(pattern: &Str, string: &Str, #[default(null)] matches: Option<&Ref>) -> Result<bool> {
    self::matches(filled(pattern)?, string, matches, options_of(None)?)
}

#[php_function]
fn mb_eregi(pattern: &Str, string: &Str, #[default(null)] matches: Option<&Ref>) -> Result<bool> {
    self::matches(filled(pattern)?, string, matches, Options { ignores_case: true, ..options_of(None)? })
}

#[php_function]
fn mb_ereg_match(pattern: &Str, string: &Str, #[default(null)] options: Option<&Str>) -> Result<bool> {
    matches(pattern, string, None, Options { is_anchored: true, ..options_of(options)? })
}

fn replace(
    pattern: &Str,
    string: &Str,
    options: Options,
    write: impl Fn(&Regex, &Found, &mut StrBuf) -> Result<()>,
) -> Result<Value> {
    let Some(subject) = Subject::new(string, encoding()) else { return Ok(Value::NULL) };
    let Some(regex) = Regex::get(pattern, options)? else { return Ok(Value::FALSE) };
    let (mut out, mut position) = (StrBuf::with_capacity(string.len()), 0);
    loop {
        let found = match regex.find(&subject, position) {
            Ok(Some(found)) => found,
            Ok(None) => break,
            Err(reason) => {
                return complain!(WARNING, "mbregex search failure in php_mbereg_replace_exec(): {reason}")
                    .map(|()| Value::FALSE);
            }
        };
        out.push(&string[position..found.whole().start.max(position)]);
        write(&regex, &found, &mut out)?;
        heap::reserve(out.len() / 2)?;
        if found.whole().end > position {
            position = found.whole().end;
        } else if position < string.len() {
            out.push(&string[position..subject.after(position)]);
            position = subject.after(position);
        } else {
            break;
        }
    }
    out.push(&string[position..]);
    Ok(out.finish().into())
}

/// The group that `\1`, `\k<name>` or `\k'name'` at the start of `template` means, and the length of that.
fn reference(template: &[u8], regex: &Regex, found: &Found) -> Option<(usize, usize)> {
    let (number, length) = match template {
        [b'\\', b'0', ..] => return Some((0, 2)),
        [b'\\', digit @ b'1'..=b'9', ..] => (usize::from(digit - b'0'), 2),
        [b'\\', b'k', open @ (b'<' | b'\''), rest @ ..] => {
            let name = &rest[..memchr::memchr(if *open == b'<' { b'>' } else { b'\'' }, rest)?];
            if !name.iter().all(u8::is_ascii_digit) {
                return Some((regex.number_of(name, found)?, name.len() + 4));
            }
            (str::from_utf8(name).ok()?.parse().ok()?, name.len() + 4)
        }
        _ => return None,
    };
    (regex.names.is_empty() && number < found.0.len()).then_some((number, length))
}

fn replace_by_template(pattern: &Str, template: &Str, string: &Str, options: Options) -> Result<Value> {
    let encoding = encoding();
    replace(pattern, string, options, |regex, found, out| {
        let mut rest = template.as_bytes();
        while !rest.is_empty() {
            let (part, length) = match reference(rest, regex, found).filter(|_| encoding.extends_ascii()) {
                Some((number, length)) => (&string[found.0[number].clone().unwrap_or_default()], length),
                None => (&rest[..encoding.char_length(rest)], encoding.char_length(rest)),
            };
            out.push(part);
            rest = &rest[length..];
        }
        Ok(())
    })
}

#[php_function(returns = "string|false|null")]
fn mb_ereg_replace(
    pattern: &Str,
    replacement: &Str,
    string: &Str,
    #[default(null)] options: Option<&Str>,
) -> Result<Value> {
    replace_by_template(pattern, replacement, string, options_of(options)?)
}

#[php_function(returns = "string|false|null")]
fn mb_eregi_replace(
    pattern: &Str,
    replacement: &Str,
    string: &Str,
    #[default(null)] options: Option<&Str>,
) -> Result<Value> {
    replace_by_template(pattern, replacement, string, Options { ignores_case: true, ..options_of(options)? })
}

#[php_function(returns = "string|false|null")]
fn mb_ereg_replace_callback(
    pattern: &Str,
    callback: Callable,
    string: &Str,
    #[default(null)] options: Option<&Str>,
) -> Result<Value> {
    replace(pattern, string, options_of(options)?, |regex, found, out| {
        let groups = regex.groups(found, string, |group| group.unwrap_or_default().into());
        callback.call(Here, &mut [groups.into()])?.to_str().map(|text| out.push(&text))
    })
}

#[php_function]
fn mb_split(pattern: &Str, string: &Str, #[default(-1)] limit: i64) -> Result<OrFalse<Array>> {
    let Some(subject) = Subject::new(string, encoding()) else { return Ok(OrFalse(None)) };
    let Some(regex) = Regex::get(pattern, options_of(None)?)? else { return Ok(OrFalse(None)) };
    let (mut parts, mut start, mut position) = (Array::new(), 0, 0);
    while position < string.len() && (limit < 0 || (parts.len() as i64) < limit - 1) {
        match regex.find(&subject, position).map(|found| found.map(|found| found.whole())) {
            Ok(Some(whole)) if whole.end == position => position = subject.after(position),
            Ok(Some(whole)) if (start..string.len()).contains(&whole.start) => {
                parts.push(string.slice(start..whole.start));
                (start, position) = (whole.end, whole.end);
            }
            Ok(_) => break,
            Err(reason) => {
                return complain!(WARNING, "mbregex search failure in mbsplit(): {reason}").map(|()| OrFalse(None));
            }
        }
    }
    parts.push(string.slice(start..));
    Ok(OrFalse(Some(parts)))
}

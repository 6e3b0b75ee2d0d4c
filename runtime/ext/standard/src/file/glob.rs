//! Shell patterns, over bytes and with PHP's flags.

use std::os::unix::ffi::OsStrExt;

use php2rs::{Array, OrFalse, Result, Str, complain, php_function};

use super::{PathArg, embedded, os};
use crate::constants;

constants! {
    functions: [glob, fnmatch],
    ;
    FNM_PATHNAME = 1, FNM_NOESCAPE = 2, FNM_PERIOD = 4, FNM_CASEFOLD = 16, GLOB_ERR = 4, GLOB_MARK = 8, GLOB_NOCHECK = 16, GLOB_NOSORT = 32,
    GLOB_BRACE = 128, GLOB_NOESCAPE = 4096, GLOB_ONLYDIR = 1 << 30, GLOB_AVAILABLE_FLAGS = 1_073_746_108,
}

const MAX_PATH: usize = 4096;

fn in_class(name: &[u8], byte: u8) -> bool {
    match name {
        b"alnum" => byte.is_ascii_alphanumeric(),
        b"alpha" => byte.is_ascii_alphabetic(),
        b"blank" => b" \t".contains(&byte),
        b"cntrl" => byte.is_ascii_control(),
        b"digit" => byte.is_ascii_digit(),
        b"graph" => byte.is_ascii_graphic(),
        b"lower" => byte.is_ascii_lowercase(),
        b"print" => byte == b' ' || byte.is_ascii_graphic(),
        b"punct" => byte.is_ascii_punctuation(),
        b"space" => crate::string::byte_set::is_space(byte),
        b"upper" => byte.is_ascii_uppercase(),
        b"xdigit" => byte.is_ascii_hexdigit(),
        _ => false,
    }
}

/// One byte of a pattern, which may be escaped, and the rest.
fn literal(pattern: &[u8], flags: i64) -> Option<(u8, &[u8])> {
    let (&byte, rest) =
        pattern.strip_prefix(b"\\").filter(|_| flags & FNM_NOESCAPE == 0).unwrap_or(pattern).split_first()?;
    Some((fold(byte, flags), rest))
}

fn fold(byte: u8, flags: i64) -> u8 {
    if flags & FNM_CASEFOLD == 0 { byte } else { byte.to_ascii_lowercase() }
}

/// Tests a byte against the set that follows a `[`, and gives the rest of the pattern. `None` says that it is unclosed.
fn bracket(pattern: &[u8], byte: u8, flags: i64) -> Option<(bool, &[u8])> {
    let is_negated = matches!(pattern.first(), Some(b'!' | b'^'));
    let (mut rest, mut is_found) = (&pattern[usize::from(is_negated)..], false);
    loop {
        if let Some(class) = rest.strip_prefix(b"[:")
            && let Some(end) = memchr::memmem::find(class, b":]")
        {
            is_found |= in_class(&class[..end], byte);
            rest = &class[end + 2..];
        } else {
            let (low, after) = literal(rest, flags)?;
            let (high, after) = if matches!(after, [b'-', next, ..] if *next != b']') {
                literal(&after[1..], flags)?
            } else {
                (low, after)
            };
            is_found |= (low..=high).contains(&fold(byte, flags));
            rest = after;
        }
        if let Some(rest) = rest.strip_prefix(b"]") {
            return Some((is_found != is_negated, rest));
        }
    }
}

fn matches(mut pattern: &[u8], name: &[u8], flags: i64) -> bool {
    let is_path = flags & FNM_PATHNAME != 0;
    let is_wild = |at: usize| match name.get(at) {
        Some(b'/') => !is_path,
        Some(b'.') => flags & FNM_PERIOD == 0 || !(at == 0 || (is_path && name[at - 1] == b'/')),
        other => other.is_some(),
    };
    let (mut at, mut star) = (0, None);
    loop {
        let step = match (pattern, name.get(at)) {
            ([], None) => return true,
            ([b'*', ..], Some(b'.')) if !is_wild(at) => None,
            ([b'*', rest @ ..], _) => {
                (pattern, star) = (rest, Some((rest, at)));
                continue;
            }
            ([], _) | (_, None) => None,
            ([b'?', rest @ ..], _) => Some((is_wild(at), rest)),
            ([b'[', rest @ ..], Some(&byte)) => Some(
                bracket(rest, byte, flags).map_or((byte == b'[', rest), |(is_in, rest)| (is_in && is_wild(at), rest)),
            ),
            (_, Some(&byte)) => literal(pattern, flags).map(|(wanted, rest)| (wanted == fold(byte, flags), rest)),
        };
        match (step, star) {
            (Some((true, rest)), _) => (pattern, at) = (rest, at + 1),
            (_, Some((rest, from))) if is_wild(from) => (pattern, at, star) = (rest, from + 1, Some((rest, from + 1))),
            _ => return false,
        }
    }
}

#[php_function]
fn fnmatch(pattern: PathArg<'_>, filename: PathArg<'_>, #[default(0)] flags: i64) -> Result<bool> {
    match [("Filename", filename), ("Pattern", pattern)].iter().find(|(_, text)| text.len() >= MAX_PATH) {
        Some((what, _)) => {
            complain!(WARNING, "{what} exceeds the maximum allowed length of {MAX_PATH} characters").map(|()| false)
        }
        None => Ok(matches(&pattern, &filename, flags)),
    }
}

/// The patterns that the first `{a,b}` stands for.
fn alternatives(pattern: &[u8]) -> Option<Vec<Vec<u8>>> {
    let (mut depth, mut cuts, mut bytes) = (0, Vec::new(), pattern.iter().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match (byte, depth) {
            (b'\\', _) => _ = bytes.next(),
            (b'{', 0) if pattern.get(at + 1) == Some(&b'}') && pattern.len() == 2 => return None,
            (b'{', 0) => (depth, cuts) = (1, vec![at]),
            (b'{', _) => depth += 1,
            (b',', 1) => cuts.push(at),
            (b'}', 1) => {
                cuts.push(at);
                return Some(
                    cuts.windows(2)
                        .map(|cut| [&pattern[..cuts[0]], &pattern[cut[0] + 1..cut[1]], &pattern[at + 1..]].concat())
                        .collect(),
                );
            }
            (b'}', 2..) => depth -= 1,
            _ => {}
        }
    }
    None
}

fn names(folder: &[u8]) -> Vec<Str> {
    embedded::names(folder).unwrap_or_else(|| {
        let Ok(entries) = os(folder).read_dir() else { return Vec::new() };
        [".".into(), "..".into()]
            .into_iter()
            .chain(entries.flatten().map(|entry| entry.file_name().as_bytes().into()))
            .collect()
    })
}

fn is_dir(path: &[u8]) -> bool {
    embedded::stat(path, false).is_some_and(|stat| stat.kind().is_dir())
}

pub(super) fn expand(pattern: &[u8], flags: i64) -> Vec<Str> {
    if flags & GLOB_BRACE != 0
        && let Some(patterns) = alternatives(pattern)
    {
        return patterns.iter().flat_map(|pattern| expand(pattern, flags)).collect();
    }
    let rules = FNM_PERIOD | if flags & GLOB_NOESCAPE == 0 { 0 } else { FNM_NOESCAPE };
    let (mut paths, mut is_known) = (vec![Vec::new()], false);
    for (index, part) in pattern.split(|&byte| byte == b'/').enumerate() {
        paths.iter_mut().filter(|_| index > 0).for_each(|path| path.push(b'/'));
        is_known = part.iter().any(|byte| b"*?[\\".contains(byte));
        if !is_known {
            paths.iter_mut().for_each(|path| path.extend(part));
            continue;
        }
        let mut found = Vec::new();
        for folder in &paths {
            let names = names(if folder.is_empty() { b"." } else { folder });
            found.extend(
                names.iter().filter(|name| matches(part, name, rules)).map(|name| [folder, &name[..]].concat()),
            );
        }
        paths = found;
    }
    paths.retain(|path| is_known || embedded::stat(path, true).is_some());
    paths
        .iter_mut()
        .filter(|path| flags & GLOB_MARK != 0 && !path.ends_with(b"/") && is_dir(path))
        .for_each(|path| path.push(b'/'));
    if flags & GLOB_NOSORT == 0 {
        paths.sort_unstable();
    }
    if paths.is_empty() && flags & GLOB_NOCHECK != 0 {
        paths.push(pattern.to_vec());
    }
    paths.iter().filter(|path| flags & GLOB_ONLYDIR == 0 || is_dir(path)).map(|path| Str::new(path)).collect()
}

#[php_function]
fn glob(pattern: PathArg<'_>, #[default(0)] flags: i64) -> Result<OrFalse<Array>> {
    if pattern.len() >= MAX_PATH {
        return complain!(WARNING, "Pattern exceeds the maximum allowed length of {MAX_PATH} characters")
            .map(|()| OrFalse(None));
    }
    if flags & !GLOB_AVAILABLE_FLAGS != 0 {
        return complain!(WARNING, "At least one of the passed flags is invalid or not supported on this platform")
            .map(|()| OrFalse(None));
    }
    let found = expand(&pattern, flags);
    let allowed: Array = found.iter().filter(|path| super::basedir::allows(path)).collect();
    Ok(OrFalse(Some(allowed).filter(|allowed| found.is_empty() || !allowed.is_empty())))
}

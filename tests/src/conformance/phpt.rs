//! Reads the `.phpt` format of PHP's test suite.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use pcre2::bytes::Regex;

/// The sections of a file, by name.
pub(crate) struct Phpt(BTreeMap<String, Vec<u8>>);

impl Phpt {
    pub(crate) fn parse(file: &[u8]) -> Self {
        let mut sections = BTreeMap::<String, Vec<u8>>::new();
        let mut current = String::new();
        let mut is_done = false;
        for line in file.split_inclusive(|&byte| byte == b'\n') {
            if let Some(name) = section_name(line) {
                (current, is_done) = (name.to_owned(), false);
                sections.insert(current.clone(), Vec::new());
            } else if !is_done && let Some(section) = sections.get_mut(&current) {
                section.extend(line);
                is_done = current == "FILE" && line.trim_ascii_end() == b"===DONE===";
            }
        }
        Self(sections)
    }

    pub(crate) fn section(&self, name: &str) -> Option<&[u8]> {
        self.0.get(name).map(Vec::as_slice)
    }

    /// A section of settings, in which `{PWD}` is the case's folder. A missing one is empty.
    pub(crate) fn settings(&self, name: &str, folder: &str) -> String {
        let text = String::from_utf8_lossy(self.section(name).unwrap_or_default());
        text.replace("{PWD}", folder).replace("{TMP}", &std::env::temp_dir().to_string_lossy())
    }

    /// The expected text, and whether the output, once normalised, fits it.
    pub(crate) fn check(&self, output: &[u8]) -> Result<(Vec<u8>, bool)> {
        let section = |name| self.section(name).map(normalise);
        let (pattern, expected) = match (section("EXPECT"), section("EXPECTF"), section("EXPECTREGEX")) {
            (Some(text), _, _) => return Ok((text.clone(), text == output)),
            (_, Some(format), _) => (format_pattern(&format), format),
            (_, _, Some(regex)) => (regex_pattern(&regex), regex),
            _ => bail!("there is no EXPECT, EXPECTF or EXPECTREGEX section"),
        };
        let is_match = anchored(&pattern)?.is_match(output).unwrap_or(false);
        Ok((expected, is_match))
    }

    /// Fills in each line of an `EXPECTF` that a line of the output fits, so that a diff shows only what is wrong.
    pub(crate) fn resolve(&self, expected: &[u8], output: &[u8]) -> Vec<u8> {
        let mut rest: &[&[u8]] = &output.split(|&byte| byte == b'\n').collect::<Vec<_>>();
        let lines = expected.split(|&byte| byte == b'\n').map(|line| {
            let is_format = self.section("EXPECTF").is_some() && line.contains(&b'%');
            let regex = is_format.then(|| anchored(&format_pattern(line)).ok()).flatten();
            let fits =
                |actual: &&[u8]| regex.as_ref().map_or(*actual == line, |it| it.is_match(actual).unwrap_or(false));
            let Some(index) = rest.iter().take(20).position(fits) else { return line };
            let found = rest[index];
            // Only a match in place moves on, since a common line further down may belong to a later one.
            rest = &rest[usize::from(index == 0 || is_format) * (index + 1)..];
            found
        });
        lines.collect::<Vec<_>>().join(&b'\n')
    }
}

fn section_name(line: &[u8]) -> Option<&str> {
    let rest = line.strip_prefix(b"--")?;
    let (name, end) = rest.split_at(rest.iter().position(|&byte| !byte.is_ascii_uppercase() && byte != b'_')?);
    str::from_utf8(name).ok().filter(|name| !name.is_empty() && end.starts_with(b"--"))
}

/// Output is compared with one kind of line ending and without what PHP's `trim` removes.
pub(crate) fn normalise(text: &[u8]) -> Vec<u8> {
    let is_kept = |byte: &u8| !b" \t\n\r\0\x0b".contains(byte);
    let start = text.iter().position(is_kept).unwrap_or(0);
    let end = text.iter().rposition(is_kept).map_or(0, |last| last + 1);
    (start..end).filter(|&index| !text[index..].starts_with(b"\r\n")).map(|index| text[index]).collect()
}

fn anchored(pattern: &str) -> Result<Regex> {
    Ok(Regex::new(&format!(r"(?s)\A(?:{pattern})\z"))?)
}

fn regex_pattern(regex: &[u8]) -> String {
    regex.iter().map(|&byte| if matches!(byte, 1..128) { char::from(byte).into() } else { literal(byte) }).collect()
}

fn literal(byte: u8) -> String {
    format!(r"\x{byte:02x}")
}

fn format_pattern(mut format: &[u8]) -> String {
    let mut pattern = String::new();
    while let [byte, rest @ ..] = format {
        if let Some(inner) = format.strip_prefix(b"%r")
            && let Some(end) = inner.windows(2).position(|pair| pair == b"%r")
        {
            pattern += &format!("({})", regex_pattern(&inner[..end]));
            format = &inner[end + 2..];
        } else if let [b'%', letter, rest @ ..] = format
            && let Some(class) = placeholder(*letter)
        {
            pattern += class;
            format = rest;
        } else {
            pattern += &literal(*byte);
            format = rest;
        }
    }
    pattern
}

fn placeholder(letter: u8) -> Option<&'static str> {
    Some(match letter {
        b'e' => "/",
        b's' => r"[^\r\n]+",
        b'S' => r"[^\r\n]*",
        b'a' => ".+",
        b'A' => ".*",
        b'w' => r"\s*",
        b'i' => r"[+-]?\d+",
        b'd' => r"\d+",
        b'x' => "[0-9a-fA-F]+",
        b'f' => r"[+-]?(?:\d+(?:\.\d+)?|\.\d+)(?:[Ee][+-]?\d+)?",
        b'c' => ".",
        b'0' => r"\x00",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fits(expectation: &[u8], output: &[u8]) -> bool {
        let file = [b"--TEST--\nname\n--FILE--\n<?php\n", expectation].concat();
        Phpt::parse(&file).check(&normalise(output)).unwrap().1
    }

    #[test]
    fn each_kind_of_expectation_is_matched_whole() {
        assert!(fits(b"--EXPECT--\r\na\r\n%d\r\n", b"\na\n%d"));
        assert!(!fits(b"--EXPECT--\n%d\n", b"1"));
        assert!(fits(b"--EXPECTF--\n(%s) \xff %f %r[ab]+%r 5%\n", b"(x y) \xff -1.5E+3 ab 5%"));
        assert!(!fits(b"--EXPECTF--\na%sb\n", b"a\n\nb"));
        assert!(!fits(b"--EXPECTF--\n%d\n", b"12 more"));
        assert!(fits(b"--EXPECTREGEX--\na.+b|c\n", b"a\nb"));
    }
}

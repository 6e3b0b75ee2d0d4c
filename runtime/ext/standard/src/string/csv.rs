//! Reading comma-separated values.

use php2rs::{Array, Given, Result, Str, StrBuf, Value, complain, php_function, value_error};

use super::byte_set::is_space;

php2rs::export! {
    functions: [str_getcsv],
}

#[php_function]
fn str_getcsv(
    string: &Str,
    #[default(",")] separator: &Str,
    #[default("\"")] enclosure: &Str,
    #[default("\\")] escape: Given<&Str>,
) -> Result<Array> {
    Dialect::new(2, separator, enclosure, escape.0)?.parse(string.clone(), || Ok(None))
}

#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    pub enclosure: u8,
    pub escape: Option<u8>,
}

impl Dialect {
    /// Checks three of a builtin's arguments, the first of which has this `number`.
    pub fn new(number: usize, separator: &[u8], enclosure: &[u8], escape: Option<&Str>) -> Result<Self> {
        let [separator] = *separator else { return Err(value_error!(number, "must be a single character")) };
        let [enclosure] = *enclosure else { return Err(value_error!(number + 1, "must be a single character")) };
        let escape = match escape.map(Str::as_bytes) {
            Some([_, _, ..]) => return Err(value_error!(number + 2, "must be empty or a single character")),
            Some(escape) => escape.first().copied(),
            None => {
                complain!(DEPRECATED, "the $escape parameter must be provided as its default value will change")?;
                Some(b'\\')
            }
        };
        Ok(Self { separator, enclosure, escape })
    }

    /// Reads one record. `more` gives the next line when an enclosed field runs past the end of one.
    pub fn parse(self, mut line: Str, mut more: impl FnMut() -> Result<Option<Str>>) -> Result<Array> {
        if without_ending(&line).is_empty() {
            return Ok(Array::list([Value::NULL]));
        }
        let (mut fields, mut at) = (Array::new(), 0);
        loop {
            let text = without_ending(&line);
            let blank = text[at..].iter().take_while(|&&byte| byte != self.separator && is_space(byte)).count();
            let mut enclosed = None;
            if text.get(at + blank) == Some(&self.enclosure) {
                let field = enclosed.insert(StrBuf::new());
                at += blank + 1;
                while !self.read_enclosed(without_ending(&line), &mut at, field) {
                    field.push(&line[at..]);
                    let Some(next) = more()? else { break };
                    (line, at) = (next, 0);
                }
            }
            let rest = &without_ending(&line)[at..];
            let end = memchr::memchr(self.separator, rest);
            let plain = &rest[..end.unwrap_or(rest.len())];
            fields.push(enclosed.map_or_else(
                || Str::new(without_ending(plain)),
                |mut field: StrBuf| {
                    field.push(plain);
                    field.finish()
                },
            ));
            let Some(end) = end else { return Ok(fields) };
            at += end + 1;
        }
    }

    /// Writes one record.
    pub fn format(self, fields: &Array, ending: &[u8]) -> Result<StrBuf> {
        let mut line = StrBuf::with_capacity(128);
        for (index, field) in fields.values().enumerate() {
            if index > 0 {
                line.push_byte(self.separator);
            }
            let field = field.to_str()?;
            let is_special = |&byte: &u8| {
                matches!(byte, b'\n' | b'\r' | b'\t' | b' ')
                    || byte == self.separator
                    || byte == self.enclosure
                    || Some(byte) == self.escape
            };
            if !field.iter().any(is_special) {
                line.push(&field);
                continue;
            }
            line.push_byte(self.enclosure);
            let mut is_escaped = false;
            for &byte in field.iter() {
                if Some(byte) == self.escape {
                    is_escaped = true;
                } else if !is_escaped && byte == self.enclosure {
                    line.push_byte(byte);
                } else {
                    is_escaped = false;
                }
                line.push_byte(byte);
            }
            line.push_byte(self.enclosure);
        }
        line.push(ending);
        Ok(line)
    }

    /// Reads up to the closing enclosure, and says whether there was one.
    fn read_enclosed(self, text: &[u8], at: &mut usize, field: &mut StrBuf) -> bool {
        while let Some(found) = memchr::memchr2(self.enclosure, self.escape.unwrap_or(self.enclosure), &text[*at..]) {
            let (special, end) = (*at + found, text.len().min(*at + found + 2));
            // An escape stays in the field, with the byte that it protects.
            let (kept, is_last) = match text[special..end] {
                [escape, ..] if escape != self.enclosure => (end, false),
                [_, second] if second == self.enclosure => (special + 1, false),
                _ => (special, true),
            };
            field.push(&text[*at..kept]);
            *at = if is_last { special + 1 } else { end };
            if is_last {
                return true;
            }
        }
        field.push(&text[*at..]);
        *at = text.len();
        false
    }
}

fn without_ending(line: &[u8]) -> &[u8] {
    match line {
        [text @ .., b'\r', b'\n'] | [text @ .., b'\r' | b'\n'] => text,
        _ => line,
    }
}

//! `strip_tags`.

use php2rs::{Result, Str, StrBuf, Value, php_function};

use crate::string::byte_set::is_space;
use crate::string::search::find;

php2rs::export! {
    functions: [strip_tags],
}

#[php_function]
fn strip_tags(
    string: &Str,
    #[ty("array|string|null")]
    #[default(null)]
    allowed_tags: &Value,
) -> Result<Str> {
    let mut allowed = allowed_tags.as_str().map(|tags| tags.to_vec()).unwrap_or_default();
    for tag in allowed_tags.as_array().into_iter().flat_map(|tags| tags.values()) {
        allowed.extend([b"<", tag.to_str()?.as_bytes(), b">"].concat());
    }
    allowed.make_ascii_lowercase();
    if memchr::memchr2(b'<', 0, string).is_none() {
        return Ok(string.clone());
    }
    let mut stripper = Stripper { allowed, out: StrBuf::with_capacity(string.len()), ..Stripper::default() };
    let mut at = 0;
    while at < string.len() {
        if stripper.state == State::Text {
            let plain = memchr::memchr3(b'<', b'>', 0, &string[at..]).unwrap_or(string.len() - at);
            stripper.out.push(&string[at..at + plain]);
            at += plain;
        }
        if let Some(&byte) = string.get(at).filter(|&&byte| byte != 0) {
            stripper.step(&string[..at], byte, string.get(at + 1).copied().is_some_and(is_space));
        }
        at += 1;
    }
    Ok(stripper.out.finish())
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Text,
    Tag,
    /// After `<?`.
    Code,
    /// After `<!`.
    Declaration,
    Comment,
}

#[derive(Default)]
struct Stripper {
    allowed: Vec<u8>,
    out: StrBuf,
    state: State,
    /// The tag so far, if any may be kept.
    tag: Vec<u8>,
    /// How many `<` within a tag wait for their `>`.
    depth: usize,
    quote: Option<u8>,
    /// The quote that is open in code, by a rule of its own.
    code_quote: Option<u8>,
    parentheses: isize,
    is_xml: bool,
}

impl Stripper {
    fn step(&mut self, before: &[u8], byte: u8, is_before_space: bool) {
        let follows = |text: &[u8]| before[before.len().saturating_sub(text.len())..].eq_ignore_ascii_case(text);
        let is_quoted = self.quote.is_some();
        match (self.state, byte) {
            (State::Comment, b'>') if !is_quoted && follows(b"--") => self.close(),
            (State::Comment, _) => {}
            (_, b'>') if self.depth > 0 => self.depth -= 1,
            (State::Text | State::Tag, b'<' | b'>') | (_, b'>') if is_quoted => {}
            (State::Text, b'<') if !is_before_space => {
                (self.state, self.code_quote) = (State::Tag, None);
                self.keep(byte);
            }
            (State::Text, _) => self.out.push_byte(byte),
            (State::Tag, b'<') if !is_before_space => self.depth += 1,
            (State::Tag, b'>') if self.is_xml && follows(b"-") => {}
            (State::Tag, b'>') => {
                self.keep(byte);
                if !self.tag.is_empty() && find(&self.allowed, &normalise(&self.tag)).is_some() {
                    self.out.push(&self.tag);
                }
                self.is_xml = false;
                self.close();
            }
            (State::Tag, b'!') if follows(b"<") => self.state = State::Declaration,
            (State::Tag, b'?') if follows(b"<") => (self.state, self.parentheses) = (State::Code, 0),
            (State::Tag, _) => {
                toggle(&mut self.quote, byte);
                self.keep(byte);
            }
            (State::Code, b'(' | b')') if self.code_quote.is_none() => {
                self.parentheses += if byte == b'(' { 1 } else { -1 }
            }
            (State::Code, b'>') if self.parentheses == 0 && self.code_quote != Some(b'"') && follows(b"?") => {
                self.close()
            }
            (State::Code, b'l' | b'L') if before.len() > 4 && follows(b"<?xm") => {
                (self.state, self.is_xml) = (State::Tag, true)
            }
            (State::Code, b'"' | b'\'') if !follows(b"\\") => {
                self.code_quote = Some(byte).filter(|_| self.code_quote != Some(byte));
                toggle(&mut self.quote, byte);
            }
            (State::Declaration, b'>') => self.close(),
            (State::Declaration, b'-') if follows(b"!-") => self.state = State::Comment,
            (State::Declaration, b'e' | b'E') if follows(b"doctyp") => self.state = State::Tag,
            (State::Declaration, _) if !follows(b"\\") => toggle(&mut self.quote, byte),
            _ => {}
        }
    }

    fn keep(&mut self, byte: u8) {
        if !self.allowed.is_empty() {
            self.tag.push(byte);
        }
    }

    fn close(&mut self) {
        (self.state, self.quote) = (State::Text, None);
        self.tag.clear();
    }
}

fn toggle(quote: &mut Option<u8>, byte: u8) {
    if matches!(byte, b'"' | b'\'') && quote.is_none_or(|open| open == byte) {
        *quote = quote.xor(Some(byte));
    }
}

/// `</A href>` as `<a>`.
fn normalise(tag: &[u8]) -> Vec<u8> {
    let mut name = Vec::new();
    for (at, &byte) in tag.iter().enumerate() {
        match byte {
            b'>' => break,
            _ if is_space(byte) && name.iter().any(|&byte| byte != b'<') => break,
            b'/' if tag[..at].ends_with(b"<") || tag.get(at + 1) == Some(&b'>') => {}
            _ if is_space(byte) => {}
            _ => name.push(byte.to_ascii_lowercase()),
        }
    }
    name.push(b'>');
    name
}

//! Patterns in Ruby's dialect, which is PHP's default, as PCRE2 spells them.

use pcre2_sys as sys;
use php2rs_encoding::Encoding;

use super::options::Options;

const HEXADECIMAL: &str = "[0-9A-Fa-f]";
const POSIX_CLASSES: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word";

type Outcome<T> = Result<T, &'static str>;

/// The pattern for PCRE2, and the flags to compile it with.
pub(super) fn translate(pattern: &str, options: Options, encoding: &Encoding) -> Outcome<(String, u32)> {
    if options.finds_longest || !b"rzj".contains(&options.syntax) {
        return Err("the options l, u, g, c, b and d are not supported");
    }
    let is_ruby = options.syntax == b'r';
    let mut translator = Translator { rest: pattern, out: String::new(), depth: 0, has_names: false, encoding };
    if options.refuses_empty {
        translator.out.push_str("(*NOTEMPTY)");
    }
    if is_ruby {
        translator.run(options.is_extended)?
    } else {
        translator.out.push_str(pattern)
    }
    let flags = [
        (true, sys::PCRE2_UTF | sys::PCRE2_UCP | sys::PCRE2_DUPNAMES),
        (is_ruby, sys::PCRE2_ALT_EXTENDED_CLASS),
        (translator.has_names, sys::PCRE2_NO_AUTO_CAPTURE),
        (options.ignores_case, sys::PCRE2_CASELESS),
        (options.is_extended, sys::PCRE2_EXTENDED),
        (options.dot_takes_newline, sys::PCRE2_DOTALL),
        (is_ruby && !options.is_single_line, sys::PCRE2_MULTILINE),
        (options.is_anchored, sys::PCRE2_ANCHORED),
    ];
    Ok((translator.out, flags.iter().filter(|(is_set, _)| *is_set).fold(0, |all, (_, flag)| all | flag)))
}

struct Translator<'a> {
    rest: &'a str,
    out: String,
    /// How many classes are open.
    depth: usize,
    /// Groups without a name then capture nothing.
    has_names: bool,
    encoding: &'a Encoding,
}

impl<'a> Translator<'a> {
    fn run(&mut self, is_extended: bool) -> Outcome<()> {
        while let Some(char) = self.next() {
            match (char, self.depth) {
                ('\\', _) => self.escape()?,
                ('[', 1..) if self.eat(":xdigit:]") => self.out.push_str(HEXADECIMAL),
                ('[', 1..) if self.rest.starts_with(':') && self.rest.contains(":]") => {
                    let name = self.take_while(|char| char != ']');
                    self.eat("]");
                    self.out.extend(["[", name, "]"]);
                }
                ('[', _) => {
                    self.depth += 1;
                    let start = if self.eat("^") { "[^" } else { "[" };
                    let bracket = if self.eat("]") { "\\]" } else { "" };
                    self.out.extend([start, bracket]);
                }
                (']', 1..) => {
                    self.depth -= 1;
                    self.out.push(char);
                }
                // Doubled, these would be operators.
                ('|' | '~', 1..) => self.literal(char),
                ('-', 1..) if self.out.ends_with(['-', ']']) || self.rest.starts_with(['[', ']']) => self.literal(char),
                ('(', 0) => self.group(),
                ('#', 0) if is_extended => _ = self.take_while(|char| char != '\n'),
                _ => self.out.push(char),
            }
        }
        if self.depth > 0 { Err("premature end of char-class") } else { Ok(()) }
    }

    fn next(&mut self) -> Option<char> {
        self.rest.chars().next().inspect(|char| self.rest = &self.rest[char.len_utf8()..])
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, keeps: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|char| !keeps(char)).unwrap_or(self.rest.len()));
        taken
    }

    fn hexadecimal(&mut self, most: usize) -> Outcome<u32> {
        let digits;
        (digits, self.rest) =
            self.rest.split_at(self.rest.bytes().take(most).take_while(u8::is_ascii_hexdigit).count());
        u32::from_str_radix(digits, 16).map_err(|_| "invalid code point value")
    }

    fn literal(&mut self, point: impl Into<u32>) {
        self.out.push_str(&format!("\\x{{{:x}}}", point.into()));
    }

    fn group(&mut self) {
        self.out.push('(');
        if !self.eat("?") {
            return;
        }
        self.has_names |= self.rest.strip_prefix(['<', '\'']).is_some_and(|name| !name.starts_with(['=', '!']));
        let letters = self.take_while(|char| "imx-".contains(char)).replace('m', "s");
        let comment = if self.rest.starts_with('#') { self.take_while(|char| char != ')') } else { "" };
        self.out.extend(["?", &letters, comment]);
    }

    fn escape(&mut self) -> Outcome<()> {
        match self.next().ok_or("end pattern at escape")? {
            'h' => self.out.push_str(HEXADECIMAL),
            'H' => self.out.push_str("[^0-9A-Fa-f]"),
            'v' => self.literal('\x0b'),
            'O' if self.depth == 0 => self.out.push_str("(?s:.)"),
            'y' | 'Y' => return Err("\\y and \\Y are not supported"),
            'u' => self.hexadecimal(4).map(|point| self.literal(point))?,
            'x' if self.eat("{") => {
                let code = self.hexadecimal(8)?;
                self.eat("}");
                let bytes = code.to_be_bytes();
                match self.encoding.is_utf8() || !self.encoding.extends_ascii() {
                    true => self.literal(code),
                    false => self.encoded(&bytes[(code.leading_zeros() as usize / 8).min(3)..])?,
                }
            }
            'x' => {
                let mut bytes = vec![self.hexadecimal(2)? as u8];
                while self.encoding.settled_length(&bytes) == 0 && self.eat("\\x") {
                    bytes.push(self.hexadecimal(2)? as u8);
                }
                self.encoded(&bytes)?;
            }
            letter @ ('p' | 'P') if self.eat("{") => self.property(letter == 'P'),
            letter if letter.is_ascii_alphabetic() && !"abcdefgknrstwzABDGKNRSWXZ".contains(letter) => {
                self.literal(letter)
            }
            char => self.out.extend(['\\', char]),
        }
        Ok(())
    }

    /// A character that the pattern gives by its bytes.
    fn encoded(&mut self, bytes: &[u8]) -> Outcome<()> {
        for point in self.encoding.decode(bytes) {
            self.literal(char::from_u32(point).ok_or("too short multibyte code string")?);
        }
        Ok(())
    }

    fn property(&mut self, is_negated: bool) {
        let negation = if is_negated != self.eat("^") { "^" } else { "" };
        let name = self.take_while(|char| char != '}').to_ascii_lowercase();
        self.eat("}");
        self.out.push_str(&match &*name {
            "xdigit" => format!("[{negation}0-9A-Fa-f]"),
            _ if POSIX_CLASSES.split(' ').any(|class| class == name) => format!("[{negation}[:{name}:]]"),
            // A script's bare name would take in the punctuation that it shares with others.
            "hiragana" | "katakana" | "han" | "hangul" | "latin" | "greek" | "cyrillic" | "arabic" => {
                format!("\\p{{{negation}sc:{name}}}")
            }
            _ => format!("\\p{{{negation}{name}}}"),
        });
    }
}

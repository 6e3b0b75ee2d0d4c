//! PHP source in colour, and without its white space.

use php2rs::ini::{self, Setting};
use php2rs::{Result, Str, StrBuf, Value, complain, heap, output, php_function, value_error};
use php2rs_syntax::TokenKind;

use crate::file::PathArg;
use crate::stream::wrapper::{self, Request};

php2rs::export! {
    functions: [highlight_string, highlight_file, show_source, php_strip_whitespace],
    settings: [
        Setting::new(COMMENT, "#FF8000"),
        Setting::new(DEFAULT, "#0000BB"),
        Setting::new(HTML, "#000000"),
        Setting::new(KEYWORD, "#007700"),
        Setting::new(STRING, "#DD0000"),
    ],
}

const COMMENT: &str = "highlight.comment";
const DEFAULT: &str = "highlight.default";
const HTML: &str = "highlight.html";
const KEYWORD: &str = "highlight.keyword";
const STRING: &str = "highlight.string";

fn tokens(source: &[u8]) -> Result<impl Iterator<Item = (TokenKind, &[u8])>> {
    if u32::try_from(source.len()).is_err() {
        return Err(value_error!(1, "must be shorter than 4 GB"));
    }
    heap::reserve(source.len())?;
    Ok(php2rs_syntax::tokenize(source)
        .into_iter()
        .map(|token| (token.kind, &source[token.at.start as usize..token.at.end as usize])))
}

/// The setting that colours a token. White space keeps the colour before it.
fn style(kind: TokenKind) -> Option<&'static str> {
    use TokenKind::*;
    Some(match kind {
        Whitespace => return None,
        InlineHtml => HTML,
        Comment | DocComment => COMMENT,
        Char(b'"') | StringContent | ConstantString => STRING,
        OpenTag | OpenTagWithEcho | CloseTag | Integer | Float | Identifier | FullyQualifiedName | RelativeName
        | QualifiedName | Variable | StringVarname | NumString | MagicLine | MagicFile | MagicDir | MagicClass
        | MagicTrait | MagicMethod | MagicFunction | MagicProperty | MagicNamespace => DEFAULT,
        _ => KEYWORD,
    })
}

fn highlight(source: &[u8], returns: bool) -> Result<Value> {
    let colours = [COMMENT, DEFAULT, HTML, KEYWORD, STRING].map(|name| (name, ini::get(name).unwrap_or_default()));
    let colour =
        |style| colours.iter().find(|(name, _)| *name == style).map(|(_, colour)| colour.clone()).unwrap_or_default();
    let (mut out, mut current) = (StrBuf::new(), HTML);
    write!(out, "<pre><code style=\"color: {}\">", colour(HTML));
    for (kind, text) in tokens(source)? {
        if let Some(next) = style(kind).filter(|&next| next != current) {
            if std::mem::replace(&mut current, next) != HTML {
                out.push(b"</span>");
            }
            if next != HTML {
                write!(out, "<span style=\"color: {}\">", colour(next));
            }
        }
        for &byte in text {
            match byte {
                b'<' => out.push(b"&lt;"),
                b'>' => out.push(b"&gt;"),
                b'&' => out.push(b"&amp;"),
                b'\t' => out.push(b"    "),
                _ => out.push_byte(byte),
            }
        }
    }
    out.push(if current == HTML { b"</code></pre>" } else { b"</span></code></pre>" });
    if returns { Ok(out.finish().into()) } else { output::write(&out).map(|()| Value::TRUE) }
}

/// A script's text after its `#!` line. `None` follows a warning.
fn read(path: &Str) -> Result<Option<Str>> {
    let source = wrapper::open(path, &Request::new("rb", true, None))?
        .map(|stream| stream.closing(|stream| stream.read_all(None)))
        .transpose()?;
    Ok(source.map(|source| match memchr::memchr(b'\n', &source).filter(|_| source.starts_with(b"#!")) {
        Some(end) => source.slice(end + 1..),
        None => source,
    }))
}

#[php_function(returns = "string|true")]
fn highlight_string(string: &Str, #[default(false)] r#return: bool) -> Result<Value> {
    highlight(string, r#return)
}

#[php_function(alias = "show_source", returns = "string|bool")]
fn highlight_file(filename: PathArg<'_>, #[default(false)] r#return: bool) -> Result<Value> {
    match read(&filename)? {
        Some(source) => highlight(&source, r#return),
        None => complain!(WARNING, "Failed opening '{filename}' for highlighting").map(|()| Value::FALSE),
    }
}

#[php_function]
fn php_strip_whitespace(filename: PathArg<'_>) -> Result<StrBuf> {
    let source = read(&filename)?.unwrap_or_default();
    let (mut tokens, mut out, mut is_spaced) = (tokens(&source)?, StrBuf::with_capacity(source.len()), false);
    while let Some((kind, text)) = tokens.next() {
        match kind {
            TokenKind::Comment | TokenKind::DocComment => continue,
            TokenKind::Whitespace if is_spaced => {}
            TokenKind::Whitespace => out.push_byte(b' '),
            TokenKind::EndHeredoc => {
                out.push(text);
                out.push(
                    tokens.next().filter(|(kind, _)| *kind != TokenKind::Whitespace).map_or(b"", |(_, text)| text),
                );
                out.push_byte(b'\n');
            }
            _ => out.push(text),
        }
        is_spaced = matches!(kind, TokenKind::Whitespace | TokenKind::EndHeredoc);
    }
    Ok(out)
}

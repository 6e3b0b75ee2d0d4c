//! `get_meta_tags`.

use php2rs::{Array, OrFalse, Result, Str, php_function};

use crate::file::PathArg;
use crate::stream::wrapper::{self, Request};

php2rs::export! {
    functions: [get_meta_tags],
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a [u8]),
    Quoted(&'a [u8]),
    Other(u8),
}

fn next_token<'a>(rest: &mut &'a [u8]) -> Option<Token<'a>> {
    *rest = rest.trim_ascii_start();
    let text = *rest;
    Some(match *rest.split_off_first()? {
        // An apostrophe in the text must not swallow a tag.
        quote @ (b'"' | b'\'') => {
            let value = rest.split_off(..memchr::memchr3(quote, b'<', b'>', rest).unwrap_or(rest.len()))?;
            *rest = rest.strip_prefix(&[quote]).unwrap_or(rest);
            Token::Quoted(value)
        }
        byte if byte.is_ascii_alphanumeric() => {
            let word;
            (word, *rest) = text.split_at(
                text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.:".contains(byte)).count(),
            );
            Token::Word(word)
        }
        byte => Token::Other(byte),
    })
}

fn parse(mut rest: &[u8]) -> Array {
    let (mut tags, mut last, mut is_meta) = (Array::new(), [Token::Other(0); 2], false);
    let (mut name, mut content) = (None, None);
    loop {
        let is_spaced = rest.starts_with(b" ");
        let Some(token) = next_token(&mut rest) else { return tags };
        match (last, token) {
            ([_, Token::Other(b'<')], Token::Word(word)) => {
                (is_meta, name, content) = (word.eq_ignore_ascii_case(b"meta"), None, None)
            }
            ([Token::Other(b'<'), Token::Other(b'/')], Token::Word(word)) if word.eq_ignore_ascii_case(b"head") => {
                return tags;
            }
            ([Token::Word(attribute), Token::Other(b'=')], Token::Word(value) | Token::Quoted(value))
                if is_meta && !is_spaced =>
            {
                match &attribute.to_ascii_lowercase()[..] {
                    b"name" => name = Some(value),
                    b"content" => content = Some(value),
                    _ => {}
                }
            }
            (_, Token::Other(b'>')) => {
                if let Some(name) = name.take() {
                    let key: Vec<_> = name
                        .iter()
                        .map(|byte| if b".\\+*?[^]$() ".contains(byte) { b'_' } else { byte.to_ascii_lowercase() })
                        .collect();
                    tags.insert(&Str::new(&key), content.unwrap_or_default());
                }
                is_meta = false;
            }
            _ => {}
        }
        last = [last[1], token];
    }
}

#[php_function]
fn get_meta_tags(filename: PathArg<'_>, #[default(false)] use_include_path: bool) -> Result<OrFalse<Array>> {
    let stream = wrapper::open(&filename, &Request::new("rb", use_include_path, None))?;
    stream.map(|stream| stream.closing(|stream| Ok(parse(&stream.read_all(None)?)))).transpose().map(OrFalse)
}

//! The PHP text of a macro call, and where its errors are shown.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

use php2rs_ir::{Diagnostic, DiagnosticKind, Start};
use proc_macro::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::{Error, LitStr, Result};

use crate::tokens;

pub(crate) struct Source {
    /// Inline text starts with enough line breaks for PHP's line numbers to be the Rust file's.
    pub(crate) text: Vec<u8>,
    pub(crate) start: Start,
    /// What `__FILE__` gives.
    pub(crate) path: PathBuf,
    origin: Origin,
}

enum Origin {
    /// Each token's offset in the text, and its span.
    Tokens(Vec<(usize, Span)>),
    Literal(Span),
    File(LitStr),
}

impl Source {
    pub(crate) fn inline(tokens: Vec<TokenTree>) -> Result<Self> {
        let site = Span::call_site();
        let (text, origin) = match literal(&tokens) {
            Ok(literal) => {
                let (span, spelling) = (literal.span().unwrap(), literal.token().to_string());
                let indent = span.column() + spelling.find('"').unwrap_or_default();
                (
                    "\n".repeat(span.line().saturating_sub(1)) + &" ".repeat(indent) + &literal.value(),
                    Origin::Literal(span),
                )
            }
            Err(_) => {
                let (text, spans) = tokens::to_text(tokens);
                (text, Origin::Tokens(spans))
            }
        };
        let path = site.local_file().and_then(|file| path::absolute(file).ok()).unwrap_or_else(|| site.file().into());
        Ok(Self { text: without_open_tag(text.into_bytes()), start: Start::Code, path, origin })
    }

    pub(crate) fn file(tokens: Vec<TokenTree>) -> Result<Self> {
        let literal = literal(&tokens).map_err(|error| Error::new(error.span(), "expected a file's path in quotes"))?;
        let name = literal.value();
        let beside = literal.span().unwrap().local_file().and_then(|file| file.parent().map(Path::to_owned));
        let folders = beside.into_iter().chain(env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from));
        let path = folders.filter_map(|folder| folder.join(&name).canonicalize().ok()).next().ok_or_else(|| {
            Error::new(literal.span(), format!("cannot find {name} beside this file or at the package's root"))
        })?;
        let text =
            fs::read(&path).map_err(|error| Error::new(literal.span(), format!("cannot read {name}: {error}")))?;
        Ok(Self { text, start: Start::File, path, origin: Origin::File(literal) })
    }

    /// An item that makes cargo rebuild the crate when the file changes.
    pub(crate) fn dependency(&self) -> Option<proc_macro2::TokenStream> {
        let path = self.path.to_string_lossy();
        matches!(self.origin, Origin::File(_)).then(|| {
            quote!(
                const _: &[u8] = ::core::include_bytes!(#path);
            )
        })
    }

    pub(crate) fn refuse(&self, error: &Diagnostic) -> Error {
        let label = if error.kind == DiagnosticKind::Parse { "Parse error" } else { "Fatal error" };
        match &self.origin {
            Origin::Tokens(spans) => {
                let offending = spans.iter().rfind(|(offset, _)| *offset <= error.span.start).or(spans.first());
                let hint = error.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
                let span = offending.map_or_else(Span::call_site, |(_, span)| *span);
                Error::new(span.into(), format!("PHP {label}: {}{hint}", error.message))
            }
            Origin::Literal(span) => Error::new((*span).into(), self.with_caret(error, &span.file())),
            Origin::File(literal) => Error::new(literal.span(), self.with_caret(error, &literal.value())),
        }
    }

    /// Stable Rust cannot point into a literal or another file, so the message does.
    fn with_caret(&self, error: &Diagnostic, path: &str) -> String {
        let before = &self.text[..error.span.start.min(self.text.trim_ascii_end().len())];
        let lead = before.rsplit(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default();
        let (line, column) =
            (php2rs_syntax::count_lines(before) + 1, String::from_utf8_lossy(lead).chars().count() + 1);
        let rendered = Diagnostic { line, ..error.clone() }.render(path, &self.text);
        let place = format!(" in {path} on line {line}");
        format!("PHP {}", rendered.trim_end().replacen(&place, &format!("{place}, column {column}"), 1))
    }
}

fn literal(tokens: &[TokenTree]) -> Result<LitStr> {
    syn::parse(tokens.iter().cloned().collect::<TokenStream>())
}

/// Inline text starts as code, so that the space before a tag is not output.
fn without_open_tag(mut text: Vec<u8>) -> Vec<u8> {
    let start = text.len() - text.trim_ascii_start().len();
    match &mut text[start..] {
        [b'<', b'?', b'=', ..] => _ = text.splice(start..start, *b"?>"),
        code if code.get(..5).is_some_and(|tag| tag.eq_ignore_ascii_case(b"<?php")) => code[..5].fill(b' '),
        _ => {}
    }
    text
}

//! PHP source bytes to a typed syntax tree. This crate knows nothing of names, types or Rust.

pub mod ast;
mod build;
mod error;
mod expect;
mod heredoc;
mod lex;
mod mask;
mod structure;
mod token;

pub use error::{Error, ErrorKind};
pub use lex::{count_lines, tokenize};
pub use token::{Location, Token, TokenKind};

/// The largest source that [`parse`] takes, since tree-sitter aborts when its tree outgrows memory.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// The deepest nesting of statements and expressions that [`parse`] takes.
pub const MAX_NESTING: u32 = 1000;

/// How the source begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Start {
    /// As HTML, after any `#!` line.
    #[default]
    File,
    /// As PHP code, like the text of an `eval`.
    Code,
}

/// Parses one file, and stops at its first error as PHP does.
pub fn parse(source: &[u8], start: Start) -> Result<ast::File, Error> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(Error::too_large(source.len()));
    }
    let tokens = token::Tokens::new(source, lex::tokenize_from(source, start));
    let tree = structure::parse(&tokens, mask::mask(&tokens))?;
    with_deep_stack(|| build::build(&tokens, tree.root_node()))
}

/// Runs a recursive pass on a lazily committed stack that has room for [`MAX_NESTING`] levels.
pub fn with_deep_stack<T>(pass: impl FnOnce() -> T) -> T {
    stacker::grow(128 << 20, pass)
}

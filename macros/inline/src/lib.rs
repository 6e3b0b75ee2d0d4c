//! `php!` and `include_php!`. They find the PHP text and hand it to the compiler, and know no rule of PHP.

mod bindings;
mod expand;
mod source;
mod tokens;

use proc_macro::TokenStream;

use crate::source::Source;

/// Compiles PHP to native code, and runs it. The expression is a `Result<T, php2rs::Error>` of what it returns.
///
/// The PHP is written as tokens or as one string literal, with or without `<?php`. A list may come first:
/// `[name, name = value, name: Type, &mut name]` binds PHP variables. `docs/embedding.md` has examples.
#[proc_macro]
pub fn php(input: TokenStream) -> TokenStream {
    expand::expand(input, Source::inline)
}

/// Like [`php!`], for a file. A relative path starts beside the Rust file, or else at the package's root.
#[proc_macro]
pub fn include_php(input: TokenStream) -> TokenStream {
    expand::expand(input, Source::file)
}

//! Writes the IR as Rust.

use php2rs_ir::{Diagnostic, Options, Unit};
use proc_macro2::TokenStream;

pub struct Program {
    pub name: String,
    pub path: Vec<u8>,
    pub source: Result<Unit, Diagnostic>,
    pub options: Options,
    pub ini: Vec<(String, String)>,
}

pub fn emit(_programs: &[Program]) -> TokenStream {
    TokenStream::new()
}

pub fn print(tokens: TokenStream) -> String {
    tokens.to_string()
}

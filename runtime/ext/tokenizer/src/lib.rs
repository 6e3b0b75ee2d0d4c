//! PHP's tokenizer extension, on the compiler's lexer.

mod functions;
mod ids;
mod token;

use php2rs::{Extension, Module};

php2rs::modules! {
    functions,
    ids,
    token,
}

pub struct Tokenizer;

impl Extension for Tokenizer {
    fn name(&self) -> &'static str {
        "tokenizer"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

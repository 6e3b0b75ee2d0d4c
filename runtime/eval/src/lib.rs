//! Interprets the IR of code that is unknown at build time. This crate knows no rule of PHP: each operation is a call
//! into the core.

mod code;
mod declare;
mod flatten;
mod load;
mod machine;

pub use load::install;
pub use php2rs::script::{IncludeKind, eval, include};
use php2rs::{Result, Str, Value};

/// Runs `source` as a request's entry script. `path` is what `__FILE__` gives.
pub fn run(path: &[u8], source: &[u8]) -> Result<()> {
    run_file(&Str::new(path), source).map(drop)
}

/// Runs `source` in place of a file's compiled code, and gives what it returns.
pub fn run_file(path: &Str, source: &[u8]) -> Result<Value> {
    load::load(path, source, php2rs::script::Origin::File).run()
}

//! The structured IR, and the lowering of PHP to it. This crate knows nothing of inferred types, Rust or the runtime.

mod block;
mod diagnostic;
mod export;
mod lower;
mod print;
mod tree;

pub use block::{Block, Bound, compile_block};
pub use diagnostic::{Diagnostic, DiagnosticKind};
pub use php2rs_syntax::Start;
pub use print::print;
pub use tree::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub start: Start,
    pub ticks: Ticks,
    pub foreach_ref: ForeachRef,
}

/// Which statements count under `declare(ticks=N)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ticks {
    /// As in PHP 8.5.
    #[default]
    Modern,
    /// Every finished statement, blocks and declarations included.
    Php5,
}

/// What becomes of the variable of a by-reference `foreach` when the loop is left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ForeachRef {
    /// It stays bound to the last element, as in PHP.
    #[default]
    Keep,
    /// It becomes a plain value.
    Unwrap,
}

#[derive(Clone, Debug)]
pub struct Compiled {
    pub unit: Unit,
    /// Advice for whoever builds the program. PHP itself reports none of it.
    pub lints: Vec<Diagnostic>,
}

/// Parses and lowers one file, and stops at its first error as PHP does.
pub fn compile(source: &[u8], options: &Options) -> Result<Compiled, Diagnostic> {
    let mut unit = Unit { has_entry: true, ..Unit::default() };
    let lints = compile_into(&mut unit, source, options)?;
    Ok(Compiled { unit, lints })
}

/// Adds a file to `unit`, and gives its lints. A file that PHP refuses adds nothing.
pub fn compile_into(unit: &mut Unit, source: &[u8], options: &Options) -> Result<Vec<Diagnostic>, Diagnostic> {
    let file = php2rs_syntax::parse(source, options.start)?;
    php2rs_syntax::with_deep_stack(move || lower::lower(unit, &file, *options, None))
}

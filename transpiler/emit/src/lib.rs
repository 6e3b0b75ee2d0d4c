//! Writes the IR as Rust that calls the runtime. This crate does no I/O, and holds no rule of PHP that the runtime has.

mod block;
mod body;
mod code;
mod constant_array;
mod declare;
mod executable;
mod module;
mod names;
mod pool;
mod print;

pub use block::emit_block;
pub use executable::{Carried, CarriedKind, Program, ScriptPlace, emit, emit_part};
pub use module::{BESIDE_EXECUTABLE, Part};
pub use php2rs_analysis::Effort;
pub use print::print;

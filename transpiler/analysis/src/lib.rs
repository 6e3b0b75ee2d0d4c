//! What can be proved or predicted about a program. This crate knows nothing of Rust.
//!
//! A proof removes a check. A prediction only picks the fast path that is tried first.

pub mod builtins;
pub mod clues;
mod facts;
mod heat;
mod infer;
mod range;
mod reach;
mod silence;
mod ty;
mod usage;
mod world;

pub use facts::{Analysis, CallPlan, Guess, Receiver, Storage, Variant, Version};
pub use heat::{Effort, Heat};
pub use infer::analyse;
pub use infer::place::operands;
pub use range::Range;
pub use reach::{Reach, reach};
pub use ty::{Kinds, Ty};
pub use usage::{Usage, written_variable};
pub use world::{Field, FieldAccess, KnownConstant, Span, World};

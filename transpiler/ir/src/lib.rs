//! The structured IR, and the lowering of PHP to it. This crate knows nothing of inferred types, Rust or the runtime.

mod tree;

pub use tree::*;

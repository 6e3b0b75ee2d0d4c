//! PHP source bytes to a typed syntax tree. This crate knows nothing of names, types or Rust.

//! The ways into a PHP request. This crate knows no extension: its callers pass them in.

pub mod command_line;
pub mod embed;
pub mod stack;

pub use stack::on_php_stack;

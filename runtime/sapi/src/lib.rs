//! The ways into a PHP request. This crate knows no extension: its callers pass them in.

pub mod command_line;
mod configuration;
pub mod embed;
pub mod stack;

pub use configuration::add_ini_file;
pub use stack::on_php_stack;

//! The driver of php2rs: it reads scripts, keeps the cache, runs rustc and prints. It knows no rule of PHP.

// These go on when stderr is a closed pipe, where those of the standard library panic.
#[macro_use(eprint, eprintln)]
extern crate anstream;

mod arguments;
mod bench;
mod cache;
mod check;
mod commands;
mod compare;
mod discover;
mod executable;
mod extension;
mod failure;
mod measure;
mod plan;
mod project;
mod report;
mod runtime;
mod rustc;
mod script;
mod sources;
mod summary;
mod toolchain;
mod translate;
mod web;

use std::process::ExitCode;

use clap::Parser;

pub use failure::FAULT_EXIT_CODE;
pub use report::diff;
pub use script::{ARGV0_VARIABLE, scripts_in};

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let command = arguments::Arguments::parse().command;
    failure::record_panics();
    failure::catch_panic(|| commands::execute(command))
        .unwrap_or_else(|panic| Err(failure::Fault::keep("the command panicked", &panic, None)))
        .unwrap_or_else(|error| failure::report(&error))
}

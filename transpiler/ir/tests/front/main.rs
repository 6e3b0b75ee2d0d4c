//! Small PHP programs, and what the front end makes of them.

mod control;
mod errors;
mod foreach;
mod limits;
mod syntax;
mod ticks;

use php2rs_ir::{Diagnostic, Notice, Options};

/// The lines of a program's lints and IR, or of its notices and error.
fn report(source: impl AsRef<[u8]>, options: Options) -> Vec<String> {
    let headline = |it: &Diagnostic| format!("{:?} on line {}: {}", it.kind, it.line, it.message);
    match php2rs_ir::compile(source.as_ref(), &options) {
        Ok(compiled) => {
            let printed = php2rs_ir::print(&compiled.unit);
            compiled.lints.iter().map(headline).chain(printed.lines().map(str::to_owned)).collect()
        }
        Err(error) => {
            let notice = |it: &Notice| format!("{:?} on line {}: {}", it.level, it.line, it.message.escape_ascii());
            error.notices.iter().map(notice).chain([headline(&error)]).collect()
        }
    }
}

/// Compares the whole report with `expected`, apart from the indentation that all its lines share.
#[track_caller]
fn check_with(options: Options, source: impl AsRef<[u8]>, expected: &str) {
    let actual = report(source, options).join("\n");
    assert_eq!(unindent(&actual), unindent(expected), "\n{actual}\n");
}

#[track_caller]
fn check(source: impl AsRef<[u8]>, expected: &str) {
    check_with(Options::default(), source, expected);
}

fn unindent(text: &str) -> Vec<&str> {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let shared = lines.clone().map(|line| line.len() - line.trim_start().len()).min().unwrap_or(0);
    lines.map(|line| &line[shared..]).collect()
}

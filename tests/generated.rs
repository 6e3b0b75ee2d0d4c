//! A slice of the differential tester's programs, which needs no PHP.

use std::process::Command;

#[test]
fn compiled_programs_do_what_interpreted_ones_do() {
    let mut tester = Command::new(env!("CARGO_BIN_EXE_differential"));
    assert!(tester.args(["--count", "20", "--no-shrink"]).status().unwrap().success());
}

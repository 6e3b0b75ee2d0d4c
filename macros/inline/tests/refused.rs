//! Each kind of compile error, at its token. `TRYBUILD=overwrite` rewrites the expected messages.

#[test]
fn misuse_is_a_compile_error() {
    trybuild::TestCases::new().compile_fail("tests/refused/*.rs");
}

//! The tokens of any source cover it, in order.
#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    let tokens = php2rs_syntax::tokenize(source);
    assert!(tokens.iter().flat_map(|token| token.text(source)).eq(source));
});

//! Any source gives IR that can be printed, or an error that can.
#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    match php2rs_ir::compile(source, &Default::default()) {
        Ok(compiled) => php2rs_ir::print(&compiled.unit),
        Err(error) => error.render("input.php", source),
    };
});

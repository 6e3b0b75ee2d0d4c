//! Any bytes can be read as records and as variables, and what is written is read back.
#![no_main]

#[allow(dead_code, reason = "the server uses the rest")]
#[path = "../../runtime/server/src/fastcgi/record.rs"]
mod record;

/// What `record` takes from the server, which keeps both private.
mod listener {
    use tokio::io::{AsyncRead, AsyncWrite};

    pub(crate) trait Socket: AsyncRead + AsyncWrite + Unpin {}

    impl<T: AsyncRead + AsyncWrite + Unpin> Socket for T {}
}

use std::io::Cursor;

use php2rs_ext_standard::http::Variables;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut wire = record::Wire::new(Cursor::new(input.to_vec()));
    tokio::runtime::Builder::new_current_thread().build().expect("a runtime starts").block_on(async {
        while let Ok(record) = wire.read().await {
            let _ = record::decode(&record.content, &mut Variables::default());
        }
    });
    let mut variables = Variables::default();
    record::decode(&record::pair(b"NAME", input), &mut variables).expect("a pair is read back");
    assert_eq!(variables.get("NAME"), Some(input));
});

//! PHP's zlib extension.

#[expect(unsafe_code, reason = "it calls zlib")]
mod engine;
mod file;
mod filter;
mod functions;
mod incremental;
mod transport;

use php2rs::{Extension, Module};
use php2rs_ext_standard::stream;

php2rs::modules! {
    file,
    functions,
    incremental,
}

pub struct Zlib;

impl Extension for Zlib {
    fn name(&self) -> &'static str {
        "zlib"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }

    fn install_handlers(&self) {
        stream::wrapper::install("compress.zlib", "ZLIB", transport::open_url);
        stream::filter::install("zlib.*", filter::create);
    }
}

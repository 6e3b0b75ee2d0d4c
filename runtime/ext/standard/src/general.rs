//! The functions that control the running program.

pub(crate) mod address;
pub(crate) mod assertion;
#[expect(unsafe_code, reason = "it calls the C library")]
pub(crate) mod c_library;
pub(crate) mod callbacks;
pub(crate) mod deprecated_settings;
pub(crate) mod diagnostics;
pub(crate) mod environment;
pub(crate) mod info;
pub(crate) mod ini_format;
pub(crate) mod network;
pub(crate) mod options;
pub(crate) mod output;
pub(crate) mod process;
pub(crate) mod script;
pub(crate) mod settings;
pub(crate) mod time;
pub(crate) mod version;

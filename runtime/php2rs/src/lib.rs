//! PHP's runtime with all of its extensions. Generated programs depend on this crate alone.

mod embedding;
pub mod generated;
mod linking;

pub use embedding::{AlreadyStarted, Startup, call, request, run_block};
#[doc(hidden)]
pub use linking::extensions_reaching;
pub use mimalloc::MiMalloc as Allocator;
pub use php2rs_core::*;
pub use php2rs_eval as eval;
#[cfg(feature = "macros")]
pub use php2rs_inline::{include_php, php};
#[doc(hidden)]
pub use php2rs_sapi::embed::Binding;
#[cfg(feature = "serde")]
pub use php2rs_sapi::embed::Serde;
pub use php2rs_sapi::embed::{Callback, Error, Exception, FromPhp, ToArguments, ToPhp, capture, closure};
pub use php2rs_sapi::{command_line, on_php_stack};
#[cfg(feature = "server")]
pub use php2rs_server as server;

macro_rules! extensions {
    ($($package:ident::$extension:ident $(+ $further:ident)*),* $(,)?) => {
        /// The extensions that come with php2rs, in the order in which they start.
        pub static EXTENSIONS: &[&dyn Extension] = &[$(&$package::$extension $(, &$package::$further)*),*];

        const FORMS: &[linking::Forms] = &[$(linking::Forms {
            name: stringify!($extension),
            whole: &$package::$extension,
            beside_standard: &linking::Dormant::<_, true> { extension: $package::$extension, modules: $package::DORMANT_MODULES },
            without_standard: &linking::Dormant::<_, false> { extension: $package::$extension, modules: $package::DORMANT_MODULES },
        } $(, linking::Forms {
            name: stringify!($further),
            whole: &$package::$further,
            beside_standard: &$package::$further,
            without_standard: &$package::$further,
        })*),*];

        /// Every builtin function, as a [`Builtin`] to call directly.
        #[doc(hidden)]
        #[allow(unused_imports, unreachable_pub, reason = "an extension may have no function")]
        pub mod builtin {
            $(pub use $package::builtin::*;)*
        }
    };
}

extensions! {
    php2rs_ext_core::Core,
    php2rs_ext_ctype::Ctype,
    php2rs_ext_json::Json,
    php2rs_ext_reflection::Reflection,
    php2rs_ext_pcre::Pcre,
    php2rs_ext_hash::Hash,
    php2rs_ext_intl::Intl,
    php2rs_ext_filter::Filter,
    php2rs_ext_bcmath::Bcmath,
    php2rs_ext_date::Date,
    php2rs_ext_iconv::Iconv,
    php2rs_ext_mbstring::Mbstring,
    php2rs_ext_tokenizer::Tokenizer,
    php2rs_ext_standard::Standard,
    php2rs_ext_random::Random,
    php2rs_ext_spl::Spl,
    php2rs_ext_pcntl::Pcntl,
    php2rs_ext_posix::Posix,
    php2rs_ext_zlib::Zlib,
    php2rs_ext_session::Session,
    php2rs_ext_pdo::Pdo + PdoSqlite,
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingExamples;

//! Running PHP within a Rust program. Each way in takes the function that makes sure of module startup.

mod binding;
#[expect(unsafe_code, reason = "PHP may keep a closure that borrows from the Rust stack")]
mod callback;
mod capture;
mod error;
mod from_php;
mod request;
#[cfg(feature = "serde")]
mod serde;
mod to_php;

pub use binding::{Bind, Binding, call, run_block};
pub use callback::{Callback, closure};
pub use capture::capture;
pub use error::{Error, Exception};
pub use from_php::FromPhp;
pub use request::request;
pub use to_php::{ToArguments, ToPhp};

#[cfg(feature = "serde")]
pub use self::serde::Serde;

/// Arrays nest at most this deep in a conversion that their Rust type does not bound, so that a cycle ends.
const MAX_DEPTH: usize = 512;

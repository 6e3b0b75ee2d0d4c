//! What the case harness and the conformance runner share. Neither needs PHP.

mod compiler;
mod known_failures;
mod process;

pub use compiler::{Built, Compiler};
pub use known_failures::{Failure, FailureKind, KnownFailures, Outcome};
pub use process::{Finished, Stderr, run};

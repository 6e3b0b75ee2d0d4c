//! What the case harness, the conformance runner and the differential tester share.

mod compiler;
mod known_failures;
mod process;

pub use compiler::{Built, Compiler, scratch};
pub use known_failures::{Failure, FailureKind, KnownFailures, Outcome};
pub use process::{Finished, Stderr, run};

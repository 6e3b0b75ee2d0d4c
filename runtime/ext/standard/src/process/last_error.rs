//! The error that a program asks for after a system call has failed.

use nix::errno::Errno;
use php2rs::RequestLocal;

/// An extension's last error number. pcntl and posix each have their own.
pub trait LastError {
    /// The value of a system call, whose error is kept.
    fn noted<T>(&'static self, outcome: Result<T, Errno>) -> Option<T>;
}

impl LastError for RequestLocal<i64> {
    fn noted<T>(&'static self, outcome: Result<T, Errno>) -> Option<T> {
        outcome.inspect_err(|&error| self.with(|last| *last = error as i64)).ok()
    }
}

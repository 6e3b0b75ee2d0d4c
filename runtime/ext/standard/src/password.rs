//! Hashing passwords.

pub(crate) mod crypt;
pub(crate) mod hashing;

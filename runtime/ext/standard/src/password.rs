//! Hashing passwords.

pub(crate) mod bcrypt;
pub(crate) mod crypt;
pub(crate) mod des;
pub(crate) mod hashing;

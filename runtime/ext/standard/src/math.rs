//! The mathematical functions.

pub(crate) mod base;
pub(crate) mod functions;
pub(crate) mod round;

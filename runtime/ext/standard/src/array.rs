//! The array functions.

pub(crate) mod count;

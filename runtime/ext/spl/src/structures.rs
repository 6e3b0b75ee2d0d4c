//! The data structures.

pub(crate) mod fixed_array;
pub(crate) mod heap;
pub(crate) mod list;
pub(crate) mod object_storage;

//! `ArrayObject` and `ArrayIterator`, which share their state and most of their methods.

pub(crate) mod classes;
mod persist;
pub(crate) mod state;
mod storage;

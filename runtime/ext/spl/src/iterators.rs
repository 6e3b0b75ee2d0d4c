//! The iterators that wrap others.

pub(crate) mod caching;
pub(crate) mod filter;
pub(crate) mod interfaces;
pub(crate) mod multiple;
pub(crate) mod outer;
pub(crate) mod recursive;
pub(crate) mod regex;
pub(crate) mod sequence;
pub(crate) mod tree;

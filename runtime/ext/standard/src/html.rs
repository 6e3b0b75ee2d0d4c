//! HTML's entities and tags.

pub(crate) mod charset;
pub(crate) mod entities;
pub(crate) mod escape;
pub(crate) mod meta;
pub(crate) mod tags;

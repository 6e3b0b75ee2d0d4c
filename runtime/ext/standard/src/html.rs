//! HTML's entities and tags.

mod charset;
mod entities;
pub(crate) mod escape;

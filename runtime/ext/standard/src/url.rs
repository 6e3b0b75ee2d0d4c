//! URLs and query strings.

pub(crate) mod encode;
pub(crate) mod parse;
pub(crate) mod query;

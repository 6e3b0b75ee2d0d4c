//! The string functions.

pub(crate) mod byte_set;
pub(crate) mod case;
pub(crate) mod checksum;
pub(crate) mod counting;
pub(crate) mod csv;
pub(crate) mod encoding;
pub(crate) mod escape;
pub(crate) mod format;
pub(crate) mod hebrew;
pub(crate) mod highlight;
pub(crate) mod layout;
pub(crate) mod locale;
pub(crate) mod number;
pub(crate) mod pack;
pub(crate) mod path;
pub(crate) mod phonetic;
pub(crate) mod replace;
pub(crate) mod scan;
pub(crate) mod search;
pub(crate) mod similarity;
pub(crate) mod split;
pub(crate) mod substring;
pub(crate) mod trim;

//! Inspecting, converting and printing variables.

pub(crate) mod dump;
pub(crate) mod export;
pub(crate) mod scope;
pub(crate) mod types;

//! How the extensions' searches for text vary.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Exact,
    Folded,
}

/// Which occurrence is wanted.
#[derive(Clone, Copy)]
pub enum Which {
    First,
    Last,
}

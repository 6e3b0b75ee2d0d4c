//! Rust identifiers for PHP's names, which may be any bytes.

use std::rc::Rc;

use proc_macro2::{Ident, Span};
use rustc_hash::{FxHashMap, FxHashSet};

/// Rust's keywords, and the values that generated code uses without a path.
const RESERVED: &str = "_ abstract as async await become box break const continue crate do dyn else enum extern false final \
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait true \
    try type typeof unsafe unsized use virtual where while yield \
    append arg arguments arithmetic assign binary callee check_defined check_return check_stack class co concat defined drop \
    echo frame increment isset line named piece poll raise read rebind receiver slot symbols this update \
    add subtract multiply divide modulo append_value bind_static bound bound_slots call_method catch_exception frame_slots new_closure this_of \
    fallback parameters BLOCK FILES LAYOUTS NO_ARGUMENTS PROGRAM SCRIPTS";

const MAX_LENGTH: usize = 32;

pub(crate) struct Names {
    /// What an enclosing scope has taken.
    outer: Rc<FxHashSet<String>>,
    taken: FxHashSet<String>,
    /// The last number that each stem was given.
    numbers: FxHashMap<String, usize>,
}

impl Default for Names {
    fn default() -> Self {
        Self::within(Rc::new(RESERVED.split_whitespace().map(String::from).collect()))
    }
}

impl Names {
    pub(crate) fn within(outer: Rc<FxHashSet<String>>) -> Self {
        Self { outer, taken: FxHashSet::default(), numbers: FxHashMap::default() }
    }

    /// Every name so far, for the scopes within this one to avoid.
    pub(crate) fn snapshot(&self) -> Rc<FxHashSet<String>> {
        Rc::new(self.outer.union(&self.taken).cloned().collect())
    }

    /// A new name for a variable or a function.
    pub(crate) fn lower(&mut self, name: &[u8]) -> Ident {
        self.unique(snake_case(name, "v"))
    }

    /// A new name for a constant or a static.
    pub(crate) fn upper(&mut self, name: &[u8], suffix: &str) -> Ident {
        self.unique(format!("{}{suffix}", snake_case(name, "text").to_ascii_uppercase()))
    }

    fn unique(&mut self, stem: String) -> Ident {
        let mut name = stem.clone();
        while self.outer.contains(&name) || !self.taken.insert(name.clone()) {
            let number = self.numbers.entry(stem.clone()).or_default();
            *number += 1;
            name = format!("{stem}_{number}");
        }
        Ident::new(&name, Span::call_site())
    }
}

fn snake_case(name: &[u8], prefix: &str) -> String {
    let (mut snake, mut previous) = (String::new(), b'_');
    for &byte in name.iter().take(MAX_LENGTH) {
        let starts_word =
            !previous.is_ascii_alphanumeric() || byte.is_ascii_uppercase() && previous.is_ascii_lowercase();
        if byte.is_ascii_alphanumeric() {
            snake.extend((starts_word && !snake.is_empty()).then_some('_'));
            snake.push(byte.to_ascii_lowercase().into());
        }
        previous = byte;
    }
    if snake.starts_with(|first: char| first.is_ascii_alphabetic()) { snake } else { format!("{prefix}{snake}") }
}

//! Remembering what was worked out from a short string, since programs look up the same names again and again.

use crate::{Str, lowercase, request_local, split_member};

const SLOTS: usize = 64;
/// A longer string is no name, and keeping it could hold much memory.
const LONGEST: usize = 256;

/// The results of a pure function for the strings that it was given lately.
pub struct Recent<T>([Option<(Str, T)>; SLOTS]);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self([const { None }; SLOTS])
    }
}

impl<T: Clone> Recent<T> {
    #[inline(always)]
    pub fn get(&mut self, text: &Str, work_out: impl FnOnce(&Str) -> T) -> T {
        if text.len() > LONGEST {
            return work_out(text);
        }
        match &mut self.0[text.table_hash() as usize % SLOTS] {
            Some((known, result)) if known.is_same(text) || known.equals_inline(text) => result.clone(),
            slot => slot.insert((text.clone(), work_out(text))).1.clone(),
        }
    }
}

request_local! {
    static FOLDED: Recent<Str>;
    static SPLIT: Recent<Option<(Str, Str)>>;
}

/// [`lowercase`] for a name that is about to be looked up. The result keeps its hash from one time to the next.
pub fn folded(name: &Str) -> Str {
    FOLDED.with(|recent| recent.get(name, lowercase))
}

/// [`split_member`] for a name that is about to be looked up.
pub fn split(name: &Str) -> Option<(Str, Str)> {
    SPLIT.with(|recent| recent.get(name, split_member))
}

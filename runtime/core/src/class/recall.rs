//! What each name in code has turned out to mean for one class.
//!
//! The table belongs to the class, and so to one thread. A site that meets many classes costs no more than one that
//! meets one.

use std::cell::Cell;
use std::ptr;

use super::{Class, ClassData};

/// A site, with the scope that it runs in where that can vary.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Asker {
    site: usize,
    scope: usize,
}

impl Asker {
    #[inline(always)]
    pub(crate) fn new<S>(site: &'static S, scope: Option<Class>) -> Self {
        let scope = scope.map_or(0, |scope| ptr::from_ref::<ClassData>(&scope).addr());
        Self { site: ptr::from_ref(site).addr(), scope }
    }

    /// A name that is made at run time. Another may have the same hash, so the answer must be checked.
    #[inline(always)]
    pub(crate) fn named(name: &crate::Str, scope: Option<Class>) -> Self {
        Self { site: !(name.table_hash() as usize), ..Self::new(&(), scope) }
    }

    #[inline(always)]
    fn home(self, mask: usize) -> usize {
        ((self.site as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & mask
    }
}

type Entry<T> = Cell<(Asker, Option<T>)>;

/// An open-addressed table that is at most a third full.
pub(crate) struct Recall<T: 'static> {
    entries: Cell<&'static [Entry<T>]>,
    count: Cell<usize>,
}

impl<T> Default for Recall<T> {
    fn default() -> Self {
        Self { entries: Cell::new(&[]), count: Cell::new(0) }
    }
}

impl<T: Copy> Recall<T> {
    /// The answer, if it is in the first place that it can be. Otherwise ask [`Recall::search`].
    #[inline(always)]
    pub(crate) fn glance(&self, asker: Asker) -> Option<T> {
        let entries = self.entries.get();
        let (known, answer) = entries.get(asker.home(entries.len().wrapping_sub(1)))?.get();
        answer.filter(|_| known == asker)
    }

    #[inline(always)]
    fn place(&self, asker: Asker) -> Option<&'static Entry<T>> {
        let entries = self.entries.get();
        let mask = entries.len().checked_sub(1)?;
        let run = (asker.home(mask)..).map(|index| &entries[index & mask]);
        run.into_iter().find(|entry| entry.get().1.is_none() || entry.get().0 == asker)
    }

    /// The answer, which `learn` gives if there is none yet. `learn` must not run PHP code.
    #[inline(always)]
    pub(crate) fn search(&self, asker: Asker, learn: impl FnOnce() -> Option<T>) -> Option<T> {
        self.place(asker).and_then(|entry| entry.get().1).or_else(|| learn().inspect(|answer| self.add(asker, *answer)))
    }

    #[cold]
    fn add(&self, asker: Asker, answer: T) {
        self.count.update(|count| count + 1);
        let old = self.entries.get();
        if self.count.get() * 3 > old.len() {
            // A class is never freed, and what its table outgrows is less than the table.
            self.entries.set(vec![Cell::new((Asker::default(), None)); (old.len() * 4).max(8)].leak());
            old.iter().map(Cell::get).for_each(|(asker, answer)| self.put(asker, answer));
        }
        self.put(asker, Some(answer));
    }

    fn put(&self, asker: Asker, answer: Option<T>) {
        answer.and(self.place(asker)).inspect(|entry| entry.set((asker, answer)));
    }
}

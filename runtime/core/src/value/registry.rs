//! A table of live allocations. It numbers objects as PHP does, and gives the cycle collector its starting points.

use std::cell::{Cell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use crate::collector;

pub(crate) struct Registry<T> {
    /// A live entry is a pointer. A vacant one is odd, and holds the number of the next vacant entry.
    entries: UnsafeCell<ManuallyDrop<Vec<*mut T>>>,
    /// The number that was freed last, or 0. Numbers start at 1.
    vacant: Cell<u32>,
}

impl<T> Registry<T> {
    pub(crate) const fn new() -> Self {
        Self { entries: UnsafeCell::new(ManuallyDrop::new(Vec::new())), vacant: Cell::new(0) }
    }

    #[inline(always)]
    fn with<R>(&self, action: impl FnOnce(&mut Vec<*mut T>) -> R) -> R {
        // SAFETY: The registry belongs to one thread, and no action here reaches it again.
        action(unsafe { &mut *self.entries.get() })
    }

    #[inline(always)]
    pub(crate) fn add(&self, entry: NonNull<T>) -> u32 {
        let number = self.vacant.get();
        if number == 0 {
            return self.grow(entry);
        }
        // SAFETY: A vacant number was given out by `grow`.
        let next =
            self.with(|entries| unsafe { entries.as_mut_ptr().add(number as usize - 1).replace(entry.as_ptr()) });
        self.vacant.set((next.addr() >> 1) as u32);
        number
    }

    #[inline(never)]
    fn grow(&self, entry: NonNull<T>) -> u32 {
        collector::count_growth();
        self.with(|entries| {
            entries.push(entry.as_ptr());
            entries.len() as u32
        })
    }

    #[inline(always)]
    pub(crate) fn remove(&self, number: u32) {
        let link = ptr::without_provenance_mut((self.vacant.replace(number) as usize) << 1 | 1);
        self.with(|entries| entries[number as usize - 1] = link);
    }

    pub(crate) fn get(&self, number: u32) -> Option<NonNull<T>> {
        let entry = self.with(|entries| entries.get((number as usize).wrapping_sub(1)).copied())?;
        NonNull::new(entry).filter(|entry| entry.addr().get() & 1 == 0)
    }

    /// The highest number so far.
    pub(crate) fn last(&self) -> u32 {
        self.with(|entries| entries.len() as u32)
    }

    /// Starts numbering afresh above whatever is still alive.
    pub(crate) fn restart(&self) {
        while self.last() > 0 && self.get(self.last()).is_none() {
            self.with(Vec::pop);
        }
        self.vacant.set(0);
        (1..=self.last()).rev().filter(|&number| self.get(number).is_none()).for_each(|number| self.remove(number));
    }
}

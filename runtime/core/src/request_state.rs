//! State that lasts for one request. Each piece registers itself on first use, so a request pays for what it touches.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

/// Declares thread-local state that starts as its `Default` in every request.
///
/// `STATE.with(|state| ...)` lends it mutably, so the closure must not run PHP code.
#[macro_export]
macro_rules! request_local {
    ($($(#[$meta:meta])* $visibility:vis static $name:ident: $ty:ty;)*) => {$(
        $(#[$meta])*
        $visibility static $name: $crate::RequestLocal<$ty> = {
            ::std::thread_local! {
                static CELL: $crate::RequestCell<$ty> = const { $crate::RequestCell::new() };
            }
            $crate::RequestLocal::new(&CELL)
        };
    )*};
}

trait Reset {
    fn reset(&self);
}

thread_local! {
    static TOUCHED: RefCell<Vec<&'static dyn Reset>> = const { RefCell::new(Vec::new()) };
}

/// Empties everything that the request touched.
pub(crate) fn reset() {
    while let Some(state) = TOUCHED.with_borrow_mut(Vec::pop) {
        state.reset();
    }
}

/// A value that is absent again when the next request starts. It suits data that outlives requests, such as classes.
pub struct RequestCell<T>(ManuallyDrop<RefCell<Option<T>>>);

impl<T> RequestCell<T> {
    pub const fn new() -> Self {
        Self(ManuallyDrop::new(RefCell::new(None)))
    }

    #[inline]
    pub fn get(&self) -> Option<T>
    where
        T: Clone,
    {
        self.0.borrow().clone()
    }

    /// Lends the value. The closure must not run PHP code.
    #[inline]
    pub fn peek<R>(&self, read: impl FnOnce(&T) -> R) -> Option<R> {
        self.0.borrow().as_ref().map(read)
    }

    pub fn set(&'static self, value: T) {
        if self.0.replace(Some(value)).is_none() {
            TOUCHED.with_borrow_mut(|touched| touched.push(self));
        }
    }
}

impl<T> Default for RequestCell<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Reset for RequestCell<T> {
    fn reset(&self) {
        drop(self.0.take());
    }
}

/// What [`request_local!`] declares.
pub struct RequestLocal<T: 'static>(&'static std::thread::LocalKey<RequestCell<T>>);

impl<T: Default> RequestLocal<T> {
    #[doc(hidden)]
    pub const fn new(key: &'static std::thread::LocalKey<RequestCell<T>>) -> Self {
        Self(key)
    }

    #[inline]
    pub fn with<R>(&'static self, action: impl FnOnce(&mut T) -> R) -> R {
        self.lend(|cell| action(cell.0.borrow_mut().get_or_insert_with(|| self.start())))
    }

    /// Lends the value, if this request has touched it.
    #[inline]
    pub fn peek<R>(&'static self, read: impl FnOnce(&T) -> R) -> Option<R> {
        self.lend(|cell| cell.peek(read))
    }

    /// `LocalKey::with` is not inlined across codegen units, and `try_with` is.
    #[inline(always)]
    fn lend<R>(&'static self, action: impl FnOnce(&RequestCell<T>) -> R) -> R {
        self.0.try_with(action).expect("the cell has no destructor")
    }

    #[cold]
    fn start(&'static self) -> T {
        TOUCHED.with_borrow_mut(|touched| touched.push(self));
        T::default()
    }
}

impl<T> Reset for RequestLocal<T> {
    fn reset(&self) {
        self.0.with(Reset::reset);
    }
}

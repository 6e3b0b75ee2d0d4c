//! The operands of out-of-line operations, in whichever form the code has them.

use php2rs_core::place::Root;
use php2rs_core::{Arg, Literal, Object, Slot, Value, arg};

/// A temporary is given up, so that its release is no code at the call.
pub trait Input: Sized {
    const IS_TEMPORARY: bool = false;

    /// It may be a reference, and stays valid until PHP code runs.
    fn contents(&self) -> Arg<'_>;

    /// Lends the plain value, which stays valid whatever runs.
    #[inline(always)]
    fn lend<R>(self, action: impl FnOnce(Arg<'_>) -> R) -> R {
        action(self.contents())
    }
}

macro_rules! copied {
    ($($ty:ty),*) => {$(
        impl Input for $ty {
            #[inline(always)]
            fn contents(&self) -> Arg<'_> {
                arg(*self)
            }
        }
    )*};
}

copied!(&Value, &Object, Arg<'_>, Literal, i64);

impl Input for Value {
    const IS_TEMPORARY: bool = true;

    #[inline(always)]
    fn contents(&self) -> Arg<'_> {
        arg(self)
    }
}

impl Input for &Slot {
    #[inline(always)]
    fn contents(&self) -> Arg<'_> {
        Root::contents(self)
    }

    #[inline(always)]
    fn lend<R>(self, action: impl FnOnce(Arg<'_>) -> R) -> R {
        action(arg(&self.get()))
    }
}

//! Conditions on the value at a place, which is tested where it lies.

use super::path::Found;
use super::{Path, Root, general_read, start};
use crate::property::Fetch;
use crate::{Arg, At, ClassSite, Literal, Result, Tag, Value, at, poll};

/// What [`test`] asks of a value. Only this crate can have one, since none may run PHP code in `quickly`.
pub trait Test: sealed::Test {}

mod sealed {
    use crate::{Result, Value};

    pub trait Test: Copy {
        /// The answer, unless it may take a diagnostic.
        fn quickly(self, value: &Value) -> Option<bool>;

        fn fully(self, value: &Value) -> Result<bool> {
            Ok(self.quickly(value) == Some(true))
        }
    }
}

impl<T: sealed::Test> Test for T {}

/// The value as a condition.
#[derive(Clone, Copy)]
pub struct Truthy;

impl sealed::Test for Truthy {
    #[inline(always)]
    fn quickly(self, value: &Value) -> Option<bool> {
        #[inline(never)]
        fn other(value: Arg<'_>) -> Option<bool> {
            (value.tag() != Tag::Float).then(|| value.is_truthy())
        }
        if value.tag() <= Tag::True { Some(value.bool()) } else { other(value.into()) }
    }

    fn fully(self, value: &Value) -> Result<bool> {
        value.to_bool()
    }
}

/// `===` with `null`, a boolean, an integer or a string.
#[derive(Clone, Copy)]
pub struct Is<T>(pub T);

macro_rules! scalars {
    ($($ty:ty),*) => {$(
        impl sealed::Test for Is<$ty> {
            #[inline(always)]
            fn quickly(self, value: &Value) -> Option<bool> {
                Some(value.is_same(&Arg::from(self.0)))
            }
        }
    )*};
}

scalars!((), bool, i64);

impl sealed::Test for Is<Literal> {
    #[inline(always)]
    fn quickly(self, value: &Value) -> Option<bool> {
        Some(value.as_str().is_some_and(|string| string.equals_inline(&self.0)))
    }
}

/// `instanceof`.
impl sealed::Test for &'static ClassSite {
    #[inline(always)]
    fn quickly(self, value: &Value) -> Option<bool> {
        Some(value.is_instance(self))
    }
}

/// Reads a place only to test its value, which spares counting a holder.
#[inline(always)]
pub fn test(at: impl At, root: impl Root, path: impl Path, test: impl Test) -> Result<bool> {
    #[inline(never)]
    fn general(root: Arg<'_>, steps: &[super::Step<'_>], test: impl Test) -> Result<bool> {
        let answer = test.fully(&general_read::read(root, steps, Fetch::Loud)?)?;
        poll(crate::Here).map(|()| answer)
    }
    // SAFETY: What is found is tested before any PHP code runs.
    if let Found::Value(value) = unsafe { path.find(start(&root)) }
        && let Some(answer) = test.quickly(&value)
    {
        return Ok(answer);
    }
    std::hint::cold_path();
    at!(at, general(root.contents(), path.steps().as_ref(), test))
}

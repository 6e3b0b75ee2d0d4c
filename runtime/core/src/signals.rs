//! The moments at which an extension may run a program's signal handlers.

use std::sync::OnceLock;

use crate::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// The first poll after [`notify`].
    Interrupt,
    Tick,
}

static DISPATCHER: OnceLock<fn(Moment) -> Result<()>> = OnceLock::new();

pub fn install(dispatcher: fn(Moment) -> Result<()>) {
    DISPATCHER.get_or_init(|| dispatcher);
}

/// Interrupts this thread's running code. A signal handler may call it.
pub fn notify() {
    crate::interrupt::request();
}

#[inline]
pub(crate) fn dispatch(moment: Moment) -> Result<()> {
    DISPATCHER.get().map_or(Ok(()), |dispatch| dispatch(moment))
}

//! Persistent connections, which last until module shutdown.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::sqlite::{Database, Failure};

thread_local! {
    static KEPT: RefCell<BTreeMap<Vec<u8>, Rc<Database>>> = const { RefCell::new(BTreeMap::new()) };
    /// Hooks reach the connections by pointer, so that a program that opens none links no SQLite.
    static RELEASE: Cell<Option<fn(Ended)>> = const { Cell::new(None) };
}

/// What has come to its end.
pub(crate) enum Ended {
    Request,
    Module,
}

pub(crate) fn find(
    key: Vec<u8>,
    open: impl FnOnce() -> Result<Rc<Database>, Failure>,
) -> Result<Rc<Database>, Failure> {
    RELEASE.set(Some(release_kept));
    KEPT.with_borrow_mut(|kept| {
        let database = kept.get(&key).cloned().map_or_else(open, Ok)?;
        kept.insert(key, database.clone());
        Ok(database)
    })
}

pub(crate) fn release(ended: Ended) {
    if let Some(release) = RELEASE.get() {
        release(ended);
    }
}

/// Rolls back what a request has left open. A connection for which that fails is dropped.
fn release_kept(ended: Ended) {
    KEPT.with_borrow_mut(|kept| match ended {
        Ended::Request => {
            kept.retain(|_, database| !database.is_in_transaction() || database.execute(b"ROLLBACK").is_ok())
        }
        Ended::Module => kept.clear(),
    });
}

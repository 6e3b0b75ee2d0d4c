//! Persistent connections, which last until module shutdown.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::sqlite::{Database, Failure};

thread_local! {
    static KEPT: RefCell<BTreeMap<Vec<u8>, Rc<Database>>> = const { RefCell::new(BTreeMap::new()) };
}

pub(crate) fn find(
    key: Vec<u8>,
    open: impl FnOnce() -> Result<Rc<Database>, Failure>,
) -> Result<Rc<Database>, Failure> {
    KEPT.with_borrow_mut(|kept| {
        let database = kept.get(&key).cloned().map_or_else(open, Ok)?;
        kept.insert(key, database.clone());
        Ok(database)
    })
}

/// Ends what a request has left open. A connection for which that fails is dropped.
pub(crate) fn roll_back() {
    KEPT.with_borrow_mut(|kept| {
        kept.retain(|_, database| !database.is_in_transaction() || database.execute(b"ROLLBACK").is_ok())
    });
}

pub(crate) fn close() {
    KEPT.take();
}

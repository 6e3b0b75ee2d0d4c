//! Resources: numbered handles to something that an extension owns.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::rc::Rc;

use super::{let_go, retain};
use crate::request_local;

#[repr(C)]
pub(super) struct Header {
    count: Cell<u32>,
    id: i64,
    /// The type's name and the state, until the resource is closed.
    open: RefCell<Option<(&'static str, Rc<dyn Any>)>>,
}

request_local! {
    static LAST_ID: i64;
    static DEFERRED: Option<fn()>;
    static LIVE: BTreeMap<i64, NonNull<Header>>;
}

/// A PHP resource.
#[repr(transparent)]
pub struct Resource(NonNull<Header>);

impl Resource {
    pub fn new(type_name: &'static str, state: Rc<dyn Any>) -> Self {
        let id = Self::reserve_id();
        let header = Header { count: Cell::new(1), id, open: RefCell::new(Some((type_name, state))) };
        let header = NonNull::from_mut(Box::leak(Box::new(header)));
        LIVE.with(|live| live.insert(id, header));
        Self(header)
    }

    pub fn by_id(id: i64) -> Option<Self> {
        LIVE.with(|live| live.get(&id).map(|&header| Self::clone(&std::mem::ManuallyDrop::new(Self(header)))))
    }

    /// Has `make` give this request its first resources, but only once it turns out to use any.
    pub fn defer(make: fn()) {
        DEFERRED.with(|deferred| *deferred = Some(make));
    }

    pub fn make_deferred() {
        DEFERRED.with(Option::take).inspect(|make| make());
    }

    /// The resources that something holds, oldest first.
    pub fn all() -> Vec<Self> {
        Self::make_deferred();
        Self::made()
    }

    /// [`Resource::all`] without those that are still deferred.
    pub fn made() -> Vec<Self> {
        LIVE.with(|live| live.keys().copied().collect::<Vec<_>>()).into_iter().filter_map(Self::by_id).collect()
    }

    /// Uses up a number, as PHP does for resources that a program never sees.
    pub fn reserve_id() -> i64 {
        Self::make_deferred();
        LAST_ID.with(|last| {
            *last += 1;
            *last
        })
    }

    fn header(&self) -> &Header {
        // SAFETY: `self` keeps the allocation alive.
        unsafe { self.0.as_ref() }
    }

    pub fn id(&self) -> i64 {
        self.header().id
    }

    /// The type's name, until the resource is closed.
    pub fn type_name(&self) -> Option<&'static str> {
        self.header().open.borrow().as_ref().map(|(name, _)| *name)
    }

    /// The state, if the resource is open and holds a `T`.
    pub fn state<T: Any>(&self) -> Option<Rc<T>> {
        self.header().open.borrow().as_ref()?.1.clone().downcast().ok()
    }

    pub fn close(&self) {
        drop(self.header().open.take());
    }
}

/// # Safety
/// The caller is the last holder.
#[inline(never)]
pub(super) unsafe fn free(header: NonNull<Header>) {
    // SAFETY: It came from a `Box`.
    let header = unsafe { Box::from_raw(header.as_ptr()) };
    LIVE.with(|live| live.remove(&header.id));
}

impl Clone for Resource {
    fn clone(&self) -> Self {
        // SAFETY: `self` holds the allocation.
        unsafe { retain(self.0.as_ptr().cast()) };
        Self(self.0)
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        // SAFETY: `self` is a holder, and frees only as the last one.
        unsafe {
            if let_go(self.0.as_ptr().cast()) {
                free(self.0);
            }
        }
    }
}

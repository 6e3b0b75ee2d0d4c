//! The web side of a request: what the client sent, and the head of the response. A server passes the former to
//! [`begin`], and gets the latter through a function of its own.

pub mod cookie;
pub(crate) mod form;
pub mod headers;
pub(crate) mod incoming;
mod multipart;
mod superglobals;
pub(crate) mod uploads;

use std::rc::Rc;

pub use headers::Head;
pub use incoming::{Body, Incoming, Variables};
use php2rs::{Result, request_local};

request_local! {
    static INCOMING: Option<Rc<Incoming>>;
    static IS_ABORTED: bool;
    static ON_BEGIN: Option<fn() -> Result<()>>;
}

/// Makes the open request a web request. Its head goes to `send`, once.
pub fn begin(incoming: Incoming, send: fn(&Head<'_>)) -> Result<()> {
    let incoming = Rc::new(incoming);
    INCOMING.with(|current| *current = Some(incoming.clone()));
    headers::begin(send);
    superglobals::provide(&incoming)?;
    ON_BEGIN.peek(|action| *action).flatten().map_or(Ok(()), |action| action())
}

/// Has `action` run once this request's input is parsed, if it has any.
pub fn on_begin(action: fn() -> Result<()>) {
    ON_BEGIN.with(|current| *current = Some(action));
}

/// What the client sent, unless the request has no client.
pub fn incoming() -> Option<Rc<Incoming>> {
    INCOMING.peek(Clone::clone).flatten()
}

/// Notes that the client has gone.
pub fn abort() {
    IS_ABORTED.with(|is_aborted| *is_aborted = true);
}

pub(crate) fn is_aborted() -> bool {
    IS_ABORTED.with(|is_aborted| *is_aborted)
}

//! Adding and removing filters.

use std::rc::{Rc, Weak};

use php2rs::{Array, Given, OrFalse, Resource, Result, Str, Value, complain, php_function};

use super::{Filter, attach, builtins, sides_of, user};
use crate::constants;
use crate::stream::{Handle, invalid_resource};

constants! {
    functions: [stream_filter_append, stream_filter_prepend, stream_filter_remove, stream_get_filters],
    ;
    STREAM_FILTER_READ = super::READ, STREAM_FILTER_WRITE = super::WRITE, STREAM_FILTER_ALL = 3,
}

/// A filter's resource keeps neither it nor its stream alive.
struct Attached {
    stream: i64,
    filter: Weak<dyn Filter>,
}

fn add(stream: &Handle, name: &Str, mode: i64, params: Option<&Value>, is_last: bool) -> Result<OrFalse<Resource>> {
    let sides = if mode & STREAM_FILTER_ALL == 0 { sides_of(&stream.mode) } else { mode };
    let attached = attach(stream, name, sides, params, is_last)?
        .map(|filter| Attached { stream: stream.resource.id(), filter: Rc::downgrade(&filter) });
    Ok(OrFalse(attached.map(|attached| Resource::new("stream filter", Rc::new(attached)))))
}

#[php_function]
fn stream_filter_append(
    stream: Handle,
    filter_name: &Str,
    #[default(0)] mode: i64,
    params: Given<&Value>,
) -> Result<OrFalse<Resource>> {
    add(&stream, filter_name, mode, params.0, true)
}

#[php_function]
fn stream_filter_prepend(
    stream: Handle,
    filter_name: &Str,
    #[default(0)] mode: i64,
    params: Given<&Value>,
) -> Result<OrFalse<Resource>> {
    add(&stream, filter_name, mode, params.0, false)
}

#[php_function]
fn stream_filter_remove(stream_filter: &Resource) -> Result<bool> {
    let found = stream_filter
        .state::<Attached>()
        .and_then(|attached| Some((Handle::of(&Resource::by_id(attached.stream)?)?, attached.filter.upgrade()?)));
    let is_removed = found.map(|(stream, filter)| stream.detach(&filter)).transpose()?.flatten();
    if !is_removed.ok_or_else(|| invalid_resource("stream filter"))? {
        return complain!(WARNING, "Unable to flush filter, not removing").map(|()| false);
    }
    stream_filter.close();
    Ok(true)
}

#[php_function]
pub(crate) fn stream_get_filters() -> Array {
    builtins().into_iter().map(|(name, _)| Str::from(name)).chain(user::names()).collect()
}

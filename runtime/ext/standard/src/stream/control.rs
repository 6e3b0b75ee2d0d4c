//! A stream's metadata and settings, and waiting for several at once.

use std::os::fd::{AsRawFd, OwnedFd};

use php2rs::{Array, OrFalse, Ref, Result, Str, Value, complain, literal, output, php_function, throw, value_error};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::descriptor::Descriptor;
use super::user::UserStream;
use super::{Handle, Setting, reason, wrapper};
use crate::file::PathArg;

php2rs::export! {
    functions: [stream_get_meta_data, socket_get_status, stream_set_blocking, socket_set_blocking, stream_set_timeout, socket_set_timeout, stream_set_read_buffer, stream_set_write_buffer, set_file_buffer, stream_set_chunk_size, stream_supports_lock, stream_is_local, stream_isatty, stream_select, stream_resolve_include_path],
}

#[php_function(alias = "socket_get_status")]
fn stream_get_meta_data(stream: Handle) -> Result<Array> {
    let eof = if stream.downcast::<UserStream>().is_some() {
        stream.is_at_end()?
    } else {
        stream.eof.get() && (stream.unread() == 0 || stream.transport.descriptor().is_some())
    };
    let mut metadata = Array::record([
        (literal!("timed_out"), false.into()),
        (literal!("blocked"), true.into()),
        (literal!("eof"), eof.into()),
    ]);
    stream.transport.describe(&mut metadata);
    let entries = [
        (literal!("wrapper_data"), stream.downcast::<UserStream>().map(|user| Value::from(&user.object))),
        (literal!("wrapper_type"), stream.wrapper.map(Value::from)),
        (literal!("stream_type"), Some(stream.transport.label().into())),
        (literal!("mode"), Some((&stream.mode).into())),
        (literal!("unread_bytes"), Some(stream.unread().into())),
        (literal!("seekable"), Some(stream.transport.is_seekable().into())),
        (literal!("uri"), stream.uri.as_ref().map(Value::from)),
    ];
    for (name, value) in entries {
        value.into_iter().for_each(|value| metadata.insert(&name, value));
    }
    Ok(metadata)
}

#[php_function(alias = "socket_set_blocking")]
fn stream_set_blocking(stream: Handle, enable: bool) -> Result<bool> {
    Ok(stream.transport.configure(Setting::Blocking(enable))? != Some(false))
}

fn set_timeout(stream: &Handle, seconds: i64, microseconds: i64) -> Result<bool> {
    let timeout = Setting::Timeout(seconds.saturating_add(microseconds / 1_000_000), microseconds % 1_000_000);
    Ok(stream.transport.configure(timeout)? == Some(true))
}

#[php_function]
fn stream_set_timeout(stream: Handle, seconds: i64, #[default(0)] microseconds: i64) -> Result<bool> {
    set_timeout(&stream, seconds, microseconds)
}

#[php_function(since = "8.5", deprecated = "use stream_set_timeout() instead")]
fn socket_set_timeout(stream: Handle, seconds: i64, #[default(0)] microseconds: i64) -> Result<bool> {
    set_timeout(&stream, seconds, microseconds)
}

#[php_function]
fn stream_set_read_buffer(stream: Handle, size: i64) -> Result<i64> {
    let is_done = stream.transport.configure(Setting::ReadBuffer(size))?.unwrap_or_else(|| {
        stream.is_buffered.set(size != 0);
        true
    });
    Ok(i64::from(is_done) - 1)
}

#[php_function(alias = "set_file_buffer")]
fn stream_set_write_buffer(stream: Handle, size: i64) -> Result<i64> {
    Ok(i64::from(stream.transport.configure(Setting::WriteBuffer(size))? == Some(true)) - 1)
}

#[php_function]
fn stream_set_chunk_size(stream: Handle, size: i64) -> Result<usize> {
    match size {
        ..=0 => Err(value_error!(2, "must be greater than 0")),
        0x8000_0000.. => Err(value_error!(2, "is too large")),
        _ => Ok(stream.chunk_size.replace(size as usize)),
    }
}

#[php_function]
fn stream_supports_lock(stream: Handle) -> bool {
    stream.downcast::<Descriptor>().is_some() || stream.downcast::<UserStream>().is_some()
}

#[php_function]
fn stream_is_local(#[ty("")] stream: &Value) -> Result<bool> {
    match stream.as_resource() {
        Some(resource) => Handle::require(resource).map(|stream| stream.wrapper.is_some() && !stream.is_remote),
        None => Ok(wrapper::locate(&stream.to_str()?, false)?.is_some_and(|(wrapper, _)| !wrapper.is_remote())),
    }
}

#[php_function]
fn stream_isatty(stream: Handle) -> bool {
    stream.transport.descriptor().is_some_and(rustix::termios::isatty)
}

#[php_function]
fn stream_resolve_include_path(filename: PathArg<'_>) -> Result<OrFalse<Str>> {
    wrapper::resolve(&filename).map(OrFalse)
}

/// A descriptor to wait for: the stream's own, or a copy of the one that stands for it.
struct Watched {
    stream: Handle,
    stand_in: Option<OwnedFd>,
    set: usize,
    key: Value,
}

#[php_function]
fn stream_select(
    #[ty("?array")] read: &Ref,
    #[ty("?array")] write: &Ref,
    #[ty("?array")] except: &Ref,
    seconds: Option<i64>,
    #[default(null)] microseconds: Option<i64>,
) -> Result<OrFalse<usize>> {
    let (sets, mut watched) = ([read, write, except], Vec::new());
    for (set, streams) in sets.iter().enumerate() {
        for (key, value) in streams.get().into_array().unwrap_or_default().iter() {
            let Some(resource) = value.as_resource() else {
                return Err(throw!(TypeError, "stream_select(): supplied argument is not a valid stream resource"));
            };
            let stream = Handle::require(resource)?;
            let is_own = stream.downcast::<UserStream>().is_none();
            if let Some(stand_in) =
                stream.with_descriptor(true, |fd| (!is_own).then(|| fd.try_clone_to_owned().ok()).flatten())?
            {
                watched.push(Watched { stream, stand_in, set, key: key.into() });
            }
        }
    }
    let timeout = match (seconds, microseconds.unwrap_or(0)) {
        _ if watched.is_empty() => return Err(throw!(ValueError, "No stream arrays were passed")),
        (None, 0) => None,
        (None, _) => return Err(value_error!(5, "must be null when argument #4 ($seconds) is null")),
        (Some(..0), _) => return Err(value_error!(4, "must be greater than or equal to 0")),
        (_, ..0) => return Err(value_error!(5, "must be greater than or equal to 0")),
        (Some(seconds), micro) => {
            Some(Timespec { tv_sec: seconds.saturating_add(micro / 1_000_000), tv_nsec: micro % 1_000_000 * 1000 })
        }
    };
    let mut ready: Vec<_> = watched.iter().map(|entry| entry.set == 0 && entry.stream.unread() > 0).collect();
    if !ready.contains(&true) {
        let events = [PollFlags::IN | PollFlags::HUP | PollFlags::ERR, PollFlags::OUT | PollFlags::ERR, PollFlags::PRI];
        let fds = watched.iter().filter_map(|entry| {
            let fd = entry
                .stand_in
                .as_ref()
                .map(std::os::fd::AsFd::as_fd)
                .or_else(|| entry.stream.transport.descriptor())?;
            Some(PollFd::from_borrowed_fd(fd, events[entry.set]))
        });
        let mut fds: Vec<_> = fds.collect();
        output::flush();
        if let Err(error) = poll(&mut fds, timeout.as_ref()) {
            let most = fds.iter().map(|fd| std::os::fd::AsFd::as_fd(fd).as_raw_fd()).max().unwrap_or(0);
            complain!(WARNING, "Unable to select [{}]: {} (max_fd={most})", error.raw_os_error(), reason(error))?;
            return Ok(OrFalse(None));
        }
        ready = fds.iter().zip(&watched).map(|(fd, entry)| fd.revents().intersects(events[entry.set])).collect();
    }
    for (set, streams) in sets.iter().enumerate().filter(|(_, streams)| !streams.get().is_null()) {
        let mut kept = Array::new();
        for (entry, _) in watched.iter().zip(&ready).filter(|(entry, is_ready)| entry.set == set && **is_ready) {
            kept.insert(php2rs::Key::exact(&entry.key), &entry.stream.resource);
        }
        streams.set(kept.into())?;
    }
    Ok(OrFalse(Some(ready.iter().filter(|&&is_ready| is_ready).count())))
}

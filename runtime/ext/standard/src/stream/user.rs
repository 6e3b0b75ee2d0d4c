//! Wrappers that are a program's own classes.

use std::cell::Cell;
use std::io::SeekFrom;

use php2rs::{
    Array, Callable, Class, Here, Object, Ref, Resource, Result, Str, Value, View, complain, literal, request_local,
    text,
};

use super::wrapper::{Opened, Request};
use super::{Handle, Setting, Stat, Stream, Transport};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct UserWrapper {
    pub(super) class: Class,
    pub(super) is_remote: bool,
}

request_local! {
    /// The path that a wrapper is opening, which it must not open again.
    static OPENING: Option<Str>;
}

/// Calls a method by its lower-case name. `None` says that the object has none.
pub(super) fn send(object: &Object, name: &str, arguments: &mut [Value]) -> Result<Option<Value>> {
    let name = Str::from(name);
    if let Some(method) = object.class().method(&name).filter(|method| method.is_visible_from(None)) {
        return method.call(object, arguments).map(Some);
    }
    let callable = Callable::resolve(&Array::list([object.into(), name.into()]).into())?;
    callable.ok().map(|callable| callable.call(Here, arguments)).transpose()
}

/// As [`send`], with a warning for a missing method.
fn demand(object: &Object, name: &str, arguments: &mut [Value]) -> Result<Option<Value>> {
    let result = send(object, name, arguments)?;
    if result.is_none() {
        complain!(WARNING, "{}::{name} is not implemented!", object.class().name)?;
    }
    Ok(result)
}

fn is_true(result: Option<Value>) -> bool {
    result.is_some_and(|result| result.is_truthy())
}

fn to_stat(result: Option<Value>) -> Result<Option<Stat>> {
    result.as_ref().and_then(Value::as_array).map(Stat::from_array).transpose()
}

impl UserWrapper {
    fn instantiate(self, context: Option<&Resource>) -> Result<Object> {
        let object = self.class.instantiate(Here)?;
        let name = literal!("context").to_str();
        object.set(&name, context.into(), Some(self.class))?;
        send(&object, "__construct", &mut [])?;
        Ok(object)
    }

    fn start(
        self,
        method: &str,
        path: &Str,
        context: Option<&Resource>,
        arguments: &mut [Value],
    ) -> Result<Opened<Object>> {
        if OPENING.with(|opening| opening.as_ref() == Some(path)) {
            return Ok(Err("infinite recursion prevented".into()));
        }
        OPENING.with(|opening| *opening = Some(path.clone()));
        let outcome = self.instantiate(context).and_then(|object| Ok((send(&object, method, arguments)?, object)));
        OPENING.with(Option::take);
        Ok(match outcome? {
            (Some(result), object) if result.is_truthy() => Ok(object),
            (Some(_), _) => Err(text!("\"{}::{method}\" call failed", self.class.name)),
            (None, _) => Err(text!("\"{}::{method}\" is not implemented", self.class.name)),
        })
    }

    pub(super) fn open(self, path: &Str, request: &Request<'_>) -> Result<Opened<Stream>> {
        let opened_path = Ref::new(Value::NULL);
        let arguments =
            &mut [path.into(), (&request.mode).into(), (request.options | 16).into(), (&opened_path).into()];
        let object = match self.start("stream_open", path, request.context, arguments)? {
            Ok(object) => object,
            Err(reason) => return Ok(Err(reason)),
        };
        let stream = Stream::new(UserStream::new(object, false, opened_path.get().into_str()), request.mode.clone());
        if request.mode.contains(&b'a')
            && let Some(position @ 0..) = stream.transport.seek(SeekFrom::Current(0))?
        {
            stream.position.set(position);
        }
        Ok(Ok(stream))
    }

    pub(crate) fn open_directory(self, path: &Str, context: Option<&Resource>) -> Result<Opened<Stream>> {
        let object = self.start("dir_opendir", path, context, &mut [path.into(), 0i64.into()])?;
        Ok(object.map(|object| Stream::new(UserStream::new(object, true, None), "rb")))
    }

    pub(crate) fn stat(self, path: &Str, flags: i64) -> Result<Option<Stat>> {
        to_stat(demand(&self.instantiate(None)?, "url_stat", &mut [path.into(), flags.into()])?)
    }

    /// Runs `unlink`, `rename`, `mkdir`, `rmdir` or `stream_metadata`.
    pub(crate) fn perform(self, method: &str, context: Option<&Resource>, arguments: &mut [Value]) -> Result<bool> {
        let result = demand(&self.instantiate(context)?, method, arguments)?;
        Ok(result.is_some_and(|result| matches!(result.view(), View::Bool(true))))
    }
}

pub(crate) struct UserStream {
    pub(super) object: Object,
    pub(super) opened_path: Option<Str>,
    is_directory: bool,
    is_seekable: Cell<bool>,
}

impl UserStream {
    fn new(object: Object, is_directory: bool, opened_path: Option<Str>) -> Self {
        Self { object, opened_path, is_directory, is_seekable: Cell::new(true) }
    }

    fn name(&self) -> Str {
        text!("{}", self.object.class().name)
    }

    pub(super) fn prepare_for_script(&self) -> Result<()> {
        send(&self.object, "stream_set_option", &mut [2i64.into(), 0i64.into(), 8192i64.into()])?;
        self.ask_size()
    }

    /// PHP asks before it reads a whole stream, which the wrapper can see.
    pub(crate) fn ask_size(&self) -> Result<()> {
        send(&self.object, "stream_stat", &mut []).map(drop)
    }

    pub(crate) fn lock(&self, operation: i64) -> Result<bool> {
        let result = demand(&self.object, "stream_lock", &mut [operation.into()])?;
        Ok(result.is_some_and(|result| !matches!(result.view(), View::Bool(false))))
    }

    pub(super) fn cast(&self, stream: &Stream, for_select: bool) -> Result<Option<Handle>> {
        let result = demand(&self.object, "stream_cast", &mut [(3 * i64::from(for_select)).into()])?;
        let Some(result) = result.filter(Value::is_truthy) else { return Ok(None) };
        let complaint = match result.as_resource().and_then(Handle::of) {
            Some(inner) if std::ptr::eq(&*inner, stream) => "must not return itself",
            Some(inner) => return Ok(Some(inner)),
            None => "must return a stream resource",
        };
        complain!(WARNING, "{}::stream_cast {complaint}", self.name()).map(|()| None)
    }
}

impl Transport for UserStream {
    fn label(&self) -> &'static str {
        if self.is_directory { "user-space-dir" } else { "user-space" }
    }

    fn read(&self, into: &mut [u8], eof: &Cell<bool>) -> Result<Option<usize>> {
        let result = demand(&self.object, "stream_read", &mut [into.len().into()])?;
        let Some(result) = result.filter(|result| !matches!(result.view(), View::Bool(false))) else { return Ok(None) };
        let (bytes, most) = (result.to_str()?, into.len());
        if bytes.len() > most {
            complain!(
                WARNING,
                "{}::stream_read - read {} bytes more data than requested ({} read, {most} max) - excess data will be lost",
                self.name(),
                bytes.len() - most,
                bytes.len()
            )?;
        }
        let count = bytes.len().min(most);
        into[..count].copy_from_slice(&bytes[..count]);
        if self.has_ended().inspect_err(|_| eof.set(true))? {
            eof.set(true);
        }
        Ok(Some(count))
    }

    fn write(&self, bytes: &[u8]) -> Result<Option<usize>> {
        let result = demand(&self.object, "stream_write", &mut [bytes.into()])?;
        let Some(result) = result.filter(|result| !matches!(result.view(), View::Bool(false))) else { return Ok(None) };
        let (Ok(count), most) = (usize::try_from(result.to_int()?), bytes.len()) else { return Ok(None) };
        if count > most {
            complain!(
                WARNING,
                "{}::stream_write wrote {} bytes more data than requested ({count} written, {most} max)",
                self.name(),
                count - most
            )?;
        }
        Ok(Some(count.min(most)))
    }

    fn is_seekable(&self) -> bool {
        self.is_seekable.get()
    }

    fn seek(&self, target: SeekFrom) -> Result<Option<i64>> {
        if self.is_directory {
            return send(&self.object, "dir_rewinddir", &mut []).map(|_| Some(0));
        }
        let (offset, whence): (i64, i64) = match target {
            SeekFrom::Start(offset) => (offset as i64, 0),
            SeekFrom::Current(offset) => (offset, 1),
            SeekFrom::End(offset) => (offset, 2),
        };
        let result = send(&self.object, "stream_seek", &mut [offset.into(), whence.into()])?;
        self.is_seekable.set(result.is_some());
        if !is_true(result) {
            return Ok(None);
        }
        Ok(demand(&self.object, "stream_tell", &mut [])?.and_then(|position| position.as_int()))
    }

    fn has_ended(&self) -> Result<bool> {
        if self.is_directory {
            return Ok(false);
        }
        match send(&self.object, "stream_eof", &mut [])? {
            Some(result) => Ok(result.is_truthy()),
            None => complain!(WARNING, "{}::stream_eof is not implemented! Assuming EOF", self.name()).map(|()| true),
        }
    }

    fn flush(&self) -> Result<bool> {
        send(&self.object, "stream_flush", &mut []).map(is_true)
    }

    fn stat(&self) -> Result<Option<Stat>> {
        to_stat(demand(&self.object, "stream_stat", &mut [])?)
    }

    fn truncate(&self, size: u64) -> Result<Option<bool>> {
        let Some(result) = send(&self.object, "stream_truncate", &mut [(size as i64).into()])? else { return Ok(None) };
        match result.view() {
            View::Bool(is_done) => Ok(Some(is_done)),
            _ => complain!(
                WARNING,
                "{}::stream_truncate value must be of type bool, {} given",
                self.name(),
                result.given_name()
            )
            .map(|()| Some(false)),
        }
    }

    fn configure(&self, setting: Setting) -> Result<Option<bool>> {
        let buffer =
            |option, size: i64| (option, if size == 0 { 0 } else { 2 }, Some(if size == 0 { 8192 } else { size }));
        let (option, first, second): (i64, i64, _) = match setting {
            Setting::Blocking(is_blocking) => (1, is_blocking.into(), None),
            Setting::ReadBuffer(size) => buffer(2, size),
            Setting::WriteBuffer(size) => buffer(3, size),
            Setting::Timeout(seconds, microseconds) => (4, seconds, Some(microseconds)),
        };
        Ok(Some(is_true(demand(&self.object, "stream_set_option", &mut [option.into(), first.into(), second.into()])?)))
    }

    fn is_directory(&self) -> bool {
        self.is_directory
    }

    fn next_entry(&self) -> Result<Option<Str>> {
        let entry = demand(&self.object, "dir_readdir", &mut [])?;
        entry.filter(|entry| !matches!(entry.view(), View::Bool(_))).map(|entry| entry.to_str()).transpose()
    }

    fn has_closing_work(&self) -> bool {
        true
    }

    fn close(&self) -> Result<()> {
        send(&self.object, if self.is_directory { "dir_closedir" } else { "stream_close" }, &mut []).map(drop)
    }
}

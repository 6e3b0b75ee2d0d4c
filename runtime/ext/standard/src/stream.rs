//! Streams: a read buffer, a position and filters on top of a [`Transport`].

pub mod context;
pub(crate) mod control;
mod data;
pub mod descriptor;
pub mod filter;
mod memory;
pub(crate) mod php;
pub(crate) mod read;
pub(crate) mod socket;
mod transport;
pub(crate) mod user;
pub mod wrapper;

use std::cell::{Cell, RefCell};
use std::io::SeekFrom;
use std::ops::Deref;
use std::rc::Rc;

use php2rs::{Param, Resource, Result, Str, Throw, TypeDecl, Value, complain, finally, frame, throw, type_error};

use filter::{Chain, Flush};
pub(crate) use transport::offset_of;
pub use transport::{Setting, Stat, Transport};

const CHUNK_SIZE: usize = 8192;

pub struct Stream {
    pub transport: Box<dyn Transport>,
    pub mode: Str,
    pub uri: Option<Str>,
    /// The label of the wrapper that opened it.
    pub wrapper: Option<&'static str>,
    pub(crate) is_remote: bool,
    pub(crate) context: RefCell<Option<Resource>>,
    pub(crate) chunk_size: Cell<usize>,
    pub(crate) is_buffered: Cell<bool>,
    /// Set while a filter runs, and on the handles that a class owns.
    pub refuses_fclose: Cell<bool>,
    id: Cell<i64>,
    buffer: RefCell<read::Buffer>,
    position: Cell<i64>,
    eof: Cell<bool>,
    /// The byte that ends lines, once that is known.
    ending: Cell<Option<u8>>,
    is_dirty: Cell<bool>,
    is_closed: Cell<bool>,
    read_filters: Chain,
    write_filters: Chain,
}

impl Stream {
    #[inline(always)]
    pub fn new(transport: impl Transport, mode: impl Into<Str>) -> Self {
        Self {
            is_buffered: Cell::new(transport.is_buffered()),
            transport: Box::new(transport),
            mode: mode.into(),
            uri: None,
            wrapper: None,
            is_remote: false,
            context: RefCell::default(),
            chunk_size: Cell::new(CHUNK_SIZE),
            refuses_fclose: Cell::new(false),
            id: Cell::new(0),
            buffer: RefCell::default(),
            position: Cell::new(0),
            eof: Cell::new(false),
            ending: Cell::new(read::fixed_ending()),
            is_dirty: Cell::new(false),
            is_closed: Cell::new(false),
            read_filters: Chain::default(),
            write_filters: Chain::default(),
        }
    }

    /// Gives the stream its number. It closes when the last holder lets go.
    #[inline(always)]
    pub fn register(self) -> Handle {
        let stream = Rc::new(self);
        let resource = Resource::new("stream", Rc::new(Owner(stream.clone())));
        stream.id.set(resource.id());
        Handle { stream, resource }
    }

    pub fn downcast<T: Transport>(&self) -> Option<&T> {
        (&*self.transport as &dyn std::any::Any).downcast_ref()
    }

    pub fn position(&self) -> Option<i64> {
        Some(self.position.get()).filter(|&position| position >= 0)
    }

    /// The number of bytes taken, or `None` for a failure.
    pub fn write(&self, bytes: &[u8]) -> Result<Option<usize>> {
        if bytes.is_empty() {
            return Ok(Some(0));
        }
        if !self.transport.is_writable() {
            return complain!(NOTICE, "Stream is not writable").map(|()| None);
        }
        self.is_dirty.set(true);
        if self.write_filters.is_empty() {
            self.write_through(bytes)
        } else {
            self.write_filtered(0, Some(bytes.into()), Flush::No)
        }
    }

    /// [`Stream::write`] for a whole string, which a stream in memory need not copy.
    pub fn write_string(&self, text: &Str) -> Result<Option<usize>> {
        let is_bare = self.write_filters.is_empty() && self.unread() == 0;
        if !(is_bare && self.downcast::<memory::Memory>().is_some_and(|memory| memory.adopt(text))) {
            return self.write(text);
        }
        self.is_dirty.set(true);
        self.advance(text.len());
        Ok(Some(text.len()))
    }

    fn write_through(&self, bytes: &[u8]) -> Result<Option<usize>> {
        self.give_back()?;
        let mut done = 0;
        // A program's wrapper gets a chunk at a time, which bounds its memory.
        let most = if self.downcast::<user::UserStream>().is_some() { self.chunk_size.get() } else { bytes.len() };
        while done < bytes.len() {
            match self.transport.write(&bytes[done..bytes.len().min(done + most)])? {
                None if done == 0 => return Ok(None),
                None | Some(0) => break,
                Some(count) => {
                    done += count;
                    self.advance(count);
                }
            }
        }
        Ok(Some(done))
    }

    /// Lets the system copy as much as it can between two plain files, and counts that.
    pub(crate) fn copy_directly(&self, target: &Self, limit: usize) -> usize {
        let Some((from, to)) = self.bare_file().zip(target.bare_file()) else { return 0 };
        php2rs::output::flush();
        crate::file::status::forget_status();
        let mut done = 0;
        while let Ok(count @ 1..) = rustix::fs::copy_file_range(from, None, to, None, (limit - done).min(1 << 30)) {
            done += count;
        }
        self.advance(done);
        target.advance(done);
        done
    }

    /// The descriptor, if no buffer or filter stands between it and the program.
    fn bare_file(&self) -> Option<std::os::fd::BorrowedFd<'_>> {
        let is_bare = self.unread() == 0 && self.read_filters.is_empty() && self.write_filters.is_empty();
        self.downcast::<descriptor::Descriptor>().filter(|_| is_bare)?.descriptor()
    }

    fn advance(&self, count: usize) {
        self.position.set(self.position.get().saturating_add(count as i64));
    }

    /// Moves the transport back over what was read ahead.
    pub(crate) fn give_back(&self) -> Result<()> {
        if self.unread() > 0 && self.transport.is_seekable() {
            self.buffer.borrow_mut().clear();
            self.transport.seek(SeekFrom::Start(self.position.get() as u64))?;
        }
        Ok(())
    }

    pub fn flush(&self) -> Result<bool> {
        self.drain(Flush::Pending)
    }

    fn drain(&self, flush: Flush) -> Result<bool> {
        if !self.write_filters.is_empty() {
            self.write_filtered(0, None, flush)?;
        }
        self.is_dirty.set(false);
        self.transport.flush()
    }

    /// `fseek`.
    pub fn seek(&self, offset: i64, whence: i64) -> Result<bool> {
        let position = self.position.get();
        let target = match whence {
            0 => SeekFrom::Start(offset as u64),
            1 => SeekFrom::Start(position.saturating_add(offset) as u64),
            2 => SeekFrom::End(offset),
            _ => return Ok(false),
        };
        if let SeekFrom::Start(target) = target
            && let ahead @ 1.. = (target as i64).saturating_sub(position)
            && ahead as usize <= self.unread()
        {
            self.consume(ahead as usize, |_| ());
            self.eof.set(false);
            return Ok(true);
        }
        if self.transport.is_seekable() {
            if !self.write_filters.is_empty() {
                self.flush()?;
            }
            if let Some(reached) = self.transport.seek(target)? {
                self.buffer.borrow_mut().clear();
                self.position.set(reached);
                self.eof.set(false);
                return Ok(reached >= 0);
            }
            // A program's wrapper may only now have turned out to lack `stream_seek`.
            if self.transport.is_seekable() {
                return Ok(false);
            }
        }
        if whence == 1 && offset > 0 {
            let skipped = self.pump(Some(offset as usize), |_| Ok(true))?;
            self.eof.set(false);
            return Ok(skipped == Some(offset as usize));
        }
        complain!(WARNING, "Stream does not support seeking").map(|()| false)
    }

    /// The descriptor that stands for the stream, which `php://temp` and a program's wrapper have to be asked for.
    pub fn with_descriptor<T>(
        &self,
        for_select: bool,
        action: impl FnOnce(std::os::fd::BorrowedFd<'_>) -> T,
    ) -> Result<Option<T>> {
        php2rs::check_stack(php2rs::Here)?;
        if !self.read_filters.is_empty() || !self.write_filters.is_empty() {
            return complain!(WARNING, "Cannot cast a filtered stream on this system").map(|()| None);
        }
        if let Some(memory) = self.downcast::<memory::Memory>().filter(|memory| memory.limit.is_some()) {
            memory.spill()?;
        }
        if let Some(user) = self.downcast::<user::UserStream>()
            && let Some(inner) = user.cast(self, for_select)?
        {
            return inner.with_descriptor(for_select, action);
        }
        if let Some(fd) = self.transport.descriptor() {
            return Ok(Some(action(fd)));
        }
        let wanted = if for_select { "select()able descriptor" } else { "File Descriptor" };
        complain!(WARNING, "Cannot represent a stream of type {} as a {wanted}", self.transport.label()).map(|()| None)
    }

    fn finish(&self) -> Result<()> {
        if self.is_closed.replace(true) {
            return Ok(());
        }
        let flushed = if self.is_dirty.get() || !self.write_filters.is_empty() {
            self.drain(Flush::Close).map(drop)
        } else {
            Ok(())
        };
        let closed = finally(flushed, || self.transport.close());
        finally(closed, || self.read_filters.close().and_then(|()| self.write_filters.close()))
    }

    fn has_closing_work(&self) -> bool {
        !self.is_closed.get()
            && (self.transport.has_closing_work() || !self.read_filters.is_empty() || !self.write_filters.is_empty())
    }
}

/// What a stream's resource holds.
struct Owner(Rc<Stream>);

impl Drop for Owner {
    fn drop(&mut self) {
        if self.0.has_closing_work() {
            let stream = self.0.clone();
            php2rs::defer(move || stream.finish());
        }
    }
}

/// Ends the streams that are still open, newest first.
#[expect(clippy::manual_try_fold, reason = "every stream is closed, whatever the one before threw")]
pub(crate) fn close_all() -> Result<()> {
    let open = Resource::made().into_iter().rev().filter_map(|resource| Handle::of(&resource));
    open.filter(|handle| handle.has_closing_work()).fold(Ok(()), |outcome, handle| finally(outcome, || handle.close()))
}

/// A stream with its resource. As a parameter, it takes an open stream.
#[derive(Clone)]
pub struct Handle {
    stream: Rc<Stream>,
    pub resource: Resource,
}

impl Handle {
    #[inline]
    pub fn of(resource: &Resource) -> Option<Self> {
        Some(Self { stream: resource.state::<Owner>()?.0.clone(), resource: resource.clone() })
    }

    pub fn require(resource: &Resource) -> Result<Self> {
        Self::of(resource).ok_or_else(|| invalid_resource("stream"))
    }

    pub fn close(&self) -> Result<()> {
        let status = self.finish();
        self.resource.close();
        status
    }

    /// Runs `action`, and then closes the stream.
    pub fn closing<T>(self, action: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        finally(action(&self), || self.close())
    }
}

impl Deref for Handle {
    type Target = Stream;

    fn deref(&self) -> &Stream {
        &self.stream
    }
}

impl Param<'_> for Handle {
    const TYPE: TypeDecl = TypeDecl::NONE;
    const FALLIBLE: bool = true;

    #[inline]
    fn extract(value: &Value, index: usize) -> Result<Self> {
        Self::of(<&Resource>::extract(value, index)?)
            .ok_or_else(|| type_error!(index + 1, "must be an open stream resource"))
    }
}

/// The running builtin's name, for the messages that show its arguments.
pub fn running() -> Str {
    frame::with_top(|frame| Some(php2rs::call::describe(frame))).unwrap_or_default()
}

pub(crate) fn invalid_resource(kind: &str) -> Throw {
    throw!(TypeError, "{}(): supplied resource is not a valid {kind} resource", running())
}

/// The system's wording of an error.
pub fn reason(error: impl Into<std::io::Error>) -> Str {
    error.into().to_string().split(" (os error").next().unwrap_or_default().into()
}

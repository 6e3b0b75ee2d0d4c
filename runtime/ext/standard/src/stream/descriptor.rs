//! Streams on a file descriptor: files, pipes and terminals.

use std::cell::{Cell, RefCell};
use std::io::SeekFrom;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::Child;

use php2rs::{Array, Result, Str, StrBuf, complain, literal, output, text};
use rustix::fs::{self, FileType, Mode, OFlags};
use rustix::io::Errno;

use super::wrapper::Opened;
use super::{Setting, Stat, Stream, Transport, reason};
use crate::file::embedded;
use crate::file::status::forget_status;

pub(crate) enum Fd {
    Owned(OwnedFd),
    Standard(BorrowedFd<'static>),
}

pub struct Descriptor {
    fd: Fd,
    kind: FileType,
    /// It saves the first reader a system call.
    size_at_open: Cell<Option<i64>>,
    /// Whether it may lead where `echo` goes, or make the program wait.
    is_shared: bool,
    /// Deleted on closing.
    pub(crate) temporary: Option<Str>,
    /// Waited for on closing.
    pub(crate) child: Reaper,
}

/// Waits for a child when dropped, which is after the pipe to it has closed.
#[derive(Default)]
pub(crate) struct Reaper(pub(crate) RefCell<Option<Child>>);

impl Reaper {
    pub(crate) fn wait(child: Option<Child>) -> i64 {
        let status = child.and_then(|mut child| {
            output::flush();
            child.wait().ok()
        });
        status.map_or(-1, |status| status.code().unwrap_or(status.into_raw()).into())
    }
}

impl Drop for Reaper {
    fn drop(&mut self) {
        Self::wait(self.0.take());
    }
}

impl Descriptor {
    pub(crate) fn new(fd: Fd) -> Self {
        let mut descriptor = Self {
            fd,
            kind: FileType::Unknown,
            size_at_open: Cell::new(None),
            is_shared: true,
            temporary: None,
            child: Reaper::default(),
        };
        if let Ok(stat) = fs::fstat(descriptor.fd()) {
            (descriptor.kind, descriptor.size_at_open) =
                (FileType::from_raw_mode(stat.st_mode), Some(stat.st_size).into());
        }
        descriptor
    }

    /// A stream that goes on from where the descriptor stands.
    pub(crate) fn into_stream(self, mode: impl Into<Str>) -> Stream {
        let position = if self.is_seekable() { fs::tell(self.fd()).map_or(0, |position| position as i64) } else { -1 };
        let stream = Stream::new(self, mode);
        stream.position.set(position);
        stream
    }

    fn fd(&self) -> BorrowedFd<'_> {
        match &self.fd {
            Fd::Owned(fd) => fd.as_fd(),
            Fd::Standard(fd) => *fd,
        }
    }

    fn prepare(&self) {
        if self.is_shared {
            output::flush();
        }
    }
}

/// Opens a file with one of `fopen`'s modes.
pub(crate) fn open(path: &[u8], mode: &Str) -> Opened<Stream> {
    let mut flags = match mode.first() {
        Some(b'r') => OFlags::empty(),
        Some(b'w') => OFlags::CREATE | OFlags::TRUNC,
        Some(b'a') => OFlags::CREATE | OFlags::APPEND,
        Some(b'x') => OFlags::CREATE | OFlags::EXCL,
        Some(b'c') => OFlags::CREATE,
        _ => return Err(text!("`{mode}' is not a valid mode for fopen")),
    };
    let writes = !flags.is_empty() || mode.contains(&b'+');
    if writes {
        forget_status();
    } else if let Some(resource) = embedded::Reader::open(path) {
        return Ok(Stream::new(resource, mode.clone()));
    }
    flags |= if mode.contains(&b'+') {
        OFlags::RDWR
    } else if flags.is_empty() {
        OFlags::RDONLY
    } else {
        OFlags::WRONLY
    };
    flags.set(OFlags::CLOEXEC, mode.contains(&b'e'));
    flags.set(OFlags::NONBLOCK, mode.contains(&b'n'));
    let open = |path: &[u8]| {
        let open = || fs::open(path, flags, Mode::from_raw_mode(0o666));
        if writes { embedded::replace(path, open) } else { open() }
    };
    // PHP resolves `missing/..` by its text.
    let fd = open(path).or_else(|error| match error == Errno::NOENT && memchr::memmem::find(path, b"/..").is_some() {
        true => open(&crate::file::path::normalize(path)),
        false => Err(error),
    });
    let mut descriptor = Descriptor::new(Fd::Owned(fd.map_err(reason)?));
    descriptor.is_shared =
        descriptor.kind != FileType::RegularFile || path.starts_with(b"/dev/") || path.starts_with(b"/proc/");

    Ok(if descriptor.is_shared { descriptor.into_stream(mode.clone()) } else { Stream::new(descriptor, mode.clone()) })
}

pub(crate) fn is_blocking(fd: BorrowedFd<'_>) -> bool {
    fs::fcntl_getfl(fd).is_ok_and(|flags| !flags.contains(OFlags::NONBLOCK))
}

/// `size` is how much PHP would have asked for.
fn report_read(outcome: rustix::io::Result<usize>, size: usize, eof: &Cell<bool>) -> Result<Option<usize>> {
    match outcome {
        Ok(count) => {
            eof.set(count == 0);
            Ok(Some(count))
        }
        Err(Errno::AGAIN) => Ok(Some(0)),
        Err(Errno::INTR) => Ok(None),
        Err(error) => {
            eof.set(eof.get() || error != Errno::BADF);
            complain!(NOTICE, "Read of {size} bytes failed with errno={} {}", error.raw_os_error(), reason(error))
                .map(|()| None)
        }
    }
}

impl Transport for Descriptor {
    fn label(&self) -> &'static str {
        "STDIO"
    }

    fn read(&self, into: &mut [u8], eof: &Cell<bool>) -> Result<Option<usize>> {
        self.prepare();
        report_read(rustix::io::read(self.fd(), &mut *into), into.len().min(super::CHUNK_SIZE), eof)
    }

    fn read_onto(&self, out: &mut StrBuf, limit: usize, eof: &Cell<bool>) -> Result<Option<usize>> {
        self.prepare();
        report_read(
            out.push_read(limit, |room| rustix::io::read(self.fd(), room).map(|(read, _)| read)),
            super::CHUNK_SIZE,
            eof,
        )
    }

    fn write(&self, bytes: &[u8]) -> Result<Option<usize>> {
        self.prepare();
        forget_status();
        match rustix::io::write(self.fd(), bytes) {
            Ok(count) => Ok(Some(count)),
            Err(Errno::AGAIN) => Ok(Some(0)),
            Err(Errno::INTR) => Ok(None),
            Err(error) => complain!(
                NOTICE,
                "Write of {} bytes failed with errno={} {}",
                bytes.len(),
                error.raw_os_error(),
                reason(error)
            )
            .map(|()| None),
        }
    }

    fn is_greedy(&self) -> bool {
        self.kind == FileType::RegularFile
            || (self.kind == FileType::CharacterDevice && !rustix::termios::isatty(self.fd()))
    }

    fn remaining(&self, position: i64) -> Option<usize> {
        if self.kind != FileType::RegularFile {
            return None;
        }
        let size =
            self.size_at_open.take().filter(|&size| size > 0).or_else(|| Some(fs::fstat(self.fd()).ok()?.st_size))?;
        usize::try_from(size.saturating_sub(position)).ok().filter(|&size| size > 0)
    }

    fn is_seekable(&self) -> bool {
        !matches!(self.kind, FileType::Fifo | FileType::Socket)
    }

    fn seek(&self, target: SeekFrom) -> Result<Option<i64>> {
        self.prepare();
        let target = match target {
            SeekFrom::Start(offset) => fs::SeekFrom::Start(offset),
            SeekFrom::Current(offset) => fs::SeekFrom::Current(offset),
            SeekFrom::End(offset) => fs::SeekFrom::End(offset),
        };
        Ok(fs::seek(self.fd(), target).ok().map(|position| position as i64))
    }

    fn stat(&self) -> Result<Option<Stat>> {
        Ok(fs::fstat(self.fd()).ok().map(Stat::from))
    }

    fn truncate(&self, size: u64) -> Result<Option<bool>> {
        forget_status();
        Ok(Some(fs::ftruncate(self.fd(), size).is_ok()))
    }

    fn configure(&self, setting: Setting) -> Result<Option<bool>> {
        Ok(match setting {
            Setting::Blocking(is_blocking) => Some(rustix::io::ioctl_fionbio(self.fd(), !is_blocking).is_ok()),
            Setting::WriteBuffer(_) => Some(self.child.0.borrow().is_some()),
            _ => None,
        })
    }

    fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        Some(self.fd())
    }

    fn describe(&self, metadata: &mut Array) -> bool {
        metadata.insert(&literal!("blocked"), is_blocking(self.fd()));
        false
    }

    fn has_closing_work(&self) -> bool {
        self.temporary.is_some()
    }

    fn close(&self) -> Result<()> {
        if let Some(path) = &self.temporary {
            _ = fs::unlink(path.as_bytes());
        }
        if let Fd::Standard(fd) = self.fd {
            output::flush();
            _ = nix::unistd::close(fd.as_raw_fd());
        }
        Ok(())
    }
}

//! Streams on a socket.

mod address;
pub(crate) mod connect;
pub(crate) mod functions;

use std::cell::Cell;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use php2rs::{Array, Result, complain, ini, literal, output};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{self, RecvFlags, SendFlags};

use super::descriptor::is_blocking;
use super::{Setting, Stat, Stream, Transport, reason};

pub(crate) struct Socket {
    fd: OwnedFd,
    label: &'static str,
    /// `None` waits for ever.
    timeout: Cell<Option<Duration>>,
    has_timed_out: Cell<bool>,
}

/// A wait of so many seconds, or of `default_socket_timeout`. A negative one has no end.
fn patience(seconds: Option<f64>) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds.unwrap_or_else(|| ini::int("default_socket_timeout") as f64)).ok()
}

fn wait(fd: BorrowedFd<'_>, events: PollFlags, timeout: Option<Duration>) -> rustix::io::Result<()> {
    output::flush();
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    if poll(&mut [PollFd::from_borrowed_fd(fd, events)], timeout.as_ref())? == 0 {
        Err(Errno::TIMEDOUT)
    } else {
        Ok(())
    }
}

impl Socket {
    pub(crate) fn stream(fd: OwnedFd, label: &'static str) -> Stream {
        Stream::new(Self { fd, label, timeout: Cell::new(patience(None)), has_timed_out: Cell::new(false) }, "r+")
    }

    /// Tries `attempt`, which must not block, until it works or the stream's patience ends.
    fn persist(
        &self,
        events: PollFlags,
        mut attempt: impl FnMut() -> rustix::io::Result<usize>,
    ) -> rustix::io::Result<usize> {
        self.has_timed_out.set(false);
        loop {
            match attempt() {
                Err(Errno::AGAIN) if is_blocking(self.fd.as_fd()) => {
                    retry_on_intr(|| wait(self.fd.as_fd(), events, self.timeout.get()))
                        .inspect_err(|_| self.has_timed_out.set(true))?;
                }
                outcome => return outcome,
            }
        }
    }
}

impl Transport for Socket {
    fn label(&self) -> &'static str {
        self.label
    }

    fn read(&self, into: &mut [u8], eof: &Cell<bool>) -> Result<Option<usize>> {
        let outcome = self
            .persist(PollFlags::IN, || net::recv(&self.fd, &mut *into, RecvFlags::DONTWAIT).map(|(count, _)| count));
        eof.set(!matches!(outcome, Ok(1..) | Err(Errno::AGAIN | Errno::INTR)) && !self.has_timed_out.get());
        Ok(if outcome == Err(Errno::AGAIN) { Some(0) } else { outcome.ok() })
    }

    fn write(&self, bytes: &[u8]) -> Result<Option<usize>> {
        let error = match self
            .persist(PollFlags::OUT, || net::send(&self.fd, bytes, SendFlags::DONTWAIT | SendFlags::NOSIGNAL))
        {
            Ok(count) => return Ok(Some(count)),
            Err(Errno::AGAIN) => return Ok(Some(0)),
            Err(_) if self.has_timed_out.get() => Errno::AGAIN,
            Err(error) => error,
        };
        complain!(NOTICE, "Send of {} bytes failed with errno={} {}", bytes.len(), error.raw_os_error(), reason(error))
            .map(|()| None)
    }

    fn has_ended(&self) -> Result<bool> {
        let peeked = net::recv(&self.fd, &mut [0], RecvFlags::PEEK | RecvFlags::DONTWAIT);
        Ok(!matches!(peeked, Ok((1.., _)) | Err(Errno::AGAIN | Errno::NOTCONN)))
    }

    fn stat(&self) -> Result<Option<Stat>> {
        Ok(rustix::fs::fstat(&self.fd).ok().map(Stat::from))
    }

    fn configure(&self, setting: Setting) -> Result<Option<bool>> {
        Ok(match setting {
            Setting::Blocking(is_blocking) => Some(rustix::io::ioctl_fionbio(&self.fd, !is_blocking).is_ok()),
            Setting::Timeout(seconds, microseconds) => {
                self.timeout.set(patience(Some(seconds as f64 + microseconds as f64 / 1e6)));
                self.has_timed_out.set(false);
                Some(true)
            }
            _ => None,
        })
    }

    fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        Some(self.fd.as_fd())
    }

    fn describe(&self, metadata: &mut Array) -> bool {
        metadata.insert(&literal!("timed_out"), self.has_timed_out.get());
        metadata.insert(&literal!("blocked"), is_blocking(self.fd.as_fd()));
        false
    }
}

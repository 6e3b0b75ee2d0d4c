//! A response on its way from a script or a file to a connection, in either protocol.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use hyper::body::{Body, Frame, SizeHint};
use hyper::ext::ReasonPhrase;
use hyper::header::{CONTENT_TYPE, HeaderName, HeaderValue};
use hyper::{HeaderMap, StatusCode};
use tokio::sync::mpsc;

pub(crate) struct Reply {
    pub(crate) head: Head,
    pub(crate) content: Content,
}

/// Its types admit no line break.
#[derive(Default)]
pub(crate) struct Head {
    pub(crate) status: StatusCode,
    pub(crate) reason: Option<ReasonPhrase>,
    pub(crate) headers: HeaderMap,
}

impl Head {
    /// A status that cannot end a response is a fault of the script's.
    pub(crate) fn set_status(&mut self, status: i64, reason: &[u8]) {
        let status = u16::try_from(status).ok().filter(|&code| code >= 200).and_then(|code| code.try_into().ok());
        self.status = status.unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        self.reason = ReasonPhrase::try_from(reason).ok().filter(|_| !reason.is_empty() && status.is_some());
    }

    /// Adds a line as CGI reads it, and says whether it is a header.
    pub(crate) fn add_line(&mut self, line: &[u8]) -> bool {
        let mut sides = line.splitn(2, |&byte| byte == b':').map(<[u8]>::trim_ascii);
        let (Some(name), Some(value)) = (sides.next(), sides.next()) else { return false };
        if name.eq_ignore_ascii_case(b"Status") {
            self.set_status(php2rs::convert::str_to_int(value), value.get(4..).unwrap_or_default());
            return true;
        }
        match (HeaderName::from_bytes(name), HeaderValue::from_bytes(value)) {
            (Ok(name), Ok(value)) => self.headers.try_append(name, value).is_ok(),
            _ => false,
        }
    }
}

impl Reply {
    pub(crate) fn new(status: u16, content: Content) -> Self {
        let mut head = Head::default();
        head.set_status(status.into(), b"");
        Self { head, content }
    }

    pub(crate) fn with(mut self, name: HeaderName, value: impl TryInto<HeaderValue>) -> Self {
        self.head.headers.extend(value.try_into().ok().map(|value| (name, value)));
        self
    }

    /// The server's own answer, which says why.
    pub(crate) fn refusal(status: u16, why: &str) -> Self {
        Self::new(status, Piece::Memory(format!("{why}\n").into()).into())
            .with(CONTENT_TYPE, "text/plain; charset=utf-8")
    }

    pub(crate) fn too_large(limit: u64) -> Self {
        Self::refusal(413, &format!("The request's body is larger than post_max_size, which is {limit} bytes."))
    }

    pub(crate) fn cannot_store(error: &io::Error) -> Self {
        eprintln!("php2rs: cannot store a request's body: {error}");
        Self::refusal(500, "The request's body could not be stored.")
    }
}

pub(crate) enum Piece {
    Memory(Bytes),
    File(Arc<File>, Range<u64>),
}

impl Piece {
    const READ_SIZE: u64 = 64 << 10;

    pub(crate) fn size(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File(_, range) => range.end - range.start,
        }
    }

    fn take_some(&mut self) -> io::Result<Bytes> {
        let size = self.size().min(Self::READ_SIZE);
        match self {
            Self::Memory(bytes) => Ok(std::mem::take(bytes)),
            Self::File(file, range) => {
                let mut bytes = vec![0; size as usize];
                file.read_exact_at(&mut bytes, range.start)?;
                range.start += size;
                Ok(bytes.into())
            }
        }
    }
}

/// A body. Dropping it tells its writer that the client has gone.
pub(crate) struct Content {
    current: Piece,
    rest: Option<Stream>,
}

struct Stream {
    /// `None` marks the end, which tells a whole body from one whose writer died.
    pieces: mpsc::UnboundedReceiver<Option<Piece>>,
    backlog: Arc<AtomicU64>,
}

impl From<Piece> for Content {
    fn from(current: Piece) -> Self {
        Self { current, rest: None }
    }
}

impl Default for Content {
    fn default() -> Self {
        Piece::Memory(Bytes::new()).into()
    }
}

impl Content {
    pub(crate) fn streamed() -> (Outlet, Self) {
        let ((sender, pieces), backlog) = (mpsc::unbounded_channel(), Arc::<AtomicU64>::default());
        let outlet = Outlet { pieces: sender, backlog: backlog.clone(), spool: None };
        (outlet, Self { rest: Some(Stream { pieces, backlog }), ..Self::default() })
    }

    fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<Option<io::Result<Bytes>>> {
        while self.current.size() == 0 {
            let Some(stream) = &mut self.rest else { return Poll::Ready(None) };
            match ready!(stream.pieces.poll_recv(context)) {
                Some(Some(piece)) => {
                    stream.backlog.fetch_sub(piece.size(), Relaxed);
                    self.current = piece;
                }
                Some(None) => self.rest = None,
                None => return Poll::Ready(Some(Err(io::ErrorKind::UnexpectedEof.into()))),
            }
        }
        Poll::Ready(Some(self.current.take_some()))
    }

    pub(crate) async fn next(&mut self) -> Option<io::Result<Bytes>> {
        std::future::poll_fn(|context| self.poll_next(context)).await
    }
}

impl Body for Content {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        self.poll_next(context).map_ok(Frame::data)
    }

    fn is_end_stream(&self) -> bool {
        self.rest.is_none() && self.current.size() == 0
    }

    fn size_hint(&self) -> SizeHint {
        if self.rest.is_none() { SizeHint::with_exact(self.current.size()) } else { SizeHint::default() }
    }
}

/// The writing end of a streamed body. What a slow client has not taken waits on disk, so that the script can end.
pub(crate) struct Outlet {
    pieces: mpsc::UnboundedSender<Option<Piece>>,
    backlog: Arc<AtomicU64>,
    /// A nameless file, and its size.
    spool: Option<(Arc<File>, u64)>,
}

impl Outlet {
    const MEMORY: u64 = 1 << 20;
    /// Each file is freed when the client has taken it.
    const SPOOL_SIZE: u64 = 16 << 20;
    const MOST: u64 = 256 << 20;

    /// Whether the writer should wait for the client.
    pub(crate) fn is_full(&self) -> bool {
        self.backlog.load(Relaxed) > Self::MOST && !self.pieces.is_closed()
    }

    pub(crate) fn send(&mut self, bytes: Bytes) -> io::Result<()> {
        let size = bytes.len() as u64;
        let piece = if self.backlog.fetch_add(size, Relaxed) < Self::MEMORY {
            Piece::Memory(bytes)
        } else {
            self.spool(&bytes).inspect_err(|error| eprintln!("php2rs: cannot store a response: {error}"))?
        };
        self.pieces.send(Some(piece)).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn spool(&mut self, bytes: &[u8]) -> io::Result<Piece> {
        let (mut file, start) = match self.spool.take().filter(|(_, size)| *size < Self::SPOOL_SIZE) {
            Some(spool) => spool,
            None => (Arc::new(tempfile::tempfile()?), 0),
        };
        file.write_all(bytes)?;
        let end = start + bytes.len() as u64;
        self.spool = Some((file.clone(), end));
        Ok(Piece::File(file, start..end))
    }

    pub(crate) fn finish(self) {
        // A client that has gone needs no end.
        let _ = self.pieces.send(None);
    }
}

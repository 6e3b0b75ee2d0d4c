//! Streams on a gzip file.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::io::SeekFrom;

use php2rs::{Result, Str, complain, finally};
use php2rs_ext_standard::stream::wrapper::{self, FAILED, Opened, Request};
use php2rs_ext_standard::stream::{Handle, Stream, Transport, context};

use crate::engine::{Engine, Tuning, Z_BUF_ERROR, Z_FINISH, Z_NO_FLUSH, Z_OK, Z_STREAM_END, Z_SYNC_FLUSH};
use crate::functions::ZLIB_ENCODING_GZIP;

const CHUNK: usize = 32 * 1024;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Writing,
    /// Nothing has been read yet.
    Start,
    /// The file is not compressed, and is read as it is.
    Copying,
    Member,
    /// Another member may follow. Anything else is ignored.
    Between,
}

struct Gzip {
    file: Handle,
    engine: RefCell<Engine>,
    phase: Cell<Phase>,
    /// What has been read from the file, and how much of it is used.
    input: RefCell<(Str, usize)>,
    position: Cell<u64>,
}

impl Gzip {
    /// Reads ahead until `count` bytes wait or the file ends.
    fn fill(&self, count: usize) -> Result<(Str, usize)> {
        let (mut bytes, mut used) = self.input.borrow().clone();
        while bytes.len() - used < count
            && let Some(more) = self.file.read(CHUNK)?.filter(|more| !more.is_empty())
        {
            bytes = if used == bytes.len() { more } else { Str::new(&[&bytes[used..], &more].concat()) };
            used = 0;
        }
        self.input.replace((bytes.clone(), used));
        Ok((bytes, used))
    }

    /// Fills `into` unless the data ends. `None` says that it is damaged.
    fn expand(&self, into: &mut [u8]) -> Result<Option<usize>> {
        let mut done = 0;
        while done < into.len() {
            let phase = self.phase.get();
            let (bytes, used) = self.fill(if phase == Phase::Member { 1 } else { 2 })?;
            let mut rest = &bytes[used..];
            match phase {
                Phase::Start | Phase::Between if rest.starts_with(b"\x1f\x8b") => {
                    self.engine.borrow_mut().reset();
                    self.phase.set(Phase::Member);
                }
                Phase::Start => self.phase.set(Phase::Copying),
                Phase::Copying if !rest.is_empty() => {
                    done += std::io::Read::read(&mut rest, &mut into[done..]).unwrap_or(0)
                }
                Phase::Writing | Phase::Copying | Phase::Between => break,
                Phase::Member => {
                    let (status, count) = self.engine.borrow_mut().step(&mut rest, &mut into[done..], Z_NO_FLUSH);
                    done += count;
                    match status {
                        Z_OK => {}
                        Z_STREAM_END => self.phase.set(Phase::Between),
                        Z_BUF_ERROR => break,
                        _ => return Ok(None),
                    }
                }
            }
            self.input.replace((bytes.clone(), bytes.len() - rest.len()));
        }
        self.position.update(|position| position + done as u64);
        Ok(Some(done))
    }

    fn compress(&self, bytes: &[u8], flush: c_int) -> Result<bool> {
        if self.phase.get() != Phase::Writing {
            return Ok(false);
        }
        let out = self.engine.borrow_mut().compress(bytes, flush)?;
        self.position.update(|position| position + bytes.len() as u64);
        Ok(self.file.write(&out)? == Some(out.len()))
    }
}

impl Transport for Gzip {
    fn label(&self) -> &'static str {
        "ZLIB"
    }

    fn read(&self, into: &mut [u8], eof: &Cell<bool>) -> Result<Option<usize>> {
        if self.phase.get() == Phase::Writing {
            return Ok(None);
        }
        let count = self.expand(into)?;
        eof.set(count != Some(into.len()));
        Ok(count)
    }

    fn write(&self, bytes: &[u8]) -> Result<Option<usize>> {
        Ok(Some(if self.compress(bytes, Z_NO_FLUSH)? { bytes.len() } else { 0 }))
    }

    fn is_buffered(&self) -> bool {
        false
    }

    fn is_greedy(&self) -> bool {
        true
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&self, target: SeekFrom) -> Result<Option<i64>> {
        let SeekFrom::Start(target) = target else {
            return complain!(WARNING, "SEEK_END is not supported").map(|()| None);
        };
        let is_writing = self.phase.get() == Phase::Writing;
        if (target as i64) < 0 || (target < self.position.get() && (is_writing || !self.file.seek(0, 0)?)) {
            return Ok(None);
        }
        if target < self.position.get() {
            self.input.take();
            self.phase.set(Phase::Start);
            self.position.set(0);
        }
        let mut zeros = vec![0; CHUNK];
        while self.position.get() < target {
            let piece = &mut zeros[..(target - self.position.get()).min(CHUNK as u64) as usize];
            if !if is_writing { self.compress(piece, Z_NO_FLUSH)? } else { self.expand(piece)? == Some(piece.len()) } {
                break;
            }
        }
        Ok(Some(target as i64))
    }

    fn flush(&self) -> Result<bool> {
        self.compress(&[], Z_SYNC_FLUSH)
    }

    fn inner(&self) -> Option<&Stream> {
        Some(&self.file)
    }

    fn has_closing_work(&self) -> bool {
        true
    }

    fn close(&self) -> Result<()> {
        finally(self.compress(&[], Z_FINISH).map(drop), || self.file.close())
    }
}

/// `None` follows a warning, if the opening `is_loud`.
pub(crate) fn open(path: &Str, request: &Request<'_>, is_loud: bool) -> Result<Option<Stream>> {
    let mode = &request.mode;
    let refuse = |message| if is_loud { complain!(WARNING, "{message}").map(|()| None) } else { Ok(None) };
    if mode.contains(&b'+') {
        return refuse("Cannot open a zlib stream for reading and writing at the same time!");
    }
    let prefix = [&b"compress.zlib://"[..], b"zlib:"]
        .into_iter()
        .find(|prefix| path.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)));
    let path = path.slice(prefix.map_or(0, <[u8]>::len)..);
    let file = if is_loud { wrapper::open(&path, request)? } else { wrapper::try_open(&path, request)?.ok() };
    let Some(file) = file else { return Ok(None) };
    let level = request
        .context
        .and_then(|context| context::option(context, "zlib", "level"))
        .map(|level| level.to_int())
        .transpose()?;
    let level =
        level.or(mode.iter().rfind(|byte| byte.is_ascii_digit()).map(|digit| (digit - b'0').into())).unwrap_or(-1);
    let strategy = b"fhRF".iter().position(|letter| mode.contains(letter)).map_or(0, |index| index as i64 + 1);
    let (engine, phase) = match mode.iter().rfind(|byte| b"rwa".contains(byte)) {
        Some(b'r') => (Engine::inflater(ZLIB_ENCODING_GZIP), Phase::Start),
        Some(_) => {
            (Engine::deflater(Tuning { level, window: ZLIB_ENCODING_GZIP, memory: 8, strategy }), Phase::Writing)
        }
        None => (None, Phase::Start),
    };
    let Some(engine) = engine else { return refuse("gzopen failed") };
    Ok(Some(Stream::new(
        Gzip {
            file,
            engine: engine.into(),
            phase: Cell::new(phase),
            input: RefCell::default(),
            position: Cell::new(0),
        },
        mode.clone(),
    )))
}

pub(crate) fn open_url(url: &Str, request: &Request<'_>) -> Result<Opened<Handle>> {
    Ok(open(url, request, false)?.map(|stream| request.register(stream, "ZLIB", url)).ok_or_else(|| FAILED.into()))
}

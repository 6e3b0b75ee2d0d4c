//! Reading a stream through its buffer.

use memchr::memmem;
use php2rs::{Result, Str, StrBuf, heap};

use super::filter::{Flush, Passed};
use super::transport::read_cleared;
use super::{CHUNK_SIZE, Stream};

/// How much is read at once where the program cannot tell.
const BULK: usize = 128 * 1024;

#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    start: usize,
    end: usize,
}

impl Buffer {
    fn unread(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    pub(super) fn clear(&mut self) {
        (self.start, self.end) = (0, 0);
    }

    fn room(&mut self, size: usize) -> &mut [u8] {
        // Moving no more than has been consumed keeps this linear.
        if self.start >= self.end - self.start {
            self.bytes.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if self.bytes.len() < self.end + size {
            self.bytes.resize(self.end + size, 0);
        }
        &mut self.bytes[self.end..self.end + size]
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.room(bytes.len()).copy_from_slice(bytes);
        self.end += bytes.len();
    }
}

php2rs::request_local! {
    static DETECTS_ENDINGS: Option<bool>;
}

pub(super) fn detect_line_endings(setting: &Str) -> Result<bool> {
    DETECTS_ENDINGS.with(Option::take);
    if php2rs::convert::str_to_int(setting) != 0 || setting.eq_ignore_ascii_case(b"on") {
        php2rs::diagnose!(DEPRECATED, "auto_detect_line_endings is deprecated")?;
    }
    Ok(true)
}

/// The byte that ends lines, unless `auto_detect_line_endings` leaves that to each stream.
pub(crate) fn fixed_ending() -> Option<u8> {
    let known = DETECTS_ENDINGS.with(|it| *it.get_or_insert_with(|| php2rs::ini::flag("auto_detect_line_endings")));
    (!known).then_some(b'\n')
}

/// The byte that ends the first line of `text`.
pub(crate) fn first_ending(text: &[u8]) -> Option<u8> {
    memchr::memchr2(b'\r', b'\n', text).map(|at| if text[at..].starts_with(b"\r\n") { b'\n' } else { text[at] })
}

impl Stream {
    pub fn unread(&self) -> usize {
        self.buffer.borrow().unread().len()
    }

    pub(super) fn peek(&self) -> Str {
        self.buffer.borrow().unread().into()
    }

    /// Takes at most `count` buffered bytes.
    pub(super) fn consume<T>(&self, count: usize, take: impl FnOnce(&[u8]) -> T) -> T {
        let mut buffer = self.buffer.borrow_mut();
        let count = count.min(buffer.unread().len());
        let taken = take(&buffer.unread()[..count]);
        buffer.start += count;
        self.advance(count);
        taken
    }

    pub fn is_at_end(&self) -> Result<bool> {
        if self.unread() > 0 {
            return Ok(false);
        }
        if !self.eof.get() && self.transport.has_ended()? {
            self.eof.set(true);
        }
        Ok(self.eof.get())
    }

    /// Buffers more, and says whether that went without failure.
    fn fill(&self, wanted: usize) -> Result<bool> {
        let size = self.chunk_size.get();
        if size > BULK {
            heap::reserve(size)?;
        }
        if self.read_filters.is_empty() {
            let mut buffer = self.buffer.take();
            let count = self.transport.read(buffer.room(size), &self.eof);
            buffer.end += count.as_ref().map_or(0, |count| count.unwrap_or(0));
            self.buffer.replace(buffer);
            return Ok(count?.is_some());
        }
        let mut chunk = vec![0; size];
        let goal = wanted.min(self.unread() + size);
        while !self.eof.get() && self.unread() < goal {
            let count = self.transport.read(&mut chunk, &self.eof)?;
            if count.is_none() && self.unread() == 0 {
                return Ok(false);
            }
            let input = count.filter(|&count| count > 0).map(|count| Str::new(&chunk[..count]));
            let is_dry = input.is_none();
            let flush = if self.eof.get() {
                Flush::Close
            } else if is_dry {
                Flush::Pending
            } else {
                Flush::No
            };
            let Passed { output: Some(output), .. } = self.read_filters.run(self, 0, input, flush)? else {
                self.eof.set(true);
                return Ok(false);
            };
            output.iter().for_each(|bucket| self.buffer.borrow_mut().push(bucket));
            if is_dry {
                break;
            }
        }
        Ok(true)
    }

    /// Appends at most `limit` bytes, from the buffer or from one read.
    fn read_some(&self, out: &mut StrBuf, limit: usize) -> Result<Option<usize>> {
        if self.unread() == 0 {
            let size = self.chunk_size.get();
            let is_bulk = limit >= size && self.transport.is_greedy();
            if self.read_filters.is_empty() && (is_bulk || size == 1 || !self.is_buffered.get()) {
                let known = (limit > size).then(|| self.transport.remaining(self.position.get())).flatten();
                let limit = limit.min(known.map_or(BULK, |known| known.max(size)));
                heap::reserve(limit)?;
                let count = match limit {
                    CHUNK_SIZE.. => self.transport.read_onto(out, limit, &self.eof)?,
                    _ => read_cleared(&*self.transport, out, limit, &self.eof)?,
                };
                self.advance(count.unwrap_or(0));
                return Ok(count);
            }
            if !self.fill(limit)? {
                return Ok(None);
            }
        }
        Ok(Some(self.consume(limit, |bytes| {
            out.push(bytes);
            bytes.len()
        })))
    }

    /// `fread`. `None` is a failure.
    pub fn read(&self, length: usize) -> Result<Option<Str>> {
        if self.unread() >= length {
            return Ok(Some(self.consume(length, Str::new)));
        }
        let mut out = StrBuf::new();
        self.consume(length, |bytes| out.push(bytes));
        // A socket or a pipe that has given something is not waited for.
        let is_satisfied = !out.is_empty() && !self.transport.is_greedy() && self.transport.descriptor().is_some();
        while !is_satisfied && out.len() < length {
            let wanted = length - out.len();
            match self.read_some(&mut out, wanted)? {
                None if out.is_empty() => return Ok(None),
                Some(1..) if self.transport.is_greedy() => {}
                _ => break,
            }
        }
        Ok(Some(out.finish()))
    }

    /// Reads up to the end, or `limit` bytes.
    pub fn read_all(&self, limit: Option<usize>) -> Result<Str> {
        let mut wanted = limit.unwrap_or(usize::MAX);
        let known = self.transport.remaining(self.position.get()).filter(|_| self.read_filters.is_empty());
        let expected = known.map_or(0, |known| wanted.min(known + 1));
        heap::reserve(expected)?;
        let mut out = StrBuf::with_capacity(expected);
        // A file that has the size it claims gives one byte less than is asked for, so one read also finds its end.
        if let Some(known) = known.filter(|&known| known < wanted && known > self.unread()) {
            self.consume(known, |bytes| out.push(bytes));
            let left = expected - out.len();
            let Some(count) = self.transport.read_onto(&mut out, left, &self.eof)? else { return Ok(out.finish()) };
            self.advance(count);
            if out.len() == known {
                self.eof.set(true);
                return Ok(out.finish());
            }
            wanted -= out.len();
        }
        while wanted > 0 && !(limit.is_some() && self.is_at_end()?) {
            // Room is cleared before a read, so it grows with what has come.
            let room = wanted.min(out.len().max(self.chunk_size.get()).max(CHUNK_SIZE));
            let Some(count @ 1..) = self.read_some(&mut out, room)? else { break };
            heap::reserve(count)?;
            wanted -= count;
        }
        Ok(out.finish())
    }

    /// Hands what is left to `sink` in pieces, and counts it. `None` says that a read or the sink failed.
    pub fn pump(&self, limit: Option<usize>, mut sink: impl FnMut(&[u8]) -> Result<bool>) -> Result<Option<usize>> {
        let (mut chunk, mut done, limit) = (StrBuf::new(), 0, limit.unwrap_or(usize::MAX));
        while done < limit {
            chunk.truncate(0);
            match self.read_some(&mut chunk, BULK.min(limit - done))? {
                Some(0) => break,
                Some(count) if sink(&chunk)? => done += count,
                _ => return Ok(None),
            }
        }
        Ok(Some(done))
    }

    /// `fgets`: a line with its ending, of at most `limit` bytes.
    pub fn line(&self, limit: Option<usize>) -> Result<Option<Str>> {
        let (limit, mut searched) = (limit.unwrap_or(usize::MAX), 0);
        let length = loop {
            let available = self.unread().min(limit);
            if self.ending.get().is_none() {
                self.ending.set(first_ending(&self.buffer.borrow().unread()[searched..]));
            }
            if let Some(found) =
                memchr::memchr(self.ending.get().unwrap_or(b'\n'), &self.buffer.borrow().unread()[searched..available])
            {
                break searched + found + 1;
            }
            searched = available;
            if available == limit || self.eof.get() {
                break available;
            }
            heap::reserve(available)?;
            self.fill(limit.min(available + self.chunk_size.get()).max(available + 1))?;
            if self.unread() <= available {
                break available;
            }
        };
        Ok((length > 0).then(|| self.consume(length, Str::new)))
    }

    /// `stream_get_line`: what comes before `ending`, of at most `limit` bytes.
    pub(crate) fn record(&self, limit: usize, ending: &[u8]) -> Result<Option<Str>> {
        let mut searched = 0;
        loop {
            let unread = self.unread();
            let found = memmem::find(&self.buffer.borrow().unread()[searched..unread.min(limit)], ending);
            if let Some(found) = found.filter(|_| !ending.is_empty()) {
                let record = self.consume(searched + found, Str::new);
                self.consume(ending.len(), |_| ());
                return Ok(Some(record));
            }
            if unread >= limit {
                break;
            }
            searched = unread.saturating_sub(ending.len());
            self.fill(unread + 1)?;
            if self.unread() <= unread {
                if unread == 0 || !self.eof.get() {
                    return Ok(None);
                }
                break;
            }
        }
        Ok(Some(self.consume(limit, Str::new)))
    }
}

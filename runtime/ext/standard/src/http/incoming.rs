//! A request as a server hands it over.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::rc::Rc;

use php2rs::Result;

use crate::stream::Transport;

#[derive(Default)]
pub struct Incoming {
    pub variables: Variables,
    pub body: Body,
}

/// CGI's variables, such as `REQUEST_METHOD` and `HTTP_HOST`. Of two with one name, the later counts.
pub struct Variables {
    text: Vec<u8>,
    /// Where each name starts, where its value does, and where that ends.
    bounds: Vec<[usize; 3]>,
}

impl Default for Variables {
    fn default() -> Self {
        Self { text: Vec::with_capacity(1024), bounds: Vec::with_capacity(32) }
    }
}

impl Variables {
    pub fn push(&mut self, name: impl AsRef<[u8]>, value: impl AsRef<[u8]>) {
        let (start, name) = (self.text.len(), name.as_ref());
        self.text.extend_from_slice(name);
        self.text.extend_from_slice(value.as_ref());
        self.bounds.push([start, start + name.len(), self.text.len()]);
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&[u8], &[u8])> {
        self.bounds.iter().map(|&[start, middle, end]| (&self.text[start..middle], &self.text[middle..end]))
    }

    pub fn get(&self, name: impl AsRef<[u8]>) -> Option<&[u8]> {
        self.iter().rfind(|(known, _)| *known == name.as_ref()).map(|(_, value)| value)
    }
}

/// A request's body, which moves to a nameless file once it is large.
#[derive(Default)]
pub struct Body {
    bytes: Vec<u8>,
    file: Option<File>,
    size: u64,
}

impl Body {
    const MEMORY: usize = 128 << 10;

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.size += bytes.len() as u64;
        if self.file.is_none() && self.bytes.len() + bytes.len() > Self::MEMORY {
            self.file.insert(tempfile::tempfile()?).write_all(&std::mem::take(&mut self.bytes))?;
        }
        match &mut self.file {
            Some(file) => file.write_all(bytes),
            None => self.bytes.write_all(bytes),
        }
    }

    pub fn read_at(&self, into: &mut [u8], offset: u64) -> io::Result<usize> {
        match &self.file {
            Some(file) => file.read_at(into, offset),
            None => self.bytes.get(offset as usize..).unwrap_or_default().read(into),
        }
    }
}

/// `php://input`.
pub(crate) struct Input {
    incoming: Rc<Incoming>,
    position: Cell<u64>,
}

impl Input {
    pub(crate) fn new(incoming: Rc<Incoming>) -> Self {
        Self { incoming, position: Cell::new(0) }
    }
}

impl Transport for Input {
    fn label(&self) -> &'static str {
        "Input"
    }

    fn read(&self, into: &mut [u8], eof: &Cell<bool>) -> Result<Option<usize>> {
        let count = self.incoming.body.read_at(into, self.position.get()).ok();
        self.position.update(|position| position + count.unwrap_or(0) as u64);
        eof.set(count.unwrap_or(0) == 0);
        Ok(count)
    }

    fn write(&self, _: &[u8]) -> Result<Option<usize>> {
        Ok(None)
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&self, to: SeekFrom) -> Result<Option<i64>> {
        let size = self.incoming.body.size;
        let target = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(offset) => self.position.get().checked_add_signed(offset),
            SeekFrom::End(offset) => size.checked_add_signed(offset),
        };
        Ok(target
            .filter(|&target| target <= size)
            .inspect(|&target| self.position.set(target))
            .map(|target| target as i64))
    }
}

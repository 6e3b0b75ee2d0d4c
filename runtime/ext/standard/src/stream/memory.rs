//! `php://memory`, and `php://temp`, which moves to a file when it grows.

use std::cell::{Cell, OnceCell, RefCell};
use std::io::SeekFrom;
use std::os::fd::BorrowedFd;

use php2rs::{Array, Piece, Result, Str, complain, concat, heap};

use super::descriptor::Descriptor;
use super::{Stat, Transport};

#[derive(Default)]
pub(super) struct Memory {
    pub(super) label: &'static str,
    pub(super) bytes: RefCell<Str>,
    pub(super) position: Cell<usize>,
    pub(super) is_read_only: bool,
    pub(super) appends: bool,
    /// The size at which it moves to a file.
    pub(super) limit: Option<usize>,
    pub(super) file: OnceCell<Descriptor>,
    /// What replaces the first entries of the metadata.
    pub(super) metadata: Option<Array>,
}

impl Memory {
    pub(super) fn spill(&self) -> Result<Option<&Descriptor>> {
        if self.file.get().is_none() {
            let Some(file) = crate::file::path::temporary_file() else {
                return complain!(
                    WARNING,
                    "Unable to create temporary file, Check permissions in temporary files directory."
                )
                .map(|()| None);
            };
            // Only the descriptor is needed, so the name goes at once.
            file.close()?;
            let length = self.bytes.borrow().len();
            if length > 0 && file.write(&self.bytes.borrow().clone())? != Some(length) {
                return Ok(None);
            }
            file.seek(SeekFrom::Start(self.position.get() as u64))?;
            php2rs::Resource::reserve_id();
            self.bytes.take();
            _ = self.file.set(file);
        }
        Ok(self.file.get())
    }

    fn resize(&self, size: usize) -> Result<()> {
        let growth = size.saturating_sub(self.bytes.borrow().len());
        heap::reserve(growth)?;
        let mut bytes = self.bytes.borrow_mut();
        let bytes = bytes.edit(growth);
        bytes.truncate(size);
        bytes.push_repeated(0, growth);
        Ok(())
    }

    /// Writes `text` by sharing it, if it replaces all that is held.
    pub(super) fn adopt(&self, text: &Str) -> bool {
        let held = self.bytes.borrow().len();
        let covers = self.position.get() == 0 && held <= if self.appends { 0 } else { text.len() };
        let stays = self.file.get().is_none() && self.limit.is_none_or(|limit| text.len() < limit);
        let adopts = covers && stays && !self.is_read_only && !text.is_empty();
        if adopts {
            self.bytes.replace(text.clone());
            self.position.set(text.len());
        }
        adopts
    }
}

impl Transport for Memory {
    fn label(&self) -> &'static str {
        self.label
    }

    fn read(&self, into: &mut [u8], eof: &Cell<bool>) -> Result<Option<usize>> {
        let count = match self.file.get() {
            Some(file) => file.read(into, eof)?.unwrap_or(0),
            None => {
                let bytes = self.bytes.borrow();
                let rest = bytes.get(self.position.get()..).unwrap_or_default();
                let count = rest.len().min(into.len());
                into[..count].copy_from_slice(&rest[..count]);
                self.position.set(self.position.get() + count);
                count
            }
        };
        if count == 0 || (count < into.len() && self.limit.is_some()) {
            eof.set(true);
        }
        Ok(Some(count))
    }

    fn write(&self, bytes: &[u8]) -> Result<Option<usize>> {
        if self.is_read_only {
            return Ok(None);
        }
        // In PHP the position decides on the move, even when appending, and the file does not append.
        let reach = self.position.get().saturating_add(bytes.len());
        if self.file.get().is_some() || self.limit.is_some_and(|limit| reach >= limit) {
            return self.spill()?.map_or(Ok(Some(0)), |file| file.write(bytes));
        }
        let length = self.bytes.borrow().len();
        let start = if self.appends { length } else { self.position.get() };
        let end = start.saturating_add(bytes.len());
        if start > length {
            self.resize(start)?;
        }
        heap::reserve(bytes.len())?;
        let mut held = self.bytes.borrow_mut();
        if held.is_unique() {
            let (overlap, held) = ((held.len() - start).min(bytes.len()), held.edit(0));
            held[start..start + overlap].copy_from_slice(&bytes[..overlap]);
            held.push(&bytes[overlap..]);
        } else {
            *held = concat(&[&held[..start], bytes, held.get(end..).unwrap_or_default()].map(Piece::Borrowed));
        }
        self.position.set(end);
        Ok(Some(bytes.len()))
    }

    fn is_writable(&self) -> bool {
        self.label != "RFC2397"
    }

    fn is_buffered(&self) -> bool {
        false
    }

    fn is_greedy(&self) -> bool {
        true
    }

    fn remaining(&self, position: i64) -> Option<usize> {
        self.file.get().is_none().then(|| self.bytes.borrow().len().saturating_sub(position.max(0) as usize))
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&self, target: SeekFrom) -> Result<Option<i64>> {
        if let Some(file) = self.file.get() {
            return file.seek(target);
        }
        let target = super::offset_of(target, self.position.get(), self.bytes.borrow().len());
        self.position.set(target.max(0) as usize);
        Ok(Some(target.max(-1)))
    }

    fn stat(&self) -> Result<Option<Stat>> {
        let (mode, size) = (if self.is_read_only { 0o100444 } else { 0o100666 }, self.bytes.borrow().len() as i64);
        self.file.get().map_or(Ok(Some(Stat([12, 0, mode, 1, 0, 0, -1, size, 0, 0, 0, -1, -1]))), Transport::stat)
    }

    fn truncate(&self, size: u64) -> Result<Option<bool>> {
        if let Some(file) = self.file.get() {
            return file.truncate(size);
        }
        if !self.is_read_only {
            self.resize(size as usize)?;
            self.position.set(self.position.get().min(size as usize));
        }
        Ok(Some(!self.is_read_only))
    }

    fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        self.file.get()?.descriptor()
    }

    fn describe(&self, metadata: &mut Array) -> bool {
        self.metadata.clone().map(|own| *metadata = own).is_some()
    }
}

//! What each kind of stream provides.

use std::any::Any;
use std::cell::Cell;
use std::io::SeekFrom;
use std::os::fd::BorrowedFd;

use php2rs::{Array, Key, Result, Str, StrBuf, literal};

/// Its methods take `&self`, since PHP code that one of them runs may use the same stream.
pub trait Transport: Any {
    /// The `stream_type` of the stream's metadata.
    fn label(&self) -> &'static str;

    /// Reads once. `None` is a failure.
    fn read(&self, into: &mut [u8], eof: &Cell<bool>) -> Result<Option<usize>>;

    /// [`Transport::read`] onto the end of a string, where the program asks for much.
    fn read_onto(&self, out: &mut StrBuf, limit: usize, eof: &Cell<bool>) -> Result<Option<usize>> {
        read_cleared(self, out, limit, eof)
    }

    /// Writes once. `None` is a failure.
    fn write(&self, _bytes: &[u8]) -> Result<Option<usize>> {
        Ok(None)
    }

    fn is_writable(&self) -> bool {
        true
    }

    fn is_buffered(&self) -> bool {
        true
    }

    /// Whether `fread` goes on after a short read.
    fn is_greedy(&self) -> bool {
        false
    }

    /// How many bytes are left from `position`, if that is cheap to know.
    fn remaining(&self, _position: i64) -> Option<usize> {
        None
    }

    fn is_seekable(&self) -> bool {
        false
    }

    /// The new position, which is negative if a failure has lost it. `None` is a failure that moved nothing.
    /// A `Start` holds a negative offset as its two's complement.
    fn seek(&self, _target: SeekFrom) -> Result<Option<i64>> {
        Ok(None)
    }

    /// Looks for an end that no read has met yet.
    fn has_ended(&self) -> Result<bool> {
        Ok(false)
    }

    fn flush(&self) -> Result<bool> {
        Ok(true)
    }

    fn stat(&self) -> Result<Option<Stat>> {
        Ok(None)
    }

    /// `None` says that this kind of stream cannot be truncated.
    fn truncate(&self, _size: u64) -> Result<Option<bool>> {
        Ok(None)
    }

    /// `None` says that the setting does not apply.
    fn configure(&self, _setting: Setting) -> Result<Option<bool>> {
        Ok(None)
    }

    fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    /// The stream that this one reads or writes.
    fn inner(&self) -> Option<&super::Stream> {
        None
    }

    /// Adds to the stream's metadata, and says whether that replaces the usual first entries.
    fn describe(&self, _metadata: &mut Array) -> bool {
        false
    }

    fn is_directory(&self) -> bool {
        false
    }

    fn next_entry(&self) -> Result<Option<Str>> {
        Ok(None)
    }

    /// Whether dropping it falls short of [`Transport::close`].
    fn has_closing_work(&self) -> bool {
        false
    }

    fn close(&self) -> Result<()> {
        Ok(())
    }
}

/// Reads onto the end of a string through room that is cleared first.
pub(super) fn read_cleared(
    transport: &(impl Transport + ?Sized),
    out: &mut StrBuf,
    limit: usize,
    eof: &Cell<bool>,
) -> Result<Option<usize>> {
    let start = out.len();
    out.push_repeated(0, limit);
    let count = transport.read(&mut out[start..], eof)?;
    out.truncate(start + count.unwrap_or(0));
    Ok(count)
}

#[derive(Clone, Copy)]
pub enum Setting {
    Blocking(bool),
    /// In seconds and microseconds.
    Timeout(i64, i64),
    ReadBuffer(i64),
    WriteBuffer(i64),
}

/// The fields of `stat`, in its order.
#[derive(Clone, Copy, Default)]
pub struct Stat(pub [i64; 13]);

impl Stat {
    pub const INODE: usize = 1;
    pub const MODE: usize = 2;
    pub const OWNER: usize = 4;
    pub const GROUP: usize = 5;
    pub const SIZE: usize = 7;
    pub const ACCESSED: usize = 8;
    pub const MODIFIED: usize = 9;
    pub const CHANGED: usize = 10;

    const NAMES: [php2rs::Literal; 13] = [
        literal!("dev"),
        literal!("ino"),
        literal!("mode"),
        literal!("nlink"),
        literal!("uid"),
        literal!("gid"),
        literal!("rdev"),
        literal!("size"),
        literal!("atime"),
        literal!("mtime"),
        literal!("ctime"),
        literal!("blksize"),
        literal!("blocks"),
    ];

    pub fn kind(&self) -> rustix::fs::FileType {
        rustix::fs::FileType::from_raw_mode(self.0[Self::MODE] as _)
    }

    pub(crate) fn to_array(self) -> Array {
        let mut array = Array::with_hash_capacity(26);
        self.0.into_iter().for_each(|field| array.push(field));
        Self::NAMES.into_iter().zip(self.0).for_each(|(name, field)| array.insert_new(name, field));
        array
    }

    pub(crate) fn from_array(array: &Array) -> Result<Self> {
        let mut stat = Self::default();
        for (name, field) in Self::NAMES.iter().zip(&mut stat.0) {
            *field = array.value(Key::from(name)).map_or(Ok(0), |value| value.to_int())?;
        }
        Ok(stat)
    }
}

impl From<rustix::fs::Stat> for Stat {
    #[allow(clippy::unnecessary_cast, reason = "the types differ between platforms")]
    fn from(stat: rustix::fs::Stat) -> Self {
        macro_rules! fields {
            ($($field:ident)*) => { Self([$(stat.$field as i64),*]) };
        }
        fields!(st_dev st_ino st_mode st_nlink st_uid st_gid st_rdev st_size st_atime st_mtime st_ctime st_blksize st_blocks)
    }
}

/// Where a seek leads within `length` bytes of memory. It may be negative.
pub(crate) fn offset_of(target: SeekFrom, position: usize, length: usize) -> i64 {
    match target {
        SeekFrom::Start(offset) => offset as i64,
        SeekFrom::Current(offset) => offset.saturating_add(position as i64),
        SeekFrom::End(offset) => offset.saturating_add(length as i64),
    }
}

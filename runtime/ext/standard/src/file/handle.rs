//! The functions of an open file.

use php2rs::{Array, OrFalse, Ref, Resource, Rest, Result, Str, Value, complain, output, php_function, value_error};
use rustix::fs::FlockOperation;

use super::PathArg;
use crate::constants;
use crate::stream::context::ContextArg;
use crate::stream::descriptor::Descriptor;
use crate::stream::user::UserStream;
use crate::stream::wrapper::{self, Request};
use crate::stream::{Handle, Stream};
use crate::string::format::{format_arguments, format_array};
use crate::string::scan::scan;

constants! {
    functions: [fopen, fclose, feof, fread, fgets, fgetc, fscanf, fwrite, fputs, fprintf, vfprintf, fflush, fsync, fdatasync, fseek, ftell, rewind, ftruncate, fstat, flock, fpassthru, stream_get_line, stream_get_contents, stream_copy_to_stream],
    ;
    SEEK_SET = 0, SEEK_CUR = 1, SEEK_END = 2, LOCK_SH = 1, LOCK_EX = 2, LOCK_UN = 3, LOCK_NB = 4,
}

/// What several functions and methods do with their arguments, the first of which has this `number`.
impl Stream {
    pub fn fread(&self, number: usize, length: i64) -> Result<OrFalse<Str>> {
        if length < 1 {
            return Err(value_error!(number, "must be greater than 0"));
        }
        self.read(length as usize).map(OrFalse)
    }

    pub fn fgets(&self, number: usize, length: Option<i64>) -> Result<OrFalse<Str>> {
        if length.is_some_and(|length| length < 1) {
            return Err(value_error!(number, "must be greater than 0"));
        }
        self.line(length.map(|length| length as usize - 1)).map(OrFalse)
    }

    pub fn fgetc(&self) -> Result<OrFalse<Str>> {
        Ok(OrFalse(self.read(1)?.filter(|byte| !byte.is_empty())))
    }

    pub fn fwrite(&self, data: &Str, length: Option<i64>) -> Result<OrFalse<usize>> {
        match length.and_then(|length| data.get(..length.max(0) as usize)) {
            Some(start) => self.write(start),
            None => self.write_string(data),
        }
        .map(OrFalse)
    }

    pub fn fpassthru(&self) -> Result<i64> {
        Ok(self.pump(None, |chunk| output::write(chunk).map(|()| true))?.map_or(-1, |count| count as i64))
    }

    pub fn fstat(&self) -> Result<Option<Array>> {
        Ok(self.transport.stat()?.map(|stat| stat.to_array()))
    }

    pub fn flock(&self, number: usize, operation: i64, would_block: Option<&Ref>) -> Result<bool> {
        if let Some(inner) = self.transport.inner() {
            return inner.flock(number, operation, would_block);
        }
        let request = match (operation & 3, operation & LOCK_NB != 0) {
            (LOCK_SH, false) => FlockOperation::LockShared,
            (LOCK_SH, true) => FlockOperation::NonBlockingLockShared,
            (LOCK_EX, false) => FlockOperation::LockExclusive,
            (LOCK_EX, true) => FlockOperation::NonBlockingLockExclusive,
            (LOCK_UN, _) => FlockOperation::Unlock,
            _ => return Err(value_error!(number, "must be one of LOCK_SH, LOCK_EX, or LOCK_UN")),
        };
        output::flush();
        let outcome =
            self.downcast::<Descriptor>().and(self.transport.descriptor()).map(|fd| rustix::fs::flock(fd, request));
        would_block
            .map(|flag| flag.set(i64::from(outcome == Some(Err(rustix::io::Errno::AGAIN))).into()))
            .transpose()?;
        // Nothing can change a resource, so every lock on one holds.
        let is_held = outcome == Some(Ok(())) || self.downcast::<super::embedded::Reader>().is_some();
        self.downcast::<UserStream>().map_or(Ok(is_held), |user| user.lock(operation & 7))
    }

    pub(crate) fn copy_to(&self, target: &Self, limit: Option<usize>) -> Result<Option<usize>> {
        let direct = self.copy_directly(target, limit.unwrap_or(usize::MAX));
        let rest =
            self.pump(limit.map(|limit| limit - direct), |chunk| Ok(target.write(chunk)? == Some(chunk.len())))?;
        Ok(rest.map(|rest| direct + rest))
    }

    /// Seeks, or warns.
    pub(crate) fn start_at(&self, offset: i64, whence: i64) -> Result<bool> {
        Ok(self.seek(offset, whence)?
            || complain!(WARNING, "Failed to seek to position {offset} in the stream").map(|()| false)?)
    }

    fn sync(&self, sync: fn(std::os::fd::BorrowedFd<'_>) -> rustix::io::Result<()>) -> Result<bool> {
        match self.downcast::<Descriptor>().and(self.transport.descriptor()) {
            Some(fd) => Ok(self.flush()? && sync(fd).is_ok()),
            None => complain!(WARNING, "Can't fsync this stream!").map(|()| false),
        }
    }
}

impl Handle {
    pub fn fclose(&self) -> Result<bool> {
        if self.refuses_fclose.get() {
            return complain!(WARNING, "cannot close the provided stream, as it must not be manually closed")
                .map(|()| false);
        }
        self.close().map(|()| true)
    }
}

/// `sscanf`, for the classes that read a line themselves.
pub fn scan_line(line: &[u8], format: &[u8], variables: &[Value]) -> Result<Value> {
    scan(line, format, variables)
}

#[php_function]
fn fopen(
    filename: PathArg<'_>,
    mode: &Str,
    #[default(false)] use_include_path: bool,
    #[default(null)] context: ContextArg,
) -> Result<OrFalse<Resource>> {
    let stream = wrapper::open(&filename, &Request::new(mode.clone(), use_include_path, Some(&context.0)))?;
    Ok(OrFalse(stream.map(|stream| stream.resource)))
}

#[php_function]
fn fclose(stream: Handle) -> Result<bool> {
    stream.fclose()
}

#[php_function]
fn feof(stream: Handle) -> Result<bool> {
    stream.is_at_end()
}

#[php_function]
fn fread(stream: Handle, length: i64) -> Result<OrFalse<Str>> {
    stream.fread(2, length)
}

#[php_function]
fn fgets(stream: Handle, #[default(null)] length: Option<i64>) -> Result<OrFalse<Str>> {
    stream.fgets(2, length)
}

#[php_function]
fn fgetc(stream: Handle) -> Result<OrFalse<Str>> {
    stream.fgetc()
}

#[php_function(returns = "array|int|false|null")]
fn fscanf(stream: &Resource, format: &Str, #[by_ref] vars: Rest<'_>) -> Result<Value> {
    let stream = Handle::of(stream).ok_or_else(|| crate::stream::invalid_resource("File-Handle"))?;
    stream.line(None)?.map_or(Ok(Value::FALSE), |line| scan(&line, format, vars))
}

#[php_function(alias = "fputs")]
fn fwrite(stream: Handle, data: &Str, #[default(null)] length: Option<i64>) -> Result<OrFalse<usize>> {
    stream.fwrite(data, length)
}

#[php_function]
fn fprintf(stream: Handle, format: &Str, values: Rest<'_>) -> Result<usize> {
    let text = format_arguments(format, values, 2)?;
    stream.write(&text).map(|_| text.len())
}

#[php_function]
fn vfprintf(stream: Handle, format: &Str, values: &Array) -> Result<usize> {
    let text = format_array(format, values)?;
    stream.write(&text).map(|_| text.len())
}

#[php_function]
fn fflush(stream: Handle) -> Result<bool> {
    stream.flush()
}

#[php_function]
fn fsync(stream: Handle) -> Result<bool> {
    stream.sync(|fd| rustix::fs::fsync(fd))
}

#[php_function]
fn fdatasync(stream: Handle) -> Result<bool> {
    stream.sync(|fd| rustix::fs::fdatasync(fd))
}

#[php_function]
fn fseek(stream: Handle, offset: i64, #[default(SEEK_SET)] whence: i64) -> Result<i64> {
    Ok(i64::from(stream.seek(offset, whence)?) - 1)
}

#[php_function]
fn ftell(stream: Handle) -> OrFalse<i64> {
    OrFalse(stream.position())
}

#[php_function]
fn rewind(stream: Handle) -> Result<bool> {
    stream.seek(0, SEEK_SET)
}

#[php_function]
fn ftruncate(stream: Handle, size: i64) -> Result<bool> {
    let size = u64::try_from(size).map_err(|_| value_error!(2, "must be greater than or equal to 0"))?;
    stream
        .transport
        .truncate(size)?
        .map_or_else(|| complain!(WARNING, "Can't truncate this stream!").map(|()| false), Ok)
}

#[php_function]
fn fstat(stream: Handle) -> Result<OrFalse<Array>> {
    stream.fstat().map(OrFalse)
}

#[php_function]
fn flock(stream: Handle, operation: i64, #[default(null)] would_block: Option<&Ref>) -> Result<bool> {
    stream.flock(2, operation, would_block)
}

#[php_function]
fn fpassthru(stream: Handle) -> Result<i64> {
    stream.fpassthru()
}

#[php_function]
fn stream_get_line(stream: Handle, length: i64, #[default("")] ending: &Str) -> Result<OrFalse<Str>> {
    let length = usize::try_from(length).map_err(|_| value_error!(2, "must be greater than or equal to 0"))?;
    stream.record(if length == 0 { 8192 } else { length }, ending).map(OrFalse)
}

#[php_function]
fn stream_get_contents(
    stream: Handle,
    #[default(null)] length: Option<i64>,
    #[default(-1)] offset: i64,
) -> Result<OrFalse<Str>> {
    if length.is_some_and(|length| length < -1) {
        return Err(value_error!(2, "must be greater than or equal to -1"));
    }
    let is_there = match stream.position() {
        position if offset < 0 || position == Some(offset) => true,
        Some(position) if position < offset => stream.seek(offset - position, SEEK_CUR)?,
        _ => stream.seek(offset, SEEK_SET)?,
    };
    if !is_there {
        return complain!(WARNING, "Failed to seek to position {offset} in the stream").map(|()| OrFalse(None));
    }
    Ok(OrFalse(Some(stream.read_all(length.and_then(|length| length.try_into().ok()))?)))
}

#[php_function]
fn stream_copy_to_stream(
    from: Handle,
    to: Handle,
    #[default(null)] length: Option<i64>,
    #[default(0)] offset: i64,
) -> Result<OrFalse<usize>> {
    if offset > 0 && !from.start_at(offset, SEEK_SET)? {
        return Ok(OrFalse(None));
    }
    from.copy_to(&to, length.and_then(|length| length.try_into().ok())).map(OrFalse)
}

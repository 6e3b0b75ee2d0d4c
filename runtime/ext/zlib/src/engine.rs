//! A safe handle on one of zlib's streams.

use std::ffi::{CStr, c_int};
use std::ptr::null_mut;

use libz_sys as z;
use php2rs::{Result, StrBuf, heap};

pub(crate) use z::{
    Z_BUF_ERROR, Z_DATA_ERROR, Z_FINISH, Z_MEM_ERROR, Z_NEED_DICT, Z_NO_FLUSH, Z_OK, Z_STREAM_END, Z_SYNC_FLUSH,
};

/// How to compress. The `window` also says which header to write.
#[derive(Clone, Copy)]
pub(crate) struct Tuning {
    pub(crate) level: i64,
    pub(crate) window: i64,
    pub(crate) memory: i64,
    pub(crate) strategy: i64,
}

impl Tuning {
    pub(crate) fn new(level: i64, window: i64) -> Self {
        Self { level, window, memory: 9, strategy: 0 }
    }
}

pub(crate) struct Engine {
    /// zlib keeps this address, so it is held as a raw pointer.
    stream: *mut z::z_stream,
    compresses: bool,
}

extern "C" fn allocate(_: z::voidpf, count: z::uInt, size: z::uInt) -> z::voidpf {
    // SAFETY: Any size may be asked for.
    unsafe { libc::malloc(count as usize * size as usize) }
}

unsafe extern "C" fn free(_: z::voidpf, block: z::voidpf) {
    // SAFETY: zlib frees what `allocate` gave it, once.
    unsafe { libc::free(block) }
}

const SIZE: c_int = size_of::<z::z_stream>() as c_int;

impl Engine {
    fn blank(compresses: bool) -> Self {
        let stream = z::z_stream {
            next_in: null_mut(),
            avail_in: 0,
            total_in: 0,
            next_out: null_mut(),
            avail_out: 0,
            total_out: 0,
            msg: null_mut(),
            state: null_mut(),
            zalloc: allocate,
            zfree: free,
            opaque: null_mut(),
            data_type: 0,
            adler: 0,
            reserved: 0,
        };
        Self { stream: Box::into_raw(Box::new(stream)), compresses }
    }

    pub(crate) fn deflater(Tuning { level, window, memory, strategy }: Tuning) -> Option<Self> {
        let engine = Self::blank(true);
        // SAFETY: The stream is blank, and zlib checks the numbers.
        let status = unsafe {
            z::deflateInit2_(
                engine.stream,
                level as _,
                z::Z_DEFLATED,
                window as _,
                memory as _,
                strategy as _,
                z::zlibVersion(),
                SIZE,
            )
        };
        (status == Z_OK).then_some(engine)
    }

    pub(crate) fn inflater(window: i64) -> Option<Self> {
        let engine = Self::blank(false);
        // SAFETY: The stream is blank, and zlib checks the number.
        let status = unsafe { z::inflateInit2_(engine.stream, window as _, z::zlibVersion(), SIZE) };
        (status == Z_OK).then_some(engine)
    }

    pub(crate) fn set_dictionary(&mut self, dictionary: &[u8]) -> bool {
        let set = if self.compresses { z::deflateSetDictionary } else { z::inflateSetDictionary };
        // SAFETY: The stream is of that kind, and zlib copies the bytes.
        unsafe { set(self.stream, dictionary.as_ptr(), dictionary.len() as _) == Z_OK }
    }

    pub(crate) fn reset(&mut self) {
        // SAFETY: The stream is of that kind.
        unsafe { if self.compresses { z::deflateReset(self.stream) } else { z::inflateReset(self.stream) } };
    }

    pub(crate) fn total_in(&self) -> i64 {
        // SAFETY: `self` owns the stream.
        unsafe { (*self.stream).total_in as i64 }
    }

    /// Calls zlib once, takes what it used off `input`, and gives its status and how much it wrote.
    pub(crate) fn step(&mut self, input: &mut &[u8], output: &mut [u8], flush: c_int) -> (c_int, usize) {
        let [given, room] = [input.len(), output.len()].map(|length| length.min(1 << 30));
        let flush = if given < input.len() { Z_NO_FLUSH } else { flush };
        let stream = self.stream;
        // SAFETY: Both slices outlast the call and have these lengths, and zlib only reads the first.
        unsafe {
            ((*stream).next_in, (*stream).avail_in) = (input.as_ptr().cast_mut(), given as _);
            ((*stream).next_out, (*stream).avail_out) = (output.as_mut_ptr(), room as _);
            let status = if self.compresses { z::deflate(stream, flush) } else { z::inflate(stream, flush) };
            *input = &input[given - (*stream).avail_in as usize..];
            (status, room - (*stream).avail_out as usize)
        }
    }

    /// Appends all that `input` gives. The status is `Z_MEM_ERROR` if that would pass `limit` bytes.
    pub(crate) fn run(&mut self, input: &mut &[u8], out: &mut StrBuf, flush: c_int, limit: usize) -> Result<c_int> {
        loop {
            let start = out.len();
            let room = (start.max(input.len()) + 256).min((limit - start).saturating_add(1));
            heap::reserve(room)?;
            out.push_repeated(0, room);
            let (status, count) = self.step(input, &mut out[start..], flush);
            out.truncate(start + count);
            if out.len() > limit {
                return Ok(Z_MEM_ERROR);
            }
            if !matches!(status, Z_OK | Z_BUF_ERROR) || (count < room && (input.is_empty() || status == Z_BUF_ERROR)) {
                return Ok(status);
            }
        }
    }

    pub(crate) fn compress(&mut self, mut input: &[u8], flush: c_int) -> Result<StrBuf> {
        let mut out = StrBuf::new();
        self.run(&mut input, &mut out, flush, usize::MAX).map(|_| out)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: `self` owns the stream, which came from a `Box`. zlib ignores one that it never set up.
        unsafe {
            if self.compresses {
                z::deflateEnd(self.stream)
            } else {
                z::inflateEnd(self.stream)
            };
            drop(Box::from_raw(self.stream));
        }
    }
}

pub(crate) fn version() -> &'static str {
    // SAFETY: zlib gives a static C string.
    unsafe { CStr::from_ptr(z::zlibVersion()) }.to_str().unwrap_or_default()
}

pub(crate) fn describe(status: c_int) -> &'static str {
    match status {
        Z_NEED_DICT => "need dictionary",
        Z_DATA_ERROR => "data error",
        Z_MEM_ERROR => "insufficient memory",
        Z_BUF_ERROR => "buffer error",
        _ => "stream error",
    }
}

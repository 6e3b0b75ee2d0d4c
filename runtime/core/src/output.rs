//! Where `echo` goes: through the program's output buffers to the request's sink.

pub mod buffers;

use std::cell::{Cell, RefCell};
use std::io::{self, BufWriter, Write};
use std::sync::OnceLock;

pub(crate) use buffers::end_all;

use crate::{Arg, At, Piece, Result, Throw, Unwind, at, convert, lifecycle};

thread_local! {
    static SINK: RefCell<Option<Box<dyn Write>>> = const { RefCell::new(None) };
    static HAS_STARTED: Cell<bool> = const { Cell::new(false) };
}

static ON_START: OnceLock<fn() -> Result<()>> = OnceLock::new();

/// Sets what runs before each request's first byte of output, to send the headers.
pub fn on_start(hook: fn() -> Result<()>) {
    ON_START.get_or_init(|| hook);
}

pub(crate) fn activate() {
    HAS_STARTED.set(false);
}

/// Sends this thread's output to `sink`, or with `None` to stdout, and returns the previous one.
pub fn redirect(sink: Option<Box<dyn Write>>) -> Option<Box<dyn Write>> {
    flush();
    SINK.replace(sink)
}

/// Writes out what waits in the sink. Call it before anything that waits, or that writes to stdout or stderr itself.
pub fn flush() {
    // A failure shows on the next write.
    let _ = SINK.with_borrow_mut(|sink| sink.as_mut().map_or(Ok(()), Write::flush));
}

fn stdout() -> Box<dyn Write> {
    use io::IsTerminal;
    struct Unbuffered;
    impl Write for Unbuffered {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            // What a Rust host has printed comes first.
            io::stdout().flush()?;
            Ok(rustix::io::write(io::stdout(), bytes)?)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    Box::new(BufWriter::with_capacity(if io::stdout().is_terminal() { 0 } else { 16 * 1024 }, Unbuffered))
}

/// Writes past the output buffers. A sink that is closed or full ends the request, as in PHP.
pub fn write_to_sink(bytes: &[u8]) -> Result<()> {
    if !HAS_STARTED.get() && !bytes.is_empty() {
        HAS_STARTED.set(true);
        ON_START.get().map_or(Ok(()), |hook| hook())?;
    }
    SINK.with_borrow_mut(|sink| sink.get_or_insert_with(stdout).write_all(bytes)).map_err(|_| {
        lifecycle::set_exit_code(255);
        Throw::new(Unwind::Exit)
    })
}

pub fn write(bytes: &[u8]) -> Result<()> {
    buffers::write_at(buffers::depth(), bytes)
}

/// `echo`.
#[inline(always)]
pub fn echo<'a>(at: impl At, value: impl Into<Arg<'a>>) -> Result<()> {
    #[inline(never)]
    fn any(value: Arg<'_>) -> Result<()> {
        match convert::piece(crate::Here, &value)? {
            Piece::Borrowed(bytes) => write(bytes),
            Piece::Owned(string) => write(&string),
            Piece::Int(int) => write(itoa::Buffer::new().format(int).as_bytes()),
        }
    }
    at!(at, any(value.into()))
}

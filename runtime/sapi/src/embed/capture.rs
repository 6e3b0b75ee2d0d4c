//! Collecting PHP's output in memory.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use php2rs::output;

/// Runs `code`, and gives its result with what PHP wrote on this thread meanwhile.
pub fn capture<R>(code: impl FnOnce() -> R) -> (R, Vec<u8>) {
    let bytes = Rc::new(RefCell::new(Vec::new()));
    let _outer = OuterSink(output::redirect(Some(Box::new(Collector(bytes.clone())))));
    (code(), bytes.take())
}

struct Collector(Rc<RefCell<Vec<u8>>>);

impl Write for Collector {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct OuterSink(Option<Box<dyn Write>>);

impl Drop for OuterSink {
    fn drop(&mut self) {
        output::redirect(self.0.take());
    }
}

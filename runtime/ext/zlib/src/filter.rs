//! The filters `zlib.deflate` and `zlib.inflate`.

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;
use std::rc::Rc;

use php2rs::{Result, Str, StrBuf, Value, complain};
use php2rs_ext_standard::stream::Stream;
use php2rs_ext_standard::stream::filter::{Filter, Flush, Verdict};

use crate::engine::{self, Engine, Tuning, Z_BUF_ERROR, Z_FINISH, Z_NO_FLUSH, Z_OK, Z_STREAM_END, Z_SYNC_FLUSH};
use crate::functions::ZLIB_ENCODING_RAW;
use crate::incremental::{number, table};

struct Coder {
    engine: RefCell<Engine>,
    has_ended: Cell<bool>,
    /// Whether input has come since the last flush. Without any, a flush such as a seek's must write nothing.
    is_dirty: Cell<bool>,
}

impl Filter for Coder {
    fn apply(&self, _: &Stream, input: Vec<Str>, _: &mut usize, flush: Flush) -> Result<Verdict> {
        let is_dirty = self.is_dirty.get() || !input.is_empty();
        self.is_dirty.set(is_dirty && flush == Flush::No);
        let last = match flush {
            Flush::No => None,
            Flush::Pending => is_dirty.then_some(Z_SYNC_FLUSH),
            Flush::Close => Some(Z_FINISH),
        };
        let (pieces, mut out) = (input.iter().map(|bucket| (bucket.as_bytes(), Z_NO_FLUSH)), StrBuf::new());
        for (mut bytes, flush) in pieces.chain(last.map(|flush| (&[][..], flush))).take_while(|_| !self.has_ended.get())
        {
            let status = self.engine.borrow_mut().run(&mut bytes, &mut out, flush, usize::MAX)?;
            match status {
                Z_OK | Z_BUF_ERROR => {}
                Z_STREAM_END => self.has_ended.set(true),
                _ => return complain!(NOTICE, "zlib: {}", engine::describe(status)).map(|()| Verdict::Fatal),
            }
        }
        Ok(if out.is_empty() { Verdict::Hungry } else { Verdict::Pass(vec![out.finish()]) })
    }
}

/// A parameter that is in range. Any other is reported and ignored.
fn within(given: Option<i64>, range: RangeInclusive<i64>, complaint: &str) -> Result<Option<i64>> {
    match given {
        Some(value) if !range.contains(&value) => complain!(WARNING, "{complaint} ({value})").map(|()| None),
        _ => Ok(given),
    }
}

pub(crate) fn create(name: &Str, params: Option<&Value>) -> Result<Option<Rc<dyn Filter>>> {
    let options = params.and_then(table).unwrap_or_default();
    let window = |most| {
        Result::Ok(
            within(number(&options, "window")?, -15..=most, "Invalid parameter given for window size")?
                .unwrap_or(ZLIB_ENCODING_RAW),
        )
    };
    let engine = if name.eq_ignore_ascii_case(b"zlib.inflate") {
        Engine::inflater(window(47)?)
    } else if name.eq_ignore_ascii_case(b"zlib.deflate") {
        let memory =
            within(number(&options, "memory")?, 1..=9, "Invalid parameter given for memory level")?.unwrap_or(9);
        let window = window(31)?;
        let level = match params.filter(|params| table(params).is_none()) {
            Some(level) if level.as_num().is_some() || level.as_str().is_some() => Some(level.to_int()?),
            Some(_) => complain!(WARNING, "Invalid filter parameter, ignored").map(|()| None)?,
            None => number(&options, "level")?,
        };
        let level = within(level, -1..=9, "Invalid compression level specified.")?.unwrap_or(-1);
        Engine::deflater(Tuning { memory, ..Tuning::new(level, window) })
    } else {
        None
    };
    Ok(engine.map(|engine| {
        Rc::new(Coder { engine: engine.into(), has_ended: Cell::new(false), is_dirty: Cell::new(false) }) as _
    }))
}

//! Filters, which change what passes into or out of a stream.

mod convert;
pub(crate) mod functions;
pub(crate) mod user;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::RwLock;

use php2rs::{Result, Str, Value, complain};

use super::Stream;

pub(super) const READ: i64 = 1;
pub(super) const WRITE: i64 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flush {
    No,
    /// Give up what is held back.
    Pending,
    /// Nothing more will come.
    Close,
}

pub enum Verdict {
    Pass(Vec<Str>),
    /// There is no output until more input has come.
    Hungry,
    Fatal,
}

pub trait Filter {
    /// `consumed` starts as the input's length.
    fn apply(&self, stream: &Stream, input: Vec<Str>, consumed: &mut usize, flush: Flush) -> Result<Verdict>;

    fn close(&self) -> Result<()> {
        Ok(())
    }
}

/// A filter of bytes to bytes that runs no PHP code. Its error is the text of a diagnostic.
pub struct Converter<F>(RefCell<F>, php2rs::Level);

impl<F: FnMut(&[u8], Flush, &mut Vec<u8>) -> std::result::Result<(), Str> + 'static> Converter<F> {
    pub fn filter(level: php2rs::Level, convert: F) -> Rc<dyn Filter> {
        Rc::new(Self(RefCell::new(convert), level))
    }
}

impl<F: FnMut(&[u8], Flush, &mut Vec<u8>) -> std::result::Result<(), Str>> Filter for Converter<F> {
    fn apply(&self, _: &Stream, input: Vec<Str>, _: &mut usize, flush: Flush) -> Result<Verdict> {
        let mut output = Vec::new();
        let pieces = input.iter().map(|bucket| (bucket.as_bytes(), Flush::No));
        let outcome = pieces
            .chain((flush != Flush::No).then_some((&[][..], flush)))
            .try_for_each(|(bytes, flush)| self.0.borrow_mut()(bytes, flush, &mut output));
        match outcome {
            Ok(()) => Ok(Verdict::Pass(if output.is_empty() { Vec::new() } else { vec![Str::new(&output)] })),
            Err(message) => php2rs::diagnostic::raise_from_builtin(self.1, message).map(|()| Verdict::Fatal),
        }
    }
}

/// Makes a filter of a name and its parameters.
pub type Factory = fn(&Str, Option<&Value>) -> Result<Option<Rc<dyn Filter>>>;

static INSTALLED: RwLock<Vec<(&str, Factory)>> = RwLock::new(Vec::new());

/// Adds an extension's filters, at module startup. The pattern may end in `.*`.
pub fn install(pattern: &'static str, factory: Factory) {
    INSTALLED.write().iter_mut().for_each(|installed| installed.push((pattern, factory)));
}

fn builtins() -> Vec<(&'static str, Factory)> {
    let mut all = INSTALLED.read().map(|installed| installed.clone()).unwrap_or_default();
    all.extend(convert::NAMES.map(|name| (name, convert::create as Factory)));
    all
}

fn create(name: &Str, params: Option<&Value>) -> Result<Option<Rc<dyn Filter>>> {
    let wildcards = memchr::memrchr_iter(b'.', name).map(|dot| php2rs::text!("{}.*", name.slice(..dot)));
    let mut filter = None;
    let warn = || complain!(WARNING, "Unable to create or locate filter \"{name}\"");
    for pattern in [name.clone()].into_iter().chain(wildcards) {
        filter = match (builtins().into_iter().find(|(known, _)| pattern == **known), user::class_for(&pattern)) {
            (Some((_, factory)), _) => factory(name, params)?,
            (_, Some(class)) => {
                user::create(&class, name, params).or_else(|throw| php2rs::finally(Err(throw), warn))?
            }
            _ => continue,
        };
        break;
    }
    if filter.is_none() {
        warn()?;
    }
    Ok(filter)
}

#[derive(Default)]
pub(super) struct Chain {
    filters: RefCell<Vec<Rc<dyn Filter>>>,
    is_used: Cell<bool>,
}

pub(super) struct Passed {
    /// `None` if a filter failed.
    pub(super) output: Option<Vec<Str>>,
    consumed: usize,
}

impl Chain {
    pub(super) fn is_empty(&self) -> bool {
        !self.is_used.get()
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Vec<Rc<dyn Filter>>) -> T) -> T {
        let mut filters = self.filters.borrow_mut();
        let result = change(&mut filters);
        self.is_used.set(!filters.is_empty());
        result
    }

    fn position(&self, filter: &Rc<dyn Filter>) -> Option<usize> {
        self.filters.borrow().iter().position(|known| Rc::ptr_eq(known, filter))
    }

    /// Passes `input` through the filters from `first` on.
    pub(super) fn run(&self, stream: &Stream, first: usize, input: Option<Str>, flush: Flush) -> Result<Passed> {
        let (mut buckets, mut taken) = (Vec::from_iter(input), None);
        let filters = self.filters.borrow()[first..].to_vec();
        for filter in filters {
            let mut consumed = buckets.iter().map(|bucket| bucket.len()).sum();
            let verdict = filter.apply(stream, buckets, &mut consumed, flush)?;
            let consumed = *taken.get_or_insert(consumed);
            buckets = match verdict {
                Verdict::Pass(output) => output,
                // The later filters still have to give up what they hold.
                Verdict::Hungry if flush == Flush::Close => Vec::new(),
                Verdict::Hungry => return Ok(Passed { output: Some(Vec::new()), consumed }),
                Verdict::Fatal => return Ok(Passed { output: None, consumed }),
            };
        }
        Ok(Passed { output: Some(buckets), consumed: taken.unwrap_or(0) })
    }

    pub(super) fn close(&self) -> Result<()> {
        self.edit(std::mem::take).iter().try_for_each(|filter| filter.close())
    }
}

impl Stream {
    pub(super) fn write_filtered(&self, first: usize, input: Option<Str>, flush: Flush) -> Result<Option<usize>> {
        let Passed { output: Some(output), consumed } = self.write_filters.run(self, first, input, flush)? else {
            return Ok(None);
        };
        for bucket in output {
            if self.write_through(&bucket)?.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(consumed))
    }

    fn read_filtered(&self, first: usize, input: Option<Str>, flush: Flush) -> Result<bool> {
        let replaces = input.is_some();
        let Some(output) = self.read_filters.run(self, first, input, flush)?.output else { return Ok(false) };
        let mut buffer = self.buffer.borrow_mut();
        if replaces {
            buffer.clear();
        }
        output.iter().for_each(|bucket| buffer.push(bucket));
        Ok(true)
    }

    /// Flushes a filter and takes it out. `None` says that the stream does not have it.
    fn detach(&self, filter: &Rc<dyn Filter>) -> Result<Option<bool>> {
        let (chain, is_flushed) = match (self.read_filters.position(filter), self.write_filters.position(filter)) {
            (Some(index), _) => (&self.read_filters, self.read_filtered(index, None, Flush::Close)?),
            (_, Some(index)) => (&self.write_filters, self.write_filtered(index, None, Flush::Close)?.is_some()),
            _ => return Ok(None),
        };
        if is_flushed {
            chain.edit(|filters| filters.retain(|known| !Rc::ptr_eq(known, filter)));
            filter.close()?;
        }
        Ok(Some(is_flushed))
    }
}

pub(super) fn sides_of(mode: &[u8]) -> i64 {
    let has = |letters: &[u8]| i64::from(mode.iter().any(|byte| letters.contains(byte)));
    (has(b"r+") * READ) | (has(b"wa+") * WRITE)
}

/// Puts a new filter on each of the `sides`, and gives the last.
pub(super) fn attach(
    stream: &Stream,
    name: &Str,
    sides: i64,
    params: Option<&Value>,
    is_last: bool,
) -> Result<Option<Rc<dyn Filter>>> {
    let mut attached = None;
    for (side, chain) in [(READ, &stream.read_filters), (WRITE, &stream.write_filters)] {
        if sides & side == 0 {
            continue;
        }
        let Some(filter) = create(name, params)? else { return Ok(None) };
        let index = if is_last { chain.filters.borrow().len() } else { 0 };
        chain.edit(|filters| filters.insert(index, filter.clone()));
        if side == READ
            && is_last
            && stream.unread() > 0
            && !stream.read_filtered(index, Some(stream.peek()), Flush::No)?
        {
            chain.edit(|filters| filters.retain(|known| !Rc::ptr_eq(known, &filter)));
            complain!(WARNING, "Filter failed to process pre-buffered data")?;
            return filter.close().map(|()| None);
        }
        attached = Some(filter);
    }
    Ok(attached)
}

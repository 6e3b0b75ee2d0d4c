//! The directory iterators.

use std::cell::{Cell, RefCell};

use php2rs::{Object, Result, Str, Value, php_class, text, throw, value_error};
use php2rs_ext_standard::file::status::{self, FileType};
use php2rs_ext_standard::file::{PathArg, directory};
use php2rs_ext_standard::stream::{Handle, context, running};

use super::info::{basename, entry, extension};
use super::{Path, State, uninitialized};
use crate::exceptions::{OutOfBoundsException, UnexpectedValueException};
use crate::support::send;

php2rs::export! {
    classes: [DirectoryIterator, FilesystemIterator, RecursiveDirectoryIterator, GlobIterator],
}

pub(super) struct Listing {
    stream: Handle,
    pub(super) folder: Str,
    pub(super) sub_path: RefCell<Str>,
    /// Empty past the end.
    entry: RefCell<Str>,
    index: Cell<i64>,
    flags: Cell<i64>,
}

impl Listing {
    fn of(this: &Object) -> Result<(&State, &Self)> {
        let state = State::of(this)?;
        Ok((state, state.listing.get().ok_or_else(uninitialized)?))
    }

    fn name(this: &Object) -> Result<Str> {
        Ok(Self::of(this)?.1.entry.borrow().clone())
    }

    /// A pattern's matches, and how many have been read.
    pub(super) fn matches(&self) -> Option<(&[Str], usize)> {
        self.stream.downcast::<directory::Listing>()?.matches()
    }

    pub(super) fn path_of(&self, name: &Str) -> Path {
        match self.matches() {
            Some((paths, read)) => Path::new(&paths.get(read.wrapping_sub(1)).cloned().unwrap_or_default()),
            None => Path { whole: text!("{}/{name}", self.folder), folder: self.folder.len() },
        }
    }

    fn has(&self, flag: i64) -> bool {
        self.flags.get() & flag != 0
    }

    fn advance(&self, state: &State) -> Result<()> {
        let name = loop {
            match self.stream.transport.next_entry()? {
                Some(name) if self.has(FilesystemIterator::SKIP_DOTS) && is_dot(&name) => {}
                name => break name,
            }
        };
        state.path.replace(name.as_ref().map(|name| self.path_of(name)));
        self.entry.replace(name.unwrap_or_default());
        Ok(())
    }
}

fn is_dot(name: &[u8]) -> bool {
    matches!(name, b"." | b"..")
}

fn open(state: &State, path: &Str, flags: i64) -> Result<()> {
    if path.is_empty() {
        return Err(value_error!(1, "must not be empty"));
    }
    if state.listing.get().is_some() {
        return Err(throw!(Error, "Directory object is already initialized"));
    }
    let stream = directory::try_open(path, Some(&context::default()))?.map_err(|reason| {
        throw!(UnexpectedValueException, "{}({path}): Failed to open directory: {reason}", running())
    })?;
    let folder = path.slice(..path.len() - usize::from(path.len() > 1 && path.ends_with(b"/")));
    let listing = Listing {
        stream,
        folder,
        sub_path: RefCell::default(),
        entry: RefCell::default(),
        index: Cell::new(0),
        flags: Cell::new(flags),
    };
    state.listing.get_or_init(|| listing.into()).advance(state)
}

/// Opens the folder again for a clone, at the same entry.
pub(super) fn copy(source: &State, copy: &State) -> Result<()> {
    let source = source.listing.get().ok_or_else(|| throw!(Error, "The parent constructor has not been called"))?;
    open(copy, &source.folder, source.flags.get())?;
    let listing = copy.listing.get().ok_or_else(uninitialized)?;
    listing.index.set(source.index.get());
    (0..source.index.get()).try_for_each(|_| listing.advance(copy))
}

pub(crate) struct DirectoryIterator;

#[php_class(extends = "SplFileInfo", implements = "SeekableIterator", tentative)]
impl DirectoryIterator {
    fn __construct(this: &Object, directory: PathArg<'_>) -> Result<()> {
        open(State::raw(this)?, &directory, FilesystemIterator::CURRENT_AS_SELF)
    }

    fn get_filename(this: &Object) -> Result<Str> {
        Listing::name(this)
    }

    fn get_extension(this: &Object) -> Result<Str> {
        Ok(extension(&Listing::name(this)?))
    }

    fn get_basename(this: &Object, #[default("")] suffix: &Str) -> Result<Str> {
        Ok(basename(&Listing::name(this)?, suffix))
    }

    fn is_dot(this: &Object) -> Result<bool> {
        Ok(is_dot(&Listing::name(this)?))
    }

    fn rewind(this: &Object) -> Result<()> {
        let (state, listing) = Listing::of(this)?;
        listing.index.set(0);
        listing.stream.seek(0, 0)?;
        listing.advance(state)
    }

    fn valid(this: &Object) -> Result<bool> {
        Ok(!Listing::name(this)?.is_empty())
    }

    fn key(this: &Object) -> Result<Value> {
        Ok(Listing::of(this)?.1.index.get().into())
    }

    fn current(this: &Object) -> Result<Value> {
        Listing::of(this).map(|_| this.into())
    }

    fn next(this: &Object) -> Result<()> {
        let (state, listing) = Listing::of(this)?;
        listing.index.update(|index| index + 1);
        listing.advance(state)
    }

    fn seek(this: &Object, offset: i64) -> Result<()> {
        let (_, listing) = Listing::of(this)?;
        if listing.index.get() > offset {
            send!(this, "rewind")?;
        }
        while listing.index.get() < offset {
            if !send!(this, "valid")?.is_truthy() {
                return Err(throw!(OutOfBoundsException, "Seek position {offset} is out of range"));
            }
            send!(this, "next")?;
        }
        Ok(())
    }

    #[php(firm)]
    fn __to_string(this: &Object) -> Result<Str> {
        Listing::name(this)
    }
}

struct FilesystemIterator;

const MODES: i64 =
    FilesystemIterator::CURRENT_MODE_MASK | FilesystemIterator::KEY_MODE_MASK | FilesystemIterator::OTHER_MODE_MASK;

#[php_class(extends = "DirectoryIterator", tentative)]
impl FilesystemIterator {
    const CURRENT_MODE_MASK: i64 = 240;
    const CURRENT_AS_PATHNAME: i64 = 32;
    const CURRENT_AS_FILEINFO: i64 = 0;
    const CURRENT_AS_SELF: i64 = 16;
    const KEY_MODE_MASK: i64 = 3840;
    const KEY_AS_PATHNAME: i64 = 0;
    const FOLLOW_SYMLINKS: i64 = 16384;
    const KEY_AS_FILENAME: i64 = 256;
    const NEW_CURRENT_AND_KEY: i64 = 256;
    const OTHER_MODE_MASK: i64 = 28672;
    const SKIP_DOTS: i64 = 4096;
    const UNIX_PATHS: i64 = 8192;

    fn __construct(
        this: &Object,
        directory: PathArg<'_>,
        #[default(FilesystemIterator::KEY_AS_PATHNAME | FilesystemIterator::CURRENT_AS_FILEINFO | FilesystemIterator::SKIP_DOTS)]
        flags: i64,
    ) -> Result<()> {
        open(State::raw(this)?, &directory, flags)
    }

    fn rewind(this: &Object) -> Result<()> {
        DirectoryIterator::rewind(this)
    }

    fn key(this: &Object) -> Result<Str> {
        let (state, listing) = Listing::of(this)?;
        if listing.has(Self::KEY_AS_FILENAME) { Listing::name(this) } else { Ok(state.require_path()?.whole) }
    }

    #[php(returns = "SplFileInfo|FilesystemIterator|string")]
    fn current(this: &Object) -> Result<Value> {
        let (state, listing) = Listing::of(this)?;
        Ok(match listing.flags.get() & Self::CURRENT_MODE_MASK {
            mode if mode & Self::CURRENT_AS_PATHNAME != 0 => state.require_path()?.whole.into(),
            Self::CURRENT_AS_FILEINFO => state.describe(None, entry(this, state)?)?.into(),
            _ => this.into(),
        })
    }

    fn get_flags(this: &Object) -> Result<i64> {
        Ok(State::of(this)?.listing.get().map_or(0, |listing| listing.flags.get() & MODES))
    }

    fn set_flags(this: &Object, flags: i64) -> Result<()> {
        Listing::of(this).map(|(_, listing)| listing.flags.set(flags & MODES))
    }
}

struct RecursiveDirectoryIterator;

#[php_class(extends = "FilesystemIterator", implements = "RecursiveIterator", tentative)]
impl RecursiveDirectoryIterator {
    fn __construct(
        this: &Object,
        directory: PathArg<'_>,
        #[default(FilesystemIterator::KEY_AS_PATHNAME | FilesystemIterator::CURRENT_AS_FILEINFO)] flags: i64,
    ) -> Result<()> {
        open(State::raw(this)?, &directory, flags)
    }

    fn has_children(this: &Object, #[default(false)] allowLinks: bool) -> Result<bool> {
        let state = State::of(this)?;
        let Some((path, listing)) =
            state.pathname().zip(state.listing.get()).filter(|(_, listing)| !is_dot(&listing.entry.borrow()))
        else {
            return Ok(false);
        };
        let follows = allowLinks || listing.has(FilesystemIterator::FOLLOW_SYMLINKS);
        Ok(match listing.stream.downcast().map_or(FileType::Unknown, directory::Listing::last_kind) {
            FileType::Unknown | FileType::Symlink => {
                status::look_up(&path, !follows, true)?.is_some_and(|stat| stat.kind().is_dir())
            }
            kind => kind.is_dir(),
        })
    }

    #[php(returns = "RecursiveDirectoryIterator")]
    fn get_children(this: &Object) -> Result<Object> {
        let (state, listing) = Listing::of(this)?;
        let children = this.class().construct(&mut [state.require_path()?.whole.into(), listing.flags.get().into()])?;
        let inner = State::raw(&children)?;
        inner.inherit(state);
        if let Some(listing) = inner.listing.get() {
            listing.sub_path.replace(Self::get_sub_pathname(this)?);
        }
        Ok(children)
    }

    fn get_sub_path(this: &Object) -> Result<Str> {
        Ok(State::of(this)?.listing.get().map(|listing| listing.sub_path.borrow().clone()).unwrap_or_default())
    }

    fn get_sub_pathname(this: &Object) -> Result<Str> {
        let (folder, name) = (Self::get_sub_path(this)?, Listing::name(this)?);
        Ok(if folder.is_empty() { name } else { text!("{folder}/{name}") })
    }
}

pub(crate) struct GlobIterator;

#[php_class(extends = "FilesystemIterator", implements = "Countable", tentative)]
impl GlobIterator {
    fn __construct(
        this: &Object,
        pattern: PathArg<'_>,
        #[default(FilesystemIterator::KEY_AS_PATHNAME | FilesystemIterator::CURRENT_AS_FILEINFO)] flags: i64,
    ) -> Result<()> {
        let scheme = if pattern.is_empty() || pattern.starts_with(b"glob://") { "" } else { "glob://" };
        open(State::raw(this)?, &text!("{scheme}{pattern}"), flags)
    }

    fn count(this: &Object) -> Result<usize> {
        let matches = State::raw(this)?.listing.get().and_then(|listing| listing.matches());
        matches.map(|(paths, _)| paths.len()).ok_or_else(|| throw!(Error, "GlobIterator is not initialized"))
    }
}

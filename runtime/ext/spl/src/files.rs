//! The state that `SplFileInfo` and its descendants share.

pub(crate) mod directory;
pub(crate) mod info;
pub(crate) mod object;

use std::cell::{Cell, OnceCell, RefCell};

use php2rs::{BuiltinClass, Class, Here, Native, Object, Result, Str, Throw, throw};

use directory::Listing;
use object::OpenFile;

/// A path, and where its folder ends.
#[derive(Clone)]
struct Path {
    whole: Str,
    folder: usize,
}

impl Path {
    fn new(path: &Str) -> Self {
        let whole =
            path.slice(..path.iter().rposition(|&byte| byte != b'/').map_or(path.len().min(1), |last| last + 1));
        Self { folder: whole.iter().rposition(|&byte| byte == b'/').unwrap_or(0), whole }
    }

    fn name(&self) -> Str {
        if self.folder == 0 { self.whole.clone() } else { self.whole.slice(self.whole.len().min(self.folder + 1)..) }
    }
}

#[derive(Default)]
pub(crate) struct State {
    /// A directory iterator's follows its entry, and is absent past the end.
    path: RefCell<Option<Path>>,
    info_class: Cell<Option<Class>>,
    file_class: Cell<Option<Class>>,
    listing: OnceCell<Box<Listing>>,
    file: OnceCell<Box<OpenFile>>,
}

impl Native for State {
    fn copy_to(&self, clone: &Object) -> Option<Result<()>> {
        let copy = clone.native::<Self>().filter(|_| !needs_constructor(clone))?;
        copy.inherit(self);
        copy.path.replace(self.path.borrow().clone());
        Some(if clone.class().is::<directory::DirectoryIterator>() { directory::copy(self, copy) } else { Ok(()) })
    }
}

/// Whether no method of the object works before its constructor has run.
fn needs_constructor(object: &Object) -> bool {
    object.class().is::<object::SplFileObject>() || object.class().is::<directory::GlobIterator>()
}

fn uninitialized() -> Throw {
    throw!(Error, "Object not initialized")
}

fn unconstructed() -> Throw {
    throw!(Error, "The parent constructor was not called: the object is in an invalid state")
}

impl State {
    fn raw(this: &Object) -> Result<&Self> {
        this.native().ok_or_else(uninitialized)
    }

    fn of(this: &Object) -> Result<&Self> {
        let state = Self::raw(this)?;
        if state.file.get().is_none() && state.listing.get().is_none() && needs_constructor(this) {
            Err(unconstructed())
        } else {
            Ok(state)
        }
    }

    fn pathname(&self) -> Option<Str> {
        self.path.borrow().as_ref().map(|path| path.whole.clone())
    }

    fn require_path(&self) -> Result<Path> {
        let path = self.path.borrow().clone();
        path.or_else(|| self.listing.get().map(|listing| listing.path_of(&Str::default()))).ok_or_else(uninitialized)
    }

    fn inherit(&self, source: &Self) {
        self.info_class.set(source.info_class.get());
        self.file_class.set(source.file_class.get());
    }

    /// A new `SplFileInfo` for `path`, of `class` or of the one that `setInfoClass` chose.
    fn describe(&self, class: Option<Class>, path: Path) -> Result<Object> {
        let base = info::SplFileInfo::class();
        let object = class.or(self.info_class.get()).unwrap_or(base).instantiate(Here)?;
        let state = Self::raw(&object)?;
        state.inherit(self);
        if object.class() == base {
            state.path.replace(Some(path));
        } else {
            crate::support::send!(object, "__construct", path.whole)?;
        }
        Ok(object)
    }
}

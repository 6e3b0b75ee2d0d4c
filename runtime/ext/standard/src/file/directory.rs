//! Listing directories.

use std::cell::{Cell, RefCell};
use std::io::SeekFrom;

use php2rs::{
    Array, BuiltinClass, Here, Object, OrFalse, Resource, Result, Str, complain, diagnose, php_class, php_function,
    request_local, throw, type_error, value_error,
};
use rustix::fs::{self, Dir, FileType, Mode, OFlags};

use super::PathArg;
use crate::constants;
use crate::stream::context::ContextArg;
use crate::stream::wrapper::{self, Opened, Wrapper};
use crate::stream::{Handle, Stream, Transport, reason, running};

constants! {
    functions: [opendir, readdir, rewinddir, closedir, dir, scandir],
    classes: [Directory],
    ;
    SCANDIR_SORT_ASCENDING = 0, SCANDIR_SORT_DESCENDING = 1, SCANDIR_SORT_NONE = 2,
}

pub enum Listing {
    /// With the type of the last entry, which saves a walk its `lstat`.
    Folder(RefCell<Dir>, Cell<FileType>),
    /// The names in a folder that the executable has files in, and how many have been read.
    Merged(Vec<Str>, Cell<usize>),
    /// The paths that match a pattern, and how many have been read.
    Matches(Vec<Str>, Cell<usize>),
}

impl Listing {
    pub fn last_kind(&self) -> FileType {
        if let Self::Folder(_, kind) = self { kind.get() } else { FileType::Unknown }
    }

    /// A pattern's matches, and how many have been read.
    pub fn matches(&self) -> Option<(&[Str], usize)> {
        if let Self::Matches(paths, read) = self { Some((paths, read.get())) } else { None }
    }
}

impl Transport for Listing {
    fn label(&self) -> &'static str {
        if self.matches().is_some() { "glob" } else { "dir" }
    }

    fn read(&self, _: &mut [u8], _: &Cell<bool>) -> Result<Option<usize>> {
        Ok(None)
    }

    fn is_writable(&self) -> bool {
        false
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&self, _: SeekFrom) -> Result<Option<i64>> {
        match self {
            Self::Folder(folder, _) => folder.borrow_mut().rewind(),
            Self::Merged(_, read) | Self::Matches(_, read) => read.set(0),
        }
        Ok(Some(0))
    }

    fn is_directory(&self) -> bool {
        true
    }

    fn next_entry(&self) -> Result<Option<Str>> {
        Ok(match self {
            Self::Folder(folder, kind) => folder.borrow_mut().read().and_then(|entry| entry.ok()).map(|entry| {
                kind.set(entry.file_type());
                entry.file_name().to_bytes().into()
            }),
            Self::Merged(paths, read) | Self::Matches(paths, read) => {
                paths.get(read.replace(read.get() + 1)).map(|path| crate::string::path::base(path).into())
            }
        })
    }
}

/// Opens a directory, and leaves a failure for the caller to report.
pub fn try_open(path: &Str, context: Option<&Resource>) -> Result<Opened<Handle>> {
    let Some((wrapper, local)) = wrapper::locate(path, true)? else {
        return Ok(Err("no suitable wrapper could be found".into()));
    };
    let stream = match &wrapper {
        Wrapper::Plain if !super::basedir::check(&local)? => Err(super::basedir::REFUSED.into()),
        Wrapper::Plain if let Some(names) = super::embedded::names(&local) => {
            Ok(Stream::new(Listing::Merged(names, Cell::new(0)), "r"))
        }
        Wrapper::Plain => {
            let folder = fs::open(&local[..], OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty()).and_then(Dir::new);
            folder
                .map(|folder| Stream::new(Listing::Folder(folder.into(), FileType::Unknown.into()), "r"))
                .map_err(reason)
        }
        Wrapper::Glob => {
            let mut paths = super::glob::expand(&local[b"glob://".len()..], 0);
            paths.retain(|path| super::basedir::allows(path));
            Ok(Stream::new(Listing::Matches(paths, Cell::new(0)), "r"))
        }
        Wrapper::User(user) => user.open_directory(&local, context)?,
        _ => Err("not implemented".into()),
    };
    Ok(stream.map(|mut stream| {
        stream.wrapper = Some(wrapper.label());
        stream.refuses_fclose.set(true);
        stream.register()
    }))
}

fn open(path: &Str, context: &Resource) -> Result<Option<Handle>> {
    if path.is_empty() {
        return Ok(None);
    }
    try_open(path, Some(context))?.map_or_else(
        |reason| diagnose!(WARNING, "{}({path}): Failed to open directory: {reason}", running()).map(|()| None),
        |stream| Ok(Some(stream)),
    )
}

request_local! {
    static LAST_OPENED: Option<Resource>;
}

fn open_as_last(path: &Str, context: &Resource) -> Result<Option<Resource>> {
    let resource = open(path, context)?.map(|stream| stream.resource);
    Ok(resource.inspect(|resource| drop(LAST_OPENED.with(|last| last.replace(resource.clone())))))
}

fn listing(given: Option<&Resource>) -> Result<Handle> {
    if given.is_none() {
        diagnose!(
            DEPRECATED,
            "{}(): Passing null is deprecated, instead the last opened directory stream should be provided",
            running()
        )?;
    }
    let resource = given
        .cloned()
        .or_else(|| LAST_OPENED.with(|last| last.clone()))
        .ok_or_else(|| throw!(TypeError, "No resource supplied"))?;
    let stream = Handle::of(&resource).ok_or_else(|| type_error!(1, "must be an open stream resource"))?;
    if stream.transport.is_directory() { Ok(stream) } else { Err(type_error!(1, "must be a valid Directory resource")) }
}

fn close(stream: &Handle) -> Result<()> {
    LAST_OPENED.with(|last| last.take_if(|last| last.id() == stream.resource.id()));
    stream.close()
}

#[php_function]
fn opendir(directory: PathArg<'_>, #[default(null)] context: ContextArg) -> Result<OrFalse<Resource>> {
    open_as_last(&directory, &context.0).map(OrFalse)
}

#[php_function]
fn readdir(#[default(null)] dir_handle: Option<&Resource>) -> Result<OrFalse<Str>> {
    listing(dir_handle)?.transport.next_entry().map(OrFalse)
}

#[php_function]
fn rewinddir(#[default(null)] dir_handle: Option<&Resource>) -> Result<()> {
    listing(dir_handle)?.seek(0, 0).map(drop)
}

#[php_function]
fn closedir(#[default(null)] dir_handle: Option<&Resource>) -> Result<()> {
    close(&listing(dir_handle)?)
}

#[php_function]
fn scandir(
    directory: PathArg<'_>,
    #[default(SCANDIR_SORT_ASCENDING)] sorting_order: i64,
    #[default(null)] context: ContextArg,
) -> Result<OrFalse<Array>> {
    if directory.is_empty() {
        return Err(value_error!(1, "must not be empty"));
    }
    let Some(stream) = open(&directory, &context.0)? else {
        let error =
            fs::open(&directory[..], OFlags::DIRECTORY, Mode::empty()).err().unwrap_or(rustix::io::Errno::NOENT);
        return complain!(WARNING, "(errno {}): {}", error.raw_os_error(), reason(error)).map(|()| OrFalse(None));
    };
    let mut names: Vec<Str> =
        stream.closing(|stream| std::iter::from_fn(|| stream.transport.next_entry().transpose()).collect())?;
    match sorting_order {
        SCANDIR_SORT_NONE => {}
        SCANDIR_SORT_ASCENDING => names.sort_unstable_by(|left, right| left[..].cmp(right)),
        _ => names.sort_unstable_by(|left, right| right[..].cmp(left)),
    }
    Ok(OrFalse(Some(names.into_iter().collect())))
}

#[php_function(returns = "Directory|false")]
fn dir(directory: PathArg<'_>, #[default(null)] context: ContextArg) -> Result<OrFalse<Object>> {
    let Some(handle) = open_as_last(&directory, &context.0)? else { return Ok(OrFalse(None)) };
    let object = Directory::class().instantiate(Here)?;
    object.slots()[0].replace(directory.0.into());
    object.slots()[1].replace(handle.into());
    Ok(OrFalse(Some(object)))
}

#[derive(Default)]
struct Directory;

impl php2rs::Native for Directory {}

impl Directory {
    fn stream(this: &Object) -> Result<Handle> {
        let resource = this.slots()[1]
            .raw()
            .into_resource()
            .ok_or_else(|| throw!(Error, "Internal directory stream has been altered"))?;
        Handle::of(&resource)
            .ok_or_else(|| throw!(TypeError, "{}(): cannot use Directory resource after it has been closed", running()))
    }
}

#[php_class(
    final,
    native,
    sealed,
    not_serializable,
    refuses_new = "Cannot directly construct Directory, use dir() instead"
)]
impl Directory {
    property!(public readonly path: "string");
    property!(public readonly handle: "mixed");

    fn close(this: &Object) -> Result<()> {
        close(&Self::stream(this)?)
    }

    fn rewind(this: &Object) -> Result<()> {
        Self::stream(this)?.seek(0, 0).map(drop)
    }

    fn read(this: &Object) -> Result<OrFalse<Str>> {
        Self::stream(this)?.transport.next_entry().map(OrFalse)
    }
}

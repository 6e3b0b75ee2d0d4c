//! `SplFileInfo`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use php2rs::{
    Array, BuiltinClass, Class, Here, Object, OrFalse, Result, Str, Value, class, complain, literal, php_class, text,
    throw, type_error,
};
use php2rs_ext_standard::file::status::{self, Access, FileType};
use php2rs_ext_standard::file::{PathArg, base, parent, path};
use php2rs_ext_standard::stream::context::ContextArg;
use php2rs_ext_standard::stream::{Stat, reason, running};

use super::directory::DirectoryIterator;
use super::object::{self, SplFileObject};
use super::{Path, State, unconstructed};
use crate::exceptions::RuntimeException;
use crate::support::{overridden, send};

php2rs::export! {
    classes: [SplFileInfo],
}

pub(crate) struct SplFileInfo;

fn whole(this: &Object) -> Result<Str> {
    Ok(State::of(this)?.require_path()?.whole)
}

fn stat(this: &Object, is_link: bool) -> Result<Option<Stat>> {
    let path = whole(this)?;
    match status::look_up(&path, is_link, false)? {
        None if !path.is_empty() => {
            Err(throw!(RuntimeException, "{}(): {}stat failed for {path}", running(), if is_link { "L" } else { "" }))
        }
        stat => Ok(stat),
    }
}

fn field(this: &Object, field: usize) -> Result<OrFalse<i64>> {
    Ok(OrFalse(stat(this, false)?.map(|stat| stat.0[field])))
}

pub(super) fn extension(name: &[u8]) -> Str {
    let name = base(name);
    name.iter().rposition(|&byte| byte == b'.').map_or_else(Str::default, |dot| name[dot + 1..].into())
}

pub(super) fn basename(name: &[u8], suffix: &[u8]) -> Str {
    let name = base(name);
    name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name).into()
}

fn descendant<C: BuiltinClass>(name: &Str, alternative: &str) -> Result<Class> {
    class::load(name)?.filter(|class| class.is::<C>()).ok_or_else(|| {
        type_error!(1, "must be a class name derived from {}{alternative}, {name} given", C::class().name)
    })
}

fn info_class(name: Option<&Str>) -> Result<Option<Class>> {
    name.map(|name| descendant::<SplFileInfo>(name, " or null")).transpose()
}

#[php_class(implements = "Stringable", native = State, not_serializable, tentative)]
impl SplFileInfo {
    fn __construct(this: &Object, filename: PathArg<'_>) -> Result<()> {
        State::raw(this)?.path.replace(Some(Path::new(&filename)));
        Ok(())
    }

    fn get_path(this: &Object) -> Result<Str> {
        let state = State::of(this)?;
        let path = state.path.borrow().clone().or_else(|| Some(state.listing.get()?.path_of(&Str::default())));
        Ok(path.map(|path| path.whole.slice(..path.folder)).unwrap_or_default())
    }

    fn get_filename(this: &Object) -> Result<Str> {
        Ok(State::of(this)?.require_path()?.name())
    }

    fn get_extension(this: &Object) -> Result<Str> {
        Ok(extension(&Self::get_filename(this)?))
    }

    fn get_basename(this: &Object, #[default("")] suffix: &Str) -> Result<Str> {
        Ok(basename(&Self::get_filename(this)?, suffix))
    }

    fn get_pathname(this: &Object) -> Result<Str> {
        Ok(State::of(this)?.pathname().unwrap_or_default())
    }

    fn get_perms(this: &Object) -> Result<OrFalse<i64>> {
        field(this, Stat::MODE)
    }

    fn get_inode(this: &Object) -> Result<OrFalse<i64>> {
        field(this, Stat::INODE)
    }

    fn get_size(this: &Object) -> Result<OrFalse<i64>> {
        field(this, Stat::SIZE)
    }

    fn get_owner(this: &Object) -> Result<OrFalse<i64>> {
        field(this, Stat::OWNER)
    }

    fn get_group(this: &Object) -> Result<OrFalse<i64>> {
        field(this, Stat::GROUP)
    }

    fn get_a_time(this: &Object) -> Result<OrFalse<i64>> {
        field(this, Stat::ACCESSED)
    }

    fn get_m_time(this: &Object) -> Result<OrFalse<i64>> {
        field(this, Stat::MODIFIED)
    }

    fn get_c_time(this: &Object) -> Result<OrFalse<i64>> {
        field(this, Stat::CHANGED)
    }

    fn get_type(this: &Object) -> Result<OrFalse<&'static str>> {
        Ok(OrFalse(stat(this, true)?.map(status::kind_name)))
    }

    fn is_writable(this: &Object) -> Result<bool> {
        status::permits(&whole(this)?, Access::WRITE_OK)
    }

    fn is_readable(this: &Object) -> Result<bool> {
        status::permits(&whole(this)?, Access::READ_OK)
    }

    fn is_executable(this: &Object) -> Result<bool> {
        status::permits(&whole(this)?, Access::EXEC_OK)
    }

    fn is_file(this: &Object) -> Result<bool> {
        status::has_kind(&whole(this)?, FileType::RegularFile)
    }

    fn is_dir(this: &Object) -> Result<bool> {
        status::has_kind(&whole(this)?, FileType::Directory)
    }

    fn is_link(this: &Object) -> Result<bool> {
        status::has_kind(&whole(this)?, FileType::Symlink)
    }

    fn get_link_target(this: &Object) -> Result<OrFalse<Str>> {
        let path = whole(this)?;
        match std::fs::read_link(OsStr::from_bytes(&path)) {
            Ok(target) => Ok(OrFalse(Some(target.as_os_str().as_bytes().into()))),
            Err(error) if path.is_empty() => complain!(WARNING, "{}", reason(error)).map(|()| OrFalse(None)),
            Err(error) => Err(throw!(RuntimeException, "Unable to read link {path}, error: {}", reason(error))),
        }
    }

    fn get_real_path(this: &Object) -> Result<OrFalse<Str>> {
        let state = State::of(this)?;
        let name = if state.listing.get().is_some() { Some(whole(this)?) } else { state.pathname() };
        Ok(OrFalse(name.and_then(|name| path::real(&name))))
    }

    #[php(returns = "SplFileInfo")]
    fn get_file_info(this: &Object, #[default(null)] class: Option<&Str>) -> Result<Object> {
        let (class, state) = (info_class(class)?, State::of(this)?);
        state.describe(class, entry(this, state)?)
    }

    #[php(returns = "?SplFileInfo")]
    fn get_path_info(this: &Object, #[default(null)] class: Option<&Str>) -> Result<Option<Object>> {
        let (class, state) = (info_class(class)?, State::of(this)?);
        state
            .pathname()
            .filter(|path| !path.is_empty())
            .map(|path| state.describe(class, Path::new(&parent(&path).into())))
            .transpose()
    }

    #[php(returns = "SplFileObject")]
    fn open_file(
        this: &Object,
        #[default("r")] mode: &Str,
        #[default(false)] useIncludePath: bool,
        #[default(null)] context: ContextArg,
    ) -> Result<Object> {
        let state = State::of(this)?;
        let (path, class) = (entry(this, state)?.whole, state.file_class.get().unwrap_or_else(SplFileObject::class));
        let file = class.instantiate(Here)?;
        match overridden(class, literal!("__construct")) {
            Some(_) => drop(send!(file, "__construct", path, mode)?),
            None => object::open(&file, &path, mode, useIncludePath, Some(&context.0))?,
        }
        Ok(file)
    }

    fn set_file_class(this: &Object, #[default("SplFileObject")] class: &Str) -> Result<()> {
        State::of(this)?.file_class.set(Some(descendant::<SplFileObject>(class, "")?));
        Ok(())
    }

    fn set_info_class(this: &Object, #[default("SplFileInfo")] class: &Str) -> Result<()> {
        State::of(this)?.info_class.set(Some(descendant::<Self>(class, "")?));
        Ok(())
    }

    #[php(firm)]
    fn __to_string(this: &Object) -> Result<Str> {
        Self::get_pathname(this)
    }

    fn __debug_info(this: &Object) -> Result<Array> {
        let (state, mut info) = (State::raw(this)?, this.mangled_properties());
        let mut show = |owner: &str, name: &str, value: Value| info.insert(&text!("\0{owner}\0{name}"), value);
        show("SplFileInfo", "pathName", state.pathname().map_or(Value::FALSE, Value::from));
        if let Some(path) = &*state.path.borrow() {
            show("SplFileInfo", "fileName", path.name().into());
        }
        if let Some(listing) = state.listing.get() {
            show(
                "DirectoryIterator",
                "glob",
                if listing.matches().is_some() { (&listing.folder).into() } else { Value::FALSE },
            );
            show("RecursiveDirectoryIterator", "subPathName", listing.sub_path.borrow().clone().into());
        }
        if let Some(file) = state.file.get() {
            show("SplFileObject", "openMode", (&file.mode).into());
            show("SplFileObject", "delimiter", Str::byte(file.dialect.get().separator).into());
            show("SplFileObject", "enclosure", Str::byte(file.dialect.get().enclosure).into());
        }
        Ok(info)
    }

    #[php(name = "_bad_state_ex", final, firm, since = "8.2", deprecated = "")]
    fn bad_state(_this: &Object) -> Result<()> {
        Err(unconstructed())
    }
}

/// The path, which a directory iterator lacks once it has ended.
pub(super) fn entry(this: &Object, state: &State) -> Result<Path> {
    if state.path.borrow().is_none() && state.listing.get().is_some() && this.class().is::<DirectoryIterator>() {
        return Err(throw!(RuntimeException, "Could not open file"));
    }
    state.require_path()
}

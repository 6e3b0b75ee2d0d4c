//! `include` and `eval`.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io, ptr};

use super::Script;
use crate::classes::{self, exception};
use crate::embedded::{self, Node};
use crate::{
    BuiltinClass, Callee, Frame, FunctionDecl, FunctionKind, Level, Literal, Location, NameTable, Result, Str, Symbols,
    Text, Value, diagnose, frame, ini, literal, request_local, text, throw,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IncludeKind {
    Include,
    IncludeOnce,
    Require,
    RequireOnce,
}

/// Where source text comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    File,
    Eval,
}

/// Makes a script of a path and its source.
pub type Loader = fn(&Str, &[u8], Origin) -> &'static Script;

static LOADER: OnceLock<Loader> = OnceLock::new();

/// The interpreter calls this, so that a program which cannot reach it does not link it.
pub fn install_loader(loader: Loader) {
    LOADER.get_or_init(|| loader);
}

/// What an extension's streams make of an included name.
pub enum Fetched {
    /// It is an ordinary file.
    Local,
    /// Its path and its source.
    Source(Str, Str),
    /// It could not be opened, and a warning has said why.
    Failed,
}

static FETCHER: OnceLock<fn(&Str) -> Result<Fetched>> = OnceLock::new();

/// Lets `include` read from stream wrappers.
pub fn install_fetcher(fetcher: fn(&Str) -> Result<Fetched>) {
    FETCHER.get_or_init(|| fetcher);
}

request_local! {
    static INCLUDED: NameTable<()>;
}

/// The entry script and the files that have been included, in order.
pub fn included_files() -> Vec<Str> {
    INCLUDED.with(|included| included.keys().cloned().collect())
}

/// Notes that a file is included, and says whether that is the first time.
pub fn note_included(path: &Str) -> bool {
    INCLUDED.with(|included| included.insert(path.clone(), ())).is_none()
}

const fn construct(name: Literal) -> FunctionDecl {
    FunctionDecl { name, kind: FunctionKind::Builtin, ..FunctionDecl::DEFAULT }
}

/// What backtraces show, by [`IncludeKind`] and then for `eval`.
static CONSTRUCTS: [FunctionDecl; 5] = [
    construct(literal!("include")),
    construct(literal!("include_once")),
    construct(literal!("require")),
    construct(literal!("require_once")),
    construct(literal!("eval")),
];

pub(crate) fn is_construct(decl: &FunctionDecl) -> bool {
    CONSTRUCTS.as_ptr_range().contains(&ptr::from_ref(decl))
}

enum Contents {
    Compiled(&'static Script),
    Text(Cow<'static, [u8]>),
}

/// Runs a file with the variables in `symbols`, and with the `$this` and scope of the running code.
pub fn include(kind: IncludeKind, path: &Value, symbols: &Symbols) -> Result<Value> {
    let (name, construct) = (path.to_str()?, &CONSTRUCTS[kind as usize]);
    if name.is_empty() {
        return Err(throw!(ValueError, "Path must not be empty"));
    }
    let is_once = matches!(kind, IncludeKind::IncludeOnce | IncludeKind::RequireOnce);
    let is_skipped = |path: &Str| is_once && INCLUDED.with(|included| included.contains_key(path));
    if is_skipped(&name) {
        return Ok(Value::TRUE);
    }
    let fetched = {
        frame!(Frame::new(construct, (), &[] as &[Value]).as_passed());
        FETCHER.get().map_or(Ok(Fetched::Local), |fetch| fetch(&name))?
    };
    let found = match fetched {
        Fetched::Local => locate(&name).and_then(|path| {
            let real = Str::new(path.as_os_str().as_bytes());
            if is_skipped(&real) {
                return Ok(None);
            }
            let contents = match embedded::find(&real) {
                Some((_, Node::File(embedded::File { script: Some(script), .. }))) => Contents::Compiled(script),
                Some((_, Node::File(embedded::File { contents: Some(bytes), .. }))) => Contents::Text(bytes.into()),
                _ => Contents::Text(fs::read(path)?.into()),
            };
            crate::Resource::reserve_id();
            Ok(Some((real, contents)))
        }),
        Fetched::Source(path, source) => {
            Ok((!is_skipped(&path)).then(|| (path, Contents::Text(source.to_vec().into()))))
        }
        Fetched::Failed => return refuse(kind, &name, None),
    };
    match found {
        Ok(None) => Ok(Value::TRUE),
        Ok(Some((path, contents))) => {
            note_included(&path);
            let script = match contents {
                Contents::Compiled(script) => script,
                Contents::Text(source) => load(&path, &source, Origin::File)?,
            };
            run(construct, script, &[path.into()], symbols)
        }
        Err(error) => refuse(kind, &name, Some(&error)),
    }
}

/// Runs `code` as [`include`] runs a file.
pub fn eval(code: &Value, symbols: &Symbols) -> Result<Value> {
    let (code, Location { file, line }) = (code.to_str()?, Location::current());
    run(&CONSTRUCTS[4], load(&text!("{file}({line}) : eval()'d code"), &code, Origin::Eval)?, &[], symbols)
}

fn load(path: &Str, source: &[u8], origin: Origin) -> Result<&'static Script> {
    let loader = LOADER
        .get()
        .ok_or_else(|| throw!(Error, "Cannot load {path}: this program was built without the interpreter"))?;
    Ok(loader(path, source, origin))
}

/// The real path of the file that `name` means.
pub fn locate(name: &[u8]) -> io::Result<PathBuf> {
    let as_path = |bytes: &[u8]| PathBuf::from(OsStr::from_bytes(bytes));
    let path = as_path(name.strip_prefix(b"file://").unwrap_or(name));
    if path.is_absolute() || path.starts_with(".") || path.starts_with("..") {
        return real_path(&path);
    }
    let (search, running) = (ini::get("include_path").unwrap_or_default(), as_path(&Location::current().file));
    let mut folders = search
        .split(|&byte| byte == b':')
        .filter(|folder| !folder.is_empty())
        .map(as_path)
        .chain(running.parent().map(Path::to_owned));
    folders.find_map(|folder| real_path(&folder.join(&path)).ok()).map_or_else(|| real_path(&path), Ok)
}

/// The executable's own files come before the disk's.
fn real_path(path: &Path) -> io::Result<PathBuf> {
    let absolute = if path.is_absolute() { Cow::Borrowed(path) } else { std::path::absolute(path)?.into() };
    match embedded::find(absolute.as_os_str().as_bytes()) {
        Some((real, _)) => Ok(OsStr::from_bytes(&real).into()),
        None => path.canonicalize(),
    }
}

fn refuse(kind: IncludeKind, name: &[u8], error: Option<&io::Error>) -> Result<Value> {
    let (construct, search) = (CONSTRUCTS[kind as usize].name, ini::get("include_path").unwrap_or_default());
    let name = Text(name.split(|&byte| byte == 0).next().unwrap_or_default());
    let frame = Frame::new(&CONSTRUCTS[kind as usize], (), &[] as &[Value]).as_passed();
    let pushed = frame.push();
    if let Some(error) = error.filter(|error| error.raw_os_error().is_some()) {
        let reason = error.to_string();
        diagnose!(
            WARNING,
            "{construct}({name}): Failed to open stream: {}",
            reason.split(" (os error").next().unwrap_or_default()
        )?;
    } else if error.is_some() {
        diagnose!(WARNING, "{construct}(): Filename cannot contain null bytes")?;
    }
    if matches!(kind, IncludeKind::Require | IncludeKind::RequireOnce) {
        drop(pushed);
        return Err(throw!(Error, "Failed opening required '{name}' (include_path='{search}')"));
    }
    diagnose!(WARNING, "{construct}(): Failed opening '{name}' for inclusion (include_path='{search}')")
        .map(|()| Value::FALSE)
}

fn run(construct: &'static FunctionDecl, script: &Script, arguments: &[Value], symbols: &Symbols) -> Result<Value> {
    if let Some(notice) = script.notices.iter().find(|notice| notice.level.contains(Level::PARSE)) {
        let class =
            if notice.level == Level::PARSE { classes::ParseError::class() } else { classes::CompileError::class() };
        let error = exception::create(class, notice.message.to_str())?;
        exception::relocate(&error, Location::of(Some(script.file), notice.line));
        return Err(error.into());
    }
    if ptr::eq(construct, &CONSTRUCTS[4]) { script.load() } else { script.load_included() }?;
    let Some(main) = script.main else { return Ok(Value::NULL) };
    let (this, scope, called) =
        frame::with_user(|frame| Some((frame.this(), frame.scope(), frame.called()))).unwrap_or_default();
    frame!(Frame::new(construct, (), arguments).as_passed());
    // Each run of a file starts its `static` variables afresh.
    let variables =
        (!main.variables.is_empty()).then(|| main.variables.iter().map(|_| crate::Slot::undefined()).collect());
    symbols.lend(|| (main.entry)(&Callee { this, scope, called, variables, ..Callee::function(main) }, &mut []))
}

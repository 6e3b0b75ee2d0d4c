//! Wrappers: which code opens a path or a URL.

use std::os::unix::ffi::OsStrExt;
use std::sync::RwLock;

use php2rs::ini::{self, Setting};
use php2rs::script::{self, Fetched};
use php2rs::{Array, Resource, Result, Str, complain, diagnose, php_function, request_local, text, throw, type_error};

use super::user::UserWrapper;
use super::{Handle, Stream, context, data, descriptor, php, running};
use crate::constants;
use crate::file::basedir;

constants! {
    functions: [stream_wrapper_register, stream_register_wrapper, stream_wrapper_unregister, stream_wrapper_restore, stream_get_wrappers],
    settings: [
        Setting::new("allow_url_fopen", "1").system(),
        Setting::new("allow_url_include", "0").system(),
        Setting::new("default_socket_timeout", "60"),
        Setting::unset("sys_temp_dir").system(),
        Setting::new("auto_detect_line_endings", "0").on_change(super::read::detect_line_endings),
    ],
    ;
    STREAM_USE_PATH = 1, STREAM_IGNORE_URL = 2, STREAM_REPORT_ERRORS = 8, STREAM_MUST_SEEK = 16, STREAM_URL_STAT_LINK = 1, STREAM_URL_STAT_QUIET = 2,
    STREAM_MKDIR_RECURSIVE = 1, STREAM_IS_URL = 1, STREAM_OPTION_BLOCKING = 1, STREAM_OPTION_READ_TIMEOUT = 4, STREAM_OPTION_READ_BUFFER = 2,
    STREAM_OPTION_WRITE_BUFFER = 3, STREAM_BUFFER_NONE = 0, STREAM_BUFFER_LINE = 1, STREAM_BUFFER_FULL = 2, STREAM_CAST_AS_STREAM = 0,
    STREAM_CAST_FOR_SELECT = 3, STREAM_META_TOUCH = 1, STREAM_META_OWNER_NAME = 2, STREAM_META_OWNER = 3, STREAM_META_GROUP_NAME = 4,
    STREAM_META_GROUP = 5, STREAM_META_ACCESS = 6,
}

/// A stream, or why there is none.
pub type Opened<T> = std::result::Result<T, Str>;

pub type Opener = fn(&Str, &Request<'_>) -> Result<Opened<Handle>>;

/// The reason when a wrapper gives none.
pub const FAILED: &str = "operation failed";

const FOR_SCRIPT: i64 = 128;

/// How to open a stream.
pub struct Request<'a> {
    pub mode: Str,
    /// What a program's `stream_open` gets as `$options`.
    pub options: i64,
    pub context: Option<&'a Resource>,
}

impl<'a> Request<'a> {
    pub fn new(mode: impl Into<Str>, use_include_path: bool, context: Option<&'a Resource>) -> Self {
        Self { mode: mode.into(), options: use_include_path.into(), context }
    }

    pub(super) fn is_script(&self) -> bool {
        self.options & FOR_SCRIPT != 0
    }

    #[inline]
    pub fn register(&self, mut stream: Stream, wrapper: &'static str, uri: &Str) -> Handle {
        let has_inner = matches!(stream.transport.label(), "TEMP" | "RFC2397");
        stream.context = self.context.filter(|_| wrapper != "plainfile").cloned().into();
        (stream.wrapper, stream.uri) = (Some(wrapper), Some(uri.clone()));
        let handle = stream.register();
        if has_inner {
            Resource::reserve_id();
        }
        handle
    }
}

#[derive(Clone)]
pub(crate) enum Wrapper {
    Plain,
    Glob,
    Data,
    Builtin(&'static str, Opener),
    User(UserWrapper),
}

impl Wrapper {
    pub(crate) fn label(&self) -> &'static str {
        match self {
            Self::Plain => "plainfile",
            Self::Glob => "glob",
            Self::Data => "RFC2397",
            Self::Builtin(label, _) => label,
            Self::User(_) => "user-space",
        }
    }

    pub(crate) fn is_remote(&self) -> bool {
        matches!(self, Self::Data | Self::User(UserWrapper { is_remote: true, .. }))
    }
}

static INSTALLED: RwLock<Vec<(&str, &str, Opener)>> = RwLock::new(Vec::new());

/// Adds an extension's wrapper, from its `install_handlers`.
pub fn install(scheme: &'static str, label: &'static str, opener: Opener) {
    INSTALLED.write().iter_mut().for_each(|installed| installed.push((scheme, label, opener)));
}

struct Table(Vec<(Str, Wrapper)>);

impl Default for Table {
    fn default() -> Self {
        let installed = INSTALLED.read().map(|installed| installed.clone()).unwrap_or_default();
        let installed = installed.into_iter().map(|(scheme, label, opener)| (scheme, Wrapper::Builtin(label, opener)));
        let own = [
            ("php", Wrapper::Builtin("PHP", php::open)),
            ("file", Wrapper::Plain),
            ("glob", Wrapper::Glob),
            ("data", Wrapper::Data),
        ];
        Self(installed.chain(own).map(|(scheme, wrapper)| (scheme.into(), wrapper)).collect())
    }
}

impl Table {
    #[inline(always)]
    fn get(&self, scheme: &[u8]) -> Option<Wrapper> {
        self.0.iter().find(|(known, _)| known.as_bytes() == scheme).map(|(_, wrapper)| wrapper.clone())
    }
}

request_local! {
    static TABLE: Table;
/// Set while a program's wrapper opens a script, which it must not fetch from a URL.
static IS_INCLUDING: bool;
}

fn is_scheme_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
}

pub(crate) fn scheme(path: &[u8]) -> Option<&[u8]> {
    let (scheme, rest) = path.split_at(path.iter().position(|byte| !is_scheme_byte(byte))?);
    (scheme.len() > 1 && (rest.starts_with(b"://") || (scheme == b"data" && rest.starts_with(b":")))).then_some(scheme)
}

/// The wrapper for a path, and the path as that takes it. Only a `loud` look-up says why there is none.
pub(crate) fn locate(path: &Str, is_loud: bool) -> Result<Option<(Wrapper, Str)>> {
    let refuse = |message: Str| if is_loud { complain!(WARNING, "{message}").map(|()| None) } else { Ok(None) };
    let mut local = path.clone();
    match scheme(path) {
        Some(scheme) if scheme.eq_ignore_ascii_case(b"file") => {
            let rest = &path[b"file://".len()..];
            let rest = if rest.get(..10).is_some_and(|host| host.eq_ignore_ascii_case(b"localhost/")) {
                &rest[9..]
            } else {
                rest
            };
            if !rest.is_empty() && !rest.starts_with(b"/") {
                return refuse(text!("Remote host file access not supported, {path}"));
            }
            local = if rest.is_empty() { "/".into() } else { rest.into() };
        }
        Some(scheme) => match TABLE.with(|table| table.get(scheme).or_else(|| table.get(&scheme.to_ascii_lowercase())))
        {
            Some(wrapper) if wrapper.is_remote() && !ini::flag("allow_url_fopen") => {
                return refuse(text!(
                    "{}:// wrapper is disabled in the server configuration by allow_url_fopen=0",
                    Str::new(scheme)
                ));
            }
            Some(wrapper) => return Ok(Some((wrapper, local))),
            None => complain!(
                WARNING,
                "Unable to find the wrapper \"{}\" - did you forget to enable it when you configured PHP?",
                Str::new(&scheme[..scheme.len().min(31)])
            )?,
        },
        None => {}
    }
    match TABLE.with(|table| table.get(b"file")) {
        Some(wrapper) => Ok(Some((wrapper, local))),
        None => refuse("file:// wrapper is disabled in the server configuration".into()),
    }
}

/// Finds a file along `include_path`, whose entries may be URLs.
pub(crate) fn resolve(name: &Str) -> Result<Option<Str>> {
    if scheme(name).is_some() && !name.starts_with(b"file:///") {
        return Ok(None);
    }
    let search = ini::get("include_path").unwrap_or_default();
    let mut rest =
        if [&b"/"[..], b"./", b"../"].iter().any(|start| name.starts_with(start)) { &[][..] } else { &search[..] };
    while memchr::memmem::find(rest, b"://").is_some() {
        let skipped = scheme(rest).map_or(0, |scheme| scheme.len() + 1);
        let end = memchr::memchr(b':', &rest[skipped..]).map_or(rest.len(), |colon| skipped + colon);
        let candidate = text!("{}/{name}", Str::new(&rest[..end]));
        if crate::file::status::look_up(&candidate, false, true)?.is_some() {
            return Ok(if skipped > 0 { Some(candidate) } else { crate::file::path::real(&candidate) });
        }
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    Ok(script::locate(name).ok().map(|path| path.as_os_str().as_bytes().into()))
}

/// Opens a stream, and leaves a failure for the caller to report.
pub fn try_open(path: &Str, request: &Request<'_>) -> Result<Opened<Handle>> {
    if path.is_empty() {
        return Err(throw!(ValueError, "Path must not be empty"));
    }
    php2rs::check_stack(php2rs::Here)?;
    let resolved = if request.options & STREAM_USE_PATH == 0 { None } else { resolve(path)? };
    let path = resolved.as_ref().unwrap_or(path);
    let unsuitable = || Ok(Err("no suitable wrapper could be found".into()));
    let Some((wrapper, local)) = locate(path, true)? else { return unsuitable() };
    let is_remote = wrapper.is_remote();
    let is_script = request.is_script() || IS_INCLUDING.with(|is_including| *is_including);
    if is_remote && is_script && !ini::flag("allow_url_include") {
        let scheme = Str::new(scheme(path).unwrap_or_default());
        complain!(WARNING, "{scheme}:// wrapper is disabled in the server configuration by allow_url_include=0")?;
        return unsuitable();
    }
    let stream = match &wrapper {
        Wrapper::Plain if !basedir::check(&local)? => Err(basedir::REFUSED.into()),
        Wrapper::Plain => descriptor::open(&local, &request.mode),
        Wrapper::Data => data::open(&local, &request.mode),
        Wrapper::Glob => Err("wrapper does not support stream open".into()),
        Wrapper::Builtin(_, open) => return open(&local, request),
        Wrapper::User(user) => {
            let outer = IS_INCLUDING.with(|is_including| std::mem::replace(is_including, is_script));
            let opened = user.open(&local, request);
            IS_INCLUDING.with(|is_including| *is_including = outer);
            opened?
        }
    };
    Ok(stream.map(|stream| request.register(Stream { is_remote, ..stream }, wrapper.label(), path)))
}

/// Opens a stream, or warns.
pub fn open(path: &Str, request: &Request<'_>) -> Result<Option<Handle>> {
    try_open(path, request)?.map_or_else(
        |reason| diagnose!(WARNING, "{}({path}): Failed to open stream: {reason}", running()).map(|()| None),
        |stream| Ok(Some(stream)),
    )
}

/// Reads what `include` names, unless it is an ordinary file.
pub(crate) fn fetch_script(name: &Str) -> Result<Fetched> {
    let context = context::default();
    let searches_urls = ini::get("include_path").is_some_and(|search| memchr::memmem::find(&search, b"://").is_some());
    let has_plain_files = TABLE.with(|table| matches!(table.get(b"file"), Some(Wrapper::Plain)));
    let is_refused = basedir::is_set() && resolve(name)?.is_some_and(|path| !basedir::allows(&path));
    if name.contains(&0)
        || (has_plain_files
            && !is_refused
            && !searches_urls
            && scheme(name).is_none_or(|_| name.starts_with(b"file:///")))
    {
        return Ok(Fetched::Local);
    }
    let path = resolve(name)?.unwrap_or_else(|| name.clone());
    let request = Request { mode: "rb".into(), options: FOR_SCRIPT | 1 << 14 | 1 << 16, context: Some(&context) };
    let Some(stream) = open(&path, &request)? else { return Ok(Fetched::Failed) };
    stream.closing(|stream| {
        let user = stream.downcast::<super::user::UserStream>();
        user.map(|user| user.prepare_for_script()).transpose()?;
        let path = user.and_then(|user| user.opened_path.clone()).unwrap_or(path);
        Ok(Fetched::Source(path, stream.read_all(None)?))
    })
}

#[php_function(alias = "stream_register_wrapper")]
fn stream_wrapper_register(protocol: &Str, class: &Str, #[default(0)] flags: i64) -> Result<bool> {
    let class =
        php2rs::class::load(class)?.ok_or_else(|| type_error!(2, "must be a valid class name, {class} given"))?;
    Resource::reserve_id();
    if TABLE.with(|table| table.get(protocol)).is_some() {
        return complain!(WARNING, "Protocol {protocol}:// is already defined.").map(|()| false);
    }
    if !protocol.iter().all(is_scheme_byte) {
        return complain!(
            WARNING,
            "Invalid protocol scheme specified. Unable to register wrapper class {} to {protocol}://",
            class.name
        )
        .map(|()| false);
    }
    let wrapper = Wrapper::User(UserWrapper { class, is_remote: flags & STREAM_IS_URL != 0 });
    TABLE.with(|table| table.0.push((protocol.clone(), wrapper)));
    Ok(true)
}

#[php_function]
fn stream_wrapper_unregister(protocol: &Str) -> Result<bool> {
    if TABLE.with(|table| table.0.extract_if(.., |(known, _)| known == protocol).count()) == 0 {
        return complain!(WARNING, "Unable to unregister URL wrapper for {protocol}://").map(|()| false);
    }
    Ok(true)
}

#[php_function]
fn stream_wrapper_restore(protocol: &Str) -> Result<bool> {
    let Some(original) = Table::default().get(protocol) else {
        return complain!(WARNING, "{protocol}:// never existed, nothing to restore").map(|()| false);
    };
    if TABLE.with(|table| table.get(protocol)).is_some_and(|wrapper| !matches!(wrapper, Wrapper::User(_))) {
        return complain!(NOTICE, "{protocol}:// was never changed, nothing to restore").map(|()| true);
    }
    TABLE.with(|table| {
        table.0.retain(|(known, _)| known != protocol);
        table.0.push((protocol.clone(), original));
    });
    Ok(true)
}

#[php_function]
pub(crate) fn stream_get_wrappers() -> Array {
    TABLE.with(|table| table.0.iter().map(|(scheme, _)| scheme).collect())
}

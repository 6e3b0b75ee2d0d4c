//! The `php://` streams.

use std::cell::Cell;
use std::os::fd::BorrowedFd;

use php2rs::{Array, Resource, Result, Str, Value, complain, literal, lowercase, output, request_local, text, throw};
use rustix::stdio;

use super::descriptor::{self, Descriptor, Fd};
use super::memory::Memory;
use super::wrapper::{self, FAILED, Opened, Request};
use super::{Handle, Stream, Transport, filter, reason};
use crate::http::{self, incoming::Input};

php2rs::export! {
    computed: [STDIN = || standard(0), STDOUT = || standard(1), STDERR = || standard(2)],
}

const STANDARD: [(&str, &str, BorrowedFd<'static>); 3] = [
    ("php://stdin", "rb", stdio::stdin()),
    ("php://stdout", "wb", stdio::stdout()),
    ("php://stderr", "wb", stdio::stderr()),
];

request_local! {
    static CONSTANTS: Vec<Resource>;
}

/// These take the first three resource numbers.
pub(crate) fn open_standard() {
    let streams = STANDARD.map(|(uri, mode, fd)| {
        let stream = Descriptor::new(Fd::Standard(fd)).into_stream(mode);
        Stream { uri: Some(uri.into()), wrapper: Some("PHP"), ..stream }.register().resource
    });
    CONSTANTS.with(|constants| constants.extend(streams));
}

fn standard(index: usize) -> Result<Value> {
    Resource::make_deferred();
    Ok(CONSTANTS.with(|constants| constants.get(index).cloned()).into())
}

struct Output;

impl Transport for Output {
    fn label(&self) -> &'static str {
        "Output"
    }

    fn read(&self, _: &mut [u8], eof: &Cell<bool>) -> Result<Option<usize>> {
        eof.set(true);
        Ok(None)
    }

    fn write(&self, bytes: &[u8]) -> Result<Option<usize>> {
        output::write(bytes).map(|()| Some(bytes.len()))
    }
}

#[inline(always)]
fn memory(label: &'static str, mode: &[u8], limit: Option<usize>) -> Stream {
    let (appends, is_read_only) = (mode.contains(&b'a'), !mode.iter().any(|byte| b"wa+".contains(byte)));
    let memory =
        Memory { label, is_read_only, appends, limit, metadata: limit.map(|_| Array::new()), ..Memory::default() };
    Stream::new(
        memory,
        match (appends, is_read_only) {
            (true, _) => literal!("a+b"),
            (_, true) => literal!("rb"),
            _ => literal!("w+b"),
        }
        .to_str(),
    )
}

fn duplicate(number: usize, mode: &Str) -> Opened<Stream> {
    let Some((_, _, fd)) = STANDARD.get(number) else {
        let path = text!("/dev/fd/{number}");
        // Opening it anew must not empty it.
        let stream = descriptor::open(&path, &if mode.starts_with(b"r") { mode.clone() } else { "a".into() });
        return stream.map(|stream| Stream { mode: mode.clone(), ..stream }).map_err(|_| {
            text!("Error duping file descriptor {number}; possibly it doesn't exist: [9]: Bad file descriptor")
        });
    };
    Ok(Descriptor::new(Fd::Owned(rustix::io::dup(fd).map_err(reason)?)).into_stream(mode.clone()))
}

pub(super) fn open(url: &Str, request: &Request<'_>) -> Result<Opened<Handle>> {
    let (path, mode) = (url.get(b"php://".len()..).unwrap_or_default(), &request.mode);
    let lower = lowercase(url);
    let name = &lower[url.len() - path.len()..];
    let number = |digits: &[u8]| str::from_utf8(digits).ok()?.parse::<i64>().ok();
    if request.is_script() && !name.starts_with(b"filter/") && !php2rs::ini::flag("allow_url_include") {
        return Ok(Err(FAILED.into()));
    }
    let stream = match name {
        b"memory" => Ok(memory("MEMORY", mode, None)),
        b"output" => Ok(Stream::new(Output, "wb")),
        b"input" => Ok(Stream::new(Input::new(http::form::unconsumed().unwrap_or_default()), "rb")),
        b"stdin" => duplicate(0, mode),
        b"stdout" => duplicate(1, mode),
        b"stderr" => duplicate(2, mode),
        [b't', b'e', b'm', b'p', rest @ ..] => {
            let limit = rest.strip_prefix(b"/maxmemory:").map_or(2 << 20, |digits| number(digits).unwrap_or(0));
            let limit =
                usize::try_from(limit).map_err(|_| php2rs::value_error!(2, "must be greater than or equal to 0"))?;
            Ok(memory("TEMP", mode, Some(limit)))
        }
        [b'f', b'd', b'/', digits @ ..] => {
            let most = rustix::process::getrlimit(rustix::process::Resource::Nofile).current.unwrap_or(u64::MAX);
            match number(digits) {
                None => Err("php://fd/ stream must be specified in the form php://fd/<orig fd>".into()),
                Some(number) if number as u64 >= most => {
                    Err(text!("The file descriptors must be non-negative numbers smaller than {most}"))
                }
                Some(number) => duplicate(number as usize, mode),
            }
        }
        _ if name.starts_with(b"filter/") => return filtered(&path[b"filter".len()..], request),
        _ => complain!(WARNING, "Invalid php:// URL specified").map(|()| Err(FAILED.into()))?,
    };
    Ok(stream.map(|stream| request.register(stream, "PHP", url)))
}

fn filtered(path: &[u8], request: &Request<'_>) -> Result<Opened<Handle>> {
    let marker = b"/resource=";
    let at = memchr::memmem::find(path, marker).ok_or_else(|| throw!(Error, "No URL resource specified"))?;
    let Ok(stream) = wrapper::try_open(&path[at + marker.len()..].into(), request)? else {
        return Ok(Err(FAILED.into()));
    };
    for part in path[..at].split(|&byte| byte == b'/') {
        let part = crate::url::encode::urldecode(&part.into());
        let (names, sides) = match (part.strip_prefix(b"read="), part.strip_prefix(b"write=")) {
            (Some(names), _) => (names, filter::READ),
            (_, Some(names)) => (names, filter::WRITE),
            _ => (&part[..], filter::sides_of(&request.mode)),
        };
        for name in names.split(|&byte| byte == b'|').filter(|name| !name.is_empty()).map(Str::new) {
            match filter::attach(&stream, &name, sides, None, true) {
                Ok(Some(_)) => {}
                failure => _ = php2rs::finally(failure, || complain!(WARNING, "Unable to create filter ({name})"))?,
            }
        }
    }
    Ok(Ok(stream))
}

//! Opening clients and servers.

use std::os::fd::{AsFd, OwnedFd};

use php2rs::{
    Array, NameTable, OrFalse, Ref, Resource, Result, Str, complain, php_function, request_local, text, value_error,
};
use rustix::event::PollFlags;
use rustix::io::{Errno, ioctl_fionbio};
use rustix::net::{self, AddressFamily, SocketAddrAny, SocketFlags, SocketType, sockopt};

use super::address::{self, Failure, Outcome};
use super::{Socket, patience, wait};
use crate::constants;
use crate::stream::context::{self, ContextArg};
use crate::stream::{Handle, Stream};

constants! {
    functions: [stream_socket_client, stream_socket_server, fsockopen, pfsockopen, stream_get_transports],
    ;
    STREAM_CLIENT_PERSISTENT = 1, STREAM_CLIENT_ASYNC_CONNECT = 2, STREAM_CLIENT_CONNECT = 4, STREAM_SERVER_BIND = 4, STREAM_SERVER_LISTEN = 8,
}

/// Each scheme, its streams' label, and its kind of socket.
const TRANSPORTS: [(&str, &str, SocketType); 4] = [
    ("tcp", "tcp_socket", SocketType::STREAM),
    ("udp", "udp_socket", SocketType::DGRAM),
    ("unix", "unix_socket", SocketType::STREAM),
    ("udg", "udg_socket", SocketType::DGRAM),
];

request_local! {
    static PERSISTENT: NameTable<Resource>;
}

fn is_set(context: Option<&Resource>, name: &str) -> Option<bool> {
    Some(context::option(context?, "socket", name)?.is_truthy())
}

/// Makes a socket for each address that `target` means, until `prepare` succeeds with one.
fn open(
    target: &Str,
    context: Option<&Resource>,
    prepare: impl Fn(&OwnedFd, &SocketAddrAny) -> Outcome<()>,
) -> Result<Outcome<Handle>> {
    let (scheme, rest) = crate::stream::wrapper::scheme(target)
        .and_then(|scheme| Some((scheme, target.get(scheme.len() + 3..)?)))
        .unwrap_or((b"tcp", target));
    let Some(&(name, label, kind)) = TRANSPORTS.iter().find(|(name, ..)| name.as_bytes() == scheme) else {
        let scheme = Str::new(&scheme[..scheme.len().min(31)]);
        return Ok(Err(Failure(
            0,
            text!(
                "Unable to find the socket transport \"{scheme}\" - did you forget to enable it when you configured PHP?"
            ),
        )));
    };
    let addresses = if matches!(name, "tcp" | "udp") { address::internet(rest)? } else { address::local(rest)? };
    let attempt = |address: &SocketAddrAny| {
        let fd = net::socket_with(address.address_family(), kind, SocketFlags::CLOEXEC, None)?;
        // An option that this kind of socket lacks is ignored.
        _ = is_set(context, "tcp_nodelay").map(|on| sockopt::set_tcp_nodelay(&fd, on));
        _ = is_set(context, "so_broadcast").map(|on| sockopt::set_socket_broadcast(&fd, on));
        _ = is_set(context, "so_reuseport").map(|on| sockopt::set_socket_reuseport(&fd, on));
        _ = is_set(context, "ipv6_v6only").map(|on| sockopt::set_ipv6_v6only(&fd, on));
        prepare(&fd, address).map(|()| fd)
    };
    #[expect(clippy::manual_try_fold, reason = "it goes on after a failure")]
    let first_to_work = |addresses: Vec<_>| {
        addresses
            .iter()
            .fold(Err(Errno::NOENT.into()), |outcome: Outcome<_>, address| outcome.or_else(|_| attempt(address)))
    };
    Ok(addresses.and_then(first_to_work).map(|fd| {
        Stream { uri: Some(target.clone()), context: context.cloned().into(), ..Socket::stream(fd, label) }.register()
    }))
}

fn connect(target: &Str, timeout: Option<f64>, flags: i64, context: Option<&Resource>) -> Result<Outcome<Handle>> {
    let is_persistent = flags & STREAM_CLIENT_PERSISTENT != 0;
    if is_persistent
        && let Some(stream) = PERSISTENT.with(|known| known.get(target).and_then(Handle::of))
        && !stream.is_at_end()?
    {
        return Ok(Ok(stream));
    }
    let source = context.and_then(|context| context::option(context, "socket", "bindto")?.into_str());
    let sources = match source.map(|source| address::internet(&source)).transpose()?.transpose() {
        Ok(sources) => sources.unwrap_or_default(),
        Err(failure) => return Ok(Err(failure)),
    };
    let stream = open(target, context, |fd, address| {
        sources
            .iter()
            .find(|source| source.address_family() == address.address_family())
            .map(|source| net::bind(fd, source))
            .transpose()?;
        if flags & (STREAM_CLIENT_CONNECT | STREAM_CLIENT_ASYNC_CONNECT) == 0 {
            return Ok(());
        }
        ioctl_fionbio(fd, true)?;
        match net::connect(fd, address) {
            Err(Errno::INPROGRESS) if flags & STREAM_CLIENT_ASYNC_CONNECT != 0 => {}
            Err(Errno::INPROGRESS) => {
                wait(fd.as_fd(), PollFlags::OUT, patience(timeout))?;
                sockopt::socket_error(fd)??;
            }
            outcome => outcome?,
        }
        Ok(ioctl_fionbio(fd, false)?)
    })?;
    if let (true, Ok(stream)) = (is_persistent, &stream) {
        PERSISTENT.with(|known| known.insert(target.clone(), stream.resource.clone()));
    }
    Ok(stream)
}

fn report(
    outcome: Outcome<Handle>,
    target: &[u8],
    code: Option<&Ref>,
    message: Option<&Ref>,
) -> Result<OrFalse<Resource>> {
    let (stream, Failure(number, text)) = match outcome {
        Ok(stream) => (Some(stream.resource), Failure(0, Str::default())),
        Err(failure) => {
            complain!(WARNING, "Unable to connect to {} ({})", Str::new(target), failure.1).map(|()| (None, failure))?
        }
    };
    code.map(|code| code.set(i64::from(number).into())).transpose()?;
    message.map(|message| message.set(text.into())).transpose()?;
    Ok(OrFalse(stream))
}

#[php_function]
fn stream_socket_client(
    address: &Str,
    #[default(null)] error_code: Option<&Ref>,
    #[default(null)] error_message: Option<&Ref>,
    #[default(null)] timeout: Option<f64>,
    #[default(STREAM_CLIENT_CONNECT)] flags: i64,
    #[default(null)] context: ContextArg,
) -> Result<OrFalse<Resource>> {
    if timeout.is_some_and(|timeout| !timeout.is_finite()) {
        return Err(value_error!(4, "must be a finite value"));
    }
    report(connect(address, timeout, flags, Some(&context.0))?, address, error_code, error_message)
}

#[php_function]
fn stream_socket_server(
    address: &Str,
    #[default(null)] error_code: Option<&Ref>,
    #[default(null)] error_message: Option<&Ref>,
    #[default(STREAM_SERVER_BIND | STREAM_SERVER_LISTEN)] flags: i64,
    #[default(null)] context: ContextArg,
) -> Result<OrFalse<Resource>> {
    let backlog = context::option(&context.0, "socket", "backlog").map_or(Ok(32), |backlog| backlog.to_int())?;
    let server = open(address, Some(&context.0), |fd, address| {
        if address.address_family() != AddressFamily::UNIX {
            sockopt::set_socket_reuseaddr(fd, true)?;
        }
        if flags & STREAM_SERVER_BIND != 0 {
            net::bind(fd, address)?;
            if flags & STREAM_SERVER_LISTEN != 0 {
                net::listen(fd, backlog as i32)?;
            }
        }
        Ok(())
    })?;
    report(server, address, error_code, error_message)
}

fn connect_to_port(
    host: &Str,
    port: i64,
    code: Option<&Ref>,
    message: Option<&Ref>,
    timeout: Option<f64>,
    flags: i64,
) -> Result<OrFalse<Resource>> {
    let most = u64::MAX / 1_000_000;
    if timeout.is_some_and(|timeout| timeout != -1.0 && !(0.0..=most as f64).contains(&timeout)) {
        return Err(value_error!(6, "timeout must be -1 or a value between 0 and {most}"));
    }
    let named = text!("{host}:{port}");
    report(
        connect(if port > 0 { &named } else { host }, timeout, STREAM_CLIENT_CONNECT | flags, None)?,
        &named,
        code,
        message,
    )
}

#[php_function]
fn fsockopen(
    hostname: &Str,
    #[default(-1)] port: i64,
    #[default(null)] error_code: Option<&Ref>,
    #[default(null)] error_message: Option<&Ref>,
    #[default(null)] timeout: Option<f64>,
) -> Result<OrFalse<Resource>> {
    connect_to_port(hostname, port, error_code, error_message, timeout, 0)
}

#[php_function]
fn pfsockopen(
    hostname: &Str,
    #[default(-1)] port: i64,
    #[default(null)] error_code: Option<&Ref>,
    #[default(null)] error_message: Option<&Ref>,
    #[default(null)] timeout: Option<f64>,
) -> Result<OrFalse<Resource>> {
    connect_to_port(hostname, port, error_code, error_message, timeout, STREAM_CLIENT_PERSISTENT)
}

#[php_function]
pub(crate) fn stream_get_transports() -> Array {
    TRANSPORTS.iter().map(|(name, ..)| *name).collect()
}

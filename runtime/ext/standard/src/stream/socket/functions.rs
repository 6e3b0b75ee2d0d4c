//! The functions of an open socket.

use std::os::fd::AsFd;

use php2rs::{
    Array, OrFalse, Ref, Resource, Result, Str, StrBuf, Value, complain, heap, output, php_function, value_error,
};
use rustix::event::PollFlags;
use rustix::net::{self, AddressFamily, Protocol, RecvFlags, SendFlags, Shutdown, SocketFlags, SocketType};

use super::{Socket, address, patience, wait};
use crate::constants;
use crate::stream::{Handle, Stream, reason};

constants! {
    functions: [stream_socket_accept, stream_socket_get_name, stream_socket_recvfrom, stream_socket_sendto, stream_socket_shutdown, stream_socket_pair, stream_socket_enable_crypto],
    ;
    STREAM_SHUT_RD = 0, STREAM_SHUT_WR = 1, STREAM_SHUT_RDWR = 2, STREAM_PF_INET = 2, STREAM_PF_INET6 = 10, STREAM_PF_UNIX = 1, STREAM_IPPROTO_IP = 0,
    STREAM_IPPROTO_TCP = 6, STREAM_IPPROTO_UDP = 17, STREAM_IPPROTO_ICMP = 1, STREAM_IPPROTO_RAW = 255, STREAM_SOCK_STREAM = 1, STREAM_SOCK_DGRAM = 2,
    STREAM_SOCK_RAW = 3, STREAM_SOCK_SEQPACKET = 5, STREAM_SOCK_RDM = 4, STREAM_PEEK = 2, STREAM_OOB = 1,
    STREAM_NOTIFY_RESOLVE = 1, STREAM_NOTIFY_CONNECT = 2, STREAM_NOTIFY_AUTH_REQUIRED = 3, STREAM_NOTIFY_MIME_TYPE_IS = 4, STREAM_NOTIFY_FILE_SIZE_IS = 5,
    STREAM_NOTIFY_REDIRECTED = 6, STREAM_NOTIFY_PROGRESS = 7, STREAM_NOTIFY_COMPLETED = 8, STREAM_NOTIFY_FAILURE = 9, STREAM_NOTIFY_AUTH_RESULT = 10,
    STREAM_NOTIFY_SEVERITY_INFO = 0, STREAM_NOTIFY_SEVERITY_WARN = 1, STREAM_NOTIFY_SEVERITY_ERR = 2,
    STREAM_CRYPTO_METHOD_ANY_CLIENT = 127, STREAM_CRYPTO_METHOD_TLS_CLIENT = 121, STREAM_CRYPTO_METHOD_ANY_SERVER = 126, STREAM_CRYPTO_METHOD_TLS_SERVER = 120,
}

#[php_function]
fn stream_socket_accept(
    socket: Handle,
    #[default(null)] timeout: Option<f64>,
    #[default(null)] peer_name: Option<&Ref>,
) -> Result<OrFalse<Resource>> {
    if timeout.is_some_and(|timeout| !timeout.is_finite()) {
        return Err(value_error!(2, "must be a finite value"));
    }
    let Some(server) = socket.downcast::<Socket>() else {
        return complain!(WARNING, "Accept failed: Unknown error").map(|()| OrFalse(None));
    };
    match wait(server.fd.as_fd(), PollFlags::IN, patience(timeout))
        .and_then(|()| net::acceptfrom_with(&server.fd, SocketFlags::CLOEXEC))
    {
        Ok((fd, peer)) => {
            _ = net::sockopt::tcp_nodelay(&server.fd).map(|on| net::sockopt::set_tcp_nodelay(&fd, on));
            peer_name.map(|name| name.set(address::spell(peer).into())).transpose()?;
            Ok(OrFalse(Some(
                Stream { context: socket.context.clone(), ..Socket::stream(fd, server.label) }.register().resource,
            )))
        }
        Err(error) => complain!(WARNING, "Accept failed: {}", reason(error)).map(|()| OrFalse(None)),
    }
}

#[php_function]
fn stream_socket_get_name(socket: Handle, remote: bool) -> OrFalse<Str> {
    let ask = |Socket { fd, .. }: &Socket| if remote { net::getpeername(fd).ok()? } else { net::getsockname(fd).ok() };
    OrFalse(Some(address::spell(socket.downcast().and_then(ask))).filter(|name| !name.is_empty()))
}

#[php_function]
fn stream_socket_recvfrom(
    socket: Handle,
    length: i64,
    #[default(0)] flags: i64,
    #[default(null)] address: Option<&Ref>,
) -> Result<OrFalse<Str>> {
    address.map(|address| address.set(Value::NULL)).transpose()?;
    if length < 1 {
        return Err(value_error!(2, "must be greater than 0"));
    }
    let Some(Socket { fd, .. }) = socket.downcast() else { return Ok(OrFalse(None)) };
    let mut bytes = StrBuf::new();
    heap::reserve(length as usize)?;
    bytes.push_repeated(0, length as usize);
    output::flush();
    let flags = RecvFlags::from_bits_retain((flags & (STREAM_OOB | STREAM_PEEK)) as u32);
    let Ok((count, _, sender)) = net::recvfrom(fd, &mut bytes[..], flags) else { return Ok(OrFalse(None)) };
    address.map(|address| address.set(address::spell(sender).into())).transpose()?;
    Ok(OrFalse(Some(Str::new(&bytes[..count]))))
}

#[php_function]
fn stream_socket_sendto(
    socket: Handle,
    data: &Str,
    #[default(0)] flags: i64,
    #[default("")] address: &Str,
) -> Result<OrFalse<i64>> {
    let Some(Socket { fd, .. }) = socket.downcast() else { return Ok(OrFalse(Some(-1))) };
    let flags = SendFlags::from_bits_retain((flags & STREAM_OOB) as u32) | SendFlags::NOSIGNAL;
    let sent = match (!address.is_empty()).then(|| address::internet(address)).transpose()? {
        None => net::send(fd, data, flags),
        Some(Ok(targets)) if !targets.is_empty() => net::sendto(fd, data, flags, &targets[0]),
        Some(_) => {
            return complain!(WARNING, "Failed to parse `{address}' into a valid network address")
                .map(|()| OrFalse(None));
        }
    };
    Ok(OrFalse(Some(
        sent.map_or_else(|error| complain!(WARNING, "{}\n", reason(error)).map(|()| -1), |count| Ok(count as i64))?,
    )))
}

#[php_function]
fn stream_socket_shutdown(stream: Handle, mode: i64) -> Result<bool> {
    let how = match mode {
        STREAM_SHUT_RD => Shutdown::Read,
        STREAM_SHUT_WR => Shutdown::Write,
        STREAM_SHUT_RDWR => Shutdown::Both,
        _ => return Err(value_error!(2, "must be one of STREAM_SHUT_RD, STREAM_SHUT_WR, or STREAM_SHUT_RDWR")),
    };
    Ok(stream.downcast().is_some_and(|Socket { fd, .. }| net::shutdown(fd, how).is_ok()))
}

#[php_function]
fn stream_socket_pair(domain: i64, r#type: i64, protocol: i64) -> Result<OrFalse<Array>> {
    let protocol = std::num::NonZero::new(protocol as u32).map(Protocol::from_raw);
    match net::socketpair(
        AddressFamily::from_raw(domain as _),
        SocketType::from_raw(r#type as _),
        SocketFlags::empty(),
        protocol,
    ) {
        Ok(ends) => Ok(OrFalse(Some(Array::list(
            <[_; 2]>::from(ends).map(|fd| Socket::stream(fd, "generic_socket").register().resource.into()),
        )))),
        Err(error) => complain!(WARNING, "Failed to create sockets: [{}]: {}", error.raw_os_error(), reason(error))
            .map(|()| OrFalse(None)),
    }
}

/// This is what PHP does without its openssl extension.
#[php_function(returns = "int|bool")]
fn stream_socket_enable_crypto(
    _stream: Handle,
    _enable: bool,
    #[default(null)] _crypto_method: Option<i64>,
    #[default(null)] _session_stream: Option<&Resource>,
) -> Result<bool> {
    complain!(WARNING, "This stream does not support SSL/crypto").map(|()| false)
}

//! Socket addresses as programs write them.

use std::net::{SocketAddr, ToSocketAddrs};

use php2rs::{Result, Str, complain, text};
use rustix::io::Errno;
use rustix::net::{SocketAddrAny, SocketAddrUnix};

use crate::stream::reason;

/// What a program gets as `$error_code` and `$error_message`.
pub(super) struct Failure(pub(super) i32, pub(super) Str);

impl From<Errno> for Failure {
    fn from(error: Errno) -> Self {
        Self(error.raw_os_error(), reason(error))
    }
}

pub(super) type Outcome<T> = std::result::Result<T, Failure>;

pub(super) fn internet(address: &[u8]) -> Result<Outcome<Vec<SocketAddrAny>>> {
    let (parts, version) = match address.strip_prefix(b"[") {
        Some(rest) => (memchr::memmem::find(rest, b"]:").map(|end| (&rest[..end], &rest[end + 2..])), "IPv6 "),
        None => (memchr::memrchr(b':', address).map(|end| (&address[..end], &address[end + 1..])), ""),
    };
    let Some((host, port)) = parts.filter(|(_, port)| !port.is_empty()) else {
        return Ok(Err(Failure(0, text!("Failed to parse {version}address \"{}\"", Str::new(address)))));
    };
    let (host, port) = (String::from_utf8_lossy(host), php2rs::convert::str_to_int(port) as u16);
    match (&*host, port).to_socket_addrs() {
        Ok(found) => Ok(Ok(found.map(SocketAddrAny::from).collect())),
        Err(error) => {
            let error = error.to_string();
            let message = text!(
                "php_network_getaddresses: getaddrinfo for {host} failed: {}",
                error.rsplit(": ").next().unwrap_or_default()
            );
            complain!(WARNING, "{message}").map(|()| Err(Failure(0, message)))
        }
    }
}

pub(super) fn local(path: &[u8]) -> Result<Outcome<Vec<SocketAddrAny>>> {
    let most = if path.starts_with(b"\0") { 108 } else { 107 };
    if path.len() > most {
        complain!(NOTICE, "socket path exceeded the maximum allowed length of {most} bytes and was truncated")?;
    }
    let address = match &path[..path.len().min(most)] {
        [0, name @ ..] => SocketAddrUnix::new_abstract_name(name),
        path => SocketAddrUnix::new(path),
    };
    Ok(address.map(|address| vec![address.into()]).map_err(Failure::from))
}

pub(super) fn spell(address: Option<SocketAddrAny>) -> Str {
    let Some(address) = address else { return Str::default() };
    if let Ok(address) = SocketAddr::try_from(address.clone()) {
        return text!("{address}");
    }
    let Ok(address) = SocketAddrUnix::try_from(address) else { return Str::default() };
    match address.abstract_name() {
        Some(name) => text!("\0{}", Str::new(name)),
        None => address.path_bytes().unwrap_or_default().into(),
    }
}

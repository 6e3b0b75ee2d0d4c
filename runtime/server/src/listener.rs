//! The socket that the workers share.

use std::net::{SocketAddr, TcpListener};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::str::FromStr;
use std::{fs, io};

use tokio::io::{AsyncRead, AsyncWrite};

#[derive(Clone)]
pub enum Address {
    Tcp(String),
    Unix(PathBuf),
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some(path) = text.strip_prefix("unix:").or(text.contains('/').then_some(text)) {
            return Ok(Self::Unix(path.into()));
        }
        let (host, port) = text.rsplit_once(':').unwrap_or(("", text));
        let port: u16 = port.parse().map_err(|_| "expected HOST:PORT, a port or unix:PATH")?;
        Ok(Self::Tcp(format!("{}:{port}", if host.is_empty() { "127.0.0.1" } else { host })))
    }
}

pub(crate) enum Bound {
    Tcp(TcpListener),
    Unix(UnixListener),
}

impl Bound {
    /// Also gives the address in words, with the port that the system chose for 0.
    pub(crate) fn new(address: &Address) -> io::Result<(Self, String)> {
        let explain = |name: &str, error: io::Error| io::Error::other(format!("cannot listen on {name}: {error}"));
        match address {
            Address::Tcp(name) => {
                let listener = TcpListener::bind(name).map_err(|error| explain(name, error))?;
                // The standard library's backlog of 128 drops connections in a burst.
                rustix::net::listen(&listener, 4096)?;
                listener.set_nonblocking(true)?;
                let name = listener.local_addr()?.to_string();
                Ok((Self::Tcp(listener), name))
            }
            Address::Unix(path) => {
                let is_socket = fs::symlink_metadata(path).is_ok_and(|found| found.file_type().is_socket());
                if is_socket && UnixStream::connect(path).is_err_and(|it| it.kind() == io::ErrorKind::ConnectionRefused)
                {
                    fs::remove_file(path)?;
                }
                let name = format!("unix:{}", path.display());
                let listener = UnixListener::bind(path).map_err(|error| explain(&name, error))?;
                listener.set_nonblocking(true)?;
                Ok((Self::Unix(listener), name))
            }
        }
    }

    pub(crate) fn register(self) -> io::Result<Listener> {
        match self {
            Self::Tcp(listener) => listener.try_into().map(Listener::Tcp),
            Self::Unix(listener) => listener.try_into().map(Listener::Unix),
        }
    }
}

pub(crate) enum Listener {
    Tcp(tokio::net::TcpListener),
    Unix(tokio::net::UnixListener),
}

pub(crate) trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

pub(crate) struct Accepted {
    pub(crate) socket: Box<dyn Socket>,
    /// The server's end and the client's.
    pub(crate) ends: Option<[SocketAddr; 2]>,
}

impl Listener {
    pub(crate) async fn accept(&self) -> io::Result<Accepted> {
        match self {
            Self::Tcp(listener) => {
                let (socket, client) = listener.accept().await?;
                socket.set_nodelay(true)?;
                Ok(Accepted { ends: Some([socket.local_addr()?, client]), socket: Box::new(socket) })
            }
            Self::Unix(listener) => Ok(Accepted { socket: Box::new(listener.accept().await?.0), ends: None }),
        }
    }
}

//! An HTTP client that sends exactly the bytes that it is given.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

pub(crate) const FORM: &str = "application/x-www-form-urlencoded";
pub(crate) const MULTIPART: &str = "multipart/form-data; boundary=edge";

#[derive(Clone)]
pub(crate) struct Request {
    pub(crate) method: &'static str,
    pub(crate) target: String,
    pub(crate) headers: Vec<(&'static str, String)>,
    pub(crate) body: Vec<u8>,
}

pub(crate) fn get(target: &str) -> Request {
    Request { method: "GET", target: target.into(), headers: Vec::new(), body: Vec::new() }
}

pub(crate) fn post(target: &str, kind: &str, body: impl Into<Vec<u8>>) -> Request {
    Request { method: "POST", body: body.into(), ..get(target) }.with("Content-Type", kind)
}

/// Each part is what follows `form-data; ` in its head, and its contents.
pub(crate) fn multipart(target: &str, parts: &[(&str, &str)]) -> Request {
    let part = |(head, contents): &(&str, &str)| {
        format!("--edge\r\nContent-Disposition: form-data; {head}\r\n\r\n{contents}\r\n")
    };
    post(target, MULTIPART, parts.iter().map(part).collect::<String>() + "--edge--\r\n")
}

impl Request {
    pub(crate) fn with(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}

#[derive(Debug, Default)]
pub(crate) struct Response {
    /// Such as `200 OK`.
    pub(crate) status: String,
    /// With lower-case names.
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) body: String,
}

impl Response {
    pub(crate) fn code(&self) -> u16 {
        self.status[..3].parse().unwrap()
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| &**value)
    }
}

fn line(from: &mut impl BufRead) -> String {
    let mut line = String::new();
    assert_ne!(from.read_line(&mut line).unwrap(), 0, "the response ended early");
    line.trim_end().into()
}

pub(crate) fn read_headers(from: &mut impl BufRead) -> Vec<(String, String)> {
    let header = |line: String| line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().into()));
    std::iter::from_fn(|| header(line(from))).collect()
}

pub(crate) struct Connection(pub(crate) BufReader<TcpStream>);

impl Connection {
    pub(crate) fn open(address: &str) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Self(BufReader::new(stream))
    }

    pub(crate) fn write(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
        self
    }

    pub(crate) fn send(&mut self, Request { method, target, headers, body }: &Request) -> &mut Self {
        let length = (!body.is_empty()).then(|| ("Content-Length", body.len().to_string()));
        let headers: String =
            headers.iter().chain(&length).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        self.write(
            [format!("{method} {target} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n").as_bytes(), body].concat(),
        )
    }

    pub(crate) fn head(&mut self) -> Response {
        let status = line(&mut self.0)["HTTP/1.1 ".len()..].into();
        Response { status, headers: read_headers(&mut self.0), body: String::new() }
    }

    fn take(&mut self, size: usize) -> String {
        let mut bytes = vec![0; size];
        self.0.read_exact(&mut bytes).unwrap();
        String::from_utf8_lossy(&bytes).into()
    }

    /// Empty at the body's end.
    pub(crate) fn chunk(&mut self) -> String {
        let size = usize::from_str_radix(&line(&mut self.0), 16).unwrap();
        (self.take(size), line(&mut self.0)).0
    }

    pub(crate) fn response(&mut self) -> Response {
        let head = self.head();
        let body = match head.header("transfer-encoding") {
            Some(_) => std::iter::repeat_with(|| self.chunk()).take_while(|chunk| !chunk.is_empty()).collect(),
            None => self.take(head.header("content-length").map_or(0, |length| length.parse().unwrap())),
        };
        Response { body, ..head }
    }
}

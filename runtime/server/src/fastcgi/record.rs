//! FastCGI's records and its pairs of names and values.

use std::io;

use bytes::{Buf, Bytes, BytesMut};
use php2rs_ext_standard::http::Variables;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::listener::Socket;

const VERSION: u8 = 1;
const HEADER_SIZE: usize = 8;
const LONG_LENGTH: u32 = 1 << 31;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Kind(pub(super) u8);

impl Kind {
    pub(super) const BEGIN: Self = Self(1);
    pub(super) const ABORT: Self = Self(2);
    pub(super) const END: Self = Self(3);
    pub(super) const PARAMS: Self = Self(4);
    pub(super) const STDIN: Self = Self(5);
    pub(super) const STDOUT: Self = Self(6);
    pub(super) const GET_VALUES: Self = Self(9);
    pub(super) const VALUES: Self = Self(10);
    pub(super) const UNKNOWN: Self = Self(11);
}

pub(super) struct Record {
    pub(super) kind: Kind,
    pub(super) id: u16,
    pub(super) content: Bytes,
}

pub(super) struct Wire {
    socket: Box<dyn Socket>,
    input: BytesMut,
    output: Vec<u8>,
}

impl Wire {
    pub(super) fn new(socket: impl Socket + 'static) -> Self {
        Self { socket: Box::new(socket), input: BytesMut::new(), output: Vec::new() }
    }

    async fn fill(&mut self, size: usize) -> io::Result<()> {
        while self.input.len() < size {
            self.input.reserve(size.max(4096));
            if self.socket.read_buf(&mut self.input).await? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(())
    }

    pub(super) async fn read(&mut self) -> io::Result<Record> {
        self.fill(HEADER_SIZE).await?;
        let mut header = &self.input[..];
        let (version, kind, id) = (header.get_u8(), Kind(header.get_u8()), header.get_u16());
        let (size, padding) = (usize::from(header.get_u16()), usize::from(header.get_u8()));
        if version != VERSION {
            eprintln!("php2rs: a client does not speak FastCGI; without --fastcgi, this server speaks HTTP");
            return Err(io::ErrorKind::InvalidData.into());
        }
        self.fill(HEADER_SIZE + size + padding).await?;
        let content = self.input.split_to(HEADER_SIZE + size + padding).freeze().slice(HEADER_SIZE..HEADER_SIZE + size);
        Ok(Record { kind, id, content })
    }

    /// Queues one record, which must hold less than 64 KiB.
    pub(super) fn push(&mut self, kind: Kind, id: u16, content: &[u8]) {
        let ([id_high, id_low], [size_high, size_low]) = (id.to_be_bytes(), (content.len() as u16).to_be_bytes());
        self.output.extend([VERSION, kind.0, id_high, id_low, size_high, size_low, 0, 0]);
        self.output.extend_from_slice(content);
    }

    /// Queues part of a stream. An empty record would end it.
    pub(super) fn push_stream(&mut self, kind: Kind, id: u16, bytes: &[u8]) {
        bytes.chunks(u16::MAX.into()).for_each(|chunk| self.push(kind, id, chunk));
    }

    pub(super) fn is_full(&self) -> bool {
        self.output.len() > u16::MAX.into()
    }

    pub(super) async fn flush(&mut self) -> io::Result<()> {
        self.socket.write_all(&self.output).await?;
        self.output.clear();
        Ok(())
    }
}

/// The long form of a length fits any.
pub(super) fn pair(name: &[u8], value: &[u8]) -> Vec<u8> {
    let [name_size, value_size] = [name, value].map(|text| (text.len() as u32 | LONG_LENGTH).to_be_bytes());
    [&name_size, &value_size, name, value].concat()
}

pub(super) fn decode(mut encoded: &[u8], variables: &mut Variables) -> io::Result<()> {
    fn length(encoded: &mut &[u8]) -> Option<usize> {
        Some(match encoded.first()? {
            0..128 => encoded.get_u8().into(),
            _ => (encoded.try_get_u32().ok()? & !LONG_LENGTH) as usize,
        })
    }
    fn next<'a>(encoded: &mut &'a [u8]) -> Option<[&'a [u8]; 2]> {
        let (name, value) = (length(encoded)?, length(encoded)?);
        Some([encoded.split_off(..name)?, encoded.split_off(..value)?])
    }
    while !encoded.is_empty() {
        let [name, value] = next(&mut encoded).ok_or(io::ErrorKind::InvalidData)?;
        // HTTP clients take it for the environment's.
        if name != b"HTTP_PROXY" {
            variables.push(name, value);
        }
    }
    Ok(())
}

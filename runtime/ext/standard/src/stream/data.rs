//! `data:` URLs, by RFC 2397.

use php2rs::{Array, Str, literal};

use super::Stream;
use super::memory::Memory;
use super::wrapper::Opened;

pub(super) fn open(url: &[u8], mode: &Str) -> Opened<Stream> {
    let url = url.get(b"data:".len()..).unwrap_or_default();
    let url = url.strip_prefix(b"//").unwrap_or(url);
    let comma = memchr::memchr(b',', url).ok_or("rfc2397: no comma in URL")?;
    let (header, body) = (&url[..comma], &url[comma + 1..]);
    let (mut metadata, mut is_base64) = (Array::new(), false);
    let mut parts = header.split(|&byte| byte == b';').peekable();
    match parts.next().unwrap_or_default() {
        media if media.contains(&b'/') => metadata.insert(&literal!("mediatype"), media),
        _ if header.is_empty() || header == b";base64" => {}
        _ => return Err("rfc2397: illegal media type".into()),
    }
    while let Some(part) = parts.next() {
        match memchr::memchr(b'=', part) {
            Some(equals) if &part[..equals] == b"mediatype" => {}
            Some(equals) => metadata.insert(&Str::new(&part[..equals]), &part[equals + 1..]),
            None if part == b"base64" && parts.peek().is_none() => is_base64 = true,
            None => return Err("rfc2397: illegal parameter".into()),
        }
    }
    metadata.insert(&literal!("base64"), is_base64);
    let bytes: Str = match is_base64 {
        true => crate::string::encoding::decode_base64(body, true).ok_or("rfc2397: unable to decode")?[..].into(),
        false => crate::url::encode::urldecode(&body.into()),
    };
    let memory = Memory {
        label: "RFC2397",
        bytes: bytes.into(),
        is_read_only: true,
        limit: Some(usize::MAX),
        metadata: Some(metadata),
        ..Memory::default()
    };
    Ok(Stream::new(memory, mode.clone()))
}

//! FastCGI's responder, with one request at a time on a connection.

mod record;
pub(crate) mod relay;

use std::io;
use std::time::Duration;

use hyper::body::Body;
use hyper::header::CONTENT_LENGTH;
use php2rs_ext_standard::http::{Incoming, Variables};
use record::{Kind, Wire};
use tokio::{select, time};

use crate::listener::Socket;
use crate::patience::Patient;
use crate::reply::{Head, Reply};
use crate::route::Site;
use crate::worker::Desk;

/// A proxy adds its own variables to a request's head, and repeats its target in several.
const VARIABLES_SIZE: usize = 4 * crate::http::HEAD_SIZE;

const RESPONDER: [u8; 2] = [0, 1];
const KEEP_CONNECTION: u8 = 1;
const COMPLETE: [u8; 8] = [0; 8];
const CANNOT_MULTIPLEX: [u8; 8] = [0, 0, 0, 0, 1, 0, 0, 0];
const UNKNOWN_ROLE: [u8; 8] = [0, 0, 0, 0, 3, 0, 0, 0];

struct Begun {
    id: u16,
    keeps_connection: bool,
}

pub(crate) async fn converse(socket: Box<dyn Socket>, desk: Desk) {
    let (timeout, limit) = (desk.server.timeout, desk.server.body_limit);
    let mut wire = Wire::new(Patient::new(socket, timeout));
    let mut is_first = true;
    loop {
        let begun = select! {
            biased;
            begun = time::timeout(timeout, begin(&mut wire)) => begun,
            // A proxy connects only when it has a request.
            () = desk.stopping(), if !is_first => return,
        };
        let Ok(Ok(Begun { id, keeps_connection })) = begun else { return };
        let reply = match receive(&mut wire, id, timeout, limit).await {
            Ok(Ok(incoming)) => desk.respond(&target(&desk.server.site, &incoming.variables), incoming).await,
            Ok(Err(refusal)) => refusal,
            Err(_) => return,
        };
        if answer(&mut wire, id, reply).await.is_err() || !keeps_connection {
            return;
        }
        is_first = false;
    }
}

/// The path from the web root. The proxy's idea of that root need not be the server's.
fn target(site: &Site, variables: &Variables) -> Vec<u8> {
    let below_root = variables.get("SCRIPT_FILENAME").and_then(|file| {
        let root = variables.get("DOCUMENT_ROOT").map(|root| root.strip_suffix(b"/").unwrap_or(root));
        let rest = root.and_then(|root| file.strip_prefix(root)).filter(|rest| rest.starts_with(b"/"));
        site.within(file).or(rest)
    });
    below_root.or_else(|| variables.get("SCRIPT_NAME")).unwrap_or_default().to_vec()
}

async fn begin(wire: &mut Wire) -> io::Result<Begun> {
    loop {
        let record = wire.read().await?;
        match (record.kind, &record.content[..]) {
            (Kind::BEGIN, [_, _, flags, ..]) if record.content.starts_with(&RESPONDER) => {
                return Ok(Begun { id: record.id, keeps_connection: flags & KEEP_CONNECTION != 0 });
            }
            (Kind::BEGIN, _) => wire.push(Kind::END, record.id, &UNKNOWN_ROLE),
            (Kind::GET_VALUES, _) => wire.push(Kind::VALUES, 0, &record::pair(b"FCGI_MPXS_CONNS", b"0")),
            (kind, _) if record.id == 0 => wire.push(Kind::UNKNOWN, 0, &[kind.0, 0, 0, 0, 0, 0, 0, 0]),
            _ => {}
        }
        wire.flush().await?;
    }
}

/// Reads a request to its end, even if it is refused, since the proxy reads nothing before that.
async fn receive(wire: &mut Wire, id: u16, timeout: Duration, limit: u64) -> io::Result<Result<Incoming, Reply>> {
    let (mut outcome, mut encoded) = (Ok(Incoming::default()), Vec::new());
    loop {
        let record = time::timeout(timeout, wire.read()).await??;
        match (record.kind, &mut outcome) {
            (Kind::BEGIN, _) if record.id != id => {
                wire.push(Kind::END, record.id, &CANNOT_MULTIPLEX);
                wire.flush().await?;
            }
            _ if record.id != id => {}
            (Kind::ABORT, _) => return Err(io::ErrorKind::ConnectionAborted.into()),
            (Kind::STDIN, _) if record.content.is_empty() => return Ok(outcome),
            (Kind::PARAMS, Ok(incoming)) if record.content.is_empty() => {
                record::decode(&encoded, &mut incoming.variables)?
            }
            (Kind::PARAMS, _) if encoded.len() > VARIABLES_SIZE => {
                outcome = Err(Reply::refusal(431, "The request's headers are too large."))
            }
            (Kind::PARAMS, _) => encoded.extend_from_slice(&record.content),
            (Kind::STDIN, Ok(incoming)) if incoming.body.size() + record.content.len() as u64 > limit => {
                outcome = Err(Reply::too_large(limit))
            }
            (Kind::STDIN, Ok(incoming)) => {
                if let Err(error) = incoming.body.append(&record.content) {
                    outcome = Err(Reply::cannot_store(&error));
                }
            }
            _ => {}
        }
    }
}

async fn answer(wire: &mut Wire, id: u16, Reply { mut head, mut content }: Reply) -> io::Result<()> {
    if let Some(size) = content.size_hint().exact().filter(|&size| size > 0) {
        head.headers.insert(CONTENT_LENGTH, size.into());
    }
    wire.push_stream(Kind::STDOUT, id, &spell(&head));
    while !content.is_end_stream() {
        // A small response takes one write, and a streamed one must not wait.
        if content.size_hint().exact().is_none() || wire.is_full() {
            wire.flush().await?;
        }
        wire.push_stream(Kind::STDOUT, id, &content.next().await.transpose()?.unwrap_or_default());
    }
    wire.push(Kind::STDOUT, id, b"");
    wire.push(Kind::END, id, &COMPLETE);
    wire.flush().await
}

fn spell(Head { status, reason, headers }: &Head) -> Vec<u8> {
    let reason =
        reason.as_ref().map_or(status.canonical_reason().unwrap_or("Unknown").as_bytes(), |own| own.as_bytes());
    let mut text = [b"Status: ", status.as_str().as_bytes(), b" ", reason, b"\r\n"].concat();
    for (name, value) in headers {
        [name.as_str().as_bytes(), b": ", value.as_bytes(), b"\r\n"]
            .iter()
            .for_each(|part| text.extend_from_slice(part));
    }
    text.extend_from_slice(b"\r\n");
    text
}

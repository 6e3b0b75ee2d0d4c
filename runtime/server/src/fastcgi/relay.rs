//! Passing a routed request from a busy worker to a free one, as FastCGI over the server's private socket.

use std::io;
use std::path::Path;
use std::time::Duration;

use php2rs_ext_standard::http::Incoming;
use tokio::net::UnixStream;
use tokio::sync::oneshot;
use tokio::time;

use super::record::{self, Kind, Wire};
use crate::listener::Socket;
use crate::reply::{Content, Head, Outlet, Reply};
use crate::worker::Job;

const ID: u16 = 1;

/// Reads a request, and gives its job and the task that answers it.
pub(crate) async fn receive(socket: Box<dyn Socket>, timeout: Duration) -> Option<(Job, impl Future<Output = ()>)> {
    let mut wire = Wire::new(socket);
    let incoming = super::receive(&mut wire, ID, timeout, u64::MAX).await.ok()?.ok()?;
    let (reply, replied) = oneshot::channel();
    Some((Job { incoming, reply }, async move {
        if let Ok(reply) = replied.await {
            // The other worker sees a failure as the end of the connection.
            let _ = super::answer(&mut wire, ID, reply).await;
        }
    }))
}

pub(crate) async fn send(Job { incoming, reply }: Job, path: &Path) {
    let Ok(mut wire) = UnixStream::connect(path).await.map(Wire::new) else {
        let _ = reply.send(Reply::refusal(503, "Too many requests are waiting for a worker."));
        return;
    };
    // Dropping either half of the reply tells the connection of a failure.
    let Ok((head, start)) = ask(&mut wire, incoming).await else { return };
    let (outlet, content) = Content::streamed();
    let _ = reply.send(Reply { head, content });
    let _ = pass_on(&mut wire, start, outlet).await;
}

/// Gives the response's head, and what came with it of the body.
async fn ask(wire: &mut Wire, Incoming { variables, body }: Incoming) -> io::Result<(Head, Vec<u8>)> {
    variables.iter().for_each(|(name, value)| wire.push_stream(Kind::PARAMS, ID, &record::pair(name, value)));
    wire.push(Kind::PARAMS, ID, b"");
    let (mut chunk, mut offset) = (vec![0; body.size().min(u16::MAX.into()) as usize], 0);
    loop {
        let count = body.read_at(&mut chunk, offset)?;
        wire.push(Kind::STDIN, ID, &chunk[..count]);
        wire.flush().await?;
        offset += count as u64;
        if count == 0 {
            break;
        }
    }
    let mut text = Vec::new();
    loop {
        text.extend_from_slice(&wire.read().await?.content);
        if let Some(end) = text.windows(4).position(|window| window == b"\r\n\r\n") {
            let mut head = Head::default();
            text[..end].split(|&byte| byte == b'\n').for_each(|line| _ = head.add_line(line));
            return Ok((head, text.split_off(end + 4)));
        }
    }
}

async fn pass_on(wire: &mut Wire, start: Vec<u8>, mut outlet: Outlet) -> io::Result<()> {
    outlet.send(start.into())?;
    loop {
        let record = wire.read().await?;
        if record.kind == Kind::END {
            outlet.finish();
            return Ok(());
        }
        while outlet.is_full() {
            time::sleep(Duration::from_millis(5)).await;
        }
        outlet.send(record.content)?;
    }
}

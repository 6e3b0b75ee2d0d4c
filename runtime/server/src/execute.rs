//! Running one script, and turning its output into a reply.

use std::cell::RefCell;
use std::io::{self, Write};
use std::time::Duration;
use std::{env, fs, mem, thread};

use hyper::StatusCode;
use hyper::header::{CONTENT_LENGTH, TRANSFER_ENCODING};
use php2rs::lifecycle::{self, Cleanup, Memory};
use php2rs::{Result, Text, fatal, ini, output};
use php2rs_ext_standard::http;
use php2rs_sapi::stack;
use tokio::sync::oneshot;

use crate::reply::{Content, Head, Outlet, Piece, Reply};
use crate::route::{Entry, Site, as_path};
use crate::worker::{self, Job};

/// A page up to this size goes out in one piece, with its length.
const BUFFER_SIZE: usize = 64 << 10;

#[derive(Default)]
struct Response {
    stage: Stage,
    head: Option<Head>,
    buffer: Vec<u8>,
}

#[derive(Default)]
enum Stage {
    Gathering(oneshot::Sender<Reply>),
    Streaming(Outlet),
    /// The client has gone, and the script does not know yet.
    Broken,
    /// Output is dropped.
    #[default]
    Over,
}

thread_local! {
    static RESPONSE: RefCell<Response> = RefCell::default();
}

pub(crate) struct Runner {
    site: &'static Site,
    /// The working directory. A request that changes it puts it back.
    folder: Vec<u8>,
}

impl Runner {
    pub(crate) fn new(site: &'static Site) -> Self {
        output::redirect(Some(Box::new(Sink)));
        Self { site, folder: Vec::new() }
    }

    pub(crate) fn run(&mut self, Job { incoming, reply }: Job) -> io::Result<()> {
        let path = incoming.variables.get("SCRIPT_FILENAME").unwrap_or_default();
        // Dropping the job answers it, if the file has gone since it was routed.
        let Some(entry) = self.site.entry(path) else { return Ok(()) };
        self.enter(&path[..path.iter().rposition(|&byte| byte == b'/').unwrap_or(0)]);
        RESPONSE.set(Response { stage: Stage::Gathering(reply), ..Response::default() });
        let outcome = stack::on_php_stack(|| {
            lifecycle::request_startup();
            lifecycle::on_shutdown(Cleanup::Headers, finish);
            lifecycle::execute_script(|| http::begin(incoming, take_head).and_then(|()| run(&entry)));
            lifecycle::request_shutdown(Memory::Free)
        })?;
        if outcome.fatal.is_some() {
            stack::release();
        }
        Ok(())
    }

    /// A script runs in its folder, or in the nearest one above that exists, since an executable needs none on disk.
    fn enter(&mut self, folder: &[u8]) {
        if self.folder != folder {
            as_path(folder).ancestors().any(|folder| env::set_current_dir(folder).is_ok());
            folder.clone_into(&mut self.folder);
        }
    }
}

fn run(entry: &Entry) -> Result<()> {
    match entry {
        Entry::Compiled(script) => script.run().map(drop),
        Entry::Source(path, interpret) => {
            interpret(path, &fs::read(as_path(path)).map_err(|error| fatal!("Cannot read {}: {error}", Text(path)))?)
        }
    }
}

fn take_head(given: &http::Head<'_>) {
    let mut head = Head::default();
    head.set_status(given.status, given.reason);
    for line in given.lines {
        if !head.add_line(line) {
            eprintln!("php2rs: dropped a malformed header: {}", line.escape_ascii());
        }
    }
    // The connection frames the body.
    head.headers.remove(TRANSFER_ENCODING);
    RESPONSE.with_borrow_mut(|response| response.head = Some(head));
}

/// Ends the response. The script may go on.
pub(crate) fn finish() {
    let Response { stage, head, buffer } = RESPONSE.take();
    match (stage, head) {
        (Stage::Gathering(reply), Some(mut head)) => {
            // A wrong length would spill into the connection's next response. An answer to HEAD may have no body.
            if !buffer.is_empty() || !is_head_request() {
                head.headers.remove(CONTENT_LENGTH);
            }
            // A client that has gone needs no reply.
            let _ = reply.send(Reply { head, content: Piece::Memory(buffer.into()).into() });
        }
        (Stage::Streaming(mut outlet), _) => _ = outlet.send(buffer.into()).map(|()| outlet.finish()),
        _ => {}
    }
}

fn is_head_request() -> bool {
    http::incoming().is_some_and(|incoming| incoming.variables.get("REQUEST_METHOD") == Some(b"HEAD"))
}

impl Response {
    /// Sends what there is, once there is a head.
    fn release(&mut self) {
        if let Some(head) = self.head.take()
            && let Stage::Gathering(reply) = mem::take(&mut self.stage)
        {
            // The script of a response that has no body goes on, though nobody takes its output.
            let has_body = !matches!(head.status, StatusCode::NO_CONTENT | StatusCode::NOT_MODIFIED);
            let (outlet, content) = if has_body { Some(Content::streamed()).unzip() } else { (None, None) };
            // A failure shows in the outlet.
            let _ = reply.send(Reply { head, content: content.unwrap_or_default() });
            self.stage = outlet.map_or(Stage::Over, Stage::Streaming);
        } else if self.buffer.is_empty() {
            return;
        }
        if let Stage::Streaming(outlet) = &mut self.stage {
            while outlet.is_full() {
                // The standby thread feeds the client meanwhile.
                thread::sleep(Duration::from_millis(5));
            }
            if outlet.send(mem::take(&mut self.buffer).into()).is_err() {
                self.stage = Stage::Broken;
                http::abort();
            }
        }
        worker::tend_connections();
    }
}

struct Sink;

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        RESPONSE.with_borrow_mut(|response| {
            let bytes = &bytes[..bytes.len().min(BUFFER_SIZE)];
            match response.stage {
                Stage::Gathering(_) | Stage::Streaming(_) => response.buffer.extend_from_slice(bytes),
                Stage::Broken => {
                    response.stage = Stage::Over;
                    if !ini::flag("ignore_user_abort") {
                        return Err(io::ErrorKind::BrokenPipe.into());
                    }
                }
                Stage::Over => return Ok(bytes.len()),
            }
            if response.buffer.len() >= BUFFER_SIZE {
                response.release();
            }
            Ok(bytes.len())
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        RESPONSE.with_borrow_mut(Response::release);
        Ok(())
    }
}

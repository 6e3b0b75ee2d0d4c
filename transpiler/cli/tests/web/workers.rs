//! What one request, or one client, can and cannot do to the others.

use std::fs;
use std::io::Read;
use std::net::TcpStream;

use crate::client::{FORM, Request, get, post};
use crate::server::{SITE, Server, wait_for};

fn single(flags: &[&str]) -> Server {
    Server::serve(SITE, &[&["--workers", "1"], flags].concat())
}

#[test]
fn each_request_starts_clean() {
    let server = single(&[]);
    let (worker, first) = (server.fetch(&get("/worker.php?pid")).body, server.fetch(&get("/worker.php?state")).body);
    assert!(first.starts_with(r#"[null,1,false,false,"14",false,null,[],"site",false,0,"UTC""#), "{first}");
    assert_eq!(server.fetch(&get("/worker.php?recurse")).code(), 500);
    assert_eq!(server.fetch(&get("/worker.php?state")).body, first);
    assert_eq!(server.fetch(&get("/worker.php?pid")).body, worker);
}

#[test]
fn a_persistent_connection_lasts_and_its_open_transaction_does_not() {
    let server = single(&[]);
    assert_eq!(["101", "102"].map(|_| server.fetch(&get("/worker.php?persistent")).body), ["101", "102"]);
}

#[test]
fn a_dead_worker_is_replaced() {
    let server = single(&[]);
    let before = server.fetch(&get("/worker.php?pid")).body;
    assert_eq!(server.connect().send(&get("/worker.php?die")).0.read(&mut [0]).unwrap_or(0), 0);
    assert_ne!(server.fetch(&get("/worker.php?pid")).body, before);
    assert!(server.log().contains(&format!("worker {before} died of SIGKILL")));
}

#[test]
fn sigterm_finishes_a_streamed_response() {
    let mut server = Server::serve(SITE, &["--workers", "2"]);
    let (mut streaming, _idle) = (server.connect(), server.connect());
    streaming.send(&get("/worker.php?stream")).head();
    assert_eq!(streaming.chunk(), "first");
    server.terminate();
    fs::write(server.file("go"), "").unwrap();
    assert_eq!([streaming.chunk(), streaming.chunk()], ["second", ""]);
    assert!(server.process.wait().unwrap().success());
    assert!(TcpStream::connect(&server.address).is_err());
}

#[test]
fn a_busy_worker_passes_its_connections_requests_on() {
    let server = Server::serve(SITE, &["--workers", "2"]);
    let mut connection = server.connect();
    let worker = connection.send(&get("/worker.php?pid")).response().body;
    assert_eq!(connection.send(&get("/worker.php?finish")).response().body, "first");
    assert_ne!(connection.send(&get("/worker.php?pid")).response().body, worker);
    let relayed = connection.send(&post("/input.php", FORM, format!("a=b&{}", "&".repeat(300_000)))).response();
    assert!(relayed.body.contains(r#"post {"a":"b"}"#));
    assert!(!server.file("done").exists());
    fs::write(server.file("go"), "").unwrap();
    wait_for("the script's end", || server.file("done").exists().then_some(()));
}

#[test]
fn a_script_ends_when_its_client_has_gone() {
    let server = single(&[]);
    server.connect().send(&get("/worker.php?endless")).head();
    wait_for("the script's end", || fs::read(server.file("done")).ok().filter(|status| status == b"1"));
}

#[test]
fn slow_clients_hold_no_worker() {
    let server = single(&[]);
    let (mut head, mut body, mut reader) = (server.connect(), server.connect(), server.connect());
    head.write("GET / HTTP/1.1\r\nHo");
    body.write("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\na");
    reader.send(&get("/worker.php?large")).0.get_ref().peek(&mut [0]).unwrap();
    assert_eq!(server.fetch(&get("/")).code(), 200);
    let large = reader.response().body;
    assert_eq!(large.len(), 40 << 20);
    assert!(large.as_bytes().chunks(1 << 20).zip(65..).all(|(part, letter)| part == vec![letter; 1 << 20]));
}

#[test]
fn stalled_clients_time_out() {
    let server = single(&["--timeout", "1"]);
    let (mut head, mut body) = (server.connect(), server.connect());
    head.write("GET / HTTP/1.1\r\nHo");
    assert_eq!(body.write("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\na").response().code(), 408);
    assert!(head.0.read_to_end(&mut Vec::new()).is_ok());
}

#[test]
fn input_past_a_limit_is_refused() {
    let server = single(&["-d", "post_max_size=1K"]);
    let refusal = server.fetch(&post("/input.php", FORM, "a".repeat(2 << 20)));
    assert_eq!((refusal.code(), refusal.body.contains("post_max_size, which is 1024")), (413, true));
    let chunked = Request { method: "POST", ..get("/input.php") }.with("Transfer-Encoding", "chunked");
    let chunks = |count| format!("100\r\n{}\r\n", "a".repeat(256)).repeat(count) + "0\r\n\r\n";
    assert_eq!([4, 5].map(|count| server.connect().send(&chunked).write(chunks(count)).response().code()), [200, 413]);
    assert_eq!(server.fetch(&get("/").with("X-Long", &"a".repeat(200_000))).code(), 431);
}

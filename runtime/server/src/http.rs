//! HTTP/1.1, translated to CGI's variables.

use std::convert::Infallible;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::time::Duration;

use hyper::body::{self, Body};
use hyper::header::{CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, COOKIE, HOST, HeaderValue, TRANSFER_ENCODING};
use hyper::http::request::Parts;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, Version};
use hyper_util::rt::{TokioIo, TokioTimer};
use percent_encoding::percent_decode_str;
use php2rs_ext_standard::http::{self, Incoming, Variables};
use tokio::io::{self, AsyncWriteExt};
use tokio::{select, time};

use crate::Server;
use crate::listener::Accepted;
use crate::patience::Patient;
use crate::reply::{Content, Reply};
use crate::worker::Desk;

/// The most that a request's line and headers take together.
pub(crate) const HEAD_SIZE: usize = 64 << 10;

/// How long a closing connection goes on reading. Closing with unread input would destroy a refusal on its way.
const LINGER: Duration = Duration::from_secs(2);

pub(crate) async fn converse(Accepted { socket, ends }: Accepted, desk: Desk) {
    let names = [("SERVER_ADDR", "SERVER_PORT"), ("REMOTE_ADDR", "REMOTE_PORT")];
    let ends = names.into_iter().zip(ends.into_iter().flatten());
    let ends: Vec<_> = ends
        .flat_map(|((host, port), end)| [(host, end.ip().to_canonical().to_string()), (port, end.port().to_string())])
        .collect();
    let mut socket = Patient::new(socket, desk.server.timeout);
    let is_refused = std::sync::atomic::AtomicBool::new(false);
    let service = service_fn(|request| async {
        let reply = respond(request, &ends, &desk).await.unwrap_or_else(|refusal| {
            is_refused.store(true, std::sync::atomic::Ordering::Relaxed);
            refusal.with(CONNECTION, "close")
        });
        Ok::<_, Infallible>(into_response(reply))
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(desk.server.timeout).max_buf_size(HEAD_SIZE);
    builder.half_close(true).title_case_headers(true);
    let outcome = {
        let mut connection = pin!(builder.serve_connection(TokioIo::new(&mut socket), service));
        select! {
            biased;
            outcome = &mut connection => outcome,
            () = desk.stopping() => {
                connection.as_mut().graceful_shutdown();
                connection.await
            }
        }
    };
    if is_refused.into_inner() || outcome.is_err_and(|error| error.is_parse()) {
        let drain = async { io::copy(socket.shutdown().await.map(|()| &mut socket)?, &mut io::sink()).await };
        // The connection ends either way.
        let _ = time::timeout(LINGER, drain).await;
    }
}

/// An error is a refusal that leaves the body unread.
async fn respond(request: Request<body::Incoming>, ends: &[(&str, String)], desk: &Desk) -> Result<Reply, Reply> {
    let (parts, body) = request.into_parts();
    let body = receive(body, desk.server).await?;
    let mut variables = variables(&parts);
    ends.iter().for_each(|(name, value)| variables.push(name, value));
    if parts.headers.contains_key(CONTENT_LENGTH) || parts.headers.contains_key(TRANSFER_ENCODING) {
        variables.push("CONTENT_LENGTH", body.size().to_string());
    }
    let path = std::borrow::Cow::from(percent_decode_str(parts.uri.path()));
    Ok(desk.respond(&path, Incoming { variables, body }).await)
}

/// The whole body arrives before the script starts, so that a slow client holds no worker.
async fn receive(mut from: body::Incoming, server: &Server) -> Result<http::Body, Reply> {
    let mut body = http::Body::default();
    while !from.is_end_stream() {
        if body.size().saturating_add(from.size_hint().lower()) > server.body_limit {
            return Err(Reply::too_large(server.body_limit));
        }
        match time::timeout(server.timeout, poll_fn(|context| Pin::new(&mut from).poll_frame(context))).await {
            Ok(Some(Ok(frame))) => {
                body.append(&frame.into_data().unwrap_or_default()).map_err(|error| Reply::cannot_store(&error))?;
            }
            Ok(None) => break,
            Ok(Some(Err(_))) => return Err(Reply::refusal(400, "The request's body is incomplete or malformed.")),
            Err(_) => return Err(Reply::refusal(408, "The request's body did not arrive in time.")),
        }
    }
    Ok(body)
}

fn variables(parts: &Parts) -> Variables {
    let (mut variables, mut name) = (Variables::default(), Vec::with_capacity(64));
    for header in parts.headers.keys() {
        // `X_A` could pose as a proxy's `X-A`, and HTTP clients take `HTTP_PROXY` for the environment's.
        if header.as_str().contains('_') || header == "proxy" {
            continue;
        }
        name.clear();
        name.extend_from_slice(b"HTTP_");
        name.extend(header.as_str().bytes().map(|byte| if byte == b'-' { b'_' } else { byte.to_ascii_uppercase() }));
        let values = parts.headers.get_all(header).iter().map(HeaderValue::as_bytes);
        match parts.headers.get_all(header).iter().nth(1) {
            None => variables.push(&name, &parts.headers[header]),
            Some(_) => {
                variables.push(&name, Vec::from_iter(values).join(if header == COOKIE { &b"; "[..] } else { b", " }))
            }
        }
    }
    parts.headers.get(CONTENT_TYPE).into_iter().for_each(|kind| variables.push("CONTENT_TYPE", kind));
    let host = parts.headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or("localhost");
    variables
        .push("SERVER_NAME", host.rsplit_once(':').filter(|_| !host.ends_with(']')).map_or(host, |(name, _)| name));
    variables.push("SERVER_SOFTWARE", "php2rs");
    variables.push("GATEWAY_INTERFACE", "CGI/1.1");
    variables.push("SERVER_PROTOCOL", if parts.version == Version::HTTP_10 { "HTTP/1.0" } else { "HTTP/1.1" });
    variables.push("REQUEST_SCHEME", "http");
    variables.push("REQUEST_METHOD", parts.method.as_str());
    variables.push("REQUEST_URI", parts.uri.path_and_query().map_or("/", |target| target.as_str()));
    variables.push("QUERY_STRING", parts.uri.query().unwrap_or_default());
    variables
}

fn into_response(Reply { head, content }: Reply) -> Response<Content> {
    let mut response = Response::new(content);
    (*response.status_mut(), *response.headers_mut()) = (head.status, head.headers);
    head.reason.map(|reason| response.extensions_mut().insert(reason));
    response
}

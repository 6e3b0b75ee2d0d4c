//! Static files, with validators and byte ranges.

use std::ops::Range;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use hyper::header::{ACCEPT_RANGES, ALLOW, CONTENT_RANGE, CONTENT_TYPE, ETAG, LAST_MODIFIED, X_CONTENT_TYPE_OPTIONS};
use php2rs_ext_standard::http::Variables;

use crate::reply::{Content, Piece, Reply};

pub(crate) struct StaticFile {
    kind: &'static str,
    contents: Piece,
    modified: SystemTime,
}

impl StaticFile {
    pub(crate) fn new(name: &Path, contents: Piece, modified: SystemTime) -> Self {
        let kind = mime_guess::from_path(name).first_raw().unwrap_or("application/octet-stream");
        Self { kind, contents, modified: modified.clamp(UNIX_EPOCH, SystemTime::now()) }
    }
}

pub(crate) fn serve(StaticFile { kind, contents, modified }: StaticFile, variables: &Variables) -> Reply {
    let given = |name: &str| str::from_utf8(variables.get(name)?).ok();
    if !matches!(given("REQUEST_METHOD"), Some("GET" | "HEAD")) {
        return Reply::refusal(405, "A file takes only GET and HEAD.").with(ALLOW, "GET, HEAD");
    }
    let (size, date) = (contents.size(), httpdate::fmt_http_date(modified));
    let tag = format!("\"{:x}-{size:x}\"", modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_micros());
    let is_unchanged = match given("HTTP_IF_NONE_MATCH") {
        Some(tags) => tags == "*" || tags.contains(&tag),
        None => given("HTTP_IF_MODIFIED_SINCE") == Some(&date),
    };
    let range =
        given("HTTP_RANGE").filter(|_| given("HTTP_IF_RANGE").is_none_or(|known| known == tag || known == date));
    let reply = match range.and_then(|range| parse_range(range, size)) {
        _ if is_unchanged => return Reply::new(304, Content::default()).with(ETAG, tag),
        Some(range) if range.is_empty() => {
            return Reply::refusal(416, "The range lies outside the file.")
                .with(CONTENT_RANGE, format!("bytes */{size}"));
        }
        Some(range) => {
            let described = format!("bytes {}-{}/{size}", range.start, range.end - 1);
            let part = match contents {
                Piece::Memory(bytes) => Piece::Memory(bytes.slice(range.start as usize..range.end as usize)),
                Piece::File(file, _) => Piece::File(file, range),
            };
            Reply::new(206, part.into()).with(CONTENT_RANGE, described)
        }
        None => Reply::new(200, contents.into()),
    };
    let charset = if kind.starts_with("text/") { "; charset=utf-8" } else { "" };
    (reply.with(CONTENT_TYPE, format!("{kind}{charset}")).with(X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .with(ACCEPT_RANGES, "bytes")
        .with(LAST_MODIFIED, date)
        .with(ETAG, tag)
}

/// Several ranges get the whole file, as HTTP allows.
fn parse_range(header: &str, size: u64) -> Option<Range<u64>> {
    Some(match header.strip_prefix("bytes=")?.split_once('-')? {
        ("", count) => size.saturating_sub(count.parse().ok()?)..size,
        (first, "") => first.parse().ok()?..size,
        (first, last) => first.parse().ok()?..last.parse::<u64>().ok()?.saturating_add(1).min(size),
    })
}

//! Requests whose responses must be those of `php-cgi`, which `recorded.txt` holds.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

use crate::client::{Connection, FORM, MULTIPART, Request, Response, get, multipart, post, read_headers};
use crate::server::{SITE, Server};

const RECORDING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/web/recorded.txt");

fn requests() -> Vec<Request> {
    let many: Vec<_> = (0..1005).map(|number| format!("v{number}=1")).collect();
    let (large, too_large) = ("0123456\r\n--edg".repeat(30_000), "x".repeat(3 << 20));
    let mut requests = vec![
        get("/input.php?a[b][]=1&a[b][]=2&a[c]=3&x.y+z=%C3%A9%00&n=12&flag&=v&open[=1&a[b][7]=4&a[b][]=5"),
        get(&format!("/input.php?kept=1&deep{}=1", "[a]".repeat(70))),
        get("/input.php?a=query")
            .with("Cookie", "a=1+%41; a=2;b[x]=1;b[x]=2; c%41.d; =e;  f = g; ..Host-x=1;__Host-y=2"),
        get("/input.php").with("Authorization", "Basic YTpiOmM=").with("X-Note", "a, b"),
        post("/input.php?user[id]=1", FORM, "user[name]=Ada+L&user[tags][]=x&user[tags][]=y&empty=&a;b=c&%zz=%"),
        post("/input.php", &format!("{FORM}; charset=UTF-8"), many.join("&")),
        post("/input.php", "application/json", r#"{"a": 1}"#),
        Request { method: "PUT", ..post("/input.php?parse", FORM, "a[]=1") },
        post("/input.php", "application/octet-stream", &*large),
        multipart(
            "/input.php",
            &[
                (r#"name="a.b[x]""#, "line\r\nline\r"),
                ("name=\"f[a][]\"; filename=\"d/e\\f\\\"g.txt\"\r\nContent-Type: text/x; a=b", "hi"),
                (r#"name="f[a][]"; filename="semi;colon=.txt""#, ""),
                (r#"name="none"; filename="""#, ""),
                (r#"filename="nameless""#, "z"),
                (r#"name="f[tmp_name]]["; filename="stray""#, "z"),
            ],
        ),
        multipart("/input.php", &[("name=MAX_FILE_SIZE", "2"), ("name=f; filename=f", "long")]),
        multipart("/input.php", &[("name=a; filename=a", &large), ("name=b; filename=b", &too_large), ("name=c", "1")]),
        multipart("/input.php", &[("name=f; filename=f", "1"); 22]),
        post("/input.php", MULTIPART, "--edge\nContent-Disposition: form-data; name=a\n\n1\n--edge--"),
        post("/input.php", MULTIPART, "--edge\r\nContent-Disposition: form-data; name=f; filename=f\r\n\r\ncut"),
        post("/input.php", "multipart/form-data", "no boundary"),
        get("/session.php?id=first"),
        get("/session.php?logged").with("Cookie", "PHPSESSID=first"),
        get("/session.php?destroy").with("Cookie", "PHPSESSID=first"),
        get("/session.php").with("Cookie", "PHPSESSID=first"),
    ];
    let cases = "redirect moved created reason status challenge unchanged headers split late buffered callback cookies \
                 exit warning exception fatal-after-output fatal-with-status memory time";
    requests.extend(cases.split(' ').map(|case| get(&format!("/output.php?{case}"))));
    requests
}

/// Leaves out the headers that are the connection's.
fn transcript(mut respond: impl FnMut(&Request) -> Response) -> String {
    let entry = |request: &Request| {
        let Response { status, mut headers, body } = respond(request);
        let framing = ["connection", "content-length", "date", "server", "status", "transfer-encoding"];
        headers.retain(|(name, _)| !framing.contains(&&**name));
        headers.sort_by(|left, right| left.0.cmp(&right.0));
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
        format!("=== {} {:.100}\n{status}\n{headers}\n{body}\n", request.method, request.target)
    };
    requests().iter().map(entry).collect()
}

fn ask_cgi(php: &str, scratch: &TempDir, request: &Request) -> Response {
    let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
    let mut command = Command::new(php);
    command.args(["-n", "-d", "display_errors=0", "-d", "cgi.force_redirect=0"]).env_clear();
    command.env("GATEWAY_INTERFACE", "CGI/1.1").env("SCRATCH", scratch.path());
    command.env("SCRIPT_FILENAME", format!("{SITE}{path}")).env("REQUEST_METHOD", request.method);
    command.env("REQUEST_URI", &request.target).env("QUERY_STRING", query);
    command.env("CONTENT_LENGTH", request.body.len().to_string());
    command.envs(header_variables(request));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&request.body).unwrap();
    parse_cgi(&child.wait_with_output().unwrap().stdout)
}

fn header_variables(request: &Request) -> impl Iterator<Item = (String, String)> {
    request.headers.iter().map(|(name, value)| {
        let prefix = if *name == "Content-Type" { "" } else { "HTTP_" };
        (format!("{prefix}{}", name.to_uppercase().replace('-', "_")), value.clone())
    })
}

fn parse_cgi(mut rest: &[u8]) -> Response {
    let response = Response {
        headers: read_headers(&mut rest),
        body: String::from_utf8_lossy(rest).into(),
        ..Response::default()
    };
    Response { status: response.header("status").unwrap_or("200 OK").into(), ..response }
}

/// All of the requests share a connection, so a response with a wrong length spoils the next.
fn check(address: &str) {
    if let Ok(php) = env::var("PHP2RS_RECORD") {
        let scratch = TempDir::new().unwrap();
        fs::write(RECORDING, transcript(|request| ask_cgi(&php, &scratch, request))).unwrap();
    }
    let mut connection = Connection::open(address);
    let (expected, actual) = (fs::read_to_string(RECORDING).unwrap(), transcript(|it| connection.send(it).response()));
    assert!(expected == actual, "{}", similar::TextDiff::from_lines(&expected, &actual).unified_diff());
}

#[test]
fn interpreted_responses_match_php() {
    let server = Server::serve(SITE, &["--workers", "1"]);
    check(&server.address);
    assert!(server.log().contains("Uncaught RuntimeException: a detail"));
}

#[test]
fn compiled_responses_match_php() {
    let folder = TempDir::new().unwrap();
    let server = Server::start(Server::build(SITE, &folder.path().join("site")).env("PHP2RS_TRACE", "interpreted"));
    check(&server.address);
    assert!(!server.log().contains("interpreted"));
}

/// `.ci/web` names its nginx. Without one, this speaks FastCGI itself.
#[test]
fn fastcgi_responses_match_php() {
    if let Ok(address) = env::var("PHP2RS_NGINX") {
        return check(&address);
    }
    let server = Server::serve(SITE, &["--fastcgi"]);
    let mut connection = server.connect();
    assert_eq!(transcript(|request| ask_fastcgi(&mut connection, request)), fs::read_to_string(RECORDING).unwrap());
}

fn ask_fastcgi(connection: &mut Connection, request: &Request) -> Response {
    let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
    let fixed = [
        ("SCRIPT_NAME", path),
        ("QUERY_STRING", query),
        ("REQUEST_URI", &request.target),
        ("REQUEST_METHOD", request.method),
    ];
    let variables =
        fixed.map(|(name, value)| (name.to_owned(), value.to_owned())).into_iter().chain(header_variables(request));
    let length = |text: &str| (text.len() as u32 | 1 << 31).to_be_bytes();
    let pairs = variables
        .flat_map(|(name, value)| [&length(&name)[..], &length(&value), name.as_bytes(), value.as_bytes()].concat());
    let mut record = |kind: u8, content: &[u8]| {
        _ = connection
            .write([&[1, kind, 0, 9][..], &(content.len() as u16).to_be_bytes(), &[1, 0], content, &[0]].concat());
    };
    record(1, &[0, 1, 1, 0, 0, 0, 0, 0]);
    for (kind, stream) in [(4, &pairs.collect()), (5, &request.body)] {
        stream.chunks(50_000).chain([&[][..]]).for_each(|chunk| record(kind, chunk));
    }
    let (mut output, mut header) = (Vec::new(), [0; 8]);
    while header[1] != 3 {
        connection.0.read_exact(&mut header).unwrap();
        let mut content = vec![0; u16::from_be_bytes([header[4], header[5]]).into()];
        connection.0.read_exact(&mut content).unwrap();
        output.extend(content.into_iter().filter(|_| header[1] == 6));
    }
    parse_cgi(&output)
}

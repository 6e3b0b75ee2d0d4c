//! The example application.

use crate::client::{Connection, Request, get, multipart};
use crate::server::Server;

/// `.ci/web` names a built one behind nginx.
#[test]
fn the_guestbook_keeps_an_entry_with_its_picture() {
    let server = Server::serve(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/guestbook/public"), &[]);
    let address = std::env::var("PHP2RS_GUESTBOOK").unwrap_or(server.address.clone());
    let form = Connection::open(&address).send(&get("/")).response();
    let cookie = form.header("set-cookie").unwrap().split(';').next().unwrap();
    let token = &form.body.split_once(r#"name="token" value=""#).unwrap().1[..32];
    let fetch = |request: Request| Connection::open(&address).send(&request.with("Cookie", cookie)).response();
    let sign = |token, picture| {
        let fields = [("name=token", token), ("name=name", "Ada <b>"), ("name=message", "It's here")];
        fetch(multipart("/entries", &[&fields[..], &[("name=picture; filename=a.gif", picture)]].concat()))
    };
    let picture = "GIF89a\x01\0\x01\0\0\0\0;";

    assert_eq!(sign("forged", picture).code(), 403);
    assert_eq!(sign(token, "<?php no picture").code(), 422);
    let signed = sign(token, picture);
    assert_eq!((signed.code(), signed.header("location")), (303, Some("/")));
    let page = fetch(get("/")).body;
    assert!(page.contains("Thank you, Ada &lt;b&gt;.") && page.contains("It&#039;s here"), "{page}");
    assert!(!fetch(get("/")).body.contains("Thank you"));
    let stored = fetch(get("/pictures/1"));
    assert_eq!((stored.header("content-type"), &*stored.body), (Some("image/gif"), picture));
    assert_eq!(fetch(get("/style.css")).code(), 200);
}

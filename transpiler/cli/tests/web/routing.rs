//! Which paths run a script, which give a file, and which give nothing.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use tempfile::TempDir;

use crate::client::{Request, get};
use crate::server::{SITE, Server, php2rs};

/// A copy of the site, beside files that links in it lead to.
fn copy() -> (TempDir, std::path::PathBuf) {
    let folder = TempDir::new().unwrap();
    let root = folder.path().join("public");
    assert!(Command::new("cp").arg("-R").arg(SITE).arg(&root).status().unwrap().success());
    fs::write(folder.path().join("outside.txt"), "SECRET").unwrap();
    fs::write(folder.path().join("outside.php"), "SECRET").unwrap();
    for (target, link) in [
        ("../outside.txt", "out.txt"),
        ("../outside.php", "out.php"),
        (".env", "env.txt"),
        ("index.php.bak", "copy.txt"),
    ] {
        symlink(target, root.join(link)).unwrap();
    }
    (folder, root)
}

fn check(server: &Server) {
    let body = |target| server.fetch(&get(target)).body;
    assert_eq!(body("/"), r#"["/index.php",null,"/index.php"]"#);
    assert_eq!(body("/a%20b/c?d"), r#"["/index.php","/a b/c","/index.php/a b/c"]"#);
    assert_eq!(body("/admin/index.php/x"), r#"["/admin/index.php","/x","/admin/index.php/x"]"#);
    assert_eq!(body("/admin/"), r#"["/admin/index.php",null,"/admin/index.php"]"#);
    assert_eq!(body("/docs/"), "<p>Docs</p>\n");
    assert_eq!(server.fetch(&get("//docs?a")).header("location"), Some("/docs/?a"));

    let style = server.fetch(&get("/style.css"));
    assert_eq!((&*style.body, style.header("content-type")), ("body { margin: 0 }\n", Some("text/css; charset=utf-8")));
    assert_eq!(server.fetch(&get("/style.css").with("If-None-Match", style.header("etag").unwrap())).code(), 304);
    assert_eq!(server.fetch(&get("/style.css").with("Range", "bytes=7-12")).body, "margin");
    assert_eq!(server.fetch(&get("/style.css").with("Range", "bytes=99-")).code(), 416);
    assert_eq!(server.fetch(&Request { method: "DELETE", ..get("/style.css") }).code(), 405);

    for target in ["/.env", "/%2eenv", "/../outside.txt", "/docs/%2e%2e/%2e%2e/outside.txt", "/out.php", "/missing.php"]
    {
        assert_eq!(server.fetch(&get(target)).code(), 404, "{target}");
    }
    for target in ["/index.php.bak", "/out.txt", "/env.txt", "/copy.txt"] {
        assert!(body(target).starts_with(r#"["/index.php""#), "{target}");
    }
    assert_eq!(server.fetch(&get("/index.php%00.css")).code(), 400);
}

#[test]
fn serve_follows_the_disk() {
    let (_folder, root) = copy();
    let server = Server::serve(&root, &["--workers", "1"]);
    check(&server);
    for text in ["one", "two"] {
        fs::write(root.join("new.php"), format!("<?php echo '{text}';")).unwrap();
        assert_eq!(server.fetch(&get("/new.php")).body, text);
    }
}

#[test]
fn an_executable_runs_only_what_was_built() {
    let (folder, root) = copy();
    let server = Server::start(&mut Server::build(&root, &folder.path().join("site")));
    fs::write(root.join("new.php"), "<?php echo 'ran';").unwrap();
    fs::write(root.join("new.txt"), "stored").unwrap();
    assert_eq!(server.fetch(&get("/new.php")).code(), 404);
    assert_eq!(server.fetch(&get("/new.txt")).body, "stored");
    check(&server);
    fs::remove_dir_all(&root).unwrap();
    check(&server);
}

#[test]
fn a_broken_script_fails_the_build() {
    let (_folder, root) = copy();
    fs::write(root.join("admin/broken.php"), "<?php echo ;").unwrap();
    let output = php2rs().args(["check", "--web"]).arg(&root).output().unwrap();
    assert_eq!(output.status.code(), Some(255));
    assert!(String::from_utf8_lossy(&output.stderr).contains("broken.php"));
}

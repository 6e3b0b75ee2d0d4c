//! The file functions see the executable's own files.

use php2rs::embedded::{self, Entry, File, Kind};
use php2rs::{Allocator, lifecycle};

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

#[test]
fn files_are_seen_with_their_source_tree_gone() {
    let root = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("embedded-{}", std::process::id()));
    std::fs::create_dir_all(&root).expect("the folder can be made");
    let root = root.canonicalize().expect("the folder exists").display().to_string();
    let path = |name: &str| format!("{root}/{name}").leak().as_bytes();
    let file =
        |name, contents, size| Entry { path: path(name), kind: Kind::File(File { script: None, contents, size }) };
    embedded::install(Vec::leak(vec![
        file("app.php", None, 40),
        Entry { path: path("link"), kind: Kind::Link(path("vendor/data")) },
        file("vendor/code.php", None, 30),
        file("vendor/data/words.txt", Some(b"one\ntwo\n"), 8),
    ]));
    std::env::set_current_dir(&root).expect("the folder exists");
    lifecycle::module_startup(php2rs::EXTENSIONS, Vec::new());
    let status = php2rs::on_php_stack(|| {
        lifecycle::request_startup();
        lifecycle::execute_script(|| php2rs::eval::run(b"embedded.php", include_bytes!("embedded.php")));
        lifecycle::request_shutdown(lifecycle::Memory::Free).exit_code
    });
    std::fs::remove_dir_all(&root).expect("the folder can be removed");
    assert_eq!(status.ok(), Some(0));
}

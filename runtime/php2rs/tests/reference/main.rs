//! Holds every builtin against PHP's reflection, and keeps the docs' coverage table current (`PHP2RS_BLESS=1`).

use std::collections::BTreeMap;
use std::{env, fs};

use php2rs::{Allocator, lifecycle};

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

const DOC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/library.md");
const HEADING: &str = "| Extension | Functions | Classes | Methods |\n|---|---|---|---|\n";

/// The extension and the signature, by kind and name.
type Table<'a> = BTreeMap<(&'a str, &'a str), (&'a str, &'a str)>;

fn table(text: &str) -> Table<'_> {
    let read = |row| match *str::split(row, '\t').collect::<Vec<_>>() {
        [kind, name, extension, signature] => ((kind, name), (extension, signature)),
        _ => panic!("this is no row: {row}"),
    };
    text.lines().map(read).collect()
}

fn describe() -> String {
    lifecycle::module_startup(php2rs::EXTENSIONS, Vec::new());
    let run = || php2rs::eval::run(b"describe.php", include_bytes!("describe.php"));
    let ((), output) =
        php2rs::request(|| Ok(php2rs::capture(|| lifecycle::execute_script(run)))).expect("the request ends");
    String::from_utf8_lossy(&output).into()
}

#[test]
fn builtins_are_declared_as_in_php() {
    let described = describe();
    let (ours, reference) = (table(&described), table(include_str!("php.tsv")));
    let differing = ours.iter().filter(|(key, row)| reference.get(key) != Some(row));
    let report: String =
        differing.map(|(key, row)| format!("{}\n  ours {row:?}\n  PHP  {:?}\n", key.1, reference.get(key))).collect();
    assert!(report.is_empty(), "these differ from PHP:\n{report}");

    let doc = fs::read_to_string(DOC).expect("the doc can be read");
    let (before, rest) = doc.split_once(HEADING).expect("the doc has the table");
    let after = rest.split_once("\n\n").expect("text follows the table").1;
    let current = format!("{before}{HEADING}{}\n{after}", coverage(&ours, &reference));
    if env::var_os("PHP2RS_BLESS").is_some() {
        return fs::write(DOC, current).expect("the doc can be written");
    }
    assert!(doc == current, "run this test with PHP2RS_BLESS=1");
}

fn coverage(ours: &Table<'_>, reference: &Table<'_>) -> String {
    let extensions: BTreeMap<_, _> = ours.values().map(|(name, _)| (name.to_lowercase(), *name)).collect();
    let row = |extension: &str| {
        let cell = |kind: &str| {
            let all: Vec<_> = reference.iter().filter(|(key, row)| key.0 == kind && row.0 == extension).collect();
            let present = all.iter().filter(|(key, _)| ours.contains_key(key)).count();
            if all.is_empty() { String::new() } else { format!("{present} of {}", all.len()) }
        };
        format!("| {extension} | {} |\n", ["function", "class", "method"].map(cell).join(" | "))
    };
    extensions.into_values().map(row).collect()
}

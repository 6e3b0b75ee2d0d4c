//! The limits on size and nesting.

use php2rs_ir::Options;
use php2rs_syntax::{MAX_NESTING, MAX_SOURCE_BYTES};

use crate::{check, report};

/// What is repeated before and after a core, to nest it.
const NESTINGS: [(&str, &str, &str); 9] = [
    ("(", "1", ")"),
    ("[", "1", "]"),
    ("f(", "1", ")"),
    ("{", ";", "}"),
    ("!", "$a", ""),
    ("$a = ", "1", ""),
    ("if ($a) ", ";", ""),
    ("fn() => ", "1", ""),
    ("$a ** ", "1", ""),
];

fn nested((before, core, after): (&str, &str, &str), depth: u32) -> String {
    format!("<?php {}{core}{};", before.repeat(depth as usize), after.repeat(depth as usize))
}

#[track_caller]
fn check_compiles(source: &str) {
    let lines = report(source, Options::default());
    assert!(lines.iter().any(|line| line.ends_with("return 1")), "{}: {:?}", &source[..30], lines.first());
}

#[test]
fn size_is_limited() {
    let mut source = format!("<?php {}", " ".repeat(MAX_SOURCE_BYTES - 6));
    check_compiles(&source);
    source.push(' ');
    check(source, "Compile on line 1: Source of 16777217 bytes is larger than the limit of 16 MB");
}

#[test]
fn nesting_within_the_limit_compiles() {
    NESTINGS.into_iter().for_each(|nesting| check_compiles(&nested(nesting, MAX_NESTING - 10)));
}

#[test]
fn deeper_nesting_is_refused() {
    for nesting in NESTINGS {
        for depth in [MAX_NESTING + 1, 10 * MAX_NESTING] {
            check(nested(nesting, depth), "Compile on line 1: Code is nested more than 1000 levels deep");
        }
    }
}

#[test]
fn flat_chains_are_not_nesting() {
    let chains = [
        ("echo $a", " . $a"),
        ("echo $a", " + $a"),
        ("echo $a", " && $a"),
        ("echo $a", " ?? $a"),
        ("echo $a", ", $a"),
        ("if ($a) {}", " elseif ($a) {}"),
        ("if ($a) {}", " else if ($a) {}"),
    ];
    for (start, link) in chains {
        check_compiles(&format!("<?php {start}{};", link.repeat(3 * MAX_NESTING as usize)));
    }
}

//! Drives the `php2rs` command as a user does. A shell script stands in for PHP.
#![cfg(test)]

mod support;

use std::fs;
use std::process::Command;

use serde_json::Value;
use support::{Folder, check_one_line, run};

const HELLO: &str = "<?php\necho \"hello\\n\";\n";

#[test]
fn run_passes_on_arguments_and_the_exit_code_and_is_cached() {
    let folder = Folder::with(&[("args.php", "<?php foreach ($argv as $word) echo $word, ' '; exit(3);")]);
    let ran = folder.php2rs("run ./args.php --dev -- --help");
    assert_eq!((ran.code, ran.stdout.as_str()), (3, "./args.php --dev -- --help "), "{ran:?}");
    let without_rustc = run(folder.command("run ./args.php again").env("PATH", ""));
    assert_eq!(without_rustc.stdout, "./args.php again ");

    fs::write(folder.path("args.php"), HELLO).unwrap();
    check_one_line(&run(folder.command("run ./args.php").env("PATH", "")), "rustc is not on the PATH");
}

#[test]
fn build_puts_several_scripts_in_one_executable() {
    let folder = Folder::with(&[("a.php", HELLO), ("b.php", "<?php echo $argv[1];")]);
    check_one_line(&folder.php2rs("build a.php b.php"), "-o");
    check_one_line(&folder.php2rs("build a.php ./a.php -o tools"), "both be named `a`");
    assert_eq!(folder.php2rs("build --dev a.php b.php -o tools").code, 0);
    assert_eq!(run(Command::new(folder.path("tools")).arg("a")).stdout, "hello\n");
    assert_eq!(run(Command::new(folder.path("tools")).args(["b", "word"])).stdout, "word");
}

#[test]
fn disabled_functions_are_undefined_and_may_be_declared() {
    let script = r#"<?php
        if (!function_exists('count')) { function count($list) { return 'mine'; } }
        try { echo count([]), strlen(print 'argument'); } catch (Error $error) { echo ' ', $error->getMessage(); }"#;
    let ran = Folder::with(&[("a.php", script)]).php2rs("run --dev -d disable_functions=count,strlen a.php");
    assert_eq!(ran.stdout, "mine Call to undefined function strlen()", "{ran:?}");
}

#[test]
fn an_extension_must_be_a_crate() {
    check_one_line(&Folder::with(&[("a.php", HELLO)]).php2rs("build a.php --extension ."), "has no Cargo.toml");
}

#[test]
fn nothing_of_the_users_is_overwritten() {
    let folder = Folder::with(&[("tool", HELLO)]);
    check_one_line(&folder.php2rs("build tool"), "would overwrite the script");
    check_one_line(&folder.php2rs("emit tool --project ."), "not empty");
    assert_eq!(fs::read_to_string(folder.path("tool")).unwrap(), HELLO);
}

#[test]
fn a_missing_script_gets_one_line() {
    check_one_line(&Folder::with(&[]).php2rs("run absent.php"), "cannot read absent.php");
}

#[test]
fn a_syntax_error_shows_its_place_unless_deferred() {
    let folder = Folder::with(&[("bad.php", "<?php\necho 1 +;\n")]);
    let ran = folder.php2rs("build bad.php");
    assert!(ran.code == 255 && ran.stderr.contains("bad.php on line 2") && ran.stderr.contains('^'), "{ran:?}");
    assert!(!folder.path("bad").exists());

    assert_eq!(folder.php2rs("build --dev --defer-errors bad.php").code, 0);
    let ran = run(&mut Command::new(folder.path("bad")));
    assert!(ran.code == 255 && ran.stdout.contains("Parse error"), "{ran:?}");
}

#[test]
fn a_lint_is_shown_by_a_cached_build_too() {
    let folder = Folder::with(&[("a.php", "<?php $all = [1]; foreach ($all as &$item) {} $item = 2;")]);
    for _ in 0..2 {
        let ran = folder.php2rs("build --dev a.php");
        assert!(ran.code == 0 && ran.stderr.contains("unset"), "{ran:?}");
    }
}

#[test]
fn a_refusal_by_rustc_is_a_fault_and_keeps_the_source() {
    let folder = Folder::with(&[("a.php", HELLO)]);
    let ran = run(folder.command("build a.php").env("PHP2RS_RUSTFLAGS", "--no-such-flag"));
    assert!(ran.code == 70 && ran.stderr.contains("fault in php2rs"), "{ran:?}");
    let kept = |label| fs::read_to_string(ran.stderr.lines().find_map(|line| line.strip_prefix(label)).unwrap());
    assert_eq!(kept("  generated source: ").unwrap(), folder.php2rs("emit a.php").stdout);
    assert!(kept("  log: ").unwrap().contains("no-such-flag"));
}

#[test]
fn emit_writes_a_project_that_cargo_reads() {
    let folder = Folder::with(&[("my app.php", HELLO)]);
    assert_eq!(run(folder.command("emit --project out").arg("my app.php")).code, 0);
    let tree = run(Command::new("cargo").args(["tree", "--depth=1"]).current_dir(folder.path("out")));
    assert!(tree.code == 0 && tree.stdout.contains("php2rs v"), "{tree:?}");
}

#[test]
fn compare_measures_equal_results() {
    let folder = Folder::with(&[("a.php", HELLO), ("php", "#!/bin/sh\necho \"$@\" >> calls; echo hello")]);
    let ran = folder.php2rs("compare --php ./php a.php --json");
    assert_eq!(ran.code, 0, "{ran:?}");
    let json: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(json["result"], "equal");
    assert!(json["speedup"].as_f64().unwrap() > 0.0 && json["native"]["peak_memory_bytes"].as_u64().unwrap() > 0);
    let calls = fs::read_to_string(folder.path("calls")).unwrap();
    assert_eq!((calls.matches("a.php").count(), calls.matches("jit=tracing").count()), (6, 3));
    check_one_line(&folder.php2rs("compare --php ./absent a.php"), "cannot run ./absent");
}

#[test]
fn compare_shows_what_differs() {
    let mocks = [("prints", "#!/bin/sh\necho bye"), ("exits", "#!/bin/sh\necho hello; exit 4")];
    let folder = Folder::with(&[("a.php", HELLO), mocks[0], mocks[1]]);
    let ran = folder.php2rs("compare --php ./prints a.php");
    assert!(ran.code == 1 && ran.stdout.contains("-bye\n+hello\n"), "{ran:?}");
    let ran = folder.php2rs("compare --php ./exits a.php");
    assert!(ran.code == 1 && ran.stdout.contains("exit status: 4"), "{ran:?}");
}

#[test]
fn bench_sums_up_and_checks_expected_output() {
    let php = ("php", "#!/bin/sh\necho hello");
    let folder = Folder::with(&[("a.php", HELLO), ("a.out", "hello\n"), ("b.php", HELLO), ("b.out", "bye\n"), php]);
    let ran = folder.php2rs("bench --php ./php .");
    assert!(ran.code == 1 && ran.stdout.contains("x (./a.php)\nFailed: ./b.php\n"), "{ran:?}");
}

#[test]
fn interpreting_needs_no_rustc_and_honours_the_flags() {
    let main =
        "<?php $list = [1]; include 'part.php'; $item = 2; echo $list[0], ini_get('precision'), $argv[1]; exit(3);";
    let folder = Folder::with(&[("main.php", main), ("part.php", "<?php eval('foreach ($list as &$item);');")]);
    let ran = run(folder.command("run --interpret main.php x").env("PATH", ""));
    assert_eq!((ran.code, ran.stdout.as_str()), (3, "214x"), "{ran:?}");

    let mut command = folder.command("run --interpret --foreach-ref=unwrap -dprecision=9 main.php x");
    let ran = run(command.env("PHP2RS_TRACE", "interpreted"));
    assert_eq!(ran.stdout, "19x");
    let path = |name| folder.path(name).canonicalize().unwrap().display().to_string();
    let loaded = [path("main.php"), path("part.php"), "eval()".into()].map(|it| format!("php2rs: interpreted {it}\n"));
    assert_eq!(ran.stderr, loaded.concat());
}

#[test]
fn compare_takes_the_interpreter_for_what_php_lacks() {
    let ran = Folder::with(&[("a.php", HELLO)]).php2rs("compare --dev --ticks=php5 a.php --json");
    let json: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert!(json["result"] == "equal" && json["php"].is_null() && json["interpreted"].is_object(), "{ran:?}");
}

#[test]
fn the_command_explains_itself_without_colour_in_a_pipe() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.php2rs("--version").stdout, concat!("php2rs ", env!("CARGO_PKG_VERSION"), "\n"));
    for command in ["run", "build", "serve", "emit", "check", "compare", "bench", "completions"] {
        let help = folder.php2rs(&format!("{command} --help")).stdout;
        assert!(help.split_once("Examples:").unwrap().1.contains(command) && !help.contains('\x1b'), "{help}");
    }
    let ran = folder.php2rs("biuld");
    assert!(ran.code == 2 && ran.stderr.contains("build") && !ran.stderr.contains('\x1b'), "{ran:?}");
}

#[test]
fn bash_completes_a_flag() {
    let script = Folder::with(&[]).php2rs("completions bash").stdout
        + "COMP_WORDS=(php2rs run --int); COMP_CWORD=2; _php2rs php2rs --int run; echo $COMPREPLY";
    assert_eq!(run(Command::new("bash").args(["-c", &script])).stdout, "--interpret\n");
}

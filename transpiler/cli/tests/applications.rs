//! Builds programs of several files, and runs them with their sources gone.
#![cfg(test)]

mod support;

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use support::{Folder, Ran, check_one_line, run};

/// Builds `out/app` with `flags`, and removes the folder `app`.
#[track_caller]
fn ship(folder: &Folder, flags: &str) -> Ran {
    let built =
        run(folder.command(format!("build --dev -o ../out/app {flags}").trim_end()).current_dir(folder.path("app")));
    assert_eq!(built.code, 0, "{built:?}");
    fs::remove_dir_all(folder.path("app")).unwrap();
    built
}

/// What the executable prints, with a line for whatever it interprets.
fn output(folder: &Folder) -> String {
    let ran = run(Command::new(folder.path("out/app")).env("PHP2RS_TRACE", "interpreted"));
    ran.stdout + &ran.stderr
}

fn holds(folder: &Folder, text: &str) -> bool {
    fs::read(folder.path("out/app")).unwrap().windows(text.len()).any(|part| part == text.as_bytes())
}

#[test]
fn constant_includes_load_when_php_would() {
    let main = "<?php echo 1; require 'config.php'; $seen = 3; require_once LIB . '/a.php'; require_once LIB . '/../lib/a.php';
        if ($argc > 5) { require __DIR__ . '/broken.php'; absent(); }
        try { require 'broken.php'; } catch (ParseError $error) { echo $error->getLine(); } echo later();";
    let folder = Folder::with(&[
        ("app/main.php", main),
        ("app/config.php", "<?php define('LIB', dirname(__FILE__) . '/lib'); echo 2; // only a comment"),
        ("app/lib/a.php", "<?php echo $seen; function later() { return 5; }"),
        ("app/broken.php", "<?php\n\n\necho +;"),
        ("app/nearby.php", "<?php echo 'a neighbour';"),
    ]);
    let built = ship(&folder, "main.php");
    assert!(built.stderr.contains("compiled 4 files") && built.stderr.contains("broken.php:4"), "{built:?}");
    assert_eq!(output(&folder), "12345");
    assert!(!holds(&folder, "a neighbour") && !holds(&folder, "only a comment"));
}

#[test]
fn a_hand_written_autoloader_gets_the_classes_that_are_mentioned() {
    let main = r#"<?php spl_autoload_register(fn($class) => require __DIR__ . '/src/' . strtr($class, '\\', '/') . '.php');
        $total = 1; (new Shop\Cart)->add($total); echo $total;"#;
    let folder = Folder::with(&[
        ("app/main.php", main),
        ("app/src/Shop/Cart.php", "<?php namespace Shop; class Cart extends Base {}"),
        ("app/src/Shop/Base.php", "<?php namespace Shop; class Base { function add(&$n) { $n += strlen('ab'); } }"),
        ("app/src/Shop/Unused.php", "<?php namespace Shop; class Unused { const NOTE = 'never mentioned'; }"),
    ]);
    ship(&folder, "main.php");
    assert_eq!(output(&folder), "3");
    assert!(!holds(&folder, "never mentioned"));
}

#[test]
fn composer_names_the_script_the_classes_and_the_resources() {
    let rules = r"<?php namespace Composer\Autoload; class ComposerStaticInit1 {
        static $files = [__DIR__ . '/..' . '/acme/text/functions.php'];
        static $folders = ['Acme\\' => __DIR__ . '/..' . '/acme/text/src']; }";
    let loader = r"<?php require __DIR__ . '/autoload_static.php'; use Composer\Autoload\ComposerStaticInit1 as Rules;
        spl_autoload_register(fn($class) => include Rules::$folders['Acme\\'] . '/' . substr($class, 5) . '.php');
        foreach (Rules::$files as $file) require $file;";
    let greeter = "<?php namespace Acme; class Greeter { static function greet() {
        $data = __DIR__ . '/../data'; echo file_get_contents(\"$data/word.txt\"), implode(' ', scandir($data));
        var_dump(@file_put_contents(\"$data/word.txt\", ''), is_file(__FILE__)); } }";
    let folder = Folder::with(&[
        ("app/composer.json", "\u{feff}{\"bin\": [\"bin/tool\"]}\r\n"),
        (
            "app/bin/tool",
            "#!/usr/bin/env php\n<?php require __DIR__ . '/../vendor/autoload.php'; (name() . 'er')::greet();",
        ),
        ("app/vendor/autoload.php", "<?php require __DIR__ . '/composer/autoload_real.php';"),
        ("app/vendor/composer/autoload_real.php", loader),
        ("app/vendor/composer/autoload_static.php", rules),
        ("app/packages/text/functions.php", r"<?php function name() { return 'Acme\Greet'; }"),
        ("app/packages/text/src/Greeter.php", greeter),
        ("app/packages/text/data/word.txt", "hello "),
        ("app/packages/text/data/.env", "a package's secret"),
        ("app/packages/text/auth.json", "a package's token"),
    ]);
    fs::create_dir(folder.path("app/vendor/acme")).unwrap();
    symlink("../../packages/text", folder.path("app/vendor/acme/text")).unwrap();
    ship(&folder, "");
    assert_eq!(output(&folder), "hello . .. word.txtbool(false)\nbool(true)\n");
    assert!(!holds(&folder, "a package's"));
}

#[test]
fn the_root_moves_and_resources_go_in_on_request() {
    let main = "<?php echo file_get_contents(__DIR__ . '/views/page.html'), file_get_contents(__DIR__ . '/.env'),
        file_get_contents(__DIR__ . '/notes.txt'), __FILE__;";
    let folder = Folder::with(&[
        ("app/main.php", main),
        ("app/views/page.html", "page "),
        ("app/views/.hidden", "a dotfile"),
        ("app/.env", "development"),
        ("app/notes.txt", "old"),
        ("out/.env", "production "),
        ("out/notes.txt", "new "),
    ]);
    let built = ship(&folder, "main.php --embed views --root @exe");
    assert!(built.stderr.contains("main.php:2 names notes.txt") && !built.stderr.contains("names views"), "{built:?}");
    let moved = folder.path("out").canonicalize().unwrap().join("main.php");
    assert_eq!(output(&folder), format!("page production new {}", moved.display()));
    assert!(!holds(&folder, "a dotfile") && !holds(&folder, "development"));
}

#[test]
fn the_flags_correct_the_choice_and_a_rewritten_file_is_read_again() {
    let main = "<?php require 'local.php'; require strrev('php.nigulp'); require 'cache.php';
        file_put_contents(__DIR__ . '/cache.php', '<?php echo 4;'); require 'cache.php';";
    let folder = Folder::with(&[
        ("main.php", main),
        ("local.php", "<?php echo 0;"),
        ("plugin.php", "<?php echo 2;"),
        ("cache.php", "<?php echo 3;"),
    ]);
    check_one_line(&folder.php2rs("build main.php --include absent"), "absent");
    assert_eq!(folder.php2rs("build --dev main.php -o out/app --include plugin.php --exclude local.php").code, 0);
    for (name, source) in [("local.php", "<?php echo 1;"), ("plugin.php", ""), ("cache.php", "")] {
        fs::write(folder.path(name), source).unwrap();
    }
    let printed = output(&folder);
    assert!(printed.starts_with("1234php2rs: interpreted") && printed.lines().count() == 2, "{printed}");
}

#[test]
fn run_sees_an_edit_to_an_included_file() {
    let folder = Folder::with(&[("main.php", "<?php require 'word.php';"), ("word.php", "one")]);
    assert_eq!(folder.php2rs("run --dev main.php").stdout, "one");
    fs::write(folder.path("word.php"), "two").unwrap();
    assert_eq!(folder.php2rs("run --dev main.php").stdout, "two");
}

#[test]
fn check_gives_the_file_and_line_of_what_is_missing_or_interpreted() {
    let main = "<?php\nrequire 'lib.php';\nnew Absent;\neval($argv[1]);\ninclude $argv[2];\nknown();";
    let lib = "<?php function known() {\nif (function_exists('optional')) optional();\nunknown(); }";
    let folder = Folder::with(&[("main.php", main), ("lib.php", lib), ("fine.php", "<?php echo strlen('a');")]);
    let ran = run(folder.command("check main.php").env("PATH", ""));
    let expected = "\
lib.php:2: missing, but tested for: function optional()
lib.php:3: missing: function unknown()
main.php:3: missing: class Absent
main.php:4: interpreted: eval()
main.php:5: interpreted: an include whose file is not known at build time
2 files: 0 errors, 2 missing, 2 interpreted
";
    assert_eq!((ran.code, ran.stdout.as_str()), (1, expected));
    assert_eq!(folder.php2rs("check fine.php").code, 0);
}

#[test]
fn a_large_program_is_built_in_parts_through_the_wrapper() {
    let wrapper = "#!/bin/sh\necho \"$@\" >> \"$(dirname \"$0\")/calls\"; exec \"$@\"";
    let sum = format!("<?php return fn($n) => [{}];", "$n + $n, ".repeat(3000));
    let folder = Folder::with(&[
        ("main.php", "<?php echo count((require 'sum.php')(1));"),
        ("sum.php", &sum),
        ("wrap", wrapper),
    ]);
    // The first build may be the runtime's too, whose cargo would use the wrapper.
    fs::write(folder.path("empty.php"), "").unwrap();
    assert_eq!(folder.php2rs("build --dev empty.php").code, 0);
    let build = || {
        assert_eq!(
            run(folder.command("build --dev main.php -o out/app").env("RUSTC_WRAPPER", folder.path("wrap"))).code,
            0
        );
        fs::read_to_string(folder.path("calls")).unwrap()
    };
    assert_eq!(build().matches("--crate-type=rlib").count(), 1);
    assert_eq!(output(&folder), "3000");
    fs::write(folder.path("main.php"), "<?php echo (require 'sum.php')(2)[0];").unwrap();
    assert_eq!((build().matches("--crate-type=rlib").count(), output(&folder).as_str()), (1, "4"));
}

#[test]
fn clean_removes_only_what_the_command_made() {
    let entry = format!("cache/programs/{}/program", "0".repeat(32));
    let folder = Folder::with(&[(&entry, "old"), ("cache/programs/mine.txt", "kept"), ("cache/notes.txt", "kept")]);
    assert_eq!(run(folder.command("clean").env("PHP2RS_CACHE", folder.path("cache"))).code, 0);
    assert_eq!(
        [&entry, "cache/programs/mine.txt", "cache/notes.txt"].map(|name| folder.path(name).exists()),
        [false, true, true]
    );
}

#[test]
fn a_target_that_rustc_lacks_gets_one_line() {
    check_one_line(&Folder::with(&[("a.php", "")]).php2rs("build a.php --target no-such-target"), "no-such-target");
}

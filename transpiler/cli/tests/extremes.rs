//! What docs/limits.md says works, and what it says is refused, under a cap on memory and CPU time.
#![cfg(test)]

mod support;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use support::{Folder, Ran, check_one_line, run};

/// A runaway ends here, and spares the machine.
const CAPS: &str = "ulimit -v 8000000; ulimit -t 300";

const OUT_OF_MEMORY: &str = "Fatal error: Allowed memory size of 134217728 bytes exhausted";

/// Runs a shell command in the folder. `$0` is php2rs.
fn shell(folder: &Folder, line: &str) -> Ran {
    let (php2rs, mut shell) = (folder.command(""), Command::new("sh"));
    shell.args(["-c", line]).arg(php2rs.get_program()).current_dir(folder.path(""));
    run(shell.envs(php2rs.get_envs().filter_map(|(name, value)| Some((name, value?)))))
}

/// Runs the code optimised and interpreted, with each of the arguments.
fn run_both_ways(code: &str, arguments: impl IntoIterator<Item = usize>) -> Vec<Ran> {
    // A built program has the optimised interpreter, which the command under test lacks.
    let folder = Folder::with(&[("a.php", &format!("<?php {code}")), ("load.php", "<?php require getenv('SCRIPT');")]);
    let built = folder.php2rs("build a.php load.php -o both");
    assert_eq!(built.code, 0, "{built:?}");
    let lines = arguments.into_iter().flat_map(|argument| {
        ["./both a", "SCRIPT=a.php ./both load"].map(|program| format!("{CAPS}; {program} {argument}; exit $?"))
    });
    lines.map(|line| shell(&folder, &line)).collect()
}

#[track_caller]
fn check_prints(code: &str, expected: &str) {
    for ran in run_both_ways(code, [0]) {
        assert_eq!((ran.code, &*ran.stdout), (0, expected), "{}", ran.stderr);
    }
}

/// Each of the expressions must end the program with the words.
#[track_caller]
fn check_refused(declarations: &str, expressions: &[&str], words: &str) {
    let arms: String = expressions.iter().zip(0..).map(|(code, index)| format!("{index} => {code},\n")).collect();
    let code = format!("{declarations} match ((int) $argv[1]) {{ {arms} }};");
    for (ran, index) in run_both_ways(&code, 0..expressions.len()).iter().zip(0..) {
        let start: String = ran.stdout.chars().take(300).collect();
        assert!(
            ran.code == 255 && start.contains(words),
            "{}: {} {start}{}",
            expressions[index / 2],
            ran.code,
            ran.stderr
        );
    }
}

fn repeat(times: usize, piece: impl Fn(usize) -> String) -> String {
    (0..times).map(piece).collect()
}

#[test]
fn recursion_goes_500_000_deep_and_half_that_interpreted() {
    let code =
        "function down($n) { return $n ? 1 + down($n - 1) : 0; } echo down(getenv('SCRIPT') ? 250_000 : 500_000);";
    let depths = run_both_ways(code, [0]).into_iter().map(|ran| ran.stdout.chars().take(300).collect::<String>());
    assert_eq!(depths.collect::<Vec<_>>(), ["500000", "250000"]);
}

#[test]
fn long_chains_are_freed() {
    let code = "
        class Link { public function __construct(public $next) {} }
        class Counted extends Link { public static $freed = 0; public function __destruct() { self::$freed++; } }
        $makers = [fn ($next) => new Link($next), fn ($next) => new Counted($next), fn ($next) => [$next]];
        foreach ($makers as $make) {
            for ($head = null, $i = 0; $i < 200_000; $i++) $head = $make($head);
            gc_collect_cycles();
            $head = null;
        }
        echo Counted::$freed, memory_get_usage() < 10 << 20 ? ' freed' : ' kept';";
    check_prints(code, "200000 freed");
}

#[test]
fn five_million_cycles_fit_the_default_memory_limit() {
    let code = "class Ring { public $self; }
        for ($i = 0; $i < 5_000_000; $i++) { $ring = new Ring; $ring->self = $ring; }
        echo ini_get('memory_limit');";
    check_prints(code, "128M");
}

#[test]
fn a_concatenation_has_10_000_terms() {
    check_prints(&format!("echo ''{};", " . $argc . 'x'".repeat(5000)), &"2x".repeat(5000));
}

#[test]
fn an_array_literal_has_100_000_rows() {
    let rows = repeat(100_000, |row| format!("[{row}, 'n{row}'],\n"));
    check_prints(&format!("$rows = [{rows}]; echo count($rows), $rows[99_999][1];"), "100000n99999");
}

#[test]
fn a_function_has_10_000_lines() {
    let lines = repeat(2500, |step| {
        format!(
            "$sum += $step * {step};\nif ($sum > 0) $text .= 'x';\n$map['k{step}'] = $sum;\n$v{step} = count($map);\n"
        )
    });
    let code = format!(
        "function long($step, $sum = 0, $text = '') {{ {lines} echo $sum, ' ', strlen($text), ' ', $v2499; }} long($argc);"
    );
    check_prints(&code, "6247500 2499 2500");
}

#[test]
fn a_file_too_large_for_rustc_is_carried_and_shares_its_scope() {
    let large = format!("<?php $own = 'own'; return count([{}]);", "$given, ".repeat(10_000));
    let main = "<?php function load($given) { echo require __DIR__ . '/large.php', $own; } load(1);";
    let folder = Folder::with(&[("a.php", main), ("large.php", &large)]);
    let built = folder.php2rs("build --dev a.php");
    assert!(built.stderr.contains("large.php:1 starts code too large for rustc"), "{built:?}");
    assert_eq!(shell(&folder, "rm *.php; ./a").stdout, "10000own");
}

#[test]
fn any_bytes_stay_data() {
    let every_byte = Vec::from_iter(0..=u8::MAX);
    let quoted = |byte: &u8| if b"'\\".contains(byte) { vec![b'\\', *byte] } else { vec![*byte] };
    let text = [&b"'"[..], &Vec::from_iter(every_byte.iter().flat_map(quoted)), "\u{202e}*/\"#'".as_bytes()].concat();
    let expected = [&every_byte[..], "\u{202e}*/\"#".as_bytes()].concat();
    let template = b"<?php /** \xff\r\"# */ class \xfe\x80 { const \xe2\x80\xae = [@ => @]; public $\xff = @; }
        function \xff($\xfd, $\xfc = @) { ${@} = $\xfd->\xff; return $$\xfc; }
        echo \xff(new \xfe\x80), \xfe\x80::\xe2\x80\xae[@], basename(__FILE__);";
    let source = Vec::from_iter(template.split(|&byte| byte == b'@')).join(&text[..]);
    let name = OsStr::from_bytes(b"-\xff \"'\\\n\r{}$(x);#.php");
    let folder = Folder::with(&[]);
    fs::write(folder.path("").join(name), source).unwrap();
    for command in ["run --", "run --interpret --"] {
        let output = folder.command(command).arg(name).output().unwrap();
        assert_eq!(output.stdout, [&expected, &expected, name.as_bytes()].concat(), "{output:?}");
    }
}

#[test]
fn endless_recursion_is_an_error() {
    let declarations = "
        function plain($n) { return plain($n + 1) + 1; }
        function mapped($n) { return array_map('mapped', [$n]); }
        function delegating() { yield from delegating(); }
        class Text { public function __toString() { return '' . new Text; } }
        class Phoenix { public function __destruct() { new Phoenix; } }
        ini_set('fatal_error_backtraces', '0');";
    let calls = ["plain(0)", "mapped(0)", "delegating()->current()", "'' . new Text", "!new Phoenix"];
    check_refused(declarations, &calls, OUT_OF_MEMORY);
}

#[test]
fn huge_values_are_an_error() {
    let declarations = "$large = str_repeat('x', 1 << 20);
        function double($text) { while (true) $text .= $text; }";
    let values = [
        "str_repeat('x', 1 << 40)",
        "str_repeat('xy', PHP_INT_MAX)",
        "range(0, 1 << 29)",
        "$large[1 << 40] = 'y'",
        "double('x')",
        "str_replace('x', $large, $large)",
        "file_get_contents('/dev/zero')",
    ];
    check_refused(declarations, &values, OUT_OF_MEMORY);
}

#[test]
fn text_that_outgrows_the_memory_limit_is_an_error() {
    let folder = Folder::with(&[("a.php", "<?php $argv[1](array_fill(0, 1 << 18, str_repeat('x', 1 << 16)));")]);
    for function in ["json_encode", "serialize", "print_r", "var_export", "http_build_query"] {
        let ran = shell(&folder, &format!("{CAPS}; $0 run --interpret -d memory_limit=8M a.php {function}; exit $?"));
        assert!(ran.code == 255 && ran.stdout.contains("Allowed memory size"), "{function}: {}", ran.stderr);
    }
}

#[test]
fn deep_data_is_an_error() {
    let declarations = "function deep() { for ($a = [], $i = 0; $i < 200_000; $i++) $a = [$a]; return $a; }
        set_error_handler(fn ($level, $message) => throw new Error($message));";
    check_refused(declarations, &["deep() == deep()", "deep() === deep()"], "Nesting level too deep");
    let readers = [
        "json_decode(str_repeat('[', 1 << 20), flags: JSON_THROW_ON_ERROR)",
        "unserialize(str_repeat('a:1:{i:0;', 1 << 20))",
    ];
    check_refused(declarations, &readers, "depth");
}

#[test]
fn deep_or_large_source_is_refused() {
    let deep = format!("<?php echo {}1{};", "(".repeat(100_000), ")".repeat(100_000));
    let folder = Folder::with(&[("deep.php", &deep), ("large.php", &" ".repeat((16 << 20) + 1))]);
    let ran = folder.php2rs("build deep.php");
    assert!(ran.code == 255 && ran.stderr.contains("nested more than 1000 levels"), "{ran:?}");
    check_one_line(&folder.php2rs("build large.php"), "larger than 16 MB");
    check_one_line(&folder.php2rs("build /dev/zero"), "larger than 16 MB");
}

#[test]
fn a_closed_pipe_ends_a_program_and_spoils_no_build() {
    let folder = Folder::with(&[("a.php", "<?php while (true) echo \"line\\n\";")]);
    assert_eq!(folder.php2rs("build --dev a.php").code, 0);
    let (_, closed) = std::io::pipe().unwrap();
    assert!(folder.command("build --dev a.php -o again").stderr(closed).status().unwrap().success());
    let ran = shell(&folder, &format!("{CAPS}; (./again; echo $? >&2) | head -n 1"));
    assert_eq!((&*ran.stdout, &*ran.stderr), ("line\n", "255\n"));
}

#[test]
fn a_full_disk_keeps_the_old_executable() {
    let folder = Folder::with(&[("a.php", "<?php echo 1;"), ("out/a", "old")]);
    assert_eq!(folder.php2rs("build --dev a.php").code, 0);
    // A limit on the size of files fails a write halfway, as a full disk does.
    check_one_line(&shell(&folder, "trap '' XFSZ; ulimit -f 100; $0 build --dev a.php -o out/a"), "cannot write out/a");
    assert_eq!(shell(&folder, "ls -A out; cat out/a").stdout, "a\nold");
    check_one_line(&shell(&folder, "$0 emit a.php >/dev/full"), "No space left");
}

#[test]
fn an_interrupted_build_leaves_nothing_that_a_later_one_takes() {
    // php2rs does not catch Ctrl-C, so that ends it as this does. A test that runs in the background may ignore it.
    let wrapper = "#!/bin/sh\nfor word; do [ \"$last\" = --out-dir ] && echo half >\"$word/program\"; last=$word; done
        kill -KILL $PPID";
    let folder = Folder::with(&[("warm.php", ""), ("a.php", "<?php echo 'whole';"), ("interrupt", wrapper)]);
    assert_eq!(folder.php2rs("build --dev warm.php").code, 0);
    let status = folder.command("build --dev a.php").env("RUSTC_WRAPPER", folder.path("interrupt")).status().unwrap();
    assert!(status.signal() == Some(9) && !folder.path("a").exists(), "{status}");
    assert_eq!(folder.php2rs("run --dev a.php").stdout, "whole");
}

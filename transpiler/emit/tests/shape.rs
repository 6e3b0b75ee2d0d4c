//! The shape of the generated Rust. The compiled cases prove what it does.

use php2rs_emit::{Effort, Part, Program};

fn rust(source: &[u8]) -> String {
    let options = php2rs_ir::Options::default();
    let unit = php2rs_ir::compile(source, &options).expect("the source is valid").unit;
    let part = Part { unit, paths: vec![b"/test.php".to_vec()], ..Part::default() };
    let program = Program { name: "test".into(), part, files: Vec::new(), options, ini: Vec::new(), web_root: None };
    php2rs_emit::print(php2rs_emit::emit(&[program], &[], 0, Effort::Full))
}

#[track_caller]
fn check(source: &str, present: &[&str], absent: &[&str]) {
    let rust = rust(format!("<?php {source}").as_bytes());
    present.iter().for_each(|part| assert!(rust.contains(part), "`{part}` is missing from:\n{rust}"));
    absent.iter().for_each(|part| assert!(!rust.contains(part), "`{part}` is in:\n{rust}"));
}

#[test]
fn a_counter_stays_a_machine_integer() {
    check("for ($i = 0; rand(); $i++) echo $i % 7;", &["let mut i: i64", "i = i + 1", "i % 7"], &["Num"]);
}

#[test]
fn what_may_overflow_is_a_number() {
    check("for ($n = 1; rand(); $n *= 3) echo $n;", &["let mut n = Num::ZERO"], &[]);
}

#[test]
fn a_global_that_a_function_names_lives_in_the_table() {
    let source = "function f() { global $a; $a = 'x'; } $a = 1; $b = 2; f(); echo $a + $b;";
    check(source, &["symbols.slot(&A)", "let mut b: i64"], &["let mut a: i64"]);
}

#[test]
fn an_untyped_function_gets_a_numeric_version() {
    check(
        "function half($n) { return $n >> 1; } while (rand()) echo half(4);",
        &["fn half_numeric(n: i64) -> Result<i64>", "half_numeric(4)"],
        &[],
    );
}

#[test]
fn eval_keeps_a_method_from_being_proved() {
    let class = "class A { function f() {} function g() { $this->f(); } }";
    check(class, &["a_f(this,)"], &["F_METHOD"]);
    check(&format!("{class} eval($argv[1]);"), &["F_METHOD"], &[]);
}

#[test]
fn only_code_within_declare_ticks() {
    assert_eq!(rust(b"<?php echo 1; declare(ticks=1) { echo 2; } echo 3;").matches("ticks::tick").count(), 1);
    check("echo 1;", &[], &["tick"]);
}

#[test]
fn names_and_strings_stay_data() {
    let rust = rust(b"<?php function match_($fn, $\xff) { $self = \"\\\"); evil(); //\xff\"; return $self . $fn; }");
    assert!(rust.contains(r#"b"\"); evil(); //\xFF""#), "{rust}");
    assert!(rust.contains("let [fn_1, v] = bound(arguments)"), "{rust}");
}

#[test]
fn only_code_that_repeats_is_inlined() {
    let function = "function first($list) { return $list[0]; }";
    check(&format!("{function} echo first($argv);"), &["compact::read("], &[]);
    check(&format!("{function} while (rand()) echo first($argv);"), &["read(frame.line"], &["compact::read("]);
}

#[test]
fn hot_arithmetic_guesses_a_propertys_declared_type() {
    let class = "class Point { public float $x; }";
    check(&format!("{class} foreach ($argv as $p) echo $p->x * $p->x;"), &["guess!(", "f64", "compact::binary("], &[]);
    check(&format!("{class} echo $argv[0]->x * 2;"), &[], &["guess!("]);
}

#[test]
fn a_function_that_only_computes_recurses_with_no_frame() {
    let function =
        |extra| format!("function f(int $n) {{ {extra} return $n < 1 ? 0 : f($n - 1); }} while (rand()) f(9);");
    check(&function(""), &["f(t)?"], &[]);
    check(&function("echo $n;"), &["f(t))?"], &["f(t)?"]);
}

#[test]
fn only_the_extensions_that_are_named_are_linked() {
    check("echo PHP_EOL, JSON_PRETTY_PRINT;", &["extensions_reaching(&[])"], &[]);
    check("try { echo ctype_digit($argv[1]); } catch (JsonException) {}", &[r#"reaching(&["ctype", "json"])"#], &[]);
    check(
        "namespace A; var_dump(array_map('bcceil', $argv));",
        &[r#"reaching(&["bcmath", "random", "standard"])"#],
        &[],
    );
    check("function date() {}", &[r#"reaching(&["date"])"#], &[]);
}

#[test]
fn a_name_that_is_not_in_the_text_links_every_extension() {
    let sources = [
        "$argv[1]();",
        "new $argv[1];",
        "array_map($argv[1], []);",
        "array_map('class_exists', $argv);",
        "usort(...$argv);",
        "function f(callable $f) {}",
        "echo function_exists($argv[1]);",
        "echo constant('A::B');",
        "unserialize('');",
        "new ReflectionClass('A');",
        "new ArrayObject;",
        "Closure::fromCallable($argv[1]);",
        "include $argv[1];",
    ];
    sources.iter().for_each(|source| check(source, &["php2rs::EXTENSIONS"], &[]));
}

#[test]
fn a_method_that_a_loop_may_reach_is_inlined_among_its_namesakes() {
    let classes = ["A", "B", "C"].map(|name| format!("class {name} {{ function f($list) {{ return $list[0]; }} }}"));
    check(&format!("{} while ($object = next($argv)) $object->f($argv);", classes.concat()), &[], &["compact::read("]);
}

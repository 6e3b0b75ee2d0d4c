//! Errors and notices, with PHP's messages and lines.

use crate::check;

#[test]
fn syntax_errors_name_the_token() {
    check("<?php A::\"f();\n\n", "Parse on line 1: syntax error, unexpected double-quote mark");
    check("<?php\necho 1\necho 2;", r#"Parse on line 3: syntax error, unexpected token "echo", expecting "," or ";""#);
    check("<?php f(1 2);", r#"Parse on line 1: syntax error, unexpected integer "2", expecting ")""#);
    check(
        "<?php class A { foo }",
        r#"Parse on line 1: syntax error, unexpected identifier "foo", expecting "function""#,
    );
    check(
        r"<?php use A\{};",
        r#"Parse on line 1: syntax error, unexpected token "}", expecting identifier or namespaced name or "function" or "const""#,
    );
    check("<?php 1 == 2 == 3;", r#"Parse on line 1: syntax error, unexpected token "==""#);
    check("<?php f(\\\n$a);", r#"Parse on line 1: syntax error, unexpected token "\""#);
}

#[test]
fn brackets_must_match() {
    check("<?php {\n\n", "Parse on line 3: Unclosed '{' on line 1");
    check("<?php f(];", "Parse on line 1: Unclosed '(' does not match ']'");
}

#[test]
fn unterminated_text_is_reported_where_it_starts() {
    check("<?php\n$a = 'b;\n\n", r#"Parse on line 2: syntax error, unexpected string content "b;""#);
    check("<?php\n/* a\n\n", "Parse on line 2: Unterminated comment starting line 2");
}

#[test]
fn heredoc_fault_precedes_a_later_syntax_error() {
    check(
        "<?php <<<E\n  a\n b\n  E);",
        "Parse on line 3: Invalid body indentation level (expecting an indentation level of at least 2)",
    );
}

#[test]
fn declarations_are_checked() {
    check("<?php class A { public public $a; }", "Compile on line 1: Multiple access type modifiers are not allowed");
    check("<?php function f($a, $a) {}", "Compile on line 1: Redefinition of parameter $a");
    check("<?php function f(): void { return 1; }", "Compile on line 1: A void function must not return a value");
    check("<?php enum E { case A = 1; }", "Compile on line 1: Case A of non-backed enum E must not have a value");
}

#[test]
fn literals_are_folded_before_they_are_checked() {
    check(
        "<?php function f(string $s = 60 * 60) {}",
        "Compile on line 1: Cannot use int as default value for parameter $s of type string",
    );
    check("<?php (2 - 1)::class;", r#"Compile on line 1: Cannot use "::class" on int"#);
}

#[test]
fn overflow_is_not_folded() {
    check(
        "<?php echo 9223372036854775807 + 1, -(-9223372036854775807 - 1);",
        "
        f0: main()
           1| echo 9223372036854775807 + 1
           1| echo (-9223372036854775807 - 1) * -1
           1| return 1
        ",
    );
}

#[test]
fn literal_property_name_is_converted_at_once() {
    check(
        "<?php $a->{[1]};",
        "
        Warning on line 1: Array to string conversion
        f0: main()
           1| $a->Array
           1| return 1
        ",
    );
}

#[test]
fn notices_precede_the_error() {
    check("<?php function f(int $a = null) {}\nbreak;", "
        Deprecated on line 1: f(): Implicitly marking parameter $a as nullable is deprecated, the explicit nullable type must be used instead
        Compile on line 2: 'break' not in the 'loop' or 'switch' context
        ");
}

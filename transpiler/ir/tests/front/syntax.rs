//! What the grammar alone would misread, and files as editors save them.

use crate::check;

#[test]
fn else_belongs_to_the_nearest_if() {
    check(
        "<?php if ($a) if ($b) echo 1; else echo 2;",
        "
        f0: main()
           1| if $a
           1|   if $b
           1|     echo 1
            |   else
           1|     echo 2
           1| return 1
        ",
    );
}

#[test]
fn operators_bind_as_in_php() {
    check(
        "<?php print $a and $b; !$a = $b; -$a ** 2; $a . $b + $c; $a =& $b || $c;",
        "
        f0: main()
           1| print($a) && $b
           1| !($a = $b)
           1| ($a ** 2) * -1
           1| $a . ($b + $c)
           1| ($a = &$b) || $c
           1| return 1
        ",
    );
}

#[test]
fn close_tag_is_a_statement() {
    check(
        "<?php if ($a) ?>x<?= 1, 2 ?>",
        r#"
        f0: main()
           1| if $a
           1| echo "x"
           1| echo 1
           1| echo 2
           1| return 1
        "#,
    );
}

#[test]
fn close_tag_ends_a_line_comment() {
    check(
        "<?php // why??>text",
        r#"
        f0: main()
           1| echo "text"
           1| return 1
        "#,
    );
}

#[test]
fn switch_may_be_a_template() {
    check(
        "<?php switch ($a): ?>\n<?php case 1: ?>one<?php endswitch;",
        r#"
        f0: main()
           1| L0: switch
            | case $a == 1
           2|   echo "one"
           2| return 1
        "#,
    );
}

#[test]
fn interpolation_reads_one_step() {
    check(
        r#"<?php echo "$a[01] $a[-1] $a?->b->c \{$a} $1";"#,
        r#"
        f0: main()
           1| echo interpolate($a["01"], " ", $a[-1], " ", nullsafe($a?->b), "->c \\{", $a, "} $1")
           1| return 1
        "#,
    );
}

#[test]
fn heredoc_loses_its_indentation() {
    check(
        "<?php echo b<<<E\n    a /* b\n\n   $c\n  E;",
        r#"
        f0: main()
           4| echo interpolate("  a /* b\n\n ", $c)
           5| return 1
        "#,
    );
}

#[test]
fn keywords_name_members() {
    check(
        "<?php A::list(new: $a->class); UNSET($a); echo E1;",
        "
        f0: main()
           1| A::list(new: $a->class)
           1| unset $a
           1| echo E1
           1| return 1
        ",
    );
}

#[test]
fn forms_that_the_grammar_lacks() {
    check(
        "<?php declare(strict_types=1, ticks=0); echo match ($a) { 1 => 0, default, => 1 }; (void) f();",
        "
        strict_types
        f0: main()
           1| echo ($a === 1) ? 0 : 1
           1| f()
           1| return 1
        ",
    );
    check(
        "<?php class A { use T { T::f insteadof U, V; f as final; } }",
        "
        c0: class A uses T
        f0: main()
           1| declare c0
           1| return 1
        ",
    );
}

#[test]
fn data_follows_halt_compiler() {
    check(
        b"<?php echo __COMPILER_HALT_OFFSET__; __halt_compiler(); \xff } \"",
        "
        f0: main()
           1| echo 55
           1| return 1
        ",
    );
}

#[test]
fn byte_order_mark_is_output() {
    check(
        b"\xef\xbb\xbf<?php echo 1;",
        r#"
        f0: main()
           1| echo "\u{feff}"
           1| echo 1
           1| return 1
        "#,
    );
}

#[test]
fn every_line_ending_counts_once() {
    check(
        "<?php\r\necho <<<E\r\n a\r\n b\r\n E;\recho __LINE__ ?>\r\nx",
        r#"
        f0: main()
           3| echo "a\r\nb"
           6| echo 6
           7| echo "x"
           7| return 1
        "#,
    );
}

#[test]
fn shebang_is_skipped_and_counted() {
    check(
        "#!/usr/bin/env php\n<?php echo __LINE__;",
        "
        f0: main()
           2| echo 2
           2| return 1
        ",
    );
}

#[test]
fn latin1_stays_bytes() {
    check(
        b"<?php $\xe9 = '\xe9'; echo $\xe8; // \xff",
        r#"
        f0: main()
           1| $� = "\xe9"
           1| echo $�
           1| return 1
        "#,
    );
}

#[test]
fn assert_keeps_its_text() {
    check(
        "<?php assert($a ?? throw new E);",
        r#"
        f0: main()
           1| assertions_enabled ? assert(quiet($a) ?? throw(new E()), "assert($a ?? throw new E())") : true
           1| return 1
        "#,
    );
}

//! The reference that a `foreach` leaves behind.

use php2rs_ir::{ForeachRef, Options};

use crate::{check, check_with};

fn unwrap() -> Options {
    Options { foreach_ref: ForeachRef::Unwrap, ..Options::default() }
}

#[test]
fn unwrap_lies_on_every_way_out() {
    check_with(
        unwrap(),
        "<?php while ($w) foreach ($a as &$v) { if ($b) break; if ($c) continue 2; if ($d) return; throw $e; }",
        "
        f0: main()
           1| L0: while $w
           1|   try
           1|     L1: foreach $a as &$v
           1|       if $b
           1|         break L1
           1|       if $c
           1|         continue L0
           1|       if $d
           1|         return
           1|       throw($e)
            |   finally
           1|     unwrap $v
           1| return 1
        ",
    );
}

#[test]
fn unwrap_precedes_the_target_of_a_goto() {
    check_with(
        unwrap(),
        "<?php foreach ($a as &$v) goto end; end: $v = 1;",
        "
        f0: main()
           1| %1 = 0
           1| L0: loop
           1|   %0 = %1
           1|   if %0 === 0
           1|     try
           1|       L1: foreach $a as &$v
           1|         %1 = 1
           1|         continue L0
            |     finally
           1|       unwrap $v
           1|   if (%0 === 0) || (%0 === 1)
           1|     %0 = 0
           1|   $v = 1
           1|   break L0
           1| return 1
        ",
    );
}

#[test]
fn unwrap_takes_only_the_references_of_a_pattern() {
    check_with(
        unwrap(),
        "<?php foreach ($a as [&$x, $y]); foreach ($a as $z);",
        "
        f0: main()
           1| try
           1|   L0: foreach $a as &%1
           1|     $x = &%1[0]
           1|     $y = element(%1, 1)
           1|     unset %1
            | finally
           1|   unwrap $x
           1| L1: foreach $a as $z
           1| return 1
        ",
    );
}

#[test]
fn first_write_to_a_leftover_is_linted() {
    check(
        "<?php foreach ($a as &$v);\nforeach ($a as $v);\n$v = 1;",
        "
        Lint on line 2: Writing to $v changes the last element that the foreach on line 1 bound it to
        f0: main()
           1| L0: foreach $a as &$v
           2| L1: foreach $a as $v
           3| $v = 1
           3| return 1
        ",
    );
}

#[test]
fn unset_and_rebinding_silence_the_lint() {
    check(
        "<?php foreach ($a as &$v); unset($v); $v = 1; foreach ($a as &$w); foreach ($b as &$w);",
        "
        f0: main()
           1| L0: foreach $a as &$v
           1| unset $v
           1| $v = 1
           1| L1: foreach $a as &$w
           1| L2: foreach $b as &$w
           1| return 1
        ",
    );
}

#[test]
fn leftover_does_not_reach_another_branch() {
    check(
        "<?php if ($c) foreach ($a as &$v); else $v = 1;",
        "
        f0: main()
           1| if $c
           1|   L0: foreach $a as &$v
            | else
           1|   $v = 1
           1| return 1
        ",
    );
}

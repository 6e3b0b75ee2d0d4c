//! `goto`, `break` and `continue`.

use crate::check;

#[test]
fn goto_skips_forward() {
    check(
        "<?php goto end; echo 1; end: echo 2;",
        "
        f0: main()
           1| %1 = 0
           1| L0: loop
           1|   %0 = %1
           1|   if %0 === 0
           1|     %1 = 1
           1|     continue L0
           1|     echo 1
           1|   if (%0 === 0) || (%0 === 1)
           1|     %0 = 0
           1|   echo 2
           1|   break L0
           1| return 1
        ",
    );
}

#[test]
fn goto_leaves_a_loop() {
    check(
        "<?php again: while ($a) { goto again; }",
        "
        f0: main()
           1| %1 = 0
           1| L0: loop
           1|   %0 = %1
           1|   if (%0 === 0) || (%0 === 1)
           1|     %0 = 0
           1|   L1: while $a
           1|     %1 = 1
           1|     continue L0
           1|   break L0
           1| return 1
        ",
    );
}

#[test]
fn goto_within_a_try_does_not_run_its_finally() {
    check(
        "<?php try { a: f(); goto a; } finally { g(); }",
        "
        f0: main()
           1| %1 = 0
           1| L0: loop
           1|   %0 = %1
           1|   if (%0 === 0) || (%0 === 1)
           1|     try
           1|       %1 = %0
           1|       L1: loop
           1|         %0 = %1
           1|         if (%0 === 0) || (%0 === 1)
           1|           %0 = 0
           1|         f()
           1|         %1 = 1
           1|         continue L1
            |     finally
           1|       g()
           1|   break L0
           1| return 1
        ",
    );
}

#[test]
fn forbidden_jumps_are_refused() {
    check("<?php goto a;", "Compile on line 1: 'goto' to undefined label 'a'");
    check("<?php a: a:", "Compile on line 1: Label 'a' already defined");
    check("<?php goto a; while (1) { a: }", "Compile on line 1: 'goto' into loop or switch statement is disallowed");
    check("<?php goto a; try {} finally { a: }", "Compile on line 1: jump into a finally block is disallowed");
    check("<?php try {} finally { goto a; } a:", "Compile on line 1: jump out of a finally block is disallowed");
    check("<?php while (1) break 2;", "Compile on line 1: Cannot 'break' 2 levels");
}

#[test]
fn leaving_a_switch_releases_its_subject() {
    check(
        "<?php while ($a) switch (f()) { case 1: continue 2; default: continue; }",
        r#"
        CompileWarning on line 1: "continue" targeting switch is equivalent to "break". Did you mean to use "continue 2"?
        f0: main()
           1| L0: while $a
           1|   %0 = f()
           1|   L1: switch
            |   case %0 == 1
           1|     unset %0
           1|     continue L0
            |   default
           1|     break L1
           1|   unset %0
           1| return 1
        "#,
    );
}

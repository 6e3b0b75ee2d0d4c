//! Where ticks stand under each option.

use php2rs_ir::{Options, Ticks};

use crate::{check, check_with};

fn php5() -> Options {
    Options { ticks: Ticks::Php5, ..Options::default() }
}

#[test]
fn nine_rounds_tick_ten_times() {
    check(
        "<?php declare(ticks=1) { for ($side = 1; $side <= 9; $side++) { echo $side * $side; } }",
        "
        f0: main()
           1| $side = 1
           1| L0: while $side <= 9
           1|   echo $side * $side
           1|   tick 1
            | step
           1|   $side++
           1| tick 1
           1| return 1
        ",
    );
}

#[test]
fn nine_rounds_tick_twenty_times_under_php5() {
    check_with(
        php5(),
        "<?php declare(ticks=1) { for ($side = 1; $side <= 9; $side++) { echo $side * $side; } }",
        "
        f0: main()
           1| $side = 1
           1| L0: while $side <= 9
           1|   echo $side * $side
           1|   tick 1
           1|   tick 1
            | step
           1|   $side++
           1| tick 1
           1| tick 1
           1| return 1
        ",
    );
}

#[test]
fn each_echo_operand_ticks_only_by_default() {
    check(
        "<?php declare(ticks=2); echo 1, 2;",
        "
        f0: main()
           1| tick 2
           1| echo 1
           1| tick 2
           1| echo 2
           1| tick 2
           1| return 1
        ",
    );
    check_with(
        php5(),
        "<?php declare(ticks=2); echo 1, 2;",
        "
        f0: main()
           1| tick 2
           1| echo 1
           1| echo 2
           1| tick 2
           1| return 1
        ",
    );
}

#[test]
fn ticks_end_with_their_block() {
    check(
        "<?php declare(ticks=1) { f(); } g();",
        "
        f0: main()
           1| f()
           1| tick 1
           1| g()
           1| return 1
        ",
    );
}

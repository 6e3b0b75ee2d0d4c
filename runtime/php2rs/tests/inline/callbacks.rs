//! Rust closures that PHP calls.

use std::panic::{AssertUnwindSafe, catch_unwind};

use php2rs::{Error, Value, php, request};

use crate::{check_error, output};

#[test]
fn closures_borrow_and_change_rust_variables() {
    let (offset, mut seen) = (10, Vec::new());
    let shift = |n: i64| n + offset;
    let shifted = php! { [shift, note = |word: String| seen.push(word)] $note("a"); return array_map($shift, [1, 2]); };
    assert_eq!((shifted, seen), (Ok(vec![11, 12]), vec!["a".to_owned()]));
}

#[test]
fn a_closures_failure_is_an_exception() {
    let parse = |text: String| text.parse::<i64>();
    check_error(php! { [parse] $parse("x"); }, "uncaught Exception: invalid digit");
    check_error(php! { [parse] $parse(1); }, "TypeError: cannot convert PHP int to Rust String, in argument 1");
    check_error(php! { [parse] $parse(); }, "ArgumentCountError");
}

#[test]
fn blocks_nest_through_a_closure() {
    fn factorial(n: i64) -> Result<i64, Error> {
        php! { [n, factorial] return $n < 2 ? 1 : $n * $factorial($n - 1); }
    }
    assert_eq!(factorial(20), Ok(2_432_902_008_176_640_000));

    let inner = || php! { throw new RangeException("deep", 7); };
    assert_eq!(php! { [inner] try { $inner(); } catch (RangeException $error) { return $error->getCode(); } }, Ok(7));

    let swallow = || php! { exit(3); }.is_ok();
    assert_eq!(php2rs::capture(|| php! { [swallow] $swallow(); echo "on"; }), (Err(Error::Exit(3)), Vec::new()));
}

#[test]
fn a_closure_is_lent_for_its_block_and_given_by_closure() {
    let result = request(|| {
        let owned: Value = php2rs::closure(|| 2)?;
        php! { [lent = || 1, owned] $GLOBALS["kept"] = [$lent, $owned]; }?;
        check_error(php! { $GLOBALS["kept"][0](); }, "after its block has ended");
        php! { return $GLOBALS["kept"][1](); }
    });
    assert_eq!(result, Ok(2));
    assert_eq!(output(|| php! { [word = || "late"] register_shutdown_function(fn() => print $word()); }), "late");
}

#[test]
fn a_fiber_cannot_leave_rust_frames_waiting() {
    let pause = || php! { Fiber::suspend(); };
    check_error(php! { [pause] (new Fiber($pause))->start(); }, "Cannot suspend a fiber from within a call from Rust");
    assert_eq!(php! { [one = || 1] return (new Fiber(fn() => Fiber::suspend($one())))->start(); }, Ok(1));
}

#[test]
fn a_panic_passes_through_php_and_ends_the_request() {
    let fail = || -> () { std::panic::resume_unwind(Box::new("planned")) };
    let run = || {
        php! { [fail]
            function doomed() {}
            register_shutdown_function(fn() => print "shutdown");
            $object = new class { function __destruct() { echo "destructor"; } };
            try { (new Fiber(fn() => array_map($fail, [1])))->start(); } finally { echo "finally"; }
        }
    };
    let (outcome, printed) = php2rs::capture(|| catch_unwind(AssertUnwindSafe(run)));
    assert_eq!((outcome.unwrap_err().downcast_ref(), &*printed), (Some(&"planned"), &b""[..]));
    assert_eq!(php! { return [function_exists("doomed"), Fiber::getCurrent() === null]; }, Ok((false, true)));

    let later = request(|| {
        assert!(catch_unwind(AssertUnwindSafe(run)).is_err());
        php! { echo 1; }
    });
    check_error(later, "a Rust panic has ended this request");
}

#[test]
fn a_panic_in_a_destructor_or_in_shutdown_leaves_the_thread_usable() {
    let fail = || -> () { std::panic::resume_unwind(Box::new("planned")) };
    let blocks: [&dyn Fn() -> Result<(), Error>; 3] = [
        &|| php! { [fail] new class($fail) { function __construct(public $f) {} function __destruct() { ($this->f)(); } }; echo "on"; },
        &|| php! { [fail] register_shutdown_function($fail); },
        &|| php! { [fail] ob_start($fail); },
    ];
    for block in blocks {
        let (outcome, printed) = php2rs::capture(|| catch_unwind(AssertUnwindSafe(block)));
        assert_eq!((outcome.unwrap_err().downcast_ref(), &*printed), (Some(&"planned"), &b""[..]));
        assert_eq!(output(|| php! { echo ob_get_level(), count(debug_backtrace()); }), "00");
    }
}

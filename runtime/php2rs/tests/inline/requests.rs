//! What blocks share, how they fail, and what a request leaves behind.

use std::thread;

use php2rs::{Error, call, capture, php, request};

use crate::{check_error, output};

#[test]
fn an_exception_comes_back_with_its_place() {
    let (result, line) = (php! { throw new LogicException("no"); }, line!());
    let Err(Error::Exception(exception)) = result else { panic!("{result:?}") };
    assert_eq!((&*exception.class, &*exception.message, exception.line), ("LogicException", "no", line));
    assert!(exception.file.ends_with("requests.rs"));
}

#[test]
fn exit_and_fatal_errors_end_only_their_request() {
    let result = request(|| {
        assert_eq!(php! { exit(4); }, Err(Error::Exit(4)));
        php! { echo "never"; }
    });
    assert_eq!(result, Err(Error::Exit(4)));
    check_error(capture(|| php! { str_repeat("x", 1 << 30); }).0, "fatal error: Allowed memory size");
    check_error(capture(|| php! { register_shutdown_function(fn() => throw new Error("late")); }).0, "late");
    check_error(capture(|| php! { set_time_limit(1); while (true); }).0, "Maximum execution time");
    assert_eq!(php! { return 1; }, Ok(1));
}

#[test]
fn blocks_in_a_request_share_declarations_and_globals() {
    let declare = || {
        php! {
            const STEP = 2;
            interface Named {}
            class Counter implements Named { public static $made = 0; }
            if (true) { function advance($by) { global $total; return $total += $by * STEP; } }
            Counter::$made++;
            $local = 1;
        }
    };
    for _ in 0..2 {
        let result = request(|| {
            declare()?;
            declare()?;
            assert_eq!(call("advance", (5,)), Ok(10));
            php! { global $total; return [advance(1), $total, Counter::$made, isset($local), isset($GLOBALS["local"])]; }
        });
        assert_eq!(result, Ok((12, 12, 2, false, false)));
    }
    check_error(call::<()>("advance", (1,)), "Call to undefined function advance()");
}

#[test]
fn a_blocks_variables_are_released_when_it_ends() {
    let printed = output(|| {
        request(|| {
            php! { $object = new class { function __destruct() { echo "released "; } }; register_shutdown_function(fn() => print "end"); }?;
            php! { echo "next "; }
        })
    });
    assert_eq!(printed, "released next end");
}

#[test]
fn a_request_leaves_nothing_behind() {
    let dirty = || {
        php! {
            $seen = json_encode([ini_get("precision"), 1 / 3 . "", error_reporting(), ob_get_level(), getcwd(), getenv("LEFT"),
                umask(), defined("LEFT"), isset($GLOBALS["left"]), $_GET, spl_object_id(new stdClass), json_last_error(),
                gc_enabled(), spl_autoload_functions(), set_error_handler(fn() => true)]);
            ini_set("precision", "3"); error_reporting(0); ob_start(); chdir("/"); putenv("LEFT=1"); umask(7);
            define("LEFT", 1); $_GET["a"] = 1; json_decode("{"); gc_disable(); spl_autoload_register(fn() => null);
            $left = $GLOBALS["left"] = new stdClass; $left->cycle = [$left, fn() => $left, str_repeat("x", 999)];
            $left->waiting = (function () use ($left) { yield $left; })(); $left->waiting->current();
            $left->file = fopen("php://memory", "w+"); $cycle = [1]; $cycle[] = &$cycle;
            return $seen;
        }
    };
    let first: String = dirty().unwrap();
    let used = php2rs::heap::used();
    assert_eq!((dirty(), php2rs::heap::used()), (Ok(first), used));
}

#[test]
fn threads_have_requests_of_their_own() {
    let work = |id: i64| {
        let count = || php! { [id] function add($n) { static $sum = 0; return $sum += $n; } echo add($id), ","; };
        output(|| (0..50).try_for_each(|_| request(|| count().and(count()))))
    };
    let threads: Vec<_> = (1..=8).map(|id| (id, thread::spawn(move || work(id)))).collect();
    for (id, thread) in threads {
        assert_eq!(thread.join().unwrap(), format!("{id},{},", id * 2).repeat(50));
    }
}

#[test]
fn recursion_does_not_need_the_threads_stack() {
    let deep = || php! { function depth($n) { return $n ? 1 + depth($n - 1) : 0; } return depth(50000); };
    assert_eq!(thread::Builder::new().stack_size(128 << 10).spawn(deep).unwrap().join().unwrap(), Ok(50000));
}

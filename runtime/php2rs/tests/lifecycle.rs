//! An extension through the whole lifecycle. Module startup happens once, so this has a process to itself.
#![cfg(test)]

use std::env;
use std::process::Command;

use php2rs::{AlreadyStarted, Extension, Module, Startup, capture, lifecycle, php};

mod twice {
    use php2rs::{Result, php, php_function};

    php2rs::export! {
        functions: [twice],
    }

    #[php_function]
    fn twice(number: i64) -> Result<i64> {
        Ok(php! { [number] return $number * 2; }?)
    }
}

php2rs::modules!(twice);

struct Twice;

impl Extension for Twice {
    fn name(&self) -> &'static str {
        "twice"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}

#[test]
fn startup_applies_extensions_and_settings() {
    let startup = Startup::new().extension(&Twice).ini("precision", "3").ini("disable_functions", "ini_set, strlen");
    assert_eq!((startup.start(), Startup::new().start()), (Ok(()), Err(AlreadyStarted)));
    assert_eq!(php! { return [twice(4), 1 / 3 . "", function_exists("ini_set")]; }, Ok((8, "0.333".to_owned(), false)));
    let disabled = php! { ini_set("precision", "5"); }.unwrap_err().to_string();
    assert!(disabled.contains("Call to undefined function ini_set()"), "{disabled}");
    let inlined = capture(|| php! { [word = "a"] echo strlen($word); }).0.unwrap_err().to_string();
    assert!(inlined.contains("strlen() is compiled into this code"), "{inlined}");
    lifecycle::module_shutdown();
}

#[test]
fn the_trace_shows_each_step_in_order() {
    let mut command = Command::new(env::current_exe().unwrap());
    let output = command.args(["startup_applies", "--nocapture"]).env("PHP2RS_TRACE", "lifecycle").output().unwrap();
    let trace = String::from_utf8(output.stderr).unwrap();
    let steps = trace.lines().filter_map(|line| line.strip_prefix("php2rs: "));
    let steps: Vec<_> = steps.filter(|step| !step.contains("hook of") || step.ends_with("twice")).collect();
    let expected = [
        "module startup",
        "module startup: constants, functions and classes",
        "module startup: ini settings",
        "module startup: disable_functions",
        "module startup hook of twice",
        "request startup",
        "request startup hook of twice",
        "request shutdown",
        "request shutdown: shutdown functions",
        "request shutdown: destructors",
        "request shutdown: output buffers",
        "request shutdown: time limit off",
        "request shutdown: extension hooks",
        "request shutdown hook of twice",
        "request shutdown: headers",
        "request shutdown: superglobals",
        "request shutdown: ini restored",
        "request shutdown: post-deactivate hooks",
        "post-deactivate hook of twice",
        "request shutdown: working directory",
        "request shutdown: streams",
        "request shutdown: memory",
    ];
    assert_eq!(steps[..expected.len()], expected);
    assert_eq!(steps[steps.len() - 2..], ["module shutdown", "module shutdown hook of twice"]);
}

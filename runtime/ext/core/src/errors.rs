//! Error levels and handlers, and ending the request.

use php2rs::{Level, Never, Result, Throw, Unwind, Value, lifecycle, output, php_function};

php2rs::export! {
    functions: [exit, die],
    constants: [E_ALL],
}

const E_ALL: i64 = Level::all().bits();

#[php_function(alias = "die")]
fn exit(
    #[ty("string|int")]
    #[default(0)]
    status: &Value,
) -> Result<Never> {
    match status.as_str() {
        Some(message) => output::write(message)?,
        None => lifecycle::set_exit_code(status.int() as i32),
    }
    Err(Throw::new(Unwind::Exit))
}

//! Calling callbacks, now or later, and reading constants by name.

use php2rs::{
    Array, Callable, Callee, NamedRest, Rest, Result, Str, Value, class, constants, frame, lifecycle, php_function,
    throw, ticks,
};

php2rs::export! {
    functions: [
        call_user_func, call_user_func_array, forward_static_call, forward_static_call_array,
        register_shutdown_function, register_tick_function, unregister_tick_function, constant,
    ],
}

#[php_function]
fn call_user_func(callback: Callable, args: NamedRest<'_>) -> Result<Value> {
    callback.apply(args)
}

#[php_function]
fn call_user_func_array(callback: Callable, args: &Array) -> Result<Value> {
    callback.apply(args)
}

#[php_function]
fn forward_static_call(callback: Callable, args: Rest<'_>) -> Result<Value> {
    frame::scope().ok_or_else(|| throw!(Error, "Cannot call forward_static_call() when no class scope is active"))?;
    forward_static_call_array(callback, &args.iter().collect())
}

#[php_function]
fn forward_static_call_array(callback: Callable, args: &Array) -> Result<Value> {
    let forwarded = frame::with_user(|frame| frame.called())
        .filter(|called| callback.called.is_some_and(|named| called.is_a(named)));
    let mut callee = Callee::clone(&callback);
    callee.called = forwarded.or(callee.called);
    callee.apply(args)
}

#[php_function]
fn register_shutdown_function(callback: Callable, args: Rest<'_>) {
    lifecycle::register_shutdown_function(callback, args.iter().collect());
}

#[php_function]
fn register_tick_function(callback: Callable, args: Rest<'_>) -> bool {
    ticks::register(callback, args.iter().collect());
    true
}

#[php_function]
fn unregister_tick_function(callback: Callable) -> Result<()> {
    ticks::unregister(&callback)
}

#[php_function]
fn constant(name: &Str) -> Result<Value> {
    let Some((class, name)) = php2rs::recent::split(name) else { return constants::get(name, None) };
    let class = class.slice(usize::from(class.starts_with(b"\\"))..);
    class::load_in_scope(&class)?.ok_or_else(|| throw!(Error, "Class \"{class}\" not found"))?.constant(&name)
}

//! Controlling the cycle collector.

use php2rs::{Array, Result, collector, ini, literal, php_function};

php2rs::export! {
    functions: [gc_mem_caches, gc_collect_cycles, gc_enabled, gc_enable, gc_disable, gc_status],
}

/// The runtime keeps no caches of freed memory.
#[php_function]
fn gc_mem_caches() -> i64 {
    0
}

#[php_function]
fn gc_collect_cycles() -> Result<usize> {
    collector::collect()
}

#[php_function]
fn gc_enabled() -> bool {
    ini::flag("zend.enable_gc")
}

fn switch(value: &str) -> Result<()> {
    ini::setting(b"zend.enable_gc").map_or(Ok(()), |setting| ini::set(setting, value.into()).map(drop))
}

#[php_function]
fn gc_enable() -> Result<()> {
    switch("1")
}

#[php_function]
fn gc_disable() -> Result<()> {
    switch("0")
}

/// The collector has no buffer of roots and takes no times, so those fields stay at PHP's initial values.
#[php_function]
fn gc_status() -> Array {
    let status = collector::status();
    Array::record([
        (literal!("running"), status.is_running.into()),
        (literal!("protected"), false.into()),
        (literal!("full"), false.into()),
        (literal!("runs"), status.runs.into()),
        (literal!("collected"), status.collected.into()),
        (literal!("threshold"), 10_001_i64.into()),
        (literal!("buffer_size"), 16_384_i64.into()),
        (literal!("roots"), 0_i64.into()),
        (literal!("application_time"), 0.0.into()),
        (literal!("collector_time"), 0.0.into()),
        (literal!("destructor_time"), 0.0.into()),
        (literal!("free_time"), 0.0.into()),
    ])
}

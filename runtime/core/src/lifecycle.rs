//! PHP's lifecycle: module startup, then for each request its startup, script and shutdown, then module shutdown.

use std::cell::Cell;
use std::sync::{LazyLock, Once, OnceLock};

use crate::diagnostic;
pub use crate::panic::resume_panic;
use crate::{
    Array, Callable, Extension, Here, Object, Result, Symbols, Throw, Unwind, collector, extension, ini, output, poll,
    request_local, request_state,
};

#[derive(Default)]
struct Progress {
    outcome: Outcome,
    skips_destructors: bool,
}

/// How a request has gone.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub exit_code: i32,
    /// The first fatal error.
    pub fatal: Option<Box<Fatal>>,
}

/// A fatal error, in a form that outlives its request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fatal {
    pub message: String,
    pub file: String,
    pub line: u32,
}

/// The steps of request shutdown whose work belongs to a server or an extension.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cleanup {
    Headers,
    WorkingDirectory,
    Streams,
}

thread_local! {
    static IS_OPEN: Cell<bool> = const { Cell::new(false) };
}

request_local! {
    static PROGRESS: Progress;
    static SHUTDOWN_FUNCTIONS: Vec<(Callable, Array)>;
    static CLEANUPS: Vec<(Cleanup, fn())>;
}

/// The way in which a process's requests reach it.
pub struct Interface {
    /// `PHP_SAPI`.
    pub name: &'static str,
    /// The builtin constants that it leaves undefined.
    pub missing_constants: &'static [&'static str],
}

static INTERFACE: OnceLock<Interface> = OnceLock::new();

/// Replaces the command line's interface. Call it before module startup.
pub fn set_interface(interface: Interface) {
    INTERFACE.get_or_init(|| interface);
}

pub fn interface() -> &'static Interface {
    INTERFACE.get().unwrap_or(&Interface { name: "cli", missing_constants: &[] })
}

/// Whether `PHP2RS_TRACE` lists `topic`.
pub fn is_traced(topic: &str) -> bool {
    static TOPICS: LazyLock<String> = LazyLock::new(|| std::env::var("PHP2RS_TRACE").unwrap_or_default());
    !TOPICS.is_empty() && TOPICS.split(',').any(|listed| listed == topic)
}

#[inline]
fn trace(step: std::fmt::Arguments<'_>) {
    static IS_ON: LazyLock<bool> = LazyLock::new(|| is_traced("lifecycle"));
    if *IS_ON {
        output::flush();
        eprintln!("php2rs: {step}");
    }
}

fn hooks(hook: &str, extensions: impl Iterator<Item = &'static &'static dyn Extension>, run: impl Fn(&dyn Extension)) {
    for extension in extensions {
        trace(format_args!("{hook} hook of {}", extension.name()));
        run(*extension);
    }
}

/// Starts the process's extensions with this ini configuration. Only the first call does anything, and it gives `true`.
/// One on another thread waits for it.
pub fn module_startup(extensions: &[&'static dyn Extension], configuration: Vec<(String, String)>) -> bool {
    static STARTED: Once = Once::new();
    let mut is_first = false;
    STARTED.call_once(|| {
        is_first = true;
        trace(format_args!("module startup"));
        trace(format_args!("module startup: constants, functions and classes"));
        extension::install(extensions);
        trace(format_args!("module startup: ini settings"));
        ini::configure(configuration);
        trace(format_args!("module startup: disable_functions"));
        extension::disable(ini::configured("disable_functions").unwrap_or_default());
        hooks("module startup", extension::loaded().iter(), |extension| extension.module_startup());
        extension::loaded().iter().for_each(|extension| extension.install_handlers());
    });
    is_first
}

/// Whether this thread is within a request.
#[inline]
pub fn is_open() -> bool {
    IS_OPEN.get()
}

/// Starts a request on this thread.
///
/// # Panics
/// If the thread has one open.
pub fn request_startup() {
    assert!(!IS_OPEN.replace(true), "this thread already has an open request");
    trace(format_args!("request startup"));
    ini::activate();
    output::activate();
    hooks("request startup", extension::loaded().iter(), |extension| _ = settle(extension.request_startup()));
}

/// Runs a request's script, and reports what it leaves uncaught.
pub fn execute_script(script: impl FnOnce() -> Result<()>) {
    trace(format_args!("script"));
    settle(script());
}

/// Ends an unwinding at the top of the stack, and says whether there was none.
fn settle(outcome: Result<()>) -> bool {
    let Err(throw) = crate::finally(outcome, || poll(Here)) else { return true };
    if let Unwind::Exception(exception) = throw.take() {
        settle(diagnostic::uncaught(exception));
    }
    false
}

/// Runs a step of shutdown. A panic in it waits until the other steps are done.
fn finish(step: impl FnOnce() -> Result<()>) {
    let _ = crate::panic::catch(|| Ok(_ = settle(step()))).map_err(Throw::take);
}

/// What becomes of a finished request's memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    Free,
    /// For a process that is about to end.
    Leave,
}

/// Ends this thread's request.
pub fn request_shutdown(memory: Memory) -> Outcome {
    let step = |name: &str| trace(format_args!("request shutdown: {name}"));
    trace(format_args!("request shutdown"));
    step("shutdown functions");
    finish(run_shutdown_functions);
    step("destructors");
    if runs_destructors() {
        finish(destroy_objects);
    }
    step("output buffers");
    finish(output::end_all);
    step("time limit off");
    crate::time_limit::restart(0);
    step("extension hooks");
    hooks("request shutdown", extension::loaded().iter().rev(), |extension| finish(|| extension.request_shutdown()));
    step("headers");
    clean_up(Cleanup::Headers);
    output::flush();
    abandon_destructors();
    step("superglobals");
    crate::symbols::release_superglobals();
    step("ini restored");
    ini::deactivate();
    step("post-deactivate hooks");
    hooks("post-deactivate", extension::loaded().iter().rev(), |extension| extension.post_deactivate());
    step("working directory");
    clean_up(Cleanup::WorkingDirectory);
    step("streams");
    clean_up(Cleanup::Streams);
    crate::Resource::made().iter().rev().for_each(crate::Resource::close);
    let outcome = outcome();
    step("memory");
    if memory == Memory::Free {
        collector::clear_all();
        request_state::reset();
        collector::restart();
        crate::heap::reset_peak();
    }
    IS_OPEN.set(false);
    resume_panic();
    outcome
}

/// Has `action` run at this step of the current request's shutdown. A request pays only for what it registers.
pub fn on_shutdown(step: Cleanup, action: fn()) {
    CLEANUPS.with(|cleanups| cleanups.push((step, action)));
}

fn clean_up(step: Cleanup) {
    let actions = (0..).map_while(|index| CLEANUPS.with(|cleanups| cleanups.get(index).copied()));
    actions.filter(|(own, _)| *own == step).for_each(|(_, action)| action());
}

/// Runs the extensions' last hooks. Call it once, after the last request.
pub fn module_shutdown() {
    trace(format_args!("module shutdown"));
    hooks("module shutdown", extension::loaded().iter().rev(), |extension| extension.module_shutdown());
}

/// What PHP's function of this name does.
pub fn register_shutdown_function(callable: Callable, arguments: Array) {
    SHUTDOWN_FUNCTIONS.with(|functions| functions.push((callable, arguments)));
}

fn run_shutdown_functions() -> Result<()> {
    // One may register more, so the list is read afresh each time.
    for (callable, arguments) in
        (0..).map_while(|index| SHUTDOWN_FUNCTIONS.with(|functions| functions.get(index).cloned()))
    {
        callable.apply(&arguments).map(drop).or_else(|throw| diagnostic::uncaught(throw.catch()?))?;
    }
    Ok(())
}

/// Globals that alone hold an object go first, last to first. The other objects follow in the order of their ids.
fn destroy_objects() -> Result<()> {
    if !Object::all().any(|object| object.awaits_destructor()) {
        return Ok(());
    }
    let handled = |outcome: Result<()>| outcome.or_else(|throw: Throw| diagnostic::uncaught(throw.catch()?));
    let globals = Symbols::globals().slots();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (_, slot) in globals.iter().rev() {
            if slot.with(|value| value.as_object().is_some() && value.holders() == 1) {
                slot.unset();
                has_changed = true;
                handled(poll(Here))?;
            }
        }
    }
    Object::all().try_for_each(|object| handled(object.destruct().and_then(|()| poll(Here))))?;
    Ok(())
}

/// Keeps the request's shutdown functions and destructors from running, as when a panic has left their state in doubt.
pub fn abandon() {
    SHUTDOWN_FUNCTIONS.with(std::mem::take);
    abandon_destructors();
}

/// No destructor runs after a fatal error.
pub(crate) fn abandon_destructors() {
    PROGRESS.with(|progress| progress.skips_destructors = true);
}

pub(crate) fn runs_destructors() -> bool {
    PROGRESS.with(|progress| !progress.skips_destructors)
}

/// Sets [`Outcome::exit_code`].
pub fn set_exit_code(code: i32) {
    PROGRESS.with(|progress| progress.outcome.exit_code = code);
}

/// How the current request has gone so far.
pub fn outcome() -> Outcome {
    PROGRESS.with(|progress| progress.outcome.clone())
}

pub(crate) fn note_fatal(message: &crate::Str, location: &crate::Location) {
    let fatal =
        || Box::new(Fatal { message: message.to_string(), file: location.file.to_string(), line: location.line });
    PROGRESS.with(|progress| _ = progress.outcome.fatal.get_or_insert_with(fatal));
}

//! Warnings, notices and fatal errors, and the handlers that a program sets for them.

use std::io::Write;

use super::backtrace;
use crate::{
    Callable, Here, Object, Result, Str, Throw, Unwind, Value, frame, ini, lifecycle, output, request_local, text,
};

bitflags::bitflags! {
    /// PHP's `E_*` constants.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Level: i64 {
        const ERROR = 1;
        const WARNING = 2;
        const PARSE = 4;
        const NOTICE = 8;
        const CORE_ERROR = 16;
        const CORE_WARNING = 32;
        const COMPILE_ERROR = 64;
        const COMPILE_WARNING = 128;
        const USER_ERROR = 256;
        const USER_WARNING = 512;
        const USER_NOTICE = 1024;
        const RECOVERABLE_ERROR = 4096;
        const DEPRECATED = 8192;
        const USER_DEPRECATED = 16384;
    }
}

impl Level {
    const FATAL: Self = Self::from_bits_retain(1 | 4 | 16 | 64 | 256 | 4096);
    const UNHANDLEABLE: Self = Self::from_bits_retain(1 | 4 | 16 | 32 | 64 | 128);

    fn label(self) -> &'static str {
        match self {
            Self::PARSE => "Parse error",
            Self::RECOVERABLE_ERROR => "Recoverable fatal error",
            Self::NOTICE | Self::USER_NOTICE => "Notice",
            Self::DEPRECATED | Self::USER_DEPRECATED => "Deprecated",
            _ if Self::FATAL.contains(self) => "Fatal error",
            _ => "Warning",
        }
    }
}

/// A file and a line.
#[derive(Clone)]
pub struct Location {
    pub file: Str,
    pub line: u32,
}

impl Location {
    /// Where the running PHP code is.
    pub fn current() -> Self {
        frame::with_user(|frame| Some(Self { file: frame.decl().file?.path().to_str(), line: frame.line() }))
            .unwrap_or_else(|| Self { file: "Unknown".into(), line: 0 })
    }

    /// A line of `file`, or the running code's place for a builtin, which has no file.
    pub fn of(file: Option<&crate::File>, line: u32) -> Self {
        file.map_or_else(Self::current, |file| Self { file: file.path().to_str(), line })
    }
}

/// What `error_get_last` tells.
#[derive(Clone)]
pub struct Diagnostic {
    pub level: Level,
    pub message: Str,
    pub location: Location,
    /// A fatal error's backtrace.
    pub trace: Option<crate::Array>,
}

/// A callback that a program set, with the value that it gave.
#[derive(Clone)]
pub struct Handler {
    pub given: Value,
    pub callable: Callable,
    pub levels: Level,
}

/// The handler in force, and those that it replaced.
#[derive(Default)]
pub struct Handlers {
    pub current: Option<Handler>,
    pub previous: Vec<Option<Handler>>,
}

request_local! {
    pub static ERROR_HANDLERS: Handlers;
    pub static EXCEPTION_HANDLERS: Handlers;
    pub static LAST: Option<Diagnostic>;
    static REPORTING: Option<Level>;
}

/// The levels that `error_reporting` shows.
pub fn reporting() -> Level {
    REPORTING.with(|levels| *levels).unwrap_or_else(|| {
        let setting = ini::get("error_reporting").filter(|setting| !setting.is_empty());
        setting.map_or(Level::all(), |setting| Level::from_bits_retain(crate::convert::str_to_int(&setting)))
    })
}

/// Sets the levels to show, or with `None` leaves that to the ini setting.
pub fn set_reporting(levels: Option<Level>) {
    REPORTING.with(|current| *current = levels);
}

/// Hides all but fatal errors until it is dropped, as `@` does.
pub struct Silence(Level);

impl Silence {
    pub fn begin() -> Self {
        let before = reporting();
        set_reporting(Some(before & Level::FATAL));
        Self(before)
    }
}

impl Drop for Silence {
    fn drop(&mut self) {
        // A level that the silenced code set itself stays.
        if Level::FATAL.contains(reporting()) && !Level::FATAL.contains(self.0) {
            set_reporting(Some(self.0));
        }
    }
}

/// Reports a diagnostic where the running code is.
#[cold]
pub fn raise(level: Level, message: Str) -> Result<()> {
    raise_at(level, message, Location::current())
}

/// Reports a diagnostic from the running builtin, whose name starts the message.
#[cold]
pub fn raise_from_builtin(level: Level, message: Str) -> Result<()> {
    let name = frame::with_top(|frame| Some(crate::call::describe(frame)));
    raise(level, text!("{}(): {message}", name.unwrap_or_default()))
}

#[cold]
pub fn raise_at(level: Level, message: Str, location: Location) -> Result<()> {
    let is_wanted = |handler: &mut Handler| handler.levels.intersects(level) && !Level::UNHANDLEABLE.contains(level);
    // The handler is off while it runs, so that its own warnings do not recurse.
    if let Some(handler) = ERROR_HANDLERS.with(|handlers| handlers.current.take_if(is_wanted)) {
        let mut arguments =
            [level.bits().into(), (&message).into(), (&location.file).into(), i64::from(location.line).into()];
        let verdict = handler.callable.call(Here, &mut arguments);
        ERROR_HANDLERS.with(|handlers| _ = handlers.current.get_or_insert(handler));
        if verdict?.tag() != crate::Tag::False {
            return Ok(());
        }
    }
    if Level::FATAL.contains(level) {
        return Err(fatal_at(level, message, location));
    }
    report(Diagnostic { level, message, location, trace: None })
}

/// Reports a fatal error, and starts the unwinding that ends the request.
#[cold]
pub fn fatal_at(level: Level, message: Str, location: Location) -> Throw {
    let trace = ini::flag("fatal_error_backtraces").then(|| backtrace::capture(backtrace::Options::for_exception()));
    lifecycle::abandon_destructors();
    end_with(Diagnostic { level, message, location, trace: trace.filter(|_| level != Level::PARSE) })
}

fn end_with(diagnostic: Diagnostic) -> Throw {
    lifecycle::set_exit_code(255);
    lifecycle::note_fatal(&diagnostic.message, &diagnostic.location);
    // The request ends whatever an output handler does meanwhile.
    let _ = report(diagnostic).map_err(Throw::take);
    Throw::new(Unwind::Fatal)
}

static LOGGER: std::sync::OnceLock<fn(&Str) -> bool> = std::sync::OnceLock::new();

/// Sets what writes to the `error_log` setting's file. An entry that it refuses goes to stderr.
pub fn install_logger(logger: fn(&Str) -> bool) {
    LOGGER.get_or_init(|| logger);
}

fn report(diagnostic: Diagnostic) -> Result<()> {
    LAST.with(|last| *last = Some(diagnostic.clone()));
    let Diagnostic { level, message, location: Location { file, line }, trace } = diagnostic;
    if !reporting().intersects(level) {
        return Ok(());
    }
    let trace = trace.map(|trace| text!("\nStack trace:\n{}", backtrace::render(&trace))).unwrap_or_default();
    let to_stderr = |text: Str| {
        output::flush();
        // There is nowhere left to report a failure to write an error.
        let _ = std::io::stderr().write_all(&text);
    };
    if ini::flag("log_errors") {
        let entry = text!("PHP {}:  {message} in {file} on line {line}{trace}", level.label());
        if !LOGGER.get().is_some_and(|log| log(&entry)) {
            to_stderr(text!("{entry}\n"));
        }
    }
    let shown = text!("{}: {message} in {file} on line {line}{trace}\n", level.label());
    match ini::get("display_errors").unwrap_or_default() {
        setting if setting.eq_ignore_ascii_case(b"stderr") => to_stderr(shown),
        setting if setting.eq_ignore_ascii_case(b"stdout") || ini::flag("display_errors") => {
            output::write(&text!("\n{shown}"))?;
        }
        _ => {}
    }
    Ok(())
}

/// Gives an exception that nothing caught to the program's handler, or reports it.
pub(crate) fn uncaught(exception: Object) -> Result<()> {
    let Some(handler) = EXCEPTION_HANDLERS
        .with(|handlers| handlers.current.take().inspect(|handler| handlers.previous.push(Some(handler.clone()))))
    else {
        let (level, message, location) = crate::classes::exception::describe_uncaught(&exception)?;
        // Unlike other fatal errors, this one leaves the destructors to run.
        return Err(end_with(Diagnostic { level, message, location, trace: None }));
    };
    match handler.callable.call(Here, &mut [exception.into()]) {
        Ok(_) => {
            EXCEPTION_HANDLERS.with(|handlers| {
                if handlers.current.is_none() {
                    handlers.current = handlers.previous.pop().flatten();
                }
            });
            Ok(())
        }
        Err(throw) => uncaught(throw.catch()?),
    }
}

/// `diagnose!(WARNING, "...")` reports a diagnostic, and gives a `Result` because a handler may throw.
#[macro_export]
macro_rules! diagnose {
    ($level:ident, $($format:tt)*) => {
        $crate::diagnostic::raise($crate::Level::$level, $crate::text!($($format)*))
    };
}

/// Like [`diagnose!`], with the running builtin's name in front: `strlen(): ...`.
#[macro_export]
macro_rules! complain {
    ($level:ident, $($format:tt)*) => {
        $crate::diagnostic::raise_from_builtin($crate::Level::$level, $crate::text!($($format)*))
    };
}

/// Reports a fatal error and gives the [`Throw`] that ends the request.
#[macro_export]
macro_rules! fatal {
    ($($format:tt)*) => {
        $crate::diagnostic::fatal_at($crate::Level::ERROR, $crate::text!($($format)*), $crate::Location::current())
    };
}

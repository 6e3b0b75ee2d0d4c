//! `Exception`, `Error` and their relatives.

use crate::{
    Array, Class, Given, Here, Instance, Level, Location, Object, Result, Str, StrBuf, Tag, Value, backtrace, literal,
    php_class, text,
};

// The slots that `Exception` and `Error` both start with.
const MESSAGE: usize = 0;
const STRING: usize = 1;
const CODE: usize = 2;
const FILE: usize = 3;
const LINE: usize = 4;
const TRACE: usize = 5;
const PREVIOUS: usize = 6;
const SEVERITY: usize = 7;

pub struct Throwable;

#[php_class(interface, implements = "Stringable")]
impl Throwable {
    fn get_message(this: &Object) -> Str;
    #[php(returns = "")]
    fn get_code(this: &Object) -> Value;
    fn get_file(this: &Object) -> Str;
    fn get_line(this: &Object) -> i64;
    fn get_trace(this: &Object) -> Array;
    #[php(returns = "?Throwable")]
    fn get_previous(this: &Object) -> Value;
    fn get_trace_as_string(this: &Object) -> Str;
}

macro_rules! roots {
    ($($name:ident),*) => {$(
        pub struct $name;

        #[php_class(implements = "Throwable")]
        impl $name {
            property!(protected message = "");
            property!(private string: "string" = "");
            property!(protected code = 0);
            property!(protected file: "string" = "");
            property!(protected line: "int" = 0);
            property!(private trace: "array" = []);
            property!(private previous: "?Throwable" = null);

            #[php(private)]
            fn __clone(_this: &Object) {}

            fn __construct(
                this: &Object,
                #[default("")] message: Given<&Str>,
                #[default(0)] code: i64,
                #[default(null)] previous: Option<Instance<'_, Throwable>>,
            ) -> Result<()> {
                initialise(this, message.0, code, previous.as_deref())
            }

            #[php(tentative)]
            fn __wakeup(this: &Object) {
                for (slot, tag) in [(MESSAGE, Tag::Str), (CODE, Tag::Int)] {
                    if ![tag, Tag::Null].contains(&this.slots()[slot].get().tag()) {
                        this.slots()[slot].replace(Value::UNSET);
                    }
                }
            }

            #[php(final)]
            fn get_message(this: &Object) -> Result<Str> {
                read(this, MESSAGE)?.to_str()
            }

            #[php(final, returns = "")]
            fn get_code(this: &Object) -> Result<Value> {
                read(this, CODE)
            }

            #[php(final)]
            fn get_file(this: &Object) -> Result<Str> {
                read(this, FILE)?.to_str()
            }

            #[php(final)]
            fn get_line(this: &Object) -> Result<i64> {
                read(this, LINE)?.to_int()
            }

            #[php(final)]
            fn get_trace(this: &Object) -> Result<Array> {
                read(this, TRACE)?.to_array()
            }

            #[php(final, returns = "?Throwable")]
            fn get_previous(this: &Object) -> Value {
                this.slots()[PREVIOUS].get()
            }

            #[php(final)]
            fn get_trace_as_string(this: &Object) -> Result<Str> {
                Ok(backtrace::render(&read(this, TRACE)?.to_array()?))
            }

            fn __to_string(this: &Object) -> Result<Str> {
                describe(this)
            }
        }
    )*};
}

roots!(Exception, Error);

/// Declares builtin exception classes that add nothing to their parents: `exceptions!(Child: "Parent", ...)`.
#[macro_export]
macro_rules! exceptions {
    ($($name:ident: $parent:tt),* $(,)?) => {$(
        pub struct $name;

        #[$crate::php_class(extends = $parent)]
        impl $name {}
    )*};
}

exceptions! {
    CompileError: "Error",
    RequestParseBodyException: "Exception",
    ParseError: "CompileError",
    TypeError: "Error",
    ArgumentCountError: "TypeError",
    ValueError: "Error",
    ArithmeticError: "Error",
    DivisionByZeroError: "ArithmeticError",
    UnhandledMatchError: "Error",
    ClosedGeneratorException: "Exception",
}

pub struct ErrorException;

const E_ERROR: i64 = Level::ERROR.bits();

#[php_class(extends = "Exception")]
impl ErrorException {
    property!(protected severity: "int" = 1);

    fn __construct(
        this: &Object,
        #[default("")] message: Given<&Str>,
        #[default(0)] code: i64,
        #[default(E_ERROR)] severity: i64,
        #[default(null)] filename: Option<&Str>,
        #[default(null)] line: Option<i64>,
        #[default(null)] previous: Option<Instance<'_, Throwable>>,
    ) -> Result<()> {
        initialise(this, message.0, code, previous.as_deref())?;
        write(this, SEVERITY, severity.into())?;
        filename.map_or(Ok(()), |filename| write(this, FILE, filename.into()))?;
        line.or(filename.map(|_| 0)).map_or(Ok(()), |line| write(this, LINE, line.into()))
    }

    #[php(final)]
    fn get_severity(this: &Object) -> Result<i64> {
        read(this, SEVERITY)?.to_int()
    }
}

fn read(exception: &Object, slot: usize) -> Result<Value> {
    let property = exception.class().slots[slot];
    if exception.slots()[slot].is_undef() || property.is_hooked() {
        return exception.get(&property.name, Some(property.class()));
    }
    Ok(exception.slots()[slot].get())
}

fn write(exception: &Object, slot: usize, value: Value) -> Result<()> {
    let property = exception.class().slots[slot];
    if property.is_hooked() {
        return exception.set(&property.name, value, Some(property.class())).map(drop);
    }
    exception.slots()[slot].assign(value).map(drop)
}

fn initialise(exception: &Object, message: Option<&Str>, code: i64, previous: Option<&Object>) -> Result<()> {
    let given = [
        (MESSAGE, message.map(Value::from)),
        (CODE, (code != 0).then(|| code.into())),
        (PREVIOUS, previous.map(Value::from)),
    ];
    given.into_iter().try_for_each(|(slot, value)| value.map_or(Ok(()), |value| write(exception, slot, value)))
}

/// Records where a new exception was made.
pub(crate) fn locate(exception: &Object) {
    exception.slots()[TRACE].replace(backtrace::capture(backtrace::Options::for_exception()).into());
    let is_running = crate::frame::with_user(|frame| frame.decl().file).is_some();
    relocate(
        exception,
        if is_running { Location::current() } else { Location { file: "[no active file]".into(), line: 0 } },
    );
}

/// An exception's message, and where it was made.
pub fn summary(exception: &Object) -> Result<(Str, Location)> {
    let location = Location { file: read(exception, FILE)?.to_str()?, line: read(exception, LINE)?.to_int()? as u32 };
    Ok((read(exception, MESSAGE)?.to_str()?, location))
}

pub fn relocate(exception: &Object, location: Location) {
    exception.slots()[FILE].replace(location.file.into());
    exception.slots()[LINE].replace(i64::from(location.line).into());
}

/// A new exception whose constructor has not run.
pub fn create(class: Class, message: Str) -> Result<Object> {
    create_with_code(class, message, 0)
}

pub fn create_with_code(class: Class, message: Str, code: i64) -> Result<Object> {
    let exception = class.instantiate(Here)?;
    initialise(&exception, Some(&message), code, None).map(|()| exception)
}

/// The exception and its previous ones. A chain that loops ends where it would repeat.
fn lineage(exception: &Object) -> Vec<Object> {
    let mut seen = rustc_hash::FxHashSet::default();
    let chain =
        std::iter::successors(Some(exception.clone()), |exception| exception.slots()[PREVIOUS].get().into_object());
    chain.take_while(|exception| seen.insert(exception.id())).collect()
}

/// Makes `older` the last previous exception of `newer`, unless that would make a loop.
pub fn chain(newer: &Object, older: Object) {
    let (own, others) = (lineage(newer), lineage(&older));
    if let Some(last) = own.last().filter(|last| !others.contains(last)) {
        last.slots()[PREVIOUS].replace(older.into());
    }
}

fn describe(exception: &Object) -> Result<Str> {
    let mut text = StrBuf::new();
    for link in lineage(exception).iter().rev() {
        let mut message = read(link, MESSAGE)?.to_str()?;
        let is_exactly = |name: &str| *link.class().name == *name;
        if (is_exactly("TypeError") || is_exactly("ArgumentCountError"))
            && memchr::memmem::find(&message, b", called in ").is_some()
        {
            message = text!("{message} and defined");
        }
        let (file, line) = (read(link, FILE)?.to_str()?, read(link, LINE)?.to_int()?);
        let trace = backtrace::render(&read(link, TRACE)?.to_array()?);
        let (next, colon) =
            (if text.is_empty() { "" } else { "\n\nNext " }, if message.is_empty() { "" } else { ": " });
        write!(text, "{next}{}{colon}{message} in {file}:{line}\nStack trace:\n{trace}", link.class().name);
    }
    let text = text.finish();
    exception.slots()[STRING].replace((&text).into());
    Ok(text)
}

/// The fatal error that an uncaught exception becomes.
pub(crate) fn describe_uncaught(exception: &Object) -> Result<(Level, Str, Location)> {
    let file = Some(exception.slots()[FILE].get().to_str()?).filter(|file| !file.is_empty());
    let location = Location {
        file: file.unwrap_or_else(|| literal!("Unknown").to_str()),
        line: exception.slots()[LINE].get().to_int()? as u32,
    };
    let level = match &**exception.class().name {
        b"ParseError" => Level::PARSE,
        b"CompileError" => Level::COMPILE_ERROR,
        _ => return Ok((Level::ERROR, text!("Uncaught {}\n  thrown", Value::from(exception).to_str()?), location)),
    };
    Ok((level, read(exception, MESSAGE)?.to_str()?, location))
}

//! Backtraces, as arrays and as text.

use crate::{Array, Frame, FunctionKind, Key, Literal, Str, StrBuf, Value, View, convert, frame, ini, literal};

const FILE: Literal = literal!("file");
const LINE: Literal = literal!("line");
const FUNCTION: Literal = literal!("function");
const CLASS: Literal = literal!("class");
const OBJECT: Literal = literal!("object");
const TYPE: Literal = literal!("type");
const ARGS: Literal = literal!("args");

/// A frame that backtraces leave out, above which a call shows as made by PHP itself.
pub(crate) static UNLISTED: crate::FunctionDecl =
    crate::FunctionDecl { kind: FunctionKind::Builtin, ..crate::FunctionDecl::DEFAULT };

/// Outside namespaces, PHP compiles a call of these functions to an operation, which has no frame.
const COMPILED_AWAY: [&str; 6] =
    ["call_user_func", "call_user_func_array", "strlen", "count", "sizeof", "array_key_exists"];

pub(crate) fn is_compiled_away(frame: &Frame<'_>) -> bool {
    let is_global = |caller: &Frame<'_>| {
        let outermost =
            std::iter::successors(Some(caller.decl()), |decl| decl.enclosing).last().unwrap_or(caller.decl());
        !outermost.is_builtin() && !outermost.class.map_or(outermost.name, |class| class.name).contains(&b'\\')
    };
    let decl = frame.decl();
    decl.is_builtin()
        && decl.class.is_none()
        && COMPILED_AWAY.iter().any(|name| *decl.name == **name)
        && frame.has_arguments()
        && frame.parent().is_some_and(is_global)
}

/// The file and line that called `frame`, unless a builtin did.
pub(crate) fn call_site(frame: &Frame<'_>) -> Option<(Literal, u32)> {
    let caller = frame
        .parent()?
        .ancestry()
        .find(|caller| !is_compiled_away(caller) && !crate::script::is_construct(caller.decl()))?;
    Some((caller.decl().file?.path(), caller.line()))
}

/// What a backtrace holds.
#[derive(Clone, Copy)]
pub struct Options {
    /// Frames to leave out at the top.
    pub skip: usize,
    pub limit: usize,
    pub objects: bool,
    pub arguments: bool,
}

impl Options {
    pub fn for_exception() -> Self {
        Self { skip: 0, limit: usize::MAX, objects: false, arguments: !ini::settings().exception_ignores_args }
    }
}

/// The calls under way, innermost first.
pub fn capture(options: Options) -> Array {
    let is_call = |frame: &&Frame<'_>| {
        !matches!(frame.decl().kind, FunctionKind::Main | FunctionKind::Initializer)
            && !std::ptr::eq(frame.decl(), &UNLISTED)
            && !is_compiled_away(frame)
    };
    frame::with_top(|top| {
        let calls = top.ancestry().skip(options.skip).filter(is_call).take(options.limit);
        let mut trace = Array::with_capacity(4);
        constant_expression(top).into_iter().for_each(|entry| trace.push(entry));
        for frame in calls {
            // PHP names an included file only below another call.
            let is_bare =
                crate::script::is_construct(frame.decl()) && (trace.is_empty() || *frame.decl().name == *"eval");
            trace.push(entry(frame, Options { arguments: options.arguments && !is_bare, ..options }));
        }
        Some(trace)
    })
    .unwrap_or_default()
}

fn entry(frame: &Frame<'_>, options: Options) -> Array {
    let scope = frame.scope();
    let mut entry = Array::with_hash_capacity(if scope.is_some() { 8 } else { 4 });
    if let Some((file, line)) = call_site(frame) {
        entry.insert_new(FILE, file);
        entry.insert_new(LINE, i64::from(line));
    }
    entry.insert_new(FUNCTION, frame.callee().map_or_else(|| frame.decl().display_name(), |callee| callee.name()));
    if let Some(scope) = scope {
        let this = frame.this();
        entry.insert_new(CLASS, scope.name);
        let separator = if this.is_some() { literal!("->") } else { literal!("::") };
        if let Some(this) = this.filter(|_| options.objects) {
            entry.insert_new(OBJECT, this);
        }
        entry.insert_new(TYPE, separator);
    }
    if options.arguments {
        entry.insert_new(ARGS, shown_arguments(frame));
    }
    entry
}

fn shown_arguments(frame: &Frame<'_>) -> Array {
    let (decl, mut arguments) = (frame.decl(), frame.arguments());
    let is_sensitive =
        |parameter: &crate::ParameterDecl| parameter.annotations.attribute("SensitiveParameter").is_some();
    if decl.parameters.iter().any(is_sensitive) {
        for (index, (key, value)) in arguments.clone().iter().enumerate() {
            if decl.parameter_for(index).is_some_and(is_sensitive) {
                arguments.insert(key, crate::classes::SensitiveParameterValue::of(value));
            }
        }
    }
    arguments
}

/// The entry that leads from a constant expression to the code that needed it, if that lies elsewhere.
fn constant_expression(top: &Frame<'_>) -> Option<Array> {
    let is_constant = |frame: &Frame<'_>| frame.decl().kind == FunctionKind::Initializer;
    let user =
        top.ancestry().find(|frame| !is_constant(frame) && !frame.decl().is_builtin()).filter(|_| is_constant(top))?;
    let (file, line) = (user.decl().file?.path(), user.line());
    ((file, line) != (top.decl().file?.path(), top.line())).then(|| {
        Array::record([
            (FILE, file.into()),
            (LINE, i64::from(line).into()),
            (FUNCTION, literal!("[constant expression]").into()),
        ])
    })
}

/// The numbered lines of a backtrace, ending in `{main}`.
pub fn render(trace: &Array) -> Str {
    let mut text = render_calls(trace);
    write!(text, "#{} {{main}}", trace.len());
    text.finish()
}

/// The numbered lines of a backtrace.
pub fn render_calls(trace: &Array) -> StrBuf {
    let mut text = StrBuf::new();
    for (number, entry) in trace.values().filter_map(Value::into_array).enumerate() {
        let string = |key: Literal| entry.value(&key).and_then(Value::into_str);
        match string(FILE) {
            Some(file) => {
                write!(text, "#{number} {file}({}): ", entry.value(&LINE).and_then(|line| line.as_int()).unwrap_or(0));
            }
            None => write!(text, "#{number} [internal function]: "),
        }
        for part in [CLASS, TYPE, FUNCTION].into_iter().filter_map(string) {
            text.push(part.split(|&byte| byte == 0).next().unwrap_or_default());
        }
        text.push_byte(b'(');
        let arguments = entry.value(&ARGS).and_then(Value::into_array).unwrap_or_default();
        for (index, (key, argument)) in arguments.iter().enumerate() {
            text.push(if index > 0 { b", " } else { b"" });
            if let Key::Str(name) = key {
                write!(text, "{name}: ");
            }
            summarise(&mut text, &argument);
        }
        text.push(b")\n");
    }
    text
}

/// Writes a value as backtraces and `UnhandledMatchError` show it.
pub fn summarise(text: &mut StrBuf, value: &Value) {
    match value.view() {
        View::Null => text.push(b"NULL"),
        View::Bool(flag) => write!(text, "{flag}"),
        View::Int(int) => text.push_int(int),
        View::Float(float) => convert::push_float_with_point(text, float, ini::settings().precision),
        View::Str(string) => {
            let limit = ini::int("zend.exception_string_param_max_len").max(0) as usize;
            text.push_byte(b'\'');
            for &byte in string.iter().take(limit) {
                match b"\n\r\t\x0c\x0b\\\x1b".iter().position(|&special| special == byte) {
                    Some(index) => text.push(&[b'\\', b"nrtfv\\e"[index]]),
                    None if (32..127).contains(&byte) => text.push_byte(byte),
                    None => write!(text, "\\x{byte:02X}"),
                }
            }
            text.push(if string.len() > limit { b"...'" } else { b"'" });
        }
        View::Array(_) => text.push(b"Array"),
        View::Object(object) => match object.case_name() {
            Some(case) => write!(text, "{}::{case}", object.class().name),
            None => write!(text, "Object({})", object.class().name),
        },
        View::Resource(resource) => write!(text, "Resource id #{}", resource.id()),
        View::Ref(reference) => summarise(text, &reference.get()),
    }
}

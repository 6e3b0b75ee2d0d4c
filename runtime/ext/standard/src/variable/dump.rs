//! `var_dump` and `print_r`.

use php2rs::{
    Array, Here, Key, Object, Rest, Result, StrBuf, Text, Value, View, check_stack, convert, ini, literal, output,
    php_function, request_local,
};

php2rs::export! {
    functions: [var_dump, debug_zval_dump, print_r],
}

request_local! {
    /// What is being printed. It outlasts a call, because `__debugInfo` may print its own object.
    static OPEN: Vec<usize>;
}

struct Opened;

impl Opened {
    /// Marks an array or object as being printed, unless it is already.
    fn new(value: &Value) -> Result<Option<Self>> {
        check_stack(Here)?;
        Ok(OPEN.with(|open| {
            (!open.contains(&value.address())).then(|| {
                open.push(value.address());
                Self
            })
        }))
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        OPEN.with(Vec::pop);
    }
}

/// A property's plain name, and `*` or the class if it is protected or private.
pub(crate) fn unmangle(name: &[u8]) -> (&[u8], Option<&[u8]>) {
    match name.strip_prefix(b"\0").and_then(|rest| Some((rest, memchr::memchr(0, rest)?))) {
        // An anonymous class has a NUL in its name.
        Some((rest, end)) => {
            let name = &rest[end + 1..];
            (memchr::memchr(0, name).map_or(name, |at| &name[at + 1..]), Some(&rest[..end]))
        }
        None => (name, None),
    }
}

#[php_function]
fn var_dump(value: &Value, values: Rest<'_>) -> Result<()> {
    let mut out = StrBuf::with_capacity(200);
    for value in std::iter::once(value).chain(values) {
        dump(&mut out, value, 0)?;
    }
    flush(&mut out)
}

fn flush(out: &mut StrBuf) -> Result<()> {
    output::write(out)?;
    out.truncate(0);
    Ok(())
}

fn dump(out: &mut StrBuf, stored: &Value, indent: usize) -> Result<()> {
    let mark = if stored.as_reference().is_some_and(|reference| reference.is_shared()) { "&" } else { "" };
    let value = stored.get();
    out.push_repeated(b' ', indent);
    if let Some(object) = value.as_object()
        && let Some(case) = object.case_name()
    {
        writeln!(out, "{mark}enum({}::{case})", object.class().name);
        return Ok(());
    }
    let is_nested = matches!(value.view(), View::Array(_) | View::Object(_));
    let opened = if is_nested { Opened::new(&value)? } else { None };
    if is_nested && opened.is_none() {
        out.push(b"*RECURSION*\n");
        return Ok(());
    }
    match value.view() {
        View::Null | View::Ref(_) => write!(out, "{mark}NULL"),
        View::Bool(flag) => write!(out, "{mark}bool({flag})"),
        View::Int(int) => write!(out, "{mark}int({int})"),
        View::Float(float) => {
            write!(out, "{mark}float(");
            convert::push_float(out, float, ini::settings().serialize_precision);
            out.push_byte(b')');
        }
        View::Str(string) => {
            write!(out, "{mark}string({}) \"", string.len());
            out.push(string);
            out.push_byte(b'"');
        }
        View::Resource(resource) => {
            write!(out, "{mark}resource({}) of type ({})", resource.id(), resource.type_name().unwrap_or("Unknown"));
        }
        View::Array(array) => {
            writeln!(out, "{mark}array({}) {{", array.len());
            for (key, element) in array.entries() {
                out.push_repeated(b' ', indent + 2);
                writeln!(out, "[{key}]=>");
                dump(out, element, indent + 2)?;
            }
        }
        View::Object(object) => dump_object(out, object, mark, indent)?,
    }
    if is_nested {
        out.push_repeated(b' ', indent);
        out.push_byte(b'}');
    }
    out.push_byte(b'\n');
    if out.len() > 1 << 16 { flush(out) } else { Ok(()) }
}

fn dump_object(out: &mut StrBuf, object: &Object, mark: &str, indent: usize) -> Result<()> {
    let class = object.class();
    let has_method = class.methods.contains_key(&literal!("__debuginfo"));
    if has_method {
        flush(out)?;
    }
    let properties = object.debug_info()?;
    out.push(mark.as_bytes());
    if object.is_lazy() {
        let is_ghost = object.lazy_initializer().is_some_and(|initializer| initializer.kind == php2rs::LazyKind::Ghost);
        out.push(if is_ghost { b"lazy ghost " } else { b"lazy proxy " });
    }
    writeln!(out, "object({})#{} ({}) {{", class.name, object.id(), properties.len());
    // A typed property with no value shows in its place among the others.
    let lists_slots = !has_method && object.any_native().is_none_or(|native| native.debug_info(object).is_none());
    let mut entries = properties.entries();
    for (property, slot) in
        class.slots.iter().zip(object.slots()).filter(|_| lists_slots && object.lazy_instance().is_none())
    {
        if slot.is_undef() && property.decl.ty.is_declared() {
            label(out, Key::Str(&property.mangled_name()), indent);
            out.push_repeated(b' ', indent + 2);
            writeln!(out, "uninitialized({})", property.decl.ty);
        } else if !slot.is_undef()
            && let Some((key, value)) = entries.next()
        {
            label(out, key, indent);
            dump(out, value, indent + 2)?;
        }
    }
    entries.try_for_each(|(key, value)| {
        label(out, key, indent);
        dump(out, value, indent + 2)
    })
}

fn label(out: &mut StrBuf, key: Key<'_>, indent: usize) {
    out.push_repeated(b' ', indent + 2);
    match key {
        Key::Int(index) => writeln!(out, "[{index}]=>"),
        Key::Str(name) => match unmangle(name) {
            (name, None) => writeln!(out, "[\"{}\"]=>", Text(name)),
            (name, Some(b"*")) => writeln!(out, "[\"{}\":protected]=>", Text(name)),
            (name, Some(class)) => writeln!(out, "[\"{}\":\"{}\":private]=>", Text(name), Text(class)),
        },
    }
}

#[php_function]
fn debug_zval_dump(value: &Value, values: Rest<'_>) -> Result<()> {
    let mut out = StrBuf::new();
    std::iter::once(value).chain(values).try_for_each(|value| dump_counted(&mut out, value, 0))?;
    flush(&mut out)
}

/// Like [`dump`], with the number of holders of each value.
fn dump_counted(out: &mut StrBuf, value: &Value, indent: usize) -> Result<()> {
    let count = if value.is_counted() { format!("refcount({})", value.holders()) } else { "interned ".to_owned() };
    let is_nested = value.as_array().is_some() || value.as_object().is_some_and(|object| object.case_name().is_none());
    if !is_nested && value.as_reference().is_none() {
        dump(out, value, indent)?;
        if matches!(value.view(), View::Str(_) | View::Resource(_)) {
            out.truncate(out.len() - 1);
            writeln!(out, " {}", count.trim_end());
        }
        return Ok(());
    }
    out.push_repeated(b' ', indent);
    let Some(_opened) = Opened::new(value)? else {
        out.push(b"*RECURSION*\n");
        return Ok(());
    };
    match value.view() {
        View::Array(array) => {
            let form = if !array.is_empty() && array.as_list().is_some() { "packed " } else { "" };
            writeln!(out, "array({}) {form}{count}{{", array.len());
            for (key, element) in array.entries() {
                out.push_repeated(b' ', indent + 2);
                writeln!(out, "[{key}]=>");
                dump_counted(out, element, indent + 2)?;
            }
        }
        View::Object(object) => {
            flush(out)?;
            let properties = object.debug_info()?;
            writeln!(out, "object({})#{} ({}) {count}{{", object.class().name, object.id(), properties.len());
            for (key, property) in properties.entries() {
                label(out, key, indent);
                dump_counted(out, property, indent + 2)?;
            }
        }
        _ => {
            writeln!(out, "reference {count} {{");
            dump_counted(out, &value.get(), indent + 2)?;
        }
    }
    out.push_repeated(b' ', indent);
    out.push(b"}\n");
    Ok(())
}

#[php_function(returns = "string|true")]
fn print_r(value: &Value, #[default(false)] r#return: bool) -> Result<Value> {
    let mut out = StrBuf::new();
    print(&mut out, value, 0)?;
    if r#return { Ok(out.into()) } else { output::write(&out).map(|()| Value::TRUE) }
}

fn print(out: &mut StrBuf, value: &Value, indent: usize) -> Result<()> {
    match value.view() {
        View::Array(_) => out.push(b"Array\n"),
        View::Object(object) if object.case_name().is_some() => {
            let backing = object.class().decl.backing;
            write!(out, "{} Enum", object.class().name);
            if backing.is_declared() { writeln!(out, ":{backing}") } else { out.push_byte(b'\n') }
        }
        View::Object(object) => {
            out.push(&object.class().name);
            out.push(b" Object\n");
        }
        View::Int(int) => {
            out.push_int(int);
            return Ok(());
        }
        View::Float(float) => {
            convert::push_float(out, float, ini::settings().precision);
            return Ok(());
        }
        _ => return value.to_str().map(|text| out.push(&text)),
    }
    let Some(_opened) = Opened::new(value)? else {
        out.push(b" *RECURSION*");
        return Ok(());
    };
    let entries: Array = value.as_object().map_or_else(|| value.to_array(), Object::debug_info)?;
    out.push_repeated(b' ', indent);
    out.push(b"(\n");
    for (key, element) in entries.iter() {
        out.push_repeated(b' ', indent + 4);
        out.push_byte(b'[');
        match key {
            Key::Int(index) => out.push_int(index),
            Key::Str(name) if value.as_array().is_some() => out.push(name),
            Key::Str(name) => match unmangle(name) {
                (name, None) => out.push(name),
                (name, Some(b"*")) => write!(out, "{}:protected", Text(name)),
                (name, Some(class)) => write!(out, "{}:{}:private", Text(name), Text(class)),
            },
        }
        out.push(b"] => ");
        print(out, &element, indent + 8)?;
        php2rs::poll(Here)?;
        out.push_byte(b'\n');
    }
    out.push_repeated(b' ', indent);
    out.push(b")\n");
    Ok(())
}

//! The text that a reflector's `__toString` gives.

use php2rs::classes::Traversable;
use php2rs::convert::push_float_with_point;
use php2rs::{
    Annotations, AttributeDecl, ClassKind, Constant, Flags, Initializer, Result, Str, StrBuf, TypeDecl, Value, View,
    ini, text,
};

use crate::class::Reflected;
use crate::enumeration::{backing_value, is_case};
use crate::extension::Loaded;
use crate::function::Function;
use crate::parameter::Parameter;
use crate::property::{self, Member};
use crate::reflector::{is_deprecated, modifier_names};

#[derive(Default)]
pub(crate) struct Description {
    out: StrBuf,
    indent: usize,
}

pub(crate) fn render(write: impl FnOnce(&mut Description) -> Result<()>) -> Result<Str> {
    let mut description = Description::default();
    write(&mut description).map(|()| description.out.finish())
}

macro_rules! line {
    ($description:expr, $($format:tt)*) => {{
        $description.out.push_repeated(b' ', $description.indent);
        writeln!($description.out, $($format)*);
    }};
}

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

fn type_prefix(ty: TypeDecl) -> Str {
    if ty.is_declared() { text!("{ty} ") } else { Str::default() }
}

/// Each keyword with a space after it.
fn keywords(flags: Flags, order: &[Flags]) -> String {
    order.iter().flat_map(|&part| modifier_names(flags & part)).flat_map(|name| [name, " "]).collect()
}

#[derive(PartialEq)]
enum Spacing {
    Dense,
    Apart,
}

impl Description {
    fn doc_comment(&mut self, annotations: &Annotations) {
        if let Some(comment) = annotations.doc_comment {
            line!(self, "{}", *comment);
        }
    }

    fn section<T>(
        &mut self,
        title: &str,
        spacing: Spacing,
        items: impl IntoIterator<Item = T>,
        write: impl Fn(&mut Self, &T) -> Result<()>,
    ) -> Result<()> {
        let items: Vec<_> = items.into_iter().collect();
        self.out.push_byte(b'\n');
        line!(self, "  - {title} [{}] {{", items.len());
        self.indent += 4;
        for (index, item) in items.iter().enumerate() {
            self.out.push(when(index > 0 && spacing == Spacing::Apart, "\n").as_bytes());
            write(self, item)?;
        }
        self.indent -= 4;
        line!(self, "  }}");
        Ok(())
    }

    pub(crate) fn class(&mut self, reflected: &Reflected) -> Result<()> {
        let (class, decl) = (reflected.class, reflected.class.decl);
        self.doc_comment(decl.annotations);
        let title = if reflected.object.is_some() { "Object of class" } else { decl.kind.title() };
        let mut head = StrBuf::new();
        match Loaded::of_class(class) {
            Some(extension) => write!(head, "<internal:{}> ", extension.name()),
            None => head.push(b"<user> "),
        }
        let iterates = class.is::<Traversable>() && (class.kind() != ClassKind::Interface || class.is_builtin())
            || class.properties.values().any(|property| property.is_hooked());
        let order: &[_] =
            if decl.kind == ClassKind::Class { &[Flags::ABSTRACT, Flags::FINAL, Flags::READONLY] } else { &[] };
        write!(
            head,
            "{}{}{} {}",
            when(iterates, "<iterateable> "),
            keywords(decl.flags, order),
            decl.kind.keyword(),
            class.name
        );
        class.parent.inspect(|parent| write!(head, " extends {}", parent.name));
        if decl.backing.is_declared() {
            write!(head, ": {}", decl.backing);
        }
        let relation = if decl.kind == ClassKind::Interface { " extends" } else { " implements" };
        for (index, interface) in class.interfaces.iter().enumerate() {
            write!(head, "{} {}", if index == 0 { relation } else { "," }, interface.name);
        }
        line!(self, "{title} [ {} ] {{", head.finish());
        if let Some(file) = decl.file {
            line!(self, "  @@ {} {}-{}", file.path(), decl.line, decl.end_line);
        }

        let (cases, constants): (Vec<_>, Vec<_>) = class.constants.values().copied().partition(|each| is_case(each));
        if !cases.is_empty() {
            self.section("Enum cases", Spacing::Dense, cases, |out, case| out.case(case))?;
        }
        self.section("Constants", Spacing::Dense, constants, |out, constant| out.constant(constant))?;
        let (static_properties, properties): (Vec<_>, Vec<_>) = (property::all(class).into_iter())
            .map(|property| Member::declared(property, class))
            .partition(|member| member.flags().contains(Flags::STATIC));
        let (static_methods, methods): (Vec<_>, Vec<_>) = (reflected.methods()?.into_iter())
            .filter(|method| {
                !method.is_invoke() && (!method.flags().contains(Flags::PRIVATE) || method.scope() == Some(class))
            })
            .partition(|method| method.flags().contains(Flags::STATIC));
        self.section("Static properties", Spacing::Dense, static_properties, Self::property)?;
        self.section("Static methods", Spacing::Apart, static_methods, Self::function)?;
        self.section("Properties", Spacing::Dense, properties, Self::property)?;
        if reflected.object.is_some() {
            let dynamic = reflected.dynamic_properties();
            let names = dynamic.keys().map(|key| key.to_str()).filter(|name| !class.properties.contains_key(name));
            let members = names.map(|name| Member { name, declared: None, via: class });
            self.section("Dynamic properties", Spacing::Dense, members, Self::property)?;
        }
        self.section("Methods", Spacing::Apart, methods, Self::function)?;
        line!(self, "}}");
        Ok(())
    }

    fn case(&mut self, case: &'static Constant) -> Result<()> {
        self.doc_comment(case.decl.annotations);
        match backing_value(case)? {
            Some(value) => line!(self, "Case {} = {}", case.decl.name, value.to_str()?),
            None => line!(self, "Case {}", case.decl.name),
        }
        Ok(())
    }

    pub(crate) fn constant(&mut self, constant: &'static Constant) -> Result<()> {
        let (decl, value) = (constant.decl, constant.value()?);
        self.doc_comment(decl.annotations);
        let ty = if decl.ty.is_declared() { text!("{}", decl.ty) } else { value.type_name() };
        let keywords = keywords(decl.flags, &[Flags::FINAL, Flags::VISIBILITY]);
        line!(self, "Constant [ {keywords}{ty} {} ] {{ {} }}", decl.name, summary(&value)?);
        Ok(())
    }

    pub(crate) fn property(&mut self, member: &Member) -> Result<()> {
        let Some(property) = member.declared else {
            line!(self, "Property [ <dynamic> public ${} ]", member.name);
            return Ok(());
        };
        self.doc_comment(property.decl.annotations);
        let order = [
            Flags::ABSTRACT,
            Flags::FINAL,
            Flags::VISIBILITY,
            Flags::SET_VISIBILITY,
            Flags::STATIC,
            Flags::READONLY,
            Flags::VIRTUAL,
        ];
        let mut text = StrBuf::new();
        write!(text, "{}{}${}", keywords(property.flags, &order), type_prefix(property.decl.ty), member.name);
        if property::has_default(property) {
            write!(text, " = {}", expression(property.decl.default.unwrap_or(Initializer::Null))?);
        }
        if property.is_hooked() {
            text.push(b" {");
            member.hooks().for_each(|(name, hook)| write!(text, " {}{name};", keywords(hook.flags, &[Flags::FINAL])));
            text.push(b" }");
        }
        line!(self, "Property [ {} ]", text.finish());
        Ok(())
    }

    pub(crate) fn function(&mut self, function: &Function) -> Result<()> {
        let (decl, scope, name) = (function.decl(), function.scope(), function.name());
        let is_closure = function.closure.is_some() && function.via.is_none();
        self.doc_comment(decl.annotations);
        let mut notes = StrBuf::new();
        notes.push(if function.file().is_some() { b"user" } else { b"internal" });
        notes.push(when(is_deprecated(decl.annotations), ", deprecated").as_bytes());
        function.extension().inspect(|extension| write!(notes, ":{}", extension.name()));
        if let (Some(via), Some(scope)) = (function.via, scope) {
            let overwritten = scope.parent.and_then(|parent| parent.method(&name));
            if via != scope {
                write!(notes, ", inherits {}", scope.name);
            } else if let Some(method) = overwritten.filter(|method| !method.flags.contains(Flags::PRIVATE)) {
                write!(notes, ", overwrites {}", method.class().name);
            }
        }
        function.prototype().inspect(|prototype| write!(notes, ", prototype {}", prototype.class().name));
        notes.push(when(scope.is_some() && name.eq_ignore_ascii_case(b"__construct"), ", ctor").as_bytes());
        let (title, noun) = match scope {
            Some(_) => ("Method", text!("{} method", function.flags().visibility())),
            None => ("Function", "function".into()),
        };
        line!(
            self,
            "{} [ <{}> {}{noun} {}{name} ] {{",
            if is_closure { "Closure" } else { title },
            notes.finish(),
            keywords(function.flags(), &[Flags::ABSTRACT, Flags::FINAL, Flags::STATIC]),
            when(decl.flags.contains(Flags::BY_REFERENCE), "&"),
        );
        if let Some(file) = function.file() {
            line!(self, "  @@ {} {} - {}", file.path(), decl.line, decl.end_line);
        }
        if is_closure && !decl.variables.is_empty() {
            self.section(
                "Bound Variables",
                Spacing::Dense,
                decl.variables.iter().enumerate(),
                |out, (index, name)| {
                    line!(out, "  Variable #{index} [ ${name} ]");
                    Ok(())
                },
            )?;
        }
        if !decl.parameters.is_empty() || decl.return_type.is_declared() || decl.is_builtin() {
            self.section("Parameters", Spacing::Dense, 0..decl.parameters.len(), |out, &position| {
                line!(out, "{}", parameter(&Parameter { function: function.clone(), position })?);
                Ok(())
            })?;
        }
        for (is_tentative, title) in [(false, "Return"), (true, "Tentative return")] {
            function.return_type(is_tentative).inspect(|ty| line!(self, "  - {title} [ {ty} ]"));
        }
        line!(self, "}}");
        Ok(())
    }

    pub(crate) fn attribute(&mut self, decl: &AttributeDecl) -> Result<()> {
        if decl.arguments.is_empty() {
            line!(self, "Attribute [ {} ]", decl.name);
            return Ok(());
        }
        write!(self.out, "Attribute [ {} ] {{", decl.name);
        self.section("Arguments", Spacing::Dense, decl.arguments.iter().enumerate(), |out, (index, (name, value))| {
            let name = name.map(|name| text!("{name} = ")).unwrap_or_default();
            line!(out, "Argument #{index} [ {name}{} ]", expression(*value)?);
            Ok(())
        })?;
        line!(self, "}}");
        Ok(())
    }

    pub(crate) fn extension(&mut self, extension: Loaded) -> Result<()> {
        let (number, name) = (extension.0, extension.name());
        line!(self, "Extension [ <persistent> extension #{number} {name} version {} ] {{", Loaded::version()?);
        let (constants, classes) = (extension.constants()?, extension.classes()?);
        if !constants.is_empty() {
            self.section("Constants", Spacing::Dense, constants.iter(), |out, (name, value)| {
                line!(out, "{}", global_constant("<persistent> ", &name.to_str(), value)?);
                Ok(())
            })?;
        }
        if extension.functions().next().is_some() {
            line!(self, "\n  - Functions {{");
            self.indent += 4;
            extension.functions().try_for_each(|function| self.function(&function))?;
            self.indent -= 4;
            line!(self, "  }}");
        }
        if !classes.is_empty() {
            self.section("Classes", Spacing::Apart, classes, |out, &class| {
                out.class(&Reflected { class, object: None })
            })?;
        }
        line!(self, "}}");
        Ok(())
    }
}

pub(crate) fn global_constant(note: &str, name: &Str, value: &Value) -> Result<Str> {
    Ok(text!("Constant [ {note}{} {name} ] {{ {} }}", value.type_name(), summary(value)?))
}

fn summary(value: &Value) -> Result<Str> {
    match value.view() {
        View::Array(_) => Ok("Array".into()),
        View::Object(_) => Ok("Object".into()),
        _ => value.to_str(),
    }
}

pub(crate) fn parameter(parameter: &Parameter) -> Result<Str> {
    let (decl, is_builtin) = (parameter.decl(), parameter.function.file().is_none());
    let is_variadic = decl.flags.contains(Flags::VARIADIC);
    let default = match parameter.default() {
        Some(Initializer::Null) if is_builtin => " = null".into(),
        Some(Initializer::Str(string)) if is_builtin => text!(" = \"{}\"", escaped(&string, b"\"")),
        Some(default) => text!(" = {}", expression(default)?),
        None => when(parameter.is_optional() && !is_variadic, " = <default>").into(),
    };
    Ok(text!(
        "Parameter #{} [ <{}> {}{}{}${}{default} ]",
        parameter.position,
        if parameter.is_optional() { "optional" } else { "required" },
        type_prefix(decl.ty),
        when(decl.is_by_reference(), "&"),
        when(is_variadic, "..."),
        decl.name,
    ))
}

/// PHP shows the value of an expression that names nothing, and the text of any other.
fn expression(initializer: Initializer) -> Result<Str> {
    match initializer {
        Initializer::Named(_, text) => Ok(text.into()),
        Initializer::Code(_, text) if has_names(&text) => Ok(text.to_str()),
        _ => Ok(spell(&initializer.evaluate(None)?)),
    }
}

fn has_names(mut text: &[u8]) -> bool {
    while let Some(&first) = text.first() {
        let word = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..)).count();
        let is_keyword =
            ["true", "false", "null"].iter().any(|known| known.as_bytes().eq_ignore_ascii_case(&text[..word]));
        if word > 0 && !first.is_ascii_digit() && !is_keyword {
            return true;
        }
        text = &text[word.max(1)..];
        while first == b'\''
            && let Some(&byte) = text.split_off_first()
            && byte != b'\''
        {
            text = &text[usize::from(byte == b'\\').min(text.len())..];
        }
    }
    false
}

fn spell(value: &Value) -> Str {
    match value.view() {
        View::Bool(flag) => text!("{flag}"),
        View::Int(int) => Str::from_int(int),
        View::Float(float) => {
            let mut text = StrBuf::new();
            push_float_with_point(&mut text, float, ini::settings().precision);
            text.finish()
        }
        View::Str(string) => text!("'{}'", escaped(string, b"")),
        View::Array(array) => {
            let (mut text, is_list) = (StrBuf::new(), array.is_list());
            for (key, value) in array.iter() {
                let key = if is_list { Str::default() } else { text!("{} => ", spell(&key.into())) };
                let separator = when(!text.is_empty(), ", ");
                write!(text, "{separator}{key}{}", spell(&value));
            }
            text!("[{}]", text.finish())
        }
        _ => "NULL".into(),
    }
}

fn escaped(string: &[u8], quotes: &[u8]) -> Str {
    let mut text = StrBuf::new();
    for &byte in string {
        match byte {
            b'\t'..=b'\r' => text.push(&[b'\\', b"tnvfr"[usize::from(byte - b'\t')]]),
            0x1b => text.push(b"\\e"),
            _ if byte == b'\\' || quotes.contains(&byte) => text.push(&[b'\\', byte]),
            b' '..=b'~' => text.push_byte(byte),
            _ => write!(text, "\\x{byte:02X}"),
        }
    }
    text.finish()
}

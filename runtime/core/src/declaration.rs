//! Declarations as data. Generated code holds them in statics, builtins get them from macros, and code that is
//! loaded at run time leaks them.

use std::any::Any;
use std::sync::OnceLock;

use crate::{Array, Callee, Class, ClassSite, Layout, Literal, NativeType, Result, Str, TypeDecl, Value, text};

bitflags::bitflags! {
    /// The modifiers of any declaration. The low bits have the values that reflection reports.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u32 {
        const PUBLIC = 1;
        const PROTECTED = 2;
        const PRIVATE = 4;
        const STATIC = 16;
        const FINAL = 32;
        const ABSTRACT = 64;
        const READONLY = 128;
        const VIRTUAL = 512;
        const PROTECTED_SET = 2048;
        const PRIVATE_SET = 4096;
        /// A parameter that is passed, or a function that returns, by reference.
        const BY_REFERENCE = 1 << 16;
        /// A builtin's by-reference parameter that takes a plain value too.
        const PREFERS_REFERENCE = 1 << 17;
        /// A variadic parameter, and the function that has one.
        const VARIADIC = 1 << 18;
        const GENERATOR = 1 << 19;
        const PROMOTED = 1 << 20;
        /// An enum case.
        const CASE = 1 << 21;
        const ANONYMOUS = 1 << 22;
        /// A builtin method whose return type an override may ignore, with a deprecation.
        const TENTATIVE = 1 << 23;
        /// A builtin that cannot warn, throw or call.
        const QUIET = 1 << 24;
        /// A builtin whose variadic parameter takes named arguments too.
        const TAKES_NAMED = 1 << 25;
        const NOT_SERIALIZABLE = 1 << 26;
        /// A builtin class whose objects take no dynamic properties.
        const SEALED = 1 << 27;

        /// A closure whose body mentions `$this`.
        const USES_THIS = 1 << 28;
        /// A generator that has a `finally` block, which must run if it is destroyed while it waits.
        const HAS_FINALLY = 1 << 29;

        /// A function in PHP that has no attribute, and no by-reference or variadic parameter.
        const SIMPLE = 1 << 30;

        /// A builtin's parameter whose type the builtin checks itself.
        const UNCHECKED = 1 << 31;

        /// A builtin's parameter that converts nothing, whatever the caller's `strict_types`.
        const UNCOERCED = 1 << 15;

        const VISIBILITY = 7;
        const SET_VISIBILITY = 2048 | 4096;
    }
}

/// `flags!(PUBLIC STATIC)`, usable in a static.
#[macro_export]
macro_rules! flags {
    ($($flag:ident)*) => {
        $crate::Flags::from_bits_retain(0 $(| $crate::Flags::$flag.bits())*)
    };
}

impl Flags {
    /// The keyword of the visibility.
    pub fn visibility(self) -> &'static str {
        match self {
            _ if self.contains(Self::PRIVATE) => "private",
            _ if self.contains(Self::PROTECTED) => "protected",
            _ => "public",
        }
    }
}

/// A source file, or the text of an `eval`.
pub struct File {
    path: Literal,
    /// Where the file is, if `path` starts from the executable's folder.
    moved: Option<OnceLock<Literal>>,
    pub strict_types: bool,
}

impl File {
    pub const fn new(path: Literal, strict_types: bool) -> Self {
        Self { path, moved: None, strict_types }
    }

    /// A file whose `path` starts from the executable's folder.
    pub const fn beside_executable(path: Literal, strict_types: bool) -> Self {
        Self { path, moved: Some(OnceLock::new()), strict_types }
    }

    /// `__FILE__`.
    pub fn path(&self) -> Literal {
        let locate = || Literal::intern(&crate::embedded::absolute(&self.path));
        self.moved.as_ref().map_or(self.path, |moved| *moved.get_or_init(locate))
    }

    /// `__DIR__`.
    pub fn directory(&self) -> Str {
        let path = self.path();
        match memchr::memrchr(b'/', &path) {
            Some(end) => path.slice(..end.max(1)),
            None => Str::byte(b'.'),
        }
    }
}

/// The way into PHP code for a caller that does not know it. There is one bound and coerced argument for each
/// parameter, which the function may take. It pushes its own frame.
pub type Entry = fn(&Callee, &mut [Value]) -> Result<Value>;

/// The way into a builtin. Its frame is pushed, and the arguments are coerced but lack the trailing defaults.
pub type BuiltinEntry = fn(&Callee, &[Value]) -> Result<Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// A file's top-level code.
    Main,
    /// A function, a method or a hook, written in PHP.
    Function,
    Closure,
    /// A constant expression.
    Initializer,
    Builtin,
}

/// What each call reads comes first, so that it shares a cache line.
#[repr(C)]
pub struct FunctionDecl {
    pub entry: Entry,
    pub flags: Flags,
    pub kind: FunctionKind,
    pub parameters: &'static [ParameterDecl],
    pub return_type: TypeDecl,
    pub name: Literal,
    /// The class that declares the method.
    pub class: Option<&'static ClassSite>,
    /// The body that holds a closure, which its name is made from.
    pub enclosing: Option<&'static FunctionDecl>,
    /// The names of a closure's captured variables, and then of the `static` variables.
    pub variables: &'static [Literal],
    /// How many of `variables` are captured.
    pub captures: usize,
    /// What reflection shows for each `static` variable until it is bound.
    pub static_defaults: &'static [Initializer],
    /// The property of `$this` that a method with no parameter does nothing but return.
    pub returned_property: Option<Literal>,
    pub builtin_entry: BuiltinEntry,
    /// What an entry that serves many functions needs to tell them apart.
    pub code: Option<&'static (dyn Any + Sync)>,
    pub file: Option<&'static File>,
    pub line: u32,
    pub end_line: u32,
    pub annotations: &'static Annotations,
}

impl FunctionDecl {
    pub const DEFAULT: Self = Self {
        name: Literal::EMPTY,
        kind: FunctionKind::Function,
        flags: Flags::empty(),
        class: None,
        enclosing: None,
        parameters: &[],
        return_type: TypeDecl::NONE,
        variables: &[],
        captures: 0,
        static_defaults: &[],
        returned_property: None,
        entry: crate::call::abstract_entry,
        builtin_entry: |callee, _| crate::call::abstract_entry(callee, &mut []),
        code: None,
        file: None,
        line: 0,
        end_line: 0,
        annotations: &Annotations::NONE,
    };

    #[inline(always)]
    pub fn is_builtin(&self) -> bool {
        self.kind == FunctionKind::Builtin
    }

    /// The parameters before the variadic one.
    #[inline]
    pub fn fixed_parameters(&self) -> &'static [ParameterDecl] {
        &self.parameters[..self.parameters.len() - usize::from(self.flags.contains(Flags::VARIADIC))]
    }

    /// The parameter that takes argument `index`.
    #[inline]
    pub fn parameter_for(&self, index: usize) -> Option<&'static ParameterDecl> {
        self.parameters.get(index).or_else(|| self.parameters.last().filter(|_| self.flags.contains(Flags::VARIADIC)))
    }

    /// How many arguments a call must pass.
    pub fn required(&self) -> usize {
        self.fixed_parameters().iter().rposition(|parameter| parameter.default.is_none()).map_or(0, |last| last + 1)
    }

    /// The name in backtraces, without the class.
    pub fn display_name(&self) -> Str {
        let Some(enclosing) = self.enclosing else { return self.name.to_str() };
        let place = match (enclosing.kind, enclosing.class, self.file) {
            (FunctionKind::Closure, ..) => enclosing.display_name(),
            (FunctionKind::Function, Some(class), _) => text!("{}::{}()", *class.name, enclosing.name),
            (FunctionKind::Function, None, _) => text!("{}()", enclosing.name),
            (.., file) => file.map(|file| file.path().to_str()).unwrap_or_default(),
        };
        text!("{{closure:{place}:{}}}", self.line)
    }
}

pub struct ParameterDecl {
    pub name: Literal,
    pub flags: Flags,
    pub ty: TypeDecl,
    pub default: Option<Initializer>,
    pub line: u32,
    pub annotations: &'static Annotations,
}

impl ParameterDecl {
    pub const DEFAULT: Self = Self {
        name: Literal::EMPTY,
        flags: Flags::empty(),
        ty: TypeDecl::NONE,
        default: None,
        line: 0,
        annotations: &Annotations::NONE,
    };

    #[inline(always)]
    pub fn is_by_reference(&self) -> bool {
        self.flags.contains(Flags::BY_REFERENCE)
    }
}

/// A constant expression.
#[derive(Clone, Copy)]
pub enum Initializer {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Literal),
    EmptyArray,
    /// A builtin's default, with the constants that spell it.
    Named(&'static Initializer, &'static str),
    /// A builtin's optional parameter that has no default value.
    Unknown,
    /// The body, and the expression's text for reflection.
    Code(&'static FunctionDecl, Literal),
}

impl Initializer {
    /// The value, unless it takes running code. An unknown default is undefined.
    #[inline(always)]
    pub fn literal(self) -> Option<Value> {
        Some(match if let Self::Named(value, _) = self { *value } else { self } {
            Self::Null => Value::NULL,
            Self::Bool(flag) => flag.into(),
            Self::Int(int) => int.into(),
            Self::Float(float) => float.into(),
            Self::Str(string) => string.into(),
            Self::EmptyArray => Array::new().into(),
            Self::Unknown => Value::UNDEF,
            Self::Named(..) | Self::Code(..) => return None,
        })
    }

    /// The value, with `scope` as `self`.
    pub fn evaluate(self, scope: Option<Class>) -> Result<Value> {
        match self {
            Self::Code(code, _) => (code.entry)(&Callee { scope, called: scope, ..Callee::function(code) }, &mut []),
            _ => Ok(self.literal().unwrap_or_default()),
        }
    }
}

pub struct Annotations {
    pub doc_comment: Option<Literal>,
    pub attributes: &'static [AttributeDecl],
}

impl Annotations {
    pub const NONE: Self = Self { doc_comment: None, attributes: &[] };

    pub fn attribute(&self, name: &str) -> Option<&'static AttributeDecl> {
        self.attributes.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name.as_bytes()))
    }
}

pub struct AttributeDecl {
    pub name: Literal,
    pub arguments: &'static [(Option<Literal>, Initializer)],
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKind {
    Class,
    Interface,
    Trait,
    Enum,
}

impl ClassKind {
    pub fn keyword(self) -> &'static str {
        ["class", "interface", "trait", "enum"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Class", "Interface", "Trait", "Enum"][self as usize]
    }
}

pub struct ClassDecl {
    /// Holds the name.
    pub site: &'static ClassSite,
    pub kind: ClassKind,
    pub flags: Flags,
    pub parent: Option<&'static ClassSite>,
    pub interfaces: &'static [&'static ClassSite],
    pub traits: &'static [&'static ClassSite],
    pub trait_rules: &'static [TraitRule],
    pub constants: &'static [ConstantDecl],
    pub properties: &'static [PropertyDecl],
    pub methods: &'static [&'static FunctionDecl],
    /// The type of a backed enum's values.
    pub backing: TypeDecl,
    /// What the compiler predicted, which the linker confirms.
    pub layout: Option<&'static Layout>,
    pub native: Option<&'static NativeType>,
    /// The message with which `new` refuses a builtin class.
    pub refuses_new: Option<&'static str>,
    /// A builtin class has none.
    pub file: Option<&'static File>,
    pub line: u32,
    pub end_line: u32,
    pub annotations: &'static Annotations,
}

impl ClassDecl {
    pub const fn new(site: &'static ClassSite) -> Self {
        Self {
            site,
            kind: ClassKind::Class,
            flags: Flags::empty(),
            parent: None,
            interfaces: &[],
            traits: &[],
            trait_rules: &[],
            constants: &[],
            properties: &[],
            methods: &[],
            backing: TypeDecl::NONE,
            layout: None,
            native: None,
            refuses_new: None,
            file: None,
            line: 0,
            end_line: 0,
            annotations: &Annotations::NONE,
        }
    }
}

pub enum TraitRule {
    InsteadOf { from: &'static ClassSite, method: Literal, excluded: &'static [&'static ClassSite] },
    Alias { from: Option<&'static ClassSite>, method: Literal, alias: Option<Literal>, flags: Flags },
}

pub struct ConstantDecl {
    pub name: Literal,
    pub flags: Flags,
    pub ty: TypeDecl,
    /// A pure enum's cases have `Null`.
    pub value: Initializer,
    pub line: u32,
    pub annotations: &'static Annotations,
}

impl ConstantDecl {
    pub const DEFAULT: Self = Self {
        name: Literal::EMPTY,
        flags: Flags::PUBLIC,
        ty: TypeDecl::NONE,
        value: Initializer::Null,
        line: 0,
        annotations: &Annotations::NONE,
    };
}

pub struct PropertyDecl {
    pub name: Literal,
    pub flags: Flags,
    pub ty: TypeDecl,
    pub default: Option<Initializer>,
    pub get: Option<&'static FunctionDecl>,
    pub set: Option<&'static FunctionDecl>,
    pub line: u32,
    pub annotations: &'static Annotations,
}

impl PropertyDecl {
    pub const DEFAULT: Self = Self {
        name: Literal::EMPTY,
        flags: Flags::PUBLIC,
        ty: TypeDecl::NONE,
        default: None,
        get: None,
        set: None,
        line: 0,
        annotations: &Annotations::NONE,
    };
}

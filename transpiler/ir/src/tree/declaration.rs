//! Functions, classes and their members.

use super::{Bytes, ClassId, Expr, ExprKind, FunctionId, Line, Literal, Place, Root, Step, Stmt, StmtKind, VarId};

#[derive(Clone, Debug)]
pub struct Function {
    /// With its namespace for a function, bare for a method, `$name::get` for a hook, `Namespace\` for
    /// top-level code that has one, and empty otherwise.
    pub name: Bytes,
    pub kind: FunctionKind,
    /// The class whose text encloses this body, through any closures.
    pub class: Option<ClassId>,
    pub modifiers: Modifiers,
    /// Parameter `i` is `VarId(i)`.
    pub parameters: Vec<Parameter>,
    /// A closure's `use` list, or what an arrow function takes implicitly.
    pub captures: Vec<Capture>,
    /// The `static` variables, which [`super::StmtKind::BindStatic`] indexes.
    pub statics: Vec<VarId>,
    /// What reflection shows for each of `statics` until it is bound: its initial value if that is a literal or `[]`.
    pub static_defaults: Vec<Initializer>,
    pub return_type: Option<Type>,
    pub returns: Passing,
    /// Named variables in the order in which PHP's compiler meets them, which is the order of their release.
    pub variables: Vec<Variable>,
    /// Starts with the assignments of promoted parameters, and ends in a `Return`. Empty when abstract.
    pub body: Vec<Stmt>,
    pub expression_count: u32,
    pub is_generator: bool,
    /// The body has `$$x`, `include`, `eval` or a call with [`super::Call::sees_variables`].
    pub names_variables: bool,
    pub line: Line,
    pub end_line: Line,
    pub annotations: Annotations,
}

impl Function {
    /// What the body returns, if it does nothing else.
    pub fn sole_result(&self) -> Option<&Expr> {
        if let StmtKind::Return(result) = &self.body.first()?.kind { result.as_ref() } else { None }
    }

    /// Whether it has no by-reference or variadic parameter, and no attribute that a call could have to report.
    pub fn is_simple(&self) -> bool {
        self.annotations.attributes.is_empty()
            && self.parameters.iter().all(|parameter| parameter.passing == Passing::ByValue && !parameter.is_variadic)
    }

    /// The name of the property of `$this` that a plain method with no parameter does nothing but return.
    pub fn returned_property(&self) -> Option<&[u8]> {
        let is_plain = self.kind == FunctionKind::Method
            && !(self.modifiers.is_static || self.is_generator)
            && self.parameters.is_empty()
            && self.annotations.attributes.is_empty();
        match &self.sole_result().filter(|_| is_plain)?.kind {
            ExprKind::Read(Place { root: Root::This, steps }) => match &steps[..] {
                [Step::Property(name)] => name.as_string(),
                _ => None,
            },
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Main,
    Function,
    /// A method or a property hook.
    Method,
    /// PHP's name for it holds the file's path, so the runtime makes that from the enclosing body.
    Closure {
        enclosing: FunctionId,
    },
    /// A constant expression that is evaluated on first use: one `Return`.
    Initializer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    ByValue,
    ByReference,
}

#[derive(Clone, Debug)]
pub enum Variable {
    /// The name has no `$`. `$this` and the superglobals are never variables.
    Named(Bytes),
    /// Made by lowering. It is always assigned before it is read.
    Temporary,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Bytes,
    /// Includes the `null` that a default of `null` implies.
    pub ty: Option<Type>,
    pub passing: Passing,
    /// Absent when a required parameter follows, as PHP then ignores it.
    pub default: Option<Initializer>,
    pub is_variadic: bool,
    pub is_promoted: bool,
    pub line: Line,
    pub annotations: Annotations,
}

#[derive(Clone, Copy, Debug)]
pub struct Capture {
    /// The variable in the enclosing body.
    pub outer: VarId,
    pub inner: VarId,
    pub mode: CaptureMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureMode {
    /// `use ($x)`: warns and takes `null` when `$x` is undefined.
    Value,
    Reference,
    /// An arrow function's: an undefined variable stays undefined.
    Implicit,
}

/// A constant expression. One that a property or parameter takes as `float` from an `int` literal is already a float.
#[derive(Clone, Debug)]
pub enum Initializer {
    Literal(Literal),
    EmptyArray,
    /// `text` is the expression as reflection prints it.
    Code {
        function: FunctionId,
        text: Bytes,
    },
}

/// A union of one or more alternatives. `?T` is `T|null`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type(pub Vec<TypeAtom>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeAtom {
    Null,
    False,
    True,
    Bool,
    Int,
    Float,
    String,
    Array,
    Object,
    Callable,
    Iterable,
    Mixed,
    Void,
    Never,
    Static,
    /// One class, or an intersection. `self` and `parent` stay as these words only where the class is not known.
    Classes(Vec<Bytes>),
}

#[derive(Clone, Debug, Default)]
pub struct Annotations {
    pub doc_comment: Option<Bytes>,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Bytes,
    pub arguments: Vec<(Option<Bytes>, Initializer)>,
    pub line: Line,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    #[default]
    Public,
    Protected,
    Private,
}

/// Holds what the source implies too: an interface's methods are abstract, a readonly class's properties readonly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    pub visibility: Visibility,
    /// `private(set)` and its like. A public readonly property implies `protected(set)`.
    pub set_visibility: Option<Visibility>,
    pub is_static: bool,
    pub is_abstract: bool,
    pub is_final: bool,
    pub is_readonly: bool,
}

#[derive(Clone, Debug)]
pub struct Class {
    /// With its namespace. For an anonymous class, the part before the NUL, such as `Base@anonymous`.
    pub name: Bytes,
    pub kind: ClassKind,
    pub is_anonymous: bool,
    pub modifiers: Modifiers,
    pub parent: Option<Bytes>,
    /// As written. The linker adds `Stringable`, `UnitEnum` and `BackedEnum`.
    pub interfaces: Vec<Bytes>,
    pub traits: Vec<Bytes>,
    pub trait_rules: Vec<TraitRule>,
    /// Constants and enum cases, in source order.
    pub constants: Vec<ClassConstant>,
    /// Promoted parameters are here too. An enum's `name` and `value` are not.
    pub properties: Vec<Property>,
    pub methods: Vec<FunctionId>,
    pub line: Line,
    pub end_line: Line,
    pub annotations: Annotations,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKind {
    Class,
    Interface,
    Trait,
    Enum(EnumBacking),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnumBacking {
    None,
    Int,
    String,
}

#[derive(Clone, Debug)]
pub enum TraitRule {
    InsteadOf { from: Bytes, method: Bytes, excluded: Vec<Bytes> },
    Alias { from: Option<Bytes>, method: Bytes, alias: Option<Bytes>, visibility: Option<Visibility>, is_final: bool },
}

#[derive(Clone, Debug)]
pub struct ClassConstant {
    pub name: Bytes,
    pub modifiers: Modifiers,
    pub ty: Option<Type>,
    /// A case's backing value, which a pure enum's cases lack.
    pub value: Option<Initializer>,
    pub is_case: bool,
    pub line: Line,
    pub annotations: Annotations,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub name: Bytes,
    pub modifiers: Modifiers,
    pub ty: Option<Type>,
    pub default: Option<Initializer>,
    pub is_promoted: bool,
    /// It has hooks, and none of them uses `$this->name`.
    pub is_virtual: bool,
    pub get: Option<FunctionId>,
    pub set: Option<FunctionId>,
    pub line: Line,
    pub annotations: Annotations,
}

//! The syntax tree. It keeps names as they are written, and has passed only the checks of PHP's parser.

use crate::Location;

pub type Bytes = Box<[u8]>;

#[derive(Debug)]
pub struct File {
    pub statements: Vec<Stmt>,
    /// What PHP's lexer reports.
    pub notices: Vec<Notice>,
    /// Where the data after `__halt_compiler();` starts.
    pub halt_offset: Option<u32>,
    pub end: Location,
}

#[derive(Debug)]
pub struct Notice {
    pub is_deprecation: bool,
    pub message: String,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub struct Name {
    /// Without a leading `\` or `namespace\`.
    pub text: Bytes,
    pub kind: NameKind,
    pub at: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Unqualified,
    Qualified,
    FullyQualified,
    /// `namespace\Name`.
    Relative,
}

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub at: Location,
}

#[derive(Debug)]
pub enum StmtKind {
    Empty,
    Block(Vec<Stmt>),
    /// A body in the alternative syntax, between `:` and a word such as `endif`.
    Sequence(Vec<Stmt>),
    Expr(Expr),
    /// Also inline HTML.
    Echo(Vec<Expr>),
    Unset(Vec<Expr>),
    Global(Vec<Expr>),
    Static(Vec<Element>),
    If {
        arms: Vec<IfArm>,
        otherwise: Option<Box<Stmt>>,
    },
    While {
        condition: Expr,
        body: Box<Stmt>,
    },
    DoWhile {
        body: Box<Stmt>,
        condition: Expr,
    },
    For {
        start: Vec<Expr>,
        conditions: Vec<Expr>,
        step: Vec<Expr>,
        body: Box<Stmt>,
    },
    Foreach(Box<Foreach>),
    Switch {
        subject: Expr,
        cases: Vec<Case>,
    },
    Break(Option<Expr>),
    Continue(Option<Expr>),
    Return(Option<Expr>),
    Goto(Bytes),
    Label(Bytes),
    Try {
        body: Vec<Stmt>,
        catches: Vec<Catch>,
        finally: Option<Vec<Stmt>>,
    },
    /// A directive whose value is no literal has none.
    Declare {
        directives: Vec<Element>,
        body: Option<Box<Stmt>>,
    },
    Namespace {
        name: Option<Bytes>,
        body: Option<Vec<Stmt>>,
    },
    Use(Vec<Import>),
    Const {
        attributes: Vec<Attribute>,
        constants: Vec<Element>,
    },
    Function(Box<Function>),
    Class(Box<Class>),
    HaltCompiler,
}

#[derive(Debug)]
pub struct IfArm {
    pub condition: Expr,
    pub body: Stmt,
    /// Written `else if`, which is a statement of its own where ticks are counted.
    pub is_nested: bool,
}

#[derive(Debug)]
pub struct Foreach {
    pub subject: Expr,
    pub target: Item,
    /// PHP parses `&$key => $value`, and refuses it when it compiles.
    pub is_key_reference: bool,
    pub body: Stmt,
}

#[derive(Debug)]
pub struct Case {
    /// `None` is `default`.
    pub value: Option<Expr>,
    pub ends_in_semicolon: bool,
    pub body: Vec<Stmt>,
    pub at: Location,
}

#[derive(Debug)]
pub struct Catch {
    pub classes: Vec<Name>,
    pub variable: Option<Bytes>,
    pub body: Vec<Stmt>,
    pub at: Location,
}

/// One `name = value` of a constant, property, enum case, static variable or `declare`.
#[derive(Debug)]
pub struct Element {
    pub name: Bytes,
    pub value: Option<Expr>,
    pub doc_comment: Option<Bytes>,
    pub at: Location,
}

#[derive(Debug)]
pub struct Import {
    pub kind: SymbolKind,
    pub name: Bytes,
    pub alias: Option<Bytes>,
    pub at: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Class,
    Function,
    Constant,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// Its line is that of its first operand, as in PHP.
    pub at: Location,
    pub is_parenthesized: bool,
}

#[derive(Debug)]
pub enum ExprKind {
    Int(i64),
    Float(f64),
    String(Bytes),
    Interpolated(Vec<Expr>),
    /// The `${name}` or `${expression}` of a string.
    DollarBraces(Box<Expr>),
    /// Backticks around a string.
    Shell(Box<Expr>),
    /// Also a pattern, in which `None` skips an element.
    Array {
        items: Vec<Option<Item>>,
        syntax: ArraySyntax,
    },
    Constant(Name),
    Magic(Magic),
    Variable(Bytes),
    VariableVariable(Box<Expr>),
    Index {
        base: Box<Expr>,
        index: Option<Box<Expr>>,
    },
    Property {
        object: Box<Expr>,
        name: Box<Expr>,
        is_nullsafe: bool,
    },
    StaticProperty {
        class: ClassRef,
        name: Box<Expr>,
    },
    ClassConstant {
        class: ClassRef,
        name: Box<Expr>,
    },
    /// `X::class`.
    NameOfClass(ClassRef),
    Call {
        callee: Callee,
        arguments: Arguments,
    },
    New {
        class: ClassRef,
        arguments: Arguments,
    },
    Assign {
        target: Box<Expr>,
        value: Box<Expr>,
    },
    AssignReference {
        target: Box<Expr>,
        source: Box<Expr>,
    },
    Update {
        target: Box<Expr>,
        op: BinaryOp,
        value: Box<Expr>,
    },
    Unary {
        op: UnaryOp,
        operand: Box<Expr>,
    },
    /// Operators of one precedence, applied from the left. `**` has one operator to a chain.
    Chain {
        first: Box<Expr>,
        rest: Vec<(BinaryOp, Expr)>,
    },
    InstanceOf {
        value: Box<Expr>,
        class: ClassRef,
    },
    Ternary {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Match {
        subject: Box<Expr>,
        arms: Vec<MatchArm>,
    },
    Closure(Box<Function>),
    Isset(Vec<Expr>),
    Yield {
        key: Option<Box<Expr>>,
        value: Option<Box<Expr>>,
    },
}

impl Expr {
    /// A variable, an element or a property.
    pub fn is_place(&self) -> bool {
        use ExprKind::*;
        matches!(self.kind, Variable(_) | VariableVariable(_) | Index { .. } | Property { .. } | StaticProperty { .. })
    }

    pub fn is_call(&self) -> bool {
        matches!(self.kind, ExprKind::Call { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArraySyntax {
    Short,
    Long,
    List,
}

#[derive(Debug)]
pub struct Item {
    pub key: Option<Expr>,
    pub value: Expr,
    pub mode: ItemMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemMode {
    Value,
    Reference,
    Spread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Magic {
    Line,
    File,
    Directory,
    Class,
    Trait,
    Method,
    Function,
    Property,
    Namespace,
}

#[derive(Debug)]
pub enum ClassRef {
    /// Also `self`, `parent` and `static`.
    Name(Name),
    Value(Box<Expr>),
    Anonymous(Box<Class>),
}

#[derive(Debug)]
pub enum Callee {
    /// `exit` and `clone(...)` are calls of `\exit` and `\clone`.
    Name(Name),
    Value(Box<Expr>),
    Method {
        object: Box<Expr>,
        name: Box<Expr>,
        is_nullsafe: bool,
    },
    Static {
        class: ClassRef,
        name: Box<Expr>,
    },
}

#[derive(Debug)]
pub enum Arguments {
    List(Vec<Argument>),
    /// `(...)`.
    Placeholder,
}

#[derive(Debug)]
pub struct Argument {
    pub name: Option<Bytes>,
    pub is_spread: bool,
    pub value: Expr,
}

#[derive(Debug)]
pub struct MatchArm {
    /// Empty for `default`.
    pub conditions: Vec<Expr>,
    pub result: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    BitwiseNot,
    Plus,
    Minus,
    Silence,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
    IntCast,
    FloatCast,
    StringCast,
    BoolCast,
    ArrayCast,
    ObjectCast,
    UnsetCast,
    VoidCast,
    Clone,
    Print,
    Throw,
    YieldFrom,
    Empty,
    Eval,
    Include,
    IncludeOnce,
    Require,
    RequireOnce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    Concat,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Identical,
    NotIdentical,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Spaceship,
    And,
    Or,
    Xor,
    Coalesce,
    /// `?:`.
    Elvis,
    Pipe,
}

/// A function, method, hook or closure.
#[derive(Debug)]
pub struct Function {
    /// Empty for a closure.
    pub name: Bytes,
    pub attributes: Vec<Attribute>,
    pub modifiers: Modifiers,
    pub returns_reference: bool,
    /// Only a hook may have no list.
    pub parameters: Option<Vec<Parameter>>,
    pub uses: Vec<ClosureUse>,
    pub return_type: Option<Type>,
    pub body: Body,
    pub is_generator: bool,
    pub doc_comment: Option<Bytes>,
    pub at: Location,
    pub end_line: u32,
}

#[derive(Debug)]
pub enum Body {
    None,
    Block(Vec<Stmt>),
    /// `=> expression`.
    Arrow(Box<Expr>),
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Bytes,
    pub attributes: Vec<Attribute>,
    pub modifiers: Modifiers,
    pub ty: Option<Type>,
    pub is_reference: bool,
    pub is_variadic: bool,
    pub default: Option<Expr>,
    pub hooks: Option<Vec<Function>>,
    pub doc_comment: Option<Bytes>,
    pub at: Location,
}

#[derive(Debug)]
pub struct ClosureUse {
    pub name: Bytes,
    pub is_reference: bool,
    pub at: Location,
}

/// A union of intersections, most of which have one name.
#[derive(Debug)]
pub struct Type {
    pub alternatives: Vec<Vec<Name>>,
    /// It starts with `?`.
    pub is_nullable: bool,
}

#[derive(Debug)]
pub struct Attribute {
    pub name: Name,
    pub arguments: Option<Arguments>,
    /// It is the first within its `#[...]`.
    pub starts_group: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    Public,
    Protected,
    Private,
}

/// As written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    pub visibility: Option<Visibility>,
    pub set_visibility: Option<Visibility>,
    pub is_static: bool,
    pub is_abstract: bool,
    pub is_final: bool,
    pub is_readonly: bool,
}

#[derive(Debug)]
pub struct Class {
    /// `None` for an anonymous class.
    pub name: Option<Bytes>,
    pub kind: ClassKind,
    pub attributes: Vec<Attribute>,
    pub modifiers: Modifiers,
    pub parent: Option<Name>,
    /// Also those that an interface extends.
    pub interfaces: Vec<Name>,
    pub backing_type: Option<Type>,
    pub members: Vec<Member>,
    pub doc_comment: Option<Bytes>,
    pub at: Location,
    pub end_line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKind {
    Class,
    Interface,
    Trait,
    Enum,
}

#[derive(Debug)]
pub enum Member {
    Constants(Group),
    Properties { group: Group, hooks: Option<Vec<Function>> },
    Case { attributes: Vec<Attribute>, element: Element },
    Method(Function),
    Traits { names: Vec<Name>, rules: Vec<TraitRule> },
}

/// Constants or properties that are declared together.
#[derive(Debug)]
pub struct Group {
    pub attributes: Vec<Attribute>,
    pub modifiers: Modifiers,
    pub ty: Option<Type>,
    pub elements: Vec<Element>,
}

#[derive(Debug)]
pub enum TraitRule {
    InsteadOf { from: Name, method: Bytes, excluded: Vec<Name> },
    Alias { from: Option<Name>, method: Bytes, modifiers: Modifiers, alias: Option<Bytes> },
}

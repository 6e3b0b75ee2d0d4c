//! Expressions and places.
//!
//! Operands are evaluated left to right, with PHP's one exception: a plain variable that is an operand of `Binary`,
//! of `Compare`, of the first `.` of a `Concat`, of a place, or the value of an assignment, is read when the
//! operation runs. So `$a + $a++` reads the incremented `$a`, and `$a[$i] = $i++` the incremented `$i`.

use super::{Bytes, ClassId, ExprId, FunctionId, Line, VarId};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub id: ExprId,
    /// The line that PHP reports for this operation.
    pub line: Line,
}

impl Expr {
    /// The variable, if this is a plain read of one.
    pub fn as_variable(&self) -> Option<VarId> {
        match &self.kind {
            ExprKind::Read(place) => place.as_variable(),
            _ => None,
        }
    }

    /// The bytes, if this is a string literal.
    pub fn as_string(&self) -> Option<&[u8]> {
        match &self.kind {
            ExprKind::Literal(Literal::String(bytes)) => Some(bytes),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Array(Vec<ArrayItem>),
    /// `__FILE__`. It depends on the application's root, which is known only at start.
    File,
    /// `__DIR__`.
    Directory,
    /// `__CLASS__` in a trait, a closure or an anonymous class: the running scope's name, or `""`.
    ScopeName,
    /// `__FUNCTION__` and `__METHOD__` in a closure.
    ClosureName,
    Constant(GlobalName),
    ClassConstant {
        class: ClassName,
        name: Box<Expr>,
    },
    /// `X::class`, where `X` is known only at run time.
    NameOfClass(ClassName),
    /// A copy of `$GLOBALS`.
    Globals,

    /// As an argument, it may turn out to be passed by reference, and only there may it hold a [`Step::Append`].
    Read(Place),
    /// Reads as the left of `??` does: whatever is missing gives `null` silently.
    ReadQuietly(Place),
    Isset(Place),
    /// `!empty(place)`.
    IsFilled(Place),
    /// One element for `list()`, which gives `null` for a source that is not an array or an object.
    ListElement {
        source: VarId,
        key: Box<Expr>,
    },
    Assign {
        target: Place,
        value: Box<Expr>,
    },
    AssignReference {
        target: Place,
        source: Reference,
    },
    /// `+=` and its like.
    Update {
        target: Place,
        op: BinaryOp,
        value: Box<Expr>,
    },
    Increment {
        target: Place,
        direction: Direction,
        result: Fixity,
    },

    /// Never `Concat`. Unary minus and plus multiply by -1 and 1, as in PHP, except on a number literal.
    Binary {
        op: BinaryOp,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Compare {
        op: CompareOp,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// A chain of `.`: the first two parts are evaluated, then converted; each later one is converted as it comes.
    Concat(Vec<Expr>),
    /// An interpolated string: each part is converted as it comes.
    Interpolate(Vec<Expr>),
    Not(Box<Expr>),
    BitwiseNot(Box<Expr>),
    Cast {
        to: CastType,
        value: Box<Expr>,
    },
    InstanceOf {
        value: Box<Expr>,
        class: ClassName,
    },

    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// The first operand that is not `null`, else the last. Those before the last are read quietly.
    Coalesce(Vec<Expr>),
    /// `?:` and `match`: the result of the first true condition.
    Conditional {
        arms: Vec<(Expr, Expr)>,
        otherwise: Box<Expr>,
    },
    /// Throws `UnhandledMatchError` for this subject.
    UnhandledMatch(Box<Expr>),
    /// Binds temporaries in order, evaluates `effects` and then `result`, and releases the temporaries.
    /// It spells `list()`, `??=`, `a ?: b`, `match`, `|>` and the commas of `for`.
    Let {
        bindings: Vec<(VarId, Binding)>,
        effects: Vec<Expr>,
        result: Box<Expr>,
    },
    /// The extent that a `?->` cuts short, giving `null`.
    NullsafeChain(Box<Expr>),
    /// The left of a `?->`: its value, or a jump out of the nearest enclosing chain when that is `null`.
    NullsafeGuard(Box<Expr>),
    /// `@`.
    Silence(Box<Expr>),
    /// Whether `zend.assertions` is on. It guards each call of `assert`, whose description lowering supplies.
    AssertionsEnabled,

    /// Also `exit`, backticks and `clone` with properties, which call `exit`, `shell_exec` and `clone`.
    Call(Box<Call>),
    New {
        class: ClassName,
        arguments: Vec<Argument>,
    },
    Clone(Box<Expr>),
    Closure(FunctionId),
    /// `callee(...)`.
    ClosureOf(Box<Callee>),
    Throw(Box<Expr>),
    /// Writes a value and gives 1.
    Print(Box<Expr>),
    Yield {
        key: Option<Box<Expr>>,
        value: Option<Box<Expr>>,
    },
    /// `yield` with a value, in a generator that returns by reference.
    YieldReference {
        key: Option<Box<Expr>>,
        value: Reference,
    },
    YieldFrom(Box<Expr>),
    Include {
        kind: IncludeKind,
        path: Box<Expr>,
    },
    Eval(Box<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Bytes),
}

#[derive(Clone, Debug)]
pub enum ArrayItem {
    Value { key: Option<Expr>, value: Expr },
    Reference { key: Option<Expr>, place: Place },
    Spread(Expr),
}

/// A function's or constant's name, with its namespace and no leading `\`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GlobalName {
    pub name: Bytes,
    /// The global name that an unqualified one in a namespace falls back to.
    pub fallback: Option<Bytes>,
}

impl GlobalName {
    /// The lower-case name that it means unless its namespace has one of its own.
    pub fn global(&self) -> Vec<u8> {
        self.fallback.as_ref().unwrap_or(&self.name).to_ascii_lowercase()
    }
}

#[derive(Clone, Debug)]
pub enum ClassName {
    Named(Bytes),
    /// `self`.
    Scope,
    Parent,
    Static,
    /// An object or a string.
    Value(Box<Expr>),
    /// Only under `New`.
    Anonymous(ClassId),
}

/// Something to read or write. All of its operands are evaluated before the root is fetched and the steps are taken;
/// an assignment evaluates its value in between.
#[derive(Clone, Debug)]
pub struct Place {
    pub root: Root,
    pub steps: Vec<Step>,
}

impl Place {
    pub fn variable(id: VarId) -> Self {
        Self { root: Root::Variable(id), steps: Vec::new() }
    }

    pub fn as_variable(&self) -> Option<VarId> {
        match self.root {
            Root::Variable(id) if self.steps.is_empty() => Some(id),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Root {
    Variable(VarId),
    This,
    /// `$$name`.
    Named(Box<Expr>),
    /// `$GLOBALS[name]`, a superglobal, or the source of `global`.
    Global(Box<Expr>),
    StaticProperty {
        class: ClassName,
        name: Box<Expr>,
    },
    /// Any other expression. Written through, a call that returns by reference gives its reference.
    Value(Box<Expr>),
}

#[derive(Clone, Debug)]
pub enum Step {
    Index(Expr),
    /// `[]`.
    Append,
    Property(Expr),
}

/// What follows a `&`.
#[derive(Clone, Debug)]
pub enum Reference {
    Place(Place),
    /// A call, which may return by reference, or any other value. PHP gives a notice if it is no reference.
    Value(Box<Expr>),
}

#[derive(Clone, Debug)]
pub enum Binding {
    Value(Expr),
    Reference(Reference),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Argument>,
    /// The callee may be `compact`, `extract` or `get_defined_vars`.
    pub sees_variables: bool,
    /// The call is a whole statement with no `(void)`, which `#[\NoDiscard]` warns about.
    pub is_discarded: bool,
}

/// It is resolved before the arguments are evaluated.
#[derive(Clone, Debug)]
pub enum Callee {
    Function(GlobalName),
    Value(Expr),
    Method {
        object: Expr,
        name: Expr,
    },
    Static {
        class: ClassName,
        name: Expr,
    },
    /// `parent::$name::get()`.
    ParentHook {
        property: Bytes,
        hook: Hook,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    Get,
    Set,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub kind: ArgumentKind,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    Positional,
    Named(Bytes),
    Spread,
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
}

/// `!=` and `!==` are a `Not` around these, and `xor` compares two `bool` casts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompareOp {
    Equal,
    Identical,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Spaceship,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixity {
    /// `++$x` gives the new value.
    Prefix,
    Postfix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastType {
    Bool,
    Int,
    Float,
    String,
    Array,
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IncludeKind {
    Include,
    IncludeOnce,
    Require,
    RequireOnce,
}

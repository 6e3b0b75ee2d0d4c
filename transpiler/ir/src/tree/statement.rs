//! Statements. Lowering turns `goto` into a state variable and loops, so it has no statement here.

use super::{Annotations, Bytes, ClassId, ClassName, Expr, FunctionId, Line, LoopId, Place, Reference, VarId};

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub line: Line,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Evaluates and discards. `global $x` is an `AssignReference` from a [`super::Root::Global`].
    Expr(Expr),
    /// One operand of `echo`, or inline HTML.
    Echo(Expr),
    Unset(Place),
    /// An `if` with its `elseif`s (and `else if`s), flat.
    If {
        arms: Vec<(Expr, Vec<Stmt>)>,
        otherwise: Vec<Stmt>,
    },
    /// `while` and `for`, whose first part precedes it. `continue` runs `step`.
    While {
        id: LoopId,
        condition: Option<Expr>,
        step: Vec<Stmt>,
        body: Vec<Stmt>,
    },
    DoWhile {
        id: LoopId,
        body: Vec<Stmt>,
        condition: Expr,
    },
    Foreach(Box<Foreach>),
    /// Tries the conditions in order, enters at the first true one (else at the default) and falls through.
    /// The subject is a variable, or a temporary that is assigned before and unset after.
    Switch {
        id: LoopId,
        cases: Vec<Case>,
    },
    Break(LoopId),
    /// Never names a `switch`.
    Continue(LoopId),
    /// `None` is `return;` or the end of the body. The main body of a file ends in `return 1`.
    Return(Option<Expr>),
    /// `return` in a function that returns by reference.
    ReturnReference(Reference),
    Try {
        body: Vec<Stmt>,
        catches: Vec<Catch>,
        finally: Option<Vec<Stmt>>,
    },
    /// Binds `statics[index]` to its cell, evaluating `value` if the cell is new.
    BindStatic {
        index: u32,
        value: Option<Expr>,
    },
    DeclareFunction(FunctionId),
    DeclareClass(ClassId),
    DeclareConstant {
        name: Bytes,
        value: Expr,
        annotations: Annotations,
    },
    /// Counts one tick, and runs the tick functions on every `interval`th.
    Tick {
        interval: u32,
    },
    /// Turns a variable that is bound by reference into a plain copy of its value, for `--foreach-ref=unwrap`.
    Unwrap(VarId),
}

/// Assigns the value, then the key. A list pattern is a temporary here, which the body's first statements take apart.
#[derive(Clone, Debug)]
pub struct Foreach {
    pub id: LoopId,
    pub subject: Subject,
    pub key: Option<Place>,
    pub value: Place,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub enum Subject {
    ByValue(Expr),
    /// A subject that is not a place is a [`super::Root::Value`] with no steps.
    ByReference(Place),
}

#[derive(Clone, Debug)]
pub struct Case {
    /// The whole comparison with the subject. `None` is `default`.
    pub condition: Option<Expr>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub struct Catch {
    pub classes: Vec<ClassName>,
    pub variable: Option<VarId>,
    pub body: Vec<Stmt>,
    pub line: Line,
}

//! Flat register code.
//!
//! A frame's registers are its variables and then its temporaries. Reading a temporary empties it, so that a value is
//! released when PHP would release it. What is no value, such as an iterator or a callee that awaits its arguments, lies
//! on a stack whose depth is known at each instruction.

use php2rs::call::MethodSite;
use php2rs::ops::BinaryOp;
use php2rs::place::PropertySite;
use php2rs::script::IncludeKind;
use php2rs::{Annotations, ClassDecl, ClassSite, Fetch, FunctionDecl, FunctionSite, Literal, Memo, Probe, TypeMask};
use php2rs_ir::{CaptureMode, CastType, CompareOp};

pub(crate) struct Code {
    pub(crate) instructions: Vec<Instruction>,
    /// Where each label is.
    pub(crate) labels: Vec<usize>,
    pub(crate) handlers: Vec<Handler>,
    pub(crate) registers: usize,
    /// The names of the first registers.
    pub(crate) variables: Vec<Option<Literal>>,
    /// Where a closure's captured variables go.
    pub(crate) captures: Vec<Register>,
    /// The variables live in a table, where they can be reached by name.
    pub(crate) has_table: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Register(pub(crate) u32);

impl Register {
    /// Where a result that nothing uses goes.
    pub(crate) const DISCARD: Self = Self(u32::MAX);

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Label(pub(crate) u32);

#[derive(Clone, Copy)]
pub(crate) struct HandlerId(pub(crate) u32);

pub(crate) struct Instruction {
    pub(crate) op: Op,
    /// A variable is assigned the result, through its reference if it has one.
    pub(crate) to: Register,
    pub(crate) line: u32,
    pub(crate) handler: Option<HandlerId>,
}

pub(crate) struct Handler {
    pub(crate) kind: HandlerKind,
    pub(crate) start: Label,
    /// The depth of the stack at the `try`.
    pub(crate) depth: usize,
    /// The first temporary that is free at the `try`. A caught exception goes there.
    pub(crate) free: Register,
    pub(crate) outer: Option<HandlerId>,
}

#[derive(Clone, Copy)]
pub(crate) enum HandlerKind {
    Catch,
    Finally,
}

#[derive(Clone, Copy)]
pub(crate) enum Operand {
    Temporary(Register),
    Variable(Register),
    Int(i64),
    Float(f64),
    Str(Literal),
    Bool(bool),
    Null,
    EmptyArray,
    This,
    /// A variable that may be undefined, or a temporary that is read again later.
    Quiet(Register),
    QuietThis,
}

#[derive(Clone, Copy)]
pub(crate) enum ClassOperand {
    Named(&'static ClassSite),
    Scope,
    Parent,
    Static,
    Value(Operand),
    Anonymous(&'static ClassDecl),
}

#[derive(Clone, Copy)]
pub(crate) enum Root {
    Variable(Register),
    Value(Operand),
    Named(Operand),
    Global(Operand),
    StaticProperty(ClassOperand, Operand),
}

#[derive(Clone, Copy)]
pub(crate) enum Step {
    Index(Operand),
    Append,
    Property(Operand),
    /// A property whose name is a literal.
    Field(&'static PropertySite, Literal),
}

#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) root: Root,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone, Copy)]
pub(crate) enum Change {
    Assign(Operand),
    Update(BinaryOp, Operand),
    Increment(i64),
    PostIncrement(i64),
    Reference,
    /// Binds to a reference, or assigns a call's result that is none.
    Bind(Operand),
    Unset,
}

/// Which parameter an argument is for.
#[derive(Clone, Copy)]
pub(crate) enum Selector {
    Position(usize),
    Name(Literal),
}

pub(crate) enum Callee {
    Function(FunctionSite),
    Value(Operand),
    Method(Operand, &'static MethodSite),
    NamedMethod(Operand, Operand),
    Static(ClassOperand, &'static MethodSite),
    NamedStatic(ClassOperand, Operand),
    ParentHook { property: Literal, is_set: bool },
    Constructor(ClassOperand),
}

pub(crate) struct Call {
    /// Unless they were gathered. The temporaries have been passed already, and the others follow them.
    pub(crate) arguments: Box<[Operand]>,
    pub(crate) keeps_reference: bool,
    pub(crate) sees_variables: bool,
    pub(crate) is_discarded: bool,
}

pub(crate) enum Op {
    Move(Operand),
    Binary(BinaryOp, Operand, Operand),
    Compare(CompareOp, Operand, Operand),
    Not(Operand),
    /// Converts a part of a concatenation.
    Stringify(Operand),
    Join(Box<[Operand]>),
    Echo(Operand),

    Jump(Label),
    JumpIf(bool, Operand, Label),
    JumpIfCompare(bool, CompareOp, Operand, Operand, Label),
    /// Leaves the temporary as it is.
    JumpIfNull(bool, Register, Label),
    JumpIfByValue(Selector, Label),

    Index(Operand, Operand, Fetch),
    Property(Operand, Operand, Fetch),
    Field(Operand, &'static PropertySite, Fetch),
    ListElement(Register, Operand),
    Probe(Operand, Option<Step>, Probe),
    ReadRoot(Box<Root>, Fetch),
    ChangeVariable(Register, Change),
    /// `++` or `--` as a statement.
    Step(Register, i64),
    Change(Box<Place>, Change),
    Release(Register),

    NewArray(usize),
    AddElement(Register, Option<Operand>, Operand),
    /// Gives the value that was kept and jumps, if there is one.
    Recall(&'static Memo, Label),
    Keep(&'static Memo, Operand),
    Constant(&'static Memo, Literal, Option<Literal>),

    /// Pushes a callee.
    Prepare(Box<Callee>),
    PassVariable(Selector, Register),
    PassValue(Selector, Operand),
    PassResult(Selector, Operand),
    /// Pops the callee.
    Call(Call),
    CheckReturn(TypeMask, Operand),
    Return(Operand),
    Yield(Option<Operand>, Operand),
    YieldFrom(Operand),

    /// Pushes an iterator.
    Iterate(Operand),
    /// Gives the next value, and the key in the register, or else jumps.
    Next(Register, Label),
    /// Pops the stack down to this depth.
    Pop(usize),
    /// Runs a `finally` block, keeping the value that is being returned meanwhile.
    EnterFinally(Label, Register),
    LeaveFinally,

    Rare(Box<Rare>),
}

/// The operations that stay out of the main loop. None of them jumps.
pub(crate) enum Rare {
    BitwiseNot(Operand),
    Cast(CastType, Operand),
    InstanceOf(Operand, ClassOperand),
    Directory,
    ScopeName,
    ClosureName,
    ClassConstant(ClassOperand, Operand),
    NameOfClass(ClassOperand),
    Globals,
    AssertionsEnabled,
    Spread(Register, Operand),
    ReadAppend,
    /// Makes a reference of a call's result, with this notice if it is none.
    ExpectReference(Operand, &'static str),
    CheckReturnedReference(Operand),
    MissingReturn,
    Gather(Selector, Operand),
    GatherSpread(Operand),
    /// Whether the callee binds to the elements of a spread array.
    SpreadsReferences,
    Clone(Operand),
    Closure(&'static FunctionDecl, Vec<(Register, CaptureMode)>),
    /// Pops a callee.
    ClosureOf,
    Throw(Operand),
    UnhandledMatch(Operand),
    /// Pushes an `@`.
    Silence,
    IterateByReference(Operand),
    Include(IncludeKind, Operand),
    Eval(Operand),
    /// Binds a static variable and gives `true`, unless it needs its first value.
    BindStatic(Register, usize, Option<Operand>),
    DeclareFunction(&'static FunctionDecl),
    DeclareClass(&'static ClassDecl),
    DeclareHoistedClass(&'static ClassDecl),
    DeclareConstant(Literal, Operand, &'static Annotations),
    Tick(u32),
    Unwrap(Register),
}

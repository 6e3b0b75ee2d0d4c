//! The IR: a tree of structured statements with names resolved and PHP's compile-time checks passed.

mod declaration;
mod expression;
mod statement;
mod walk;

pub use declaration::*;
pub use expression::*;
pub use statement::*;
pub use walk::*;

/// PHP's names and strings are bytes.
pub type Bytes = Box<[u8]>;

/// A source line, counted from 1.
pub type Line = u32;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// Indexes [`Unit::functions`].
    FunctionId,
    /// Indexes [`Unit::classes`].
    ClassId,
    /// Indexes [`Function::variables`].
    VarId,
    /// Numbers the expressions of one function densely, so that later passes keep their facts in a `Vec`.
    ExprId,
    /// Names a loop or a `switch` within one function.
    LoopId,
}

/// PHP files that are compiled together, or the text of one `eval`.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub files: Vec<File>,
    /// Every body, file by file: top-level code, functions, methods, hooks, closures and constant expressions.
    pub functions: Vec<Function>,
    pub classes: Vec<Class>,
    /// Its first file is what the request starts with.
    pub has_entry: bool,
    /// It runs beside code that the compiler does not see: other blocks, or a user's extension.
    pub has_company: bool,
    /// The lower-case names whose calls are resolved at run time: the builtins that the build's `disable_functions`
    /// lists, and the namespaced functions of other units that hide a builtin.
    pub unsettled_functions: Vec<Bytes>,
}

#[derive(Clone, Debug)]
pub struct File {
    /// The top-level code, which is the first of the file's bodies.
    pub main: FunctionId,
    /// What PHP declares while it compiles the file, before the first statement runs, in PHP's order.
    pub hoisted: Vec<Hoisted>,
    pub strict_types: bool,
    /// What PHP reports while it compiles the file. The runtime raises these when it loads the file.
    pub notices: Vec<Notice>,
    /// The first class that is not an earlier file's.
    pub first_class: ClassId,
}

impl Unit {
    /// Whether this is the top-level code of a block, or a copy of it.
    pub fn is_block_body(&self, id: FunctionId) -> bool {
        let (function, main) = (self.function(id), self.function(self.files[0].main));
        function.kind == FunctionKind::Function && main.kind == function.kind && main.name == function.name
    }

    /// The position in `files` of the one that holds a body.
    pub fn file_index(&self, id: FunctionId) -> usize {
        self.files.partition_point(|file| file.main <= id) - 1
    }

    pub fn class_file_index(&self, id: ClassId) -> usize {
        self.files.partition_point(|file| file.first_class <= id) - 1
    }

    pub fn file_of(&self, id: FunctionId) -> &File {
        &self.files[self.file_index(id)]
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }

    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes[id.index()]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hoisted {
    /// Has no [`StmtKind::DeclareFunction`].
    Function(FunctionId),
    /// Declared early if its parent exists by then. Its [`StmtKind::DeclareClass`] then does nothing.
    Class(ClassId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub level: NoticeLevel,
    pub message: Bytes,
    pub line: Line,
    /// The closure whose name, which only the runtime can make, goes before `message`.
    pub closure: Option<FunctionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoticeLevel {
    Warning,
    CompileWarning,
    Deprecated,
}

//! Lowers the syntax tree to the IR in one pass, in the order of PHP's compiler, so that the same error comes first.

/// Refuses the program with a compile error at the current location, if the condition holds.
macro_rules! refuse_if {
    ($lowerer:expr, $condition:expr, $($message:tt)+) => {
        if $condition {
            return Err($lowerer.error(format!($($message)+)));
        }
    };
}

mod assignment;
mod attribute;
mod body;
mod call;
mod class;
mod constant;
mod constant_property;
mod control;
mod expression;
mod foreach;
mod function;
mod goto;
mod jump;
mod list;
mod magic;
mod method;
mod names;
mod namespace;
mod operator;
mod place;
mod property;
mod statement;
mod ticks;
mod types;

use std::borrow::Cow;

use php2rs_syntax::{Location, ast};

use self::body::Body;
use self::class::ClassScope;
use self::function::FunctionScope;
use self::names::Names;
use self::namespace::Layout;
pub(crate) use self::place::is_superglobal;
pub(crate) use self::types::describe;
use crate::{
    Class, ClassId, Diagnostic, DiagnosticKind, File, Function, FunctionId, FunctionKind, Hoisted, Literal, Notice,
    NoticeLevel, Options, Start, StmtKind, Unit,
};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Adds a file to `unit`, and gives its lints. `bound` is given for a block, and names the variables that come first.
pub(crate) fn lower(
    unit: &mut Unit,
    file: &ast::File,
    options: Options,
    bound: Option<&[crate::Bound]>,
) -> Result<Vec<Diagnostic>> {
    let (main_id, first_class) = (FunctionId(unit.functions.len() as u32), ClassId(unit.classes.len() as u32));
    let notices = file.notices.iter().map(|notice| Notice {
        level: if notice.is_deprecation { NoticeLevel::Deprecated } else { NoticeLevel::CompileWarning },
        message: notice.message.as_bytes().into(),
        line: notice.line,
        closure: None,
    });
    let mut lowerer = Lowerer {
        options,
        halt_offset: file.halt_offset,
        // The slots of earlier files stay empty.
        functions: vec![None; main_id.index() + 1],
        classes: vec![None; first_class.index()],
        function: FunctionScope { id: main_id, ..FunctionScope::default() },
        at: Location { line: 1, start: 0, end: 0 },
        notices: notices.collect(),
        ..Lowerer::default()
    };
    bound.into_iter().flatten().for_each(|variable| _ = lowerer.body.variable(&variable.name));
    let mut statements =
        lowerer.jump_scope(&file.statements, |this, out| this.file_statements(&file.statements, out))?;
    lowerer.at = file.end;
    let result = (options.start == Start::File && bound.is_none()).then(|| lowerer.literal(Literal::Int(1)));
    lowerer.push(&mut statements, StmtKind::Return(result));
    let main = std::mem::take(&mut lowerer.body).finish(FunctionKind::Main, statements, 1, file.end.line);
    lowerer.functions[main_id.index()] =
        Some(Function { name: std::mem::take(&mut lowerer.names.last_prefix), ..main });
    let Lowerer { functions, classes, hoisted, strict_types, notices, lints, .. } = lowerer;
    unit.functions.extend(functions.into_iter().flatten());
    unit.classes.extend(classes.into_iter().flatten());
    unit.files.push(File { main: main_id, hoisted, strict_types, notices, first_class });
    Ok(lints)
}

#[derive(Default)]
struct Lowerer {
    options: Options,
    halt_offset: Option<u32>,
    /// A slot is reserved when a declaration starts, and filled when it ends.
    functions: Vec<Option<Function>>,
    classes: Vec<Option<Class>>,
    hoisted: Vec<Hoisted>,
    strict_types: bool,
    notices: Vec<Notice>,
    lints: Vec<Diagnostic>,
    /// What was entered last. PHP gives an operation the line that its compiler has reached, and so do we.
    at: Location,
    /// The `N` of `declare(ticks=N)`, or zero.
    tick_interval: u32,
    layout: Layout,
    names: Names,
    class: Option<ClassScope>,
    function: FunctionScope,
    body: Body,
}

impl Lowerer {
    fn error(&self, message: impl Into<String>) -> Diagnostic {
        // A closure has no name without its unit.
        let notices = self.notices.iter().filter(|notice| notice.closure.is_none()).cloned().collect();
        Diagnostic { notices, ..Diagnostic::new(DiagnosticKind::Compile, self.at, message.into()) }
    }

    fn notice(&mut self, level: NoticeLevel, message: impl AsRef<str>) {
        self.notices.push(Notice {
            level,
            message: message.as_ref().as_bytes().into(),
            line: self.at.line,
            closure: None,
        });
    }

    fn each<T, U>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut lower: impl FnMut(&mut Self, T) -> Result<U>,
    ) -> Result<Vec<U>> {
        items.into_iter().map(|item| lower(self, item)).collect()
    }
}

/// A name, for a message.
fn show(name: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(name)
}

/// Whether `name` is one of `words`, in either case.
pub(crate) fn is_any(name: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| name.eq_ignore_ascii_case(word.as_bytes()))
}

//! A source file as a whole, and what PHP does when it compiles one.

mod block;
mod include;

pub use block::{Block, is_declared, note_declared};
pub(crate) use include::is_construct;
pub use include::{
    Fetched, IncludeKind, Loader, Origin, eval, include, included_files, install_fetcher, install_loader, locate,
    note_included,
};

use crate::{
    Callee, ClassDecl, File, FunctionDecl, Level, Literal, Location, Result, Value, class, diagnostic, functions, text,
};

pub struct Script {
    pub file: &'static File,
    pub notices: &'static [Notice],
    /// What is declared before the first statement runs, in order.
    pub hoisted: &'static [Hoisted],
    /// The top-level code. A file that PHP refuses has none, and a fatal notice instead.
    pub main: Option<&'static FunctionDecl>,
}

pub struct Notice {
    /// `COMPILE_ERROR | PARSE` is a compile error of the parser, which `include` and `eval` throw.
    pub level: Level,
    pub message: Literal,
    pub line: u32,
    /// The closure whose name starts the message.
    pub closure: Option<&'static FunctionDecl>,
}

pub enum Hoisted {
    Function(&'static FunctionDecl),
    Class(&'static ClassDecl),
    /// The [`crate::Builtin::INLINED`] of each builtin that the code calls directly.
    Inlined(&'static [Option<&'static str>]),
}

/// The top-level code of a file that only declares classes.
pub struct Declarations(pub &'static [&'static ClassDecl]);

impl Declarations {
    /// The entry of a declaration whose [`FunctionDecl::code`] is one of these.
    pub fn entry(callee: &Callee, _: &mut [Value]) -> Result<Value> {
        crate::Symbols::of_script();
        crate::frame!(callee.decl, callee, &[] as &[Value]);
        let own = callee.decl.code.and_then(|code| (code as &dyn std::any::Any).downcast_ref::<Self>());
        for &decl in own.map_or(&[][..], |own| own.0) {
            crate::at!(crate::line(decl.line), class::declare_once(decl))?;
        }
        Ok(1_i64.into())
    }
}

impl Script {
    /// Reports the notices and makes the early declarations.
    pub fn load(&self) -> Result<()> {
        self.report().and_then(|()| self.hoist())
    }

    /// PHP calls an error handler only once an included file is compiled, so that it may use what the file declares.
    fn load_included(&self) -> Result<()> {
        let has_handler = diagnostic::ERROR_HANDLERS.with(|handlers| handlers.current.is_some());
        if has_handler { self.hoist().and_then(|()| self.report()) } else { self.load() }
    }

    fn report(&self) -> Result<()> {
        for notice in self.notices {
            let name = notice.closure.map(FunctionDecl::display_name).unwrap_or_default();
            diagnostic::raise_at(
                if notice.level.contains(Level::COMPILE_ERROR) { Level::COMPILE_ERROR } else { notice.level },
                text!("{name}{}", *notice.message),
                Location::of(Some(self.file), notice.line),
            )?;
        }
        Ok(())
    }

    fn hoist(&self) -> Result<()> {
        self.hoisted.iter().try_for_each(|hoisted| match hoisted {
            Hoisted::Function(decl) => functions::declare(decl),
            Hoisted::Class(decl) => class::declare_early(decl),
            Hoisted::Inlined(names) => self.refuse_disabled(names),
        })
    }

    /// Code that cannot stop calling a disabled function does not run at all.
    fn refuse_disabled(&self, inlined: &[Option<&str>]) -> Result<()> {
        let Some(name) = inlined.iter().flatten().find(|name| crate::extension::is_disabled(name.as_bytes())) else {
            return Ok(());
        };
        let message =
            text!("{name}() is compiled into this code, so only the build's -d disable_functions can disable it");
        Err(diagnostic::fatal_at(Level::COMPILE_ERROR, message, Location::of(Some(self.file), 0)))
    }

    /// Runs the file as a request's entry script.
    pub fn run(&self) -> Result<Value> {
        note_included(&self.file.path());
        self.load()?;
        self.main.map_or(Ok(Value::NULL), |main| (main.entry)(&Callee::function(main), &mut []))
    }
}

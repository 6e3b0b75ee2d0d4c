//! Turns source text into a script, once for each distinct text, since declarations are never freed.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::OnceLock;

use php2rs::script::{self, Hoisted, Notice, Origin, Script};
use php2rs::{File, Level, Literal, Str, lifecycle, output, request_local};
use php2rs_ir as ir;

use crate::declare::{Unit, leak, list};

static OPTIONS: OnceLock<ir::Options> = OnceLock::new();

/// Lets the core load code. The flags are `--ticks=php5` and `--foreach-ref=unwrap`.
pub fn install(ticks_php5: bool, foreach_unwrap: bool) {
    OPTIONS.get_or_init(|| ir::Options {
        start: ir::Start::File,
        ticks: if ticks_php5 { ir::Ticks::Php5 } else { ir::Ticks::Modern },
        foreach_ref: if foreach_unwrap { ir::ForeachRef::Unwrap } else { ir::ForeachRef::Keep },
    });
    script::install_loader(load);
}

#[derive(Clone, Copy)]
struct Loaded {
    script: &'static Script,
    /// Each load within a request needs its own anonymous classes and static variables.
    has_identity: bool,
}

type PathAndSource = (Literal, Box<[u8]>);

thread_local! {
    static LOADED: RefCell<HashMap<PathAndSource, Vec<Loaded>>> = RefCell::default();
}

request_local! {
    /// How many copies of each script this request has taken, by the first copy.
    static TAKEN: HashMap<*const Script, usize>;
}

pub(crate) fn load(path: &Str, source: &[u8], origin: Origin) -> &'static Script {
    if lifecycle::is_traced("interpreted") {
        output::flush();
        eprintln!("php2rs: interpreted {}", if origin == Origin::Eval { "eval()".into() } else { path.clone() });
    }
    let path = Literal::intern(path);
    LOADED.with_borrow_mut(|loaded| {
        let copies = loaded.entry((path, source.into())).or_insert_with(|| vec![compile(path, source, origin)]);
        let first = copies[0];
        if !first.has_identity {
            return first.script;
        }
        let index = TAKEN.with(|taken| *taken.entry(first.script).and_modify(|count| *count += 1).or_default());
        if index == copies.len() {
            copies.push(compile(path, source, origin));
        }
        copies[index].script
    })
}

fn compile(path: Literal, source: &[u8], origin: Origin) -> Loaded {
    let start = if origin == Origin::Eval { ir::Start::Code } else { ir::Start::File };
    let options = ir::Options { start, ..OPTIONS.get().copied().unwrap_or_default() };
    let unit = match ir::compile(source, &options) {
        Ok(compiled) => Unit::new(compiled.unit, path),
        Err(error) => return Loaded { script: refused(path, &error), has_identity: false },
    };
    let file = &unit.ir.files[0];
    let hoisted = list(&file.hoisted, |hoisted| match *hoisted {
        ir::Hoisted::Function(id) => Hoisted::Function(unit.function(id)),
        ir::Hoisted::Class(id) => Hoisted::Class(unit.class(id)),
    });
    let notices = list(&file.notices, |it| Notice { closure: it.closure.map(|id| unit.function(id)), ..notice(it) });
    Loaded {
        script: leak(Script { file: unit.file, notices, hoisted, main: Some(unit.function(file.main)) }),
        has_identity: unit.ir.classes.iter().any(|class| class.is_anonymous)
            || !unit.ir.function(file.main).statics.is_empty(),
    }
}

fn notice(notice: &ir::Notice) -> Notice {
    let level = match notice.level {
        ir::NoticeLevel::Warning => Level::WARNING,
        ir::NoticeLevel::CompileWarning => Level::COMPILE_WARNING,
        ir::NoticeLevel::Deprecated => Level::DEPRECATED,
    };
    Notice { level, message: Literal::intern(&notice.message), line: notice.line, closure: None }
}

fn refused(path: Literal, error: &ir::Diagnostic) -> &'static Script {
    let level = match error.kind {
        ir::DiagnosticKind::Parse => Level::PARSE,
        _ if error.is_thrown => Level::COMPILE_ERROR | Level::PARSE,
        _ => Level::COMPILE_ERROR,
    };
    let fatal = Notice { level, message: Literal::intern(error.message.as_bytes()), line: error.line, closure: None };
    let notices = list(error.notices.iter().map(notice).chain([fatal]), |notice| notice);
    leak(Script { file: leak(File::new(path, false)), notices, hoisted: &[], main: None })
}

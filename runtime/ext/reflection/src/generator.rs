//! `ReflectionGenerator`.

use php2rs::classes::{Closure, Generator};
use php2rs::{Array, Instance, Literal, Object, Result, Tracer, literal, php_class};

use crate::function::Function;
use crate::reflector::{Held, Subject, refuse};

php2rs::export! {
    classes: [ReflectionGenerator],
}

pub(crate) const DEBUG_BACKTRACE_PROVIDE_OBJECT: i64 = 1;
pub(crate) const DEBUG_BACKTRACE_IGNORE_ARGS: i64 = 2;

#[derive(Clone)]
struct Watched(Object);

impl Subject for Watched {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit((&self.0).into());
    }
}

impl Watched {
    fn state(&self) -> &Generator {
        self.0.native().expect("only generators are watched")
    }

    fn open(this: &Object) -> Result<Self> {
        let open = Some(Self::of(this)?).filter(|watched| !watched.state().is_finished());
        open.ok_or_else(|| refuse!("Cannot fetch information from a closed Generator"))
    }

    fn file(&self) -> Literal {
        self.state().body().callee().decl.file.map_or(Literal::EMPTY, |file| file.path())
    }

    /// The backtrace's entry for this generator, to which `caller` delegates.
    fn entry(&self, caller: Option<&Self>, options: i64) -> Array {
        let (body, mut entry) = (self.state().body(), Array::new());
        let callee = body.callee();
        if let Some(caller) = caller {
            entry.insert_new(literal!("file"), caller.file());
            entry.insert_new(literal!("line"), i64::from(caller.state().body().line()));
        }
        entry.insert_new(literal!("function"), callee.name());
        if let Some(scope) = callee.scope {
            entry.insert_new(literal!("class"), scope.name);
            if let Some(this) = callee.this.as_ref().filter(|_| options & DEBUG_BACKTRACE_PROVIDE_OBJECT != 0) {
                entry.insert_new(literal!("object"), this);
            }
            entry.insert_new(literal!("type"), if callee.this.is_some() { "->" } else { "::" });
        }
        if options & DEBUG_BACKTRACE_IGNORE_ARGS == 0 {
            let arguments = body.variables().iter().take(callee.decl.parameters.len());
            entry.insert_new(literal!("args"), arguments.map(|slot| slot.get()).collect::<Array>());
        }
        entry
    }
}

struct ReflectionGenerator;

#[php_class(final, native = Held::<Watched>, not_serializable, sealed)]
impl ReflectionGenerator {
    fn __construct(this: &Object, generator: Instance<'_, Generator>) {
        Watched(generator.clone()).store(this);
    }

    fn get_executing_line(this: &Object) -> Result<i64> {
        Ok(Watched::open(this)?.state().body().line().into())
    }

    fn get_executing_file(this: &Object) -> Result<Literal> {
        Ok(Watched::open(this)?.file())
    }

    fn get_trace(this: &Object, #[default(DEBUG_BACKTRACE_PROVIDE_OBJECT)] options: i64) -> Result<Array> {
        let outer = Watched::open(this)?;
        let chain: Vec<_> = [outer.0.clone()].into_iter().chain(outer.state().delegates()).map(Watched).collect();
        Ok((0..chain.len()).rev().map(|index| chain[index].entry(chain[..index].last(), options)).collect())
    }

    #[php(returns = "ReflectionFunctionAbstract")]
    fn get_function(this: &Object) -> Result<Object> {
        let mut function = Function::plain(Watched::of(this)?.state().body().callee().clone());
        if function.decl().kind == php2rs::FunctionKind::Closure {
            function.closure = Some(Closure::of(function.callee.clone()));
        }
        function.as_declared().reflect()
    }

    fn get_this(this: &Object) -> Result<Option<Object>> {
        Ok(Watched::open(this)?.state().body().callee().this.clone())
    }

    #[php(returns = "Generator")]
    fn get_executing_generator(this: &Object) -> Result<Object> {
        Watched::open(this).map(|watched| watched.state().delegate().unwrap_or(watched.0))
    }

    fn is_closed(this: &Object) -> Result<bool> {
        Ok(Watched::of(this)?.state().is_finished())
    }
}

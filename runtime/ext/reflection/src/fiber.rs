//! `ReflectionFiber`.

use php2rs::backtrace::Options;
use php2rs::classes::Fiber;
use php2rs::{Array, Instance, Literal, Object, Result, Throw, Tracer, Value, php_class, throw};

use crate::generator::{DEBUG_BACKTRACE_IGNORE_ARGS, DEBUG_BACKTRACE_PROVIDE_OBJECT};
use crate::reflector::{Held, Subject};

php2rs::export! {
    classes: [ReflectionFiber],
}

#[derive(Clone)]
struct Watched(Object);

impl Subject for Watched {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit((&self.0).into());
    }
}

impl Watched {
    fn state(&self) -> &Fiber {
        self.0.native().expect("only fibers are watched")
    }
}

fn inactive() -> Throw {
    throw!(Error, "Cannot fetch information from a fiber that has not been started or is terminated")
}

struct ReflectionFiber;

#[php_class(final, native = Held::<Watched>, not_serializable, sealed)]
impl ReflectionFiber {
    fn __construct(this: &Object, fiber: Instance<'_, Fiber>) {
        Watched(fiber.clone()).store(this);
    }

    #[php(returns = "Fiber")]
    fn get_fiber(this: &Object) -> Result<Object> {
        Ok(Watched::of(this)?.0)
    }

    fn get_executing_file(this: &Object) -> Result<Option<Literal>> {
        Ok(Watched::of(this)?.state().location().ok_or_else(inactive)?.map(|(file, _)| file))
    }

    fn get_executing_line(this: &Object) -> Result<Option<i64>> {
        Ok(Watched::of(this)?.state().location().ok_or_else(inactive)?.map(|(_, line)| line.into()))
    }

    #[php(returns = "callable")]
    fn get_callable(this: &Object) -> Result<Value> {
        let callable = Watched::of(this)?.state().callable();
        callable.ok_or_else(|| throw!(Error, "Cannot fetch the callable from a fiber that has terminated"))
    }

    fn get_trace(this: &Object, #[default(DEBUG_BACKTRACE_PROVIDE_OBJECT)] options: i64) -> Result<Array> {
        let (objects, arguments) =
            (options & DEBUG_BACKTRACE_PROVIDE_OBJECT != 0, options & DEBUG_BACKTRACE_IGNORE_ARGS == 0);
        Watched::of(this)?
            .state()
            .backtrace(Options { skip: 0, limit: usize::MAX, objects, arguments })
            .ok_or_else(inactive)
    }
}

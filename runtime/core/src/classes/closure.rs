//! `Closure`.

use std::cell::OnceCell;
use std::cmp::Ordering;

use crate::{
    Array, BuiltinClass, Callable, Callee, Class, Flags, FunctionDecl, FunctionKind, Instance, NamedRest, Native,
    Object, Result, Slot, Str, Tracer, Value, View, call, class, diagnose, frame, literal, php_class, text, throw,
};

#[derive(Default)]
pub struct Closure(OnceCell<Callee>);

impl Closure {
    #[inline(always)]
    pub fn callee(&self) -> &Callee {
        self.0.get().expect("a closure gets its callee when it is made")
    }

    /// A closure of anything that can be called.
    pub fn of(callee: Callee) -> Object {
        let object = Object::allocate(Self::class(), &[]);
        object.native::<Self>().map(|closure| closure.0.set(callee));
        object
    }

    /// `callee(...)`.
    pub fn of_callable(callable: Callable) -> Object {
        match callable {
            Callable::Closure(object) => object,
            Callable::Direct(callee) => Self::of(callee),
        }
    }

    /// A `function` or `fn` expression of the running code, with what it captures.
    pub fn declare(decl: &'static FunctionDecl, captures: &mut [Value]) -> Object {
        let (this, scope, called) =
            frame::with_top(|frame| Some((frame.this(), frame.scope(), frame.called()))).unwrap_or_default();
        let slot = |index: usize| Slot::new(captures.get_mut(index).map_or(Value::UNDEF, Value::take));
        let variables = (!decl.variables.is_empty()).then(|| (0..decl.variables.len()).map(slot).collect());
        let this = this.filter(|_| !decl.flags.contains(Flags::STATIC));
        Self::of(Callee { this, scope, called, variables, ..Callee::function(decl) })
    }

    /// The callee with its own copy of the variables.
    fn copy(&self) -> Callee {
        let copy = |slot: &Slot| Slot::new(slot.with(|value| value.copy_element()));
        let variables = self.callee().variables.as_ref().map(|variables| variables.iter().map(copy).collect());
        Callee { variables, ..self.callee().clone() }
    }

    /// Why the closure cannot have this object and scope.
    fn objection(&self, this: Option<&Object>, scope: Option<Class>) -> Option<Str> {
        let callee = self.callee();
        let (flags, is_literal) = (callee.decl.flags, callee.decl.kind == FunctionKind::Closure);
        Some(match (this, callee.scope.filter(|_| !is_literal)) {
            (Some(_), _) if flags.contains(Flags::STATIC) => "Cannot bind an instance to a static closure".into(),
            (Some(this), Some(owner)) if !this.class().is_a(owner) => {
                text!("Cannot bind method {}() to object of class {}", callee.describe(), this.class().name)
            }
            (None, Some(_)) if !flags.contains(Flags::STATIC) => "Cannot unbind $this of method".into(),
            (None, None) if callee.this.is_some() && flags.contains(Flags::USES_THIS) => {
                "Cannot unbind $this of closure using $this".into()
            }
            _ => match scope {
                _ if scope == callee.scope => return None,
                Some(scope) if scope.is_builtin() => {
                    text!("Cannot bind closure to scope of internal class {}", scope.name)
                }
                _ if is_literal => return None,
                _ => text!(
                    "Cannot rebind scope of closure created from {}",
                    if callee.scope.is_some() { "method" } else { "function" }
                ),
            },
        })
    }

    /// The callee with another object and scope, or `None` after a warning.
    fn rebound(&self, callee: Callee, this: Option<&Object>, scope: Option<Class>) -> Result<Option<Callee>> {
        if let Some(objection) = self.objection(this, scope) {
            return diagnose!(WARNING, "{objection}, this will be an error in PHP 9").map(|()| None);
        }
        let scope = scope.or(this.map(|_| Self::class()));
        Ok(Some(Callee { this: this.cloned(), scope, called: this.map(Object::class).or(scope), ..callee }))
    }

    /// The values of the captured and static variables.
    pub fn variables(callee: &Callee) -> Array {
        let slots = callee.variables.clone().unwrap_or_else(|| call::static_variables(callee.decl, callee.scope));
        let mut variables = Array::new();
        for (index, (name, slot)) in callee.decl.variables.iter().zip(&*slots).enumerate() {
            if !slot.is_undef() {
                variables.insert(name, slot.with(|value| value.copy_element()));
            } else if let Some(index) = index.checked_sub(callee.decl.captures) {
                variables.insert(name, callee.decl.static_defaults.get(index).and_then(|default| default.literal()));
            }
        }
        variables
    }
}

#[php_class(final, native, sealed, not_serializable, refuses_new = "Instantiation of class Closure is not allowed")]
impl Closure {
    #[php(private)]
    fn __construct(_this: &Object) {}

    #[php(returns = "?Closure")]
    fn bind(
        closure: Instance<'_, Closure>,
        newThis: Option<&Object>,
        #[ty("object|string|null")]
        #[default("static")]
        newScope: &Value,
    ) -> Result<Option<Object>> {
        closure.state().bind_to(newThis, newScope)
    }

    #[php(returns = "?Closure")]
    fn bind_to(
        &self,
        newThis: Option<&Object>,
        #[ty("object|string|null")]
        #[default("static")]
        newScope: &Value,
    ) -> Result<Option<Object>> {
        let scope = match newScope.view() {
            View::Object(object) => Some(object.class()),
            View::Str(name) if *name == *"static" => self.callee().scope,
            View::Str(name) => match class::load(name)? {
                None => return diagnose!(WARNING, "Class \"{name}\" not found").map(|()| None),
                class => class,
            },
            _ => None,
        };
        Ok(self.rebound(self.copy(), newThis, scope)?.map(Self::of))
    }

    fn call(&self, newThis: &Object, args: NamedRest<'_>) -> Result<Value> {
        self.rebound(self.callee().clone(), Some(newThis), Some(newThis.class()))?
            .map_or(Ok(Value::NULL), |callee| callee.apply(args))
    }

    #[php(name = "fromCallable", returns = "Closure")]
    fn wrap(#[ty("callable")] callback: &Value) -> Result<Object> {
        let callable = Callable::resolve(callback)?;
        callable
            .map(Self::of_callable)
            .map_err(|reason| throw!(TypeError, "Failed to create closure from callable: {reason}"))
    }

    #[php(returns = "Closure")]
    fn get_current() -> Result<Object> {
        let running = frame::with_top(|frame| {
            let callee = frame.parent()?.callee().filter(|callee| callee.decl.kind == FunctionKind::Closure)?;
            let is_running =
                |object: &Object| object.native::<Self>().is_some_and(|closure| std::ptr::eq(closure.callee(), callee));
            Some(Object::all().find(is_running).unwrap_or_else(|| Self::of(callee.clone())))
        });
        running.ok_or_else(|| throw!(Error, "Current function is not a closure"))
    }
}

impl Native for Closure {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.get().inspect(|callee| callee.trace(tracer));
    }

    // `$this` is fixed when a closure is made, so a cycle through it also passes through something else.
    fn clear(&self) {
        self.0.get().into_iter().flat_map(Callee::own_variables).for_each(Slot::unset);
    }

    fn copy_to(&self, clone: &Object) -> Option<Result<()>> {
        clone.native::<Self>().map(|clone| Ok(_ = clone.0.set(self.copy())))
    }

    fn compare(&self, this: &Object, other: &Object) -> Option<Result<Option<Ordering>>> {
        let is_same = other.native::<Self>().is_some()
            && Callable::Closure(this.clone()).is_same(&Callable::Closure(other.clone()));
        Some(Ok(is_same.then_some(Ordering::Equal)))
    }

    fn debug_info(&self, _this: &Object) -> Option<Result<Array>> {
        let (callee, mut info) = (self.callee(), Array::new());
        match (callee.decl.file.filter(|_| callee.decl.kind == FunctionKind::Closure), &callee.magic_name, callee.scope)
        {
            (Some(file), ..) => {
                info.insert_new(literal!("name"), callee.name());
                info.insert_new(literal!("file"), file.path());
                info.insert_new(literal!("line"), i64::from(callee.decl.line));
            }
            (_, Some(name), Some(scope)) => info.insert_new(literal!("function"), text!("{}::{name}", scope.name)),
            _ => info.insert_new(literal!("function"), callee.describe()),
        }
        let mut parameters = Array::new();
        for (index, parameter) in callee.decl.parameters.iter().enumerate().filter(|_| callee.magic_name.is_none()) {
            let name = text!("{}${}", if parameter.is_by_reference() { "&" } else { "" }, parameter.name);
            parameters.insert(&name, if index < callee.decl.required() { "<required>" } else { "<optional>" });
        }
        if callee.magic_name.is_some() {
            parameters.insert_new(literal!("$arguments"), "<optional>");
        }
        let parts = [
            (literal!("static"), Self::variables(callee).into()),
            (literal!("this"), callee.this_value()),
            (literal!("parameter"), parameters.into()),
        ];
        parts
            .into_iter()
            .filter(|(_, part): &(_, Value)| part.is_truthy())
            .for_each(|(name, part)| info.insert_new(name, part));
        Some(Ok(info))
    }
}

//! Running a block with its bound variables, and calling a function by name.

use php2rs::script::Block;
use php2rs::{Callable, Here, Ref, Value};

use super::callback::{Erased, Loan};
use super::request::enter;
use super::{Callback, Error, FromPhp, ToArguments, ToPhp};

/// One entry of a block's `[...]` list.
pub struct Binding<'a>(Kind<'a>);

enum Kind<'a> {
    Value(&'a dyn ToPhp),
    Variable(&'a mut dyn Variable),
    Closure(Box<Erased<'a>>),
}

trait Variable: ToPhp {
    fn update(&mut self, value: &Value) -> Result<(), Error>;
}

impl<T: ToPhp + FromPhp> Variable for T {
    fn update(&mut self, value: &Value) -> Result<(), Error> {
        T::from_php(value).map(|value| *self = value)
    }
}

impl<'a> Binding<'a> {
    /// `name` or `name = value`.
    #[inline]
    pub fn of<Marker>(value: &'a impl Bind<Marker>) -> Self {
        value.bind()
    }

    /// `&mut name`.
    #[inline]
    pub fn mutable(variable: &'a mut (impl ToPhp + FromPhp)) -> Self {
        Self(Kind::Variable(variable))
    }
}

/// What a block can be given. `Marker` keeps the two implementations apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be bound to a PHP variable",
    note = "it must implement `php2rs::ToPhp` or be a closure; `php2rs::Serde(value)` wraps any serde type"
)]
pub trait Bind<Marker> {
    fn bind(&self) -> Binding<'_>;
}

#[diagnostic::do_not_recommend]
impl<T: ToPhp> Bind<()> for T {
    #[inline]
    fn bind(&self) -> Binding<'_> {
        Binding(Kind::Value(self))
    }
}

#[diagnostic::do_not_recommend]
impl<Marker, F: Callback<Marker>> Bind<(Marker,)> for F {
    fn bind(&self) -> Binding<'_> {
        Binding(Kind::Closure(Box::new(|arguments| self.call_from_php(arguments))))
    }
}

/// What `php!` expands to.
#[inline]
pub fn run_block<T: FromPhp, const N: usize>(
    start: fn(),
    block: &Block,
    mut bindings: [Binding<'_>; N],
) -> Result<T, Error> {
    // The loans last through the shutdown of a request of the block's own, which may call them.
    let mut loans = Vec::new();
    let result = enter(start, || {
        let mut arguments = [const { Value::NULL }; N];
        let mut references = [const { None }; N];
        for ((binding, argument), reference) in bindings.iter_mut().zip(&mut arguments).zip(&mut references) {
            *argument = match &mut binding.0 {
                Kind::Value(value) => value.to_php()?.dereferenced(),
                Kind::Variable(variable) => (&*reference.insert(Ref::new(variable.to_php()?))).into(),
                Kind::Closure(closure) => {
                    let closure = std::mem::replace(closure, Box::new(|_| Ok(Value::NULL)));
                    loans.push_mut(Loan::new(closure)).to_closure()?
                }
            };
        }
        let result = block.run(&mut arguments).map_err(Error::from);
        let mut updated = Ok(());
        for (binding, reference) in bindings.iter_mut().zip(references) {
            if let (Kind::Variable(variable), Some(reference)) = (&mut binding.0, reference) {
                updated = updated.and(variable.update(&reference.get()));
            }
        }
        let result = result?;
        updated.and_then(|()| T::from_php(&result))
    });
    drop(loans);
    result
}

/// Calls what `callable` names, as `$callable(...$arguments)` does.
pub fn call<T: FromPhp>(start: fn(), callable: impl ToPhp, arguments: impl ToArguments) -> Result<T, Error> {
    enter(start, || {
        let callable = Callable::of_value(Here, &callable.to_php()?)?;
        T::from_php(&callable.call(Here, &mut arguments.to_arguments()?)?)
    })
}

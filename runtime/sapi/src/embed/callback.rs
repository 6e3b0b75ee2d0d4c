//! Rust closures as PHP closures.

use std::cell::{OnceCell, RefCell};
use std::marker::PhantomData;
use std::rc::{Rc, Weak};

use php2rs::classes::{Closure, Fiber};
use php2rs::{BuiltinClass, Callee, Here, Native, Rest, Value, call, lifecycle, output, php_class, throw};

use super::error::PASSING;
use super::request::check_running;
use super::{Error, FromPhp, ToPhp};

/// A closure of up to six [`FromPhp`] parameters with a [`ToPhp`] result. An `FnMut` goes in a `RefCell`.
pub trait Callback<Marker> {
    #[doc(hidden)]
    fn call_from_php(&self, arguments: &[Value]) -> Result<Value, Error>;
}

macro_rules! callbacks {
    ($($count:literal: ($($parameter:ident $index:literal),*))*) => {$(
        impl<F: Fn($($parameter),*) -> R, R: ToPhp, $($parameter: FromPhp),*> Callback<fn($($parameter),*) -> R> for F {
            fn call_from_php(&self, arguments: &[Value]) -> Result<Value, Error> {
                check_count(arguments, $count)?;
                self($(argument::<$parameter>(arguments, $index)?),*).to_php()
            }
        }

        impl<F: FnMut($($parameter),*) -> R, R: ToPhp, $($parameter: FromPhp),*> Callback<RefCell<fn($($parameter),*) -> R>>
            for RefCell<F>
        {
            fn call_from_php(&self, arguments: &[Value]) -> Result<Value, Error> {
                check_count(arguments, $count)?;
                let running = |_| throw!(Error, "Cannot call a Rust FnMut closure that is already running");
                self.try_borrow_mut().map_err(running)?($(argument::<$parameter>(arguments, $index)?),*).to_php()
            }
        }
    )*};
}

callbacks! {
    0: ()
    1: (A 0)
    2: (A 0, B 1)
    3: (A 0, B 1, C 2)
    4: (A 0, B 1, C 2, D 3)
    5: (A 0, B 1, C 2, D 3, E 4)
    6: (A 0, B 1, C 2, D 3, E 4, G 5)
}

/// As with a closure written in PHP, further arguments are ignored.
fn check_count(arguments: &[Value], expected: usize) -> php2rs::Result<()> {
    match arguments.len() {
        passed if passed >= expected => Ok(()),
        passed => Err(throw!(
            ArgumentCountError,
            "Too few arguments to a Rust closure, {passed} passed and {expected} expected"
        )),
    }
}

fn argument<T: FromPhp>(arguments: &[Value], index: usize) -> Result<T, Error> {
    T::from_php(&arguments[index]).map_err(|error| error.within(format_args!("argument {}", index + 1)))
}

/// A PHP `Closure` that owns `callback`, and so may be kept for as long as the open request lasts.
pub fn closure<Marker>(callback: impl Callback<Marker> + 'static) -> Result<Value, Error> {
    if !lifecycle::is_open() {
        return Err(Error::Conversion("cannot convert a Rust closure to a PHP Closure outside a request".into()));
    }
    let owner = Rc::new(Box::new(move |arguments: &[Value]| callback.call_from_php(arguments)) as Box<Erased<'_>>);
    wrap(Target { closure: Rc::downgrade(&owner), _owner: Some(owner) })
}

pub(super) type Erased<'a> = dyn Fn(&[Value]) -> Result<Value, Error> + 'a;

/// A closure that PHP can call until this is dropped. It must be dropped: forgetting it would leave it callable.
pub(super) struct Loan<'a>(Rc<Box<Erased<'static>>>, PhantomData<Box<Erased<'a>>>);

impl<'a> Loan<'a> {
    pub(super) fn new(closure: Box<Erased<'a>>) -> Self {
        // SAFETY: PHP holds only weak pointers, which die with the loan. A call holds a strong one, but it pins its
        // fiber, and so has returned before the code that made the loan goes on.
        let closure = unsafe { std::mem::transmute::<Box<Erased<'a>>, Box<Erased<'static>>>(closure) };
        Self(Rc::new(closure), PhantomData)
    }

    pub(super) fn to_closure(&self) -> Result<Value, Error> {
        wrap(Target { closure: Rc::downgrade(&self.0), _owner: None })
    }
}

struct Target {
    closure: Weak<Box<Erased<'static>>>,
    _owner: Option<Rc<Box<Erased<'static>>>>,
}

#[derive(Default)]
struct RustClosure(OnceCell<Target>);

impl Native for RustClosure {}

#[php_class(final, native, sealed, not_serializable)]
impl RustClosure {
    fn __invoke(&self, arguments: Rest<'_>) -> php2rs::Result<Value> {
        let closure = self.0.get().and_then(|target| target.closure.upgrade());
        let closure = closure.ok_or_else(|| throw!(Error, "Cannot call a Rust closure after its block has ended"))?;
        let _pinned = Fiber::pin();
        output::flush();
        let result = closure(arguments);
        // A closure cannot swallow the end of the request.
        let result = check_running().and(result).map_err(Into::into);
        PASSING.with(Option::take);
        result
    }
}

fn wrap(target: Target) -> Result<Value, Error> {
    let object = RustClosure::class().instantiate(Here)?;
    object.native::<RustClosure>().map(|state| state.0.set(target));
    let invoke = object.class().magic.invoke.ok_or_else(call::no_this)?;
    Ok(Closure::of(Callee::bound(invoke, &object)).into())
}

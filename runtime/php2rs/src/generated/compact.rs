//! The operations out of line, for code that is not worth the time that rustc takes to inline them.

mod calls;
mod input;
mod instances;

pub use calls::*;
pub use input::Input;
pub use instances::instances;
use php2rs_core::ops::BinaryOp;
use php2rs_core::place::{self, Path, Root};
use php2rs_core::*;

/// Declares operations. A `settled` one runs the destructors of what it releases, so no `poll` need follow it.
macro_rules! outlined {
    ($($(#[$doc:meta])* $mode:ident $name:ident($at:ident $(, $parameter:ident: $ty:ty)*) -> $result:ty = $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline(never)]
        pub fn $name($at: impl At $(, $parameter: $ty)*) -> Result<$result> {
            let result = $body?;
            outlined!(@$mode $at);
            Ok(result)
        }
    )*};
    (@plain $at:ident) => {};
    (@settled $at:ident) => { poll($at)? };
}
use outlined;

outlined! {
    plain read_slowly(at, root: impl Root, path: impl Path) -> Value = place::read(at, root, path);
    plain read_quietly(at, root: impl Root, path: impl Path) -> Value = place::read_quietly(at, root, path);
    plain isset(at, root: impl Root, path: impl Path) -> bool = place::isset(at, root, path);
    plain is_filled(at, root: impl Root, path: impl Path) -> bool = place::is_filled(at, root, path);
    plain test(at, root: impl Root, path: impl Path, test: impl place::Test) -> bool = place::test(at, root, path, test);
    plain list_element(at, source: impl Root, key: Arg<'_>) -> Value = place::list_element(at, source, key);

    settled assign(at, root: impl Root, path: impl Path, value: Value) -> () = place::assign(at, root, path, value);
    settled assign_and_get(at, root: impl Root, path: impl Path, value: Value) -> Value =
        place::assign_and_get(at, root, path, value);
    settled update(at, root: impl Root, path: impl Path, op: BinaryOp, operand: Arg<'_>) -> Value =
        place::update(at, root, path, op, operand);
    settled append_value(at, root: impl Root, path: impl Path, value: impl Input) -> () =
        value.lend(|value| place::append_value(at, root, path, value));
    settled increment(at, root: impl Root, path: impl Path, delta: i64) -> Value = place::increment(at, root, path, delta);
    settled post_increment(at, root: impl Root, path: impl Path, delta: i64) -> Value =
        place::post_increment(at, root, path, delta);
    plain reference(at, root: impl Root, path: impl Path) -> Ref = place::reference(at, root, path);
    settled unset(at, root: impl Root, path: impl Path) -> () = place::unset(at, root, path);

    /// [`read`] from a temporary.
    settled read_from(at, root: Value, path: impl Path) -> Value = root.lend(|root| place::read(at, root, path));
    plain to_int(at, value: Arg<'_>) -> i64 = convert::to_int(at, value);
    plain to_float(at, value: Arg<'_>) -> f64 = convert::to_float(at, value);
    plain to_str(at, value: Arg<'_>) -> Str = convert::to_str(at, value);

    /// Converts a part of a concatenation now, since the later parts could tell if that waited.
    settled part(at, value: Value) -> Value = match value.tag() {
        Tag::Str | Tag::Int => return Ok(value),
        _ => convert::to_str(at, &{ value }).map(Value::from),
    };
    plain join(at, parts: &[Arg<'_>]) -> Value = convert::join(at, parts).map(Value::from);

    plain insert(at, array: &mut Array, key: &Value, value: Value) -> () = array_literal::insert(at, array, key, value);
    plain push(at, array: &mut Array, value: Value) -> () = array_literal::push(at, array, value);
    plain iterate(at, subject: Value) -> Iter = Iter::new(at, subject);
    settled next(at, iter: &mut Iter) -> Option<Value> = iter.next(at);
    plain key(at, iter: &mut Iter) -> Value = iter.key(at);

    plain class(at, site: &ClassSite) -> Class = site.get(at);
    plain static_at(at, class: impl ClassName, site: &'static place::PropertySite, scope: Option<Class>, intent: Option<Intent>) -> &'static Slot =
        class.load(at)?.static_at(at, site, scope, intent);
    plain once(at, once: &'static Once) -> Arg<'static> = once.get(at);
    plain constant(at, site: &super::ConstantSite) -> Value = site.get(at);
    plain check_return(at, value: Value) -> Value = at!(at, call::check_returned(value));
}

#[inline(never)]
pub fn read(at: impl At, root: impl Root, path: impl Path) -> Result<Value> {
    place::peek(&root, path).map_or_else(|| read_slowly(at, root, path), Ok)
}

#[inline(never)]
pub fn get(variable: &Slot) -> Value {
    variable.get()
}

/// Ends an operation on `L` and `R`, which have been released.
#[inline(always)]
fn released<L: Input, R: Input, T>(at: impl At, outcome: Result<T>) -> Result<T> {
    let result = outcome?;
    if L::IS_TEMPORARY || R::IS_TEMPORARY { poll(at).map(|()| result) } else { Ok(result) }
}

macro_rules! comparisons {
    ($($name:ident: $result:ty),*) => {$(
        #[inline(never)]
        pub fn $name<L: Input, R: Input>(at: impl At, left: L, right: R) -> Result<$result> {
            released::<L, R, _>(at, left.lend(|left| right.lend(|right| ops::$name(at, arg(&*left), arg(&*right)))))
        }
    )*};
}

comparisons!(equal: bool, identical: bool, less: bool, less_or_equal: bool, greater: bool, greater_or_equal: bool, spaceship: i64);

#[inline(never)]
pub fn binary(at: impl At, left: Arg<'_>, op: impl ops::Operator, right: Arg<'_>) -> Result<Value> {
    ops::binary(at, arg(&*left), op, arg(&*right))
}

#[inline(never)]
pub fn to_bool<I: Input>(at: impl At, value: I) -> Result<bool> {
    match value.contents().tag() {
        tag @ (Tag::Null | Tag::False | Tag::True) => Ok(tag == Tag::True),
        _ => released::<I, I, _>(at, value.lend(|value| convert::to_bool(at, value))),
    }
}

/// `instanceof`. It releases a temporary and leaves the destructor for later.
#[inline(never)]
pub fn is_instance(value: impl Input, site: &'static ClassSite) -> bool {
    let contents = value.contents();
    if contents.tag() == Tag::Ref { contents.get().is_instance(site) } else { contents.is_instance(site) }
}

/// The arguments of a function that is its own entry, as its parameters. They are released when it ends.
pub struct Parameters<'a>(&'a [Slot]);

impl<'a> Parameters<'a> {
    #[inline(always)]
    pub fn new(arguments: &'a mut [Value]) -> Self {
        Self(Slot::from_values(arguments))
    }

    #[inline(always)]
    pub fn slots<const N: usize>(&self) -> &'a [Slot; N] {
        self.0.first_chunk().expect("the arguments are bound")
    }
}

impl Drop for Parameters<'_> {
    #[inline(never)]
    fn drop(&mut self) {
        self.0.iter().filter(|slot| slot.tag() >= Tag::Str).for_each(Slot::unset);
    }
}

#[inline(never)]
pub fn list<const N: usize>(values: [Value; N]) -> Value {
    Array::list(values).into()
}

#[inline(never)]
pub fn record<const N: usize>(fields: [(Literal, Value); N]) -> Value {
    Array::record(fields).into()
}

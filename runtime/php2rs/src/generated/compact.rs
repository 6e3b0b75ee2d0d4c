//! The operations out of line, for code that is not worth the time that rustc takes to inline them.

mod calls;
mod instances;

pub use calls::*;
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
    plain read(at, root: impl Root, path: impl Path) -> Value = place::read(at, root, path);
    plain read_quietly(at, root: impl Root, path: impl Path) -> Value = place::read_quietly(at, root, path);
    plain isset(at, root: impl Root, path: impl Path) -> bool = place::isset(at, root, path);
    plain is_filled(at, root: impl Root, path: impl Path) -> bool = place::is_filled(at, root, path);
    plain list_element(at, source: impl Root, key: Arg<'_>) -> Value = place::list_element(at, source, key);

    settled assign(at, root: impl Root, path: impl Path, value: Value) -> () = place::assign(at, root, path, value);
    settled assign_and_get(at, root: impl Root, path: impl Path, value: Value) -> Value =
        place::assign_and_get(at, root, path, value);
    settled update(at, root: impl Root, path: impl Path, op: BinaryOp, operand: Arg<'_>) -> Value =
        place::update(at, root, path, op, operand);
    settled append_value(at, root: impl Root, path: impl Path, value: Arg<'_>) -> () =
        place::append_value(at, root, path, value);
    settled increment(at, root: impl Root, path: impl Path, delta: i64) -> Value = place::increment(at, root, path, delta);
    settled post_increment(at, root: impl Root, path: impl Path, delta: i64) -> Value =
        place::post_increment(at, root, path, delta);
    plain reference(at, root: impl Root, path: impl Path) -> Ref = place::reference(at, root, path);
    settled unset(at, root: impl Root, path: impl Path) -> () = place::unset(at, root, path);

    plain equal(at, left: Arg<'_>, right: Arg<'_>) -> bool = ops::equal(at, left, right);
    plain identical(at, left: Arg<'_>, right: Arg<'_>) -> bool = ops::identical(at, left, right);
    plain less(at, left: Arg<'_>, right: Arg<'_>) -> bool = ops::less(at, left, right);
    plain less_or_equal(at, left: Arg<'_>, right: Arg<'_>) -> bool = ops::less_or_equal(at, left, right);
    plain greater(at, left: Arg<'_>, right: Arg<'_>) -> bool = ops::greater(at, left, right);
    plain greater_or_equal(at, left: Arg<'_>, right: Arg<'_>) -> bool = ops::greater_or_equal(at, left, right);
    plain spaceship(at, left: Arg<'_>, right: Arg<'_>) -> i64 = ops::spaceship(at, left, right);
    plain binary(at, left: Arg<'_>, op: impl ops::Operator, right: Arg<'_>) -> Value = ops::binary(at, left, op, right);
    plain to_bool(at, value: Arg<'_>) -> bool = convert::to_bool(at, value);
    plain to_int(at, value: Arg<'_>) -> i64 = convert::to_int(at, value);
    plain to_float(at, value: Arg<'_>) -> f64 = convert::to_float(at, value);
    plain to_str(at, value: Arg<'_>) -> Str = convert::to_str(at, value);

    /// Tests a temporary and releases it.
    settled test(at, value: Value) -> bool = convert::to_bool(at, &{ value });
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
    plain static_at(at, class: Class, site: &'static place::PropertySite, scope: Option<Class>, intent: Option<Intent>) -> &'static Slot =
        class.static_at(at, site, scope, intent);
    plain once(at, once: &'static Once) -> Arg<'static> = once.get(at);
    plain constant(at, site: &super::ConstantSite) -> Value = site.get(at);
    plain check_return(at, value: Value) -> Value = at!(at, call::check_returned(value));
}

#[inline(never)]
pub fn get(variable: &Slot) -> Value {
    variable.get()
}

#[inline(never)]
pub fn is_instance(value: Arg<'_>, site: &ClassSite) -> bool {
    value.is_instance(site)
}

#[inline(never)]
pub fn list<const N: usize>(values: [Value; N]) -> Value {
    Array::list(values).into()
}

#[inline(never)]
pub fn record<const N: usize>(fields: [(Literal, Value); N]) -> Value {
    Array::record(fields).into()
}

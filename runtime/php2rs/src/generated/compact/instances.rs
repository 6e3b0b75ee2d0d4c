//! The usual instances of the generic operations. rustc shares them with a program, which need not compile its own.

use php2rs_core::frame::Line;
use php2rs_core::ops::BinaryOp;
use php2rs_core::place::{Append, Is, PropertySite, Sited, Truthy};
use php2rs_core::{
    Arg, Array, Callable, Callee, Class, ClassSite, FunctionDecl, FunctionSite, Intent, Iter, Literal, Object, Once,
    Slot, Value, op,
};

use super::*;
use crate::generated::ConstantSite;

/// Nothing calls this, so a program links only the instances that it uses.
pub fn instances<'a>(_lifetime: &'a ()) -> Vec<*const ()> {
    type Site = &'static PropertySite;
    let mut all = Vec::new();
    macro_rules! add {
        ($($function:ident($($ty:ty),*))*) => { $(all.push($function as fn(Line $(, $ty)*) -> _ as *const ());)* };
    }
    macro_rules! places {
        ([$($function:ident $extra:tt)*] $roots:tt $paths:tt) => { $(places!(@ $function $extra $roots $paths);)* };
        (@ $function:ident $extra:tt [$($root:ty),*] $paths:tt) => { $(places!(@@ $function $extra $root; $paths);)* };
        (@@ $function:ident $extra:tt $root:ty; [$($path:ty),*]) => { $(places!(@@@ $function $extra $root, $path);)* };
        (@@@ $function:ident ($($extra:ty),*) $root:ty, $path:ty) => { add!($function($root, $path $(, $extra)*)) };
    }
    macro_rules! calls {
        ($($count:literal)*) => { $(calls!(@ $count: Callee, Callable, Constructor);)* };
        (@ $count:literal: $($target:ty),*) => {
            all.push(list::<$count> as *const ());
            all.push(record::<$count> as *const ());
            $(
                all.push(invoke as fn([Value; $count], Line, $target, u32) -> _ as *const ());
                all.push(invoke_for_reference as fn([Value; $count], Line, $target, u32) -> _ as *const ());
                all.push(invoke_and_discard as fn([Value; $count], Line, $target, u32) -> _ as *const ());
            )*
        };
    }
    macro_rules! binaries {
        ($($operator:ident)*) => { $(add!(binary(Arg<'a>, op::$operator, Arg<'a>));)* };
    }
    places!([read() read_quietly() isset() is_filled()] [&'a Value, &'a Slot, Arg<'a>] [i64, Literal, &'a Value, Site]);
    places! {
        [read() read_quietly() isset() is_filled() pass(&'a Callee, usize)]
        [&'a Object]
        [Site, Sited, (Site, &'a Value), (Site, Literal), (Site, Site)]
    }
    places! {
        [test(Truthy) test(Is<()>) test(Is<bool>) test(Is<i64>) test(Is<Literal>) test(&'static ClassSite)]
        [&'a Object]
        [Site]
    }
    places!([test(Truthy) test(Is<()>) test(Is<Literal>)] [&'a Value, &'a Slot] [i64, Literal, &'a Value, Site]);
    places!([assign(Value)] [&'a mut Value, &'a Slot] [(), i64, Literal, &'a Value, Append, Site]);
    places!([assign(Value)] [&'a Object] [Site, Sited, (Site, &'a Value), (Site, Literal), (Site, Append)]);
    places!([pass(&'a Callee, usize)] [&'a mut Value, &'a Slot] [i64, Literal, &'a Value, Site]);
    places! {
        [increment(i64) assign_and_get(Value) update(BinaryOp, Arg<'a>)]
        [&'a mut Value, &'a Slot]
        [()]
    }
    places!([increment(i64) assign_and_get(Value) update(BinaryOp, Arg<'a>)] [&'a Object] [Site]);
    macro_rules! names {
        ($($name:ty),*) => { $(add! {
            find($name) call($name, &'a [Pass<'a>]) call_for_reference($name, &'a [Pass<'a>])
            call_and_discard($name, &'a [Pass<'a>])
        })* };
    }
    macro_rules! inputs {
        ($($input:ty),*) => { $(
            names!(OnObject<$input>);
            add!(to_bool($input) append_value(&'a mut Value, (), $input) append_value(&'a Object, Site, $input));
            all.push(is_instance as fn($input, &'static ClassSite) -> _ as *const ());
            places!([identical() equal()] [$input] [Value, &'a Value, &'a Slot, Arg<'a>, Literal, i64]);
            places!([identical() equal()] [Literal, i64] [$input]);
            places!([less() greater()] [$input] [i64]);
        )* };
    }
    inputs!(Value, &'a Value, &'a Slot, Arg<'a>);
    names!(
        OnObject<&'a Object>,
        OnClass<Class>,
        OnClass<&'a ClassSite>,
        OnClass<ParentOf>,
        New<Class>,
        New<&'a ClassSite>
    );
    names!(&'a FunctionSite, &'static FunctionDecl, OfValue<&'a Value>, OfValue<&'a Slot>);
    add!(read_from(Value, i64) read_from(Value, Literal) read_from(Value, &'a Value) read_from(Value, Site));
    calls!(0 1 2 3 4 5);
    binaries!(Add Subtract Multiply Divide Modulo BitAnd BitOr);
    add! {
        list_element(&'a Value, Arg<'a>) to_int(Arg<'a>) to_float(Arg<'a>) to_str(Arg<'a>) part(Value) join(&'a [Arg<'a>])
        insert(&'a mut Array, &'a Value, Value) push(&'a mut Array, Value)
        iterate(Value) next(&'a mut Iter) key(&'a mut Iter)
        class(&'a ClassSite) once(&'static Once) constant(&'a ConstantSite) check_return(Value)
        static_at(Class, Site, Option<Class>, Option<Intent>) static_at(&'a ClassSite, Site, Option<Class>, Option<Intent>)
    }
    all
}

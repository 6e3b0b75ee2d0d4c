//! `static` variables.

use std::ptr;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::{Class, ClassData, FunctionDecl, Ref, Slot, Value, frame, request_local};

request_local! {
    /// Each class that uses a trait has its own copy of the trait's variables.
    static STATICS: FxHashMap<(*const FunctionDecl, Option<*const ClassData>, crate::Literal), Rc<[Slot]>>;
}

/// The slots for [`FunctionDecl::variables`] of a function or a method. A closure holds its own.
pub fn static_variables(decl: &'static FunctionDecl, scope: Option<Class>) -> Rc<[Slot]> {
    variables_of(decl, scope, decl.name)
}

/// Each alias of a trait's method has its own variables too.
fn variables_of(decl: &'static FunctionDecl, scope: Option<Class>, name: crate::Literal) -> Rc<[Slot]> {
    let key = (ptr::from_ref(decl), scope.filter(|_| decl.class.is_some()).map(|scope| ptr::from_ref(&*scope)), name);
    STATICS.with(|statics| {
        statics.entry(key).or_insert_with(|| decl.variables.iter().map(|_| Slot::undefined()).collect()).clone()
    })
}

/// The running function's static variable that is `index` in [`FunctionDecl::variables`]. `None` says that it has no
/// value yet, which a second call then gives as `initial`.
pub fn bind_static(index: usize, initial: Option<Value>) -> Option<Ref> {
    frame::with_top(|frame| {
        let own = frame.callee().and_then(|callee| callee.variables.clone());
        let name = frame.callee().and_then(|callee| callee.method).map_or(frame.decl().name, |method| method.name);
        let variables = own.unwrap_or_else(|| variables_of(frame.decl(), frame.scope(), name));
        // The initialiser may have recursed and set the variable meanwhile.
        if variables[index].is_undef() {
            variables[index].replace(initial?);
        }
        Some(variables[index].reference())
    })
}

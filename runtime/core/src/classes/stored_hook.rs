//! What `parent::$name::get()` and `parent::$name::set()` call when the parent has no such hook.

use std::rc::Rc;

use crate::{Callee, FunctionDecl, Object, ParameterDecl, Property, Result, Slot, Value, frame, literal};

static GET: FunctionDecl = FunctionDecl { name: literal!("get"), entry: access, ..FunctionDecl::DEFAULT };
static SET: FunctionDecl = FunctionDecl {
    name: literal!("set"),
    parameters: &[ParameterDecl { name: literal!("value"), ..ParameterDecl::DEFAULT }],
    entry: access,
    ..FunctionDecl::DEFAULT
};

pub(crate) fn callee(property: &Property, this: Object, is_set: bool) -> Callee {
    let variables = Some(Rc::from([Slot::new(property.name.into())]));
    Callee { this: Some(this), variables, ..Callee::function(if is_set { &SET } else { &GET }) }
}

/// It pushes no frame, so the property sees its own hook running and uses the stored value.
fn access(callee: &Callee, arguments: &mut [Value]) -> Result<Value> {
    let (this, name) = (callee.this.as_ref().ok_or_else(crate::call::no_this)?, callee.captured(0).get().to_str()?);
    match arguments {
        [value] => this.set(&name, value.take(), frame::scope()),
        _ => this.get(&name, frame::scope()),
    }
}

//! The stand-in for an object whose class was unknown. It keeps the data for `serialize`, and refuses other use.

use php2rs::{
    Access, Callee, FunctionDecl, Native, Object, Result, Str, Value, diagnose, frame, php_class, text, throw,
};

use super::CLASS_NAME;

#[derive(Default)]
pub(super) struct IncompleteClass;

#[php_class(name = "__PHP_Incomplete_Class", final, native, attribute = "AllowDynamicProperties")]
impl IncompleteClass {}

fn complaint(this: &Object, attempt: &str) -> Str {
    let class = this.dynamic_properties().and_then(|properties| properties.value(&CLASS_NAME)?.into_str());
    text!(
        "The script tried to {attempt} on an incomplete object. Please ensure that the class definition \"{}\" of the object you are trying to operate on was loaded _before_ unserialize() gets called or provide an autoloader to load the class definition",
        class.unwrap_or_else(|| "unknown".into())
    )
}

impl Native for IncompleteClass {
    fn copy_to(&self, _clone: &Object) -> Option<Result<()>> {
        Some(Ok(()))
    }

    fn has_virtual_property(&self, _this: &Object, _name: &Str) -> bool {
        true
    }

    fn access_property(&self, this: &Object, _name: &Str, access: Access<'_>) -> Result<Value> {
        let attempt = match access {
            Access::Change | Access::Set(_) | Access::Unset => "modify a property",
            Access::Get(_) | Access::Probe(_) => {
                let is_named = |frame: &&php2rs::Frame<'_>| frame.decl().kind != php2rs::FunctionKind::Main;
                let function = frame::with_top(|frame| Some(frame).filter(is_named).map(php2rs::call::describe));
                let function = function.unwrap_or_else(|| "main".into());
                return diagnose!(WARNING, "{function}(): {}", complaint(this, "access a property")).map(Value::from);
            }
        };
        Err(throw!(Error, "{}", complaint(this, attempt)))
    }

    fn forward_method(&self, this: &Object, _name: &Str) -> Option<Callee> {
        static REFUSAL: FunctionDecl = FunctionDecl {
            entry: |callee, _| Err(throw!(Error, "{}", complaint(callee.object()?, "call a method"))),
            ..FunctionDecl::DEFAULT
        };
        Some(Callee { this: Some(this.clone()), ..Callee::function(&REFUSAL) })
    }
}

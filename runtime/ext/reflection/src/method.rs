//! `ReflectionMethod`.

use php2rs::classes::{Closure, ValueError};
use php2rs::{
    Array, Callee, Class, Flags, Here, Method, NamedRest, Object, Result, Str, Throw, Value, diagnose, php_class,
    value_error,
};

use crate::function::Function;
use crate::reflector::{ReflectionException, Subject, class_of, load, modifiers, refuse, split_member};
use crate::{class, describe};

php2rs::export! {
    classes: [ReflectionMethod],
}

impl Function {
    fn qualified(name: &Str) -> Result<Self> {
        let invalid = || Throw::argument::<ReflectionException>(1, "must be a valid method name");
        let (class, method) = split_member(name).ok_or_else(invalid)?;
        Self::find_method(load(&class, "Class", 0)?, None, &method)
    }

    fn title(&self) -> Str {
        php2rs::text!("{}::{}", self.scope().map(|class| class.name.to_str()).unwrap_or_default(), self.name())
    }

    pub(crate) fn prototype(&self) -> Option<&'static Method> {
        let method = self.callee.method.filter(|_| !self.is_invoke())?;
        // A class that inherits a method may make it implement an interface.
        let interfaces = self.via.map(|via| via.interfaces.clone()).unwrap_or_default();
        let implemented = || {
            interfaces
                .into_iter()
                .rev()
                .filter(|interface| !method.class().is_a(*interface))
                .find_map(|interface| interface.method(&method.name))
        };
        implemented().or(method.prototype).filter(|prototype| !std::ptr::eq(*prototype, method))
    }

    /// The callee for a method that is not static.
    fn bind(&self, object: &Object) -> Result<Callee> {
        match (object.native::<Closure>(), self.callee.method) {
            (Some(closure), _) if self.is_invoke() => Ok(closure.callee().clone()),
            (_, Some(method)) if object.class().is_a(method.class()) => Ok(Callee::bound(method, object)),
            _ => Err(refuse!("Given object is not an instance of the class this method was declared in")),
        }
    }
}

fn has(this: &Object, flag: Flags) -> Result<bool> {
    Ok(Function::of(this)?.flags().contains(flag))
}

pub(crate) struct ReflectionMethod;

#[php_class(extends = "ReflectionFunctionAbstract", tentative)]
impl ReflectionMethod {
    const IS_STATIC: i64 = 16;
    const IS_PUBLIC: i64 = 1;
    const IS_PROTECTED: i64 = 2;
    const IS_PRIVATE: i64 = 4;
    const IS_ABSTRACT: i64 = 64;
    const IS_FINAL: i64 = 32;
    property!(public class: "string");

    fn __construct(
        this: &Object,
        #[ty("object|string")] objectOrMethod: &Value,
        #[default(null)] method: php2rs::Given<Option<&Str>>,
    ) -> Result<()> {
        if method.0.is_none() {
            diagnose!(
                DEPRECATED,
                "Calling ReflectionMethod::__construct() with 1 argument is deprecated, use \
                 ReflectionMethod::createFromMethodName() instead"
            )?;
        }
        let function = match (method.0.flatten(), objectOrMethod.as_str()) {
            (Some(name), _) => Function::find_method(class_of(objectOrMethod)?, objectOrMethod.as_object(), name),
            (None, Some(name)) => Function::qualified(name),
            (None, None) => Err(value_error!(2, "cannot be null when argument #1 ($objectOrMethod) is an object")),
        };
        function.map(|function| function.store(this))
    }

    #[php(firm, returns = "static")]
    fn create_from_method_name(class: Class, method: &Str) -> Result<Object> {
        let function = Function::qualified(method)?;
        class.instantiate(Here).inspect(|reflector| function.store(reflector))
    }

    #[php(firm)]
    fn __to_string(this: &Object) -> Result<Str> {
        describe::render(|out| out.function(&Function::of(this)?))
    }

    fn is_public(this: &Object) -> Result<bool> {
        has(this, Flags::PUBLIC)
    }

    fn is_private(this: &Object) -> Result<bool> {
        has(this, Flags::PRIVATE)
    }

    fn is_protected(this: &Object) -> Result<bool> {
        has(this, Flags::PROTECTED)
    }

    fn is_abstract(this: &Object) -> Result<bool> {
        has(this, Flags::ABSTRACT)
    }

    fn is_final(this: &Object) -> Result<bool> {
        has(this, Flags::FINAL)
    }

    fn is_constructor(this: &Object) -> Result<bool> {
        Ok(Function::of(this)?.name().eq_ignore_ascii_case(b"__construct"))
    }

    fn is_destructor(this: &Object) -> Result<bool> {
        Ok(Function::of(this)?.name().eq_ignore_ascii_case(b"__destruct"))
    }

    #[php(returns = "Closure")]
    fn get_closure(this: &Object, #[default(null)] object: Option<&Object>) -> Result<Object> {
        let function = Function::of(this)?;
        if function.flags().contains(Flags::STATIC) {
            return Ok(Closure::of(Callee { called: function.scope(), ..function.callee }));
        }
        let object = object.ok_or_else(|| Throw::argument::<ValueError>(1, "cannot be null for non-static methods"))?;
        function.bind(object).map(|callee| if function.is_invoke() { object.clone() } else { Closure::of(callee) })
    }

    fn get_modifiers(this: &Object) -> Result<i64> {
        Ok(modifiers(Function::of(this)?.flags()))
    }

    fn invoke(this: &Object, object: Option<&Object>, args: NamedRest<'_>) -> Result<Value> {
        Self::invoke_args(this, object, args)
    }

    fn invoke_args(this: &Object, object: Option<&Object>, args: &Array) -> Result<Value> {
        let function = Function::of(this)?;
        match (function.flags(), object) {
            (flags, _) if flags.contains(Flags::ABSTRACT) => {
                Err(refuse!("Trying to invoke abstract method {}()", function.title()))
            }
            (flags, _) if flags.contains(Flags::STATIC) => function.callee.apply(args),
            (_, Some(object)) => function.bind(object)?.apply(args),
            (_, None) => Err(refuse!("Trying to invoke non static method {}() without an object", function.title())),
        }
    }

    #[php(returns = "ReflectionClass")]
    fn get_declaring_class(this: &Object) -> Result<Object> {
        class::reflect(php2rs::class::require_scope(Function::of(this)?.scope(), "self")?)
    }

    #[php(returns = "ReflectionMethod")]
    fn get_prototype(this: &Object) -> Result<Object> {
        let function = Function::of(this)?;
        let class = function.via.map(|via| via.name.to_str()).unwrap_or_default();
        let prototype = (function.prototype())
            .ok_or_else(|| refuse!("Method {class}::{} does not have a prototype", function.name()))?;
        Function::method(prototype, prototype.class()).reflect()
    }

    #[php(firm)]
    fn has_prototype(this: &Object) -> Result<bool> {
        Ok(Function::of(this)?.prototype().is_some())
    }

    #[php(since = "8.5", deprecated = "as it has no effect since PHP 8.1")]
    fn set_accessible(_this: &Object, _accessible: bool) {}
}

//! `ReflectionParameter`.

use php2rs::{
    Array, Flags, Initializer, Key, Object, ParameterDecl, Result, Str, Throw, Tracer, TypeMask, Value, View, literal,
    php_class, value_error,
};

use crate::attribute::{Annotated, Target};
use crate::function::Function;
use crate::method::ReflectionMethod;
use crate::reflector::{Held, ReflectionException, Subject, class_of, load, refuse};
use crate::{class, describe, types};

php2rs::export! {
    classes: [ReflectionParameter],
}

#[derive(Clone)]
pub(crate) struct Parameter {
    pub(crate) function: Function,
    pub(crate) position: usize,
}

impl Subject for Parameter {
    fn labels(&self) -> [Option<Str>; 2] {
        [Some(self.decl().name.to_str()), None]
    }

    fn trace(&self, tracer: &mut Tracer) {
        self.function.trace(tracer);
    }
}

impl Parameter {
    pub(crate) fn decl(&self) -> &'static ParameterDecl {
        &self.function.decl().parameters[self.position]
    }

    pub(crate) fn is_optional(&self) -> bool {
        self.position >= self.function.decl().required()
    }

    pub(crate) fn default(&self) -> Option<Initializer> {
        let is_known = |default: &Initializer| !matches!(default, Initializer::Unknown);
        self.decl().default.filter(|default| is_known(default) && self.is_optional() && !self.function.is_invoke())
    }

    fn require_default(&self) -> Result<Initializer> {
        self.default().ok_or_else(|| refuse!("Internal error: Failed to retrieve the default value"))
    }

    fn default_constant(&self) -> Result<Option<Str>> {
        let text = match self.require_default()? {
            Initializer::Named(_, text) => text.into(),
            Initializer::Code(_, text) => text.slice(usize::from(text.starts_with(b"\\"))..),
            _ => return Ok(None),
        };
        let is_name =
            text.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | b':' | 0x80..));
        Ok((is_name && !text.ends_with(b"::class") && !text.first().is_some_and(u8::is_ascii_digit)).then_some(text))
    }

    fn is_only(&self, mask: TypeMask) -> bool {
        self.decl().ty.mask - TypeMask::NULL == mask
    }
}

fn function_of(value: &Value) -> Result<Function> {
    match value.view() {
        View::Str(name) => Function::named(name),
        View::Object(object) => Function::of_closure(object)
            .map_or_else(|| Function::find_method(object.class(), None, &literal!("__invoke")), Ok),
        View::Array(pair) => match [0, 1].map(|index| pair.value(Key::Int(index))) {
            [Some(owner), Some(name)] => Function::find_method(class_of(&owner)?, owner.as_object(), &name.to_str()?),
            _ => Err(refuse!("Expected array($object, $method) or array($classname, $method)")),
        },
        _ => Err(Throw::argument::<ReflectionException>(
            1,
            php2rs::text!(
                "must be a string, an array(class, method), or a callable object, {} given",
                value.given_name()
            ),
        )),
    }
}

pub(crate) struct ReflectionParameter;

#[php_class(implements = "Reflector", native = Held::<Parameter>, not_serializable, tentative)]
impl ReflectionParameter {
    property!(public name: "string");

    #[php(private, firm)]
    fn __clone(_this: &Object) {}

    fn __construct(this: &Object, #[ty("")] function: &Value, #[ty("string|int")] param: &Value) -> Result<()> {
        let function = function_of(function)?;
        let parameters = function.decl().parameters;
        let (position, way) = match param.as_str() {
            Some(name) => (parameters.iter().position(|parameter| *parameter.name == *name), "name"),
            None if param.int() < 0 => return Err(value_error!(2, "must be greater than or equal to 0")),
            None => (Some(param.int() as usize).filter(|&position| position < parameters.len()), "offset"),
        };
        let position = position.ok_or_else(|| refuse!("The parameter specified by its {way} could not be found"))?;
        Parameter { function, position }.store(this);
        Ok(())
    }

    #[php(firm)]
    fn __to_string(this: &Object) -> Result<Str> {
        describe::parameter(&Parameter::of(this)?)
    }

    fn get_name(this: &Object) -> Result<Str> {
        Ok(Parameter::of(this)?.decl().name.to_str())
    }

    fn is_passed_by_reference(this: &Object) -> Result<bool> {
        Ok(Parameter::of(this)?.decl().is_by_reference())
    }

    fn can_be_passed_by_value(this: &Object) -> Result<bool> {
        let decl = Parameter::of(this)?.decl();
        Ok(!decl.is_by_reference() || decl.flags.contains(Flags::PREFERS_REFERENCE))
    }

    #[php(returns = "ReflectionFunctionAbstract")]
    fn get_declaring_function(this: &Object) -> Result<Object> {
        let function = Parameter::of(this)?.function.as_declared();
        if function.scope().is_some() { function.wrap::<ReflectionMethod>() } else { function.reflect() }
    }

    #[php(returns = "?ReflectionClass")]
    fn get_declaring_class(this: &Object) -> Result<Option<Object>> {
        Parameter::of(this)?.function.scope().map(class::reflect).transpose()
    }

    #[php(returns = "?ReflectionClass", since = "8.0", deprecated = "use ReflectionParameter::getType() instead")]
    fn get_class(this: &Object) -> Result<Option<Object>> {
        let parameter = Parameter::of(this)?;
        let ty = parameter.decl().ty;
        let iterable = ty.mask.contains(TypeMask::ITERABLE).then_some(literal!("Traversable"));
        let Some(name) = ty.classes.first().map(|parts| parts[0].name).or(iterable) else { return Ok(None) };
        let scope = |word: &str| {
            let outside = || refuse!("Parameter uses \"{word}\" as type but function is not a class member");
            parameter.function.scope().ok_or_else(outside)
        };
        let class = match &name.to_ascii_lowercase()[..] {
            b"self" => scope("self")?,
            b"parent" => (scope("parent")?.parent)
                .ok_or_else(|| refuse!("Parameter uses \"parent\" as type although class does not have a parent"))?,
            _ => load(&name, "Class", 0)?,
        };
        class::reflect(class).map(Some)
    }

    fn has_type(this: &Object) -> Result<bool> {
        Ok(Parameter::of(this)?.decl().ty.is_declared())
    }

    #[php(returns = "?ReflectionType")]
    fn get_type(this: &Object) -> Result<Option<Object>> {
        types::reflect(Parameter::of(this)?.decl().ty)
    }

    #[php(since = "8.0", deprecated = "use ReflectionParameter::getType() instead")]
    fn is_array(this: &Object) -> Result<bool> {
        Ok(Parameter::of(this)?.is_only(TypeMask::ARRAY))
    }

    #[php(since = "8.0", deprecated = "use ReflectionParameter::getType() instead")]
    fn is_callable(this: &Object) -> Result<bool> {
        Ok(Parameter::of(this)?.is_only(TypeMask::CALLABLE))
    }

    fn allows_null(this: &Object) -> Result<bool> {
        Ok(Parameter::of(this)?.decl().ty.mask.contains(TypeMask::NULL))
    }

    fn get_position(this: &Object) -> Result<usize> {
        Ok(Parameter::of(this)?.position)
    }

    fn is_optional(this: &Object) -> Result<bool> {
        Ok(Parameter::of(this)?.is_optional())
    }

    fn is_default_value_available(this: &Object) -> Result<bool> {
        Ok(Parameter::of(this)?.default().is_some())
    }

    fn get_default_value(this: &Object) -> Result<Value> {
        let parameter = Parameter::of(this)?;
        let default = parameter.require_default()?;
        // A builtin's default may be a number that stands for an enum's case.
        if let Initializer::Named(_, text) = default
            && let Some((class, name)) = php2rs::split_member(&text.into())
            && let Some(case) = (parameter.decl().ty.classes.iter().copied().flatten())
                .filter_map(|site| php2rs::class::find(&site.name))
                .find(|found| found.kind() == php2rs::ClassKind::Enum && found.name.ends_with(&class))
        {
            return case.constant(&name);
        }
        default.evaluate(parameter.function.scope())
    }

    fn is_default_value_constant(this: &Object) -> Result<bool> {
        Ok(Parameter::of(this)?.default_constant()?.is_some())
    }

    fn get_default_value_constant_name(this: &Object) -> Result<Option<Str>> {
        Parameter::of(this)?.default_constant()
    }

    fn is_variadic(this: &Object) -> Result<bool> {
        Ok(Parameter::of(this)?.decl().flags.contains(Flags::VARIADIC))
    }

    #[php(firm)]
    fn is_promoted(this: &Object) -> Result<bool> {
        Ok(Parameter::of(this)?.decl().flags.contains(Flags::PROMOTED))
    }

    #[php(firm)]
    fn get_attributes(this: &Object, #[default(null)] name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
        let parameter = Parameter::of(this)?;
        let (scope, file) = (parameter.function.callee.scope, parameter.function.decl().file);
        Annotated { annotations: parameter.decl().annotations, target: Target::Parameter, scope, file }
            .list(name, flags)
    }
}

//! `ReflectionFunctionAbstract` and `ReflectionFunction`.

use php2rs::classes::Closure;
use php2rs::{
    Array, BuiltinClass, Callee, Class, Flags, FunctionDecl, FunctionKind, Literal, Method, NamedRest, Object, OrFalse,
    ParameterDecl, Result, Str, Tracer, TypeDecl, Value, flags, functions, literal, php_class, ty,
};

use crate::attribute::{Annotated, Target};
use crate::extension::Loaded;
use crate::method::ReflectionMethod;
use crate::parameter::{Parameter, ReflectionParameter};
use crate::reflector::{Held, Subject, doc_comment, is_deprecated, line_in, refuse, split_name};
use crate::{class, describe, types};

php2rs::export! {
    classes: [ReflectionFunctionAbstract, ReflectionFunction],
}

/// A function, a closure or a method.
#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) callee: Callee,
    pub(crate) closure: Option<Object>,
    /// The class through which a method was found. A function or a closure has none.
    pub(crate) via: Option<Class>,
}

/// How a closure of `__call` or `__callStatic` looks.
static FORWARDER: FunctionDecl = FunctionDecl {
    kind: FunctionKind::Builtin,
    flags: Flags::VARIADIC,
    parameters: &[ParameterDecl {
        name: literal!("arguments"),
        flags: Flags::VARIADIC,
        ty: ty!(MIXED),
        ..ParameterDecl::DEFAULT
    }],
    ..FunctionDecl::DEFAULT
};

impl Function {
    pub(crate) fn plain(callee: Callee) -> Self {
        Self { callee, closure: None, via: None }
    }

    pub(crate) fn named(name: &Str) -> Result<Self> {
        let decl = functions::find(name).ok_or_else(|| refuse!("Function {name}() does not exist"))?;
        Ok(Self::plain(Callee::function(decl)))
    }

    pub(crate) fn of_closure(object: &Object) -> Option<Self> {
        Some(Self { closure: Some(object.clone()), ..Self::plain(object.native::<Closure>()?.callee().clone()) })
    }

    pub(crate) fn method(method: &'static Method, via: Class) -> Self {
        Self { via: Some(via), ..Self::plain(Callee::unbound(method, via)) }
    }

    /// Finds a method, including the `__invoke` that has each closure's own signature.
    pub(crate) fn find_method(class: Class, object: Option<&Object>, name: &Str) -> Result<Self> {
        static ANY: FunctionDecl = FunctionDecl { kind: FunctionKind::Builtin, ..FunctionDecl::DEFAULT };
        if class == Closure::class() && name.eq_ignore_ascii_case(b"__invoke") {
            let closure = object.and_then(Self::of_closure).unwrap_or_else(|| Self::plain(Callee::function(&ANY)));
            return Ok(Self { via: Some(class), ..closure });
        }
        let method = class.method(name).ok_or_else(|| refuse!("Method {}::{name}() does not exist", class.name))?;
        Ok(Self::method(method, class))
    }

    pub(crate) fn is_invoke(&self) -> bool {
        self.via.is_some() && (self.closure.is_some() || self.callee.method.is_none())
    }

    pub(crate) fn decl(&self) -> &'static FunctionDecl {
        if self.callee.magic_name.is_some() { &FORWARDER } else { self.callee.decl }
    }

    pub(crate) fn file(&self) -> Option<&'static php2rs::File> {
        self.decl().file.filter(|_| !self.is_invoke())
    }

    pub(crate) fn name(&self) -> Str {
        if self.is_invoke() {
            "__invoke".into()
        } else {
            self.callee.magic_name.clone().unwrap_or_else(|| self.callee.name())
        }
    }

    pub(crate) fn scope(&self) -> Option<Class> {
        if self.is_invoke() { self.via } else { self.callee.scope }
    }

    pub(crate) fn flags(&self) -> Flags {
        match self.callee.method {
            _ if self.is_invoke() => self.decl().flags & flags!(BY_REFERENCE VARIADIC) | Flags::PUBLIC,
            Some(method) => method.flags,
            None => self.decl().flags,
        }
    }

    fn is_anonymous(&self) -> bool {
        self.decl().kind == FunctionKind::Closure && self.via.is_none()
    }

    /// A closure's name has a path in it, and no namespace.
    fn split_name(&self) -> (Str, Str) {
        if self.is_anonymous() { (Str::default(), self.name()) } else { split_name(&self.name()) }
    }

    pub(crate) fn return_type(&self, is_tentative: bool) -> Option<TypeDecl> {
        let decl = self.decl();
        Some(decl.return_type).filter(|ty| ty.is_declared() && decl.flags.contains(Flags::TENTATIVE) == is_tentative)
    }

    pub(crate) fn extension(&self) -> Option<Loaded> {
        match self.decl().class {
            _ if self.is_invoke() || !self.decl().is_builtin() => None,
            Some(_) => Loaded::of_class(self.scope()?),
            None => Loaded::find(|module| module.functions.iter().any(|decl| std::ptr::eq(*decl, self.decl()))),
        }
    }

    pub(crate) fn reflect(self) -> Result<Object> {
        if self.via.is_some() { self.wrap::<ReflectionMethod>() } else { self.wrap::<ReflectionFunction>() }
    }

    /// Whatever has a class is shown as a method.
    pub(crate) fn as_declared(&self) -> Self {
        match self.callee.method {
            Some(method) if !self.is_invoke() => Self::method(method, method.class()),
            _ => self.clone(),
        }
    }
}

impl Subject for Function {
    fn labels(&self) -> [Option<Str>; 2] {
        [Some(self.name()), self.scope().map(|class| class.name.to_str())]
    }

    // The callee shares a closure's variables, which the closure shows. Its `$this` is a handle of its own.
    fn trace(&self, tracer: &mut Tracer) {
        [&self.closure, &self.callee.this].into_iter().flatten().for_each(|object| tracer.visit(object.into()));
    }
}

struct ReflectionFunctionAbstract;

#[php_class(abstract, implements = "Reflector", native = Held::<Function>, not_serializable, tentative)]
impl ReflectionFunctionAbstract {
    property!(public name: "string");

    #[php(private, firm)]
    fn __clone(_this: &Object) {}

    fn in_namespace(this: &Object) -> Result<bool> {
        Ok(!Function::of(this)?.split_name().0.is_empty())
    }

    fn is_closure(this: &Object) -> Result<bool> {
        Function::of(this).map(|function| function.closure.is_some() && function.via.is_none())
    }

    fn is_deprecated(this: &Object) -> Result<bool> {
        Ok(is_deprecated(Function::of(this)?.callee.decl.annotations))
    }

    fn is_internal(this: &Object) -> Result<bool> {
        Ok(Function::of(this)?.file().is_none())
    }

    fn is_user_defined(this: &Object) -> Result<bool> {
        Ok(Function::of(this)?.file().is_some())
    }

    fn is_generator(this: &Object) -> Result<bool> {
        Ok(Function::of(this)?.flags().contains(Flags::GENERATOR))
    }

    fn is_variadic(this: &Object) -> Result<bool> {
        Ok(Function::of(this)?.decl().flags.contains(Flags::VARIADIC))
    }

    fn is_static(this: &Object) -> Result<bool> {
        Ok(Function::of(this)?.flags().contains(Flags::STATIC))
    }

    fn get_closure_this(this: &Object) -> Result<Option<Object>> {
        Function::of(this).map(|function| function.closure.and(function.callee.this))
    }

    #[php(returns = "?ReflectionClass")]
    fn get_closure_scope_class(this: &Object) -> Result<Option<Object>> {
        let function = Function::of(this)?;
        function.closure.and(function.callee.scope).map(class::reflect).transpose()
    }

    #[php(returns = "?ReflectionClass")]
    fn get_closure_called_class(this: &Object) -> Result<Option<Object>> {
        let function = Function::of(this)?;
        function.closure.and(function.callee.called.or(function.callee.scope)).map(class::reflect).transpose()
    }

    #[php(firm)]
    fn get_closure_used_variables(this: &Object) -> Result<Array> {
        let callee = Function::of(this)?.callee;
        let mut variables = Closure::variables(&callee);
        callee.decl.variables[callee.decl.captures..].iter().for_each(|name| _ = variables.remove(name));
        Ok(variables)
    }

    fn get_doc_comment(this: &Object) -> Result<OrFalse<Literal>> {
        Ok(doc_comment(Function::of(this)?.decl().annotations))
    }

    fn get_end_line(this: &Object) -> Result<OrFalse<i64>> {
        Function::of(this).map(|function| line_in(function.file(), function.decl().end_line))
    }

    #[php(returns = "?ReflectionExtension")]
    fn get_extension(this: &Object) -> Result<Option<Object>> {
        Function::of(this)?.extension().map(Loaded::reflect).transpose()
    }

    fn get_extension_name(this: &Object) -> Result<OrFalse<&'static str>> {
        Ok(OrFalse(Function::of(this)?.extension().map(Loaded::name)))
    }

    fn get_file_name(this: &Object) -> Result<OrFalse<Literal>> {
        Ok(OrFalse(Function::of(this)?.file().map(|file| file.path())))
    }

    fn get_name(this: &Object) -> Result<Str> {
        Ok(Function::of(this)?.name())
    }

    fn get_namespace_name(this: &Object) -> Result<Str> {
        Ok(Function::of(this)?.split_name().0)
    }

    fn get_number_of_parameters(this: &Object) -> Result<usize> {
        Ok(Function::of(this)?.decl().parameters.len())
    }

    fn get_number_of_required_parameters(this: &Object) -> Result<usize> {
        Ok(Function::of(this)?.decl().required())
    }

    fn get_parameters(this: &Object) -> Result<Array> {
        let function = Function::of(this)?;
        (0..function.decl().parameters.len())
            .map(|position| Parameter { function: function.clone(), position }.wrap::<ReflectionParameter>())
            .collect()
    }

    fn get_short_name(this: &Object) -> Result<Str> {
        Ok(Function::of(this)?.split_name().1)
    }

    fn get_start_line(this: &Object) -> Result<OrFalse<i64>> {
        Function::of(this).map(|function| line_in(function.file(), function.decl().line))
    }

    fn get_static_variables(this: &Object) -> Result<Array> {
        Ok(Closure::variables(&Function::of(this)?.callee))
    }

    fn returns_reference(this: &Object) -> Result<bool> {
        Ok(Function::of(this)?.decl().flags.contains(Flags::BY_REFERENCE))
    }

    fn has_return_type(this: &Object) -> Result<bool> {
        Ok(Function::of(this)?.return_type(false).is_some())
    }

    #[php(returns = "?ReflectionType")]
    fn get_return_type(this: &Object) -> Result<Option<Object>> {
        Function::of(this)?.return_type(false).map_or(Ok(None), types::reflect)
    }

    #[php(firm)]
    fn has_tentative_return_type(this: &Object) -> Result<bool> {
        Ok(Function::of(this)?.return_type(true).is_some())
    }

    #[php(firm, returns = "?ReflectionType")]
    fn get_tentative_return_type(this: &Object) -> Result<Option<Object>> {
        Function::of(this)?.return_type(true).map_or(Ok(None), types::reflect)
    }

    #[php(firm)]
    fn get_attributes(this: &Object, #[default(null)] name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
        let function = Function::of(this)?;
        let (decl, scope) = (function.callee.decl, function.callee.scope);
        let target = if function.callee.method.is_some() { Target::Method } else { Target::Function };
        Annotated { annotations: decl.annotations, target, scope, file: decl.file }.list(name, flags)
    }
}

pub(crate) struct ReflectionFunction;

#[php_class(extends = "ReflectionFunctionAbstract", tentative)]
impl ReflectionFunction {
    const IS_DEPRECATED: i64 = 2048;

    fn __construct(this: &Object, #[ty("Closure|string")] function: &Value) -> Result<()> {
        let closure = function.as_object().and_then(Function::of_closure);
        closure.map_or_else(|| Function::named(&function.to_str()?), Ok).map(|function| function.store(this))
    }

    #[php(firm)]
    fn __to_string(this: &Object) -> Result<Str> {
        describe::render(|out| out.function(&Function::of(this)?))
    }

    #[php(firm)]
    fn is_anonymous(this: &Object) -> Result<bool> {
        Ok(Function::of(this)?.is_anonymous())
    }

    /// A disabled function does not exist.
    #[php(since = "8.0", deprecated = "as ReflectionFunction can no longer be constructed for disabled functions")]
    fn is_disabled(_this: &Object) -> bool {
        false
    }

    fn invoke(this: &Object, args: NamedRest<'_>) -> Result<Value> {
        Self::invoke_args(this, args)
    }

    fn invoke_args(this: &Object, args: &Array) -> Result<Value> {
        Function::of(this)?.callee.apply(args)
    }

    #[php(returns = "Closure")]
    fn get_closure(this: &Object) -> Result<Object> {
        Function::of(this).map(|function| function.closure.unwrap_or_else(|| Closure::of(function.callee)))
    }
}

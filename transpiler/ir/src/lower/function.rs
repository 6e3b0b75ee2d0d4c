//! Functions and closures, and what methods and hooks share with them.

use php2rs_syntax::ast::{self, SymbolKind};

use super::attribute::{Target, has_attribute};
use super::constant::Objects;
use super::jump::ends_in_jump;
use super::place::is_superglobal;
use super::types::{allows_null, describe};
use super::{Lowerer, Result, is_any, show};
use crate::{
    Annotations, Bytes, Capture, CaptureMode, ExprKind, Function, FunctionId, FunctionKind, Hook, Modifiers,
    NoticeLevel, Parameter, Passing, Place, Reference, Root, Step, Stmt, StmtKind, Type, TypeAtom, VarId, Variable,
};

/// The function whose text is being lowered. Its parameters' defaults lie within it too.
pub(super) struct FunctionScope {
    pub(super) id: FunctionId,
    pub(super) kind: FunctionKind,
    pub(super) name: Bytes,
    pub(super) modifiers: Modifiers,
    pub(super) returns_reference: bool,
    pub(super) is_generator: bool,
    pub(super) return_type: Option<Type>,
    /// The variables of a closure's `use`.
    pub(super) captured: Vec<VarId>,
    /// What `__PROPERTY__` gives.
    pub(super) property: Option<Bytes>,
    pub(super) hook: Option<(Bytes, Hook)>,
    /// The type of the `$value` that a `set` hook has without declaring it.
    pub(super) value_type: Option<Type>,
    /// A hook has used `$this->name` on its own property.
    pub(super) uses_backing_value: bool,
}

impl Default for FunctionScope {
    fn default() -> Self {
        Self {
            id: FunctionId(0),
            kind: FunctionKind::Main,
            name: Bytes::default(),
            modifiers: Modifiers::default(),
            returns_reference: false,
            is_generator: false,
            return_type: None,
            captured: Vec::new(),
            property: None,
            hook: None,
            value_type: None,
            uses_backing_value: false,
        }
    }
}

impl Lowerer {
    pub(super) fn reserve_function(&mut self) -> FunctionId {
        self.functions.push(None);
        FunctionId(self.functions.len() as u32 - 1)
    }

    pub(super) fn named_function(&mut self, source: &ast::Function) -> Result<FunctionId> {
        self.at = source.at;
        let name = self.declare_name(SymbolKind::Function, &source.name)?;
        refuse_if!(
            self,
            is_any(&name, &["__autoload"]),
            "__autoload() is no longer supported, use spl_autoload_register() instead"
        );
        refuse_if!(
            self,
            is_any(&source.name, &["assert"]),
            "Defining a custom assert() function is not allowed, as the function has special semantics"
        );
        let class = self.class.take();
        let (scope, function) =
            self.function(source, FunctionScope { kind: FunctionKind::Function, name, ..FunctionScope::default() })?;
        self.class = class;
        self.functions[scope.id.index()] = Some(function);
        Ok(scope.id)
    }

    pub(super) fn closure(&mut self, source: &ast::Function) -> Result<FunctionId> {
        let mut captures = Vec::<Capture>::new();
        for used in &source.uses {
            refuse_if!(self, *used.name == *b"this", "Cannot use $this as lexical variable");
            refuse_if!(self, is_superglobal(&used.name), "Cannot use auto-global as lexical variable");
            let outer = self.body.variable(&used.name);
            refuse_if!(
                self,
                captures.iter().any(|capture| capture.outer == outer),
                "Cannot use variable ${} twice",
                show(&used.name)
            );
            captures.push(Capture {
                outer,
                inner: outer,
                mode: if used.is_reference { CaptureMode::Reference } else { CaptureMode::Value },
            });
        }
        let kind = FunctionKind::Closure { enclosing: self.function.id };
        let modifiers = Modifiers { is_static: source.modifiers.is_static, ..Modifiers::default() };
        let (scope, function) = self.function(source, FunctionScope { kind, modifiers, ..FunctionScope::default() })?;
        captures.iter_mut().zip(scope.captured).for_each(|(capture, inner)| capture.inner = inner);
        if matches!(source.body, ast::Body::Arrow(_)) {
            for (index, variable) in (0..).zip(&function.variables).skip(function.parameters.len()) {
                if let Variable::Named(name) = variable {
                    captures.push(Capture {
                        outer: self.body.variable(name),
                        inner: VarId(index),
                        mode: CaptureMode::Implicit,
                    });
                }
            }
        }
        self.functions[scope.id.index()] = Some(Function { captures, ..function });
        Ok(scope.id)
    }

    /// Lowers any kind of function. The caller stores it at the scope's id.
    pub(super) fn function(
        &mut self,
        source: &ast::Function,
        scope: FunctionScope,
    ) -> Result<(FunctionScope, Function)> {
        self.at = source.at;
        let (id, returns_reference, is_generator) =
            (self.reserve_function(), source.returns_reference, source.is_generator);
        let outer_scope =
            std::mem::replace(&mut self.function, FunctionScope { id, returns_reference, is_generator, ..scope });
        let outer_body = std::mem::take(&mut self.body);
        let target = if self.function.kind == FunctionKind::Method { Target::Method } else { Target::Function };
        let annotations = self.annotations(&source.attributes, &source.doc_comment, target)?;
        self.return_type(source, &annotations)?;
        let parameters = self.parameters(source)?;
        self.at = source.at;
        self.check_generator_type()?;
        for used in &source.uses {
            refuse_if!(
                self,
                self.body.find(&used.name).is_some(),
                "Cannot use lexical variable ${} as a parameter name",
                show(&used.name)
            );
            self.function.captured.push(self.body.variable(&used.name));
        }
        let statements = self.function_body(source, &parameters)?;
        self.at = php2rs_syntax::Location { line: source.end_line, ..source.at };
        let (scope, body) =
            (std::mem::replace(&mut self.function, outer_scope), std::mem::replace(&mut self.body, outer_body));
        let function = Function {
            name: scope.name.clone(),
            class: self.class.as_ref().map(|class| class.id),
            modifiers: scope.modifiers,
            parameters,
            return_type: scope.return_type.clone(),
            returns: passing(returns_reference),
            is_generator,
            annotations,
            ..body.finish(scope.kind, statements, source.at.line, source.end_line)
        };
        Ok((scope, function))
    }

    fn return_type(&mut self, source: &ast::Function, annotations: &Annotations) -> Result<()> {
        if source.return_type.is_some() {
            self.function.return_type = self.optional_type(source.return_type.as_ref())?;
        }
        let noun = if self.class.is_some() { "method" } else { "function" };
        let returns_nothing = match self.function.return_type.as_ref().map(|ty| ty.0.as_slice()) {
            Some([TypeAtom::Void]) => "void",
            Some([TypeAtom::Never]) => "never returning",
            _ => return Ok(()),
        };
        if returns_nothing == "void" && source.returns_reference {
            self.deprecate_in_function("Returning by reference from a void function is deprecated");
        }
        refuse_if!(
            self,
            has_attribute(annotations, "NoDiscard") && self.function.hook.is_none(),
            "A {returns_nothing} {noun} does not return a value, but #[\\NoDiscard] requires a return value"
        );
        Ok(())
    }

    fn check_generator_type(&self) -> Result<()> {
        let Some(ty) = self.function.return_type.as_ref().filter(|_| self.function.is_generator) else { return Ok(()) };
        let admits_generator = ty.0.iter().any(|atom| match atom {
            TypeAtom::Classes(names) => {
                names.iter().any(|name| is_any(name, &["Traversable", "Iterator", "Generator"]))
            }
            _ => matches!(atom, TypeAtom::Object | TypeAtom::Mixed | TypeAtom::Iterable),
        });
        refuse_if!(
            self,
            !admits_generator,
            "Generator return type must be a supertype of Generator, {} given",
            describe(ty)
        );
        Ok(())
    }

    fn deprecate_in_function(&mut self, message: &str) {
        let name = match (self.function.kind, &self.class) {
            (FunctionKind::Closure { .. }, _) => {
                self.notice(NoticeLevel::Deprecated, format!("(): {message}"));
                self.notices.last_mut().into_iter().for_each(|notice| notice.closure = Some(self.function.id));
                return;
            }
            (_, Some(class)) => format!("{}::{}", show(&class.name), show(&self.function.name)),
            (_, None) => show(&self.function.name).into_owned(),
        };
        self.notice(NoticeLevel::Deprecated, format!("{name}(): {message}"));
    }

    fn parameters(&mut self, source: &ast::Function) -> Result<Vec<Parameter>> {
        let Some(list) = &source.parameters else {
            let is_setter = matches!(self.function.hook, Some((_, Hook::Set)));
            return Ok(is_setter.then(|| self.implicit_value()).into_iter().collect());
        };
        let last_required = list.iter().rposition(|parameter| parameter.default.is_none() && !parameter.is_variadic);
        self.each(list.iter().enumerate(), |this, (index, parameter)| {
            this.at = parameter.at;
            let name = show(&parameter.name);
            refuse_if!(this, is_superglobal(&parameter.name), "Cannot re-assign auto-global variable {name}");
            refuse_if!(
                this,
                this.variable(&parameter.name, super::place::Use::Write).index() != index,
                "Redefinition of parameter ${name}"
            );
            refuse_if!(this, name == "this", "Cannot use $this as parameter");
            refuse_if!(this, index > 0 && list[index - 1].is_variadic, "Only the last parameter can be variadic");
            refuse_if!(
                this,
                parameter.is_variadic && parameter.default.is_some(),
                "Variadic parameter cannot have a default value"
            );
            this.parameter(parameter, last_required.filter(|&last| last > index).map(|last| &list[last]))
        })
    }

    fn implicit_value(&mut self) -> Parameter {
        self.body.variable(b"value");
        Parameter {
            name: b"value".as_slice().into(),
            ty: self.function.value_type.take(),
            passing: Passing::ByValue,
            default: None,
            is_variadic: false,
            is_promoted: false,
            line: self.at.line,
            annotations: Annotations::default(),
        }
    }

    fn parameter(&mut self, source: &ast::Parameter, later_required: Option<&ast::Parameter>) -> Result<Parameter> {
        let name = show(&source.name);
        let is_promoted = source.modifiers != ast::Modifiers::default() || source.hooks.is_some();
        let mut default = source.default.as_ref().map(|value| self.initializer(value, Objects::Allowed)).transpose()?;
        let mut ty = self.optional_type(source.ty.as_ref())?;
        let is_null = default.as_ref().is_some_and(|default| default.is_null());
        if let Some(ty) = ty.as_mut().filter(|ty| is_null && !is_promoted && !allows_null(ty)) {
            ty.0.push(TypeAtom::Null);
            let advice = "the explicit nullable type must be used instead";
            self.deprecate_in_function(&format!(
                "Implicitly marking parameter ${name} as nullable is deprecated, {advice}"
            ));
        } else if let Some(required) = later_required.filter(|_| default.is_some()) {
            let required = show(&required.name);
            self.deprecate_in_function(&format!(
                "Optional parameter ${name} declared before required parameter ${required} is implicitly treated as a required parameter"
            ));
        }
        let has = |atom| ty.as_ref().is_some_and(|ty| ty.0.contains(&atom));
        refuse_if!(self, has(TypeAtom::Void), "void cannot be used as a parameter type");
        refuse_if!(self, has(TypeAtom::Never), "never cannot be used as a parameter type");
        if let Some((given, declared)) = default.as_mut().and_then(|default| default.fit(ty.as_ref())) {
            return Err(
                self.error(format!("Cannot use {given} as default value for parameter ${name} of type {declared}"))
            );
        }
        let target = if is_promoted { Target::PromotedParameter } else { Target::Parameter };
        let annotations = self.annotations(&source.attributes, &source.doc_comment, target)?;
        if is_promoted {
            self.promote(source, ty.clone())?;
        }
        Ok(Parameter {
            name: source.name.clone(),
            ty,
            passing: passing(source.is_reference),
            default: default.filter(|_| later_required.is_none()).map(|default| default.initializer),
            is_variadic: source.is_variadic,
            is_promoted,
            line: source.at.line,
            annotations,
        })
    }

    fn function_body(&mut self, source: &ast::Function, parameters: &[Parameter]) -> Result<Vec<Stmt>> {
        let mut out = Vec::new();
        for (index, parameter) in (0..).zip(parameters).filter(|(_, parameter)| parameter.is_promoted) {
            self.at.line = parameter.line;
            let target = self.own_property(&parameter.name);
            let kind = match parameter.passing {
                Passing::ByValue => ExprKind::Assign { target, value: Box::new(self.read(VarId(index))) },
                Passing::ByReference => {
                    ExprKind::AssignReference { target, source: Reference::Place(Place::variable(VarId(index))) }
                }
            };
            let assignment = self.make(kind);
            self.push(&mut out, StmtKind::Expr(assignment));
        }
        match (&source.body, self.function.hook.clone()) {
            (ast::Body::None, _) => return Ok(out),
            (ast::Body::Block(statements), _) => {
                out.extend(self.jump_scope(statements, |this, out| this.block(statements, out))?)
            }
            (ast::Body::Arrow(value), Some((property, Hook::Set))) => {
                self.function.uses_backing_value = true;
                let (target, value) = (self.own_property(&property), self.expr(value)?);
                let assignment = self.store(target, value);
                self.push(&mut out, StmtKind::Expr(assignment));
            }
            (ast::Body::Arrow(value), _) if self.function.return_type == Some(Type(vec![TypeAtom::Never])) => {
                self.effects(std::slice::from_ref(value), &mut out)?;
            }
            (ast::Body::Arrow(value), _) => self.return_value(Some(value), &mut out)?,
        }
        self.at.line = source.end_line;
        if !ends_in_jump(&out) {
            self.push(&mut out, StmtKind::Return(None));
        }
        Ok(out)
    }

    fn own_property(&mut self, name: &[u8]) -> Place {
        Place { root: Root::This, steps: vec![Step::Property(self.string(name))] }
    }
}

fn passing(is_reference: bool) -> Passing {
    if is_reference { Passing::ByReference } else { Passing::ByValue }
}

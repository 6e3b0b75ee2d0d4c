//! Calls, `new`, `|>` and `assert`.

use php2rs_syntax::ast::{self, ExprKind as Ast, SymbolKind};

use super::place::{Use, is_nullsafe_chain, string_literal};
use super::{Lowerer, Result, is_any, show};
use crate::{Argument, ArgumentKind, Call, Callee, ClassName, Expr, ExprKind, GlobalName, Hook, Literal, NoticeLevel};

/// PHP compiles a call of one of these, with one argument, to an operation that cannot give a reference.
const OPERATIONS: &[&str] = &[
    "strlen",
    "count",
    "sizeof",
    "gettype",
    "get_class",
    "boolval",
    "intval",
    "floatval",
    "doubleval",
    "strval",
    "is_null",
    "is_bool",
    "is_int",
    "is_integer",
    "is_long",
    "is_float",
    "is_double",
    "is_string",
    "is_array",
    "is_object",
    "is_resource",
    "is_scalar",
    "clone",
];

/// Whether the function that is called may be a global one of these names.
fn may_be(callee: &Callee, names: &[&str]) -> bool {
    matches!(callee, Callee::Function(function) if is_any(function.fallback.as_ref().unwrap_or(&function.name), names))
}

impl Lowerer {
    pub(super) fn call(&mut self, source: &ast::Callee, arguments: &ast::Arguments) -> Result<Expr> {
        let line = match source {
            ast::Callee::Method { name, .. } | ast::Callee::Static { name, .. } => name.at.line,
            ast::Callee::Name(_) | ast::Callee::Value(_) => self.at.line,
        };
        let callee = self.callee(source)?;
        let ast::Arguments::List(list) = arguments else { return self.closure_of(source, callee) };
        let mut arguments = self.arguments(list)?;
        self.at.line = line;
        if !may_be(&callee, &["assert"]) {
            return Ok(self.make_call(callee, arguments));
        }
        if let [only @ ast::Argument { is_spread: false, .. }] = &list[..] {
            let kind = if only.name.is_some() {
                ArgumentKind::Named(b"description".as_slice().into())
            } else {
                ArgumentKind::Positional
            };
            arguments.push(Argument { kind, value: self.string(&crate::export::assertion(only)) });
        }
        let arms = vec![(self.make(ExprKind::AssertionsEnabled), self.make_call(callee, arguments))];
        let otherwise = Box::new(self.literal(Literal::Bool(true)));
        Ok(self.make(ExprKind::Conditional { arms, otherwise }))
    }

    pub(super) fn make_call(&mut self, callee: Callee, arguments: Vec<Argument>) -> Expr {
        let sees_variables = may_be(&callee, &["compact", "extract", "get_defined_vars"]);
        self.body.names_variables |= sees_variables;
        self.make(ExprKind::Call(Box::new(Call { callee, arguments, sees_variables, is_discarded: false })))
    }

    fn closure_of(&mut self, source: &ast::Callee, callee: Callee) -> Result<Expr> {
        let is_nullsafe = match source {
            ast::Callee::Method { object, is_nullsafe, .. } => *is_nullsafe || is_nullsafe_chain(object),
            _ => false,
        };
        refuse_if!(self, is_nullsafe, "Cannot combine nullsafe operator with Closure creation");
        refuse_if!(
            self,
            matches!(callee, Callee::ParentHook { .. }),
            "Cannot create Closure for parent property hook call"
        );
        Ok(self.make(ExprKind::ClosureOf(Box::new(callee))))
    }

    fn callee(&mut self, callee: &ast::Callee) -> Result<Callee> {
        Ok(match callee {
            ast::Callee::Name(name) => Callee::Function(self.names.resolve(SymbolKind::Function, name)),
            ast::Callee::Value(value) => {
                match string_literal(value).filter(|name| !name.contains(&b':') && !name.starts_with(b"\\")) {
                    Some(name) if !is_any(name, &["assert"]) => {
                        Callee::Function(GlobalName { name: name.into(), fallback: None })
                    }
                    _ => Callee::Value(self.expr(value)?),
                }
            }
            ast::Callee::Method { object, name, is_nullsafe } => {
                let object = self.link(object)?;
                let object = if *is_nullsafe { self.guard(object) } else { object };
                Callee::Method { object, name: self.method_name(name)? }
            }
            ast::Callee::Static { class, name } => match parent_hook(class, name) {
                Some((property, hook)) => self.parent_hook(property, hook)?,
                None => Callee::Static { class: self.class_ref(class)?, name: self.method_name(name)? },
            },
        })
    }

    fn method_name(&mut self, name: &ast::Expr) -> Result<Expr> {
        let name = self.expr(name)?;
        refuse_if!(
            self,
            matches!(name.kind, ExprKind::Literal(_)) && name.as_string().is_none(),
            "Method name must be a string"
        );
        Ok(name)
    }

    fn parent_hook(&self, property: String, hook: Hook) -> Result<Callee> {
        refuse_if!(self, self.class.is_none(), "Cannot use \"parent\" when no class scope is active");
        let word = super::property::hook_word;
        let call = format!("parent::${property}::{}()", word(hook));
        let Some((own_property, own_hook)) = &self.function.hook else {
            return Err(self.error(format!("Must not use {call} outside a property hook")));
        };
        refuse_if!(
            self,
            show(own_property) != property,
            "Must not use {call} in a different property (${})",
            show(own_property)
        );
        refuse_if!(self, *own_hook != hook, "Must not use {call} in a different property hook ({})", word(*own_hook));
        Ok(Callee::ParentHook { property: own_property.clone(), hook })
    }

    fn arguments(&mut self, list: &[ast::Argument]) -> Result<Vec<Argument>> {
        let (mut has_spread, mut has_named) = (false, false);
        self.each(list, |this, argument| {
            let kind = match &argument.name {
                Some(name) => ArgumentKind::Named(name.clone()),
                None if argument.is_spread => {
                    refuse_if!(this, has_named, "Cannot use argument unpacking after named arguments");
                    ArgumentKind::Spread
                }
                None => {
                    refuse_if!(this, has_spread, "Cannot use positional argument after argument unpacking");
                    refuse_if!(this, has_named, "Cannot use positional argument after named argument");
                    ArgumentKind::Positional
                }
            };
            has_spread |= argument.is_spread;
            has_named |= argument.name.is_some();
            let value = &argument.value;
            let may_be_bound = value.is_place() && !argument.is_spread && !is_nullsafe_chain(value);
            Ok(Argument {
                kind,
                value: if may_be_bound { this.fetch(value, Use::Argument, ExprKind::Read)? } else { this.expr(value)? },
            })
        })
    }

    /// A class reference that no `?->` chain continues through.
    pub(super) fn whole_class_ref(&mut self, source: &ast::ClassRef) -> Result<ClassName> {
        Ok(match (source, self.class_ref(source)?) {
            (ast::ClassRef::Value(source), ClassName::Value(value)) => {
                ClassName::Value(Box::new(self.end_chain(source, *value)))
            }
            (_, class) => class,
        })
    }

    pub(super) fn instantiate(&mut self, class: &ast::ClassRef, arguments: &ast::Arguments) -> Result<Expr> {
        let at = self.at;
        let class = self.whole_class_ref(class)?;
        let ast::Arguments::List(list) = arguments else {
            return Err(self.error("Cannot create Closure for new expression"));
        };
        let arguments = self.arguments(list)?;
        self.at = at;
        Ok(self.make(ExprKind::New { class, arguments }))
    }

    pub(super) fn shell(&mut self, command: &ast::Expr) -> Result<Expr> {
        self.notice(NoticeLevel::Deprecated, "The backtick (`) operator is deprecated, use shell_exec() instead");
        let callee = Callee::Function(GlobalName { name: b"shell_exec".as_slice().into(), fallback: None });
        let value = self.expr(command)?;
        Ok(self.make_call(callee, vec![Argument { kind: ArgumentKind::Positional, value }]))
    }

    pub(super) fn pipe(&mut self, first: &ast::Expr, stages: &[(ast::BinaryOp, ast::Expr)]) -> Result<Expr> {
        let (mut bindings, mut value) = (Vec::new(), self.expr(first)?);
        for (_, stage) in stages {
            self.at = stage.at;
            let callee = match &stage.kind {
                Ast::Closure(function) if matches!(function.body, ast::Body::Arrow(_)) && !stage.is_parenthesized => {
                    return Err(self.error("Arrow functions on the right hand side of |> must be parenthesized"));
                }
                Ast::Call { callee, arguments: ast::Arguments::Placeholder } if !is_nullsafe_chain(stage) => {
                    self.callee(callee)?
                }
                _ => Callee::Value(self.expr(stage)?),
            };
            let piped = self.bind(&mut bindings, value);
            // An empty `Let` keeps the argument from being passed by reference.
            let result = Box::new(self.read(piped));
            let argument = self.make(ExprKind::Let { bindings: Vec::new(), effects: Vec::new(), result });
            value = self.make_call(callee, vec![Argument { kind: ArgumentKind::Positional, value: argument }]);
        }
        Ok(self.scoped(bindings, Vec::new(), value))
    }

    pub(super) fn check_not_builtin(&self, expr: &ast::Expr) -> Result<()> {
        let is_operation = match &expr.kind {
            Ast::Unary { op, .. } => *op == ast::UnaryOp::Clone,
            Ast::Call { arguments: ast::Arguments::Placeholder, .. } => true,
            Ast::Call { callee: ast::Callee::Name(name), arguments: ast::Arguments::List(list) } => {
                matches!(list[..], [ast::Argument { name: None, is_spread: false, .. }])
                    && is_any(&self.names.resolve(SymbolKind::Function, name).name, OPERATIONS)
            }
            _ => false,
        };
        refuse_if!(self, is_operation, "Cannot use result of built-in function in write context");
        Ok(())
    }
}

/// The property and hook in `parent::$property::get()`.
fn parent_hook(class: &ast::ClassRef, method: &ast::Expr) -> Option<(String, Hook)> {
    let ast::ClassRef::Value(value) = class else { return None };
    let Ast::StaticProperty { class: ast::ClassRef::Name(scope), name } = &value.kind else { return None };
    let property = match &name.kind {
        Ast::String(name) => show(name).into_owned(),
        Ast::Int(name) => name.to_string(),
        _ => return None,
    };
    let is_parent = matches!(super::names::scope_word(scope), Some(ClassName::Parent));
    Some((property, super::property::hook_named(string_literal(method)?)?))
        .filter(|_| is_parent && !value.is_parenthesized)
}

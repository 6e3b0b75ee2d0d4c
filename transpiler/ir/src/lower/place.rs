//! Variables, elements and properties, and the chains that `?->` cuts short.

use php2rs_syntax::ast::{self, ExprKind as Ast, UnaryOp};

use super::body::Bindings;
use super::{Lowerer, Result};
use crate::{ClassName, Expr, ExprKind, NoticeLevel, Place, Reference, Root, Step, VarId};

const SUPERGLOBALS: [&[u8]; 9] =
    [b"GLOBALS", b"_GET", b"_POST", b"_COOKIE", b"_FILES", b"_SERVER", b"_ENV", b"_REQUEST", b"_SESSION"];

const RESPONSE_HEADER: &[u8] = b"http_response_header";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Read,
    /// By `isset`, `empty` or `??`.
    Quiet,
    /// Read or written, as the callee turns out to want.
    Argument,
    Write,
    Unset,
}

pub(crate) fn is_superglobal(name: &[u8]) -> bool {
    SUPERGLOBALS.contains(&name)
}

/// The name in `$name` or `${'name'}`.
pub(super) fn variable_name(expr: &ast::Expr) -> Option<&[u8]> {
    match &expr.kind {
        Ast::Variable(name) => Some(name),
        Ast::VariableVariable(name) => string_literal(name),
        _ => None,
    }
}

pub(super) fn string_literal(expr: &ast::Expr) -> Option<&[u8]> {
    match &expr.kind {
        Ast::String(text) => Some(text),
        _ => None,
    }
}

pub(super) fn is_this(expr: &ast::Expr) -> bool {
    variable_name(expr) == Some(b"this")
}

pub(super) fn is_globals(expr: &ast::Expr) -> bool {
    variable_name(expr) == Some(b"GLOBALS")
}

pub(super) fn is_nullsafe_chain(mut expr: &ast::Expr) -> bool {
    loop {
        expr = match &expr.kind {
            Ast::Property { is_nullsafe: true, .. }
            | Ast::Call { callee: ast::Callee::Method { is_nullsafe: true, .. }, .. } => return true,
            Ast::Index { base, .. }
            | Ast::Property { object: base, .. }
            | Ast::StaticProperty { class: ast::ClassRef::Value(base), .. }
            | Ast::Call {
                callee:
                    ast::Callee::Method { object: base, .. } | ast::Callee::Static { class: ast::ClassRef::Value(base), .. },
                ..
            } => base,
            _ => return false,
        };
    }
}

/// Whether it starts from a variable or a call.
pub(super) fn is_writable(expr: &ast::Expr) -> bool {
    match &expr.kind {
        Ast::Index { base, .. } | Ast::Property { object: base, .. } => is_writable(base),
        _ => expr.is_place() || expr.is_call(),
    }
}

impl Lowerer {
    pub(super) fn variable(&mut self, name: &[u8], usage: Use) -> VarId {
        match usage {
            _ if name != RESPONSE_HEADER || self.body.owns_response_header => {}
            Use::Write => self.body.owns_response_header = true,
            Use::Read | Use::Argument => self.notice(
                NoticeLevel::Deprecated,
                "The predefined locally scoped $http_response_header variable is deprecated, \
                 call http_get_last_response_headers() instead",
            ),
            Use::Quiet | Use::Unset => {}
        }
        self.body.variable(name)
    }

    /// Lowers a `target` that PHP's compiler takes for a `usage` of its variable, although it is written.
    pub(super) fn written_as<T>(&mut self, target: &ast::Expr, usage: Use, lower: impl FnOnce(&mut Self) -> T) -> T {
        if variable_name(target) == Some(RESPONSE_HEADER) {
            self.variable(RESPONSE_HEADER, usage);
        }
        let (owned, lowered) = (self.body.owns_response_header, lower(self));
        self.body.owns_response_header = owned;
        lowered
    }

    /// Reads a place with `access`, as a whole chain.
    pub(super) fn fetch(&mut self, expr: &ast::Expr, usage: Use, access: fn(Place) -> ExprKind) -> Result<Expr> {
        let place = self.place(expr, usage)?;
        let value = match place.root {
            Root::Value(value) if place.steps.is_empty() => *value,
            _ => self.make(access(place)),
        };
        Ok(self.end_chain(expr, value))
    }

    pub(super) fn end_chain(&mut self, source: &ast::Expr, value: Expr) -> Expr {
        if is_nullsafe_chain(source) { self.make(ExprKind::NullsafeChain(Box::new(value))) } else { value }
    }

    pub(super) fn quiet(&mut self, expr: &ast::Expr) -> Result<Expr> {
        if expr.is_place() { self.fetch(expr, Use::Quiet, ExprKind::ReadQuietly) } else { self.expr(expr) }
    }

    pub(super) fn guard(&mut self, object: Expr) -> Expr {
        self.make(ExprKind::NullsafeGuard(Box::new(object)))
    }

    /// A place that is changed as a whole.
    pub(super) fn target(&mut self, expr: &ast::Expr, usage: Use) -> Result<Place> {
        self.check_target(expr)?;
        self.place(expr, usage)
    }

    pub(super) fn check_target(&self, expr: &ast::Expr) -> Result<()> {
        if let Ast::Call { callee, .. } = &expr.kind {
            let noun =
                if matches!(callee, ast::Callee::Name(_) | ast::Callee::Value(_)) { "function" } else { "method" };
            return Err(self.error(format!("Can't use {noun} return value in write context")));
        }
        refuse_if!(self, is_nullsafe_chain(expr), "Can't use nullsafe operator in write context");
        refuse_if!(self, is_globals(expr), "$GLOBALS can only be modified using the $GLOBALS[$name] = $value syntax");
        Ok(())
    }

    /// What follows a `&`, or is returned or yielded by reference.
    pub(super) fn reference_or_value(&mut self, expr: &ast::Expr) -> Result<Reference> {
        refuse_if!(self, is_nullsafe_chain(expr), "Cannot take reference of a nullsafe chain");
        if expr.is_place() && !is_globals(expr) {
            return self.place(expr, Use::Write).map(Reference::Place);
        }
        Ok(Reference::Value(Box::new(self.expr(expr)?)))
    }

    pub(super) fn place(&mut self, expr: &ast::Expr, usage: Use) -> Result<Place> {
        self.at = expr.at;
        let root = match (&expr.kind, variable_name(expr)) {
            (_, Some(b"this")) => Root::This,
            (_, Some(b"GLOBALS")) => Root::Value(Box::new(self.make(ExprKind::Globals))),
            (_, Some(name)) if is_superglobal(name) => Root::Global(Box::new(self.string(name))),
            (_, Some(name)) => Root::Variable(self.variable(name, usage)),
            (Ast::VariableVariable(name), _) => {
                self.body.names_variables = true;
                Root::Named(Box::new(self.expr(name)?))
            }
            (Ast::Index { base, index }, _) if is_globals(base) => {
                let name = index
                    .as_ref()
                    .ok_or_else(|| self.error(append_refusal(usage).unwrap_or("Cannot append to $GLOBALS")))?;
                Root::Global(Box::new(self.expr(name)?))
            }
            (Ast::Index { base, index }, _) => return self.element(base, index.as_deref(), usage),
            (Ast::Property { object, name, is_nullsafe }, _) => {
                return self.property_of(object, name, *is_nullsafe, usage);
            }
            (Ast::StaticProperty { class, name }, _) => {
                Root::StaticProperty { class: self.class_ref(class)?, name: Box::new(self.expr(name)?) }
            }
            _ => Root::Value(Box::new(self.temporary_base(expr, usage)?)),
        };
        Ok(Place { root, steps: Vec::new() })
    }

    fn element(&mut self, base: &ast::Expr, index: Option<&ast::Expr>, usage: Use) -> Result<Place> {
        let mut place = self.place(base, usage)?;
        if let Some(message) = append_refusal(usage).filter(|_| index.is_none()) {
            return Err(self.error(message));
        }
        place.steps.push(index.map_or(Ok(Step::Append), |index| self.expr(index).map(Step::Index))?);
        Ok(place)
    }

    fn property_of(&mut self, object: &ast::Expr, name: &ast::Expr, is_nullsafe: bool, usage: Use) -> Result<Place> {
        if is_this(object)
            && self.function.hook.as_ref().is_some_and(|(property, _)| string_literal(name) == Some(property))
        {
            self.function.uses_backing_value = true;
        }
        let mut place = self.place(object, usage)?;

        if is_nullsafe {
            let object = match place.root {
                Root::Value(value) if place.steps.is_empty() => *value,
                _ => self.make(if usage == Use::Quiet { ExprKind::ReadQuietly(place) } else { ExprKind::Read(place) }),
            };
            place = Place { root: Root::Value(Box::new(self.guard(object))), steps: Vec::new() };
        }
        let mut name = self.expr(name)?;
        // PHP converts a literal name while it compiles.
        if super::constant::literal_type(&name) == Some("array") {
            self.notice(crate::NoticeLevel::Warning, "Array to string conversion");
            name = self.string(b"Array");
        }
        if self.body.is_constant {
            let object = match place.root {
                Root::Value(value) if place.steps.is_empty() => *value,
                _ => self.make(ExprKind::Read(place)),
            };
            return Ok(Place {
                root: Root::Value(Box::new(self.constant_property(object, name, usage))),
                steps: Vec::new(),
            });
        }
        place.steps.push(Step::Property(name));
        Ok(place)
    }

    fn temporary_base(&mut self, base: &ast::Expr, usage: Use) -> Result<Expr> {
        let value = self.link(base)?;
        if matches!(usage, Use::Write | Use::Unset) {
            self.check_not_builtin(base)?;
            use UnaryOp::{Eval, Include, IncludeOnce, Require, RequireOnce};
            let may_be_reference = matches!(
                base.kind,
                Ast::Call { .. }
                    | Ast::New { .. }
                    | Ast::AssignReference { .. }
                    | Ast::Yield { .. }
                    | Ast::Shell(_)
                    | Ast::Unary { op: Eval | Include | IncludeOnce | Require | RequireOnce, .. }
            );
            refuse_if!(self, !may_be_reference, "Cannot use temporary expression in write context");
        }
        Ok(value)
    }

    /// Two copies of a place, whose operands are evaluated once, in `bindings`.
    pub(super) fn duplicate(&mut self, bindings: &mut Bindings, mut place: Place) -> (Place, Place) {
        if let Root::Value(value) = place.root {
            place.root = Root::Variable(self.bind(bindings, *value));
        }
        let mut shared = Vec::new();
        for operand in operands(&mut place) {
            let placeholder = Expr { kind: ExprKind::Globals, ..*operand };
            shared.push(self.share(bindings, std::mem::replace(operand, placeholder)));
        }
        let mut twin = place.clone();
        for copy in [&mut place, &mut twin] {
            operands(copy).zip(&shared).for_each(|(operand, shared)| *operand = self.reuse(shared));
        }
        (place, twin)
    }
}

fn append_refusal(usage: Use) -> Option<&'static str> {
    match usage {
        Use::Read | Use::Quiet => Some("Cannot use [] for reading"),
        Use::Unset => Some("Cannot use [] for unsetting"),
        Use::Argument | Use::Write => None,
    }
}

fn operands(place: &mut Place) -> impl Iterator<Item = &mut Expr> {
    let (class, name) = match &mut place.root {
        Root::Variable(_) | Root::This => (None, None),
        Root::StaticProperty { class: ClassName::Value(class), name } => (Some(&mut **class), Some(&mut **name)),
        Root::Named(name) | Root::Global(name) | Root::Value(name) | Root::StaticProperty { name, .. } => {
            (None, Some(&mut **name))
        }
    };
    let steps = place.steps.iter_mut().filter_map(|step| match step {
        Step::Index(operand) | Step::Property(operand) => Some(operand),
        Step::Append => None,
    });
    class.into_iter().chain(name).chain(steps)
}

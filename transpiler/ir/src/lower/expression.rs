//! Expressions: the dispatch, arrays, `match`, `isset` and `yield`.

use php2rs_syntax::ast::{self, ArraySyntax, ExprKind as Ast, ItemMode, UnaryOp};

use super::place::{Use, is_globals, is_nullsafe_chain};
use super::{Lowerer, Result};
use crate::{ArrayItem, CastType, CompareOp, Expr, ExprKind, FunctionKind, Literal, NoticeLevel, Root};

impl Lowerer {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let value = self.link(expr)?;
        Ok(self.end_chain(expr, value))
    }

    /// An expression whose value is unused.
    pub(super) fn effect(&mut self, expr: &ast::Expr) -> Result<Expr> {
        if let Ast::Assign { target, value } = &expr.kind
            && let Some(assignments) = self.assign_in_parallel(target, value)?
        {
            return Ok(assignments);
        }
        let (was_after_tick, mut effect) = (self.body.is_after_tick, self.expr(expr)?);
        // PHP emits no code for a lone variable, and so no warning either.
        if effect.as_variable().is_some() {
            (effect.kind, self.body.is_after_tick) = (ExprKind::Literal(Literal::Null), was_after_tick);
        }
        if !matches!(expr.kind, Ast::Unary { op: UnaryOp::VoidCast, .. }) {
            discard(&mut effect);
        }
        Ok(effect)
    }

    /// An expression that a `?->` chain may continue through.
    pub(super) fn link(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let before = std::mem::replace(&mut self.at, expr.at);
        let kind = match &expr.kind {
            Ast::Int(value) => ExprKind::Literal(Literal::Int(*value)),
            Ast::Float(value) => ExprKind::Literal(Literal::Float(*value)),
            Ast::String(value) => ExprKind::Literal(Literal::String(value.clone())),
            Ast::Interpolated(parts) => ExprKind::Interpolate(self.each(parts, Self::expr)?),
            Ast::DollarBraces(inner) => {
                let message = match inner.kind {
                    Ast::VariableVariable(_) => {
                        "Using ${expr} (variable variables) in strings is deprecated, use {${expr}} instead"
                    }
                    _ => "Using ${var} in strings is deprecated, use {$var} instead",
                };
                self.at = before;
                self.notice(NoticeLevel::Deprecated, message);
                return self.expr(inner);
            }
            Ast::Shell(command) => return self.shell(command),
            Ast::Array { items, syntax } => self.array(items, *syntax)?,
            Ast::Constant(name) => self.constant(name),
            Ast::Magic(magic) => self.magic(*magic),
            Ast::Variable(_)
            | Ast::VariableVariable(_)
            | Ast::Index { .. }
            | Ast::Property { .. }
            | Ast::StaticProperty { .. } => {
                let place = self.place(expr, Use::Read)?;
                match place.root {
                    Root::Value(value) if place.steps.is_empty() => return Ok(*value),
                    _ => ExprKind::Read(place),
                }
            }
            Ast::ClassConstant { class, name } => {
                ExprKind::ClassConstant { class: self.whole_class_ref(class)?, name: Box::new(self.expr(name)?) }
            }
            Ast::NameOfClass(class) => self.name_of_class(class)?,
            Ast::Call { callee, arguments } => return self.call(callee, arguments),
            Ast::New { class, arguments } => return self.instantiate(class, arguments),
            Ast::Assign { target, value } => return self.assign(target, value),
            Ast::AssignReference { target, source } => return self.assign_reference(target, source),
            Ast::Update { target, op, value } => return self.update(target, *op, value),
            Ast::Unary { op, operand } => return self.unary(*op, operand),
            Ast::Chain { first, rest } => return self.chain(first, rest),
            Ast::InstanceOf { value, class } => match self.expr(value)? {
                Expr { kind: ExprKind::Literal(_), .. } => ExprKind::Literal(Literal::Bool(false)),
                value => ExprKind::InstanceOf { value: Box::new(value), class: self.whole_class_ref(class)? },
            },
            Ast::Ternary { condition, then, otherwise } => self.ternary(condition, then, otherwise)?,
            Ast::Match { subject, arms } => return self.matching(subject, arms),
            Ast::Closure(function) => {
                let closure = ExprKind::Closure(self.closure(function)?);
                // An undefined variable is reported where it is captured, not where the body ends.
                let line = function.uses.first().map_or(self.at.line, |used| used.at.line);
                return Ok(Expr { line, ..self.make(closure) });
            }
            Ast::Isset(operands) => {
                let tests = self.each(operands, Self::isset)?;
                return Ok(self.joined(tests, ExprKind::And));
            }
            Ast::Yield { key, value } => self.yielded(key.as_deref(), value.as_deref())?,
        };
        Ok(self.make(kind))
    }

    /// Joins two or more operands, and leaves a single one as it is.
    pub(super) fn joined(&mut self, operands: Vec<Expr>, join: fn(Vec<Expr>) -> ExprKind) -> Expr {
        match <[Expr; 1]>::try_from(operands) {
            Ok([only]) => only,
            Err(operands) => self.make(join(operands)),
        }
    }

    fn array(&mut self, items: &[Option<ast::Item>], syntax: ArraySyntax) -> Result<ExprKind> {
        refuse_if!(self, syntax == ArraySyntax::List, "Cannot use list() as standalone expression");
        let items = self.each(items, |this, item| {
            let item = item.as_ref().ok_or_else(|| this.error("Cannot use empty array elements in arrays"))?;
            let key = item.key.as_ref().map(|key| this.expr(key)).transpose()?;
            Ok(match item.mode {
                ItemMode::Value => ArrayItem::Value { key, value: this.expr(&item.value)? },
                ItemMode::Reference => ArrayItem::Reference { key, place: this.target(&item.value, Use::Write)? },
                ItemMode::Spread => ArrayItem::Spread(this.expr(&item.value)?),
            })
        })?;
        self.check_literal_array(&items)?;
        Ok(ExprKind::Array(items))
    }

    fn matching(&mut self, subject: &ast::Expr, arms: &[ast::MatchArm]) -> Result<Expr> {
        let (mut bindings, value) = (Vec::new(), self.expr(subject)?);
        let (shared, mut tested, mut default) = (self.share(&mut bindings, value), Vec::new(), None);
        // PHP looks up integer and string literals in a table, so it warns only once of an undefined subject.
        let mut conditions = arms.iter().flat_map(|arm| &arm.conditions);
        let (has_table, mut is_read) = (conditions.all(is_table_key), false);
        for arm in arms {
            let tests = self.each(&arm.conditions, |this, condition| {
                let right = Box::new(this.expr(condition)?);
                let is_repeated = std::mem::replace(&mut is_read, true);
                let left = Box::new(if is_repeated && has_table { this.reread(&shared) } else { this.reuse(&shared) });
                Ok(this.make(ExprKind::Compare { op: CompareOp::Identical, left, right }))
            })?;
            if tests.is_empty() {
                self.at = arm.result.at;
                refuse_if!(self, default.is_some(), "Match expressions may only contain one default arm");
                default = Some(self.expr(&arm.result)?);
            } else {
                tested.push((self.joined(tests, ExprKind::Or), self.expr(&arm.result)?));
            }
        }
        let end = std::mem::replace(&mut self.at, subject.at);
        let otherwise = default.unwrap_or_else(|| {
            let subject = Box::new(if is_read { self.reread(&shared) } else { self.reuse(&shared) });
            self.make(ExprKind::UnhandledMatch(subject))
        });
        self.at = end;
        let result = self.make(ExprKind::Conditional { arms: tested, otherwise: Box::new(otherwise) });
        Ok(self.scoped(bindings, Vec::new(), result))
    }

    fn isset(&mut self, operand: &ast::Expr) -> Result<Expr> {
        refuse_if!(
            self,
            !operand.is_place(),
            "Cannot use isset() on the result of an expression (you can use \"null !== expression\" instead)"
        );
        if is_globals(operand) {
            return Ok(self.literal(Literal::Bool(true)));
        }
        let test = self.fetch(operand, Use::Quiet, ExprKind::Isset)?;
        // A chain that is cut short gives `null`.
        Ok(if is_nullsafe_chain(operand) { self.cast(CastType::Bool, test) } else { test })
    }

    pub(super) fn cast(&mut self, to: CastType, value: Expr) -> Expr {
        self.make(ExprKind::Cast { to, value: Box::new(value) })
    }

    fn yielded(&mut self, key: Option<&ast::Expr>, value: Option<&ast::Expr>) -> Result<ExprKind> {
        self.check_in_function()?;
        let key = key.map(|key| self.expr(key).map(Box::new)).transpose()?;
        Ok(match value {
            Some(value) if self.function.returns_reference => {
                ExprKind::YieldReference { key, value: self.reference_or_value(value)? }
            }
            _ => ExprKind::Yield { key, value: value.map(|value| self.expr(value).map(Box::new)).transpose()? },
        })
    }

    pub(super) fn check_in_function(&self) -> Result<()> {
        refuse_if!(
            self,
            self.function.kind == FunctionKind::Main,
            "The \"yield\" expression can only be used inside a function"
        );
        Ok(())
    }
}

fn is_table_key(condition: &ast::Expr) -> bool {
    match &condition.kind {
        Ast::Unary { op: UnaryOp::Minus, operand } => matches!(operand.kind, Ast::Int(_)),
        kind => matches!(kind, Ast::Int(_) | Ast::String(_)),
    }
}

fn discard(expr: &mut Expr) {
    match &mut expr.kind {
        ExprKind::Call(call) => call.is_discarded = true,
        ExprKind::NullsafeChain(inner) | ExprKind::Silence(inner) | ExprKind::Let { result: inner, .. } => {
            discard(inner)
        }
        _ => {}
    }
}

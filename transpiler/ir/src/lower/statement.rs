//! Statements that hold no others, and the dispatch to the rest.

use php2rs_syntax::ast::{self, StmtKind as Ast};

use super::attribute::Target;
use super::place::{Use, is_this};
use super::{Lowerer, Result, is_any, show};
use crate::{ExprKind, Place, Reference, Root, Stmt, StmtKind};

impl Lowerer {
    pub(super) fn block(&mut self, statements: &[ast::Stmt], out: &mut Vec<Stmt>) -> Result<()> {
        self.guarded(statements, out, Self::statement)
    }

    pub(super) fn new_block(&mut self, statements: &[ast::Stmt]) -> Result<Vec<Stmt>> {
        let mut out = Vec::new();
        self.block(statements, &mut out)?;
        Ok(out)
    }

    pub(super) fn statement(&mut self, statement: &ast::Stmt, out: &mut Vec<Stmt>) -> Result<()> {
        self.at = statement.at;
        match &statement.kind {
            Ast::Empty | Ast::HaltCompiler => {}
            Ast::Block(statements) | Ast::Sequence(statements) => self.block(statements, out)?,
            Ast::Expr(expr) => self.effects(std::slice::from_ref(expr), out)?,
            Ast::Echo(values) => self.operands(values, out, |this, value| this.expr(value).map(StmtKind::Echo))?,
            Ast::Unset(targets) => self.operands(targets, out, Self::unset)?,
            Ast::Global(variables) => self.operands(variables, out, Self::global)?,
            Ast::Static(variables) => self.operands(variables, out, Self::static_variable)?,
            Ast::If { arms, otherwise } => self.conditional(arms, otherwise.as_deref(), out)?,
            Ast::While { condition, body } => self.while_loop(std::slice::from_ref(condition), &[], body, out)?,
            Ast::For { start, conditions, step, body } => {
                self.effects(start, out)?;
                self.while_loop(conditions, step, body, out)?;
            }
            Ast::DoWhile { body, condition } => self.do_while(body, condition, out)?,
            Ast::Foreach(foreach) => self.foreach(foreach, out)?,
            Ast::Switch { subject, cases } => self.switch(subject, cases, out)?,
            Ast::Break(depth) => self.leave_loop(super::jump::Jump::Break, depth.as_ref(), out)?,
            Ast::Continue(depth) => self.leave_loop(super::jump::Jump::Continue, depth.as_ref(), out)?,
            Ast::Return(value) => self.return_value(value.as_ref(), out)?,
            Ast::Goto(label) => self.goto(label, out)?,
            Ast::Label(label) => self.label(label, out)?,
            Ast::Try { body, catches, finally } => self.attempt(body, catches, finally.as_deref(), out)?,
            Ast::Declare { directives, body } => self.declare(directives, body.as_deref(), out)?,
            Ast::Namespace { name, body } => self.namespace(name.as_ref(), body.as_deref(), out)?,
            Ast::Use(imports) => imports.iter().try_for_each(|import| self.import(import))?,
            Ast::Const { attributes, constants } => self.constants(attributes, constants, out)?,
            Ast::Function(function) => {
                let id = self.named_function(function)?;
                self.push(out, StmtKind::DeclareFunction(id));
            }
            Ast::Class(class) => _ = self.declare_class(class, out)?,
        }
        self.tick_after(statement, out);
        Ok(())
    }

    pub(super) fn effects(&mut self, exprs: &[ast::Expr], out: &mut Vec<Stmt>) -> Result<()> {
        for expr in exprs {
            let effect = self.effect(expr)?;
            out.push(Stmt { kind: StmtKind::Expr(effect), line: expr.at.line });
        }
        Ok(())
    }

    fn operands<T>(
        &mut self,
        operands: &[T],
        out: &mut Vec<Stmt>,
        lower: impl Fn(&mut Self, &T) -> Result<StmtKind>,
    ) -> Result<()> {
        for operand in operands {
            let kind = lower(self, operand)?;
            self.push(out, kind);
            self.tick_after_operand(out);
        }
        Ok(())
    }

    fn unset(&mut self, target: &ast::Expr) -> Result<StmtKind> {
        refuse_if!(self, is_this(target), "Cannot unset $this");
        let place = self.target(target, Use::Unset)?;
        self.note_rebinding(&place);
        Ok(StmtKind::Unset(place))
    }

    fn global(&mut self, variable: &ast::Expr) -> Result<StmtKind> {
        refuse_if!(self, is_this(variable), "Cannot use $this as global variable");
        let mut bindings = Vec::new();
        let place = self.written_as(variable, Use::Read, |this| this.place(variable, Use::Write))?;
        let (target, twin) = self.duplicate(&mut bindings, place);
        let name = match (twin.root, super::place::variable_name(variable)) {
            (Root::Named(name), _) => name,
            (_, name) => Box::new(self.string(name.unwrap_or_default())),
        };
        self.note_rebinding(&target);
        let source = Reference::Place(Place { root: Root::Global(name), steps: Vec::new() });
        let bound = self.make(ExprKind::AssignReference { target, source });
        Ok(StmtKind::Expr(self.scoped(bindings, Vec::new(), bound)))
    }

    fn static_variable(&mut self, element: &ast::Element) -> Result<StmtKind> {
        self.at = element.at;
        refuse_if!(self, *element.name == *b"this", "Cannot use $this as static variable");
        let earlier = self.body.find(&element.name);
        let is_repeated =
            earlier.is_some_and(|id| self.body.statics.contains(&id) || self.function.captured.contains(&id));
        refuse_if!(self, is_repeated, "Duplicate declaration of static variable ${}", show(&element.name));
        let value = element.value.as_ref().map(|value| self.expr(value)).transpose()?;
        let variable = self.body.variable(&element.name);
        self.body.statics.push(variable);
        self.body.static_defaults.push(match value.as_ref().map(|value| &value.kind) {
            Some(ExprKind::Literal(literal)) => crate::Initializer::Literal(literal.clone()),
            Some(ExprKind::Array(items)) if items.is_empty() => crate::Initializer::EmptyArray,
            _ => crate::Initializer::Literal(crate::Literal::Null),
        });
        self.body.leftovers.remove(&variable);
        Ok(StmtKind::BindStatic { index: self.body.statics.len() as u32 - 1, value })
    }

    fn constants(
        &mut self,
        attributes: &[ast::Attribute],
        constants: &[ast::Element],
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        for constant in constants {
            let Some(value) = &constant.value else { continue };
            self.at = constant.at;
            let value = self.constant_expr(value, super::constant::Objects::Allowed)?;
            refuse_if!(
                self,
                is_any(&constant.name, &["true", "false", "null"]),
                "Cannot redeclare constant '{}'",
                show(&constant.name)
            );
            let name = self.declare_name(ast::SymbolKind::Constant, &constant.name)?;
            refuse_if!(
                self,
                constants.len() > 1 && !attributes.is_empty(),
                "Cannot apply attributes to multiple constants at once"
            );
            let annotations = self.annotations(attributes, &constant.doc_comment, Target::Constant)?;
            self.push(out, StmtKind::DeclareConstant { name, value, annotations });
        }
        Ok(())
    }
}

//! Statements, which an expression holds within a closure or an anonymous class.

use php2rs_syntax::ast::{Case, Catch, Element, IfArm, Stmt, StmtKind};

use super::Writer;

impl Writer<'_> {
    pub(super) fn block(&mut self, statements: &[Stmt]) -> &mut Self {
        self.braces(|this| this.statements(statements))
    }

    fn body(&mut self, body: &Stmt) -> &mut Self {
        self.block(std::slice::from_ref(body))
    }

    fn statements(&mut self, statements: &[Stmt]) -> &mut Self {
        self.list(statements, "", Self::statement)
    }

    /// One line for each operand.
    fn lines<T>(
        &mut self,
        before: &str,
        operands: &[T],
        after: &str,
        write: for<'w> fn(&'w mut Self, &T) -> &'w mut Self,
    ) -> &mut Self {
        self.list(operands, "", |this, operand| write(this.indent().put(before), operand).put(after).put(";\n"))
    }

    fn statement(&mut self, statement: &Stmt) -> &mut Self {
        match &statement.kind {
            // PHP's grammar keeps the last three out of functions.
            StmtKind::Empty
            | StmtKind::HaltCompiler
            | StmtKind::Namespace { .. }
            | StmtKind::Use(_)
            | StmtKind::Const { .. } => return self,
            StmtKind::Block(statements) | StmtKind::Sequence(statements) => return self.statements(statements),
            StmtKind::Echo(values) => return self.lines("echo ", values, "", Self::value),
            StmtKind::Unset(targets) => return self.lines("unset(", targets, ")", Self::value),
            StmtKind::Global(variables) => return self.lines("global ", variables, "", Self::value),
            StmtKind::Static(variables) => return self.lines("static $", variables, "", Self::element),
            StmtKind::Expr(expr) => self.indent().value(expr).put(";"),
            StmtKind::If { arms, otherwise } => {
                self.indent().list(arms, " else", Self::if_arm).optional(" else", otherwise.as_deref(), Self::body)
            }
            StmtKind::While { condition, body } => self.indent().put("while (").value(condition).put(")").body(body),
            StmtKind::DoWhile { body, condition } => {
                self.indent().put("do").body(body).put(" while (").value(condition).put(");")
            }
            StmtKind::For { start, conditions, step, body } => {
                self.indent().put("for (").values(start);
                self.list([conditions, step], "", |this, part| this.put(";").put_if(!part.is_empty(), " ").values(part))
                    .put(")")
                    .body(body)
            }
            StmtKind::Foreach(it) => {
                self.indent().put("foreach (").value(&it.subject).put(" as ").item(&it.target).put(")").body(&it.body)
            }
            StmtKind::Switch { subject, cases } => {
                self.indent().put("switch (").value(subject).put(")").braces(|this| this.list(cases, "", Self::case))
            }
            StmtKind::Break(depth) => self.indent().put("break").optional(" ", depth.as_ref(), Self::value).put(";"),
            StmtKind::Continue(depth) => {
                self.indent().put("continue").optional(" ", depth.as_ref(), Self::value).put(";")
            }
            StmtKind::Return(value) => self.indent().put("return").optional(" ", value.as_ref(), Self::value).put(";"),
            StmtKind::Goto(label) => self.indent().put("goto ").put(label).put(";"),
            StmtKind::Label(label) => self.indent().put(label).put(":"),
            StmtKind::Try { body, catches, finally } => self
                .indent()
                .put("try")
                .block(body)
                .list(catches, "", Self::catch)
                .optional(" finally", finally.as_deref(), Self::block),
            StmtKind::Declare { directives, body } => {
                self.indent().put("declare(").list(directives, ", ", Self::element).put(")");
                self.list(body.as_deref(), "", Self::body).put_if(body.is_none(), ";")
            }
            StmtKind::Function(function) => self.indent().method(function, false),
            StmtKind::Class(class) => self.indent().class(class).put("\n"),
        }
        .put("\n")
    }

    pub(super) fn element(&mut self, element: &Element) -> &mut Self {
        self.put(&element.name).optional(" = ", element.value.as_ref(), Self::value)
    }

    fn if_arm(&mut self, arm: &IfArm) -> &mut Self {
        self.put_if(arm.is_nested, " ").put("if (").value(&arm.condition).put(")").body(&arm.body)
    }

    fn case(&mut self, case: &Case) -> &mut Self {
        self.indent()
            .put_if(case.value.is_none(), "default")
            .optional("case ", case.value.as_ref(), Self::value)
            .put(":\n")
            .depth += 1;
        self.statements(&case.body).depth -= 1;
        self
    }

    fn catch(&mut self, catch: &Catch) -> &mut Self {
        self.put(" catch (")
            .names(&catch.classes, "|")
            .optional(" $", catch.variable.as_ref(), Self::put)
            .put(")")
            .block(&catch.body)
    }
}

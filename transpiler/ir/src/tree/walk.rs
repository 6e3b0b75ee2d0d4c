//! A read-only walk over a body, for passes that only collect.

use super::{
    Argument, ArrayItem, Binding, Callee, ClassName, Expr, ExprKind, Place, Reference, Root, Step, Stmt, StmtKind,
    Subject,
};

/// A node that [`walk`] meets, before the nodes within it.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Stmt(&'a Stmt),
    Expr(&'a Expr),
    Place(&'a Place, Access),
    Class(&'a ClassName),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Assigned, updated or unset.
    Write,
    /// Either side of a `&`.
    Reference,
}

/// Visits every node of `body`. Closures and other nested declarations are bodies of their own.
pub fn walk<'a>(body: &'a [Stmt], visit: &mut dyn FnMut(Node<'a>)) {
    Walker(visit).block(body);
}

/// Visits `expr` and every node within it.
pub fn walk_expr<'a>(expr: &'a Expr, visit: &mut dyn FnMut(Node<'a>)) {
    Walker(visit).expr(expr);
}

struct Walker<'a, 'v>(&'v mut dyn FnMut(Node<'a>));

impl<'a> Walker<'a, '_> {
    fn block(&mut self, body: &'a [Stmt]) {
        body.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        (self.0)(Node::Stmt(stmt));
        match &stmt.kind {
            StmtKind::Expr(value) | StmtKind::Echo(value) | StmtKind::DeclareConstant { value, .. } => self.expr(value),
            StmtKind::Unset(place) => self.place(place, Access::Write),
            StmtKind::If { arms, otherwise } => {
                for (condition, body) in arms {
                    self.expr(condition);
                    self.block(body);
                }
                self.block(otherwise);
            }
            StmtKind::While { condition, step, body, .. } => {
                self.exprs(condition);
                self.block(body);
                self.block(step);
            }
            StmtKind::DoWhile { body, condition, .. } => {
                self.block(body);
                self.expr(condition);
            }
            StmtKind::Foreach(foreach) => {
                match &foreach.subject {
                    Subject::ByValue(subject) => {
                        self.expr(subject);
                        self.place(&foreach.value, Access::Write);
                    }
                    Subject::ByReference(subject) => {
                        self.place(subject, Access::Reference);
                        self.place(&foreach.value, Access::Reference);
                    }
                }
                foreach.key.iter().for_each(|key| self.place(key, Access::Write));
                self.block(&foreach.body);
            }
            StmtKind::Switch { cases, .. } => {
                for case in cases {
                    self.exprs(&case.condition);
                    self.block(&case.body);
                }
            }
            StmtKind::Return(value) | StmtKind::BindStatic { value, .. } => self.exprs(value),
            StmtKind::ReturnReference(reference) => self.reference(reference),
            StmtKind::Try { body, catches, finally } => {
                self.block(body);
                for catch in catches {
                    catch.classes.iter().for_each(|class| self.class(class));
                    self.block(&catch.body);
                }
                finally.iter().for_each(|finally| self.block(finally));
            }
            StmtKind::Break(_)
            | StmtKind::Continue(_)
            | StmtKind::DeclareFunction(_)
            | StmtKind::DeclareClass(_)
            | StmtKind::Tick { .. }
            | StmtKind::Unwrap(_) => {}
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        (self.0)(Node::Expr(expr));
        match &expr.kind {
            ExprKind::Literal(_)
            | ExprKind::File
            | ExprKind::Directory
            | ExprKind::ScopeName
            | ExprKind::ClosureName
            | ExprKind::Constant(_)
            | ExprKind::Globals
            | ExprKind::AssertionsEnabled
            | ExprKind::Closure(_) => {}
            ExprKind::Array(items) => items.iter().for_each(|item| self.item(item)),
            ExprKind::ClassConstant { class, name } => {
                self.class(class);
                self.expr(name);
            }
            ExprKind::NameOfClass(class) => self.class(class),
            ExprKind::Read(place)
            | ExprKind::ReadQuietly(place)
            | ExprKind::Isset(place)
            | ExprKind::IsFilled(place) => {
                self.place(place, Access::Read);
            }
            ExprKind::Assign { target, value } | ExprKind::Update { target, value, .. } => {
                self.place(target, Access::Write);
                self.expr(value);
            }
            ExprKind::AssignReference { target, source } => {
                self.place(target, Access::Reference);
                self.reference(source);
            }
            ExprKind::Increment { target, .. } => self.place(target, Access::Write),
            ExprKind::Binary { left, right, .. } | ExprKind::Compare { left, right, .. } => {
                self.exprs([&**left, &**right]);
            }
            ExprKind::Concat(parts)
            | ExprKind::Interpolate(parts)
            | ExprKind::And(parts)
            | ExprKind::Or(parts)
            | ExprKind::Coalesce(parts) => self.exprs(parts),
            ExprKind::ListElement { key: value, .. }
            | ExprKind::Not(value)
            | ExprKind::BitwiseNot(value)
            | ExprKind::Cast { value, .. }
            | ExprKind::UnhandledMatch(value)
            | ExprKind::NullsafeChain(value)
            | ExprKind::NullsafeGuard(value)
            | ExprKind::Silence(value)
            | ExprKind::Clone(value)
            | ExprKind::Throw(value)
            | ExprKind::Print(value)
            | ExprKind::YieldFrom(value)
            | ExprKind::Include { path: value, .. }
            | ExprKind::Eval(value) => self.expr(value),
            ExprKind::InstanceOf { value, class } => {
                self.expr(value);
                self.class(class);
            }
            ExprKind::Conditional { arms, otherwise } => {
                arms.iter().for_each(|(condition, result)| self.exprs([condition, result]));
                self.expr(otherwise);
            }
            ExprKind::Let { bindings, effects, result } => {
                for (_, binding) in bindings {
                    match binding {
                        Binding::Value(value) => self.expr(value),
                        Binding::Reference(reference) => self.reference(reference),
                    }
                }
                self.exprs(effects);
                self.expr(result);
            }
            ExprKind::Call(call) => {
                self.callee(&call.callee);
                self.arguments(&call.arguments);
            }
            ExprKind::New { class, arguments } => {
                self.class(class);
                self.arguments(arguments);
            }
            ExprKind::ClosureOf(callee) => self.callee(callee),
            ExprKind::Yield { key, value } => self.exprs([key, value].into_iter().flatten().map(|operand| &**operand)),
            ExprKind::YieldReference { key, value } => {
                self.exprs(key.as_deref());
                self.reference(value);
            }
        }
    }

    fn item(&mut self, item: &'a ArrayItem) {
        match item {
            ArrayItem::Value { key, value } => self.exprs(key.iter().chain([value])),
            ArrayItem::Reference { key, place } => {
                self.exprs(key);
                self.place(place, Access::Reference);
            }
            ArrayItem::Spread(value) => self.expr(value),
        }
    }

    fn place(&mut self, place: &'a Place, access: Access) {
        (self.0)(Node::Place(place, access));
        match &place.root {
            Root::Variable(_) | Root::This => {}
            Root::Named(value) | Root::Global(value) | Root::Value(value) => self.expr(value),
            Root::StaticProperty { class, name } => {
                self.class(class);
                self.expr(name);
            }
        }
        for step in &place.steps {
            match step {
                Step::Index(operand) | Step::Property(operand) => self.expr(operand),
                Step::Append => {}
            }
        }
    }

    fn reference(&mut self, reference: &'a Reference) {
        match reference {
            Reference::Place(place) => self.place(place, Access::Reference),
            Reference::Value(value) => self.expr(value),
        }
    }

    fn class(&mut self, class: &'a ClassName) {
        (self.0)(Node::Class(class));
        if let ClassName::Value(value) = class {
            self.expr(value);
        }
    }

    fn callee(&mut self, callee: &'a Callee) {
        match callee {
            Callee::Function(_) | Callee::ParentHook { .. } => {}
            Callee::Value(value) => self.expr(value),
            Callee::Method { object, name } => self.exprs([object, name]),
            Callee::Static { class, name } => {
                self.class(class);
                self.expr(name);
            }
        }
    }

    fn arguments(&mut self, arguments: &'a [Argument]) {
        self.exprs(arguments.iter().map(|argument| &argument.value));
    }
}

//! Turns `goto` into loops and ifs.
//!
//! PHP lets no jump enter a loop, a `switch` or a `finally`. So each of those, and each function, is a scope for the
//! labels directly within it. A scope with labels is wrapped in a loop. A `goto` stores its label's number and
//! continues that loop, which then *seeks*: it skips every statement, and enters every branch, on the way to the label.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use php2rs_syntax::ast::{self, StmtKind as Ast};

use super::jump::{Enclosing, ends_in_jump};
use super::{Lowerer, Result, show};
use crate::{Bytes, CompareOp, Expr, ExprKind, Literal, LoopId, Place, Stmt, StmtKind, VarId};

/// The labels of one function.
#[derive(Default)]
pub(super) struct Labels {
    targeted: HashSet<Bytes>,
    /// Each label, and whether the innermost thing that bars jumps to it is a `finally`.
    is_in_finally: HashMap<Bytes, bool>,
    defined: HashSet<Bytes>,
}

pub(super) struct Scope {
    /// The scope's own loop and those of the `try`s that have been entered, with the labels within each.
    loops: Vec<(LoopId, Range<i64>)>,
    /// The number of the label that is being sought, or zero while statements run.
    sought: VarId,
    /// Set by `goto`. It is apart from `sought` because a `finally` may run, and cancel the jump, in between.
    next: VarId,
    /// Counted from 1 in source order, so that the labels within a statement form a range.
    numbers: HashMap<Bytes, i64>,
    /// The number of the next label to be lowered.
    upcoming: i64,
}

impl Lowerer {
    /// Lowers the body of a function, a loop, a `switch` or a `finally`.
    pub(super) fn jump_scope<'a>(
        &mut self,
        statements: impl IntoIterator<Item = &'a ast::Stmt> + Clone,
        lower: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Result<()>,
    ) -> Result<Vec<Stmt>> {
        if self.body.enclosing.is_empty() {
            statements.clone().into_iter().for_each(|statement| self.body.labels.collect(statement, false));
        }
        let (mut numbers, mut body) = (HashMap::new(), Vec::new());
        if !self.body.labels.targeted.is_empty() {
            statements.into_iter().for_each(|statement| self.body.labels.number(statement, &mut numbers));
        }
        if numbers.is_empty() {
            lower(self, &mut body)?;
            return Ok(body);
        }
        let (sought, next) = (self.body.temporary(), self.body.temporary());
        let (start, all) = (self.set(next, 0), 1..numbers.len() as i64 + 1);
        self.body.enclosing.push(Enclosing::Labels(Scope { loops: Vec::new(), sought, next, numbers, upcoming: 1 }));
        let repeated = self.seeking_loop(all, lower)?;
        self.body.enclosing.pop();
        Ok(vec![start, repeated])
    }

    /// Lowers a `try` and its catches, given apart from their `finally`, which a jump among them must not run.
    pub(super) fn within_finally<'a>(
        &mut self,
        statements: impl Iterator<Item = &'a ast::Stmt>,
        lower: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Result<()>,
    ) -> Result<Vec<Stmt>> {
        let (mut numbers, mut body) = (HashMap::new(), Vec::new());
        let variables = self.label_scope().map(|scope| (scope.sought, scope.next));
        statements
            .filter(|_| variables.is_some())
            .for_each(|statement| self.body.labels.number(statement, &mut numbers));
        let Some((sought, next)) = variables.filter(|_| !numbers.is_empty()) else {
            lower(self, &mut body)?;
            return Ok(body);
        };
        let (first, start) = (self.labels_passed(), self.copy(next, sought));
        Ok(vec![start, self.seeking_loop(first..first + numbers.len() as i64, lower)?])
    }

    /// The loop that a jump to one of `labels`, from among them, continues.
    fn seeking_loop(
        &mut self,
        labels: Range<i64>,
        lower: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Result<()>,
    ) -> Result<Stmt> {
        let (id, line, scope) = (self.body.new_loop(), self.at.line, self.seeking());
        let (sought, next) = (scope.sought, scope.next);
        let mut body = vec![self.copy(sought, next)];
        self.seeking().loops.push((id, labels));
        lower(self, &mut body)?;
        self.seeking().loops.pop();
        if !ends_in_jump(&body) {
            body.push(Stmt { kind: StmtKind::Break(id), line: self.at.line });
        }
        Ok(Stmt { kind: StmtKind::While { id, condition: None, step: Vec::new(), body }, line })
    }

    fn seeking(&mut self) -> &mut Scope {
        match self.body.enclosing.last_mut() {
            Some(Enclosing::Labels(scope)) => scope,
            _ => unreachable!("only a scope with labels is ever seeking"),
        }
    }

    fn label_scope(&self) -> Option<&Scope> {
        match self.body.enclosing.last() {
            Some(Enclosing::Labels(scope)) => Some(scope),
            _ => None,
        }
    }

    pub(super) fn is_in_label_scope(&self) -> bool {
        self.label_scope().is_some()
    }

    /// Taken before and after a statement, this gives the range of its labels.
    pub(super) fn labels_passed(&self) -> i64 {
        self.label_scope().map_or(0, |scope| scope.upcoming)
    }

    /// Lowers a list of statements so that seeking skips those before the label.
    pub(super) fn guarded(
        &mut self,
        statements: &[ast::Stmt],
        out: &mut Vec<Stmt>,
        lower: fn(&mut Self, &ast::Stmt, &mut Vec<Stmt>) -> Result<()>,
    ) -> Result<()> {
        if !self.is_in_label_scope() {
            return statements.iter().try_for_each(|statement| lower(self, statement, out));
        }
        let mut skipped = Vec::new();
        for statement in statements {
            let (first, mut lowered) = (self.labels_passed(), Vec::new());
            lower(self, statement, &mut lowered)?;
            let labels = first..self.labels_passed();
            if labels.is_empty() {
                skipped.extend(lowered);
                continue;
            }
            if !skipped.is_empty() {
                out.push(self.unless_seeking_past(std::mem::take(&mut skipped), 0..0));
            }
            out.push(self.unless_seeking_past(lowered, labels));
        }
        // Seeking enters a list only for a label within it, so it is over by the last of those.
        out.extend(skipped);
        Ok(())
    }

    pub(super) fn label(&mut self, name: &Bytes, out: &mut Vec<Stmt>) -> Result<()> {
        refuse_if!(self, !self.body.labels.defined.insert(name.clone()), "Label '{}' already defined", show(name));
        if let Some(Enclosing::Labels(scope)) = self.body.enclosing.last_mut()
            && scope.numbers.contains_key(name)
        {
            scope.upcoming += 1;
            let sought = scope.sought;
            out.push(self.set(sought, 0));
        }
        Ok(())
    }

    pub(super) fn goto(&mut self, name: &Bytes, out: &mut Vec<Stmt>) -> Result<()> {
        let target = self.body.enclosing.iter().enumerate().rev().find_map(|(position, enclosing)| match enclosing {
            Enclosing::Labels(scope) => {
                let number = *scope.numbers.get(name)?;
                Some((
                    position,
                    scope.loops.iter().rfind(|(_, labels)| labels.contains(&number))?.0,
                    scope.next,
                    number,
                ))
            }
            _ => None,
        });
        let Some((position, id, next, number)) = target else {
            return Err(self.error(match self.body.labels.is_in_finally.get(name) {
                None => format!("'goto' to undefined label '{}'", show(name)),
                Some(true) => "jump into a finally block is disallowed".to_owned(),
                Some(false) => "'goto' into loop or switch statement is disallowed".to_owned(),
            }));
        };
        self.leave_to(position, out)?;
        out.push(self.set(next, number));
        self.push(out, StmtKind::Continue(id));
        Ok(())
    }

    /// The condition of a branch that holds `labels`.
    pub(super) fn or_seeking(&mut self, condition: Expr, labels: Range<i64>) -> Expr {
        self.unseen(|this| {
            let (is_running, is_within) = (this.compare_sought(CompareOp::Identical, 0), this.is_seeking(labels));
            this.make(ExprKind::Conditional { arms: vec![(is_running, condition)], otherwise: Box::new(is_within) })
        })
    }

    /// Runs `body`, which holds `labels`, unless some other label is sought.
    pub(super) fn unless_seeking_past(&mut self, body: Vec<Stmt>, labels: Range<i64>) -> Stmt {
        self.enter_if(0, labels, body)
    }

    /// Only an exception enters a `catch`, so a body with labels moves behind its `try` and is sought from there.
    pub(super) fn move_out_of_catch(&mut self, body: &mut Vec<Stmt>, first_label: i64) -> Option<Stmt> {
        let labels = first_label..self.labels_passed();
        let sought = self.label_scope().filter(|_| !labels.is_empty())?.sought;
        let (marker, arrive) = (-first_label, self.set(sought, 0));
        let mut moved = std::mem::replace(body, vec![self.set(sought, marker)]);
        moved.insert(0, self.enter_if(marker, 0..0, vec![arrive]));
        Some(self.enter_if(marker, labels, moved))
    }

    fn enter_if(&mut self, number: i64, labels: Range<i64>, body: Vec<Stmt>) -> Stmt {
        let condition = self.unseen(|this| {
            let mut tests = vec![this.compare_sought(CompareOp::Identical, number)];
            tests.extend((!labels.is_empty()).then(|| this.is_seeking(labels)));
            this.joined(tests, ExprKind::Or)
        });
        let line = body.first().map_or(self.at.line, |first| first.line);
        Stmt { kind: StmtKind::If { arms: vec![(condition, body)], otherwise: Vec::new() }, line }
    }

    fn is_seeking(&mut self, labels: Range<i64>) -> Expr {
        match labels.end - labels.start {
            0 => self.literal(Literal::Bool(false)),
            1 => self.compare_sought(CompareOp::Identical, labels.start),
            _ => {
                let bounds = vec![
                    self.compare_sought(CompareOp::GreaterOrEqual, labels.start),
                    self.compare_sought(CompareOp::Less, labels.end),
                ];
                self.make(ExprKind::And(bounds))
            }
        }
    }

    fn compare_sought(&mut self, op: CompareOp, number: i64) -> Expr {
        let sought = self.seeking().sought;
        let (left, right) = (Box::new(self.read(sought)), Box::new(self.literal(Literal::Int(number))));
        self.make(ExprKind::Compare { op, left, right })
    }

    fn set(&mut self, variable: VarId, number: i64) -> Stmt {
        self.assign_state(variable, ExprKind::Literal(Literal::Int(number)))
    }

    fn copy(&mut self, variable: VarId, source: VarId) -> Stmt {
        self.assign_state(variable, ExprKind::Read(Place::variable(source)))
    }

    fn assign_state(&mut self, variable: VarId, value: ExprKind) -> Stmt {
        let assignment = self.unseen(|this| {
            let value = this.make(value);
            this.store(Place::variable(variable), value)
        });
        Stmt { kind: StmtKind::Expr(assignment), line: self.at.line }
    }
}

impl Labels {
    fn collect(&mut self, statement: &ast::Stmt, is_in_finally: bool) {
        match &statement.kind {
            Ast::Goto(name) => _ = self.targeted.insert(name.clone()),
            Ast::Label(name) => _ = self.is_in_finally.insert(name.clone(), is_in_finally),
            _ => each_child(statement, &mut |child, barrier| {
                self.collect(child, barrier.map_or(is_in_finally, |it| it == Barrier::Finally))
            }),
        }
    }

    fn number(&self, statement: &ast::Stmt, numbers: &mut HashMap<Bytes, i64>) {
        match &statement.kind {
            Ast::Label(name) if self.targeted.contains(name) => {
                numbers.insert(name.clone(), numbers.len() as i64 + 1);
            }
            _ => each_child(statement, &mut |child, barrier| {
                if barrier.is_none() {
                    self.number(child, numbers);
                }
            }),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Barrier {
    Loop,
    Finally,
}

fn each_child(statement: &ast::Stmt, visit: &mut dyn FnMut(&ast::Stmt, Option<Barrier>)) {
    match &statement.kind {
        Ast::Block(body) | Ast::Sequence(body) | Ast::Namespace { body: Some(body), .. } => {
            body.iter().for_each(|it| visit(it, None))
        }
        Ast::Declare { body: Some(body), .. } => visit(body, None),
        Ast::If { arms, otherwise } => {
            arms.iter().map(|arm| &arm.body).chain(otherwise.as_deref()).for_each(|it| visit(it, None))
        }
        Ast::While { body, .. } | Ast::DoWhile { body, .. } | Ast::For { body, .. } => visit(body, Some(Barrier::Loop)),
        Ast::Foreach(foreach) => visit(&foreach.body, Some(Barrier::Loop)),
        Ast::Switch { cases, .. } => {
            cases.iter().flat_map(|case| &case.body).for_each(|it| visit(it, Some(Barrier::Loop)))
        }
        Ast::Try { body, catches, finally } => {
            body.iter().chain(catches.iter().flat_map(|catch| &catch.body)).for_each(|it| visit(it, None));
            finally.iter().flatten().for_each(|it| visit(it, Some(Barrier::Finally)));
        }
        _ => {}
    }
}

//! `break`, `continue` and `return`, and what has to be done on the way out of a loop.

use php2rs_syntax::ast;

use super::goto::Scope;
use super::{Lowerer, Result};
use crate::{LoopId, NoticeLevel, Place, Stmt, StmtKind, TypeAtom, VarId};

/// What lies between a jump and its target.
pub(super) enum Enclosing {
    Loop(Loop),
    Finally,
    Labels(Scope),
}

pub(super) struct Loop {
    pub(super) id: LoopId,
    pub(super) is_switch: bool,
    /// The temporary that holds the subject of a `switch`.
    pub(super) subject: Option<VarId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Jump {
    Break,
    Continue,
}

pub(super) fn ends_in_jump(statements: &[Stmt]) -> bool {
    use StmtKind::*;
    statements.last().is_some_and(|last| matches!(last.kind, Break(_) | Continue(_) | Return(_) | ReturnReference(_)))
}

impl Lowerer {
    pub(super) fn leave_loop(&mut self, jump: Jump, depth: Option<&ast::Expr>, out: &mut Vec<Stmt>) -> Result<()> {
        let word = if jump == Jump::Break { "break" } else { "continue" };
        let depth = match depth.map(|depth| &depth.kind) {
            None => 1,
            Some(&ast::ExprKind::Int(depth @ 1..)) => depth as usize,
            Some(ast::ExprKind::Int(_) | ast::ExprKind::Float(_) | ast::ExprKind::String(_)) => {
                return Err(self.error(format!("'{word}' operator accepts only positive integers")));
            }
            Some(_) => {
                return Err(self.error(format!("'{word}' operator with non-integer operand is no longer supported")));
            }
        };
        let loops = self.body.enclosing.iter().enumerate().rev().filter_map(|(position, enclosing)| match enclosing {
            Enclosing::Loop(target) => Some((position, target.id, target.is_switch)),
            _ => None,
        });
        let loops: Vec<_> = loops.collect();
        refuse_if!(self, loops.is_empty(), "'{word}' not in the 'loop' or 'switch' context");
        refuse_if!(self, loops.len() < depth, "Cannot '{word}' {depth} levels");
        let (position, id, is_switch) = loops[depth - 1];
        if jump == Jump::Continue && is_switch {
            let count = if depth == 1 { String::new() } else { format!(" {depth}") };
            let advice = if loops.len() > depth {
                format!(". Did you mean to use \"continue {}\"?", depth + 1)
            } else {
                String::new()
            };
            let message = format!("\"continue{count}\" targeting switch is equivalent to \"break{count}\"{advice}");
            self.notice(NoticeLevel::CompileWarning, message);
        }
        self.leave_to(position, out)?;
        self.push(out, if jump == Jump::Break || is_switch { StmtKind::Break(id) } else { StmtKind::Continue(id) });
        Ok(())
    }

    /// Cleans up after everything within `enclosing[position]`.
    pub(super) fn leave_to(&mut self, position: usize, out: &mut Vec<Stmt>) -> Result<()> {
        let mut subjects = Vec::new();
        for enclosing in self.body.enclosing[position + 1..].iter().rev() {
            match enclosing {
                Enclosing::Loop(left) => subjects.extend(left.subject),
                Enclosing::Finally => return Err(self.error("jump out of a finally block is disallowed")),
                Enclosing::Labels(_) => {}
            }
        }
        self.release(subjects, out);
        Ok(())
    }

    pub(super) fn release(&mut self, temporaries: impl IntoIterator<Item = VarId>, out: &mut Vec<Stmt>) {
        for temporary in temporaries {
            self.push(out, StmtKind::Unset(Place::variable(temporary)));
        }
    }

    pub(super) fn return_value(&mut self, value: Option<&ast::Expr>, out: &mut Vec<Stmt>) -> Result<()> {
        let kind = match value {
            Some(value) if self.function.returns_reference && !self.function.is_generator => {
                StmtKind::ReturnReference(self.reference_or_value(value)?)
            }
            _ => StmtKind::Return(value.map(|value| self.expr(value)).transpose()?),
        };
        self.check_return(&kind)?;
        self.push(out, kind);
        self.body.leftovers.clear();
        Ok(())
    }

    fn check_return(&self, statement: &StmtKind) -> Result<()> {
        let Some(ty) = self.function.return_type.as_ref().filter(|_| !self.function.is_generator) else {
            return Ok(());
        };
        let noun = if self.class.is_some() { "method" } else { "function" };
        let is_null = |value: &crate::Expr| matches!(value.kind, crate::ExprKind::Literal(crate::Literal::Null));
        let message = match (ty.0.as_slice(), statement) {
            ([TypeAtom::Never], _) => format!("A never-returning {noun} must not return"),
            ([TypeAtom::Void], StmtKind::Return(None)) => return Ok(()),
            ([TypeAtom::Void], StmtKind::Return(Some(value))) if is_null(value) => {
                format!("A void {noun} must not return a value (did you mean \"return;\" instead of \"return null;\"?)")
            }
            ([TypeAtom::Void], _) => format!("A void {noun} must not return a value"),
            (_, StmtKind::Return(None)) if super::types::allows_null(ty) => {
                format!(
                    "A {noun} with return type must return a value (did you mean \"return null;\" instead of \"return;\"?)"
                )
            }
            (_, StmtKind::Return(None)) => format!("A {noun} with return type must return a value"),
            _ => return Ok(()),
        };
        Err(self.error(message))
    }
}

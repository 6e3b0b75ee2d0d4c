//! Where ticks stand.
//!
//! PHP 8 never emits two ticks in a row. An `if` whose last branch ends in a tick therefore has none of its own, even
//! when that branch is not taken.

use php2rs_syntax::ast::{self, StmtKind as Ast};

use super::Lowerer;
use crate::{Stmt, StmtKind, Ticks};

impl Lowerer {
    pub(super) fn tick_after(&mut self, statement: &ast::Stmt, out: &mut Vec<Stmt>) {
        match (&statement.kind, self.options.ticks) {
            (Ast::Sequence(_) | Ast::Declare { .. } | Ast::HaltCompiler, _) => {}
            (Ast::Empty | Ast::Block(_) | Ast::Label(_), Ticks::Modern) => {}
            _ => self.tick(out),
        }
    }

    /// Each operand of `echo`, `unset`, `global` and `static` is a statement to PHP 8.
    pub(super) fn tick_after_operand(&mut self, out: &mut Vec<Stmt>) {
        if self.options.ticks == Ticks::Modern {
            self.tick(out);
        }
    }

    /// Makes code that PHP has no counterpart of, and that so cannot come between two ticks.
    pub(super) fn unseen<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let is_after_tick = self.body.is_after_tick;
        let made = make(self);
        self.body.is_after_tick = is_after_tick;
        made
    }

    pub(super) fn tick(&mut self, out: &mut Vec<Stmt>) {
        if self.tick_interval == 0 || (self.options.ticks == Ticks::Modern && self.body.is_after_tick) {
            return;
        }
        if !super::jump::ends_in_jump(out) {
            self.push(out, StmtKind::Tick { interval: self.tick_interval });
        }
        self.body.is_after_tick = true;
    }
}

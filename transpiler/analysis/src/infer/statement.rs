//! Statements.

use php2rs_ir::{Case, Catch, Expr, ExprKind, Foreach, LoopId, Stmt, StmtKind, Subject};

use super::flow::{Flow, Jump, State};
use crate::{Kinds, Ty};

impl<'u> Flow<'_, 'u> {
    pub(super) fn block(&mut self, body: &'u [Stmt]) {
        body.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &'u Stmt) {
        match &stmt.kind {
            StmtKind::Expr(value) => {
                self.expr(value);
                self.state.is_reachable &= !matches!(value.kind, ExprKind::Throw(_));
            }
            StmtKind::Echo(value) | StmtKind::DeclareConstant { value, .. } => _ = self.expr(value),
            StmtKind::Unset(place) => match place.as_variable() {
                Some(variable) => self.unset(variable),
                None => _ = self.write(place, None),
            },
            StmtKind::If { arms, otherwise } => {
                let mut ends = Vec::new();
                for (condition, body) in arms {
                    let rest = self.condition(condition);
                    self.block(body);
                    ends.push(std::mem::replace(&mut self.state, rest));
                }
                self.block(otherwise);
                ends.iter().for_each(|end| self.state.join(end));
            }
            StmtKind::While { id, condition, step, body } => self.repeat(*id, |flow| {
                let exit = condition.as_ref().map(|condition| flow.condition(condition));
                flow.block(body);
                flow.land(Jump::Continue(*id));
                flow.block(step);
                exit
            }),
            StmtKind::DoWhile { id, body, condition } => self.repeat(*id, |flow| {
                flow.block(body);
                flow.land(Jump::Continue(*id));
                Some(flow.condition(condition))
            }),
            StmtKind::Foreach(foreach) => self.foreach(foreach),
            StmtKind::Switch { id, cases } => self.switch(*id, cases),
            StmtKind::Break(id) => self.jump(Jump::Break(*id)),
            StmtKind::Continue(id) => self.jump(Jump::Continue(*id)),
            StmtKind::Return(value) => self.leave(value.as_ref()),
            StmtKind::ReturnReference(reference) => {
                self.reference(reference);
                self.state.is_reachable = false;
            }
            StmtKind::Try { body, catches, finally } => self.attempt(body, catches, finally.as_deref()),
            StmtKind::BindStatic { index, value } => {
                let skipped = self.state.clone();
                value.iter().for_each(|value| _ = self.expr(value));
                self.state.join(&skipped);
                self.set(self.function.statics[*index as usize], Ty::ANY);
            }
            StmtKind::DeclareFunction(_) | StmtKind::DeclareClass(_) | StmtKind::Tick { .. } | StmtKind::Unwrap(_) => {}
        }
    }

    fn leave(&mut self, value: Option<&'u Expr>) {
        let (declared, scope) = (self.function.return_type.as_ref(), self.world.scope(self.id()));
        let given = value.map_or(Kinds::NULL.into(), |value| self.expr(value));
        let ty = if self.world.satisfies(given, scope, declared) {
            given
        } else {
            self.world.declared_type(scope, declared)
        };
        if std::mem::take(&mut self.state.is_reachable) {
            self.version.returns = self.version.returns.join(ty);
        }
    }

    fn jump(&mut self, jump: Jump) {
        self.jumps.entry(jump).and_modify(|state| state.join(&self.state)).or_insert_with(|| self.state.clone());
        self.state.is_reachable = false;
    }

    fn land(&mut self, jump: Jump) {
        self.jumps.remove(&jump).inspect(|state| self.state.join(state));
    }

    /// Goes round a loop until its start settles. `round` gives the state in which the loop ends by itself.
    fn repeat(&mut self, id: LoopId, mut round: impl FnMut(&mut Self) -> Option<State>) {
        let mut head = self.state.clone();
        self.heads.get(&id).inspect(|known| head.join(known));
        loop {
            self.state.clone_from(&head);
            let exit = round(self);
            let mut next = head.clone();
            next.merge(&self.state, Ty::widen);
            if next == head {
                self.state = exit.unwrap_or(State { is_reachable: false, ..next });
                self.heads.insert(id, head);
                return self.land(Jump::Break(id));
            }
            head = next;
        }
    }

    fn foreach(&mut self, foreach: &'u Foreach) {
        let is_array = match &foreach.subject {
            Subject::ByValue(subject) => !self.expr(subject).may_be(Kinds::OBJECT),
            Subject::ByReference(subject) => {
                self.write(subject, None);
                false
            }
        };
        self.repeat(foreach.id, |flow| {
            let exit = flow.state.clone();
            flow.assign(&foreach.value, |_| Ty::ANY);
            if let Some(key) = &foreach.key {
                flow.assign(key, |_| if is_array { (Kinds::INT | Kinds::STRING).into() } else { Ty::ANY });
            }
            flow.block(&foreach.body);
            flow.land(Jump::Continue(foreach.id));
            Some(exit)
        });
    }

    fn switch(&mut self, id: LoopId, cases: &'u [Case]) {
        let mut entries = Vec::new();
        for case in cases {
            entries.push(case.condition.as_ref().map(|condition| {
                let rest = self.condition(condition);
                std::mem::replace(&mut self.state, rest)
            }));
        }
        let unmatched = self.state.clone();
        self.state.is_reachable = false;
        for (case, entry) in cases.iter().zip(&entries) {
            self.state.join(entry.as_ref().unwrap_or(&unmatched));
            self.block(&case.body);
        }
        if entries.iter().all(Option::is_some) {
            self.state.join(&unmatched);
        }
        self.land(Jump::Break(id));
    }

    /// Runs `action`, and gives a state that covers every point within it.
    fn watch(&mut self, action: impl FnOnce(&mut Self)) -> State {
        self.attempts.push(self.state.clone());
        action(self);
        self.attempts.pop().unwrap_or_else(|| self.state.clone())
    }

    fn attempt(&mut self, body: &'u [Stmt], catches: &'u [Catch], finally: Option<&'u [Stmt]>) {
        let anywhere = self.watch(|flow| {
            let thrown = flow.watch(|flow| flow.block(body));
            for catch in catches {
                let end = std::mem::replace(&mut flow.state, thrown.clone());
                let class = if let [class] = &catch.classes[..] { flow.world.resolve(flow.id(), class) } else { None };
                catch.variable.inspect(|&variable| flow.set(variable, Ty::object(class)));
                flow.block(&catch.body);
                flow.state.join(&end);
            }
        });
        let Some(finally) = finally else { return };
        let (is_left_normally, before) = (self.state.is_reachable, self.state.clone());
        self.state = anywhere.clone();
        self.block(finally);
        #[expect(clippy::iter_over_hash_type, reason = "the order does not matter")]
        for jumped in self.jumps.values_mut() {
            jumped.join(&self.state);
        }
        // What the block leaves alone is as the normal way out had it.
        let mut is_written = vec![false; before.variables.len()];
        php2rs_ir::walk(finally, &mut |node| match node {
            php2rs_ir::Node::Place(place, _) => {
                crate::written_variable(place).into_iter().for_each(|variable| is_written[variable.index()] = true)
            }
            php2rs_ir::Node::Stmt(Stmt { kind: StmtKind::Try { .. } | StmtKind::BindStatic { .. }, .. }) => {
                is_written.fill(true)
            }
            _ => {}
        });
        for index in (0..is_written.len()).filter(|&index| !is_written[index]) {
            self.state.variables[index] = before.variables[index];
        }
        self.state.is_reachable &= is_left_normally;
    }
}

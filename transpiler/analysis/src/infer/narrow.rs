//! What a condition proves on each of its sides.

use php2rs_ir::{CompareOp, Expr, ExprKind, Literal, VarId};

use super::flow::{Flow, State};
use crate::{CallPlan, Kinds, Ty};

impl<'u> Flow<'_, 'u> {
    /// Continues on the true side, and gives the state on the false side.
    pub(super) fn condition(&mut self, condition: &'u Expr) -> State {
        let otherwise = match &condition.kind {
            ExprKind::Not(inner) => {
                let inner_false = self.condition(inner);
                std::mem::replace(&mut self.state, inner_false)
            }
            ExprKind::And(parts) => self.chain(parts, false),
            ExprKind::Or(parts) => {
                let any_true = self.chain(parts, true);
                std::mem::replace(&mut self.state, any_true)
            }
            _ => {
                self.expr(condition);
                let mut otherwise = self.state.clone();
                for (variable, on_true, on_false) in self.consequences(condition) {
                    for (state, ty) in [(&mut self.state, on_true), (&mut otherwise, on_false)] {
                        // A side that cannot be taken keeps its type, so that its code can still be emitted.
                        if !ty.kinds.is_empty() && !self.usage.is_shared(variable) {
                            state.variables[variable.index()] = ty;
                        }
                    }
                }
                return otherwise;
            }
        };
        self.record(condition, Kinds::BOOL.into());
        otherwise
    }

    /// Continues where no part was `decisive`, and gives the state where one was.
    fn chain(&mut self, parts: &'u [Expr], decisive: bool) -> State {
        let mut decided = State { is_reachable: false, ..self.state.clone() };
        for part in parts {
            let mut exit = self.condition(part);
            if decisive {
                std::mem::swap(&mut self.state, &mut exit);
            }
            decided.join(&exit);
        }
        decided
    }

    /// The variables that a condition tests, each with its type when that is true and when it is false.
    fn consequences(&self, condition: &Expr) -> Vec<(VarId, Ty, Ty)> {
        let current = |variable: VarId| self.state.variables[variable.index()];
        let nothing = Kinds::UNDEFINED | Kinds::NULL;
        let split = |variable: Option<VarId>, if_true: Kinds, if_false: Kinds| {
            variable
                .map(|variable| (variable, current(variable).only(if_true), current(variable).only(if_false)))
                .into_iter()
                .collect()
        };
        match &condition.kind {
            ExprKind::Read(place) | ExprKind::IsFilled(place) => {
                split(place.as_variable(), !(nothing | Kinds::FALSE), Kinds::all())
            }
            ExprKind::Isset(place) => split(place.as_variable(), !nothing, nothing),
            ExprKind::InstanceOf { value, class } => {
                let (variable, class) = (value.as_variable(), self.world.resolve(self.id(), class));
                let Some((variable, class)) = variable.zip(class) else { return Vec::new() };
                vec![(variable, Ty { class: Some(class), ..current(variable).only(Kinds::OBJECT) }, current(variable))]
            }
            ExprKind::Call(call) => {
                let (CallPlan::Builtin(function), [argument]) = (self.version.plan(condition), &call.arguments[..])
                else {
                    return Vec::new();
                };
                let kinds = match function.name {
                    "is_int" => Kinds::INT,
                    "is_float" => Kinds::FLOAT,
                    "is_bool" => Kinds::BOOL,
                    "is_string" => Kinds::STRING,
                    "is_array" => Kinds::ARRAY,
                    "is_object" => Kinds::OBJECT,
                    "is_null" => nothing,
                    _ => return Vec::new(),
                };
                split(argument.value.as_variable(), kinds, !kinds)
            }
            ExprKind::Compare { op: CompareOp::Identical, left, right }
                if matches!(right.kind, ExprKind::Literal(Literal::Null)) =>
            {
                split(left.as_variable(), nothing, !nothing)
            }
            ExprKind::Compare { op: CompareOp::Identical, left, right }
                if matches!(right.kind, ExprKind::Literal(Literal::Bool(false))) =>
            {
                split(left.as_variable(), Kinds::FALSE, !Kinds::FALSE)
            }
            ExprKind::Compare { op, left, right } => {
                let sides = [(left, right, *op), (right, left, mirrored(*op))];
                let bound = |(own, other, op): (&Expr, &Expr, CompareOp)| {
                    let (variable, other) =
                        (own.as_variable()?, Some(self.version.ty(other)).filter(|ty| ty.is(Kinds::INT))?.range);
                    let own = Some(current(variable)).filter(|ty| ty.may_be(Kinds::INT))?;
                    let (below, above) =
                        (|gap| own.range.below(other.high, gap), |gap| own.range.above(other.low, gap));
                    let (if_true, if_false) = match op {
                        CompareOp::Less => (below(1), above(0)),
                        CompareOp::LessOrEqual => (below(0), above(1)),
                        CompareOp::Greater => (above(1), below(0)),
                        CompareOp::GreaterOrEqual => (above(0), below(1)),
                        CompareOp::Equal | CompareOp::Identical | CompareOp::Spaceship => return None,
                    };
                    Some((variable, Ty { range: if_true, ..own }, Ty { range: if_false, ..own }))
                };
                sides.into_iter().filter_map(|(own, other, op)| bound((own, other, op))).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn mirrored(op: CompareOp) -> CompareOp {
    match op {
        CompareOp::Less => CompareOp::Greater,
        CompareOp::LessOrEqual => CompareOp::GreaterOrEqual,
        CompareOp::Greater => CompareOp::Less,
        CompareOp::GreaterOrEqual => CompareOp::LessOrEqual,
        CompareOp::Equal | CompareOp::Identical | CompareOp::Spaceship => op,
    }
}

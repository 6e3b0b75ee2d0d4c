//! The body that is being lowered: its variables, and the making of its nodes.

use std::collections::{BTreeMap, HashMap};

use super::Lowerer;
use super::goto::Labels;
use super::jump::Enclosing;
use crate::{
    Annotations, Binding, Bytes, Expr, ExprId, ExprKind, Function, FunctionKind, Line, Literal, LoopId, Modifiers,
    Passing, Place, Stmt, StmtKind, VarId, Variable,
};

pub(super) type Bindings = Vec<(VarId, Binding)>;

#[derive(Default)]
pub(super) struct Body {
    pub(super) variables: Vec<Variable>,
    by_name: HashMap<Bytes, VarId>,
    expression_count: u32,
    loop_count: u32,
    pub(super) statics: Vec<VarId>,
    pub(super) static_defaults: Vec<crate::Initializer>,
    pub(super) names_variables: bool,
    pub(super) enclosing: Vec<Enclosing>,
    pub(super) labels: Labels,
    /// Variables that a finished `foreach`, on the given line, left bound by reference.
    pub(super) leftovers: BTreeMap<VarId, Line>,
    /// The last thing that PHP's compiler would have emitted is a tick.
    pub(super) is_after_tick: bool,
    /// Within a constant expression, where PHP checks `self` and `parent` only on evaluation.
    pub(super) is_constant: bool,
    /// The body has given `$http_response_header` a value of its own.
    pub(super) owns_response_header: bool,
}

impl Body {
    pub(super) fn variable(&mut self, name: &[u8]) -> VarId {
        self.find(name).unwrap_or_else(|| {
            let id = self.add(Variable::Named(name.into()));
            self.by_name.insert(name.into(), id);
            id
        })
    }

    pub(super) fn find(&self, name: &[u8]) -> Option<VarId> {
        self.by_name.get(name).copied()
    }

    pub(super) fn temporary(&mut self) -> VarId {
        self.add(Variable::Temporary)
    }

    fn add(&mut self, variable: Variable) -> VarId {
        self.variables.push(variable);
        VarId(self.variables.len() as u32 - 1)
    }

    pub(super) fn new_loop(&mut self) -> LoopId {
        self.loop_count += 1;
        LoopId(self.loop_count - 1)
    }

    /// The function, with an empty signature.
    pub(super) fn finish(self, kind: FunctionKind, body: Vec<Stmt>, line: Line, end_line: Line) -> Function {
        Function {
            name: Bytes::default(),
            kind,
            class: None,
            modifiers: Modifiers::default(),
            parameters: Vec::new(),
            captures: Vec::new(),
            statics: self.statics,
            static_defaults: self.static_defaults,
            return_type: None,
            returns: Passing::ByValue,
            variables: self.variables,
            body,
            expression_count: self.expression_count,
            is_generator: false,
            names_variables: self.names_variables,
            line,
            end_line,
            annotations: Annotations::default(),
        }
    }
}

impl Lowerer {
    pub(super) fn make(&mut self, kind: ExprKind) -> Expr {
        self.body.expression_count += 1;
        self.body.is_after_tick = false;
        Expr { kind, id: ExprId(self.body.expression_count - 1), line: self.at.line }
    }

    pub(super) fn literal(&mut self, literal: Literal) -> Expr {
        self.make(ExprKind::Literal(literal))
    }

    pub(super) fn string(&mut self, bytes: &[u8]) -> Expr {
        self.literal(Literal::String(bytes.into()))
    }

    pub(super) fn read(&mut self, variable: VarId) -> Expr {
        self.make(ExprKind::Read(Place::variable(variable)))
    }

    pub(super) fn store(&mut self, target: Place, value: Expr) -> Expr {
        self.make(ExprKind::Assign { target, value: Box::new(value) })
    }

    /// A `Let`, where one is needed.
    pub(super) fn scoped(&mut self, bindings: Bindings, effects: Vec<Expr>, result: Expr) -> Expr {
        if bindings.is_empty() && effects.is_empty() {
            return result;
        }
        self.make(ExprKind::Let { bindings, effects, result: Box::new(result) })
    }

    pub(super) fn bind(&mut self, bindings: &mut Bindings, value: Expr) -> VarId {
        let temporary = self.body.temporary();
        bindings.push((temporary, Binding::Value(value)));
        temporary
    }

    /// Makes `value` fit for several uses, through a temporary unless it is a literal or a variable.
    pub(super) fn share(&mut self, bindings: &mut Bindings, value: Expr) -> Shared {
        match (value.as_variable(), value) {
            (Some(variable), _) => Shared::Variable(variable),
            (_, Expr { kind: ExprKind::Literal(literal), .. }) => Shared::Literal(literal),
            (_, value) => Shared::Variable(self.bind(bindings, value)),
        }
    }

    pub(super) fn reuse(&mut self, shared: &Shared) -> Expr {
        match shared {
            Shared::Literal(literal) => self.literal(literal.clone()),
            Shared::Variable(variable) => self.read(*variable),
        }
    }

    /// As [`Self::reuse`], but with no warning for an undefined variable.
    pub(super) fn reread(&mut self, shared: &Shared) -> Expr {
        match *shared {
            Shared::Variable(variable) if matches!(self.body.variables[variable.index()], Variable::Named(_)) => {
                self.make(ExprKind::ReadQuietly(Place::variable(variable)))
            }
            _ => self.reuse(shared),
        }
    }

    pub(super) fn is_named_variable(&self, expr: &Expr) -> bool {
        expr.as_variable().is_some_and(|variable| matches!(self.body.variables[variable.index()], Variable::Named(_)))
    }

    pub(super) fn push(&mut self, out: &mut Vec<Stmt>, kind: StmtKind) {
        self.body.is_after_tick = false;
        out.push(Stmt { kind, line: self.at.line });
    }
}

pub(super) enum Shared {
    Literal(Literal),
    Variable(VarId),
}

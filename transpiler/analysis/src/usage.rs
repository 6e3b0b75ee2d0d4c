//! How a body uses its variables, whatever their types.

use php2rs_ir::{
    Access, ArgumentKind, Binding, CaptureMode, Expr, ExprKind, FunctionId, FunctionKind, Node, Passing, Place, Root,
    Step, StmtKind, VarId, Variable, walk,
};

use crate::{Heat, Kinds, World};

#[derive(Clone)]
pub struct Usage {
    pub heat: Heat,
    /// By variable: it may be bound to a reference.
    pub is_aliased: Vec<bool>,
    /// By variable: it can be reached by name.
    pub is_named: Vec<bool>,
    /// By variable: the body changes it. A parameter that is changed lives in the frame, for backtraces.
    pub is_changed: Vec<bool>,
    pub has_loop: bool,
    pub has_finally: bool,
    pub uses_this: bool,
}

/// The variable that a write to `place` changes. A write to a property changes only the object.
pub fn written_variable(place: &Place) -> Option<VarId> {
    match (&place.root, place.steps.first()) {
        (Root::Variable(variable), None | Some(Step::Index(_) | Step::Append)) => Some(*variable),
        _ => None,
    }
}

impl Usage {
    pub(crate) fn of(world: &World<'_>, id: FunctionId, heat: Heat) -> Self {
        let function = world.unit.function(id);
        let is_named = |variable: &Variable| match variable {
            Variable::Named(name) => {
                function.names_variables || function.kind == FunctionKind::Main && world.names_global(name)
            }
            Variable::Temporary => false,
        };
        let none = vec![false; function.variables.len()];
        let mut usage = Self {
            is_named: function.variables.iter().map(is_named).collect(),
            is_aliased: none.clone(),
            is_changed: none,
            heat,
            has_loop: false,
            has_finally: false,
            uses_this: false,
        };
        let by_reference = function
            .parameters
            .iter()
            .zip(0..)
            .filter(|(parameter, _)| parameter.passing == Passing::ByReference && !parameter.is_variadic);
        let captured = function
            .captures
            .iter()
            .filter(|capture| capture.mode == CaptureMode::Reference)
            .map(|capture| capture.inner);
        for variable in
            by_reference.map(|(_, index)| VarId(index)).chain(captured).chain(function.statics.iter().copied())
        {
            usage.touch(&Place::variable(variable), Access::Reference);
        }
        walk(&function.body, &mut |node| usage.visit(world, id, node));

        // PHP releases the parameters before the other variables, which a destructor can tell.
        let orders_release = world.has_destructors && function.variables.len() > function.parameters.len();
        for (index, parameter) in function.parameters.iter().enumerate() {
            let holds_objects = world.parameter_type(id, parameter).may_be(Kinds::ARRAY | Kinds::OBJECT);
            usage.is_changed[index] |= usage.is_named[index] || orders_release && holds_objects;
        }
        usage
    }

    /// Whether other code can change the variable, so that nothing is known of its value.
    pub fn is_shared(&self, variable: VarId) -> bool {
        self.is_aliased[variable.index()] || self.is_named[variable.index()]
    }

    fn touch(&mut self, place: &Place, access: Access) {
        self.uses_this |= matches!(place.root, Root::This);
        if let Some(variable) = written_variable(place).filter(|_| access != Access::Read) {
            self.is_changed[variable.index()] = true;
            self.is_aliased[variable.index()] |= access == Access::Reference && place.steps.is_empty();
        }
    }

    fn visit(&mut self, world: &World<'_>, id: FunctionId, node: Node<'_>) {
        match node {
            Node::Place(place, access) => self.touch(place, access),
            Node::Stmt(stmt) => match &stmt.kind {
                StmtKind::While { .. } | StmtKind::DoWhile { .. } | StmtKind::Foreach(_) => self.has_loop = true,
                StmtKind::Try { catches, finally, .. } => {
                    self.has_finally |= finally.is_some();
                    catches
                        .iter()
                        .filter_map(|catch| catch.variable)
                        .for_each(|variable| self.is_changed[variable.index()] = true);
                }
                _ => {}
            },
            Node::Expr(expr) => self.visit_expr(world, id, expr),
            Node::Class(_) => {}
        }
    }

    fn visit_expr(&mut self, world: &World<'_>, id: FunctionId, expr: &Expr) {
        let arguments = match &expr.kind {
            ExprKind::Call(call) => &call.arguments,
            ExprKind::New { arguments, .. } => arguments,
            ExprKind::Closure(closure) => {
                for capture in world
                    .unit
                    .function(*closure)
                    .captures
                    .iter()
                    .filter(|capture| capture.mode == CaptureMode::Reference)
                {
                    self.touch(&Place::variable(capture.outer), Access::Reference);
                }
                return;
            }
            ExprKind::Let { bindings, .. } => {
                for (variable, _) in bindings.iter().filter(|(_, binding)| matches!(binding, Binding::Reference(_))) {
                    self.touch(&Place::variable(*variable), Access::Reference);
                }
                return;
            }
            _ => return,
        };
        for (index, argument) in arguments.iter().enumerate() {
            let position = (argument.kind == ArgumentKind::Positional).then_some(index);
            if let ExprKind::Read(place) = &argument.value.kind
                && world.may_take_reference(id, expr, position)
            {
                self.touch(place, Access::Reference);
            }
        }
    }
}

//! Which arguments a call may take by reference. The answer comes from names alone, since types depend on it.

use php2rs_ir::{Callee, ClassName, Expr, ExprKind, FunctionId, Passing, Place, Root};

use super::World;
use crate::builtins::{self, TABLE};

impl World<'_> {
    /// Whether `call`, which is a call or a `new` in the body `caller`, may take the argument at `position` by
    /// reference. A named or spread argument has no position.
    pub fn may_take_reference(&self, caller: FunctionId, call: &Expr, position: Option<usize>) -> bool {
        self.takes_reference(caller, call, position, self.is_open)
    }

    /// Like [`World::may_take_reference`], going only by the code that the compiler has seen.
    pub fn expects_reference(&self, caller: FunctionId, call: &Expr, position: usize) -> bool {
        self.takes_reference(caller, call, Some(position), false)
    }

    fn takes_reference(&self, caller: FunctionId, call: &Expr, position: Option<usize>, is_open: bool) -> bool {
        let declared = |&function: &FunctionId| {
            let parameters = &self.unit.function(function).parameters;
            let mut candidates = parameters.iter().enumerate().filter(|(index, parameter)| {
                position.is_none_or(|position| position == *index || parameter.is_variadic && position > *index)
            });
            candidates.any(|(_, parameter)| parameter.passing == Passing::ByReference)
        };
        let builtin = |function: &builtins::Function| {
            position.map_or_else(|| function.takes_any_reference(), |position| function.takes_reference(position))
        };
        let any_method = |name: &[u8]| {
            is_open
                || name.eq_ignore_ascii_case(b"__invoke")
                || self.is_alias(name)
                || self.namesakes(true, name).iter().any(declared)
                || TABLE.methods.get(&name.to_ascii_lowercase()).is_some_and(|methods| methods.iter().any(builtin))
        };
        let of_class = |class: &ClassName, name: &[u8]| match self
            .resolve(caller, class)
            .and_then(|class| self.method_of(class, name))
        {
            Some(method) => method.iter().any(declared),
            None => any_method(name),
        };
        let callee = match &call.kind {
            ExprKind::Call(call) => &call.callee,
            ExprKind::New { class, .. } => return of_class(class, b"__construct"),
            _ => return false,
        };
        match callee {
            Callee::Function(name) => match (self.fallback(name), self.function(caller, name)) {
                (Some(function), _) => builtin(function),
                (_, Some(function)) => declared(&function),
                (None, None) => {
                    let global = name.global();
                    is_open
                        || self.namesakes(false, &name.name).iter().chain(self.namesakes(false, &global)).any(declared)
                        || TABLE.functions.get(&global).is_none_or(builtin)
                }
            },
            Callee::Method { object, name } => name.as_string().is_none_or(|name| {
                // An override passes each of its parent's parameters in the same way.
                let is_this =
                    matches!(&object.kind, ExprKind::Read(Place { root: Root::This, steps }) if steps.is_empty());
                let promised =
                    self.scope(caller).filter(|_| is_this).and_then(|class| self.promised_method(caller, class, name));
                match promised.filter(|&method| {
                    position.is_some_and(|position| position < self.unit.function(method).parameters.len())
                }) {
                    Some(method) => declared(&method),
                    None => any_method(name),
                }
            }),
            Callee::Static { class, name } => name.as_string().is_none_or(|name| of_class(class, name)),
            Callee::Value(_) => true,
            Callee::ParentHook { .. } => false,
        }
    }
}

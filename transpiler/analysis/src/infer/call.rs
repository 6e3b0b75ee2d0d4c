//! Calls: which function each reaches, and what it gives.

use php2rs_ir::{Argument, ArgumentKind, Call, Callee, ClassName, Expr, ExprKind, FunctionId, Passing, Root};

use super::flow::Flow;
use crate::{CallPlan, Heat, Kinds, Range, Receiver, Ty, Variant, builtins};

impl<'u> Flow<'_, 'u> {
    pub(super) fn callee(&mut self, callee: &'u Callee) {
        match callee {
            Callee::Function(_) | Callee::ParentHook { .. } => {}
            Callee::Value(value) => _ = self.expr(value),
            Callee::Method { object, name } => _ = (self.expr(object), self.expr(name)),
            Callee::Static { class, name } => _ = (self.class_name(class), self.expr(name)),
        }
    }

    /// Gives the arguments' types if they are all positional.
    fn arguments(&mut self, call: &Expr, arguments: &'u [Argument]) -> Option<Vec<Ty>> {
        let mut types = Some(Vec::new());
        for (index, Argument { kind, value }) in arguments.iter().enumerate() {
            let position = (*kind == ArgumentKind::Positional).then_some(index);
            let ty = self.expr(value);
            if let ExprKind::Read(place) = &value.kind
                && self.world.may_take_reference(self.id(), call, position)
            {
                self.mutate(place);
            }
            types = types.filter(|_| position.is_some());
            types.iter_mut().for_each(|types| types.push(ty));
        }
        types
    }

    /// Whether each argument that must be a reference can be one with no diagnostic.
    fn has_references(&self, call: &Expr, arguments: &[Argument]) -> bool {
        let is_variable = |value: &Expr| matches!(&value.kind, ExprKind::Read(place) if !(place.steps.is_empty() && matches!(place.root, Root::This | Root::Value(_))));
        arguments.iter().enumerate().all(|(index, argument)| {
            is_variable(&argument.value) || !self.world.may_take_reference(self.id(), call, Some(index))
        })
    }

    fn passes_values(&self, call: &Expr, count: usize) -> bool {
        (0..count).all(|index| !self.world.may_take_reference(self.id(), call, Some(index)))
    }

    pub(super) fn call(&mut self, expr: &'u Expr, call: &'u Call) -> Ty {
        self.callee(&call.callee);
        let types = self.arguments(expr, &call.arguments).filter(|_| self.has_references(expr, &call.arguments));
        let (plan, ty) = match &call.callee {
            Callee::Function(name) => match (self.world.builtin(name), self.world.function(self.id(), name), &types) {
                (Some(function), _, Some(types)) if !function.is_annotated => {
                    (CallPlan::Builtin(function), builtin_result(function, types))
                }
                (_, Some(function), _) => self.direct(function, Receiver::None, types.as_deref()),
                (_, None, Some(_)) => {
                    let function = self.world.fallback(name).filter(|function| !function.is_annotated);
                    (function.map_or(CallPlan::Dynamic, CallPlan::Fallback), Ty::ANY)
                }
                _ => (CallPlan::Dynamic, Ty::ANY),
            },
            Callee::Method { object, name } => {
                let plan =
                    name.as_string().map(|name| self.method(expr, self.version.ty(object), name, types.as_deref()));
                plan.unwrap_or((CallPlan::Dynamic, Ty::ANY))
            }
            Callee::Static { class, name } => {
                let target = name.as_string().and_then(|name| self.static_target(class, name));
                target.map_or((CallPlan::Dynamic, Ty::ANY), |(method, receiver)| {
                    self.direct(method, receiver, types.as_deref())
                })
            }
            Callee::Value(_) | Callee::ParentHook { .. } => (CallPlan::Dynamic, Ty::ANY),
        };
        self.version.calls.insert(expr.id, plan);
        ty
    }

    /// A call that is sure to reach `function`.
    fn direct(&mut self, function: FunctionId, receiver: Receiver, types: Option<&[Ty]>) -> (CallPlan, Ty) {
        let types =
            types.filter(|types| !self.summaries.binds_all && self.world.is_callable_directly(function, types.len()));
        let Some(types) = types else { return (CallPlan::Dynamic, self.result_of(function, Variant::General)) };
        self.note_numbers(function, types);
        let general = &self.summaries.parameters[&(function, Variant::General)];
        let fits = |numeric: &Vec<Ty>| {
            (numeric.iter().zip(general).enumerate()).all(|(index, (wanted, declared))| {
                wanted == declared || types.get(index).is_some_and(|ty| wanted.kinds.contains(ty.kinds))
            })
        };
        let variant = if self.summaries.parameters.get(&(function, Variant::Numeric)).is_some_and(fits) {
            Variant::Numeric
        } else {
            Variant::General
        };
        let mut result = self.result_of(function, variant);
        // Arguments that need converting go through the binder, which enters the general version.
        let parameters = self.world.unit.function(function).parameters.iter();
        if !parameters
            .zip(types)
            .all(|(parameter, &ty)| self.world.satisfies(ty, self.world.scope(function), parameter.ty.as_ref()))
        {
            result = result.join(self.result_of(function, Variant::General));
        }
        (CallPlan::Direct(function, variant, receiver), result)
    }

    fn note_numbers(&mut self, function: FunctionId, types: &[Ty]) {
        for (index, ty) in types.iter().enumerate().filter(|(_, ty)| ty.is(Kinds::NUMBER)) {
            // What may be either is most likely an integer that might have overflowed.
            let kind = if ty.may_be(Kinds::INT) { Kinds::INT } else { Kinds::FLOAT };
            *self.summaries.passed.entry((function, index)).or_insert(kind) |= kind;
        }
    }

    fn result_of(&mut self, function: FunctionId, variant: Variant) -> Ty {
        self.summaries.callers.entry((function, variant)).or_default().insert(self.key);
        self.summaries.returns.get(&(function, variant)).copied().unwrap_or(Ty::NEVER)
    }

    fn method(&mut self, call: &Expr, object: Ty, name: &[u8], types: Option<&[Ty]>) -> (CallPlan, Ty) {
        let is_plain = |&method: &FunctionId| {
            !self.world.unit.function(method).modifiers.is_static
                && !self.world.unit.function(method).modifiers.is_abstract
        };
        if let Some(method) =
            object.class.and_then(|class| self.world.only_method(self.id(), class, name)).filter(is_plain)
        {
            return self.direct(method, Receiver::Object, types);
        }
        let promised = object
            .class
            .and_then(|class| self.world.promised_method(self.id(), class, name))
            .map(|method| self.world.unit.function(method));
        let ty = promised
            .filter(|method| method.returns == Passing::ByValue)
            .map_or(Ty::ANY, |method| self.world.declared_type(method.class, method.return_type.as_ref()));
        let Some(types) = types.filter(|types| self.usage.heat > Heat::Cold && self.passes_values(call, types.len()))
        else {
            return (CallPlan::Dynamic, ty);
        };
        let guesses = self.world.guess_methods(self.id(), object.class, name, types.len());
        guesses.iter().for_each(|guess| self.note_numbers(guess.method, types));
        (if guesses.is_empty() { CallPlan::Dynamic } else { CallPlan::Guessed(guesses) }, ty)
    }

    fn static_target(&self, class: &ClassName, name: &[u8]) -> Option<(FunctionId, Receiver)> {
        let (id, scope) = (self.world.resolve(self.id(), class)?, self.world.scope(self.id()));
        let method = self.world.visible_method(self.id(), id, name)?;
        let modifiers = self.world.unit.function(method).modifiers;
        let has_this = !self.function.modifiers.is_static && scope.is_some_and(|scope| self.world.is_a(scope, id));
        match class {
            _ if modifiers.is_abstract => None,
            _ if !modifiers.is_static => has_this.then_some((method, Receiver::This)),
            ClassName::Scope | ClassName::Parent => Some((method, Receiver::Forwarded)),
            _ => Some((method, Receiver::Class(id))),
        }
    }

    pub(super) fn instantiate(&mut self, expr: &'u Expr, class: &'u ClassName, arguments: &'u [Argument]) -> Ty {
        self.class_name(class);
        let types = self.arguments(expr, arguments).filter(|_| self.has_references(expr, arguments));
        let known = self.world.resolve(self.id(), class);
        if let Some(constructor) = known.and_then(|class| self.world.visible_method(self.id(), class, b"__construct")) {
            let (plan, _) = self.direct(constructor, Receiver::Object, types.as_deref());
            self.version.calls.insert(expr.id, plan);
        }
        Ty::object(known.or(self.world.scope(self.id()).filter(|_| matches!(class, ClassName::Static))))
    }
}

/// What a builtin gives, which for a few depends on the arguments.
fn builtin_result(function: &builtins::Function, arguments: &[Ty]) -> Ty {
    let joined = arguments.iter().copied().fold(Ty::NEVER, Ty::join);
    match (function.name, arguments) {
        ("strlen", _) => Range::LENGTH.into(),
        ("count", [array]) if !array.may_be(Kinds::OBJECT) => Range::LENGTH.into(),
        ("ord", _) => Range::new(0, 255).into(),
        ("crc32", _) => Range::new(0, u32::MAX.into()).into(),
        ("min" | "max", [_, _, ..]) => joined,
        ("abs", [number]) if number.is(Kinds::FLOAT) => *number,
        ("abs", [number]) if number.is(Kinds::INT) && number.range.low > i64::MIN => {
            Range::new(0, number.range.high.max(-number.range.low)).into()
        }
        _ => function.returns.into(),
    }
}

//! Reading and writing places.

use php2rs_ir::{ClassName, Expr, FunctionKind, Place, Root, Step};

use super::flow::Flow;
use crate::{Heat, Kinds, Ty, written_variable};

/// The expressions within a place, in the order of their evaluation.
pub fn operands(place: &Place) -> Vec<&Expr> {
    let mut operands: Vec<&Expr> = match &place.root {
        Root::Variable(_) | Root::This => Vec::new(),
        Root::Named(value) | Root::Global(value) | Root::Value(value) => vec![value],
        Root::StaticProperty { class: ClassName::Value(class), name } => vec![class, name],
        Root::StaticProperty { name, .. } => vec![name],
    };
    operands.extend(place.steps.iter().filter_map(|step| match step {
        Step::Index(operand) | Step::Property(operand) => Some(operand),
        Step::Append => None,
    }));
    operands
}

impl<'u> Flow<'_, 'u> {
    /// What a place starts from, once its operands have been evaluated.
    pub(super) fn root(&mut self, place: &Place) -> Ty {
        let ty = match &place.root {
            Root::Variable(variable) => self.get(*variable),
            Root::This => {
                Ty::object(self.world.scope(self.id()).filter(|_| self.function.kind == FunctionKind::Method))
            }
            Root::Value(value) => self.version.ty(value),
            Root::Named(_) | Root::Global(_) => Kinds::all().into(),
            Root::StaticProperty { .. } => Ty::ANY,
        };
        self.version.roots.insert(std::ptr::from_ref(place).addr(), ty);
        ty
    }

    /// Follows the steps, and predicts each property's slot on the way.
    fn follow(&mut self, place: &Place) -> Ty {
        let mut ty = self.root(place).defined();
        for step in &place.steps {
            ty = match step {
                Step::Property(name) => {
                    let Some(text) = name.as_string() else {
                        ty = Ty::ANY;
                        continue;
                    };
                    match (self.usage.heat > Heat::Cold).then(|| self.world.field(self.id(), ty.class, text)).flatten()
                    {
                        Some(field) => self.version.fields.insert(name.id, field),
                        None => self.version.fields.remove(&name.id),
                    };
                    let held = ty.class.map_or(Ty::ANY, |class| self.world.property_type(self.id(), class, text));
                    if ty.is(Kinds::OBJECT) { held } else { held.join(Kinds::NULL.into()) }
                }
                Step::Index(_) if ty.is(Kinds::STRING) => Kinds::STRING.into(),
                Step::Index(_) | Step::Append => Ty::ANY,
            };
        }
        ty
    }

    pub(super) fn read(&mut self, place: &'u Place) -> Ty {
        self.operands(&operands(place));
        self.follow(place)
    }

    /// Any change within a place, or a reference to it.
    pub(super) fn write(&mut self, place: &'u Place, value: Option<&'u Expr>) -> Ty {
        self.operands(&operands(place).into_iter().chain(value).collect::<Vec<_>>());
        self.mutate(place);
        Ty::ANY
    }

    pub(super) fn mutate(&mut self, place: &Place) {
        self.follow(place);
        let Some(variable) = written_variable(place) else { return };
        let old = self.get(variable);
        self.keep_boxed(variable);
        // `unset`, and a call that turns out not to take a reference, leave the variable as it was.
        let is_made_array = old.may_be(Kinds::UNDEFINED | Kinds::NULL | Kinds::FALSE);
        self.set(variable, if is_made_array { old.join(Kinds::ARRAY.into()) } else { old });
    }

    /// Stores what `value` evaluates, and gives the type as it is stored.
    pub(super) fn assign(&mut self, target: &'u Place, value: impl FnOnce(&mut Self) -> Ty) -> Ty {
        let ty = value(self);
        let Some(variable) = target.as_variable() else { return self.write(target, None) };
        // What is overwritten is not read, so the variable's storage need not be able to hold it.
        let old =
            if self.usage.is_shared(variable) { self.get(variable) } else { self.state.variables[variable.index()] };
        self.version.roots.insert(std::ptr::from_ref(target).addr(), old);
        self.set(variable, ty);
        // A typed reference may convert it.
        if self.usage.is_shared(variable) { Ty::ANY } else { ty }
    }
}

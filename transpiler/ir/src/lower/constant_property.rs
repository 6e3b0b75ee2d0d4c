//! `->name` in a constant expression, which may read the properties of enum cases alone.

use super::Lowerer;
use super::place::Use;
use crate::{Argument, ArgumentKind, Callee, CastType, ClassName, Expr, ExprKind, GlobalName, Place, Root, Step};

impl Lowerer {
    pub(super) fn constant_property(&mut self, value: Expr, name: Expr, usage: Use) -> Expr {
        let mut bindings = Vec::new();
        let object = self.bind(&mut bindings, value);
        let name = if name.as_string().is_some() { name } else { self.cast(CastType::String, name) };
        let name = self.share(&mut bindings, name);
        let argument = |value| vec![Argument { kind: ArgumentKind::Positional, value }];
        let class = |name: &str| ClassName::Named(name.as_bytes().into());
        let (value, arguments) = (Box::new(self.read(object)), argument(self.read(object)));
        let is_case = self.make(ExprKind::InstanceOf { value, class: class("UnitEnum") });
        let is_object = self.make_call(
            Callee::Function(GlobalName { name: b"is_object".as_slice().into(), fallback: None }),
            arguments,
        );
        let arguments =
            argument(self.string(b"Fetching properties on non-enums in constant expressions is not allowed"));
        let error = Box::new(self.make(ExprKind::New { class: class("Error"), arguments }));
        let arms = vec![(is_case, self.read(object)), (is_object, self.make(ExprKind::Throw(error)))];
        let otherwise = Box::new(self.read(object));
        let root = Root::Value(Box::new(self.make(ExprKind::Conditional { arms, otherwise })));
        let place = Place { root, steps: vec![Step::Property(self.reuse(&name))] };
        let result = self.make(if usage == Use::Quiet { ExprKind::ReadQuietly(place) } else { ExprKind::Read(place) });
        self.scoped(bindings, Vec::new(), result)
    }
}

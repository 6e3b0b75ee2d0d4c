//! What declared types prove.

use php2rs_ir::{ClassId, FunctionId, Parameter, Passing, Type, TypeAtom};

use super::World;
use crate::{Kinds, Ty};

impl Kinds {
    /// The kinds that a declared type takes whatever the value is.
    pub fn accepted_by(ty: Option<&Type>) -> Self {
        let kinds = |atom: &TypeAtom| match atom {
            TypeAtom::Null | TypeAtom::Void => Self::NULL,
            TypeAtom::False => Self::FALSE,
            TypeAtom::True => Self::TRUE,
            TypeAtom::Bool => Self::BOOL,
            TypeAtom::Int => Self::INT,
            TypeAtom::Float => Self::FLOAT,
            TypeAtom::String => Self::STRING,
            TypeAtom::Array | TypeAtom::Iterable => Self::ARRAY,
            TypeAtom::Object => Self::OBJECT,
            TypeAtom::Mixed => Self::ANY,
            TypeAtom::Callable | TypeAtom::Never | TypeAtom::Static | TypeAtom::Classes(_) => Self::empty(),
        };
        ty.map_or(Self::ANY, |ty| ty.0.iter().map(kinds).collect())
    }
}

impl World<'_> {
    fn class_in_type(&self, scope: Option<ClassId>, name: &[u8]) -> Option<ClassId> {
        if name.eq_ignore_ascii_case(b"self") { scope } else { self.class(name) }
    }

    /// What a value is once it has passed the check of a declared type.
    pub fn declared_type(&self, scope: Option<ClassId>, ty: Option<&Type>) -> Ty {
        let checked = |atom: &TypeAtom| match atom {
            TypeAtom::Callable => (Kinds::STRING | Kinds::ARRAY | Kinds::OBJECT).into(),
            TypeAtom::Iterable => Ty::object(None),
            TypeAtom::Static => Ty::object(scope),
            TypeAtom::Classes(names) => Ty::object(self.class_in_type(scope, &names[0])),
            _ => Ty::NEVER,
        };
        ty.iter().flat_map(|ty| &ty.0).map(checked).fold(Kinds::accepted_by(ty).into(), Ty::join)
    }

    /// What a parameter holds on entry. For one that is passed by reference, that is the reference.
    pub fn parameter_type(&self, function: FunctionId, parameter: &Parameter) -> Ty {
        match parameter.passing {
            _ if parameter.is_variadic => Kinds::ARRAY.into(),
            Passing::ByReference => Ty::ANY,
            Passing::ByValue => self.declared_type(self.scope(function), parameter.ty.as_ref()),
        }
    }

    /// Whether every `value` passes the check of a declared type unchanged.
    pub fn satisfies(&self, value: Ty, scope: Option<ClassId>, ty: Option<&Type>) -> bool {
        let is_instance = |name: &[u8]| {
            value.class.zip(self.class_in_type(scope, name)).is_some_and(|(class, other)| self.is_a(class, other))
        };
        let has_class = ty
            .iter()
            .flat_map(|ty| &ty.0)
            .any(|atom| matches!(atom, TypeAtom::Classes(names) if names.iter().all(|name| is_instance(name))));
        (Kinds::accepted_by(ty) | if has_class { Kinds::OBJECT } else { Kinds::empty() }).contains(value.kinds)
    }
}

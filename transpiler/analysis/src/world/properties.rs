//! Where a property's slot is, and what it holds.

use php2rs_ir::{ClassId, ClassKind, EnumBacking, FunctionId, Property, Type, Visibility};

use super::{Span, World};
use crate::{Kinds, Ty};

/// The slot that a property has in one family of classes.
#[derive(Clone, Debug)]
pub struct Field {
    pub class: ClassId,
    pub family: Span,
    pub slot: usize,
    pub access: FieldAccess,
    pub ty: Option<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldAccess {
    Read,
    /// It is readonly, and this code may give it its value.
    Initialise,
    Write,
}

impl<'u> World<'u> {
    fn own_property(&self, class: ClassId, name: &[u8]) -> Option<&'u Property> {
        let mut properties = Vec::new();
        match &self.unit.class(class).traits[..] {
            [] => return self.unit.class(class).properties.iter().find(|property| *property.name == *name),
            _ => self.collect_properties(self.unit.class(class), &mut properties, 0),
        };
        properties.into_iter().find(|property| *property.name == *name)
    }

    /// The declaration that the body `caller` is sure to reach through any instance of `class`.
    fn property(&self, caller: FunctionId, class: ClassId, name: &[u8]) -> Option<(ClassId, &'u Property)> {
        let scope = self.scope(caller);
        let (owner, property) = self.lineage(class).find_map(|class| Some((class, self.own_property(class, name)?)))?;
        // A private property of the caller's own class wins over a descendant's.
        let is_private = |class: ClassId| {
            self.own_property(class, name).is_some_and(|other| other.modifiers.visibility == Visibility::Private)
        };
        let has_rival = self
            .lineage(owner)
            .skip(1)
            .any(|other| is_private(other) && (scope == Some(other) || self.has_free_scope(caller)));
        (!has_rival && !property.modifiers.is_static && self.admits(owner, property.modifiers.visibility, scope))
            .then_some((owner, property))
    }

    /// What reading the property of an instance of `class` is sure to give.
    pub(crate) fn property_type(&self, caller: FunctionId, class: ClassId, name: &[u8]) -> Ty {
        match (self.unit.class(class).kind, name) {
            (ClassKind::Enum(_), b"name") | (ClassKind::Enum(EnumBacking::String), b"value") => {
                return Kinds::STRING.into();
            }
            (ClassKind::Enum(EnumBacking::Int), b"value") => return Kinds::INT.into(),
            _ => {}
        }
        // A descendant may widen the type of a property that has only a `set` hook.
        let found = self.property(caller, class, name).filter(|(_, property)| !property.is_virtual);
        found.map_or(Ty::ANY, |(owner, property)| self.declared_type(Some(owner), property.ty.as_ref()))
    }

    /// The slot to try first for a property of an object that may be known to be an instance of `bound`.
    pub(crate) fn field(&self, caller: FunctionId, bound: Option<ClassId>, name: &[u8]) -> Option<Field> {
        let known = bound
            .into_iter()
            .chain(self.scope(caller).filter(|_| bound.is_none()))
            .find_map(|class| self.property(caller, class, name));
        let (owner, property) = known.or_else(|| {
            let classes = self
                .layouts
                .iter()
                .map(|layout| layout.class)
                .filter(|&class| self.own_property(class, name).is_some());
            let mut found = classes
                .filter(|&class| bound.is_none_or(|bound| self.is_a(class, bound)))
                .filter_map(|class| self.property(caller, class, name));
            let first = found.next()?;
            found.all(|(other, _)| self.is_a(other, first.0)).then_some(first)
        })?;
        let layout = &self.layouts[*self.layout_of.get(&owner)?];
        let related = self.layouts[layout.family.first..][..layout.family.count]
            .iter()
            .map(|layout| layout.class)
            .chain(self.lineage(owner));
        if related
            .filter_map(|class| self.own_property(class, name))
            .any(|other| other.get.is_some() || other.set.is_some())
        {
            return None;
        }
        let may_set = self.admits(owner, property.modifiers.set_visibility.unwrap_or_default(), self.scope(caller));
        Some(Field {
            class: owner,
            family: layout.family,
            slot: layout.slots.iter().rposition(|slot| *slot == name)?,
            access: match (may_set, property.modifiers.is_readonly) {
                (false, _) => FieldAccess::Read,
                (true, true) => FieldAccess::Initialise,
                (true, false) => FieldAccess::Write,
            },
            ty: property.ty.clone(),
        })
    }
}

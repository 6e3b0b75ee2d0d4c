//! Which class each name means, and the slots that its objects will have.

use php2rs_ir::{Class, ClassId, ClassKind, ClassName, EnumBacking, FunctionId, Hoisted, StmtKind, Visibility};
use rustc_hash::FxHashMap;

use super::World;
use crate::builtins::TABLE;

pub(super) struct Layout<'u> {
    pub(super) class: ClassId,
    pub(super) slots: Vec<&'u [u8]>,
    /// The slots that a descendant's property of the same name would take over.
    inherited: FxHashMap<&'u [u8], usize>,
    /// This layout and those of its descendants.
    pub(super) family: Span,
}

/// A run of layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub first: usize,
    pub count: usize,
}

impl<'u> World<'u> {
    pub(super) fn predict_classes(&mut self) {
        let mut namesakes: FxHashMap<Vec<u8>, usize> = FxHashMap::default();
        self.unit.classes.iter().for_each(|class| *namesakes.entry(class.name.to_ascii_lowercase()).or_default() += 1);
        let mut candidates: Vec<ClassId> = (0..).map(ClassId).take(self.unit.classes.len()).collect();
        if self.is_open {
            // Loaded code could take the name of a class that is declared later.
            let entry = self.unit.files.first().filter(|_| self.unit.has_entry);
            let hoisted = entry.iter().flat_map(|file| &file.hoisted);
            let hoisted = hoisted.filter_map(|hoisted| if let Hoisted::Class(id) = hoisted { Some(*id) } else { None });
            let body = entry.iter().flat_map(|file| &self.unit.function(file.main).body);
            let leading =
                body.map_while(|stmt| if let StmtKind::DeclareClass(id) = stmt.kind { Some(id) } else { None });
            candidates = hoisted.filter(|&id| self.unit.class(id).parent.is_none()).chain(leading).collect();
        }
        for id in candidates {
            let (class, key) = (self.unit.class(id), self.unit.class(id).name.to_ascii_lowercase());
            if !class.is_anonymous && namesakes[&key] == 1 && !TABLE.classes.contains_key(&key) {
                self.classes.insert(key, id);
            }
        }
        let mut children: FxHashMap<Option<ClassId>, Vec<ClassId>> = FxHashMap::default();
        for (class, id) in self.unit.classes.iter().zip((0..).map(ClassId)) {
            if matches!(class.kind, ClassKind::Class | ClassKind::Enum(_)) {
                children.entry(self.parent(id)).or_default().push(id);
            }
        }
        for &root in children.get(&None).into_iter().flatten() {
            let builtin =
                self.unit.class(root).parent.as_ref().map(|name| TABLE.classes.get(&name.to_ascii_lowercase()));
            if let Some(slots) = builtin.map_or(Some(Vec::new()), |slots| slots.cloned()) {
                // A name that a builtin parent has too may or may not take a new slot. The linker tells.
                let inherited = slots.iter().copied().zip(0..).collect();
                self.lay_out(root, slots, inherited, &children);
            }
        }
    }

    fn lay_out(
        &mut self,
        id: ClassId,
        mut slots: Vec<&'u [u8]>,
        mut inherited: FxHashMap<&'u [u8], usize>,
        children: &FxHashMap<Option<ClassId>, Vec<ClassId>>,
    ) {
        let class = self.unit.class(id);
        if let ClassKind::Enum(backing) = class.kind {
            slots.extend([&b"name"[..], b"value"].into_iter().take(if backing == EnumBacking::None { 1 } else { 2 }));
        }
        let mut properties = Vec::new();
        if self.collect_properties(class, &mut properties, 0).is_none() {
            return;
        }
        for property in properties.into_iter().filter(|property| !property.modifiers.is_static && !property.is_virtual)
        {
            let slot = inherited.remove(&*property.name).unwrap_or_else(|| {
                slots.push(&property.name);
                slots.len() - 1
            });
            if property.modifiers.visibility != Visibility::Private {
                inherited.insert(&property.name, slot);
            }
        }
        let first = self.layouts.len();
        self.layout_of.insert(id, first);
        self.layouts.push(Layout { class: id, slots, inherited, family: Span { first, count: 0 } });
        for &child in children.get(&Some(id)).into_iter().flatten() {
            self.lay_out(child, self.layouts[first].slots.clone(), self.layouts[first].inherited.clone(), children);
        }
        self.layouts[first].family.count = self.layouts.len() - first;
    }

    /// A class's own properties and then its traits'. `None` says that a trait is unknown.
    pub(super) fn collect_properties(
        &self,
        class: &'u Class,
        all: &mut Vec<&'u php2rs_ir::Property>,
        depth: usize,
    ) -> Option<()> {
        for property in &class.properties {
            if !all.iter().any(|known| known.name == property.name) {
                all.push(property);
            }
        }
        class.traits.iter().try_for_each(|name| {
            let used = self.class(name).filter(|_| depth < 16)?;
            self.collect_properties(self.unit.class(used), all, depth + 1)
        })
    }

    /// The class that a name is sure to mean, once it is declared.
    pub fn class(&self, name: &[u8]) -> Option<ClassId> {
        self.classes.get(&name.to_ascii_lowercase()).copied()
    }

    /// The class that `name` is sure to mean in the body `caller`.
    pub fn resolve(&self, caller: FunctionId, name: &ClassName) -> Option<ClassId> {
        match name {
            // A method runs only once its class has its name.
            ClassName::Named(name) => self.class(name).or(self.scope(caller).filter(|&own| {
                !self.unit.class(own).is_anonymous && self.unit.class(own).name.eq_ignore_ascii_case(name)
            })),
            ClassName::Scope => self.scope(caller),
            ClassName::Parent => self.parent(self.scope(caller)?),
            ClassName::Static => self.scope(caller).filter(|&class| self.unit.class(class).modifiers.is_final),
            ClassName::Anonymous(id) => Some(*id),
            ClassName::Value(_) => None,
        }
    }

    pub fn parent(&self, id: ClassId) -> Option<ClassId> {
        self.class(self.unit.class(id).parent.as_ref()?)
    }

    /// The class and its known ancestors, nearest first. A cycle, which PHP refuses, is cut short.
    pub(super) fn lineage(&self, id: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(id), |&id| self.parent(id)).take(self.unit.classes.len())
    }

    /// The class with all that it is known to extend or implement.
    pub(super) fn supertypes(&self, id: ClassId) -> Vec<ClassId> {
        let (mut all, mut next) = (vec![id], 0);
        while let Some(class) = all.get(next).map(|&id| self.unit.class(id)) {
            for id in class.parent.iter().chain(&class.interfaces).filter_map(|name| self.class(name)) {
                if !all.contains(&id) {
                    all.push(id);
                }
            }
            next += 1;
        }
        all
    }

    pub(crate) fn is_a(&self, id: ClassId, other: ClassId) -> bool {
        id == other || self.supertypes(id).contains(&other)
    }

    /// The predicted classes in order, with their slots and how far back their parents are.
    pub fn layouts(&self) -> impl Iterator<Item = (ClassId, &[&'u [u8]], usize)> {
        self.layouts.iter().enumerate().map(|(index, layout)| {
            let parent = self.parent(layout.class).and_then(|parent| self.layout_of.get(&parent));
            (layout.class, &layout.slots[..], parent.map_or(0, |parent| index - parent))
        })
    }

    /// The layouts of a class and of its predicted descendants.
    pub fn family(&self, id: ClassId) -> Option<Span> {
        self.layout_of.get(&id).map(|&index| self.layouts[index].family)
    }

    pub fn class_at(&self, layout: usize) -> ClassId {
        self.layouts[layout].class
    }
}

//! Which method a call reaches.

use php2rs_ir::{ClassId, ClassKind, FunctionId, TraitRule, Visibility};

use super::{Span, World};
use crate::Guess;

/// A call site tests for at most this many methods, and this many runs of classes for each.
const MAX_GUESSES: usize = 4;

impl World<'_> {
    fn own_method(&self, class: ClassId, name: &[u8]) -> Option<FunctionId> {
        self.namesakes(true, name).iter().copied().find(|&method| self.unit.function(method).class == Some(class))
    }

    fn may_import(&self, class: ClassId, name: &[u8]) -> bool {
        let is_in_trait = |&method: &FunctionId| {
            self.unit.function(method).class.is_some_and(|class| self.unit.class(class).kind == ClassKind::Trait)
        };
        !self.unit.class(class).traits.is_empty()
            && (self.is_open || self.is_alias(name) || self.namesakes(true, name).iter().any(is_in_trait))
    }

    pub(super) fn is_alias(&self, name: &[u8]) -> bool {
        let mut rules = self.unit.classes.iter().flat_map(|class| &class.trait_rules);
        rules
            .any(|rule| matches!(rule, TraitRule::Alias { alias: Some(alias), .. } if alias.eq_ignore_ascii_case(name)))
    }

    /// The method that exactly this class has. `Some(None)` says that it is sure to have none.
    pub(crate) fn method_of(&self, class: ClassId, name: &[u8]) -> Option<Option<FunctionId>> {
        for class in self.lineage(class) {
            match self.own_method(class, name) {
                Some(method) => return Some(Some(method)),
                None if self.may_import(class, name)
                    || matches!(self.unit.class(class).kind, ClassKind::Enum(_) | ClassKind::Trait) =>
                {
                    return None;
                }
                None if self.unit.class(class).parent.is_none() => return Some(None),
                None => {}
            }
        }
        None
    }

    /// The method that exactly this class has, if the body `caller` is sure to reach it.
    pub(crate) fn visible_method(&self, caller: FunctionId, class: ClassId, name: &[u8]) -> Option<FunctionId> {
        let method = self.method_of(class, name)??;
        let (owner, scope) = (self.unit.function(method).class?, self.scope(caller));
        // A private method of the caller's own class wins over a descendant's.
        let is_private = |&other: &FunctionId| self.unit.function(other).modifiers.visibility == Visibility::Private;
        let rival = |other: &FunctionId| {
            *other != method
                && is_private(other)
                && (self.has_free_scope(caller) || self.unit.function(*other).class == scope)
        };
        let has_rival = self.namesakes(true, name).iter().any(rival)
            || scope.is_some_and(|scope| scope != owner && self.may_import(scope, name));
        Some(method)
            .filter(|_| !has_rival && self.admits(owner, self.unit.function(method).modifiers.visibility, scope))
    }

    pub(super) fn admits(&self, owner: ClassId, visibility: Visibility, scope: Option<ClassId>) -> bool {
        match visibility {
            Visibility::Public => true,
            Visibility::Protected => scope.is_some_and(|scope| self.is_a(scope, owner)),
            Visibility::Private => scope == Some(owner),
        }
    }

    /// The method that every instance of `class` is sure to run.
    pub(crate) fn only_method(&self, caller: FunctionId, class: ClassId, name: &[u8]) -> Option<FunctionId> {
        let method = self.visible_method(caller, class, name)?;
        let modifiers = self.unit.function(method).modifiers;
        let overrides = |other: ClassId| {
            let may_descend =
                || self.lineage(other).any(|ancestor| ancestor == class || self.has_unknown_parent(ancestor));
            other != class && (self.own_method(other, name).is_some() || self.may_import(other, name)) && may_descend()
        };
        let is_closed = modifiers.is_final
            || modifiers.visibility == Visibility::Private
            || self.unit.class(class).modifiers.is_final;
        (is_closed || !self.is_open && !(0..).map(ClassId).take(self.unit.classes.len()).any(overrides))
            .then_some(method)
    }

    fn has_unknown_parent(&self, class: ClassId) -> bool {
        let parent = self.unit.class(class).parent.as_ref();
        parent.is_some_and(|name| {
            self.class(name).is_none() && !crate::builtins::TABLE.classes.contains_key(&name.to_ascii_lowercase())
        })
    }

    /// A declaration that whatever method an instance of `class` runs must be compatible with.
    pub(crate) fn promised_method(&self, caller: FunctionId, class: ClassId, name: &[u8]) -> Option<FunctionId> {
        let in_interface = || {
            let is_private =
                |&other: &FunctionId| self.unit.function(other).modifiers.visibility == Visibility::Private;
            let interfaces =
                self.supertypes(class).into_iter().filter(|&id| self.unit.class(id).kind == ClassKind::Interface);
            interfaces
                .filter(|_| !self.namesakes(true, name).iter().any(is_private))
                .find_map(|id| self.own_method(id, name))
        };
        self.visible_method(caller, class, name)
            .or_else(in_interface)
            .filter(|_| !name.eq_ignore_ascii_case(b"__construct"))
    }

    /// The methods that an object, which may be known to be an instance of `bound`, is likely to run.
    pub(crate) fn guess_methods(
        &self,
        caller: FunctionId,
        bound: Option<ClassId>,
        name: &[u8],
        count: usize,
    ) -> Vec<Guess> {
        let mut guesses: Vec<Guess> = Vec::new();
        for (index, layout) in self.layouts.iter().enumerate().filter(|_| !self.namesakes(true, name).is_empty()) {
            let is_usable = |&method: &FunctionId| {
                !self.unit.function(method).modifiers.is_static
                    && self.is_callable_directly(method, count)
                    && bound.is_none_or(|bound| self.is_a(layout.class, bound))
            };
            let Some(method) = self.visible_method(caller, layout.class, name).filter(is_usable) else { continue };
            match guesses.iter_mut().find(|guess| guess.method == method).map(|guess| &mut guess.classes) {
                Some(classes) => match classes.last_mut() {
                    Some(last) if last.first + last.count == index => last.count += 1,
                    _ => classes.push(Span { first: index, count: 1 }),
                },
                None => guesses.push(Guess { classes: vec![Span { first: index, count: 1 }], method }),
            }
        }
        guesses.retain(|guess| guess.classes.len() <= MAX_GUESSES);
        if guesses.len() > MAX_GUESSES { Vec::new() } else { guesses }
    }
}

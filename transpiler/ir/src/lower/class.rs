//! Classes, their constants, enum cases and trait rules.

use std::collections::HashSet;

use php2rs_syntax::ast::{self, ClassKind as Kind, SymbolKind};

use super::attribute::Target;
use super::constant::Objects;
use super::function::FunctionScope;
use super::names::is_reserved;
use super::types::describe;
use super::{Lowerer, Result, is_any, show};
use crate::{
    Bytes, Class, ClassConstant, ClassId, ClassKind, EnumBacking, Modifiers, NoticeLevel, Property, Stmt, StmtKind,
    TraitRule, TypeAtom, Visibility,
};

/// The class whose members are being lowered.
pub(super) struct ClassScope {
    pub(super) id: ClassId,
    pub(super) name: Bytes,
    pub(super) kind: Kind,
    pub(super) is_anonymous: bool,
    pub(super) modifiers: ast::Modifiers,
    pub(super) parent: Option<Bytes>,
    /// Collected here because a constructor's parameters add to them.
    pub(super) properties: Vec<Property>,
    pub(super) members: HashSet<MemberKey>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum MemberKey {
    Constant(Bytes),
    Property(Bytes),
    /// In lower case.
    Method(Vec<u8>),
}

pub(super) fn visibility(written: ast::Visibility) -> Visibility {
    match written {
        ast::Visibility::Public => Visibility::Public,
        ast::Visibility::Protected => Visibility::Protected,
        ast::Visibility::Private => Visibility::Private,
    }
}

pub(super) fn modifiers(written: ast::Modifiers) -> Modifiers {
    Modifiers {
        visibility: written.visibility.map(visibility).unwrap_or_default(),
        set_visibility: written.set_visibility.map(visibility),
        is_static: written.is_static,
        is_abstract: written.is_abstract,
        is_final: written.is_final,
        is_readonly: written.is_readonly,
    }
}

impl Lowerer {
    pub(super) fn declare_class(&mut self, source: &ast::Class, out: &mut Vec<Stmt>) -> Result<ClassId> {
        let id = self.class(source)?;
        self.push(out, StmtKind::DeclareClass(id));
        Ok(id)
    }

    pub(super) fn scope(&mut self) -> &mut ClassScope {
        self.class.as_mut().expect("members are lowered within their class")
    }

    pub(super) fn scope_name(&mut self) -> String {
        show(&self.scope().name).into_owned()
    }

    pub(super) fn class(&mut self, source: &ast::Class) -> Result<ClassId> {
        self.at = source.at;
        let name = source.name.as_ref().map(|name| self.class_declaration_name(name, source.kind)).transpose()?;
        let parent = source.parent.as_ref().map(|parent| self.declared_class(parent, "class")).transpose()?;
        let interfaces = self.each(&source.interfaces, |this, name| this.declared_class(name, "interface"))?;
        let is_anonymous = name.is_none();
        let name = name.unwrap_or_else(|| {
            [parent.as_ref().or(interfaces.first()).map_or(b"class".as_slice(), |base| base), b"@anonymous"]
                .concat()
                .into()
        });
        let id = ClassId(self.classes.len() as u32);
        self.classes.push(None);
        let scope = ClassScope {
            id,
            name: name.clone(),
            kind: source.kind,
            is_anonymous,
            modifiers: source.modifiers,
            parent: parent.clone(),
            properties: Vec::new(),
            members: HashSet::new(),
        };
        let outer_class = self.class.replace(scope);
        let outside_methods = FunctionScope { id: self.function.id, ..FunctionScope::default() };
        let outer_function = std::mem::replace(&mut self.function, outside_methods);
        let annotations = self.annotations(&source.attributes, &source.doc_comment, Target::Class)?;
        self.check_class_attributes(source, &name, &annotations)?;
        let mut class = Class {
            name,
            kind: self.class_kind(source)?,
            is_anonymous,
            modifiers: Modifiers {
                is_final: source.modifiers.is_final || source.kind == Kind::Enum,
                ..modifiers(source.modifiers)
            },
            parent,
            interfaces,
            traits: Vec::new(),
            trait_rules: Vec::new(),
            constants: Vec::new(),
            properties: Vec::new(),
            methods: Vec::new(),
            line: source.at.line,
            end_line: source.end_line,
            annotations,
        };
        source.members.iter().try_for_each(|member| self.member(&mut class, member))?;
        class.properties = std::mem::take(&mut self.scope().properties);
        (self.class, self.function, self.at) = (outer_class, outer_function, source.at);
        self.classes[id.index()] = Some(class);
        Ok(id)
    }

    fn class_declaration_name(&mut self, short: &[u8], kind: Kind) -> Result<Bytes> {
        refuse_if!(self, self.class.is_some(), "Class declarations may not be nested");
        let noun = match kind {
            Kind::Class => "a class",
            Kind::Interface => "an interface",
            Kind::Trait => "a trait",
            Kind::Enum => "an enum",
        };
        refuse_if!(self, is_reserved(short), "Cannot use \"{}\" as {noun} name as it is reserved", show(short));
        if short == b"_" {
            self.notice(NoticeLevel::Deprecated, format!("Using \"_\" as {noun} name is deprecated since 8.4"));
        }
        self.declare_name(SymbolKind::Class, short)
    }

    fn class_kind(&mut self, source: &ast::Class) -> Result<ClassKind> {
        Ok(match (source.kind, self.optional_type(source.backing_type.as_ref())?) {
            (Kind::Class, _) => ClassKind::Class,
            (Kind::Interface, _) => ClassKind::Interface,
            (Kind::Trait, _) => ClassKind::Trait,
            (Kind::Enum, None) => ClassKind::Enum(EnumBacking::None),
            (Kind::Enum, Some(ty)) => match ty.0[..] {
                [TypeAtom::Int] => ClassKind::Enum(EnumBacking::Int),
                [TypeAtom::String] => ClassKind::Enum(EnumBacking::String),
                _ => {
                    return Err(self.error(format!("Enum backing type must be int or string, {} given", describe(&ty))));
                }
            },
        })
    }

    fn member(&mut self, class: &mut Class, member: &ast::Member) -> Result<()> {
        match member {
            ast::Member::Constants(group) => {
                class
                    .constants
                    .extend(self.each(&group.elements, |this, element| this.class_constant(group, element))?);
            }
            ast::Member::Case { attributes, element } => {
                class.constants.push(self.enum_case(class.kind, attributes, element)?)
            }
            ast::Member::Properties { group, hooks } => {
                group
                    .elements
                    .iter()
                    .try_for_each(|element| self.declared_property(group, element, hooks.as_deref()))?;
            }
            ast::Member::Method(method) => class.methods.push(self.method(method)?),
            ast::Member::Traits { names, rules } => {
                for name in names {
                    self.at = name.at;
                    let is_interface = class.kind == ClassKind::Interface;
                    refuse_if!(
                        self,
                        is_interface,
                        "Cannot use traits inside of interfaces. {} is used in {}",
                        show(&name.text),
                        show(&class.name)
                    );
                    class.traits.push(self.declared_class(name, "trait")?);
                }
                class.trait_rules.extend(self.each(rules, Self::trait_rule)?);
            }
        }
        Ok(())
    }

    fn class_constant(&mut self, group: &ast::Group, element: &ast::Element) -> Result<ClassConstant> {
        self.at = group.elements[0].at;
        let (name, modifiers) = (format!("{}::{}", self.scope_name(), show(&element.name)), modifiers(group.modifiers));
        let ty = self.optional_type(group.ty.as_ref())?;
        if let Some(ty) = ty.as_ref().filter(|ty| super::property::is_unstorable(ty)) {
            return Err(self.error(format!("Class constant {name} cannot have type {}", describe(ty))));
        }
        let is_sealed = modifiers.is_final && modifiers.visibility == Visibility::Private;
        refuse_if!(self, is_sealed, "Private constant {name} cannot be final as it is not visible to other classes");
        let mut value = element.value.as_ref().map(|value| self.initializer(value, Objects::Refused)).transpose()?;
        if let Some((given, declared)) = value.as_mut().and_then(|value| value.fit(ty.as_ref())) {
            return Err(self.error(format!("Cannot use {given} as value for class constant {name} of type {declared}")));
        }
        let is_hidden = self.scope().kind == Kind::Interface && modifiers.visibility != Visibility::Public;
        refuse_if!(self, is_hidden, "Access type for interface constant {name} must be public");
        let value = value.map(|value| value.initializer);
        Ok(ClassConstant { modifiers, ty, value, is_case: false, ..self.bare_constant(&group.attributes, element)? })
    }

    fn enum_case(
        &mut self,
        kind: ClassKind,
        attributes: &[ast::Attribute],
        element: &ast::Element,
    ) -> Result<ClassConstant> {
        self.at = element.at;
        let ClassKind::Enum(backing) = kind else { return Err(self.error("Case can only be used in enums")) };
        let (name, class, is_backed) = (show(&element.name), self.scope_name(), backing != EnumBacking::None);
        refuse_if!(self, is_backed && element.value.is_none(), "Case {name} of backed enum {class} must have a value");
        refuse_if!(
            self,
            !is_backed && element.value.is_some(),
            "Case {name} of non-backed enum {class} must not have a value"
        );
        let value = element.value.as_ref().map(|value| self.initializer(value, Objects::Refused)).transpose()?;
        Ok(ClassConstant { value: value.map(|value| value.initializer), ..self.bare_constant(attributes, element)? })
    }

    /// Claims the name, and gives an enum case with no value.
    fn bare_constant(&mut self, attributes: &[ast::Attribute], element: &ast::Element) -> Result<ClassConstant> {
        let name = element.name.clone();
        refuse_if!(
            self,
            is_any(&name, &["class"]),
            "A class constant must not be called 'class'; it is reserved for class name fetching"
        );
        let (is_new, class) = (self.scope().members.insert(MemberKey::Constant(name.clone())), self.scope_name());
        refuse_if!(self, !is_new, "Cannot redefine class constant {class}::{}", show(&name));
        let annotations = self.annotations(attributes, &element.doc_comment, Target::ClassConstant)?;
        Ok(ClassConstant {
            name,
            modifiers: Modifiers::default(),
            ty: None,
            value: None,
            is_case: true,
            line: element.at.line,
            annotations,
        })
    }

    fn trait_rule(&mut self, rule: &ast::TraitRule) -> Result<TraitRule> {
        Ok(match rule {
            ast::TraitRule::InsteadOf { from, method, excluded } => TraitRule::InsteadOf {
                from: self.declared_class(from, "trait")?,
                method: method.clone(),
                excluded: self.each(excluded, |this, name| this.declared_class(name, "trait"))?,
            },
            ast::TraitRule::Alias { from, method, modifiers, alias } => {
                refuse_if!(self, modifiers.is_static, "Cannot use \"static\" as method modifier in trait alias");
                refuse_if!(self, modifiers.is_abstract, "Cannot use \"abstract\" as method modifier in trait alias");
                TraitRule::Alias {
                    from: from.as_ref().map(|from| self.declared_class(from, "trait")).transpose()?,
                    method: method.clone(),
                    alias: alias.clone(),
                    visibility: modifiers.visibility.map(visibility),
                    is_final: modifiers.is_final,
                }
            }
        })
    }
}
